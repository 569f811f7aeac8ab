#include "step/grid.h"

#include <stdlib.h>

/* No integrand within the limits needs a hundredth of this. */
enum { MOST_NODES_ON_A_LINE = 100000 };

/* Nodes are dropped this much deeper than the mesh is made for, as their errors add up. */
#define EXTRA_CUT 1.5

/* `memory` with room for `count` items, or NULL with `memory` freed. */
static void *reserve(void *memory, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity) {
        return memory;
    }
    *capacity = count < 64 ? 128 : 2 * count;
    void *grown = count <= MOST_NODES_ON_A_LINE ? realloc(memory, *capacity * size) : NULL;
    if (!grown) {
        free(memory);
        *capacity = 0;
    }
    return grown;
}

void grid_space_free(grid_space *space)
{
    free(space->drafts);
    free(space->rows);
    free(space->columns);
}

/* Walks along a squeezed line in equal steps. e^(x / scale) - 1 follows a recurrence. */
typedef struct {
    double strength, reach, step, excess;
} squeeze_walk;

static squeeze_walk start_walk(squeeze tail, double step_into_tail)
{
    double step = tail.strength > 0 ? expm1(step_into_tail / tail.scale) : 0;
    return (squeeze_walk){tail.strength, tail.strength * tail.scale, step, 0};
}

static void advance(squeeze_walk *walk)
{
    walk->excess += walk->step * (1 + walk->excess);
}

static double displacement(const squeeze_walk *walk)
{
    return walk->reach * walk->excess;
}

static double stretch(const squeeze_walk *walk)
{
    return walk->strength * (1 + walk->excess);
}

/* e^x and e^x - 1, both to a rounding or two. */
static double exp_and_excess(double x, double *excess)
{
    if (fabs(x) < 0.5) {
        *excess = expm1(x);
        return 1 + *excess;
    }
    double power = exp(x);
    *excess = power - 1;
    return power;
}

/* The row at a distance `x` from the origin, in the piece's own coordinate. */
static row_draft draft_row(const layout *plan, const piece *part, double x, double width)
{
    const integrand *f = &plan->tilted;
    row_draft row = {.log_ratio = part->log_ratio + x, .width = width};
    double gap = 0;
    if (part->side != ACROSS_KINK) {
        /* u is the origin's divided by `blend` below the kink, and times it above. */
        bool below = part->side == BELOW_KINK;
        double excess = 0;
        double power = exp_and_excess(below ? -x : x, &excess);
        double share = below ? -part->gap : part->gap / part->u;
        double blend = (below ? part->u : 1 / part->u) + share * power;
        double log_blend = fabs(share * excess) < 0.25 ? log1p(share * excess) : log(blend);
        row.log_ratio = part->log_ratio + (below ? -log_blend : log_blend);
        gap = part->gap * power / (below ? blend : 1);
        row.width *= below ? -gap : gap / (1 + gap);
    }
    double u = f->step * exp_and_excess(row.log_ratio, &row.offset);
    if (part->side == ACROSS_KINK) {
        gap = fabs(row.offset) < 0.5 ? f->step - 1 + f->step * row.offset : u - 1;
    }
    row.cut = slice_at(f, u, gap, row.offset, row.log_ratio);
    row.log_width = log(row.width);
    double level = plan->depth + EXTRA_CUT + row.log_width;
    row.plain_margin = -INFINITY;
    if (plan->anchored) {
        /* Terms are judged against the typical L, and far out they are larger than that. */
        level += M_LN2 * ilogb(1 + fabs(row.cut.log_norm) / plan->typical_log_norm);
        row.plain_margin = level + row.cut.log_weight;
    }
    row.tilted_margin = level + row.cut.log_mass - plan->log_mass;
    row.margin = larger(row.tilted_margin, row.plain_margin);
    /* Where the untilted law is lost beside the tilted one, e^(sL) - 1 is e^(sL). */
    row.anchored = plan->anchored && (row.plain_margin > -4 ||
                                      row.cut.log_mass - row.cut.log_weight < plan->depth + 4);
    return row;
}

/* Appends rows in one direction until they are negligible and falling. */
static bool march(const layout *plan, const piece *part, double mesh, double least_log_ratio,
                  grid_space *space, size_t *count)
{
    squeeze_walk left = start_walk(part->left, -mesh);
    squeeze_walk right = start_walk(part->right, mesh);
    bool towards_kink = part->side == (mesh < 0 ? ABOVE_KINK : BELOW_KINK);
    /* The leftward march takes the origin. */
    for (int i = mesh < 0 ? 0 : 1;; i++) {
        if (i > 0) {
            advance(&left);
            advance(&right);
        }
        row_draft row = draft_row(plan, part, i * mesh - displacement(&left) + displacement(&right),
                                  fabs(mesh) * (1 + stretch(&left) + stretch(&right)));
        bool needed =
            row.margin > 0 || fabs(row.cut.gap) > (towards_kink ? part->last_gap : INFINITY);
        if (i > 0 && (row.log_ratio <= least_log_ratio ||
                      !(needed || row.margin > space->drafts[*count - 1].margin))) {
            return true;
        }
        space->drafts = reserve(space->drafts, &space->draft_capacity, *count + 1, sizeof row);
        if (!space->drafts) {
            return false;
        }
        space->drafts[(*count)++] = row;
    }
}

static void reverse(row_draft *rows, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        row_draft kept = rows[i];
        rows[i] = rows[count - 1 - i];
        rows[count - 1 - i] = kept;
    }
}

/* The factor by which the mesh is too coarse. Where the log of the integrand has the second
 * difference c, the rule's error is like that for a Gaussian: e^(-2 pi^2 / c) times its height. */
static double coarseness(const layout *plan, const row_draft *rows, size_t count)
{
    double worst = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        const row_draft *row = &rows[i];
        double widths = row[-1].log_width - 2 * row->log_width + row[1].log_width;
        double bend = widths + row[-1].cut.log_mass - 2 * row->cut.log_mass + row[1].cut.log_mass;
        if (plan->anchored && row->cut.log_weight > row->cut.log_mass - plan->log_mass - 4) {
            bend = smaller(bend, widths + row[-1].cut.log_weight - 2 * row->cut.log_weight +
                                     row[1].cut.log_weight);
        }
        worst = larger(worst, -bend * row->margin);
    }
    return sqrt(worst / (2 * square(M_PI)));
}

static size_t draft_rows(const layout *plan, const piece *part, double least_log_ratio,
                         grid_space *space, double *frequency)
{
    *frequency = part->frequency;
    for (;;) {
        size_t count = 0;
        double mesh = 2 * M_PI / *frequency;
        if (!march(plan, part, -mesh, least_log_ratio, space, &count)) {
            return 0;
        }
        reverse(space->drafts, count);
        if (!march(plan, part, mesh, -INFINITY, space, &count)) {
            return 0;
        }
        double factor = coarseness(plan, space->drafts, count);
        if (factor <= 1) {
            return count;
        }
        *frequency *= smaller(1.05 * factor, 4);
    }
}

/* How far left, in log Y, a chi^2 of order k has fallen by `margin`: x + e^-x - 1 = 2 margin / k.
 */
static double left_reach(double k, double margin)
{
    /* For a small k the tail is long, and |L| grows along it. */
    double r = 2 * (margin + 7 / sqrt(k)) / k;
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
                       double width, bool anchored)
{
    double offset = 0;
    field(space, RATIO)[j] = exp_and_excess(log_ratio, &offset);
    field(space, OFFSET)[j] = offset;
    field(space, LOG_RATIO)[j] = log_ratio;
    double log_density = f->y_height + chi_square_log_shape(f->k, offset, log_ratio);
    field(space, WEIGHT)[j] = anchored && log_density > -500 ? width * exp(log_density) : 0;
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
    bool anchored = false;
    *frequency = 0;
    for (size_t i = 0; i < row_count; i++) {
        row_draft *row = &space->drafts[i];
        anchored |= row->anchored;
        *frequency = larger(*frequency, bound_row(&plan->tilted, row));
        lowest = smaller(lowest, row->lowest);
        highest = larger(highest, row->highest);
        origin = smaller(origin, row->anchored ? 0 : row->cut.y_log_ratio);
    }
    double scale = plan->y_squeeze_scale;
    squeeze tail = {0.5 * pow(f->k, -1 / scale), scale};
    *frequency *= 1 + tail.strength * pow(f->k / (f->k + plan->depth), 1 / scale);
    double mesh = 2 * M_PI / *frequency;
    size_t below = 0;
    for (squeeze_walk walk = start_walk(tail, mesh);
         origin - (double)below * mesh - displacement(&walk) > lowest; advance(&walk)) {
        below++;
    }
    size_t above = (size_t)ceil(larger(log(highest) - origin, 0) / mesh) + MOST_LANES;
    if (!reserve_columns(space, below + 1 + above)) {
        return 0;
    }
    squeeze_walk walk = start_walk(tail, mesh);
    for (size_t j = 0; j <= below; j++, advance(&walk)) {
        put_column(f, space, below - j, origin - (double)j * mesh - displacement(&walk),
                   mesh * (1 + stretch(&walk)), anchored);
    }
    walk = start_walk(tail, -mesh);
    size_t count = below + 1;
    for (size_t j = 1;
         j <= above && (count <= MOST_LANES || field(space, RATIO)[count - MOST_LANES] < highest);
         j++) {
        advance(&walk);
        put_column(f, space, count++, origin + (double)j * mesh - displacement(&walk),
                   mesh * (1 + stretch(&walk)), anchored);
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
        bool anchored = draft->anchored;
        double log_weight = draft->cut.log_weight;
        space->rows[i] = (grid_row){
            .a = square(draft->cut.gap),
            .c = u * v,
            .excess = u * (v - 2 + u),
            .weight = anchored
                          ? draft->width * exp(log_weight)
                          : log_weight + draft->log_width - (plan->anchored ? 0 : plan->log_mass),
            .score = f->b / 2 * draft->offset,
            .first = first - first % 2,
            .end = end,
            .anchored = anchored,
        };
    }
}

bool grid_build(const layout *plan, const piece *part, double least_log_ratio, grid_space *space,
                piece_grid *grid)
{
    *grid = (piece_grid){0};
    size_t count = draft_rows(plan, part, least_log_ratio, space, &grid->x_frequency);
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
