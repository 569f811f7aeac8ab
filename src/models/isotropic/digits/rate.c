/* Digits of lambda(s), of its log, and of the paper's own quantity. */
#include "core/numeric.h"
#include "models/isotropic/digits/request.h"
#include "precise/decimal.h"

#include <stdio.h>

typedef struct {
    digits_request *q;
    mpq_t exact_s;
    double whole_s; /* s if it is a whole number, else NaN */
    mpfr_t s, growth, low, high;
    char *rate, *log_rate, *h; /* each is empty until confirmed */
    bool h_is_absent;
} rate_request;

/* Sets the ends of s * growth * steps, which is the log of lambda^steps. */
static void enclose_log(rate_request *request, long bits, mpq_srcptr steps)
{
    enclose(request->low, request->high, request->growth, bits);
    mpfr_mul_q(request->low, request->low, request->exact_s, MPFR_RNDD);
    mpfr_mul_q(request->high, request->high, request->exact_s, MPFR_RNDU);
    if (steps) {
        mpfr_mul_q(request->low, request->low, steps, MPFR_RNDD);
        mpfr_mul_q(request->high, request->high, steps, MPFR_RNDU);
    }
}

/* Writes lambda, or a whole cycle's product. At even s either can be a short decimal, which no
 * precision would move off a change of rounding. */
static void write_power(rate_request *request, char *text, long bits, exact_quantity what)
{
    digits_request *q = request->q;
    enclose_log(request, bits, what == EXACT_CYCLE ? q->exact.total_weight : NULL);
    mpfr_prec_t precision = mpfr_get_prec(request->low) + bits_for_digits(q->digits);
    mpfr_prec_round(request->low, precision, NEAR);
    mpfr_prec_round(request->high, precision, NEAR);
    mpfr_exp(request->low, request->low, MPFR_RNDD);
    mpfr_exp(request->high, request->high, MPFR_RNDU);
    if (decimal_write(text, q->digits, request->low, request->high)) {
        return;
    }
    mpq_t boundary;
    mpq_init(boundary);
    if (decimal_boundary(boundary, q->digits, request->low, request->high) &&
        request_equals(q, what, request->whole_s, boundary)) {
        decimal_write_tie(text, q->digits, request->low, request->high);
    }
    mpq_clear(boundary);
}

/* Decides h^(r) at its very pole. */
static bool provably_diverges(const rate_request *request)
{
    int sign = 0;
    return exact_compare(&sign, &request->q->exact, EXACT_TABOO, request->whole_s, NULL) ==
               ALPHACALC_OK &&
           sign >= 0;
}

static alphacalc_status write_confirmed(rate_request *request, long bits)
{
    digits_request *q = request->q;
    enclose_log(request, bits, NULL);
    decimal_write(request->log_rate, q->digits, request->low, request->high);
    write_power(request, request->rate, bits, EXACT_RATE);
    if (q->exact.law != LAW_CHAIN) {
        write_power(request, request->h, bits,
                    q->exact.law == LAW_CYCLE ? EXACT_CYCLE : EXACT_RATE);
        /* A long enough cycle leaves even MPFR's range, which ends at 10^(+-1.3e18). */
        request->h_is_absent = mpfr_inf_p(request->high) || mpfr_zero_p(request->low);
        return ALPHACALC_OK;
    }
    alphacalc_status status =
        schedule_regeneration(request->low, request->high, &q->levels, request->s, bits);
    request->h_is_absent =
        mpfr_inf_p(request->low) || (mpfr_inf_p(request->high) && provably_diverges(request));
    decimal_write(request->h, q->digits, request->low, request->high);
    return status;
}

/* Where lambda is exactly 1, so is h. */
static bool write_if_one(rate_request *request)
{
    digits_request *q = request->q;
    bool is_one = request->whole_s == 0 || request_equals(q, EXACT_RATE, request->whole_s, NULL);
    if (is_one) {
        mpfr_set_ui(request->low, 1, NEAR);
        decimal_write(request->rate, q->digits, request->low, request->low);
        decimal_write(request->h, q->digits, request->low, request->low);
        snprintf(request->log_rate, DECIMAL_SLACK, "0");
    }
    return is_one;
}

/* The growth must be good relative to itself, and log h absolutely. */
static alphacalc_estimate finest_scale(const rate_request *request, alphacalc_estimate log_rate)
{
    double s = fmax(mpq_get_d(request->exact_s), DBL_MIN);
    double size = fmax(fabs(log_rate.value), log_rate.error);
    return (alphacalc_estimate){fmin(size, 1 / schedule_period(&request->q->run->plan)) / s, 0};
}

static alphacalc_status refine(rate_request *request, alphacalc_estimate log_rate)
{
    digits_request *q = request->q;
    if (!(fabs(log_rate.value) > 2 * log_rate.error) && write_if_one(request)) {
        return ALPHACALC_OK;
    }
    long first_bits = most(1, request_first_bits(q, finest_scale(request, log_rate)));
    for (long bits = first_bits; bits > 0;
         bits = request_more_bits(q, request->growth, bits, first_bits)) {
        mpfr_set_prec(request->growth, growth_precision(bits));
        mpfr_set_prec(request->s, growth_precision(bits));
        mpfr_set_q(request->s, request->exact_s, NEAR);
        alphacalc_status status = schedule_growth(request->growth, &q->levels, request->s, bits);
        if (status == ALPHACALC_OK) {
            status = write_confirmed(request, bits);
        }
        if (status != ALPHACALC_OK ||
            (*request->rate && *request->log_rate && (*request->h || request->h_is_absent))) {
            return status;
        }
    }
    return ALPHACALC_INACCURATE;
}

alphacalc_status rate_digits(const setting *run, const char *s, alphacalc_estimate log_rate_near,
                             int digits, char *rate_text, char *log_rate, char *h)
{
    digits_request q;
    rate_request request = {.q = &q, .rate = rate_text, .log_rate = log_rate, .h = h};
    alphacalc_status status = request_open(&q, run, digits);
    mpq_ptr order = request.exact_s;
    mpq_init(order);
    decimal_read(order, s);
    request.whole_s = mpz_cmp_ui(mpq_denref(order), 1) == 0 ? mpq_get_d(order) : NAN;
    mpfr_inits2(GUARD_BITS, request.s, request.growth, request.low, request.high, (mpfr_ptr)NULL);
    *rate_text = *log_rate = *h = '\0';
    status = status == ALPHACALC_OK ? refine(&request, log_rate_near) : status;
    mpfr_clears(request.s, request.growth, request.low, request.high, (mpfr_ptr)NULL);
    mpq_clear(order);
    return request_close(&q, status);
}
