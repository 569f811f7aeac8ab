/* One step by importance sampling, where the batches are too many to list. */
#ifndef ALPHACALC_MODELS_CURVATURES_SAMPLER_H
#define ALPHACALC_MODELS_CURVATURES_SAMPLER_H

#include "core/growth.h"
#include "models/curvatures/draw_law.h"

/* In a sample. The most take 100 MB. */
enum { FEWEST_BATCHES = 1 << 12, MOST_BATCHES = 1 << 22 };

typedef struct batch_sampler batch_sampler;

/* For at least two kinds, which must outlive it. NULL if memory runs out. */
batch_sampler *batch_sampler_new(const setting *run, const draw_law *draw);
void batch_sampler_free(batch_sampler *self);

/* As factor_moment(), with half a 99% interval as the error. NaN if the caller has stopped. */
growth batch_sampler_step(batch_sampler *self, interval eta, double s);

/* As a rate's `refine`, for a schedule of so many stepsizes. */
bool batch_sampler_refine(batch_sampler *self, double factor, size_t stepsizes);

#endif
