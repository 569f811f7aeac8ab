#include "commands/command.h"

#include "commands/inputs.h"

#include <string.h>

static const command *const commands[] = {
    &overview_command, &solve_command, &h_command,      &sweep_command, &tune_command,
    &regimes_command,  &check_command, &bounds_command, &tail_command,  &forecast_command,
};

const command *command_named(const char *name)
{
    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (strcmp(name, commands[i]->about.name) == 0) {
            return commands[i];
        }
    }
    return NULL;
}

bool command_takes(const command *kind, option_id id)
{
    if (id == OPTION_TITLE || id == OPTION_SIZE) {
        return kind->takes[OPTION_PLOT];
    }
    if (id == OPTION_PIVOT || id == OPTION_SHOW || id == OPTION_ROUND) {
        return !kind->summarizes && (id != OPTION_PIVOT || kind->takes[OPTION_VARY]);
    }
    option_group group = option_specs[id].group;
    return group == GROUP_QUESTION ? kind->takes[id]
                                   : group != GROUP_OWN_DATA || !kind->refuses_own_data;
}

const alphacalc_command *alphacalc_command_at(size_t index)
{
    return index < LENGTH(commands) ? &commands[index]->about : NULL;
}

const alphacalc_option *alphacalc_option_at(const char *command_name, size_t index)
{
    const command *kind = command_name ? command_named(command_name) : NULL;
    for (option_group group = 0; (kind || !command_name) && group < GROUP_COUNT; group++) {
        for (option_id id = 0; id < OPTION_COUNT; id++) {
            const option_spec *spec = &option_specs[id];
            if (spec->shown.help && spec->group == group && (!kind || command_takes(kind, id)) &&
                index-- == 0) {
                return &spec->shown;
            }
        }
    }
    return NULL;
}

alphacalc_status request_require(const request *job, option_id id)
{
    return request_has(job, id)
               ? ALPHACALC_OK
               : problem_say(job->problem, ALPHACALC_BAD_INPUT, "%s needs --%s: %s",
                             job->kind->about.name, option_flag(id), option_specs[id].shown.help);
}

alphacalc_status request_draw_one(request *job)
{
    job->wants_figure &= !job->has_rows;
    return job->given[OPTION_PLOT] && job->has_rows
               ? problem_say(job->problem, ALPHACALC_BAD_INPUT,
                             "--plot draws one problem here, so it conflicts with --%s",
                             job->given[OPTION_VARY] ? "vary" : "cases")
               : ALPHACALC_OK;
}

alphacalc_status worse_status(alphacalc_status first, alphacalc_status second)
{
    if (first == ALPHACALC_BAD_INPUT || second == ALPHACALC_BAD_INPUT) {
        return ALPHACALC_BAD_INPUT;
    }
    return second < ALPHACALC_OK && second < first ? second : first;
}

bool question_accept(question *q, const alphacalc_problem *source, alphacalc_status status,
                     const char *about)
{
    if (status >= ALPHACALC_OK || !question_goes_on(q)) {
        return status >= ALPHACALC_OK;
    }
    const char *cause = source ? source->caller.message : "out of memory";
    cause = document_print(q->doc, "%s%s%s", about ? about : "", about ? ": " : "", cause);
    if (!q->message || strcmp(cause, q->message) != 0) {
        document_add_note(q->doc, status, cause);
    }
    q->message = worse_status(q->status, status) != q->status ? cause : q->message;
    q->status = worse_status(q->status, status);
    return false;
}

const assignment *question_change(const question *q, option_id id)
{
    for (size_t i = 0; i < q->change_count; i++) {
        if (q->changes[i].id == id) {
            return &q->changes[i];
        }
    }
    return NULL;
}

void question_allot(const question *q, alphacalc_problem *problem, size_t parts)
{
    call_context *caller = &problem->caller;
    double now = q->deadline > 0 ? processor_seconds() : 0;
    caller->deadline = now + larger(q->deadline - now, 0) / (double)parts;
    caller->known = caller->known_rho = (interval){-INFINITY, INFINITY};
}

cell result_cell(cell_kind kind, alphacalc_problem *problem, alphacalc_status status,
                 alphacalc_estimate result, interval known)
{
    double tol = input_number(problem, OPTION_TOL);
    /* Tables show ten digits, or as many as the tolerance asks for. */
    cell value = estimate_cell(kind, result, tol < 1e-10 ? (int)fmin(round(-log10(tol)), 16) : 10);
    value.number = status < ALPHACALC_OK ? no_estimate : result;
    value.is_bracket = status == ALPHACALC_INACCURATE;
    value.known = known;
    return value;
}
