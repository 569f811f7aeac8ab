#include "model/model.h"

#include "model/walk_rate.h"

alphacalc_status model_open_rate(const setting *run, rate **result)
{
    return (run->plan.stride > 0 ? walk_rate_open : run->model->open_rate)(run, result);
}

typedef struct {
    bool present;
    alphacalc_status refusal;
    const char *name;
} ability_row;

static ability_row look_up(const model *self, ability wanted)
{
    const ability_row rows[] = {
        [ABILITY_COUNTERPART] = {self->dimension != NULL, ALPHACALC_NONE,
                                 "an isotropic counterpart"},
        [ABILITY_QUADRATURE] = {self->tolerances[METHOD_QUAD] > 0, ALPHACALC_NONE, "quadrature"},
        [ABILITY_EXACT_VARIANCE] = {self->exact_variance_end != NULL, ALPHACALC_NONE,
                                    "an exact end of the variance"},
        [ABILITY_REGENERATION] = {self->regeneration != NULL, ALPHACALC_NONE,
                                  "the paper's h of a chain"},
        [ABILITY_TAIL_SHARES] = {self->tail_shares != NULL, ALPHACALC_NONE,
                                 "each stepsize's share of the tail"},
        [ABILITY_CYCLE_GROWTH] = {self->cycle_growth != NULL, ALPHACALC_NONE,
                                  "the growth within a cycle"},
        [ABILITY_PROOF] = {self->prove != NULL, ALPHACALC_BAD_INPUT, "a proof"},
        [ABILITY_ENCLOSURE] = {self->enclose != NULL, ALPHACALC_BAD_INPUT, "--prove"},
        [ABILITY_NORM_BOUND] = {self->norm_bound != NULL, ALPHACALC_BAD_INPUT, "a bound"},
        [ABILITY_DIGITS] = {self->digits != NULL, ALPHACALC_BAD_INPUT, "--digits"},
        [ABILITY_BOUNDS] = {self->bounds != NULL, ALPHACALC_BAD_INPUT, "a bound"},
        [ABILITY_RUNS] = {self->open_regression != NULL, ALPHACALC_BAD_INPUT, "a simulated run"},
        [ABILITY_CLAIMS] = {self->has_claims || self->explores_claims, ALPHACALC_BAD_INPUT,
                            "a check of the paper's claims"},
    };
    return rows[wanted];
}

bool model_can(const model *self, ability wanted)
{
    return look_up(self, wanted).present;
}

alphacalc_status model_require(const model *self, ability wanted, call_context *caller)
{
    ability_row row = look_up(self, wanted);
    if (row.present) {
        return ALPHACALC_OK;
    }
    return context_say(caller, row.refusal, "%s is not available for %s%s", row.name, self->name,
                       wanted == ABILITY_COUNTERPART ? ""
                       : wanted == ABILITY_RUNS      ? "; it is for least squares"
                       : wanted == ABILITY_ENCLOSURE
                           ? "; it is for isotropic data (--d) without momentum"
                           : "; it is for plain SGD on isotropic data (--d)");
}
