#include "models/table/scalar_rate.h"

#include "core/numeric.h"
#include "features/rows.h"
#include "schedule/combiner.h"

#include <stdlib.h>

/* The batches of a line, times the schedule's states. A term takes about 30 ns. */
#define MOST_TERMS 1e6

/* The relative error of a row's squared length after the rotation to the principal axes, and of a
 * stepsize. A factor that is so near 0 is 0. */
#define INPUT_ROUNDING (64 * DBL_EPSILON)

/* Below this g (s + 1), two terms of a series are more accurate than uniform_term()'s formula. */
#define SERIES_BELOW 2e-5

/* A length that a line's row can have. That of the other rows of the table is 0. */
typedef struct {
    double length, log_chance;
    bool is_last;
} outcome;

/* A batch: its mean squared length, in the units of a stepsize, and the log of its chance. */
typedef struct {
    double curvature, log_chance;
} atom;

typedef struct {
    rate base;
    const setting *run;
    bool is_light;
    outcome *outcomes; /* line after line */
    size_t outcome_count;
    atom *atoms; /* of one line */
    size_t atom_count;
    growth *terms; /* for each: the log of its mean |factor|^s, or at s = 0 its mean log */
    growth *steps; /* in each state */
    combiner states;
} scalar_rate;

static double count_batches(const setting *run, const block *line)
{
    double kinds = (double)line->count + (line->absence > 0);
    return kinds == 1
               ? 1
               : round(exp(log_gamma(run->b + kinds) - log_gamma(run->b + 1) - log_gamma(kinds)));
}

bool scalar_rate_takes(const setting *run, const block *line)
{
    return line->is_line && !optimizer_has_momentum(&run->sgd) &&
           count_batches(run, line) * larger((double)run->plan.states, 1) <= MOST_TERMS;
}

/* Lists the ways to share `left` draws among the outcomes from `first` on. Each call takes at least
 * one draw and one outcome, so MOST_TERMS keeps the depth below 12. */
static void list_batches(scalar_rate *self, const outcome *first, double left,
                         atom sum) // NOLINT(misc-no-recursion)
{
    if (left == 0) {
        self->atoms[self->atom_count++] = sum;
        return;
    }
    for (const outcome *kind = first;; kind++) {
        for (size_t times = kind->is_last ? (size_t)left : 1; times <= (size_t)left; times++) {
            double k = (double)times;
            list_batches(self, kind + 1, left - k,
                         (atom){sum.curvature + k * kind->length,
                                sum.log_chance + k * kind->log_chance - log_gamma(k + 1)});
        }
        if (kind->is_last) {
            return;
        }
    }
}

/* The factor is 1 - cut. */
static growth fixed_term(double cut, double s)
{
    double factor = fabs(1 - cut);
    if (factor <= INPUT_ROUNDING) {
        return (growth){.value = -INFINITY};
    }
    double log_factor = cut < 0.5 ? log1p(-cut) : log(factor);
    double scale = s > 0 ? s : 1;
    return (growth){scale * log_factor, .rounding = scale * INPUT_ROUNDING * cut / factor,
                    .slope = log_factor};
}

/* For a cut that is uniform between two values, the factor falls from its largest size by the share
 * g of that at most. With r = 1 - g, the mean of its power is (1 - r |r|^s) / ((s + 1) g) times
 * that of the largest. */
static growth uniform_term(double low, double high, double s)
{
    double cut = low + high > 2 ? high : low;
    growth term = fixed_term(cut, s);
    double g = isfinite(term.value) ? (high - low) / fabs(1 - cut) : 0;
    double scale = s > 0 ? s : 1;
    double log_mean = s * g * (g * (s - 4) / 24 - 0.5);
    double slope = g * (g * (s - 2) / 12 - 0.5);
    term.rounding += scale * g * (INPUT_ROUNDING + g * g * (s + 1));
    if (g * (s + 1) > SERIES_BELOW) {
        double log_r = g < 1 ? log1p(-g) : log(larger(g - 1, DBL_MIN));
        double rest = g < 1 ? -expm1((s + 1) * log_r) : 1 + exp((s + 1) * log_r);
        log_mean = log(rest / ((s + 1) * g));
        slope = -1 / (s + 1) - (g < 1 ? 1 : -1) * exp((s + 1) * log_r) * log_r / rest;
        term.rounding = INPUT_ROUNDING * (1 + (s + 1) * high / fabs(1 - cut));
    }
    term.value += s > 0 ? log_mean : slope;
    term.slope += slope;
    return term;
}

static growth mean_log(const scalar_rate *self, double chance_rounding)
{
    growth sum = {0};
    for (size_t k = 0; k < self->atom_count; k++) {
        const growth *term = &self->terms[k];
        double chance = exp(self->atoms[k].log_chance);
        if (term->value == -INFINITY) {
            return *term;
        }
        sum.value += chance * term->value;
        sum.rounding += chance * (term->rounding + chance_rounding * fabs(term->value));
    }
    return sum;
}

static growth log_moment(const scalar_rate *self, double chance_rounding)
{
    double top = -INFINITY;
    for (size_t k = 0; k < self->atom_count; k++) {
        top = larger(top, self->atoms[k].log_chance + self->terms[k].value);
    }
    if (top == -INFINITY) {
        return (growth){.value = -INFINITY};
    }
    /* Near h = 1 the sum of chance (factor^s - 1) keeps the digits of a small step. */
    double sum = 0;
    double excess = 0;
    double spread = 0;
    growth result = {0};
    for (size_t k = 0; k < self->atom_count; k++) {
        const growth *term = &self->terms[k];
        double log_chance = self->atoms[k].log_chance;
        double weight = exp(log_chance + term->value - top);
        double gain = term->value < 1 ? exp(log_chance) * expm1(term->value)
                                      : exp(log_chance + term->value) - exp(log_chance);
        sum += weight;
        excess += gain;
        spread += fabs(gain);
        result.slope += weight * term->slope;
        result.rounding += weight * term->rounding;
    }
    result.value = spread < 0.5 ? log1p(excess) : top + log(sum);
    result.slope /= sum;
    result.rounding = result.rounding / sum + 2 * chance_rounding * smaller(spread, 1) +
                      4 * DBL_EPSILON * fabs(result.value);
    return result;
}

/* For a stepsize that is uniform between two values, which can be equal. */
static growth step_rate(scalar_rate *self, double low, double high, double s,
                        double chance_rounding)
{
    for (size_t k = 0; k < self->atom_count; k++) {
        double pull = self->atoms[k].curvature + self->run->sgd.decay;
        self->terms[k] =
            low < high ? uniform_term(low * pull, high * pull, s) : fixed_term(low * pull, s);
    }
    return s > 0 ? log_moment(self, chance_rounding) : mean_log(self, chance_rounding);
}

static growth line_rate(scalar_rate *self, const outcome *line, double s)
{
    const setting *run = self->run;
    self->atom_count = 0;
    list_batches(self, line, run->b, (atom){0, log_gamma(run->b + 1)});
    double least_log_chance = 0;
    for (size_t k = 0; k < self->atom_count; k++) {
        self->atoms[k].curvature *= run->features->unit * run->sgd.loss_scale / run->b;
        least_log_chance = smaller(least_log_chance, self->atoms[k].log_chance);
    }
    double chance_rounding = DBL_EPSILON * ((double)self->atom_count + 8 - 4 * least_log_chance +
                                            (line->is_last ? 0 : 4 * log_gamma(run->b + 1)));
    if (run->plan.law == LAW_UNIFORM) {
        return step_rate(self, run->plan.lowest, run->plan.highest, s, chance_rounding);
    }
    for (size_t j = 0; j < run->plan.states; j++) {
        double eta = schedule_step(&run->plan, j);
        self->steps[j] = step_rate(self, eta, eta, s, chance_rounding);
        self->states.log_h[j] = self->steps[j].value;
    }
    alphacalc_estimate combined = combiner_log_rate(&self->states, s == 0);
    growth result = {.value = combined.value, .rounding = combined.error};
    for (size_t j = 0; j < run->plan.states; j++) {
        result.slope += self->states.sensitivity[j] * self->steps[j].slope;
        result.rounding += self->states.sensitivity[j] * self->steps[j].rounding;
    }
    return result;
}

static alphacalc_status evaluate(rate *base, double s, growth *result)
{
    scalar_rate *self = (scalar_rate *)base;
    double highest = -INFINITY;
    *result = (growth){.value = -INFINITY};
    for (size_t i = 0; i < self->outcome_count; i++) {
        if (i == 0 || self->outcomes[i - 1].is_last) {
            growth own = line_rate(self, &self->outcomes[i], s);
            if (isnan(own.value) || !isfinite(own.rounding)) {
                return context_say(self->run->caller, ALPHACALC_INACCURATE,
                                   "the rate at s = %g could not be computed", s);
            }
            highest = larger(highest, own.value + own.rounding);
            *result = own.value > result->value ? own : *result;
        }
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
    combiner_free(&self->states);
    free(self->outcomes);
    free(self->atoms);
    free(self->terms);
    free(self->steps);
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
    size_t outcomes = 1;
    double atoms = 1;
    for (const block *line = table->blocks; line < table->blocks + table->count; line++) {
        if (scalar_rate_takes(run, line)) {
            outcomes += line->count + 1;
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
                      .outcomes = malloc(outcomes * sizeof(outcome)),
                      .atoms = malloc((size_t)atoms * sizeof(atom)),
                      .terms = malloc((size_t)atoms * sizeof(growth)),
                      .steps = malloc((run->plan.states + 1) * sizeof(growth))};
    if (!self->outcomes || !self->atoms || !self->terms || !self->steps ||
        (run->plan.law != LAW_UNIFORM && !combiner_init(&self->states, &run->plan))) {
        destroy(&self->base);
        return NULL;
    }
    const block *last = NULL;
    for (const block *line = table->blocks; line < table->blocks + table->count; line++) {
        if (!scalar_rate_takes(run, line) || is_repeated(line, last)) {
            continue;
        }
        if (line->absence > 0) {
            self->outcomes[self->outcome_count++] = (outcome){0, log(line->absence), false};
        }
        for (size_t j = 0; j < line->count; j++) {
            self->outcomes[self->outcome_count++] =
                (outcome){line->rows[j].length, log(line->rows[j].chance), j + 1 == line->count};
        }
        last = line;
    }
    return &self->base;
}
