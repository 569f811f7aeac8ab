/* The comparisons that every other test relies on can fail. */
#include "support/check.h"

TEST(only_a_finite_tolerance_is_met)
{
    assert_true(is_near(1, 1.5, 0.5));
    assert_true(is_near(-INFINITY, -INFINITY, 0));
    assert_false(is_near(1, 1.5, 0.4));
    assert_false(is_near(NAN, 1, 1));
    assert_false(is_near(1, NAN, 1));
    assert_false(is_near(1, 1, NAN));
    assert_false(is_near(1, 1, INFINITY));
    assert_false(is_near(1, 2, INFINITY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_finite_tolerance_is_met)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
