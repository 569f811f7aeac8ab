#include "commands/outcome.h"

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
    outcome found = solve_problem(q, q->job->digits, 1);
    question_accept(q, q->problem, found.status, NULL);
    solve_isotropic(q, &found);
    begin_row(q, row);
    add_outcome(q, row, &found);
    double log_growth = add_schedule_facts(q, row, &found);
    describe_problem(q);
    end_row(q, row, FOR_TABLES);
    add_provenance(q, row);
    explain_status(q->doc, found.status);
    explain_cycle_growth(q->doc, log_growth);
    warn_of_optimizer(q);
}

const command solve_command = {
    {"solve", "alpha and rho alone",
     "alphacalc solve --schedule cyclic --eta 0.3 --range 0.05 --d 20 --b 4 --format json\n"
     "alphacalc solve --d 1 --b 1 --eta 1 --digits 40\n"
     "alphacalc solve --data table.csv --target y --standardize --intercept --b 8 --budget 10\n"},
    .takes =
        {[OPTION_DIGITS] = true, [OPTION_VARY] = true, [OPTION_CASES] = true, [OPTION_PLOT] = true},
    .begin = begin,
    .answer = answer,
};
