/* The sums over a grid: cuts its rows into strips, and gives each its columns. */
#include "models/isotropic/step/grid.h"
#include "models/isotropic/step/line.h"
#include "models/isotropic/step/strip.h"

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
    lanes straight = lanes_select(present, lanes_load(rows->straight + i), lanes_of(0));
    range->straight = -lanes_greatest(-straight);
    range->first = first - first % 2;
    range->end = end + end % 2;
}

/* Sums a strip minus one. If its first columns are in the straight tail of every row, the even ones
 * and the odd ones are each merged into one, which leaves the nested rule as it was. */
LANES_INLINE void sum_merging(const integrand *f, strip rows, lane_sums *sums)
{
    const grid_columns *all = rows.columns;
    size_t end = rows.first + COST_OF_MERGE;
    if (rows.on_lattice && end < rows.end && all->log_ratio[end + 1] < rows.straight) {
        end = seek(all->log_ratio, rows.end, end, rows.straight) / 2 * 2;
        double weight[2] = {DBL_MIN, DBL_MIN}; /* all of theirs may have underflowed */
        double ratio[2] = {0};
        for (size_t j = rows.first; j < end; j += 2) {
            for (size_t parity = 0; parity < 2; parity++) {
                weight[parity] += all->weight[j + parity];
                ratio[parity] += all->weight[j + parity] * all->ratio[j + parity];
            }
        }
        ratio[0] /= weight[0];
        ratio[1] /= weight[1];
        double offset[2] = {ratio[0] - 1, ratio[1] - 1};
        grid_columns merged = {.count = 2, .ratio = ratio, .offset = offset, .weight = weight};
        strip tail = rows;
        tail.columns = &merged;
        tail.first = 0;
        tail.end = 2;
        sum_strip(f, &tail, true, sums);
        rows.first = end;
    }
    sum_strip(f, &rows, true, sums);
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
            sum_merging(&plan->tilted, *next, &by_lane);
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
