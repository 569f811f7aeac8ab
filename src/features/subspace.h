/* The Perron root of a renewal problem's operator, projected on a few forms. F is dear and does not
 * depend on the unknown, so the source of each form is kept, and the root can be had for any
 * unknown at the price of the resolvent (Voss's nonlinear Arnoldi method).
 *
 * Forms are measured against a diagonal one, the scale. Where that is near the eigenvector, the
 * operator has a norm near its root, and a residual bounds the root's error. */
#ifndef ALPHACALC_FEATURES_SUBSPACE_H
#define ALPHACALC_FEATURES_SUBSPACE_H

#include "features/renewal.h"

typedef struct subspace subspace;

/* NULL if memory runs out. */
subspace *subspace_new(renewal *problem);
void subspace_free(subspace *space);

/* Those that apply F return what it does. The others use the problem as it is aimed. */

/* Starts afresh, with the scale as the only form. */
alphacalc_status subspace_start(subspace *space);

/* With one form: the log of the factor by which the operator multiplies its loss, tr(Sigma X). */
double subspace_log_loss_growth(subspace *space);

/* After that: if the image's diagonal is far from the scale, makes it the scale and returns true.
 */
bool subspace_adopt_image(subspace *space);

/* The log of the projected root. -INFINITY if none is positive, and NaN on failure. */
double subspace_log_root(subspace *space);

typedef struct {
    double uncertainty; /* of the root, relative */
    double residual;    /* relative to the eigenvector */
    bool is_even;       /* the eigenvector is near enough to the scale to trust the uncertainty */
} ritz_quality;

/* After subspace_log_root(). */
ritz_quality subspace_assess(subspace *space);

/* Each of these follows subspace_assess(). */

/* Adds the residual. REFUTED if it holds nothing new. */
alphacalc_status subspace_expand(subspace *space);

/* Starts afresh, with the eigenvector as the only form, and its diagonal as the scale. */
alphacalc_status subspace_recentre(subspace *space);

#endif
