/* Whether two settings are known to have one alpha. Numbers count as equal only if they are. */
#include "questions/claims/claims.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double eta, beta, weight;
} phase;

/* A schedule, said in the simplest way that leaves alpha as it is. */
typedef struct {
    step_law law;
    size_t count;
    phase *phases;
    double total;
} normal_form;

static bool same_array(const option_value *first, const option_value *second)
{
    const number_array *a = first->array;
    const number_array *b = second->array;
    return a == b || (a && b && a->rows == b->rows && a->columns == b->columns &&
                      memcmp(a->values, b->values, a->rows * a->columns * sizeof(double)) == 0);
}

static bool same_data(const setting *a, const setting *b)
{
    const option_value *x = a->options;
    const option_value *y = b->options;
    return a->b == b->b && (isnan(a->d) || (a->d == b->d && a->sigma == b->sigma)) &&
           same_array(x + OPTION_CURVATURES, y + OPTION_CURVATURES) &&
           same_array(x + OPTION_SPECTRUM, y + OPTION_SPECTRUM) &&
           same_array(x + OPTION_DATA, y + OPTION_DATA) &&
           x[OPTION_STANDARDIZE].number == y[OPTION_STANDARDIZE].number &&
           x[OPTION_INTERCEPT].number == y[OPTION_INTERCEPT].number;
}

static bool same_row(const chain *a, size_t i, const chain *b, size_t j)
{
    size_t count = a->first[i + 1] - a->first[i];
    if (count != b->first[j + 1] - b->first[j]) {
        return false;
    }
    /* The moves of a state are in no order. */
    size_t matches = 0;
    for (size_t k = a->first[i]; k < a->first[i + 1]; k++) {
        for (size_t l = b->first[j]; l < b->first[j + 1]; l++) {
            matches += a->target[k] == b->target[l] && a->probability[k] == b->probability[l];
        }
    }
    return matches == count;
}

/* A chain without a choice is a cycle, and one that forgets its state is independent draws. */
static step_law plain_law(const schedule *plan)
{
    if (plan->stride > 0) {
        return LAW_CHAIN; /* though a long stride rounds to independent draws */
    }
    if (plan->law != LAW_CHAIN || !schedule_branches(plan)) {
        return plan->law == LAW_CHAIN ? LAW_CYCLE : plan->law;
    }
    for (size_t i = 1; i < plan->states; i++) {
        if (!same_row(&plan->moves, 0, &plan->moves, i)) {
            return LAW_CHAIN;
        }
    }
    return LAW_IID;
}

static void list_phases(normal_form *form, const setting *run)
{
    const schedule *plan = &run->plan;
    const chain *moves = &plan->moves;
    bool follows_moves = plan->law == LAW_CHAIN && form->law != LAW_CHAIN;
    /* Without momentum a step of 0 changes nothing, so it does not change where lambda is 1. */
    bool drops_pauses = !optimizer_has_momentum(&run->sgd) && form->law != LAW_CHAIN;
    for (size_t i = 0, state = 0; i < plan->states; i++) {
        double weight = follows_moves ? 1 : schedule_weight(plan, i);
        if (follows_moves && form->law == LAW_IID) {
            state = moves->target[i];
            weight = moves->probability[i];
        } else {
            state = follows_moves && i > 0 ? moves->target[moves->first[state]] : i;
        }
        phase now = {schedule_step(plan, state), optimizer_beta(&run->sgd, plan, state), weight};
        if (form->law == LAW_CHAIN || (weight > 0 && (now.eta > 0 || !drops_pauses))) {
            form->phases[form->count++] = now;
        }
    }
}

static bool same_step(const phase *a, const phase *b)
{
    return a->eta == b->eta && a->beta == b->beta;
}

static int by_step(const void *first, const void *second)
{
    const phase *a = first;
    const phase *b = second;
    return a->eta != b->eta ? (a->eta > b->eta) - (a->eta < b->eta)
                            : (a->beta > b->beta) - (a->beta < b->beta);
}

static void merge_repeats(normal_form *form)
{
    size_t kept = 0;
    for (const phase *now = form->phases; now < form->phases + form->count; now++) {
        form->total += now->weight;
        if (kept > 0 && same_step(now, &form->phases[kept - 1])) {
            form->phases[kept - 1].weight += now->weight;
        } else {
            form->phases[kept++] = *now;
        }
    }
    form->count = kept;
}

/* The one step of a chain besides its pauses, or NULL. */
static const phase *only_step(const normal_form *form, bool has_pauses)
{
    const phase *only = NULL;
    for (const phase *now = form->phases; now < form->phases + form->count; now++) {
        if (now->eta > 0 || !has_pauses) {
            if (only && !same_step(only, now)) {
                return NULL;
            }
            only = now;
        }
    }
    return only;
}

/* `phases` is NULL if memory runs out. */
static normal_form normal_form_of(const setting *run)
{
    const schedule *plan = &run->plan;
    normal_form form = {.law = plain_law(plan), .phases = calloc(plan->states + 2, sizeof(phase))};
    if (!form.phases) {
        return form;
    }
    if (form.law == LAW_UNIFORM) {
        form.phases[form.count++] = (phase){plan->lowest, run->sgd.beta, 1};
        form.phases[form.count++] = (phase){plan->highest, run->sgd.beta, 1};
    }
    list_phases(&form, run);
    const phase *only =
        only_step(&form, form.law == LAW_CHAIN && !optimizer_has_momentum(&run->sgd));
    if (only) {
        form.phases[0] = (phase){only->eta, only->beta, 1};
        return (normal_form){LAW_CYCLE, 1, form.phases, 1};
    }
    if (form.law == LAW_IID || (form.law == LAW_CYCLE && run->model->commutes)) {
        qsort(form.phases, form.count, sizeof(phase), by_step);
    }
    if (form.law != LAW_CHAIN) {
        merge_repeats(&form);
    }
    return form;
}

static bool same_form(const normal_form *x, const setting *a, const normal_form *y,
                      const setting *b)
{
    bool same = x->phases && y->phases && x->law == y->law && x->count == y->count;
    /* Where steps do not commute, it matters how long each lasts, and not only its share. */
    bool by_shares = x->law == LAW_IID || a->model->commutes;
    for (size_t i = 0; same && i < x->count; i++) {
        const phase *p = &x->phases[i];
        const phase *q = &y->phases[i];
        same =
            same_step(p, q) && (x->law == LAW_CHAIN ? same_row(&a->plan.moves, i, &b->plan.moves, i)
                                : by_shares         ? p->weight * y->total == q->weight * x->total
                                                    : p->weight == q->weight);
    }
    return same;
}

bool settings_tie(const setting *a, const setting *b)
{
    /* Ranges can differ by less than a rounding of the stepsizes. */
    bool is_listed = a->options[OPTION_STEPS].given || b->options[OPTION_STEPS].given;
    if (!is_listed && a->eta == b->eta && a->range != b->range) {
        return false;
    }
    if (a->model != b->model || a->plan.stride != b->plan.stride || !same_data(a, b) ||
        a->sgd.nesterov != b->sgd.nesterov || a->sgd.decay != b->sgd.decay ||
        a->sgd.loss_scale != b->sgd.loss_scale) {
        return false;
    }
    normal_form x = normal_form_of(a);
    normal_form y = normal_form_of(b);
    bool same = same_form(&x, a, &y, b);
    free(x.phases);
    free(y.phases);
    return same;
}
