/* The nodes along X: marches outwards from a piece's origin, on a mesh that is checked. */
#include "models/isotropic/step/grid.h"
#include "models/isotropic/step/line.h"

#include <stdint.h>
#include <string.h>

/* log x to within 0.06, from the bits of x. */
static double rough_log(double x)
{
    int64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return M_LN2 * ((double)bits * 0x1p-52 - 1023);
}

/* Places a row at a distance `x` from the origin, in the piece's own coordinate. */
static void place_row(const integrand *f, const piece *part, double x, row_draft *row)
{
    row->log_ratio = part->log_ratio + x;
    if (part->side != ACROSS_KINK) {
        /* u is the origin's divided by `blend` below the kink, and times it above. */
        bool below = part->side == BELOW_KINK;
        double excess = 0;
        double power = exp_and_excess(below ? -x : x, &excess);
        double share = below ? -part->gap : part->gap / part->u;
        double blend = (below ? part->u : 1 / part->u) + share * power;
        double log_blend = fabs(share * excess) < 0.25 ? log1p(share * excess) : log(blend);
        double gap = row->cut.gap = part->gap * power / (below ? blend : 1);
        row->log_ratio = part->log_ratio + (below ? -log_blend : log_blend);
        row->width *= below ? -gap : gap / (1 + gap);
    }
    row->cut.u = f->step * exp_and_excess(row->log_ratio, &row->offset);
    if (part->side == ACROSS_KINK) {
        row->cut.gap =
            fabs(row->offset) < 0.5 ? f->step - 1 + f->step * row->offset : row->cut.u - 1;
    }
}

static void weigh_row(const layout *plan, row_draft *row)
{
    const integrand *f = &plan->tilted;
    const slice *cut = &row->cut;
    row->log_width = log(row->width);
    double level = plan->depth + EXTRA_CUT + row->log_width;
    row->plain_margin = -INFINITY;
    if (plan->minus_one) {
        /* Terms are judged against the typical L, and far out they are larger than that. At the
         * untilted top L = atanh(z), and near the kink a small Y makes it larger still. */
        double z = 1 - 2 / (1 + square(cut->gap) + cut->u * f->t * f->k);
        double size = larger(fabs(cut->log_norm), fabs(z) + 3 * square(z));
        level += rough_log(1 + size / plan->typical_log_norm);
        row->plain_margin = level + cut->log_weight;
    }
    row->tilted_margin = level + cut->log_mass - plan->log_mass;
    row->margin = larger(row->tilted_margin, row->plain_margin);
    /* Where the untilted law is lost beside the tilted one, e^(sL) - 1 is e^(sL). */
    row->minus_one =
        plan->minus_one && (row->plain_margin > -LAPLACE_SLACK ||
                            cut->log_mass - cut->log_weight < plan->depth + LAPLACE_SLACK);
}

/* Each stage of a row waits on the one before, so rows are made a few at a time, stage by stage. */
enum { BLOCK = 4 };

/* Appends rows in one direction until they are negligible and falling. */
static bool march(const layout *plan, const piece *part, double mesh, double least_log_ratio,
                  grid_space *space, size_t *count)
{
    const integrand *f = &plan->tilted;
    de_walk left = start_walk(part->left, -mesh);
    de_walk right = start_walk(part->right, mesh);
    double last_gap =
        part->side == (mesh < 0 ? ABOVE_KINK : BELOW_KINK) ? part->last_gap : INFINITY;
    /* The leftward march takes the origin. */
    for (int place = mesh < 0 ? 0 : 1;;) {
        space->drafts =
            reserve(space->drafts, &space->draft_capacity, *count + BLOCK, sizeof(row_draft));
        if (!space->drafts) {
            return false;
        }
        row_draft *rows = space->drafts + *count;
        for (row_draft *row = rows; row < rows + BLOCK; row++, place++) {
            if (place > 0) {
                advance(&left);
                advance(&right);
            }
            row->width = fabs(mesh) * (1 + stretch(&left) + stretch(&right));
            place_row(f, part, place * mesh - displacement(&left) + displacement(&right), row);
        }
        for (row_draft *row = rows; row < rows + BLOCK; row++) {
            find_slice_top(f, &row->cut);
        }
        for (row_draft *row = rows; row < rows + BLOCK; row++) {
            weigh_slice(f, row->offset, row->log_ratio, &row->cut);
        }
        for (row_draft *row = rows; row < rows + BLOCK; row++, ++*count) {
            weigh_row(plan, row);
            bool needed = *count == 0 || (row->log_ratio > least_log_ratio &&
                                          (row->margin > 0 || row->margin > row[-1].margin ||
                                           fabs(row->cut.gap) > last_gap));
            if (!needed) {
                return true;
            }
        }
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
        if (plan->minus_one &&
            row->cut.log_weight > row->cut.log_mass - plan->log_mass - LAPLACE_SLACK) {
            bend = smaller(bend, widths + row[-1].cut.log_weight - 2 * row->cut.log_weight +
                                     row[1].cut.log_weight);
        }
        worst = larger(worst, -bend * row->margin);
    }
    return sqrt(worst / (2 * square(M_PI)));
}

size_t draft_rows(const layout *plan, const piece *part, double least_log_ratio, grid_space *space,
                  piece_grid *grid)
{
    grid->x_frequency = part->frequency;
    for (;;) {
        size_t count = 0;
        double mesh = 2 * M_PI / grid->x_frequency;
        if (!march(plan, part, -mesh, least_log_ratio, space, &count)) {
            return 0;
        }
        reverse(space->drafts, count);
        if (!march(plan, part, mesh, -INFINITY, space, &count)) {
            return 0;
        }
        double factor = coarseness(plan, space->drafts, count);
        if (factor <= MESH_SLACK) {
            grid->x_needed = factor * grid->x_frequency;
            return count;
        }
        grid->x_frequency *= smaller(MESH_MARGIN * factor, MOST_REFINEMENT);
    }
}
