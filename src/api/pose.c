#include "api/pose.h"

#include "api/files.h"

#include <string.h>

/* Beside schedules on a list of stepsizes, `constant` means their mean. */
static bool is_mean_of_list(const question *q, const assignment *change)
{
    return change->id == OPTION_SCHEDULE && q->job->grid.axis_count > 0 &&
           problem_has(q->problem, OPTION_STEPS) &&
           option_word(OPTION_SCHEDULE, change->text) == SCHEDULE_CONSTANT;
}

static void take_mean_of_list(question *q)
{
    alphacalc_problem *constant = NULL;
    question_accept(q, q->problem, alphacalc_counterpart(q->problem, "constant", &constant), NULL);
    if (constant) {
        alphacalc_free(q->problem);
        q->problem = constant;
    }
}

/* Reads each file that the row names, or reads in another way. */
static void read_files(question *q)
{
    bool is_stale[OPTION_COUNT] = {false};
    bool all_are_stale = false;
    for (const assignment *change = q->changes; change < q->changes + q->change_count; change++) {
        const option_spec *spec = &option_specs[change->id];
        is_stale[spec->guides ? spec->guides : change->id] |= !change->is_label;
        all_are_stale |= spec->group == GROUP_FILES && !change->is_label;
    }
    question_accept(q, q->problem, files_check(q->problem, true), NULL);
    for (option_id id = 0; id < OPTION_COUNT && question_goes_on(q); id++) {
        if (option_specs[id].form != FORM_FILE || !problem_has(q->problem, id) ||
            !(is_stale[id] || all_are_stale)) {
            continue;
        }
        alphacalc_status status =
            strcmp(option_text(&q->problem->options[id]), "-") == 0
                ? problem_say(q->problem, ALPHACALC_BAD_INPUT, "a case can't read standard input")
                : files_read(q->problem, id);
        if (question_accept(q, q->problem, status, NULL) && q->problem->caller.message[0]) {
            document_add_note(q->doc, ALPHACALC_OK, q->problem->caller.message);
        }
    }
}

/* Returns whether the row asks for the mean of a list. */
static bool apply_changes(question *q)
{
    bool wants_mean = false;
    for (const assignment *change = q->changes; change < q->changes + q->change_count; change++) {
        if (is_mean_of_list(q, change)) {
            wants_mean = true;
        } else if (!change->is_label) {
            alphacalc_status status =
                change->text ? problem_set(q->problem, change->id, change->text)
                             : alphacalc_set_number(q->problem, option_specs[change->id].name,
                                                    change->number);
            question_accept(q, q->problem, status, NULL);
        }
    }
    if (q->job->given[OPTION_CASES]) {
        read_files(q);
    }
    return wants_mean;
}

static void complete(const question *q)
{
    if (q->job->kind->complete && question_goes_on(q)) {
        q->job->kind->complete(q->job, q->problem);
    }
}

void question_pose(question *q, const char *fault)
{
    const request *job = q->job;
    q->problem = question_copy(q, job->problem);
    if (!q->problem) {
        return;
    }
    q->computes = true;
    if (fault) {
        question_accept(q, q->problem, problem_say(q->problem, ALPHACALC_BAD_INPUT, "%s", fault),
                        NULL);
    }
    if (q->changes && apply_changes(q) && question_goes_on(q)) {
        complete(q);
        take_mean_of_list(q);
    }
    if (!job->kind->keeps_unused && question_goes_on(q)) {
        if (job->has_rows) {
            alphacalc_drop_unused(q->problem);
        }
        complete(q);
        question_accept(q, q->problem, alphacalc_validate(q->problem), NULL);
    }
    q->computes = q->status == ALPHACALC_OK;
}
