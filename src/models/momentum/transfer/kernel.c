/* Compiled once for each instruction set, with LANES and KERNEL_NAME set by the build. */
#include "models/momentum/transfer/kernel.h"

#include "core/numeric.h"
#include "models/isotropic/step/lanes.h"

#ifndef KERNEL_NAME
#define KERNEL_NAME mean_step_plain
#endif

/* Products are taken in blocks of BLOCK by 2 vectors, which fit in 16 registers. The Chebyshev
 * terms of CHUNK vectors of nodes stay in the first cache, if their rows are no power of 2 apart.
 */
enum { BLOCK = 4, CHUNK = 16, ROW = CHUNK + BLOCK };

/* Up to this s |D|, the sum is of e^(sD) - 1, which keeps the digits of a small value. */
#define ANCHORED_GAIN 30.0

/* Terms are held at this log of the largest, which keeps clear of subnormals. */
#define NEGLIGIBLE (-90.0)

/* Keeps a state that has no y or no z from dividing by 0. */
#define TINY 1e-140

typedef struct {
    lanes *tilt;           /* of each node, scaled to [-1, 1] */
    lanes *first, *second; /* the terms of those degrees in the cosine */
    lanes *gain, *term;
    lanes (*tilts)[ROW], (*cosines)[ROW]; /* the Chebyshev terms of a chunk */
    lanes *sums;
} workspace;

static size_t padded(size_t tilts)
{
    return (tilts + BLOCK - 1) / BLOCK * BLOCK;
}

#if LANES == 2
size_t step_scratch(size_t nodes, size_t tilts, size_t cosines)
{
    size_t vectors = (padded(tilts) + cosines) * ROW + padded(tilts) * cosines;
    return 5 * nodes + vectors * (VECTOR_BYTES / sizeof(double));
}
#endif

static workspace workspace_of(double *scratch, size_t vectors, const polynomial *u)
{
    lanes *at = (lanes *)(void *)scratch;
    workspace space = {at,
                       at + vectors,
                       at + 2 * vectors,
                       at + 3 * vectors,
                       at + 4 * vectors,
                       .tilts = (lanes(*)[ROW])(at + 5 * vectors)};
    space.cosines = space.tilts + padded(u->tilts);
    space.sums = (lanes *)(space.cosines + u->cosines);
    return space;
}

/* Where each node leads, and the log of its norm there. */
static void take_steps(const step_job *job, const noise_nodes *noise, const workspace *space)
{
    step_job at = *job;
    double push = square(at.push[0]) + square(at.push[1]);
    double along = 2 * (at.push[0] * at.y[0] + at.push[1] * at.z[0]);
    double across = 2 * (at.push[0] * at.y[1] + at.push[1] * at.z[1]);
    double scale = 2 / at.u.reach;
    double odd_scale = 1 / sqrt(at.u.reach);
    lane_bits trusted = (lane_bits)(lanes_of(fabs(at.excess)) < 1);
    for (size_t n = 0; n < noise->count / LANES; n++) {
        lanes h0 = lanes_load(noise->along + n * LANES);
        lanes h1 = lanes_load(noise->across + n * LANES);
        lanes rest = lanes_load(noise->rest + n * LANES);
        lanes y0 = at.y[0] + at.push[0] * h0;
        lanes y1 = at.y[1] + at.push[0] * h1;
        lanes z0 = at.z[0] + at.push[1] * h0;
        lanes z1 = at.z[1] + at.push[1] * h1;
        lanes yy = y0 * y0 + y1 * y1 + (square(at.push[0]) * rest + TINY);
        lanes yz = y0 * z0 + y1 * z1 + at.push[0] * at.push[1] * rest;
        lanes zz = z0 * z0 + z1 * z1 + (square(at.push[1]) * rest + TINY);
        lanes excess =
            at.excess + (h0 * (along + push * h0) + h1 * (across + push * h1) + push * rest);
        lanes inverse = 1 / (yy + zz);
        space->tilt[n] = scale * zz * inverse - 1;
        space->first[n] = odd_scale * yz * inverse;
        space->second[n] = 2 * yz * yz / (yy * zz) - 1;
        space->gain[n] = lanes_half_log(yy + zz, excess, trusted) - at.start;
    }
}

/* Every `stride`-th term, for BLOCK vectors, by T_(k+1) = 2x T_k - T_(k-1). */
LANES_INLINE void recur(lanes (*terms)[ROW], size_t n, size_t order, size_t stride,
                        const lanes x[BLOCK], lanes before[BLOCK], lanes last[BLOCK])
{
    for (size_t k = 0; k < order; k += stride) {
#pragma GCC unroll 4
        for (size_t m = 0; m < BLOCK; m++) {
            terms[k][n + m] = last[m];
            lanes next = 2 * x[m] * last[m] - before[m];
            before[m] = last[m];
            last[m] = next;
        }
    }
}

/* The Chebyshev terms of BLOCK vectors from `first` on, at place n of the chunk. */
LANES_INLINE void expand(const workspace *space, const polynomial *u, size_t tilts, size_t first,
                         size_t n, bool weighted)
{
    lanes x[BLOCK];
    lanes before[BLOCK];
    lanes last[BLOCK];
#pragma GCC unroll 4
    for (size_t m = 0; m < BLOCK; m++) {
        before[m] = x[m] = lanes_min(space->tilt[first + m], lanes_of(u->edge));
        last[m] = lanes_of(1);
    }
    recur(space->tilts, n, tilts, 1, x, before, last);
#pragma GCC unroll 2
    for (size_t odd = 0; odd < 2; odd++) {
#pragma GCC unroll 4
        for (size_t m = 0; m < BLOCK; m++) {
            lanes weight = weighted ? space->term[first + m] : lanes_of(1);
            x[m] = space->second[first + m];
            last[m] = odd ? weight * space->first[first + m] : weight;
            before[m] = odd ? last[m] : weight * x[m];
        }
        recur(space->cosines + odd, n, u->cosines, 2, x, before, last);
    }
}

/* Adds u to the gains of the BLOCK vectors at the start of the chunk. */
LANES_INLINE void add_polynomial(const polynomial *u, const workspace *space, lanes *gain)
{
    for (size_t j = 0; j < u->cosines; j += 2) {
        lanes sums[2][BLOCK] = {{{0}}};
        for (size_t i = 0; i < u->tilts; i++) {
            const double *terms = u->terms + i * u->cosines + j;
#pragma GCC unroll 4
            for (size_t m = 0; m < BLOCK; m++) {
                sums[0][m] += terms[0] * space->tilts[i][m];
                sums[1][m] += terms[1] * space->tilts[i][m];
            }
        }
#pragma GCC unroll 4
        for (size_t m = 0; m < BLOCK; m++) {
            gain[m] += sums[0][m] * space->cosines[j][m] + sums[1][m] * space->cosines[j + 1][m];
        }
    }
}

static void finish_gains(const polynomial *u, const workspace *space, size_t vectors)
{
    for (size_t first = 0; first < vectors; first += BLOCK) {
        expand(space, u, u->tilts, first, 0, false);
        add_polynomial(u, space, space->gain + first);
    }
}

/* Fills in the terms w e^(sD - shift). Returns the sum of w (e^(sD) - 1), or of w D at s = 0. */
static double weigh_anchored(const noise_nodes *noise, double s, const workspace *space)
{
    lanes sum = {0};
    for (size_t n = 0; n < noise->count / LANES; n++) {
        lanes weight = lanes_load(noise->weight + n * LANES);
        lanes power;
        lanes fraction = lanes_exp_parts(s * space->gain[n], &power);
        space->term[n] = weight * (power + power * fraction);
        sum += weight * (s > 0 ? (power - 1) + power * fraction : space->gain[n]);
    }
    return lanes_sum(sum);
}

static void weigh_shifted(const noise_nodes *noise, double s, double shift, const workspace *space)
{
    for (size_t n = 0; n < noise->count / LANES; n++) {
        lanes exponent = s * space->gain[n] + lanes_load(noise->log_weight + n * LANES) - shift;
        lanes power;
        lanes fraction = lanes_exp_parts(lanes_max(exponent, lanes_of(NEGLIGIBLE)), &power);
        space->term[n] = power + power * fraction;
    }
}

/* Returns the sum of the terms. */
static double take_means(const workspace *space, size_t vectors, const polynomial *u,
                         step_means *means)
{
    double reach = u->reach;
    lanes mass = {0};
    lanes sums[5] = {{0}};
    for (size_t n = 0; n < vectors; n++) {
        lanes term = space->term[n];
        lanes gain = space->gain[n];
        lanes leak = term * lanes_max(space->tilt[n] - u->edge, lanes_of(0));
        mass += term;
        sums[0] += term * gain;
        sums[1] += term * gain * gain;
        sums[2] += term * lanes_abs(gain);
        sums[3] += leak;
        sums[4] += leak * (space->tilt[n] + 1);
    }
    double total = lanes_sum(mass);
    *means = (step_means){.gain = lanes_sum(sums[0]) / total,
                          .square = lanes_sum(sums[1]) / total,
                          .size = lanes_sum(sums[2]) / total,
                          .leak = lanes_sum(sums[3]) / total * reach / 2,
                          .leak_tilt = lanes_sum(sums[4]) / total * square(reach / 2)};
    return total;
}

LANES_INLINE void add_products(const workspace *space, size_t i, size_t j, size_t count,
                               size_t cosines)
{
    lanes *out = space->sums + i * cosines + j;
    lanes sums[BLOCK][2];
#pragma GCC unroll 4
    for (size_t m = 0; m < BLOCK; m++) {
        sums[m][0] = out[m * cosines];
        sums[m][1] = out[m * cosines + 1];
    }
    for (size_t n = 0; n < count; n++) {
#pragma GCC unroll 4
        for (size_t m = 0; m < BLOCK; m++) {
            sums[m][0] += space->tilts[i + m][n] * space->cosines[j][n];
            sums[m][1] += space->tilts[i + m][n] * space->cosines[j + 1][n];
        }
    }
#pragma GCC unroll 4
    for (size_t m = 0; m < BLOCK; m++) {
        out[m * cosines] = sums[m][0];
        out[m * cosines + 1] = sums[m][1];
    }
}

static void take_moments(const polynomial *u, const workspace *space, size_t vectors, double mass,
                         double *moments)
{
    size_t tilts = padded(u->tilts);
    memset(space->sums, 0, tilts * u->cosines * sizeof(lanes));
    for (size_t first = 0; first < vectors; first += CHUNK) {
        size_t count = vectors - first < CHUNK ? vectors - first : CHUNK;
        for (size_t n = 0; n < count; n += BLOCK) {
            expand(space, u, tilts, first + n, n, true);
        }
        for (size_t i = 0; i < tilts; i += BLOCK) {
            for (size_t j = 0; j < u->cosines; j += 2) {
                add_products(space, i, j, count, u->cosines);
            }
        }
    }
    double share = 1 / mass;
    for (size_t k = 0; k < u->tilts * u->cosines; k++) {
        moments[k] = lanes_sum(space->sums[k]) * share;
    }
}

void KERNEL_NAME(const step_job *job, const noise_nodes *noise, double s, double *scratch,
                 step_means *means, double *moments)
{
    size_t vectors = noise->count / LANES;
    workspace space = workspace_of(scratch, vectors, &job->u);
    take_steps(job, noise, &space);
    finish_gains(&job->u, &space, vectors);
    lanes widest = {0};
    lanes top = lanes_of(-DBL_MAX);
    for (size_t n = 0; n < vectors; n++) {
        widest = lanes_max(widest, lanes_abs(space.gain[n]));
        top = lanes_max(top, s * space.gain[n] + lanes_load(noise->log_weight + n * LANES));
    }
    bool anchored = s * lanes_greatest(widest) <= ANCHORED_GAIN;
    double shift = anchored ? 0 : lanes_greatest(top);
    double excess = -1;
    if (anchored) {
        excess = weigh_anchored(noise, s, &space);
    } else {
        weigh_shifted(noise, s, shift, &space);
    }
    double mass = take_means(&space, vectors, &job->u, means);
    if (s == 0) {
        means->value = excess;
    } else if (excess > -0.5) {
        means->value = log1p(excess) / s;
    } else {
        means->value = (shift + log(mass)) / s;
        means->rounding = 64 * ROUNDOFF / s;
    }
    if (moments) {
        take_moments(&job->u, &space, vectors, mass, moments);
    }
}
