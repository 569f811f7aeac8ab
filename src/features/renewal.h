/* The second moment as a renewal problem.
 *
 * A step of the moment is D + F. The mean step D acts on each pair of axes alone, and F is the
 * scatter of the batch. lambda(2) is the lambda at which (lambda - D)^-1 F, which carries a moment
 * from one scattering to the next, has the Perron root 1; or D's own root, its pole, if there is
 * none. That operator converges in a few rounds where D + F would take as many as the condition
 * number. The unknown is log lambda, or -log eta at lambda = 1, and the root falls as it rises. */
#ifndef ALPHACALC_FEATURES_RENEWAL_H
#define ALPHACALC_FEATURES_RENEWAL_H

#include "features/moment.h"
#include "linalg/dense.h"

/* log lambda below which lambda is 0 in doubles. */
#define LEAST_LOG_RATE (-700)

/* Multiplications that may still be spent, and a deadline if there is a caller. */
typedef struct {
    double left;
    double unclocked; /* spent since the clock was last read */
    const call_context *caller;
} allowance;

/* False once it is used up. */
bool allowance_spend(allowance *work, double cost);

/* F takes a form to a source, and the resolvent takes that back to a form. Both hold, for each
 * entry of the scatter, a block of parts x parts numbers for each state. */
typedef struct renewal renewal;
struct renewal {
    moment_map map;
    allowance work;
    size_t states, parts;
    /* Costs are in the multiplications of scatter.c. */
    double scatter_cost;   /* of F */
    double resolve_cost;   /* of the resolvent, for one entry of one source */
    double factor_cost;    /* and for each entry, whatever the number of sources */
    double floor, ceiling; /* of the pole */
    double rounding;       /* of F, relative */
    double log_factor;     /* what F and the resolvent leave out, to stay within range */
    bool is_noisy;         /* rounding within F can grow, so a result has to be confirmed */

    /* F. A `fresh` form is positive, and no earlier source is needed any more. Returns OK,
     * NO_MEMORY, or NONE if the allowance runs out. */
    alphacalc_status (*scatter)(renewal *self, const double *form, bool fresh, double *source);

    /* Sets the unknown. If `wobbled`, the inputs are moved by their rounding. */
    void (*aim)(renewal *self, double unknown, bool wobbled);

    /* Whether the unknown lies above the pole of one axis. */
    bool (*is_above_pole)(renewal *self, size_t axis);

    /* The entries from `first` up to `end`, of each source (a row) and of its image. `images` holds
     * those entries alone. */
    void (*resolve)(renewal *self, size_t first, size_t end, matrix sources, matrix images);

    void (*destroy)(renewal *self);
};

/* Each returns OK, NO_MEMORY, or NONE if the work would not fit. The result is to be destroyed
 * unless it is NULL. */
typedef alphacalc_status renewal_opener(const setting *run, allowance work, renewal **result);
renewal_opener renewal_open_independent; /* a constant, i.i.d. or uniform schedule */
renewal_opener renewal_open_threshold;   /* the end of the variance */
renewal_opener renewal_open_cycle;
renewal_opener renewal_open_chain;

/* ---- For those four ---- */

/* Allocates `size` bytes that begin with a copy of `methods`, and makes the map. F takes `steps`
 * products with the scatter. */
alphacalc_status renewal_new(const setting *run, const renewal *methods, size_t size, double steps,
                             renewal **result);
void renewal_destroy(renewal *self);

/* F where a form is E x x^T in each state, and its source is S of that. */
alphacalc_status renewal_scatter_states(renewal *self, const double *form, bool fresh,
                                        double *source);

/* The log of the map's gain at a stepsize. The gain itself can underflow. */
double renewal_log_gain(const setting *run, double eta);

/* A curvature and a step, moved by their rounding if `wobbled`. */
double wobble_curvature(const features *rows, size_t axis, double t, bool wobbled);
sgd_step wobble_step(sgd_step step, bool wobbled);

#endif
