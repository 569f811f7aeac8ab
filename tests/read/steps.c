#include "read/sample.h"

#include "problem/problem.h"

static const reading *steps_of(const char *text, const char *column)
{
    return read_into("steps", sample_of(text), column);
}

TEST(lists_and_logs_give_the_same_steps)
{
    static const char *const files[] = {
        "0.1\n0.05\n0\n",
        "0.1,0.05,0\n",
        "0.1 0.05 0",
        "0,1\n0,05\n0\n",
        "LR\r\n0,1\r\n0,05\r\n0\r\n",
        "learning rate\n0.1\n0.05\n0\n",
        "Run 3, cosine\nlr\n0.1\n0.05\n0\n",
        "My run\nlr\n0.1\n0.05\n0\n",
        ",0\n0,0.1\n1,0.05\n2,0.0\n",
        "\"x\"\n\"1\" 0.1\n\"2\" 0.05\n\"3\" 0\n",
        "Wall time,Step,Value\n1.7e9,0,0.1\n1.7e9,1,0.05\n1.7e9,2,0\n",
        "epoch,accuracy,learning_rate,val_loss\n0,0.5,0.1,NA\n1,0.6,0.05,2\n2,0.7,0,NA\n",
        "lr-SGD,lr-SGD-momentum,step,loss\n0.1,0,0,\n,,0,2.5\n0.05,0,1,\n0.05,0,1,\n0,0,2,\n",
        "Step,lr3 - loss,lr3 - lr,lr3 - lr__MIN\n0,9,0.1,0.1\n1,8,0.05,0.05\n2,7,0,0\n",
        "epoch,eta,lr\n0,60,0.1\n0,50,0.05\n1,40,0\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const reading *result = steps_of(files[i], NULL);
        assert_holds(result, "steps", "0.1 0.05 0");
        assert_holds(result, "durations", "");
    }
}

TEST(gaps_become_durations)
{
    const reading *result = steps_of("Step,Value\n10,0.3\n13,0.2\n14,NA\n20,0.1\n", NULL);
    assert_holds(result, "steps", "0.3 0.2 0.1");
    assert_holds(result, "durations", "3 7 7");
    assert_says(&result->report, "read 3 stepsizes between 0.1 and 0.3 from column \"Value\"");
    assert_says(&result->report, "dropped 1 missing value; each stands for the 3 to 7 steps");

    result = steps_of("Step,trainer/global_step,lr\n0,49,0.2\n1,99,0.1\n", NULL);
    assert_holds(result, "durations", "50 50");
    assert_says(&steps_of("epoch,lr\n0,0.2\n1,0.1\n", NULL)->report, "each stands for 1 epoch");
}

TEST(doubt_lists_the_candidates)
{
    const char *runs =
        "\"Step\",\"a - lr\",\"a - lr__MIN\",\"b - lr\"\n\"0\",\"0.1\",\"0.1\",\"\"\n"
        "\"1\",\"0.2\",\"0.2\",\"0.3\"\n";
    assert_refused(steps_of(runs, NULL), "--steps-column, from \"a - lr\", \"b - lr\"");
    assert_holds(steps_of(runs, "B - LR"), "steps", "0.3");
    assert_holds(steps_of(runs, "2"), "steps", "0.1 0.2");
    assert_refused(steps_of(runs, "c"), "asks for \"c\", but the columns are \"Step\"");
    assert_refused(steps_of("step,loss\n0,2.5\n1,2.25\n", NULL), "--steps-column");
    assert_refused(steps_of("step,loss\n0,2.5\n", NULL), "--steps-column");
    assert_refused(steps_of("0,5\n1,5\n", NULL), "--steps-column, from 1, 2");
}

TEST(bad_logs_name_the_line)
{
    assert_refused(steps_of("lr\n0.1\n-0.2\n", NULL), "line 3, column 1 (lr): the stepsize -0.2");
    assert_refused(steps_of("step,lr\n0,0.1\n9,0.2\n0,0.1\n", NULL), "line 4, column 1 (step): 0");
    assert_refused(steps_of("step,lr\n0,0.1\n0,0.2\n", NULL), "0 follows 0");
    assert_refused(steps_of("step,lr\n0.5,0.1\n", NULL), "not a whole number");
    assert_refused(steps_of("step,lr\n0,\"[0.4, 0.1]\"\n", NULL), "but a list");
    assert_refused(steps_of("step,lr\n0,\n1,NA\n", NULL), "there are no stepsizes");
}

TEST(a_million_steps_are_the_limit)
{
    for (int form = 0; form < 4; form++) {
        int extra = form % 2;
        FILE *file = sample_begin();
        for (int i = 0; i < 1000000 + extra; i++) {
            fputs(form < 2 ? "0.25\n" : "0.25 ", file);
        }
        const reading *result = read_into("steps", sample_path(), NULL);
        assert_says(&result->report, extra ? "limit of 1000000 stepsizes" : "read 1000000 steps");
        assert_int_equal(result->ok, !extra);
    }
}

TEST(exact_steps_keep_every_digit)
{
    alphacalc_problem *problem = alphacalc_new();
    read_report report;
    char digits[DECIMAL_SIZE];
    const char *path = sample_of("step;lr\n0;0,2\n1;0,1000000000000000000000001\n");
    assert_int_equal(read_steps(problem, path, &(read_options){.exact = true}, &report),
                     ALPHACALC_OK);
    assert_string_equal(option_decimal(&problem->options[OPTION_STEPS], 1, digits),
                        "0.1000000000000000000000001");
    alphacalc_free(problem);
}

TEST(momenta_stay_with_their_stepsizes)
{
    const char *path =
        sample_of("step,lr-SGD,lr-SGD-momentum\n0,0.1,0.95\n0,,\n1,0.5,0.5\n2,0.6,0.6\n"
                  "1,0.2,0.9\n2,0.3,0.85\n2,0.3,0.85\n");
    const reading *result = read_into("steps", path, NULL);
    assert_holds(result, "momenta", "");
    assert_says(&result->report, "did not use the momentum in column \"lr-SGD-momentum\"");
    for (int exact = 0; exact <= 1; exact++) {
        result = read_with("steps", path, (read_options){.momentum_column = "3", .exact = exact});
        assert_holds(result, "steps", "0.1 0.2 0.3");
        assert_holds(result, "momenta", "0.95 0.9 0.85");
    }
}

TEST(a_bad_momentum_is_refused)
{
    read_options options = {.momentum_column = "m"};
    assert_refused(read_with("steps", sample_of("lr,m\n0.1,0.9\n0.2,\n"), options),
                   "line 3, column 2 (m): the row has a stepsize but no momentum");
    assert_refused(read_with("steps", sample_of("lr,m\n0.1,1\n"), options),
                   "the momentum 1 is not between 0 and 0.999");
    assert_refused(read_with("steps", sample_of("lr\n0.1\n"), options),
                   "--momentum-column asks for \"m\"");
}

TEST(counts_can_be_turned_off)
{
    const char *path = sample_of("epoch,step,lr\n0,0,0.4\n0,5,0.3\n1,0,0.2\n1,5,0.1\n");
    assert_refused(read_into("steps", path, NULL), "--count-column (\"none\"");
    const reading *result = read_with("steps", path, (read_options){.count_column = "none"});
    assert_holds(result, "steps", "0.4 0.3 0.2 0.1");
    assert_holds(result, "durations", "");
}

TEST(bad_json_names_the_cause)
{
    assert_refused(steps_of("{\"lr\": 0.4}\n{\"lr\": 0.2}\n{\"lr\": 0.", NULL),
                   "line 3: this is not valid JSON");
    assert_refused(steps_of("{\"lr\": 0.4, \"lr\": 0.2}", NULL), "duplicate");
    assert_refused(steps_of("{'lr': 0.4}\n{'lr': 0.2}\n", NULL), "json.dumps");
    assert_refused(steps_of("// run 3\n{\"lr\": 0.4}\n{\"lr\": 0.2}\n", NULL),
                   "if the file is JSON");
    assert_refused(steps_of("[{\"lr\": 0.4}, 0.2]", NULL), "record 2 is of another kind");
    assert_refused(steps_of("[{\"lr\": 0.4}, {\"lr\": [0.2, 0.1]}]", NULL),
                   "record 2, column 1 (lr)");
    assert_refused(steps_of("{\"train\": {\"lr\": 0.4}, \"step\": 1}", NULL), "--steps-column");
    assert_refused(steps_of("{\"lr\": {\"0\": 0.4}}", NULL), "write flat records");
    assert_refused(steps_of("[0.4, 0.2", NULL), "a whole list");
}

TEST(names_do_not_spoil_a_plain_file)
{
    static const char *const files[] = {
        "x[,1]\tlr\n5\t0.4\n3\t0.2\n4\t0.1\n",
        "eta[0],0.4,0.2,0.1\n",
        "[run 3]\nlr\n0.4\n0.2\n0.1\n",
        "epoch,iter_num,lr\n0,0,0.4\n0,1,0.2\n1,0,0.1\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const reading *result = steps_of(files[i], NULL);
        assert_holds(result, "steps", "0.4 0.2 0.1");
        assert_holds(result, "durations", "");
    }
    assert_says(&steps_of(files[3], NULL)->report, "ignored the counts in column \"iter_num\"");
}

TEST(an_iter_num_that_is_no_count_costs_no_row)
{
    static const char *const counts[][3] = {{"warm", "main", "end"}, {"1", "5", "end"},
                                            {"1", "", "3"},          {"1", "3", "2"},
                                            {"1", "1", "end"},       {"1", "2", "1e20"}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        char text[80];
        snprintf(text, sizeof text, "iter_num,lr\n%s,0.4\n%s,0.4\n%s,0.1\n", counts[i][0],
                 counts[i][1], counts[i][2]);
        const reading *result = steps_of(text, NULL);
        assert_holds(result, "steps", "0.4 0.4 0.1");
        assert_holds(result, "durations", "");
        assert_says(&result->report, "ignored the counts in column \"iter_num\"");
    }
    assert_holds(steps_of("epoch,iter_num,lr\n0,a,0.4\n3,b,0.2\n", NULL), "durations", "3 3");
}

TEST(a_label_may_hold_a_number)
{
    static const char *const files[] = {"run:1,0.4,0.2,0.1\n", "run:1 0.4 0.2 0.1\n",
                                        "wd=0.01,0.4,0.2,0.1\n", "sgd(0.9),0.4,0.2,0.1\n"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const reading *result = steps_of(files[i], NULL);
        assert_holds(result, "steps", "0.4 0.2 0.1");
        assert_says(&result->report, "took the first cell for a label");
    }
    assert_holds(read_into("spectrum", sample_of("run:1,2,1\n"), NULL), "spectrum", "2 1");
}

TEST(a_label_takes_no_value_with_it)
{
    assert_refused(steps_of("lr=0.4,0.2,0.1\n", NULL), "\"lr=0.4\" is not a number");
    assert_refused(steps_of("lr: [4, 2, 1\n", NULL), "is not a number");
    assert_refused(steps_of("lr(0.4),0.2,0.1\n", NULL), "is not a number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_and_logs_give_the_same_steps),
        cmocka_unit_test(gaps_become_durations),
        cmocka_unit_test(doubt_lists_the_candidates),
        cmocka_unit_test(bad_logs_name_the_line),
        cmocka_unit_test(a_million_steps_are_the_limit),
        cmocka_unit_test(exact_steps_keep_every_digit),
        cmocka_unit_test(momenta_stay_with_their_stepsizes),
        cmocka_unit_test(a_bad_momentum_is_refused),
        cmocka_unit_test(counts_can_be_turned_off),
        cmocka_unit_test(bad_json_names_the_cause),
        cmocka_unit_test(names_do_not_spoil_a_plain_file),
        cmocka_unit_test(an_iter_num_that_is_no_count_costs_no_row),
        cmocka_unit_test(a_label_may_hold_a_number),
        cmocka_unit_test(a_label_takes_no_value_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
