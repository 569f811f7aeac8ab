#include "commands/verdict.h"
#include "questions/certificate.h"

static const proved_index nothing_proved = {{-INFINITY, INFINITY}, {-INFINITY, INFINITY}};

/* Its shortest decimal is the one that was proved, unless --round takes it further out. */
static cell proved_end(const question *q, cell_role role, double end)
{
    return q->job->view.digits ? end_cell(role, end)
                               : in_role(role, exact_cell(isinf(end) ? NAN : end));
}

/* People get the proof of a single problem as a sentence. */
static void add_proof(const question *q, record *row, bool is_proved, const proved_index *proved)
{
    audience readers = q->job->has_rows ? FOR_ALL : FOR_MACHINES;
    record_add(row, "proved", "proved", readers, truth_cell(is_proved));
    record_add(row, "alpha_low", "α above", readers, proved_end(q, ROLE_LOW, proved->alpha.low));
    record_add(row, "alpha_high", "α below", readers, proved_end(q, ROLE_HIGH, proved->alpha.high));
    record_add(row, "rho_low", NULL, FOR_MACHINES, proved_end(q, ROLE_LOW, proved->rho.low));
    record_add(row, "rho_high", NULL, FOR_MACHINES, proved_end(q, ROLE_HIGH, proved->rho.high));
}

static void explain_proof(document *doc, const proved_index *proved)
{
    char low[DECIMAL_SIZE];
    char high[DECIMAL_SIZE];
    interval alpha = proved->alpha;
    if (proved->rho.low > 0) {
        say(doc, "Proved: ρ is %s.", spell_enclosure(proved->rho, 0).text);
    } else if (isfinite(alpha.low) || isfinite(alpha.high)) {
        say(doc, "Proved: %s%sα%s%s.", isfinite(alpha.low) ? decimal_format(alpha.low, low) : "",
            isfinite(alpha.low) ? " < " : "", isfinite(alpha.high) ? " < " : "",
            isfinite(alpha.high) ? decimal_format(alpha.high, high) : "");
    }
}

static alphacalc_status begin(request *job, document *doc)
{
    static const char *const headline[] = {"alpha", NULL};
    (void)doc;
    job->headline = headline;
    return ALPHACALC_OK;
}

static void answer(question *q)
{
    record *row = &q->doc->root;
    bool proves = request_is_on(q->job, OPTION_PROVE);
    if (proves && q->computes) {
        question_accept(q, q->problem, certificate_require(q->problem, ABILITY_ENCLOSURE), NULL);
    }
    outcome found = solve_problem(q, q->job->digits, proves ? 2 : 1);
    question_accept(q, q->problem, found.status, NULL);
    proved_index proved = nothing_proved;
    bool is_proved = false;
    if (proves && question_goes_on(q)) {
        question_allot(q, q->problem, 1);
        is_proved = question_accept(q, q->problem, certificate_index(q->problem, &proved), NULL);
    }
    solve_isotropic(q, &found);
    begin_row(q, row);
    add_outcome(q, row, &found);
    if (proves) {
        add_proof(q, row, is_proved, &proved);
    }
    double log_growth = add_schedule_facts(q, row, &found);
    describe_problem(q);
    end_row(q, row, FOR_TABLES);
    add_provenance(q, row);
    explain_status(q->doc, found.status);
    explain_proof(q->doc, &proved);
    explain_cycle_growth(q->doc, log_growth);
    warn_of_optimizer(q);
}

const command solve_command = {
    {"solve", "alpha and rho alone",
     "alphacalc solve --schedule cyclic --eta 0.3 --range 0.05 --d 20 --b 4 --format json\n"
     "alphacalc solve --d 1 --b 1 --eta 1 --digits 40\n"
     "alphacalc solve --prove --schedule markov --p 0.3 --d 20 --b 4\n"
     "alphacalc solve --data table.csv --target y --standardize --intercept --b 8 --budget 10\n"},
    .takes = {[OPTION_DIGITS] = true,
              [OPTION_VARY] = true,
              [OPTION_CASES] = true,
              [OPTION_PROVE] = true,
              [OPTION_PLOT] = true},
    .begin = begin,
    .answer = answer,
};
