/* Whole answers, through the public functions alone. */
#include "support/check.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    size_t parts[ALPHACALC_PART_PROGRESS + 1];
    size_t stop_after; /* so many rows; 0 for never */
    alphacalc_part wanted;
    void (*inspect)(const alphacalc_record *record, size_t index);
} listener;

static int receive(void *context, alphacalc_part part, const alphacalc_record *record)
{
    listener *heard = context;
    assert_int_equal(omp_get_thread_num(), 0);
    if (part == heard->wanted && heard->inspect) {
        heard->inspect(record, heard->parts[part]);
    }
    heard->parts[part]++;
    return heard->stop_after && heard->parts[ALPHACALC_PART_ROW] == heard->stop_after;
}

static listener ask(const char *command, alphacalc_problem *problem, const char *vary,
                    listener heard, alphacalc_status expected)
{
    assert_int_equal(alphacalc_set(problem, "vary", vary), ALPHACALC_OK);
    assert_int_equal(alphacalc_ask(problem, command, receive, &heard), expected);
    assert_int_equal(*alphacalc_message(problem) != '\0', expected != ALPHACALC_OK);
    alphacalc_free(problem);
    return heard;
}

static const alphacalc_field *get(const alphacalc_record *record, const char *key)
{
    const alphacalc_field *field = alphacalc_field_named(record, key);
    assert_non_null(field);
    return field;
}

static const alphacalc_record *item(const alphacalc_field *list, size_t index)
{
    assert_true(index < list->count);
    return alphacalc_field_at(list->record, index)->record;
}

static void inspect_headline(const alphacalc_record *record, size_t index)
{
    assert_int_equal(index, 0);
    assert_near(get(record, "alpha")->number, 2.721215195003613,
                get(record, "alpha_error")->number);
    assert_int_equal(get(record, "variance_finite")->type, ALPHACALC_FIELD_TRUTH);
    assert_int_equal(get(get(record, "input")->record, "d")->type, ALPHACALC_FIELD_INTEGER);
    assert_int_equal(get(record, "log_cycle_growth")->type, ALPHACALC_FIELD_NULL);
    const alphacalc_field *comparison = get(record, "comparison");
    assert_string_equal(get(item(comparison, 3), "schedule")->text, "constant");
    assert_null(alphacalc_field_at(comparison->record, comparison->count));
    assert_null(alphacalc_field_named(record, "absent"));
}

TEST(an_answer_is_data_and_text_only_on_request)
{
    listener heard = {.wanted = ALPHACALC_PART_ANSWER, .inspect = inspect_headline};
    listener bare = ask("", problem_from("schedule=markov p=0.3 d=20 b=4"), NULL, heard, 0);
    assert_int_equal(bare.parts[ALPHACALC_PART_ANSWER], 1);
    assert_int_equal(bare.parts[ALPHACALC_PART_TEXT], 0);
    heard = ask("", problem_from("schedule=markov p=0.3 d=20 b=4 format=latex"), NULL, heard, 0);
    assert_int_equal(heard.parts[ALPHACALC_PART_ANSWER], 1);
    assert_int_equal(heard.parts[ALPHACALC_PART_TEXT], 1);
}

static void inspect_row(const alphacalc_record *record, size_t index)
{
    assert_near(get(get(record, "input")->record, "d")->number, (double)index + 1, 0);
    assert_near(get(record, "alpha")->number, alpha_of("d=%zu b=4 eta=0.001", index + 1).value, 0);
}

TEST(rows_stream_in_order_until_the_receiver_stops_them)
{
    listener heard = {.wanted = ALPHACALC_PART_ROW, .inspect = inspect_row, .stop_after = 300};
    heard = ask("sweep", problem_from("b=4 eta=0.001 threads=3"), "d=1:1e7:1e7", heard, 0);
    assert_int_equal(heard.parts[ALPHACALC_PART_ROW], 300);
    assert_true(heard.parts[ALPHACALC_PART_PROGRESS] > 0);
}

static int stop_at_progress(void *context, alphacalc_part part, const alphacalc_record *record)
{
    (void)record;
    bool *has_stopped = context;
    assert_false(*has_stopped);
    assert_int_equal(omp_get_thread_num(), 0);
    *has_stopped = part == ALPHACALC_PART_PROGRESS;
    return *has_stopped;
}

/* Each would take hours. */
TEST(a_receiver_stops_work_within_one_answer)
{
    static const char *const endless[] = {
        "d=20 b=4 method=mc samples=1e12",
        "spectrum=1,0.5 b=2 tol=1e-6",
        "spectrum=1,0.5 b=2 vary=tol=0.3,1e-6 threads=2",
    };
    for (size_t i = 0; i < LENGTH(endless); i++) {
        alphacalc_problem *problem = problem_from("%s", endless[i]);
        bool has_stopped = false;
        alphacalc_ask(problem, "solve", stop_at_progress, &has_stopped);
        assert_true(has_stopped);
        alphacalc_free(problem);
    }
}

TEST(a_fault_is_a_status_and_a_note)
{
    listener heard = ask("plot", problem_from("d=1"), NULL, (listener){0}, ALPHACALC_BAD_INPUT);
    assert_int_equal(heard.parts[ALPHACALC_PART_NOTE], 1);
    heard = ask("sweep", problem_from("b=1 eta=0.1"), "d=0,1", (listener){0}, ALPHACALC_BAD_INPUT);
    assert_int_equal(heard.parts[ALPHACALC_PART_ROW], 2);
    assert_int_equal(heard.parts[ALPHACALC_PART_NOTE], 1);
}

static void inspect_curves(const alphacalc_record *figure, size_t index)
{
    (void)index;
    assert_string_equal(get(figure, "kind")->text, "curves");
    const alphacalc_record *iid = item(get(figure, "series"), 1);
    assert_string_equal(get(iid, "name")->text, "iid");
    assert_near(get(iid, "x")->values[0], 0.2, 0);
    assert_near(get(iid, "y")->values[0], alpha_of("schedule=iid d=20 b=4 eta=0.2").value, 0);
    assert_true(isnan(get(iid, "y")->values[1]));
}

/* Every tick is a value that was computed, and the cell under it has that value's phase. */
static void inspect_phases(const alphacalc_record *figure, size_t index)
{
    static const double phase_ends[] = {0, 1, 2, 4, 10, INFINITY};
    (void)index;
    const alphacalc_record *x = get(figure, "x")->record;
    const alphacalc_field *across = get(x, "ticks");
    const alphacalc_field *down = get(get(figure, "y")->record, "ticks");
    const double *cells = get(item(get(figure, "series"), 0), "cells")->values;
    assert_int_equal(across->count, 4);
    assert_true(down->count >= 4);
    for (size_t i = 0; i < across->count * down->count; i++) {
        const alphacalc_record *levels = item(across, i % across->count);
        const alphacalc_record *p = item(down, i / across->count);
        alphacalc_problem *problem =
            problem_from("schedule=markov eta=0.15 range=0.05 d=100 b=10 levels=%s p=%s",
                         get(levels, "label")->text, get(p, "label")->text);
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        double value = alphacalc_solve(problem, &alpha, &rho) == ALPHACALC_OK ? alpha.value : 0;
        alphacalc_free(problem);
        size_t phase = (size_t)cells[(size_t)get(p, "at")->number * get(x, "values")->count +
                                     (size_t)get(levels, "at")->number];
        assert_true(value <= phase_ends[phase] && (phase == 0 || value > phase_ends[phase - 1]));
    }
}

TEST(a_figure_shows_only_what_was_computed)
{
    listener heard = {.wanted = ALPHACALC_PART_FIGURE, .inspect = inspect_curves};
    listener curves =
        ask("sweep", problem_from("d=20 b=4"), "eta=0.9,0.2;schedule=constant,iid", heard, 0);
    assert_int_equal(curves.parts[ALPHACALC_PART_FIGURE], 1);
    heard.inspect = inspect_phases;
    heard = ask("sweep", problem_from("schedule=markov eta=0.15 range=0.05 d=100 b=10"),
                "levels=2,3,11,5;p=0.05:1:20", heard, 0);
    assert_int_equal(heard.parts[ALPHACALC_PART_FIGURE], 1);
}

TEST(a_file_is_read_as_its_options_say)
{
    char path[] = "records-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs("x,y,same,\n1,5,7,0\n2,6,7,1\n4,8,7,2\n", file);
    fclose(file);
    alphacalc_problem *problem = problem_from("target=y standardize=true");
    assert_int_equal(alphacalc_read(problem, "data", path), ALPHACALC_OK);
    assert_non_null(strstr(alphacalc_message(problem), "columns \"x\", \"same\""));
    assert_non_null(strstr(alphacalc_message(problem), "constant"));
    assert_int_equal(alphacalc_get(problem, "data")->columns, 2);
    assert_int_equal(alphacalc_set(problem, "columns", "x"), ALPHACALC_BAD_INPUT);
    assert_int_equal(alphacalc_read(problem, "eta", path), ALPHACALC_BAD_INPUT);
    unlink(path);
    assert_int_equal(alphacalc_read(problem, "data", path), ALPHACALC_BAD_INPUT);
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_is_data_and_text_only_on_request),
        cmocka_unit_test(rows_stream_in_order_until_the_receiver_stops_them),
        cmocka_unit_test(a_receiver_stops_work_within_one_answer),
        cmocka_unit_test(a_fault_is_a_status_and_a_note),
        cmocka_unit_test(a_figure_shows_only_what_was_computed),
        cmocka_unit_test(a_file_is_read_as_its_options_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
