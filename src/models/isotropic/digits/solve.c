/* Digits of rho, of alpha, and of the stepsize at which a regime ends. */
#include "core/numeric.h"
#include "models/isotropic/digits/request.h"
#include "models/isotropic/model.h"
#include "precise/decimal.h"
#include "precise/root.h"

/* An alpha below 2^LOWEST_ALPHA_ORDER is not looked for. */
enum { LOWEST_ALPHA_ORDER = -16384 };

/* The end of a regime is looked for within this many errors of its value in doubles, and this share
 * of it, which is a 40th of the spacing of the scan that found it. */
#define END_ERRORS 16.0
#define END_SHARE 1e-3

/* Returns OK or UNSTABLE, and the binary order of rho. */
static alphacalc_status rho_digits(digits_request *q, alphacalc_estimate known, char *text,
                                   long *order)
{
    mpfr_t zero, rho, low, high;
    mpfr_inits2(MPFR_PREC_MIN, zero, rho, low, high, (mpfr_ptr)NULL);
    mpfr_set_zero(zero, 1);
    long first_bits = most(1, request_first_bits(q, known));
    alphacalc_status status = ALPHACALC_INACCURATE;
    for (long bits = first_bits; bits > 0; bits = request_more_bits(q, rho, bits, first_bits)) {
        mpfr_set_prec(rho, growth_precision(bits));
        alphacalc_status computed = schedule_growth(rho, &q->levels, zero, bits);
        if (computed != ALPHACALC_OK) {
            status = computed;
            break;
        }
        enclose(low, high, rho, bits);
        if (decimal_write(text, q->digits, low, high)) {
            status = mpfr_sgn(rho) < 0 ? ALPHACALC_OK : ALPHACALC_UNSTABLE;
            *order = binary_order(rho);
            break;
        }
    }
    mpfr_clears(zero, rho, low, high, (mpfr_ptr)NULL);
    return status;
}

static alphacalc_status growth_at_s(void *context, mpfr_ptr value, mpfr_srcptr s, long bits)
{
    digits_request *q = context;
    return schedule_growth(value, &q->levels, s, bits);
}

static bool vanishes_at_s(void *context, mpq_srcptr s)
{
    return mpz_cmp_ui(mpq_denref(s), 1) == 0 &&
           request_equals(context, EXACT_RATE, mpq_get_d(s), NULL);
}

static alphacalc_status alpha_digits(digits_request *q, double start, long rho_order, char *text)
{
    MPFR_DECL_INIT(lowest, 2);
    MPFR_DECL_INIT(limit, 64);
    mpfr_set_ui_2exp(lowest, 1, LOWEST_ALPHA_ORDER, NEAR);
    mpfr_set_d(limit, ALPHA_LIMIT, NEAR);
    root_search search = {growth_at_s, vanishes_at_s, q, lowest, limit, start, rho_order - 1};
    alphacalc_status status = root_digits(&search, q->digits, text);
    if (status == ALPHACALC_NONE) {
        return context_say(q->run->caller, ALPHACALC_BAD_INPUT,
                           "--digits reaches down to alpha = 1e-4932, and this one is smaller");
    }
    return status;
}

static alphacalc_status solve(const setting *run, double alpha_near, alphacalc_estimate rho_near,
                              int digits, char *alpha, char *rho)
{
    digits_request q;
    long rho_order = 0;
    alphacalc_status status = request_open(&q, run, digits);
    status = status == ALPHACALC_OK ? rho_digits(&q, rho_near, rho, &rho_order) : status;
    if (status == ALPHACALC_OK) {
        double start = isnan(alpha_near) ? ldexp(1, (int)most(rho_order, DBL_MIN_EXP))
                                         : fmax(alpha_near, DBL_MIN);
        status = alpha_digits(&q, start, rho_order, alpha);
    }
    return request_close(&q, status);
}

typedef struct {
    digits_request *q;
    double s;
    mpq_t exact_s;
} regime;

static alphacalc_status growth_at_eta(void *context, mpfr_ptr value, mpfr_srcptr eta, long bits)
{
    regime *moment = context;
    mpq_t exact_eta;
    mpq_init(exact_eta);
    mpfr_get_q(exact_eta, eta);
    alphacalc_status status = request_move(moment->q, exact_eta);
    mpq_clear(exact_eta);
    if (status != ALPHACALC_OK) {
        return status;
    }
    mpfr_t s;
    mpfr_init2(s, growth_precision(bits));
    mpfr_set_q(s, moment->exact_s, NEAR);
    status = schedule_growth(value, &moment->q->levels, s, bits);
    mpfr_clear(s);
    return status;
}

static bool vanishes_at_eta(void *context, mpq_srcptr eta)
{
    regime *moment = context;
    return request_move(moment->q, eta) == ALPHACALC_OK &&
           request_equals(moment->q, EXACT_RATE, moment->s, NULL);
}

/* The growth can cross 0 several times, so the search stays close to the first crossing. */
static alphacalc_status refine_end(regime *moment, alphacalc_estimate eta, char *text)
{
    digits_request *q = moment->q;
    double reach = fmin(eta.value / 2, END_ERRORS * eta.error + END_SHARE * eta.value);
    mpfr_t lowest, highest;
    mpfr_inits2(growth_precision(bits_for_digits(q->digits)), lowest, highest, (mpfr_ptr)NULL);
    mpfr_set_d(highest, eta.value + reach, NEAR);
    mpfr_set_d(lowest, eta.value - reach, NEAR);
    mpq_t edge;
    mpq_init(edge);
    mpq_set(edge, q->exact.lowest_eta);
    bool at_edge = mpfr_cmp_q(lowest, edge) < 0;
    if (at_edge) {
        mpfr_set_q(lowest, edge, MPFR_RNDU);
    }
    const setting *run = q->run;
    long scale = least(0, bits_of(eta.value * square(run->sigma))) - 1;
    root_search search = {growth_at_eta, vanishes_at_eta, moment, lowest,
                          highest,       eta.value,       scale};
    alphacalc_status status = ALPHACALC_OK;
    /* A root at the very edge has no point below it to confirm it. */
    if (!(at_edge && vanishes_at_eta(moment, edge) &&
          decimal_write(text, q->digits, lowest, lowest))) {
        status = root_digits(&search, q->digits, text);
    }
    mpq_clear(edge);
    mpfr_clears(lowest, highest, (mpfr_ptr)NULL);
    return status > ALPHACALC_OK ? ALPHACALC_INACCURATE : status;
}

static alphacalc_status regime_end(const setting *run, double s, alphacalc_estimate eta_near,
                                   int digits, char *eta)
{
    digits_request q;
    regime moment = {.q = &q, .s = s};
    alphacalc_status status = request_open(&q, run, digits);
    mpq_init(moment.exact_s);
    char buffer[DECIMAL_SIZE];
    decimal_read(moment.exact_s, decimal_format(s, buffer));
    status = status == ALPHACALC_OK ? refine_end(&moment, eta_near, eta) : status;
    mpq_clear(moment.exact_s);
    return request_close(&q, status);
}

const model_digits isotropic_digits = {solve, rate_digits, regime_end};
