/* A problem in words, for someone who has not read the paper. */
#include "cli/inputs.h"

#include <math.h>
#include <string.h>

static void describe_data(document *doc, alphacalc_problem *problem,
                          const char *const values[ARG_COUNT])
{
    double b = input_number(problem, ARG_B);
    if (is_isotropic(problem)) {
        say(doc,
            "SGD on least squares: dimension d = %.0f, batch size b = %.0f, Gaussian features "
            "with σ = %.10g.",
            input_number(problem, ARG_D), b, input_number(problem, ARG_SIGMA));
    } else if (has_input(problem, ARG_SPECTRUM)) {
        say(doc,
            "SGD on least squares: batch size b = %.0f, Gaussian features with the %zu given "
            "covariance eigenvalues.",
            b, alphacalc_get(problem, "spectrum")->rows);
    } else {
        alphacalc_input data = *alphacalc_get(problem, "data");
        say(doc,
            "SGD on least squares: batches of b = %.0f drawn from the %zu rows and %zu %scolumns "
            "of %s.",
            b, data.rows, data.columns, values[ARG_STANDARDIZE] ? "standardized " : "",
            values[ARG_DATA]);
    }
}

static void describe_schedule(document *doc, alphacalc_problem *problem, double levels)
{
    const char *kind = input_word(problem, ARG_SCHEDULE);
    double p = input_number(problem, ARG_P);
    double period = NAN;
    alphacalc_period(problem, &period);
    if (strcmp(kind, "constant") == 0) {
        say(doc, "Schedule: constant, the same stepsize at every step.");
    } else if (strcmp(kind, "uniform") == 0) {
        say(doc, "Schedule: uniform, each stepsize drawn independently from an interval.");
    } else if (strcmp(kind, "iid") == 0) {
        say(doc, "Schedule: iid, each stepsize drawn independently from %.0f values.", levels);
    } else if (strcmp(kind, "markov") != 0) {
        say(doc, "Schedule: %s, %.0f stepsizes in a fixed order that repeats every %.0f steps.",
            kind, levels, period);
    } else if (isnan(p)) {
        say(doc, "Schedule: markov, moving between %.0f stepsizes by the given transitions.",
            levels);
    } else if (levels == 2) {
        say(doc,
            "Schedule: markov, switching between two stepsizes with probability p = %.10g at "
            "each step.",
            p);
    } else {
        say(doc,
            "Schedule: markov, walking a ring up and down %.0f stepsizes, forward with "
            "probability p = %.10g and else back.",
            levels, p);
    }
}

static void describe_list(document *doc, alphacalc_problem *problem, bool is_scaled)
{
    alphacalc_input list = *alphacalc_get(problem, "steps");
    double lowest = INFINITY;
    double highest = 0;
    const alphacalc_input *weights = alphacalc_get(problem, "weights");
    for (size_t i = 0; i < list.rows; i++) {
        if (!weights || weights->values[i] > 0) {
            lowest = list.values[i] < lowest ? list.values[i] : lowest;
            highest = list.values[i] > highest ? list.values[i] : highest;
        }
    }
    say(doc, "Stepsizes: from %.10g to %.10g, %s η = %.10g.", lowest, highest,
        is_scaled ? "then scaled to the mean" : "with mean", input_number(problem, ARG_ETA));
}

void describe_problem(document *doc, alphacalc_problem *problem,
                      const char *const values[ARG_COUNT])
{
    if (!is_for(doc, FOR_PEOPLE)) {
        return;
    }
    const alphacalc_input *list = alphacalc_get(problem, "steps");
    bool listed = list != NULL;
    double levels = list ? (double)list->rows : input_number(problem, ARG_LEVELS);
    describe_data(doc, problem, values);
    describe_schedule(doc, problem, levels);
    alphacalc_input eta = *alphacalc_get(problem, "eta");
    const char *eta_note =
        eta.is_default ? " (default: 0.9 of the constant stepsize at which the variance ends)" : "";
    const alphacalc_input *range = alphacalc_get(problem, "range");
    if (listed) {
        describe_list(doc, problem, !eta.is_default);
    } else if (!range) {
        say(doc, "Stepsize: η = %.10g%s.", eta.number, eta_note);
    } else {
        say(doc, "Stepsizes: %.10g %s %.10g, that is η ± R with η = %.10g%s and R = %.10g%s.",
            eta.number - range->number, levels == 2 ? "and" : "to", eta.number + range->number,
            eta.number, eta_note, range->number, range->is_default ? " (default: η/4)" : "");
    }
    paragraph(doc);
}
