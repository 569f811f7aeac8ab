/* Cells along x that hold all the mass of a residual, however narrow or far apart its modes. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_COVER_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_COVER_H

#include "models/isotropic/step/residual.h"

#include <stddef.h>

enum { MOST_CELLS = 1024 };

typedef struct {
    double low, high;
    double low_height, high_height;
    double bulge;
    double log_mass; /* a rough upper bound, divided by e^top once the cover is built */
} cover_cell;

typedef struct {
    size_t count;
    cover_cell cells[MOST_CELLS]; /* by rising x; the kink lies inside none */
    double kink;
} cover;

/* Also sets `f->form.top`, so that the heaviest cell has mass about 1, and `f->form.noise`.
 * False if the cells do not suffice. */
bool cover_build(cover *mesh, residual *f);

#endif
