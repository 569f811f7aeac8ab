/* The step of q = r^2 itself, stopped above a level. The mesh is in log(1 + q / offset), and ends
 * at the level.
 *
 * A function that is 0 above the level is one that stays at its last value there, less that value
 * times the chance of passing. The first has only a kink, so a fixed rule serves for it. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_STOPPED_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_STOPPED_H

#include "models/isotropic/law/kernels.h"

enum { STOPPED_POINTS = 11 };

typedef struct {
    double level, offset; /* in q */
    double start;         /* the first q */
    double depth;         /* chances of a step below exp(-depth) are left out */
    double reach;         /* the standard deviation of a short step on the mesh, at most 1 */
    double refinement;
} stopped_step;

/* As kernels_make(). It also writes, for each stage, the law after its step from the start. */
alphacalc_status stopped_kernels_make(kernels *steps, double *first_rows, const setting *run,
                                      const step_graph *graph, const mesh *grid,
                                      const stopped_step *plan);

#endif
