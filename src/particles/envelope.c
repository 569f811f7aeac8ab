#include "particles/envelope.h"

#include "core/numeric.h"
#include "features/variance.h"
#include "solve/root.h"

#include <stdlib.h>

/* The multiplications that lambda(2) may take: when it is the question; when it only bounds another
 * order, at the first effort; and whatever the budget, so that a bracket has an end. */
#define ASKED_WORK 4e12
#define BOUNDING_WORK 2e10
#define FREE_WORK 1e9

typedef struct {
    rate base;
    const setting *run;
    bool is_light;
    double effort;               /* in units of the first */
    double tried;                /* the most that lambda(2) has been allowed */
    alphacalc_estimate variance; /* log lambda(2), or NaN */
    size_t count;
    rate *parts[]; /* the one that last grew comes first */
} envelope;

static alphacalc_status seek_variance(envelope *self, double work)
{
    if (!self->run->features || !isnan(self->variance.value) || work < 4 * self->tried) {
        return ALPHACALC_OK;
    }
    setting run = *self->run;
    call_context unhurried = {0};
    if (self->tried == 0 && context_seconds_left(run.caller) < FREE_WORK / 1e10) {
        run.caller = &unhurried;
        work = FREE_WORK;
    }
    self->tried = work;
    alphacalc_status status = variance_growth(&run, work, &self->variance);
    if (status != ALPHACALC_OK) {
        self->variance.value = NAN;
    }
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(self->run->caller) : ALPHACALC_OK;
}

/* Where a sample contradicts a limit, it is off by at least the gap, and by its noise. */
static void narrow(enclosure *known, enclosure found, bool value_matters)
{
    double low = larger(known->low, found.low);
    double high = smaller(known->high, found.high);
    double doubt = value_matters && high < low ? low - high + fmin(found.noise, low - high) : 0;
    if (high < low && found.high < known->low) {
        high = smaller(low + doubt, known->high);
    } else if (high < low) {
        low = larger(high - doubt, known->low);
    }
    *known = (enclosure){low, high, found.likely, found.noise, found.slope};
}

static alphacalc_status enclose_parts(envelope *self, double s, enclosure *known)
{
    bool value_matters = self->base.value_matters;
    enclosure found = {-INFINITY, -INFINITY, -INFINITY, 0, NAN};
    bool found_rises = false;
    for (size_t k = 0; k < self->count; k++) {
        rate *part = self->parts[k];
        enclosure own = {larger(known->low, found.low), known->high, NAN, INFINITY, NAN};
        part->value_matters = value_matters;
        alphacalc_status status = rate_enclose(part, s, &own);
        if (status != ALPHACALC_OK) {
            return status;
        }
        bool rises = own.slope > 0 && own.high > 0 && !value_matters;
        if (rises > found_rises || (rises == found_rises && own.likely > found.likely)) {
            found_rises = rises;
            found = (enclosure){found.low, found.high, own.likely, own.noise, own.slope};
        }
        found.low = larger(found.low, own.low);
        found.high = larger(found.high, own.high);
        if (own.low > 0 && !value_matters) {
            self->parts[k] = self->parts[0];
            self->parts[0] = part;
            found.high = k + 1 < self->count ? INFINITY : found.high;
            break;
        }
    }
    narrow(known, found, value_matters);
    return ALPHACALC_OK;
}

/* log lambda(s) / s rises with s, so its value at 2 bounds it on one side at any other order. */
static alphacalc_status enclose(rate *base, double s, enclosure *known)
{
    envelope *self = (envelope *)base;
    if (s == 2 || base->value_matters) {
        alphacalc_status status = seek_variance(self, self->effort * BOUNDING_WORK);
        if (status != ALPHACALC_OK) {
            return status;
        }
    }
    double value = self->variance.value / 2;
    double error = self->variance.error / 2;
    if (!isnan(value)) {
        known->low = s >= 2 ? larger(known->low, value - error) : known->low;
        known->high = s <= 2 ? smaller(known->high, value + error) : known->high;
        if (s == 2) {
            *known = (enclosure){value - error, value + error, value, error, NAN};
            return ALPHACALC_OK;
        }
    }
    bool has_sign = known->low > 0 || known->high < 0;
    return (has_sign && !base->value_matters) || known->high == -INFINITY
               ? ALPHACALC_OK
               : enclose_parts(self, s, known);
}

static alphacalc_status evaluate(rate *base, double s, growth *result)
{
    envelope *self = (envelope *)base;
    alphacalc_status status = s == 2 ? seek_variance(self, ASKED_WORK) : ALPHACALC_OK;
    if (status == ALPHACALC_OK && s == 2 && !isnan(self->variance.value)) {
        *result = (growth){self->variance.value, 0, self->variance.error, 0, INFINITY};
        return status;
    }
    enclosure known = nothing_known();
    if (status != ALPHACALC_OK || (status = enclose(base, s, &known)) != ALPHACALC_OK) {
        return status;
    }
    double scale = s > 0 ? s : 1;
    alphacalc_estimate middle = enclosure_estimate(known);
    if (!base->value_matters && (known.low > 0 || known.high < 0)) {
        double nearest = known.low > 0 ? known.low : known.high;
        middle.value = fabs(known.likely) > fabs(nearest) ? known.likely : nearest;
        middle.error = isinf(middle.value) ? 0 : fabs(middle.value - nearest);
    }
    self->run->caller->known = (interval){scale * known.low, scale * known.high};
    /* An error of 0 would pass for an exact value. */
    *result = (growth){scale * middle.value, larger(scale * middle.error, DBL_MIN), 0,
                       isnan(known.slope) ? 0 : known.slope, INFINITY};
    return ALPHACALC_OK;
}

static bool refine(rate *base, double factor)
{
    envelope *self = (envelope *)base;
    bool is_refined = false;
    if (context_seconds_left(self->run->caller) <= 0) {
        return false;
    }
    for (size_t k = 0; k < self->count; k++) {
        is_refined |= self->parts[k]->refine(self->parts[k], factor);
    }
    self->effort *= is_refined ? square(factor) : 1;
    return is_refined;
}

static double guess(rate *base)
{
    return ((envelope *)base)->is_light ? INFINITY : 2;
}

static void destroy_parts(rate *const *parts, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        if (parts[k]) {
            parts[k]->destroy(parts[k]);
        }
    }
}

static void destroy(rate *base)
{
    envelope *self = (envelope *)base;
    destroy_parts(self->parts, self->count);
    free(self);
}

alphacalc_status envelope_open(const setting *run, rate *const *parts, size_t count, bool is_light,
                               rate **result)
{
    bool is_whole = true;
    for (size_t k = 0; k < count; k++) {
        is_whole &= parts[k] != NULL;
    }
    envelope *self = is_whole ? malloc(sizeof *self + count * sizeof(rate *)) : NULL;
    if (!self) {
        destroy_parts(parts, count);
        return context_no_memory(run->caller);
    }
    *self = (envelope){{.evaluate = evaluate,
                        .enclose = enclose,
                        .refine = refine,
                        .guess = guess,
                        .destroy = destroy,
                        .sampled = true},
                       .run = run,
                       .is_light = is_light,
                       .effort = 1,
                       .variance = {NAN, NAN},
                       .count = count};
    for (size_t k = 0; k < count; k++) {
        self->parts[k] = parts[k];
    }
    *result = &self->base;
    return ALPHACALC_OK;
}
