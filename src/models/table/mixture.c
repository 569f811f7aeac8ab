#include "models/table/mixture.h"

#include "core/numeric.h"
#include "core/random.h"
#include "linalg/vector.h"
#include "models/table/batch_sums.h"

#include <stdlib.h>
#include <string.h>

/* The true law; one that adds a long row to the batch; and the last FITS fits on each side. */
enum { PLAIN, LONG_ROW, FITTED, FITS = 3, LAWS = FITTED + FITS * SIDES };

/* The least share of the first, which bounds the likelihood ratio, and the share of the second. */
#define PLAIN_SHARE 0.1
#define LONG_ROW_SHARE 0.15

/* A tilt nearer to the true law than this divergence, or with less than this share of its fit, is
 * not worth a place. */
#define LEAST_DIVERGENCE 0.02
#define LEAST_SHARE 1e-3

/* A tilt keeps this much of its share for any target. */
#define LEAST_KEPT 0.1

/* Above so many draws for each row, their counts are drawn instead. From one draw for each row they
 * are tallied, if there are few enough rows. */
enum { DRAWS_PER_COUNT = 12, MOST_TALLIED = 2048 };

/* Rows are drawn and then added in chunks of this many. */
enum { CHUNK = 64 };

/* A row's cell in Walker's alias table: a draw that falls past `cut` goes to `other`. If counts are
 * drawn, `cut` is the row's chance among itself and the later rows. */
typedef struct {
    double cut;
    size_t other;
} cell;

struct mixture {
    const batch_source *source;
    size_t fits;                     /* since all were replaced */
    double side_shares[FITS][SIDES]; /* within each fit */
    double divergences[FITS][SIDES];
    double *levers; /* for each fit: l x, and l m / G, over the variance that they make */
    double (*log_ratios)[LAWS]; /* for each row */
    cell *cells;                /* for each law and row */
};

static bool draws_counts(const batch_source *source)
{
    return source->b > DRAWS_PER_COUNT * (double)source->count;
}

/* Vose's pairing, in place: each cell that is short is filled from the first that has too much. */
static void pair_cells(cell *cells, size_t n)
{
    size_t donor = 0;
    for (size_t next = 0; next < n; next++) {
        for (size_t j = next; j <= next && cells[j].cut < 1 && cells[j].other == j; j = donor) {
            while (donor < n && cells[donor].cut < 1) {
                donor++;
            }
            if (donor == n) {
                return;
            }
            cells[j].other = donor;
            cells[donor].cut -= 1 - cells[j].cut;
        }
    }
}

static void set_law(mixture *self, size_t law, const double *log_ratios)
{
    size_t n = self->source->count;
    bool is_counted = draws_counts(self->source);
    cell *cells = self->cells + law * n;
    double later = 0;
    for (size_t j = n; j-- > 0;) {
        double chance = self->source->rows[j].chance * (log_ratios ? exp(log_ratios[j]) : 1);
        later += chance;
        self->log_ratios[j][law] = log_ratios ? log_ratios[j] : 0;
        cells[j] = (cell){is_counted ? chance / larger(later, DBL_MIN) : chance * (double)n, j};
    }
    if (!is_counted) {
        pair_cells(cells, n);
    }
}

static void set_long_row_law(mixture *self)
{
    const batch_source *source = self->source;
    double share = 0.9 / source->b;
    double mean = 0;
    for (size_t j = 0; j < source->count; j++) {
        mean += source->rows[j].chance * square(source->rows[j].length);
    }
    for (size_t j = 0; j < source->count; j++) {
        source->scratch[j] = log1p(share * (square(source->rows[j].length) / mean - 1));
    }
    set_law(self, LONG_ROW, source->scratch);
}

mixture *mixture_new(const batch_source *source)
{
    size_t n = source->count;
    mixture *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (mixture){source, .log_ratios = calloc(n, sizeof *self->log_ratios),
                      .levers = calloc((size_t)2 * FITS * source->dimension, sizeof(double)),
                      .cells = calloc(n * LAWS, sizeof *self->cells)};
    if (!self->log_ratios || !self->levers || !self->cells) {
        mixture_free(self);
        return NULL;
    }
    set_law(self, PLAIN, NULL);
    set_long_row_law(self);
    return self;
}

void mixture_free(mixture *self)
{
    if (self) {
        free(self->log_ratios);
        free(self->levers);
        free(self->cells);
        free(self);
    }
}

/* Writes m, and returns m . E h. */
static inline double find_gradient(const batch_source *source, const batch_target *target,
                                   double *m)
{
    double pull = 0;
#pragma omp simd reduction(+ : pull)
    for (size_t i = 0; i < source->dimension; i++) {
        double mean = source->spectrum[i] * target->x[i];
        m[i] = target->q[i] * mean - target->p[i];
        pull += m[i] * mean;
    }
    return pull;
}

/* The covariance of (a . x)(a . m) for two targets, if rows were Gaussian. */
static inline double likeness(const double *lx, const double *lm, const double *x, const double *m,
                              size_t d)
{
    double xx = 0;
    double mm = 0;
    double xm = 0;
    double mx = 0;
#pragma omp simd reduction(+ : xx, mm, xm, mx)
    for (size_t i = 0; i < d; i++) {
        xx += lx[i] * x[i];
        mm += lm[i] * m[i];
        xm += lx[i] * m[i];
        mx += lm[i] * x[i];
    }
    return xx * mm + xm * mx;
}

/* A tilt of the divergence K gains about K (2 r - 1) in the log, for a target whose own tilt is r
 * times it. Where that is a loss, it gives its share back to the true law. */
static inline void find_shares(const mixture *self, const batch_target *target, const double *m,
                               double shares[LAWS])
{
    size_t d = self->source->dimension;
    size_t fits = self->fits < FITS ? self->fits : FITS;
    shares[PLAIN] = 1 - LONG_ROW_SHARE;
    shares[LONG_ROW] = LONG_ROW_SHARE;
    double unit = 1 / target->rest;
    double each = (1 - PLAIN_SHARE - LONG_ROW_SHARE) / (double)fits;
    for (size_t k = 0; k < fits; k++) {
        const double *sides = self->side_shares[k];
        const double *lx = self->levers + 2 * d * k;
        double r = sides[0] + sides[1] > 0 ? likeness(lx, lx + d, target->x, m, d) * unit : 0;
        for (size_t side = 0; side < SIDES; side++) {
            double gain = self->divergences[k][side] * (2 * (side == OVERSHOOT ? fabs(r) : r) - 1);
            double kept = gain < 0 && sides[side] > 0 ? larger(exp(gain), LEAST_KEPT) : 1;
            double share = kept * sides[side] * each;
            shares[FITTED + SIDES * k + side] = share;
            shares[PLAIN] -= share;
        }
    }
}

/* Shares follow the square root of each side's moment, which the merit gives only roughly. */
void mixture_fit(mixture *self, const batch_target *target, bool replaces_all)
{
    tilt tilts[SIDES];
    tilt_fit(self->source, target, tilts);
    self->fits = replaces_all ? 0 : self->fits;
    size_t slot = self->fits++ % FITS;
    for (size_t side = 0; side < SIDES; side++) {
        double share = 1 / (1 + exp((tilts[!side].merit - tilts[side].merit) / 2));
        bool is_kept = share > LEAST_SHARE && tilts[side].divergence > LEAST_DIVERGENCE;
        self->side_shares[slot][side] = is_kept ? share : 0;
        self->divergences[slot][side] = tilts[side].divergence;
        if (is_kept) {
            set_law(self, FITTED + SIDES * slot + side, tilts[side].log_ratios);
        }
    }
    size_t d = self->source->dimension;
    const double *l = self->source->spectrum;
    double *lx = self->levers + 2 * d * slot;
    double *lm = lx + d;
    double *m = self->source->scratch;
    find_gradient(self->source, target, m);
    for (size_t i = 0; i < d; i++) {
        lx[i] = l[i] * target->x[i];
        lm[i] = l[i] * m[i];
    }
    rescale(lm, target->rest / larger(likeness(lx, lm, target->x, m, d), DBL_MIN), d);
}

/* The generator runs ahead of the look-ups, so that they need not wait for each other. */
static inline void draw_indices(const cell *cells, size_t n, gsl_rng *generator, size_t count,
                                size_t indices[CHUNK])
{
    double places[CHUNK];
    for (size_t k = 0; k < count; k++) {
        places[k] = gsl_rng_uniform(generator) * (double)n;
    }
    for (size_t k = 0; k < count; k++) {
        long own = (long)places[k];
        size_t is_past = places[k] - (double)own >= cells[own].cut;
        indices[k] = (size_t)own + is_past * (cells[own].other - (size_t)own);
    }
}

VECTORIZED static void add_chunk(const mixture *self, const size_t *indices, drawn_row *rows,
                                 size_t count, batch_sums *sums, double log_odds[LAWS])
{
    double added[LAWS] = {0};
    for (size_t k = 0; k < count; k++) {
        rows[k].entries = self->source->rows[indices[k]].entries;
        add_multiple(added, rows[k].times, self->log_ratios[indices[k]], LAWS);
    }
    add_multiple(log_odds, 1, added, LAWS);
    batch_sums_add(sums, rows, count);
}

static void draw_rows(const mixture *self, size_t law, batch_sums *sums, double log_odds[LAWS],
                      gsl_rng *generator)
{
    size_t n = self->source->count;
    const cell *cells = self->cells + law * n;
    unsigned left = (unsigned)self->source->b;
    bool is_counted = draws_counts(self->source);
    bool is_tallied = !is_counted && left >= n && n <= MOST_TALLIED;
    size_t indices[CHUNK];
    drawn_row rows[CHUNK];
    unsigned tally[MOST_TALLIED];
    if (is_tallied) {
        memset(tally, 0, n * sizeof *tally);
    }
    for (unsigned drawn = 0; !is_counted && drawn < left; drawn += CHUNK) {
        size_t count = left - drawn < CHUNK ? left - drawn : CHUNK;
        draw_indices(cells, n, generator, count, indices);
        for (size_t k = 0; k < count; k++) {
            rows[k].times = 1;
        }
        for (size_t k = 0; is_tallied && k < count; k++) {
            tally[indices[k]]++;
        }
        if (!is_tallied) {
            add_chunk(self, indices, rows, count, sums, log_odds);
        }
    }
    for (size_t j = 0; (is_counted || is_tallied) && left > 0;) {
        size_t count = 0;
        for (; count < CHUNK && left > 0; j++) {
            unsigned times = is_tallied ? tally[j]
                             : cells[j].cut < 1 && j + 1 < n
                                 ? random_binomial(generator, cells[j].cut, left)
                                 : left;
            indices[count] = j;
            rows[count].times = times;
            count += times > 0;
            left -= times;
        }
        add_chunk(self, indices, rows, count, sums, log_odds);
    }
}

static double log_mean(const double shares[LAWS], const double log_odds[LAWS])
{
    double top = 0;
    for (size_t law = 0; law < LAWS; law++) {
        top = shares[law] > 0 ? larger(top, log_odds[law]) : top;
    }
    double sum = 0;
    for (size_t law = 0; law < LAWS; law++) {
        sum += shares[law] > 0 && log_odds[law] > top - 50 ? shares[law] * exp(log_odds[law] - top)
                                                           : 0;
    }
    return top + log(sum);
}

/* The rows are independent, so the products of different rows' deviations have the mean 0: a square
 * of the batch's deviation, less the rows' own squares. */
VECTORIZED static batch draw_batch(const mixture *self, const batch_target *target,
                                   gsl_rng *generator, double *h)
{
    const double *l = self->source->spectrum;
    size_t d = self->source->dimension;
    double b = self->source->b;
    double *m = h + d;
    batch_sums sums = {d, target->x, target->q, m, find_gradient(self->source, target, m), .h = h};
    double log_odds[LAWS] = {0};
    double shares[LAWS] = {0};
    find_shares(self, target, m, shares);
    size_t law = LAWS - 1;
    for (double u = gsl_rng_uniform(generator); law > PLAIN && u >= shares[law]; law--) {
        u -= shares[law];
    }
    memset(h, 0, d * sizeof *h);
    draw_rows(self, law, &sums, log_odds, generator);
    rescale(h, 1 / b, d);
    batch drawn = {-log_mean(shares, log_odds), 0, 0};
    if (b > 1) {
        double across = 0;
        double share = 1 / b;
#pragma omp simd reduction(+ : across)
        for (size_t i = 0; i < d; i++) {
            double mean = l[i] * target->x[i];
            across += target->q[i] * (square(h[i] - mean) + mean * (2 * h[i] - mean) * share);
        }
        drawn.along = square(dot(m, h, d) - sums.pull) - sums.along / (b * b);
        drawn.across = across - sums.across / (b * b);
    }
    return drawn;
}

batch mixture_draw(const mixture *self, const batch_target *target, gsl_rng *generator, double *h)
{
    return draw_batch(self, target, generator, h);
}

double mixture_draw_work(const batch_source *source)
{
    double n = (double)source->count;
    double row = 8 + 0.5 * (double)source->dimension;
    return 100 + 6 * smaller(source->b, DRAWS_PER_COUNT * n) + row * smaller(source->b, n);
}
