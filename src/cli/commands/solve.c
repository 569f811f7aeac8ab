#include "cli/commands/commands.h"

#include <math.h>

/* Growth by this factor within a cycle earns a warning. */
#define LARGE_GROWTH 100.0

double add_schedule_facts(record *row, alphacalc_problem *problem, const outcome *found)
{
    double period = NAN;
    alphacalc_estimate growth = {NAN, NAN};
    if (alphacalc_period(problem, &period) == ALPHACALC_OK && period > 1) {
        alphacalc_cycle_growth(problem, &growth);
    }
    alphacalc_estimate rho = {period * found->rho.value, period * found->rho.error};
    record_add(row, "period", NULL, FOR_JSON, exact_cell(period));
    record_add(row, "rho_paper", NULL, FOR_JSON, result_cell(CELL_VALUE, rho, 0));
    record_add(row, "rho_paper_error", NULL, FOR_JSON, result_cell(CELL_ERROR, rho, 0));
    record_add(row, "log_cycle_growth", NULL, FOR_MACHINES, result_cell(CELL_VALUE, growth, 0));
    record_add(row, "log_cycle_growth_error", NULL, FOR_MACHINES,
               result_cell(CELL_ERROR, growth, 0));
    return growth.value;
}

void explain_cycle_growth(document *doc, double log_growth)
{
    char factor[32];
    snprintf(factor, sizeof factor, log_growth < 14 ? "%.3g" : "10^%.0f",
             log_growth < 14 ? exp(log_growth) : log_growth / M_LN10);
    if (log_growth > 0) {
        say(doc, "Within one cycle a typical iterate grows by a factor of up to %s.", factor);
    }
    if (log_growth > log(LARGE_GROWTH)) {
        complain(EXIT_ANSWERED,
                 "warning: midway through each cycle a typical iterate grows by a factor of %s, so "
                 "a run can blow up whatever alpha is",
                 factor);
    }
}

exit_code run_solve(request *job)
{
    exit_code code = settle_problem(job, 0);
    if (code) {
        return code;
    }
    alphacalc_problem *problem = job->problem;
    outcome found = solve_problem(problem, job->digits);
    if (found.status < ALPHACALC_OK) {
        return conclude(problem, found.status);
    }
    record row;
    record_start(&row);
    add_inputs(&row, problem, job->values, input_columns(job->given), 0);
    add_outcome(&row, &found, !is_isotropic(problem));
    double log_growth = add_schedule_facts(&row, problem, &found);
    add_provenance(&row, &job->doc, problem, job->values, 0);
    describe_problem(&job->doc, problem, job->values);
    write_table(&job->doc, FOR_ALL, NULL, &row, 1);
    if (found.status != ALPHACALC_OK) {
        explain_moments(&job->doc, &found, (moments){0});
    }
    explain_cycle_growth(&job->doc, log_growth);
    return EXIT_ANSWERED;
}
