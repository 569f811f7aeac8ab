/* An enclosure of h(s) = E |(I - t A^T A) e|^s, for b Gaussian rows A in d dimensions. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_BALLS_STEP_BALL_H
#define ALPHACALC_MODELS_ISOTROPIC_BALLS_STEP_BALL_H

#include "precise/ball.h"

typedef struct {
    double d, b;
    long bits;                  /* the relative error should be about 2^-bits */
    const call_context *caller; /* once its time is up, the enclosure is no longer narrowed */
} step_task;

/* The precision that suits the task at this order. */
long step_ball_precision(const step_task *task, double s);

/* For s >= -1/256 and a narrow ball t, of either sign or exactly 0. The enclosure always holds, but
 * is wide or infinite where the work would be too long. */
void step_ball(arb_ptr h, const step_task *task, arb_srcptr t, arb_srcptr s);

/* E |A^T A e|^s, which is the limit of h / |t|^s. */
void step_ball_limit(arb_ptr h, const step_task *task, arb_srcptr s);

#endif
