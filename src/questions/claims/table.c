/* The claims of Gürbüzbalaban, Hu, Şimşekli and Zhu (arXiv 2302.05516), by their numbers there. */
#include "questions/claims/claims.h"

#include "core/numeric.h"

#include <string.h>

static bool at_least_one(claim_case *at, side which)
{
    alphacalc_estimate alpha = case_index(at, which).alpha;
    return alpha.value - alpha.error >= 1;
}

static bool own_at_least_one(claim_case *at)
{
    return at_least_one(at, SIDE_OWN);
}

static bool constant_at_least_one(claim_case *at)
{
    return at_least_one(at, SIDE_CONSTANT);
}

static bool norm_at_least_one(claim_case *at)
{
    return at_least_one(at, SIDE_NORM);
}

/* Where a search found log h convex enough in the stepsize; docs/claims.md describes it. */
static bool nearly_log_convex(claim_case *at)
{
    return at->d >= at->b + 3 &&
           case_index(at, SIDE_CONSTANT).alpha.value <= 12 * (at->d - 3) / at->b;
}

static bool is_flat(claim_case *at)
{
    return at->is_flat;
}

static bool only_pauses(claim_case *at)
{
    return at->only_pauses;
}

static bool is_uniform(claim_case *at)
{
    return at->kind == SCHEDULE_UNIFORM;
}

static bool is_iid(claim_case *at)
{
    return at->kind == SCHEDULE_IID || at->kind == SCHEDULE_UNIFORM;
}

static bool is_cyclic_or_two_state(claim_case *at)
{
    return at->kind == SCHEDULE_CYCLIC || (at->kind == SCHEDULE_MARKOV && at->levels == 2);
}

static bool is_cyclic(claim_case *at)
{
    return at->kind == SCHEDULE_CYCLIC;
}

static bool switches_rarely(claim_case *at)
{
    return at->p <= 0.5;
}

static bool switches_often(claim_case *at)
{
    return at->p > 0.5;
}

static bool chain_is_iid(claim_case *at)
{
    return at->only_pauses || at->p == 0.5;
}

static bool chain_is_cyclic(claim_case *at)
{
    return at->only_pauses || at->p == 1;
}

static bool is_on_a_line(claim_case *at)
{
    return at->d == 1;
}

static bool has_norm_bound(claim_case *at)
{
    return case_index(at, SIDE_NORM).exists;
}

static bool is_stable(claim_case *at)
{
    return case_index(at, SIDE_OWN).alpha.value > 0;
}

static bool second_moment_grows(claim_case *at)
{
    return is_stable(at) && case_variance_sign(at) >= 0;
}

static bool second_moment_shrinks(claim_case *at)
{
    return case_variance_sign(at) < 0;
}

static bool second_moment_is_level(claim_case *at)
{
    return case_variance_sign(at) == 0;
}

#define LOG_CONVEX "d ≥ b + 3 and α_constant ≤ 12(d − 3)/b"

static const claim_entry claims[] = {
    {{"iid_vs_constant", "Prop. 1", "i.i.d. is heavier than constant", "α_constant ≥ 1"},
     {{SIDE_OWN, SIDE_CONSTANT, is_uniform, constant_at_least_one, is_flat},
      {SIDE_IID, SIDE_CONSTANT, NULL, constant_at_least_one, is_flat}}},
    {{"iid_vs_cyclic", "Prop. 2", "i.i.d. is heavier than cyclic", "none"},
     {{SIDE_IID, SIDE_CYCLIC, NULL, NULL, only_pauses}}},
    {{"cyclic_vs_constant", "Prop. 3", "cyclic is heavier than constant", LOG_CONVEX},
     {{SIDE_CYCLIC, SIDE_CONSTANT, NULL, nearly_log_convex, is_flat}}},
    {{"markov_vs_cyclic", "Prop. 4", "two-state α rises with p, up to the cyclic value", "none"},
     {{SIDE_TWO_STATE, SIDE_CYCLIC, NULL, NULL, chain_is_cyclic},
      {SIDE_TWO_STATE, SIDE_TWO_STATE_FASTER, NULL, NULL, chain_is_cyclic}}},
    {{"markov_vs_iid", "Prop. 5", "two-state is heavier than i.i.d. for p < ½, lighter for p > ½",
      "none"},
     {{SIDE_TWO_STATE, SIDE_IID, switches_rarely, NULL, chain_is_iid},
      {SIDE_IID, SIDE_TWO_STATE, switches_often, NULL, chain_is_iid}}},
    {{"batch_size", "Thm. 4, 7, 12", "α rises with b", "α ≥ 1 at the smaller b"},
     {{SIDE_OWN, SIDE_DOUBLE_B, NULL, own_at_least_one, NULL}}},
    {{"dimension", "Thm. 4, 7, 12", "α falls with d", "none"},
     {{SIDE_DOUBLE_D, SIDE_OWN, NULL, NULL, NULL}}},
    {{"range", "Thm. 13, 19, 20", "a wider range R is heavier",
      "i.i.d.: α ≥ 1; cyclic and two-state: " LOG_CONVEX},
     {{SIDE_OWN, SIDE_HALF_RANGE, is_iid, own_at_least_one, is_flat},
      {SIDE_OWN, SIDE_HALF_RANGE, is_cyclic_or_two_state, nearly_log_convex, is_flat}}},
    {{"grid", "Thm. 13, 19, 20", "a coarser grid is heavier", "i.i.d.: α ≥ 1; cyclic: " LOG_CONVEX},
     {{SIDE_OWN, SIDE_FINER_GRID, is_iid, own_at_least_one, is_flat},
      {SIDE_OWN, SIDE_FINER_GRID, is_cyclic, nearly_log_convex, is_flat}}},
    {{"norm_bound", "Thm. 3, 6", "the norm bound is at most α, and rises with b",
      "the bound exists; it is at least 1 for the second part"},
     {{SIDE_NORM, SIDE_OWN, has_norm_bound, NULL, is_on_a_line},
      {SIDE_NORM, SIDE_NORM_DOUBLE_B, has_norm_bound, norm_at_least_one, NULL}}},
    {{"variance", "Prop. 6, 7, 9", "the variance is infinite exactly when ρ < 0 and λ(2) ≥ 1",
      "none"},
     {{SIDE_OWN, SIDE_TWO, second_moment_grows, NULL, second_moment_is_level},
      {SIDE_TWO, SIDE_OWN, second_moment_shrinks, NULL, NULL}}},
    {{"stride", "our extension of Prop. 4, 5",
      "a walk's α rises with the stride, up to that of uniform", "none"},
     {{SIDE_WALK, SIDE_UNIFORM, NULL, NULL, is_flat},
      {SIDE_WALK, SIDE_WALK_LONGER, NULL, NULL, is_flat}}},
};

const claim_entry *claim_entry_at(size_t index)
{
    return index < LENGTH(claims) ? &claims[index] : NULL;
}

const claim_entry *claim_entry_named(const char *id)
{
    for (size_t i = 0; i < LENGTH(claims); i++) {
        if (strcmp(id, claims[i].text.id) == 0) {
            return &claims[i];
        }
    }
    return NULL;
}

const alphacalc_claim *alphacalc_claim_at(size_t index)
{
    return index < LENGTH(claims) ? &claims[index].text : NULL;
}
