/* --curvatures in each command. tests/models/curvatures checks the numbers. */
#include "cli/run.h"

#define THREE "--curvatures=-1,1,4"

TEST(each_command_answers)
{
    ran result = shell("alphacalc " THREE " --b 2 --eta 0.3 --format json");
    assert_near(number_at(result.json, "alpha"), 7.363687443, 5e-10);
    assert_string_equal(text_at(result.json, "method"), "quad");
    assert_near(number_at(result.json, "input.curvatures.0"), -1, 0);
    assert_true(json_is_true(member(result.json, "variance_finite")));
    assert_null(member(result.json, "input.sigma"));
    result = shell("alphacalc h --s 2 " THREE " --b 2 --eta 0.3 --format json");
    assert_near(number_at(result.json, "values.0.h"), 0.55, 1e-14);
    result = shell("alphacalc tune --for eta --alpha 7.363687443074 " THREE " --b 2 --format json");
    assert_near(number_at(result.json, "value"), 0.3, 1e-10);
    result = shell("alphacalc regimes " THREE " --b 2 --format json");
    assert_near(number_at(result.json, "eta_variance"), 24.0 / 35, 1e-13);
    assert_near(number_at(result.json, "eta_mean"), 5.0 / 6, 1e-10);
    result = shell("alphacalc solve " THREE " --b 2 --eta %.17g --format json",
                   number_at(result.json, "eta_stable"));
    assert_near(number_at(result.json, "rho"), 0, 1e-9);
}

TEST(too_many_batches_are_sampled_but_the_variance_stays_exact)
{
    ran result = shell("alphacalc sweep " THREE " --vary b=1000,1e5 --eta 0.3 --format json");
    assert_string_equal(text_at(result.json, "0.method"), "quad");
    assert_string_equal(text_at(result.json, "1.method"), "mc");
    /* alpha / b has a limit, and is within 1e-3 of it at the first. */
    assert_near(number_at(result.json, "1.alpha") / number_at(result.json, "0.alpha"), 100, 1.1);
    result = shell("alphacalc regimes " THREE " --b 1e5 --format json");
    assert_near(number_at(result.json, "eta_variance"), 24 / (16 + 38e-5), 1e-13);
}

TEST(a_scan_may_land_on_a_factor_of_zero)
{
    ran result = shell("alphacalc tune --for range --alpha 0.05 --schedule iid --eta 2 "
                       "--curvatures=-1,0.25,1,4 --b 2 --format json");
    assert_int_equal(result.code, 0);
    result = shell("alphacalc solve --schedule iid --eta 2 --range %.17g --curvatures=-1,0.25,1,4 "
                   "--b 2 --format json",
                   number_at(result.json, "value"));
    assert_near(number_at(result.json, "alpha"), 0.05, 1e-6);
}

TEST(no_stepsize_gives_an_index_without_scatter)
{
    ran result = shell("alphacalc tune --for eta --alpha 3 --curvatures 2 --b 1 --format json");
    assert_string_equal(text_at(result.json, "status"), "unreachable");
    assert_contains(text_at(result.json, "message"), "from light to unstable at --eta 1");
}

TEST(a_column_of_cases_is_an_option_and_a_conjecture_replays)
{
    write_file("cases.csv", "curvatures,b,x\n-1 1 4,2,1\n-1 1 4.0,2,2\n-1 1 5,2,3\n-2 1 5,2,4\n");
    ran result = shell("alphacalc check --cases cases.csv --eta 0.3 --rises x --format json");
    assert_int_equal(result.code, 1);
    assert_contains(result.err, "took for options, column \"curvatures\"");
    assert_near(number_at(result.json, "claims.0.ties"), 1, 0);
    assert_near(number_at(result.json, "claims.0.violated"), 1, 0);
    result = shell("alphacalc check --cases cases.csv --eta 0.3 --rises x | grep printf | sh");
    assert_int_equal(result.code, 1);
    assert_contains(result.out, "-2 1 5");
}

TEST(refusals_name_their_cause)
{
    static const char *const cases[][2] = {
        {"solve " THREE " --d 1", "--curvatures conflicts with --d"},
        {"solve " THREE " --sigma 2", "--curvatures conflicts with --sigma"},
        {"solve " THREE " --loss half_mse", "--curvatures conflicts with --loss"},
        {"solve " THREE " --spectrum 1,2", "--curvatures conflicts with --spectrum"},
        {"solve " THREE " --data table.csv", "--curvatures conflicts with --data"},
        {"solve " THREE " --momentum 0.9", "--momentum is not available for --curvatures"},
        {"solve " THREE " --digits 20", "--digits is not available for --curvatures"},
        {"solve " THREE " --prove", "--prove is not available for --curvatures"},
        {"solve " THREE " --method cubature", "--method must be quad or mc"},
        {"solve " THREE " --method quad", "too many to list"},
        {"solve " THREE " --samples 1e7", "--samples takes at most"},
        {"solve " THREE " --samples 1e4 --tol 0.1", "--samples conflicts with --tol"},
        {"tail " THREE, "not available for --curvatures"},
        {"forecast --iterations 5 " THREE, "not available for --curvatures"},
        {"bounds " THREE, "--curvatures has no use here"},
        {"check " THREE, "--curvatures has no use here"},
        {"solve --curvatures 1,nan", "--curvatures takes"},
        {"solve --curvatures 0,0 --eta 1", "needs one that is not 0"},
        {"solve --curvatures=-0.1,-0.2,0.3", "no default --eta"},
        {"regimes --curvatures=-2,1 --eta 1", "the mean of --curvatures is not above 0"},
    };
    write_file("table.csv", "x\n1\n2\n");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        ran result = shell("alphacalc %s --b 1e5", cases[i][0]);
        assert_contains(result.err, cases[i][1]);
        assert_int_equal(result.code, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_command_answers),
        cmocka_unit_test(too_many_batches_are_sampled_but_the_variance_stays_exact),
        cmocka_unit_test(a_scan_may_land_on_a_factor_of_zero),
        cmocka_unit_test(no_stepsize_gives_an_index_without_scatter),
        cmocka_unit_test(a_column_of_cases_is_an_option_and_a_conjecture_replays),
        cmocka_unit_test(refusals_name_their_cause),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
