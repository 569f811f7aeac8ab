/* The life of a problem, and the storage of its options. */
#include "problem/problem.h"

#include "features/features.h"

#include <stdlib.h>
#include <string.h>

const char *alphacalc_version(void)
{
    return ALPHACALC_VERSION;
}

const char *alphacalc_status_name(alphacalc_status status)
{
    switch (status) {
    case ALPHACALC_OK:
        return "ok";
    case ALPHACALC_UNSTABLE:
        return "unstable";
    case ALPHACALC_BORDERLINE:
        return "borderline";
    case ALPHACALC_ABOVE_LIMIT:
        return "above_limit";
    case ALPHACALC_LIGHT:
        return "light";
    case ALPHACALC_NONE:
        return "none";
    case ALPHACALC_REFUTED:
        return "refuted";
    case ALPHACALC_BAD_INPUT:
        return "bad_input";
    case ALPHACALC_INACCURATE:
        return "inaccurate";
    case ALPHACALC_NO_MEMORY:
        return "no_memory";
    }
    return "unknown";
}

number_array *number_array_new(size_t rows, size_t columns, size_t text_size)
{
    size_t count = rows * columns;
    size_t decimals_size = text_size ? count * sizeof(char *) + text_size : 0;
    number_array *array = malloc(sizeof *array + count * sizeof(double) + decimals_size);
    if (array) {
        atomic_init(&array->owners, 1);
        array->rows = rows;
        array->columns = columns;
        array->decimals = text_size ? (const char **)(void *)(array->values + count) : NULL;
    }
    return array;
}

static void number_array_release(number_array *array)
{
    if (array && atomic_fetch_sub(&array->owners, 1) == 1) {
        free(array);
    }
}

alphacalc_problem *alphacalc_new(void)
{
    return calloc(1, sizeof(alphacalc_problem));
}

alphacalc_problem *alphacalc_copy(const alphacalc_problem *problem)
{
    alphacalc_problem *copy = alphacalc_new();
    if (!copy) {
        return NULL;
    }
    memcpy(copy, problem, offsetof(alphacalc_problem, resolved));
    copy->caller = problem->caller;
    copy->caller.message[0] = '\0';
    features_share(copy->features);
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (copy->options[id].array) {
            atomic_fetch_add(&copy->options[id].array->owners, 1);
        }
    }
    return copy;
}

static void forget_derived(alphacalc_problem *problem)
{
    if (problem->resolved) {
        schedule_free(&problem->setting.plan);
        problem->resolved = false;
    }
    free(problem->claims);
    problem->claims = NULL;
}

void alphacalc_free(alphacalc_problem *problem)
{
    if (!problem) {
        return;
    }
    forget_derived(problem);
    features_release(problem->features);
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        number_array_release(problem->options[id].array);
    }
    free(problem);
}

void problem_store(alphacalc_problem *problem, option_id id, option_value value)
{
    forget_derived(problem);
    if (id == OPTION_SPECTRUM || id == OPTION_DATA || id == OPTION_STANDARDIZE ||
        id == OPTION_INTERCEPT) {
        features_release(problem->features);
        problem->features = NULL;
    }
    number_array_release(problem->options[id].array);
    problem->options[id] = value;
}

void problem_put(alphacalc_problem *problem, option_id id, double number)
{
    problem_store(problem, id, (option_value){.given = true, .number = number});
}

void problem_unset(alphacalc_problem *problem, option_id id)
{
    if (problem_has(problem, id)) {
        problem_store(problem, id, (option_value){0});
    }
}

void problem_put_any_eta(alphacalc_problem *problem)
{
    problem_unset(problem, OPTION_ETA);
    if (problem->options[OPTION_RANGE].number > 0) {
        problem_put(problem, OPTION_ETA, 2 * problem->options[OPTION_RANGE].number);
    }
}

alphacalc_status problem_close_copy(alphacalc_problem *problem, alphacalc_problem *copy,
                                    alphacalc_status status)
{
    if (copy) {
        problem_say(problem, status, "%s", copy->caller.message);
        problem->caller.known = copy->caller.known;
    }
    alphacalc_free(copy);
    return status;
}

const char *alphacalc_message(const alphacalc_problem *problem)
{
    return problem->caller.message;
}

void alphacalc_on_progress(alphacalc_problem *problem, void (*report)(void *user, double fraction),
                           void *user)
{
    problem->caller.report = report;
    problem->caller.user = user;
}
