#include "particles/history.h"

#include "core/numeric.h"

#include <gsl/gsl_statistics_double.h>

/* The 99.5% quantile of Student's t with REPLICAS - 1 degrees of freedom. */
#define STUDENT 3.106
_Static_assert(REPLICAS == 12, "STUDENT is for 11 degrees of freedom");

/* The standard error of a correlation between the replicas. */
#define CORRELATION_ERROR 0.3

/* A bias of log lambda is known to half its size while it is well below this. */
#define FIRST_ORDER 0.05

/* A population whose log weight gains this variance in a step has collapsed to a particle or two.
 */
#define COLLAPSED 1

/* Of the log of a population's weight, in a step. */
#define WEIGHT_ROUNDING 1e-13

static window joined(const window *windows, size_t first, size_t end)
{
    window sum = {0};
    for (const window *part = windows + first; part < windows + end; part++) {
        for (int r = 0; r < REPLICAS; r++) {
            sum.values[WHOLE_NORM][r] += part->values[WHOLE_NORM][r];
            sum.values[FAST_NORM][r] += part->values[FAST_NORM][r];
            sum.log_mass[r] += part->log_mass[r];
        }
        sum.jitter[WHOLE_NORM] += part->jitter[WHOLE_NORM];
        sum.jitter[FAST_NORM] += part->jitter[FAST_NORM];
        sum.decay += part->decay;
        sum.slope += part->slope;
        sum.has_vanished |= part->has_vanished;
    }
    return sum;
}

void history_add(history *self, const window *latest)
{
    self->windows[self->count++] = *latest;
    if (self->count == MOST_WINDOWS) {
        self->count /= 2;
        self->length *= 2;
        for (size_t i = 0; i < self->count; i++) {
            self->windows[i] = joined(self->windows, 2 * i, 2 * i + 2);
        }
    }
}

/* At least a quarter. */
static size_t burn_in(const history *self)
{
    return (self->count + 3) / 4;
}

static double mean(const double values[REPLICAS])
{
    return gsl_stats_mean(values, 1, REPLICAS);
}

static double deviation(const double values[REPLICAS])
{
    return gsl_stats_sd(values, 1, REPLICAS);
}

/* Particles that shrink move to ever slower axes. That brings the rate nearer to 0 in proportion,
 * but not past it, and so does not count. */
static double drift(const history *self, norm_kind norm, bool is_mixed)
{
    size_t first = burn_in(self);
    size_t middle = (first + self->count) / 2;
    if (middle == first) {
        return 0;
    }
    window early = joined(self->windows, first, middle);
    window late = joined(self->windows, middle, self->count);
    double lengths[2] = {(double)((middle - first) * self->length),
                         (double)((self->count - middle) * self->length)};
    double slowing = smaller(late.decay / lengths[1] / (early.decay / lengths[0]), 1);
    const double *before = is_mixed ? early.values[norm] : early.log_mass;
    const double *after = is_mixed ? late.values[norm] : late.log_mass;
    double rises[REPLICAS];
    for (int r = 0; r < REPLICAS; r++) {
        rises[r] =
            after[r] / lengths[1] - (mean(before) < 0 ? slowing : 1) * before[r] / lengths[0];
    }
    double rise = mean(rises);
    return copysign(larger(fabs(rise) - 2 * deviation(rises) / sqrt(REPLICAS), 0), rise);
}

/* Keeping the population's size fixed drops its total weight Z from every average. To first order
 * in 1 / size, that biases a generation's estimate X by -Cov(X, log Z before it). Over a run, the
 * covariance with all of log Z is seen; the part that X has with itself and with later generations
 * is taken out of it. */
static summary mixed_estimate(const window *kept, norm_kind norm, double s, double steps)
{
    const double *values = kept->values[norm];
    double scatter = deviation(values);
    double covariance = gsl_stats_covariance(values, 1, kept->log_mass, 1, REPLICAS);
    double bias = s * (square(scatter) + kept->jitter[norm]) / 2 - covariance;
    double doubt = CORRELATION_ERROR * scatter * larger(deviation(kept->log_mass), s * scatter);
    return (summary){.value = mean(values) - bias,
                     .noise = STUDENT * scatter / sqrt(REPLICAS),
                     .bias = fabs(bias) * smaller(0.5 + s * fabs(bias) / steps / FIRST_ORDER, 1.5) +
                             doubt};
}

/* Z itself has no bias, and log Z falls short by half its variance. */
static summary growth_estimate(const window *kept, double s, double steps, bool is_astray)
{
    double scatter = deviation(kept->log_mass);
    double lead = gsl_stats_max(kept->log_mass, 1, REPLICAS) - mean(kept->log_mass);
    double bias = smaller(square(scatter), is_astray ? lead : INFINITY) / 2 / s;
    return (summary){.value = mean(kept->log_mass) / s + bias,
                     .noise = (STUDENT * scatter / sqrt(REPLICAS) + steps * WEIGHT_ROUNDING) / s,
                     .bias = bias};
}

/* Where the norm fits badly, the replicas' steps differ too much for the mixed estimate's first
 * order, and yet most of that cancels in Z. */
summary history_summary(const history *self, norm_kind norm, reading_rules rules)
{
    double s = rules.s;
    window kept = joined(self->windows, burn_in(self), self->count);
    size_t generations = (self->count - burn_in(self)) * self->length;
    double steps = (double)generations;
    summary found = mixed_estimate(&kept, norm, s, steps);
    summary growth = growth_estimate(&kept, s, steps, rules.is_astray);
    bool is_mixed = !rules.weights_follow || found.noise + found.bias < growth.noise + growth.bias;
    found = is_mixed ? found : growth;
    return (summary){.value = found.value / steps,
                     .noise = found.noise / steps,
                     .bias = found.bias / steps,
                     .drift = drift(self, norm, is_mixed) / (is_mixed ? 1 : s),
                     .slope = kept.slope / steps,
                     .generations = generations,
                     .has_vanished = kept.has_vanished};
}

/* E log Z falls short of log E Z by half the variance of log Z, if that is normal; twice as much is
 * allowed for. */
bool history_is_uneven(const history *self)
{
    window early = joined(self->windows, 0, burn_in(self));
    window late = joined(self->windows, burn_in(self), self->count);
    double variance = square(deviation(early.log_mass));
    double later = square(deviation(late.log_mass));
    double generations = (double)((self->count - burn_in(self)) * self->length);
    return later > COLLAPSED * generations ||
           (variance > 2 + 4 * later && mean(early.log_mass) + mean(late.log_mass) + variance > 0);
}
