/* Each allocation of a reader fails in turn. */
#include "read/sample.h"
#include "support/scarce.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

typedef alphacalc_status reader(alphacalc_problem *, const char *, const read_options *,
                                read_report *);

static void assert_never_bad_input(reader *read, const char *text, read_options options)
{
    const char *path = sample_of(text);
    read_report whole;
    alphacalc_problem *problem = alphacalc_new();
    assert_int_equal(read(problem, path, &options, &whole), ALPHACALC_OK);
    long failures = 0;
    for (bool failed = true; failed; failures += failed) {
        read_report report;
        allocations_left = failures;
        alphacalc_status status = read(problem, path, &options, &report);
        failed = allocations_left < 0;
        allocations_left = -1;
        assert_says(&report, failed ? "out of memory" : whole.text);
        assert_int_equal(status, failed ? ALPHACALC_NO_MEMORY : ALPHACALC_OK);
    }
    assert_true(failures > 5);
    alphacalc_free(problem);
}

TEST(in_csv)
{
    assert_never_bad_input(read_data, "x,y,z\n1.5,2,3\n4,5,6\n",
                           (read_options){.columns = "x,y", .target = "z"});
    assert_never_bad_input(read_steps, "step,lr,m\n0,0.4,0.9\n5,0.2,0.8\n",
                           (read_options){.momentum_column = "m", .exact = true});
    assert_never_bad_input(read_transitions, ",a,b\na,0.9,0.1\nb,0.5,0.5\n", (read_options){0});
    assert_never_bad_input(read_spectrum, "2\n0.5\n", (read_options){0});
}

TEST(in_json)
{
    json_set_alloc_funcs(wrap_malloc, free);
    assert_never_bad_input(read_steps, "{\"lr\": 0.4, \"step\": 1}\n{\"lr\": [0.2], \"step\": 5}\n",
                           (read_options){0});
    assert_never_bad_input(read_steps, "{\"lr\": [0.4, 0.2], \"loss\": [2, 1]}", (read_options){0});
    assert_never_bad_input(read_spectrum, "tensor([2.0, 0.5])", (read_options){0});
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_csv), cmocka_unit_test(in_json)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
