/* What the particles need of the data: its principal axes, and a sampler of batches. */
#ifndef ALPHACALC_PARTICLES_ROW_LAW_H
#define ALPHACALC_PARTICLES_ROW_LAW_H

#include "core/context.h"

#include <gsl/gsl_rng.h>

enum { MOST_STEP_KINDS = 32 };

/* A batch acts on x through h = mean of a (a . x). The squared length after the step is
 *
 *     G(h) = rest - 2 p . h + sum of q h^2,
 *
 * and the sampler should favour batches in proportion to G^(s/2). */
typedef struct {
    const double *x, *p, *q;
    double rest, s;
    size_t kind; /* of the step; those of one kind are about as large */
} batch_target;

/* Under the true law, the last two have the mean 0. `along` follows the square of half the change
 * in G, and `across` the sum of q (h - E h)^2. Gaussian rows need not give that. */
typedef struct {
    double log_ratio; /* of the batch's true probability to that of drawing it */
    double along, across;
} batch;

/* A direction u on which the moment could rest, with the law of (a . u)^2. */
typedef struct {
    const double *row; /* u is along this row or, if it is NULL, along `axis` */
    size_t axis;
    double mean, variance, third, largest; /* the third moment is central too */
    double chance, top;                    /* of the values near the largest, and their mean */
} candidate;

typedef struct row_law row_law;
struct row_law {
    /* Fills in everything below the functions. It is called once, and only if samples are needed.
     * NULL if all is filled in already. */
    alphacalc_status (*prepare)(row_law *self, call_context *caller);

    /* Writes h, and may use as many numbers after it. Many threads call it at once. */
    batch (*draw)(const row_law *self, const batch_target *target, gsl_rng *generator, double *h);

    /* Before each generation, and for each kind of step in it, shows the target of a typical
     * particle, to which the sampler may spend `work` on fitting itself. False if memory runs out.
     * `forget` says that other particles follow. Both are NULL if each draw fits its own target. */
    bool (*adapt)(row_law *self, const batch_target *target, gsl_rng *generator, double work);
    void (*forget)(row_law *self);

    void (*destroy)(row_law *self);

    size_t dimension;
    const double *spectrum; /* of E a a^T, falling */
    double unit;            /* a stepsize eta acts on these rows as eta * unit */
    double draw_work;       /* about the nanoseconds of one draw */
    bool is_gaussian;       /* then draws mix all axes, and their variance has a formula */

    /* E a_i^2 a_j^2 / (l_i l_j), row by row; or NULL, if it may be taken as 1 off the diagonal. */
    const double *kurtosis;

    /* The axes in order, and then rows by falling length. */
    const candidate *candidates;
    size_t candidate_count;
};

/* Whether all directions are alike. */
static inline bool rows_are_isotropic(const row_law *rows)
{
    return rows->dimension == 1 ||
           (rows->is_gaussian && rows->spectrum[rows->dimension - 1] == rows->spectrum[0]);
}

#endif
