/* A problem in words, for someone who has not read the paper. */
#include "commands/inputs.h"

#include <math.h>
#include <string.h>

static void describe_data(document *doc, alphacalc_problem *problem)
{
    const setting *run = &problem->setting;
    const option_value *options = problem->options;
    const number_array *data = options[OPTION_DATA].array;
    if (data) {
        const char *path = option_text(&options[OPTION_DATA_FILE]);
        say(doc,
            "SGD on least squares: batches of b = %.0f drawn from the %zu row%s and %zu %scolumn%s "
            "of %s%s.",
            run->b, data->rows, data->rows == 1 ? "" : "s", data->columns,
            options[OPTION_STANDARDIZE].number != 0 ? "standardized " : "",
            data->columns == 1 ? "" : "s", path ? path : "the data",
            options[OPTION_INTERCEPT].number != 0 ? ", with an intercept" : "");
    } else if (options[OPTION_CURVATURES].given) {
        size_t count = options[OPTION_CURVATURES].array->rows;
        say(doc, "SGD in one dimension: batches of b = %.0f drawn from %zu given curvature%s.",
            run->b, count, count == 1 ? "" : "s");
    } else if (options[OPTION_SPECTRUM].given) {
        say(doc,
            "SGD on least squares: batch size b = %.0f, Gaussian features with the %zu given "
            "covariance eigenvalues.",
            run->b, options[OPTION_SPECTRUM].array->rows);
    } else {
        say(doc,
            "SGD on least squares: dimension d = %.0f, batch size b = %.0f, Gaussian features "
            "with σ = %.10g.",
            run->d, run->b, run->sigma);
    }
}

static void describe_optimizer(document *doc, const setting *run)
{
    const optimizer *sgd = &run->sgd;
    if (optimizer_is_plain(sgd)) {
        return;
    }
    const char *momentum =
        optimizer_has_momentum(sgd)
            ? document_print(
                  doc, "%smomentum %s %.10g", sgd->nesterov ? "Nesterov's " : "",
                  sgd->momenta ? "that changes with the stepsize, up to" : "β =", sgd->beta)
            : "no momentum";
    say(doc, "Optimizer: %s%s%s.", momentum,
        sgd->decay > 0 ? document_print(doc, ", weight decay %.10g", sgd->decay) : "",
        run->model->has_no_features ? ""
        : sgd->loss_scale == 1      ? ", on half the mean squared error"
                                    : ", on the mean squared error");
}

static void describe_schedule(document *doc, alphacalc_problem *problem, double levels,
                              double steps)
{
    const char *kind = input_word(problem, OPTION_SCHEDULE);
    double p = input_number(problem, OPTION_P);
    double period = NAN;
    alphacalc_period(problem, &period);
    if (strcmp(kind, "constant") == 0) {
        say(doc, "Schedule: constant, the same stepsize at every step.");
    } else if (strcmp(kind, "uniform") == 0) {
        say(doc, "Schedule: uniform, each stepsize drawn independently from an interval.");
    } else if (strcmp(kind, "walk") == 0) {
        say(doc,
            "Schedule: walk, the stepsize taking Gaussian steps of standard deviation T = %.10g, "
            "reflected at the ends of an interval.",
            input_number(problem, OPTION_STRIDE));
    } else if (strcmp(kind, "iid") == 0) {
        say(doc, "Schedule: iid, each stepsize drawn independently from %.0f values.", levels);
    } else if (strcmp(kind, "markov") != 0 && steps <= period) {
        say(doc, "Schedule: %.0f stepsizes in a fixed order that lasts %.0f steps.", levels,
            period);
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
        is_scaled ? "then scaled to the mean" : "with mean", input_number(problem, OPTION_ETA));
}

void describe_problem(const question *q)
{
    describe_run(q, SIZE_MAX);
}

void describe_run(const question *q, size_t steps)
{
    document *doc = q->doc;
    alphacalc_problem *problem = q->problem;
    if (!(doc->readers & FOR_PEOPLE) || doc->is_row) {
        return;
    }
    const alphacalc_input *list = alphacalc_get(problem, "steps");
    bool listed = list != NULL;
    double levels = list ? (double)list->rows : input_number(problem, OPTION_LEVELS);
    describe_data(doc, problem);
    describe_optimizer(doc, &problem->setting);
    describe_schedule(doc, problem, levels, (double)steps);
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
    double mean = problem->setting.plan.mean;
    if (means_differ((interval){smaller(mean, eta.number), larger(mean, eta.number)})) {
        say(doc, "They are not equally common, so their mean is %.10g.", mean);
    }
    paragraph(doc);
}
