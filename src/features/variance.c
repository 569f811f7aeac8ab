#include "features/variance.h"

#include "core/numeric.h"
#include "features/renewal_root.h"

#include <stdlib.h>

/* A log lambda this near to the floor of the search stands for lambda = 0. */
#define AT_FLOOR 1

/* The multiplications that one reading of a search may take: about a minute. */
#define MARGIN_BUDGET 1e12

static alphacalc_status solve(renewal_opener *open, renewal_solver *solver, const setting *run,
                              allowance work, alphacalc_estimate *result)
{
    renewal *problem = NULL;
    *result = (alphacalc_estimate){NAN, NAN};
    alphacalc_status status = dense_load(run->caller);
    if (status != ALPHACALC_OK) {
        return status;
    }
    status = open(run, work, &problem);
    status = status == ALPHACALC_OK ? solver(problem, result) : status;
    if (problem) {
        problem->destroy(problem);
    }
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(run->caller) : status;
}

static bool steps_differ(const setting *run)
{
    bool differ = run->plan.lowest < run->plan.highest;
    for (size_t j = 0; run->sgd.momenta && j < run->plan.states; j++) {
        differ |= optimizer_beta(&run->sgd, &run->plan, j) != run->sgd.beta;
    }
    return differ;
}

static renewal_opener *opener_for(const setting *run)
{
    if (run->plan.law == LAW_CYCLE && steps_differ(run)) {
        return renewal_open_cycle;
    }
    return run->plan.law == LAW_CHAIN && steps_differ(run) ? renewal_open_chain
                                                           : renewal_open_independent;
}

static bool lies_on_axes(const features *rows)
{
    for (size_t row = 0; row < rows->count; row++) {
        size_t filled = 0;
        for (size_t i = 0; i < rows->dimension; i++) {
            filled += features_row(rows, row)[i] != 0;
        }
        if (filled > 1) {
            return false;
        }
    }
    return rows->count > 0;
}

/* The axes of a one-hot table never mix, so the result is the largest of theirs. Taken together,
 * one could underflow in one part of a cycle and be missed in the next. */
static alphacalc_status solve_by_axes(renewal_solver *solver, const setting *run, allowance work,
                                      alphacalc_estimate *result)
{
    const features *rows = run->features;
    double *column = malloc(rows->count * sizeof *column);
    alphacalc_status status = column ? ALPHACALC_OK : context_no_memory(run->caller);
    double highest = -INFINITY;
    work.left /= (double)rows->dimension;
    for (size_t i = 0; i < rows->dimension && status == ALPHACALC_OK; i++) {
        for (size_t row = 0; row < rows->count; row++) {
            column[row] = features_row(rows, row)[i] / sqrt(rows->spectrum[i]);
        }
        features_memo memo = {.is_busy = ATOMIC_FLAG_INIT};
        setting alone = *run;
        alone.features = &(features){.dimension = 1,
                                     .unit = rows->unit * rows->spectrum[i],
                                     .spectrum = &(double){1},
                                     .rounding = rows->rounding + i,
                                     .memo = &memo,
                                     .count = rows->count,
                                     .table = column};
        alphacalc_estimate own;
        status = solve(opener_for(run), solver, &alone, work, &own);
        free(memo.fourth_moments);
        highest = larger(highest, own.value + own.error);
        *result = i == 0 || !(own.value <= result->value) ? own : *result;
    }
    free(column);
    result->error = larger(result->error, highest - result->value);
    return status;
}

static alphacalc_status solve_schedule(renewal_solver *solver, const setting *run, double budget,
                                       alphacalc_estimate *result)
{
    allowance work = {.left = budget, .caller = run->caller};
    *result = (alphacalc_estimate){NAN, NAN};
    return lies_on_axes(run->features) ? solve_by_axes(solver, run, work, result)
                                       : solve(opener_for(run), solver, run, work, result);
}

alphacalc_status variance_growth(const setting *run, double budget, alphacalc_estimate *log_rate)
{
    alphacalc_status status = solve_schedule(renewal_root, run, budget, log_rate);
    if (log_rate->value < LEAST_LOG_RATE + AT_FLOOR) {
        *log_rate = (alphacalc_estimate){-INFINITY, 0};
    }
    return status;
}

alphacalc_status features_variance_margin(const setting *run, alphacalc_estimate *margin)
{
    return solve_schedule(renewal_margin, run, MARGIN_BUDGET, margin);
}

/* ---- The end of the variance ---- */

/* Every question asks for it, some of them many times, so the rows keep the last one. A thread that
 * finds the memo busy does without, and so none ever waits. */
static bool recall(const setting *run, alphacalc_estimate *eta)
{
    features_memo *memo = run->features->memo;
    if (atomic_flag_test_and_set(&memo->is_busy)) {
        return false;
    }
    bool is_known = memo->b == run->b && memo->sgd.beta == run->sgd.beta &&
                    memo->sgd.nesterov == run->sgd.nesterov && memo->sgd.decay == run->sgd.decay &&
                    memo->sgd.loss_scale == run->sgd.loss_scale;
    *eta = memo->variance_end;
    atomic_flag_clear(&memo->is_busy);
    return is_known;
}

static void remember(const setting *run, alphacalc_estimate eta)
{
    features_memo *memo = run->features->memo;
    if (!atomic_flag_test_and_set(&memo->is_busy)) {
        memo->b = run->b;
        memo->sgd = run->sgd;
        memo->variance_end = eta;
        atomic_flag_clear(&memo->is_busy);
    }
}

alphacalc_status features_exact_variance_end(const setting *run, alphacalc_estimate *eta)
{
    if (recall(run, eta)) {
        return ALPHACALC_OK;
    }
    /* Like reading the data, this comes before any question, and has no deadline. */
    call_context unhurried = *run->caller;
    unhurried.deadline = 0;
    allowance work = {.left = INFINITY, .caller = &unhurried};
    alphacalc_estimate unknown;
    alphacalc_status status = solve(renewal_open_threshold, renewal_root, run, work, &unknown);
    eta->value = exp(-unknown.value) / axis_curvature(run, 0);
    eta->error = eta->value * (expm1(unknown.error) + 4 * DBL_EPSILON);
    if (status == ALPHACALC_NONE) {
        return context_say(run->caller, ALPHACALC_INACCURATE,
                           "the stepsize at which the variance ends did not settle, so there is no "
                           "default: give --eta");
    }
    if (status == ALPHACALC_OK) {
        remember(run, *eta);
    }
    return status;
}

alphacalc_status features_variance_end(const setting *run, double *eta)
{
    alphacalc_estimate end;
    alphacalc_status status = features_exact_variance_end(run, &end);
    *eta = end.value;
    return status;
}
