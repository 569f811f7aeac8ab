#include "features/dense_moment.h"

#include <gsl/gsl_randist.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STATE = 2 * MOST_COLUMNS, SQUARINGS = 90 };

/* The most numbers in all moments of a chain, for a test of seconds. */
enum { MOST_SIZE = 50 };

static bool chance(gsl_rng *generator, double p)
{
    return gsl_rng_uniform(generator) < p;
}

static double pick(gsl_rng *generator, double low, double high)
{
    return floor(log_uniform(generator, low, high + 1));
}

/* A spectrum, or rows that are correlated, of unlike scales, heavy-tailed, or one-hot with or
 * without noise. */
static void draw_rows(gsl_rng *generator, small_problem *small)
{
    size_t d = small->columns;
    small->count = chance(generator, 0.3) ? 0 : (size_t)pick(generator, (double)d + 1, MOST_ROWS);
    double least_scale = chance(generator, 0.4) ? 3e-7 : 0.3;
    bool is_one_hot = chance(generator, 0.25);
    double blur = is_one_hot && chance(generator, 0.5) ? log_uniform(generator, 1e-12, 0.1) : 0;
    double freedom = chance(generator, 0.3) ? 2 : 30;
    double mixing = chance(generator, 0.5) ? log_uniform(generator, 0.1, 30) : 0;
    for (size_t j = 0; j < d; j++) {
        double scale = log_uniform(generator, least_scale, 1);
        small->table[0][j] = square(scale);
        for (size_t i = 0; i < small->count; i++) {
            double mixed =
                gsl_ran_tdist(generator, freedom) + (j > 0 ? mixing * sin((double)i) : 0);
            bool is_hot = (i < d ? i : i * i % 7 % d) == j;
            small->table[i][j] = scale * (is_one_hot ? is_hot + blur * mixed : mixed);
        }
    }
}

static void draw_schedule(gsl_rng *generator, small_problem *small)
{
    double least = chance(generator, 0.3) ? 0.01 : 0.4;
    double switching = chance(generator, 0.3) ? log_uniform(generator, 1e-9, 1) : 1;
    for (size_t j = 0; j < small->states; j++) {
        small->steps[j] = j == 1 && chance(generator, 0.1) ? 0 : log_uniform(generator, least, 1);
        small->weights[j] = small->law == CONSTANT ? 1 : pick(generator, 1, 30);
        double total = 0;
        for (size_t k = 0; k < small->states; k++) {
            bool is_possible = k == (j + 1) % small->states || chance(generator, 0.6);
            total += small->moves[j][k] =
                is_possible * gsl_rng_uniform_pos(generator) * (j == k ? 1 : switching);
        }
        for (size_t k = 0; k < small->states; k++) {
            small->moves[j][k] /= total;
        }
    }
}

small_problem draw_small_problem(uint64_t seed)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, seed, 0);
    small_problem small = {.law = (small_law)(seed % LAWS), .whole_loss = chance(generator, 0.3)};
    small.states = small.law == CONSTANT ? 1 : (size_t)pick(generator, 2, MOST_STEPS);
    small.b = pick(generator, 1, chance(generator, 0.2) ? 1e6 : 100);
    double beta = chance(generator, 0.5) ? 0 : 1 - log_uniform(generator, 1e-3, 1);
    bool momenta_differ = small.law != UNIFORM && chance(generator, 0.3);
    for (size_t j = 0; j < small.states; j++) {
        small.momenta[j] = beta * (j > 0 && momenta_differ ? gsl_rng_uniform(generator) : 1);
    }
    small.nesterov = beta > 0 && chance(generator, 0.4);
    small.columns = 1 + gsl_rng_uniform_int(generator, beta > 0 ? 3 : MOST_COLUMNS);
    while (small.law == MARKOV &&
           (beta > 0 ? 4 : 1) * small.columns * small.columns * small.states > MOST_SIZE) {
        small.columns--;
    }
    draw_rows(generator, &small);
    draw_schedule(generator, &small);
    small.decay = chance(generator, 0.3) ? log_uniform(generator, 1e-6, 1) : 0;

    alphacalc_problem *problem = problem_of(&small);
    static const char *const of_schedule[] = {"schedule", "steps",   "weights",     "durations",
                                              "eta",      "momenta", "transitions", "range"};
    for (size_t i = 0; i < LENGTH(of_schedule); i++) {
        alphacalc_set(problem, of_schedule[i], NULL);
    }
    alphacalc_set_number(problem, "momentum", beta);
    if (alphacalc_validate(problem) != ALPHACALC_OK) {
        fail_msg("seed %" PRIu64 ": %s", seed, alphacalc_message(problem));
    }
    double factor =
        chance(generator, 0.25) ? log_uniform(generator, 1e-3, 1) : log_uniform(generator, 0.7, 3);
    scale_steps(&small, factor * alphacalc_get(problem, "eta")->number / 0.9);
    alphacalc_free(problem);
    return small;
}

void scale_steps(small_problem *small, double factor)
{
    for (size_t j = 0; j < small->states; j++) {
        small->steps[j] *= factor;
    }
}

static void set_rows(alphacalc_problem *problem, const char *name, const double *cells, size_t rows,
                     size_t columns, size_t stride)
{
    double *packed = test_malloc(rows * columns * sizeof *packed);
    for (size_t i = 0; i < rows; i++) {
        memcpy(packed + i * columns, cells + i * stride, columns * sizeof *cells);
    }
    assert_int_equal(alphacalc_set_array(problem, name, packed, rows, columns), ALPHACALC_OK);
    test_free(packed);
}

alphacalc_problem *problem_of(const small_problem *small)
{
    static const char *const laws[] = {"constant", "cyclic", "iid", "uniform", "markov"};
    alphacalc_problem *problem = problem_from(
        "schedule=%s b=%.0f nesterov=%s loss=%s weight_decay=%.17g", laws[small->law], small->b,
        small->nesterov ? "true" : "false", small->whole_loss ? "mse" : "half_mse", small->decay);
    if (small->count > 0) {
        set_rows(problem, "data", (const double *)small->table, small->count, small->columns,
                 MOST_COLUMNS);
    } else {
        set_rows(problem, "spectrum", small->table[0], small->columns, 1, 1);
    }
    if (small->law == CONSTANT || small->law == UNIFORM) {
        double other = small->steps[small->law == UNIFORM];
        alphacalc_set_number(problem, "momentum", small->momenta[0]);
        alphacalc_set_number(problem, "eta", (small->steps[0] + other) / 2);
        if (small->law == UNIFORM) {
            alphacalc_set_number(problem, "range", fabs(small->steps[0] - other) / 2);
        }
        return problem;
    }
    set_rows(problem, "steps", small->steps, small->states, 1, 1);
    set_rows(problem, "momenta", small->momenta, small->states, 1, 1);
    if (small->law == MARKOV) {
        set_rows(problem, "transitions", (const double *)small->moves, small->states, small->states,
                 MOST_STEPS);
    } else {
        set_rows(problem, small->law == IID ? "weights" : "durations", small->weights,
                 small->states, 1, 1);
    }
    return problem;
}

alphacalc_problem *problem_on_table(const double *table, size_t count, size_t columns,
                                    const char *options)
{
    alphacalc_problem *problem = problem_from("%s", options);
    set_rows(problem, "data", table, count, columns, columns);
    return problem;
}

/* ---- The truth ---- */

typedef struct {
    size_t size;
    long double at[MOST_SIZE][MOST_SIZE];
} dense;

/* E a_i a_j a_k a_l; or E a_i a_j if k is past the columns. */
static long double row_moment(const small_problem *small, size_t i, size_t j, size_t k, size_t l)
{
    bool is_second = k == MOST_COLUMNS;
    if (small->count == 0) {
        const double *v = small->table[0];
        return is_second ? (i == j) * v[i]
                         : (long double)v[i] *
                               ((i == j && k == l) * v[k] +
                                (long double)v[j] * ((i == k && j == l) + (i == l && j == k)));
    }
    long double sum = 0;
    for (size_t row = 0; row < small->count; row++) {
        const double *a = small->table[row];
        sum += (long double)a[i] * a[j] * (is_second ? 1 : (long double)a[k] * a[l]);
    }
    return sum / small->count;
}

static size_t state_size(const small_problem *small)
{
    return small->columns * (small->momenta[0] > 0 ? 2 : 1);
}

/* The step of (x, v) is M = fixed + factor H, cell by cell, where H is the batch's mean a a^T. */
typedef struct {
    long double fixed, factor;
} cell_law;

static cell_law step_cell(const small_problem *small, long double eta, long double beta, size_t row,
                          size_t column)
{
    size_t d = small->columns;
    long double same = row % d == column % d;
    cell_law gradient = {0, 0};
    if (column < d) {
        gradient = (cell_law){small->decay * same, small->whole_loss ? 2 : 1};
    }
    cell_law v = {gradient.fixed + (column < d ? 0 : beta * same), gradient.factor};
    if (row >= d) {
        return v;
    }
    if (small->nesterov) {
        v = (cell_law){gradient.fixed + beta * v.fixed, gradient.factor + beta * v.factor};
    }
    return (cell_law){(row == column) - eta * v.fixed, -eta * v.factor};
}

/* Adds weight E M (x) M at a corner. */
static void add_step(const small_problem *small, long double eta, double beta, long double weight,
                     dense *sum, size_t top, size_t left)
{
    size_t d = small->columns;
    size_t n = state_size(small);
    for (size_t r = 0; d > 0 && r < n * n; r++) {
        for (size_t c = 0; c < n * n; c++) {
            cell_law one = step_cell(small, eta, beta, r / n, c / n);
            cell_law two = step_cell(small, eta, beta, r % n, c % n);
            long double first = row_moment(small, r / n % d, c / n % d, MOST_COLUMNS, 0);
            long double second = row_moment(small, r % n % d, c % n % d, MOST_COLUMNS, 0);
            long double fourth = row_moment(small, r / n % d, c / n % d, r % n % d, c % n % d);
            sum->at[top + r][left + c] +=
                weight * ((one.fixed + one.factor * first) * (two.fixed + two.factor * second) +
                          one.factor * two.factor * (fourth - first * second) / small->b);
        }
    }
}

/* b = a b over its norm, whose log is returned. */
static long double multiply(const dense *a, dense *b)
{
    dense product = {.size = a->size};
    long double norm = 0;
    for (size_t r = 0; r < a->size; r++) {
        for (size_t c = 0; c < a->size; c++) {
            long double sum = 0;
            for (size_t k = 0; k < a->size; k++) {
                sum += a->at[r][k] * b->at[k][c];
            }
            norm += fabsl(product.at[r][c] = sum);
        }
    }
    for (size_t r = 0; r < a->size; r++) {
        for (size_t c = 0; c < a->size; c++) {
            /* Numbers that underflow are slow. */
            long double cell = product.at[r][c] / norm;
            b->at[r][c] = fabsl(cell) < 1e-2000L ? 0 : cell;
        }
    }
    return logl(norm);
}

static long double cycle_matrix(const small_problem *small, dense *period)
{
    long double log_norm = 0;
    for (size_t i = 0; i < period->size; i++) {
        period->at[i][i] = 1;
    }
    for (size_t j = 0; j < small->states; j++) {
        dense step = {.size = period->size};
        add_step(small, small->steps[j], small->momenta[j], 1, &step, 0, 0);
        for (int k = 0; k < small->weights[j]; k++) {
            log_norm += multiply(&step, period);
        }
    }
    return log_norm;
}

static void chain_matrix(const small_problem *small, dense *whole)
{
    size_t block = whole->size;
    whole->size *= small->states;
    for (size_t j = 0; j < small->states; j++) {
        long double total = 0;
        for (size_t k = 0; k < small->states; k++) {
            total += small->moves[j][k];
        }
        for (size_t k = 0; k < small->states; k++) {
            add_step(small, small->steps[j], small->momenta[j], small->moves[j][k] / total, whole,
                     k * block, j * block);
        }
    }
}

/* Every other coordinate is measured in `unit`, which changes nothing but the rounding. */
static long double log_radius(const small_problem *small, long double unit)
{
    size_t n = state_size(small);
    dense power = {.size = n * n};
    long double total = 0;
    for (size_t j = 0; j < small->states; j++) {
        total += small->weights[j];
    }
    long double result = 0;
    if (small->law == MARKOV) {
        chain_matrix(small, &power);
    } else if (small->law == CYCLIC) {
        result = cycle_matrix(small, &power);
    } else if (small->law == UNIFORM) {
        /* Gauss's two points are exact for a quadratic. */
        long double half = ((long double)small->steps[1] - small->steps[0]) / 2;
        for (int side = -1; side <= 1; side += 2) {
            add_step(small, small->steps[0] + half * (1 + side / sqrtl(3)), small->momenta[0], 0.5,
                     &power, 0, 0);
        }
    } else {
        for (size_t j = 0; j < small->states; j++) {
            add_step(small, small->steps[j], small->momenta[j], small->weights[j] / total, &power,
                     0, 0);
        }
    }
    for (size_t r = 0; r < power.size; r++) {
        for (size_t c = 0; c < power.size; c++) {
            power.at[r][c] *= (r % 2 ? unit : 1) / (c % 2 ? unit : 1);
        }
    }
    for (int k = 1; k <= SQUARINGS; k++) {
        result += ldexpl(multiply(&power, &power), -k);
    }
    return small->law == CYCLIC ? result / total : result;
}

alphacalc_estimate dense_log_rate(const small_problem *small)
{
    long double first = log_radius(small, 1);
    long double second = log_radius(small, 1.1L);
    return (alphacalc_estimate){(double)first,
                                (double)(10 * fabsl(first - second) + 100 * LDBL_EPSILON)};
}
