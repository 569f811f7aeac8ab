/* log lambda(s) from independent populations, with an error that includes their bias. */
#ifndef ALPHACALC_PARTICLES_SURVEY_H
#define ALPHACALC_PARTICLES_SURVEY_H

#include "particles/population.h"

enum { MOST_POPULATIONS = 32 };

typedef struct {
    size_t populations;
    lifespan span;
} design;

static inline double design_moves(const design *effort)
{
    const lifespan *span = &effort->span;
    return (double)(effort->populations * span->members) *
           (double)(span->warm_up + span->probe + span->measured);
}

typedef struct {
    const setting *run;
    bool value_matters; /* as in `rate` */
    uint64_t level;     /* each has its own random numbers */
    double pace;        /* s times the slope, where log lambda was last seen to rise */
    double alignment;   /* of the last populations */
} surveyor;

/* log lambda(s), or rho at s = 0. `glance` is the effort for a start that seldom matters. */
alphacalc_status survey_all(surveyor *self, double s, const design *effort, const design *glance,
                            growth *result);

/* A quick opinion on whether s lies above alpha. */
alphacalc_status survey_sign(surveyor *self, double s, const design *effort, bool *past_root);

#endif
