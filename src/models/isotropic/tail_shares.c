/* Among extreme iterates, the share that follows each stepsize. */
#include "core/numeric.h"
#include "linalg/perron.h"
#include "models/isotropic/model.h"
#include "models/isotropic/step/step.h"

#include <stdlib.h>
#include <string.h>

/* Each of these turns log h of each state into the log of its share, up to a constant. */

/* Each phase of a cycle has the tail of the one before, times h. */
static void weigh_list(const schedule *plan, double *logs)
{
    long double carried = 0;
    for (size_t i = 0; i < plan->states; i++) {
        double log_h = logs[i];
        double weight = schedule_weight(plan, i);
        if (plan->law == LAW_CYCLE) {
            /* The log of h + h^2 + ... + h^weight. */
            double size = larger(fabs(log_h), DBL_MIN);
            logs[i] = (double)carried + larger(log_h, weight * log_h) +
                      log(expm1(-weight * size) / expm1(-size));
            carried += weight * log_h;
        } else {
            logs[i] += log(weight / plan->total_weight);
        }
    }
}

/* Any positive numbers serve in place of pi, and ratios of these cannot overflow. */
static double usable_share(const schedule *plan, size_t state)
{
    return larger(plan->weights[state], sqrt(DBL_MIN));
}

/* The left Perron vector of P diag(h) is pi times the right one of the time-reversed chain. That is
 * stochastic, unlike P^T, so a slow chain keeps its digits. `logs` has room for two numbers a
 * state. */
static bool weigh_chain(const schedule *plan, double *logs)
{
    chain reversed;
    perron *solver = chain_transpose(&reversed, &plan->moves) ? perron_new(&reversed) : NULL;
    bool done = solver != NULL;
    if (done) {
        for (size_t i = 0; i < plan->states; i++) {
            for (size_t move = reversed.first[i]; move < reversed.first[i + 1]; move++) {
                double ratio = usable_share(plan, reversed.target[move]) / usable_share(plan, i);
                reversed.probability[move] = larger(reversed.probability[move] * ratio, DBL_MIN);
            }
        }
        perron_log_root(solver, logs, logs + plan->states);
        const double *log_right = perron_log_vector(solver);
        for (size_t i = 0; i < plan->states; i++) {
            logs[i] = log_right[i] + log(usable_share(plan, i));
        }
    }
    perron_free(solver);
    chain_free(&reversed);
    return done;
}

static alphacalc_status find_shares(const setting *run, double alpha, const double *levels,
                                    size_t count, double *logs, double *shares)
{
    const schedule *plan = &run->plan;
    step_method *method = quad_method_new(run);
    alphacalc_status status = method ? ALPHACALC_OK : context_no_memory(run->caller);
    for (size_t j = 0; j < count && status == ALPHACALC_OK; j++) {
        alphacalc_estimate log_h;
        status = evaluate_step(method, run, levels[j], alpha, &log_h);
        shares[j] = log_h.value;
    }
    free(method);
    if (status != ALPHACALC_OK) {
        return status;
    }
    for (size_t i = 0; i < plan->states; i++) {
        logs[i] = schedule_uses(plan, i) ? shares[schedule_level_of(plan, i, levels, count)] : 0;
    }
    if (plan->law != LAW_CHAIN) {
        weigh_list(plan, logs);
    } else if (!weigh_chain(plan, logs)) {
        return context_no_memory(run->caller);
    }
    double log_total = -INFINITY;
    for (size_t i = 0; i < plan->states; i++) {
        log_total = log_add(log_total, logs[i]);
    }
    memset(shares, 0, count * sizeof *shares);
    for (size_t i = 0; i < plan->states; i++) {
        if (schedule_uses(plan, i)) {
            shares[schedule_level_of(plan, i, levels, count)] += exp(logs[i] - log_total);
        }
    }
    return ALPHACALC_OK;
}

alphacalc_status isotropic_tail_shares(const setting *run, double alpha, double *stepsizes,
                                       double *shares, size_t capacity, size_t *count)
{
    size_t states = run->plan.states;
    double *levels = malloc((3 * states + 1) * sizeof *levels);
    if (!levels) {
        return context_no_memory(run->caller);
    }
    size_t found = schedule_levels(&run->plan, levels, capacity);
    alphacalc_status status =
        found > 0
            ? find_shares(run, alpha, levels, found, levels + states, shares)
            : context_say(run->caller, ALPHACALC_NONE, "there are too many stepsizes to list");
    if (status == ALPHACALC_OK) {
        *count = found;
        memcpy(stepsizes, levels, found * sizeof *levels);
    }
    free(levels);
    return status;
}
