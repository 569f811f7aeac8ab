/* One start: particles that set out from one direction, and the limits that they put on the rate.
 */
#ifndef ALPHACALC_PARTICLES_START_H
#define ALPHACALC_PARTICLES_START_H

#include "model/rate.h"
#include "particles/system.h"

typedef struct {
    const candidate *direction; /* NULL for the bulk of the fast axes */
    bool is_slowest;            /* it rests on the axis that decays least */

    /* At the present order. The limits are infinite until there is a reading. */
    enclosure limits[NORMS];
    double steps; /* of one particle, that have been spent */
    bool has_reading;
    double first_value; /* the rate in the first window */

    /* The rest is its own. */
    particle_system *system;
    history past;
    size_t members, least_members;  /* now, and after a restart */
    double guide_s, splitting;      /* what the particles' weights are made for */
    double s, restart_s;            /* the present order, and that of the last restart */
    double age;                     /* generations since then */
    double height, fall;            /* log of its moment below its peak: now, and at worst */
    double first_decay, last_decay; /* by the mean step, in the first window and the latest */
    double least_age; /* before a reading: a larger population must get as far as the last */
    double branch_s, branch_low; /* its latest clear reading that was negative and rising */
    double grown_age;            /* at which the population last grew and kept its history */
    bool skips_burn_in;          /* the last period, with fewer particles, serves as one */
    bool is_kept;                /* the next window goes on with the same particles */
} start;

void start_free(start *self);

/* Forgets the readings, unless they are of the task's present order. */
void start_aim(start *self, const moment *task);

/* Forgets the readings, and starts again with more particles if there is room. */
void start_enlarge(start *self, const moment *task);

/* Runs one more window. Returns OK, NO_MEMORY, or INACCURATE if the time ran out; no message. */
alphacalc_status start_advance(start *self, const moment *task, uint64_t seed, bool is_resumed);

/* The steps of one particle that a first reading takes. */
double least_steps(const recursion *sgd);

#endif
