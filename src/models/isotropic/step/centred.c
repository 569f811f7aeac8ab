#include "models/isotropic/step/centred.h"

#include "core/numeric.h"

static bool known_matters(const centred_form *form)
{
    return form->has_known && form->top < LOG_OVERWHELMING;
}

/* e^top / (known + s e^top I) */
static double inverse_total(const centred_form *form, double mean)
{
    return 1 / ((known_matters(form) ? exp(-form->top) : 0) + form->s * mean);
}

static double order_or_one(const centred_form *form)
{
    return form->s > 0 ? form->s : 1;
}

double centred_gain(const centred_form *form, double mean)
{
    return order_or_one(form) * inverse_total(form, mean);
}

/* log(known + s e^top I), or its derivative at s = 0 */
static double log_total(const centred_form *form, double mean)
{
    if (!known_matters(form)) {
        return form->top + log(form->s * mean);
    }
    double excess = exp(form->top) * mean;
    return form->s > 0 ? log1p(form->s * excess) : excess;
}

growth centred_growth(const centred_form *form, const double means[TERMS],
                      const double errors[TERMS], double uncertainty)
{
    double order = order_or_one(form);
    double inverse = inverse_total(form, means[TERM_VALUE]);
    double gain = order * inverse;
    double rest = log_total(form, means[TERM_VALUE]);
    double drift = known_matters(form) ? form->drift * exp(-form->top) : 0;
    double by_log_step = gain * (fabs(means[TERM_SCORE] + drift) + errors[TERM_SCORE]);
    growth result = {
        .value = order * form->centre + rest,
        .error = gain * errors[TERM_VALUE],
        .rounding = uncertainty * by_log_step + order * form->centre_rounding + gain * form->noise +
                    4 * ROUNDOFF * (order * fabs(form->centre) + fabs(rest)),
    };
    if (form->s > 0) {
        double tilt = inverse * means[TERM_SLOPE];
        result.slope = form->centre + tilt;
        result.slope_error = inverse * errors[TERM_SLOPE] + form->centre_rounding +
                             fabs(tilt) * gain * (errors[TERM_VALUE] + form->noise);
    }
    return result;
}
