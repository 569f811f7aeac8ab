/* Work that is cut short, and work that lasts. */
#include "cli/run.h"

#include <stdio.h>
#include <string.h>

/* The result `key` is not given, and the truth lies between its ends. Returns how many it has. */
static int assert_bracketed(json_t *json, const char *key, double truth)
{
    char low[64];
    char high[64];
    snprintf(low, sizeof low, "%s_low", key);
    snprintf(high, sizeof high, "%s_high", key);
    assert_true(json_is_null(member(json, key)));
    assert_true(member(json, low) && member(json, high));
    assert_false(number_at(json, low) > truth || number_at(json, high) < truth);
    return json_is_number(member(json, low)) + json_is_number(member(json, high));
}

static json_t *inaccurate(const char *command)
{
    ran result = shell("alphacalc %s --format json", command);
    assert_int_equal(result.code, 3);
    return result.json;
}

/* Equal eigenvalues are isotropic data, whose answers are known. */
#define FLAT " --spectrum 1,1,1 --b 2 --tol 1e-7 --budget 0.2"

static double known(const char *command, const char *key)
{
    return number_at(shell("alphacalc %s --d 3 --b 2 --format json", command).json, key);
}

TEST(what_is_known_is_given_as_brackets)
{
    static const char *const questions[][2] = {
        {"solve", "alpha"},
        {"solve --eta 0.7", "alpha"},
        {"", "alpha"},
        {"h --s 3", "values.0.log_rate"},
        {"h --s 3 --schedule cyclic", "values.0.h"},
        {"tune --for eta --alpha 3", "value"},
        {"tune --for eta --alpha 3 --schedule iid", "peak"},
        {"regimes", "eta_mean"},
    };
    for (size_t i = 0; i < LENGTH(questions); i++) {
        char command[128];
        snprintf(command, sizeof command, "%s" FLAT, questions[i][0]);
        double truth = known(questions[i][0], questions[i][1]);
        json_t *json = inaccurate(command);
        assert_string_equal(text_at(json, "status"), "inaccurate");
        if (assert_bracketed(json, questions[i][1], truth) == 0) {
            fail_msg("nothing is known of %s", command);
        }
    }
}

TEST(the_exact_variance_bounds_alpha_under_any_method)
{
    json_t *json = inaccurate("solve --d 20 --b 4 --method mc --tol 1e-9 --budget 1e-9");
    assert_true(number_at(json, "alpha_low") >= 2 && number_at(json, "rho_high") <= 0);
    json = inaccurate("solve --d 20 --b 4 --eta 0.325 --method mc --tol 1e-9 --budget 1e-9");
    assert_true(number_at(json, "alpha_high") <= 2);
}

/* alpha is 0.80 here, and rho is -0.198. */
TEST(a_spent_budget_is_not_borderline)
{
    json_t *json = inaccurate(
        "solve --d 1 --momentum 0.3 --b 8 --schedule iid --steps 2.39172,2.01408 --budget 1e-9");
    assert_bracketed(json, "alpha", 0.80);
    assert_bracketed(json, "rho", -0.198);
}

TEST(a_long_cycle_with_momentum_keeps_to_its_budget)
{
    assert_int_equal(shell("ulimit -t 20; alphacalc solve --d 20 --b 4 --schedule cosine --levels "
                           "40001 --eta 0.02 --range 0.02 --momentum 0.9 --budget 0.1")
                         .code,
                     3);
}

TEST(regimes_always_give_the_end_of_the_variance)
{
    static const char *const problems[] = {"regimes --spectrum 1,1,1 --b 2 --budget 1e-9",
                                           "regimes --d 3 --b 2 --method mc --budget 1e-9"};
    double end = known("regimes", "eta_stable");
    for (size_t i = 0; i < LENGTH(problems); i++) {
        json_t *json = inaccurate(problems[i]);
        assert_near(number_at(json, "eta_variance"), 2.0 / 3, 1e-8);
        assert_bracketed(json, "eta_stable", end);
        assert_true(number_at(json, "eta_stable_low") >= 2.0 / 3 - 1e-8);
    }
}

/* With the budget for each row, these would pass the limit on processor time many times over. */
TEST(rows_share_one_budget)
{
    ran result =
        shell("ulimit -t 10; alphacalc sweep --vary eta=0.5:0.6:200" FLAT " --format json");
    assert_int_equal(result.code, 3);
    assert_int_equal(json_array_size(result.json), 200);
    assert_bracketed(member(result.json, "199"), "alpha", alpha_of("d=3 b=2 eta=0.6").value);
    result =
        shell("ulimit -t 10; { echo eta; yes 0.6 | head -n 200; } | alphacalc sweep --cases -" FLAT
              " --format json");
    assert_int_equal(json_array_size(result.json), 200);
    result =
        shell("ulimit -t 10; alphacalc sweep --vary eta=0.2:0.3:1e7 --d 20 --b 4 --budget 0.01 "
              "--format json");
    assert_int_equal(result.code, 3);
    assert_contains(result.err, "--budget ran out after");
    assert_true(json_array_size(result.json) >= 1024);
}

TEST(progress_shows_only_on_a_terminal)
{
    static const char *const commands[] = {
        "alphacalc sweep --vary eta=0.2:0.3:1e7 --d 20 --b 4",
        "alphacalc solve --spectrum 1,0.5 --b 2 --tol 1e-7",
    };
    for (size_t i = 0; i < LENGTH(commands); i++) {
        assert_contains(
            shell("script -qc '%s --threads 1 --budget 0.8 >/dev/null' /dev/null </dev/null",
                  commands[i])
                .out,
            "\r[");
    }
    assert_null(strchr(shell("%s --threads 1 --budget 0.5 >/dev/null", commands[0]).err, '\r'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_known_is_given_as_brackets),
        cmocka_unit_test(the_exact_variance_bounds_alpha_under_any_method),
        cmocka_unit_test(a_spent_budget_is_not_borderline),
        cmocka_unit_test(a_long_cycle_with_momentum_keeps_to_its_budget),
        cmocka_unit_test(regimes_always_give_the_end_of_the_variance),
        cmocka_unit_test(rows_share_one_budget),
        cmocka_unit_test(progress_shows_only_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
