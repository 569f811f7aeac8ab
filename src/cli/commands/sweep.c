#include "cli/axis.h"
#include "cli/batch.h"
#include "cli/write/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    axis axes[MOST_AXES]; /* the last runs fastest */
    size_t axis_count;
    arg_set varied, columns, shown;
    bool with_isotropic;
    stream table;
    /* For --plot: which axis plays each part, or NULL, and alpha of each point. */
    const axis *x, *y, *series;
    double *heights;
} sweep;

/* The place of point `index` along an axis; 0 for NULL. */
static size_t place_on(const sweep *plan, const axis *along, size_t index)
{
    for (const axis *faster = along ? along + 1 : NULL;
         faster && faster < plan->axes + plan->axis_count; faster++) {
        index /= faster->count;
    }
    return along ? index % along->count : 0;
}

/* Beside schedules on a list of stepsizes, `constant` means their mean. */
static alphacalc_status set_schedule(alphacalc_problem **problem, const char *name)
{
    alphacalc_problem *constant = NULL;
    if (strcasecmp(name, "constant") != 0 || !has_input(*problem, ARG_STEPS)) {
        return alphacalc_set(*problem, "schedule", name);
    }
    alphacalc_status status = alphacalc_counterpart(*problem, name, &constant);
    if (constant) {
        alphacalc_free(*problem);
        *problem = constant;
    }
    return status;
}

static alphacalc_status vary(const batch *rows, size_t index, alphacalc_problem **problem)
{
    const sweep *plan = rows->context;
    const char *schedule = NULL;
    alphacalc_status status = ALPHACALC_OK;
    for (const axis *along = plan->axes; along < plan->axes + plan->axis_count; along++) {
        size_t place = place_on(plan, along, index);
        const char *name = arg_specs[along->option].name;
        alphacalc_status set = ALPHACALC_OK;
        if (along->option == ARG_SCHEDULE) {
            schedule = along->items[place];
        } else {
            set = along->items ? alphacalc_set(*problem, name, along->items[place])
                               : alphacalc_set_number(*problem, name, axis_value(along, place));
        }
        status = status == ALPHACALC_OK ? set : status;
    }
    alphacalc_status set = schedule ? set_schedule(problem, schedule) : ALPHACALC_OK;
    return status == ALPHACALC_OK ? set : status;
}

static void fill_row(const batch *rows, const batch_item *item, const outcome *found, record *row)
{
    const sweep *plan = rows->context;
    record_start(row);
    if (rows->cases) {
        record_add(row, "line", "line", FOR_ALL, exact_cell((double)item->line));
    }
    add_inputs(row, item->problem, item->values, plan->columns, plan->shown);
    /* A value that the library refused is not among the problem's inputs, but it names the row. */
    for (size_t i = 0; found->status < ALPHACALC_OK && i < plan->axis_count * row->count; i++) {
        const axis *along = &plan->axes[i / row->count];
        field *input = &row->fields[i % row->count];
        if (input->value.kind == CELL_NONE &&
            strcmp(input->key, arg_specs[along->option].name) == 0) {
            input->value = exact_cell(axis_value(along, place_on(plan, along, item->index)));
        }
    }
    add_outcome(row, found, plan->with_isotropic);
    if (found->status < ALPHACALC_OK) {
        record_add(row, "message", NULL, FOR_JSON, text_cell(item->message));
    }
}

static void work(const batch *rows, batch_item *item, FILE *out)
{
    const sweep *plan = rows->context;
    outcome found = item->status == ALPHACALC_OK ? solve_problem(item->problem, 0)
                                                 : failed_outcome(item->status);
    item->status = found.status;
    record row;
    fill_row(rows, item, &found, &row);
    add_provenance(&row, &rows->job->doc, item->problem, item->values, 0);
    stream_row(&plan->table, out, &row, item->index == 0);
    if (plan->heights) {
        size_t at = place_on(plan, plan->series, item->index);
        at = at * (plan->y ? plan->y->count : 1) + place_on(plan, plan->y, item->index);
        plan->heights[at * plan->x->count + place_on(plan, plan->x, item->index)] =
            index_of(&found);
    }
}

static exit_code parse_axis(const request *job, const char *text, sweep *plan)
{
    size_t length = strcspn(text, "=");
    arg_id id = 0;
    while (id < ARG_CASE_COUNT && (strlen(arg_specs[id].name) != length ||
                                   strncmp(text, arg_specs[id].name, length) != 0)) {
        id++;
    }
    if (!text[length] || id == ARG_CASE_COUNT || arg_specs[id].kind > TAKES_WORD) {
        return complain(EXIT_BAD_INPUT,
                        "--vary takes NAME=VALUES for schedule, d, b, sigma, eta, "
                        "range, levels, p, method, tol, samples or seed, not '%.60s'",
                        text);
    }
    char label[32];
    snprintf(label, sizeof label, "--vary %s", arg_specs[id].name);
    if ((job->given | plan->varied) & ARG_BIT(id)) {
        return complain(EXIT_BAD_INPUT, "%s conflicts with %s%s: give one", label,
                        job->values[id] ? "--" : "another --vary ", arg_specs[id].name);
    }
    plan->varied |= ARG_BIT(id);
    axis *values = &plan->axes[plan->axis_count++];
    exit_code code = axis_parse(values, id, label, text + length + 1);
    alphacalc_problem *trial = must_have(alphacalc_new());
    for (size_t i = 0; !code && arg_specs[id].kind == TAKES_WORD && i < values->count; i++) {
        code = conclude(trial, alphacalc_set(trial, arg_specs[id].name, values->items[i]));
    }
    alphacalc_free(trial);
    return code;
}

static exit_code parse_axes(batch *rows, sweep *plan)
{
    const request *job = rows->job;
    double count = 1;
    for (size_t i = 0; i < job->args->axis_count; i++) {
        exit_code code = parse_axis(job, job->args->axes[i], plan);
        if (code) {
            return code;
        }
        count *= (double)plan->axes[i].count;
    }
    if (count > MOST_SWEEP_POINTS) {
        return complain(EXIT_BAD_INPUT, "--vary gives %.0f points, past the limit of 1e7", count);
    }
    rows->count = (size_t)count;
    arg_set movers = ARG_BIT(ARG_D) | ARG_BIT(ARG_B) | ARG_BIT(ARG_SIGMA);
    arg_set stepsizes = ARG_BIT(ARG_ETA) | ARG_BIT(ARG_STEPS) | ARG_BIT(ARG_STEPS_FILE);
    if (plan->varied & movers && !((job->given | plan->varied) & stepsizes)) {
        return complain(EXIT_BAD_INPUT, "--vary over d, b or sigma needs --eta or --steps, as the "
                                        "default stepsize moves with them");
    }
    return EXIT_ANSWERED;
}

/* Fits the table to a result of typical width, and writes its head if `begin`. */
static void fit_table(const batch *rows, alphacalc_problem *problem, bool begin)
{
    sweep *plan = rows->context;
    outcome typical = failed_outcome(ALPHACALC_ABOVE_LIMIT);
    typical.most_digits = most_digits_of(problem);
    typical.alpha = typical.isotropic_alpha = (alphacalc_estimate){0.0123, 1.23e-21};
    typical.rho = (alphacalc_estimate){-0.00123, 1.23e-21};
    batch_item item = {.line = 9999, .problem = problem, .values = rows->job->values};
    record row;
    fill_row(rows, &item, &typical, &row);
    stream_fit(&plan->table, &row);
    for (size_t i = 0; begin && i < row.count; i++) {
        /* A file's rows are not known yet. */
        bool unknown = rows->cases && row.fields[i].value.kind == CELL_NONE;
        plan->table.widths[i] +=
            unknown && plan->table.widths[i] < 8 ? 8 - plan->table.widths[i] : 0;
        plan->table.is_text[i] |= unknown && strcmp(row.fields[i].key, "schedule") == 0;
    }
    if (begin) {
        stream_begin(&plan->table, &row);
    }
}

/* Looks at points along each axis and across the grid before any output. A fault that they all
 * share is the command's, not a row's. Gives a valid problem, which the caller frees. */
static exit_code survey(const batch *rows, alphacalc_problem **valid)
{
    enum { PROBES = 12 };
    sweep *plan = rows->context;
    arg_set unused = rows->job->given | plan->varied;
    read_report fault = {0};
    bool same_fault = true;
    for (size_t probe = 0; probe < PROBES * (plan->axis_count + 1); probe++) {
        size_t index = 0;
        for (size_t i = 0; i < plan->axis_count; i++) {
            size_t count = plan->axes[i].count;
            size_t moving = (probe % PROBES * (count - 1) + PROBES - 2) / (PROBES - 1);
            index =
                index * count +
                (probe / PROBES == i || probe / PROBES == plan->axis_count ? moving : count / 2);
        }
        alphacalc_problem *problem = NULL;
        if (batch_problem(rows, index, &problem) == ALPHACALC_OK) {
            unused &= unused_args(problem, unused);
            fit_table(rows, problem, false);
            /* The one that uses the most options describes the sweep best. */
            bool is_fuller = !*valid || has_input(problem, ARG_P) + has_input(problem, ARG_RANGE) >
                                            has_input(*valid, ARG_P) + has_input(*valid, ARG_RANGE);
            alphacalc_free(is_fuller ? *valid : problem);
            *valid = is_fuller ? problem : *valid;
            continue;
        }
        same_fault &= !fault.text[0] || strcmp(fault.text, alphacalc_message(problem)) == 0;
        snprintf(fault.text, sizeof fault.text, "%s", alphacalc_message(problem));
        alphacalc_free(problem);
    }
    if (!*valid) {
        return same_fault ? complain(EXIT_BAD_INPUT, "%s", fault.text) : EXIT_ANSWERED;
    }
    /* A probe that failed may have been the one to use an option. */
    return fault.text[0] ? EXIT_ANSWERED : refuse_unused(unused);
}

static exit_code prepare_plot(const batch *rows, sweep *plan)
{
    bool fits = !rows->cases;
    for (const axis *along = plan->axes; along < plan->axes + plan->axis_count; along++) {
        bool is_word = arg_specs[along->option].kind == TAKES_WORD;
        const axis **part = is_word ? &plan->series : plan->x ? &plan->y : &plan->x;
        if (axis_varies(along)) {
            fits &= !*part && (!is_word || along->count <= MOST_SERIES);
            *part = along;
        }
    }
    if (!fits || !plan->x || rows->count == 0) {
        return complain(EXIT_BAD_INPUT,
                        "--plot needs one or two numeric --vary with several values, "
                        "and can have one more over the schedule");
    }
    if (rows->count > MOST_PLOT_POINTS) {
        return complain(EXIT_BAD_INPUT, "--plot has a limit of 250,000 points");
    }
    plan->heights = must_have(calloc(rows->count, sizeof(double)));
    return plot_check(rows->job->values[ARG_PLOT]);
}

static plot_axis axis_to_plot(const axis *along, double *values)
{
    for (size_t i = 0; i < along->count; i++) {
        values[i] = axis_value(along, i);
    }
    return (plot_axis){arg_specs[along->option].name, values, along->count, along->logarithmic};
}

static exit_code draw(const request *job, const sweep *plan, alphacalc_problem *sample)
{
    /* The default range moves with eta, so the title gives its rule. */
    bool range_moves = plan->varied & ARG_BIT(ARG_ETA) && has_input(sample, ARG_RANGE) &&
                       alphacalc_get(sample, "range")->is_default;
    spelling title = spell_inputs(sample, ~(plan->varied | (range_moves ? ARG_BIT(ARG_RANGE) : 0)));
    size_t used = strlen(title.text);
    snprintf(title.text + used, sizeof title.text - used, "%s", range_moves ? ", R = η/4" : "");
    double *values =
        must_have(calloc(plan->x->count + (plan->y ? plan->y->count : 0), sizeof(double)));
    const char *own = input_word(sample, ARG_SCHEDULE);
    figure picture = {.x = axis_to_plot(plan->x, values),
                      .series_names = {own ? own : ""},
                      .series_count = 1,
                      .heights = plan->heights,
                      .title = title.text};
    for (size_t i = 0; plan->series && i < plan->series->count; i++) {
        picture.series_names[i] = plan->series->items[i]; /* the library has accepted each word */
        picture.series_count = i + 1;
    }
    if (plan->y) {
        picture.y = axis_to_plot(plan->y, values + plan->x->count);
    }
    exit_code code = (plan->y ? plot_phases : plot_indices)(job->values[ARG_PLOT], &picture);
    free(values);
    return code;
}

static exit_code plan_and_run(batch *rows, sweep *plan, alphacalc_problem **sample)
{
    request *job = rows->job;
    if (!job->values[ARG_VARY] == !job->values[ARG_CASES]) {
        return complain(EXIT_BAD_INPUT,
                        "sweep needs either --vary NAME=FROM:TO:COUNT or --cases FILE");
    }
    exit_code code = parse_axes(rows, plan);
    code = code || !job->values[ARG_PLOT] ? code : prepare_plot(rows, plan);
    code = code || !job->values[ARG_CASES] ? code : batch_open_cases(rows, &plan->varied);
    if (code) {
        return code;
    }
    arg_set all = job->given | plan->varied;
    plan->columns = is_for(&job->doc, FOR_CSV) ? input_columns(all) : 0;
    plan->shown = plan->varied;
    /* People must see the stepsize that was assumed. */
    plan->shown |=
        all & (ARG_BIT(ARG_STEPS) | ARG_BIT(ARG_STEPS_FILE)) ? 0 : ARG_BIT(ARG_ETA) & ~all;
    plan->with_isotropic =
        all & (ARG_BIT(ARG_SPECTRUM) | ARG_BIT(ARG_SPECTRUM_FILE) | ARG_BIT(ARG_DATA));
    alphacalc_validate(job->problem); /* so that the rows share prepared data */
    if (!rows->cases && (code = survey(rows, sample))) {
        return code;
    }
    *sample = *sample ? *sample : must_have(alphacalc_new());
    fit_table(rows, *sample, true);
    code = batch_run(rows);
    stream_end(&plan->table);
    exit_code drawn = plan->heights && !ferror(stdout) ? draw(job, plan, *sample) : EXIT_ANSWERED;
    return drawn ? drawn : code;
}

exit_code run_sweep(request *job)
{
    sweep plan = {.table = {.format = job->doc.format}};
    batch rows = {.job = job, .vary = vary, .work = work, .context = &plan};
    alphacalc_problem *sample = NULL;
    exit_code code = plan_and_run(&rows, &plan, &sample);
    alphacalc_free(sample);
    free(plan.heights);
    for (size_t i = 0; i < plan.axis_count; i++) {
        axis_free(&plan.axes[i]);
    }
    return code;
}
