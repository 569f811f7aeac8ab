/* Tables that fall into orthogonal blocks, and optimizers that the particles follow. */
#include "particles/cases.h"
#include "support/check.h"

#include <gsl/gsl_randist.h>

/* Frees the problem. Infinite for a light tail, and 0 without a stationary law. */
static alphacalc_estimate index_of(alphacalc_problem *problem)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
    assert_true(status == ALPHACALC_OK || status == ALPHACALC_LIGHT ||
                status == ALPHACALC_UNSTABLE);
    alphacalc_free(problem);
    return status == ALPHACALC_OK
               ? alpha
               : (alphacalc_estimate){status == ALPHACALC_LIGHT ? INFINITY : 0, 0};
}

/* Each line is a column of its own with zeros in the other rows, however the plane is turned. */
TEST(orthogonal_lines_have_the_least_of_their_indices_exactly)
{
    enum { COUNT = 6 };
    static const char *const schedules[] = {
        "b=3 eta=1.3",
        "b=3 eta=1.3 schedule=uniform",
        "b=5 steps=0.4,2.5,1",
        "b=2 eta=1.1 schedule=markov p=0.2 levels=3",
        "b=2 eta=0.6 weight-decay=0.1 loss=mse",
    };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    size_t finite = 0;
    for (size_t trial = 0; trial < 6 * LENGTH(schedules); trial++) {
        const char *options = schedules[trial % LENGTH(schedules)];
        double angle = gsl_ran_flat(generator, 0, M_PI);
        double lines[2][COUNT] = {{0}};
        double plane[COUNT][2];
        for (size_t i = 0; i < COUNT; i++) {
            double length = lines[i % 2][i] = gsl_ran_flat(generator, 1, 2.2);
            plane[i][0] = length * (i % 2 ? -sin(angle) : cos(angle));
            plane[i][1] = length * (i % 2 ? cos(angle) : sin(angle));
        }
        double least = fmin(index_of(problem_with_table(lines[0], COUNT, 1, options)).value,
                            index_of(problem_with_table(lines[1], COUNT, 1, options)).value);
        alphacalc_estimate alpha = index_of(problem_with_table(plane[0], COUNT, 2, options));
        if (isfinite(least)) {
            assert_near(alpha.value, least, 1e-7 * fmax(least, 1));
            finite += least > 0;
        } else {
            assert_true(isinf(alpha.value));
        }
    }
    assert_true(finite >= 3 * LENGTH(schedules));
}

/* The block that decides is sampled, and the other is a line. */
TEST(a_harmless_line_beside_a_block_changes_nothing)
{
    static const double block[] = {2, 0.5, -1, 1.5, 0.3, 1, 0, 0};
    static const double whole[] = {2, 0.5, 0, -1, 1.5, 0, 0.3, 1, 0, 0, 0, 1};
    alphacalc_estimate alone = index_of(problem_with_table(block, 4, 2, "b=2 eta=0.7"));
    alphacalc_estimate beside = index_of(problem_with_table(whole, 4, 3, "b=2 eta=0.7 seed=2"));
    assert_covers(beside, alone.value, alone.error);
}

TEST(particles_with_momentum_agree_with_the_transfer_operator)
{
    static const char *const settings[] = {
        "d=20 b=4 eta=0.0339 momentum=0.9",
        "d=1000 b=64 eta=0.06 momentum=0.5",
        "d=5 b=8 eta=0.2 momentum=0.6 nesterov=1 weight-decay=0.05",
        "d=3 b=4 steps=0.1,0.25 momenta=0.7,0.5 loss=mse",
    };
    for (size_t i = 0; i < LENGTH(settings); i++) {
        alphacalc_estimate sampled = alpha_of("%s method=mc tol=0.03", settings[i]);
        assert_covers(sampled, alpha_of("%s", settings[i]).value, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orthogonal_lines_have_the_least_of_their_indices_exactly),
        cmocka_unit_test(a_harmless_line_beside_a_block_changes_nothing),
        cmocka_unit_test(particles_with_momentum_agree_with_the_transfer_operator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
