/* Checks a request as a whole, and has it answered. */
#include "api/files.h"
#include "api/pose.h"
#include "api/rows.h"
#include "api/shape.h"
#include "commands/inputs.h"
#include "commands/view.h"

static alphacalc_status check_command_takes(request *job, document *doc)
{
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (!job->given[id] || command_takes(job->kind, id)) {
            continue;
        }
        const char *takers = "";
        for (size_t i = 1; alphacalc_command_at(i); i++) {
            const char *name = alphacalc_command_at(i)->name;
            if (command_takes(command_named(name), id)) {
                takers = document_join(doc, takers, name);
            }
        }
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "--%s has no use here; it belongs to: %s", option_flag(id), takers);
    }
    return ALPHACALC_OK;
}

/* With --cases, a file and the way to read it may be named in different places. */
static alphacalc_status check_files(request *job)
{
    bool has_file = job->given[OPTION_CASES];
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        has_file |= job->given[id] && option_specs[id].form == FORM_FILE;
    }
    for (option_id id = 0; id < OPTION_COUNT && !has_file; id++) {
        if (job->given[id] && option_specs[id].group == GROUP_FILES) {
            return problem_say(job->problem, ALPHACALC_BAD_INPUT, "--%s has no use without a file",
                               option_flag(id));
        }
    }
    return files_check(job->problem, !job->given[OPTION_CASES]);
}

static alphacalc_status read_grid(request *job, document *doc)
{
    alphacalc_problem *problem = job->problem;
    if (job->given[OPTION_CASES]) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "--vary conflicts with --cases: give one");
    }
    bool allowed[OPTION_COUNT];
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const option_spec *spec = &option_specs[id];
        allowed[id] = (spec->form < FORM_LIST || id == OPTION_S) && !spec->per_run &&
                      !spec->guides && command_takes(job->kind, id);
    }
    alphacalc_status status = option_grid_parse(&job->grid, input_word(problem, OPTION_VARY),
                                                allowed, doc, &problem->caller);
    for (size_t i = 0; status == ALPHACALC_OK && i < job->grid.axis_count; i++) {
        option_id id = job->grid.axes[i].option;
        if (request_has(job, id)) {
            return problem_say(problem, ALPHACALC_BAD_INPUT,
                               "--vary %s conflicts with %s%s: give one", option_flag(id),
                               job->given[id] ? "--" : "another --vary ", option_flag(id));
        }
        job->varied[id] = true;
    }
    return status;
}

static alphacalc_status check_rest(request *job)
{
    const option_value *method = &job->problem->options[OPTION_METHOD];
    bool has_method = job->varied[OPTION_METHOD] || method->number != METHOD_QUAD;
    if (job->digits && (request_has(job, OPTION_TOL) || has_method) && !job->given[OPTION_CASES]) {
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "--digits conflicts with --%s: give one", has_method ? "method" : "tol");
    }
    bool has_stepsize = request_has(job, OPTION_ETA) || request_has_list(job) || job->finds_eta;
    for (size_t i = 0; i < job->grid.axis_count && !has_stepsize; i++) {
        option_id id = job->grid.axes[i].option;
        if (option_specs[id].moves_eta) {
            return problem_say(
                job->problem, ALPHACALC_BAD_INPUT,
                "--vary %s needs --eta or --steps, as the default stepsize moves with it",
                option_flag(id));
        }
    }
    return ALPHACALC_OK;
}

static bool open_request(session *call, case_source *cases)
{
    request *job = &call->job;
    const option_value *options = job->problem->options;
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        job->given[id] = options[id].given && !options[id].was_read;
    }
    call->has_format = job->given[OPTION_FORMAT];
    call->format = (format_kind)options[OPTION_FORMAT].number;
    job->digits = (int)options[OPTION_DIGITS].number;
    job->has_rows = job->given[OPTION_VARY] || job->given[OPTION_CASES];
    job->wants_figure = job->given[OPTION_PLOT] || !call->has_format;
    document *doc = &call->memory;
    return session_accept(call, check_command_takes(job, doc)) &&
           session_accept(call, check_files(job)) &&
           (!job->given[OPTION_VARY] || session_accept(call, read_grid(job, doc))) &&
           (!job->given[OPTION_CASES] || case_source_open(cases, call)) &&
           (!job->kind->begin || session_accept(call, job->kind->begin(job, doc))) &&
           session_accept(call, check_rest(job)) && session_accept(call, view_open(job, doc));
}

static void answer_one(session *call)
{
    const request *job = &call->job;
    document doc;
    document_start(&doc, session_readers(call, false), false);
    question q = {.job = job, .doc = &doc, .deadline = call->caller->deadline};
    question_pose(&q, NULL);
    if (q.computes && !job->kind->keeps_unused) {
        bool used[OPTION_COUNT];
        for (option_id id = 0; id < OPTION_COUNT; id++) {
            used[id] = input_is_used(job, q.problem, id);
        }
        q.computes = question_accept(&q, job->problem, refuse_unused(job, used), NULL);
    }
    if (q.computes) {
        job->kind->answer(&q);
    }
    shape_answer(&q);
    session_conclude(call, &q, question_goes_on(&q));
    alphacalc_free(q.problem);
    document_close(&doc);
}

static void answer(session *call)
{
    request *job = &call->job;
    job->problem->caller = (call_context){
        .report = session_progress, .user = call, .is_stopped = session_is_stopped, .asker = call};
    const option_value *budget = &job->problem->options[OPTION_BUDGET];
    bool started_clock = context_start(call->caller, budget->given ? budget->number : INFINITY);
    case_source cases = {0};
    if (open_request(call, &cases)) {
        if (job->has_rows || job->kind->summarizes) {
            answer_rows(call, &cases);
        } else {
            answer_one(call);
        }
    }
    session_accept(call, call->memory.out_of_memory ? ALPHACALC_NO_MEMORY : ALPHACALC_OK);
    cases_close(cases.file);
    context_finish(call->caller, started_clock);
    if (job->kind->release) {
        job->kind->release(job);
    }
}

alphacalc_status alphacalc_ask(alphacalc_problem *problem, const char *command_name,
                               alphacalc_receiver *receive, void *context)
{
    session call = {.job = {.kind = command_named(command_name),
                            .problem = alphacalc_copy(problem),
                            .mean_ratios = {INFINITY, 0},
                            .sought = OPTION_COUNT},
                    .caller = &problem->caller,
                    .receive = receive,
                    .context = context,
                    .thread = pthread_self(),
                    .fraction = NAN,
                    .callers_locale = decimal_locale_begin()};
    problem->caller.message[0] = '\0';
    document_start(&call.memory, 0, false);
    if (!call.job.problem) {
        session_note(&call, ALPHACALC_NO_MEMORY, "out of memory");
    } else if (!call.job.kind) {
        session_note(&call, ALPHACALC_BAD_INPUT,
                     document_print(&call.memory, "unknown command '%.60s'", command_name));
    } else {
        answer(&call);
    }
    alphacalc_free(call.job.sample);
    alphacalc_free(call.job.problem);
    document_close(&call.memory);
    decimal_locale_end(call.callers_locale);
    return call.status;
}
