/* Three-valued comparison of two indices, with rising effort and, where it can be had, a proof. */
#include "questions/claims/claims.h"

#include "core/numeric.h"
#include "precise/real.h"

#include <string.h>

/* Proofs at a higher order cost more than they tell. */
enum { HIGHEST_PROOF = 200 };

/* An undecided order is tried again with errors this many times smaller: 16 times the samples, or
 * the last digits of a double. Then with FIRST_DIGITS and with twice as many, a few seconds. */
#define SAMPLED_GAIN 4.0
#define EXACT_GAIN 1e4
enum { FIRST_DIGITS = 22 };

/* HOLDS if `heavier` is the smaller by more than `margin` times the errors. */
static alphacalc_verdict order(side_index heavier, side_index lighter, double margin)
{
    double gap = lighter.alpha.value - heavier.alpha.value;
    double error = margin * (heavier.alpha.error + lighter.alpha.error);
    if (isinf(heavier.alpha.value) != isinf(lighter.alpha.value) && isfinite(error)) {
        /* Above the limit, an index may be only just above it. */
        gap = smaller(lighter.alpha.value, ALPHA_LIMIT) - smaller(heavier.alpha.value, ALPHA_LIMIT);
    }
    return gap > error ? ALPHACALC_HOLDS : gap < -error ? ALPHACALC_VIOLATED : ALPHACALC_UNDECIDED;
}

/* Reads a side's index to so many digits; 0 if it is unstable. */
static bool read_digits(claim_case *at, side which, int digits, mpfr_t index)
{
    char alpha[128] = "2";
    char rho[128];
    alphacalc_problem *problem = case_problem(at, which);
    alphacalc_status status =
        problem ? alphacalc_solve_digits(problem, digits, alpha, rho, sizeof alpha) : ALPHACALC_OK;
    alphacalc_free(problem);
    mpfr_set_str(index, status == ALPHACALC_OK ? alpha : "0", 10, MPFR_RNDN);
    return (problem || which == SIDE_TWO) &&
           (status == ALPHACALC_OK || status == ALPHACALC_UNSTABLE);
}

/* Correctly rounded values that differ are in the order of the true ones. */
static alphacalc_verdict order_by_digits(claim_case *at, const comparison *pair)
{
    MPFR_DECL_INIT(heavier, 400);
    MPFR_DECL_INIT(lighter, 400);
    for (int digits = FIRST_DIGITS; digits <= 2 * FIRST_DIGITS; digits *= 2) {
        if (!read_digits(at, pair->heavier, digits, heavier) ||
            !read_digits(at, pair->lighter, digits, lighter)) {
            break;
        }
        int sign = mpfr_cmp(heavier, lighter);
        if (sign != 0) {
            return sign < 0 ? ALPHACALC_HOLDS : ALPHACALC_VIOLATED;
        }
    }
    return ALPHACALC_UNDECIDED;
}

static void recompute(claim_case *at, const comparison *pair, double gain, uint64_t reseed,
                      side_index sides[2])
{
    for (int i = 0; i < 2; i++) {
        side which = i == 0 ? pair->heavier : pair->lighter;
        /* Beside a Monte Carlo estimate, a quadrature needs no more effort. */
        if (sides[i].sampled || !sides[!i].sampled) {
            side_index again = case_recompute(at, which, gain, reseed);
            sides[i] = again.exists && isfinite(again.alpha.error) ? again : sides[i];
        }
    }
}

static alphacalc_verdict observe(claim_case *at, const comparison *pair, bool tie,
                                 side_index sides[2])
{
    bool sampled = sides[0].sampled || sides[1].sampled;
    alphacalc_verdict verdict = order(sides[0], sides[1], 1);
    if (verdict == ALPHACALC_UNDECIDED && !tie) {
        recompute(at, pair, sampled ? SAMPLED_GAIN : EXACT_GAIN, 0, sides);
        verdict = order(sides[0], sides[1], 1);
    }
    /* The counterparts of a list hold its rounded mean, which more digits would only expose. */
    if (verdict == ALPHACALC_UNDECIDED && !tie && !sampled && at->on_grid) {
        real_scope scope = real_scope_open();
        verdict = order_by_digits(at, pair);
        real_scope_close(scope);
    }
    if (sampled && (verdict == ALPHACALC_VIOLATED || (tie && verdict == ALPHACALC_HOLDS))) {
        /* One interval in a hundred misses. Twice its width, on fresh numbers, does not. */
        recompute(at, pair, 2, 1, sides);
        alphacalc_verdict again = order(sides[0], sides[1], 2);
        verdict = tie && again != verdict ? ALPHACALC_UNDECIDED : again;
    }
    if (tie) {
        return verdict == ALPHACALC_UNDECIDED ? ALPHACALC_HOLDS : ALPHACALC_VIOLATED;
    }
    return verdict;
}

/* The sign of lambda(s) - 1, or 2 if it can't be had. */
static int exact_sign(claim_case *at, side which, int s)
{
    if (which == SIDE_TWO) {
        return s > 2;
    }
    alphacalc_problem *problem = case_problem(at, which);
    int sign = 0;
    alphacalc_status status = problem ? alphacalc_prove(problem, s, &sign) : ALPHACALC_NONE;
    if (status == ALPHACALC_NO_MEMORY) {
        at->status = problem_no_memory(at->problem);
    }
    alphacalc_free(problem);
    return status == ALPHACALC_OK ? sign : 2;
}

/* An even s between the two indices at which exact arithmetic tells them apart, or 0. */
static int find_proof(claim_case *at, side smaller_side, side larger_side, alphacalc_estimate low,
                      alphacalc_estimate high)
{
    double s = 2 * larger(1, ceil((low.value - low.error) / 2));
    if (is_norm_side(smaller_side) || is_norm_side(larger_side) ||
        s > smaller(high.value + high.error, HIGHEST_PROOF)) {
        return 0;
    }
    int above = exact_sign(at, smaller_side, (int)s);
    return above < 2 && above > exact_sign(at, larger_side, (int)s) ? (int)s : 0;
}

static alphacalc_finding compare(claim_case *at, const comparison *pair)
{
    alphacalc_finding found = {.verdict = ALPHACALC_NOT_APPLICABLE,
                               .observed = ALPHACALC_NOT_APPLICABLE,
                               .heavier_name = case_side_name(at, pair->heavier),
                               .lighter_name = case_side_name(at, pair->lighter),
                               .heavier = {NAN, NAN},
                               .lighter = {NAN, NAN}};
    if (pair->scope && !pair->scope(at)) {
        return found;
    }
    side_index sides[2] = {case_index(at, pair->heavier)};
    if (!sides[0].exists || !(sides[1] = case_index(at, pair->lighter)).exists) {
        return found;
    }
    /* Two unstable settings have no indices to order, nor have two above the limit. */
    if (sides[0].alpha.value != sides[1].alpha.value ||
        sides[0].alpha.error + sides[1].alpha.error > 0) {
        found.is_tie = pair->tie && pair->tie(at);
        found.observed = observe(at, pair, found.is_tie, sides);
        bool expected = !at->explored && (!pair->hypothesis || pair->hypothesis(at));
        found.verdict = expected ? found.observed : ALPHACALC_NOT_APPLICABLE;
    }
    found.heavier = sides[0].alpha;
    found.lighter = sides[1].alpha;
    return found;
}

/* Which of a claim's comparisons to report: the worse verdict, then the worse observation. */
static int weight_of(const alphacalc_finding *found)
{
    static const int severity[] = {[ALPHACALC_NOT_APPLICABLE] = 0,
                                   [ALPHACALC_HOLDS] = 1,
                                   [ALPHACALC_UNDECIDED] = 2,
                                   [ALPHACALC_VIOLATED] = 3};
    return 8 * severity[found->verdict] + 2 * severity[found->observed] +
           !isnan(found->heavier.value);
}

alphacalc_status claim_judge(alphacalc_problem *problem, const claim_entry *entry,
                             const alphacalc_finding **finding)
{
    claim_case *at = NULL;
    *finding = NULL;
    alphacalc_status status = case_open(problem, &at);
    if (status != ALPHACALC_OK) {
        return status;
    }
    const comparison *pair = entry->comparisons;
    alphacalc_finding worst = compare(at, pair);
    for (size_t i = 1; i < MOST_COMPARISONS; i++) {
        const comparison *other = &entry->comparisons[i];
        alphacalc_finding found = other->heavier != other->lighter ? compare(at, other) : worst;
        if (weight_of(&found) > weight_of(&worst)) {
            worst = found;
            pair = other;
        }
    }
    if (!worst.is_tie && worst.observed == ALPHACALC_HOLDS) {
        worst.proved_at =
            find_proof(at, pair->heavier, pair->lighter, worst.heavier, worst.lighter);
    } else if (!worst.is_tie && worst.observed == ALPHACALC_VIOLATED) {
        worst.proved_at =
            find_proof(at, pair->lighter, pair->heavier, worst.lighter, worst.heavier);
    }
    worst.claim = &entry->text;
    at->finding = worst;
    *finding = at->status == ALPHACALC_OK ? &at->finding : NULL;
    return at->status;
}

alphacalc_status alphacalc_check(alphacalc_problem *problem, const char *id,
                                 const alphacalc_finding **finding)
{
    for (size_t i = 0; claim_entry_at(i); i++) {
        if (strcmp(id, claim_entry_at(i)->text.id) == 0) {
            return claim_judge(problem, claim_entry_at(i), finding);
        }
    }
    *finding = NULL;
    return problem_say(problem, ALPHACALC_BAD_INPUT, "there is no claim '%.60s'", id);
}
