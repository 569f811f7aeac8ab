#include "features/variance.h"

#include "core/numeric.h"
#include "features/renewal_root.h"

/* A log lambda this near to the floor of the search stands for lambda = 0. */
#define AT_FLOOR 1

step_moments schedule_moments(const schedule *plan, double unit)
{
    double mean = plan->mean * unit;
    if (plan->law == LAW_UNIFORM) {
        double width = (plan->highest - plan->lowest) * unit;
        return (step_moments){mean, square(mean) + square(width) / 12};
    }
    long double squares = 0;
    long double total = 0;
    for (size_t j = 0; j < plan->states; j++) {
        if (schedule_weight(plan, j) > 0) {
            squares += schedule_weight(plan, j) * square(schedule_step(plan, j) * unit);
            total += schedule_weight(plan, j);
        }
    }
    return (step_moments){mean, (double)(squares / total)};
}

static alphacalc_status solve(renewal_opener *open, const setting *run, allowance work,
                              alphacalc_estimate *unknown)
{
    renewal *problem = NULL;
    alphacalc_status status = dense_load(run->caller);
    status = status == ALPHACALC_OK ? open(run, work, &problem) : status;
    status = status == ALPHACALC_OK ? renewal_root(problem, unknown) : status;
    if (status == ALPHACALC_OK && open != renewal_open_threshold &&
        unknown->value < problem->floor + AT_FLOOR) {
        *unknown = (alphacalc_estimate){-INFINITY, 0};
    }
    if (problem) {
        problem->destroy(problem);
    }
    return status;
}

static bool steps_differ(const setting *run)
{
    bool differ = run->plan.lowest < run->plan.highest;
    for (size_t j = 0; run->sgd.momenta && j < run->plan.states; j++) {
        differ |= optimizer_beta(&run->sgd, &run->plan, j) != run->sgd.beta;
    }
    return differ;
}

alphacalc_status variance_growth(const setting *run, double budget, alphacalc_estimate *log_rate)
{
    renewal_opener *open = renewal_open_independent;
    if (run->plan.law == LAW_CYCLE && steps_differ(run)) {
        open = renewal_open_cycle;
    } else if (run->plan.law == LAW_CHAIN && steps_differ(run)) {
        open = renewal_open_chain;
    }
    *log_rate = (alphacalc_estimate){NAN, NAN};
    return solve(open, run, (allowance){.left = budget, .caller = run->caller}, log_rate);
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
    alphacalc_estimate unknown = {NAN, NAN};
    alphacalc_status status =
        solve(renewal_open_threshold, run, (allowance){.left = INFINITY}, &unknown);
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
    return status == ALPHACALC_OK ? status : context_no_memory(run->caller);
}

alphacalc_status features_variance_end(const setting *run, double *eta)
{
    alphacalc_estimate end;
    alphacalc_status status = features_exact_variance_end(run, &end);
    *eta = end.value;
    return status;
}
