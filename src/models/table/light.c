#include "models/table/light.h"

#include "core/numeric.h"
#include "features/rows.h"
#include "schedule/combiner.h"

/* A stretch this near to 1 is 1: eta |a|^2 = 2 as typed, but for rounding. */
#define ROUNDING (64 * DBL_EPSILON)

/* At this order, the rate of the stretches is that of their worst loop. The least chance of a move
 * takes at most LEAST_LOG_CHANCE from it. */
#define HIGH_ORDER 1e12
#define LEAST_LOG_CHANCE (-745)

static double stretch(const setting *run, interval lengths, double eta)
{
    double unit = run->features->unit * run->sgd.loss_scale;
    return larger(fabs(1 - eta * (unit * lengths.low + run->sgd.decay)),
                  fabs(1 - eta * (unit * lengths.high + run->sgd.decay)));
}

/* The eigenvalues of a batch's mean a a^T lie between 0, or the shortest |a|^2 on a line, and the
 * longest. */
bool block_is_light(const setting *run, const block *part)
{
    const schedule *plan = &run->plan;
    if (optimizer_has_momentum(&run->sgd)) {
        return false;
    }
    interval lengths = {part->is_line && part->absence == 0 ? INFINITY : 0, 0};
    for (size_t j = 0; j < part->count; j++) {
        lengths.low = smaller(lengths.low, part->rows[j].length);
        lengths.high = larger(lengths.high, part->rows[j].length);
    }
    bool is_light = stretch(run, lengths, plan->highest) <= 1 + ROUNDING;
    combiner states = {0};
    if (!is_light && plan->law != LAW_UNIFORM && combiner_init(&states, plan)) {
        for (size_t j = 0; j < plan->states; j++) {
            states.log_h[j] = HIGH_ORDER * log(stretch(run, lengths, schedule_step(plan, j)));
        }
        alphacalc_estimate worst = combiner_log_rate(&states, false);
        is_light = worst.value + worst.error < LEAST_LOG_CHANCE;
    }
    combiner_free(&states);
    return is_light;
}
