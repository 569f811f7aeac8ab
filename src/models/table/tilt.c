#include "models/table/tilt.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <string.h>

/* R is found by bisection, on the rows in bins of t. Then the direction of y is renewed. */
enum { BINS = 32, BISECTIONS = 12, ROUNDS = 3 };

/* A direction that turns by less than this, as 1 - cosine, has settled. */
#define SETTLED 0.01

/* The least order, and the least variance of log G^(s/2), that is worth a tilt. */
#define LEAST_TILT 0.02

/* Vectors are in the metric q, in units of the length before the batch. */
typedef struct {
    const batch_source *source;
    const batch_target *target;
    double unit;             /* 1 / that squared length */
    double fixed;            /* the part of G that no batch changes */
    double *kick, *size;     /* a row adds kick a, of the squared length size */
    double *along, *chances; /* its t, and its chance under the tilt */
    double *origin;          /* y before the batch */
    double *heading, *lever; /* its direction after it, and q times that */
} field;

typedef struct {
    double chance, along, across;
} bin;

static double log_worth(double s, double along, double across)
{
    return s / 2 * log(square(larger(along, 0)) + across + 1e-100);
}

static double across_of(const field *self, size_t j)
{
    return larger(self->size[j] - square(self->along[j]), 0);
}

/* The tilted means of t and u, given R and U. */
static bin tilted_mean(const bin *bins, size_t count, double s, double along, double across)
{
    double worths[BINS];
    double top = -INFINITY;
    for (size_t k = 0; k < count; k++) {
        worths[k] = log_worth(s, along + bins[k].along, across + bins[k].across);
        top = larger(top, worths[k]);
    }
    bin sum = {0};
    for (size_t k = 0; k < count; k++) {
        double weight = bins[k].chance * exp(worths[k] - top);
        sum = (bin){sum.chance + weight, sum.along + weight * bins[k].along,
                    sum.across + weight * bins[k].across};
    }
    return (bin){1, sum.along / sum.chance, sum.across / sum.chance};
}

static size_t fill_bins(const field *self, interval range, bin bins[BINS])
{
    const batch_source *source = self->source;
    double scale = (BINS - 1) / larger(range.high - range.low, 1e-300);
    memset(bins, 0, BINS * sizeof *bins);
    for (size_t j = 0; j < source->count; j++) {
        bin *home = &bins[(size_t)(0.5 + scale * (self->along[j] - range.low))];
        double chance = source->rows[j].chance;
        *home = (bin){home->chance + chance, home->along + chance * self->along[j],
                      home->across + chance * across_of(self, j)};
    }
    size_t count = 0;
    for (size_t k = 0; k < BINS; k++) {
        bin sum = bins[k];
        if (sum.chance > 0) {
            bins[count++] = (bin){sum.chance, sum.along / sum.chance, sum.across / sum.chance};
        }
    }
    return count;
}

/* Finds R and U along the present heading. False if no batch gets there. */
VECTORIZED static bool find_cavity(field *self, bin *cavity)
{
    const batch_source *source = self->source;
    size_t d = source->dimension;
    double others = source->b - 1;
    double start = 0;
    for (size_t i = 0; i < d; i++) {
        self->lever[i] = self->unit * self->target->q[i] * self->heading[i];
        start += self->lever[i] * self->origin[i];
    }
    interval range = {INFINITY, -INFINITY};
    for (size_t j = 0; j < source->count; j++) {
        double t = self->along[j] = self->kick[j] * dot(self->lever, source->rows[j].entries, d);
        range = (interval){smaller(range.low, t), larger(range.high, t)};
    }
    if (!(start + source->b * range.high > 0) || !isfinite(range.high - range.low)) {
        return false;
    }
    bin bins[BINS];
    size_t count = fill_bins(self, range, bins);
    double low = larger(start + others * range.low, -range.high);
    double high = start + others * range.high;
    *cavity = (bin){1, high, self->fixed + others * tilted_mean(bins, count, 0, 1, 0).across};
    for (int i = 0; i < BISECTIONS && others > 0; i++) {
        cavity->along = (low + high) / 2;
        bin mean = tilted_mean(bins, count, self->target->s, cavity->along, cavity->across);
        *(start + others * mean.along > cavity->along ? &low : &high) = cavity->along;
        cavity->across = i < BISECTIONS / 2 ? self->fixed + others * mean.across : cavity->across;
    }
    return true;
}

static void weigh_rows(field *self, bin cavity, tilt *result)
{
    const batch_source *source = self->source;
    double *logs = result->log_ratios;
    double top = -INFINITY;
    for (size_t j = 0; j < source->count; j++) {
        logs[j] = log_worth(self->target->s, cavity.along + self->along[j],
                            cavity.across + across_of(self, j));
        top = larger(top, logs[j]);
    }
    double sum = 0;
    for (size_t j = 0; j < source->count; j++) {
        sum += self->chances[j] = source->rows[j].chance * exp(logs[j] -= top);
    }
    double log_sum = log(sum);
    double divergence = 0;
    for (size_t j = 0; j < source->count; j++) {
        self->chances[j] /= sum;
        divergence += self->chances[j] * (logs[j] -= log_sum);
    }
    result->merit = top + log_sum - (source->b - 1) * divergence;
    result->divergence = source->b * divergence;
}

/* Sets the heading along a vector, and returns the cosine of the turn; NaN if the vector is 0. */
static double turn_to(field *self, const double *y)
{
    size_t d = self->source->dimension;
    double length = sqrt(self->unit * weighted_square(self->target->q, y, d));
    double cosine = 0;
    for (size_t i = 0; i < d; i++) {
        cosine += self->unit * self->target->q[i] * self->heading[i] * y[i] / length;
        self->heading[i] = y[i] / length;
    }
    return cosine;
}

VECTORIZED static double follow_mean(field *self)
{
    const batch_source *source = self->source;
    double *mean = self->lever;
    memcpy(mean, self->origin, source->dimension * sizeof *mean);
    for (size_t j = 0; j < source->count; j++) {
        add_multiple(mean, source->b * self->chances[j] * self->kick[j], source->rows[j].entries,
                     source->dimension);
    }
    return turn_to(self, mean);
}

VECTORIZED static field field_of(const batch_source *source, const batch_target *target)
{
    size_t n = source->count;
    size_t d = source->dimension;
    double *vectors = source->scratch + (4 + SIDES) * n;
    field self = {source,
                  target,
                  .kick = source->scratch,
                  source->scratch + n,
                  source->scratch + 2 * n,
                  source->scratch + 3 * n,
                  vectors,
                  vectors + d,
                  vectors + 2 * d};
    double largest = 0;
    for (size_t j = 0; j < n; j++) {
        self.kick[j] = dot(target->x, source->rows[j].entries, d) / source->b;
        self.size[j] =
            square(self.kick[j]) * weighted_square(target->q, source->rows[j].entries, d);
        largest = larger(largest, self.size[j]);
    }
    self.unit = 1 / larger(target->rest, 1e-10 * largest + 1e-200);
    rescale(self.size, self.unit, n);
    for (size_t i = 0; i < d; i++) {
        self.origin[i] = target->q[i] > 0 ? -target->p[i] / target->q[i] : 0;
    }
    self.fixed = larger(self.unit * (target->rest - weighted_square(target->q, self.origin, d)), 0);
    return self;
}

/* Whether the batch's noise moves G^(s/2) too little for a tilt to pay. */
static bool is_mild(const field *self)
{
    const batch_source *source = self->source;
    double mean = 0;
    double largest = 0;
    for (size_t j = 0; j < source->count; j++) {
        mean += source->rows[j].chance * self->size[j];
        largest = larger(largest, self->size[j]);
    }
    return square(self->target->s) * source->b * mean < LEAST_TILT &&
           square(source->b) * largest < 1;
}

void tilt_fit(const batch_source *source, const batch_target *target, tilt results[SIDES])
{
    for (size_t side = 0; side < SIDES; side++) {
        results[side] = (tilt){source->scratch + (4 + side) * source->count, -INFINITY, 0};
    }
    if (target->s < LEAST_TILT) {
        return;
    }
    field self = field_of(source, target);
    for (size_t side = 0; side < SIDES && !is_mild(&self); side++) {
        memset(self.heading, 0, source->dimension * sizeof(double));
        double cosine = turn_to(&self, self.origin);
        rescale(self.heading, side == OVERSHOOT ? -1 : 1, source->dimension);
        bin cavity;
        for (int round = 1; cosine < 1 - SETTLED && find_cavity(&self, &cavity); round++) {
            weigh_rows(&self, cavity, &results[side]);
            cosine = round < ROUNDS && source->b > 1 ? follow_mean(&self) : 1;
        }
    }
}

double tilt_work(const batch_source *source)
{
    double count = (double)source->count;
    return count * (100 + 2 * (double)source->dimension) + 60 * BISECTIONS * smaller(count, BINS);
}
