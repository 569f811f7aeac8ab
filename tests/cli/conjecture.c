/* check --rises and --falls. */
#include "cli/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RING "--schedule markov --levels 4 --d 2 --b 1 --eta 0.5 --range 0.5"

typedef struct {
    int code;
    double holds, violated, undecided, not_applicable, ties;
} expected;

static ran expect(expected wanted, const char *options)
{
    ran result = shell("alphacalc check %s --format json", options);
    json_t *claim = member(result.json, "claims.0");
    if (!claim) {
        fail_msg("%s: %s", options, result.err);
    }
    assert_string_equal(text_at(claim, "id"), "conjecture");
    assert_near(number_at(claim, "holds"), wanted.holds, 0);
    assert_near(number_at(claim, "violated"), wanted.violated, 0);
    assert_near(number_at(claim, "undecided"), wanted.undecided, 0);
    assert_near(number_at(claim, "not_applicable"), wanted.not_applicable, 0);
    assert_near(number_at(claim, "ties"), wanted.ties, 0);
    assert_int_equal(result.code, wanted.code);
    return result;
}

/* Its command finds the same two indices, and nothing else. */
static void assert_reproduced(ran first)
{
    json_t *example = json_incref(member(first.json, "claims.0.counterexample"));
    ran again = shell("%s --format json", text_at(example, "command"));
    assert_int_equal(again.code, 1);
    assert_near(number_at(again.json, "cases"), 2, 0);
    static const char *const keys[] = {"heavier", "heavier_alpha", "lighter", "lighter_alpha"};
    for (size_t i = 0; i < LENGTH(keys); i++) {
        assert_true(json_equal(member(example, keys[i]),
                               member(member(again.json, "claims.0.counterexample"), keys[i])));
    }
    json_decref(example);
}

TEST(the_ring_refutes_that_alpha_rises_with_p)
{
    ran result = expect((expected){1, 4, 1, 0, 0, 0}, RING " --vary p=0.5:1:6 --rises p");
    json_t *example = member(result.json, "claims.0.counterexample");
    assert_near(number_at(example, "heavier_alpha"), 1.107812, 5e-7);
    assert_near(number_at(example, "lighter_alpha"), 1.105933, 5e-7);
    assert_near(number_at(example, "certificate_s"), 1.107, 0);
    assert_true(json_is_true(member(example, "proved")));
    assert_true(json_is_null(member(example, "proved_at")));
    assert_reproduced(result);
    assert_contains(shell("alphacalc check " RING " --vary p=1,0.9 --falls p").out,
                    "α rises from 1.105933 at p = 1 to 1.107812 at p = 0.9");
}

/* Against the counts from a sweep's numbers. */
TEST(each_pair_of_neighbours_is_counted_once)
{
    static const char *const grid =
        "--schedule markov --d 2 --b 1 --eta 0.5 --vary range=0.1,0.3,0.5 --vary p=0.5:1:6 "
        "--vary levels=3,4,5,6";
    enum { ROWS = 3 * 6 * 4, STRIDE = 4 };
    ran sweep = shell("alphacalc sweep %s --format json", grid);
    expected counts = {.code = 1};
    for (size_t i = 0; i < ROWS; i++) {
        if (i / STRIDE % 6 > 0) {
            bool rises = number_at(json_array_get(sweep.json, i), "alpha") >
                         number_at(json_array_get(sweep.json, i - STRIDE), "alpha");
            *(rises ? &counts.holds : &counts.violated) += 1;
        }
    }
    char options[200];
    snprintf(options, sizeof options, "%s --rises p", grid);
    expect(counts, options);
    shell("alphacalc sweep %s --format csv > sweep.csv", grid);
    assert_reproduced(expect(counts, "--cases sweep.csv --rises p"));
    expect((expected){1, counts.violated, counts.holds, 0, 0, 0}, "--cases sweep.csv --falls P");
}

TEST(schedules_are_ordered_with_their_ties)
{
#define ORDER "--vary schedule=markov,iid,cyclic,constant --d 20 --b 4 "
    expect((expected){0, 6, 0, 0, 0, 1}, ORDER "--vary p=0.3,0.5 --rises schedule");
    assert_reproduced(expect((expected){1, 2, 1, 0, 0, 0}, ORDER "--p 0.7 --rises schedule"));
    assert_reproduced(expect((expected){1, 0, 1, 0, 0, 0},
                             "--steps 0.2,0.3 --d 20 --b 4 --vary schedule=constant,iid "
                             "--rises schedule"));
    /* A sweep leaves empty what a schedule has no use for. */
    shell("alphacalc sweep " ORDER "--p 0.3 --vary eta=0.25,0.28 --format csv > order.csv");
    expect((expected){0, 6, 0, 0, 0, 0}, "--cases order.csv --rises schedule");
    write_file("typed.csv", "Schedule;p;range\nmarkov;0,3;0,05\nIID;;0,050\nconstant;;\n"
                            "markov;0,7;0,08\niid;;0,08\nconstant;;\ncyclic;;0,01\n");
    assert_reproduced(
        expect((expected){1, 3, 2, 0, 0, 0}, "--cases typed.csv --d 20 --b 4 --rises schedule"));
}

TEST(a_row_follows_all_those_with_the_value_before)
{
    write_file("both.csv", "schedule,p\nmarkov,0.9\nmarkov,0.1\niid,\n");
    assert_reproduced(
        expect((expected){1, 1, 1, 0, 0, 0}, "--cases both.csv --d 20 --b 4 --rises schedule"));
    write_file("ranks.csv", "rank,eta\n1,0.2\n1,0.25\n2,0.22\n2,0.1\n");
    ran result =
        expect((expected){1, 3, 1, 0, 0, 0}, "--cases ranks.csv --d 20 --b 4 --rises rank");
    assert_near(number_at(result.json, "cases"), 4, 0);
    assert_reproduced(result);
}

TEST(unstable_is_an_index_of_0)
{
    expect((expected){0, 2, 0, 0, 1, 0}, "--d 1 --b 1 --vary eta=1,2,6,7 --falls eta");
    expect((expected){1, 0, 1, 0, 0, 0}, "--d 1 --b 1 --vary eta=6,2 --falls eta");
}

TEST(it_cannot_pass_by_testing_nothing)
{
    const expected nothing = {3, 0, 0, 0, 1, 0};
    assert_contains(expect(nothing, "--d 1 --b 1 --vary eta=6,7 --falls eta").err, "unstable");
    write_file("unused.csv", "schedule,p\ncyclic,0.1\ncyclic,0.2\n");
    assert_contains(expect(nothing, "--cases unused.csv --d 5 --b 1 --rises p").err, "uses");
    write_file("label.csv", "lr,d\n0.1,5\n0.2,5\n");
    assert_contains(expect(nothing, "--cases label.csv --b 1 --rises lr").err, "label");
    write_file("apart.csv", "d,eta\n5,0.1\n6,0.2\n");
    ran result = expect((expected){3, 0, 0, 0, 0, 0}, "--cases apart.csv --b 1 --falls eta");
    assert_near(number_at(result.json, "claims.0.rows_alone"), 2, 0);
    assert_contains(result.err, "they differ in d");
    expect((expected){3, 0, 0, 1, 0, 0},
           "--d 5 --b 1 --method mc --tol 0.2 --vary eta=0.2,0.2000001 --falls eta");
}

TEST(digits_decide_where_doubles_cannot)
{
    expect((expected){0, 1, 0, 0, 0, 0},
           "--schedule iid --d 1 --b 1 --eta 0.5 --vary range=1e-9,2e-9 --falls range");
    expect((expected){1, 0, 1, 0, 0, 0},
           "--schedule iid --d 1 --b 1 --eta 0.5 --vary range=0,1e-17 --rises range");
}

TEST(every_model_is_judged)
{
    const expected holds = {0, 1, 0, 0, 0, 0};
    const expected fails = {1, 0, 1, 0, 0, 0};
    expect(holds, "--d 5 --b 2 --eta 0.2 --vary momentum=0,0.5 --falls momentum");
    assert_reproduced(expect(fails, "--d 5 --b 2 --momentum 0.5 --nesterov --weight-decay 0.01 "
                                    "--vary eta=0.2,0.25 --rises eta"));
    expect(holds, "--spectrum 1,0.5 --eta 0.6 --tol 0.1 --vary b=1,2 --rises b");
    write_file("it's a table.csv", "x y,z\n1,0\n0,1\n1,2\n3,1\n");
    assert_reproduced(expect(fails, "--data \"it's a table.csv\" --columns 'x y,z' --b 1 --tol 0.1 "
                                    "--seed 5 --vary eta=0.3,0.4 --rises eta"));
}

TEST(a_label_orders_rows_and_stays_text)
{
    write_file("named.csv", "Name,d,steps\nsmall,5,0.1 0.2\n\"$(touch run), 'it'\",9,0.1 0.25\n");
    expect((expected){0, 1, 0, 0, 0, 0}, "--cases named.csv --b 2 --falls name");
    assert_reproduced(expect((expected){1, 0, 1, 0, 0, 0}, "--cases named.csv --b 2 --rises name"));
    assert_int_not_equal(shell("test -e run").code, 0);
}

TEST(bad_input_names_its_cause)
{
    write_file("flat.csv", "p,d\n0.3,5\n0.30,6\n");
    write_file("sizes.csv", "b,eta\n1,\n2,\n");
    static const char *const faults[][2] = {
        {RING " --vary p=0.5,1 --rises eta", "'eta' is not"},
        {RING " --p 0.5 --rises p", "'p' is not"},
        {RING " --vary p=0.5,0.50 --rises p", "two different values"},
        {"--d 2 --b 1 --vary schedule=iid,IID --rises schedule", "two different values"},
        {"--cases flat.csv --schedule markov --b 1 --rises p", "two different values"},
        {"--cases sizes.csv --d 5 --rises b", "needs --eta"},
        {RING " --vary p=0.5,1 --rises p --falls p", "--rises conflicts with --falls"},
        {RING " --vary p=0.5,1 --rises p --claim grid", "--rises conflicts with --claim"},
        {"--d 2 --b 1 --vary p=0.5,1 --rises p --schedule iid", "--p has no use"},
        {"--spectrum 1,2 --b 1", "without --rises or --falls"},
    };
    for (size_t i = 0; i < LENGTH(faults); i++) {
        ran result = shell("alphacalc check %s", faults[i][0]);
        assert_contains(result.err, faults[i][1]);
        assert_int_equal(result.code, 2);
        assert_string_equal(result.out, "");
    }
}

TEST(the_papers_claims_take_vary_too)
{
    ran result = shell("alphacalc check --claim iid_vs_cyclic --d 20 --b 4 --vary eta=0.2:0.3:5 "
                       "--format json");
    assert_int_equal(result.code, 0);
    assert_near(number_at(result.json, "claims.0.holds"), 5, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ring_refutes_that_alpha_rises_with_p),
        cmocka_unit_test(each_pair_of_neighbours_is_counted_once),
        cmocka_unit_test(schedules_are_ordered_with_their_ties),
        cmocka_unit_test(a_row_follows_all_those_with_the_value_before),
        cmocka_unit_test(unstable_is_an_index_of_0),
        cmocka_unit_test(it_cannot_pass_by_testing_nothing),
        cmocka_unit_test(digits_decide_where_doubles_cannot),
        cmocka_unit_test(every_model_is_judged),
        cmocka_unit_test(a_label_orders_rows_and_stays_text),
        cmocka_unit_test(bad_input_names_its_cause),
        cmocka_unit_test(the_papers_claims_take_vary_too),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
