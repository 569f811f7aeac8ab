/* The law of one draw from --curvatures. */
#ifndef ALPHACALC_MODELS_CURVATURES_DRAW_LAW_H
#define ALPHACALC_MODELS_CURVATURES_DRAW_LAW_H

#include "model/setting.h"
#include "scalar/batch_law.h"

typedef struct {
    double mean, variance;
    double size; /* the mean of |curvature| */
    interval span;
} draw_moments;

draw_moments draw_moments_of(const setting *run);

/* Two atoms that have the mean and the variance of a batch, and so its h(2). */
batch_law second_moment_law(const draw_moments *draw, double b, atom pair[2]);

typedef struct {
    draw_kind *kinds; /* distinct and rising */
    size_t count;
} draw_law;

/* The caller frees `kinds`, which is NULL if memory runs out. */
draw_law draw_law_of(const setting *run);

#endif
