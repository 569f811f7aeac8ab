#include "commands/outcome.h"

enum { MOST_ORDERS = 10000, HIGHEST_PROOF = 1000 };

static const char *h_title(const question *q)
{
    if (q->job->has_rows) {
        return "paper's h";
    }
    schedule_kind kind = q->problem->setting.kind;
    if (kind == SCHEDULE_CYCLIC || kind == SCHEDULE_COSINE) {
        return "h^(m)(s)";
    }
    return kind == SCHEDULE_MARKOV ? "h^(r)(s)" : "h(s)";
}

/* A value past the range of a double is left out, rather than shown as 0 or infinite. */
static alphacalc_estimate within_range(alphacalc_estimate result)
{
    return isnormal(result.value) ? result : no_estimate;
}

/* Of exp(factor x), rounded outwards. */
static interval exponential(interval x, double factor)
{
    return (interval){smaller(exp(factor * x.low), DBL_MAX) * (1 - 4 * ROUNDOFF),
                      exp(factor * x.high) * (1 + 4 * ROUNDOFF) + DBL_MIN};
}

static alphacalc_status add_doubles(question *q, record *row, double s, size_t orders_left)
{
    alphacalc_problem *problem = q->problem;
    alphacalc_estimate log_rate = no_estimate;
    alphacalc_estimate h = no_estimate;
    question_allot(q, problem, orders_left);
    alphacalc_status status =
        question_goes_on(q) ? alphacalc_rate(problem, s, &log_rate, &h) : q->status;
    question_accept(q, problem, status, NULL);
    interval known = problem->caller.known;
    double lambda = exp(log_rate.value);
    double error = lambda * (expm1(log_rate.error) + (s > 0 ? DBL_EPSILON : 0));
    bool is_zero = log_rate.value == -INFINITY;
    alphacalc_estimate zero = {0, 0};
    const schedule *plan = &problem->setting.plan;
    bool is_chain = !problem->resolved || schedule_branches(plan);
    record_add_result(
        row, "rate", NULL, "λ(s)", FOR_ALL,
        result_cell(CELL_VALUE, problem, status,
                    is_zero ? zero : within_range((alphacalc_estimate){lambda, error}),
                    exponential(known, 1)));
    record_add_result(row, "log_rate", "error", "log λ(s)", FOR_ALL,
                      result_cell(CELL_VALUE, problem, status, log_rate, known));
    /* A chain's h is infinite past its pole. */
    record_add_result(row, "h", NULL, h_title(q), FOR_ALL,
                      result_cell(CELL_VALUE, problem, status,
                                  is_zero                      ? zero
                                  : is_chain && isinf(h.value) ? h
                                                               : within_range(h),
                                  is_chain ? (interval){-INFINITY, INFINITY}
                                           : exponential(known, schedule_period(plan))));
    return status;
}

static alphacalc_status add_digits(question *q, record *row, const char *s)
{
    char texts[3][DIGITS_SIZE] = {""};
    alphacalc_status status = q->status;
    if (question_goes_on(q)) {
        status = alphacalc_rate_digits(q->problem, s, q->job->digits, texts[0], texts[1], texts[2],
                                       DIGITS_SIZE);
        question_accept(q, q->problem, status, NULL);
    }
    add_numeral(row, "rate", NULL, "λ(s)", texts[0]);
    add_numeral(row, "log_rate", "error", "log λ(s)", texts[1]);
    add_numeral(row, "h", NULL, h_title(q), texts[2]);
    return status;
}

static void add_proof(const question *q, record *row, double s)
{
    static const char *const words[] = {"λ < 1", "λ = 1", "λ > 1"};
    int sign = 0;
    bool proved = question_goes_on(q) && s > 0 && s <= HIGHEST_PROOF && fmod(s, 2) == 0 &&
                  question_try(q, alphacalc_prove(q->problem, (int)s, &sign));
    record_add(row, NULL, "proved",
               request_has_own_data(q->job) || request_has(q->job, OPTION_CURVATURES) ? 0
                                                                                      : FOR_PEOPLE,
               text_cell(proved ? words[sign + 1] : ""));
    record_add(row, "exact_sign", NULL, FOR_MACHINES, exact_cell(proved ? (double)sign : NAN));
}

static alphacalc_status read_orders(alphacalc_problem *problem, document *doc, axis *orders)
{
    const char *text = input_word(problem, OPTION_S);
    alphacalc_status status = text
                                  ? axis_parse(orders, OPTION_S, "--s", text, doc, &problem->caller)
                                  : problem_say(problem, ALPHACALC_BAD_INPUT,
                                                "h needs --s: orders such as 1,2,4 or 0:8:17");
    if (status == ALPHACALC_OK && orders->count > MOST_ORDERS) {
        status = problem_say(problem, ALPHACALC_BAD_INPUT, "--s takes at most 10,000 orders");
    }
    for (size_t i = 0; status == ALPHACALC_OK && i < orders->count; i++) {
        if (!(axis_value(orders, i) >= 0 && axis_value(orders, i) <= ALPHA_LIMIT)) {
            status = problem_say(problem, ALPHACALC_BAD_INPUT,
                                 "--s takes 0 or numbers from 1e-100 to 1e9, not %g",
                                 axis_value(orders, i));
        }
    }
    return status;
}

static alphacalc_status begin(request *job, document *doc)
{
    static const char *const headline[] = {"rate", NULL};
    job->headline = headline;
    return job->varied[OPTION_S] ? ALPHACALC_OK : read_orders(job->problem, doc, &job->orders);
}

static void answer(question *q)
{
    document *doc = q->doc;
    axis orders = {0};
    alphacalc_status status = read_orders(q->problem, doc, &orders);
    question_accept(q, q->problem, status, NULL);
    size_t count = status == ALPHACALC_OK ? orders.count : 1;
    record **rows = document_alloc(doc, count * sizeof(record *));
    describe_problem(q);
    record *values = record_list(&doc->root, "values");
    for (size_t i = 0; rows && i < count; i++) {
        char buffer[DECIMAL_SIZE];
        double s = status == ALPHACALC_OK ? axis_value(&orders, i) : NAN;
        record *row = rows[i] = record_nest(values, NULL);
        if (q->job->has_rows) {
            begin_row(q, row);
        }
        record_add(row, "s", "s", FOR_ALL, in_role(ROLE_SETTING, exact_cell(s)));
        const char *typed = orders.items ? orders.items[i] : decimal_format(s, buffer);
        alphacalc_status reached =
            q->job->digits ? add_digits(q, row, typed) : add_doubles(q, row, s, count - i);
        add_proof(q, row, s);
        add_status(q, row, reached);
    }
    /* Only now is it known whether the rows need brackets. */
    for (size_t i = 0; rows && i < count; i++) {
        end_row(q, rows[i], FOR_TABLES);
    }
    say(doc, "λ(s) is the factor by which the moment of order s grows in a step: below 1 for "
             "s < α, and above 1 for s > α.");
    explain_status(doc, q->status);
    double period = NAN;
    if (q->computes) {
        alphacalc_period(q->problem, &period);
    }
    record_put(&doc->root, "period", exact_cell(period));
    if (doc->readers & FOR_JSON) {
        begin_row(q, &doc->root);
        add_status(q, &doc->root, q->status);
        end_row(q, &doc->root, 0);
        add_provenance(q, &doc->root);
    }
}

const command h_command = {
    {"h", "lambda(s), the growth per step of the moment of order s; 1 at s = alpha",
     "alphacalc h --s 1,2,4 --schedule cyclic --d 20 --b 4\n"
     "alphacalc h --s 0:9:91 --d 20 --b 4 --plot rate.svg\n"
     "alphacalc h --s 1:4:4 --vary schedule=constant,cyclic,iid --d 20 --b 4 --pivot schedule\n"},
    .takes = {[OPTION_S] = true,
              [OPTION_DIGITS] = true,
              [OPTION_VARY] = true,
              [OPTION_CASES] = true,
              [OPTION_PLOT] = true},
    .begin = begin,
    .answer = answer,
};
