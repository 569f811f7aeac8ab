#include "questions/question.h"

#include "precise/decimal.h"
#include "problem/problem.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LEVELS = 2000, MOST_MATRIX_STATES = 100, MOST_UNIFORM_DIGITS = 40 };

/* Bits beyond the digits: at first, and at most for a value that is close to a change of rounding.
 * A value that can't be told from 0 gets up to VANISHING_BITS more than were first tried. */
enum { SPARE_BITS = 10, MOST_SPARE_BITS = 256, VANISHING_BITS = 640 };

static alphacalc_status check_limits(const question *q, const setting *run)
{
    if (problem_has(q->problem, OPTION_TRANSITIONS) && run->levels > MOST_MATRIX_STATES) {
        return problem_say(q->problem, ALPHACALC_BAD_INPUT,
                           "--digits takes --transitions with up to %d states, not %zu",
                           MOST_MATRIX_STATES, run->levels);
    }
    if (run->levels > MOST_LEVELS) {
        return problem_say(q->problem, ALPHACALC_BAD_INPUT,
                           "--digits takes up to 2,000 --%s, not %zu",
                           problem_has(q->problem, OPTION_STEPS) ? "steps" : "levels", run->levels);
    }
    if (run->kind == SCHEDULE_UNIFORM && q->digits > MOST_UNIFORM_DIGITS) {
        return problem_say(q->problem, ALPHACALC_BAD_INPUT,
                           "--digits takes up to %d with --schedule uniform, not %d",
                           MOST_UNIFORM_DIGITS, q->digits);
    }
    return ALPHACALC_OK;
}

alphacalc_status question_open(question *q, alphacalc_problem *problem, int digits, size_t size)
{
    *q = (question){.asked = problem,
                    .problem = alphacalc_copy(problem),
                    .digits = digits,
                    .scope = real_scope_open()};
    if (!q->problem) {
        return ALPHACALC_NO_MEMORY;
    }
    if (digits < 1 || digits > MOST_DIGITS) {
        return problem_say(q->problem, ALPHACALC_BAD_INPUT,
                           "--digits takes a whole number from 1 to %d, not %d", MOST_DIGITS,
                           digits);
    }
    if (size < (size_t)digits + DECIMAL_SLACK) {
        return problem_say(q->problem, ALPHACALC_BAD_INPUT,
                           "%d digits need buffers of %d bytes, not %zu", digits,
                           digits + DECIMAL_SLACK, size);
    }
    problem_unset(q->problem, OPTION_METHOD);
    problem_unset(q->problem, OPTION_TOL);
    problem_unset(q->problem, OPTION_SAMPLES);
    alphacalc_validate(problem); /* so that its defaults appear */
    return ALPHACALC_OK;
}

alphacalc_status question_plan(question *q)
{
    const setting *run = NULL;
    alphacalc_status status = isotropic_setting_of(q->problem, "--digits", &run);
    if (status == ALPHACALC_OK) {
        status = check_limits(q, run);
    }
    return status == ALPHACALC_OK ? question_move(q, NULL) : status;
}

static void forget_plan(question *q)
{
    if (q->planned) {
        exact_plan_free(&q->plan);
        free(q->levels.growths);
    }
}

alphacalc_status question_move(question *q, mpq_srcptr eta)
{
    forget_plan(q);
    q->planned = true;
    q->levels = (level_growths){.plan = &q->plan};
    return exact_plan_build(&q->plan, &q->problem->setting, eta);
}

alphacalc_status question_close(question *q, alphacalc_status status)
{
    if (status == ALPHACALC_NO_MEMORY) {
        problem_no_memory(q->asked);
    } else if (status == ALPHACALC_INACCURATE) {
        problem_say(q->asked, status,
                    "%d digits could not be confirmed: a value may be 0, or lie just between two "
                    "roundings; try another number of --digits, or none",
                    q->digits);
    } else if (status == ALPHACALC_BAD_INPUT || status == ALPHACALC_NONE) {
        problem_say(q->asked, status, "%s", alphacalc_message(q->problem));
    }
    forget_plan(q);
    alphacalc_free(q->problem);
    real_scope_close(q->scope);
    return status;
}

bool question_equals(const question *q, exact_quantity what, double s, mpq_srcptr value)
{
    int sign = 0;
    return exact_compare(&sign, &q->plan, what, s, value) == ALPHACALC_OK && sign == 0;
}

long question_first_bits(const question *q, alphacalc_estimate known)
{
    double size = fmax(fabs(known.value), known.error);
    return bits_for_digits(q->digits) + SPARE_BITS - (isnormal(size) ? bits_of(size) : 0);
}

long question_more_bits(const question *q, mpfr_srcptr value, long bits, long first_bits)
{
    long needed = bits_for_digits(q->digits);
    long next = 0;
    if (binary_order(value) <= 1 - bits) {
        next = bits + needed + SPARE_BITS + (bits - first_bits) / 2;
        next = bits < first_bits + VANISHING_BITS ? next : 0;
    } else {
        long spare = bits + binary_order(value) - needed;
        next = spare < MOST_SPARE_BITS ? bits - spare + most(2 * spare, 2L * SPARE_BITS) : 0;
    }
    return next <= MOST_BITS ? next : 0;
}

void enclose(mpfr_ptr low, mpfr_ptr high, mpfr_srcptr value, long bits)
{
    MPFR_DECL_INIT(error, 2);
    mpfr_set_ui_2exp(error, 1, -bits, NEAR);
    mpfr_set_prec(low, mpfr_get_prec(value));
    mpfr_set_prec(high, mpfr_get_prec(value));
    mpfr_sub(low, value, error, MPFR_RNDD);
    mpfr_add(high, value, error, MPFR_RNDU);
}
