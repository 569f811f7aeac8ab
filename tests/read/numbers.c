/* The fast parser of decimals gives the same bits as strtod. */
#include "core/decimal.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>

static void assert_as_strtod(const char *text)
{
    double value = NAN;
    double nearest = strtod(text, NULL);
    if (!decimal_scan(text, &value) || value != nearest || signbit(value) != signbit(nearest)) {
        fail_msg("%s is read as %a, not %a", text, value, nearest);
    }
}

TEST(random_decimals_round_to_nearest)
{
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < 100000; i++) {
        char text[128];
        double x = log_uniform(generator, 1e-30, 1e30) * (i % 2 ? 1 : -1);
        snprintf(text, sizeof text, i % 3 ? "%.*e" : "%.*f", i % 23, x);
        assert_as_strtod(text);
        /* Near halfway between two doubles, where rounding twice goes wrong. */
        snprintf(text, sizeof text, "%.18Le", ((long double)x + nextafter(x, 0)) / 2);
        assert_as_strtod(text);
    }
    gsl_rng_free(generator);
}

TEST(the_grammar_has_edges)
{
    static const char *const good[] = {"-0",
                                       "+.5",
                                       "5.",
                                       "1E+3",
                                       "9007199254740993",
                                       "18446744073709551617",
                                       "0.000000000000000000000123",
                                       "000000000000000000000",
                                       "1e18446744073709551617",
                                       "1e-400",
                                       "4.9e-324"};
    static const char *const bad[] = {"",     "-",   ".",   "1e", "1e+", "e5",  "1.2.3",
                                      "0x10", "inf", "nan", " 1", "1 ",  "1,5", "--1"};
    double value;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_as_strtod(good[i]);
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_false(decimal_scan(bad[i], &value));
    }
    assert_false(decimal_parse("1e400", &value) || decimal_parse("1e-400", &value));
    assert_true(decimal_parse("0e-400", &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_decimals_round_to_nearest),
        cmocka_unit_test(the_grammar_has_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
