/* What a whole schedule does to the moments of an even order, from the decimals that were typed. */
#ifndef ALPHACALC_MODELS_MOMENTUM_EXACT_MOMENTS_H
#define ALPHACALC_MODELS_MOMENTUM_EXACT_MOMENTS_H

#include "models/momentum/exact/radius.h"
#include "precise/exact_schedule.h"

typedef struct {
    const setting *run;
    size_t k; /* s / 2 */
    exact_schedule exact;
    mpq_ptr momenta; /* one for each level */
    mpq_t t, decay;
    long bits; /* of the matrix that is being filled */
} gram_schedule;

/* Under Nesterov the stepsize must have been given. It must be freed even on failure. */
alphacalc_status gram_schedule_read(gram_schedule *self, const setting *run, int s);
void gram_schedule_free(gram_schedule *self);

/* Initializes a matrix whose spectral radius is lambda(s) for independent draws, and its power for
 * a whole cycle. For a chain it is (1 + lambda(s)) / 2, which ends any period. The polynomials that
 * are nowhere negative are mapped to themselves, so that radius is an eigenvalue (Krein and
 * Rutman). False if memory runs out. */
bool gram_schedule_fill(ball_matrix *matrix, gram_schedule *self, long bits);

/* Roughly how long that and ball_radius_sign() take. */
double gram_schedule_seconds(const gram_schedule *self, long bits);

#endif
