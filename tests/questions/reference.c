#include "support/reference.h"
#include "support/check.h"

#include <stdlib.h>

static void check_row(const reference_row *row)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(row->problem, &alpha, &rho);
    assert_int_equal(status, isnan(row->alpha) ? ALPHACALC_UNSTABLE : ALPHACALC_OK);
    double eta = alphacalc_get(row->problem, "eta")->number;
    assert_covers(rho, row->rho, 1e-13 * (fabs(row->rho) + eta));
    if (status == ALPHACALC_OK) {
        assert_near(alpha.value, row->alpha, row->tolerance);
        assert_covers(alpha, row->alpha, 1e-13 * row->alpha + 1e-15);
        assert_near(alpha.error, 0, row->tolerance * 1.05); /* it is given to two digits */
    }
}

TEST(every_row_is_matched_and_covered)
{
    assert_int_equal(each_reference_row("alpha.csv", check_row), 89);
}

static void check_digits_row(const reference_row *row)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_set(row->problem, "tol", "1e-13"), ALPHACALC_OK);
    assert_int_equal(alphacalc_solve(row->problem, &alpha, &rho), ALPHACALC_OK);
    assert_covers(alpha, row->alpha, 0);
    assert_near(alpha.error, 0, 1e-13 * row->alpha);
}

TEST(a_tighter_tolerance_is_met)
{
    assert_int_equal(each_reference_row("digits.csv", check_digits_row), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_matched_and_covered),
        cmocka_unit_test(a_tighter_tolerance_is_met),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
