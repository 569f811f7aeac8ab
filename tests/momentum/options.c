#include "support/check.h"

#include <string.h>

static void assert_mentions(const alphacalc_problem *problem, const char *words)
{
    if (!strstr(alphacalc_message(problem), words)) {
        fail_msg("'%s' lacks '%s'", alphacalc_message(problem), words);
    }
}

TEST(a_bad_value_is_refused_by_name)
{
    static const char *const bad[][3] = {
        {"momentum", "1", "--momentum takes a number from 0 to 0.999"},
        {"momentum", "-0.1", "--momentum"},
        {"momenta", "0.9,1.5", "1.5"},
        {"weight_decay", "-1e-4", "--weight-decay takes"},
        {"weight-decay", "nan", "--weight-decay takes"},
        {"nesterov", "perhaps", "true or false"},
        {"loss", "mae", "half_mse or mse"},
    };
    alphacalc_problem *problem = problem_from("d=20 b=4 loss=HALF_MSE");
    for (size_t i = 0; i < LENGTH(bad); i++) {
        assert_int_equal(alphacalc_set(problem, bad[i][0], bad[i][1]), ALPHACALC_BAD_INPUT);
        assert_mentions(problem, bad[i][2]);
    }
    alphacalc_free(problem);
}

TEST(options_that_do_not_fit_together_are_named)
{
    static const char *const bad[][2] = {
        {"nesterov=true", "--nesterov needs a --momentum above 0"},
        {"nesterov=true momentum=0", "--nesterov needs"},
        {"nesterov=true steps=0.1,0.2 momenta=0,0", "--nesterov needs"},
        {"momenta=0.9,0.8", "--momenta needs --steps"},
        {"steps=0.1,0.2 momenta=0.9,0.8 momentum=0.9", "conflicts"},
        {"steps=0.1,0.2,0.3 momenta=0.9,0.8", "each of the 3 --steps, not 2"},
    };
    for (size_t i = 0; i < LENGTH(bad); i++) {
        alphacalc_problem *problem = problem_from("d=20 b=4 %s", bad[i][0]);
        assert_int_equal(alphacalc_validate(problem), ALPHACALC_BAD_INPUT);
        assert_mentions(problem, bad[i][1]);
        alphacalc_free(problem);
    }
}

TEST(the_defaults_typed_out_are_plain_sgd)
{
    alphacalc_estimate typed =
        alpha_of("d=20 b=4 momentum=0 nesterov=false weight_decay=0 loss=half_mse");
    assert_near(typed.value, alpha_of("d=20 b=4").value, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_value_is_refused_by_name),
        cmocka_unit_test(options_that_do_not_fit_together_are_named),
        cmocka_unit_test(the_defaults_typed_out_are_plain_sgd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
