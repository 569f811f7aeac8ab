#include "models/isotropic/digits/schedule_growth.h"

#include "models/isotropic/digits/step_growth.h"
#include "precise/chain_root.h"

#include <stdlib.h>

static alphacalc_status update(level_growths *levels, mpfr_srcptr s, long bits)
{
    const exact_schedule *exact = levels->exact;
    bool flat = binary_order(s) <= flat_order(bits);
    if (flat && levels->flat_bits >= most(bits, 1)) {
        return ALPHACALC_OK;
    }
    free(levels->growths);
    levels->growths = reals_new(exact->levels, growth_precision(bits));
    levels->flat_bits = 0;
    if (!levels->growths) {
        return ALPHACALC_NO_MEMORY;
    }
    alphacalc_status status =
        step_growths(levels->growths, exact->run, exact->steps, exact->levels, s, bits + 2);
    levels->flat_bits = flat && status == ALPHACALC_OK ? bits : 0;
    return status;
}

static void weighted_mean(mpfr_ptr mean, const exact_schedule *exact, mpfr_srcptr values)
{
    mpfr_t term;
    mpfr_init2(term, mpfr_get_prec(mean));
    mpfr_set_zero(mean, 1);
    for (size_t j = 0; j < exact->levels; j++) {
        mpfr_mul_q(term, values + j, exact->weights + j, NEAR);
        mpfr_add(mean, mean, term, NEAR);
    }
    mpfr_div_q(mean, mean, exact->total_weight, NEAR);
    mpfr_clear(term);
}

static alphacalc_status chain_rho(mpfr_ptr rho, const level_growths *levels)
{
    const exact_schedule *exact = levels->exact;
    mpfr_ptr shares = reals_new(exact->chain.size, mpfr_get_prec(rho));
    alphacalc_status status = shares ? chain_shares(shares, exact) : ALPHACALC_NO_MEMORY;
    mpfr_set_zero(rho, 1);
    for (size_t i = 0; i < exact->chain.size && status == ALPHACALC_OK; i++) {
        mpfr_fma(rho, shares + i, levels->growths + level_of_state(exact, i), rho, NEAR);
    }
    free(shares);
    return status;
}

/* h = exp(s (growth + side 2^-bits)) for each level, to be freed. NULL if memory runs out. */
static mpfr_ptr moments_of(const level_growths *levels, mpfr_srcptr s, long bits, long side)
{
    size_t count = levels->exact->levels;
    mpfr_ptr h = reals_new(count, growth_precision(bits) + labs(binary_order(s)));
    for (size_t j = 0; h && j < count; j++) {
        mpfr_set_si_2exp(h + j, side, -bits, NEAR);
        mpfr_add(h + j, h + j, levels->growths + j, NEAR);
        mpfr_mul(h + j, h + j, s, NEAR);
        mpfr_exp(h + j, h + j, NEAR);
    }
    return h;
}

/* For the laws whose lambda is not a product. */
static alphacalc_status mixed_growth(mpfr_ptr growth, const level_growths *levels, mpfr_srcptr s,
                                     long bits)
{
    mpfr_ptr h = moments_of(levels, s, bits, 0);
    if (!h) {
        return ALPHACALC_NO_MEMORY;
    }
    mpfr_t rate;
    mpfr_init2(rate, mpfr_get_prec(h));
    alphacalc_status status = ALPHACALC_OK;
    if (levels->exact->law == LAW_CHAIN) {
        status = chain_root(rate, levels->exact, h, most(8, bits + 3 - binary_order(s)));
    } else {
        weighted_mean(rate, levels->exact, h);
    }
    mpfr_log(rate, rate, NEAR);
    mpfr_div(growth, rate, s, NEAR);
    mpfr_clear(rate);
    free(h);
    return status;
}

alphacalc_status schedule_growth(mpfr_ptr growth, level_growths *levels, mpfr_srcptr s, long bits)
{
    const exact_schedule *exact = levels->exact;
    bool flat = binary_order(s) <= flat_order(bits);
    if (exact->law == LAW_UNIFORM) {
        MPFR_DECL_INIT(small, 2);
        mpfr_set_ui_2exp(small, 1, flat_order(bits), NEAR);
        return uniform_growth(growth, exact, flat ? small : s, bits);
    }
    alphacalc_status status = update(levels, s, bits);
    if (status != ALPHACALC_OK) {
        return status;
    }
    /* A chain that mixes slowly enough departs from its rho at any s > 0. */
    if (exact->law == LAW_CHAIN) {
        return mpfr_zero_p(s) ? chain_rho(growth, levels) : mixed_growth(growth, levels, s, bits);
    }
    if (exact->law == LAW_IID && !flat) {
        return mixed_growth(growth, levels, s, bits);
    }
    weighted_mean(growth, exact, levels->growths);
    return ALPHACALC_OK;
}

/* h^(r) rises with every h, so the ends of their intervals bound it. */
alphacalc_status schedule_regeneration(mpfr_ptr low, mpfr_ptr high, const level_growths *levels,
                                       mpfr_srcptr s, long bits)
{
    alphacalc_status status = ALPHACALC_OK;
    for (long side = -1; side <= 1 && status == ALPHACALC_OK; side += 2) {
        mpfr_ptr h = moments_of(levels, s, bits, side);
        status =
            h ? chain_regeneration(side < 0 ? low : high, levels->exact, h) : ALPHACALC_NO_MEMORY;
        free(h);
    }
    return status;
}
