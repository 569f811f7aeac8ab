/* --steps-file: a bare list of stepsizes, or the log of a training run. */
#include "io/read/cell.h"
#include "io/read/log.h"
#include "io/read/values.h"

#include <math.h>

/* What has been seen of a column that might count the steps. */
typedef struct {
    double last;
    size_t seen, rises;
    bool is_ruled_out; /* by a cell that is no whole number */
} trend;

typedef struct {
    log_columns columns;
    value_list steps, momenta, durations;
    byte_buffer counts; /* the count at each stepsize */
    double last_epoch;  /* of the last row that was kept */
    size_t uncounted, repeated, replaced;
    size_t ignored; /* a column that turned out not to count the rows, or NO_COLUMN */
    trend *trends;  /* of each column */
} step_log;

/* ---- Reading the rows ---- */

static double count_at(const step_log *log, size_t row_index)
{
    return ((const double *)log->counts.bytes)[row_index];
}

static void follow_trends(step_log *log, const input_table *table)
{
    for (size_t i = 0; i < table->width; i++) {
        trend *seen = &log->trends[i];
        if (seen->is_ruled_out || cell_is_missing(table->row->cells[i])) {
            continue;
        }
        number_form form = cell_form(table->row->cells[i]);
        seen->is_ruled_out = !form.is_number || form.value != floor(form.value);
        seen->rises += seen->seen++ > 0 && form.value > seen->last;
        seen->last = form.value;
    }
}

static bool keep_row(step_log *log, const input_table *table, size_t column, double step,
                     double momentum)
{
    return values_add(&log->steps, table, column, step) &&
           (log->columns.momentum == NO_COLUMN ||
            values_add(&log->momenta, table, log->columns.momentum, momentum));
}

/* A run that was resumed from a checkpoint logs some steps again. A count that starts afresh is
 * that of another run, or of the steps within an epoch. */
static bool starts_afresh(const step_log *log, double count, double epoch)
{
    return log->steps.count > 0 && count <= count_at(log, log->steps.count - 1) &&
           (count <= count_at(log, 0) || epoch > log->last_epoch);
}

static bool undo_rows(step_log *log, const input_table *table, double count, double epoch)
{
    if (starts_afresh(log, count, epoch)) {
        return table_cell_fault(
            table, log->columns.count,
            "%.15g follows %.15g, as if the file held several runs or counted anew "
            "in each epoch; keep one run, in order, or name a count that only rises "
            "with --count-column (\"none\" takes each row as one step)",
            count, count_at(log, log->steps.count - 1));
    }
    for (; count_at(log, log->steps.count - 1) >= count; log->replaced++) {
        values_drop_last(&log->steps);
        values_drop_last(&log->momenta);
        log->counts.size -= sizeof count;
    }
    return true;
}

static double epoch_of(const step_log *log, const input_table *table)
{
    size_t column = log->columns.epoch;
    number_form epoch = cell_form(column == NO_COLUMN ? "" : table->row->cells[column]);
    return epoch.is_number ? epoch.value : NAN;
}

static bool is_whole_count(double count)
{
    return count == floor(count) && fabs(count) <= option_specs[OPTION_DURATIONS].high / 2;
}

/* Of a column that was taken by its name alone. Epochs may be missing or redone. Any other counts
 * only while it rises in every row, so that it never costs a file a row. */
static bool is_no_count(const step_log *log, const input_table *table, double last)
{
    number_form count = cell_form(table->row->cells[log->columns.count]);
    if (log->columns.count != log->columns.epoch) {
        return !count.is_number || !is_whole_count(count.value) || count.value <= last;
    }
    return count.is_number && (count.value != floor(count.value) || count.value == last) &&
           log->replaced + log->repeated == 0;
}

static bool take_counted(step_log *log, input_table *table, double step, double momentum)
{
    log_columns *columns = &log->columns;
    size_t kept = log->steps.count;
    double last = kept ? count_at(log, kept - 1) : -INFINITY;
    if (columns->count_is_doubtful && is_no_count(log, table, last)) {
        log->ignored = columns->count;
        columns->count = NO_COLUMN;
        return keep_row(log, table, columns->step, step, momentum);
    }
    double count;
    if (!table_number(table, columns->count, &count)) {
        return false;
    }
    if (isnan(count)) {
        log->uncounted++;
        return true;
    }
    double epoch = epoch_of(log, table);
    if (!is_whole_count(count)) {
        return table_cell_fault(table, columns->count,
                                "%g is not a whole number of steps; name another column, or "
                                "\"none\", with --count-column",
                                count);
    }
    if (count == last && step == values_array(&log->steps)[kept - 1] &&
        (isnan(momentum) || momentum == values_array(&log->momenta)[kept - 1])) {
        log->repeated++;
        return true;
    }
    if (count <= last && !undo_rows(log, table, count, epoch)) {
        return false;
    }
    log->last_epoch = epoch;
    return keep_row(log, table, columns->step, step, momentum) &&
           (buffer_add(&log->counts, &count, sizeof count) || table_no_memory(table));
}

static bool take_step(void *context, input_table *table, size_t column)
{
    step_log *log = context;
    double step;
    double momentum = NAN;
    if (!log_rivals_agree(&log->columns, table) || !table_number(table, column, &step)) {
        return false;
    }
    if (step < 0) {
        return table_cell_fault(table, column, "the stepsize %g is negative", step);
    }
    if (isnan(step) || log->columns.step == NO_COLUMN) {
        return values_add(&log->steps, table, column, step);
    }
    follow_trends(log, table);
    if (log->columns.momentum != NO_COLUMN) {
        if (!table_number(table, log->columns.momentum, &momentum)) {
            return false;
        }
        if (isnan(momentum)) {
            return table_cell_fault(table, log->columns.momentum,
                                    "the row has a stepsize but no momentum");
        }
    }
    return log->columns.count == NO_COLUMN ? keep_row(log, table, column, step, momentum)
                                           : take_counted(log, table, step, momentum);
}

/* ---- What a row stands for ---- */

/* A stepsize lasts until the next is logged, and the last as long as the one before it. */
static bool find_durations(step_log *log, const input_table *table)
{
    size_t rows = log->steps.count;
    size_t column = log->columns.count;
    if (column == NO_COLUMN || rows < 2) {
        report_add(table->report, "; each stands for one step");
        return true;
    }
    double shortest = INFINITY;
    double longest = 0;
    bool has_gaps = count_at(log, rows - 1) - count_at(log, 0) >= (double)rows;
    for (size_t i = 1; i <= rows; i++) {
        size_t next = i < rows ? i : rows - 1;
        double gap = count_at(log, next) - count_at(log, next - 1);
        shortest = fmin(shortest, gap);
        longest = fmax(longest, gap);
        if (has_gaps && !values_add(&log->durations, table, column, gap)) {
            return false;
        }
    }
    bool in_epochs = column == log->columns.epoch;
    const char *unit = in_epochs ? "epoch" : "step";
    if (shortest == longest) {
        report_add(table->report, "; each stands for %.15g %s%s", longest, unit,
                   has_gaps ? "s" : "");
    } else {
        report_add(table->report, "; each stands for the %.15g to %.15g %ss until the next row",
                   shortest, longest, unit);
    }
    table_say_column(table, ", by column ", column,
                     in_epochs ? ", and an epoch is counted as one step" : "");
    if (has_gaps || in_epochs) {
        report_add(table->report, "; warning: any faster change between the rows is lost, so a "
                                  "schedule that has one needs a row for every step");
    }
    return true;
}

static void say_what_was_left(const step_log *log, const input_table *table)
{
    const log_columns *columns = &log->columns;
    report_count(table->report, "; dropped ", log->uncounted, "row", " with no count");
    report_count(table->report, "; dropped ", log->repeated, "repeated row", "");
    report_count(table->report,
                 "; the count goes back, as in a resumed run, and later rows replaced ",
                 log->replaced, "row", "");
    if (log->ignored != NO_COLUMN && log->ignored != columns->epoch) {
        table_say_column(table, "; ignored the counts in column ", log->ignored,
                         ", as they are not whole numbers that rise (see --count-column)");
    } else if (log->ignored != NO_COLUMN) {
        table_say_column(
            table, "; ignored the epochs in column ", columns->epoch,
            ", as some have several rows (--count-column with it keeps the last row of each)");
    }
    column_set rising = {0};
    for (size_t i = 0; i < table->width && !table->options->count_column; i++) {
        const trend *seen = &log->trends[i];
        bool is_known = i == columns->step || i == columns->count || i == log->ignored;
        if (!is_known && !seen->is_ruled_out && seen->rises > 0 && 2 * seen->rises >= seen->seen) {
            column_set_add(&rising, i);
        }
    }
    table_say_set(table, "; did not use the rising whole numbers in column", &rising,
                  " (if they count the steps, say so with --count-column)");
    if (columns->momentum != NO_COLUMN) {
        table_say_column(table, "; took the momenta from column ", columns->momentum, "");
    } else {
        column_set momenta = table_columns(table, log_names_momentum);
        table_say_set(table, "; did not use the momentum in column", &momenta,
                      " (--momentum-column does)");
    }
}

static bool read_log(step_log *log, input_table *table, alphacalc_problem *problem)
{
    log->trends = calloc(table->width, sizeof *log->trends);
    if (!log->trends) {
        return table_no_memory(table);
    }
    if (!log_find_columns(&log->columns, table) ||
        !values_walk(table, log->columns.step, take_step, log)) {
        return false;
    }
    if (log->steps.count == 0 && log->uncounted > 0) {
        table_fault(table, "no row with a stepsize has a count");
        table_say_column(table, " in column ", log->columns.count,
                         "; name another column, or \"none\", with --count-column");
        return false;
    }
    if (!values_say(&log->steps, table, log->columns.step) || !find_durations(log, table)) {
        return false;
    }
    say_what_was_left(log, table);
    return values_set(&log->steps, table, problem, 1) &&
           values_set(&log->durations, table, problem, 1) &&
           (log->columns.momentum == NO_COLUMN || values_set(&log->momenta, table, problem, 1));
}

alphacalc_status read_steps(alphacalc_problem *problem, const char *path,
                            const read_options *options, read_report *report)
{
    input_table table;
    step_log log = {
        .ignored = NO_COLUMN,
        .steps = {.option = OPTION_STEPS, .noun = "stepsize", .exact = options->exact},
        .momenta = {.option = OPTION_MOMENTA, .noun = "momentum", .exact = options->exact},
        .durations = {.option = OPTION_DURATIONS, .noun = "duration"}};
    if (table_open(&table, path, options, SHAPE_LIST, report)) {
        read_log(&log, &table, problem);
    }
    free(log.trends);
    free(log.counts.bytes);
    free(log.columns.rivals.bytes);
    values_free(&log.steps);
    values_free(&log.momenta);
    values_free(&log.durations);
    return table_close(&table);
}
