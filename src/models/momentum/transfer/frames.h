/* Coordinates (y, z) for the state (x, v) in each phase, from the exact second moment.
 *
 * |y|^2 + |z|^2 is its eigenfunction, so that a step barely changes that norm, and y is the
 * direction that holds most of the state. */
#ifndef ALPHACALC_MODELS_MOMENTUM_TRANSFER_FRAMES_H
#define ALPHACALC_MODELS_MOMENTUM_TRANSFER_FRAMES_H

#include "models/momentum/transfer/moves.h"

/* At a large d a step changes the norm by 1 / d, and alpha rests on the square of that. Hence the
 * long doubles. */
typedef struct {
    long double to[2][2], from[2][2]; /* (y, z) = to (x, v), and back */
    double lean;                      /* the root mean square of z over that of y; at most 1 */
} frame;

/* What the frames tell of the whole schedule. */
typedef struct {
    /* The most by which a step's norm moves, relatively, for each unit of X or sqrt(XY). It is the
     * t of plain SGD. */
    double kick;
    double typical_kick; /* its mean over the steps */
} frame_summary;

/* Fills a frame for each phase, to suit the moment of order s. A `roundness` from 0 to 1 keeps the
 * norm from being nearly blind to one direction, and the leans then allow for large kicks. False if
 * memory runs out. */
bool frames_build(frame *frames, const setting *run, const move_graph *graph, double s,
                  double roundness, frame_summary *summary);

#endif
