#include "particles/stepsizes.h"

#include "core/numeric.h"
#include "linalg/perron.h"
#include "linalg/vector.h"

#include <stdlib.h>

/* Defensive mixture: this share of the draws follows the true law, and as much again takes all
 * moves alike, so that a rare stepsize is seen. */
#define PLAIN_SHARE 0.05

/* A step that changes the length by this share is far from linear in its batch. */
#define LEAP 0.5

/* A class is seldom visited if it has less than this share of the commonest one's weight. */
#define SELDOM 0.1

/* A class keeps its observations until it has this many. */
enum { ENOUGH_OBSERVATIONS = 16 };

/* Weighted sums over the steps of a class, with e = s (log_ratio - log_expected). */
typedef struct {
    size_t count;
    double weight;
    double expected; /* of s log_expected */
    double squares;  /* of e^2 */
    double excess;   /* of exp(e) - 1; accurate where e is small */
    double control;  /* of its control variates, which follow it only while no step is large */
    bool has_leap;
    double log_sum; /* of the step's weight itself */
} observations;

/* Independent steps are a chain of one state, with a move for each class. */
typedef struct {
    size_t group;
    double ratio, control;
} move;

struct stepsize_sampler {
    const recursion *sgd;
    double s;
    double log_h[MOST_CLASSES];
    observations seen[MOST_CLASSES];

    chain independent;
    const chain *law;
    move *moves;
    double *rising; /* the cumulative chances of the moves from each state */

    /* For each state of the schedule. */
    size_t *members; /* of a list: its states, class by class */
    size_t first_member[MOST_CLASSES + 1];
    double *cumulative; /* the members' weights within a class; a chain's shares of the moment */
    double *state_log_h, *log_value, *earlier_log_value;
    perron *solver;
};

static void list_members(stepsize_sampler *self)
{
    const schedule *plan = &self->sgd->run->plan;
    size_t next[MOST_CLASSES] = {0};
    for (size_t j = 0; j < plan->states; j++) {
        next[class_of_state(self->sgd, j)] += schedule_weight(plan, j) > 0;
    }
    for (size_t c = 0; c < MOST_CLASSES; c++) {
        self->first_member[c + 1] = self->first_member[c] + next[c];
        next[c] = self->first_member[c];
    }
    for (size_t j = 0; j < plan->states; j++) {
        size_t c = class_of_state(self->sgd, j);
        if (schedule_weight(plan, j) > 0) {
            size_t place = next[c]++;
            self->members[place] = j;
            self->cumulative[place] =
                schedule_weight(plan, j) +
                (place > self->first_member[c] ? self->cumulative[place - 1] : 0);
        }
    }
}

static bool list_moves(stepsize_sampler *self)
{
    const recursion *sgd = self->sgd;
    bool is_chain = sgd->run->plan.law == LAW_CHAIN;
    self->law = is_chain ? &sgd->run->plan.moves : &self->independent;
    if (is_chain ? !(self->solver = perron_new(self->law))
                 : !chain_reserve(&self->independent, 1, MOST_CLASSES)) {
        return false;
    }
    size_t count = is_chain ? self->law->first[self->law->states] : MOST_CLASSES;
    self->moves = calloc(count, sizeof *self->moves);
    self->rising = calloc(count, sizeof *self->rising);
    if (!self->moves || !self->rising) {
        return false;
    }
    for (size_t m = 0; is_chain && m < count; m++) {
        self->moves[m].group = class_of_state(sgd, self->law->target[m]);
    }
    for (size_t c = 0, m = 0; !is_chain && c < sgd->class_count; c++) {
        if (sgd->classes[c].share > 0) {
            chain_add_move(&self->independent, 0, 0, sgd->classes[c].share);
            self->moves[m++].group = c;
        }
    }
    return true;
}

stepsize_sampler *stepsizes_new(const recursion *sgd)
{
    stepsize_sampler *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    size_t states = sgd->run->plan.states + 1;
    self->sgd = sgd;
    self->members = calloc(states, sizeof *self->members);
    self->cumulative = calloc(4 * states, sizeof(double));
    if (!self->members || !self->cumulative || !list_moves(self)) {
        stepsizes_free(self);
        return NULL;
    }
    self->state_log_h = self->cumulative + states;
    self->log_value = self->state_log_h + states;
    self->earlier_log_value = self->log_value + states;
    if (sgd->run->plan.law == LAW_IID) {
        list_members(self);
    }
    return self;
}

void stepsizes_free(stepsize_sampler *self)
{
    if (self) {
        chain_free(&self->independent);
        perron_free(self->solver);
        free(self->moves);
        free(self->rising);
        free(self->members);
        free(self->cumulative);
        free(self);
    }
}

static void find_values(stepsize_sampler *self)
{
    size_t states = self->law->states;
    for (size_t j = 0; j < states; j++) {
        self->state_log_h[j] = self->log_h[class_of_state(self->sgd, j)];
        self->earlier_log_value[j] = self->log_value[j];
    }
    bool solved =
        isfinite(perron_log_root(self->solver, self->state_log_h, self->cumulative).error);
    const double *log_vector = perron_log_vector(self->solver);
    const schedule *plan = &self->sgd->run->plan;
    double sum = 0;
    double mean = 0;
    for (size_t j = 0; j < states; j++) {
        self->log_value[j] = solved ? log_vector[j] - log_vector[0] - self->state_log_h[j] : 0;
        self->cumulative[j] = sum += solved ? self->cumulative[j] : 1 / (double)states;
        mean += self->log_value[j] * schedule_weight(plan, j) / plan->total_weight;
    }
    for (size_t j = 0; j < states; j++) {
        self->log_value[j] -= mean;
    }
}

/* log(h r) of where a move leads. */
static double log_worth(const stepsize_sampler *self, size_t m)
{
    return self->log_h[self->moves[m].group] + self->log_value[self->law->target[m]];
}

static void tilt_moves(stepsize_sampler *self, size_t first, size_t end)
{
    const double *chance = self->law->probability;
    double top = -INFINITY;
    for (size_t m = first; m < end; m++) {
        top = larger(top, log_worth(self, m));
    }
    double mean = 0;
    double deficit = 0;
    for (size_t m = first; m < end; m++) {
        mean += chance[m] * exp(log_worth(self, m) - top);
        deficit += chance[m] * expm1(log_worth(self, m) - top);
    }
    double log_mean = mean > 0.5 ? log1p(deficit) : log(mean);
    double sum = 0;
    for (size_t m = first; m < end; m++) {
        double excess = expm1(log_worth(self, m) - top - log_mean);
        double drawn = chance[m] * (PLAIN_SHARE + (1 - 2 * PLAIN_SHARE) * (1 + excess)) +
                       PLAIN_SHARE / (double)(end - first);
        self->rising[m] = sum += drawn;
        self->moves[m].ratio = chance[m] / drawn;
        self->moves[m].control = self->moves[m].ratio * excess / self->s;
    }
}

static void tilt(stepsize_sampler *self)
{
    if (self->solver) {
        find_values(self);
    }
    for (size_t j = 0; j < self->law->states; j++) {
        tilt_moves(self, self->law->first[j], self->law->first[j + 1]);
    }
}

void stepsizes_aim(stepsize_sampler *self, double s, bool afresh)
{
    for (size_t c = 0; c < MOST_CLASSES; c++) {
        self->log_h[c] = afresh ? 0 : self->log_h[c] * s / self->s;
        self->seen[c] = (observations){.log_sum = -INFINITY};
    }
    self->s = s;
    tilt(self);
}

static step_map step_within(const stepsize_sampler *self, size_t group, gsl_rng *generator)
{
    const recursion *sgd = self->sgd;
    if (sgd->run->plan.law == LAW_UNIFORM) {
        double low = class_edge(sgd, group);
        double width = class_edge(sgd, group + 1) - low;
        return step_with(sgd, low + width * gsl_rng_uniform(generator), sgd->run->sgd.beta);
    }
    size_t first = self->first_member[group];
    size_t count = self->first_member[group + 1] - first;
    const double *rising = self->cumulative + first;
    double u = count > 1 ? rising[count - 1] * gsl_rng_uniform(generator) : 0;
    return step_of_state(sgd, self->members[first + first_above(rising, count, u)]);
}

step_draw stepsizes_draw(const stepsize_sampler *self, size_t state, double u, gsl_rng *generator)
{
    size_t first = self->law->first[state];
    size_t m = first + first_above(self->rising + first, self->law->first[state + 1] - first, u);
    const move *taken = &self->moves[m];
    size_t next = self->law->target[m];
    return (step_draw){.step = self->solver ? step_of_state(self->sgd, next)
                                            : step_within(self, taken->group, generator),
                       .state = next,
                       .group = taken->group,
                       .ratio = taken->ratio,
                       .log_value = (self->log_value[next] - self->log_value[state]) / self->s,
                       .log_end = self->log_value[next] / self->s,
                       .control = taken->control};
}

size_t stepsizes_state(const stepsize_sampler *self, double u, bool alike)
{
    size_t states = self->law->states;
    return alike ? (size_t)(u * (double)states) : first_above(self->cumulative, states, u);
}

void stepsizes_observe(stepsize_sampler *self, size_t group, double weight, double log_batch_ratio,
                       const stretch *moved)
{
    observations *seen = &self->seen[group];
    double s = self->s;
    double surprise = s * (moved->log_ratio - moved->log_expected);
    double change = moved->linear + moved->quadratic;
    seen->count++;
    seen->weight += weight;
    seen->expected += weight * s * moved->log_expected;
    seen->squares += weight * square(surprise);
    seen->excess += weight * exp(log_batch_ratio) * expm1(smaller(surprise, 100));
    seen->control += weight * exp(log_batch_ratio) * s * change;
    seen->has_leap |= fabs(change) > LEAP;
    seen->log_sum = log_add(seen->log_sum, log(weight) + log_batch_ratio + s * moved->log_ratio);
}

/* With momentum, a particle that has just entered a state grows or shrinks unlike one that has
 * stayed. So a state that is seldom visited is never valued above the commonest. */
static void distrust_newcomers(stepsize_sampler *self, const double weights[MOST_CLASSES])
{
    size_t commonest = 0;
    for (size_t c = 0; c < MOST_CLASSES; c++) {
        commonest = weights[c] > weights[commonest] ? c : commonest;
    }
    for (size_t c = 0; c < MOST_CLASSES; c++) {
        if (weights[c] < SELDOM * weights[commonest]) {
            self->log_h[c] = smaller(self->log_h[c], self->log_h[commonest]);
        }
    }
}

void stepsizes_learn(stepsize_sampler *self)
{
    double weights[MOST_CLASSES];
    for (size_t c = 0; c < MOST_CLASSES; c++) {
        observations *seen = &self->seen[c];
        weights[c] = seen->weight;
        if (seen->weight > 0) {
            double excess = (seen->excess - (seen->has_leap ? 0 : seen->control)) / seen->weight;
            bool is_mild = seen->squares < seen->weight / 4 && excess > -0.5;
            self->log_h[c] = is_mild ? seen->expected / seen->weight + log1p(excess)
                                     : seen->log_sum - log(seen->weight);
        }
        if (seen->count >= ENOUGH_OBSERVATIONS) {
            *seen = (observations){.log_sum = -INFINITY};
        }
    }
    if (self->solver && self->sgd->order == 2) {
        distrust_newcomers(self, weights);
    }
    tilt(self);
}

double stepsizes_revaluation(const stepsize_sampler *self, size_t state)
{
    return self->log_value[state] - self->earlier_log_value[state];
}
