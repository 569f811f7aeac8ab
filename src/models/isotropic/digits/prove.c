#include "models/isotropic/digits/prove.h"

#include "models/isotropic/model.h"
#include "precise/chain_minor.h"

/* What would take longer than this is declined. Reading the inputs comes before any estimate, so
 * it has limits of its own. */
#define MOST_SECONDS 1.0
enum { MOST_LEVELS = 50000, MOST_MOVES = 40000 };

/* The time for a term of the expansion, and for each of its bits; as rough as product_seconds. */
#define TERM_SECONDS 5e-8
#define BIT_SECONDS 4e-11

/* h(s) as a polynomial in t. With n = s / 2, S = X + Y and N = b + d - 1,
 *
 *     Z^n = (1 + tX (tS - 2))^n = sum binomial(n, m) binomial(m, i) (-2)^(m-i) t^(m+i) X^m S^i
 *     E X^m S^i = b (b + 2) ... (b + 2m - 2) * (N + 2m) (N + 2m + 2) ... (N + 2m + 2i - 2) */
static void expand_moment(mpz_ptr coefficients, const setting *run, unsigned long n)
{
    mpz_t first, term, factor;
    mpz_inits(first, term, factor, NULL);
    mpz_set_ui(first, 1);
    for (unsigned long m = 0; m <= n; m++) {
        mpz_set(term, first);
        mpz_set_d(factor, run->b + run->d - 1 + 2 * (double)m);
        for (unsigned long i = 0; i <= m; i++) {
            mpz_add(coefficients + m + i, coefficients + m + i, term);
            mpz_mul(term, term, factor);
            mpz_mul_si(term, term, (long)i - (long)m);
            mpz_divexact_ui(term, term, 2 * (i + 1));
            mpz_add_ui(factor, factor, 2);
        }
        mpz_set_d(factor, -2 * (run->b + 2 * (double)m));
        mpz_mul(first, first, factor);
        mpz_mul_ui(first, first, n - m);
        mpz_divexact_ui(first, first, m + 1);
    }
    mpz_clears(first, term, factor, NULL);
}

/* Level j has t = positions[j] / denominator, and h = numerators[j] / unit. */
typedef struct {
    const exact_schedule *exact;
    size_t degree;
    mpz_ptr coefficients, positions, numerators;
    mpz_t denominator, unit;
} exact_moments;

/* Turns the polynomial in t into one in the position, with whole coefficients over `unit`. */
static void rescale(exact_moments *h)
{
    mpz_set_ui(h->unit, 1);
    for (size_t k = h->degree; k-- > 0;) {
        mpz_mul(h->unit, h->unit, h->denominator);
        mpz_mul(h->coefficients + k, h->coefficients + k, h->unit);
    }
}

/* Turns the polynomial into its mean from 0 to the position. */
static void average_from_zero(exact_moments *h)
{
    mpz_t multiple;
    mpz_init(multiple);
    mpz_fac_ui(multiple, h->degree + 1);
    mpz_mul(h->unit, h->unit, multiple);
    for (size_t k = 0; k <= h->degree; k++) {
        mpz_mul(h->coefficients + k, h->coefficients + k, multiple);
        mpz_divexact_ui(h->coefficients + k, h->coefficients + k, k + 1);
    }
    mpz_clear(multiple);
}

static void evaluate_levels(exact_moments *h)
{
    for (size_t j = 0; j < h->exact->levels; j++) {
        for (size_t k = h->degree + 1; k-- > 0;) {
            mpz_mul(h->numerators + j, h->numerators + j, h->positions + j);
            mpz_add(h->numerators + j, h->numerators + j, h->coefficients + k);
        }
    }
}

/* The sign of sum weights[j] (h_j - 1). */
static int compare_mean(exact_moments *h, mpz_srcptr weights)
{
    mpz_t sum;
    mpz_init(sum);
    for (size_t j = 0; j < h->exact->levels; j++) {
        mpz_addmul(sum, weights + j, h->numerators + j);
        mpz_submul(sum, weights + j, h->unit);
    }
    int sign = mpz_sgn(sum);
    mpz_clear(sum);
    return sign;
}

/* Divides numbers that share the denominator `unit` by `divisor`, unless that is NULL. */
static void divide(mpz_ptr numerators, size_t count, mpz_ptr unit, mpq_srcptr divisor)
{
    if (divisor) {
        for (size_t j = 0; j < count; j++) {
            mpz_mul(numerators + j, numerators + j, mpq_denref(divisor));
        }
        mpz_mul(unit, unit, mpq_numref(divisor));
    }
}

/* The sign of prod h_j^weights[j] - bound. Overwrites the numerators. */
static int compare_product(exact_moments *h, mpz_srcptr weights, mpq_srcptr bound)
{
    size_t levels = h->exact->levels;
    mpz_ptr factors = h->numerators;
    unsigned long steps = 0;
    for (size_t j = 0; j < levels; j++) {
        mpz_pow_ui(factors + j, factors + j, mpz_get_ui(weights + j));
        steps += mpz_get_ui(weights + j);
    }
    /* In pairs, so that the factors stay alike in size */
    for (size_t gap = 1; gap < levels; gap *= 2) {
        for (size_t j = 0; j + gap < levels; j += 2 * gap) {
            mpz_mul(factors + j, factors + j, factors + j + gap);
        }
    }
    mpz_pow_ui(h->unit, h->unit, steps);
    divide(factors, 1, h->unit, bound);
    int order = mpz_cmp(factors, h->unit);
    return (order > 0) - (order < 0);
}

/* True if no two levels lie on opposite sides of 1, which settles the sign for any cycle or chain.
 */
static bool levels_agree(const exact_moments *h, int *sign)
{
    bool below = false;
    bool above = false;
    for (size_t j = 0; j < h->exact->levels; j++) {
        int order = mpz_cmp(h->numerators + j, h->unit);
        below |= order < 0;
        above |= order > 0;
    }
    *sign = above - below;
    return !(below && above);
}

/* Divides whole weights by their common factor, and returns their sum. */
static double reduce(mpz_ptr weights, size_t count)
{
    mpz_t common;
    mpz_init(common);
    for (size_t j = 0; j < count; j++) {
        mpz_gcd(common, common, weights + j);
    }
    double total = 0;
    for (size_t j = 0; j < count; j++) {
        mpz_divexact(weights + j, weights + j, common);
        total += mpz_get_d(weights + j);
    }
    mpz_clear(common);
    return total;
}

/* The sign of lambda - 1. Overwrites the positions with the weights. */
static alphacalc_status compare_with_one(int *sign, exact_moments *h, double bits)
{
    const exact_schedule *exact = h->exact;
    mpz_ptr weights = h->positions;
    if (exact->law == LAW_UNIFORM && mpz_cmp(h->positions, h->positions + 1) != 0) {
        /* The integral up to the top, less that up to the bottom */
        mpz_neg(weights, h->positions);
        *sign = compare_mean(h, weights);
        return ALPHACALC_OK;
    }
    if (exact->law != LAW_IID && levels_agree(h, sign)) {
        return ALPHACALC_OK;
    }
    if (exact->law == LAW_CHAIN) {
        return chain_minor_seconds(exact, bits) > MOST_SECONDS
                   ? ALPHACALC_NONE
                   : chain_compare(sign, exact, h->numerators, h->unit, exact->chain.size);
    }
    clear_denominators(weights, h->denominator, exact->weights, exact->levels);
    if (exact->law == LAW_IID) {
        *sign = compare_mean(h, weights);
        return ALPHACALC_OK;
    }
    if (3 * product_seconds(bits * reduce(weights, exact->levels)) > MOST_SECONDS) {
        return ALPHACALC_NONE;
    }
    *sign = compare_product(h, weights, NULL);
    return ALPHACALC_OK;
}

static alphacalc_status compare_whole_cycle(int *sign, exact_moments *h, mpq_srcptr bound,
                                            double bits)
{
    const exact_schedule *exact = h->exact;
    if (3 * product_seconds(bits * mpq_get_d(exact->total_weight)) > MOST_SECONDS) {
        return ALPHACALC_NONE;
    }
    clear_denominators(h->positions, h->denominator, exact->weights, exact->levels);
    *sign = compare_product(h, h->positions, bound);
    return ALPHACALC_OK;
}

static alphacalc_status compare_taboo_rates(int *sign, const exact_moments *h, double bits)
{
    size_t states = h->exact->chain.size;
    bool affordable = (double)states * chain_minor_seconds(h->exact, bits) <= MOST_SECONDS;
    alphacalc_status status = affordable ? ALPHACALC_OK : ALPHACALC_NONE;
    *sign = -1;
    for (size_t avoided = 0; avoided < states && status == ALPHACALC_OK; avoided++) {
        int own = 0;
        status = chain_compare(&own, h->exact, h->numerators, h->unit, avoided);
        *sign = own > *sign ? own : *sign;
    }
    return status;
}

/* Roughly how long the polynomial and its values take, if t has `bits` bits above and below. A term
 * of the expansion is four operations on one long number. Horner's rule multiplies long numbers by
 * one of `bits` bits, which below 2,048 bits costs only a share of as many whole products. */
static double moment_seconds(const exact_schedule *exact, double s, double bits)
{
    double coefficient_bits = s * log2(exact->run->d + exact->run->b + s);
    double expanding = s * s / 8 * (TERM_SECONDS + BIT_SECONDS * coefficient_bits);
    double scaling = s * product_seconds((coefficient_bits + s * bits) / 2);
    return expanding + scaling +
           (double)exact->levels * s * s * product_seconds(bits) / 2 * fmin(1, 0.03 + bits / 2048);
}

static alphacalc_status compare_moments(int *sign, exact_moments *h, exact_quantity what,
                                        mpq_srcptr bound)
{
    const exact_schedule *exact = h->exact;
    clear_denominators(h->positions, h->denominator, exact->steps, exact->levels);
    size_t t_bits = mpz_sizeinbase(h->denominator, 2);
    for (size_t j = 0; j < exact->levels; j++) {
        t_bits = (size_t)most((long)t_bits, (long)mpz_sizeinbase(h->positions + j, 2));
    }
    if (moment_seconds(exact, (double)h->degree, (double)t_bits) > MOST_SECONDS) {
        return ALPHACALC_NONE;
    }
    expand_moment(h->coefficients, exact->run, h->degree / 2);
    rescale(h);
    if (exact->law == LAW_UNIFORM && mpz_cmp(h->positions, h->positions + 1) != 0) {
        average_from_zero(h);
    }
    evaluate_levels(h);
    long bits = (long)mpz_sizeinbase(h->unit, 2);
    for (size_t j = 0; j < exact->levels; j++) {
        bits = most(bits, (long)mpz_sizeinbase(h->numerators + j, 2));
    }
    if (what == EXACT_CYCLE) {
        return compare_whole_cycle(sign, h, bound, (double)bits);
    }
    divide(h->numerators, exact->levels, h->unit, bound);
    return what == EXACT_TABOO ? compare_taboo_rates(sign, h, (double)bits)
                               : compare_with_one(sign, h, (double)bits);
}

alphacalc_status exact_compare(int *sign, const exact_schedule *exact, exact_quantity what,
                               double s, mpq_srcptr bound)
{
    if (exact->rounded || !(s > 0) || fmod(s, 2) != 0 ||
        moment_seconds(exact, s, 1) > MOST_SECONDS) {
        return ALPHACALC_NONE;
    }
    size_t degree = (size_t)s;
    size_t count = degree + 1 + 2 * exact->levels;
    mpz_ptr integers = integers_new(count);
    if (!integers) {
        return ALPHACALC_NO_MEMORY;
    }
    exact_moments h = {.exact = exact,
                       .degree = degree,
                       .coefficients = integers + 2 * exact->levels,
                       .positions = integers,
                       .numerators = integers + exact->levels};
    mpz_inits(h.denominator, h.unit, NULL);
    alphacalc_status status = compare_moments(sign, &h, what, bound);
    mpz_clears(h.denominator, h.unit, NULL);
    integers_free(integers, count);
    return status;
}

alphacalc_status isotropic_decayed_schedule(exact_schedule *exact, mpq_ptr drag, const setting *run,
                                            mpq_srcptr eta)
{
    mpq_t scale, mu, variance_end;
    mpq_inits(scale, mu, variance_end, NULL);
    mpq_set_ui(scale, 1, 1);
    bool read = exact_option(scale, run, OPTION_SIGMA, 0) &&
                exact_option(drag, run, OPTION_WEIGHT_DECAY, 0);
    mpq_mul(scale, scale, scale);
    multiply_by(scale, run->sgd.loss_scale, run->b);
    mpq_div(drag, drag, scale);

    /* h(2) = 1 at t = 2 mu / (mu^2 + b (d + 1)), where mu = b + drag. */
    mpq_set_d(mu, run->b);
    mpq_add(mu, mu, drag);
    mpq_set_d(variance_end, run->b);
    multiply_by(variance_end, run->d + 1, 1);
    mpq_div(variance_end, variance_end, mu);
    mpq_add(variance_end, variance_end, mu);
    mpq_mul(variance_end, variance_end, scale);
    mpq_inv(variance_end, variance_end);
    multiply_by(variance_end, 2, 1);

    alphacalc_status status = exact_schedule_build(exact, run, variance_end, eta);
    if (status == ALPHACALC_OK) {
        exact_schedule_scale(exact, scale);
    }
    mpq_clears(scale, mu, variance_end, NULL);
    return read ? status : ALPHACALC_BAD_INPUT;
}

alphacalc_status isotropic_schedule(exact_schedule *exact, const setting *run, mpq_srcptr eta)
{
    mpq_t drag;
    mpq_init(drag);
    alphacalc_status status = isotropic_decayed_schedule(exact, drag, run, eta);
    mpq_clear(drag);
    return status;
}

alphacalc_status isotropic_prove(const setting *run, int s, int *sign)
{
    const chain *moves = &run->plan.moves;
    alphacalc_status status = ALPHACALC_NONE;
    if (run->levels <= MOST_LEVELS && moves->states * moves->bandwidth <= MOST_MOVES) {
        real_scope scope = real_scope_open();
        exact_schedule exact;
        status = isotropic_schedule(&exact, run, NULL);
        if (status == ALPHACALC_OK) {
            status = exact_compare(sign, &exact, EXACT_RATE, s, NULL);
        }
        exact_schedule_free(&exact);
        real_scope_close(scope);
    }
    if (status == ALPHACALC_NONE) {
        return context_say(run->caller, status,
                           "the numbers in a proof at s = %d would be too large", s);
    }
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(run->caller) : status;
}
