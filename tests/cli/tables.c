/* --pivot, --show and --round. */
#include "cli/run.h"
#include "core/spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GRID                                                                                       \
    "alphacalc sweep --vary eta=0.24:0.3:4 --vary schedule=constant,cyclic,iid --d 20 --b 4"

TEST(a_pivoted_table_fits_the_text_width_of_article)
{
    if (shell("type pdflatex").code != 0) {
        skip();
    }
    write_file("paper.tex", "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
                            "\\sbox0{\\input{table}}\n"
                            "\\typeout{it \\ifdim\\wd0>\\textwidth overflows\\else fits\\fi}\n"
                            "\\usebox0\\end{document}\n");
    static const char *const cases[][2] = {
        {GRID " --pivot schedule --round 3", "it fits"},
        {GRID, "it overflows"},
        {"alphacalc sweep --spectrum 1,0.5 --vary eta=0.3,3 --vary b=1,2 --pivot b --round 3 "
         "--show alpha --tol 1e-5 --budget 0.05",
         "it fits"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        ran result = shell("%s --format latex >table.tex; pdflatex -halt-on-error "
                           "-interaction=nonstopmode paper",
                           cases[i][0]);
        assert_int_equal(result.code, 0);
        assert_contains(result.out, cases[i][1]);
    }
    assert_contains(shell("cat table.tex").out, "$\\eta$ & $b$ = 1 & $b$ = 2");
}

TEST(each_cell_holds_the_result_of_its_row)
{
    json_t *rows = json_incref(shell(GRID " --format json").json);
    for (int by_eta = 0; by_eta < 2; by_eta++) {
        const char *text = shell(GRID " --pivot %s --format csv", by_eta ? "eta" : "schedule").out;
        const char *head = by_eta ? "schedule,0.24,0.26,0.28,0.3\n" : "eta,constant,cyclic,iid\n";
        assert_memory_equal(text, head, strlen(head));
        text += strlen(head);
        for (size_t i = 0; i < 12; i++) {
            json_t *row = json_array_get(rows, by_eta ? i % 4 * 3 + i / 4 : i);
            text = strchr(text, ',') + 1;
            assert_near(strtod(text, NULL), number_at(row, "alpha"), 1e-8);
        }
        assert_null(strchr(text, ','));
    }
    json_decref(rows);
}

TEST(every_command_of_many_rows_pivots)
{
    /* At d = b = 1 the variance ends at eta = 2b/(d + b + 1), and lambda(2) = 1 - 2 eta + 3 eta^2.
     */
    static const char *const cases[][2] = {
        {"regimes --vary b=1,2 --pivot b", "1,2\n0.667,1.00\n"},
        {"tune --for eta --alpha 2 --vary b=1,2 --pivot b", "1,2\n0.667,1.00\n"},
        {"h --s 0,2 --b 1 --vary eta=0.1,0.5 --pivot s", "eta,0,2\n0.1,1,0.830\n0.5,1,0.750\n"},
        {"bounds --s 2 --b 1 --vary eta=0.5,9 --pivot eta --show second_moment",
         "0.5,9\n1.00,unstable\n"},
        {"forecast --b 1 --iterations 1 --vary eta=0.5,1 --pivot eta --show final_loss",
         "0.5,1\n0.625,1.00\n"},
        {"tail --b 1 --vary eta=8,9 --above 2,3 --pivot distance --show probability",
         "eta,2,3\n8,unstable,unstable\n9,unstable,unstable\n"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_string_equal(shell("alphacalc %s --d 1 --round 3 --format csv", cases[i][0]).out,
                            cases[i][1]);
    }
}

TEST(a_cell_without_a_result_says_why)
{
    write_file("table.csv", "x\n1\n-2\n0.5\n");
    const char *sweep = "alphacalc sweep --data table.csv --b 1 --vary eta=0.1,1,-1,50 --tol 1e-6 "
                        "--budget 0.05";
    static const char *const shapes[] = {"--pivot eta", "--pivot eta --format csv",
                                         "--show alpha --format markdown"};
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        const char *out = shell("%s %s", sweep, shapes[i]).out;
        assert_contains(out, "light");
        assert_contains(out, "bad");
        assert_contains(out, "unstable");
    }
    ran result = shell("alphacalc sweep --spectrum 1,0.5 --b 2 --vary eta=0.9 --tol 1e-6 --budget "
                       "0.05 --pivot eta --round 2");
    assert_int_equal(result.code, 3);
    assert_contains(result.out, "inaccurate");
}

TEST(a_sampled_result_keeps_its_error_or_loses_digits)
{
    const char *sweep = "alphacalc sweep --method mc --samples 3e4 --d 20 --b 4 --vary eta=0.288";
    double exact = 7.2565952560638;
    char *end = NULL;
    double value = strtod(shell("%s --pivot eta --round 8 | tail -n 1", sweep).out, &end);
    assert_near(value, exact, strtod(end, NULL));
    const char *alone = shell("%s --show alpha --round 8 | tail -n 1 | xargs", sweep).out;
    assert_true(strlen(alone) <= strlen("7.3\n"));
    assert_near(strtod(alone, NULL), exact, strchr(alone, '.') ? 0.1 : 1);
}

/* One unit of the last digit. */
static double unit_of(const char *decimal)
{
    const char *exponent = decimal + strcspn(decimal, "e");
    const char *point = strchr(decimal, '.');
    return pow(10, (*exponent ? strtod(exponent + 1, NULL) : 0) -
                       (point ? (double)(exponent - point - 1) : 0));
}

TEST(no_rounding_claims_more_than_is_known)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 3, 0);
    for (int i = 0; i < 50000; i++) {
        double size = log_uniform(generator, 1e-12, 1e12);
        size = i % 5 ? size : pow(10, round(log10(size))) * (1 - log_uniform(generator, 1e-9, 0.1));
        alphacalc_estimate at = {i % 2 ? size : -size, size * log_uniform(generator, 1e-13, 10)};
        interval truth = {at.value - at.error, at.value + at.error};
        cell value = estimate_cell(i % 4 == 1 ? CELL_INDEX : CELL_VALUE, at, 1 + i % 11);
        value.is_spelled = value.is_alone = true;
        spelling shown = spell(value);
        const char *second = strstr(shown.text, " to ");
        double first = strtod(shown.text + (*shown.text == '<'), NULL);
        double slack = 1e-14 * (size + at.error);
        if (second || *shown.text == '<') {
            assert_true(!second || first <= truth.low + slack);
            assert_true((second ? strtod(second + 4, NULL) : first) >= truth.high - slack);
        } else {
            assert_true(fabs(first - at.value) + at.error <= unit_of(shown.text) + slack);
            assert_true(fabs(first) < unit_of(shown.text) * pow(10, value.most_digits));
        }
        value = estimate_cell(CELL_VALUE, (alphacalc_estimate){at.value, 0}, value.most_digits);
        assert_true(strtod(spell(in_role(ROLE_LOW, value)).text, NULL) <= at.value);
        assert_true(strtod(spell(in_role(ROLE_HIGH, value)).text, NULL) >= at.value);
    }
}

TEST(rounded_inputs_still_name_their_rows)
{
    const char *sweep = "alphacalc sweep --d 20 --b 4 --round 2 --show eta --vary";
    assert_string_equal(shell("%s eta=0.123456789,0.3125 | xargs", sweep).out,
                        "η 0.123456789 0.3125\n");
    assert_string_equal(shell("%s eta=0.1:0.4:3:log --vary sigma=1 | xargs", sweep).out,
                        "η 0.1 0.2 0.4\n");
    assert_string_equal(shell("%s eta=0.1:0.2:3:log | xargs", sweep).out, "η 0.1 0.141 0.2\n");
    const char *levels = shell("alphacalc tail --d 20 --b 4 --round 2 --spike 100.0625").out;
    assert_contains(levels, " 9.95 ");
    assert_contains(levels, " 100.0625 ");
    assert_string_equal(shell("%s eta=0.2:0.2000001:70 | sort -u | wc -l", sweep).out, "71\n");
    assert_int_equal(
        shell("cmp <(%s eta=0.1:0.2:9:log --format csv) <(alphacalc sweep --d 20 --b 4 "
              "--vary eta=0.1:0.2:9:log --format csv | cut -d, -f5)",
              sweep)
            .code,
        0);
}

TEST(show_picks_columns_of_csv)
{
    assert_int_equal(shell("cmp <(" GRID " --format csv --show eta,alpha,rho-error) <(" GRID
                           " --format csv | cut -d, -f5,11,14)")
                         .code,
                     0);
    assert_string_equal(shell("alphacalc solve --d 20 --b 4 --show alpha,b --round 4").out,
                        "    α  b\n7.257  4\n");
    /* The mean loss of d = b = 1 and eta = 1 is (1 + m)/2, where m goes to 2 m + 1. */
    assert_string_equal(
        shell("alphacalc forecast --d 1 --b 1 --eta 1 --iterations 3 --show step,curve --round 2")
            .out,
        "step  curve\n   1    1.0\n   2    2.0\n   3    4.0\n");
}

TEST(cases_pivot_by_an_option_or_a_label)
{
    write_file("walks.csv", "schedule,eta,stride\nconstant,0.288,\nwalk,0.288,0.02\n");
    assert_contains(
        shell("alphacalc sweep --cases walks.csv --d 20 --b 4 --pivot schedule --round 3 "
              "--format csv")
            .out,
        "7.26,2.39");
    /* A sweep's own CSV has an R that moves with eta, and none for a constant stepsize. */
    shell(GRID " --format csv >own.csv");
    assert_contains(shell("alphacalc sweep --cases own.csv --pivot schedule --round 3").out,
                    "0.24   0.06      14.8    10.6  9.18\n");
    write_file("cases.csv", "model,b,eta,momentum\n=a_b,4,0.288,\nlarge,8,0.288,\nlarge,8,0.9,\n");
    const char *sweep = "alphacalc sweep --cases cases.csv --d 20 --round 3";
    assert_string_equal(shell("%s --pivot model --format csv", sweep).out,
                        "eta,'=a_b,large\n0.288,7.26,29.9\n0.9,,unstable\n");
    assert_contains(shell("%s --pivot model --format latex", sweep).out, "=a\\_b & large");
    /* What differs between the columns must show. */
    write_file("cases.csv", "schedule,b,eta,momentum\nconstant,2,0.15,\niid,4,0.15,0.5\n");
    assert_contains(shell("%s --pivot schedule", sweep).out,
                    "constant, b = 2, no β  iid, b = 4, β = 0.5\n");
}

TEST(labels_reach_latex_as_they_were_typed)
{
    write_file("cases.csv", "run,b\nγΩ --x---y?`,4\n");
    assert_contains(
        shell("alphacalc sweep --cases cases.csv --d 20 --pivot run --format latex").out,
        "$\\gamma$$\\Omega$ -{}-x-{}-{}-y?{}`");
}

TEST(two_rows_in_one_cell_are_refused_by_name)
{
    write_file("cases.csv", "b,eta,run\n4,0.2,a\n8,0.2,a\n4,0.3,a\n4,0.2,b\n");
    ran result = shell("alphacalc sweep --cases cases.csv --d 20 --pivot b");
    assert_int_equal(result.code, 2);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "lines 2 and 5 fall in one cell (b = 4, η = 0.2)");
    assert_int_equal(
        shell("alphacalc sweep --cases cases.csv --d 20 --pivot b --show run,eta").code, 0);
    assert_contains(shell("alphacalc sweep --cases cases.csv --d 20 --pivot b --show run").err,
                    "lines 2 and 4 fall in one cell (b = 4, a); they differ in eta");
}

TEST(bad_input_names_its_cause)
{
    static const char *const cases[][2] = {
        {GRID " --pivot b", "not 'b'; here: schedule, eta"},
        {GRID " --pivot alpha", "not 'alpha'"},
        {GRID " --show eta,alfa", "not 'alfa'; here: schedule, d,"},
        {GRID " --show ''", "not ''"},
        {GRID " --show alpha,alpha", "twice"},
        {GRID " --vary levels=2,3 --pivot schedule --show eta", "differ only in levels"},
        {GRID " --vary levels=2,2 --pivot schedule", "rows 1 and 2 fall in one cell"},
        {GRID " --vary levels=2:99999:99998 --pivot schedule", "250,000"},
        {GRID " --pivot schedule --format json", "JSON"},
        {GRID " --round 3 --format json", "JSON"},
        {GRID " --round 0", "from 1 to 15"},
        {"alphacalc h --s 1,2 --d 2 --b 1 --pivot s", "needs --vary or --cases"},
        {"alphacalc solve --d 2 --b 1 --show alfa", "not 'alfa'"},
        {"alphacalc solve --d 2 --b 1 --round 3 --digits 20", "conflicts with --digits"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        ran result = shell("%s", cases[i][0]);
        assert_int_equal(result.code, 2);
        assert_string_equal(result.out, "");
        assert_contains(result.err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pivoted_table_fits_the_text_width_of_article),
        cmocka_unit_test(each_cell_holds_the_result_of_its_row),
        cmocka_unit_test(every_command_of_many_rows_pivots),
        cmocka_unit_test(a_cell_without_a_result_says_why),
        cmocka_unit_test(a_sampled_result_keeps_its_error_or_loses_digits),
        cmocka_unit_test(no_rounding_claims_more_than_is_known),
        cmocka_unit_test(rounded_inputs_still_name_their_rows),
        cmocka_unit_test(show_picks_columns_of_csv),
        cmocka_unit_test(cases_pivot_by_an_option_or_a_label),
        cmocka_unit_test(labels_reach_latex_as_they_were_typed),
        cmocka_unit_test(two_rows_in_one_cell_are_refused_by_name),
        cmocka_unit_test(bad_input_names_its_cause),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
