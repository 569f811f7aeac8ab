#include "models/table/batch_sums.h"

#include "core/numeric.h"
#include "linalg/vector.h"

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

/* The last lanes of a row overlap those before them, and are masked where they do. */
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
    double along = 0;
    double pull = sums->pull;
    for (const drawn_row *row = rows; row < rows + count; row++) {
        const double *entries = row->entries;
        lanes end = LANES_AT(entries + last);
        lanes products = end * last_x;
        lanes lever = end * last_m;
        lanes size = end * end * last_q;
        for (size_t i = 0; i < last; i += LANES) {
            lanes a = LANES_AT(entries + i);
            products += a * LANES_AT(x + i);
            lever += a * LANES_AT(m + i);
            size += a * a * LANES_AT(q + i);
        }
        double c = LANE_SUM(products);
        double kick = row->times * c;
        along += row->times * square(c * LANE_SUM(lever) - pull);
        across += kick * c * size;
        last_h += kick * end;
        for (size_t i = 0; i < last; i += LANES) {
            *(lanes *)(h + i) += kick * LANES_AT(entries + i);
        }
    }
    *(lanes *)(h + last) += mask * last_h;
    sums->along += along;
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
