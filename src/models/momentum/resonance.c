/* Parametric resonance. Where the mean step has the eigenvalues r e^(+-i theta), |x|^2 swings at
 * the frequency 2 theta and loses 1 - r^2 of itself in a step. A harmonic of the stepsizes at that
 * frequency, of relative amplitude a, pumps a tan(theta / 2) back in (Mathieu's equation). */
#include "models/momentum/model.h"
#include "models/momentum/transfer/moves.h"

#include <complex.h>

/* The share of the damping that a resonance must undo. At d = 20, b = 4 and beta = 0.9, a share of
 * 0.18 takes a fifth off alpha, and the effect is quadratic. */
#define NOTABLE_PUMPING 0.05

static double complex harmonic(const schedule *plan, double frequency)
{
    double complex turn = cexp(I * frequency);
    double complex phase = 1;
    double complex sum = 0;
    for (size_t state = 0; state < plan->states; state++) {
        for (size_t i = 0; i < (size_t)schedule_weight(plan, state); i++) {
            sum += schedule_step(plan, state) * phase;
            phase *= turn;
        }
    }
    return 2 * sum / plan->total_weight / plan->mean;
}

double momentum_resonance(const setting *run)
{
    const schedule *plan = &run->plan;
    if (plan->law != LAW_CYCLE || plan->total_weight > LONGEST_CYCLE) {
        return NAN;
    }
    move mean = {.step = plan->mean * mean_curvature(run)};
    for (size_t state = 0; state < plan->states; state++) {
        mean.beta += optimizer_beta(&run->sgd, plan, state) * schedule_weight(plan, state) /
                     plan->total_weight;
    }
    linear_step map = linear_step_of(&mean, run->sgd.nesterov);
    double kept = (double)(map.mean[0][0] * map.mean[1][1] - map.mean[0][1] * map.mean[1][0]);
    double theta = acos((double)(map.mean[0][0] + map.mean[1][1]) / 2 / sqrt(kept));
    double damping = 1 - kept;
    /* Otherwise a swing has died before it is over, or there is none. */
    if (!(theta > damping)) {
        return NAN;
    }
    double spacing = 2 * M_PI / plan->total_weight;
    size_t last = (size_t)smaller((2 * theta + damping) / spacing, plan->total_weight - 1);
    for (size_t h = (size_t)ceil((2 * theta - damping) / spacing); h <= last; h++) {
        double frequency = (double)h * spacing;
        double pumping = cabs(harmonic(plan, frequency)) * tan(theta / 2);
        if (pumping > NOTABLE_PUMPING * hypot(damping, frequency - 2 * theta)) {
            return M_PI / theta;
        }
    }
    return NAN;
}
