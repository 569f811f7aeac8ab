#include "commands/figure.h"
#include "commands/outcome.h"

enum { MOST_PLOT_POINTS = 250000, MOST_SERIES = 8 };

/* The state is the figure, or NULL. */
static alphacalc_status plan_figure(request *job, document *doc)
{
    const option_grid *grid = &job->grid;
    figure picture = {.of_indices = true};
    bool fits = true;
    for (const axis *along = grid->axes; along < grid->axes + grid->axis_count; along++) {
        bool is_word = option_specs[along->option].form == FORM_WORD;
        const axis **part = is_word ? &picture.series : picture.x ? &picture.y : &picture.x;
        if (axis_varies(along)) {
            fits &= !*part && (!is_word || along->count <= MOST_SERIES);
            *part = along;
        }
    }
    if (!fits || !picture.x || grid->count > MOST_PLOT_POINTS) {
        return problem_say(
            job->problem, job->given[OPTION_PLOT] ? ALPHACALC_BAD_INPUT : ALPHACALC_OK,
            fits && picture.x ? "--plot has a limit of 250,000 points"
                              : "--plot needs one or two numeric --vary with several values, and "
                                "can have one more over the schedule");
    }
    picture.heights = document_alloc(doc, grid->count * sizeof(double));
    figure *kept = job->state = document_alloc(doc, sizeof picture);
    if (!kept) {
        return problem_no_memory(job->problem);
    }
    for (size_t i = 0; i < grid->count; i++) {
        picture.heights[i] = NAN; /* for any row that the budget leaves out */
    }
    *kept = picture;
    return ALPHACALC_OK;
}

static alphacalc_status begin(request *job, document *doc)
{
    if (!job->has_rows) {
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "sweep needs either --vary NAME=FROM:TO:COUNT or --cases FILE");
    }
    return job->wants_figure ? plan_figure(job, doc) : ALPHACALC_OK;
}

static void answer(question *q)
{
    record *row = &q->doc->root;
    outcome found = solve_problem(q, 0, 1);
    question_accept(q, q->problem, found.status, NULL);
    solve_isotropic(q, &found);
    begin_row(q, row);
    add_outcome(q, row, &found);
    end_row(q, row, FOR_TABLES);
    add_provenance(q, row);
    const figure *picture = q->job->state;
    if (picture) {
        const option_grid *grid = &q->job->grid;
        size_t at = option_grid_place(grid, picture->series, q->index);
        at = at * (picture->y ? picture->y->count : 1) +
             option_grid_place(grid, picture->y, q->index);
        at = at * picture->x->count + option_grid_place(grid, picture->x, q->index);
        /* Rows that repeat a point, along an axis that does not vary, have the same height. */
#pragma omp atomic write
        picture->heights[at] = index_of(&found);
    }
}

static const char *title_of(const request *job, document *doc)
{
    alphacalc_problem *sample = job->sample;
    bool left_out[OPTION_COUNT];
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        left_out[id] = job->varied[id];
    }
    /* The default range moves with eta, so the title gives its rule. */
    bool range_moves = job->varied[OPTION_ETA] && problem_input(sample, OPTION_RANGE) &&
                       !request_has(job, OPTION_RANGE);
    bool has_eta = request_has(job, OPTION_ETA) || !request_has_list(job);
    interval means = job->mean_ratios;
    left_out[OPTION_RANGE] |= range_moves;
    left_out[OPTION_ETA] |= !has_eta && means_differ(means);
    const char *title = document_print(doc, "%s%s", spell_inputs(doc, sample, left_out),
                                       range_moves ? ", R = η/4" : "");
    return means_differ(means)
               ? document_print(doc, "%s; mean stepsizes differ: %.4g%s to %.4g%s", title,
                                means.low, has_eta ? " η" : "", means.high, has_eta ? " η" : "")
               : title;
}

static void finish(question *q)
{
    figure *picture = q->job->state;
    if (picture) {
        alphacalc_problem *sample = q->job->sample;
        picture->title = sample ? title_of(q->job, q->doc) : "";
        picture->name = sample ? input_word(sample, OPTION_SCHEDULE) : "";
        add_figure(q->doc, picture);
    }
}

const command sweep_command = {
    {"sweep", "alpha over a grid of options, or for each row of a file",
     "alphacalc sweep --vary schedule=constant,cyclic,iid --vary eta=0.2:0.3:11 --d 20 --b 4\n"
     "alphacalc sweep --vary b=1:64:7:log --d 20 --eta 0.05 --plot batch.pdf\n"
     "alphacalc sweep --cases settings.csv --format csv\n"},
    .takes = {[OPTION_VARY] = true, [OPTION_CASES] = true, [OPTION_PLOT] = true},
    .begin = begin,
    .answer = answer,
    .finish = finish,
};
