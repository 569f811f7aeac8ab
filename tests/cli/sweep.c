#include "cli/run.h"

TEST(rows_come_in_order_whatever_the_threads)
{
    const char *sweep = "alphacalc sweep --vary schedule=constant,markov --vary eta=0.2:0.4:301 "
                        "--p 0.3 --d 20 --b 4";
    assert_int_equal(
        shell("cmp <(%s --format csv --threads 1) <(%s --format csv --threads 5)", sweep, sweep)
            .code,
        0);
    json_t *json = shell("%s --format json", sweep).json;
    assert_int_equal(json_array_size(json), 602);
    assert_near(number_at(json, "132.input.eta"), 0.288, 0);
    assert_near(number_at(json, "132.alpha"), 7.2565952560638, 1e-9);
    assert_near(number_at(json, "433.alpha"), 2.7212151950036, 1e-9);
    assert_string_equal(text_at(json, "601.status"), "unstable");
    assert_null(member(json, "0.input.p"));
}

TEST(whole_options_are_rounded_and_lists_are_scaled)
{
    assert_string_equal(shell("alphacalc sweep --vary b=1:100:5:log --d 2 --eta 0.1 --format csv | "
                              "cut -d, -f3 | xargs")
                            .out,
                        "b 1 3 10 32 100\n");
    json_t *json = shell("alphacalc sweep --vary schedule=constant,cyclic --vary eta=0.288,0.1 "
                         "--steps 3,5 --d 20 --b 4 --format json")
                       .json;
    assert_near(number_at(json, "0.alpha"), 7.2565952560638, 1e-9);
    assert_near(number_at(json, "2.alpha"), 4.3699913076552, 1e-9);
}

TEST(a_bad_row_is_reported_and_the_others_are_answered)
{
    write_file("cases.csv", "Schedule;d;eta;steps;note\nconstant;20;0,288;;a\ncyclic;0;0,288;;b\n\n"
                            "cyclic;20;;0,216 0,36;c\n");
    ran result = shell("alphacalc sweep --cases cases.csv --b 4 --format json");
    assert_int_equal(result.code, 2);
    assert_contains(result.err, "line 3: --d takes");
    assert_contains(result.err, "note");
    assert_near(number_at(result.json, "0.alpha"), 7.2565952560638, 1e-9);
    assert_string_equal(text_at(result.json, "1.status"), "bad_input");
    assert_near(number_at(result.json, "2.alpha"), 4.3699913076552, 1e-9);
    result = shell("alphacalc sweep --vary p=0:1:3 --schedule markov --d 20 --b 4 --format json");
    assert_int_equal(result.code, 2);
    assert_near(number_at(result.json, "2.alpha"), 4.3699913076552, 1e-9);
    assert_contains(shell("alphacalc sweep --vary eta=-1,0.3 --d 20 --b 4 --format csv").out,
                    ",-1,");
}

TEST(csv_output_can_be_read_back_as_cases)
{
    shell("alphacalc sweep --vary schedule=constant,iid,markov --vary eta=0.1:0.3:7:log --p 0.3 "
          "--d 20 --b 4 --format csv >first.csv");
    assert_int_equal(
        shell("alphacalc sweep --cases - --format csv <first.csv | cut -d, -f2- | cmp - first.csv")
            .code,
        0);
}

TEST(a_closed_pipe_is_quiet_and_a_full_disk_exits_4)
{
    const char *sweep = "alphacalc sweep --vary eta=0.2:0.3:10000000 --d 20 --b 4";
    assert_string_equal(shell("%s | head -n 1", sweep).err, "");
    assert_string_equal(shell("trap '' PIPE; %s | head -n 1", sweep).err, "");
    assert_int_equal(shell("%s >/dev/full", sweep).code, 4);
    ran result = shell("alphacalc --d 2 --b 1 >/dev/full");
    assert_int_equal(result.code, 4);
    assert_contains(result.err, "No space");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_in_order_whatever_the_threads),
        cmocka_unit_test(whole_options_are_rounded_and_lists_are_scaled),
        cmocka_unit_test(a_bad_row_is_reported_and_the_others_are_answered),
        cmocka_unit_test(csv_output_can_be_read_back_as_cases),
        cmocka_unit_test(a_closed_pipe_is_quiet_and_a_full_disk_exits_4),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
