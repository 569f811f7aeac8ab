#include "commands/outcome.h"

#include <string.h>

#define DEFAULT_FACTOR 10.0

enum { NORM, MOMENT, SECOND_MOMENT, RATE, STEPS, QUANTITIES };

static const struct {
    const char *key, *title, *short_title;
} quantities[QUANTITIES] = {
    {"alpha_lower", "norm bound on α (99% interval)", "norm bound"},
    {"moment_bound", "bound on E‖x‖^s", "bound on E‖x‖^s"},
    {"second_moment", "exact E‖x‖^2", "E‖x‖^2"},
    {"wasserstein_rate", "W_s shrinks per step by", "rate of W_s"},
    {"wasserstein_steps", "steps to shrink W_s by the factor", "steps"},
};

typedef struct {
    double s, factor;
    cell values[QUANTITIES];
    const char *notes[QUANTITIES]; /* why a value is missing, or NULL */
} findings;

static alphacalc_status read_order(const request *job, alphacalc_problem *problem, double *s)
{
    const char *text = input_word(problem, OPTION_S);
    if (!text) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "%s needs --s: the order of the moment",
                           job->kind->about.name);
    }
    return decimal_parse(text, s)
               ? ALPHACALC_OK
               : problem_say(problem, ALPHACALC_BAD_INPUT, "--s takes one number, not '%.60s'%s",
                             text, strchr(text, ',') ? ": write a decimal point, not a comma" : "");
}

static alphacalc_status begin(request *job, document *doc)
{
    static const char *const headline[] = {"moment_bound", NULL};
    (void)doc;
    job->headline = headline;
    double s = 0;
    return job->varied[OPTION_S] ? ALPHACALC_OK : read_order(job, job->problem, &s);
}

static void compute(question *q, int which, findings *found)
{
    alphacalc_problem *problem = q->problem;
    alphacalc_estimate value = no_estimate;
    alphacalc_estimate steps = {NAN, 0};
    alphacalc_status status = q->status;
    question_allot(q, problem, 1);
    if (question_goes_on(q)) {
        status = which == NORM     ? alphacalc_norm_bound(problem, &value)
                 : which == MOMENT ? alphacalc_moment_bound(problem, found->s, &value)
                 : which == RATE
                     ? alphacalc_contraction(problem, found->s, found->factor, &value, &steps.value)
                     : alphacalc_second_moment(problem, &value);
        found->notes[which] =
            status == ALPHACALC_OK ? NULL : document_keep(q->doc, problem->caller.message);
        question_accept(q, problem, status, NULL);
    }
    found->values[which] = result_cell(which == NORM ? CELL_INDEX : CELL_VALUE, problem, status,
                                       value, problem->caller.known);
    if (which == RATE) {
        found->values[STEPS] = estimate_cell(CELL_VALUE, steps, found->values[RATE].most_digits);
    }
}

static void explain(const question *q, const outcome *solved, const findings *found)
{
    document *doc = q->doc;
    const setting *run = &q->problem->setting;
    describe_problem(q);
    say(doc,
        "For s = %.10g and a factor of %.10g, %s, from the distance %.10g with label noise %.10g:",
        found->s, found->factor,
        isinf(run->iterations) ? "in the limit"
                               : document_print(doc, "after %.0f steps", run->iterations),
        run->start, run->noise);
    for (int i = -1; i < QUANTITIES; i++) {
        record *row = record_new(doc);
        record_add(row, NULL, "quantity", FOR_PEOPLE,
                   text_cell(i < 0 ? "tail index α" : quantities[i].title));
        record_add_result(row, "value", NULL, "value", FOR_PEOPLE,
                          i < 0 ? solved->alpha : found->values[i]);
        document_add_row(doc, FOR_PEOPLE, row);
    }
    say(doc, "‖x‖ is the distance to the optimum, and W_s the Wasserstein distance to its "
             "stationary law.");
    explain_status(doc, solved->status);
    for (int i = 0; i < QUANTITIES; i++) {
        if (found->notes[i]) {
            say(doc, "No %s: %s.", quantities[i].key, found->notes[i]);
        }
    }
}

static void answer(question *q)
{
    const request *job = q->job;
    findings found = {.s = NAN, .factor = input_number(q->problem, OPTION_FACTOR)};
    found.factor = isnan(found.factor) ? DEFAULT_FACTOR : found.factor;
    alphacalc_status status = read_order(job, q->problem, &found.s);
    question_accept(q, q->problem, status, NULL);
    compute(q, RATE, &found);
    compute(q, MOMENT, &found);
    compute(q, SECOND_MOMENT, &found);
    outcome solved = solve_problem(q, 0, 2);
    question_accept(q, q->problem, solved.status, NULL);
    compute(q, NORM, &found);

    record *row = &q->doc->root;
    outcome shown = solved;
    shown.status = q->status < ALPHACALC_OK ? q->status : solved.status;
    begin_row(q, row);
    record_add(row, "s", "s", job->varied[OPTION_S] ? FOR_ALL : FOR_MACHINES,
               in_role(ROLE_SETTING, exact_cell(found.s)));
    record_add(row, "factor", "factor", job->varied[OPTION_FACTOR] ? FOR_ALL : FOR_MACHINES,
               in_role(ROLE_SETTING, exact_cell(found.factor)));
    add_outcome(q, row, &shown);
    for (int i = 0; i < STEPS; i++) {
        record_add_result(row, quantities[i].key, NULL, quantities[i].short_title, FOR_ALL,
                          found.values[i]);
    }
    record_add(row, quantities[STEPS].key, quantities[STEPS].short_title, FOR_ALL,
               exact_cell(found.values[STEPS].number.value));
    record *notes = record_nest(row, "notes");
    for (int i = 0; i < QUANTITIES; i++) {
        if (found.notes[i]) {
            record_put(notes, quantities[i].key, text_cell(found.notes[i]));
        }
    }
    end_row(q, row, job->has_rows ? FOR_TABLES : FOR_CSV);
    add_provenance(q, row);
    if (!job->has_rows) {
        explain(q, &solved, &found);
    }
}

const command bounds_command = {
    {"bounds", "the norm bound on alpha, moment bounds and the rate of convergence",
     "alphacalc bounds --s 2 --d 4 --b 16 --eta 0.5\n"
     "alphacalc bounds --s 1.5 --d 20 --b 4 --start 10 --iterations 100\n"
     "alphacalc bounds --s 2 --d 20 --b 4 --start 10 --vary iterations=1:1000:4:log\n"},
    .takes = {[OPTION_S] = true,
              [OPTION_FACTOR] = true,
              [OPTION_NOISE] = true,
              [OPTION_START] = true,
              [OPTION_ITERATIONS] = true,
              [OPTION_VARY] = true,
              [OPTION_CASES] = true},
    .refuses_own_data = true,
    .always_samples = true,
    .begin = begin,
    .answer = answer,
};
