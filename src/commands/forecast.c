#include "commands/forecast.h"

#include "commands/quantities.h"
#include "schedule/walk.h"

#define MOST_STEPS 1e7
#define USUAL_RUNS 2000.
#define MOST_RUNS 1e7

/* The mean rests on rare runs where it is this many times what a typical run surely has. */
#define RARE_RATIO 3.

static const char *const keys[SERIES_COUNT] = {"curve", "median", "band_low", "band_high"};

static alphacalc_status begin(request *job, document *doc)
{
    static const char *const headlines[2][2] = {{"final_loss"}, {"risk"}};
    (void)doc;
    job->headline = headlines[request_has(job, OPTION_SPIKE)];
    alphacalc_status status = request_draw_one(job);
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (job->given[OPTION_TOL] || job->given[OPTION_METHOD]) {
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "--%s has no use here: the mean is exact, and --samples sets the runs",
                           job->given[OPTION_TOL] ? "tol" : "method");
    }
    return ALPHACALC_OK;
}

static alphacalc_status count_steps(alphacalc_problem *problem, loss_forecast *found)
{
    const setting *run = &problem->setting;
    bool ends = problem_has(problem, OPTION_STEPS) && run->plan.law == LAW_CYCLE;
    double steps = isfinite(run->iterations) || !ends ? run->iterations : run->plan.total_weight;
    double runs = run->samples > 0 ? run->samples : USUAL_RUNS;
    if (isinf(steps)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "forecast needs --iterations, unless the stepsizes are a list or a log "
                           "that is taken in order");
    }
    if (steps < 1 || steps > MOST_STEPS) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "forecast takes from 1 to 1e7 steps (--iterations), not %.0f", steps);
    }
    if (runs > MOST_RUNS) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "forecast takes up to 1e7 runs (--samples)");
    }
    found->steps = (size_t)steps;
    found->runs = (size_t)runs;
    return ALPHACALC_OK;
}

static double *new_series(document *doc, size_t steps)
{
    double *values = document_alloc(doc, steps * sizeof *values);
    for (size_t i = 0; values && i < steps; i++) {
        values[i] = NAN;
    }
    return values;
}

static void list_stepsizes(const schedule *plan, loss_forecast *found)
{
    walk at = {0};
    size_t state = 0;
    for (size_t i = 0; i < found->steps; i++) {
        found->stepsizes[i] = plan->law == LAW_CYCLE
                                  ? walk_step(&(walker){plan, NULL}, &at, NULL, &state)
                                  : plan->mean;
    }
}

static void compute(question *q, loss_forecast *found)
{
    document *doc = q->doc;
    const number_array *levels = q->problem->options[OPTION_SPIKE].array;
    *found = (loss_forecast){.first_loss = no_quantity,
                             .optimal_loss = no_quantity,
                             .log_final_loss = no_quantity,
                             .log_peak_loss = no_quantity};
    found->levels = levels ? document_alloc(doc, levels->rows * sizeof *found->levels) : NULL;
    for (size_t i = 0; found->levels && i < levels->rows; i++) {
        found->levels[found->level_count++] = (spike_level){levels->values[i], no_quantity};
    }
    if (!question_goes_on(q) ||
        !question_accept(q, q->problem, count_steps(q->problem, found), NULL)) {
        found->steps = 0;
        return;
    }
    for (series_id id = 0; id < SERIES_COUNT; id++) {
        found->series[id] =
            (loss_series){new_series(doc, found->steps), new_series(doc, found->steps),
                          id == SERIES_MEAN ? NULL : new_series(doc, found->steps)};
    }
    found->stepsizes = new_series(doc, found->steps);
    if (!doc->out_of_memory) {
        list_stepsizes(&q->problem->setting.plan, found);
        question_allot(q, q->problem, 1);
        question_accept(q, q->problem, forecast_find(q->problem, found), NULL);
    }
    found->steps = question_goes_on(q) && !doc->out_of_memory ? found->steps : 0;
}

quantity series_at(const loss_series *series, size_t step)
{
    double value = series->values[step];
    double error = series->errors[step];
    if (isnan(value)) {
        return quantity_between(0, INFINITY);
    }
    double low = series->lows ? series->lows[step] : isinf(value) ? 0x1p1023 : value - error;
    interval known = {larger(low, 0), value + error};
    return isfinite(known.high) ? (quantity){{value, error}, known}
                                : quantity_between(known.low, known.high);
}

size_t step_of_rare_runs(const loss_forecast *found)
{
    size_t furthest = 0;
    double ratio = RARE_RATIO;
    for (size_t i = 0; i < found->steps; i++) {
        double own = found->series[SERIES_MEAN].values[i] /
                     series_at(&found->series[SERIES_MEDIAN], i).known.high;
        if (own > ratio && isfinite(own / DBL_EPSILON) &&
            isnormal(found->series[SERIES_MEDIAN].values[i])) {
            furthest = i + 1;
            ratio = own;
        }
    }
    return furthest;
}

static quantity loss_from_log(quantity log_loss)
{
    return log_loss.at.value == -INFINITY ? quantity_near(0, 0) : quantity_exp(log_loss);
}

static void add_summary(const question *q, record *row, audience readers,
                        const loss_forecast *found)
{
    const loss_series *mean = &found->series[SERIES_MEAN];
    size_t last = found->steps - 1;
    record_add(row, "status", "status", readers, text_cell(alphacalc_status_name(q->status)));
    add_quantity(row, "final_loss", "final mean loss", readers,
                 found->steps && isfinite(mean->values[last])
                     ? series_at(mean, last)
                     : loss_from_log(found->log_final_loss));
    add_quantity(row, "final_median", "typical", readers,
                 found->steps ? series_at(&found->series[SERIES_MEDIAN], last) : no_quantity);
    add_quantity(row, "peak_loss", "peak mean loss", readers,
                 found->peak_step && isfinite(mean->values[found->peak_step - 1])
                     ? series_at(mean, found->peak_step - 1)
                     : loss_from_log(found->log_peak_loss));
    record_add(row, "peak_step", "at step", readers,
               exact_cell(found->peak_step ? (double)found->peak_step : NAN));
    readers &= FOR_MACHINES;
    add_quantity(row, "log_final_loss", NULL, readers, found->log_final_loss);
    add_quantity(row, "log_peak_loss", NULL, readers, found->log_peak_loss);
    add_quantity(row, "starting_loss", NULL, readers, found->first_loss);
    add_quantity(row, "optimal_loss", NULL, readers, found->optimal_loss);
    record_add(row, "rests_on_rare_runs", NULL, readers,
               found->steps ? truth_cell(step_of_rare_runs(found) > 0) : exact_cell(NAN));
    record_add(row, "runs", NULL, readers, exact_cell(found->steps ? (double)found->runs : NAN));
}

static void add_level(record *row, audience readers, const spike_level *level)
{
    record_add(row, "loss_ratio", "loss / start", readers,
               in_role(ROLE_SETTING, exact_cell(level->loss_ratio)));
    add_quantity(row, "risk", "risk", readers, level->risk);
}

/* Among many problems, a table has a row for each level. */
static void add_rows(const question *q, const loss_forecast *found)
{
    spike_level none = {NAN, no_quantity};
    for (size_t i = 0; i == 0 || i < found->level_count; i++) {
        record *row = record_new(q->doc);
        begin_row(q, row);
        add_summary(q, row, FOR_TABLES, found);
        add_level(row, request_has(q->job, OPTION_SPIKE) ? FOR_TABLES : FOR_CSV,
                  found->level_count ? &found->levels[i] : &none);
        end_row(q, row, FOR_TABLES);
    }
}

static void add_series(record *row, audience readers, const loss_forecast *found)
{
    for (series_id id = 0; id < SERIES_COUNT; id++) {
        const loss_series *series = &found->series[id];
        record_add_series(row, keys[id], readers, series->values, series->errors, found->steps);
    }
}

/* For one problem, CSV has a row for each step. */
static void add_steps(const question *q, const loss_forecast *found)
{
    document *doc = q->doc;
    record *row = record_new(doc);
    double *numbers = document_alloc(doc, found->steps * sizeof *numbers);
    for (size_t i = 0; numbers && i < found->steps; i++) {
        numbers[i] = (double)(i + 1);
    }
    record_add_series(row, "step", FOR_CSV, numbers, NULL, found->steps);
    record_add_series(row, "stepsize", FOR_CSV, found->stepsizes, NULL, found->steps);
    add_series(row, FOR_CSV, found);
    add_quantity(row, "optimal_loss", NULL, FOR_CSV, found->optimal_loss);
    for (size_t i = 0; i < found->level_count; i++) {
        const char *key =
            document_print(doc, "risk_%s", spell(exact_cell(found->levels[i].loss_ratio)).text);
        add_quantity(row, key, NULL, FOR_CSV, found->levels[i].risk);
    }
    document_add_row(doc, FOR_CSV, row);
}

static void add_fields(const question *q, const loss_forecast *found)
{
    record *root = &q->doc->root;
    begin_row(q, root);
    add_summary(q, root, FOR_JSON, found);
    record *levels = record_list(root, "levels");
    for (size_t i = 0; i < found->level_count; i++) {
        record *row = record_nest(levels, NULL);
        add_level(row, FOR_JSON, &found->levels[i]);
        record_add_brackets(row, FOR_JSON);
    }
    add_series(root, FOR_JSON, found);
    end_row(q, root, 0);
    add_provenance(q, root);
}

static void answer(question *q)
{
    loss_forecast found;
    compute(q, &found);
    if (q->job->has_rows && q->doc->readers & FOR_TABLES) {
        add_rows(q, &found);
    } else if (q->doc->readers & FOR_CSV && found.steps > 0) {
        add_steps(q, &found);
    }
    if (q->doc->readers & FOR_JSON) {
        add_fields(q, &found);
    }
    if (found.steps > 0 && !q->job->has_rows) {
        explain_forecast(q, &found);
    }
    if (found.steps > 0 && q->job->wants_figure) {
        draw_forecast(q, &found);
    }
}

const command forecast_command = {
    {"forecast", "the loss along a run that ends: its mean, a typical run, and the risk of a spike",
     "alphacalc forecast --d 20 --b 4 --eta 0.32 --start 3 --iterations 500 --spike 10,100\n"
     "alphacalc forecast --d 20 --b 4 --start 10 --steps 0.4,0.1 --durations 50,100 --plot "
     "run.svg\n"
     "alphacalc forecast --data table.csv --target y --standardize --intercept --b 8 --eta 0.1 "
     "--iterations 200\n"},
    .takes = {[OPTION_SPIKE] = true,
              [OPTION_NOISE] = true,
              [OPTION_START] = true,
              [OPTION_ITERATIONS] = true,
              [OPTION_VARY] = true,
              [OPTION_CASES] = true,
              [OPTION_PLOT] = true},
    .always_samples = true,
    .has_own_accuracy = true,
    .draws_itself = true,
    .begin = begin,
    .answer = answer,
};
