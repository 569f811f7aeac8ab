#include "models/isotropic/law/passage.h"

#include "linalg/vector.h"
#include "models/isotropic/law/stopped.h"
#include "models/isotropic/law/visits.h"

#include <stdlib.h>
#include <string.h>

/* Relative errors: what is aimed at, what is still an answer, and what the kink at the level may
 * hide from a comparison of two resolutions. */
#define AIM 2e-3
#define ACCEPTED 2e-2
#define HIDDEN 3e-4

enum { FEWEST_POINTS = 4, MOST_PASSES = 5, NEEDS = 24 };
#define REFINEMENT 1.25

/* The rise of the log odds over a cell, and the least nodes per unit of log q in the bulk. */
#define RISE 0.8
#define BULK_DENSITY 3.

/* The mean wait is not smooth at the level, so the gaps shrink towards it by 1 / EDGE_STRENGTH a
 * node, down to EDGE_SHARE of a short step. */
#define EDGE_STRENGTH 4.
#define EDGE_SHARE 0.2

/* A step's atoms are left out that are this much deeper than the level, and at least so deep:
 * together they would bend the mean step. */
#define EXTRA_DEPTH 11.
#define LEAST_DEPTH 19.

/* Multiplications for following a run step by step, about 3 s. */
#define MOST_PRODUCTS 1e10

typedef struct {
    stopped_step step;
    spacing map;
    interval range;
    double sink;
} passage_plan;

/* The standard deviation of log q in one step from q. */
static double step_length(const step_graph *graph, double t, double q)
{
    double outer = q / (1 + q);
    double b = graph->b;
    double of_x = 2 * b * square(t * graph->d + 2 * outer * (t * b - 1));
    return t * sqrt(of_x + 2 * square(t * b) * graph->d + 4 * b * outer / (1 + q)) / outer;
}

static passage_plan plan_passage(const setting *run, const survival *stationary, const layout *plan,
                                 double log_q)
{
    const step_graph *graph = &stationary->law->graph;
    double log_unit = log(graph->most * graph->d);
    interval bulk = {log_unit + log_scale_at(graph, plan->bulk.low),
                     log_unit + log_scale_at(graph, plan->bulk.high)};
    double level = exp(log_q);
    double offset = exp(bulk.low);
    double top = log1p(level / offset);
    double excess_share = exp(plan->bulk.low - log_scale_at(graph, plan->bulk.low));
    double width = hypot(2 * excess_share / plan->steepest, sqrt(2 / graph->d));
    double chance = clamp(survival_at(stationary, log_q), DBL_MIN, 1);

    spacing_need needs[2 * NEEDS + 1] = {{0, BULK_DENSITY}};
    double from = smaller(log(2), top);
    double step = larger(log_q - bulk.low, width) / NEEDS;
    double above = chance;
    for (size_t i = 0; i < NEEDS; i++) {
        double place = (double)i / (NEEDS - 1);
        double at = log_q - (double)i * step;
        double next = clamp(survival_at(stationary, at - step), DBL_MIN, 1);
        double y = log1p(exp(at) / offset);
        needs[2 * i + 1] = (spacing_need){y, log(next / above) / step / -expm1(-y) / RISE};
        above = next;
        y = smaller(from + place * smaller(bulk.high - bulk.low, 3 + 50 * (1 - width)), top);
        needs[2 * i + 2] = (spacing_need){
            y, larger(BULK_DENSITY, 1.6 / RISE / width / -expm1(-larger(y, log(2))))};
    }
    passage_plan made = {.range = {0, top}};
    made.map = spacing_fit(needs, LENGTH(needs), made.range);
    double reach = step_length(graph, graph->most, level) * -expm1(-top);
    double gap = smaller(reach, smaller(1, top));
    made.map.clusters[1] =
        (cluster){top, EDGE_STRENGTH * EDGE_SHARE * gap / (graph->b < 4 ? 10 : 1), EDGE_STRENGTH};
    made.sink = smaller(log1p(exp(log_unit + log_scale_at(graph, plan->sink)) / offset), top / 1.1);
    double start = smaller(run->start * run->sigma / run->noise, 1e140);
    bool is_at_level = fabs(square(start) / level - 1) < 1e-13; /* so it is not above it */
    reach = smaller(reach, 1);
    made.step = (stopped_step){level,
                               offset,
                               is_at_level ? level : square(start),
                               larger(EXTRA_DEPTH - log(chance), LEAST_DEPTH) - log(reach),
                               reach,
                               1};
    return made;
}

/* ---- One resolution ---- */

static double sum_of_nodes(const kernels *steps, const double *rows, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count * steps->width; i++) {
        sum += i % steps->width < steps->nodes ? rows[i] : 0;
    }
    return sum;
}

static double sum_of_stopped(const kernels *steps, const double *rows, size_t count)
{
    double sum = 0;
    for (size_t row = 0; row < count; row++) {
        sum += rows[row * steps->width + steps->nodes];
    }
    return sum;
}

/* The chance that the step after one of these visits is stopped. */
static double chance_of_stop(const kernels *steps, const double *visits)
{
    double sum = 0;
    for (size_t state = 0; state < steps->graph->states; state++) {
        matrix generator = kernel_of_state(steps, state);
        for (size_t i = 0; i < steps->nodes; i++) {
            sum += visits[state * steps->width + i] *
                   generator.cells[i * generator.stride + steps->nodes];
        }
    }
    return sum;
}

/* A run that reaches the sink begins afresh, and makes excursions from there until one is stopped.
 * So no rare chance is taken from 1. `laws` has room for two, and the first is that after step 1.
 */
static alphacalc_status find_wait(const kernels *steps, size_t sink, double *laws, double *wait)
{
    size_t states = steps->graph->states;
    double *excursion = laws + states * steps->width;
    memset(excursion, 0, states * steps->width * sizeof *excursion);
    excursion[steps->graph->anchor * steps->width + sink] = 1;
    double running = sum_of_nodes(steps, laws, states);
    alphacalc_status status = count_visits(steps, sink, laws, 2);
    double from_sink = sum_of_nodes(steps, excursion, states) / chance_of_stop(steps, excursion);
    *wait =
        1 + sum_of_nodes(steps, laws, states) + (running - chance_of_stop(steps, laws)) * from_sink;
    return status;
}

/* Follows the law after step 1 in rounds: a chain's step, or a whole cycle. Once the hazard has
 * settled, and agrees with the mean wait, the rest is geometric. */
static alphacalc_estimate find_risk(const kernels *steps, double iterations, double wait,
                                    double *law, double *scratch)
{
    const step_graph *graph = steps->graph;
    size_t rows = graph->moves ? graph->states : 1;
    double period = graph->moves ? 1 : (double)graph->states;
    double rounds = floor((iterations - 1) / period);
    double affordable =
        MOST_PRODUCTS / ((double)rows * (square((double)steps->width) + (double)rows));
    double elapsed = 1;
    double stopped_before = 0;
    alphacalc_estimate guess = {0, INFINITY};
    for (size_t done = 0; (double)done < rounds; done++) {
        double running = sum_of_nodes(steps, law, rows);
        if (done >= 2 && (done & (done - 1)) == 0) {
            double stopped = sum_of_stopped(steps, law, rows);
            double hazard = log1p((stopped - stopped_before) / running) / ((double)done / 2);
            double risk =
                stopped - running * expm1(-hazard * ((iterations - 1) / period - (double)done));
            double mismatch = fabs(elapsed + running * period / hazard - wait) / wait;
            double doubt = fabs(risk - guess.value) + risk * hazard * (period > 1);
            guess = (alphacalc_estimate){risk, mismatch < ACCEPTED ? 4 * doubt : INFINITY};
            if (fabs(running) < HIDDEN / 100) {
                return (alphacalc_estimate){stopped + running / 2, fabs(running)};
            }
            if (guess.error < HIDDEN / 10 * risk ||
                smaller(2 * (double)done, rounds) > affordable) {
                return guess;
            }
            stopped_before = stopped;
        }
        elapsed += running * period;
        if (graph->moves) {
            kernels_advance(steps, law, scratch);
        } else {
            kernel_step(kernel_of_cycle(steps), law, scratch);
            memcpy(law, scratch, steps->width * sizeof *law);
        }
    }
    for (size_t state = 0; (double)state < fmod(iterations - 1, period); state++) {
        kernel_step(kernel_of_state(steps, state), law, scratch);
        memcpy(law, scratch, steps->width * sizeof *law);
    }
    return (alphacalc_estimate){sum_of_stopped(steps, law, rows), 0};
}

/* The law after step 1, from each stage's. */
static void take_first_step(const kernels *steps, const double *first_rows, double *law,
                            double *scratch)
{
    const step_graph *graph = steps->graph;
    size_t width = steps->width;
    memset(law, 0, graph->states * width * sizeof *law);
    if (!graph->moves) {
        add_multiple(law, 1, first_rows + graph->stage_of[graph->states - 1] * width, width);
        return;
    }
    memset(scratch, 0, graph->states * width * sizeof *scratch);
    for (size_t state = 0; state < graph->states; state++) {
        add_multiple(scratch + state * width, graph->shares[state],
                     first_rows + graph->stage_of[state] * width, width);
    }
    kernels_follow(steps, scratch, law);
}

static alphacalc_status solve_on(const setting *run, const step_graph *graph, const mesh *grid,
                                 const passage_plan *plan, double *wait, alphacalc_estimate *risk)
{
    size_t size = graph->states * (grid->size + 1);
    double *laws = calloc(3 * size, sizeof *laws);
    kernels steps = {0};
    alphacalc_status status =
        laws ? stopped_kernels_make(&steps, laws + 2 * size, run, graph, grid, &plan->step)
             : ALPHACALC_NO_MEMORY;
    if (status == ALPHACALC_OK) {
        take_first_step(&steps, laws + 2 * size, laws, laws + size);
        status = find_wait(&steps, mesh_cell_of(grid, plan->sink), laws, wait);
    }
    if (status == ALPHACALC_OK && run->iterations > 0 && isfinite(run->iterations)) {
        take_first_step(&steps, laws + 2 * size, laws, laws + size);
        *risk = find_risk(&steps, run->iterations, *wait, laws, laws + size);
    }
    kernels_free(&steps);
    free(laws);
    return status;
}

static alphacalc_status solve_once(const setting *run, double a, const passage_plan *plan,
                                   double *wait, alphacalc_estimate *risk)
{
    step_graph graph;
    mesh grid = {0};
    spacing map = spacing_refined(plan->map, plan->step.refinement);
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (graph_init(&graph, run, stepsize_order(a, plan->step.refinement / 2))) {
        status = !(mesh_size(&map, plan->range) <= kernels_most_nodes(run, &graph))
                     ? ALPHACALC_INACCURATE
                 : line_mesh_init(&grid, &map, plan->range, STOPPED_POINTS, FEWEST_POINTS)
                     ? solve_on(run, &graph, &grid, plan, wait, risk)
                     : ALPHACALC_NO_MEMORY;
    }
    graph_free(&graph);
    line_mesh_free(&grid);
    return status;
}

/* ---- Refinement ---- */

/* `scale` is what the error is measured against. Returns whether that is good enough. */
static bool conclude(alphacalc_estimate found, double scale, interval possible, quantity *result)
{
    interval known = {larger(found.value - found.error, possible.low),
                      smaller(found.value + found.error, possible.high)};
    bool is_answer = found.error <= ACCEPTED * scale && known.low <= known.high;
    bool is_bracket = found.error <= scale / 2 && known.low <= known.high;
    *result = is_answer    ? quantity_within(clamp(found.value, known.low, known.high), known)
              : is_bracket ? quantity_between(known.low, known.high)
                           : quantity_between(possible.low, possible.high);
    return is_answer;
}

alphacalc_status first_passage(const setting *run, const survival *stationary, const layout *plan,
                               double a, double log_q, quantity *wait, quantity *risk)
{
    passage_plan passage = plan_passage(run, stationary, plan, log_q);
    alphacalc_estimate mean = {NAN, NAN};
    alphacalc_estimate chance = {NAN, NAN};
    double chance_scale = NAN;
    alphacalc_status status = ALPHACALC_OK;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        double next_mean = NAN;
        alphacalc_estimate next_chance = {0, 0};
        if ((status = solve_once(run, a, &passage, &next_mean, &next_chance)) != ALPHACALC_OK) {
            break;
        }
        /* A risk far below the long-run one rests on steps that were left out. */
        chance_scale = larger(next_chance.value, smaller(run->iterations / next_mean, 1) / 100);
        mean =
            (alphacalc_estimate){next_mean, 2 * fabs(next_mean - mean.value) + HIDDEN * next_mean};
        chance =
            (alphacalc_estimate){next_chance.value, 2 * fabs(next_chance.value - chance.value) +
                                                        next_chance.error + HIDDEN * chance_scale};
        if (mean.error <= AIM * mean.value &&
            (chance.error <= AIM * chance_scale || next_chance.error > AIM * chance_scale)) {
            break;
        }
        passage.step.refinement *= REFINEMENT;
        passage.step.depth += 1;
    }
    bool is_answer = conclude(mean, mean.value, (interval){1, INFINITY}, wait);
    if (run->iterations == 0) {
        *risk = quantity_near(0, 0);
    } else if (isfinite(run->iterations)) {
        is_answer &= conclude(chance, chance_scale, (interval){0, 1}, risk);
    }
    return status == ALPHACALC_NO_MEMORY ? status : is_answer ? ALPHACALC_OK : ALPHACALC_INACCURATE;
}
