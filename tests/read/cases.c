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

TEST(labels_are_kept_as_written)
{
    case_file *file = cases_of("run;d;;run\n\"=a;b\";2;0,5;NA\nshort\n");
    case_row next;
    assert_int_equal(cases_label_count(file), 3);
    assert_string_equal(cases_label_name(file, 0), "run");
    assert_string_equal(cases_label_name(file, 1), "");
    assert_true(cases_next(file, &next, &report));
    assert_string_equal(next.labels[0], "=a;b");
    assert_string_equal(next.labels[1], "0,5");
    assert_string_equal(next.labels[2], "NA");
    assert_true(cases_next(file, &next, &report) && next.fault);
    assert_string_equal(next.labels[0], "short");
    assert_string_equal(next.labels[2], "");
    assert_ends(file, "");
}

static case_file *optimizers_of(const char *path)
{
    static const char *const options[COUNT] = {"loss", "d", "weight_decay", "nesterov"};
    return cases_open(path, &(read_options){0}, options, numeric, COUNT, &report);
}

TEST(the_optimizer_is_obeyed_with_a_note)
{
    case_file *file = optimizers_of(sample_of("d,Weight decay,nesterov\n2,0.1,True\n"));
    assert_says(&report, "options, not labels, columns \"Weight decay\", \"nesterov\"");
    assert_next(file, "|2|0.1|True|");
    assert_ends(file, "");
}

TEST(loss_is_an_option_only_where_it_names_one)
{
    case_file *file = optimizers_of(sample_of("metric,d,loss\nmse,2,0.31\nmse,3,\n"));
    assert_says(&report, "labels, not options, columns \"metric\", \"loss\"");
    assert_false(cases_has_column(file, 0));
    assert_next(file, "|2|||");
    cases_close(file);

    file = optimizers_of(sample_of("d,loss,loss\n1,huber,0.5\n2,MSE,0.25\n3,half_mse,1\n"));
    assert_says(&report, "a loss other than half_mse or mse is not used");
    assert_int_equal(cases_label_count(file), 1);
    assert_next(file, "|1|||");
    assert_next(file, "MSE|2|||");
    assert_next(file, "half_mse|3|||");
    assert_ends(file, "");
}

TEST(a_late_loss_is_not_ignored)
{
    for (int is_blank = 0; is_blank <= 1; is_blank++) {
        FILE *text = sample_begin();
        fputs("d,loss\n", text);
        for (int i = 0; i < 300; i++) {
            fputs(is_blank ? "1,\n" : "1,huber\n", text);
        }
        fputs("2,mse\n", text);
        case_file *file = optimizers_of(sample_path());
        for (int i = 0; i < 300; i++) {
            assert_next(file, "|1|||");
        }
        if (is_blank) {
            assert_next(file, "mse|2|||");
        } else {
            assert_fault(file, 302, "column 2 (loss): the column was taken for labels");
        }
        assert_ends(file, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_save_the_same_cases),
        cmocka_unit_test(other_columns_are_named),
        cmocka_unit_test(a_bad_row_spoils_no_other),
        cmocka_unit_test(a_bad_header_is_refused),
        cmocka_unit_test(progress_follows_the_rows),
        cmocka_unit_test(labels_are_kept_as_written),
        cmocka_unit_test(the_optimizer_is_obeyed_with_a_note),
        cmocka_unit_test(loss_is_an_option_only_where_it_names_one),
        cmocka_unit_test(a_late_loss_is_not_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
