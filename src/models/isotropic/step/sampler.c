#include "models/isotropic/step/sampler.h"

#include "core/numeric.h"
#include "model/setting.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

/* With fewer, a batch's mean is too far from normal for the interval to be trusted. */
enum { FEWEST_DRAWS = 16 };

/* More stepsizes share the effort of this many, which bounds the time that a refusal takes. */
#define FULL_EFFORT_POINTS 8.0

static bool refine(step_method *base, double factor)
{
    sampler *self = (sampler *)base;
    double most =
        floor((double)self->most_draws / larger(1, (double)self->points / FULL_EFFORT_POINTS));
    if ((double)self->draws >= most) {
        return false;
    }
    self->draws = (size_t)smaller((double)self->draws * larger(square(factor), 2), most);
    return true;
}

step_method *sampler_new(const setting *run,
                         alphacalc_status (*evaluate)(step_method *, step_point *, size_t, double),
                         size_t draws, size_t most_draws)
{
    sampler *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    if (run->samples > 0) {
        draws = most_draws = (size_t)larger(ceil(run->samples / BATCHES), FEWEST_DRAWS);
    }
    *self = (sampler){{evaluate, refine, .sampled = true}, run, draws, most_draws, 0};
    return &self->base;
}

/* How far skewness moves the ends of Student's interval, by Edgeworth's expansion. */
static double skew_allowance(const double *means, double mean, double deviation)
{
    if (!(deviation > 0)) {
        return 0;
    }
    double skewness = gsl_stats_skew_m_sd(means, TERMS, BATCHES, mean, deviation);
    return (2 * square(STUDENT_99) + 1) / 6 * fabs(skewness) * deviation / BATCHES;
}

alphacalc_status sampler_pool(const sampler *self, const centred_form *form,
                              const batch_means *batches, step_point *point)
{
    const double *table = (const double *)batches;
    double means[TERMS];
    double errors[TERMS];
    for (size_t i = 0; i < TERMS; i++) {
        means[i] = gsl_stats_mean(table + i, TERMS, BATCHES);
        double deviation = gsl_stats_sd_m(table + i, TERMS, BATCHES, means[i]);
        errors[i] = i == TERM_VALUE ? skew_allowance(table + i, means[i], deviation)
                                    : STUDENT_99 * deviation / sqrt(BATCHES);
    }
    point->result = centred_growth(form, means, errors, point->uncertainty);
    double gain = centred_gain(form, means[TERM_VALUE]);
    for (size_t batch = 0; batch < BATCHES; batch++) {
        point->deviations[batch] = gain * (batches->of[batch][TERM_VALUE] - means[TERM_VALUE]);
    }
    if (!isfinite(point->result.value + total_error(&point->result))) {
        return context_say(self->run->caller, ALPHACALC_INACCURATE,
                           "the samples do not determine the moment of order %g; raise --samples",
                           form->s);
    }
    return ALPHACALC_OK;
}
