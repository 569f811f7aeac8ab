/* Branch and bound: halve the cell that might hold the most, until each is either even or
 * negligible. No mode is searched for, so none can be missed. */
#include "models/isotropic/step/cover.h"

#include "core/numeric.h"

#include <string.h>

/* In nats. A cell is left out if its mass is e^-DEPTH of another's, a 200th of a rounding. One is
 * even if it rises at most MOST_BULGE above its ends, and these differ by at most MOST_RISE: one
 * Gauss-Kronrod rule resolves that. */
#define DEPTH 42.0
#define MOST_BULGE 1.0
#define MOST_RISE 8.0

/* A chi^2 density has fallen by 100 nats this far below its top in log X, and by several hundred
 * this far above twice its top in X. */
#define LEFT_TAIL 200.0
#define RIGHT_TAIL 1000.0

static cover_cell cell_between(const residual *f, double low, double low_height, double high,
                               double high_height)
{
    double bulge = residual_bulge(f, low, high);
    double log_mass = larger(low_height, high_height) + bulge + log(high - low);
    return (cover_cell){low, high, low_height, high_height, bulge, log_mass};
}

/* Nothing hides in the cell, and it is not steep, except that Z may vanish at the kink. */
static bool is_even(const cover *mesh, const cover_cell *cell)
{
    bool at_kink = cell->low == mesh->kink || cell->high == mesh->kink;
    return cell->bulge <= MOST_BULGE &&
           (at_kink || fabs(cell->high_height - cell->low_height) <= MOST_RISE);
}

static void start(cover *mesh, const residual *f)
{
    /* Once tX > 2, every top has X < b + 4s. */
    double high = log(2 + (8 * f->form.s + RIGHT_TAIL) / f->b + 4 / f->step);
    mesh->kink = -log(f->step);
    double ends[] = {smaller(mesh->kink, 0) - LEFT_TAIL, mesh->kink, high};
    mesh->count = 2;
    for (size_t i = 0; i < mesh->count; i++) {
        mesh->cells[i] = cell_between(f, ends[i], residual_height(f, ends[i]), ends[i + 1],
                                      residual_height(f, ends[i + 1]));
    }
}

static void halve(cover *mesh, const residual *f, cover_cell *cell)
{
    size_t from_here = mesh->count++ - (size_t)(cell - mesh->cells);
    memmove(cell + 1, cell, from_here * sizeof *cell);
    double middle = (cell->low + cell->high) / 2;
    double height = residual_height(f, middle);
    cell[1] = cell_between(f, middle, height, cell->high, cell->high_height);
    cell[0] = cell_between(f, cell->low, cell->low_height, middle, height);
}

/* The heaviest of the cells that are even, or of those that are not. NULL if there is none. */
static cover_cell *heaviest(cover *mesh, bool even)
{
    cover_cell *best = NULL;
    for (cover_cell *cell = mesh->cells; cell < mesh->cells + mesh->count; cell++) {
        if ((!best || cell->log_mass > best->log_mass) && is_even(mesh, cell) == even) {
            best = cell;
        }
    }
    return best;
}

static void keep_what_matters(cover *mesh, residual *f, double top)
{
    f->form.top = top;
    f->form.noise = 0;
    size_t kept = 0;
    for (size_t i = 0; i < mesh->count; i++) {
        cover_cell cell = mesh->cells[i];
        cell.log_mass -= top;
        if (cell.log_mass > -DEPTH) {
            f->form.noise += exp(cell.log_mass) * residual_noise(f, (cell.low + cell.high) / 2);
            mesh->cells[kept++] = cell;
        }
    }
    mesh->count = kept;
}

bool cover_build(cover *mesh, residual *f)
{
    for (start(mesh, f); mesh->count < MOST_CELLS;) {
        const cover_cell *top = heaviest(mesh, true);
        cover_cell *next = heaviest(mesh, false);
        if (next && (!top || next->log_mass > top->log_mass - DEPTH)) {
            halve(mesh, f, next);
        } else if (top && isfinite(top->log_mass)) {
            keep_what_matters(mesh, f, top->log_mass);
            return true;
        } else {
            break;
        }
    }
    return false;
}
