#include "cli/run.h"

#include <string.h>

TEST(the_headline_explains_itself)
{
    static const char *const parts[] = {"η = 0.288 (default",
                                        "R = 0.072 (default",
                                        "α = 2.721215195",
                                        "ρ = -0.02673455859",
                                        "the mean is finite",
                                        "3.412448423",
                                        "4.369991308",
                                        "7.256595256",
                                        "holds; proved at s = 4",
                                        "64% follow 0.36",
                                        "A constant stepsize of 0.315658"};
    ran result = shell("alphacalc " HEADLINE " | tr '\\n' ' '");
    assert_string_equal(result.err, "");
    for (size_t i = 0; i < LENGTH(parts); i++) {
        assert_contains(result.out, parts[i]);
    }
    json_t *json = shell("alphacalc " HEADLINE " --format json").json;
    assert_near(number_at(json, "alpha"), 2.721215195003613, number_at(json, "alpha_error"));
    assert_near(number_at(json, "input.range"), 0.072, 0);
    assert_near(number_at(json, "rho_paper"), 2 * number_at(json, "rho"), 0);
    assert_string_equal(text_at(json, "comparison.3.schedule"), "constant");
    assert_string_equal(text_at(json, "claims.4.verdict"), "holds");
    assert_string_equal(text_at(json, "method"), "quad");
    assert_string_equal(text_at(json, "version"), alphacalc_version());
}

TEST(an_unstable_setting_is_an_answer)
{
    ran result = shell("alphacalc --d 20 --b 4 --eta 0.4");
    assert_int_equal(result.code, 0);
    assert_contains(result.out, "no stationary law");
    assert_contains(result.out, "0.06721336577");
    json_t *json = shell("alphacalc solve --d 20 --b 4 --eta 0.4 --format json").json;
    assert_string_equal(text_at(json, "status"), "unstable");
    assert_true(json_is_null(member(json, "alpha")));
}

TEST(bad_input_exits_2_and_names_the_cause)
{
    static const char *const bad[][2] = {
        {"--schedule markov --p 0 --d 2 --b 1", "--p takes a probability in (0, 1]"},
        {"--d 2.5 --b 1", "--d takes a whole number"},
        {"--d 2 --b 1 --eta 0,5", "comma"},
        {"--d 2 --b 1 --eta -1", "--eta"},
        {"--d 2 --b 1 --colour red", "unknown option '--colour'"},
        {"--d 2 --b 1 --sched iid", "did you mean --schedule"},
        {"--d 2 --d 3 --b 1", "twice"},
        {"--d --b 1", "--d needs a value"},
        {"--d 2 --b", "--b needs a value"},
        {"solv --d 2 --b 1", "unknown command"},
        {"solve --d 2 --b 1 --range 0.1", "--range has no use"},
        {"solve --d 2 --b 1 --seed 3", "without --method mc"},
        {"--d 2 --b 1 --p 0.3 --steps 0.1,0.2,0.3", "--p has no use"},
        {"solve --d 2 --b 1 --s 2", "belongs to: h, bounds"},
        {"solve --d 2 --b 1 --digits 101", "1 to 100"},
        {"solve --d 2 --b 1 --digits 20 --method mc", "conflicts"},
        {"solve --d 2 --b 1 --format xml", "--format takes"},
        {"solve --b 1 --data absent.csv", "absent.csv"},
        {"h --d 2 --b 1", "--s"},
        {"h --d 2 --b 1 --s 1,-1", "--s takes"},
        {"tune --for b --alpha 2 --d 2", "needs --eta"},
        {"tune --for eta --alpha 2 --d 2 --b 1 --eta 1", "conflicts"},
        {"sweep --vary d=1:9:9 --b 1", "needs --eta"},
        {"sweep --vary eta=0:1:10000001 --d 1 --b 1", "1e7"},
        {"sweep --vary eta=0.1:1:9999 --vary d=1:9999:9999 --b 1", "1e7"},
        {"sweep --vary eta=0.1:1:9 --d 1", "--b is required"},
        {"sweep --vary p=0.1:1:9 --d 1 --b 1", "--p has no use"},
        {"sweep --vary schedule=iid,ring --d 1 --b 1", "ring"},
        {"sweep --vary eta=0.1:1:9 --d 1 --b 1 --plot out.gif", ".svg"},
        {"check --claim nothing", "iid_vs_cyclic"},
        {"bounds --d 2 --b 1", "--s"},
        {"solve --d 2 --b 1 --budget 0", "--budget takes a number of seconds above 0"},
        {"solve --d 2 --b 1 --budget -1", "--budget takes"},
        {"solve --d 2 --b 1 --target y", "--target needs --data"},
        {"solve --d 2 --b 1 --header yes", "without a file"},
        {"solve --b 1 --data <(printf 'x,y\\n1,2\\n') --target z", "\"z\""},
        {"solve --d 2 --b 1 --nesterov", "--momentum above 0"},
        {"", "--d and --b"},
    };
    for (size_t i = 0; i < LENGTH(bad); i++) {
        ran result = shell("alphacalc %s", bad[i][0]);
        assert_contains(result.err, bad[i][1]);
        assert_int_equal(result.code, 2);
        assert_string_equal(result.out, "");
    }
}

TEST(an_accuracy_out_of_reach_exits_3)
{
    ran result =
        shell("alphacalc solve --d 20 --b 4 --method mc --tol 1e-9 --budget 0.1 --format json");
    assert_int_equal(result.code, 3);
    assert_contains(result.err, "--tol");
    assert_string_equal(text_at(result.json, "status"), "inaccurate");
}

TEST(h_gives_the_rate_and_the_papers_quantity)
{
    json_t *json = shell("alphacalc h --s 0,2,20 " HEADLINE " --format json").json;
    assert_near(number_at(json, "values.0.rate"), 1, 0);
    /* h(2) is 0.8596 and 1.09 for the two stepsizes. */
    double root = (0.7 * 1.9496 + sqrt(square(0.7 * 0.2304) + 0.36 * 0.8596 * 1.09)) / 2;
    assert_near(number_at(json, "values.1.log_rate"), log(root), number_at(json, "values.1.error"));
    assert_near(number_at(json, "values.1.exact_sign"), -1, 0);
    assert_true(json_is_null(member(json, "values.2.h")));
}

TEST(digits_are_strings)
{
    assert_string_equal(
        text_at(shell("alphacalc solve " HEADLINE " --digits 25 --format json").json, "alpha"),
        "2.721215195003613176574778");
    assert_string_equal(
        text_at(shell("alphacalc regimes --d 1 --b 1 --digits 20 --format json").json,
                "eta_variance"),
        "0.66666666666666666667");
}

TEST(tune_and_regimes_answer_in_their_keys)
{
    json_t *json = shell("alphacalc tune --for eta --alpha 2 --d 20 --b 4 --format json").json;
    assert_near(number_at(json, "value"), 0.32, number_at(json, "value_error"));
    ran result =
        shell("alphacalc tune --for p --alpha 9 --schedule markov --d 20 --b 4 --format json");
    assert_int_equal(result.code, 0);
    assert_string_equal(text_at(result.json, "status"), "unreachable");
    assert_contains(text_at(result.json, "message"), "to 4.36999");
    /* The variance has ended at 1.465, and is back at this stepsize. */
    json = shell("alphacalc regimes --steps 1,7 --eta 3.8 --d 5 --b 1000 --format json").json;
    assert_near(number_at(json, "eta_variance"), 1.465, 5e-4);
    assert_string_equal(text_at(json, "regime"), "finite_variance");
}

TEST(check_exits_1_only_for_a_violated_claim)
{
    const char *setting = "--claim cyclic_vs_constant --d 15 --b 12 --eta 0.509 --range 0.024";
    ran result = shell("alphacalc check %s --format json", setting);
    assert_int_equal(result.code, 0);
    assert_near(number_at(result.json, "claims.0.not_applicable"), 1, 0);
    assert_near(number_at(result.json, "claims.0.counterexample.proved_at"), 20, 0);
    assert_int_equal(shell("alphacalc check %s --ignore-hypotheses", setting).code, 1);
    result =
        shell("printf 'd,b,p\\n20,4,0.3\\n20,0,\\n' | alphacalc check --cases - --format json");
    assert_int_equal(result.code, 2);
    assert_contains(result.err, "line 3");
    assert_near(number_at(result.json, "claims.4.holds"), 1, 0);
}

TEST(check_says_why_nothing_was_tested)
{
    ran result = shell("alphacalc check --claim markov_vs_cyclic --ignore-hypotheses --schedule "
                       "markov --levels 4 --p 0.9 --d 2 --b 1 --eta 0.5 --range 0.5");
    assert_int_equal(result.code, 0);
    assert_contains(result.out, "Nothing was tested: it is about the two-state chain");
}

TEST(another_optimizer_refutes_no_claim)
{
    ran result = shell("alphacalc check --claim cyclic_vs_constant --d 15 --b 12 --eta 0.2545 "
                       "--range 0.012 --loss mse --ignore-hypotheses --format json");
    assert_near(number_at(result.json, "claims.0.violated"), 1, 0);
    assert_int_equal(result.code, 0);
}

TEST(digits_decide_a_regime_that_doubles_cannot)
{
    assert_string_equal(
        text_at(shell("alphacalc regimes --d 20 --b 4 --eta 0.32602918470163 --digits 30 "
                      "--format json")
                    .json,
                "regime"),
        "infinite_mean");
}

TEST(bounds_say_what_does_not_exist)
{
    json_t *json = shell("alphacalc bounds --s 8 --d 20 --b 4 --format json").json;
    assert_true(json_is_null(member(json, "alpha_lower")) &&
                json_is_null(member(json, "moment_bound")));
    assert_contains(text_at(json, "notes.moment_bound"), "infinite");
    assert_near(number_at(json, "second_moment"), square(0.288) * 20 / (4 * 0.0576),
                number_at(json, "second_moment_error"));
}

TEST(a_cycle_that_blows_up_midway_is_flagged)
{
    ran result = shell("alphacalc solve --steps 0.1,0.5 --durations 5000,1000 --d 20 --b 4");
    assert_int_equal(result.code, 0);
    assert_contains(result.err, "warning: midway");
}

TEST(the_optimizer_is_shown_and_repeated)
{
    ran result = shell("alphacalc solve --d 20 --b 4 --eta 0.1 --momentum 0.5 --nesterov "
                       "--weight-decay 0.01 --loss mse --tol 0.01 | tr '\\n' ' '");
    assert_contains(result.out, "Nesterov's momentum β = 0.5, weight decay 0.01, on the mean");
    write_file("log.csv", "lr,mom\n0.05,0.5\n0.1,0.4\n");
    json_t *json =
        shell("alphacalc h --s 2 --steps-file log.csv --momentum-column mom --d 20 --b 4 "
              "--format json")
            .json;
    assert_near(number_at(json, "input.momenta.1"), 0.4, 0);
    assert_near(number_at(json, "input.tol"), 1e-5, 0);
    assert_near(number_at(json, "values.0.exact_sign"), -1, 0);
}

TEST(own_data_is_shown_beside_the_isotropic_alpha)
{
    json_t *json = shell("alphacalc --spectrum 2,2,2 --b 2 --tol 0.05 --format json").json;
    assert_near(number_at(json, "alpha"), number_at(json, "isotropic_alpha"),
                number_at(json, "alpha_error"));
    assert_int_equal(json_array_size(member(json, "claims")), 0);
    assert_int_equal(json_array_size(member(json, "comparison")), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_headline_explains_itself),
        cmocka_unit_test(an_unstable_setting_is_an_answer),
        cmocka_unit_test(bad_input_exits_2_and_names_the_cause),
        cmocka_unit_test(an_accuracy_out_of_reach_exits_3),
        cmocka_unit_test(h_gives_the_rate_and_the_papers_quantity),
        cmocka_unit_test(digits_are_strings),
        cmocka_unit_test(tune_and_regimes_answer_in_their_keys),
        cmocka_unit_test(check_exits_1_only_for_a_violated_claim),
        cmocka_unit_test(check_says_why_nothing_was_tested),
        cmocka_unit_test(another_optimizer_refutes_no_claim),
        cmocka_unit_test(digits_decide_a_regime_that_doubles_cannot),
        cmocka_unit_test(bounds_say_what_does_not_exist),
        cmocka_unit_test(a_cycle_that_blows_up_midway_is_flagged),
        cmocka_unit_test(the_optimizer_is_shown_and_repeated),
        cmocka_unit_test(own_data_is_shown_beside_the_isotropic_alpha),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
