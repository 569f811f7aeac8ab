#include "schedule/build.h"

#include "core/numeric.h"
#include "schedule/ring.h"

#include <stdlib.h>

static double level(const step_levels *levels, size_t j)
{
    if (levels->list) {
        return levels->list[j];
    }
    double place = levels->count > 1 ? 2 * (double)j / (double)(levels->count - 1) - 1 : 0;
    return levels->centre + levels->range * (levels->cosine ? -sin(M_PI_2 * place) : place);
}

/* Room for the steps, and after them for a chain's shares. NULL if memory runs out. */
static double *start(schedule *plan, step_law law, const step_levels *levels, size_t states)
{
    double *space = calloc(law == LAW_CHAIN ? 2 * states : states, sizeof *space);
    *plan = (schedule){law,
                       states,
                       space,
                       space && law == LAW_CHAIN ? space + states : NULL,
                       .scale = 1,
                       .centre = levels->list ? 0 : levels->centre,
                       .storage = space};
    return space;
}

static void summarize(schedule *plan)
{
    long double total = 0;
    long double weighted = 0;
    double lowest = INFINITY;
    double highest = 0;
    for (size_t i = 0; i < plan->states; i++) {
        double weight = schedule_weight(plan, i);
        if (schedule_uses(plan, i)) {
            total += weight;
            weighted += (long double)weight * plan->steps[i];
            lowest = smaller(lowest, plan->steps[i]);
            highest = larger(highest, plan->steps[i]);
        }
    }
    plan->total_weight = (double)total;
    plan->mean = total > 0 ? (double)(weighted / total) : 0;
    plan->lowest = lowest;
    plan->highest = highest;
}

void schedule_of_list(schedule *plan, step_law law, const double *steps, const double *weights,
                      size_t count)
{
    *plan = (schedule){law, count, steps, weights, .scale = 1};
    summarize(plan);
}

void schedule_of_interval(schedule *plan, double centre, double range)
{
    *plan = (schedule){
        LAW_UNIFORM,    .scale = 1,      .lowest = centre - range, .highest = centre + range,
        .mean = centre, .centre = centre};
}

bool schedule_of_grid(schedule *plan, step_law law, const step_levels *levels)
{
    double *steps = start(plan, law, levels, levels->count > 1 ? ring_states(levels->count) : 1);
    if (!steps) {
        return false;
    }
    for (size_t i = 0; i < plan->states; i++) {
        steps[i] = i < levels->count ? level(levels, i) : steps[plan->states - i];
    }
    summarize(plan);
    return true;
}

bool schedule_of_ring(schedule *plan, const step_levels *levels, double p)
{
    double *steps = start(plan, LAW_CHAIN, levels, ring_states(levels->count));
    if (!steps || !chain_ring(&plan->moves, levels->count, p)) {
        return false;
    }
    for (size_t i = 0; i < plan->states; i++) {
        steps[i] = level(levels, ring_level(i));
    }
    ring_shares(levels->count, p, steps + plan->states);
    plan->p = p;
    summarize(plan);
    return true;
}

bool schedule_of_chain(schedule *plan, const step_levels *levels, chain moves, const double *shares)
{
    double *steps = start(plan, LAW_CHAIN, levels, moves.states);
    plan->moves = moves;
    if (!steps) {
        return false;
    }
    for (size_t i = 0; i < plan->states; i++) {
        steps[i] = level(levels, i);
        steps[plan->states + i] = shares[i];
    }
    summarize(plan);
    return true;
}

void schedule_set_mean(schedule *plan, double mean)
{
    plan->scale = mean / plan->mean;
    plan->lowest *= plan->scale;
    plan->highest *= plan->scale;
    plan->mean = mean;
}
