/* --steps-file: a bare list of stepsizes, or the log of a training run. */
#include "io/read/cell.h"
#include "io/read/values.h"

#include <math.h>

enum { MOST_STEPS = 1000000 };

typedef struct {
    value_list steps;
    size_t clock; /* the column that counts steps or epochs, or NO_COLUMN */
    bool counts_epochs;
    buffer times; /* the clock at each stepsize; then how long each lasts */
} step_log;

/* ---- Finding the columns ---- */

/* Weights & Biases writes "<run> - <metric>". */
static const char *metric_of(const char *name)
{
    for (const char *dash = strstr(name, " - "); dash; dash = strstr(name, " - ")) {
        name = dash + 3;
    }
    return name;
}

static bool mentions_any(const char *name, const char *const *list)
{
    while (*list && !name_mentions(name, *list)) {
        list++;
    }
    return *list != NULL;
}

static bool is_named_rate(const input_table *table, size_t column)
{
    static const char *const rates[] = {
        "lr",        "lrs",       "learning rate",  "learningrate",  "stepsize",
        "stepsizes", "step size", "learning rates", "learning.rate", NULL};
    static const char *const twins[] = {"min", "max", "momentum", "weight decay", NULL};
    const char *metric = metric_of(table->names[column]);
    return mentions_any(metric, rates) && !mentions_any(metric, twins);
}

/* Names that mean a stepsize only when nothing else does: "eta" can be a time of arrival, and
 * TensorBoard calls every metric "Value". */
static bool is_named_value(const input_table *table, size_t column)
{
    static const char *const names[] = {"eta", "\u03b7", "value", "rate", NULL};
    return name_rank(table->names[column], names) != SIZE_MAX;
}

/* Best first. */
static const char *const clocks[] = {
    "trainer/global_step", "train/global_step", "global_step", "step",  "_step",  "steps",
    "iteration",           "iterations",        "iter",        "epoch", "epochs", NULL};

static size_t find_clock(const input_table *table, size_t rate_column)
{
    size_t clock = NO_COLUMN;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < table->width; i++) {
        size_t rank = name_rank(table->names[i], clocks);
        if (i != rate_column && rank < best) {
            clock = i;
            best = rank;
        }
    }
    return clock;
}

static bool ask_for_column(const input_table *table, column_test *candidates)
{
    table_fault(table, "choose the column of stepsizes with --steps-column, from ");
    table_say_columns(table, candidates);
    return false;
}

static bool choose_column(const input_table *table, const char *name, size_t *column)
{
    if (name) {
        *column = table_find(table, name, "--steps-column");
        return *column != NO_COLUMN;
    }
    size_t rates = table_count_columns(table, is_named_rate, column);
    if (rates > 0) {
        return rates == 1 || ask_for_column(table, is_named_rate);
    }
    if (table_count_columns(table, is_named_value, column) == 1) {
        return true;
    }
    size_t numeric = table_count_columns(table, table_is_numeric, column);
    if (table->width == 1 || (numeric == 1 && table->width == 2 && *column == 1)) {
        *column = table->width - 1;
        return true;
    }
    *column = NO_COLUMN;
    return (values_run_across(table) && find_clock(table, NO_COLUMN) == NO_COLUMN) ||
           ask_for_column(table, numeric ? table_is_numeric : NULL);
}

/* ---- Reading the rows ---- */

static bool take_time(step_log *log, input_table *table, size_t column, double step)
{
    double time;
    if (!table_number(table, log->clock, &time)) {
        return false;
    }
    if (isnan(time)) {
        return values_add(&log->steps, table, column, NAN);
    }
    size_t count = log->steps.count;
    double last = count ? ((double *)log->times.bytes)[count - 1] : -INFINITY;
    bool is_whole = time == floor(time);
    if (log->counts_epochs && (!is_whole || time == last)) {
        log->clock = NO_COLUMN; /* there are several rows to an epoch */
    } else if (!is_whole) {
        return table_cell_fault(table, log->clock, "%g is not a whole number of steps", time);
    } else if (time == last && step == values_array(&log->steps)[count - 1]) {
        return true;
    } else if (time <= last) {
        return table_cell_fault(table, log->clock,
                                "%.15g follows %.15g, as if the file held several runs; keep one "
                                "run, in order, or remove this column to take each row as one step",
                                time, last);
    }
    return values_add(&log->steps, table, column, step) &&
           (buffer_add(&log->times, &time, sizeof time) || table_no_memory(table));
}

static bool take_step(void *context, input_table *table, size_t column)
{
    step_log *log = context;
    double step;
    if (!table_number(table, column, &step)) {
        return false;
    }
    if (step < 0) {
        return table_cell_fault(table, column, "the stepsize %g is negative", step);
    }
    return log->clock == NO_COLUMN || isnan(step) ? values_add(&log->steps, table, column, step)
                                                  : take_time(log, table, column, step);
}

/* A stepsize lasts until the next is logged, and the last as long as the one before it. */
static bool set_durations(step_log *log, const input_table *table, alphacalc_problem *problem)
{
    size_t count = log->steps.count;
    if (log->clock == NO_COLUMN || count < 2) {
        report_add(table->report, "; each stands for one step");
        return true;
    }
    double *gaps = log->times.bytes;
    double shortest = INFINITY;
    double longest = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        gaps[i] = gaps[i + 1] - gaps[i];
        shortest = fmin(shortest, gaps[i]);
        longest = fmax(longest, gaps[i]);
    }
    gaps[count - 1] = gaps[count - 2];
    const char *unit = log->counts_epochs ? "epoch" : "step";
    if (shortest == longest) {
        report_add(table->report, "; each stands for %.15g %s%s", longest, unit,
                   longest == 1 ? "" : "s");
    } else {
        report_add(table->report, "; each stands for the %.15g to %.15g %ss until the next row",
                   shortest, longest, unit);
    }
    report_add(table->report, ", by column ");
    table_say_column(table, log->clock);
    if (log->counts_epochs) {
        report_add(table->report, ", and an epoch is counted as one step");
    }
    return longest == 1 ||
           table_accepted(table, problem,
                          alphacalc_set_array(problem, "durations", gaps, count, 1));
}

alphacalc_status read_steps(alphacalc_problem *problem, const char *path,
                            const read_options *options, read_report *report)
{
    input_table table;
    step_log log = {.steps = {.noun = "stepsize", .limit = MOST_STEPS, .exact = options->exact}};
    size_t chosen = NO_COLUMN;
    bool ok = table_open(&table, path, options, SHAPE_LIST, NULL, 0, report) &&
              choose_column(&table, options->steps_column, &chosen);
    if (ok) {
        log.clock = find_clock(&table, chosen);
        log.counts_epochs = log.clock != NO_COLUMN && strcasestr(table.names[log.clock], "epoch");
        ok = values_walk(&table, chosen, take_step, &log) &&
             values_set(&log.steps, &table, problem, "steps", 1);
    }
    if (ok) {
        values_say(&log.steps, &table, chosen);
        set_durations(&log, &table, problem);
    }
    free(log.times.bytes);
    values_free(&log.steps);
    table_close(&table);
    return report->status;
}
