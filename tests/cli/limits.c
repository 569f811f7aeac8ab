/* Each stated limit, at it and just past it, under a cap on memory. Not for ASan, which needs the
 * address space. */
#include "cli/run.h"

#define CAP "ulimit -v 500000; export OMP_NUM_THREADS=2; "

/* Each line runs with $n at the limit, and then one more. */
static const struct {
    const char *line;
    long limit;
    const char *named;
} limits[] = {
    {"alphacalc solve --d $n --b 1 --eta 1e-12", 1000000000000, "1e12"},
    {"alphacalc solve --d 1 --b $n", 1000000000, "1e9"},
    {"alphacalc solve --schedule markov --p 0.6 --levels $n --d 20 --b 4", 1000, "1,000"},
    {"alphacalc solve --schedule cosine --levels $n --d 20 --b 4", 1000000, "1e6"},
    {"alphacalc solve --digits $n --d 1 --b 1", 100, "100"},
    {"seq $n | alphacalc solve --steps-file - --eta 0.2 --d 20 --b 4", 1000000, "limit of 1000000"},
    {"awk -v n=$n 'BEGIN { for (i = 0; i < n * n; i++) printf \"%.12f%s\", 1 / n, (i + 1) % n ? "
     "\",\" : \"\\n\" }' |"
     "alphacalc solve --transitions - --d 20 --b 4",
     500, "500"},
    {"seq $n | alphacalc h --s 2 --spectrum-file - --b 4", 10000, "limit of 10000"},
    {"awk -v n=$n 'BEGIN { for (i = 0; i < 5 * n; i++) printf \"%f%s\", sin(i * i), (i + 1) % n ? "
     "\",\" : \"\\n\" }' |"
     "alphacalc h --s 2 --data - --b 4",
     1000, "limit of 1000"},
    {"alphacalc sweep --vary eta=0.1:0.3:$n --d 20 --b 4 | head -n 20000; s=${PIPESTATUS[0]}; exit "
     "$((s == 141 ? 0 : s))",
     10000000, "1e7"},
};

TEST(each_limit_is_reached_and_not_passed)
{
    for (size_t i = 0; i < LENGTH(limits); i++) {
        ran result = shell(CAP "n=%ld; %s", limits[i].limit, limits[i].line);
        if (result.code != 0) {
            fail_msg("%s: %s", limits[i].line, result.err);
        }
        result = shell(CAP "n=%ld; %s", limits[i].limit + 1, limits[i].line);
        assert_int_equal(result.code, 2);
        assert_contains(result.err, limits[i].named);
    }
}

TEST(running_out_of_memory_is_reported)
{
    ran result =
        shell("ulimit -d 12000; alphacalc solve --schedule cosine --levels 1e6 --d 20 --b 4");
    assert_int_equal(result.code, 3);
    assert_contains(result.err, "out of memory");
    result =
        shell("yes 1.5,2 | head -n 3000000 | (ulimit -d 12000; alphacalc solve --data - --b 1)");
    assert_int_equal(result.code, 3);
    assert_contains(result.err, "out of memory");
}

TEST(threads_that_cannot_start_are_done_without)
{
    ran result = shell(CAP "OMP_STACKSIZE=1G alphacalc sweep --vary eta=0.1:0.288:99 --d 20 --b 4 "
                           "--threads 8 --format json");
    assert_int_equal(result.code, 0);
    assert_near(number_at(result.json, "98.alpha"), 7.2565952560638, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_limit_is_reached_and_not_passed),
        cmocka_unit_test(threads_that_cannot_start_are_done_without),
        cmocka_unit_test(running_out_of_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
