/* The mean over one step's noise, from one state. */
#ifndef ALPHACALC_MODELS_MOMENTUM_TRANSFER_KERNEL_H
#define ALPHACALC_MODELS_MOMENTUM_TRANSFER_KERNEL_H

#include <stdbool.h>
#include <stddef.h>

/* The kernel takes NODE_GROUP nodes at a time, in arrays aligned to VECTOR_BYTES. */
enum { NODE_GROUP = 32, VECTOR_BYTES = 64 };

/* The noise has three parts: X - b along x, sqrt(X) N across it in the plane of x and v, and the
 * rest, whose square is XY. The count is a multiple of NODE_GROUP; the padding has no weight. */
typedef struct {
    size_t count, capacity;
    double *along, *across, *rest, *weight, *log_weight;
} noise_nodes;

/* A sum of Chebyshev terms in two variables: the tilt w = |z|^2 / (|y|^2 + |z|^2) from 0 to
 * `reach`, and the cosine between y and z. A term that is odd in the cosine has the further factor
 * sqrt(w (1 - w) / reach). So it holds every polynomial of low degree in the Gram matrix. */
typedef struct {
    size_t tilts, cosines; /* terms in each; `cosines` is even */
    double reach;
    double edge;         /* the tilt, scaled to [-1, 1], past which it is held; at least 1 */
    const double *terms; /* by tilt, and within that by cosine */
} polynomial;

/* A step from a state of norm 1 leads to (y, z) + push times the noise. */
typedef struct {
    double y[2], z[2]; /* along x, and across it */
    double push[2];
    double excess; /* |y|^2 + |z|^2 - 1 */
    double start;  /* u at the state */
    polynomial u;  /* after the step */
} step_job;

/* With the gain D = log(norm) + u - start. All but `value` are means under the law tilted by
 * e^(sD). */
typedef struct {
    double value; /* log E e^(sD) / s, or E D at s = 0 */
    double gain, square, size;
    double leak, leak_tilt; /* of how far w is past the edge, and of that times w */
    double rounding;        /* of `value`, beyond what `size` accounts for */
} step_means;

/* In doubles, for the kernel's `scratch`. */
size_t step_scratch(size_t nodes, size_t tilts, size_t cosines);

/* Unless it is NULL, `moments` gets the tilted mean of each Chebyshev term. */
typedef void step_kernel(const step_job *job, const noise_nodes *noise, double s, double *scratch,
                         step_means *means, double *moments);

/* One source, compiled for each instruction set. The last two exist on x86-64 only. */
step_kernel mean_step_plain, mean_step_avx2, mean_step_avx512;

#endif
