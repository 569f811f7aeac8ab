#include "cli/commands/commands.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

exit_code settle_problem(request *job, arg_set allowed)
{
    exit_code code = conclude(job->problem, alphacalc_validate(job->problem));
    return code ? code : refuse_unused(unused_args(job->problem, job->given & ~allowed));
}

exit_code require_number(const request *job, arg_id id, double *value)
{
    const char *text = job->values[id];
    long double number = 0;
    if (!text) {
        return complain(EXIT_BAD_INPUT, "%s needs --%s: %s", command_specs[job->args->command].name,
                        arg_specs[id].name, arg_specs[id].help);
    }
    if (!parse_number(text, &number)) {
        return complain(EXIT_BAD_INPUT, "--%s takes one number, not '%.60s'%s", arg_specs[id].name,
                        text, strchr(text, ',') ? ": write a decimal point, not a comma" : "");
    }
    *value = (double)number;
    return EXIT_ANSWERED;
}

static exit_code read_digits(request *job)
{
    long double digits = 0;
    const char *text = job->values[ARG_DIGITS];
    const char *method = job->values[ARG_METHOD];
    if (!parse_number(text, &digits) || digits < 1 || digits > 100 || digits != floorl(digits)) {
        return complain(EXIT_BAD_INPUT, "--digits takes a whole number from 1 to 100, not '%.60s'",
                        text);
    }
    if (job->values[ARG_TOL] || (method && strcasecmp(method, "quad") != 0)) {
        return complain(EXIT_BAD_INPUT, "--digits conflicts with --%s: give one",
                        job->values[ARG_TOL] ? "tol" : "method");
    }
    job->digits = (int)digits;
    return EXIT_ANSWERED;
}

static exit_code run(const arguments *args)
{
    static command *const commands[COMMAND_COUNT] = {
        run_overview, run_solve, run_h, run_sweep, run_tune, run_regimes, run_check, run_bounds};
    request job = {.args = args, .values = args->values, .given = given_args(args->values)};
    const char *format = args->values[ARG_FORMAT];
    if (format && !format_named(format, &job.doc.format)) {
        return complain(EXIT_BAD_INPUT,
                        "--format takes table, csv, json, latex or markdown, not '%.60s'", format);
    }
    exit_code code = args->values[ARG_DIGITS] ? read_digits(&job) : EXIT_ANSWERED;
    if (code) {
        return code;
    }
    job.problem = must_have(alphacalc_new());
    alphacalc_on_progress(job.problem, show_progress, NULL);
    read_report report;
    alphacalc_status status = apply_args(job.problem, args->values, job.given, true, &report);
    code = status == ALPHACALC_OK ? commands[args->command](&job)
                                  : complain(exit_code_of(status), "%s", report.text);
    document_end(&job.doc);
    alphacalc_free(job.problem);
    return code;
}

int main(int argc, char **argv)
{
    gsl_set_error_handler_off();
    /* The library has threads of its own, and OpenBLAS would start an idle one on each core. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    arguments args;
    exit_code code = EXIT_ANSWERED;
    if (!parse_arguments(argc, argv, &args)) {
        code = complain(EXIT_BAD_INPUT, "%s", args.error);
    } else if (args.values[ARG_HELP]) {
        print_help(args.command);
    } else if (args.values[ARG_VERSION]) {
        printf("alphacalc %s\n", alphacalc_version());
    } else if (argc == 1) {
        code =
            complain(EXIT_BAD_INPUT, "--d and --b are required: try 'alphacalc --d 20 --b 4', or "
                                     "'alphacalc --help'");
    } else {
        code = run(&args);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        /* A reader that has gone away, as `head` does, wants no more and no complaint. */
        code = errno == EPIPE
                   ? code
                   : complain(EXIT_UNWRITTEN, "can't write the output: %s", strerror(errno));
    }
    return (int)code;
}
