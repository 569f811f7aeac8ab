#include "cli/run.h"
#include "core/decimal.h"
#include "core/spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const commands[] = {
    HEADLINE,
    "solve --d 1 --b 1 --eta 2.43",
    "solve --d 1 --b 1 --digits 20",
    ("h --s 0,1e-9,2,300 " HEADLINE),
    "sweep --vary eta=1e-12,1e-5,0.5,9 --d 2 --b 1",
    "sweep --cases cases.csv --tol 0.2",
    "tune --for range --alpha 99 --schedule iid --d 2 --b 1",
    "regimes --schedule cyclic --d 2 --b 1",
    "check --schedule cyclic --d 5 --b 32 --eta 1.5",
    "bounds --s 1 --d 2 --b 4",
    "tail --d 100 --b 32 --eta 0.48 --above 25,1e30 --iterations 100",
    "tail --d 3 --b 4 --momentum 0.5 --spike 10,1e9 --samples 1e5",
    "forecast --d 20 --b 4 --eta 90 --iterations 200 --spike 10 --samples 200",
    "forecast --d 20 --b 4 --vary eta=0.1,0.3 --iterations 5 --spike 2,10",
};

/* A file whose name would be a formula, a table cell and a LaTeX command, and is not UTF-8. */
#define AWKWARD "=a|b\\end{x}_$%&#é数\xff.csv"

static void write_awkward_files(void)
{
    write_file(AWKWARD, "x\n1\n-2\n0.5\n");
    write_file("cases.csv", "b,data\n1," AWKWARD "\n");
}

TEST(every_command_writes_every_format)
{
    write_awkward_files();
    for (size_t i = 0; i < LENGTH(commands); i++) {
        ran result = shell("alphacalc %s --format json", commands[i]);
        assert_int_equal(result.code, 0);
        assert_non_null(result.json);
        assert_contains(shell("alphacalc %s --format markdown", commands[i]).out, "| ---");
        assert_true(strlen(shell("alphacalc %s", commands[i]).out) > 50);
        /* CSV is one table: every line has as many fields as the first. */
        assert_string_equal(shell("alphacalc %s --format csv | LC_ALL=C sed 's/\"[^\"]*\"//g' | "
                                  "awk -F, '{ print NF }' | uniq | wc -l",
                                  commands[i])
                                .out,
                            "1\n");
    }
}

TEST(the_users_text_stays_text)
{
    write_awkward_files();
    assert_contains(shell("alphacalc %s --format csv", commands[5]).out, ",'=a|b");
    assert_contains(shell("alphacalc %s --format markdown", commands[5]).out, "=a\\|b\\\\end");
    assert_contains(shell("alphacalc %s --format latex", commands[5]).out,
                    "\\textbackslash{}end\\{x\\}\\_\\$\\%\\&\\#");
}

TEST(latex_compiles)
{
    if (shell("type pdflatex").code != 0) {
        skip();
    }
    write_awkward_files();
    write_file("paper.tex", "\\documentclass{article}\\usepackage{booktabs}\n"
                            "\\begin{document}\\input{all}\\end{document}\n");
    for (size_t i = 0; i < LENGTH(commands); i++) {
        assert_int_equal(
            shell("{ alphacalc %s --format latex && echo; } >>all.tex", commands[i]).code, 0);
    }
    assert_contains(
        shell("pdflatex -halt-on-error -interaction=nonstopmode paper | tail -n 20").out,
        "Output written");
}

static spelling shown(cell_kind kind, double value, double error)
{
    return spell(estimate_cell(kind, (alphacalc_estimate){value, error}, 10));
}

TEST(tables_show_the_digits_that_the_error_supports)
{
    assert_string_equal(shown(CELL_INDEX, 2.7212151950036, 3e-11).text, "2.721215195");
    assert_string_equal(shown(CELL_INDEX, 2.7212151950036, 0.02).text, "2.72");
    assert_string_equal(shown(CELL_INDEX, 2.0000011, 2.3e-5).text, "2.00000");
    assert_string_equal(shown(CELL_INDEX, 3.21987e-10, 1e-15).text, "3.21987e-10");
    assert_string_equal(shown(CELL_INDEX, 3.2e-10, 1e-11).text, "< 3.3e-10");
    assert_string_equal(shown(CELL_VALUE, -3e-20, 1e-23).text, "-3.000e-20");
    assert_string_equal(shown(CELL_VALUE, 0.01, 1e-5).text, "0.01000");
    assert_string_equal(shown(CELL_VALUE, 1200, 1).text, "1200");
    assert_string_equal(shown(CELL_VALUE, 1e-20, 1e-17).text, "0");
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (int i = 0; i < 20000; i++) {
        double value = log_uniform(generator, 1e-20, 1e20);
        double error = value * log_uniform(generator, 1e-16, 10);
        double printed = strtod(shown(CELL_VALUE, value, error).text, NULL);
        double printed_error = strtod(shown(CELL_ERROR, value, error).text, NULL);
        assert_true(fabs(printed - value) + error <= printed_error * (1 + 1e-14));
        char digits[DECIMAL_SIZE];
        assert_true(strtod(decimal_format(value, digits), NULL) == value);
    }
}

TEST(numbers_are_written_as_printf_writes_them)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 2, 0);
    for (int i = 0; i < 300000; i++) {
        double value = log_uniform(generator, 1e-40, 1e20);
        double power = pow(10, round(log10(value)));
        /* Beside powers of ten, short decimals and ties, as well as anywhere. */
        const double kinds[] = {value, power * (1 + (i % 41 - 20) * ROUNDOFF),
                                power * round(1e3 * value / power), ldexp(i, -(i % 23)), 0};
        value = kinds[i % 5] * (i % 3 ? 1 : -1);
        int count = i % 2 ? 17 : 1 + i % 17;
        char own[DECIMAL_SIZE];
        char expected[DECIMAL_SIZE];
        snprintf(expected, sizeof expected, "%.*g", count, value);
        assert_string_equal(decimal_round(value, count, own), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_writes_every_format),
        cmocka_unit_test(the_users_text_stays_text),
        cmocka_unit_test(numbers_are_written_as_printf_writes_them),
        cmocka_unit_test(latex_compiles),
        cmocka_unit_test(tables_show_the_digits_that_the_error_supports),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
