#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool is_near(double actual, double expected, double tolerance)
{
    return isfinite(tolerance) && (actual == expected || fabs(actual - expected) <= tolerance);
}

void check_near(double actual, double expected, double tolerance, const char *file, int line)
{
    if (!is_near(actual, expected, tolerance)) {
        print_error("%.17g is %.3g from %.17g; %.3g is allowed\n", actual, actual - expected,
                    expected, tolerance);
        _fail(file, line);
    }
}

__attribute__((format(printf, 1, 0))) static alphacalc_problem *parse(const char *format,
                                                                      va_list arguments)
{
    char *text = NULL;
    assert_true(vasprintf(&text, format, arguments) >= 0);
    alphacalc_problem *problem = alphacalc_new();
    char *rest = NULL;
    for (char *value = strtok_r(text, " ", &rest); value; value = strtok_r(NULL, " ", &rest)) {
        const char *name = strsep(&value, "=");
        if (alphacalc_set(problem, name, value) != ALPHACALC_OK) {
            fail_msg("%s", alphacalc_message(problem));
        }
    }
    free(text);
    return problem;
}

alphacalc_problem *problem_from(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    alphacalc_problem *problem = parse(format, arguments);
    va_end(arguments);
    return problem;
}

alphacalc_estimate alpha_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    alphacalc_problem *problem = parse(format, arguments);
    va_end(arguments);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
    if (status != ALPHACALC_OK) {
        fail_msg("%s: %s", alphacalc_status_name(status), alphacalc_message(problem));
    }
    alphacalc_free(problem);
    return alpha;
}

double log_uniform(gsl_rng *generator, double low, double high)
{
    return low * pow(high / low, gsl_rng_uniform(generator));
}
