#include "schedule/reflected.h"

#include "core/numeric.h"

#include <stdlib.h>

/* In strides. On panels so wide the rule integrates the kernel to rounding, and past REACH the
 * kernel is below a rounding of its peak. */
#define PANEL_WIDTH 2.0
#define REACH 8.7

/* For a stride of this share of the interval, IMAGES on either side give the kernel to rounding.
 * For a longer one, MODES do. */
#define LONG_STRIDE 0.3
enum { IMAGES = 2, MODES = 10 };

/* The density of a step from x to y in [0, 1], up to a constant. It is symmetric. */
static double kernel(double x, double y, double stride)
{
    double sum = stride > LONG_STRIDE ? 0.5 : 0;
    for (int k = 1; stride > LONG_STRIDE && k <= MODES && M_PI * k * stride < REACH; k++) {
        sum += exp(-square(M_PI * k * stride) / 2) * cos(M_PI * k * x) * cos(M_PI * k * y);
    }
    for (int k = -IMAGES; stride <= LONG_STRIDE && k <= IMAGES; k++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            double distance = (x + sign * y + 2 * k) / stride;
            sum += fabs(distance) < REACH ? exp(-square(distance) / 2) : 0;
        }
    }
    return sum;
}

/* Each state's place in [0, 1], which the stepsizes of a narrow range would round. */
static const double *places_of(const schedule *plan)
{
    return plan->storage + 2 * plan->states;
}

static double unit_stride(const schedule *plan)
{
    return plan->stride / (2 * plan->range);
}

/* Moves `window` on to the states within reach of `state`. */
static void slide(size_t window[2], const schedule *plan, size_t state)
{
    const double *x = places_of(plan);
    double reach = REACH * unit_stride(plan);
    while (x[state] - x[window[0]] >= reach) {
        window[0]++;
    }
    while (window[1] < plan->states && x[window[1]] - x[state] < reach) {
        window[1]++;
    }
}

/* The chain is reversible, so a state's share is its weight times the sum of its row. */
static bool add_moves(schedule *plan, const rule *unit, double *shares)
{
    size_t count = 0;
    for (size_t i = 0, window[2] = {0}; i < plan->states; i++) {
        slide(window, plan, i);
        count += window[1] - window[0];
    }
    chain *moves = &plan->moves;
    if (!chain_reserve(moves, plan->states, count)) {
        return false;
    }
    const double *x = places_of(plan);
    long double total = 0;
    for (size_t i = 0, window[2] = {0}; i < plan->states; i++) {
        long double sum = 0;
        double own = 0;
        slide(window, plan, i);
        for (size_t j = window[0]; j < window[1]; j++) {
            const double *panel = x + j - j % RULE_NODES;
            double weight = unit->shares[j % RULE_NODES] * (panel[RULE_DEGREE] - panel[0]);
            double chance = weight * kernel(x[i], x[j], unit_stride(plan));
            chain_add_move(moves, i, j, chance);
            sum += chance;
            own = j == i ? weight : own;
        }
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            moves->probability[move] = (double)(moves->probability[move] / sum);
        }
        total += shares[i] = (double)(own * sum);
    }
    for (size_t i = 0; i < plan->states; i++) {
        shares[i] = (double)(shares[i] / total);
    }
    return true;
}

static const schedule unit_interval = {LAW_UNIFORM, .scale = 1, .highest = 1};

/* `edges` rise from 0 to 1. */
static bool build(schedule *plan, const schedule *shape, const double *edges, size_t panels)
{
    size_t states = panels * RULE_NODES;
    double *space = edges && panels > 0 ? calloc(3 * states, sizeof *space) : NULL;
    *plan = (schedule){LAW_CHAIN,
                       states,
                       space,
                       space ? space + states : NULL,
                       .total_weight = 1,
                       .scale = 1,
                       .lowest = shape->centre - shape->range,
                       .highest = shape->centre + shape->range,
                       .mean = shape->centre,
                       .centre = shape->centre,
                       .range = shape->range,
                       .stride = shape->stride,
                       .storage = space};
    rule_maker maker;
    if (!space || !rule_maker_init(&maker, &unit_interval)) {
        return false;
    }
    rule unit = rule_for_all(&maker);
    for (size_t i = 0; i < states; i++) {
        const double *panel = edges + i / RULE_NODES;
        double x = panel[0] + (panel[1] - panel[0]) * unit.nodes[i % RULE_NODES];
        space[2 * states + i] = x = i % RULE_NODES == RULE_DEGREE ? panel[1] : x;
        space[i] = plan->centre + plan->range * (2 * x - 1);
    }
    return add_moves(plan, &unit, space + states);
}

bool schedule_of_walk(schedule *plan, double centre, double range, double stride)
{
    schedule shape = {.centre = centre, .range = range, .stride = stride};
    size_t panels = (size_t)larger(ceil(1 / (PANEL_WIDTH * unit_stride(&shape))), 1);
    double *edges = malloc((panels + 1) * sizeof *edges);
    for (size_t i = 0; edges && i <= panels; i++) {
        edges[i] = (double)i / (double)panels;
    }
    bool is_built = build(plan, &shape, edges, panels);
    free(edges);
    return is_built;
}

bool walk_split(schedule *finer, const schedule *plan, const double *errors, double allowed)
{
    double *edges = calloc(2 * walk_panels(plan) + 1, sizeof *edges);
    size_t panels = 0;
    for (size_t i = 0; edges && i < walk_panels(plan); i++) {
        const double *x = places_of(plan) + i * RULE_NODES;
        if (errors[i] > allowed) {
            edges[++panels] = (x[0] + x[RULE_DEGREE]) / 2;
        }
        edges[++panels] = x[RULE_DEGREE];
    }
    bool is_built = build(finer, plan, edges, panels);
    free(edges);
    return is_built;
}

/* The sensitivity is the weight times h u^2, and the eigenfunction u is as smooth as the kernel. So
 * the error is at most the panel's width times the largest u^2, times how far h is from a
 * polynomial. h is largest at an end, which is a node, so no peak goes unseen. */
void walk_audit(const schedule *plan, const double *log_h, const double *sensitivity)
{
    rule_maker maker;
    if (!plan->panel_errors || !rule_maker_init(&maker, &unit_interval)) {
        return;
    }
    for (size_t i = 0; i < walk_panels(plan); i++) {
        size_t first = i * RULE_NODES;
        double top = -INFINITY;
        double width = 0;
        for (size_t j = first; j < first + RULE_NODES; j++) {
            top = larger(top, log_h[j]);
            width += plan->weights[j];
        }
        double values[RULE_NODES];
        double density = 0;
        for (size_t j = first; j < first + RULE_NODES; j++) {
            values[j - first] = expm1(log_h[j] - top);
            /* Where h is far below its top, the sensitivity has too few digits to tell u. */
            double lift = exp(smaller(top - log_h[j], -log(ROUNDOFF) / 2));
            density = larger(density, sensitivity[j] / plan->weights[j] * lift);
        }
        double error = width * density * rule_interpolation_error(&maker, values);
        plan->panel_errors[i] = larger(plan->panel_errors[i], error);
    }
}
