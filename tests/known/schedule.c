/* The growth per step of a schedule, from the matrix of each step. */
#include "known/truth.h"

#include <assert.h>
#include <cblas.h>
#include <gsl/gsl_roots.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_STATES = 2 * KNOWN_MOST_STEPS - 2, MOST_SQUARINGS = 56 };

/* Past this log of one step's growth, the products along a chain could underflow. */
#define LARGEST_CHAIN_STEP 60.0

/* The relative change of the stepsizes at which log lambda must stand clear of its rounding. */
#define ROOT_SHARPNESS 1e-9

void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        abort();
    }
    return memory;
}

/* exp(log_scale) times the entries. */
typedef struct {
    size_t size;
    double log_scale;
    double *entries;
} matrix;

static matrix matrix_new(size_t size)
{
    return (matrix){size, 0, zeroed(size * size, sizeof(double))};
}

/* Returns the log of the norm that was taken out. */
static double normalize(matrix *a)
{
    size_t cells = a->size * a->size;
    double norm = cblas_dasum((int)cells, a->entries, 1);
    for (size_t i = 0; i < cells && norm > 0; i++) {
        /* Subnormal products are slow, and come only from entries as small as this. */
        a->entries[i] = fabs(a->entries[i]) > 1e-150 * norm ? a->entries[i] / norm : 0;
    }
    a->log_scale += log(norm);
    return log(norm);
}

/* a becomes left * a. */
static double multiply(const matrix *left, matrix *a)
{
    int n = (int)a->size;
    matrix product = matrix_new(a->size);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, left->entries, n, a->entries,
                n, 0, product.entries, n);
    product.log_scale = left->log_scale + a->log_scale;
    free(a->entries);
    *a = product;
    return normalize(a);
}

/* Gelfand's formula, by squaring until the norm falls by the same factor each time. Frees a. */
static double log_radius(matrix a)
{
    normalize(&a);
    double sum = a.log_scale;
    double last = NAN;
    double weight = 1;
    for (int k = 0, settled = 0; k < MOST_SQUARINGS && settled < 2 && isfinite(sum); k++) {
        double fall = multiply(&a, &a);
        weight /= 2;
        sum += weight * fall;
        settled = fabs(fall - last) < 1e-14 ? settled + 1 : 0;
        last = fall;
    }
    free(a.entries);
    return isfinite(sum) ? sum + weight * last : sum;
}

size_t schedule_states(const known_schedule *schedule)
{
    return schedule->law == KNOWN_RING     ? 2 * schedule->count - 2
           : schedule->law == KNOWN_MATRIX ? schedule->count
                                           : 1;
}

/* The ring goes up the list and down again. */
static size_t step_of_state(const known_schedule *schedule, size_t state)
{
    return state < schedule->count ? state : 2 * schedule->count - 2 - state;
}

static double chance(const known_schedule *schedule, size_t from, size_t to)
{
    size_t states = schedule_states(schedule);
    if (schedule->law == KNOWN_MATRIX) {
        return schedule->transitions[from * states + to];
    }
    if (states == 2) {
        return from == to ? 1 - schedule->p : schedule->p;
    }
    double forward = from == 0 || from == schedule->count - 1 ? 1 : schedule->p;
    return to == (from + 1) % states ? forward : from == (to + 1) % states ? 1 - forward : 0;
}

/* The elimination of Grassmann, Taksar and Heyman. */
static void stationary_weights(const known_schedule *schedule, double *weights)
{
    size_t states = schedule_states(schedule);
    double p[MOST_STATES][MOST_STATES] = {{0}};
    for (size_t i = 0; i < states * states; i++) {
        p[i / states][i % states] = chance(schedule, i / states, i % states);
    }
    for (size_t k = states - 1; k > 0; k--) {
        double leaving = cblas_dasum((int)k, p[k], 1);
        for (size_t i = 0; i < k; i++) {
            p[i][k] /= leaving;
            cblas_daxpy((int)k, p[i][k], p[k], 1, p[i], 1);
        }
    }
    double of_state[MOST_STATES] = {1};
    for (size_t k = 0; k < states; k++) {
        for (size_t i = 0; i < k; i++) {
            of_state[k] += of_state[i] * p[i][k];
        }
        weights[step_of_state(schedule, k)] += of_state[k];
    }
}

void schedule_shares(const known_schedule *schedule, double *shares)
{
    bool is_chain = schedule_states(schedule) > 1;
    bool weighted = schedule->law == KNOWN_IID || schedule->law == KNOWN_LONG_CYCLE;
    for (size_t j = 0; j < schedule->count; j++) {
        shares[j] = is_chain ? 0 : weighted ? schedule->weights[j] : 1;
    }
    if (is_chain) {
        stationary_weights(schedule, shares);
    }
    int count = (int)schedule->count;
    cblas_dscal(count, 1 / cblas_dasum(count, shares, 1), shares, 1);
}

/* The first step acts first, so it stands on the right. */
static double cycle_log_rate(const known_schedule *schedule, matrix *steps)
{
    matrix product = matrix_new(steps->size);
    for (size_t i = 0; i < product.size; i++) {
        product.entries[i * product.size + i] = 1;
    }
    double period = 0;
    for (size_t j = 0; j < schedule->count; j++) {
        size_t duration = schedule->law == KNOWN_LONG_CYCLE ? (size_t)schedule->weights[j] : 1;
        period += (double)duration;
        for (; duration > 0; duration /= 2) {
            if (duration % 2) {
                multiply(&steps[j], &product);
            }
            if (duration > 1) {
                multiply(&steps[j], &steps[j]);
            }
        }
    }
    return log_radius(product) / period;
}

/* The moments on the event of state j become S_j sum_i P_ij m_i. Independent draws are one state.
 */
static double random_log_rate(const known_schedule *schedule, const matrix *steps)
{
    size_t n = steps->size;
    size_t states = schedule_states(schedule);
    assert(states > 0);
    double top = -INFINITY;
    for (size_t j = 0; j < schedule->count; j++) {
        top = fmax(top, steps[j].log_scale);
    }
    if (top > LARGEST_CHAIN_STEP) {
        return top; /* a jump, which schedule_scale_to_root() does not take for a root */
    }
    double shares[KNOWN_MOST_STEPS];
    schedule_shares(schedule, shares);
    matrix whole = matrix_new(n * states);
    whole.log_scale = top;
    for (size_t term = 0; term < (states > 1 ? states * states : schedule->count); term++) {
        size_t from = term % states;
        size_t to = term / states % states;
        const matrix *step = &steps[states > 1 ? step_of_state(schedule, to) : term];
        double factor =
            (states > 1 ? chance(schedule, from, to) : shares[term]) * exp(step->log_scale - top);
        for (size_t i = 0; i < n; i++) {
            cblas_daxpy((int)n, factor, step->entries + i * n, 1,
                        whole.entries + (to * n + i) * whole.size + from * n, 1);
        }
    }
    return log_radius(whole);
}

double schedule_log_rate(const known_schedule *schedule, size_t size, step_matrix *step,
                         const void *context)
{
    if (schedule->law == KNOWN_UNIFORM) {
        matrix mean = matrix_new(size);
        mean.log_scale = step(context, 0, schedule->steps[0], schedule->steps[1], mean.entries);
        return log_radius(mean);
    }
    matrix steps[KNOWN_MOST_STEPS] = {{0}};
    for (size_t j = 0; j < schedule->count; j++) {
        double eta = schedule->steps[j];
        steps[j] = matrix_new(size);
        steps[j].log_scale = step(context, j, eta, eta, steps[j].entries);
        normalize(&steps[j]);
    }
    double log_rate = schedule->law <= KNOWN_LONG_CYCLE ? cycle_log_rate(schedule, steps)
                                                        : random_log_rate(schedule, steps);
    for (size_t j = 0; j < schedule->count; j++) {
        free(steps[j].entries);
    }
    return log_rate;
}

known_schedule schedule_scaled(const known_schedule *schedule, double factor)
{
    known_schedule scaled = *schedule;
    for (size_t j = 0; j < scaled.count; j++) {
        scaled.steps[j] *= factor;
    }
    return scaled;
}

typedef struct {
    const known_schedule *schedule;
    double (*log_rate)(const void *, const known_schedule *);
    const void *context;
    bool failed;
} scaling;

/* GSL aborts at a value that is not finite, so a failure poses as a root. */
static double log_rate_at(double factor, void *argument)
{
    scaling *search = argument;
    known_schedule scaled = schedule_scaled(search->schedule, factor);
    double log_rate = search->log_rate(search->context, &scaled);
    search->failed |= !isfinite(log_rate);
    return isfinite(log_rate) ? log_rate : 0;
}

/* log lambda is convex in s and 0 at s = 0, so any stepsizes with lambda(s) = 1 have rho < 0 and
 * alpha = s, unless lambda is 1 throughout. That needs a step with no randomness. */
bool schedule_scale_to_root(known_schedule *schedule,
                            double (*log_rate)(const void *context, const known_schedule *),
                            const void *context)
{
    scaling search = {schedule, log_rate, context, false};
    bool above = log_rate_at(1, &search) > 0;
    double near = 1;
    double far = 1;
    double stride = 1.05;
    do {
        near = far;
        far = above ? far / stride : far * stride;
        stride = fmin(stride * stride, 3);
        if (search.failed || far < 1e-9 || far > 1e9) {
            return false;
        }
    } while ((log_rate_at(far, &search) > 0) == above);

    gsl_function function = {log_rate_at, &search};
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    gsl_root_fsolver_set(solver, &function, fmin(near, far), fmax(near, far));
    for (int i = 0; i < 100 && solver->x_upper > solver->x_lower * (1 + 1e-12); i++) {
        gsl_root_fsolver_iterate(solver);
    }
    double root = gsl_root_fsolver_root(solver);
    gsl_root_fsolver_free(solver);

    double before = log_rate_at(root * (1 - ROOT_SHARPNESS), &search);
    double after = log_rate_at(root * (1 + ROOT_SHARPNESS), &search);
    *schedule = schedule_scaled(schedule, root);
    return !search.failed && fabs(after + before) < 0.1 * fabs(after - before) &&
           fabs(after - before) < 1e-3;
}
