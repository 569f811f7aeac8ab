/* The paper's claims as data, and the machinery that judges them. */
#ifndef ALPHACALC_QUESTIONS_CLAIMS_CLAIMS_H
#define ALPHACALC_QUESTIONS_CLAIMS_CLAIMS_H

#include "problem/problem.h"

/* An index that a claim speaks of, derived from the problem at hand. */
typedef enum {
    SIDE_OWN,
    SIDE_CONSTANT,
    SIDE_IID,
    SIDE_CYCLIC,
    SIDE_TWO_STATE,
    SIDE_TWO_STATE_FASTER, /* p halfway to 1 */
    SIDE_WALK,
    SIDE_WALK_LONGER, /* twice the stride */
    SIDE_UNIFORM,
    SIDE_DOUBLE_B,
    SIDE_DOUBLE_D,
    SIDE_HALF_RANGE,
    SIDE_FINER_GRID, /* 2K - 1 levels */
    SIDE_NORM,
    SIDE_NORM_DOUBLE_B,
    SIDE_TWO,   /* the number 2 */
    SIDE_OTHER, /* the second problem of a conjecture */
    SIDE_COUNT
} side;

static inline bool is_norm_side(side which)
{
    return which == SIDE_NORM || which == SIDE_NORM_DOUBLE_B;
}

/* A condition on a case. */
typedef bool predicate(claim_case *at);

/* Says that one side has the smaller index. A predicate that is NULL is true, except `tie`. */
typedef struct {
    side heavier, lighter;
    predicate *scope;      /* whether the comparison speaks of this case at all */
    predicate *hypothesis; /* whether it is expected to hold */
    predicate *tie;        /* whether the sides are known to be equal */
} comparison;

enum { MOST_COMPARISONS = 2 };

typedef struct {
    alphacalc_claim text;
    comparison comparisons[MOST_COMPARISONS]; /* an unused one has equal sides */
} claim_entry;

/* NULL past the last. */
const claim_entry *claim_entry_at(size_t index);

/* A finding, with the certificate of its proof. */
typedef struct {
    alphacalc_finding found;
    const comparison *pair;
    double s;              /* between the indices; 0 for a proof by rho, and NaN for none */
    interval log_rates[2]; /* log lambda(s), or rho, of the sides in the order claimed */
} judgement;

static inline bool judgement_is_proved(const judgement *ruling)
{
    return !isnan(ruling->s);
}

/* Whether one index was seen to be below the other. */
bool judgement_is_strict(const judgement *ruling);

/* With a proof at an even s, where there is one. */
alphacalc_status claim_judge(alphacalc_problem *problem, const claim_entry *entry,
                             judgement *ruling);

/* NULL if there is none. */
const claim_entry *claim_entry_named(const char *id);

/* Tries a proof at any s, or adds the enclosures to one at an even s. `other` is the second problem
 * of a conjecture, and else NULL. */
alphacalc_status judgement_prove(judgement *ruling, alphacalc_problem *problem,
                                 alphacalc_problem *other);

/* ---- One case ---- */

typedef struct {
    bool known, exists;
    bool sampled;
    alphacalc_estimate alpha; /* 0 if unstable, and infinite above the limit */
} side_index;

struct claim_case {
    alphacalc_problem *problem, *other;
    alphacalc_status status; /* the first failure; later sides do not exist */
    schedule_kind kind;
    double d, b, eta, range;
    double p, stride; /* 0 if not given */
    size_t levels;
    bool on_grid; /* the stepsizes are the evenly spaced grid, or an interval */
    bool is_flat; /* there is only one stepsize */
    /* There is only one besides 0, whose h is 1, so their order does not change alpha. */
    bool only_pauses;
    bool explored; /* the model is not the paper's, so no claim is expected to hold */
    side_index sides[SIDE_COUNT];
    alphacalc_finding finding;
};

/* Judges that `heavier` has the smaller index; both are valid. An index in `indices` that is not
 * known is computed there. The finding has no claim and no names. */
alphacalc_status conjecture_judge(alphacalc_problem *heavier, alphacalc_problem *lighter,
                                  side_index indices[2], judgement *ruling);

/* Whether two settings are known to have the same index. */
bool settings_tie(const setting *a, const setting *b);

/* Each leaves the judgement as it is if it finds no proof. */
void prove_at_even_order(claim_case *at, judgement *ruling);
void prove_at_any_order(claim_case *at, judgement *ruling);

/* The problem's case, which it keeps until an option changes. */
alphacalc_status case_open(alphacalc_problem *problem, claim_case **result);

/* The problem whose index a side is, or NULL if there is none. The caller frees it. */
alphacalc_problem *case_problem(claim_case *at, side which);

const char *case_side_name(const claim_case *at, side which);

/* Computed once. */
side_index case_index(claim_case *at, side which);

/* Computed afresh, with the tolerance divided by `gain` and the seed changed by `reseed`. */
side_index case_recompute(claim_case *at, side which, double gain, uint64_t reseed);

/* The sign of lambda(2) - 1 for the problem's own schedule. */
int case_variance_sign(claim_case *at);

#endif
