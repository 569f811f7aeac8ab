#include "schedule/schedule.h"

#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    double x = *(const double *)left;
    double y = *(const double *)right;
    return (x > y) - (x < y);
}

size_t schedule_levels(const schedule *plan, double *levels, size_t capacity)
{
    size_t distinct = 0;
    for (size_t state = 0; state < plan->states && distinct <= capacity && capacity > 0;) {
        size_t count = distinct;
        for (; state < plan->states && count - distinct < capacity; state++) {
            levels[count] = schedule_step(plan, state);
            count += schedule_uses(plan, state);
        }
        qsort(levels, count, sizeof *levels, compare_doubles);
        distinct = 0;
        for (size_t i = 0; i < count; i++) {
            if (distinct == 0 || levels[i] != levels[distinct - 1]) {
                levels[distinct++] = levels[i];
            }
        }
    }
    return distinct <= capacity ? distinct : 0;
}

size_t schedule_level_of(const schedule *plan, size_t state, const double *levels, size_t count)
{
    double eta = schedule_step(plan, state);
    const double *found = bsearch(&eta, levels, count, sizeof eta, compare_doubles);
    return (size_t)(found - levels);
}

void schedule_free(schedule *plan)
{
    chain_free(&plan->moves);
    free(plan->storage);
    plan->storage = NULL;
}
