/* Files as programs export them, from the text to alpha. Each alpha is that of the same numbers
 * given as options. */
#include "read/sample.h"

static void assert_alpha(const reading *result, const char *steps, double expected)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_true(result->ok);
    alphacalc_set(result->problem, "d", "20");
    alphacalc_set(result->problem, "b", "4");
    alphacalc_set(result->problem, "schedule", steps ? "markov" : "cyclic");
    if (steps) {
        alphacalc_set(result->problem, "steps", steps);
    }
    assert_int_equal(alphacalc_solve(result->problem, &alpha, &rho), ALPHACALC_OK);
    assert_near(alpha.value, expected, 1e-9 * expected);
}

static const reading *plain(const char *option, const char *text)
{
    return read_into(option, sample_of(text), NULL);
}

TEST(one_schedule_from_many_programs)
{
    static const char *const files[] = {
        "epoch,learning_rate,loss,val_learning_rate,val_loss\n"
        "0,0.4,1.2,NA,NA\n"
        "1,0.2,1.1,NA,NA\n"
        "2,0.1,0.9,NA,NA\n",
        "epoch,lr/pg0,lr/pg1\n"
        "1,0.4,0.4\n"
        "2,0.2,0.2\n"
        "3,0.1,0.1\n",
        "epoch,lr\n"
        "0,0.4\n"
        "1,[0.2]\n"
        "2,[0.1]\n",
        "{\n"
        "  \"global_step\": 30,\n"
        "  \"log_history\": [\n"
        "    {\"learning_rate\": 0.4, \"step\": 10},\n"
        "    {\"learning_rate\": 0.2, \"step\": 20},\n"
        "    {\"learning_rate\": 0.1, \"step\": 30}\n"
        "  ]\n"
        "}\n",
        "[0.4, 0.2, 0.1]\n",
        "[0.4]\n[0.2]\n[0.1]\n",
        "[np.float64(0.4), np.float64(0.2), np.float64(0.1)]",
        "lr\ntensor(0.4)\ntensor(0.2)\ntensor(0.1)\n",
        "[1] 0.4 0.2 0.1\n",
        "{\"loss\": [NaN, Infinity, 1], \"lr\": [0.4, 0.2, 0.1]}",
        "[{\"lr\": [0.4]}, {\"lr\": [0.2], \"note\": \"NaN\"}, {\"lr\": [0.1], \"x\": {}}]",
        "lr,note\n0.4,5\" disk\n0.2,\"a\"b\"\n0.1,end\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const reading *result = plain("steps", files[i]);
        assert_holds(result, "steps", "0.4 0.2 0.1");
        assert_alpha(result, NULL, 4.963409932);
    }
}

TEST(a_quote_swallows_no_row_unnoticed)
{
    assert_refused(plain("steps", "lr,note\n"
                                  "0.4,\"warm\"up\n"
                                  "0.2,flat\n"
                                  "0.1,\"end\"\n"),
                   "line 2: a quote opens here");
    assert_says(&plain("steps", "lr,note\n0.4,\"warm\n0.2,up\"\n0.1,end\n")->report,
                "a quote on line 2 joins");
}

TEST(a_pandas_header_of_zero_is_in_doubt)
{
    const char *path = sample_of("0\n"
                                 "0.4\n"
                                 "0.2\n"
                                 "0.1\n");
    assert_says(&read_into("steps", path, NULL)->report, "--header yes");
    assert_holds(read_with("steps", path, (read_options){.header = "yes"}), "steps", "0.4 0.2 0.1");
    const reading *result = read_with("steps", path, (read_options){.header = "no"});
    assert_holds(result, "steps", "0 0.4 0.2 0.1");
    assert_silent_on(&result->report, "--header");
    assert_refused(read_with("steps", path, (read_options){.header = "1"}), "takes yes or no");
}

TEST(unused_counts_are_named)
{
    const char *path = sample_of("1700000000000 0.4 0\n"
                                 "1700000005000 0.2 10\n"
                                 "1700000050000 0.1 100\n");
    assert_says(&read_into("steps", path, "2")->report, "--count-column");
    assert_alpha(read_with("steps", path, (read_options){.steps_column = "2", .count_column = "3"}),
                 NULL, 20.23091841);
    assert_alpha(plain("steps", "iter_num,lr\n"
                                "0,0\n"
                                "2,0.2\n"
                                "10,0.45\n"
                                "12,0.1\n"
                                "100,0.05\n"),
                 NULL, 40.39527020);
    assert_says(&plain("steps", "tick,lr\n0,0.4\n5,0.2\n9,0.1\n")->report,
                "column \"tick\" (if they count the steps, say so with --count-column)");
    assert_silent_on(&plain("steps", "gpus,lr\n8,0.4\n8,0.2\n8,0.1\n")->report, "--count-column");
}

TEST(json_logs_have_counts)
{
    assert_alpha(plain("steps", "{\"lr\": 0.4, \"loss\": 2.5, \"iter\": 10, \"step\": 10}\n"
                                "{\"lr\": 0.2, \"loss\": 1.5, \"iter\": 20, \"step\": 20}\n"
                                "{\"accuracy/top1\": 61.5, \"step\": 1}\n"
                                "{\"lr\": 0.1, \"loss\": 1.25, \"iter\": 50, \"step\": 50}\n"),
                 NULL, 11.42627342);
    assert_alpha(
        plain("steps",
              "[[1700000000.5, 0, 0.4], [1700000001.5, 10, 0.2], [1700000002.5, 40, 0.1]]"),
        NULL, 11.42627342);
}

TEST(work_that_was_redone_counts_once)
{
    const char *path = sample_of("epoch,loss,lr\n"
                                 "0,2.5,0.4\n"
                                 "1,2.1,0.3\n"
                                 "1,2.2,0.3\n"
                                 "2,1.9,0.1\n");
    assert_says(&read_into("steps", path, NULL)->report, "ignored the epochs");
    assert_alpha(read_with("steps", path, (read_options){.count_column = "epoch"}), NULL,
                 2.094523833);
    const reading *result = plain("steps", "Wall time,Step,Value\n"
                                           "100.5,0,0.4\n"
                                           "101.5,10,0.3\n"
                                           "102.5,20,0.2\n"
                                           "190.5,10,0.3\n"
                                           "191.5,20,0.2\n"
                                           "192.5,60,0.1\n");
    assert_says(&result->report, "later rows replaced 2 rows");
    assert_alpha(result, NULL, 11.85304424);
}

TEST(a_thinned_log_gets_a_warning)
{
    assert_says(&plain("steps", "step,lr-SGD\n49,0.1\n99,0.1\n149,0.1\n")->report,
                "warning: any faster change between the rows is lost");
    assert_silent_on(&plain("steps", "step,lr\n0,0.1\n1,0.2\n2,0.1\n")->report, "warning");
}

TEST(one_tab_among_spaces)
{
    const char *path = sample_of("1.5   4   0.5\t\"red car\"\n"
                                 "-0.7  2   ?\t\"blue van\"\n"
                                 "0.3   1   1.2\t\"old bus\"\n"
                                 "-1.1  3   -0.4\t\"new cab\"\n"
                                 "0.8   -2  0.9\t\"big rig\"\n");
    assert_refused(read_into("data", path, "1:3"), "--separator space");
    assert_holds(read_with("data", path, (read_options){.columns = "1:3", .separator = "space"}),
                 "data", "1.5 4 0.5 0.3 1 1.2 -1.1 3 -0.4 0.8 -2 0.9");
    assert_refused(read_with("data", path, (read_options){.separator = "5"}), "--separator takes");
}

TEST(matrices_as_r_prints_them)
{
    assert_holds(plain("transitions", "     low high\n[1,] 0.9  0.1\n[2,] 0.4  0.6\n"),
                 "transitions", "0.9 0.1 0.4 0.6");
    assert_alpha(plain("transitions", "     [,1] [,2]\n"
                                      "[1,]  0.9  0.1\n"
                                      "[2,]  0.4  0.6\n"),
                 "0.2,0.35", 5.541852088);
    assert_alpha(plain("transitions", "    1   2\n"
                                      "1 0.9 0.1\n"
                                      "2 0.4 0.6\n"),
                 "0.2,0.35", 5.541852088);
}

TEST(rounded_chances_can_be_normalized)
{
    const char *path = sample_of("0.3333,0.3333,0.3333\n"
                                 "0.5,0.25,0.25\n"
                                 "0.2,0.2,0.6\n");
    assert_refused(read_into("transitions", path, NULL), "--normalize");
    assert_alpha(read_with("transitions", path, (read_options){.normalize = true}), "0.2,0.3,0.35",
                 3.531750311);
    assert_refused(plain("transitions", "0.9,0.4\n0.1,0.6\n"), "transpose");
}

TEST(spectra_as_python_prints_them)
{
    static const char *const files[] = {
        "[5.5, 1.25, 0.5]\n",
        "[5.5  1.25\n 0.5 ]\n",
        "tensor([5.5000, 1.2500, 0.5000])\n",
        "tensor([5.5000, 1.2500,\n        0.5000], device='cuda:0', dtype=torch.float64)\n",
        "array([5.5 , 1.25, 0.5 ], dtype=float32)",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_holds(plain("spectrum", files[i]), "spectrum", "5.5 1.25 0.5");
    }
    assert_refused(plain("spectrum", "[5.5 1.25 ... 0.5]"), "printing left some out");
}

TEST(negative_eigenvalues_are_rounding_or_curvature)
{
    assert_holds(plain("spectrum", "-3e-08\n"
                                   "0.5\n"
                                   "2\n"),
                 "spectrum", "0 0.5 2");
    const reading *result = plain("spectrum", "5.5\n"
                                              "1.25\n"
                                              "-0.75\n"
                                              "0.5\n");
    assert_refused(result, "negative curvature");
    assert_refused(result, "remove the negative values");
}

TEST(truth_values_are_features)
{
    assert_holds(plain("data", "width,roof_tin,roof_tile\n"
                               "1.5,True,False\n"
                               "0.5,False,True\n"
                               "2.5,False,False\n"
                               "1,True,False\n"),
                 "data", "1.5 1 0 0.5 0 1 2.5 0 0 1 1 0");
    assert_holds(plain("data", "TRUE,FALSE\nFALSE,TRUE\n"), "data", "1 0 0 1");
}

TEST(other_formats_are_named)
{
    assert_refused(plain("spectrum", " (2.0e+00+0.0e+00j)\n"
                                     " (5.0e-01+0.0e+00j)\n"
                                     " (1.0e-17+3.0e-17j)\n"),
                   "is complex; save the real parts");
    assert_refused(plain("data", "+1 1:0.5 2:1.2\n"
                                 "-1 1:-0.7\n"
                                 "+1 1:1.1 2:-0.9\n"
                                 "-1 2:0.8\n"),
                   "LIBSVM format: load it");
    assert_refused(plain("data", "% Made up, for a test\n"
                                 "%\n"
                                 "@relation sheds\n"
                                 "@attribute width numeric\n"
                                 "@attribute height numeric\n"
                                 "@data\n"
                                 "1.5,2\n"
                                 "?,1\n"
                                 "0.5,3\n"),
                   "ARFF format; delete the lines");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_schedule_from_many_programs),
        cmocka_unit_test(a_quote_swallows_no_row_unnoticed),
        cmocka_unit_test(a_pandas_header_of_zero_is_in_doubt),
        cmocka_unit_test(unused_counts_are_named),
        cmocka_unit_test(json_logs_have_counts),
        cmocka_unit_test(work_that_was_redone_counts_once),
        cmocka_unit_test(a_thinned_log_gets_a_warning),
        cmocka_unit_test(one_tab_among_spaces),
        cmocka_unit_test(matrices_as_r_prints_them),
        cmocka_unit_test(rounded_chances_can_be_normalized),
        cmocka_unit_test(spectra_as_python_prints_them),
        cmocka_unit_test(negative_eigenvalues_are_rounding_or_curvature),
        cmocka_unit_test(truth_values_are_features),
        cmocka_unit_test(other_formats_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
