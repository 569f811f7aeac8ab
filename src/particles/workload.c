#include "particles/workload.h"

#include "core/numeric.h"

#include <string.h>

/* A part has at least so many steps, so that its variance is known to a fifth. */
enum { SHORTEST_PART = 8 };

/* A part that seemed quiet may hide a rare event, so it keeps a share, and some members. */
enum { MOST_DIVISOR = 16, FEWEST_MEMBERS = 2 };

static size_t part_count(const workload *self)
{
    return (size_t)clamp(floor((double)self->period / SHORTEST_PART), 1, MOST_PARTS);
}

static size_t part_of(const workload *self, size_t phase)
{
    return phase * part_count(self) / self->period;
}

/* A part is as busy as its neighbours: the paths that matter in one set out in the one before. */
void workload_observe(workload *self, size_t phase, double variance)
{
    self->variances[part_of(self, phase)] += variance;
    if (phase + 1 < self->period) {
        return;
    }
    size_t count = part_count(self);
    double busy[MOST_PARTS];
    double top = 0;
    for (size_t k = 0; k < count; k++) {
        busy[k] = self->variances[(k + count - 1) % count] + self->variances[k] +
                  self->variances[(k + 1) % count];
        top = larger(top, busy[k]);
    }
    for (size_t k = 0; k < count; k++) {
        size_t divisor = 1;
        while (divisor < MOST_DIVISOR && square(2 * (double)divisor) * busy[k] < top) {
            divisor *= 2;
        }
        self->divisors[k] = divisor;
    }
    memset(self->variances, 0, sizeof self->variances);
}

size_t workload_members(const workload *self, size_t phase, size_t members)
{
    size_t divisor = self->divisors[part_of(self, phase)];
    for (; divisor > 1 && members > FEWEST_MEMBERS; divisor /= 2) {
        members /= 2;
    }
    return members;
}
