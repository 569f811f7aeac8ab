/* The transfer operator at one resolution.
 *
 * Its eigenfunction is (norm e^u)^s, in each phase's frame, for a polynomial u. So at every state
 *
 *     log E exp(s (log norm' + u' - u)) / s  =  log lambda(s) / s,
 *
 * which at s = 0 is Poisson's equation for rho. The left side is a state's residual. */
#ifndef ALPHACALC_MODELS_MOMENTUM_TRANSFER_OPERATOR_H
#define ALPHACALC_MODELS_MOMENTUM_TRANSFER_OPERATOR_H

#include "models/momentum/transfer/frames.h"
#include "models/momentum/transfer/mesh.h"
#include "models/momentum/transfer/noise.h"

/* Each has an order of its own, and a part of the error. */
typedef enum {
    AXIS_TILT,
    AXIS_COSINE,
    AXIS_X,
    AXIS_N,
    AXIS_Y,
    AXIS_STEPSIZE, /* of a Gauss rule for many stepsizes */
    AXIS_REACH,    /* how many times a frame's lean the polynomial covers */
    AXES
} axis;

typedef struct {
    size_t orders[AXES];
    double depth; /* these two as in `noise_design` */
    bool focused;
    double extrapolation; /* the log of how much a term of u may grow past its patch */
    double s, roundness;  /* what the frames are made for */
} resolution;

/* How the mean over a step is taken. */
typedef struct {
    const move_graph *graph;
    noise_rule *noise;
} quadrature;

/* Starts as zero, but for `run`. */
typedef struct {
    const setting *run;
    resolution size;
    move_graph graph;
    frame *frames;
    frame_summary summary;
    mesh nodes;
    double furthest_edge; /* of any phase's u */
    double *terms;        /* of u, for each phase in turn */
    noise_rule noise;
    step_kernel *kernel;
    double *scratch;
    size_t scratch_size;
    step_means *by_move;
    bool out_of_memory; /* residuals are then 0 */
} transfer;

/* Sets the resolution, and carries u over to it. False if memory runs out. */
bool transfer_resolve(transfer *self, const resolution *size);
void transfer_free(transfer *self);

/* The noise of a resolution, for the moment of order s. */
noise_design transfer_noise(const transfer *self, const resolution *size, double s);

polynomial transfer_u(const transfer *self, size_t phase);

/* Whether u leaves out some states, in any phase. */
bool transfer_has_patch(const transfer *self);

/* The residual at a state, as `value`. Unless it is NULL, `weights` gets its derivatives by the
 * values of u at the nodes, for each move in turn: the tilted law of the next state. */
step_means transfer_residual(transfer *self, quadrature rule, double s, size_t phase, place where,
                             double *weights);

#endif
