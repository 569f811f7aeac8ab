#include "models/isotropic/step/one_step.h"
#include "support/check.h"
#include "support/reference.h"

static void check_row(const reference_row *row)
{
    assert_int_equal(alphacalc_set(row->problem, "method", "cubature"), ALPHACALC_OK);
    assert_int_equal(alphacalc_set(row->problem, "threads", "1"), ALPHACALC_OK);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(row->problem, &alpha, &rho);
    assert_int_equal(status, isnan(row->alpha) ? ALPHACALC_UNSTABLE : ALPHACALC_OK);
    double eta = alphacalc_get(row->problem, "eta")->number;
    assert_covers(rho, row->rho, 1e-13 * (fabs(row->rho) + eta));
    if (status == ALPHACALC_OK) {
        assert_covers(alpha, row->alpha, 1e-13 * row->alpha);
        assert_true(alpha.error <= larger(1e-7 * larger(1, row->alpha), row->tolerance));
    }
}

TEST(matches_the_reference_rows)
{
    assert_true(each_reference_row("alpha.csv", check_row) > 80);
}

static void assert_agrees_with_quad(step_case input)
{
    growth mine = one_step(cubature_method_new, input, "method=cubature");
    growth tuned = one_step(quad_method_new, input, "");
    assert_near(mine.value, tuned.value, total_error(&mine) + total_error(&tuned));
    assert_near(mine.slope, tuned.slope,
                mine.slope_error + tuned.slope_error + 1e-9 * fabs(tuned.slope));
    double scale = fabs(tuned.value) + input.s * fabs(tuned.slope);
    assert_true(mine.error <= 1e-6 * scale + 10 * mine.rounding);
}

TEST(agrees_with_quad_on_random_steps)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (int i = 0; i < 300; i++) {
        assert_agrees_with_quad(random_step_case(generator));
    }
}

/* Past the edge of stability, the far mode overtakes the bulk before it reaches the kink. */
TEST(finds_two_modes_on_one_side_of_the_kink)
{
    for (int s = 340; s <= 420; s += 10) {
        assert_agrees_with_quad((step_case){1000, 1, 0.0025, s});
        assert_agrees_with_quad((step_case){1e6, 1, 2.5e-6, 1000 * s});
    }
}

/* E|1 - X| = 4 phi(1), where phi is the normal density. */
TEST(crosses_the_kink)
{
    growth result = one_step(cubature_method_new, (step_case){1, 1, 1, 1}, "tol=1e-12");
    assert_near(result.value, log(4 / sqrt(2 * M_PI * M_E)), total_error(&result));
    assert_true(total_error(&result) < 1e-11);
}

/* The control variates make s = 2 exact, so the narrow peaks are also tried beside it. */
TEST(finds_narrow_peaks)
{
    static const char *const problems[] = {"d=994 b=5 eta=0.009999", "d=194 b=5 eta=0.0499",
                                           "d=3 b=9996 eta=1.999"};
    for (size_t i = 0; i < LENGTH(problems); i++) {
        alphacalc_estimate truth = alpha_of("%s", problems[i]);
        alphacalc_estimate alpha = alpha_of("%s method=cubature", problems[i]);
        assert_true(truth.value > 2.1);
        assert_covers(alpha, truth.value, truth.error);
    }
}

TEST(rounding_covers_a_change_of_the_stepsize)
{
    static const step_case inputs[] = {
        {20, 4, 0.288, 0}, {20, 4, 0.288, 2.5}, {1, 1, 1e-4, 18000}, {1e6, 32, 6.4e-5, 1}};
    for (size_t i = 0; i < LENGTH(inputs); i++) {
        step_case moved = inputs[i];
        moved.step *= 1 + 1e-6;
        growth before = one_step(cubature_method_new, inputs[i], "");
        growth after = one_step(cubature_method_new, moved, "");
        assert_true(before.rounding >= 7 * ROUNDOFF * fabs(after.value - before.value) / 1e-6);
    }
}

TEST(refuses_an_accuracy_beyond_its_reach)
{
    alphacalc_problem *problem = problem_from("d=1 b=1 eta=1 method=cubature tol=1e-16");
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_INACCURATE);
    assert_true(isnan(alpha.value));
    alphacalc_free(problem);
}

TEST(threads_do_not_change_the_result)
{
    const char *options = "schedule=cyclic levels=5 d=1 b=2 method=cubature";
    assert_near(alpha_of("%s threads=3", options).value, alpha_of("%s threads=1", options).value,
                0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_reference_rows),
        cmocka_unit_test(agrees_with_quad_on_random_steps),
        cmocka_unit_test(finds_two_modes_on_one_side_of_the_kink),
        cmocka_unit_test(crosses_the_kink),
        cmocka_unit_test(finds_narrow_peaks),
        cmocka_unit_test(rounding_covers_a_change_of_the_stepsize),
        cmocka_unit_test(refuses_an_accuracy_beyond_its_reach),
        cmocka_unit_test(threads_do_not_change_the_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
