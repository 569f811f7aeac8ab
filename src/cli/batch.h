/* Works through many problems on all cores, in order and in constant memory. */
#ifndef ALPHACALC_CLI_BATCH_H
#define ALPHACALC_CLI_BATCH_H

#include "cli/commands/commands.h"

/* One problem of many, while it is worked on. */
typedef struct {
    size_t index;
    size_t line; /* of --cases, or 0 */
    alphacalc_problem *problem;
    const char *const *values; /* the options, with the row's cells in place */
    alphacalc_status status;   /* OK if the problem is valid, until the work fails */
    const char *message;       /* the cause, if `status` is a failure */
} batch_item;

typedef struct batch batch;
struct batch {
    request *job;
    /* The problems come from a file, or else there are `count`, which `vary` makes from a copy of
     * the job's. It may replace the problem. */
    case_file *cases;
    size_t count;
    alphacalc_status (*vary)(const batch *self, size_t index, alphacalc_problem **problem);
    bool keeps_unused; /* options for other schedules stay in the problem, which is not validated */
    /* Runs on any thread. What it writes to `out` reaches standard output in order. */
    void (*work)(const batch *self, batch_item *item, FILE *out);
    void *context;
};

/* Opens --cases. *columns gets the options that it has columns for. */
exit_code batch_open_cases(batch *self, arg_set *columns);

/* Makes problem number `index` of those that `vary` gives. The caller frees it. */
alphacalc_status batch_problem(const batch *self, size_t index, alphacalc_problem **problem);

/* Reports each failed item, goes on, and returns the code of the worst. Closes the file. */
exit_code batch_run(batch *self);

#endif
