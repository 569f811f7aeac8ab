/* SGD as a linear recursion. On each principal axis the state is z = (x, v), or x alone without
 * momentum, and a step is
 *
 *     z' = z + A z + k h,
 *
 * where h is that axis's part of mean a (a . x) over the batch. A and k are the same on all axes.
 */
#ifndef ALPHACALC_PARTICLES_RECURSION_H
#define ALPHACALC_PARTICLES_RECURSION_H

#include "model/setting.h"
#include "particles/row_law.h"

/* More stepsizes than this are grouped by size. */
enum { MOST_CLASSES = MOST_STEP_KINDS };

typedef struct {
    double share;     /* of the steps, in the long run; it can be 0 */
    double eta, beta; /* their means */
} step_class;

typedef struct {
    const setting *run;
    row_law *rows;
    size_t order;  /* the vectors in a state */
    size_t period; /* of a cycle, and else 1 */
    double unit;   /* a stepsize eta acts as eta * unit, with the loss's scale */
    double decay;  /* the weight decay, in units of the rows' variance */
    step_class classes[MOST_CLASSES];
    size_t class_count;
} recursion;

typedef struct {
    double xx, xv, vx, vv; /* A */
    double kx, kv;
} step_map;

/* `rows` must be prepared. */
recursion recursion_of(const setting *run, row_law *rows);

/* The class of a state of the schedule. */
size_t class_of_state(const recursion *sgd, size_t state);

/* The kind of step that a class has: itself, unless the classes are grouped by size. */
size_t kind_of_class(const recursion *sgd, size_t group);

/* The stepsize at which a class of the uniform law begins, and the one before it ends. */
double class_edge(const recursion *sgd, size_t index);

static inline step_map step_with(const recursion *sgd, double eta, double beta)
{
    double step = eta * sgd->unit;
    if (sgd->order == 1) {
        return (step_map){.xx = -step * sgd->decay, .vv = -1, .kx = -step};
    }
    bool nesterov = sgd->run->sgd.nesterov;
    double kx = -step * (nesterov ? 1 + beta : 1);
    return (step_map){.xx = kx * sgd->decay,
                      .xv = -step * beta * (nesterov ? beta : 1),
                      .vx = sgd->decay,
                      .vv = beta - 1,
                      .kx = kx,
                      .kv = 1};
}

/* From this many steps, one period is a window of its own, over which log Z is close to normal. */
enum { LONG_PERIOD = 32 };

static inline bool is_long_cycle(const recursion *sgd)
{
    return sgd->period >= LONG_PERIOD;
}

static inline step_map step_of_state(const recursion *sgd, size_t state)
{
    const schedule *plan = &sgd->run->plan;
    return step_with(sgd, schedule_step(plan, state), optimizer_beta(&sgd->run->sgd, plan, state));
}

#endif
