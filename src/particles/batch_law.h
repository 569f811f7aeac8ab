/* A batch from a table is drawn in one of five ways:
 *
 *   PLAIN       every row alike;
 *   REPEAT      with extra copies of a row that x lies close to: a long row turns x towards
 *               itself, and stretches it all the more if it comes again;
 *   LONG_ROW    one of its rows by length, since a few outliers can carry the whole moment;
 *   UNDERSHOOT  every row in proportion to exp(tilt (a . v)^2), with a tilt below or above 0.
 *   OVERSHOOT   Along the axis v the step multiplies by 1 - eta m, where m is the batch's mean of
 *               (a . v)^2. The tilts are those that make |1 - eta m|^s likeliest to be large.
 *
 * Rows are put in groups by |a . v|, so that a tilt is a short table. */
#ifndef ALPHACALC_PARTICLES_BATCH_LAW_H
#define ALPHACALC_PARTICLES_BATCH_LAW_H

#include "particles/move.h"

enum { GROUPS = 256, LONG_STARTS = 4 };

/* A row of group g is exp(tilt score_g - log_mean) times likelier than under PLAIN. */
typedef struct {
    double tilt, log_mean;
    double mean_score;
    double below[GROUPS]; /* the chance of this group or an earlier one */
} tilted_law;

typedef struct {
    double share[WAYS];
    tilted_law tilted[2];
} node_law;

struct batch_law {
    const features *rows;
    double b, s;
    double no_copy; /* the chance that a plain batch lacks a given row */
    double *axis;   /* followed by scratch for two more vectors */
    double *along;  /* a . v of each row, while the law is made */
    double *longer; /* the chance under LONG_ROW of a row before this one */
    unsigned char *group;
    uint32_t *members; /* the rows, group by group */
    size_t groups;
    size_t first[GROUPS + 1];
    double score[GROUPS];                /* the mean of (a . v)^2, rising */
    size_t longest[LONG_STARTS], starts; /* the longest rows */
    node_law nodes[];
};

#endif
