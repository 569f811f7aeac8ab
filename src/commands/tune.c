#include "commands/outcome.h"

static alphacalc_status begin(request *job, document *doc)
{
    static const char *const headline[] = {"value", NULL};
    (void)doc;
    job->headline = headline;
    if (!job->given[OPTION_FOR]) {
        return problem_say(job->problem, ALPHACALC_BAD_INPUT, "tune needs --for with %s",
                           option_specs[OPTION_FOR].accepts);
    }
    const char *name = input_word(job->problem, OPTION_FOR);
    job->sought = option_named(name);
    job->finds_eta = job->sought == OPTION_ETA;
    /* A column of --cases may hold an old value, which the answer replaces. */
    if (job->given[job->sought] || (job->varied[job->sought] && job->given[OPTION_VARY])) {
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "--%s conflicts with --for %s, which looks for it", name, name);
    }
    return request_require(job, OPTION_ALPHA);
}

/* Any value of the option lets the others be checked. */
static void complete(const request *job, alphacalc_problem *problem)
{
    const option_spec *spec = &option_specs[job->sought];
    if (job->sought == OPTION_ETA) {
        problem_put_any_eta(problem);
    } else {
        problem_put(problem, job->sought, job->sought == OPTION_RANGE ? 0 : smaller(spec->high, 1));
    }
}

/* The largest stepsize when the option is x, or NaN. */
static double peak_at(const question *q, double x)
{
    alphacalc_problem *trial = question_copy(q, q->problem);
    const setting *run = NULL;
    bool is_valid =
        trial &&
        alphacalc_set_number(trial, option_specs[q->job->sought].name, x) == ALPHACALC_OK &&
        question_try(q, setting_of(trial, &run));
    double peak = is_valid ? run->plan.highest : NAN;
    alphacalc_free(trial);
    return peak;
}

static cell peak_of(const question *q, cell value)
{
    cell peak = value;
    alphacalc_estimate x = value.number;
    option_id sought = q->job->sought;
    if (!isnan(x.value)) {
        double at = peak_at(q, x.value);
        double reach = fmax(fabs(peak_at(q, x.value + x.error) - at),
                            fabs(peak_at(q, x.value - x.error) - at));
        peak.number = (alphacalc_estimate){at, fmax(reach, 0) + 4 * ROUNDOFF * at};
    } else if (value.is_bracket) {
        /* It rises with eta and R. */
        bool rises = sought == OPTION_ETA || sought == OPTION_RANGE;
        peak.known.low = rises ? fmax(peak_at(q, value.known.low), -INFINITY) : -INFINITY;
        peak.known.high = rises ? fmin(peak_at(q, value.known.high), INFINITY) : INFINITY;
    }
    return peak;
}

static void answer(question *q)
{
    alphacalc_problem *problem = q->problem;
    document *doc = q->doc;
    option_id sought = q->job->sought;
    const char *name = option_specs[sought].name;
    double alpha = input_number(problem, OPTION_ALPHA);
    alphacalc_estimate found = no_estimate;
    alphacalc_status status = q->status;
    question_allot(q, problem, 1);
    if (question_goes_on(q)) {
        status = alphacalc_tune(problem, name, alpha, &found);
        question_accept(q, problem, status, NULL);
    }
    const char *reason =
        status == ALPHACALC_NONE ? document_keep(doc, problem->caller.message) : q->message;
    cell value = result_cell(CELL_VALUE, problem, status, found, problem->caller.known);
    problem->caller.deadline = 0;
    cell peak = peak_of(q, value);
    /* The inputs are shown with the value found. */
    q->has_found = q->computes && status == ALPHACALC_OK;
    if (q->has_found) {
        problem_put(problem, sought, found.value);
        q->has_found = question_accept(q, problem, alphacalc_validate(problem), NULL);
    }
    record *row = &doc->root;
    begin_row(q, row);
    record_add(row, "status", "status", FOR_ALL,
               text_cell(status == ALPHACALC_NONE ? "unreachable" : alphacalc_status_name(status)));
    record_add(row, "for", "for", FOR_ALL, in_role(ROLE_INPUT, text_cell(name)));
    record_add(row, "alpha", "α", FOR_ALL, in_role(ROLE_SETTING, input_cell(q, OPTION_ALPHA)));
    record_add_result(row, "value", NULL, "value", FOR_ALL, value);
    record_add(row, "message", NULL, FOR_MACHINES, text_cell(reason));
    record_add_result(row, "peak", NULL, "peak stepsize", FOR_ALL, peak);
    if (q->has_found) {
        describe_problem(q);
    } else if (!q->job->has_rows) {
        bool left_out[OPTION_COUNT] = {false};
        left_out[sought] = true;
        say(doc, "Schedule %s, with %s.", input_word(problem, OPTION_SCHEDULE),
            spell_inputs(doc, problem, left_out));
    }
    end_row(q, row, FOR_TABLES);
    add_provenance(q, row);
    if (status == ALPHACALC_OK) {
        say(doc, "This is the smallest --%s that gives α %s %.10g.", name,
            sought == OPTION_B ? "≥" : "=", alpha);
    } else if (status == ALPHACALC_NONE) {
        say(doc, "Out of reach: %s.", reason);
    }
    explain_status(doc, status);
}

const command tune_command = {
    {"tune", "the smallest value of an option, such as eta, that gives a chosen alpha",
     "alphacalc tune --for eta --alpha 3 --d 20 --b 4\n"
     "alphacalc tune --for p --alpha 2 --schedule markov --d 20 --b 4\n"
     "alphacalc tune --for eta --alpha 4 --vary b=1:256:9:log --d 20\n"},
    .takes = {[OPTION_FOR] = true,
              [OPTION_ALPHA] = true,
              [OPTION_VARY] = true,
              [OPTION_CASES] = true,
              [OPTION_PLOT] = true},
    .begin = begin,
    .complete = complete,
    .answer = answer,
};
