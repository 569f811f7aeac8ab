#include "precise/exact_schedule.h"

#include "model/setting.h"
#include "precise/chain_minor.h"
#include "precise/chain_root.h"
#include "precise/decimal.h"

#include <stdlib.h>

enum { ROUNDED_BITS = MOST_BITS + 2 * GUARD_BITS };

/* The exact shares of a chain are worth this many seconds. Beyond that, they are rounded. */
#define SHARES_SECONDS 0.2

bool exact_option(mpq_ptr value, const setting *run, option_id id, size_t index)
{
    char buffer[DECIMAL_SIZE];
    if (!run->options[id].given ||
        decimal_read(value, option_decimal(&run->options[id], index, buffer))) {
        return true;
    }
    context_say(run->caller, ALPHACALC_BAD_INPUT,
                "to be read exactly, --%s takes at most 1,000 digits on either side of the point",
                option_flag(id));
    return false;
}

static bool reject_rounded(const setting *run, const char *fault)
{
    context_say(run->caller, ALPHACALC_BAD_INPUT, "read exactly, %s", fault);
    return false;
}

/* ---- The chain ---- */

static bool fill_ring(exact_schedule *exact)
{
    for (size_t i = 0; i < exact->chain.size; i++) {
        ring_moves next = ring_moves_from(i, exact->chain.size);
        mpq_ptr onward = move_of(exact, i, next.onward);
        mpq_set_ui(onward, 1, 1);
        if (next.is_end) {
            continue;
        }
        if (!exact_option(onward, exact->run, OPTION_P, 0)) {
            return false;
        }
        mpq_ptr otherwise = move_of(exact, i, next.otherwise);
        mpq_set_ui(otherwise, 1, 1);
        mpq_sub(otherwise, otherwise, onward);
        if (mpq_sgn(otherwise) < 0) {
            return reject_rounded(exact->run, "--p is above 1");
        }
    }
    return true;
}

static bool fill_matrix(exact_schedule *exact)
{
    banded shape = exact->chain;
    mpq_t sum;
    mpq_init(sum);
    bool read = true;
    for (size_t i = 0; i < shape.size && read; i++) {
        mpq_set_ui(sum, 0, 1);
        for (size_t j = banded_begin(shape, i); j < banded_end(shape, i) && read; j++) {
            read = exact_option(move_of(exact, i, j), exact->run, OPTION_TRANSITIONS,
                                i * shape.size + j);
            mpq_add(sum, sum, move_of(exact, i, j));
        }
        for (size_t j = banded_begin(shape, i); j < banded_end(shape, i) && read; j++) {
            mpq_div(move_of(exact, i, j), move_of(exact, i, j), sum);
        }
    }
    mpq_clear(sum);
    return read;
}

static alphacalc_status build_chain(exact_schedule *exact)
{
    const chain *moves = &exact->run->plan.moves;
    exact->ring = !exact->run->options[OPTION_TRANSITIONS].given;
    exact->chain = (banded){moves->states, exact->ring ? 2 : moves->bandwidth};
    exact->moves = rationals_new(banded_entries(exact->chain));
    if (!exact->moves) {
        return ALPHACALC_NO_MEMORY;
    }
    return (exact->ring ? fill_ring(exact) : fill_matrix(exact)) ? ALPHACALC_OK
                                                                 : ALPHACALC_BAD_INPUT;
}

/* Weighs each level by its long-run share, up to a common factor. */
static alphacalc_status weigh_by_shares(exact_schedule *exact)
{
    size_t states = exact->chain.size;
    exact->rounded = (double)states * chain_minor_seconds(exact, 1) > SHARES_SECONDS;
    mpfr_ptr shares = reals_new(states, ROUNDED_BITS);
    alphacalc_status status = !shares          ? ALPHACALC_NO_MEMORY
                              : exact->rounded ? chain_shares(shares, exact)
                                               : ALPHACALC_OK;
    mpq_t share;
    mpq_init(share);
    for (size_t i = 0; i < states && status == ALPHACALC_OK; i++) {
        if (exact->rounded) {
            mpfr_get_q(share, shares + i);
        } else {
            status = chain_odds(mpq_numref(share), exact, i);
        }
        mpq_ptr weight = exact->weights + level_of_state(exact, i);
        mpq_add(weight, weight, share);
    }
    mpq_clear(share);
    free(shares);
    return status;
}

/* ---- The stepsizes ---- */

static void add_up_weights(exact_schedule *exact)
{
    for (size_t j = 0; j < exact->levels; j++) {
        mpq_add(exact->total_weight, exact->total_weight, exact->weights + j);
    }
}

void exact_schedule_scale(exact_schedule *exact, mpq_srcptr factor)
{
    for (size_t j = 0; j < exact->levels; j++) {
        mpq_mul(exact->steps + j, exact->steps + j, factor);
    }
}

static void scale_to_mean(exact_schedule *exact, mpq_srcptr eta)
{
    mpq_t sum, factor;
    mpq_inits(sum, factor, NULL);
    for (size_t j = 0; j < exact->levels; j++) {
        mpq_mul(factor, exact->weights + j, exact->steps + j);
        mpq_add(sum, sum, factor);
    }
    mpq_mul(factor, eta, exact->total_weight);
    mpq_div(factor, factor, sum);
    exact_schedule_scale(exact, factor);
    mpq_clears(sum, factor, NULL);
}

/* `eta` is NULL to leave the list as it is. */
static alphacalc_status build_list(exact_schedule *exact, mpq_srcptr eta)
{
    const setting *run = exact->run;
    for (size_t j = 0; j < exact->levels; j++) {
        mpq_set_ui(exact->weights + j, exact->law != LAW_CHAIN, 1);
        if (!exact_option(exact->steps + j, run, OPTION_STEPS, j) ||
            !exact_option(exact->weights + j, run, OPTION_WEIGHTS, j) ||
            !exact_option(exact->weights + j, run, OPTION_DURATIONS, j)) {
            return ALPHACALC_BAD_INPUT;
        }
    }
    alphacalc_status status =
        eta && exact->law == LAW_CHAIN ? weigh_by_shares(exact) : ALPHACALC_OK;
    add_up_weights(exact);
    if (eta && status == ALPHACALC_OK) {
        scale_to_mean(exact, eta);
    }
    return status;
}

/* How far level j is from the bottom of the grid, which has width 2. On a cosine that is
 * 1 - cos(pi j / last), rational only if the angle is a multiple of pi / 2 or pi / 3. */
static void place_on_grid(exact_schedule *exact, mpq_ptr place, size_t j)
{
    size_t last = exact->levels - 1;
    if (exact->run->kind != SCHEDULE_COSINE || 2 * j % last == 0) {
        mpq_set_ui(place, 2 * j, last);
    } else if (3 * j % last == 0) {
        mpq_set_ui(place, 3 * j == last ? 1 : 3, 2);
    } else {
        mpfr_t angle;
        mpfr_init2(angle, ROUNDED_BITS);
        mpfr_const_pi(angle, NEAR);
        mpfr_mul_ui(angle, angle, j, NEAR);
        mpfr_div_ui(angle, angle, last, NEAR);
        mpfr_cos(angle, angle, NEAR);
        mpfr_ui_sub(angle, 1, angle, NEAR);
        mpfr_get_q(place, angle);
        mpfr_clear(angle);
        exact->rounded = true;
    }
    mpq_canonicalize(place);
}

static bool build_grid(exact_schedule *exact, mpq_srcptr eta)
{
    const setting *run = exact->run;
    mpq_t range, bottom;
    mpq_inits(range, bottom, NULL);
    mpq_set(range, eta);
    multiply_by(range, 1, DEFAULT_RANGE_DIVISOR);
    bool read = exact_option(range, run, OPTION_RANGE, 0);
    if (run->options[OPTION_RANGE].given) {
        mpq_set(exact->lowest_eta, range);
    }
    mpq_sub(bottom, eta, range);
    for (size_t j = 0; j < exact->levels; j++) {
        mpq_set(exact->steps + j, exact->levels > 1 ? bottom : eta);
        if (j > 0 && mpq_sgn(range) > 0) {
            place_on_grid(exact, exact->steps + j, j);
            mpq_mul(exact->steps + j, exact->steps + j, range);
            mpq_add(exact->steps + j, exact->steps + j, bottom);
        }
        /* A cycle passes the inner levels twice. */
        mpq_set_ui(exact->weights + j, j == 0 || j == exact->levels - 1 ? 1 : 2, 1);
    }
    add_up_weights(exact);
    bool negative = mpq_sgn(bottom) < 0;
    mpq_clears(range, bottom, NULL);
    return read && (!negative || reject_rounded(run, "--range is above --eta"));
}

static alphacalc_status build_levels(exact_schedule *exact, mpq_srcptr variance_end,
                                     mpq_srcptr replacement)
{
    const setting *run = exact->run;
    mpq_t eta;
    mpq_init(eta);
    mpq_set(eta, variance_end);
    multiply_by(eta, DEFAULT_ETA_TENTHS, 10);
    bool read = exact_option(eta, run, OPTION_ETA, 0);
    if (replacement) {
        mpq_set(eta, replacement);
    }
    alphacalc_status status = ALPHACALC_BAD_INPUT;
    if (read && run->options[OPTION_STEPS].given) {
        status = build_list(exact, replacement || run->options[OPTION_ETA].given ? eta : NULL);
    } else if (read && build_grid(exact, eta)) {
        status = ALPHACALC_OK;
    }
    mpq_clear(eta);
    return status;
}

alphacalc_status exact_schedule_build(exact_schedule *exact, const setting *run,
                                      mpq_srcptr variance_end, mpq_srcptr eta)
{
    size_t levels = run->kind == SCHEDULE_CONSTANT ? 1 : run->levels;
    *exact = (exact_schedule){.run = run,
                              .law = run->plan.law,
                              .levels = levels,
                              .steps = rationals_new(levels),
                              .weights = rationals_new(levels)};
    mpq_inits(exact->total_weight, exact->lowest_eta, NULL);
    if (run->plan.stride > 0) {
        return context_say(run->caller, ALPHACALC_NONE, "a walk has no exact form");
    }
    alphacalc_status status = exact->steps && exact->weights ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
    if (status == ALPHACALC_OK && exact->law == LAW_CHAIN) {
        status = build_chain(exact);
    }
    if (status == ALPHACALC_OK) {
        status = build_levels(exact, variance_end, eta);
    }
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(run->caller) : status;
}

void exact_schedule_free(exact_schedule *exact)
{
    rationals_free(exact->steps, exact->levels);
    rationals_free(exact->weights, exact->levels);
    rationals_free(exact->moves, banded_entries(exact->chain));
    mpq_clears(exact->total_weight, exact->lowest_eta, NULL);
}
