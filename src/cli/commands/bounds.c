#include "cli/commands/commands.h"

#include <math.h>

enum { NORM, MOMENT, SECOND_MOMENT, RATE, STEPS, QUANTITIES };

static const struct {
    const char *key, *error_key, *title;
} quantities[QUANTITIES] = {
    {"alpha_lower", "alpha_lower_error", "norm bound on α (99% interval)"},
    {"moment_bound", "moment_bound_error", "bound on E‖x‖^s"},
    {"second_moment", "second_moment_error", "exact E‖x‖^2"},
    {"wasserstein_rate", "wasserstein_rate_error", "W_s shrinks per step by"},
    {"wasserstein_steps", NULL, "steps to shrink W_s by the factor"},
};

typedef struct {
    alphacalc_estimate values[QUANTITIES];
    read_report notes[QUANTITIES]; /* why a value is missing, or empty */
    exit_code code;
} findings;

static void note(findings *found, int which, alphacalc_problem *problem, alphacalc_status status)
{
    if (status != ALPHACALC_OK) {
        snprintf(found->notes[which].text, sizeof found->notes[which].text, "%s",
                 alphacalc_message(problem));
    }
    if (status < ALPHACALC_OK && found->code != EXIT_BAD_INPUT) {
        found->code = conclude(problem, status);
    }
}

static void compute(alphacalc_problem *problem, double s, double factor, findings *found)
{
    alphacalc_estimate *values = found->values;
    note(found, RATE, problem,
         alphacalc_contraction(problem, s, factor, &values[RATE], &values[STEPS].value));
    note(found, MOMENT, problem, alphacalc_moment_bound(problem, s, &values[MOMENT]));
    if (found->code != EXIT_BAD_INPUT) {
        note(found, SECOND_MOMENT, problem,
             alphacalc_second_moment(problem, &values[SECOND_MOMENT]));
        note(found, NORM, problem, alphacalc_norm_bound(problem, &values[NORM]));
    }
}

static void show(request *job, double s, double factor, const outcome *solved,
                 const findings *found)
{
    alphacalc_problem *problem = job->problem;
    document *doc = &job->doc;
    arg_set used = ARG_BIT(ARG_NOISE) | ARG_BIT(ARG_START) | ARG_BIT(ARG_ITERATIONS) |
                   ARG_BIT(ARG_SEED) | ARG_BIT(ARG_SAMPLES);
    record summary;
    record rows[1 + QUANTITIES];
    record_start(&summary);
    add_inputs(&summary, problem, job->values, input_columns(job->given | used), 0);
    record_add(&summary, "s", NULL, FOR_MACHINES, exact_cell(s));
    record_add(&summary, "factor", NULL, FOR_MACHINES, exact_cell(factor));
    add_outcome(&summary, solved, false);
    json_t *notes = must_have(json_object());
    for (int i = -1; i < QUANTITIES; i++) {
        alphacalc_estimate value = i < 0 ? solved->alpha : found->values[i];
        record *row = &rows[i + 1];
        record_start(row);
        record_add(row, NULL, "quantity", FOR_PEOPLE,
                   text_cell(i < 0 ? "tail index α" : quantities[i].title));
        add_result(row, NULL, NULL, "value", i <= NORM ? CELL_INDEX : CELL_VALUE, value,
                   solved->most_digits);
        if (i == STEPS) {
            record_add(&summary, quantities[i].key, NULL, FOR_MACHINES, exact_cell(value.value));
        } else if (i >= 0) {
            add_result(&summary, quantities[i].key, quantities[i].error_key, "", CELL_VALUE, value,
                       0);
        }
        if (i >= 0 && found->notes[i].text[0]) {
            json_object_set_new(notes, quantities[i].key, json_string(found->notes[i].text));
        }
    }
    record_attach(&summary, "notes", notes);
    add_provenance(&summary, doc, problem, job->values, used);
    write_table(doc, FOR_MACHINES, NULL, &summary, 1);
    describe_problem(doc, problem, job->values);
    char when[48] = "in the limit";
    if (job->values[ARG_ITERATIONS]) {
        snprintf(when, sizeof when, "after %.0f steps", input_number(problem, ARG_ITERATIONS));
    }
    say(doc,
        "For s = %.10g and a factor of %.10g, %s, from the distance %.10g with label noise %.10g:",
        s, factor, when, input_number(problem, ARG_START), input_number(problem, ARG_NOISE));
    write_table(doc, FOR_PEOPLE, NULL, rows, LENGTH(rows));
    say(doc, "‖x‖ is the distance to the optimum, and W_s the Wasserstein distance to its "
             "stationary law.");
    if (solved->status != ALPHACALC_OK) {
        explain_moments(doc, solved, (moments){0});
    }
    for (int i = 0; i < QUANTITIES; i++) {
        if (found->notes[i].text[0]) {
            say(doc, "No %s: %s.", quantities[i].key, found->notes[i].text);
        }
    }
}

exit_code run_bounds(request *job)
{
    double s = 0;
    double factor = 10;
    exit_code code = require_number(job, ARG_S, &s);
    code = code || !job->values[ARG_FACTOR] ? code : require_number(job, ARG_FACTOR, &factor);
    code = code ? code : settle_problem(job, ARG_BIT(ARG_SEED) | ARG_BIT(ARG_SAMPLES));
    if (code) {
        return code;
    }
    findings found = {0};
    compute(job->problem, s, factor, &found);
    if (found.code == EXIT_BAD_INPUT) {
        return found.code;
    }
    outcome solved = solve_problem(job->problem, 0);
    if (solved.status < ALPHACALC_OK) {
        return conclude(job->problem, solved.status);
    }
    show(job, s, factor, &solved, &found);
    return found.code;
}
