#include "read/sample.h"

#include <string.h>

enum { COUNT = 4 };
static const char *const names[COUNT] = {"schedule", "d", "steps", "steps-file"};
static const bool numeric[COUNT] = {false, true, true, false};
static read_report report;

static case_file *cases_of(const char *text)
{
    return cases_open(sample_of(text), &(read_options){0}, names, numeric, COUNT, &report);
}

/* `cells` has a bar after each cell. */
static void assert_next(case_file *file, const char *cells)
{
    case_row next;
    char found[256] = "";
    assert_true(cases_next(file, &next, &report));
    assert_string_equal(next.fault ? next.fault : "", "");
    for (size_t i = 0; i < COUNT; i++) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s|", next.cells[i] ? next.cells[i] : "");
    }
    assert_string_equal(found, cells);
}

static void assert_fault(case_file *file, size_t line, const char *words)
{
    case_row next;
    assert_true(cases_next(file, &next, &report));
    assert_int_equal(next.line, line);
    assert_true(next.fault && strstr(next.fault, words) == next.fault);
}

static void assert_ends(case_file *file, const char *message)
{
    case_row next;
    assert_false(cases_next(file, &next, &report));
    assert_says(&report, message);
    assert_int_equal(*report.text == '\0', *message == '\0');
    cases_close(file);
}

TEST(programs_save_the_same_cases)
{
    static const char *const files[] = {
        "schedule,d,steps,steps-file\ncyclic,20,0.1 0.25,\niid,,,\"a,1.csv\"\n",
        "Cases;;;\r\n\r\nSteps_File;D;Steps;Schedule\r\n;20;0,1 0,25;cyclic\r\na,1.csv;;;iid\r\n",
        ",schedule,d,steps,steps file\n0,cyclic,20.0,\"0.1,0.25\",\n1,iid,,,\"a,1.csv\"\n",
        "schedule\td\tsteps\tsteps-file\ncyclic\t20\t0.1 0.25\tNA\niid\tNA\tNA\ta,1.csv\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        case_file *file = cases_of(files[i]);
        assert_non_null(file);
        assert_next(file, "cyclic|20|0.1 0.25||");
        assert_next(file, "iid|||a,1.csv|");
        assert_ends(file, "");
    }
}

TEST(other_columns_are_named)
{
    case_file *file = cases_of("note,schedule,alpha\nx,iid,y\n");
    assert_says(&report, "labels, not options, columns \"note\", \"alpha\"");
    assert_true(cases_has_column(file, 0));
    assert_false(cases_has_column(file, 1));
    assert_next(file, "iid||||");
    assert_ends(file, "");
}

TEST(a_bad_row_spoils_no_other)
{
    case_file *file = cases_of("d,steps\n1\n\"1,000\",0.5\n1,\"1,2,3\"\n2,0.5\n3,\"0.5\n");
    assert_fault(file, 2, "column 2 (steps): the row has 1 cell");
    assert_fault(file, 3, "column 1 (d): the comma in \"1,000\"");
    assert_fault(file, 4, "column 2 (steps): \"1,2,3\" is not a number; separate a list");
    assert_next(file, "|2|0.5||");
    assert_ends(file, "line 6: a quote opens here");
}

TEST(a_bad_header_is_refused)
{
    assert_null(cases_of("20,4\n10,2\n"));
    assert_says(&report, "the header should name options");
    assert_null(cases_of("d,D\n1,2\n"));
    assert_says(&report, "line 1, column 2 (D): column 1 has the same name");
}

TEST(progress_follows_the_rows)
{
    enum { ROWS = 300000 };
    FILE *text = sample_begin();
    fputs("d\r\n", text);
    for (int i = 0; i < ROWS; i++) {
        fputs("12345\r\n", text);
    }
    case_file *file = cases_open(sample_path(), &(read_options){0}, names, numeric, COUNT, &report);
    for (int i = 1; i <= ROWS; i++) {
        case_row next;
        assert_true(cases_next(file, &next, &report));
        assert_int_equal(next.line, i + 1);
        assert_string_equal(next.cells[1], "12345");
        assert_near(cases_progress(file), (double)i / ROWS, 1e-5);
    }
    assert_ends(file, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_save_the_same_cases), cmocka_unit_test(other_columns_are_named),
        cmocka_unit_test(a_bad_row_spoils_no_other),    cmocka_unit_test(a_bad_header_is_refused),
        cmocka_unit_test(progress_follows_the_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
