#include "particles/itinerary.h"

#include "core/numeric.h"
#include "linalg/perron.h"
#include "linalg/vector.h"

#include <stdlib.h>

enum { UNIFORM_CELLS = 1024 };

/* `within`, from 0 to 1, places the stepsize in a cell of a uniform law. */
static double stepsize(const itinerary *route, size_t state, double within)
{
    const schedule *plan = route->plan;
    if (plan->law == LAW_UNIFORM) {
        double share = ((double)state + within) / UNIFORM_CELLS;
        return route->unit * (plan->lowest + share * (plan->highest - plan->lowest));
    }
    return route->unit * schedule_step(plan, state);
}

/* From 0 at the first node to nodes - 1 at the last. */
static double node_scale(const itinerary *route, double eta)
{
    double last = (double)(route->nodes - 1);
    double width = route->node[route->nodes - 1] - route->node[0];
    return width > 0 ? clamp(last * (eta - route->node[0]) / width, 0, last) : 0;
}

static double interpolate(const itinerary *route, const double *values, double eta)
{
    double place = node_scale(route, eta);
    size_t k = (size_t)place;
    return k + 1 < route->nodes ? values[k] + (place - (double)k) * (values[k + 1] - values[k])
                                : values[k];
}

/* Turns log weights into cumulative chances, and returns the log of their sum. */
static double accumulate(double *values, size_t count)
{
    double top = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        top = larger(top, values[i]);
    }
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = total += exp(values[i] - top);
    }
    rescale(values, 1 / total, count);
    return top + log(total);
}

/* State j is drawn in proportion to its weight times h_j. `log_ratio` holds log h on entry. */
static void favour_independent(itinerary *route)
{
    const schedule *plan = route->plan;
    bool uniform = plan->law == LAW_UNIFORM;
    for (size_t j = 0; j < route->states; j++) {
        double chance =
            uniform ? 1. / UNIFORM_CELLS : schedule_weight(plan, j) / plan->total_weight;
        route->start[j] = log(chance) + route->log_ratio[j];
    }
    double log_mean = accumulate(route->start, route->states);
    for (size_t j = 0; j < route->states; j++) {
        route->log_ratio[j] = log_mean - route->log_ratio[j];
    }
}

/* A move to state k is drawn in proportion to P_jk r_k, and a member in state j counts (P r)_j
 * times. That is exact for any r > 0; with the Perron vector of diag(h) P the weights are level. */
static void favour_moves(itinerary *route, const double *log_vector)
{
    const chain *moves = &route->plan->moves;
    for (size_t j = 0; j < route->states; j++) {
        size_t first = moves->first[j];
        for (size_t m = first; m < moves->first[j + 1]; m++) {
            route->onward[m] =
                log(moves->probability[m]) + (log_vector ? log_vector[moves->target[m]] : 0);
        }
        double log_next = accumulate(route->onward + first, moves->first[j + 1] - first);
        route->log_ratio[j] = log_next - (log_vector ? log_vector[j] : 0);
    }
}

static bool favour_chain(itinerary *route)
{
    perron *solver = perron_new(&route->plan->moves);
    if (!solver) {
        return false;
    }
    bool found = isfinite(perron_log_root(solver, route->log_ratio, route->start).error);
    favour_moves(route, found ? perron_log_vector(solver) : NULL);
    for (size_t j = 0; j < route->states; j++) {
        route->start[j] = log(found ? larger(route->start[j], 0) : schedule_weight(route->plan, j));
    }
    accumulate(route->start, route->states);
    perron_free(solver);
    return true;
}

bool itinerary_favour(itinerary *route, const double log_h[MOST_NODES])
{
    for (size_t j = 0; j < route->states; j++) {
        route->log_ratio[j] = interpolate(route, log_h, stepsize(route, j, 0.5));
    }
    if (route->onward) {
        return favour_chain(route);
    }
    if (route->states > 0) {
        favour_independent(route);
    }
    return true;
}

bool itinerary_init(itinerary *route, const schedule *plan, double unit)
{
    *route = (itinerary){.plan = plan, .unit = unit, .nodes = 1, .node = {plan->lowest * unit}};
    if (plan->lowest == plan->highest) {
        return true;
    }
    route->nodes = plan->states == 2 ? 2 : MOST_NODES;
    for (size_t k = 1; k < route->nodes; k++) {
        double share = (double)k / (double)(route->nodes - 1);
        route->node[k] = unit * (plan->lowest + share * (plan->highest - plan->lowest));
    }
    if (plan->law == LAW_CYCLE) {
        return true;
    }
    route->states = plan->law == LAW_UNIFORM ? UNIFORM_CELLS : plan->states;
    size_t moves = plan->law == LAW_CHAIN ? plan->moves.first[plan->states] : 0;
    route->log_ratio = calloc(2 * route->states + moves, sizeof *route->log_ratio);
    if (!route->log_ratio) {
        return false;
    }
    route->start = route->log_ratio + route->states;
    favour_independent(route);
    if (plan->law == LAW_CHAIN) {
        route->onward = route->start + route->states;
        favour_moves(route, NULL);
    }
    return true;
}

void itinerary_free(itinerary *route)
{
    free(route->log_ratio);
}

position itinerary_start(const itinerary *route, gsl_rng *generator)
{
    size_t state = 0;
    if (route->onward) {
        state = first_above(route->start, route->states, gsl_rng_uniform(generator));
    } else if (route->plan->law == LAW_CYCLE) {
        /* Large steps forget the first directions soonest. */
        while (state + 1 < route->plan->states &&
               schedule_step(route->plan, state) < route->plan->mean) {
            state++;
        }
    }
    return (position){state, 0};
}

leg itinerary_next(const itinerary *route, gsl_rng *generator, position *place)
{
    const schedule *plan = route->plan;
    if (route->nodes == 1) {
        return (leg){route->node[0], 0, 0};
    }
    if (plan->law == LAW_CYCLE) {
        while ((double)place->taken >= schedule_weight(plan, place->state)) {
            *place = (position){(place->state + 1) % plan->states, 0};
        }
        place->taken++;
    } else if (plan->law == LAW_CHAIN) {
        size_t first = plan->moves.first[place->state];
        size_t count = plan->moves.first[place->state + 1] - first;
        size_t m = first + first_above(route->onward + first, count, gsl_rng_uniform(generator));
        place->state = plan->moves.target[m];
    } else {
        place->state = first_above(route->start, route->states, gsl_rng_uniform(generator));
    }
    double within = plan->law == LAW_UNIFORM ? gsl_rng_uniform(generator) : 0;
    double eta = stepsize(route, place->state, within);
    return (leg){eta, route->states > 0 ? route->log_ratio[place->state] : 0,
                 (size_t)lround(node_scale(route, eta))};
}
