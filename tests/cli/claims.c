/* The paper's claims on the built-in grid. */
#include "cli/run.h"

TEST(no_claim_is_violated_and_each_is_decided_often)
{
    ran result = shell("alphacalc check --format json");
    assert_string_equal(result.err, "");
    assert_int_equal(result.code, 0);
    assert_true(number_at(result.json, "cases") >= 10000);
    size_t index = 0;
    json_t *claim = NULL;
    json_array_foreach(member(result.json, "claims"), index, claim)
    {
        assert_near(number_at(claim, "violated"), 0, 0);
        assert_true(number_at(claim, "holds") - number_at(claim, "ties") >= 100);
    }
    assert_non_null(alphacalc_claim_at(index - 1));
    assert_null(alphacalc_claim_at(index));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_claim_is_violated_and_each_is_decided_often),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
