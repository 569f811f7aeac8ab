#include "models/isotropic/digits/exact_plan.h"

#include "model/setting.h"
#include "models/isotropic/digits/chain_growth.h"
#include "precise/chain_minor.h"
#include "precise/decimal.h"

#include <stdlib.h>

enum { ROUNDED_BITS = MOST_BITS + 2 * GUARD_BITS };

/* The exact shares of a chain are worth this many seconds. Beyond that, they are rounded. */
#define SHARES_SECONDS 0.2

/* Leaves `value` as it is if the option was not given. */
static bool read_given(mpq_ptr value, const setting *run, option_id id, size_t index)
{
    char buffer[DECIMAL_SIZE];
    if (!run->options[id].given ||
        decimal_read(value, option_decimal(&run->options[id], index, buffer))) {
        return true;
    }
    context_say(run->caller, ALPHACALC_BAD_INPUT,
                "to be read exactly, --%s takes at most 1,000 digits on either side of the point",
                option_specs[id].name);
    return false;
}

static bool reject_rounded(const setting *run, const char *fault)
{
    context_say(run->caller, ALPHACALC_BAD_INPUT, "read exactly, %s", fault);
    return false;
}

static void multiply_by(mpq_ptr value, double numerator, double denominator)
{
    mpq_t factor;
    mpq_init(factor);
    mpz_set_d(mpq_numref(factor), numerator);
    mpz_set_d(mpq_denref(factor), denominator);
    mpq_canonicalize(factor);
    mpq_mul(value, value, factor);
    mpq_clear(factor);
}

/* ---- The chain ---- */

static size_t ring_state(size_t position, size_t states)
{
    position %= states;
    return position > 0 && 2 * position <= states ? 2 * position - 1
                                                  : 2 * ((states - position) % states);
}

static bool fill_ring(exact_plan *plan)
{
    size_t states = plan->chain.size;
    for (size_t position = 0; position < states; position++) {
        size_t from = ring_state(position, states);
        mpq_ptr forward = move_of(plan, from, ring_state(position + 1, states));
        if (states > 2 && 2 * position % states == 0) {
            mpq_set_ui(forward, 1, 1);
            continue;
        }
        if (!read_given(forward, plan->run, OPTION_P, 0)) {
            return false;
        }
        mpq_ptr otherwise =
            move_of(plan, from, states > 2 ? ring_state(position - 1, states) : from);
        mpq_set_ui(otherwise, 1, 1);
        mpq_sub(otherwise, otherwise, forward);
        if (mpq_sgn(otherwise) < 0) {
            return reject_rounded(plan->run, "--p is above 1");
        }
    }
    return true;
}

static bool fill_matrix(exact_plan *plan)
{
    banded shape = plan->chain;
    mpq_t sum;
    mpq_init(sum);
    bool read = true;
    for (size_t i = 0; i < shape.size && read; i++) {
        mpq_set_ui(sum, 0, 1);
        for (size_t j = banded_begin(shape, i); j < banded_end(shape, i) && read; j++) {
            read =
                read_given(move_of(plan, i, j), plan->run, OPTION_TRANSITIONS, i * shape.size + j);
            mpq_add(sum, sum, move_of(plan, i, j));
        }
        for (size_t j = banded_begin(shape, i); j < banded_end(shape, i) && read; j++) {
            mpq_div(move_of(plan, i, j), move_of(plan, i, j), sum);
        }
    }
    mpq_clear(sum);
    return read;
}

static alphacalc_status build_chain(exact_plan *plan)
{
    const chain *moves = &plan->run->plan.moves;
    plan->ring = !plan->run->options[OPTION_TRANSITIONS].given;
    plan->chain = (banded){moves->states, plan->ring ? 2 : moves->bandwidth};
    plan->moves = rationals_new(banded_entries(plan->chain));
    if (!plan->moves) {
        return ALPHACALC_NO_MEMORY;
    }
    return (plan->ring ? fill_ring(plan) : fill_matrix(plan)) ? ALPHACALC_OK : ALPHACALC_BAD_INPUT;
}

/* Weighs each level by its long-run share, up to a common factor. */
static alphacalc_status weigh_by_shares(exact_plan *plan)
{
    size_t states = plan->chain.size;
    plan->rounded = (double)states * chain_minor_seconds(plan, 1) > SHARES_SECONDS;
    mpfr_ptr shares = reals_new(states, ROUNDED_BITS);
    alphacalc_status status = !shares         ? ALPHACALC_NO_MEMORY
                              : plan->rounded ? chain_shares(shares, plan)
                                              : ALPHACALC_OK;
    mpq_t share;
    mpq_init(share);
    for (size_t i = 0; i < states && status == ALPHACALC_OK; i++) {
        if (plan->rounded) {
            mpfr_get_q(share, shares + i);
        } else {
            status = chain_odds(mpq_numref(share), plan, i);
        }
        mpq_ptr weight = plan->weights + level_of_state(plan, i);
        mpq_add(weight, weight, share);
    }
    mpq_clear(share);
    free(shares);
    return status;
}

/* ---- The stepsizes ---- */

static void add_up_weights(exact_plan *plan)
{
    for (size_t j = 0; j < plan->levels; j++) {
        mpq_add(plan->total_weight, plan->total_weight, plan->weights + j);
    }
}

static void scale_levels(exact_plan *plan, mpq_srcptr factor)
{
    for (size_t j = 0; j < plan->levels; j++) {
        mpq_mul(plan->t + j, plan->t + j, factor);
    }
}

static void scale_to_mean(exact_plan *plan, mpq_srcptr eta)
{
    mpq_t sum, factor;
    mpq_inits(sum, factor, NULL);
    for (size_t j = 0; j < plan->levels; j++) {
        mpq_mul(factor, plan->weights + j, plan->t + j);
        mpq_add(sum, sum, factor);
    }
    mpq_mul(factor, eta, plan->total_weight);
    mpq_div(factor, factor, sum);
    scale_levels(plan, factor);
    mpq_clears(sum, factor, NULL);
}

/* `eta` is NULL to leave the list as it is. */
static alphacalc_status build_list(exact_plan *plan, mpq_srcptr eta)
{
    const setting *run = plan->run;
    for (size_t j = 0; j < plan->levels; j++) {
        mpq_set_ui(plan->weights + j, plan->law != LAW_CHAIN, 1);
        if (!read_given(plan->t + j, run, OPTION_STEPS, j) ||
            !read_given(plan->weights + j, run, OPTION_WEIGHTS, j) ||
            !read_given(plan->weights + j, run, OPTION_DURATIONS, j)) {
            return ALPHACALC_BAD_INPUT;
        }
    }
    alphacalc_status status = eta && plan->law == LAW_CHAIN ? weigh_by_shares(plan) : ALPHACALC_OK;
    add_up_weights(plan);
    if (eta && status == ALPHACALC_OK) {
        scale_to_mean(plan, eta);
    }
    return status;
}

/* How far level j is from the bottom of the grid, which has width 2. On a cosine that is
 * 1 - cos(pi j / last), rational only if the angle is a multiple of pi / 2 or pi / 3. */
static void place_on_grid(exact_plan *plan, mpq_ptr place, size_t j)
{
    size_t last = plan->levels - 1;
    if (plan->run->kind != SCHEDULE_COSINE || 2 * j % last == 0) {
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
        plan->rounded = true;
    }
    mpq_canonicalize(place);
}

static bool build_grid(exact_plan *plan, mpq_srcptr eta)
{
    const setting *run = plan->run;
    mpq_t range, bottom;
    mpq_inits(range, bottom, NULL);
    mpq_set(range, eta);
    multiply_by(range, 1, DEFAULT_RANGE_DIVISOR);
    bool read = read_given(range, run, OPTION_RANGE, 0);
    if (run->options[OPTION_RANGE].given) {
        mpq_set(plan->lowest_eta, range);
    }
    mpq_sub(bottom, eta, range);
    for (size_t j = 0; j < plan->levels; j++) {
        mpq_set(plan->t + j, plan->levels > 1 ? bottom : eta);
        if (j > 0 && mpq_sgn(range) > 0) {
            place_on_grid(plan, plan->t + j, j);
            mpq_mul(plan->t + j, plan->t + j, range);
            mpq_add(plan->t + j, plan->t + j, bottom);
        }
        /* A cycle passes the inner levels twice. */
        mpq_set_ui(plan->weights + j, j == 0 || j == plan->levels - 1 ? 1 : 2, 1);
    }
    add_up_weights(plan);
    bool negative = mpq_sgn(bottom) < 0;
    mpq_clears(range, bottom, NULL);
    return read && (!negative || reject_rounded(run, "--range is above --eta"));
}

static alphacalc_status build_levels(exact_plan *plan, mpq_srcptr replacement)
{
    const setting *run = plan->run;
    mpq_t variance, eta;
    mpq_inits(variance, eta, NULL);
    mpq_set_ui(variance, 1, 1);
    bool read = read_given(variance, run, OPTION_SIGMA, 0);
    mpq_mul(variance, variance, variance);
    mpq_inv(eta, variance);
    multiply_by(eta, DEFAULT_ETA_TENTHS * 2 * run->b, 10 * (run->d + run->b + 1));
    read = read && read_given(eta, run, OPTION_ETA, 0);
    if (replacement) {
        mpq_set(eta, replacement);
    }

    alphacalc_status status = ALPHACALC_BAD_INPUT;
    if (read && run->options[OPTION_STEPS].given) {
        status = build_list(plan, replacement || run->options[OPTION_ETA].given ? eta : NULL);
    } else if (read && build_grid(plan, eta)) {
        status = ALPHACALC_OK;
    }
    multiply_by(variance, 1, run->b);
    scale_levels(plan, variance);
    mpq_clears(variance, eta, NULL);
    return status;
}

alphacalc_status exact_plan_build(exact_plan *plan, const setting *run, mpq_srcptr eta)
{
    size_t levels = run->kind == SCHEDULE_CONSTANT ? 1 : run->levels;
    *plan = (exact_plan){.run = run,
                         .law = run->plan.law,
                         .levels = levels,
                         .t = rationals_new(levels),
                         .weights = rationals_new(levels)};
    mpq_inits(plan->total_weight, plan->lowest_eta, NULL);
    alphacalc_status status = plan->t && plan->weights ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
    if (status == ALPHACALC_OK && plan->law == LAW_CHAIN) {
        status = build_chain(plan);
    }
    if (status == ALPHACALC_OK) {
        status = build_levels(plan, eta);
    }
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(run->caller) : status;
}

void exact_plan_free(exact_plan *plan)
{
    rationals_free(plan->t, plan->levels);
    rationals_free(plan->weights, plan->levels);
    rationals_free(plan->moves, banded_entries(plan->chain));
    mpq_clears(plan->total_weight, plan->lowest_eta, NULL);
}
