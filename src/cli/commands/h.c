#include "cli/axis.h"
#include "cli/commands/commands.h"
#include "cli/write/plot.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ORDERS = 10000, HIGHEST_PROOF = 1000 };

typedef struct {
    char rate[DIGITS_SIZE], log_rate[DIGITS_SIZE], h[DIGITS_SIZE];
} numerals;

static const char *h_title(alphacalc_problem *problem)
{
    const char *kind = input_word(problem, ARG_SCHEDULE);
    if (strcmp(kind, "cyclic") == 0 || strcmp(kind, "cosine") == 0) {
        return "h^(m)(s)";
    }
    return strcmp(kind, "markov") == 0 ? "h^(r)(s)" : "h(s)";
}

/* A value past the range of a double is left out, rather than shown as 0 or infinite. */
static alphacalc_estimate within_range(alphacalc_estimate result)
{
    return isnormal(result.value) ? result : (alphacalc_estimate){NAN, NAN};
}

static alphacalc_status add_doubles(record *row, alphacalc_problem *problem, double s, double *rate)
{
    alphacalc_estimate log_rate;
    alphacalc_estimate h;
    alphacalc_status status = alphacalc_rate(problem, s, &log_rate, &h);
    *rate = exp(log_rate.value);
    double error = *rate * (expm1(log_rate.error) + (s > 0 ? DBL_EPSILON : 0));
    int digits = most_digits_of(problem);
    bool past_pole =
        isinf(h.value) && has_input(problem, ARG_P) + has_input(problem, ARG_TRANSITIONS);
    add_result(row, "rate", "rate_error", "λ(s)", CELL_VALUE,
               within_range((alphacalc_estimate){*rate, error}), digits);
    add_result(row, "log_rate", "error", "log λ(s)", CELL_VALUE, log_rate, digits);
    add_result(row, "h", "h_error", h_title(problem), CELL_VALUE, past_pole ? h : within_range(h),
               digits);
    return status;
}

static alphacalc_status add_digits(record *row, const request *job, const char *s, numerals *text,
                                   double *rate)
{
    alphacalc_status status = alphacalc_rate_digits(job->problem, s, job->digits, text->rate,
                                                    text->log_rate, text->h, DIGITS_SIZE);
    *rate = strtod(text->rate, NULL);
    add_numeral(row, "rate", "rate_error", "λ(s)", text->rate);
    add_numeral(row, "log_rate", "error", "log λ(s)", text->log_rate);
    add_numeral(row, "h", "h_error", h_title(job->problem), text->h);
    return status;
}

static void add_proof(record *row, alphacalc_problem *problem, double s)
{
    static const char *const words[] = {"λ < 1", "λ = 1", "λ > 1"};
    int sign = 0;
    bool proved = s > 0 && s <= HIGHEST_PROOF && fmod(s, 2) == 0 && is_isotropic(problem) &&
                  alphacalc_prove(problem, (int)s, &sign) == ALPHACALC_OK;
    record_add(row, NULL, "proved", is_isotropic(problem) ? FOR_PEOPLE : 0,
               text_cell(proved ? words[sign + 1] : ""));
    record_add(row, "exact_sign", NULL, FOR_MACHINES, exact_cell(proved ? (double)sign : NAN));
}

static void show(request *job, record *rows, size_t count)
{
    describe_problem(&job->doc, job->problem, job->values);
    write_table(&job->doc, FOR_ALL, "values", rows, count);
    say(&job->doc, "λ(s) is the factor by which the moment of order s grows in a step: below 1 for "
                   "s < α, and above 1 for s > α.");
    double period = NAN;
    alphacalc_period(job->problem, &period);
    record summary;
    record_start(&summary);
    record_add(&summary, "period", NULL, FOR_JSON, exact_cell(period));
    add_provenance(&summary, &job->doc, job->problem, job->values, 0);
    write_table(&job->doc, FOR_JSON, NULL, &summary, 1);
}

static exit_code evaluate(request *job, const axis *orders)
{
    size_t count = orders->count;
    record *rows = must_have(malloc(count * sizeof *rows));
    numerals *texts = must_have(malloc(count * sizeof *texts));
    double *places = must_have(malloc(2 * count * sizeof *places));
    double *rates = places + count;
    exit_code code = EXIT_ANSWERED;
    for (size_t i = 0; i < count && !code; i++) {
        double s = places[i] = axis_value(orders, i);
        spelling typed = spell_exact(s);
        record_start(&rows[i]);
        record_add(&rows[i], "s", "s", FOR_ALL, exact_cell(s));
        code = conclude(job->problem,
                        job->digits ? add_digits(&rows[i], job,
                                                 orders->items ? orders->items[i] : typed.text,
                                                 &texts[i], &rates[i])
                                    : add_doubles(&rows[i], job->problem, s, &rates[i]));
        add_proof(&rows[i], job->problem, code ? 0 : s);
    }
    if (!code) {
        show(job, rows, count);
    }
    if (!code && job->values[ARG_PLOT]) {
        spelling title = spell_inputs(job->problem, ~(arg_set)0);
        figure picture = {.x = {"s", places, count, orders->logarithmic},
                          .series_names = {input_word(job->problem, ARG_SCHEDULE)},
                          .series_count = 1,
                          .heights = rates,
                          .title = title.text};
        code = plot_rates(job->values[ARG_PLOT], &picture);
    }
    free(places);
    free(texts);
    free(rows);
    return code;
}

exit_code run_h(request *job)
{
    if (!job->values[ARG_S]) {
        return complain(EXIT_BAD_INPUT, "h needs --s: orders such as 1,2,4 or 0:8:17");
    }
    axis orders;
    exit_code code = axis_parse(&orders, ARG_S, "--s", job->values[ARG_S]);
    if (!code && orders.count > MOST_ORDERS) {
        code = complain(EXIT_BAD_INPUT, "--s takes at most 10,000 orders");
    }
    code = code ? code : settle_problem(job, 0);
    if (!code && job->values[ARG_PLOT]) {
        code = axis_varies(&orders)
                   ? plot_check(job->values[ARG_PLOT])
                   : complain(EXIT_BAD_INPUT, "--plot needs several orders, such as "
                                              "--s 0:8:81");
    }
    code = code ? code : evaluate(job, &orders);
    axis_free(&orders);
    return code;
}
