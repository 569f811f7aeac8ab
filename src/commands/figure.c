#include "commands/figure.h"

#include "commands/chart.h"
#include "commands/inputs.h"
#include "commands/typeset.h"

#include <stdlib.h>
#include <string.h>

static bool is_status(cell result, alphacalc_status status)
{
    return result.remark && strcmp(result.remark, alphacalc_status_name(status)) == 0;
}

gap_kind gap_of(cell result)
{
    if (is_status(result, ALPHACALC_UNSTABLE) || is_status(result, ALPHACALC_BORDERLINE)) {
        return GAP_UNSTABLE;
    }
    if (is_status(result, ALPHACALC_LIGHT) || is_status(result, ALPHACALC_ABOVE_LIMIT)) {
        return GAP_LIGHT;
    }
    if (!is_status(result, ALPHACALC_INACCURATE)) {
        return GAP_OTHER;
    }
    bool has_low = result.is_bracket && isfinite(result.known.low);
    bool has_high = result.is_bracket && isfinite(result.known.high);
    return has_low == has_high ? GAP_INACCURATE : has_low ? GAP_OPEN_ABOVE : GAP_OPEN_BELOW;
}

const char *input_label(const sheet_input *input)
{
    const char *label = input->id < OPTION_COUNT ? option_specs[input->id].label : NULL;
    return label ? label : input->title;
}

static alphacalc_status check_shape(const request *job, size_t axes, double curves, double points,
                                    bool may_have_phases)
{
    const char *fault =
        axes == 0 ? "needs a number that takes several values, from --vary or --cases"
        : axes > 1 + (size_t)may_have_phases
            ? "has too many numbers that vary; name one in --pivot, for a curve at each value"
        : curves > MOST_CURVES    ? "has a limit of 8 curves or panels"
        : points > MOST_KEPT_ROWS ? "has a limit of 250,000 points"
                                  : NULL;
    return fault ? problem_say(job->problem, ALPHACALC_BAD_INPUT, "--plot %s", fault)
                 : ALPHACALC_OK;
}

alphacalc_status figure_check(const request *job)
{
    if (job->given[OPTION_CASES]) {
        return ALPHACALC_OK;
    }
    option_id pivot = job->view.pivot ? option_named(job->view.pivot) : OPTION_COUNT;
    const option_grid *grid = &job->grid;
    size_t axes = 0;
    double curves = 1;
    double points = 1;
    bool has_orders = false;
    for (size_t i = 0; i <= grid->axis_count; i++) {
        const axis *along = i < grid->axis_count ? &grid->axes[i] : &job->orders;
        points *= larger((double)along->count, 1);
        if (!axis_varies(along)) {
            continue;
        }
        option_form form = option_specs[along->option].form;
        bool is_axis = along->option != pivot && form != FORM_WORD;
        has_orders |= is_axis && along->option == OPTION_S;
        axes += is_axis;
        curves *= is_axis ? 1 : (double)along->count;
    }
    if (has_orders && job->view.shown_count == 0 && job->orders.count > 0) {
        curves = points / (double)job->orders.count;
    }
    return check_shape(job, has_orders ? 1 : axes, curves, points,
                       job->kind == &sweep_command || job->kind == &solve_command);
}

/* What all rows share, and what moves with x without being shown. */
static const char *title_of(const arrangement *plan, alphacalc_problem *known, bool names_schedule)
{
    const sheet *rows = plan->rows;
    const request *job = rows->job;
    document *doc = plan->doc;
    alphacalc_problem *sample = known ? known : job->problem;
    bool left_out[OPTION_COUNT];
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        /* The rows of a file have defaults of their own. */
        left_out[id] = job->varied[id] || id == job->sought || (!known && !job->given[id]);
    }
    /* The default range moves with eta, so the title gives its rule. */
    bool range_moves = (job->varied[OPTION_ETA] || job->finds_eta) && job->sought != OPTION_RANGE &&
                       problem_input(sample, OPTION_RANGE) && !request_has(job, OPTION_RANGE);
    bool has_eta = request_has(job, OPTION_ETA) || !request_has_list(job);
    interval means = job->mean_ratios;
    left_out[OPTION_RANGE] |= range_moves;
    left_out[OPTION_ETA] |= job->finds_eta || (!has_eta && means_differ(means));
    const char *word =
        names_schedule && !left_out[OPTION_SCHEDULE] ? input_word(sample, OPTION_SCHEDULE) : NULL;
    const char *title = spell_title(doc, sample, left_out);
    title = word ? document_join(doc, word, title) : title;
    bool is_told[OPTION_COUNT];
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        is_told[id] = (id < OPTION_INPUT_COUNT && !left_out[id]) ||
                      (id == OPTION_SCHEDULE && !names_schedule);
    }
    const char *shared = spell_shared(plan, is_told, true);
    title = document_join(doc, title, shared);
    const char *moving = "";
    for (size_t i = 0; i < rows->input_count; i++) {
        if (plan->uses[i] == USE_OF_LINE || plan->uses[i] == USE_NONE) {
            moving = document_print(doc, "%s; %s varies too", moving, rows->inputs[i].title);
        }
    }
    const char *more = document_print(doc, "%s%s", range_moves ? ", R = η/4" : "", moving);
    if (means_differ(means)) {
        more = document_print(doc, "%s; mean stepsizes differ: %.4g%s to %.4g%s", more, means.low,
                              has_eta ? " η" : "", means.high, has_eta ? " η" : "");
    }
    return document_print(doc, "%s%s", title,
                          typeset_math(doc, *title || !*more ? more : more + strlen(", ")));
}

static const char *only_schedule(const arrangement *plan, alphacalc_problem *known)
{
    const sheet *rows = plan->rows;
    const request *job = rows->job;
    for (size_t i = 0; i < rows->input_count; i++) {
        if (rows->inputs[i].id == OPTION_SCHEDULE) {
            return spell_setting(plan, 0, i, true);
        }
    }
    const char *word = input_word(known ? known : job->problem, OPTION_SCHEDULE);
    return word && (known || job->given[OPTION_SCHEDULE]) ? word : "";
}

static int compare_points(const void *first, const void *second, void *context)
{
    const figure *picture = context;
    size_t rows[2] = {*(const size_t *)first, *(const size_t *)second};
    double keys[2][3];
    for (int i = 0; i < 2; i++) {
        keys[i][0] = (double)picture->plan.groups.of_row[rows[i]];
        keys[i][1] = figure_coordinate(picture, rows[i], picture->x);
        keys[i][2] = figure_coordinate(picture, rows[i], picture->y);
    }
    int k = 0;
    while (k < 2 && keys[0][k] == keys[1][k]) {
        k++;
    }
    return (keys[0][k] > keys[1][k]) - (keys[0][k] < keys[1][k]);
}

static bool are_alike(cell first, cell second)
{
    return strcmp(spell(first).text, spell(second).text) == 0 && gap_of(first) == gap_of(second);
}

/* A point may be given twice, as long as it has one height. */
static alphacalc_status order_points(figure *picture)
{
    const sheet *rows = picture->plan.rows;
    size_t *order = picture->order;
    size_t count = 0;
    for (size_t row = 0; row < rows->count; row++) {
        if (!isnan(figure_coordinate(picture, row, picture->x)) &&
            !isnan(figure_coordinate(picture, row, picture->y))) {
            order[count++] = row;
        }
    }
    qsort_r(order, count, sizeof *order, compare_points, picture);
    for (size_t i = 0; i < count; i++) {
        size_t last = picture->count > 0 ? order[picture->count - 1] : 0;
        size_t row = order[i];
        if (picture->count == 0 || compare_points(&last, &row, picture) != 0) {
            order[picture->count++] = row;
        } else if (!are_alike(sheet_cell_at(rows, last, 0), sheet_cell_at(rows, row, 0))) {
            return refuse_collision(&picture->plan, last < row ? last : row,
                                    last < row ? row : last, true);
        }
    }
    return ALPHACALC_OK;
}

alphacalc_status add_figure(const question *q, const sheet *rows)
{
    const request *job = q->job;
    figure picture = {.order = document_alloc(q->doc, (rows->count + 1) * sizeof(size_t))};
    arrangement *plan = &picture.plan;
    if (!picture.order || !arrange(plan, rows, q->doc, true)) {
        return problem_no_memory(job->problem);
    }
    size_t axes = 0;
    for (size_t i = 0; i < rows->input_count; i++) {
        if (plan->uses[i] == USE_LINES) {
            /* The first --vary runs along x. */
            bool is_first =
                axes++ == 0 || (job->grid.axis_count > 0 &&
                                option_grid_axis(&job->grid, rows->inputs[i].id) <
                                    option_grid_axis(&job->grid, rows->inputs[picture.x].id));
            picture.y = axes > 1 && is_first ? picture.x : i;
            picture.x = is_first ? i : picture.x;
        }
    }
    cell_kind kind = rows->count > 0 ? sheet_cell_at(rows, 0, 0).kind : CELL_VALUE;
    if (kind == CELL_TEXT || kind == CELL_LIST || kind == CELL_TRUTH) {
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "--plot draws the first result in --show, and %s is no number",
                           rows->results[0].key);
    }
    alphacalc_status status = check_shape(job, axes, (double)plan->groups.count,
                                          rows->has_overflowed ? INFINITY : 0, kind == CELL_INDEX);
    status = status == ALPHACALC_OK ? order_points(&picture) : status;
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (!(picture.names = name_groups(plan, true))) {
        return problem_no_memory(job->problem);
    }
    bool has_names = *picture.names[0] || (rows->result_count > 1 && job->view.shown_count == 0);
    alphacalc_problem *known = job->has_rows ? job->sample : q->problem; /* with its defaults */
    picture.title = title_of(plan, known, has_names);
    picture.names[0] = has_names ? picture.names[0] : only_schedule(plan, known);
    if (axes > 1) {
        return add_phases(q, &picture);
    }
    add_curves(q, &picture);
    return ALPHACALC_OK;
}
