#include "cli/commands/commands.h"

#include <math.h>

static const struct {
    double order;
    const char *key, *error_key, *title;
} regimes[] = {
    {2, "eta_variance", "eta_variance_error", "finite variance"},
    {1, "eta_mean", "eta_mean_error", "finite mean"},
    {0, "eta_stable", "eta_stable_error", "stationary law"},
};

static const char *regime_name(const outcome *found, moments known)
{
    if (found->status < ALPHACALC_OK || found->status == ALPHACALC_UNSTABLE ||
        found->status == ALPHACALC_BORDERLINE) {
        return alphacalc_status_name(found->status);
    }
    if (known.variance == MOMENT_UNSURE || known.mean == MOMENT_UNSURE) {
        return "undecided";
    }
    if (known.variance == MOMENT_FINITE) {
        return "finite_variance";
    }
    return known.mean == MOMENT_FINITE ? "infinite_variance" : "infinite_mean";
}

static void add_end(record *row, size_t i, const char *title, const request *job,
                    alphacalc_estimate end, const char *digits)
{
    if (job->digits) {
        add_numeral(row, regimes[i].key, regimes[i].error_key, title, digits);
    } else {
        add_result(row, regimes[i].key, regimes[i].error_key, title, CELL_VALUE, end,
                   most_digits_of(job->problem));
    }
}

exit_code run_regimes(request *job)
{
    alphacalc_problem *problem = job->problem;
    document *doc = &job->doc;
    /* The ends do not depend on eta, so a range above its default is no fault. */
    if (!job->values[ARG_ETA] && job->values[ARG_RANGE] && alphacalc_validate(problem) < 0) {
        alphacalc_set(problem, "eta", job->values[ARG_RANGE]);
    }
    exit_code code = settle_problem(job, 0);
    if (code) {
        return code;
    }
    record summary;
    record rows[LENGTH(regimes)];
    char digits[LENGTH(regimes)][DIGITS_SIZE];
    bool ended_already = false;
    record_start(&summary);
    add_inputs(&summary, problem, job->values, input_columns(job->given), 0);
    for (size_t i = 0; i < LENGTH(regimes); i++) {
        alphacalc_estimate end = {NAN, NAN};
        alphacalc_status status =
            job->digits ? alphacalc_regime_end_digits(problem, regimes[i].order, job->digits,
                                                      digits[i], DIGITS_SIZE)
                        : alphacalc_regime_end(problem, regimes[i].order, &end);
        if (status < ALPHACALC_OK) {
            code = complain(exit_code_of(status), "%s: %s", regimes[i].title,
                            alphacalc_message(problem));
        }
        if (code == EXIT_BAD_INPUT) {
            return code;
        }
        ended_already |= status == ALPHACALC_NONE;
        record_start(&rows[i]);
        record_add(&rows[i], NULL, "regime", FOR_PEOPLE, text_cell(regimes[i].title));
        add_end(&rows[i], i, "first ends at η", job, end, digits[i]);
        add_end(&summary, i, NULL, job, end, digits[i]);
    }
    outcome found = solve_problem(problem, 0);
    code = code ? code : conclude(problem, found.status);
    moments known = moments_of(problem, &found);
    record_add(&summary, "regime", NULL, FOR_MACHINES, text_cell(regime_name(&found, known)));
    add_provenance(&summary, doc, problem, job->values, 0);
    write_table(doc, FOR_MACHINES, NULL, &summary, 1);
    describe_problem(doc, problem, job->values);
    write_table(doc, FOR_PEOPLE, NULL, rows, LENGTH(regimes));
    if (has_input(problem, ARG_RANGE) || has_input(problem, ARG_STEPS)) {
        say(doc, "As η moves, %s. A regime can return at a larger η.",
            has_input(problem, ARG_STEPS) ? "the stepsizes are scaled to have it as their mean"
            : job->values[ARG_RANGE]      ? "R stays fixed"
                                          : "R stays η/4");
    }
    if (ended_already) {
        say(doc, "A blank means that it has ended already at η = R, the smallest η there is.");
    }
    if (found.status >= ALPHACALC_OK) {
        paragraph(doc);
        say(doc, "At η = %.10g itself%s%s:", input_number(problem, ARG_ETA),
            found.status == ALPHACALC_OK ? ", where α is " : "",
            spell(result_cell(CELL_INDEX, found.alpha, found.most_digits)).text);
        explain_moments(doc, &found, known);
    }
    return code;
}
