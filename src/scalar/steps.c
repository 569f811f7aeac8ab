#include "scalar/steps.h"

#include "schedule/reflected.h"

#include <math.h>
#include <stdlib.h>

bool scalar_steps_init(scalar_steps *self, const setting *run)
{
    const schedule *plan = &run->plan;
    *self = (scalar_steps){.run = run, .count = 1};
    if (plan->law == LAW_UNIFORM) {
        return true;
    }
    self->levels = malloc(plan->states * sizeof *self->levels);
    self->at_levels = malloc(plan->states * sizeof *self->at_levels);
    if (!self->levels || !self->at_levels) {
        return false;
    }
    self->count = schedule_levels(plan, self->levels, plan->states);
    return combiner_init(&self->states, plan);
}

void scalar_steps_free(scalar_steps *self)
{
    combiner_free(&self->states);
    free(self->levels);
    free(self->at_levels);
}

static growth at_state(const scalar_steps *self, size_t state)
{
    const schedule *plan = &self->run->plan;
    return schedule_uses(plan, state)
               ? self->at_levels[schedule_level_of(plan, state, self->levels, self->count)]
               : (growth){0};
}

static growth over_states(scalar_steps *self, scalar_step *step, void *source, double s)
{
    size_t states = self->run->plan.states;
    for (size_t i = 0; i < self->count; i++) {
        if (context_is_stopped(self->run->caller)) {
            return (growth){.value = NAN};
        }
        self->at_levels[i] = step(source, (interval){self->levels[i], self->levels[i]}, s);
    }
    for (size_t j = 0; j < states; j++) {
        self->states.log_h[j] = at_state(self, j).value;
    }
    alphacalc_estimate combined = combiner_log_rate(&self->states, s == 0);
    if (isfinite(combined.value)) {
        walk_audit(&self->run->plan, self->states.log_h, self->states.sensitivity);
    }
    growth result = {.value = combined.value, .rounding = combined.error};
    for (size_t j = 0; j < states; j++) {
        growth own = at_state(self, j);
        double share = self->states.sensitivity[j];
        result.error += share * own.error;
        result.rounding += share * own.rounding;
        result.slope += share * own.slope;
        result.slope_error += share * own.slope_error;
    }
    return result;
}

alphacalc_status scalar_steps_rate(scalar_steps *self, scalar_step *step, void *source, double s,
                                   growth *result)
{
    const schedule *plan = &self->run->plan;
    /* A walk has the rho of uniform draws. */
    *result = plan->law == LAW_UNIFORM || (plan->stride > 0 && s == 0)
                  ? step(source, (interval){plan->lowest, plan->highest}, s)
                  : over_states(self, step, source, s);
    return isnan(result->value) || !isfinite(total_error(result))
               ? context_say(self->run->caller, ALPHACALC_INACCURATE,
                             "the rate at s = %g could not be computed", s)
               : ALPHACALC_OK;
}
