#include "models/table/batch_sums.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <stdbool.h>

enum { LANES = 4 };

/* Aligned as a double is, so that it can be read from anywhere in a row. */
typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

#define LANES_AT(pointer) (*(const lanes *)(pointer))
#define LANE_SUM(v) (((v)[0] + (v)[2]) + ((v)[1] + (v)[3]))

static void add_short_rows(batch_sums *sums, const drawn_row *rows, size_t count)
{
    double x[LANES - 1] = {0};
    double m[LANES - 1] = {0};
    double q[LANES - 1] = {0};
    double h[LANES - 1] = {0};
    size_t d = sums->dimension;
    for (size_t i = 0; i < d; i++) {
        x[i] = sums->x[i];
        m[i] = sums->m[i];
        q[i] = sums->q[i];
    }
    double along = 0;
    double across = 0;
    for (const drawn_row *row = rows; row < rows + count; row++) {
        double a[LANES - 1] = {row->entries[0], row->entries[d / 2], row->entries[d - 1]};
        double c = a[0] * x[0] + a[1] * x[1] + a[2] * x[2];
        along += row->times * square(c * (a[0] * m[0] + a[1] * m[1] + a[2] * m[2]) - sums->pull);
        across +=
            row->times * c * c * (a[0] * a[0] * q[0] + a[1] * a[1] * q[1] + a[2] * a[2] * q[2]);
        for (size_t i = 0; i < LANES - 1; i++) {
            h[i] += row->times * c * a[i];
        }
    }
    add_multiple(sums->h, 1, h, d);
    sums->along += along;
    sums->across += across;
}

/* The sums of four vectors, as one. */
#define PAIR_SUMS(u, v)                                                                            \
    (__builtin_shufflevector(u, v, 0, 4, 2, 6) + __builtin_shufflevector(u, v, 1, 5, 3, 7))
#define HALF_SUMS(u, v)                                                                            \
    (__builtin_shufflevector(u, v, 0, 1, 4, 5) + __builtin_shufflevector(u, v, 2, 3, 6, 7))
#define LANE_SUMS(v) HALF_SUMS(PAIR_SUMS((v)[0], (v)[1]), PAIR_SUMS((v)[2], (v)[3]))

#define COMBINED(weights, rows, i)                                                                 \
    (((weights)[0] * LANES_AT((rows)[0] + (i)) + (weights)[1] * LANES_AT((rows)[1] + (i))) +       \
     ((weights)[2] * LANES_AT((rows)[2] + (i)) + (weights)[3] * LANES_AT((rows)[3] + (i))))

/* Four rows at a time share the loads of x, m, q and h. The last lanes of a row overlap those
 * before them, and are masked where they do. */
VECTORIZED static void add_rows(batch_sums *sums, const drawn_row *rows, size_t count)
{
    size_t last = sums->dimension - LANES;
    size_t covered = (last + LANES - 1) / LANES * LANES;
    const double *x = sums->x;
    const double *m = sums->m;
    const double *q = sums->q;
    double *h = sums->h;
    lanes mask = {last >= covered, last + 1 >= covered, last + 2 >= covered, 1};
    lanes last_x = mask * LANES_AT(x + last);
    lanes last_m = mask * LANES_AT(m + last);
    lanes last_q = mask * LANES_AT(q + last);
    lanes last_h = {0};
    lanes across = {0};
    lanes along = {0};
    double pull = sums->pull;
    for (size_t first = 0; first < count; first += LANES) {
        const double *a[LANES];
        lanes times;
        lanes products[LANES];
        lanes lever[LANES];
        lanes size[LANES];
#pragma GCC unroll 4
        for (size_t k = 0; k < LANES; k++) {
            bool is_there = first + k < count;
            a[k] = rows[is_there ? first + k : first].entries;
            times[k] = is_there ? rows[first + k].times : 0;
            lanes end = LANES_AT(a[k] + last);
            products[k] = end * last_x;
            lever[k] = end * last_m;
            size[k] = end * end * last_q;
        }
        for (size_t i = 0; i < last; i += LANES) {
#pragma GCC unroll 4
            for (size_t k = 0; k < LANES; k++) {
                lanes entries = LANES_AT(a[k] + i);
                products[k] += entries * LANES_AT(x + i);
                lever[k] += entries * LANES_AT(m + i);
                size[k] += entries * entries * LANES_AT(q + i);
            }
        }
        lanes c = LANE_SUMS(products);
        lanes kick = times * c;
        lanes deviation = c * LANE_SUMS(lever) - pull;
        along += times * deviation * deviation;
        across += kick * c * LANE_SUMS(size);
        last_h += COMBINED(kick, a, last);
        for (size_t i = 0; i < last; i += LANES) {
            *(lanes *)(h + i) += COMBINED(kick, a, i);
        }
    }
    *(lanes *)(h + last) += mask * last_h;
    sums->along += LANE_SUM(along);
    sums->across += LANE_SUM(across);
}

void batch_sums_add(batch_sums *sums, const drawn_row *rows, size_t count)
{
    if (sums->dimension < LANES) {
        add_short_rows(sums, rows, count);
    } else {
        add_rows(sums, rows, count);
    }
}
