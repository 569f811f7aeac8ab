#include "commands/check_grid.h"

#include "core/numeric.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    double levels, p; /* p also serves the two-state chain beside another schedule; 0 for none */
} grid_schedule;

typedef struct {
    grid_schedule schedule;
    double d, b, eta, range;
    double stride; /* of a walk on the same stepsizes; 0 for none */
} grid_case;

/* Settings that show why a hypothesis is needed. */
static const grid_case counterexamples[] = {
    {{"iid", 2, 0}, 1, 2, 1.978, 0.099, 0},
    {{"cyclic", 2, 0}, 5, 32, 1.5, 0.375, 0},
    {{"cyclic", 2, 0}, 15, 12, 0.509, 0.024, 0},
};

static const grid_schedule schedules[] = {
    {"markov", 2, 0.3}, {"markov", 2, 0.8}, {"cyclic", 2, 0.1}, {"cyclic", 3, 0},
    {"iid", 2, 0.5},    {"iid", 4, 0},      {"markov", 3, 0.6}, {"constant", 2, 1},
};
/* Pairs of d and b. Those with d <= b are fewer, as each needs a Monte Carlo norm bound. */
#define BEYOND(b)                                                                                  \
    {(b) + 1, b}, {(b) + 3, b}, {2 * (b) + 3, b}, {5 * (b) + 3, b}, {30 * (b), b},                 \
    {                                                                                              \
        1000 * (b), b                                                                              \
    }
static const double sizes[][2] = {
    {1, 1},    {1, 2},    {1, 32},    {1, 4096},  {2, 2},      {2, 12},
    {2, 1e6},  {3, 256},  {5, 32},    {5, 1000},  {10, 32},    BEYOND(1),
    BEYOND(2), BEYOND(4), BEYOND(12), BEYOND(32), BEYOND(256), BEYOND(4096),
};
/* As multiples of the constant stepsize at which the variance ends. */
static const double stepsizes[] = {0.03, 0.4, 0.7, 0.85, 0.95, 1.02, 1.2, 2};
/* As multiples of the stepsize. */
static const double ranges[] = {0.05, 0.25, 0.75};

/* A walk costs as much as a hundred other schedules, so one case in so many has a stride, which is
 * one of these multiples of the range. */
enum { CASES_PER_WALK = 59 };
static const double strides[] = {0.5, 1, 2};

size_t check_grid_size(void)
{
    return LENGTH(counterexamples) +
           LENGTH(schedules) * LENGTH(sizes) * LENGTH(stepsizes) * LENGTH(ranges);
}

/* Short decimals make a counterexample easy to type, and a proof quick. */
static double rounded(double value, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

static size_t take_digit(size_t *index, size_t base)
{
    size_t digit = *index % base;
    *index /= base;
    return digit;
}

static grid_case case_at(size_t index)
{
    if (index < LENGTH(counterexamples)) {
        return counterexamples[index];
    }
    index -= LENGTH(counterexamples);
    grid_case at;
    double stride =
        index % CASES_PER_WALK ? 0 : strides[index / CASES_PER_WALK / 2 % LENGTH(strides)];
    at.schedule = schedules[take_digit(&index, LENGTH(schedules))];
    double range = ranges[take_digit(&index, LENGTH(ranges))];
    double stepsize = stepsizes[take_digit(&index, LENGTH(stepsizes))];
    at.d = sizes[index][0];
    at.b = sizes[index][1];
    at.eta = rounded(stepsize * 2 * at.b / (at.d + at.b + 1), 3);
    at.range = rounded(range * at.eta, 2);
    at.stride = rounded(stride * at.range, 2);
    return at;
}

size_t check_grid_row(size_t index, assignment changes[MOST_AXES])
{
    static const option_id ids[] = {OPTION_D,      OPTION_B, OPTION_ETA,   OPTION_RANGE,
                                    OPTION_LEVELS, OPTION_P, OPTION_STRIDE};
    grid_case at = case_at(index);
    double values[] = {at.d, at.b, at.eta, at.range, at.schedule.levels, at.schedule.p, at.stride};
    size_t count = 0;
    changes[count++] = (assignment){.id = OPTION_SCHEDULE, .text = at.schedule.name};
    for (size_t i = 0; i < LENGTH(ids); i++) {
        if (values[i] > 0) {
            changes[count++] = (assignment){.id = ids[i], .number = values[i]};
        }
    }
    return count;
}
