#include "precise/ball_rate.h"

#include "precise/chain_root.h"

#include <stdlib.h>

/* Balls grow along an elimination, so the precision is doubled up to this many times. */
enum { MOST_DOUBLINGS = 5 };

/* The weighted mean of h for independent draws, and of log h for a cycle. */
static void log_mean(arb_ptr log_rate, const exact_schedule *exact, arb_srcptr h, long precision)
{
    arb_t weight, term;
    arb_init(weight);
    arb_init(term);
    arb_zero(log_rate);
    for (size_t j = 0; j < exact->levels; j++) {
        (exact->law == LAW_CYCLE ? arb_log : arb_set_round)(term, h + j, precision);
        ball_set_rational(weight, exact->weights + j, precision);
        arb_addmul(log_rate, weight, term, precision);
    }
    ball_set_rational(weight, exact->total_weight, precision);
    arb_div(log_rate, log_rate, weight, precision);
    if (exact->law != LAW_CYCLE) {
        arb_log(log_rate, log_rate, precision);
    }
    arb_clear(weight);
    arb_clear(term);
}

/* The sign of x less the Perron root of P diag(h), or 0 if the precision does not tell. x is above
 * it exactly when every pivot of x I - P diag(h) is positive (Berman and Plemmons, Thm. 6.2.3). */
static int side_of_root(arb_srcptr x, const exact_schedule *exact, mpfr_srcptr h, long precision)
{
    banded shape = exact->chain;
    slong count = (slong)banded_entries(shape);
    arb_ptr cells = _arb_vec_init(count);
    arb_t factor;
    arb_init(factor);
    for (size_t i = 0; i < shape.size; i++) {
        for (size_t j = banded_begin(shape, i); j < banded_end(shape, i); j++) {
            arb_ptr cell = cells + banded_index(shape, i, j);
            arf_set_mpfr(arb_midref(factor), h + level_of_state(exact, j));
            ball_set_rational(cell, move_of(exact, i, j), precision);
            arb_mul(cell, cell, factor, precision);
            arb_neg(cell, cell);
        }
        arb_ptr diagonal = cells + banded_index(shape, i, i);
        arb_add(diagonal, diagonal, x, precision);
    }
    int side = 1;
    for (size_t k = 0; k < shape.size && side > 0; k++) {
        arb_srcptr pivot = cells + banded_index(shape, k, k);
        side = arb_is_positive(pivot) - arb_is_negative(pivot);
        for (size_t i = k + 1; i < banded_end(shape, k) && side > 0; i++) {
            arb_div(factor, cells + banded_index(shape, i, k), pivot, precision);
            for (size_t j = k + 1; j < banded_end(shape, k); j++) {
                arb_submul(cells + banded_index(shape, i, j), factor,
                           cells + banded_index(shape, k, j), precision);
            }
        }
    }
    arb_clear(factor);
    _arb_vec_clear(cells, count);
    return side;
}

/* A number that is proved to lie on that `side` of the root, or an infinite ball. The root rises
 * with every h, so their ends on that side serve. MPFR's root only says where to look. */
static alphacalc_status bound_root(arb_ptr bound, const exact_schedule *exact, arb_srcptr h,
                                   long bits, int side)
{
    long precision = growth_precision(bits);
    mpfr_ptr ends = reals_new(exact->levels + 2, precision);
    if (!ends) {
        return ALPHACALC_NO_MEMORY;
    }
    mpfr_ptr root = ends + exact->levels;
    mpfr_ptr unused = root + 1;
    for (size_t j = 0; j < exact->levels; j++) {
        arb_get_interval_mpfr(side < 0 ? ends + j : unused, side < 0 ? unused : ends + j, h + j);
    }
    alphacalc_status status = chain_root(root, exact, ends, bits + 2);
    int found = 0;
    if (status == ALPHACALC_OK) {
        mpfr_mul_2si(unused, root, -bits, NEAR);
        (side < 0 ? mpfr_sub : mpfr_add)(root, root, unused, NEAR);
        arb_zero(bound);
        arf_set_mpfr(arb_midref(bound), root);
        for (int i = 0; i <= MOST_DOUBLINGS && !found; i++) {
            found = side_of_root(bound, exact, ends, precision << i);
        }
    }
    if (found != side) {
        arb_zero_pm_inf(bound);
    }
    free(ends);
    return status == ALPHACALC_NO_MEMORY ? status : ALPHACALC_OK;
}

alphacalc_status ball_log_rate(arb_ptr log_rate, const exact_schedule *exact, arb_srcptr h,
                               long bits)
{
    long precision = growth_precision(bits);
    if (exact->law != LAW_CHAIN) {
        log_mean(log_rate, exact, h, precision);
        return ALPHACALC_OK;
    }
    arb_t high;
    arb_init(high);
    alphacalc_status status = bound_root(log_rate, exact, h, bits, -1);
    status = status == ALPHACALC_OK ? bound_root(high, exact, h, bits, 1) : status;
    arb_log(log_rate, log_rate, precision);
    arb_log(high, high, precision);
    arb_union(log_rate, log_rate, high, precision);
    arb_clear(high);
    return status;
}
