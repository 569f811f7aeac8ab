/* The inside of the public handle. */
#ifndef ALPHACALC_PROBLEM_PROBLEM_H
#define ALPHACALC_PROBLEM_PROBLEM_H

#include "core/decimal.h"
#include "problem/setting.h"

#include <stdatomic.h>

/* A list, a matrix or the digits of one number. Never changed once made, so copies share it. */
typedef struct {
    atomic_size_t owners;
    size_t rows, columns;
    const char **decimals; /* each entry as it was typed; NULL if given as doubles */
    double values[];
} number_array;

typedef struct {
    bool given;
    double number;       /* FORM_NUMBER, or the position of a word */
    number_array *array; /* lists and matrices; for a number, only if it was typed */
} option_value;

typedef struct claim_case claim_case;

struct alphacalc_problem {
    option_value options[OPTION_COUNT];
    uint64_t seed;
    features *features; /* prepared on first use */
    void (*report)(void *context, double fraction);
    void *report_context;

    /* What follows is derived from the options, and is not copied. */
    bool resolved;
    setting setting;
    claim_case *claims; /* indices already computed for alphacalc_check; one allocation */
    alphacalc_input input;
    char seed_text[24];
    char message[512];
};

static inline bool problem_has(const alphacalc_problem *problem, option_id id)
{
    return problem->options[id].given;
}

/* Records the message and returns `status`. */
__attribute__((format(printf, 3, 4))) alphacalc_status
problem_say(alphacalc_problem *problem, alphacalc_status status, const char *format, ...);

static inline alphacalc_status problem_no_memory(alphacalc_problem *problem)
{
    problem_say(problem, ALPHACALC_NO_MEMORY, "out of memory");
    return ALPHACALC_NO_MEMORY;
}

/* Only from the thread that called the library. */
void problem_progress(const alphacalc_problem *problem, double fraction);

/* With one owner and room for `text_size` bytes of decimals. NULL if memory runs out. */
number_array *number_array_new(size_t rows, size_t columns, size_t text_size);

/* Setters for values that are known to be acceptable. */
void problem_put(alphacalc_problem *problem, option_id id, double number);
void problem_unset(alphacalc_problem *problem, option_id id);

/* Takes over `value.array`. */
void problem_store(alphacalc_problem *problem, option_id id, option_value value);

/* Entry `index` of a given option (0 for a number) as an exact decimal, such as "-1.5e-3": what
 * was typed, or else the shortest that rounds to the double, written to `buffer`. */
const char *problem_decimal(const alphacalc_problem *problem, option_id id, size_t index,
                            char buffer[DECIMAL_SIZE]);

#endif
