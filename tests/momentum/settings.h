/* Seeded random settings with momentum on isotropic data, and the solver's misses on them. */
#ifndef ALPHACALC_TESTS_MOMENTUM_SETTINGS_H
#define ALPHACALC_TESTS_MOMENTUM_SETTINGS_H

#include "known/known.h"

/* Its stepsizes are yet to be scaled until the tail index is `alpha`, which is even in two thirds
 * of the settings. beta is up to 0.99, d up to 1e6, b up to 1e4, and alpha from 0.1 to 100. */
known_problem setting_draw(unsigned long seed);

/* By the transfer operator, and only roughly unless alpha is even. */
void setting_scale(known_problem *drawn, double seconds);

/* For the transfer operator. The caller frees it. */
alphacalc_problem *setting_pose(const known_problem *drawn);

/* log lambda(s) from the exact moments, or NaN if that would take more than so many seconds. */
double exact_log_rate(alphacalc_problem *problem, int s, double seconds);

/* After this long, a solve takes no finer resolution. */
#define SETTING_SECONDS 4.0

/* A miss is the answer less the truth, in units of the reported errors; NaN without a truth. */
typedef struct {
    alphacalc_status status;
    alphacalc_estimate alpha, rho;
    known_bracket bracket; /* after INACCURATE */
    bool bracket_misses;   /* by the sign of an exact moment */
    double seconds;        /* of the solve */
    bool is_exact;         /* alpha's truth is; else it is a solve at a far smaller tolerance */
    double alpha_miss;
    int s; /* the even order, at most alpha + 2, at which log lambda was compared with the exact one
            */
    double rate_miss;
    double rho_miss; /* against a far smaller tolerance */
} setting_outcome;

/* Scales the stepsizes, solves, and spends about `seconds` on each truth. */
setting_outcome setting_judge(known_problem *drawn, double seconds);

#endif
