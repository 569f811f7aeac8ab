#include "commands/outcome.h"

static alphacalc_status begin(request *job, document *doc)
{
    static const char *const headline[] = {"alpha", NULL};
    (void)doc;
    job->headline = headline;
    return job->has_rows
               ? ALPHACALC_OK
               : problem_say(job->problem, ALPHACALC_BAD_INPUT,
                             "sweep needs either --vary NAME=FROM:TO:COUNT or --cases FILE");
}

static void answer(question *q)
{
    record *row = &q->doc->root;
    outcome found = solve_problem(q, 0, 1);
    question_accept(q, q->problem, found.status, NULL);
    solve_isotropic(q, &found);
    begin_row(q, row);
    add_outcome(q, row, &found);
    end_row(q, row, FOR_TABLES);
    add_provenance(q, row);
}

const command sweep_command = {
    {"sweep", "alpha over a grid of options, or for each row of a file",
     "alphacalc sweep --vary schedule=constant,cyclic,iid --vary eta=0.2:0.3:11 --d 20 --b 4\n"
     "alphacalc sweep --vary b=1:64:7:log --d 20 --eta 0.05 --plot batch.pdf\n"
     "alphacalc sweep --vary eta=0.24:0.3:4 --vary b=4,8 --d 20 --pivot b --round 3 --format "
     "latex\n"
     "alphacalc sweep --cases settings.csv --format csv\n"},
    .takes = {[OPTION_VARY] = true, [OPTION_CASES] = true, [OPTION_PLOT] = true},
    .begin = begin,
    .answer = answer,
};
