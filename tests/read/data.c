#include "read/sample.h"

static const char birds[] = "kind,Wing Span,mass_g,sex,year\n"
                            "tern,0.5,120,NA,2007\n"
                            "tern,NA,,f,2007\n"
                            "gull,1.5,900,m,2008\n";

static const reading *data_of(const char *text, const char *columns)
{
    return read_into("data", sample_of(text), columns);
}

TEST(columns_are_chosen_by_name_position_or_range)
{
    static const char *const lists[] = {"Wing Span,mass_g", "wing_span MASS-G", "2, 3", "2:mass_g"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        const reading *result = data_of(birds, lists[i]);
        assert_holds(result, "data", "0.5 120 1.5 900");
        assert_says(&result->report, "dropped 1 row with a missing value");
    }
    assert_holds(data_of(birds, "wing span"), "data", "0.5 1.5");
    assert_holds(data_of("x,X\n1,2\n", "X"), "data", "2");
    assert_holds(data_of(",0,1\n0,5,6\n", "1"), "data", "6");
}

TEST(a_bad_choice_is_named)
{
    assert_refused(data_of(birds, "mass"), "\"mass\", but the columns are \"kind\", \"Wing Span\"");
    assert_refused(data_of(birds, "0"), "asks for \"0\"");
    assert_refused(data_of(birds, ","), "asks for \",\"");
    assert_refused(data_of(birds, "3,mass_g"), "twice");
    assert_refused(data_of(birds, "3:2"), "backwards");
    assert_refused(data_of("x,x\n1,2\n", "x"), "2 columns are called \"x\"");
    assert_refused(data_of(",0,1\n0,5,6\n", "2"), "asks for \"2\"");
}

TEST(a_text_column_is_refused_with_the_fix)
{
    const reading *result = data_of(birds, NULL);
    assert_refused(result, "line 2, column 1 (kind): \"tern\" is not a number");
    assert_refused(result, "--columns, from \"Wing Span\", \"mass_g\", \"year\"");
    assert_refused(data_of("x,y\n1,\n2,NA\n", NULL), "most often in column \"y\"");
}

TEST(a_total_is_not_a_row)
{
    assert_refused(data_of("who,x\na,5\nb,2\nTotal,7\n", "x"), "line 4: the last row looks like");
    assert_holds(data_of("who,x\ntotal,5\nb,2\ntotal,7\n", "x"), "data", "5 2 7");
}

TEST(an_index_is_never_a_feature_unnoticed)
{
    assert_says(&data_of(",x\n7,0.5\n3,2\n", NULL)->report, "left out the index in column 1");
    assert_says(&data_of("0,0.5\n1,2.5\n2,4\n", NULL)->report, "column 1 counts the rows");
    FILE *file = sample_begin();
    fputs("X,y\n", file);
    for (int i = 1; i <= 10; i++) {
        fprintf(file, "%d,%d.5\n", i, i * i);
    }
    const char *path = sample_path();
    assert_refused(read_into("data", path, NULL), "column \"X\" counts the rows");
    assert_true(read_into("data", path, "X,y")->ok);
}

TEST(a_thousand_columns_are_the_limit)
{
    FILE *file = sample_begin();
    for (int i = 1; i <= 2 * 1001; i++) {
        fprintf(file, "%d.5%c", i, i % 1001 ? ',' : '\n');
    }
    const char *path = sample_path();
    assert_refused(read_into("data", path, NULL), "limit of 1000 columns");
    assert_says(&read_into("data", path, "2:1001")->report, "read 2 rows of 1000 features");
}

static const reading *regression_of(const char *text, const char *target, const char *columns)
{
    return read_with("data", sample_of(text), (read_options){.target = target, .columns = columns});
}

TEST(the_target_is_never_a_feature)
{
    static const char table[] = "x,y,z\n1.5,10,2\n4,NA,5\n-1,30,7\n";
    static const char *const lists[] = {NULL, "x,z", "x:z", "x,y,z"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        const reading *result = regression_of(table, i % 2 ? "2" : "y", lists[i]);
        assert_holds(result, "data", "1.5 2 -1 7");
        assert_holds(result, "response", "10 30");
        assert_says(&result->report, "from columns \"x\", \"z\"; the target is column \"y\"");
        assert_says(&result->report, "dropped 1 row with a missing value in column \"y\"");
    }
    assert_refused(regression_of(table, "w", NULL), "--target asks for \"w\", but the columns are");
    assert_refused(regression_of(table, "y", "y"), "no features beside the target");
    assert_refused(regression_of(birds, "kind", "2:3"), "the target of least squares is a number");
    assert_says(&data_of("x,target\n1.5,2\n", NULL)->report, "with --target");
}

TEST(a_new_table_drops_the_old_target)
{
    const reading *result = regression_of("x,y\n1.5,2\n", "y", NULL);
    read_report report;
    read_data(result->problem, sample_of("x\n3\n4\n"), &(read_options){0}, &report);
    assert_holds(result, "data", "3 4");
    assert_holds(result, "response", "");
}

TEST(every_column_is_accounted_for)
{
    const reading *result = regression_of(birds, "mass_g", "2");
    assert_says(&result->report, "left out the text in columns \"kind\", \"sex\"");
    assert_says(&result->report, "left out column \"year\", not in --columns");

    const char *path = sample_of("x,one,y\n1.5,1,2\n4,1,2\n");
    result = read_into("data", path, NULL);
    assert_silent_on(&result->report, "constant");
    read_report report;
    alphacalc_set(result->problem, "standardize", "true");
    assert_int_equal(read_data(result->problem, path, &(read_options){.target = "y"}, &report),
                     ALPHACALC_OK);
    assert_says(&report, "the constant column \"one\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_chosen_by_name_position_or_range),
        cmocka_unit_test(a_bad_choice_is_named),
        cmocka_unit_test(a_text_column_is_refused_with_the_fix),
        cmocka_unit_test(a_total_is_not_a_row),
        cmocka_unit_test(an_index_is_never_a_feature_unnoticed),
        cmocka_unit_test(a_thousand_columns_are_the_limit),
        cmocka_unit_test(the_target_is_never_a_feature),
        cmocka_unit_test(a_new_table_drops_the_old_target),
        cmocka_unit_test(every_column_is_accounted_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
