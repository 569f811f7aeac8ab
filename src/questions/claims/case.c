/* The problems that claims compare, and their indices. */
#include "questions/claims/claims.h"

#include "core/numeric.h"
#include "core/random.h"

#include <stdlib.h>

/* Where the norm bound starts. It is far below alpha in most cases, and is tightened in the rest.
 */
#define NORM_SAMPLES 1024.0

/* Likewise where the transfer operator starts. A large alpha costs it dearly at its default. */
#define MOMENTUM_TOL 1e-3

static bool succeeded(claim_case *at, alphacalc_status status, const alphacalc_problem *source)
{
    if (status < ALPHACALC_OK && at->status == ALPHACALC_OK) {
        at->status = status;
        if (source != at->problem) {
            problem_say(at->problem, status, "%s",
                        source ? source->caller.message : "out of memory");
        }
    }
    return status >= ALPHACALC_OK;
}

/* The problem without the options that only its counterparts use. */
static alphacalc_problem *plain_copy(claim_case *at, const alphacalc_problem *problem)
{
    alphacalc_problem *own = alphacalc_copy(problem);
    if (succeeded(at, own ? ALPHACALC_OK : ALPHACALC_NO_MEMORY, NULL)) {
        alphacalc_drop_unused(own);
    }
    return own;
}

static alphacalc_problem *own_problem(claim_case *at)
{
    return plain_copy(at, at->problem);
}

static void describe(claim_case *at, const setting *run)
{
    const alphacalc_problem *problem = at->problem;
    const option_value *range = &problem->options[OPTION_RANGE];
    const option_value *levels = &problem->options[OPTION_LEVELS];
    bool listed = problem_has(problem, OPTION_STEPS);
    at->kind = run->kind;
    at->d = run->d;
    at->b = run->b;
    at->eta = run->eta;
    at->range = range->given ? range->number : run->eta / DEFAULT_RANGE_DIVISOR;
    at->p = problem_has(problem, OPTION_P) ? problem->options[OPTION_P].number : 0;
    at->stride = problem->options[OPTION_STRIDE].number;
    at->levels = levels->given ? (size_t)levels->number : run->levels;
    at->on_grid =
        !listed && run->kind != SCHEDULE_COSINE && !problem_has(problem, OPTION_TRANSITIONS);
    at->is_flat =
        listed ? run->plan.lowest == run->plan.highest : at->range == 0 || run->levels == 1;
    for (size_t j = 0; run->sgd.momenta && j < run->levels; j++) {
        at->is_flat &= run->sgd.momenta[j] == run->sgd.beta;
    }
    at->explored = !run->model->has_claims;
    double found[4];
    at->only_pauses =
        at->is_flat || (listed ? schedule_levels(&run->plan, found, 2) > 0 && found[0] == 0
                               : at->levels == 2 && at->range == at->eta);
    /* A step of 0 still changes the velocity. */
    at->only_pauses &= at->is_flat || !optimizer_has_momentum(&run->sgd);
}

alphacalc_status case_open(alphacalc_problem *problem, claim_case **result)
{
    if (!problem->claims) {
        claim_case *at = calloc(1, sizeof *at);
        if (!at) {
            return problem_no_memory(problem);
        }
        at->problem = problem;
        alphacalc_problem *own = own_problem(at);
        const setting *run = NULL;
        if (own && succeeded(at, setting_for(own, ABILITY_CLAIMS, &run), own)) {
            describe(at, run);
        }
        alphacalc_free(own);
        alphacalc_status status = at->status;
        if (status != ALPHACALC_OK) {
            free(at);
            return status;
        }
        problem->claims = at;
    }
    *result = problem->claims;
    (*result)->status = ALPHACALC_OK;
    return ALPHACALC_OK;
}

static alphacalc_problem *counterpart(claim_case *at, const char *kind)
{
    alphacalc_problem *other = NULL;
    succeeded(at, alphacalc_counterpart(at->problem, kind, &other), at->problem);
    return other;
}

/* `problem` with one option changed and the stepsizes kept; NULL if that passes a limit. */
static alphacalc_problem *changed(const claim_case *at, alphacalc_problem *problem, option_id id,
                                  double value)
{
    if (!problem || value > option_specs[id].high) {
        alphacalc_free(problem);
        return NULL;
    }
    if ((id == OPTION_B || id == OPTION_D) && !problem_has(problem, OPTION_STEPS) &&
        !problem_has(problem, OPTION_ETA)) {
        problem_put(problem, OPTION_ETA, at->eta);
    }
    problem_put(problem, id, value);
    return problem;
}

alphacalc_problem *case_problem(claim_case *at, side which)
{
    switch (which) {
    case SIDE_CONSTANT:
        return counterpart(at, "constant");
    case SIDE_IID:
        return counterpart(at, "iid");
    case SIDE_CYCLIC:
        return at->kind == SCHEDULE_COSINE ? own_problem(at) : counterpart(at, "cyclic");
    case SIDE_TWO_STATE:
        return at->levels == 2 && at->p > 0 ? counterpart(at, "markov") : NULL;
    case SIDE_TWO_STATE_FASTER:
        return changed(at, case_problem(at, SIDE_TWO_STATE), OPTION_P, (1 + at->p) / 2);
    case SIDE_WALK:
        return at->on_grid && at->stride > 0 ? counterpart(at, "walk") : NULL;
    case SIDE_WALK_LONGER:
        return changed(at, case_problem(at, SIDE_WALK), OPTION_STRIDE, 2 * at->stride);
    case SIDE_UNIFORM:
        return at->on_grid ? counterpart(at, "uniform") : NULL;
    case SIDE_NORM:
        return at->explored ? NULL : own_problem(at);
    case SIDE_DOUBLE_B:
    case SIDE_NORM_DOUBLE_B:
        return changed(at, own_problem(at), OPTION_B, 2 * at->b);
    case SIDE_DOUBLE_D:
        return changed(at, own_problem(at), OPTION_D, 2 * at->d);
    case SIDE_HALF_RANGE:
        return at->on_grid ? changed(at, own_problem(at), OPTION_RANGE, at->range / 2) : NULL;
    case SIDE_FINER_GRID:
        return at->on_grid && schedule_takes(at->kind, OPTION_LEVELS)
                   ? changed(at, own_problem(at), OPTION_LEVELS, 2 * (double)at->levels - 1)
                   : NULL;
    case SIDE_TWO:
        return NULL;
    case SIDE_OTHER:
        return plain_copy(at, at->other);
    default:
        return own_problem(at);
    }
}

const char *case_side_name(const claim_case *at, side which)
{
    static const char *const names[SIDE_COUNT] = {
        [SIDE_CONSTANT] = "constant",
        [SIDE_IID] = "iid",
        [SIDE_CYCLIC] = "cyclic",
        [SIDE_TWO_STATE] = "markov",
        [SIDE_TWO_STATE_FASTER] = "markov at (1 + p)/2",
        [SIDE_WALK] = "walk",
        [SIDE_WALK_LONGER] = "walk at 2T",
        [SIDE_UNIFORM] = "uniform",
        [SIDE_DOUBLE_B] = "at 2b",
        [SIDE_DOUBLE_D] = "at 2d",
        [SIDE_HALF_RANGE] = "at R/2",
        [SIDE_FINER_GRID] = "at 2K - 1",
        [SIDE_NORM] = "norm bound",
        [SIDE_NORM_DOUBLE_B] = "norm bound at 2b",
        [SIDE_TWO] = "two",
    };
    bool own = which == SIDE_OWN || (which == SIDE_CYCLIC && at->kind == SCHEDULE_COSINE);
    return own ? option_specs[OPTION_SCHEDULE].words[at->kind] : names[which];
}

static alphacalc_status solve_side(alphacalc_problem *problem, bool norm, double gain,
                                   uint64_t reseed, side_index *index)
{
    const setting *run = NULL;
    alphacalc_status status = setting_of(problem, &run);
    if (status != ALPHACALC_OK) {
        return status;
    }
    index->sampled = norm || run->method == METHOD_MC;
    double samples = run->samples > 0 ? run->samples : norm ? NORM_SAMPLES : 0;
    bool fixed_effort = index->sampled && samples > 0;
    bool starts_rough =
        !index->sampled && optimizer_has_momentum(&run->sgd) && !problem_has(problem, OPTION_TOL);
    double tol = starts_rough ? MOMENTUM_TOL : run->tol;
    double effort = fixed_effort ? smaller(samples * square(gain), 1e12) : tol / gain;
    if (reseed) {
        problem->seed = random_derive(run->seed, reseed);
        problem_put(problem, OPTION_SEED, (double)problem->seed);
    }
    if (norm) {
        problem_unset(problem, OPTION_TOL);
        problem_put(problem, OPTION_METHOD, METHOD_MC);
    }
    problem_put(problem, fixed_effort ? OPTION_SAMPLES : OPTION_TOL, effort);
    alphacalc_estimate rho;
    return norm ? alphacalc_norm_bound(problem, &index->alpha)
                : alphacalc_solve(problem, &index->alpha, &rho);
}

side_index case_recompute(claim_case *at, side which, double gain, uint64_t reseed)
{
    if (which == SIDE_TWO) {
        return (side_index){.known = true, .exists = true, .alpha = {2, 0}};
    }
    side_index index = {0};
    alphacalc_problem *problem = at->status == ALPHACALC_OK ? case_problem(at, which) : NULL;
    alphacalc_status status =
        problem ? solve_side(problem, is_norm_side(which), gain, reseed, &index) : ALPHACALC_NONE;
    if (status == ALPHACALC_INACCURATE || status == ALPHACALC_BORDERLINE) {
        /* An index that nothing is known of leaves its comparisons undecided. */
        interval known = problem->caller.known;
        double half = (known.high - known.low) / 2;
        bool is_enclosed = status == ALPHACALC_INACCURATE && known.low > 0 && isfinite(half);
        index.alpha = is_enclosed ? (alphacalc_estimate){known.low + half, half}
                                  : (alphacalc_estimate){0, INFINITY};
        index.exists = true;
    } else if (succeeded(at, status, problem) && status != ALPHACALC_NONE) {
        if (status != ALPHACALC_OK) {
            index.alpha = (alphacalc_estimate){status == ALPHACALC_UNSTABLE ? 0 : INFINITY, 0};
        }
        index.exists = true;
    }
    index.known = at->status == ALPHACALC_OK;
    alphacalc_free(problem);
    return index;
}

side_index case_index(claim_case *at, side which)
{
    if (!at->sides[which].known) {
        at->sides[which] = case_recompute(at, which, 1, 0);
    }
    return at->sides[which];
}

int case_variance_sign(claim_case *at)
{
    alphacalc_problem *own = own_problem(at);
    int sign = 0;
    alphacalc_estimate log_rate;
    if (own && alphacalc_prove(own, 2, &sign) != ALPHACALC_OK &&
        succeeded(at, alphacalc_rate(own, 2, &log_rate, NULL), own)) {
        sign = (log_rate.value > log_rate.error) - (log_rate.value < -log_rate.error);
    }
    alphacalc_free(own);
    return sign;
}
