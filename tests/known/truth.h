/* The mathematics of the known problems. It shares no code with the library. */
#ifndef ALPHACALC_TESTS_KNOWN_TRUTH_H
#define ALPHACALC_TESTS_KNOWN_TRUTH_H

#include "known/known.h"

/* calloc, or the end of the program. */
void *zeroed(size_t count, size_t size);

/* ---- From one step to a schedule ---- */

/* Writes the matrix that takes the moments before a step to those after it, for the schedule's
 * stepsize number `index`, which is uniform on [low, high] or equal to both. The matrix is that
 * times exp(the value returned). */
typedef double step_matrix(const void *context, size_t index, double low, double high,
                           double *matrix);

/* log lambda per step, from matrices of `size` by `size`. */
double schedule_log_rate(const known_schedule *schedule, size_t size, step_matrix *step,
                         const void *context);

/* The long-run share of steps that use each stepsize. */
void schedule_shares(const known_schedule *schedule, double *shares);

/* The states of its chain; 1 if it has none. */
size_t schedule_states(const known_schedule *schedule);

known_schedule schedule_scaled(const known_schedule *schedule, double factor);

/* Scales the stepsizes until log_rate is 0. False if no root is found, or rounding blurs it. */
bool schedule_scale_to_root(known_schedule *schedule,
                            double (*log_rate)(const void *context, const known_schedule *),
                            const void *context);

/* ---- Even moments, for any table or spectrum of small d ---- */

typedef struct even_moments even_moments;

/* The monomials of degree s in d variables. */
size_t monomial_count(size_t d, size_t s);

/* Of x, or of (x, v) if the problem has an optimizer. */
even_moments *even_moments_new(const known_problem *known, size_t s);
void even_moments_free(even_moments *moments);
double even_moments_log_rate(const even_moments *moments, const known_schedule *schedule);

/* ---- The same with momentum, weight decay and the loss's scale ---- */

typedef struct momentum_moments momentum_moments;

momentum_moments *momentum_moments_new(const known_problem *known, size_t s);
void momentum_moments_free(momentum_moments *moments);
double momentum_moments_log_rate(const momentum_moments *moments, const known_schedule *schedule);

/* One step takes x (row 0) and v (row 1) to of_x x + of_v v + of_hx Hx. */
typedef struct {
    long double of_x[2], of_v[2], of_hx[2];
} linear_step;

typedef void moment_matrix(const void *context, const linear_step *step, long double *matrix);

/* log lambda per step, from a matrix whose entries have degree s in the stepsize. */
double optimizer_log_rate(const known_optimizer *sgd, const known_schedule *schedule, size_t s,
                          size_t size, moment_matrix *matrix_of, const void *context);

/* For a flat spectrum of any d >= 2, from the Gram matrix of (x, v). */
double gram_log_rate(const known_problem *known, const known_schedule *schedule, size_t s);

/* ---- Tables whose rows lie on orthogonal axes, where each axis is a scalar recursion ---- */

enum { MOST_LENGTHS = 3 };

typedef struct {
    size_t lengths;
    double length[MOST_LENGTHS];
    size_t count[MOST_LENGTHS]; /* of rows with each length */
    size_t atoms;               /* the law of a batch's curvature, from axis_enumerate() */
    double *curvature, *log_chance;
} axis;

void axis_enumerate(axis *line, size_t table_rows, size_t b);
void axis_free(axis *line);
double axis_log_rate(const axis *line, const known_schedule *schedule, double s);
double axis_rho(const axis *line, const known_schedule *schedule);

#endif
