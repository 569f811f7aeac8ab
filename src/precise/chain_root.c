#include "precise/chain_root.h"

#include "model/setting.h"

#include <stdlib.h>

typedef struct {
    banded shape;
    mpfr_ptr weighted; /* A = P diag(h) */
    mpfr_ptr factors;  /* of x I - A, with the signs off the diagonal reversed */
    mpfr_ptr vector, solution;
    mpfr_ptr product;
} linear_system;

static mpfr_ptr entry(const linear_system *system, mpfr_ptr matrix, size_t row, size_t column)
{
    return matrix + banded_index(system->shape, row, column);
}

/* `h` is NULL for all ones. False if memory runs out; else release by free(system->weighted). */
static bool open_system(linear_system *system, const exact_schedule *exact, mpfr_srcptr h,
                        mpfr_prec_t precision)
{
    banded shape = exact->chain;
    size_t entries = banded_entries(shape);
    mpfr_ptr reals = reals_new(2 * entries + 2 * shape.size + 1, precision);
    if (!reals) {
        return false;
    }
    mpfr_ptr vectors = reals + 2 * entries;
    *system = (linear_system){
        shape, reals, reals + entries, vectors, vectors + shape.size, vectors + 2 * shape.size};
    for (size_t i = 0; i < shape.size; i++) {
        mpfr_set_ui(system->vector + i, 1, NEAR);
        for (size_t j = banded_begin(shape, i); j < banded_end(shape, i); j++) {
            mpfr_mul_q(entry(system, reals, i, j),
                       h ? h + level_of_state(exact, j) : system->vector + i, move_of(exact, i, j),
                       NEAR);
        }
    }
    return true;
}

static void add_product(const linear_system *system, mpfr_ptr sum, mpfr_srcptr x, mpfr_srcptr y)
{
    mpfr_mul(system->product, x, y, NEAR);
    mpfr_add(sum, sum, system->product, NEAR);
}

static void load(linear_system *system)
{
    for (size_t i = 0; i < banded_entries(system->shape); i++) {
        mpfr_set(system->factors + i, system->weighted + i, NEAR);
    }
}

/* Folds the paths through state k into the later states. Its pivot is on the diagonal. */
static void eliminate(linear_system *system, size_t k)
{
    mpfr_ptr m = system->factors;
    size_t end = banded_end(system->shape, k);
    for (size_t i = k + 1; i < end; i++) {
        mpfr_ptr multiplier = entry(system, m, i, k);
        mpfr_div(multiplier, multiplier, entry(system, m, k, k), NEAR);
        for (size_t j = k + 1; j < end && !mpfr_zero_p(multiplier); j++) {
            add_product(system, entry(system, m, i, j), multiplier, entry(system, m, k, j));
        }
    }
}

/* Factors x I - A. Every pivot is positive exactly when x exceeds the Perron root. */
static bool factor(linear_system *system, mpfr_srcptr x)
{
    for (size_t k = 0; k < system->shape.size; k++) {
        mpfr_ptr pivot = entry(system, system->factors, k, k);
        mpfr_sub(pivot, x, pivot, NEAR);
        if (mpfr_sgn(pivot) <= 0) {
            return false;
        }
        eliminate(system, k);
    }
    return true;
}

/* (x I - A) solution = vector. It only adds, so every entry keeps its relative accuracy. */
static void solve(linear_system *system)
{
    banded shape = system->shape;
    mpfr_ptr x = system->solution;
    for (size_t i = 0; i < shape.size; i++) {
        mpfr_set(x + i, system->vector + i, NEAR);
        for (size_t j = banded_begin(shape, i); j < i; j++) {
            add_product(system, x + i, entry(system, system->factors, i, j), x + j);
        }
    }
    for (size_t i = shape.size; i-- > 0;) {
        for (size_t j = i + 1; j < banded_end(shape, i); j++) {
            add_product(system, x + i, entry(system, system->factors, i, j), x + j);
        }
        mpfr_div(x + i, x + i, entry(system, system->factors, i, i), NEAR);
    }
}

/* Grassmann, Taksar and Heyman: a pivot of I - P is the sum of the rest of its row. */
alphacalc_status chain_shares(mpfr_ptr shares, const exact_schedule *exact)
{
    linear_system system;
    if (!open_system(&system, exact, NULL, mpfr_get_prec(shares))) {
        return ALPHACALC_NO_MEMORY;
    }
    size_t last = system.shape.size - 1;
    load(&system);
    for (size_t k = 0; k < last; k++) {
        mpfr_ptr pivot = entry(&system, system.factors, k, k);
        mpfr_set_zero(pivot, 1);
        for (size_t j = k + 1; j < banded_end(system.shape, k); j++) {
            mpfr_add(pivot, pivot, entry(&system, system.factors, k, j), NEAR);
        }
        eliminate(&system, k);
    }
    mpfr_ptr total = system.vector;
    mpfr_set_ui(shares + last, 1, NEAR);
    for (size_t k = last; k-- > 0;) {
        mpfr_set_zero(shares + k, 1);
        for (size_t i = k + 1; i < banded_end(system.shape, k); i++) {
            add_product(&system, shares + k, shares + i, entry(&system, system.factors, i, k));
        }
        mpfr_add(total, total, shares + k, NEAR);
    }
    for (size_t k = 0; k <= last; k++) {
        mpfr_div(shares + k, shares + k, total, NEAR);
    }
    free(system.weighted);
    return ALPHACALC_OK;
}

/* Collatz and Wielandt: the root lies between the least and greatest of (Av)_i / v_i. */
static void narrow(linear_system *system, mpfr_ptr low, mpfr_ptr high)
{
    banded shape = system->shape;
    mpfr_ptr ratios = system->solution;
    mpfr_srcptr smallest = ratios;
    mpfr_srcptr largest = ratios;
    for (size_t i = 0; i < shape.size; i++) {
        mpfr_set_zero(ratios + i, 1);
        for (size_t j = banded_begin(shape, i); j < banded_end(shape, i); j++) {
            add_product(system, ratios + i, entry(system, system->weighted, i, j),
                        system->vector + j);
        }
        mpfr_div(ratios + i, ratios + i, system->vector + i, NEAR);
        smallest = mpfr_less_p(ratios + i, smallest) ? ratios + i : smallest;
        largest = mpfr_greater_p(ratios + i, largest) ? ratios + i : largest;
    }
    mpfr_max(low, low, smallest, NEAR);
    mpfr_min(high, high, largest, NEAR);
}

/* A step of inverse iteration with the shift x, if x lies above the root. */
static bool try_shift(linear_system *system, mpfr_srcptr x, mpfr_ptr low, mpfr_ptr high)
{
    load(system);
    if (!factor(system, x)) {
        mpfr_set(low, x, NEAR);
        return false;
    }
    mpfr_set(high, x, NEAR);
    solve(system);
    for (size_t i = 0; i < system->shape.size; i++) {
        mpfr_div(system->vector + i, system->solution + i, system->solution, NEAR);
    }
    narrow(system, low, high);
    return true;
}

/* Bisection, which always converges, drives inverse iteration, which usually does so fast. */
alphacalc_status chain_root(mpfr_ptr root, const exact_schedule *exact, mpfr_srcptr h, long bits)
{
    linear_system system;
    if (!open_system(&system, exact, h, bits + GUARD_BITS)) {
        return ALPHACALC_NO_MEMORY;
    }
    mpfr_t low, high, x;
    mpfr_inits2(bits + GUARD_BITS, low, high, x, (mpfr_ptr)NULL);
    mpfr_set_zero(low, 1);
    mpfr_set_inf(high, 1);
    narrow(&system, low, high);
    for (bool was_above = true; mpfr_regular_p(low) && mpfr_regular_p(high);) {
        mpfr_sub(x, high, low, NEAR);
        if (mpfr_sgn(x) <= 0 || binary_order(x) < binary_order(low) - bits - 1) {
            break;
        }
        if (was_above) {
            mpfr_mul(x, low, high, NEAR);
            mpfr_sqrt(x, x, NEAR);
        } else {
            mpfr_div_2si(x, high, bits + 3, NEAR);
            mpfr_sub(x, high, x, NEAR);
        }
        was_above = try_shift(&system, x, low, high);
    }
    mpfr_set(root, high, NEAR);
    bool found = mpfr_regular_p(low) && mpfr_regular_p(high);
    mpfr_clears(low, high, x, (mpfr_ptr)NULL);
    free(system.weighted);
    return found ? ALPHACALC_OK : ALPHACALC_INACCURATE;
}

/* E prod h from each state until `home` is entered: solves x = A' x + a, where a is the column of
 * A for `home`, and A' is A without it. False if the sum over paths diverges. */
static bool sum_paths_to(linear_system *system, size_t home, mpfr_srcptr one)
{
    load(system);
    for (size_t i = 0; i < system->shape.size; i++) {
        mpfr_set_zero(system->vector + i, 1);
    }
    for (size_t i = banded_begin(system->shape, home); i < banded_end(system->shape, home); i++) {
        mpfr_swap(system->vector + i, entry(system, system->factors, i, home));
    }
    if (!factor(system, one)) {
        return false;
    }
    solve(system);
    return true;
}

alphacalc_status chain_regeneration(mpfr_ptr result, const exact_schedule *exact, mpfr_srcptr h)
{
    size_t states = exact->chain.size;
    mpfr_ptr shares = reals_new(states, mpfr_get_prec(h));
    linear_system system;
    if (!shares || chain_shares(shares, exact) != ALPHACALC_OK ||
        !open_system(&system, exact, h, mpfr_get_prec(h))) {
        free(shares);
        return ALPHACALC_NO_MEMORY;
    }
    MPFR_DECL_INIT(one, 2);
    mpfr_set_ui(one, 1, NEAR);
    mpfr_set_zero(result, 1);
    for (size_t home = 0;
         home < states && !mpfr_inf_p(result) && !context_is_stopped(exact->run->caller); home++) {
        context_progress(exact->run->caller, (double)home / (double)states);
        if (sum_paths_to(&system, home, one)) {
            add_product(&system, result, shares + home, system.solution + home);
        } else {
            mpfr_set_inf(result, 1);
        }
    }
    free(system.weighted);
    free(shares);
    return ALPHACALC_OK;
}
