/* Three-valued comparison of two indices, with rising effort. */
#include "questions/claims/claims.h"

#include "core/numeric.h"
#include "precise/real.h"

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

static alphacalc_status conclude(claim_case *at, const comparison *pair, alphacalc_finding found,
                                 judgement *ruling)
{
    *ruling = (judgement){found, pair, NAN, {{NAN, NAN}, {NAN, NAN}}};
    prove_at_even_order(at, ruling);
    return at->status;
}

alphacalc_status claim_judge(alphacalc_problem *problem, const claim_entry *entry,
                             judgement *ruling)
{
    claim_case *at = NULL;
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
    worst.claim = &entry->text;
    return conclude(at, pair, worst, ruling);
}

static bool is_known_tie(claim_case *at)
{
    return settings_tie(&at->problem->setting, &at->other->setting);
}

static claim_case case_of_pair(alphacalc_problem *heavier, alphacalc_problem *lighter)
{
    /* A stepsize beside a list may be its rounded mean. */
    bool is_exact = problem_has(heavier, OPTION_STEPS) == problem_has(lighter, OPTION_STEPS);
    return (claim_case){.problem = heavier, .other = lighter, .on_grid = is_exact};
}

alphacalc_status conjecture_judge(alphacalc_problem *heavier, alphacalc_problem *lighter,
                                  side_index indices[2], judgement *ruling)
{
    static const comparison pair = {SIDE_OWN, SIDE_OTHER, NULL, NULL, is_known_tie};
    claim_case at = case_of_pair(heavier, lighter);
    at.sides[SIDE_OWN] = indices[0];
    at.sides[SIDE_OTHER] = indices[1];
    alphacalc_finding found = compare(&at, &pair);
    indices[0] = at.sides[SIDE_OWN];
    indices[1] = at.sides[SIDE_OTHER];
    return conclude(&at, &pair, found, ruling);
}

alphacalc_status judgement_prove(judgement *ruling, alphacalc_problem *problem,
                                 alphacalc_problem *other)
{
    claim_case of_pair = other ? case_of_pair(problem, other) : (claim_case){0};
    claim_case *at = &of_pair;
    alphacalc_status status = other ? ALPHACALC_OK : case_open(problem, &at);
    if (status != ALPHACALC_OK) {
        return status;
    }
    prove_at_any_order(at, ruling);
    return at->status;
}

alphacalc_status alphacalc_check(alphacalc_problem *problem, const char *id,
                                 const alphacalc_finding **finding)
{
    const claim_entry *entry = claim_entry_named(id);
    *finding = NULL;
    if (!entry) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "there is no claim '%.60s'", id);
    }
    judgement ruling;
    alphacalc_status status = claim_judge(problem, entry, &ruling);
    if (status == ALPHACALC_OK) {
        problem->claims->finding = ruling.found;
        *finding = &problem->claims->finding;
    }
    return status;
}
