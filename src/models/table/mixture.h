/* A mixture of laws of rows. A batch is drawn from one of them and weighed against all (the balance
 * heuristic of Veach and Guibas), so a law that fits badly costs its share of the draws, no more.
 */
#ifndef ALPHACALC_MODELS_TABLE_MIXTURE_H
#define ALPHACALC_MODELS_TABLE_MIXTURE_H

#include "models/table/tilt.h"

typedef struct mixture mixture;

/* It starts without fits. `source` must outlive it. NULL if memory runs out. */
mixture *mixture_new(const batch_source *source);
void mixture_free(mixture *self);

/* Adds the tilts for a target, in place of the oldest or of all. */
void mixture_fit(mixture *self, const batch_target *target, bool replaces_all);

/* As row_law's `draw`, and about its nanoseconds. */
batch mixture_draw(const mixture *self, const batch_target *target, gsl_rng *generator, double *h);
double mixture_draw_work(const batch_source *source);

#endif
