/* The inside of the public handle. */
#ifndef ALPHACALC_PROBLEM_PROBLEM_H
#define ALPHACALC_PROBLEM_PROBLEM_H

#include "model/model.h"

typedef struct claim_case claim_case;

struct alphacalc_problem {
    option_value options[OPTION_COUNT];
    uint64_t seed;
    features *features; /* prepared on first use */

    /* What follows is derived from the options, and is not copied, but for `caller`. */
    bool resolved;
    setting setting;
    claim_case *claims; /* indices already computed for alphacalc_check; one allocation */
    alphacalc_input input;
    char seed_text[24];
    call_context caller;
};

static inline bool problem_has(const alphacalc_problem *problem, option_id id)
{
    return problem->options[id].given;
}

/* Records the message and returns `status`. */
#define problem_say(problem, ...) context_say(&(problem)->caller, __VA_ARGS__)

static inline alphacalc_status problem_no_memory(alphacalc_problem *problem)
{
    return context_no_memory(&problem->caller);
}

/* With one owner and room for `text_size` bytes of decimals. NULL if memory runs out. */
number_array *number_array_new(size_t rows, size_t columns, size_t text_size);

/* alphacalc_set(), by id. For a file it only keeps the path. */
alphacalc_status problem_set(alphacalc_problem *problem, option_id id, const char *text);

/* Setters for values that are known to be acceptable. */
void problem_put(alphacalc_problem *problem, option_id id, double number);
void problem_unset(alphacalc_problem *problem, option_id id);

/* Replaces eta by one that suits the range, so that the other options can be checked. */
void problem_put_any_eta(alphacalc_problem *problem);

/* Frees a private copy, which can be NULL, and passes its message on. Returns `status`. */
alphacalc_status problem_close_copy(alphacalc_problem *problem, alphacalc_problem *copy,
                                    alphacalc_status status);

/* Takes over `value.array`. */
void problem_store(alphacalc_problem *problem, option_id id, option_value value);

/* alphacalc_get(), by id. */
const alphacalc_input *problem_input(alphacalc_problem *problem, option_id id);

/* It depends only on the options, which need not be valid. */
const model *problem_model(const alphacalc_problem *problem);

/* False for an option that only other schedules use. */
bool schedule_takes(schedule_kind kind, option_id id);

/* The problem's setting, which it owns and keeps until an option changes. */
alphacalc_status setting_of(alphacalc_problem *problem, const setting **result);

/* The same, or the refusal of a model that lacks the ability. */
alphacalc_status setting_for(alphacalc_problem *problem, ability wanted, const setting **result);

/* Builds `plan` from the members above it, and a list's `eta`. */
alphacalc_status setting_build_schedule(setting *run);

#endif
