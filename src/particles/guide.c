#include "particles/guide.h"

#include "core/numeric.h"
#include "features/variance.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_PERIOD = 8, MOST_ENTRIES = 30000000 };

/* How much axis i receives of the noise of a batch. */
static double intake(const features *rows, size_t i)
{
    return rows->spectrum[i] * (rows->coupling ? rows->coupling[i] : 1);
}

static void normalize(double *q, size_t d)
{
    double top = 0;
    for (size_t i = 0; i < d; i++) {
        top = larger(top, q[i]);
    }
    rescale(q, 1 / top, d);
}

/* The ideal guide is the eigenfunction of the moment. An axis receives in proportion to
 * intake^(s/2) and loses in proportion to its decay, so at lambda = 1, q is about
 * intake / decay^(2/s). At s = 2 that is exact, for Gaussian rows and independent stepsizes.
 * The bulk and the slowest axis keep that power of 1 at any s, which holds a population there. */
static void steady_guide(const setting *run, double s, start_kind start, double *q)
{
    const features *rows = run->features;
    double power = s < 2 || start == START_BULK || start == START_SLOW ? 1 : 2 / s;
    step_moments eta = schedule_moments(&run->plan, rows->unit);
    for (size_t i = 0; i < rows->dimension; i++) {
        double l = rows->spectrum[start == START_BULK && i > rows->middle ? rows->middle : i];
        double own_noise = eta.square * l * l / run->b;
        double least = smaller(own_noise * larger(s, 1), eta.mean * l / 2);
        double decay = larger(mean_decay(eta, l, l) - own_noise, least);
        q[i] = intake(rows, i) / pow(decay / eta.mean, power);
    }
    normalize(q, rows->dimension);
}

/* Q <- E M Q M. Past s = 2 the noise is raised, to first order in its effect on the moment. */
static void step_back(const setting *run, double s, double eta, double *q)
{
    const features *rows = run->features;
    const double *l = rows->spectrum;
    double excess = larger(s - 2, 0) / 2;
    double trace = dot(l, q, rows->dimension);
    double shared = trace;
    for (size_t i = 0; i < rows->dimension; i++) {
        shared += excess * l[i] * q[i] * (l[i] * q[i] / trace);
    }
    for (size_t i = 0; i < rows->dimension; i++) {
        double noise = intake(rows, i) * shared + (1 + 3 * excess) * l[i] * l[i] * q[i];
        q[i] = square(1 - eta * l[i]) * q[i] + eta * eta / run->b * noise;
    }
    normalize(q, rows->dimension);
}

/* In a long cycle an axis is worth what the steps ahead will make of it: the first is worth
 * little just before a stepsize that wipes it out. So the guide is carried back, twice round. */
static void periodic_guides(const setting *run, const itinerary *route, double s, size_t period,
                            double *guides)
{
    size_t d = run->features->dimension;
    double *steps = guides + period * d;
    position place = itinerary_start(route, NULL);
    for (size_t k = 0; k < period; k++) {
        steps[k] = itinerary_next(route, NULL, &place).eta;
    }
    const double *later = guides;
    for (int round = 0; round < 2; round++) {
        for (size_t k = period; k-- > 0;) {
            double *q = memcpy(guides + k * d, later, d * sizeof *q);
            step_back(run, s, steps[k], q);
            later = q;
        }
    }
}

double *guides_new(const setting *run, const itinerary *route, double s, start_kind start,
                   size_t *period)
{
    size_t d = run->features->dimension;
    double steps = run->plan.total_weight;
    bool periodic = s > 0 && run->plan.law == LAW_CYCLE && route->nodes > 1 &&
                    steps >= SHORTEST_PERIOD && steps * (double)d <= MOST_ENTRIES;
    *period = periodic ? (size_t)steps : 1;
    double *guides = malloc(*period * (d + 1) * sizeof *guides);
    if (guides) {
        steady_guide(run, s, start, guides);
    }
    if (guides && periodic) {
        periodic_guides(run, route, s, *period, guides);
    }
    return guides;
}
