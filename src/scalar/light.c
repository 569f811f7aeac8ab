#include "scalar/light.h"

#include "core/numeric.h"
#include "scalar/factor.h"
#include "schedule/combiner.h"

/* At this order, the rate of the stretches is that of their worst loop. The least chance of a move
 * takes at most LEAST_LOG_CHANCE from it. */
#define HIGH_ORDER 1e12
#define LEAST_LOG_CHANCE (-745)

/* log |1 - cut|. A cut that is 2 as typed, but for rounding, does not stretch. */
static double log_size(double cut)
{
    return cut < 1 ? log1p(-cut) : log(cut - 1) - INPUT_ROUNDING;
}

static double log_stretch(const setting *run, interval curvatures, double eta)
{
    return larger(log_size(eta * (curvatures.low + run->sgd.decay)),
                  log_size(eta * (curvatures.high + run->sgd.decay)));
}

bool curvatures_are_light(const setting *run, interval curvatures)
{
    const schedule *plan = &run->plan;
    if (optimizer_has_momentum(&run->sgd)) {
        return false;
    }
    bool is_light = log_stretch(run, curvatures, plan->highest) <= 0;
    combiner states = {0};
    if (!is_light && plan->law != LAW_UNIFORM && combiner_init(&states, plan)) {
        for (size_t j = 0; j < plan->states; j++) {
            states.log_h[j] = HIGH_ORDER * log_stretch(run, curvatures, schedule_step(plan, j));
        }
        alphacalc_estimate worst = combiner_log_rate(&states, false);
        is_light = worst.value + worst.error < LEAST_LOG_CHANCE;
    }
    combiner_free(&states);
    return is_light;
}
