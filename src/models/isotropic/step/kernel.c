/* The sums over a grid. A vector holds neighbouring rows, and goes along their columns. */
#include "models/isotropic/step/grid.h"
#include "models/isotropic/step/line.h"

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

/* A vector of rows. Along them, Z = a + c (Y / k) and Z - 1 = excess + c (Y / k - 1). */
typedef struct {
    lanes a, c, excess;
    lanes log_weight; /* joins each exponent, unless the rows are summed minus one */
    lanes weight;     /* multiplies their sums */
    lanes score;      /* (X - b) / 2 */
    const grid_columns *columns;
    size_t first, end; /* those that they take; both are even */
    bool on_lattice;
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
    const double *log_weight = rows->columns->log_weight + nodes->first;
    for (size_t j = 0; j < nodes->count; j++) {
        lanes exponent = s * nodes->log_norm[j];
        exponent = minus_one ? lanes_min(exponent, lanes_of(MOST_EXPONENT))
                             : exponent + rows->log_weight + log_weight[j];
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

/* The first of `count` rising values that is at least `bound`, searched from a place nearby. */
static size_t seek(const double *values, size_t count, size_t place, double bound)
{
    while (place > 0 && values[place - 1] >= bound) {
        place--;
    }
    while (place < count && values[place] < bound) {
        place++;
    }
    return place;
}

/* Fills in the rows from `i` on that are `wanted`, and leaves Z = 1 with no weight in the other
 * lanes. */
LANES_INLINE void take_strip(const layout *plan, const grid_rows *rows, size_t i, lane_bits wanted,
                             bool minus_one, strip *result)
{
    const integrand *f = &plan->tilted;
    const lanes zero = {0};
    double v = f->t * f->k;
    lanes u = lanes_select(wanted, lanes_load(rows->u + i), zero);
    lanes gap = lanes_select(wanted, lanes_load(rows->gap + i), lanes_of(-1));
    lanes log_weight = lanes_load(rows->log_weight + i);
    result->a = gap * gap;
    result->c = u * v;
    result->excess = u * (v - 2 + u);
    result->score = lanes_select(wanted, f->b / 2 * lanes_load(rows->offset + i), zero);
    if (minus_one) {
        lanes weight = lanes_load(rows->width + i) * weight_of(log_weight);
        result->weight = lanes_select(wanted, weight, zero);
    } else {
        log_weight += lanes_load(rows->log_width + i);
        log_weight -= plan->minus_one ? 0 : plan->log_mass;
        result->log_weight = lanes_select(wanted, log_weight, lanes_of(-INFINITY));
        result->weight = lanes_select(wanted, lanes_of(1), zero);
    }
}

/* Moves a strip's range on the lattice to that of the rows from `i` on. */
LANES_INLINE void move_range(const grid_rows *rows, size_t i, strip *range)
{
    const grid_columns *columns = range->columns;
    lane_bits present = rows_present(rows, i);
    lanes lowest = lanes_select(present, lanes_load(rows->lowest + i), lanes_of(INFINITY));
    lanes highest = lanes_select(present, lanes_load(rows->highest + i), lanes_of(0));
    size_t first = seek(columns->log_ratio, columns->count, range->first, -lanes_greatest(-lowest));
    size_t end = seek(columns->ratio, columns->count, range->end, lanes_greatest(highest));
    range->first = first - first % 2;
    range->end = end + end % 2;
}

static void gather(const lane_sum *sum, node_sum *result)
{
    *result = (node_sum){.magnitude = lanes_sum(sum->magnitude), .score = lanes_sum(sum->score)};
    for (int lane = 0; lane < LANES; lane++) {
        result->by_parity[lane % 2][0] += sum->by_column_parity[0][lane];
        result->by_parity[lane % 2][1] += sum->by_column_parity[1][lane];
    }
}

bool sum_grid(const layout *plan, const piece *part, double least_log_ratio, grid_space *space,
              grid_sums *sums)
{
    grid_rows rows;
    grid_columns lattice = {0};
    gauss_rule *rule = &space->gauss;
    sums->shape = (grid_shape){0};
    if (!lay_rows(plan, part, least_log_ratio, &space->rows, &rows, &sums->shape)) {
        return false;
    }
    try_gauss_rule(plan, &rows, rule);
    if (!lay_columns(plan, &rows, &space->columns, &lattice, &sums->shape)) {
        return false;
    }
    grid_columns gauss = {rule->count,  NULL,         rule->ratio,
                          rule->offset, rule->weight, rule->log_weight};
    strip by_gauss = {.columns = &gauss, .end = gauss.count};
    strip by_lattice = {.columns = &lattice, .end = lattice.count, .on_lattice = true};
    lane_sums by_lane = {0};
    for (size_t i = rows.first; i < rows.end; i += LANES) {
        strip *next = rows_take_gauss(&rows, i) ? &by_gauss : &by_lattice;
        if (next->on_lattice) {
            move_range(&rows, i, next);
        }
        lane_bits present = rows_present(&rows, i);
        lane_bits minus_one = rows_minus_one(plan, &rows, i);
        if (lanes_any(present & minus_one)) {
            take_strip(plan, &rows, i, present & minus_one, true, next);
            sum_strip(&plan->tilted, next, true, &by_lane);
        }
        if (lanes_any(present & ~minus_one)) {
            take_strip(plan, &rows, i, present & ~minus_one, false, next);
            sum_strip(&plan->tilted, next, false, &by_lane);
        }
    }
    gather(&by_lane.main, &sums->main);
    gather(&by_lane.rho, &sums->rho);
    for (int n = 0; n <= EXPANSION_ORDER; n++) {
        sums->moments[n] = lanes_sum(by_lane.moments[n]);
    }
    sums->reach = lanes_greatest(by_lane.reach);
    return true;
}
