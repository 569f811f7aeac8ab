/* The nodes of one piece: rows in X and columns in Y, out to where they stop mattering. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_GRID_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_GRID_H

#include "models/isotropic/step/kernel.h"
#include "models/isotropic/step/layout.h"

/* What is known of a row before the columns are. */
typedef struct {
    slice cut;
    double log_ratio, offset;           /* log(X / b), and X / b - 1 */
    double width, log_width;            /* of the row in log X */
    double tilted_margin, plain_margin; /* how far above neglect it is under each law, as a log */
    double margin;                      /* the larger */
    bool minus_one;
    double lowest, highest; /* it needs log(Y / k) down to `lowest`, and Y / k up to `highest` */
} row_draft;

/* Memory that is reused from one piece to the next. Starts as zero. */
typedef struct {
    row_draft *drafts;
    grid_row *rows;
    double *columns;
    size_t draft_capacity, row_capacity, column_capacity;
} grid_space;

typedef struct {
    node_grid nodes;
    double x_frequency, y_frequency; /* 2 pi over each mesh */
    double x_needed;                 /* the frequency that the shape alone needs */
    double last_log_ratio;           /* log(X / b) of the last row */
} piece_grid;

/* Fills `space->drafts` by rising X, above `least_log_ratio`, and sets their frequencies.
 * Returns their number, or 0 if memory runs out. */
size_t draft_rows(const layout *plan, const piece *part, double least_log_ratio, grid_space *space,
                  piece_grid *grid);

/* Drafts the rows, and gives them columns. False if memory runs out. The grid lives in `space`. */
bool grid_build(const layout *plan, const piece *part, double least_log_ratio, grid_space *space,
                piece_grid *grid);

void grid_space_free(grid_space *space);

/* One pass of the quadrature. `uncertainty` is the step's, relative. False if memory runs out. */
bool quad_expand(const integrand *f, double uncertainty, double depth, grid_kernel *kernel,
                 grid_space *space, expansion *result);

#endif
