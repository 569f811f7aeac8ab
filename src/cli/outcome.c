#include "cli/outcome.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

int most_digits_of(alphacalc_problem *problem)
{
    double tol = input_number(problem, ARG_TOL);
    return tol < 1e-10 ? (int)fmin(round(-log10(tol)), 16) : 10;
}

outcome failed_outcome(alphacalc_status status)
{
    return (outcome){.status = status,
                     .alpha = {NAN, NAN},
                     .rho = {NAN, NAN},
                     .most_digits = 10,
                     .isotropic_status = ALPHACALC_NONE,
                     .isotropic_alpha = {NAN, NAN}};
}

static alphacalc_estimate estimate_of(const char *digits)
{
    double value = *digits ? strtod(digits, NULL) : NAN;
    return (alphacalc_estimate){value, numeral_error_cell(digits).number.value +
                                           fabs(value) * DBL_EPSILON / 2};
}

outcome solve_problem(alphacalc_problem *problem, int digits)
{
    outcome found = failed_outcome(ALPHACALC_OK);
    found.most_digits = most_digits_of(problem);
    found.has_digits = digits > 0;
    if (found.has_digits) {
        found.status = alphacalc_solve_digits(problem, digits, found.alpha_digits, found.rho_digits,
                                              DIGITS_SIZE);
        found.alpha = estimate_of(found.alpha_digits);
        found.rho = estimate_of(found.rho_digits);
        return found;
    }
    found.status = alphacalc_solve(problem, &found.alpha, &found.rho);
    alphacalc_problem *isotropic = NULL;
    if (found.status >= ALPHACALC_OK && !is_isotropic(problem) &&
        alphacalc_counterpart(problem, "isotropic", &isotropic) == ALPHACALC_OK) {
        alphacalc_estimate rho;
        found.isotropic_status = alphacalc_solve(isotropic, &found.isotropic_alpha, &rho);
        alphacalc_free(isotropic);
    }
    return found;
}

double index_of(const outcome *found)
{
    if (found->status == ALPHACALC_UNSTABLE || found->status == ALPHACALC_BORDERLINE) {
        return 0;
    }
    return found->status > ALPHACALC_OK ? INFINITY : found->alpha.value;
}

void add_result(record *row, const char *key, const char *error_key, const char *title,
                cell_kind kind, alphacalc_estimate result, int most_digits)
{
    record_add(row, key, title, FOR_ALL, result_cell(kind, result, most_digits));
    record_add(row, error_key, "±", FOR_ALL, result_cell(CELL_ERROR, result, most_digits));
}

void add_numeral(record *row, const char *key, const char *error_key, const char *title,
                 const char *digits)
{
    record_add(row, key, title, FOR_ALL, numeral_cell(digits));
    record_add(row, error_key, "±", FOR_MACHINES, numeral_error_cell(digits));
}

void add_outcome(record *row, const outcome *found, bool with_isotropic)
{
    record_add(row, "status", "status", FOR_ALL, text_cell(alphacalc_status_name(found->status)));
    if (found->has_digits) {
        add_numeral(row, "alpha", "alpha_error", "α", found->alpha_digits);
        record_add(row, "rho", "ρ", FOR_MACHINES, result_cell(CELL_VALUE, found->rho, 0));
        record_add(row, "rho_error", "±", FOR_MACHINES, result_cell(CELL_ERROR, found->rho, 0));
        record_add(row, "rho_digits", "ρ", FOR_ALL, numeral_cell(found->rho_digits));
        return;
    }
    add_result(row, "alpha", "alpha_error", "α", CELL_INDEX, found->alpha, found->most_digits);
    add_result(row, "rho", "rho_error", "ρ", CELL_VALUE, found->rho, found->most_digits);
    if (with_isotropic) {
        record_add(row, "isotropic_status", "if isotropic", FOR_ALL,
                   text_cell(alphacalc_status_name(found->isotropic_status)));
        add_result(row, "isotropic_alpha", "isotropic_alpha_error", "isotropic α", CELL_INDEX,
                   found->isotropic_alpha, found->most_digits);
    }
}

void add_provenance(record *row, const document *doc, alphacalc_problem *problem,
                    const char *const values[ARG_COUNT], arg_set also)
{
    if (doc->format == FORMAT_JSON) {
        record_attach(row, "method", cell_to_json(text_cell(input_word(problem, ARG_METHOD))));
        record_attach(row, "input", inputs_to_json(problem, values, also));
        record_attach(row, "version", json_string(alphacalc_version()));
    }
}

spelling spell_estimate(cell_kind kind, alphacalc_estimate result, int most_digits)
{
    spelling value = spell(result_cell(kind, result, most_digits));
    spelling out = value;
    if (value.text[0] != '<' && isfinite(result.value)) {
        snprintf(out.text, sizeof out.text, "%.60s ± %.60s", value.text,
                 spell(result_cell(CELL_ERROR, result, most_digits)).text);
    }
    return out;
}

static moment_state state_by_index(const outcome *found, double order)
{
    if (found->status != ALPHACALC_OK) {
        bool is_light = found->status == ALPHACALC_ABOVE_LIMIT || found->status == ALPHACALC_LIGHT;
        return is_light ? MOMENT_FINITE : MOMENT_INFINITE;
    }
    if (fabs(found->alpha.value - order) <= found->alpha.error) {
        return MOMENT_UNSURE;
    }
    return found->alpha.value > order ? MOMENT_FINITE : MOMENT_INFINITE;
}

moments moments_of(alphacalc_problem *problem, const outcome *found)
{
    moments known = {state_by_index(found, 1), state_by_index(found, 2), false};
    int sign = 0;
    alphacalc_estimate log_rate;
    if (is_isotropic(problem) && alphacalc_prove(problem, 2, &sign) == ALPHACALC_OK) {
        known.variance = sign < 0 ? MOMENT_FINITE : MOMENT_INFINITE;
        known.variance_is_proved = true;
    } else if ((known.variance == MOMENT_UNSURE || !is_isotropic(problem)) &&
               alphacalc_rate(problem, 2, &log_rate, NULL) == ALPHACALC_OK &&
               fabs(log_rate.value) > log_rate.error) {
        known.variance = log_rate.value < 0 ? MOMENT_FINITE : MOMENT_INFINITE;
    }
    known.mean = known.variance == MOMENT_FINITE ? MOMENT_FINITE : known.mean;
    return known;
}

void explain_moments(document *doc, const outcome *found, moments known)
{
    static const char *const words[] = {"finite", "infinite", "too close to call"};
    switch (found->status) {
    case ALPHACALC_OK:
        say(doc,
            "Moments of order below α are finite and the rest infinite: the mean is %s, and the "
            "variance is %s%s.",
            words[known.mean], words[known.variance],
            known.variance_is_proved ? " (proved exactly)" : "");
        break;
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
    default:
        say(doc, "Light tail: with this bounded data and stepsize there is no power law, and every "
                 "moment is finite.");
    }
}
