#include "schedule/combiner.h"

#include "core/numeric.h"
#include "schedule/combine.h"

#include <stdlib.h>

/* An h of 0 is taken this far below the least other one, in the log. */
#define NEGLIGIBLE 1e4

bool combiner_init(combiner *self, const schedule *plan)
{
    *self = (combiner){.plan = plan, .log_h = calloc(3 * plan->states, sizeof(double))};
    if (!self->log_h) {
        return false;
    }
    self->sensitivity = self->log_h + plan->states;
    self->shares = self->sensitivity + plan->states;
    for (size_t j = 0; j < plan->states; j++) {
        self->shares[j] = schedule_weight(plan, j) / plan->total_weight;
    }
    return plan->law != LAW_CHAIN || (self->solver = perron_new(&plan->moves));
}

void combiner_free(combiner *self)
{
    perron_free(self->solver);
    free(self->log_h);
}

alphacalc_estimate combiner_log_rate(combiner *self, bool of_logs)
{
    const schedule *plan = self->plan;
    bool is_product = of_logs || plan->law == LAW_CYCLE;
    bool has_zero = false;
    double least = INFINITY;
    double widest = 0;
    for (size_t j = 0; j < plan->states; j++) {
        self->sensitivity[j] = 0;
        if (schedule_uses(plan, j)) {
            bool is_zero = self->log_h[j] == -INFINITY;
            has_zero |= is_zero;
            least = is_zero ? least : smaller(least, self->log_h[j]);
            widest = is_zero ? widest : larger(widest, fabs(self->log_h[j]));
        }
    }
    if (has_zero && (is_product || isinf(least))) {
        return (alphacalc_estimate){-INFINITY, 0};
    }
    for (size_t j = 0; j < plan->states; j++) {
        if (!schedule_uses(plan, j) || self->log_h[j] == -INFINITY) {
            self->log_h[j] = least - (double)plan->states * (NEGLIGIBLE + 2 * widest);
        }
    }
    if (self->solver && !of_logs) {
        alphacalc_estimate root = perron_log_root(self->solver, self->log_h, self->sensitivity);
        /* Only if every loop passes an h of 0 does the root fall so far below the other ones. */
        bool is_zero = has_zero && root.value < least - 0.9 * NEGLIGIBLE;
        return is_zero ? (alphacalc_estimate){-INFINITY, 0} : root;
    }
    alphacalc_estimate rate = (is_product ? mean_of_logs : log_of_mean)(
        plan->states, self->log_h, self->shares, self->sensitivity);
    /* A chain's shares carry a rounding for each state. */
    rate.error *= self->solver ? (double)plan->states : 1;
    return rate;
}
