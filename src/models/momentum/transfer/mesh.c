#include "models/momentum/transfer/mesh.h"

#include "core/numeric.h"

#include <stdlib.h>
#include <string.h>

static bool axis_init(mesh_axis *axis, size_t count, bool at_ends)
{
    double *memory = malloc(2 * (count + 1) * count * sizeof *memory);
    if (!memory) {
        return false;
    }
    *axis = (mesh_axis){count, memory, memory + count, memory + 2 * count,
                        memory + (2 + count) * count};
    double n = (double)count;
    for (size_t i = 0; i < count; i++) {
        double angle = M_PI * (at_ends ? (double)i : ((double)i + 0.5) / n);
        axis->nodes[i] = cos(angle);
        axis->between[i] = cos(angle + M_PI_2 / n);
        for (size_t k = 0; k < count; k++) {
            axis->fit[k * count + i] = axis->fit_transposed[i * count + k] =
                (k == 0 || at_ends ? 1 : 2) * cos((double)k * angle) / n;
        }
    }
    return true;
}

bool mesh_init(mesh *self, size_t tilts, size_t cosines, bool on_a_line)
{
    *self = (mesh){.size = tilts * cosines, .scratch = malloc(tilts * cosines * sizeof(double))};
    return self->scratch && axis_init(&self->axes[MESH_TILT], tilts, false) &&
           axis_init(&self->axes[MESH_COSINE], cosines, on_a_line);
}

void mesh_free(mesh *self)
{
    free(self->axes[MESH_TILT].nodes);
    free(self->axes[MESH_COSINE].nodes);
    free(self->scratch);
    *self = (mesh){0};
}

place mesh_place(const mesh *self, size_t node, int shifted)
{
    size_t cosines = self->axes[MESH_COSINE].count;
    size_t index[MESH_AXES] = {node / cosines, node % cosines};
    place where;
    for (int i = 0; i < MESH_AXES; i++) {
        where.at[i] = (i == shifted ? self->axes[i].between : self->axes[i].nodes)[index[i]];
    }
    return where;
}

/* out = left right, where `right` has an even number of columns. These are too small for BLAS. */
static void multiply(double *restrict out, const double *left, const double *right, size_t rows,
                     size_t inner, size_t columns)
{
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j += 2) {
            double sums[2] = {0, 0};
            for (size_t k = 0; k < inner; k++) {
                sums[0] += left[i * inner + k] * right[k * columns + j];
                sums[1] += left[i * inner + k] * right[k * columns + j + 1];
            }
            out[i * columns + j] = sums[0];
            out[i * columns + j + 1] = sums[1];
        }
    }
}

static double odd_factor(double reach, double x)
{
    double share = (1 + x) / 2;
    return sqrt(share * larger(1 - reach * share, 0));
}

/* Divides what is odd in the cosine, at each node of the tilt, by its factor. */
static void divide_odd(const mesh *self, double reach)
{
    size_t cosines = self->axes[MESH_COSINE].count;
    for (size_t i = 0; i < self->axes[MESH_TILT].count; i++) {
        double inverse = 1 / odd_factor(reach, self->axes[MESH_TILT].nodes[i]);
        for (size_t j = 1; j < cosines; j += 2) {
            self->scratch[i * cosines + j] *= inverse;
        }
    }
}

void mesh_fit(const mesh *self, double reach, double *values)
{
    const mesh_axis *tilt = &self->axes[MESH_TILT];
    const mesh_axis *cosine = &self->axes[MESH_COSINE];
    multiply(self->scratch, values, cosine->fit_transposed, tilt->count, cosine->count,
             cosine->count);
    divide_odd(self, reach);
    multiply(values, tilt->fit, self->scratch, tilt->count, tilt->count, cosine->count);
}

void mesh_weigh(const mesh *self, double reach, double *moments)
{
    const mesh_axis *tilt = &self->axes[MESH_TILT];
    const mesh_axis *cosine = &self->axes[MESH_COSINE];
    multiply(self->scratch, tilt->fit_transposed, moments, tilt->count, tilt->count, cosine->count);
    divide_odd(self, reach);
    multiply(moments, self->scratch, cosine->fit, tilt->count, cosine->count, cosine->count);
}

/* The filter (1, 2, 1) / 4, with the ends as mirrors. A finer mesh can bear more rounds of it. */
void mesh_smooth(const mesh *self, int along, double *masses)
{
    size_t count = self->axes[along].count;
    size_t stride = along == MESH_TILT ? self->axes[MESH_COSINE].count : 1;
    for (size_t round = 0; round < 2 || round < count / 2; round++) {
        memcpy(self->scratch, masses, self->size * sizeof *masses);
        for (size_t node = 0; node < self->size; node++) {
            size_t i = node / stride % count;
            masses[node] =
                masses[node] / 2 + (self->scratch[i > 0 ? node - stride : node] +
                                    self->scratch[i + 1 < count ? node + stride : node]) /
                                       4;
        }
    }
}

double polynomial_at(const polynomial *u, place where)
{
    double x = where.at[MESH_TILT];
    double c = where.at[MESH_COSINE];
    double odd = odd_factor(u->reach, x);
    double sum = 0;
    double cosines[2] = {1, c};
    for (size_t j = 0; j < u->cosines; j += 2) {
        double columns[2] = {0, 0};
        double before = x;
        double last = 1;
        for (size_t i = 0; i < u->tilts; i++) {
            columns[0] += u->terms[i * u->cosines + j] * last;
            columns[1] += u->terms[i * u->cosines + j + 1] * last;
            double next = 2 * x * last - before;
            before = last;
            last = next;
        }
        sum += columns[0] * cosines[0] + odd * columns[1] * cosines[1];
        cosines[0] = 2 * c * cosines[1] - cosines[0];
        cosines[1] = 2 * c * cosines[0] - cosines[1];
    }
    return sum;
}
