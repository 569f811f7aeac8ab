/* One table, saved in every way, is the same table. */
#include "read/sample.h"

#include <string.h>

static const reading *data_of(const char *text)
{
    return read_into("data", sample_of(text), NULL);
}

TEST(programs_save_the_same_table)
{
    static const char *const files[] = {
        "x,y\n0.5,2\n-1.25,3\n",
        "\xEF\xBB\xBFx,y\r\n0.5,2\r\n-1.25,3",
        "x,y\r0.5,2\r-1.25,3\r",
        "x;y\n0,5;2\n-1,25;3\n",
        "0,5;2\n-1,25;3\n",
        "x,y\n\"0,5\",2\n\"-1,25\",3\n",
        "sep=;\nx;y\n0.5;2\n-1.25;3\n",
        "x\ty\n0.5\t2\n-1.25\t3\n",
        "x , y \n 0.5, 2\n\n   \n-1.25, \" 3 \"\n,\n,\n",
        "x,y,\n0.5,2,\n-1.25,3,\n",
        "x,y\n0.5,2,\n-1.25,3,\n",
        "Results,\n,\nx,y\n0.5,2\n-1.25,3\n",
        "Results\nx,y\n0.5,2\n-1.25,3\n",
        "Results\n0.5,2\n-1.25,3\n",
        "Results, of May, by lab\n\nx,y\n0.5,2\n-1.25,3\n",
        "Rows,2\nBy,lab\n\nx1,x2\n0.5,2\n-1.25,3\n",
        "\"x\nin mm\",y\n0.5,2\n-1.25,3\n",
        ",,\n,x,y\n,0.5,2\n,-1.25,3\n",
        /* pandas */
        ",x,y\n0,0.5,2\n1,-1.25,3\n",
        ",0,1\n0,0.5,2\n1,-1.25,3\n",
        "0,1\n0.5,2\n-1.25,3\n",
        ",Unnamed: 0,x,y\n0,7,0.5,2\n1,4,-1.25,3\n",
        /* R */
        "\"\",\"x\",\"y\"\n\"1\",0.5,2\n\"2\",-1.25,3\n",
        "\"\";\"x\";\"y\"\n\"Mazda\";0,5;2\n\"Fiat\";-1,25;3\n",
        "\"x\" \"y\"\n\"1\" 0.5 2\n\"2\" -1.25 3\n",
        "x\ty\n1\t0.5\t2\n2\t-1.25\t3\n",
        /* numpy */
        "5.000000000000000000e-01 2.0e+00\n-1.25e+00 3.0e+00\n",
        "# made by a script\n# x y\n   0.50   2.00\n  -1.25   3.00\n# the end\n",
        "# x,y\n0.5,2\n-1.25,3\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const reading *result = data_of(files[i]);
        assert_holds(result, "data", "0.5 2 -1.25 3");
        assert_int_equal(alphacalc_get(result->problem, "data")->columns, 2);
    }
}

TEST(doubles_survive_every_dialect)
{
    enum { ROWS = 9000, COLUMNS = 7 };
    static double values[ROWS * COLUMNS];
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    for (int dialect = 0; dialect < 12; dialect++) {
        char separator = ",;\t "[dialect % 4];
        FILE *file = sample_begin();
        for (int i = 0; i < ROWS * COLUMNS; i++) {
            char text[32];
            values[i] = log_uniform(generator, 1e-9, 1e9) * (i % 3 ? 1 : -1);
            snprintf(text, sizeof text, "%.17g", values[i]);
            text[strcspn(text, ".")] = separator == ';' ? ',' : '.';
            fprintf(file, dialect % 5 ? "%s" : "\"%s\"", text);
            if (i % COLUMNS == COLUMNS - 1) {
                fputs(ends[dialect / 4], file);
            } else {
                fputc(separator, file);
            }
        }
        const reading *result = read_into("data", sample_path(), NULL);
        assert_says(&result->report, "read 9000 rows of 7 features");
        assert_memory_equal(alphacalc_get(result->problem, "data")->values, values, sizeof values);
    }
    gsl_rng_free(generator);
}

TEST(thousands_are_never_taken_for_decimals)
{
    assert_refused(data_of("x,y\n0.5,\"3,750\"\n"), "line 2, column 2 (y): the comma in \"3,750\"");
    assert_refused(data_of("x\ty\n5\t3,750\n"), "the comma in \"3,750\"");
    assert_refused(data_of("x;y\n0,5;3.750\n"), "the point in \"3.750\"");
    assert_refused(data_of("x;y\n0,5;1.234,5\n1;2\n"), "\"1.234,5\" is not a number");
    assert_holds(data_of("x;y\n0,5;3,750\n"), "data", "0.5 3.75");
    assert_holds(data_of("x;y\n0.5;3.750\n"), "data", "0.5 3.75");
}

TEST(lines_are_counted_as_an_editor_does)
{
    assert_refused(data_of("\"a\r\nb\",c\r\n\r\n1,2\r3,4\n5,six\n"), "line 6, column 2");
}

TEST(a_spoilt_first_row_is_not_a_header)
{
    assert_refused(data_of("x,y\nabout 1,2\n3,4\n"), "line 2, column 1 (x): \"about 1\"");
    assert_refused(data_of("x\n#VALUE!\n3\n"), "line 2");
    assert_refused(data_of("x\nca. 2\n3\n4\n"), "line 2");
    assert_refused(data_of("about 0.1\n3\n4\n"), "line 1");
    assert_refused(data_of("x\n\u22122\n3\n4\n"), "line 2");
    assert_refused(data_of("x\n\uFF12\n3\n4\n"), "line 2");
    assert_refused(data_of("1.5x,2\n3,4\n"), "line 1");
}

TEST(only_decimals_are_numbers)
{
    assert_refused(data_of("x,y\n1,2\n3,inf\n"), "\"inf\" is not a number");
    assert_refused(data_of("x,y\n1,2\n3,0x10\n"), "\"0x10\" is not a number");
    assert_refused(data_of("x,y\n1,2\n3,1e\n"), "\"1e\" is not a number");
    assert_refused(data_of("x,y\n1,2\n3,1e999\n"), "too large");
}

TEST(ragged_rows_are_refused)
{
    assert_refused(data_of("x,y\n1,2\n3\n5,6\n"), "line 3, column 2 (y): the row has 1 cell,");
    assert_refused(data_of("x,y\n1,2\n3,4,5\n5,6\n"), "line 3, column 3: the row has 3 cells");
    assert_refused(data_of("x,y\n0,5,2\n1,25,3\n"), "line 2, column 3");
    assert_refused(data_of("x,y,z\n1,2\n3,4\n"), "line 2, column 3");
}

TEST(what_is_no_table_is_refused)
{
    assert_refused(data_of(""), "the file is empty");
    assert_refused(data_of("x,y\n"), "no rows");
    assert_refused(data_of("x,y\n1,2\n3,\"4\n5,6\n"), "line 3: a quote opens here");
    assert_refused(read_into("data", "no such file.csv", NULL), "no such file.csv: No such file");
    assert_refused(read_into("data", ".", NULL), "Is a directory");
    fwrite("\xFF\xFEx\0\n\0", 1, 6, sample_begin());
    assert_refused(read_into("data", sample_path(), NULL), "save the file as CSV UTF-8");
}

TEST(an_endless_row_is_refused)
{
    fprintf(sample_begin(), "x\n\"%*s", 65 << 20, "");
    assert_refused(read_into("data", sample_path(), NULL), "line 2: the row is past the limit");
}

TEST(a_dash_is_standard_input)
{
    assert_non_null(freopen(sample_of("x\n1\n5\n"), "r", stdin));
    assert_says(&read_into("data", "-", NULL)->report, "standard input: read 2 rows");
}

TEST(years_may_be_names)
{
    assert_says(&data_of("2019,2020\n1.5,2\n5,1\n")->report, "--header yes");
    assert_silent_on(&data_of("7,3\n1.5,2\n5,1\n")->report, "--header");
    const char *path = sample_of("Sales\n2019,2020\n1.5,2\n5,1\n");
    assert_holds(read_with("data", path, (read_options){.header = "yes", .columns = "2020,1"}),
                 "data", "2 1.5 1 5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_save_the_same_table),
        cmocka_unit_test(doubles_survive_every_dialect),
        cmocka_unit_test(thousands_are_never_taken_for_decimals),
        cmocka_unit_test(lines_are_counted_as_an_editor_does),
        cmocka_unit_test(a_spoilt_first_row_is_not_a_header),
        cmocka_unit_test(only_decimals_are_numbers),
        cmocka_unit_test(ragged_rows_are_refused),
        cmocka_unit_test(what_is_no_table_is_refused),
        cmocka_unit_test(an_endless_row_is_refused),
        cmocka_unit_test(a_dash_is_standard_input),
        cmocka_unit_test(years_may_be_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
