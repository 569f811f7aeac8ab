/* A schedule in exact rationals, built from the decimals that were typed. */
#ifndef ALPHACALC_PRECISE_EXACT_SCHEDULE_H
#define ALPHACALC_PRECISE_EXACT_SCHEDULE_H

#include "linalg/banded.h"
#include "model/setting.h"
#include "precise/real.h"
#include "schedule/ring.h"

/* A level is an entry of a list, or a point of the grid, counted from the bottom. A cycle on a grid
 * goes up its levels and down again; a cosine does the same from the top. */
typedef struct {
    const setting *run;
    step_law law;
    size_t levels;
    mpq_ptr steps;   /* the stepsize of each level; for LAW_UNIFORM, of the two ends */
    mpq_ptr weights; /* of each level: its steps in a cycle, or its odds */
    mpq_t total_weight;
    mpq_t lowest_eta; /* below it a stepsize would be negative */
    banded chain;     /* LAW_CHAIN only, as are the next two */
    mpq_ptr moves;    /* the transition matrix */
    bool ring;
    bool rounded; /* the stepsizes are irrational, or too long, and were rounded past MOST_BITS */
} exact_schedule;

/* Entry `index` of an option (0 for a number), as it was typed. Leaves `value` as it is if the
 * option was not given. False, with a message, if the decimal is too long. */
bool exact_option(mpq_ptr value, const setting *run, option_id id, size_t index);

/* `variance_end` is the model's, from which the default eta follows. `eta` replaces the setting's
 * own unless it is NULL. The schedule must be freed even on failure. */
alphacalc_status exact_schedule_build(exact_schedule *exact, const setting *run,
                                      mpq_srcptr variance_end, mpq_srcptr eta);
void exact_schedule_free(exact_schedule *exact);

/* Multiplies every stepsize. */
void exact_schedule_scale(exact_schedule *exact, mpq_srcptr factor);

static inline size_t level_of_state(const exact_schedule *exact, size_t state)
{
    return exact->ring ? ring_level(state) : state;
}

static inline mpq_ptr move_of(const exact_schedule *exact, size_t from, size_t to)
{
    return exact->moves + banded_index(exact->chain, from, to);
}

#endif
