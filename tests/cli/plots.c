#include "cli/run.h"

#include <string.h>

#define CURVES "alphacalc sweep --vary schedule=constant,iid --vary eta=0.2:0.35:9 --d 20 --b 4"

TEST(plots_have_the_type_of_their_name)
{
    assert_contains(
        shell(CURVES " --plot a.svg >/dev/null && tail -c 3000 a.svg; grep -o 'α = 2' a.svg").out,
        "α = 2");
    assert_string_equal(
        shell("alphacalc h --s 0:9:10 --d 20 --b 4 --plot a.pdf >/dev/null && head -c 4 a.pdf").out,
        "%PDF");
    assert_string_equal(shell("alphacalc sweep --vary b=1:9:9 --vary eta=0.1:0.9:9 --d 20 --plot "
                              "a.PNG >/dev/null && head -c 4 a.PNG")
                            .out,
                        "\x89PNG");
    ran result =
        shell(CURVES " --plot \"x'; system('touch ran') #\\`touch ran\\`.svg\" >/dev/null && ls");
    assert_int_equal(result.code, 0);
    assert_null(strstr(result.out, "\nran\n"));
}

TEST(a_plot_that_fails_or_is_interrupted_leaves_the_old_file)
{
    ran result =
        shell("a=$(type -p alphacalc); PATH=/absent \"$a\" h --s 1,2 --d 2 --b 1 --plot b.svg");
    assert_int_equal(result.code, 4);
    assert_contains(result.err, "gnuplot-nox");
    assert_int_equal(shell(CURVES " --plot absent/b.svg").code, 4);
    /* This gnuplot gets as far as half a picture, and then Ctrl-C arrives. */
    write_file("gnuplot",
               "#!/bin/sh\ngrep -q '^plot' || exit 0\necho '<svg'\nkill -INT $PPID\nexit 1\n");
    result = shell("mkdir out; echo old >out/b.svg; chmod +x gnuplot; PATH=$PWD:$PATH " CURVES
                   " --plot out/b.svg >/dev/null; rm gnuplot; ls out; cat out/b.svg");
    assert_string_equal(result.out, "b.svg\nold\n");
}

TEST(a_plot_has_the_size_asked_for)
{
    assert_contains(shell(CURVES " --plot a.svg --size 3x2 >/dev/null; head a.svg").out,
                    "width=\"288\" height=\"192\"");
    assert_string_equal(
        shell(CURVES " --plot a.png --size 3x2 >/dev/null; od -An -j16 -N8 -tu4 --endian=big a.png "
                     "| xargs")
            .out,
        "900 600\n");
}

TEST(the_users_words_stay_text)
{
    write_file("cases.csv", "run,eta\nx_1 & $y^2$,0.2\nx_1 & $y^2$,0.3\n{/:Bold @z},0.2\n");
    write_file("title", "it's `touch ran` 5$ \\101 <b>\xff");
    ran result = shell("alphacalc sweep --cases cases.csv --d 20 --b 4 --pivot run --plot a.svg "
                       "--title \"$(cat title)\" >/dev/null && ls && sed 's/<[^>]*>//g' a.svg");
    assert_null(strstr(result.out, "\nran\n"));
    assert_contains(result.out, "it's `touch ran` 5$ \\101 &lt;b>?");
    assert_contains(result.out, "x_1 &amp; $y^2$");
    assert_contains(result.out, "{/:Bold @z}");
}

TEST(cases_are_drawn_as_the_sweep_that_wrote_them)
{
    assert_int_equal(shell(CURVES
                           " --title '' --plot a.svg --format csv | alphacalc sweep --cases - "
                           "--title '' --plot b.svg && cmp a.svg b.svg")
                         .code,
                     0);
}

TEST(gnuplot_draws_odd_figures_without_a_word)
{
    static const char *const commands[] = {
        "sweep --vary eta=8,9 --d 1 --b 1",
        "sweep --vary eta=1e-12,1e-11 --d 1 --b 1",
        "sweep --vary eta=1e-200:1e50:9:log --d 1 --b 1 --size 1x1",
        "sweep --vary eta=0.2,0.2,0.3 --vary b=4,4 --d 20 --size 20x1",
        "sweep --vary eta=0.2:0.4:30 --d 20 --b 4 --show rho",
        "sweep --vary eta=8,9 --vary b=1,2 --vary d=1:8:8 --pivot d",
        "sweep --vary seed=1,2 --method mc --samples 1e4 --d 20 --b 4",
        "h --s 0,1e9 --d 1 --b 1",
        "h --s 0,1 --d 1 --b 1 --digits 20",
        "tune --for p --alpha 99 --schedule markov --vary d=1,2 --b 1 --eta 0.5",
    };
    for (size_t i = 0; i < LENGTH(commands); i++) {
        ran result =
            shell("rm -f a.svg; alphacalc %s --plot a.svg --format json >/dev/null && tail "
                  "a.svg",
                  commands[i]);
        assert_string_equal(result.err, "");
        assert_contains(result.out, "</svg>");
    }
}

TEST(cells_without_an_answer_are_in_the_legend)
{
    assert_contains(shell("alphacalc sweep --schedule iid --vary eta=0.1,0.3 --vary range=0,0.2 "
                          "--d 5 --b 4 --plot hatched.svg >/dev/null; cat hatched.svg")
                        .out,
                    ">no answer<");
}

TEST(what_can_not_be_drawn_is_refused)
{
    write_file("cases.csv", "eta,b,d\n0.1,4,20\n0.2,4,20\n0.1,8,20\n0.1,4,10\n");
    static const char *const cases[][2] = {
        {CURVES " --title a", "without --plot"},
        {CURVES " --plot no.svg --size 3", "such as 3.3x2.5"},
        {CURVES " --plot no.svg --size 21x3", "1 to 20 inches"},
        {CURVES " --plot no.svg --show status", "no number"},
        {CURVES " --plot no.svg --pivot eta", "needs a number"},
        {CURVES " --plot no.svg --vary levels=2:6:5 --pivot levels", "8 curves"},
        {"alphacalc sweep --cases cases.csv --plot no.svg", "name one in --pivot"},
        {"alphacalc sweep --cases cases.csv --plot no.svg --pivot b --show eta,alpha --format json",
         "lines 2 and 5 fall on one point"},
        {"alphacalc regimes --d 1 --b 1 --plot no.svg", "needs a number"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        ran result = shell("%s", cases[i][0]);
        assert_int_equal(result.code, 2);
        assert_contains(result.err, cases[i][1]);
        assert_int_equal(shell("test -e no.svg").code, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plots_have_the_type_of_their_name),
        cmocka_unit_test(a_plot_that_fails_or_is_interrupted_leaves_the_old_file),
        cmocka_unit_test(a_plot_has_the_size_asked_for),
        cmocka_unit_test(the_users_words_stay_text),
        cmocka_unit_test(cases_are_drawn_as_the_sweep_that_wrote_them),
        cmocka_unit_test(gnuplot_draws_odd_figures_without_a_word),
        cmocka_unit_test(cells_without_an_answer_are_in_the_legend),
        cmocka_unit_test(what_can_not_be_drawn_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
