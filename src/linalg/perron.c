/* Noda's iteration, in a form that never subtracts.
 *
 * A diagonal similarity by a positive x turns diag(h) P into diag(e^r) Q, with Q stochastic. The
 * log of the root then lies between the least and the greatest r. With top = max r, solving
 * y = 1 + e^(r - top) Q y and multiplying x by y lowers the top and narrows the gaps below it,
 * quadratically in the end. Only Q, the top and the gaps are kept, so nothing overflows. */
#include "linalg/perron.h"

#include "core/numeric.h"
#include "linalg/balance.h"
#include "linalg/band.h"

#include <stdlib.h>
#include <string.h>

/* It only stops an iteration that fails: a long ring needs about one for each state. */
enum { MOST_ITERATIONS = 5000 };

/* Past this |log h|, the powers of h along a ring can overflow, so the matrix is balanced first. */
#define WIDE_LOG 8.0

/* The least loss of a row, which keeps I - B regular at the root and its inverse finite. It moves
 * the root by as much for each state, so the goal for a log root stays well above it. */
#define LEAST_LOSS 1e-280
#define FINEST_GOAL (1e10 * LEAST_LOSS)

/* A row whose log sum is below this was meant to sum to 1: the roundings of 500 entries. */
#define ROW_ROUNDING 1e-12

/* A vector has settled at this gap, which is below a rounding even of a gap of 1e-14. */
#define SETTLED_GAP 1e-30

struct perron {
    const chain *moves;
    band system;
    double top;
    double *log_q, *weights; /* for each move */
    double *gap, *log_x, *y; /* for each state */
    double *scratch;         /* for band_returns */
    size_t *links;
};

perron *perron_new(const chain *moves)
{
    size_t states = moves->states;
    size_t count = moves->first[states];
    perron *solver = calloc(1, sizeof *solver);
    if (!solver) {
        return NULL;
    }
    solver->moves = moves;
    solver->log_q = calloc(2 * count + 3 * states, sizeof(double));
    solver->links = calloc(3 * states, sizeof(size_t));
    if (band_init(&solver->system, moves)) {
        solver->scratch = malloc(band_returns_scratch(&solver->system) * sizeof(double));
    }
    if (!solver->scratch || !solver->log_q || !solver->links) {
        perron_free(solver);
        return NULL;
    }
    solver->weights = solver->log_q + count;
    solver->gap = solver->weights + count;
    solver->log_x = solver->gap + states;
    solver->y = solver->log_x + states;
    return solver;
}

void perron_free(perron *solver)
{
    if (solver) {
        band_free(&solver->system);
        free(solver->log_q);
        free(solver->scratch);
        free(solver->links);
        free(solver);
    }
}

/* Multiplies row i of Q by e^(log_y[target] - log_y[i]), rescales it to sum to 1, and returns the
 * log of the sum that it had. */
static double tilt_row(perron *solver, size_t i, const double *log_y)
{
    const chain *moves = solver->moves;
    double most = -INFINITY;
    for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
        solver->log_q[move] += log_y[moves->target[move]] - log_y[i];
        most = larger(most, solver->log_q[move]);
    }
    double sum = 0;
    for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
        solver->log_q[move] -= most;
        sum += solver->weights[move] = exp(solver->log_q[move]);
    }
    double log_sum = log(sum);
    for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
        solver->log_q[move] -= log_sum;
    }
    return most + log_sum;
}

/* Moves the top down to the highest state, and returns by how much. */
static double close_gaps(perron *solver)
{
    double fall = INFINITY;
    for (size_t i = 0; i < solver->moves->states; i++) {
        fall = smaller(fall, solver->gap[i]);
    }
    for (size_t i = 0; i < solver->moves->states; i++) {
        solver->gap[i] -= fall;
    }
    solver->top -= fall;
    return fall;
}

static void start(perron *solver, const double *log_h, bool wide)
{
    const chain *moves = solver->moves;
    for (size_t move = 0; move < moves->first[moves->states]; move++) {
        solver->log_q[move] = log(moves->probability[move]);
    }
    memset(solver->log_x, 0, moves->states * sizeof(double));
    if (wide) {
        balance(moves, solver->log_q, log_h, solver->log_x, solver->y, solver->links);
    }
    for (size_t i = 0; i < moves->states; i++) {
        /* A row of P that sums to 1 must add nothing to a tiny log h, not even its rounding. */
        double log_sum = tilt_row(solver, i, solver->log_x);
        solver->gap[i] = -log_h[i] - (wide || fabs(log_sum) > ROW_ROUNDING ? log_sum : 0);
    }
    solver->top = 0;
    close_gaps(solver);
}

/* Sets B = diag(e^(level - gap)) Q. A row's loss is at least `least_loss`. */
static void load(perron *solver, double level, double least_loss)
{
    const chain *moves = solver->moves;
    for (size_t i = 0; i < moves->states; i++) {
        double log_scale = level - solver->gap[i];
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            solver->weights[move] = exp(solver->log_q[move] + log_scale);
        }
        solver->system.loss[i] = larger(-expm1(log_scale), least_loss);
    }
    band_fill(&solver->system, moves, solver->weights);
}

static void solve_for_ones(const perron *solver, bool transposed, double *y)
{
    for (size_t i = 0; i < solver->moves->states; i++) {
        y[i] = 1;
    }
    band_solve(&solver->system, transposed, y);
}

/* Returns how far the top fell, and leaves log y, less its largest entry, in `y`. */
static double iterate(perron *solver)
{
    size_t states = solver->moves->states;
    double *y = solver->y;
    load(solver, 0, LEAST_LOSS);
    band_factor(&solver->system);
    solve_for_ones(solver, false, y);
    double most = 0;
    for (size_t i = 0; i < states; i++) {
        most = larger(most, y[i]);
    }
    /* The new r is top + log(1 - 1 / y). That needs y - 1, so a y near 1 uses tilt_row's sum. */
    for (size_t i = 0; i < states; i++) {
        solver->links[i] = y[i] > 2;
        solver->gap[i] = solver->links[i] ? -log1p(-1 / y[i]) : solver->gap[i];
        y[i] = log(y[i] / most);
    }
    for (size_t i = 0; i < states; i++) {
        double log_sum = tilt_row(solver, i, y);
        solver->gap[i] -= solver->links[i] ? 0 : log_sum;
        solver->log_x[i] += y[i];
    }
    return close_gaps(solver);
}

/* The left vector times the right one, from the last factors. */
static void find_sensitivity(const perron *solver, double *sensitivity)
{
    size_t states = solver->moves->states;
    double total = 0;
    solve_for_ones(solver, true, sensitivity);
    for (size_t i = 0; i < states; i++) {
        total += sensitivity[i] *= exp(solver->y[i]);
    }
    for (size_t i = 0; i < states; i++) {
        sensitivity[i] /= total;
    }
}

alphacalc_estimate perron_log_root(perron *solver, const double *log_h, double *sensitivity)
{
    size_t states = solver->moves->states;
    double largest = 0;
    for (size_t i = 0; i < states; i++) {
        largest = larger(largest, fabs(log_h[i]));
    }
    bool wide = largest > WIDE_LOG;
    start(solver, log_h, wide);
    /* By the trace of the inverse, the root is within `states` falls of the top. */
    double goal = larger(ROUNDOFF * smaller(largest, 1), FINEST_GOAL);
    double magnitude = fabs(solver->top);
    double distance = INFINITY;
    int iterations = 0;
    while (!(distance <= goal) && ++iterations <= MOST_ITERATIONS) {
        distance = (double)states * iterate(solver);
    }
    find_sensitivity(solver, sensitivity);
    for (size_t i = 0; i < states; i++) {
        magnitude += sensitivity[i] * (fabs(log_h[i]) + (wide ? 1 + fabs(solver->log_x[i]) : 0));
    }
    magnitude += fabs(solver->top);
    double roundings = 8 + (double)states + (double)iterations;
    return (alphacalc_estimate){
        solver->top, distance <= goal ? distance + roundings * ROUNDOFF * magnitude : INFINITY};
}

const double *perron_log_vector(perron *solver)
{
    /* The root settles before the states that hardly affect it do. */
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        double widest = 0;
        for (size_t j = 0; j < solver->moves->states; j++) {
            widest = larger(widest, solver->gap[j]);
        }
        if (widest < SETTLED_GAP) {
            break;
        }
        iterate(solver);
    }
    return solver->log_x;
}

double perron_regeneration(perron *solver, const double *shares, double shift)
{
    /* Once the gaps are closed, every row of B sums to the root. */
    perron_log_vector(solver);
    load(solver, solver->top + shift, -INFINITY);
    if (!band_returns(&solver->system, solver->scratch, solver->y)) {
        return INFINITY;
    }
    double mean = 0;
    for (size_t i = 0; i < solver->moves->states; i++) {
        mean += shares[i] * solver->y[i];
    }
    return isnan(mean) ? INFINITY : mean; /* an overflow times 0 */
}
