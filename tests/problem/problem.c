#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>

#include <gsl/gsl_errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void assert_mentions(const alphacalc_problem *problem, const char *words)
{
    if (!strstr(alphacalc_message(problem), words)) {
        fail_msg("'%s' lacks '%s'", alphacalc_message(problem), words);
    }
}

TEST(a_bad_value_is_refused_by_name_and_changes_nothing)
{
    static const char *const bad[][3] = {
        {"p", "0", "(0, 1]"},
        {"p", "1.0001", "(0, 1]"},
        {"eta", "-1", "above 0"},
        {"eta", "nan", "--eta"},
        {"eta", "inf", "--eta"},
        {"eta", "0.3x", "0.3x"},
        {"eta", "0x1p-2", "--eta"},
        {"eta", "0,5", "comma"},
        {"eta", "", "--eta"},
        {"range", "1e-999", "--range"},
        {"d", "0", "whole"},
        {"d", "2.5", "whole"},
        {"d", "1000000000001", "1e12"},
        {"b", "1000000001", "1e9"},
        {"steps", "0.1,,0.2", "--steps"},
        {"steps", "0,1 0,2", "comma"},
        {"steps", "0.1,-0.2", "-0.2"},
        {"seed", "-1", "--seed"},
        {"seed", "18446744073709551616", "2^64"},
        {"schedule", "ring", "cosine"},
        {"transitions", "1,0,0", "square"},
        {"colour", "1", "no option"},
    };
    alphacalc_problem *problem = problem_from("d=20 b=4 eta=0.25");
    for (size_t i = 0; i < LENGTH(bad); i++) {
        assert_int_equal(alphacalc_set(problem, bad[i][0], bad[i][1]), ALPHACALC_BAD_INPUT);
        assert_mentions(problem, bad[i][2]);
    }
    assert_int_equal(alphacalc_set_number(problem, "eta", NAN), ALPHACALC_BAD_INPUT);
    assert_int_equal(alphacalc_set_array(problem, "eta", (double[]){1}, 1, 1), ALPHACALC_BAD_INPUT);
    assert_near(alphacalc_get(problem, "eta")->number, 0.25, 0);
    assert_int_equal(alphacalc_validate(problem), ALPHACALC_OK);
    alphacalc_free(problem);
}

TEST(options_that_do_not_fit_together_are_named)
{
    static const char *const bad[][2] = {
        {"b=4", "--d is required"},
        {"d=4", "--b is required"},
        {"d=2 b=4 schedule=markov", "--p"},
        {"d=2 b=4 schedule=cyclic p=0.3", "--p has no use"},
        {"d=2 b=4 schedule=iid eta=0.1 range=0.2", "--range"},
        {"d=2 b=4 schedule=markov p=0.5 levels=1001", "1,000"},
        {"d=2 b=4 steps=0,0", "above 0"},
        {"d=2 b=4 steps=1,2 weights=0,0", "--weights"},
        {"d=2 b=4 steps=1,2 weights=1", "each of the 2"},
        {"d=2 b=4 steps=1,2 range=1", "conflicts"},
        {"d=2 b=4 steps=1,2 schedule=uniform", "--steps needs"},
        {"d=2 b=4 steps=1,2 transitions=1,0,0.5,0.5", "irreducible"},
        {"d=2 b=4 steps=1,2 transitions=0.5,0.6,0.5,0.5", "row 1"},
        {"d=2 b=4 steps=1,2,3 transitions=0,1,1,0", "2 states"},
        {"d=2 b=4 spectrum=1,2", "conflicts"},
        {"b=4 spectrum=1,2 method=quad", "must be mc"},
        {"d=2 b=4 method=mc tol=0.1 samples=1000", "conflicts"},
        {"d=2 b=4 eta=1e60", "1e50"},
    };
    for (size_t i = 0; i < LENGTH(bad); i++) {
        alphacalc_problem *problem = problem_from("%s", bad[i][0]);
        assert_int_equal(alphacalc_validate(problem), ALPHACALC_BAD_INPUT);
        assert_mentions(problem, bad[i][1]);
        alphacalc_free(problem);
    }
}

TEST(arrays_are_taken_up_to_their_limits)
{
    static const struct {
        const char *name;
        size_t rows, columns;
    } limits[] = {{"steps", 1000000, 1},
                  {"spectrum", 10000, 1},
                  {"transitions", 500, 500},
                  {"data", 10, 1000}};
    double *zeros = calloc(1000001, sizeof *zeros);
    alphacalc_problem *problem = alphacalc_new();
    for (size_t i = 0; i < LENGTH(limits); i++) {
        size_t rows = limits[i].rows;
        size_t columns = limits[i].columns;
        assert_int_equal(alphacalc_set_array(problem, limits[i].name, zeros, rows, columns),
                         ALPHACALC_OK);
        assert_int_equal(
            alphacalc_set_array(problem, limits[i].name, zeros, rows + 1, columns + (columns > 1)),
            ALPHACALC_BAD_INPUT);
    }
    assert_int_equal(alphacalc_set_array(problem, "data", zeros, 100001, 1000),
                     ALPHACALC_BAD_INPUT);
    alphacalc_free(problem);
    free(zeros);
}

TEST(defaults_are_marked_and_copies_are_independent)
{
    alphacalc_problem *problem = problem_from("schedule=Cyclic d=20 b=4");
    assert_null(alphacalc_get(problem, "eta"));
    assert_int_equal(alphacalc_validate(problem), ALPHACALC_OK);
    assert_true(alphacalc_get(problem, "eta")->is_default);
    assert_near(alphacalc_get(problem, "eta")->number, 0.288, 0);
    assert_near(alphacalc_get(problem, "range")->number, 0.072, 0);
    assert_null(alphacalc_get(problem, "p"));
    alphacalc_problem *copy = alphacalc_copy(problem);
    assert_int_equal(alphacalc_set(problem, "d", "3"), ALPHACALC_OK);
    alphacalc_free(problem);
    assert_near(alphacalc_get(copy, "d")->number, 20, 0);
    alphacalc_free(copy);
}

TEST(counterparts_keep_the_mean_stepsize)
{
    static const char *const schedules[] = {"schedule=markov p=0.3 levels=4",
                                            "schedule=cosine levels=9",
                                            "steps=0.1,0.4 weights=3,1",
                                            "steps=1,2,4 durations=5,1,2 eta=0.2",
                                            "steps=0.1,0.3 transitions=.9,.1,.4,.6",
                                            "schedule=markov p=0.4 steps=0.1,0.15,0.4"};
    static const double means[] = {0.288, 0.288, 0.175, 0.2, 0.14, NAN};
    for (size_t i = 0; i < LENGTH(schedules); i++) {
        alphacalc_problem *problem = problem_from("d=20 b=4 %s", schedules[i]);
        assert_int_equal(alphacalc_validate(problem), ALPHACALC_OK);
        double mean = isnan(means[i]) ? alphacalc_get(problem, "eta")->number : means[i];
        for (int kind = 0; kind < 2; kind++) {
            alphacalc_problem *other = NULL;
            assert_int_equal(alphacalc_counterpart(problem, kind ? "iid" : "constant", &other),
                             ALPHACALC_OK);
            assert_near(alphacalc_get(other, "eta")->number, mean, 1e-15);
            alphacalc_free(other);
        }
        alphacalc_problem *none = problem;
        assert_int_equal(alphacalc_counterpart(problem, "isotropic", &none), ALPHACALC_NONE);
        assert_null(none);
        alphacalc_free(problem);
    }
}

enum { THREADS = 16, QUESTIONS = 6 };

typedef struct {
    const alphacalc_problem *const *shared;
    double answers[QUESTIONS];
} worker;

static void *ask_everything(void *context)
{
    worker *self = context;
    for (int i = 0; i < QUESTIONS; i++) {
        alphacalc_problem *problem = alphacalc_copy(self->shared[i]);
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        char digits[2][64] = {"0"};
        alphacalc_solve(problem, &alpha, &rho);
        if (i == 0) {
            alphacalc_solve_digits(problem, 18, digits[0], digits[1], sizeof digits[0]);
        }
        self->answers[i] = alpha.value + strtod(digits[0], NULL);
        alphacalc_free(problem);
    }
    return NULL;
}

TEST(many_threads_get_the_answers_of_one)
{
    alphacalc_problem *shared[QUESTIONS] = {
        problem_from("d=20 b=4"),
        problem_from("schedule=markov p=0.6 levels=40 d=20 b=4"),
        problem_from("schedule=uniform d=2 b=1"),
        problem_from("steps=0.1,0.3 d=20 b=4 method=mc tol=0.1"),
        problem_from("d=20 b=4 method=cubature tol=1e-4"),
        problem_from("spectrum=1,0.5 b=2 tol=0.2"),
    };
    assert_int_equal(alphacalc_validate(shared[QUESTIONS - 1]), ALPHACALC_OK);
    worker workers[THREADS + 1];
    pthread_t threads[THREADS];
    for (int i = 0; i <= THREADS; i++) {
        workers[i].shared = (const alphacalc_problem *const *)shared;
    }
    ask_everything(&workers[THREADS]);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, ask_everything, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        for (int j = 0; j < QUESTIONS; j++) {
            assert_near(workers[i].answers[j], workers[THREADS].answers[j], 0);
        }
    }
    for (int i = 0; i < QUESTIONS; i++) {
        alphacalc_free(shared[i]);
    }
}

static void fail_on_gsl_error(const char *reason, const char *file, int line, int code)
{
    fail_msg("GSL error %d at %s:%d: %s", code, file, line, reason);
}

TEST(the_hosts_gsl_handler_and_locale_are_left_alone)
{
    /* Where it is installed, as in CI, this locale makes the decimal mark a comma. */
    setlocale(LC_ALL, "de_DE.UTF-8");
    char before[64];
    snprintf(before, sizeof before, "%s %g", setlocale(LC_ALL, NULL), 0.5);
    gsl_set_error_handler(fail_on_gsl_error);
    alphacalc_problem *problem = problem_from("schedule=markov p=0.3 d=20 b=4 range=0.072");
    assert_int_equal(alphacalc_set_number(problem, "eta", 0.288), ALPHACALC_OK);
    char digits[2][64];
    assert_int_equal(alphacalc_solve_digits(problem, 12, digits[0], digits[1], 64), ALPHACALC_OK);
    assert_string_equal(digits[0], "2.72121519500");
    alphacalc_estimate value;
    assert_int_equal(alphacalc_tune(problem, "p", 1e9, &value), ALPHACALC_NONE);
    alphacalc_free(problem);
    assert_ptr_equal(gsl_set_error_handler(NULL), fail_on_gsl_error);
    char after[64];
    snprintf(after, sizeof after, "%s %g", setlocale(LC_ALL, NULL), 0.5);
    assert_string_equal(before, after);
    setlocale(LC_ALL, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_value_is_refused_by_name_and_changes_nothing),
        cmocka_unit_test(options_that_do_not_fit_together_are_named),
        cmocka_unit_test(arrays_are_taken_up_to_their_limits),
        cmocka_unit_test(defaults_are_marked_and_copies_are_independent),
        cmocka_unit_test(counterparts_keep_the_mean_stepsize),
        cmocka_unit_test(many_threads_get_the_answers_of_one),
        cmocka_unit_test(the_hosts_gsl_handler_and_locale_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
