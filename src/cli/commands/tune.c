#include "cli/commands/commands.h"

#include <math.h>
#include <string.h>

static exit_code find_target(const request *job, arg_id *target)
{
    static const arg_id targets[] = {ARG_ETA, ARG_RANGE, ARG_P, ARG_B};
    const char *name = job->values[ARG_FOR];
    for (size_t i = 0; name && i < LENGTH(targets); i++) {
        *target = targets[i];
        if (strcasecmp(name, arg_specs[*target].name) == 0) {
            return job->values[*target]
                       ? complain(EXIT_BAD_INPUT,
                                  "--%s conflicts with --for %s, which looks for it", name, name)
                       : EXIT_ANSWERED;
        }
    }
    return complain(EXIT_BAD_INPUT, "tune needs --for with eta, range, p or b");
}

exit_code run_tune(request *job)
{
    alphacalc_problem *problem = job->problem;
    arg_id target = ARG_ETA;
    double alpha = 0;
    exit_code code = find_target(job, &target);
    code = code ? code : require_number(job, ARG_ALPHA, &alpha);
    if (code) {
        return code;
    }
    const char *name = arg_specs[target].name;
    alphacalc_estimate value;
    alphacalc_status status = alphacalc_tune(problem, name, alpha, &value);
    if (status < ALPHACALC_OK) {
        return conclude(problem, status);
    }
    bool reached = status == ALPHACALC_OK;
    read_report reason;
    snprintf(reason.text, sizeof reason.text, "%s", alphacalc_message(problem));
    /* The inputs are shown with the value found; with none, a stand-in lets them be checked. */
    double stand_in = target == ARG_RANGE ? 0
                      : target == ARG_ETA ? input_number(problem, ARG_RANGE)
                                          : 1;
    alphacalc_set_number(problem, name, reached ? value.value : stand_in);
    if ((code = settle_problem(job, 0))) {
        return code;
    }
    record row;
    record_start(&row);
    add_inputs(&row, problem, job->values, input_columns(job->given) & ~ARG_BIT(target), 0);
    record_add(&row, "status", "status", FOR_ALL, text_cell(reached ? "ok" : "unreachable"));
    record_add(&row, "for", "for", FOR_ALL, text_cell(name));
    record_add(&row, "alpha", "α", FOR_ALL, exact_cell(alpha));
    add_result(&row, "value", "value_error", "value", CELL_VALUE, value, most_digits_of(problem));
    record_add(&row, "message", NULL, FOR_MACHINES, text_cell(reached ? NULL : reason.text));
    add_provenance(&row, &job->doc, problem, job->values, 0);
    if (reached) {
        describe_problem(&job->doc, problem, job->values);
    } else {
        json_object_del(json_object_get(row.extras, "input"), name);
        say(&job->doc, "Schedule %s, with %s.", input_word(problem, ARG_SCHEDULE),
            spell_inputs(problem, ~ARG_BIT(target)).text);
    }
    write_table(&job->doc, FOR_ALL, NULL, &row, 1);
    if (reached) {
        say(&job->doc, "This is the smallest --%s that gives α %s %.10g.", name,
            target == ARG_B ? "≥" : "=", alpha);
    } else {
        say(&job->doc, "Out of reach: %s.", reason.text);
    }
    return EXIT_ANSWERED;
}
