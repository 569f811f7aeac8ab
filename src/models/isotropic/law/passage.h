/* The first step at which a run passes a level: its mean, and the chance that it comes in time. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_PASSAGE_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_PASSAGE_H

#include "core/quantity.h"
#include "models/isotropic/law/survival.h"

/* For the level log_q of r^2. The stationary law, on the layout `plan`, says where the mesh needs
 * its nodes. `risk` is only written if the run has `iterations`. OK, NO_MEMORY, or INACCURATE with
 * what is known; there is no message. */
alphacalc_status first_passage(const setting *run, const survival *stationary, const layout *plan,
                               double a, double log_q, quantity *wait, quantity *risk);

#endif
