#include "scalar/factor.h"

#include "core/numeric.h"

/* Below this g (s + 1), two terms of a series are more accurate than uniform_term()'s formula. */
#define SERIES_BELOW 2e-5

/* Past this size of a cut's terms, a factor within their rounding of 0 is not taken for 0. */
#define MOST_CANCELLATION 1e4

/* The factor is 1 - cut, and the cut's error is relative to `size`. */
static growth fixed_term(double cut, double size, double s)
{
    double factor = fabs(1 - cut);
    if (factor <= INPUT_ROUNDING * smaller(size, MOST_CANCELLATION)) {
        return (growth){.value = -INFINITY};
    }
    double log_factor = cut < 0.5 ? log1p(-cut) : log(factor);
    double scale = s > 0 ? s : 1;
    return (growth){scale * log_factor, .rounding = scale * INPUT_ROUNDING * size / factor,
                    .slope = log_factor};
}

/* For a cut that is uniform between two values, the factor falls from its largest size by the share
 * g of that at most. With r = 1 - g, the mean of its power is (1 - r |r|^s) / ((s + 1) g) times
 * that of the largest. */
static growth uniform_term(double first, double second, double size, double s)
{
    double cut = first + second > 2 ? larger(first, second) : smaller(first, second);
    growth term = fixed_term(cut, size, s);
    double g = isfinite(term.value) ? fabs(second - first) / fabs(1 - cut) : 0;
    double scale = s > 0 ? s : 1;
    double log_mean = s * g * (g * (s - 4) / 24 - 0.5);
    double slope = g * (g * (s - 2) / 12 - 0.5);
    term.rounding += scale * g * (INPUT_ROUNDING + g * g * (s + 1));
    if (g * (s + 1) > SERIES_BELOW) {
        double log_r = g < 1 ? log1p(-g) : log(larger(g - 1, DBL_MIN));
        double rest = g < 1 ? -expm1((s + 1) * log_r) : 1 + exp((s + 1) * log_r);
        /* In this form a small s keeps its digits. */
        log_mean = log1p((g - 1) * expm1(s * log_r) / g) - log1p(s);
        slope = -1 / (s + 1) - (g < 1 ? 1 : -1) * exp((s + 1) * log_r) * log_r / rest;
        term.rounding = INPUT_ROUNDING * (smaller(scale, 1) + scale * size / fabs(1 - cut));
    }
    term.value += s > 0 ? log_mean : slope;
    term.slope += slope;
    return term;
}

/* The log of a batch's mean |factor|^s, or at s = 0 its mean log. */
static growth term_of(const atom *batch, double decay, interval eta, double s)
{
    double pull = batch->curvature + decay;
    double size = eta.high * (batch->size + decay);
    return eta.low < eta.high ? uniform_term(eta.low * pull, eta.high * pull, size, s)
                              : fixed_term(eta.low * pull, size, s);
}

/* Relative, of an atom's part in a sum. */
static double chance_rounding(const batch_law *law, const atom *batch)
{
    return law->chance_rounding + (double)law->count * (double)LDBL_EPSILON +
           DBL_EPSILON * (4 + fabs(batch->log_chance));
}

static growth mean_log(const batch_law *law, double decay, interval eta)
{
    long double sum = 0;
    double rounding = 0;
    for (const atom *batch = law->atoms; batch < law->atoms + law->count; batch++) {
        growth term = term_of(batch, decay, eta, 0);
        if (term.value == -INFINITY) {
            return term;
        }
        double chance = exp(batch->log_chance);
        sum += chance * term.value;
        rounding += chance * (term.rounding + chance_rounding(law, batch) * fabs(term.value));
    }
    return (growth){(double)sum, .rounding = rounding};
}

/* Of terms chance |factor|^s, in units of e^top. */
typedef struct {
    double top;
    long double sum;
    double slope, rounding, of_chances;
} moment_sums;

static void add_weighted(moment_sums *sums, double log_weight, growth term, double of_chance)
{
    if (log_weight > sums->top) {
        /* Some room above saves most of the rescaling, and its roundings. */
        double top = log_weight + 4;
        double shrink = exp(sums->top - top);
        *sums = (moment_sums){top, sums->sum * shrink, sums->slope * shrink,
                              sums->rounding * shrink, sums->of_chances * shrink};
    }
    double weight = log_weight > -INFINITY ? exp(log_weight - sums->top) : 0;
    sums->sum += weight;
    sums->slope += weight * term.slope;
    sums->rounding += weight * term.rounding;
    sums->of_chances += weight * of_chance;
}

static growth log_moment(const batch_law *law, double decay, interval eta, double s)
{
    moment_sums sums = {.top = -INFINITY};
    /* Near h = 1 the sum of chance (factor^s - 1) keeps the digits of a small step. */
    long double excess = 0;
    double spread = 0;
    double of_excess = 0;
    for (const atom *batch = law->atoms; batch < law->atoms + law->count; batch++) {
        growth term = term_of(batch, decay, eta, s);
        double log_weight = batch->log_chance + term.value;
        add_weighted(&sums, log_weight, term, chance_rounding(law, batch));
        if (spread < 0.5) {
            double chance = exp(batch->log_chance);
            double gain = term.value < 1 ? chance * expm1(term.value) : exp(log_weight) - chance;
            excess += gain;
            spread += fabs(gain);
            of_excess += fabs(gain) * chance_rounding(law, batch);
        }
    }
    if (sums.top == -INFINITY) {
        return (growth){.value = -INFINITY};
    }
    double sum = (double)sums.sum;
    double value = spread < 0.5 ? log1p((double)excess) : sums.top + log(sum);
    double of_chances = spread < 0.5 ? of_excess : sums.of_chances / sum + 4 * DBL_EPSILON;
    return (growth){
        value, .rounding = sums.rounding / sum + 2 * of_chances + 4 * DBL_EPSILON * fabs(value),
        .slope = sums.slope / sum};
}

growth factor_moment(const batch_law *law, double decay, interval eta, double s)
{
    return s > 0 ? log_moment(law, decay, eta, s) : mean_log(law, decay, eta);
}
