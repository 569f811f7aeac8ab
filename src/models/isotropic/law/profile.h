/* The stationary law of q = r^2, refined until two resolutions agree. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_PROFILE_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_PROFILE_H

#include "model/law.h"
#include "models/isotropic/law/survival.h"

/* Below this chance, a relative accuracy is not promised. */
#define LEAST_PROMISED 1e-12

typedef struct {
    double log_q;
    alphacalc_estimate chance;
} rung;

typedef struct {
    const setting *run;
    alphacalc_estimate a; /* half of alpha; infinite if there is none */
    layout plan;
    scale_law law;
    survival tail;

    /* P(q > level) from the bulk to as deep as it is known. */
    size_t rung_count;
    rung rungs[CURVE_POINTS];

    alphacalc_estimate log_quantiles[QUANTILES];
    alphacalc_estimate log_constant; /* NaN if it was not reached */
} profile;

typedef struct {
    double depth;     /* the law is wanted at least down to exp(-depth) */
    double log_level; /* and to `tolerance` up to this log q, as far as is promised */
    double tolerance; /* relative */
    bool wants_constant;
    bool is_optional; /* so it gives up sooner */
} profile_goal;

/* `self` has its run and a. OK or INACCURATE, with errors that say how far it came; NONE if not
 * even they are known; or NO_MEMORY. There is no message, and it is always safe to free. */
alphacalc_status profile_solve(profile *self, profile_goal goal);
void profile_free(profile *self);

/* Up to the last rung. */
alphacalc_estimate profile_chance(const profile *self, double log_q);

/* The deviation of a rung from the power law, as the log of their ratio. */
static inline double profile_deviation(const profile *self, double log_constant, size_t index)
{
    const rung *at = &self->rungs[index];
    return log(at->chance.value) - (log_constant - self->a.value * at->log_q);
}

#endif
