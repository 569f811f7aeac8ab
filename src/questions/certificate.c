#include "questions/certificate.h"

#include "core/numeric.h"
#include "precise/real.h"

#include <stdio.h>
#include <stdlib.h>

/* Each different stepsize needs an integral of its own, of about a tenth of a second. */
enum { MOST_LEVELS = 2000 };

/* An enclosure starts SPARE_BITS narrower than the value that doubles find, in steps of BITS_STEP
 * so that neighbours can share it. Past MOST_SIGN_BITS the value is far below what a double can
 * place. */
enum { SPARE_BITS = 5, BITS_STEP = 4, FEWEST_BITS = 12, MOST_SIGN_BITS = 96, ATTEMPTS = 3 };

/* alpha's interval ends this many units of its tenth digit, or of 1e-9, from the estimate. */
enum { INDEX_DIGITS = 10, INDEX_MARGIN = 2 };

alphacalc_status certificate_require(alphacalc_problem *problem, ability wanted)
{
    const setting *run = NULL;
    alphacalc_status status = setting_for(problem, wanted, &run);
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (schedule_is_continuous(&run->plan)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--prove is not available for --schedule %s; it is for finitely many "
                           "stepsizes",
                           option_specs[OPTION_SCHEDULE].words[run->kind]);
    }
    double levels[2 * MOST_LEVELS];
    return schedule_levels(&run->plan, levels, MOST_LEVELS) > 0
               ? ALPHACALC_OK
               : problem_say(problem, ALPHACALC_BAD_INPUT,
                             "--prove takes at most the limit of %d different stepsizes",
                             MOST_LEVELS);
}

/* The problem under the tuned kernel, which only says where to look. NULL if memory runs out. */
static alphacalc_problem *scout_for(const alphacalc_problem *problem)
{
    alphacalc_problem *scout = alphacalc_copy(problem);
    for (option_id id = OPTION_METHOD; scout && id <= OPTION_SEED; id++) {
        problem_unset(scout, id);
    }
    return scout;
}

static long first_bits(alphacalc_problem *problem, double s)
{
    alphacalc_problem *scout = scout_for(problem);
    alphacalc_estimate found = {NAN, NAN};
    alphacalc_estimate alpha;
    if (scout && s > 0) {
        alphacalc_rate(scout, s, &found, NULL);
    } else if (scout) {
        alphacalc_solve(scout, &alpha, &found);
    }
    alphacalc_free(scout);
    double size = fmax(fabs(found.value), found.error);
    long bits = size > 0 && isfinite(size) ? SPARE_BITS + 1 - bits_of(size) : 0;
    return least(most(bits + BITS_STEP - 1, FEWEST_BITS) / BITS_STEP * BITS_STEP, MOST_SIGN_BITS);
}

static bool is_worth_narrowing(interval found)
{
    return found.low <= 0 && found.high >= 0 && isfinite(found.high - found.low);
}

alphacalc_status certificate_signs(alphacalc_problem *const *problems, size_t count, double s,
                                   interval *log_rates)
{
    long first = 0;
    for (size_t i = 0; i < count; i++) {
        first = most(first, first_bits(problems[i], s));
        log_rates[i] = (interval){-INFINITY, INFINITY};
    }
    alphacalc_status status = ALPHACALC_OK;
    for (size_t i = 0; i < count && status == ALPHACALC_OK; i++) {
        const setting *run = NULL;
        status = setting_of(problems[i], &run);
        long bits = first;
        for (int n = 0; n < ATTEMPTS && bits <= MOST_SIGN_BITS && status == ALPHACALC_OK; n++) {
            interval *known = &log_rates[i];
            interval found;
            status = run->model->enclose(run, s, bits, &found);
            *known = (interval){larger(known->low, found.low), smaller(known->high, found.high)};
            bits = is_worth_narrowing(found) ? bits + 3L * BITS_STEP : MOST_SIGN_BITS + 1;
        }
    }
    return status < ALPHACALC_OK ? status : ALPHACALC_OK;
}

double certificate_order(double low, double high)
{
    /* Near an end, log lambda is small and needs more bits. */
    double middle = low + (high - low) / 2;
    double reach = 0.4 * (high - low);
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        char text[DECIMAL_SIZE];
        double s = NAN;
        if (decimal_parse(decimal_round(middle, digits, text), &s) && fabs(s - middle) < reach &&
            low < s && s < high) {
            return s;
        }
    }
    return NAN;
}

static double decimal_of(double count, int exponent)
{
    char text[DECIMAL_SIZE];
    double value = NAN;
    snprintf(text, sizeof text, "%.0fe%d", count, exponent);
    decimal_parse(text, &value);
    return value;
}

/* The signs are found half a unit inside the ends, which so hold as decimals and as doubles. */
static alphacalc_status place_index(alphacalc_problem *problem, double alpha, proved_index *result)
{
    int exponent = (int)floor(log10(larger(alpha, 1))) + 1 - INDEX_DIGITS;
    double units = round(alpha / decimal_of(1, exponent));
    alphacalc_status status = ALPHACALC_OK;
    for (int side = -1; side <= 1 && status == ALPHACALC_OK; side += 2) {
        double end = units + side * INDEX_MARGIN;
        double s = end > 0 ? decimal_of(10 * end - 5 * side, exponent - 1) : 0;
        interval found;
        status = certificate_signs(&problem, 1, s, &found);
        result->rho = s == 0 ? found : result->rho;
        if (side < 0 && found.high < 0) {
            result->alpha.low = decimal_of(larger(end, 0), exponent);
        } else if (side > 0 && found.low > 0) {
            result->alpha.high = decimal_of(end, exponent);
        }
    }
    return status;
}

alphacalc_status certificate_index(alphacalc_problem *problem, proved_index *result)
{
    *result = (proved_index){{-INFINITY, INFINITY}, {-INFINITY, INFINITY}};
    alphacalc_status status = certificate_require(problem, ABILITY_ENCLOSURE);
    if (status != ALPHACALC_OK) {
        return status;
    }
    alphacalc_problem *scout = scout_for(problem);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status outcome = scout ? alphacalc_solve(scout, &alpha, &rho) : ALPHACALC_NO_MEMORY;
    alphacalc_free(scout);
    if (outcome == ALPHACALC_OK || outcome == ALPHACALC_BORDERLINE) {
        status = place_index(problem, outcome == ALPHACALC_OK ? alpha.value : 0, result);
    } else if (outcome == ALPHACALC_UNSTABLE) {
        status = certificate_signs(&problem, 1, 0, &result->rho);
    }
    if (status != ALPHACALC_OK || outcome == ALPHACALC_NO_MEMORY) {
        return status != ALPHACALC_OK ? status : problem_no_memory(problem);
    }
    if (result->rho.low > 0) {
        result->alpha.high = INFINITY;
        return ALPHACALC_OK;
    }
    return isfinite(result->alpha.high - result->alpha.low)
               ? ALPHACALC_OK
               : problem_say(problem, ALPHACALC_INACCURATE, "no proof was found: %s",
                             outcome == ALPHACALC_ABOVE_LIMIT ? "alpha is above the limit of 1e9"
                             : context_seconds_left(&problem->caller) <= 0
                                 ? "the --budget ran out"
                                 : "the enclosures would take too long");
}
