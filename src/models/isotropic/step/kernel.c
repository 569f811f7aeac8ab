/* Compiled once for each instruction set, with LANES and KERNEL_NAME set by the build. */
#include "models/isotropic/step/kernel.h"

#include "core/numeric.h"
#include "models/isotropic/step/lanes.h"
#include "models/isotropic/step/tuning.h"

#ifndef KERNEL_NAME
#define KERNEL_NAME sum_grid_plain
#endif

typedef struct {
    lanes by_row_parity[2];
    lanes magnitude, x_score, y_score;
} lane_sum;

typedef struct {
    lane_sum main, rho;
    lanes moments[EXPANSION_ORDER + 1];
    lanes reach;
} lane_sums;

LANES_INLINE void add_term(lane_sum *sum, lanes *row_sum, lanes term, lanes offset)
{
    *row_sum += term;
    sum->magnitude += lanes_abs(term);
    sum->y_score += term * offset;
}

LANES_INLINE void add_row(lane_sum *sum, lanes row_sum, size_t parity, double score)
{
    sum->by_row_parity[parity] += row_sum;
    sum->x_score += row_sum * score;
}

LANES_INLINE void add_moments(lanes *moments, lanes term, lanes log_norm)
{
    lanes squared = log_norm * log_norm;

#pragma GCC unroll 4
    for (int n = 1; n < EXPANSION_ORDER; n += 2) {
        moments[n] += term * log_norm;
        term *= squared;
        moments[n + 1] += term;
    }
}

/* A row is taken in blocks, one stage at a time: short loops let the processor overlap the long
 * chains of dependent operations in log and exp. */
enum { BLOCK = 32 };

LANES_INLINE void sum_row(const node_grid *grid, size_t index, bool minus_one, double s,
                          lane_sums *sums)
{
    const grid_row *row = &grid->rows[index];
    lane_bits trusted = (lane_bits)(lanes_of(fabs(row->excess)) < 1);
    lanes main = {0};
    lanes rho = {0};
    lanes mass = {0};
    for (size_t first = row->first; first < row->end; first += (size_t)BLOCK * LANES) {
        size_t count = (row->end - first + LANES - 1) / LANES;
        count = count < BLOCK ? count : BLOCK;
        lanes log_norm[BLOCK];
        lanes power[BLOCK];
        lanes fraction[BLOCK];
        for (size_t n = 0, j = first; n < count; n++, j += LANES) {
            log_norm[n] =
                lanes_half_log(row->a + row->c * lanes_load(grid->ratio + j),
                               row->excess + row->c * lanes_load(grid->offset + j), trusted);
        }
        for (size_t n = 0, j = first; n < count; n++, j += LANES) {
            lanes exponent = s * log_norm[n];
            exponent = minus_one ? lanes_min(exponent, lanes_of(MOST_EXPONENT))
                                 : exponent + row->weight + lanes_load(grid->log_weight + j);
            fraction[n] = lanes_exp_parts(lanes_max(exponent, lanes_of(LEAST_EXPONENT)), &power[n]);
        }
        for (size_t n = 0, j = first; n < count; n++, j += LANES) {
            lanes offset = lanes_load(grid->offset + j);
            lanes tilted = power[n] + power[n] * fraction[n];
            if (minus_one) {
                lanes weight = row->weight * lanes_load(grid->weight + j);
                lanes excess = (power[n] - 1) + power[n] * fraction[n];
                tilted *= weight;
                add_term(&sums->main, &main, weight * excess, offset);
                add_term(&sums->rho, &rho, weight * log_norm[n], offset);
            } else {
                add_term(&sums->main, &main, tilted, offset);
            }
            mass += tilted;
            add_moments(sums->moments, tilted, log_norm[n]);
            sums->reach = lanes_max(sums->reach, lanes_abs(log_norm[n]));
        }
    }
    /* By rows, or small terms would be rounded away one by one. */
    sums->moments[0] += mass;
    add_row(&sums->main, main, index % 2, row->score);
    add_row(&sums->rho, rho, index % 2, row->score);
}

static void gather(const lane_sum *sum, double half_k, node_sum *result)
{
    for (int lane = 0; lane < LANES; lane++) {
        result->by_parity[0][lane % 2] += sum->by_row_parity[0][lane];
        result->by_parity[1][lane % 2] += sum->by_row_parity[1][lane];
        result->magnitude += sum->magnitude[lane];
        result->score += sum->x_score[lane] + half_k * sum->y_score[lane];
    }
}

void KERNEL_NAME(const node_grid *grid, double s, grid_sums *sums)
{
    lane_sums by_lane;
    memset(&by_lane, 0, sizeof by_lane);
    for (size_t i = 0; i < grid->row_count; i++) {
        if (grid->rows[i].minus_one) {
            sum_row(grid, i, true, s, &by_lane);
        } else {
            sum_row(grid, i, false, s, &by_lane);
        }
    }
    *sums = (grid_sums){0};
    gather(&by_lane.main, grid->half_k, &sums->main);
    gather(&by_lane.rho, grid->half_k, &sums->rho);
    for (int lane = 0; lane < LANES; lane++) {
        for (int n = 0; n <= EXPANSION_ORDER; n++) {
            sums->moments[n] += by_lane.moments[n][lane];
        }
        sums->reach = larger(sums->reach, by_lane.reach[lane]);
    }
}
