#include "commands/outcome.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Growth by this factor within a cycle earns a warning. */
#define LARGE_GROWTH 100.0

/* Half a unit in the last place of correctly rounded digits; NaN if they are empty. */
static double error_of_digits(const char *digits)
{
    size_t mantissa = strcspn(digits, "eE");
    size_t whole = strcspn(digits, ".eE");
    double place = digits[mantissa] ? strtod(digits + mantissa + 1, NULL) : 0;
    place -= whole < mantissa ? (double)(mantissa - whole - 1) : 0;
    char half_unit[DECIMAL_SIZE];
    snprintf(half_unit, sizeof half_unit, "5e%.0f", place - 1);
    return *digits ? strtod(half_unit, NULL) : NAN;
}

static alphacalc_estimate estimate_of(const char *digits)
{
    double value = *digits ? strtod(digits, NULL) : NAN;
    return (alphacalc_estimate){value, error_of_digits(digits) + fabs(value) * ROUNDOFF};
}

/* Whatever the method, an exact lambda(2) tells on which side of 2 alpha lies. */
static void narrow_by_variance(const question *q, outcome *found)
{
    interval *alpha = &found->alpha.known;
    question aside = *q; /* the problem keeps its message */
    if (alpha->low >= 2 || alpha->high <= 2 || !(aside.problem = question_copy(q, q->problem))) {
        return;
    }
    moment_state variance = moments_by_variance(&aside, false).variance;
    alphacalc_free(aside.problem);
    if (variance == MOMENT_FINITE) {
        alpha->low = 2;
        found->rho.known.high = smaller(found->rho.known.high, 0);
    } else if (variance == MOMENT_INFINITE) {
        *alpha = (interval){larger(alpha->low, 0), 2};
    }
}

outcome solve_problem(const question *q, int digits, size_t parts)
{
    alphacalc_problem *problem = q->problem;
    outcome found = {
        .status = q->status, .has_digits = digits > 0, .isotropic_status = ALPHACALC_NONE};
    alphacalc_estimate alpha = no_estimate;
    alphacalc_estimate rho = no_estimate;
    question_allot(q, problem, parts);
    if (question_goes_on(q) && found.has_digits) {
        found.status = alphacalc_solve_digits(problem, digits, found.alpha_digits, found.rho_digits,
                                              DIGITS_SIZE);
        alpha = estimate_of(found.alpha_digits);
        rho = estimate_of(found.rho_digits);
    } else if (question_goes_on(q)) {
        found.status = alphacalc_solve(problem, &alpha, &rho);
    }
    found.alpha = result_cell(CELL_INDEX, problem, found.status, alpha, problem->caller.known);
    found.rho = result_cell(CELL_VALUE, problem, found.status, rho, problem->caller.known_rho);
    if (found.status == ALPHACALC_INACCURATE && question_goes_on(q)) {
        narrow_by_variance(q, &found);
    }
    found.isotropic_alpha = estimate_cell(CELL_INDEX, no_estimate, found.alpha.most_digits);
    return found;
}

void solve_isotropic(const question *q, outcome *found)
{
    alphacalc_problem *isotropic = NULL;
    if (question_goes_on(q) && model_can(problem_model(q->problem), ABILITY_COUNTERPART) &&
        question_try(q, alphacalc_counterpart(q->problem, "isotropic", &isotropic))) {
        alphacalc_estimate rho;
        question_allot(q, isotropic, 1);
        found->isotropic_status = alphacalc_solve(isotropic, &found->isotropic_alpha.number, &rho);
        question_try(q, found->isotropic_status);
        alphacalc_free(isotropic);
    }
}

double index_of(const outcome *found)
{
    if (found->status == ALPHACALC_UNSTABLE || found->status == ALPHACALC_BORDERLINE) {
        return 0;
    }
    return found->status > ALPHACALC_OK ? INFINITY : found->alpha.number.value;
}

void add_numeral(record *row, const char *key, const char *error_key, const char *title,
                 const char *digits)
{
    record_add(row, key, title, FOR_ALL, numeral_cell(digits));
    record_add(row, error_key ? error_key : document_print(row->owner, "%s_error", key), NULL,
               FOR_MACHINES, exact_cell(error_of_digits(digits)));
}

void add_outcome(const question *q, record *row, const outcome *found)
{
    record_add(row, "status", "status", FOR_ALL, text_cell(alphacalc_status_name(found->status)));
    if (found->has_digits) {
        add_numeral(row, "alpha", NULL, "α", found->alpha_digits);
        record_add_result(row, "rho", NULL, NULL, FOR_MACHINES, found->rho);
        record_add(row, "rho_digits", "ρ", FOR_ALL, numeral_cell(found->rho_digits));
        return;
    }
    record_add_result(row, "alpha", "alpha_error", "α", FOR_ALL, found->alpha);
    record_add_result(row, "rho", "rho_error", "ρ", FOR_ALL, found->rho);
    if (request_has_own_data(q->job)) {
        record_add(row, "isotropic_status", "if isotropic", FOR_ALL,
                   text_cell(alphacalc_status_name(found->isotropic_status)));
        record_add_result(row, "isotropic_alpha", NULL, "isotropic α", FOR_ALL,
                          found->isotropic_alpha);
    }
}

double add_schedule_facts(const question *q, record *row, const outcome *found)
{
    double period = NAN;
    alphacalc_estimate log_growth = no_estimate;
    if (alphacalc_period(q->problem, &period) == ALPHACALC_OK && period > 1) {
        question_try(q, alphacalc_cycle_growth(q->problem, &log_growth));
    }
    cell rho = found->rho;
    rho.number = (alphacalc_estimate){period * rho.number.value, period * rho.number.error};
    rho.known = (interval){period * rho.known.low, period * rho.known.high};
    record_put(row, "period", exact_cell(period));
    record_add_result(row, "rho_paper", NULL, NULL, FOR_JSON, rho);
    record_add_result(row, "log_cycle_growth", NULL, NULL, FOR_MACHINES,
                      estimate_cell(CELL_VALUE, log_growth, 0));
    return log_growth.value;
}

void explain_cycle_growth(document *doc, double log_growth)
{
    if (!(log_growth > 0)) {
        return;
    }
    bool is_small = log_growth < 14;
    const char *factor = document_print(doc, is_small ? "%.3g" : "10^%.0f",
                                        is_small ? exp(log_growth) : log_growth / M_LN10);
    say(doc, "Within one cycle a typical iterate grows by a factor of up to %s.", factor);
    if (log_growth > log(LARGE_GROWTH)) {
        document_add_note(
            doc, ALPHACALC_OK,
            document_print(
                doc,
                "warning: midway through each cycle a typical iterate grows by a factor of %s, so "
                "a run can blow up whatever alpha is",
                factor));
    }
}

static bool decay_overshoots_outside_span(const setting *run)
{
    const option_value *options = run->options;
    const number_array *data = options[OPTION_DATA].array;
    if (!run->features || run->plan.highest * run->sgd.decay <= 1) {
        return false;
    }
    size_t given = data ? data->columns + (options[OPTION_INTERCEPT].number != 0)
                        : options[OPTION_SPECTRUM].array->rows;
    return run->model->dimension(run->features) < given;
}

void warn_of_optimizer(const question *q)
{
    const setting *run = NULL;
    if (!q->computes || setting_of(q->problem, &run) != ALPHACALC_OK) {
        return;
    }
    if (decay_overshoots_outside_span(run)) {
        document_add_note(q->doc, ALPHACALC_OK,
                          "warning: the answer is for the span of the features; outside it the "
                          "weight decay acts alone, and at these stepsizes it may diverge");
    }
    double swing = run->model->resonance ? run->model->resonance(run) : NAN;
    if (!isnan(swing)) {
        document_add_note(
            q->doc, ALPHACALC_OK,
            document_print(q->doc,
                           "warning: the cycle of %.0f steps is near resonance with the momentum, "
                           "which makes the loss swing every %.3g steps; a cycle of another length "
                           "may have a far lighter tail",
                           run->plan.total_weight, swing));
    }
}

/* Correctly rounded digits that are not those of a whole number lie on its side that alpha does. */
static moment_state state_by_digits(const char *digits, double order)
{
    double value = strtod(digits, NULL);
    bool is_below = value != order ? value < order : *digits - '0' < order;
    bool is_order = value == order && !strpbrk(digits + 1, "123456789");
    return is_order ? MOMENT_UNSURE : is_below ? MOMENT_INFINITE : MOMENT_FINITE;
}

static moment_state state_by_index(const outcome *found, double order)
{
    if (found->status > ALPHACALC_OK) {
        return index_of(found) > 0 ? MOMENT_FINITE : MOMENT_INFINITE;
    }
    if (found->status == ALPHACALC_OK && found->has_digits) {
        return state_by_digits(found->alpha_digits, order);
    }
    alphacalc_estimate alpha = found->alpha.number;
    interval known = found->alpha.is_bracket
                         ? found->alpha.known
                         : (interval){alpha.value - alpha.error, alpha.value + alpha.error};
    return known.low > order ? MOMENT_FINITE : known.high < order ? MOMENT_INFINITE : MOMENT_UNSURE;
}

moments moments_by_variance(const question *q, bool may_sample)
{
    moments known = {MOMENT_UNSURE, MOMENT_UNSURE, false};
    int sign = 0;
    alphacalc_estimate log_rate;
    if (!question_goes_on(q)) {
        return known;
    }
    question_allot(q, q->problem, 1);
    if (question_try(q, alphacalc_prove(q->problem, 2, &sign))) {
        known.variance = sign < 0 ? MOMENT_FINITE : MOMENT_INFINITE;
        known.variance_is_proved = true;
    } else if ((may_sample || model_can(problem_model(q->problem), ABILITY_EXACT_VARIANCE)) &&
               question_try(q, alphacalc_rate(q->problem, 2, &log_rate, NULL)) &&
               fabs(log_rate.value) > log_rate.error) {
        known.variance = log_rate.value < 0 ? MOMENT_FINITE : MOMENT_INFINITE;
    }
    known.mean = known.variance == MOMENT_FINITE ? MOMENT_FINITE : MOMENT_UNSURE;
    return known;
}

moments moments_of(const question *q, const outcome *found, moments known)
{
    known.variance = known.variance == MOMENT_UNSURE ? state_by_index(found, 2) : known.variance;
    if (known.variance == MOMENT_UNSURE &&
        !model_can(problem_model(q->problem), ABILITY_EXACT_VARIANCE)) {
        known = moments_by_variance(q, true);
    }
    known.mean = known.variance == MOMENT_FINITE ? MOMENT_FINITE : state_by_index(found, 1);
    return known;
}

void explain_moments(document *doc, moments known)
{
    static const char *const words[] = {"finite", "infinite", "too close to call"};
    say(doc,
        "Moments of order below α are finite and the rest infinite: the mean is %s, and the "
        "variance is %s%s.",
        words[known.mean], words[known.variance],
        known.variance_is_proved ? " (proved exactly)" : "");
}

void explain_status(document *doc, alphacalc_status status)
{
    switch (status) {
    case ALPHACALC_UNSTABLE:
        say(doc, "Unstable: ρ is positive, so SGD diverges. There is no stationary law and no α.");
        break;
    case ALPHACALC_BORDERLINE:
        say(doc, "Borderline: ρ is within its error of 0, so it is unknown whether there is a "
                 "stationary law. If there is, α is near 0.");
        break;
    case ALPHACALC_ABOVE_LIMIT:
        say(doc, "α is above the limit of 1e9: every moment that could be measured is finite.");
        break;
    case ALPHACALC_LIGHT:
        say(doc, "Light tail: with this bounded data and stepsize there is no power law, and every "
                 "moment is finite.");
        break;
    case ALPHACALC_INACCURATE:
        say(doc, "Inaccurate: the accuracy asked for was not reached. In place of a value stands "
                 "what is known of it.");
        break;
    default:
        break;
    }
}
