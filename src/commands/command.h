/* A command turns one problem into a document. Given many problems, it makes a row of each. */
#ifndef ALPHACALC_COMMANDS_COMMAND_H
#define ALPHACALC_COMMANDS_COMMAND_H

#include "commands/grid.h"
#include "core/numeric.h"
#include "core/record.h"

typedef struct command command;

/* How the answer is shown. */
typedef struct {
    const char *pivot;  /* or NULL */
    const char **shown; /* the names in --show */
    size_t shown_count;
    int digits;           /* 0 without --round */
    double width, height; /* of --size */
    bool is_csv;
    bool pivots_table;
    bool draws_rows;   /* the figure is made from them */
    bool needs_figure; /* so that it is a fault if there is none */
} presentation;

/* One call of a command. It does not change while rows are worked on. */
typedef struct {
    const command *kind;
    /* As given, so its options may not fit together. It holds any message. */
    alphacalc_problem *problem;
    presentation view;
    option_grid grid;
    const char **label_keys; /* of the columns of --cases that are kept; NULL for another */
    size_t label_count;
    int digits;                /* 0 without --digits */
    bool given[OPTION_COUNT];  /* set by the caller, not read from a file */
    bool varied[OPTION_COUNT]; /* an axis of --vary, or a column of --cases */
    bool wants_figure;
    bool has_rows;
    bool repeats_plain_output; /* --cases is an earlier answer that had no need of brackets */

    /* Found by a look at some of the rows before the work. */
    bool shows_means;          /* to people */
    alphacalc_problem *sample; /* the one that uses the most options, or NULL */
    interval mean_ratios;      /* of mean_ratio() */

    /* Set by the command's `begin`. */
    option_id sought;            /* the option that it finds a value of, or OPTION_COUNT */
    bool finds_eta;              /* so the default stepsize may move between rows */
    size_t own_rows;             /* of `own_row` */
    const char *const *headline; /* the keys of a row's main results, then NULL */
    axis orders;                 /* of --s, if it makes several rows of each problem */
    void *state;                 /* in the memory of the document that `begin` got */
} request;

/* One problem, while it is answered. */
typedef struct question {
    const request *job;
    alphacalc_problem *problem;
    document *doc;
    /* Otherwise the problem is faulty or only a probe, and its row has every column but no result.
     */
    bool computes;
    alphacalc_status status; /* the worst failure so far, or OK */
    const char *message;     /* its cause */
    bool has_found;          /* a value of the option that is sought, which the problem holds */
    double deadline;         /* as in call_context */

    /* For a row: what sets it apart, and where it comes from. */
    const assignment *changes;
    size_t change_count;
    size_t index, line; /* `line` is that of --cases, or 0 */
    const char *const *labels;
    struct question *earlier; /* the rows that it is compared with, as a list */
} question;

struct command {
    alphacalc_command about;
    bool takes[OPTION_COUNT]; /* of GROUP_QUESTION; command_takes() has the rest */
    bool refuses_own_data;
    bool always_samples;   /* so --seed and --samples have a use under any method */
    bool has_own_accuracy; /* so the default --tol is not its */
    bool draws_itself;     /* its figure is of one problem, and not made from rows */
    bool keeps_unused;     /* it gets the problem as given, with options for other schedules */

    /* All but `answer` may be NULL. */
    /* Checks the command's own options. `doc` lasts as long as the request. */
    alphacalc_status (*begin)(request *job, document *doc);
    /* Supplies what the answer does not depend on, so that the problem can be validated. */
    void (*complete)(const request *job, alphacalc_problem *problem);
    /* For each row in turn: the rows to compare it with, or NULL. It is answered once for each of
     * them, which is then posed, and first in its list. */
    question *(*earlier)(const question *row);
    /* Runs on any thread. */
    void (*answer)(question *q);
    /* Problems of its own, when it is given none. Returns the count of `changes`. */
    size_t (*own_row)(size_t index, assignment changes[MOST_AXES]);
    /* After the last row. With `summarizes` its document is the answer, and no row is shown. */
    void (*finish)(question *q);
    bool summarizes;
    /* Frees what `begin` and the rows left in `state`. */
    void (*release)(request *job);
};

extern const command overview_command, solve_command, h_command, sweep_command, tune_command,
    regimes_command, check_command, bounds_command, tail_command, forecast_command;

/* NULL if there is none. */
const command *command_named(const char *name);
bool command_takes(const command *kind, option_id id);

/* Whether the option is given or varied. */
static inline bool request_has(const request *job, option_id id)
{
    return job->given[id] || job->varied[id];
}

/* Of a switch. */
static inline bool request_is_on(const request *job, option_id id)
{
    return job->problem->options[id].number != 0;
}

/* The values that an option runs through, from --vary or --s; or NULL. */
static inline const axis *request_axis(const request *job, option_id id)
{
    return id == OPTION_S && job->orders.count > 0 ? &job->orders
                                                   : option_grid_axis(&job->grid, id);
}

static inline bool request_has_list(const request *job)
{
    return request_has(job, OPTION_STEPS) || request_has(job, OPTION_STEPS_FILE);
}

static inline bool request_has_own_data(const request *job)
{
    return request_has(job, OPTION_SPECTRUM) || request_has(job, OPTION_SPECTRUM_FILE) ||
           request_has(job, OPTION_DATA) || request_has(job, OPTION_DATA_FILE);
}

/* OK if the command has the option; else BAD_INPUT, which says what it is. */
alphacalc_status request_require(const request *job, option_id id);

/* For a command that `draws_itself`: many rows get no figure, and BAD_INPUT if one is asked for. */
alphacalc_status request_draw_one(request *job);

/* Bad input outranks any other failure, and each outranks an answer. */
alphacalc_status worse_status(alphacalc_status first, alphacalc_status second);

/* Records `status` if it is a failure, with the message of `source` after `about`, which may be
 * NULL. A question that does not go on has its cause already. Returns whether it is no failure. */
bool question_accept(question *q, const alphacalc_problem *source, alphacalc_status status,
                     const char *about);

/* Of a call for something that the answer can do without. Only a lack of memory is then a failure.
 * Returns whether it is OK. */
static inline bool question_try(const question *q, alphacalc_status status)
{
    q->doc->out_of_memory |= status == ALPHACALC_NO_MEMORY;
    return status == ALPHACALC_OK;
}

/* alphacalc_copy(), whose failure is the question's. */
static inline alphacalc_problem *question_copy(const question *q, const alphacalc_problem *problem)
{
    alphacalc_problem *copy = alphacalc_copy(problem);
    q->doc->out_of_memory |= !copy;
    return copy;
}

/* What the row sets an option to, or NULL. */
const assignment *question_change(const question *q, option_id id);

/* Whether there is any point in computing more. */
static inline bool question_goes_on(const question *q)
{
    return q->computes && (q->status == ALPHACALC_OK || q->status == ALPHACALC_INACCURATE);
}

/* Comes before each call on `problem` that may sample. It gets one of `parts` shares of the time
 * that is left, and nothing is known of its result yet. */
void question_allot(const question *q, alphacalc_problem *problem, size_t parts);

/* The result of a call, or after INACCURATE what is `known` of it. */
cell result_cell(cell_kind kind, alphacalc_problem *problem, alphacalc_status status,
                 alphacalc_estimate result, interval known);

#endif
