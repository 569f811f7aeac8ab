/* One step of SGD on one direction. The batch is drawn from a law that favours those which carry
 * the moment of order s, and the likelihood ratio makes up for it. */
#ifndef ALPHACALC_PARTICLES_MOVE_H
#define ALPHACALC_PARTICLES_MOVE_H

#include "features/rows.h"

#include <gsl/gsl_rng.h>

typedef struct batch_law batch_law;

/* Lengths are measured by the guide: |x|^2 = sum of q x^2. */
typedef struct {
    const features *rows;
    double b, s;
    const double *guide;
    double *deviation;           /* the square root of each eigenvalue l */
    double noise, noise_squares; /* the sums of q l and of (q l)^2 */
    batch_law *batches;          /* for a table */
    bool aligned;                /* directions along its long rows count many times over */
} mover;

/* The ways in which a batch is drawn from a table. */
typedef enum { PLAIN, REPEAT, LONG_ROW, UNDERSHOOT, OVERSHOOT, WAYS } batch_way;

typedef struct {
    double stretch;    /* |M x|^2 */
    double log_ratio;  /* of the batch's true probability to that of drawing it */
    double odds[WAYS]; /* for a table: of drawing this batch in each way, up to a factor */
} move;

/* Both write M x to `moved`, for |x| = 1. `normals` holds a standard normal for each axis.
 * `favourite` is a row that lies close to x, and becomes one that lies close to M x. */
move gaussian_move(const mover *self, gsl_rng *generator, const double *normals, double eta,
                   const double *x, double *moved);
move table_move(const mover *self, gsl_rng *generator, size_t node, double eta, const double *x,
                double *moved, size_t *favourite);

/* Laws of a batch for the rising stepsizes `nodes`. NULL if memory runs out. */
batch_law *batch_law_new(const features *rows, double b, double s, const double *nodes,
                         size_t count);
void batch_law_free(batch_law *law);

/* Adds to x a unit vector along which a run of unlucky batches grows fast, and returns a row that
 * lies close to it. There are several, and `index` takes them in turn. */
size_t batch_law_seed(const batch_law *law, size_t index, double *x);

/* The squared cosine between x and the first of those vectors. */
double batch_law_alignment(const batch_law *law, const double *x);

/* The chance of each way at this node: equal at first, and the caller's to change. */
double *batch_law_shares(batch_law *law, size_t node);

#endif
