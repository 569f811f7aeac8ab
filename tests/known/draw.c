/* From a seed to a problem: its family, batch size and schedule. */
#include "known/draw.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

/* The largest matrix whose spectral radius is taken, so that a problem costs milliseconds. */
enum { LARGEST_OPERATOR = 126, LARGEST_ORDER = 12 };

typedef struct {
    bool (*draw)(gsl_rng *, known_problem *);
    double share, hard_share;
} family;

static const family plain_families[] = {
    {draw_spectrum, 0.22, 0.25}, {draw_table, 0.20, 0},         {draw_axes, 0.30, 0.35},
    {draw_few_rows, 0.04, 0},    {draw_noisy_axes, 0.17, 0.45}, {draw_flat_spectrum, 0.07, 0},
};

static const family momentum_families[] = {
    {draw_spectrum, 0.22, 0.2},
    {draw_table, 0.22, 0},
    {draw_axes_with_optimizer, 0.28, 0.35},
    {draw_flat_with_optimizer, 0.28, 0},
};

/* Slow or fast, dense or sparse. Each state can lead to the next, so the chain is irreducible. */
static void draw_transitions(gsl_rng *random, known_schedule *schedule)
{
    size_t n = schedule->count;
    double leaving = coin(random, 0.5) ? spread(random, 1e-3, 0.1) : 1;
    for (size_t i = 0; i < n; i++) {
        double *row = schedule->transitions + i * n;
        double sum = 0;
        for (size_t j = 0; j < n; j++) {
            row[j] = j == (i + 1) % n || coin(random, 0.6) ? spread(random, 0.02, 1) : 0;
            sum += row[j];
        }
        for (size_t j = 0; j < n; j++) {
            row[j] = leaving * (row[j] / sum) + (j == i ? 1 - leaving : 0);
        }
    }
}

known_schedule draw_schedule(gsl_rng *random, double peak)
{
    static const known_law laws[] = {
        KNOWN_CONSTANT,   KNOWN_CONSTANT, KNOWN_CONSTANT, KNOWN_CYCLE, KNOWN_CYCLE,
        KNOWN_LONG_CYCLE, KNOWN_IID,      KNOWN_UNIFORM,  KNOWN_RING,  KNOWN_MATRIX};
    known_schedule schedule = {.law = laws[between(random, 0, sizeof laws / sizeof *laws - 1)]};
    schedule.count = schedule.law == KNOWN_CONSTANT  ? 1
                     : schedule.law == KNOWN_UNIFORM ? 2
                     : schedule.law == KNOWN_CYCLE   ? spread_whole(random, 2, KNOWN_MOST_STEPS)
                                                     : spread_whole(random, 2, 4);
    double ratio = spread(random, 1.2, 20);
    size_t longest = spread_whole(random, 10, 1000);
    for (size_t j = 0; j < schedule.count; j++) {
        schedule.steps[j] = j == 0 ? 1 : j == 1 ? ratio : spread(random, 1, ratio);
        schedule.weights[j] = schedule.law == KNOWN_LONG_CYCLE ? (double)between(random, 1, longest)
                                                               : spread(random, 0.02, 1);
    }
    if (schedule.law == KNOWN_RING) {
        schedule.p = coin(random, 0.3) ? spread(random, 0.005, 0.2) : gsl_ran_flat(random, 0.2, 1);
    } else if (schedule.law == KNOWN_MATRIX) {
        draw_transitions(random, &schedule);
    }
    return schedule_scaled(&schedule, peak / gsl_stats_max(schedule.steps, 1, schedule.count));
}

known_schedule draw_burst(gsl_rng *random, const double *variances, size_t count)
{
    size_t calm = spread_whole(random, 1, 3);
    known_schedule schedule = {.law = coin(random, 0.7) ? KNOWN_CYCLE : KNOWN_MATRIX,
                               .count = calm + 1};
    for (size_t j = 0; j < calm; j++) {
        schedule.steps[j] = spread(random, 0.95, 1.05) / variances[0];
    }
    /* The least long step with (eta v - 1) (1 - v / variances[0])^calm = 1 on some axis. */
    schedule.steps[calm] = 100 / variances[0];
    for (size_t i = 1; i < count; i++) {
        double left = pow(fabs(1 - variances[i] / variances[0]), (double)calm);
        schedule.steps[calm] = fmin(schedule.steps[calm], (1 + 1 / left) / variances[i]);
    }
    /* As a chain it is the same cycle, but lingers in the first state. */
    for (size_t j = 0; j <= calm; j++) {
        schedule.transitions[j * schedule.count + (j + 1) % schedule.count] = 1;
    }
    schedule.transitions[0] = spread(random, 0.02, 0.5);
    schedule.transitions[1] -= schedule.transitions[0];
    return schedule;
}

static double draw_momentum(gsl_rng *random)
{
    return coin(random, 0.3) ? 0.9 : 1 - spread(random, 0.01, 0.9);
}

void draw_optimizer(gsl_rng *random, known_problem *known)
{
    if (!known->has_optimizer) {
        return;
    }
    known_schedule *schedule = &known->schedule;
    known_optimizer *sgd = &known->sgd;
    double beta = coin(random, 0.9) ? draw_momentum(random) : 0;
    bool is_list = schedule->law != KNOWN_CONSTANT && schedule->law != KNOWN_UNIFORM;
    sgd->varies = beta > 0 && is_list && coin(random, 0.25);
    for (size_t j = 0; j < schedule->count; j++) {
        sgd->momenta[j] = sgd->varies ? draw_momentum(random) : beta;
    }
    sgd->nesterov = beta > 0 && coin(random, 0.35);
    sgd->mse = coin(random, 0.3);
    if (coin(random, beta > 0 ? 0.35 : sgd->mse ? 0.7 : 1)) {
        sgd->decay = spread(random, 1e-4, 1) / gsl_stats_max(schedule->steps, 1, schedule->count);
    }
    *schedule = schedule_scaled(schedule, (1 - beta) / (sgd->mse ? 2 : 1));
}

size_t draw_even_order(gsl_rng *random, const known_problem *known)
{
    size_t states = schedule_states(&known->schedule);
    size_t variables = known->has_optimizer ? 2 * known->d : known->d;
    size_t s = 0;
    while (s < LARGEST_ORDER && states * monomial_count(variables, s + 2) <= LARGEST_OPERATOR) {
        s += 2;
    }
    /* The solver knows lambda(2) exactly, so that order tests the least. */
    return s <= 2 ? s : coin(random, 0.1) ? 2 : 2 * between(random, 2, s / 2);
}

static double even_log_rate(const void *moments, const known_schedule *schedule)
{
    return even_moments_log_rate(moments, schedule);
}

bool scale_to_even_order(known_problem *known, size_t s)
{
    if (s == 0) {
        return false;
    }
    even_moments *moments = even_moments_new(known, s);
    bool found = schedule_scale_to_root(&known->schedule, even_log_rate, moments);
    even_moments_free(moments);
    known->alpha = (double)s;
    return found;
}

/* Takes over the generator. */
static known_problem draw_from(const family *families, size_t count, gsl_rng *random,
                               unsigned long seed)
{
    const family *chosen = families;
    double u = gsl_rng_uniform(random);
    for (; chosen + 1 < families + count && u >= chosen->share; chosen++) {
        u -= chosen->share;
    }
    bool hard = coin(random, chosen->hard_share);
    for (;;) {
        known_problem known = {.seed = seed, .hard = hard, .alpha = NAN, .rho = NAN};
        known.has_optimizer = families == momentum_families;
        known.b = spread_whole(random, 1, 1000);
        if (chosen->draw(random, &known)) {
            gsl_rng_free(random);
            return known;
        }
        known_free(&known);
    }
}

static gsl_rng *seeded(const gsl_rng_type *type, unsigned long seed)
{
    gsl_rng *random = gsl_rng_alloc(type);
    gsl_rng_set(random, seed + 1); /* GSL takes 0 for another seed */
    return random;
}

known_problem known_draw(unsigned long seed)
{
    return draw_from(plain_families, sizeof plain_families / sizeof(family),
                     seeded(gsl_rng_mt19937, seed), seed);
}

/* Another generator, so that the two problems of a seed share nothing. */
known_problem known_draw_momentum(unsigned long seed)
{
    return draw_from(momentum_families, sizeof momentum_families / sizeof(family),
                     seeded(gsl_rng_ranlxd2, seed), seed);
}

void known_free(known_problem *known)
{
    free(known->cells);
    known->cells = NULL;
}
