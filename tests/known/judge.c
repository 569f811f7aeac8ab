/* The solver's answer against the truth. */
#include "known/known.h"
#include "problem/problem.h"

#include <math.h>
#include <time.h>

/* The truths' own errors. */
#define ALPHA_RELATIVE_SLACK 1e-6
#define RHO_RELATIVE_SLACK 1e-9
#define RHO_SLACK 1e-14

/* A budget stops the work after about that long, so an answer may come this much later. */
#define LATE_FACTOR 1.1

static double rho_slack(double rho)
{
    return RHO_SLACK + (isfinite(rho) ? RHO_RELATIVE_SLACK * fabs(rho) : 0);
}

static double miss(alphacalc_estimate answer, double truth, double slack)
{
    return answer.value == truth ? 0 : (answer.value - truth) / (answer.error + slack);
}

/* A NaN is wrong, and an infinite error is no answer. */
static known_verdict verdict_of(alphacalc_estimate answer, double errors)
{
    return isinf(answer.error) ? KNOWN_UNANSWERED
           : fabs(errors) <= 1 ? KNOWN_WITHIN
           : fabs(errors) <= 2 ? KNOWN_OUTSIDE
                               : KNOWN_WRONG;
}

static bool holds(known_bracket bracket, double truth, double slack)
{
    return bracket.low <= truth + slack && bracket.high >= truth - slack;
}

/* An unstable problem counts as alpha = 0, and a light one as infinite. */
static void judge_brackets(const known_problem *known, known_outcome *outcome)
{
    bool is_finite = known->status == ALPHACALC_OK;
    double alpha = is_finite ? known->alpha : known->status == ALPHACALC_LIGHT ? INFINITY : 0;
    double slack = is_finite ? ALPHA_RELATIVE_SLACK * alpha : 0;
    known_bracket bracket = outcome->alpha_bracket;
    outcome->loose = (alpha > 2 + slack && bracket.low < 2 * (1 - ALPHA_RELATIVE_SLACK)) ||
                     (alpha < 2 - slack && bracket.high > 2 * (1 + ALPHA_RELATIVE_SLACK));
    if (!holds(bracket, alpha, slack)) {
        outcome->verdict = KNOWN_WRONG;
    }
    if (!isnan(known->rho) && !holds(outcome->rho_bracket, known->rho, rho_slack(known->rho))) {
        outcome->rho_verdict = KNOWN_WRONG;
    }
}

void known_judge(const known_problem *known, double budget, known_outcome *outcome)
{
    alphacalc_status status = outcome->status;
    outcome->alpha_miss = miss(outcome->alpha, known->alpha, ALPHA_RELATIVE_SLACK * known->alpha);
    outcome->rho_miss = miss(outcome->rho, known->rho, rho_slack(known->rho));
    outcome->rho_verdict = status >= 0 && !isnan(known->rho)
                               ? verdict_of(outcome->rho, outcome->rho_miss)
                               : KNOWN_UNANSWERED;
    if (status < 0 || status == ALPHACALC_BORDERLINE ||
        (status == ALPHACALC_ABOVE_LIMIT && known->status == ALPHACALC_LIGHT)) {
        outcome->verdict = KNOWN_UNANSWERED;
    } else if (status != known->status) {
        outcome->verdict = KNOWN_WRONG;
    } else {
        outcome->verdict =
            status == ALPHACALC_OK ? verdict_of(outcome->alpha, outcome->alpha_miss) : KNOWN_WITHIN;
    }
    if (status == ALPHACALC_INACCURATE) {
        judge_brackets(known, outcome);
    }
    if (outcome->verdict != KNOWN_WRONG && outcome->seconds > LATE_FACTOR * budget) {
        outcome->verdict = KNOWN_UNANSWERED;
    }
}

known_outcome known_solve(const known_problem *known, double budget)
{
    known_outcome outcome = {.alpha = {NAN, NAN}, .rho = {NAN, NAN}};
    alphacalc_problem *problem = known_pose(known);
    outcome.status = alphacalc_set_number(problem, "budget", budget);
    clock_t start = clock();
    if (outcome.status == ALPHACALC_OK) {
        outcome.status = alphacalc_solve(problem, &outcome.alpha, &outcome.rho);
    }
    outcome.seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    const call_context *caller = &problem->caller;
    outcome.alpha_bracket = (known_bracket){caller->known.low, caller->known.high};
    outcome.rho_bracket = (known_bracket){caller->known_rho.low, caller->known_rho.high};
    alphacalc_free(problem);
    known_judge(known, budget, &outcome);
    return outcome;
}
