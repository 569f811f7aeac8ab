/* The estimates of a run of generations, in windows of equal length, and what they say together. */
#ifndef ALPHACALC_PARTICLES_HISTORY_H
#define ALPHACALC_PARTICLES_HISTORY_H

#include "particles/estimator.h"

/* The guide, and the guide without its slow axes. */
typedef enum { WHOLE_NORM, FAST_NORM, NORMS } norm_kind;

enum { MOST_WINDOWS = 8 };

/* Sums over the generations of a window. */
typedef struct {
    double values[NORMS][REPLICAS];
    double jitter[NORMS];      /* the variance of the values within a generation */
    double log_mass[REPLICAS]; /* the log of the factor by which the particles' weight grew */
    double slope;
    double steps;      /* of one particle */
    double decay;      /* what the mean step alone would take from the values */
    bool has_vanished; /* a step took a state to 0, within rounding */
} window;

typedef struct {
    window windows[MOST_WINDOWS];
    size_t count;
    size_t length; /* of each, in generations */
} history;

/* log lambda / s, from the windows after the burn-in. */
typedef struct {
    double value;
    double noise; /* half of Student's 99% interval */
    double bias;  /* what may be left of that of a finite population */
    double drift; /* the rise from the earlier half to the later that noise does not explain */
    double slope;
    size_t generations;
    bool has_vanished;
} summary;

/* When the history is full, its windows are joined in pairs. */
void history_add(history *self, const window *latest);

typedef struct {
    double s;
    bool weights_follow; /* the particles' total weight grows as the moment in this norm does */

    /* The particles wander, and other starts answer for the directions that a rare path could
     * reach. Nothing is then inferred beyond the best replica. */
    bool is_astray;
} reading_rules;

/* Needs two windows. */
summary history_summary(const history *self, norm_kind norm, reading_rules rules);

/* Whether the particles lost their weight by so uneven a race, in the burn-in or at every step,
 * that more of them might have kept it. */
bool history_is_uneven(const history *self);

#endif
