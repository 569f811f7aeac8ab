/* --vary and --cases: a row is the single answer, and says what sets it apart. */
#include "cli/run.h"

#include <string.h>

static const char *const commands[] = {
    "h --s 1,2",
    "regimes",
    "regimes --digits 20",
    "tune --for eta --alpha 3",
    "tune --for range --alpha 2.5 --eta 0.2",
    "bounds --s 2 --iterations 10",
};

/* A row may have more than the single answer, such as its line. */
static void assert_row_is(json_t *row, json_t *single)
{
    const char *key = NULL;
    json_t *value = NULL;
    assert_true(json_object_size(single) > 5);
    json_object_foreach(single, key, value)
    {
        if (!json_equal(value, json_object_get(row, key))) {
            fail_msg("%s differs: %s", key, json_dumps(value, JSON_ENCODE_ANY));
        }
    }
}

TEST(each_row_is_the_single_answer)
{
    write_file("cases.csv", "b\n2\n5\n");
    for (size_t i = 0; i < LENGTH(commands); i++) {
        const char *eta = strstr(commands[i], "eta") || *commands[i] == 'r' ? "" : "--eta 0.1";
        const char *tail = "--schedule iid --d 20 --format json";
        json_t *single =
            json_incref(shell("alphacalc %s %s --b 5 %s", commands[i], eta, tail).json);
        for (int from_file = 0; from_file < 2; from_file++) {
            ran rows = shell("alphacalc %s %s %s %s", commands[i], eta,
                             from_file ? "--cases cases.csv" : "--vary b=2,5", tail);
            assert_int_equal(rows.code, 0);
            assert_int_equal(json_array_size(rows.json), 2);
            assert_row_is(member(rows.json, "1"), single);
        }
        json_decref(single);
    }
}

TEST(the_variance_ends_where_it_should_for_each_batch_size)
{
    ran result = shell("alphacalc regimes --vary b=1:256:9:log --d 20 --format csv | awk -F, '"
                       "NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }"
                       "{ b = $at[\"b\"]; off = $at[\"eta_variance\"] - 2 * b / (b + 21);"
                       "  if (off ^ 2 <= $at[\"eta_variance_error\"] ^ 2) printf \"%%s \", b }'");
    assert_string_equal(result.out, "1 2 4 8 16 32 64 128 256 ");
}

TEST(what_moves_the_default_stepsize_needs_one)
{
    static const char *const axes[] = {"momentum=0,0.5", "weight-decay=0,0.1", "loss=mse,half_mse"};
    for (size_t i = 0; i < LENGTH(axes); i++) {
        ran result = shell("alphacalc h --s 2 --vary %s --d 20 --b 4", axes[i]);
        assert_int_equal(result.code, 2);
        assert_contains(result.err, "needs --eta");
    }
    json_t *json =
        shell("alphacalc regimes --vary loss=mse,half_mse --d 20 --b 4 --format json").json;
    assert_near(number_at(json, "0.eta_variance"), 0.16, number_at(json, "0.eta_variance_error"));
    assert_string_equal(text_at(json, "0.input.loss"), "mse");
}

TEST(a_tuned_schedule_has_its_peak)
{
    json_t *json =
        shell("alphacalc tune --for eta --alpha 2 --steps 1,3 --d 20 --b 4 --format json").json;
    assert_near(number_at(json, "peak"), 1.5 * number_at(json, "value"), 1e-15);
    assert_true(number_at(json, "peak_error") >= 1.49 * number_at(json, "value_error"));
    json = shell("alphacalc tune --for range --alpha 2 --schedule iid --eta 0.3 --d 20 --b 4 "
                 "--format json")
               .json;
    /* The second moment depends on the mean of the squared stepsize. */
    assert_near(number_at(json, "peak"), 0.3 + sqrt(0.3 * 0.32 - 0.09),
                number_at(json, "peak_error"));
}

#define UNEVEN                                                                                     \
    "alphacalc sweep --vary schedule=constant,iid,markov --steps 0.2,0.35 --transitions "          \
    "uneven.csv --b 4 "

TEST(unequal_mean_stepsizes_are_shown)
{
    write_file("uneven.csv", "0.9,0.1\n0.5,0.5\n");
    ran result = shell(UNEVEN "--d 20 --format json");
    assert_near(number_at(result.json, "1.mean_eta"), 0.275, 1e-15);
    assert_near(number_at(result.json, "2.mean_eta"), 0.225, 1e-15);
    assert_contains(result.err, "mean stepsizes differ");
    assert_contains(shell(UNEVEN "--d 20").out, "0.275\n");
    assert_contains(shell(UNEVEN "--vary d=10,20 --plot a.svg >/dev/null; grep differ a.svg").out,
                    "0.225 to 0.275");
    assert_null(strstr(shell(UNEVEN "--d 20 --eta 0.2").err, "differ"));
}

TEST(rows_can_be_joined)
{
    const char *sweep = "alphacalc sweep --d 20 --b 4 --vary schedule=constant,markov --vary "
                        "range=0.01 --vary levels=3 --vary p=0.7 --format csv | cut -d, -f1,6-8";
    assert_string_equal(shell("%s", sweep).out,
                        "schedule,range,levels,p\nconstant,0.01,3,0.7\nmarkov,0.01,3,0.7\n");
    write_file("labels.csv", "run,d,target,loss,alpha\n\"a,1\",20,y,0.3,7\n=b,0,z,0.2,8\n");
    ran result = shell("alphacalc sweep --cases labels.csv --b 4 --format csv");
    assert_contains(result.out, ",run,target,loss,alpha_label\n");
    assert_contains(result.out, ",\"a,1\",y,0.3,7\n");
    assert_contains(result.out, ",'=b,z,0.2,8\n");
    result = shell("alphacalc regimes --cases labels.csv --b 4 --format json");
    assert_string_equal(text_at(result.json, "1.labels.run"), "=b");
}

TEST(a_rounded_range_repeats_no_row)
{
    static const char *const ranges[][2] = {
        {"1:8:8:log", "1 2 3 4 6 8\n"}, {"8:1:8:log", "8 6 4 3 2 1\n"}, {"1:3:9", "1 2 3\n"}};
    for (size_t i = 0; i < LENGTH(ranges); i++) {
        assert_string_equal(shell("alphacalc sweep --vary b=%s --d 2 --eta 0.1 --format csv | tail "
                                  "-n +2 | cut -d, -f3 | xargs",
                                  ranges[i][0])
                                .out,
                            ranges[i][1]);
    }
}

TEST(one_fault_in_many_rows_is_told_once)
{
    ran result = shell("alphacalc sweep --vary eta=0.1:0.3:60 --range 0.299 --schedule iid --d 20 "
                       "--b 4 2>&1 >/dev/null | tee /dev/stderr | wc -l");
    assert_string_equal(result.out, "2\n");
    assert_contains(result.err, "row 1: --range takes");
    assert_contains(result.err, "in 58 more");
}

TEST(cases_take_a_separator_and_blame_no_other_option)
{
    write_file("bars.csv", "d|b\n20|4\n");
    assert_near(
        number_at(shell("alphacalc sweep --cases bars.csv --separator '|' --format json").json,
                  "0.alpha"),
        7.2565952560638, 1e-9);
    write_file("ragged.csv", "d,b\n20,4,1\n");
    ran result = shell("alphacalc sweep --cases ragged.csv --threads 2 --sigma 2");
    assert_int_equal(result.code, 2);
    assert_contains(result.err, "line 2");
    assert_null(strstr(result.err, "no use"));
}

TEST(a_sweep_over_an_optimizer_and_a_target_reads_back)
{
    write_file("rows.csv", "x,y\n1,0\n-2,1\n0.5,3\n");
    static const char *const sweeps[] = {
        "--vary weight-decay=0,0.1 --loss mse --d 20 --b 4 --eta 0.1",
        "--vary eta=0.3,0.4 --data rows.csv --target y --intercept --b 2 --tol 0.1"};
    for (size_t i = 0; i < LENGTH(sweeps); i++) {
        assert_int_equal(shell("alphacalc sweep %s --format csv >first.csv", sweeps[i]).code, 0);
        assert_int_equal(
            shell("alphacalc sweep --cases first.csv --format csv | cut -d, -f2- | cmp - first.csv")
                .code,
            0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_is_the_single_answer),
        cmocka_unit_test(the_variance_ends_where_it_should_for_each_batch_size),
        cmocka_unit_test(what_moves_the_default_stepsize_needs_one),
        cmocka_unit_test(a_tuned_schedule_has_its_peak),
        cmocka_unit_test(unequal_mean_stepsizes_are_shown),
        cmocka_unit_test(rows_can_be_joined),
        cmocka_unit_test(a_rounded_range_repeats_no_row),
        cmocka_unit_test(one_fault_in_many_rows_is_told_once),
        cmocka_unit_test(cases_take_a_separator_and_blame_no_other_option),
        cmocka_unit_test(a_sweep_over_an_optimizer_and_a_target_reads_back),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
