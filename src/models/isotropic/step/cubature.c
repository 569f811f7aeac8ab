/* One step by Cubature's hcubature: over x on the cells of a cover, and within that along Y.
 * Nested one-dimensional rules reach ten digits far sooner than the two-dimensional one. */
#include "core/numeric.h"
#include "core/threads.h"
#include "model/setting.h"
#include "models/isotropic/step/cover.h"
#include "models/isotropic/step/step.h"

#include <cubature.h>
#include <omp.h>
#include <stdlib.h>

/* hcubature's error estimate never falls below 50 roundings. */
#define FINEST_TOLERANCE 1e-13

/* The first pass has this many times less than --tol, for the sum over the pieces and for the way
 * from log h to alpha, and at most the second value. The root finder refines if it must. */
#define FIRST_GAIN 200.0
#define COARSEST_TOLERANCE 1e-7

/* The slope's integrand is the value's times a smooth factor, a log that is well below this. */
#define SLOPE_FACTOR 100.0

/* The cells that one call of hcubature starts with. It halves them again where it must. */
enum { CELLS_PER_PIECE = 4 };

/* These only stop an integral that cannot converge. */
enum { MOST_LINES = 4000, MOST_ALONG_LINE = 2000 };

/* The outer integral has the error of the inner ones as a further component. */
enum { INNER_ERROR = TERMS, COMPONENTS };

/* Only the value steers the subdivision. The other components are shrunk by this power of two. */
#define PASSIVE_SCALE 0x1p-100

typedef struct {
    step_method base;
    const setting *run;
    double tolerance; /* relative to the mass of the term */
} cubature_method;

typedef struct {
    residual f;
    residual_line line;
    double line_tolerance; /* of an inner integral */
    bool overflowed;       /* hcubature fails only for that, or for a lack of memory */
} job;

static int along_line(unsigned dimensions, const double *place, void *context, unsigned count,
                      double *values)
{
    (void)dimensions;
    job *work = context;
    double sums[TERMS] = {0};
    residual_add(&work->f, &work->line, *place, 1, sums);
    for (unsigned i = 0; i < count; i++) {
        values[i] = i == TERM_VALUE ? sums[i] : PASSIVE_SCALE * sums[i];
    }
    work->overflowed |= !isfinite(values[TERM_VALUE]);
    return work->overflowed;
}

static int across_lines(unsigned dimensions, const double *x, void *context, unsigned count,
                        double *values)
{
    (void)count;
    job *work = context;
    work->line = residual_line_at(&work->f, *x);
    if (work->f.k == 0) {
        values[INNER_ERROR] = 0;
        return along_line(dimensions, x, work, TERMS, values);
    }
    double errors[TERMS];
    int failed = hcubature(TERMS, along_line, work, 1, &(double){0}, &(double){1}, MOST_ALONG_LINE,
                           work->line_tolerance, 0, ERROR_LINF, values, errors);
    values[INNER_ERROR] = failed ? 0 : PASSIVE_SCALE * errors[TERM_VALUE];
    return failed;
}

/* The last cell of the piece that begins with `first`: cells that touch, short of the kink. */
static size_t piece_end(const cover *mesh, size_t first)
{
    size_t last = first;
    while (last + 1 < mesh->count && last - first < CELLS_PER_PIECE - 1 &&
           mesh->cells[last].high != mesh->kink &&
           mesh->cells[last].high == mesh->cells[last + 1].low) {
        last++;
    }
    return last;
}

/* Adds one piece. hcubature also reports success when it runs out of evaluations; the error then
 * shows it. An estimate below the tolerance may be luck, so the tolerance is counted as well. */
static bool add_piece(job *work, double low, double high, double tolerance, double means[TERMS],
                      double errors[TERMS])
{
    double values[COMPONENTS];
    double estimates[COMPONENTS];
    work->line_tolerance = tolerance / (high - low);
    if (hcubature(COMPONENTS, across_lines, work, 1, &low, &high, MOST_LINES, tolerance, 0,
                  ERROR_LINF, values, estimates)) {
        return false;
    }
    for (size_t i = 0; i < TERMS; i++) {
        double unit = i == TERM_VALUE ? 1 : 1 / PASSIVE_SCALE;
        means[i] += unit * values[i];
        errors[i] += unit * estimates[i];
    }
    errors[TERM_VALUE] += values[INNER_ERROR] / PASSIVE_SCALE + tolerance;
    return true;
}

static alphacalc_status integrate(const cubature_method *self, step_point *point, double s)
{
    const setting *run = self->run;
    job work = {.f = residual_of(run->d, run->b, point->step, s)};
    cover mesh;
    if (!cover_build(&mesh, &work.f)) {
        return ALPHACALC_INACCURATE;
    }
    double tolerance = larger(self->tolerance, work.f.form.noise);
    double means[TERMS] = {0};
    double errors[TERMS] = {0};
    for (size_t first = 0, last = 0; first < mesh.count; first = last + 1) {
        last = piece_end(&mesh, first);
        if (!add_piece(&work, mesh.cells[first].low, mesh.cells[last].high, tolerance, means,
                       errors)) {
            return work.overflowed ? ALPHACALC_INACCURATE : ALPHACALC_NO_MEMORY;
        }
    }
    errors[TERM_SLOPE] += errors[TERM_VALUE] * (SLOPE_FACTOR + fabs(means[TERM_SLOPE]));
    point->result = centred_growth(&work.f.form, means, errors, point->uncertainty);
    return isfinite(point->result.value + total_error(&point->result)) ? ALPHACALC_OK
                                                                       : ALPHACALC_INACCURATE;
}

static alphacalc_status evaluate(step_method *base, step_point *points, size_t count, double s)
{
    const cubature_method *self = (const cubature_method *)base;
    const setting *run = self->run;
    int worst = ALPHACALC_OK;
// clang-format off
#pragma omp parallel for num_threads(threads_granted(run->threads)) schedule(dynamic) \
    reduction(min : worst)
    // clang-format on
    for (size_t i = 0; i < count; i++) {
        alphacalc_status status =
            context_is_stopped(run->caller) ? ALPHACALC_INACCURATE : integrate(self, &points[i], s);
        worst = status < worst ? status : worst;
        if (omp_get_thread_num() == 0) {
            context_progress(run->caller, (double)(i + 1) / (double)count);
        }
    }
    if (worst == ALPHACALC_INACCURATE) {
        return context_say(run->caller, ALPHACALC_INACCURATE,
                           "cubature did not converge at s = %g; try --method quad", s);
    }
    return worst == ALPHACALC_OK ? ALPHACALC_OK : context_no_memory(run->caller);
}

static bool refine(step_method *base, double factor)
{
    cubature_method *self = (cubature_method *)base;
    bool allowed = self->tolerance > FINEST_TOLERANCE;
    self->tolerance = larger(self->tolerance / (2 * factor), FINEST_TOLERANCE);
    return allowed;
}

step_method *cubature_method_new(const setting *run)
{
    cubature_method *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (cubature_method){
        .base = {.evaluate = evaluate, .refine = refine},
        .run = run,
        .tolerance = clamp(run->tol / FIRST_GAIN, FINEST_TOLERANCE, COARSEST_TOLERANCE),
    };
    return &self->base;
}
