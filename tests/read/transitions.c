#include "read/sample.h"

static const reading *matrix_of(const char *text)
{
    return read_into("transitions", sample_of(text), NULL);
}

TEST(labels_are_optional)
{
    static const char *const files[] = {
        "0,1\n0.25,0.75\n",
        "0;1\n0,25;0,75\n",
        "0.0e+00 1.0e+00\n2.5e-01 7.5e-01\n",
        "low,high\n0,1\n0.25,0.75\n",
        "low,0,1\nhigh,0.25,0.75\n",
        ",low,high\nlow,0,1\nhigh,0.25,0.75\n",
        "Chain\n\nfrom,low,high\nLow,0,1\nHigh,0.25,0.75\n",
        "from/to,0.1,0.2\n0.1,0,1\n0.2,0.25,0.75\n",
        "eta,low,high\n0.1,0,1\n0.2,0.25,0.75\n",
        ",0,1\n0,0,1\n1,0.25,0.75\n",
        "0,1\n0,1\n0.25,0.75\n",
        "0,0,1\n1,0.25,0.75\n",
        "\"\",\"V1\",\"V2\"\n\"1\",0,1\n\"2\",0.25,0.75\n",
        "\"V1\" \"V2\"\n\"1\" 0 1\n\"2\" 0.25 0.75\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_holds(matrix_of(files[i]), "transitions", "0 1 0.25 0.75");
    }
    assert_holds(matrix_of("0,1\n1,0\n"), "transitions", "0 1 1 0");
}

TEST(rows_sum_to_one)
{
    assert_true(matrix_of("0.333333,0.333333,0.333333\n1,0,0\n1,0,0\n")->ok);
    assert_refused(matrix_of("0.5,0.5\n\n0.3,0.69999\n"), "line 3: columns 1 to 2 sum to 0.99999;");
    assert_refused(matrix_of("0.5,0.5\n-0.5,1.5\n"), "line 2, column 1: \"-0.5\" is not a prob");
    assert_refused(matrix_of("NA,0.5,0.5\n0,0,1\n0,1,0\n"), "line 1, column 1: \"NA\"");
    assert_refused(matrix_of("0.5,0.5\n1,\n"), "line 2, column 2: \"\" is not a probability");
}

TEST(a_wrong_shape_or_order_is_refused)
{
    assert_refused(matrix_of("0.5,0.5\n0.5,0.5\n0.5,0.5\n"), "3 rows of 2 cells");
    assert_refused(matrix_of("0,0.5,0.5\n0,0.5,0.5\n"), "2 rows of 3 cells");
    assert_refused(matrix_of("a,b,c\n0,0.5,0.5\n0,0.5,0.5\n"), "2 rows of 3 cells");
    assert_refused(matrix_of(",a,b\nb,0.1,0.9\na,0.5,0.5\n"), "line 2, column 1: state 1 is \"b\"");
}

TEST(five_hundred_states_are_the_limit)
{
    for (int states = 500; states <= 501; states++) {
        FILE *file = sample_begin();
        for (int i = 0; i < states * states; i++) {
            fprintf(file, "%.18e%c", 1.0 / states, (i + 1) % states ? ',' : '\n');
        }
        alphacalc_problem *problem = alphacalc_new();
        read_report report;
        assert_int_equal(read_transitions(problem, sample_path(), &(read_options){.exact = true},
                                          &report) == ALPHACALC_OK,
                         states == 500);
        assert_says(&report, states == 500 ? "among 500 states" : "limit of 500 states");
        alphacalc_free(problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_are_optional),
        cmocka_unit_test(rows_sum_to_one),
        cmocka_unit_test(a_wrong_shape_or_order_is_refused),
        cmocka_unit_test(five_hundred_states_are_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
