#include "models/table/table_rows.h"

#include "core/numeric.h"
#include "features/rows.h"
#include "linalg/vector.h"
#include "models/table/candidates.h"
#include "models/table/mixture.h"

#include <stdlib.h>
#include <string.h>

/* Each kind of step has a mixture of its own, while they have no more rows than this in all. */
#define MOST_MIXED_ROWS 1e6

/* The multiplications that the fourth moments may take: once, and in each sweep of the guide. */
#define MOST_KURTOSIS_WORK 1e9
#define MOST_SWEEP_WORK 2e6

/* New particles get a fit at once. While they settle they get one on these calls too, if it costs
 * less than PROMPT_FIT calls' allowances. */
enum { SECOND_FIT = 2, THIRD_FIT = 6, PROMPT_FIT = 100 };

typedef struct {
    mixture *laws; /* NULL until it is first fitted */
    size_t calls;  /* since the particles were new */
    double credit; /* the nanoseconds that fits may still take */
} sampler;

typedef struct {
    row_law base;
    const features *table;
    bool is_whole;
    features *own;      /* the block on its own principal axes, unless it is the whole table */
    distinct_row *rows; /* the last has only zeros, if the block can be absent */
    double *entries;    /* the zeros, and the rows on their own axes */
    candidate *candidates;
    double *kurtosis;
    double period; /* of a cycle, and else 1 */
    batch_source source;
    sampler samplers[MOST_STEP_KINDS];
    size_t sampler_count;
} table_rows;

static void forget(row_law *base)
{
    table_rows *self = (table_rows *)base;
    for (size_t k = 0; k < self->sampler_count; k++) {
        self->samplers[k].calls = 0;
        self->samplers[k].credit = 0;
    }
}

/* The timing is random, so that the fits fall on all phases of a cycle. */
static bool adapt(row_law *base, const batch_target *target, gsl_rng *generator, double work)
{
    table_rows *self = (table_rows *)base;
    sampler *own = &self->samplers[target->kind % self->sampler_count];
    if (!own->laws && !(own->laws = mixture_new(&self->source))) {
        return false;
    }
    double cost = tilt_work(&self->source);
    size_t age = own->calls++;
    bool is_prompt =
        age == 0 || ((age == SECOND_FIT || age == THIRD_FIT) && cost < PROMPT_FIT * work);
    own->credit += work;
    if (is_prompt || own->credit > cost * (0.5 + gsl_rng_uniform(generator))) {
        own->credit = is_prompt ? 0 : smaller(own->credit - cost, 0);
        mixture_fit(own->laws, target, age == 0);
    }
    return true;
}

static batch draw(const row_law *base, const batch_target *target, gsl_rng *generator, double *h)
{
    const table_rows *self = (const table_rows *)base;
    return mixture_draw(self->samplers[target->kind % self->sampler_count].laws, target, generator,
                        h);
}

/* Rows times the root of their chance have the block's covariance. */
static alphacalc_status rotate_to_own_axes(table_rows *self, call_context *caller)
{
    size_t n = self->source.count;
    size_t d = self->table->dimension;
    double *scaled = calloc(n * d, sizeof *scaled);
    if (!scaled) {
        return context_no_memory(caller);
    }
    for (size_t j = 0; j < n && self->rows[j].entries; j++) {
        add_multiple(scaled + j * d, sqrt(self->rows[j].chance * (double)n), self->rows[j].entries,
                     d);
    }
    alphacalc_status status = features_from_table(caller, scaled, n, d, &self->own);
    free(scaled);
    return status;
}

/* Along a cycle, the guide would otherwise count on leaks between axes that never mix. False
 * if memory runs out. */
static bool find_kurtosis(table_rows *self)
{
    size_t d = self->source.dimension;
    double entries = square((double)d);
    if (self->period == 1 || entries * self->period > MOST_SWEEP_WORK ||
        entries * (double)self->source.count > MOST_KURTOSIS_WORK) {
        return true;
    }
    self->base.kurtosis = self->kurtosis = calloc(d * d, sizeof(double));
    double *squares = self->source.scratch;
    for (size_t j = 0; self->kurtosis && j < self->source.count; j++) {
        for (size_t i = 0; i < d; i++) {
            squares[i] = square(self->rows[j].entries[i]) / self->source.spectrum[i];
        }
        for (size_t i = 0; i < d; i++) {
            add_multiple(self->kurtosis + i * d, self->rows[j].chance * squares[i], squares, d);
        }
    }
    return self->kurtosis != NULL;
}

static alphacalc_status prepare(row_law *base, call_context *caller)
{
    table_rows *self = (table_rows *)base;
    alphacalc_status status = self->is_whole ? ALPHACALC_OK : rotate_to_own_axes(self, caller);
    if (status != ALPHACALC_OK) {
        return status;
    }
    const features *axes = self->is_whole ? self->table : self->own;
    size_t n = self->source.count;
    size_t d = self->source.dimension = axes->dimension;
    self->entries = calloc(d * (self->is_whole ? 1 : n + 1), sizeof(double));
    self->source.scratch = malloc(tilt_scratch(n, d) * sizeof(double));
    if (!self->entries || !self->source.scratch) {
        return context_no_memory(caller);
    }
    for (size_t j = 0; j < n; j++) {
        distinct_row *row = &self->rows[j];
        if (row->entries && !self->is_whole) {
            double *entries = self->entries + (j + 1) * d;
            add_multiple(entries, 1 / sqrt(row->chance * (double)n), features_row(axes, j), d);
            *row = (distinct_row){entries, dot(entries, entries, d), row->chance};
        }
        row->entries = row->entries ? row->entries : self->entries;
    }
    base->candidates = self->candidates =
        list_candidates(self->rows, n, d, self->source.scratch, &base->candidate_count);
    base->dimension = d;
    base->spectrum = self->source.spectrum = axes->spectrum;
    base->unit = self->table->unit * (self->is_whole ? 1 : axes->unit);
    base->draw_work = mixture_draw_work(&self->source);
    self->sampler_count = (size_t)clamp(MOST_MIXED_ROWS / (double)n, 1, MOST_STEP_KINDS);
    base->prepare = NULL;
    return self->candidates && find_kurtosis(self) ? ALPHACALC_OK : context_no_memory(caller);
}

static void destroy(row_law *base)
{
    table_rows *self = (table_rows *)base;
    features_release(self->own);
    free(self->rows);
    free(self->entries);
    free(self->candidates);
    free(self->kurtosis);
    free(self->source.scratch);
    for (size_t k = 0; k < self->sampler_count; k++) {
        mixture_free(self->samplers[k].laws);
    }
    free(self);
}

row_law *table_rows_new(const setting *run, const block *part, bool is_whole)
{
    table_rows *self = malloc(sizeof *self);
    distinct_row *rows = malloc((part->count + 1) * sizeof *rows);
    if (!self || !rows) {
        free(self);
        free(rows);
        return NULL;
    }
    memcpy(rows, part->rows, part->count * sizeof *rows);
    rows[part->count] = (distinct_row){NULL, 0, part->absence};
    *self = (table_rows){
        {.prepare = prepare, .draw = draw, .adapt = adapt, .forget = forget, .destroy = destroy},
        .table = run->features,
        .is_whole = is_whole,
        .period = run->plan.law == LAW_CYCLE ? run->plan.total_weight : 1,
        .rows = rows,
        .source = {rows, part->count + (part->absence > 0), .b = run->b}};
    return &self->base;
}
