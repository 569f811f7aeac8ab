#include "models/table/scalar_rate.h"

#include "core/numeric.h"
#include "features/rows.h"
#include "scalar/factor.h"
#include "scalar/steps.h"

#include <stdlib.h>

/* The batches of a line, times the schedule's states. A term takes about 30 ns. */
#define MOST_TERMS 1e6

typedef struct {
    rate base;
    const setting *run;
    bool is_light;
    draw_kind *kinds; /* line after line; a row of another block has the curvature 0 */
    size_t *ends;     /* of each line in `kinds` */
    size_t line_count;
    batch_law batches; /* of one line */
    scalar_steps steps;
} scalar_rate;

static double count_batches(const setting *run, const block *line)
{
    return batch_law_count(line->count + (line->absence > 0), run->b);
}

bool scalar_rate_takes(const setting *run, const block *line)
{
    return line->is_line && !optimizer_has_momentum(&run->sgd) &&
           count_batches(run, line) * larger((double)run->plan.states, 1) <= MOST_TERMS;
}

static growth one_step(void *source, interval eta, double s)
{
    const scalar_rate *self = source;
    return factor_moment(&self->batches, self->run->sgd.decay, eta, s);
}

static alphacalc_status evaluate(rate *base, double s, growth *result)
{
    scalar_rate *self = (scalar_rate *)base;
    const setting *run = self->run;
    double highest = -INFINITY;
    *result = (growth){.value = -INFINITY};
    for (size_t i = 0, first = 0; i < self->line_count; first = self->ends[i++]) {
        if (!batch_law_list(&self->batches, self->kinds + first, self->ends[i] - first, run->b)) {
            return context_no_memory(run->caller);
        }
        growth own;
        alphacalc_status status = scalar_steps_rate(&self->steps, one_step, self, s, &own);
        if (status != ALPHACALC_OK) {
            return status;
        }
        highest = larger(highest, own.value + own.rounding);
        *result = own.value > result->value ? own : *result;
    }
    result->rounding = isfinite(highest) ? larger(highest - result->value, result->rounding) : 0;
    return ALPHACALC_OK;
}

static bool refine(rate *base, double factor)
{
    (void)base;
    (void)factor;
    return false;
}

static double guess(rate *base)
{
    return ((scalar_rate *)base)->is_light ? INFINITY : 2;
}

static void destroy(rate *base)
{
    scalar_rate *self = (scalar_rate *)base;
    scalar_steps_free(&self->steps);
    free(self->kinds);
    free(self->ends);
    free(self->batches.atoms);
    free(self);
}

/* Whether a line has the law of the one before it, as in a table of indicators. */
static bool is_repeated(const block *line, const block *last)
{
    return last && last->count == 1 && line->count == 1 && last->absence == line->absence &&
           fabs(last->rows->length / line->rows->length - 1) < INPUT_ROUNDING / 4;
}

rate *scalar_rate_new(const setting *run, const partition *table, bool is_light)
{
    size_t kinds = 1;
    double atoms = 1;
    for (const block *line = table->blocks; line < table->blocks + table->count; line++) {
        if (scalar_rate_takes(run, line)) {
            kinds += line->count + 1;
            atoms = larger(atoms, count_batches(run, line) + 1);
        }
    }
    scalar_rate *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self =
        (scalar_rate){{.evaluate = evaluate, .refine = refine, .guess = guess, .destroy = destroy},
                      .run = run,
                      .is_light = is_light,
                      .kinds = malloc(kinds * sizeof(draw_kind)),
                      .ends = malloc(kinds * sizeof(size_t)),
                      .batches.atoms = malloc((size_t)atoms * sizeof(atom))};
    if (!self->kinds || !self->ends || !self->batches.atoms ||
        !scalar_steps_init(&self->steps, run)) {
        destroy(&self->base);
        return NULL;
    }
    double unit = run->features->unit * run->sgd.loss_scale;
    size_t count = 0;
    const block *last = NULL;
    for (const block *line = table->blocks; line < table->blocks + table->count; line++) {
        if (!scalar_rate_takes(run, line) || is_repeated(line, last)) {
            continue;
        }
        if (line->absence > 0) {
            self->kinds[count++] = (draw_kind){0, line->absence};
        }
        for (size_t j = 0; j < line->count; j++) {
            self->kinds[count++] = (draw_kind){unit * line->rows[j].length, line->rows[j].chance};
        }
        self->ends[self->line_count++] = count;
        last = line;
    }
    return &self->base;
}
