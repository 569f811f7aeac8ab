/* What every test includes: cmocka, comparisons of doubles, and problems written as text. */
#ifndef ALPHACALC_TESTS_CHECK_H
#define ALPHACALC_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "alphacalc/alphacalc.h"
#include "core/numeric.h"
#include "core/random.h"

/* cmocka's own comparison rounds to float. A NaN fails, and so does an infinite tolerance. */
bool is_near(double actual, double expected, double tolerance);
#define assert_near(actual, expected, tolerance)                                                   \
    check_near((actual), (expected), (tolerance), __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *file, int line);

/* The estimate's finite error, plus `slack` for the truth's own, reaches the truth. */
#define assert_covers(estimate, truth, slack)                                                      \
    assert_near((estimate).value, (truth), (estimate).error + (slack))

#define TEST(name) static void name(void **state __attribute__((unused)))

/* A problem from "name=value name=value", with printf formats. The caller frees it. */
__attribute__((format(printf, 1, 2))) alphacalc_problem *problem_from(const char *format, ...);

/* alpha of such a problem, which must have one. */
__attribute__((format(printf, 1, 2))) alphacalc_estimate alpha_of(const char *format, ...);

double log_uniform(gsl_rng *generator, double low, double high);

#endif
