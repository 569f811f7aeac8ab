/* The largest typical growth within a cycle: the greatest sum of rho over consecutive steps. */
#include "core/numeric.h"
#include "models/isotropic/model.h"
#include "models/isotropic/panels.h"

/* So many states cost about as many evaluations as the panels of an ordinary range. */
enum { MOST_DIRECT = 128 };

/* Kadane's algorithm, for the greatest and the least sum. */
typedef struct {
    const schedule *plan;
    alphacalc_estimate total;
    double rising, falling; /* of the stretches that end here */
    double most, least;
} stretches;

static void add_states(void *context, size_t first, size_t count, const alphacalc_estimate *rho)
{
    stretches sums = *(stretches *)context;
    for (size_t i = 0; i < count; i++) {
        double steps = schedule_weight(sums.plan, first + i);
        double gain = steps * rho[i].value;
        sums.total.value += gain;
        sums.total.error += steps * rho[i].error + ROUNDOFF * fabs(sums.total.value);
        sums.rising = larger(sums.rising + gain, 0);
        sums.falling = smaller(sums.falling + gain, 0);
        sums.most = larger(sums.most, sums.rising);
        sums.least = smaller(sums.least, sums.falling);
    }
    *(stretches *)context = sums;
}

alphacalc_status isotropic_cycle_growth(const setting *run, alphacalc_estimate *log_growth)
{
    stretches sums = {.plan = &run->plan};
    alphacalc_status status = each_log_h(run, 0, MOST_DIRECT, add_states, &sums);
    if (status == ALPHACALC_OK) {
        /* A stretch either lies within the list, or wraps around and leaves out one that does. */
        double most = sums.most > 0 ? larger(sums.most, sums.total.value - sums.least) : 0;
        *log_growth = (alphacalc_estimate){most, sums.total.error};
    }
    return status;
}
