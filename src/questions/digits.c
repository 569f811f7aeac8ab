/* Any number of digits: each question is answered in doubles, and the model refines that. */
#include "core/numeric.h"
#include "precise/decimal.h"
#include "problem/problem.h"

/* The largest schedules, at which an answer takes about a minute (docs/digits.md). */
enum { MOST_LEVELS = 2000, MOST_MATRIX_STATES = 100, MOST_UNIFORM_DIGITS = 40 };

/* Checks the request, and copies the problem without its method, tolerance or sample count. The
 * copy must be closed even on failure. */
static alphacalc_status open_copy(alphacalc_problem *problem, int digits, size_t size,
                                  alphacalc_problem **copy)
{
    if (!(*copy = alphacalc_copy(problem))) {
        return problem_no_memory(problem);
    }
    if (digits < 1 || digits > MOST_DIGITS) {
        return problem_say(*copy, ALPHACALC_BAD_INPUT,
                           "--digits takes a whole number from 1 to %d, not %d", MOST_DIGITS,
                           digits);
    }
    if (size < (size_t)digits + DECIMAL_SLACK) {
        return problem_say(*copy, ALPHACALC_BAD_INPUT,
                           "%d digits need buffers of %d bytes, not %zu", digits,
                           digits + DECIMAL_SLACK, size);
    }
    problem_unset(*copy, OPTION_METHOD);
    problem_unset(*copy, OPTION_TOL);
    problem_unset(*copy, OPTION_SAMPLES);
    alphacalc_status status =
        model_require(problem_model(problem), ABILITY_DIGITS, &(*copy)->caller);
    if (status == ALPHACALC_OK) {
        alphacalc_validate(problem); /* so that its defaults appear */
    }
    return status;
}

static alphacalc_status setting_within_limits(alphacalc_problem *copy, int digits,
                                              const setting **result)
{
    alphacalc_status status = setting_of(copy, result);
    const setting *run = *result;
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (problem_has(copy, OPTION_TRANSITIONS) && run->levels > MOST_MATRIX_STATES) {
        return problem_say(copy, ALPHACALC_BAD_INPUT,
                           "--digits takes --transitions with up to %d states, not %zu",
                           MOST_MATRIX_STATES, run->levels);
    }
    if (run->levels > MOST_LEVELS) {
        return problem_say(copy, ALPHACALC_BAD_INPUT, "--digits takes up to 2,000 --%s, not %zu",
                           problem_has(copy, OPTION_STEPS) ? "steps" : "levels", run->levels);
    }
    if (run->kind == SCHEDULE_WALK) {
        return problem_say(copy, ALPHACALC_BAD_INPUT,
                           "--digits is not available for --schedule walk");
    }
    if (run->kind == SCHEDULE_UNIFORM && digits > MOST_UNIFORM_DIGITS) {
        return problem_say(copy, ALPHACALC_BAD_INPUT,
                           "--digits takes up to %d with --schedule uniform, not %d",
                           MOST_UNIFORM_DIGITS, digits);
    }
    return ALPHACALC_OK;
}

alphacalc_status alphacalc_solve_digits(alphacalc_problem *problem, int digits, char *alpha,
                                        char *rho, size_t size)
{
    alphacalc_problem *copy = NULL;
    const setting *run = NULL;
    alphacalc_status status = open_copy(problem, digits, size, &copy);
    if (status == ALPHACALC_OK &&
        (status = setting_within_limits(copy, digits, &run)) == ALPHACALC_OK) {
        alphacalc_estimate alpha_near;
        alphacalc_estimate rho_near;
        bool above = alphacalc_solve(copy, &alpha_near, &rho_near) == ALPHACALC_ABOVE_LIMIT;
        status = run->model->digits->solve(run, above ? ALPHA_LIMIT : alpha_near.value, rho_near,
                                           digits, alpha, rho);
    }
    if (status != ALPHACALC_OK && size > 0) {
        *alpha = '\0';
    }
    if (status < ALPHACALC_OK && size > 0) {
        *rho = '\0';
    }
    return problem_close_copy(problem, copy, status);
}

static alphacalc_status read_order(alphacalc_problem *copy, const char *text, double *s)
{
    mpq_t order;
    mpq_init(order);
    bool valid = decimal_read(order, text) && mpq_sgn(order) >= 0 &&
                 mpq_cmp_ui(order, (unsigned long)ALPHA_LIMIT, 1) <= 0;
    *s = valid ? mpq_get_d(order) : NAN;
    mpq_clear(order);
    return valid ? ALPHACALC_OK
                 : problem_say(
                       copy, ALPHACALC_BAD_INPUT,
                       "--s takes a decimal from 0 to 1e9 with up to 1,000 places, not '%.40s'",
                       text);
}

alphacalc_status alphacalc_rate_digits(alphacalc_problem *problem, const char *s, int digits,
                                       char *rate_text, char *log_rate, char *h, size_t size)
{
    alphacalc_problem *copy = NULL;
    const setting *run = NULL;
    double order = NAN;
    alphacalc_status status = open_copy(problem, digits, size, &copy);
    status = status == ALPHACALC_OK ? read_order(copy, s, &order) : status;
    if (status == ALPHACALC_OK &&
        (status = setting_within_limits(copy, digits, &run)) == ALPHACALC_OK) {
        alphacalc_estimate near;
        alphacalc_rate(copy, order, &near, NULL);
        status = run->model->digits->rate(run, s, near, digits, rate_text, log_rate, h);
    }
    if (status != ALPHACALC_OK && size > 0) {
        *rate_text = *log_rate = *h = '\0';
    }
    return problem_close_copy(problem, copy, status);
}

alphacalc_status alphacalc_regime_end_digits(alphacalc_problem *problem, double s, int digits,
                                             char *eta, size_t size)
{
    alphacalc_problem *copy = NULL;
    const setting *run = NULL;
    alphacalc_estimate near;
    alphacalc_status status = open_copy(problem, digits, size, &copy);
    if (status == ALPHACALC_OK) {
        problem_put_any_eta(copy);
        status = setting_within_limits(copy, digits, &run);
    }
    if (status == ALPHACALC_OK && (status = alphacalc_regime_end(copy, s, &near)) == ALPHACALC_OK) {
        status = run->model->digits->regime_end(run, s, near, digits, eta);
    }
    if (status != ALPHACALC_OK && size > 0) {
        *eta = '\0';
    }
    return problem_close_copy(problem, copy, status);
}
