/* Proofs of what the judge observed: exact arithmetic at an even s, or enclosures at any. */
#include "questions/claims/claims.h"

#include "core/numeric.h"
#include "questions/certificate.h"

/* Exact arithmetic at a higher order costs more than it tells. */
enum { HIGHEST_EVEN_ORDER = 200 };

/* Above this order an enclosure takes seconds. */
#define HIGHEST_ORDER 1e4

/* The two sides of a strict order, the smaller index first. */
typedef struct {
    side sides[2];
    alphacalc_estimate below, above;
    bool is_reversed; /* against the claim */
} strict_order;

bool judgement_is_strict(const judgement *ruling)
{
    const alphacalc_finding *found = &ruling->found;
    return !found->is_tie &&
           (found->observed == ALPHACALC_HOLDS || found->observed == ALPHACALC_VIOLATED);
}

/* False if there is none that a proof could speak of. */
static bool read_order(const judgement *ruling, strict_order *order)
{
    const comparison *pair = ruling->pair;
    bool is_reversed = ruling->found.observed == ALPHACALC_VIOLATED;
    *order = (strict_order){
        {is_reversed ? pair->lighter : pair->heavier, is_reversed ? pair->heavier : pair->lighter},
        is_reversed ? ruling->found.lighter : ruling->found.heavier,
        is_reversed ? ruling->found.heavier : ruling->found.lighter,
        is_reversed};
    return judgement_is_strict(ruling) && !is_norm_side(pair->heavier) &&
           !is_norm_side(pair->lighter);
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

/* Where a sign puts log lambda. */
static interval half_line(int sign)
{
    return (interval){sign < 0 ? -INFINITY : 0, sign > 0 ? INFINITY : 0};
}

void prove_at_even_order(claim_case *at, judgement *ruling)
{
    strict_order order;
    if (!read_order(ruling, &order)) {
        return;
    }
    double s = 2 * larger(1, ceil((order.below.value - order.below.error) / 2));
    if (s > smaller(order.above.value + order.above.error, HIGHEST_EVEN_ORDER)) {
        return;
    }
    int first = exact_sign(at, order.sides[0], (int)s);
    int second = first < 2 ? exact_sign(at, order.sides[1], (int)s) : first;
    if (first > second) {
        ruling->found.proved_at = (int)s;
        ruling->s = s;
        ruling->log_rates[order.is_reversed] = half_line(first);
        ruling->log_rates[!order.is_reversed] = half_line(second);
    }
}

/* Encloses both sides at s, in the order of `order`. False if one can't be enclosed. */
static bool enclose_sides(claim_case *at, const strict_order *order, double s, interval found[2])
{
    alphacalc_problem *problems[2];
    interval log_rates[2];
    size_t count = 0;
    bool is_possible = true;
    for (size_t i = 0; i < 2; i++) {
        if (order->sides[i] != SIDE_TWO) {
            alphacalc_problem *problem = problems[count++] = case_problem(at, order->sides[i]);
            is_possible &=
                problem && certificate_require(problem, ABILITY_ENCLOSURE) == ALPHACALC_OK;
        }
    }
    if (is_possible && certificate_signs(problems, count, s, log_rates) == ALPHACALC_NO_MEMORY) {
        at->status = problem_no_memory(at->problem);
    }
    for (size_t i = 0, next = 0; i < 2 && is_possible; i++) {
        found[i] = order->sides[i] == SIDE_TWO ? half_line((s > 2) - (s < 2)) : log_rates[next++];
    }
    while (count > 0) {
        alphacalc_free(problems[--count]);
    }
    return is_possible && at->status == ALPHACALC_OK;
}

static void try_order(claim_case *at, const strict_order *order, double s, judgement *ruling)
{
    interval found[2];
    if (!(s <= HIGHEST_ORDER) || !enclose_sides(at, order, s, found)) {
        return;
    }
    bool is_above = order->sides[0] == SIDE_TWO ? s > 2 : found[0].low > 0;
    bool is_below = order->sides[1] == SIDE_TWO ? s < 2 : found[1].high < 0;
    if (is_above && is_below) {
        ruling->s = s;
        ruling->log_rates[order->is_reversed] = found[0];
        ruling->log_rates[!order->is_reversed] = found[1];
    }
}

void prove_at_any_order(claim_case *at, judgement *ruling)
{
    strict_order order;
    if (!read_order(ruling, &order)) {
        return;
    }
    if (judgement_is_proved(ruling)) {
        try_order(at, &order, ruling->s, ruling);
        return;
    }
    /* What the errors leave between the indices */
    double low = order.below.value + order.below.error;
    double high = order.above.value - order.above.error;
    if (low == 0) {
        try_order(at, &order, 0, ruling);
    }
    if (!judgement_is_proved(ruling)) {
        /* A high order costs more, and shows no more. */
        double s = certificate_order(low, smaller(high, 2 * low + 2));
        try_order(at, &order, s, ruling);
    }
}
