#include "runs/regression.h"

#include <stdlib.h>

bool regression_init(regression *self, const setting *run, size_t axes, size_t dimension,
                     size_t count)
{
    double *memory = calloc(5 * dimension, sizeof *memory);
    *self = (regression){.run = run,
                         .rows = features_new(count, axes + 1),
                         .axes = axes,
                         .copies = 1,
                         .dimension = dimension,
                         .variances = memory};
    if (!memory || !self->rows) {
        return false;
    }
    self->ridge = memory + dimension;
    self->weights = self->ridge + dimension;
    self->start = self->weights + dimension;
    self->noisiness = self->start + dimension;
    const features *given = run->features;
    self->rows->unit = given ? given->unit : run->sigma * run->sigma;
    for (size_t i = 0; i <= axes; i++) {
        self->rows->spectrum[i] = given && i < axes ? given->spectrum[i] : 1;
        self->rows->rounding[i] = given && i < axes ? given->rounding[i] : 0;
    }
    for (size_t i = 0; i < dimension; i++) {
        self->variances[i] = given ? given->spectrum[i] : 1;
    }
    return true;
}

void regression_free(regression *self)
{
    features_release(self->rows);
    free(self->variances);
}
