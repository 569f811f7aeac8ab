/* The nodes of one piece: rows in X and columns in Y, out to where they stop mattering.
 *
 * Each field is an array, so that a vector holds neighbouring rows. The files that include this are
 * compiled once for each instruction set, with LANES and INSTRUCTION_SET given by the build. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_GRID_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_GRID_H

#include "models/isotropic/step/kernel.h"
#include "models/isotropic/step/lanes.h"

#ifndef INSTRUCTION_SET
#define INSTRUCTION_SET plain
#endif
#define JOINED(name, set) name##_##set
#define NAME_IN(name, set) JOINED(name, set)
#define lay_rows NAME_IN(lay_rows, INSTRUCTION_SET)
#define try_gauss_rule NAME_IN(try_gauss_rule, INSTRUCTION_SET)
#define lay_columns NAME_IN(lay_columns, INSTRUCTION_SET)
#define sum_grid NAME_IN(sum_grid, INSTRUCTION_SET)

/* Rows `first` to `end` count, by rising X. A vector may reach past them, and is then masked. */
typedef struct {
    size_t first, end;
    double *log_ratio, *offset;           /* log(X / b), and X / b - 1 */
    double *u, *gap;                      /* tX, and u - 1 */
    double *width, *log_width;            /* of the row in log X */
    double *log_weight, *log_mass;        /* as in a slice */
    double *y_share, *y_log_ratio;        /* at its top along Y, */
    double *log_norm;                     /* and L there */
    double *tilted_margin, *plain_margin; /* how far above neglect it is under each law, as a log */
    double *gauss_margin;                 /* the same for what Gauss's rule would miss of it */
    double *lowest, *highest; /* it needs log(Y / k) down to `lowest`, and Y / k up to `highest` */
    double *straight;         /* below this log(Y / k), its terms are as good as linear in Y */
} grid_rows;

/* By rising Y; an even number of them. */
typedef struct {
    size_t count;
    double *log_ratio, *ratio, *offset; /* log(Y / k), Y / k, and Y / k - 1 */
    double *weight, *log_weight;
} grid_columns;

/* The lanes that hold a row, in the vector that starts at row `i`. */
LANES_INLINE lane_bits rows_present(const grid_rows *rows, size_t i)
{
    return (lane_bits)(lanes_from(0) < (double)(ptrdiff_t)(rows->end - i));
}

LANES_INLINE lanes rows_margin(const grid_rows *rows, size_t i)
{
    return lanes_max(lanes_load(rows->tilted_margin + i), lanes_load(rows->plain_margin + i));
}

/* Z vanishes at Y / k = -q. Returns q. */
LANES_INLINE lanes rows_singularity(const integrand *f, const grid_rows *rows, size_t i)
{
    lanes gap = lanes_load(rows->gap + i);
    return gap * gap / (lanes_load(rows->u + i) * (f->t * f->k));
}

/* Whether Gauss's rule serves all of these rows. If not, they take columns from the lattice. */
LANES_INLINE bool rows_take_gauss(const grid_rows *rows, size_t i)
{
    return !lanes_any(rows_present(rows, i) & ~(lane_bits)(lanes_load(rows->gauss_margin + i) < 0));
}

/* The lanes whose rows sum e^(sL) - 1. Where the untilted law is lost beside the tilted one, that
 * is e^(sL). */
LANES_INLINE lane_bits rows_minus_one(const layout *plan, const grid_rows *rows, size_t i)
{
    if (!plan->minus_one) {
        return (lane_bits){0};
    }
    lanes log_gain = lanes_load(rows->log_mass + i) - lanes_load(rows->log_weight + i);
    return (lane_bits)(lanes_load(rows->plain_margin + i) > -LAPLACE_SLACK) |
           (lane_bits)(log_gain < plan->depth + LAPLACE_SLACK);
}

/* These come in turn. Two set their part of the shape, and return false if memory runs out. */
bool lay_rows(const layout *plan, const piece *part, double least_log_ratio, line_space *space,
              grid_rows *rows, grid_shape *shape);

/* Makes the rule if it is not that of this k, and sets each row's `gauss_margin`. */
void try_gauss_rule(const layout *plan, const grid_rows *rows, gauss_rule *rule);

/* The lattice for the rows that need one, and the range of each in it. */
bool lay_columns(const layout *plan, const grid_rows *rows, line_space *space,
                 grid_columns *columns, grid_shape *shape);

#endif
