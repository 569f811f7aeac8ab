/* The chance that one step from r ends above a level, where
 *
 *     r'^2 = (r (1 - tX) - t sqrt(X) N)^2 + t^2 (1 + r^2) X Y.
 *
 * Of N and Y, the one that moves r' more is integrated in closed form, and X by Gauss's rule on
 * panels that close in on where the mean of r'^2 passes the level. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_ESCAPE_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_ESCAPE_H

#include "models/isotropic/law/chi.h"

enum { TAIL_CELLS = 512, MOST_NORMAL_NODES = 512 };

typedef struct {
    size_t count;
    double nodes[MOST_NORMAL_NODES], weights[MOST_NORMAL_NODES];
} normal_rule;

/* The trapezoidal rule, with as many nodes to a standard deviation as a chi_rule of that fineness.
 */
void normal_rule_make(normal_rule *rule, double fineness, double depth);

typedef struct {
    double d, b, level; /* the level is of r^2 */
    double depth;
    size_t order; /* of a panel */
    normal_rule n;
    chi_rule y;

    /* log P(Y > y) and its slope, at even steps in sqrt y. */
    double first, step;
    double log_tails[TAIL_CELLS + 1], slopes[TAIL_CELLS + 1];
} escape;

/* False if a rule would have too many nodes. */
bool escape_init(escape *self, double d, double b, double level, double refinement, double depth);

double escape_chance(const escape *self, double t, double r);

#endif
