#include "models/isotropic/digits/request.h"

#include "precise/decimal.h"

#include <stdlib.h>

/* Bits beyond the digits: at first, and at most for a value that is close to a change of rounding.
 * A value that can't be told from 0 gets up to VANISHING_BITS more than were first tried. */
enum { SPARE_BITS = 10, MOST_SPARE_BITS = 256, VANISHING_BITS = 640 };

alphacalc_status request_open(digits_request *q, const setting *run, int digits)
{
    *q = (digits_request){run, digits, real_scope_open(), .levels = {.exact = &q->exact}};
    return isotropic_schedule(&q->exact, run, NULL);
}

alphacalc_status request_move(digits_request *q, mpq_srcptr eta)
{
    exact_schedule_free(&q->exact);
    free(q->levels.growths);
    q->levels = (level_growths){.exact = &q->exact};
    return isotropic_schedule(&q->exact, q->run, eta);
}

alphacalc_status request_close(digits_request *q, alphacalc_status status)
{
    exact_schedule_free(&q->exact);
    free(q->levels.growths);
    real_scope_close(q->scope);
    if (status == ALPHACALC_INACCURATE) {
        return context_say(
            q->run->caller, status,
            "%d digits could not be confirmed: a value may be 0, or lie just between two "
            "roundings; try another number of --digits, or none",
            q->digits);
    }
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(q->run->caller) : status;
}

bool request_equals(const digits_request *q, exact_quantity what, double s, mpq_srcptr value)
{
    int sign = 0;
    return exact_compare(&sign, &q->exact, what, s, value) == ALPHACALC_OK && sign == 0;
}

long request_first_bits(const digits_request *q, alphacalc_estimate known)
{
    double size = fmax(fabs(known.value), known.error);
    return bits_for_digits(q->digits) + SPARE_BITS - (isnormal(size) ? bits_of(size) : 0);
}

long request_more_bits(const digits_request *q, mpfr_srcptr value, long bits, long first_bits)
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
