/* A particle system: REPLICAS populations of states, which take steps of SGD and are resampled by
 * weight. */
#ifndef ALPHACALC_PARTICLES_SYSTEM_H
#define ALPHACALC_PARTICLES_SYSTEM_H

#include "particles/moment.h"

typedef struct particle_system particle_system;

/* Particles start along `direction` or, if it is NULL, spread over the fast axes. If `at_rest`,
 * their momentum is that of a steady descent. NULL if memory runs out. */
particle_system *system_new(const moment *task, const candidate *direction, bool at_rest,
                            uint64_t seed);
void system_free(particle_system *self);

/* Puts `members` particles of each replica at the start. False if memory runs out. */
bool system_restart(particle_system *self, size_t members);

/* From the next step on the particles are copied to make `members`, a power of two times their
 * number. False if memory runs out. */
bool system_grow(particle_system *self, size_t members);

/* Carries the particles over to the task's present order. */
void system_carry_on(particle_system *self);

/* Tells the sampler of batches that it has served other particles since the last step. */
void system_resume(particle_system *self);

/* Runs whole periods. After NO_MEMORY, or INACCURATE if the caller's time runs out, the system must
 * be restarted. There is no message. */
alphacalc_status system_run(particle_system *self, size_t generations, window *result);

/* The share of the moment that lies on each axis, until the next step. */
const double *system_profile(particle_system *self);

/* The overlap of two systems' laws of directions: 0 if they are orthogonal, 1 if they are the same.
 */
double system_overlap(const particle_system *first, const particle_system *second);

/* About the nanoseconds of one particle's step. */
double step_work(const moment *task);

#endif
