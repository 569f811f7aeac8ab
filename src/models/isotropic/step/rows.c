/* The nodes along X: marches outwards from a piece's origin, on a mesh that is checked. */
#include "models/isotropic/step/grid.h"
#include "models/isotropic/step/line.h"
#include "models/isotropic/step/slices.h"

/* Each stage of a row waits on the one before, so rows are made a batch at a time, stage by stage.
 * Few pieces have fewer than FIRST_ROWS on a side, or more than USUAL_ROWS in all. */
enum { FIRST_ROWS = 24, MORE_ROWS = 16, USUAL_ROWS = 256 };
_Static_assert(FIRST_ROWS % LANES == 0 && MORE_ROWS % LANES == 0, "a batch is whole vectors");

/* Sets each row's width and its `log_ratio`, as distances in the piece's own coordinate. */
static void space_rows(const piece *restrict part, double mesh, size_t origin, grid_rows rows)
{
    for (size_t i = rows.first; i < rows.end; i += LANES) {
        lanes x = mesh * lanes_from((double)((ptrdiff_t)i - (ptrdiff_t)origin));
        lanes stretch = lanes_of(1);
        lanes left = displacement(part->left, -x, &stretch);
        lanes right = displacement(part->right, x, &stretch);
        lanes_store(rows.log_ratio + i, x - left + right);
        lanes_store(rows.width + i, mesh * stretch);
    }
}

/* Turns those distances into log X, on one side of the kink, and sets the gap. */
static void unbend_rows(const piece *restrict part, grid_rows rows)
{
    /* u is the origin's divided by `blend` below the kink, and times it above. */
    bool below = part->side == BELOW_KINK;
    double sign = below ? -1 : 1;
    double share = below ? -part->gap : part->gap / part->u;
    double rest = below ? part->u : 1 / part->u;
    for (size_t i = rows.first; i < rows.end; i += LANES) {
        lanes excess;
        lanes power = exp_and_excess(sign * lanes_load(rows.log_ratio + i), &excess);
        lanes blend = rest + share * power;
        lanes slope = share * power / blend;
        lanes_store(rows.gap + i, below ? -slope : part->gap * power);
        lanes_store(rows.width + i, lanes_load(rows.width + i) * slope);
        lanes_store(rows.log_ratio + i,
                    2 * sign * lanes_half_log(blend, share * excess, ~(lane_bits){0}));
    }
}

static void place_rows(const integrand *restrict f, const piece *restrict part, grid_rows rows)
{
    for (size_t i = rows.first; i < rows.end; i += LANES) {
        lanes log_ratio = part->log_ratio + lanes_load(rows.log_ratio + i);
        lanes offset;
        lanes u = f->step * exp_and_excess(log_ratio, &offset);
        lanes_store(rows.log_ratio + i, log_ratio);
        lanes_store(rows.offset + i, offset);
        lanes_store(rows.u + i, u);
        if (part->side == ACROSS_KINK) {
            lane_bits is_central = (lane_bits)(lanes_abs(offset) < 0.5);
            lanes_store(rows.gap + i,
                        lanes_select(is_central, f->step - 1 + f->step * offset, u - 1));
        }
    }
}

static void weigh_rows(const integrand *restrict f, grid_rows rows)
{
    for (size_t i = rows.first; i < rows.end; i += LANES) {
        lanes shape = log_shape(f->b, lanes_load(rows.offset + i), lanes_load(rows.log_ratio + i));
        lanes_store(rows.log_weight + i, f->x_height + shape);
        lanes_store(rows.y_share + i,
                    top_share(f, lanes_load(rows.u + i), lanes_load(rows.gap + i)));
        lanes_store(rows.log_width + i, lanes_log(lanes_load(rows.width + i)));
    }
    for (size_t i = rows.first; i < rows.end; i += LANES) {
        slice_tops top = weigh_tops(f, lanes_load(rows.u + i), lanes_load(rows.gap + i),
                                    lanes_load(rows.y_share + i));
        lanes_store(rows.y_log_ratio + i, top.y_log_ratio);
        lanes_store(rows.log_norm + i, top.log_norm);
        lanes_store(rows.log_mass + i, lanes_load(rows.log_weight + i) + top.log_gain);
    }
}

static void judge_rows(const layout *restrict plan, grid_rows rows)
{
    const integrand *f = &plan->tilted;
    double per_typical = 1 / plan->typical_log_norm;
    for (size_t i = rows.first; i < rows.end; i += LANES) {
        lanes level = plan->depth + EXTRA_CUT + lanes_load(rows.log_width + i);
        lanes plain_margin = lanes_of(-INFINITY);
        if (plan->minus_one) {
            /* Terms are judged against the typical L, and far out they are larger than that. At the
             * untilted top L = atanh(z), and near the kink a small Y makes it larger still. */
            lanes gap = lanes_load(rows.gap + i);
            lanes z = 1 - 2 / (1 + gap * gap + lanes_load(rows.u + i) * (f->t * f->k));
            lanes size =
                lanes_max(lanes_abs(lanes_load(rows.log_norm + i)), lanes_abs(z) + 3 * z * z);
            level += rough_log(1 + size * per_typical);
            plain_margin = level + lanes_load(rows.log_weight + i);
        }
        lanes_store(rows.plain_margin + i, plain_margin);
        lanes_store(rows.tilted_margin + i, level + lanes_load(rows.log_mass + i) - plan->log_mass);
    }
}

typedef struct {
    const layout *restrict plan;
    const piece *restrict part;
    double mesh, least_log_ratio;
    size_t origin; /* in the middle of the arrays */
    grid_rows *rows;
} march;

static void make_rows(const march *way, size_t first, size_t count)
{
    grid_rows batch = *way->rows;
    batch.first = first;
    batch.end = first + count;
    space_rows(way->part, way->mesh, way->origin, batch);
    if (way->part->side != ACROSS_KINK) {
        unbend_rows(way->part, batch);
    }
    place_rows(&way->plan->tilted, way->part, batch);
    weigh_rows(&way->plan->tilted, batch);
    judge_rows(way->plan, batch);
}

static double margin_of(const grid_rows *rows, size_t i)
{
    return larger(rows->tilted_margin[i], rows->plain_margin[i]);
}

/* Goes one way until rows are negligible and falling. Returns how far from the origin the first
 * such row is, or 0 if the arrays end before it. */
static size_t march_out(const march *way, bool leftwards)
{
    const grid_rows *rows = way->rows;
    bool to_kink = way->part->side == (leftwards ? ABOVE_KINK : BELOW_KINK);
    double last_gap = to_kink ? way->part->last_gap : INFINITY;
    double least_log_ratio = leftwards ? way->least_log_ratio : -INFINITY;
    double before = margin_of(rows, way->origin);
    for (size_t place = 1, made = leftwards ? FIRST_ROWS + 1 : FIRST_ROWS;; place++) {
        size_t i = leftwards ? way->origin - place : way->origin + place;
        if (place == made) {
            made += MORE_ROWS;
            if (made + LANES > way->origin) {
                return 0;
            }
            make_rows(way, leftwards ? i + 1 - MORE_ROWS : i, MORE_ROWS);
        }
        double margin = margin_of(rows, i);
        if (!(rows->log_ratio[i] > least_log_ratio &&
              (margin > 0 || margin > before || fabs(rows->gap[i]) > last_gap))) {
            return place;
        }
        before = margin;
    }
}

LANES_INLINE lanes second_difference(const double *values)
{
    return lanes_load(values - 1) - 2 * lanes_load(values) + lanes_load(values + 1);
}

/* The factor by which the mesh is too coarse. Where the log of the integrand has the second
 * difference c, the rule's error is like that for a Gaussian: e^(-2 pi^2 / c) times its height. */
static double coarseness(const layout *restrict plan, grid_rows inner)
{
    inner.first++;
    inner.end--;
    lanes worst = {0};
    for (size_t i = inner.first; i < inner.end; i += LANES) {
        lanes bend = second_difference(inner.log_mass + i);
        if (plan->minus_one) {
            lanes tilted = lanes_load(inner.log_mass + i) - plan->log_mass;
            lane_bits counts =
                (lane_bits)(lanes_load(inner.log_weight + i) > tilted - LAPLACE_SLACK);
            bend = lanes_select(counts, lanes_min(bend, second_difference(inner.log_weight + i)),
                                bend);
        }
        bend += second_difference(inner.log_width + i);
        worst = lanes_max(
            worst, lanes_select(rows_present(&inner, i), -bend * rows_margin(&inner, i), worst));
    }
    return sqrt(lanes_greatest(worst) / (2 * square(M_PI)));
}

bool lay_rows(const layout *restrict plan, const piece *restrict part, double least_log_ratio,
              line_space *space, grid_rows *rows, grid_shape *shape)
{
    double **const fields[] = {&rows->log_ratio,    &rows->offset,       &rows->u,
                               &rows->gap,          &rows->width,        &rows->log_width,
                               &rows->log_weight,   &rows->log_mass,     &rows->y_share,
                               &rows->y_log_ratio,  &rows->log_norm,     &rows->tilted_margin,
                               &rows->plain_margin, &rows->gauss_margin, &rows->lowest,
                               &rows->highest,      &rows->straight};
    shape->x_frequency = part->frequency;
    for (size_t room = USUAL_ROWS; reserve(space, room, fields, LENGTH(fields));) {
        march way = {plan, part, 2 * M_PI / shape->x_frequency, least_log_ratio, room / 2, rows};
        make_rows(&way, way.origin - FIRST_ROWS, (size_t)2 * FIRST_ROWS);
        size_t left = march_out(&way, true);
        size_t right = march_out(&way, false);
        if (left == 0 || right == 0) {
            room *= 2;
            continue;
        }
        rows->first = way.origin + 1 - left;
        rows->end = way.origin + right;
        double factor = coarseness(plan, *rows);
        if (factor <= MESH_SLACK) {
            shape->row_count = rows->end - rows->first;
            shape->x_needed = factor * shape->x_frequency;
            shape->last_log_ratio = rows->log_ratio[rows->end - 1];
            return true;
        }
        shape->x_frequency *= smaller(MESH_MARGIN * factor, MOST_REFINEMENT);
    }
    return false;
}
