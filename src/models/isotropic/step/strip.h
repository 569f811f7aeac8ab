/* The inner loop: the sums over a strip, which is a vector of neighbouring rows. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_STRIP_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_STRIP_H

#include "models/isotropic/step/grid.h"

/* A node_sum in each lane. */
typedef struct {
    lanes by_column_parity[2];
    lanes magnitude, score;
} lane_sum;

typedef struct {
    lane_sum main, rho;
    lanes moments[EXPANSION_ORDER + 1];
    lanes reach;
} lane_sums;

/* Along the rows, Z = a + c (Y / k) and Z - 1 = excess + c (Y / k - 1). */
typedef struct {
    lanes a, c, excess;
    lanes log_weight; /* joins each exponent, unless the rows are summed minus one */
    lanes weight;     /* multiplies their sums */
    lanes score;      /* (X - b) / 2 */
    const grid_columns *columns;
    size_t first, end; /* those that they take; both are even */
    bool on_lattice;
    double straight; /* there, the least of the rows' */
} strip;

/* Columns are taken in blocks, one stage at a time: short loops let the processor overlap the long
 * chains of dependent operations in log and exp. */
enum { BLOCK = 64 };

/* The nodes of a strip in a block of its columns. */
typedef struct {
    size_t first, count;
    lanes log_norm[BLOCK];
    lanes power[BLOCK], fraction[BLOCK]; /* e^(sL) = power (1 + fraction), with any log weights */
    lanes tilted[BLOCK];                 /* e^(sL) times all but the strip's `weight` */
} block;

LANES_INLINE void take_logs(const strip *rows, block *nodes)
{
    lane_bits trusted = (lane_bits)(lanes_abs(rows->excess) < 1);
    const double *ratio = rows->columns->ratio + nodes->first;
    const double *offset = rows->columns->offset + nodes->first;
    lanes rest[BLOCK];
    for (size_t j = 0; j < nodes->count; j++) {
        rest[j] = lanes_log_split(rows->a + rows->c * ratio[j], rows->excess + rows->c * offset[j],
                                  trusted, &nodes->log_norm[j]);
    }
    for (size_t j = 0; j < nodes->count; j++) {
        nodes->log_norm[j] = nodes->log_norm[j] * (M_LN2 / 2) + lanes_small_atanh(rest[j]);
    }
}

LANES_INLINE void take_powers(double s, const strip *rows, bool minus_one, block *nodes)
{
    for (size_t j = 0; j < nodes->count; j++) {
        lanes exponent = s * nodes->log_norm[j];
        exponent = minus_one
                       ? lanes_min(exponent, lanes_of(MOST_EXPONENT))
                       : exponent + rows->log_weight + rows->columns->log_weight[nodes->first + j];
        exponent = lanes_max(exponent, lanes_of(LEAST_EXPONENT));
        /* The exponent has had a rounding, so log 2 needs no more digits than a double's. */
        nodes->fraction[j] = exponent - M_LN2 * lanes_exp_split(exponent, &nodes->power[j]);
    }
    for (size_t j = 0; j < nodes->count; j++) {
        nodes->fraction[j] = lanes_small_expm1(nodes->fraction[j]);
    }
}

LANES_INLINE void add_term(lane_sum *sum, size_t parity, lanes term, double offset)
{
    sum->by_column_parity[parity] += term;
    sum->magnitude += lanes_abs(term);
    sum->score += term * offset;
}

LANES_INLINE void add_strip(lane_sum *sum, const lane_sum *part, const strip *rows, double half_k)
{
    const lanes *halves = part->by_column_parity;
    lanes whole = halves[0] + halves[1];
    /* Gauss's rule holds no nested one. */
    sum->by_column_parity[0] += rows->weight * (rows->on_lattice ? halves[0] : whole / 2);
    sum->by_column_parity[1] += rows->weight * (rows->on_lattice ? halves[1] : whole / 2);
    sum->magnitude += rows->weight * part->magnitude;
    sum->score += rows->weight * (half_k * part->score + rows->score * whole);
}

LANES_INLINE void add_terms(double k, const strip *rows, bool minus_one, block *nodes,
                            lane_sums *sums)
{
    const double *weight = rows->columns->weight + nodes->first;
    const double *offset = rows->columns->offset + nodes->first;
    lane_sum main = {0};
    lane_sum rho = {0};
    for (size_t pair = 0; pair < nodes->count; pair += 2) {
#pragma GCC unroll 2
        for (size_t parity = 0; parity < 2; parity++) {
            size_t j = pair + parity;
            lanes power = minus_one ? weight[j] * nodes->power[j] : nodes->power[j];
            lanes fraction = nodes->fraction[j];
            lanes tilted = power + power * fraction;
            if (minus_one) {
                add_term(&main, parity, (power - weight[j]) + power * fraction, offset[j]);
                add_term(&rho, parity, weight[j] * nodes->log_norm[j], offset[j]);
            } else {
                add_term(&main, parity, tilted, offset[j]);
            }
            nodes->tilted[j] = tilted;
        }
    }
    add_strip(&sums->main, &main, rows, k / 2);
    add_strip(&sums->rho, &rho, rows, k / 2);
}

LANES_INLINE void add_moments(const block *nodes, lanes weight, lane_sums *sums)
{
    const lanes *log_norm = nodes->log_norm;
    lanes moments[EXPANSION_ORDER + 1] = {0};
    for (size_t j = 0; j < nodes->count; j++) {
        lanes term = nodes->tilted[j];
        lanes squared = log_norm[j] * log_norm[j];
        moments[0] += term;
#pragma GCC unroll 4
        for (int n = 1; n < EXPANSION_ORDER; n += 2) {
            moments[n] += term * log_norm[j];
            term *= squared;
            moments[n + 1] += term;
        }
    }
    for (int n = 0; n <= EXPANSION_ORDER; n++) {
        sums->moments[n] += weight * moments[n];
    }
    /* L rises with Y. */
    sums->reach = lanes_max(sums->reach, lanes_max(-log_norm[0], log_norm[nodes->count - 1]));
}

LANES_INLINE void sum_strip(const integrand *f, const strip *rows, bool minus_one, lane_sums *sums)
{
    block nodes;
    for (nodes.first = rows->first; nodes.first < rows->end; nodes.first += BLOCK) {
        nodes.count = rows->end - nodes.first < BLOCK ? rows->end - nodes.first : BLOCK;
        take_logs(rows, &nodes);
        take_powers(f->s, rows, minus_one, &nodes);
        add_terms(f->k, rows, minus_one, &nodes, sums);
        add_moments(&nodes, rows->weight, sums);
    }
}

#endif
