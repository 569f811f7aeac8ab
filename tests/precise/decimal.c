/* Reading exact decimals, and writing correctly rounded ones. */
#include "support/check.h"

#include "precise/decimal.h"
#include "precise/root.h"

#include <string.h>

static void assert_reads(const char *text, const char *fraction)
{
    mpq_t value, expected;
    mpq_inits(value, expected, NULL);
    mpq_set_str(expected, fraction, 10);
    assert_true(decimal_read(value, text));
    assert_true(mpq_equal(value, expected));
    mpq_clears(value, expected, NULL);
}

TEST(decimals_are_read_exactly)
{
    assert_reads("0.288", "36/125");
    assert_reads("-1.5e-3", "-3/2000");
    assert_reads("+.5E+2", "50");
    assert_reads("7.", "7");
    assert_reads("0.1000000000000000000001", "1000000000000000000001/10000000000000000000000");
}

TEST(anything_else_is_refused)
{
    static const char *const texts[] = {"",
                                        ".",
                                        "e5",
                                        "1e",
                                        "1e+",
                                        "0,5",
                                        " 1",
                                        "1 ",
                                        "0x1",
                                        "nan",
                                        "1.2.3",
                                        "1e 5",
                                        "--1",
                                        "1/2",
                                        "1e1001",
                                        "1e-1001",
                                        "0e99999999999999999999"};
    mpq_t value;
    mpq_init(value);
    for (size_t i = 0; i < LENGTH(texts); i++) {
        assert_false(decimal_read(value, texts[i]));
    }
    mpq_clear(value);
}

/* What the interval rounds to, or "" if that is not one number. */
static void assert_writes(double low, double high, int digits, const char *expected)
{
    MPFR_DECL_INIT(from, 64);
    MPFR_DECL_INIT(to, 64);
    mpfr_set_d(from, low, NEAR);
    mpfr_set_d(to, high, NEAR);
    char text[MOST_DIGITS + DECIMAL_SLACK] = "";
    assert_int_equal(decimal_write(text, digits, from, to), *expected != '\0');
    assert_string_equal(text, expected);
}

TEST(only_digits_that_both_ends_share_are_written)
{
    assert_writes(1.9999, 2.0001, 3, "2.00");
    assert_writes(9.9996, 10.0004, 4, "10.00");
    assert_writes(2, 2, 1, "2");
    assert_writes(250, 250, 3, "250");
    assert_writes(17954.9, 17955, 3, "1.80e+04");
    assert_writes(-0.00012341, -0.00012339, 4, "-0.0001234");
    assert_writes(3e-5, 3e-5, 1, "3e-05");
    assert_writes(1.2449, 1.2451, 3, "");
    assert_writes(0.99, 9.9, 1, "");
    assert_writes(-1, 1, 1, "");
    assert_writes(NAN, NAN, 1, "");
}

/* x^2 - c, with the worst error that is allowed. */
static alphacalc_status noisy_parabola(void *c, mpfr_ptr value, mpfr_srcptr x, long bits)
{
    MPFR_DECL_INIT(exact, 2048);
    mpfr_sqr(exact, x, NEAR);
    mpfr_sub_q(exact, exact, c, NEAR);
    mpfr_set_si_2exp(value, -mpfr_sgn(exact), -bits, NEAR);
    mpfr_add(value, value, exact, NEAR);
    return ALPHACALC_OK;
}

static bool is_square_root(void *c, mpq_srcptr x)
{
    mpq_t product;
    mpq_init(product);
    mpq_mul(product, x, x);
    bool equal = mpq_equal(product, c);
    mpq_clear(product);
    return equal;
}

static void assert_root(const char *square_text, double start, int digits, alphacalc_status status,
                        const char *expected)
{
    mpq_t c;
    mpq_init(c);
    assert_true(decimal_read(c, square_text));
    MPFR_DECL_INIT(lowest, 64);
    MPFR_DECL_INIT(highest, 64);
    mpfr_set_d(lowest, 1e-40, NEAR);
    mpfr_set_d(highest, 1e9, NEAR);
    char text[MOST_DIGITS + DECIMAL_SLACK] = "";
    root_search search = {noisy_parabola, is_square_root, c, lowest, highest, start, 0};
    assert_int_equal(root_digits(&search, digits, text), status);
    assert_string_equal(text, expected);
    mpq_clear(c);
}

TEST(a_root_is_found_from_any_start)
{
    for (int power = -30; power <= 9; power++) {
        double start = pow(10, power);
        assert_root("2", start, 30, ALPHACALC_OK, "1.41421356237309504880168872421");
        assert_root("2e-50", start, 5, ALPHACALC_OK, "1.4142e-25");
        assert_root("1e17", start, 12, ALPHACALC_OK, "316227766.017");
        assert_root("1.1e18", start, 5, ALPHACALC_ABOVE_LIMIT, "");
        assert_root("1e-81", start, 5, ALPHACALC_NONE, "");
    }
}

TEST(a_root_near_a_change_of_rounding_is_told_from_one_on_it)
{
    assert_root("1.5625", 1.25, 2, ALPHACALC_OK, "1.2");
    assert_root("1.8225", 1.35, 2, ALPHACALC_OK, "1.4");
    assert_root("1.5625000000000000000000000000000000000001", 1.25, 2, ALPHACALC_OK, "1.3");
    assert_root("1.8224999999999999999999999999999999999999", 1.35, 2, ALPHACALC_OK, "1.3");

    char too_close[256] = "1.5625";
    memset(too_close + 6, '0', 200);
    too_close[206] = '1';
    assert_root(too_close, 1.25, 2, ALPHACALC_INACCURATE, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_are_read_exactly),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(only_digits_that_both_ends_share_are_written),
        cmocka_unit_test(a_root_is_found_from_any_start),
        cmocka_unit_test(a_root_near_a_change_of_rounding_is_told_from_one_on_it),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_free_cache();
    return failures;
}
