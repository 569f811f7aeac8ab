#include "particles/population.h"

#include "core/numeric.h"
#include "core/random.h"

#include "linalg/vector.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

enum { PILOT_MEMBERS = 96, PILOT_ROUNDS = 3, PILOT_GENERATIONS = 5 };

#define LEAST_SHARE 0.01

typedef struct {
    const double *direction;
    position place;
    size_t favourite; /* a row of the table */
    double lineage;   /* the log growth of its ancestors, above the mean, fading with age */
} member;

typedef struct {
    const habitat *home;
    mover step; /* with the guide of this age */
    size_t age, size;
    random_stream stream;
    member *members, *offspring;
    double *weights; /* of the offspring */
    double *room[2]; /* for the directions of the offspring, and of the members */
    double *normals; /* member i reads from i * stride on */
    size_t stride;
    double *scratch, *numbers;
} population;

typedef struct {
    double log_mean, log_growth, crowding;
} generation;

static void population_free(population *group)
{
    free(group->members);
    free(group->offspring);
    free(group->numbers);
}

static void take_guide(population *group)
{
    const habitat *home = group->home;
    const features *rows = home->step.rows;
    mover *step = &group->step;
    *step = home->step;
    step->guide = home->guides + group->age % home->period * rows->dimension;
    for (size_t i = 0; i < rows->dimension; i++) {
        step->noise += step->guide[i] * rows->spectrum[i];
        step->noise_squares += square(step->guide[i] * rows->spectrum[i]);
    }
}

/* Scales x to length 1, and returns the length that it had. */
static double normalize(const mover *step, double *x)
{
    double length = sqrt(weighted_square(step->guide, x, step->rows->dimension));
    rescale(x, 1 / length, step->rows->dimension);
    return length;
}

/* Every member has some of every axis: the table may have subspaces that never mix. */
static member first_member(population *group, size_t index, double *x)
{
    member first = {.direction = x,
                    .place = itinerary_start(&group->home->route, &group->stream.generator)};
    const mover *step = &group->step;
    size_t d = step->rows->dimension;
    start_kind start = group->home->start;
    double blur = start == START_BULK || index % 4 == 3 ? 1 : 0.1 / (1 + step->s);
    if (start == START_SLOW) {
        blur = 0.1 * step->deviation[d - 1] / sqrt((double)d);
    }
    for (size_t i = 0; i < d; i++) {
        x[i] = blur *
               step->deviation[start == START_BULK && i < step->rows->middle ? step->rows->middle
                                                                             : i] *
               gsl_ran_gaussian_ziggurat(&group->stream.generator, 1);
    }
    if (start == START_SLOW) {
        x[d - 1] += 1;
    } else if (start != START_BULK && step->batches) {
        first.favourite = batch_law_seed(step->batches, index / 4, x);
    } else if (start != START_BULK) {
        x[0] += 1;
    }
    normalize(step, x);
    return first;
}

/* Members need the right law each, not independence: errors come from whole populations. So
 * neighbours share most of their normals, on different axes, which saves drawing them. */
static bool population_init(population *group, const habitat *home, size_t size, uint64_t seed,
                            uint64_t index)
{
    size_t d = home->step.rows->dimension;
    *group = (population){.home = home, .size = size, .stride = d < 6 ? d : 6 + d / 16};
    group->members = calloc(size, sizeof *group->members);
    group->offspring = calloc(size, sizeof *group->offspring);
    group->numbers = calloc(size * (1 + 2 * d + group->stride) + 2 * d, sizeof *group->numbers);
    if (!group->members || !group->offspring || !group->numbers) {
        population_free(group);
        return false;
    }
    group->weights = group->numbers;
    group->room[0] = group->weights + size;
    group->room[1] = group->room[0] + size * d;
    group->scratch = group->room[1] + size * d;
    group->normals = group->scratch + d;
    take_guide(group);
    random_start(&group->stream, seed, index);
    for (size_t i = 0; i < size; i++) {
        group->members[i] = first_member(group, i, group->room[1] + i * d);
    }
    return true;
}

static void draw_normals(population *group)
{
    const features *rows = group->home->step.rows;
    size_t count = rows->count > 0 ? 0 : (group->size - 1) * group->stride + rows->dimension;
    for (size_t i = 0; i < count; i++) {
        group->normals[i] = gsl_ran_gaussian_ziggurat(&group->stream.generator, 1);
    }
}

/* Moves member i, and sets its offspring's direction and log weight. Returns the log growth. */
static double beget(population *group, size_t i, leg next, move *made)
{
    const mover *step = &group->step;
    gsl_rng *generator = &group->stream.generator;
    size_t d = step->rows->dimension;
    const double *x = group->members[i].direction;
    double *moved = group->room[0] + i * d;
    double log_growth = 0;
    if (group->home->period > 1) {
        x = memcpy(group->scratch, x, d * sizeof *x);
        log_growth = log(normalize(step, group->scratch));
    }
    group->offspring[i].favourite = group->members[i].favourite;
    *made = step->rows->count > 0
                ? table_move(step, generator, next.node, next.eta, x, moved,
                             &group->offspring[i].favourite)
                : gaussian_move(step, generator, group->normals + i * group->stride, next.eta, x,
                                moved);
    /* A step that lands on the optimum does so only to within the rounding of the stepsize. */
    if (made->stretch < square(ROUNDOFF)) {
        made->stretch = square(ROUNDOFF);
        memcpy(moved, x, d * sizeof *x);
    } else {
        rescale(moved, 1 / sqrt(made->stretch), d);
    }
    log_growth += log(made->stretch) / 2;
    group->offspring[i].direction = moved;
    group->weights[i] = step->s * log_growth + made->log_ratio + next.log_ratio;
    return log_growth;
}

/* Turns log weights into shares, and returns the log of the mean weight. */
static double weigh(population *group)
{
    double top = -INFINITY;
    for (size_t i = 0; i < group->size; i++) {
        top = larger(top, group->weights[i]);
    }
    double total = 0;
    for (size_t i = 0; i < group->size; i++) {
        total += group->weights[i] = exp(group->weights[i] - top);
    }
    rescale(group->weights, 1 / total, group->size);
    return top + log(total / (double)group->size);
}

/* Systematic resampling, which leaves level weights alone. */
static void resample(population *group)
{
    double offset = gsl_rng_uniform_pos(&group->stream.generator);
    double reached = group->weights[0];
    for (size_t i = 0, k = 0; i < group->size; i++) {
        while (reached * (double)group->size < (double)i + offset && k + 1 < group->size) {
            reached += group->weights[++k];
        }
        group->members[i] = group->offspring[k];
    }
    double *used = group->room[0];
    group->room[0] = group->room[1];
    group->room[1] = used;
}

/* The derivative of the log mean weight by s is the weighted mean of the log growth along whole
 * lineages. `memory` < 1 fades the distant past, which adds noise and little else. */
static generation advance(population *group, double memory)
{
    double inherited = 0;
    group->age++;
    take_guide(group);
    draw_normals(group);
    for (size_t i = 0; i < group->size; i++) {
        member *child = &group->offspring[i];
        *child = group->members[i];
        leg next = itinerary_next(&group->home->route, &group->stream.generator, &child->place);
        move made;
        inherited += child->lineage *= memory;
        child->lineage += beget(group, i, next, &made);
    }
    generation result = {.log_mean = weigh(group)};
    double mean = 0;
    for (size_t i = 0; i < group->size; i++) {
        mean += group->weights[i] * group->offspring[i].lineage;
    }
    for (size_t i = 0; i < group->size; i++) {
        group->offspring[i].lineage -= mean;
    }
    result.log_growth = mean - inherited / (double)group->size;
    result.crowding = log((double)group->size * dot(group->weights, group->weights, group->size));
    resample(group);
    return result;
}

static census follow(population *group, size_t generations, double memory)
{
    census mean = {0};
    for (size_t k = 0; k < generations; k++) {
        generation next = advance(group, memory);
        mean.value +=
            (group->home->step.s > 0 ? next.log_mean : next.log_growth) / (double)generations;
        mean.slope += next.log_growth / (double)generations;
        mean.crowding += next.crowding / (double)generations;
    }
    return mean;
}

bool population_follow(const habitat *home, const lifespan *span, uint64_t seed, uint64_t index,
                       census *result)
{
    population group;
    if (!population_init(&group, home, span->members, seed, index)) {
        return false;
    }
    double memory = 1 - 2 / (double)(span->warm_up + span->probe);
    follow(&group, span->warm_up, memory);
    census probe = follow(&group, span->probe, memory);
    *result = follow(&group, span->measured, memory);
    result->drift = span->probe > 0 ? result->value - probe.value : 0;
    for (size_t i = 0; home->step.batches && i < group.size; i++) {
        result->alignment += batch_law_alignment(home->step.batches, group.members[i].direction) /
                             (double)group.size;
    }
    population_free(&group);
    return true;
}

/* ---- The habitat ---- */

/* Makes the odds of each way sum to the same over the pilot's batches, as they would on average.
 * Otherwise the luck of so small a sample would pass for a tilt. */
static void calibrate_odds(move *made, size_t count, const double share[WAYS])
{
    double sums[WAYS] = {0};
    for (size_t i = 0; i < count; i++) {
        add_multiple(sums, 1 / dot(made[i].odds, share, WAYS), made[i].odds, WAYS);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t way = 0; way < WAYS; way++) {
            made[i].odds[way] /= larger(sums[way], 1);
        }
    }
}

/* The mixture that makes the weighted batches likeliest, by expectation-maximization. Every way
 * keeps a share in case the pilot has missed its use, but a wasted batch is noise: so that share
 * is small beside the noise of the steps themselves. */
static void fit_shares(const population *pilot, const move *made, double share[WAYS])
{
    double activity = 0;
    for (size_t i = 0; i < pilot->size; i++) {
        activity += pilot->weights[i] * pilot->home->step.s * fabs(log(made[i].stretch));
    }
    for (int round = 0; round < 100; round++) {
        double credit[WAYS] = {0};
        for (size_t i = 0; i < pilot->size; i++) {
            add_multiple(credit, pilot->weights[i] / dot(made[i].odds, share, WAYS), made[i].odds,
                         WAYS);
        }
        double total = 0;
        for (size_t way = 0; way < WAYS; way++) {
            double least = LEAST_SHARE * (way <= REPEAT ? 1 : clamp(activity / 4, 1e-6, 1));
            total += share[way] = larger(share[way] * credit[way], least);
        }
        rescale(share, 1 / total, WAYS);
    }
}

/* Tries one step of the node's size on every member, drawing batches in all ways alike. Returns
 * the log of the mean weight, and moves the node's shares by `gain` towards the best ones. */
static double try_node(habitat *home, population *pilot, size_t node, double gain)
{
    double fitted[WAYS];
    double before[WAYS];
    double *share = home->step.batches ? batch_law_shares(home->step.batches, node) : NULL;
    for (size_t way = 0; share && way < WAYS; way++) {
        before[way] = share[way];
        fitted[way] = share[way] = 1. / WAYS;
    }
    move made[PILOT_MEMBERS];
    draw_normals(pilot);
    for (size_t i = 0; i < PILOT_MEMBERS; i++) {
        beget(pilot, i, (leg){home->route.node[node], 0, node}, &made[i]);
    }
    double log_h = weigh(pilot);
    if (share) {
        calibrate_odds(made, PILOT_MEMBERS, share);
        fit_shares(pilot, made, fitted);
        for (size_t way = 0; way < WAYS; way++) {
            share[way] = before[way] + gain * (fitted[way] - before[way]);
        }
    }
    return log_h;
}

static bool run_pilot(habitat *home, uint64_t seed)
{
    population pilot;
    if (!population_init(&pilot, home, PILOT_MEMBERS, seed, UINT64_MAX)) {
        return false;
    }
    double log_h[MOST_NODES] = {0};
    bool fits = true;
    for (int round = 0; round <= PILOT_ROUNDS && fits; round++) {
        for (int k = 0; round > 0 && k < PILOT_GENERATIONS; k++) {
            advance(&pilot, 0);
        }
        double gain = 1 / larger(round, 1);
        /* The same draws at every node keep the differences between them smooth. */
        random_stream mark = pilot.stream;
        for (size_t node = 0; node < home->route.nodes; node++) {
            pilot.stream = mark;
            log_h[node] += gain * (try_node(home, &pilot, node, gain) - log_h[node]);
        }
        fits = itinerary_favour(&home->route, log_h);
    }
    population_free(&pilot);
    return fits;
}

bool habitat_init(habitat *home, const setting *run, double s, start_kind start, uint64_t seed)
{
    const features *rows = run->features;
    *home =
        (habitat){.step = {.rows = rows, .b = run->b, .s = s, .aligned = start == START_ALIGNED},
                  .start = start};
    mover *step = &home->step;
    step->deviation = malloc(rows->dimension * sizeof *step->deviation);
    if (!step->deviation || !itinerary_init(&home->route, &run->plan, rows->unit)) {
        return false;
    }
    for (size_t i = 0; i < rows->dimension; i++) {
        step->deviation[i] = sqrt(rows->spectrum[i]);
    }
    home->guides = guides_new(run, &home->route, s, start, &home->period);
    if (!home->guides) {
        return false;
    }
    if (s > 0 && rows->count > 0) {
        step->batches = batch_law_new(rows, run->b, s, home->route.node, home->route.nodes);
        if (!step->batches) {
            return false;
        }
    }
    return s == 0 || (!step->batches && home->route.states == 0) || run_pilot(home, seed);
}

void habitat_free(habitat *home)
{
    free(home->step.deviation);
    free(home->guides);
    batch_law_free(home->step.batches);
    itinerary_free(&home->route);
}
