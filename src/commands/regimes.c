#include "commands/outcome.h"

/* Each ends no earlier than the one before it. */
static const struct {
    double order;
    const char *key, *title, *short_title;
} regimes[] = {
    {2, "eta_variance", "finite variance", "variance ends"},
    {1, "eta_mean", "finite mean", "mean ends"},
    {0, "eta_stable", "stationary law", "stationarity ends"},
};

typedef struct {
    alphacalc_status status;
    cell value;
    char digits[DIGITS_SIZE];
} regime_end;

static alphacalc_status begin(request *job, document *doc)
{
    static const char *const headline[] = {"eta_variance", "eta_mean", "eta_stable", NULL};
    (void)doc;
    job->headline = headline;
    job->finds_eta = true;
    return ALPHACALC_OK;
}

/* The ends do not depend on eta, so a range above its default is no fault. */
static void complete(const request *job, alphacalc_problem *problem)
{
    (void)job;
    const option_value *range = &problem->options[OPTION_RANGE];
    if (!problem_has(problem, OPTION_ETA) && range->number > 0 && alphacalc_validate(problem) < 0) {
        char buffer[DECIMAL_SIZE];
        problem_set(problem, OPTION_ETA, option_decimal(range, 0, buffer));
    }
}

/* The model's own method needs no sampling at s = 2, so no budget may cut it short. */
static alphacalc_status exact_variance_end(const question *q, alphacalc_estimate *eta)
{
    static const option_id efforts[] = {OPTION_BUDGET, OPTION_METHOD, OPTION_TOL, OPTION_SAMPLES};
    alphacalc_problem *exact = question_copy(q, q->problem);
    for (size_t i = 0; exact && i < LENGTH(efforts); i++) {
        problem_unset(exact, efforts[i]);
    }
    if (exact) {
        exact->caller.deadline = 0;
    }
    alphacalc_status status = exact ? alphacalc_regime_end(exact, 2, eta) : ALPHACALC_NO_MEMORY;
    alphacalc_free(exact);
    return status;
}

/* `least` is where the earlier ends are known not to lie below. */
static regime_end find_end(question *q, size_t i, size_t parts, double least)
{
    alphacalc_problem *problem = q->problem;
    regime_end end = {.status = q->status};
    alphacalc_estimate eta = no_estimate;
    question_allot(q, problem, parts);
    if (question_goes_on(q)) {
        end.status = q->job->digits
                         ? alphacalc_regime_end_digits(problem, regimes[i].order, q->job->digits,
                                                       end.digits, DIGITS_SIZE)
                         : alphacalc_regime_end(problem, regimes[i].order, &eta);
        question_accept(q, problem, end.status, regimes[i].title);
    }
    if (question_goes_on(q) && i == 0 && end.status == ALPHACALC_INACCURATE && !q->job->digits) {
        alphacalc_status exact = exact_variance_end(q, &eta);
        question_try(q, exact);
        end.status = exact < ALPHACALC_OK ? end.status : exact;
    }
    interval known = {larger(problem->caller.known.low, least), problem->caller.known.high};
    end.value = result_cell(CELL_VALUE, problem, end.status, eta, known);
    return end;
}

/* NULL if it can't be told. */
static const char *regime_name(const outcome *found, moments known)
{
    if (found->status == ALPHACALC_UNSTABLE || found->status == ALPHACALC_BORDERLINE) {
        return alphacalc_status_name(found->status);
    }
    if (known.variance == MOMENT_FINITE) {
        return "finite_variance";
    }
    if (known.variance == MOMENT_UNSURE || known.mean == MOMENT_UNSURE) {
        return NULL;
    }
    if (known.mean == MOMENT_FINITE) {
        return "infinite_variance";
    }
    bool is_stable =
        !found->rho.is_bracket || found->rho.known.high < 0 || found->alpha.known.low > 0;
    return is_stable ? "infinite_mean" : NULL;
}

static void add_end(const question *q, record *row, size_t i, const char *title,
                    const regime_end *end)
{
    if (q->job->digits) {
        add_numeral(row, regimes[i].key, NULL, title, end->digits);
    } else {
        record_add_result(row, regimes[i].key, NULL, title, FOR_ALL, end->value);
    }
}

static void explain(const question *q, const regime_end *ends, const outcome *found, moments known)
{
    document *doc = q->doc;
    alphacalc_problem *problem = q->problem;
    bool ended_already = false;
    describe_problem(q);
    for (size_t i = 0; i < LENGTH(regimes); i++) {
        record *row = record_new(doc);
        record_add(row, NULL, "regime", FOR_PEOPLE, text_cell(regimes[i].title));
        add_end(q, row, i, "first ends at η", &ends[i]);
        document_add_row(doc, FOR_PEOPLE, row);
        ended_already |= ends[i].status == ALPHACALC_NONE;
    }
    if (problem_input(problem, OPTION_RANGE) || problem_has(problem, OPTION_STEPS)) {
        say(doc, "As η moves, %s. A regime can return at a larger η.",
            problem_has(problem, OPTION_STEPS) ? "the stepsizes are scaled to have it as their mean"
            : problem_has(problem, OPTION_RANGE) ? "R stays fixed"
                                                 : "R stays η/4");
    }
    if (ended_already) {
        say(doc, "A blank means that it has ended already at η = R, the smallest η there is.");
    }
    explain_status(doc, q->status);
    paragraph(doc);
    bool has_index = found->status == ALPHACALC_OK;
    say(doc, "At η = %.10g itself%s%s:", input_number(problem, OPTION_ETA),
        has_index ? ", where α is " : "",
        !has_index          ? ""
        : found->has_digits ? found->alpha_digits
                            : spell(found->alpha).text);
    if (found->status <= ALPHACALC_OK) {
        explain_moments(doc, known);
    } else {
        explain_status(doc, found->status);
    }
}

static void answer(question *q)
{
    record *row = &q->doc->root;
    bool is_explained = q->doc->readers & FOR_PEOPLE && !q->job->has_rows;
    moments known = moments_by_variance(q, false);
    bool needs_index = known.variance != MOMENT_FINITE;
    regime_end ends[LENGTH(regimes)];
    double least = -INFINITY;
    begin_row(q, row);
    for (size_t i = 0; i < LENGTH(regimes); i++) {
        ends[i] = find_end(q, i, LENGTH(regimes) - i + needs_index, least);
        cell end = ends[i].value;
        least = fmax(least, end.is_bracket ? end.known.low : end.number.value - end.number.error);
        add_end(q, row, i, regimes[i].short_title, &ends[i]);
    }
    outcome found = {.status = ALPHACALC_OK};
    if (needs_index || is_explained) {
        found = solve_problem(q, 0, 1);
        known = moments_of(q, &found, known);
    }
    if (q->job->digits && (found.status == ALPHACALC_BORDERLINE || !regime_name(&found, known))) {
        found = solve_problem(q, q->job->digits, 1);
        known = moments_of(q, &found, known);
    }
    const char *name = regime_name(&found, known);
    if (!name) {
        question_accept(q, q->problem, found.status, NULL);
        name = found.status < ALPHACALC_OK ? alphacalc_status_name(found.status) : "undecided";
    }
    /* A row that is only a probe makes room for the longest name. */
    name = q->computes || q->status != ALPHACALC_OK ? name : "infinite_variance";
    record_add(row, "regime", "regime at η", FOR_ALL, text_cell(name));
    add_status(q, row, q->status);
    end_row(q, row, q->job->has_rows ? FOR_TABLES : FOR_CSV);
    add_provenance(q, row);
    if (is_explained) {
        explain(q, ends, &found, known);
    }
}

const command regimes_command = {
    {"regimes", "the stepsizes at which variance, mean and stationarity first end",
     "alphacalc regimes --d 1 --b 1\n"
     "alphacalc regimes --schedule cyclic --eta 0.31 --d 20 --b 4\n"
     "alphacalc regimes --vary b=1:256:9:log --d 20 --format csv\n"},
    .takes =
        {[OPTION_DIGITS] = true, [OPTION_VARY] = true, [OPTION_CASES] = true, [OPTION_PLOT] = true},
    .begin = begin,
    .complete = complete,
    .answer = answer,
};
