/* The nodes along Y: the range and the mesh that each row needs, and one lattice for them. */
#include "models/isotropic/step/grid.h"
#include "models/isotropic/step/line.h"
#include "models/isotropic/step/slices.h"

/* How far left, in log Y, a chi^2 of order k has fallen by `margin`: x + e^-x - 1 = 2 margin / k.
 */
LANES_INLINE lanes left_reach(double k, lanes margin)
{
    lanes r = (margin + LEFT_TAIL_MARGIN / sqrt(k)) * (2 / k);
    return lanes_select((lane_bits)(r > 2), 1 + r, r / 2 + lanes_sqrt(2 * r));
}

/* The same to the right, as a ratio of Y. `root` is 2 sqrt(margin / order). */
LANES_INLINE lanes right_reach(lanes root)
{
    return 1 + root + root * root / 2;
}

/* The square of frequency_for. */
LANES_INLINE lanes squared_frequency(lanes order, lanes depth)
{
    return depth * (FOURIER_ORDER * order + FOURIER_DEPTH * depth);
}

/* Sets the range in Y of a vector of rows, and returns the squares of the frequencies that they
 * need there. About its top the integrand falls at least as fast as a chi^2 of order k on the left,
 * and as sharply as at the top on the right; near the top, as a parabola in Y on both. The untilted
 * law has its top at Y = k. */
LANES_INLINE lanes bound_rows(const layout *restrict plan, const grid_rows *rows, size_t i)
{
    double k = plan->tilted.k;
    double s = plan->tilted.s;
    lanes share = lanes_load(rows->y_share + i);
    lanes order = k + s * share * share;
    lanes margin = lanes_max(lanes_load(rows->tilted_margin + i), lanes_of(0)) + 1;
    lanes root = 2 * lanes_sqrt(margin / order);
    lanes drop = left_reach(k, margin);
    drop = lanes_select((lane_bits)(root < 1), lanes_min(drop, root / (1 - root)), drop);
    lanes lowest = lanes_load(rows->y_log_ratio + i) - drop;
    lanes highest = (1 + s / k * share) * right_reach(root);
    /* The mesh is decided where Y has grown by about the margin, and brings more of Z. */
    share *= (order + margin) / (order + share * margin);
    lanes needed = squared_frequency(k + s * share * share + 1, margin);
    if (plan->minus_one) {
        margin = lanes_max(lanes_load(rows->plain_margin + i), lanes_of(0)) + 1;
        lane_bits counts = (lane_bits)(margin > 1);
        lanes plain_highest = right_reach(lanes_sqrt(margin * (4 / k)));
        lowest = lanes_select(counts, lanes_min(lowest, -left_reach(k, margin)), lowest);
        highest = lanes_select(counts, lanes_max(highest, plain_highest), highest);
        needed = lanes_max(needed, squared_frequency(lanes_of(k + 1), margin));
    }
    lanes_store(rows->lowest + i, lowest);
    lanes_store(rows->highest + i, highest);
    return needed;
}

/* The columns up to y = Y / k may be merged at their mean. As L is log(q + y) / 2 plus a constant,
 * that misses e^(sL) / s by at most max(1, s / 2) / 4q^2 of itself, times their spread: y^2 times
 * the weight below y. That weight is less than 2 (ey)^(k/2) times the height of the density. */
static void bound_straight_tails(const layout *restrict plan, const grid_rows *rows)
{
    const integrand *f = &plan->tilted;
    double bend = larger(1, (1 + TAYLOR_SHARE) * f->s / 2) / 2;
    double level = log(BOUND_SLACK * bend * cost_of_log_norm(plan)) + f->y_height + f->k / 2;
    double rate = f->k / 2 + 2;
    for (size_t i = rows->first; i < rows->end; i += LANES) {
        lanes room = 2 * rough_log(rows_singularity(f, rows, i)) - rows_margin(rows, i) - level;
        lanes_store(rows->straight + i, lanes_min(room * (1 / rate), lanes_of(-1)));
    }
}

/* What the rows need between them. The map along Y is placed about `origin`, their lowest top. */
typedef struct {
    double lowest, origin; /* of log(Y / k) */
    double highest;        /* of Y / k */
    double frequency;      /* 0 if no row needs the lattice */
} column_range;

static column_range range_of(const layout *restrict plan, const grid_rows *rows)
{
    lanes needed = {0};
    lanes highest = {0};
    lanes lowest = lanes_of(INFINITY);
    lanes origin = lanes_of(INFINITY);
    for (size_t i = rows->first; i < rows->end; i += LANES) {
        if (rows_take_gauss(rows, i)) {
            continue;
        }
        lane_bits present = rows_present(rows, i);
        needed = lanes_select(present, lanes_max(needed, bound_rows(plan, rows, i)), needed);
        lowest = lanes_select(present, lanes_min(lowest, lanes_load(rows->lowest + i)), lowest);
        highest = lanes_select(present, lanes_max(highest, lanes_load(rows->highest + i)), highest);
        lanes top = lanes_select(rows_minus_one(plan, rows, i), lanes_of(0),
                                 lanes_load(rows->y_log_ratio + i));
        origin = lanes_select(present, lanes_min(origin, top), origin);
    }
    return (column_range){-lanes_greatest(-lowest), -lanes_greatest(-origin),
                          lanes_greatest(highest), sqrt(lanes_greatest(needed))};
}

/* Takes each column's `log_ratio`, and its width in `weight`. */
static void weigh_columns(const integrand *restrict f, grid_columns columns)
{
    for (size_t j = 0; j < columns.count; j += LANES) {
        lanes log_ratio = lanes_load(columns.log_ratio + j);
        lanes offset;
        lanes_store(columns.ratio + j, exp_and_excess(log_ratio, &offset));
        lanes_store(columns.offset + j, offset);
        lanes_store(columns.log_weight + j, f->y_height + log_shape(f->k, offset, log_ratio));
    }
    for (size_t j = 0; j < columns.count; j += LANES) {
        lanes width = lanes_load(columns.weight + j);
        lanes log_density = lanes_load(columns.log_weight + j);
        lanes_store(columns.weight + j, width * weight_of(log_density));
        lanes_store(columns.log_weight + j, log_density + lanes_log(width));
    }
}

bool lay_columns(const layout *restrict plan, const grid_rows *rows, line_space *space,
                 grid_columns *columns, grid_shape *shape)
{
    column_range range = range_of(plan, rows);
    if (range.frequency == 0) {
        return true;
    }
    bound_straight_tails(plan, rows);
    de_map tail = plan->y_map;
    shape->y_frequency = range.frequency * plan->y_stretch;
    double mesh = 2 * M_PI / shape->y_frequency;
    /* The steps alone go as far as the range, and so does the map's displacement alone. */
    double span = larger(range.origin - range.lowest, 0);
    span = smaller(span, tail.scale * log(1 + span / (tail.strength * tail.scale)));
    double below = ceil(span / mesh);
    double above = ceil(larger(log(range.highest) - range.origin, 0) / mesh);
    columns->count = 2 * (size_t)smaller((below + above) / 2 + 1, MOST_NODES_ON_A_LINE);
    double **const fields[] = {&columns->log_ratio, &columns->ratio, &columns->offset,
                               &columns->weight, &columns->log_weight};
    if (!reserve(space, columns->count + LANES, fields, LENGTH(fields))) {
        return false;
    }
    for (size_t j = 0; j < columns->count; j += LANES) {
        lanes x = mesh * lanes_from((double)(ptrdiff_t)j - below);
        lanes stretch = lanes_of(1);
        lanes_store(columns->log_ratio + j, range.origin + x - displacement(tail, -x, &stretch));
        lanes_store(columns->weight + j, mesh * stretch);
    }
    weigh_columns(&plan->tilted, *columns);
    return true;
}
