/* Tables whose rows lie on orthogonal axes: as they are, rotated, or with noise in every cell. */
#include "known/draw.h"

#include <assert.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>

/* MOST_ATOMS bounds the laws that are summed, so that a problem costs milliseconds. */
enum { MOST_AXES = 200, MOST_ATOMS = 2000, MOST_CELLS = 400000 };

typedef enum { PLAIN, HADAMARD, ROTATED } frame;

/* Axis i is kinds[i] for i < count, and the later axes repeat those from `repeated` on. */
typedef struct {
    size_t d, count, repeated, rows;
    axis kinds[MOST_AXES];
    double s;
    even_moments *moments[MOST_AXES]; /* of each kind, with an optimizer */
} axis_table;

static const axis *axis_at(const axis_table *table, size_t i)
{
    size_t period = table->count - table->repeated;
    assert(period > 0);
    return &table->kinds[i < table->count ? i : table->repeated + (i - table->count) % period];
}

static double variance(const axis_table *table, const axis *line)
{
    double sum = 0;
    for (size_t j = 0; j < line->lengths; j++) {
        sum += (double)line->count[j] * line->length[j] * line->length[j];
    }
    return sum / (double)table->rows;
}

static double longest(const axis *line)
{
    return gsl_stats_max(line->length, 1, line->lengths);
}

static axis one_length(double square, size_t count)
{
    return (axis){.lengths = 1, .length = {sqrt(square)}, .count = {count}};
}

static void draw_any_kinds(gsl_rng *random, axis_table *table, size_t b)
{
    double range = coin(random, 0.6) ? spread(random, 1.01, 30) : spread(random, 30, 1e6);
    size_t most_rows = spread_whole(random, 1, table->d > 6 ? 20 : 500);
    for (size_t i = 0; i < table->count; i++) {
        axis *line = &table->kinds[i];
        double square = 1 / spread(random, 1, range);
        *line = one_length(square, spread_whole(random, 1, most_rows));
        /* One length on the only axis would leave nothing random. */
        while ((table->d == 1 && line->lengths == 1) ||
               (line->lengths < MOST_LENGTHS && coin(random, 0.4) &&
                monomial_count(line->lengths + 2, b) * table->count <= (size_t)2 * MOST_ATOMS)) {
            line->length[line->lengths] = line->length[0] / spread(random, 1.2, 10);
            line->count[line->lengths++] = spread_whole(random, 1, most_rows);
        }
    }
}

/* The third axis has nearly the variance of the first and nearly the length of the second. */
static void draw_decoy_kinds(gsl_rng *random, axis_table *table)
{
    size_t count = between(random, 2, 12);
    size_t many = count * spread_whole(random, 3, 15);
    table->kinds[0] = one_length(spread(random, 1.02, 1.5) * (double)count / (double)many, many);
    size_t few = spread_whole(random, 1, count / 2);
    table->kinds[1] = one_length(spread(random, 1.05, 1.6), few);
    table->kinds[2] = one_length(1, count);
    for (size_t i = 3; i < table->count; i++) {
        double square = spread(random, 0.02, 0.9);
        table->kinds[i] = one_length(square, spread_whole(random, 1, count));
    }
    table->repeated = table->count > 3 ? 3 : 0;
}

/* The first axis has the top variance and the longest row, and little scatter. */
static void draw_burst_kinds(gsl_rng *random, axis_table *table)
{
    size_t count = spread_whole(random, 2, 30);
    table->kinds[0] = one_length(1, count);
    for (size_t i = 1; i < table->count; i++) {
        double square = spread(random, i == 1 ? 0.2 : 0.01, 0.7);
        table->kinds[i] = one_length(square, between(random, count / 2, count));
    }
    table->repeated = 1;
}

/* Draws the axes and a schedule of about the right size. Lengths have ten bits, times sqrt(d) in
 * Hadamard's frame, so that cells and their products are exact. */
static void draw_kinds(gsl_rng *random, axis_table *table, known_problem *known, frame basis)
{
    bool burst = known->hard && (table->d < 3 || coin(random, 0.3));
    known->b = burst ? spread_whole(random, 100, 1000) : known->b;
    size_t affordable = 4 + MOST_ATOMS / (known->b + 16) / 2;
    table->count = spread_whole(random, 4, affordable);
    table->count = table->count < table->d ? table->count : table->d;
    if (burst) {
        draw_burst_kinds(random, table);
    } else if (known->hard) {
        draw_decoy_kinds(random, table);
    } else {
        draw_any_kinds(random, table, known->b);
    }
    for (size_t i = 0; i < table->d; i++) {
        for (size_t j = 0; j < axis_at(table, i)->lengths; j++) {
            table->rows += axis_at(table, i)->count[j];
        }
    }
    double unit = spread(random, 0.1, 10);
    double variances[MOST_AXES];
    double peak = INFINITY;
    for (size_t i = 0; i < table->count; i++) {
        axis *line = &table->kinds[i];
        for (size_t j = 0; j < line->lengths; j++) {
            int exponent = 0;
            double mantissa = round(1024 * frexp(unit * line->length[j], &exponent));
            line->length[j] =
                ldexp(mantissa, exponent - 10) * (basis == HADAMARD ? sqrt((double)table->d) : 1);
        }
        axis_enumerate(line, table->rows, known->b);
        variances[i] = variance(table, line);
        peak = fmin(peak, 2 / (variances[i] + pow(longest(line), 2) / (double)known->b));
    }
    known->schedule =
        burst ? draw_burst(random, variances, table->count) : draw_schedule(random, peak);
}

static void free_kinds(axis_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        axis_free(&table->kinds[i]);
        if (table->moments[i]) {
            even_moments_free(table->moments[i]);
        }
    }
}

/* The largest rate of an axis, and which axis has it. */
static double leading_rate(const axis_table *table, const known_schedule *schedule, size_t *leader)
{
    double top = -INFINITY;
    for (size_t i = 0; i < table->count; i++) {
        double log_rate = table->moments[i] ? even_moments_log_rate(table->moments[i], schedule)
                                            : axis_log_rate(&table->kinds[i], schedule, table->s);
        if (!(log_rate <= top)) {
            top = log_rate;
            *leader = i;
        }
    }
    return top;
}

static double table_log_rate(const void *table, const known_schedule *schedule)
{
    size_t leader = 0;
    return leading_rate(table, schedule, &leader);
}

static bool is_hard(const axis_table *table, const known_schedule *schedule)
{
    size_t leader = 0;
    leading_rate(table, schedule, &leader);
    bool wider = false;
    bool longer = false;
    for (size_t i = 0; i < table->count; i++) {
        wider |= variance(table, &table->kinds[i]) > variance(table, &table->kinds[leader]);
        longer |= longest(&table->kinds[i]) > longest(&table->kinds[leader]);
    }
    return wider && longer;
}

/* A row for each axis. Hadamard's has the entries +-1. */
static gsl_matrix *draw_frame(gsl_rng *random, size_t d, frame basis)
{
    gsl_matrix *axes = gsl_matrix_alloc(d, d);
    gsl_matrix_set_identity(axes);
    for (size_t i = 0; i < d * d && basis == HADAMARD; i++) {
        axes->data[i] = __builtin_parityl((i / d) & (i % d)) ? -1 : 1;
    }
    gsl_vector *normal = gsl_vector_alloc(d);
    for (size_t k = 0; k < 4 && basis == ROTATED; k++) {
        for (size_t i = 0; i < d; i++) {
            normal->data[i] = gsl_ran_gaussian(random, 1);
        }
        gsl_linalg_householder_mh(gsl_linalg_householder_transform(normal), normal, axes);
    }
    gsl_vector_free(normal);
    gsl_ran_shuffle(random, axes->data, d, d * sizeof(double));
    return axes;
}

static void write_rows(gsl_rng *random, const axis_table *table, frame basis, known_problem *known)
{
    size_t d = known->d;
    known->rows = table->rows;
    double *cell = known->cells = zeroed(table->rows * d, sizeof(double));
    gsl_matrix *axes = draw_frame(random, d, basis);
    for (size_t i = 0; i < d; i++) {
        const axis *line = axis_at(table, i);
        for (size_t j = 0; j < line->lengths; j++) {
            /* Rounding to a float recovers the ten bits. */
            double length =
                basis == HADAMARD ? (float)(line->length[j] / sqrt((double)d)) : line->length[j];
            for (size_t row = 0; row < line->count[j]; row++) {
                double signed_length = coin(random, 0.5) ? length : -length;
                for (size_t k = 0; k < d; k++) {
                    *cell++ = signed_length * axes->data[i * d + k] + 0.0; /* never -0 */
                }
            }
        }
    }
    gsl_matrix_free(axes);
    gsl_ran_shuffle(random, known->cells, known->rows, d * sizeof(double));
}

/* No batch stretches any vector while eta |a|^2 <= 2 for every row and stepsize. */
static void scale_to_light(gsl_rng *random, const axis_table *table, known_schedule *schedule)
{
    double length = 0;
    for (size_t i = 0; i < table->count; i++) {
        length = fmax(length, longest(&table->kinds[i]));
    }
    double peak = gsl_stats_max(schedule->steps, 1, schedule->count);
    double margin = spread(random, 1e-3, 0.7);
    *schedule = schedule_scaled(schedule, 2 * (1 - margin) / (length * length * peak));
}

static bool settle_truth(gsl_rng *random, axis_table *table, known_problem *known)
{
    if (known->status == ALPHACALC_LIGHT) {
        scale_to_light(random, table, &known->schedule);
    } else if (!schedule_scale_to_root(&known->schedule, table_log_rate, table) ||
               (known->hard && !is_hard(table, &known->schedule))) {
        return false;
    }
    if (known->status == ALPHACALC_UNSTABLE) {
        known->schedule = schedule_scaled(&known->schedule, 1 + spread(random, 0.02, 2));
    }
    known->alpha = known->status == ALPHACALC_OK ? table->s : NAN;
    known->rho = -INFINITY;
    for (size_t i = 0; i < table->count; i++) {
        known->rho = fmax(known->rho, axis_rho(&table->kinds[i], &known->schedule));
    }
    return known->status == ALPHACALC_UNSTABLE ? known->rho > 0 : known->rho < 0;
}

static frame draw_shape(gsl_rng *random, known_problem *known)
{
    static const char *const names[] = {"axes", "hadamard", "rotated"};
    frame basis = coin(random, 0.4) ? PLAIN : coin(random, 0.5) ? HADAMARD : ROTATED;
    known->family = names[basis];
    known->d = basis == HADAMARD
                   ? (size_t)1 << between(random, 1, 7)
                   : spread_whole(random, basis == PLAIN && !known->hard ? 1 : 2, MOST_AXES);
    return basis;
}

/* Whether the table is small enough, and its rounding harmless. A general rotation couples the axes
 * by 1e-16. By Minkowski's inequality that moves lambda(s) as little for s >= 1, outside a long
 * cycle. It can move rho far more. */
static bool is_usable(const axis_table *table, frame basis, const known_schedule *schedule)
{
    return table->rows * table->d <= MOST_CELLS &&
           !(basis == ROTATED && schedule->law == KNOWN_LONG_CYCLE);
}

bool draw_axes(gsl_rng *random, known_problem *known)
{
    frame basis = draw_shape(random, known);
    if (!known->hard && basis != ROTATED && coin(random, 0.25)) {
        known->status = coin(random, 0.6) ? ALPHACALC_UNSTABLE : ALPHACALC_LIGHT;
    }
    axis_table table = {.d = known->d};
    table.s = known->status == ALPHACALC_UNSTABLE ? 0.2
              : coin(random, 0.7)                 ? spread(random, 1, 30)
                                                  : spread(random, basis == ROTATED ? 1 : 0.1, 400);
    draw_kinds(random, &table, known, basis);
    bool found = is_usable(&table, basis, &known->schedule) && settle_truth(random, &table, known);
    if (found) {
        write_rows(random, &table, basis, known);
        known->rho = basis == ROTATED ? NAN : known->rho;
    }
    free_kinds(&table);
    return found;
}

/* The moments of one axis are those of a table with one column. */
static even_moments *axis_moments(const axis_table *table, const axis *line,
                                  const known_problem *known)
{
    known_problem column = *known;
    column.d = 1;
    column.rows = table->rows;
    double *cell = column.cells = zeroed(table->rows, sizeof(double));
    for (size_t j = 0; j < line->lengths; j++) {
        for (size_t row = 0; row < line->count[j]; row++) {
            *cell++ = line->length[j];
        }
    }
    even_moments *moments = even_moments_new(&column, (size_t)table->s);
    known_free(&column);
    return moments;
}

bool draw_axes_with_optimizer(gsl_rng *random, known_problem *known)
{
    frame basis = draw_shape(random, known);
    axis_table table = {.d = known->d, .s = 2 * (double)between(random, 1, 6)};
    draw_kinds(random, &table, known, basis);
    draw_optimizer(random, known);
    bool found = is_usable(&table, basis, &known->schedule);
    for (size_t i = 0; i < table.count && found; i++) {
        table.moments[i] = axis_moments(&table, &table.kinds[i], known);
    }
    found = found && schedule_scale_to_root(&known->schedule, table_log_rate, &table) &&
            (!known->hard || is_hard(&table, &known->schedule));
    if (found) {
        write_rows(random, &table, basis, known);
        known->alpha = table.s;
    }
    free_kinds(&table);
    return found;
}

bool draw_noisy_axes(gsl_rng *random, known_problem *known)
{
    known->family = "noisy_axes";
    known->d = between(random, 2, known->hard ? 4 : 5);
    frame basis = coin(random, 0.5) ? PLAIN : ROTATED;
    axis_table table = {.d = known->d};
    draw_kinds(random, &table, known, basis);
    size_t s = draw_even_order(random, known);
    table.s = (double)s;
    /* The table without its noise gives the start, and spares most tries the larger work. */
    bool found = s > 0 && settle_truth(random, &table, known);
    if (found) {
        write_rows(random, &table, basis, known);
        double noise = spread(random, 1e-4, 0.05) * longest(&table.kinds[0]);
        for (size_t i = 0; i < known->rows * known->d; i++) {
            known->cells[i] += gsl_ran_gaussian(random, noise);
        }
        known->rho = NAN;
        found =
            scale_to_even_order(known, s) && (!known->hard || is_hard(&table, &known->schedule));
    }
    free_kinds(&table);
    return found;
}
