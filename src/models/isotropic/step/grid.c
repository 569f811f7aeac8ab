#include "models/isotropic/step/grid.h"

#include "models/isotropic/step/line.h"

void grid_space_free(grid_space *space)
{
    free(space->drafts);
    free(space->rows);
    free(space->columns);
}

/* How far left, in log Y, a chi^2 of order k has fallen by `margin`: x + e^-x - 1 = 2 margin / k.
 */
static double left_reach(double k, double margin)
{
    double r = 2 * (margin + LEFT_TAIL_MARGIN / sqrt(k)) / k;
    return r > 2 ? 1 + r : r / 2 + sqrt(2 * r);
}

/* The same to the right, as a ratio of Y. */
static double right_reach(double order, double margin)
{
    double r = 2 * margin / order;
    return 1 + r + sqrt(2 * r);
}

/* Sets the row's range in Y, and returns the frequency that it needs there. About its top the
 * integrand falls at least as fast as a chi^2 of order k on the left, and of `y_order` on the
 * right; near the top, as a parabola in Y on both. The untilted law has its top at Y = k. */
static double bound_row(const integrand *f, row_draft *row)
{
    const slice *cut = &row->cut;
    double margin = larger(row->tilted_margin, 0) + 1;
    double drop = left_reach(f->k, margin);
    if (4 * margin < cut->y_order) {
        drop = smaller(drop, 1 / (sqrt(cut->y_order / (4 * margin)) - 1));
    }
    row->lowest = cut->y_log_ratio - drop;
    row->highest = cut->y / f->k * right_reach(cut->y_order, margin);
    /* The mesh is decided where Y has grown by about the margin, and brings more of Z. */
    double share = cut->y_share * (cut->y_order + margin) / (cut->y_order + cut->y_share * margin);
    double frequency = frequency_for(f->k + f->s * square(share) + 1, margin);
    if (row->plain_margin > 0) {
        margin = row->plain_margin + 1;
        row->lowest = smaller(row->lowest, -left_reach(f->k, margin));
        row->highest = larger(row->highest, right_reach(f->k, margin));
        frequency = larger(frequency, frequency_for(f->k + 1, margin));
    }
    return frequency;
}

enum { RATIO, OFFSET, WEIGHT, LOG_WEIGHT, LOG_RATIO, COLUMN_FIELDS };

static double *field(const grid_space *space, size_t which)
{
    return space->columns + which * space->column_capacity;
}

static bool reserve_columns(grid_space *space, size_t count)
{
    space->columns =
        reserve(space->columns, &space->column_capacity, count, COLUMN_FIELDS * sizeof(double));
    return space->columns != NULL;
}

static void put_column(const integrand *f, grid_space *space, size_t j, double log_ratio,
                       double width, bool minus_one)
{
    double offset = 0;
    field(space, RATIO)[j] = exp_and_excess(log_ratio, &offset);
    field(space, OFFSET)[j] = offset;
    field(space, LOG_RATIO)[j] = log_ratio;
    double log_density = f->y_height + chi_square_log_shape(f->k, offset, log_ratio);
    field(space, WEIGHT)[j] =
        minus_one && log_density > -MOST_EXPONENT ? width * exp(log_density) : 0;
    field(space, LOG_WEIGHT)[j] = log_density + log(width);
}

/* At d = 1 there is one column, Y = 0, and empty ones to fill a vector. */
static size_t lay_one_column(grid_space *space)
{
    if (!reserve_columns(space, MOST_LANES)) {
        return 0;
    }
    for (size_t j = 0; j < MOST_LANES; j++) {
        field(space, RATIO)[j] = field(space, OFFSET)[j] = field(space, LOG_RATIO)[j] = 0;
        field(space, WEIGHT)[j] = j == 0;
        field(space, LOG_WEIGHT)[j] = j == 0 ? 0 : -INFINITY;
    }
    return 1;
}

/* One lattice in log Y that serves all rows. Returns the number of columns, or 0. */
static size_t lay_columns(const layout *plan, grid_space *space, size_t row_count,
                          double *frequency)
{
    const integrand *f = &plan->tilted;
    double lowest = INFINITY;
    double highest = 0;
    double origin = INFINITY;
    bool minus_one = false;
    *frequency = 0;
    for (size_t i = 0; i < row_count; i++) {
        row_draft *row = &space->drafts[i];
        minus_one |= row->minus_one;
        *frequency = larger(*frequency, bound_row(&plan->tilted, row));
        lowest = smaller(lowest, row->lowest);
        highest = larger(highest, row->highest);
        origin = smaller(origin, row->minus_one ? 0 : row->cut.y_log_ratio);
    }
    double scale = plan->y_map_scale;
    de_map tail = {MAP_ONSET_Y * pow(f->k, -1 / scale), scale};
    *frequency *= 1 + tail.strength * pow(f->k / (f->k + plan->depth), 1 / scale);
    double mesh = 2 * M_PI / *frequency;
    size_t below = 0;
    for (de_walk walk = start_walk(tail, mesh);
         origin - (double)below * mesh - displacement(&walk) > lowest; advance(&walk)) {
        below++;
    }
    size_t above = (size_t)ceil(larger(log(highest) - origin, 0) / mesh) + MOST_LANES;
    if (!reserve_columns(space, below + 1 + above)) {
        return 0;
    }
    de_walk walk = start_walk(tail, mesh);
    for (size_t j = 0; j <= below; j++, advance(&walk)) {
        put_column(f, space, below - j, origin - (double)j * mesh - displacement(&walk),
                   mesh * (1 + stretch(&walk)), minus_one);
    }
    walk = start_walk(tail, -mesh);
    size_t count = below + 1;
    for (size_t j = 1;
         j <= above && (count <= MOST_LANES || field(space, RATIO)[count - MOST_LANES] < highest);
         j++) {
        advance(&walk);
        put_column(f, space, count++, origin + (double)j * mesh - displacement(&walk),
                   mesh * (1 + stretch(&walk)), minus_one);
    }
    return count - (MOST_LANES - 1);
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

static void finish_rows(const layout *plan, grid_space *space, size_t count, size_t columns)
{
    const integrand *f = &plan->tilted;
    double v = f->t * f->k;
    size_t first = 0;
    size_t end = 1;
    for (size_t i = 0; i < count; i++) {
        const row_draft *draft = &space->drafts[i];
        double u = draft->cut.u;
        if (f->k > 0) {
            first = seek(field(space, LOG_RATIO), columns, first, draft->lowest);
            end = seek(field(space, RATIO), columns, end, draft->highest);
        }
        bool minus_one = draft->minus_one;
        double log_weight = draft->cut.log_weight;
        space->rows[i] = (grid_row){
            .a = square(draft->cut.gap),
            .c = u * v,
            .excess = u * (v - 2 + u),
            .weight = minus_one
                          ? draft->width * exp(log_weight)
                          : log_weight + draft->log_width - (plan->minus_one ? 0 : plan->log_mass),
            .score = f->b / 2 * draft->offset,
            .first = first - first % 2,
            .end = end,
            .minus_one = minus_one,
        };
    }
}

bool grid_build(const layout *plan, const piece *part, double least_log_ratio, grid_space *space,
                piece_grid *grid)
{
    *grid = (piece_grid){0};
    size_t count = draft_rows(plan, part, least_log_ratio, space, grid);
    if (count == 0) {
        return false;
    }
    size_t columns = plan->tilted.k > 0 ? lay_columns(plan, space, count, &grid->y_frequency)
                                        : lay_one_column(space);
    space->rows = reserve(space->rows, &space->row_capacity, count, sizeof(grid_row));
    if (columns == 0 || !space->rows) {
        return false;
    }
    finish_rows(plan, space, count, columns);
    grid->last_log_ratio = space->drafts[count - 1].log_ratio;
    grid->nodes = (node_grid){space->rows,          count,
                              field(space, RATIO),  field(space, OFFSET),
                              field(space, WEIGHT), field(space, LOG_WEIGHT),
                              plan->tilted.k / 2};
    return true;
}
