#include "api/survey.h"

#include "api/pose.h"
#include "commands/inputs.h"
#include "commands/view.h"

#include <string.h>

/* Points along each axis, and along the diagonal. */
enum { PROBES = 12, MOST_PROBES = PROBES * (MOST_AXES + 1) };

typedef struct {
    document doc;
    assignment changes[MOST_AXES];
    question row;
} probe;

/* The different points to look at. Returns their count. */
static size_t place_probes(const option_grid *grid, size_t indices[MOST_PROBES])
{
    size_t count = 0;
    for (size_t n = 0; grid->axis_count > 0 && n < PROBES * (grid->axis_count + 1); n++) {
        size_t index = 0;
        for (size_t i = 0; i < grid->axis_count; i++) {
            size_t length = grid->axes[i].count;
            size_t moving = (n % PROBES * (length - 1) + PROBES - 2) / (PROBES - 1);
            bool moves = n / PROBES == i || n / PROBES == grid->axis_count;
            index = index * length + (moves ? moving : length / 2);
        }
        size_t earlier = 0;
        while (earlier < count && indices[earlier] != index) {
            earlier++;
        }
        indices[earlier] = index;
        count += earlier == count;
    }
    return count;
}

void survey_mean(const question *row, interval *ratios)
{
    const request *job = row->job;
    bool has_own_lists = job->varied[OPTION_STEPS] || job->varied[OPTION_STEPS_FILE];
    if (row->problem && row->problem->resolved && !job->finds_eta && !has_own_lists) {
        double ratio = mean_ratio(job, row->problem);
        *ratios = (interval){smaller(ratios->low, ratio), larger(ratios->high, ratio)};
    }
}

static int options_in_use(alphacalc_problem *problem)
{
    return (problem_input(problem, OPTION_P) != NULL) +
           (problem_input(problem, OPTION_RANGE) != NULL);
}

static alphacalc_status judge_probes(request *job, const probe *probes, size_t count)
{
    bool used[OPTION_COUNT] = {false};
    const question *faulty = NULL;
    bool same_fault = true;
    alphacalc_problem *fullest = NULL;
    for (const probe *at = probes; at < probes + count; at++) {
        const question *row = &at->row;
        if (!row->computes) {
            same_fault &= !faulty || strcmp(faulty->message, row->message) == 0;
            faulty = row;
            continue;
        }
        for (option_id id = 0; id < OPTION_COUNT; id++) {
            used[id] |= input_is_used(job, row->problem, id);
        }
        survey_mean(row, &job->mean_ratios);
        fullest = !fullest || options_in_use(row->problem) > options_in_use(fullest) ? row->problem
                                                                                     : fullest;
    }
    if (!fullest) {
        return faulty && same_fault
                   ? problem_say(job->problem, faulty->status, "%s", faulty->message)
                   : ALPHACALC_OK;
    }
    if (!(job->sample = alphacalc_copy(fullest))) {
        return problem_no_memory(job->problem);
    }
    job->sample->caller = (call_context){0};
    alphacalc_validate(job->sample);
    /* A probe that failed may have been the one to use an option. */
    return faulty ? ALPHACALC_OK : refuse_unused(job, used);
}

/* Starts `doc` with the row that a question would have, without its results; NULL if memory runs
 * out. */
static const record *blank_row(question row, document *doc, audience readers)
{
    document_start(doc, readers, true);
    row.doc = doc;
    row.computes = false;
    row.job->kind->answer(&row);
    return doc->out_of_memory ? NULL : doc->blocks ? doc->blocks->first_row : &doc->root;
}

/* Settles what needs the names of the columns: the keys of labels, --show and --pivot. */
static bool name_columns(session *call, const case_source *cases, sheet *kept)
{
    request *job = &call->job;
    document doc;
    question any = {.job = job, .problem = job->problem};
    bool fits = true;
    if (cases->file) {
        const record *row = blank_row(any, &doc, FOR_CSV);
        if ((fits = row != NULL)) {
            case_source_name_labels(cases, call, row);
        }
        document_close(&doc);
    }
    const record *row = blank_row(any, &doc, session_readers(call, true));
    alphacalc_status status = fits && row ? view_check(job, row) : ALPHACALC_NO_MEMORY;
    if (status == ALPHACALC_OK && (job->view.pivots_table || job->view.draws_rows)) {
        status = sheet_open(kept, job, &call->memory, row);
    }
    document_close(&doc);
    return session_accept(call, status);
}

static bool send_head(session *call, const probe *probes, size_t count, table_layout *table)
{
    request *job = &call->job;
    question any = {.job = job, .problem = job->problem};
    bool fits = true;
    for (size_t i = 0; fits && i <= count; i++) {
        document doc;
        const record *row =
            blank_row(i < count ? probes[i].row : any, &doc, session_readers(call, true));
        const text_block *shown = view_blocks(job, &doc);
        row = shown ? shown->first_row : row;
        fits = !doc.out_of_memory && row &&
               ((i == count && count > 0) || layout_fit(table, row, true));
        if (fits && i == count) {
            draft head;
            draft_open(&head);
            if (head.out) {
                write_head(table, head.out, row);
            }
            draft_close(&head, true);
            session_send_draft(call, &head);
        }
        document_close(&doc);
    }
    return session_accept(call, fits ? ALPHACALC_OK : ALPHACALC_NO_MEMORY);
}

bool survey_rows(session *call, const case_source *cases, table_layout *table, sheet *kept)
{
    request *job = &call->job;
    size_t indices[MOST_PROBES];
    size_t count = place_probes(&job->grid, indices);
    probe *probes = document_alloc(&call->memory, count * sizeof *probes);
    bool has_memory = probes != NULL;
    for (size_t i = 0; probes && i < count; i++) {
        probe *at = &probes[i];
        document_start(&at->doc, 0, true);
        at->row =
            (question){.job = job,
                       .doc = &at->doc,
                       .changes = at->changes,
                       .index = indices[i],
                       .change_count = option_grid_point(&job->grid, indices[i], at->changes)};
        question_pose(&at->row, NULL);
        has_memory &= !at->doc.out_of_memory;
    }
    bool is_sound =
        session_accept(call, has_memory ? judge_probes(job, probes, count) : ALPHACALC_NO_MEMORY);
    /* The rows of a file are not known yet. */
    bool may_differ = request_has_list(job) || request_has(job, OPTION_TRANSITIONS_FILE);
    job->shows_means = cases->file ? may_differ : means_differ(job->mean_ratios);
    if (is_sound && has_memory && !job->kind->summarizes) {
        is_sound =
            name_columns(call, cases, kept) &&
            (!call->has_format || job->view.pivots_table || send_head(call, probes, count, table));
    }
    for (size_t i = 0; probes && i < count; i++) {
        alphacalc_free(probes[i].row.problem);
        document_close(&probes[i].doc);
    }
    return is_sound;
}
