/* Schedules from values that are known to be valid. */
#ifndef ALPHACALC_SCHEDULE_BUILD_H
#define ALPHACALC_SCHEDULE_BUILD_H

#include "schedule/schedule.h"

/* The most states of a chain that is given by its matrix. */
enum { MOST_STATES = 500 };

/* A list, or else a grid from centre - range to centre + range. A cosine's runs from the top. */
typedef struct {
    size_t count;
    const double *list;
    double centre, range;
    bool cosine;
} step_levels;

/* `steps` and `weights`, which can be NULL, must outlive the schedule. */
void schedule_of_list(schedule *plan, step_law law, const double *steps, const double *weights,
                      size_t count);
void schedule_of_interval(schedule *plan, double centre, double range);

/* These return false if memory runs out. The schedule is then still safe to free. */

/* Along the grid and back, without repeating its ends. One level is a constant. */
bool schedule_of_grid(schedule *plan, step_law law, const step_levels *levels);
bool schedule_of_ring(schedule *plan, const step_levels *levels, double p);

/* Takes over an irreducible chain, with its long-run shares. */
bool schedule_of_chain(schedule *plan, const step_levels *levels, chain moves,
                       const double *shares);

/* Scales the stepsizes of a list. */
void schedule_set_mean(schedule *plan, double mean);

#endif
