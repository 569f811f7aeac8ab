/* Schedules of a hundred states, each beside the same schedule said with few. */
#include "law/settings.h"

enum { STATES = 100 };

static void assert_agree(quantity first, quantity second)
{
    assert_covers(first.at, second.at.value, second.at.error);
}

static void assert_same_law(alphacalc_problem *large, alphacalc_problem *small)
{
    double levels[] = {20, 3000};
    found_law found[2];
    find_law(large, levels, LENGTH(levels), &found[0]);
    find_law(small, levels, LENGTH(levels), &found[1]);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(found[i].status, ALPHACALC_OK);
        assert_false(found[i].law.is_sampled);
    }
    assert_agree(found[0].law.log_constant, found[1].law.log_constant);
    for (size_t i = 0; i < LENGTH(levels); i++) {
        assert_agree(found[0].levels[i].probability, found[1].levels[i].probability);
        assert_agree(found[0].levels[i].wait, found[1].levels[i].wait);
        assert_agree(found[0].levels[i].risk, found[1].levels[i].risk);
    }
    alphacalc_free(large);
    alphacalc_free(small);
}

static alphacalc_problem *alternating(const char *options)
{
    double steps[STATES];
    for (size_t i = 0; i < STATES; i++) {
        steps[i] = i % 2 ? 0.36 : 0.216;
    }
    alphacalc_problem *problem = problem_from("d=20 b=4 iterations=1000 %s", options);
    alphacalc_set_array(problem, "steps", steps, STATES, 1);
    return problem;
}

/* Each state leaves for the other stepsize with the chance 0.3, by moves of up to `reach` states.
 */
static void assert_lumps_into_two(size_t reach)
{
    static double matrix[STATES][STATES];
    random_stream stream;
    gsl_rng *generator = random_start(&stream, reach, 0);
    for (size_t i = 0; i < STATES; i++) {
        double totals[2] = {0};
        for (size_t j = 0; j < STATES; j++) {
            bool is_near = (i > j ? i - j : j - i) <= reach;
            totals[(i + j) % 2] += matrix[i][j] = is_near ? log_uniform(generator, 0.1, 1) : 0;
        }
        for (size_t j = 0; j < STATES; j++) {
            matrix[i][j] *= ((i + j) % 2 ? 0.3 : 0.7) / totals[(i + j) % 2];
        }
    }
    alphacalc_problem *problem = alternating("");
    alphacalc_set_array(problem, "transitions", matrix[0], STATES, STATES);
    assert_same_law(problem, problem_from("d=20 b=4 iterations=1000 schedule=markov p=0.3"));
}

TEST(a_banded_chain_has_the_law_of_its_two_lumps)
{
    assert_lumps_into_two(2);
}

TEST(a_dense_chain_has_the_law_of_its_two_lumps)
{
    assert_lumps_into_two(STATES);
}

TEST(a_cycle_said_fifty_times_has_its_own_law)
{
    assert_same_law(alternating(""), problem_from("d=20 b=4 iterations=1000 schedule=cyclic"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_banded_chain_has_the_law_of_its_two_lumps),
        cmocka_unit_test(a_dense_chain_has_the_law_of_its_two_lumps),
        cmocka_unit_test(a_cycle_said_fifty_times_has_its_own_law),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
