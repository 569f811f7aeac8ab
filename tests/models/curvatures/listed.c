/* --curvatures against brute force and identities, and its sampler against its lists. */
#include "support/check.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>

enum { MOST_KINDS = 1000 };

typedef struct {
    double curvatures[MOST_KINDS];
    size_t count;
} list;

static void give(alphacalc_problem *problem, const char *name, const list *values)
{
    assert_int_equal(alphacalc_set_array(problem, name, values->curvatures, values->count, 1),
                     ALPHACALC_OK);
}

/* Whole numbers repeat, lie on a lattice, and include 0. */
static list random_list(gsl_rng *generator, size_t most, bool is_whole)
{
    list made = {.count = 2 + gsl_rng_uniform_int(generator, most - 1)};
    for (size_t i = 0; i < made.count; i++) {
        double curvature = gsl_ran_flat(generator, i == 0 ? 3 : -2, 5);
        made.curvatures[i] = is_whole ? round(curvature) : curvature;
    }
    return made;
}

static long double power(long double factor, long double s)
{
    return s > 0 ? powl(fabsl(factor), s) : logl(fabsl(factor));
}

/* An antiderivative of that. */
static long double integral(long double factor, long double s)
{
    return s > 0 ? factor * power(factor, s) / (s + 1) : factor * (power(factor, 0) - 1);
}

/* h(s), or rho at s = 0, over every ordered batch and a stepsize uniform on eta -+ range. */
static long double brute_force(const list *values, size_t b, double eta, double range, double s)
{
    size_t batches = (size_t)round(pow((double)values->count, (double)b));
    long double sum = 0;
    for (size_t batch = 0; batch < batches; batch++) {
        long double mean = 0;
        for (size_t i = 0, rest = batch; i < b; i++, rest /= values->count) {
            mean += values->curvatures[rest % values->count];
        }
        mean /= (long double)b;
        long double factor = 1 - eta * mean;
        long double swing = range * mean;
        sum += swing == 0
                   ? power(factor, s)
                   : (integral(factor + swing, s) - integral(factor - swing, s)) / (2 * swing);
    }
    return sum / (long double)batches;
}

TEST(the_reference_value)
{
    alphacalc_estimate alpha = alpha_of("curvatures=-1,1,4 b=2 eta=0.3");
    assert_near(alpha.value, 7.363687443, 5e-10);
    assert_true(alpha.error < 1e-10);
}

TEST(random_lists_agree_with_brute_force)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    int roots = 0;
    for (int trial = 0; trial < 300; trial++) {
        list values = random_list(generator, 5, trial % 2);
        size_t b = 1 + gsl_rng_uniform_int(generator, 5);
        double eta = log_uniform(generator, 0.05, 1.2);
        double range = trial % 3 ? 0 : eta * gsl_ran_flat(generator, 0.1, 1);
        double s = log_uniform(generator, 0.05, 50);
        alphacalc_problem *problem =
            problem_from("schedule=uniform b=%zu eta=%.17g range=%.17g", b, eta, range);
        give(problem, "curvatures", &values);
        alphacalc_estimate found[3];
        assert_int_equal(alphacalc_rate(problem, s, &found[2], NULL), ALPHACALC_OK);
        assert_covers(found[2], (double)logl(brute_force(&values, b, eta, range, s)), 1e-15);
        alphacalc_status status = alphacalc_solve(problem, &found[0], &found[1]);
        double rho = (double)brute_force(&values, b, eta, range, 0);
        assert_covers(found[1], rho, 1e-15);
        assert_int_equal(status == ALPHACALC_UNSTABLE, rho > 0);
        if (status == ALPHACALC_OK) {
            alphacalc_estimate alpha = found[0];
            assert_true(alpha.error <= 1e-10 * larger(alpha.value, 1));
            assert_true(brute_force(&values, b, eta, range, alpha.value - alpha.error) < 1);
            assert_true(brute_force(&values, b, eta, range, alpha.value + alpha.error) > 1);
            roots++;
        }
        alphacalc_free(problem);
    }
    assert_true(roots > 150);
}

static const char *const schedules[] = {"schedule=constant",
                                        "schedule=cyclic levels=4",
                                        "schedule=cosine levels=5",
                                        "schedule=iid weight-decay=0.2",
                                        "schedule=uniform",
                                        "schedule=markov p=0.2",
                                        "schedule=markov p=0.7 levels=4"};

TEST(a_table_of_one_column_has_the_curvatures_of_its_squares)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 2, 0);
    for (size_t trial = 0; trial < 10 * LENGTH(schedules); trial++) {
        list column = random_list(generator, 6, trial % 2);
        list squares = column;
        for (size_t i = 0; i < column.count; i++) {
            squares.curvatures[i] *= column.curvatures[i];
        }
        alphacalc_status status[2];
        alphacalc_estimate found[2][3];
        for (int i = 0; i < 2; i++) {
            alphacalc_problem *problem =
                problem_from("%s b=%zu", schedules[trial % LENGTH(schedules)], 1 + trial % 6);
            give(problem, i ? "data" : "curvatures", i ? &column : &squares);
            status[i] = alphacalc_solve(problem, &found[i][0], &found[i][1]);
            assert_int_equal(alphacalc_regime_end(problem, 2, &found[i][2]), ALPHACALC_OK);
            alphacalc_free(problem);
        }
        assert_true(status[0] >= ALPHACALC_OK && status[0] == status[1]);
        for (int i = status[0] == ALPHACALC_OK ? 0 : 1; i < 3; i++) {
            assert_covers(found[0][i], found[1][i].value, found[1][i].error);
        }
    }
}

/* A shift by pi takes the list off its lattice, and so from one way of listing to the other. */
TEST(decay_shifts_the_curvatures_and_a_stepsize_scales_them)
{
    for (int b = 1; b <= 1000; b *= 10) {
        alphacalc_estimate alpha =
            alpha_of("curvatures=-4,-1,-1,3 weight-decay=%.17g b=%d eta=0.4", M_PI, b);
        alphacalc_estimate shifted =
            alpha_of("curvatures=%.17g,%.17g,%.17g,%.17g b=%d eta=0.04", 10 * (M_PI + 3),
                     10 * (M_PI - 1), 10 * (M_PI - 4), 10 * (M_PI - 1), b);
        assert_covers(alpha, shifted.value, shifted.error);
        assert_true(larger(alpha.error, shifted.error) < 1e-10 * alpha.value);
    }
}

static alphacalc_status status_of(const char *options, alphacalc_estimate *rho)
{
    alphacalc_problem *problem = problem_from("%s", options);
    alphacalc_estimate alpha;
    alphacalc_status status = alphacalc_solve(problem, &alpha, rho);
    alphacalc_free(problem);
    return status;
}

TEST(the_edges_have_their_status)
{
    static const struct {
        const char *options;
        alphacalc_status status;
    } cases[] = {
        {"curvatures=0,1,20 b=3 eta=0.1", ALPHACALC_LIGHT},
        {"curvatures=0.1,1,19.1234567,3.3 b=1e6 eta=0.1", ALPHACALC_LIGHT},
        {"curvatures=2 b=1e9", ALPHACALC_LIGHT},
        {"curvatures=-1,2 b=2 eta=0.5 weight-decay=1", ALPHACALC_LIGHT},
        {"curvatures=1,2 b=1 steps=0.55,1.2", ALPHACALC_LIGHT},
        {"curvatures=1,2 b=1 steps=0.55,1.2 schedule=iid", ALPHACALC_OK},
        {"curvatures=-1e-3,1 b=1 eta=0.1", ALPHACALC_OK},
        {"curvatures=-1,2 b=1 eta=1e-16", ALPHACALC_ABOVE_LIMIT},
        {"curvatures=-2,1 b=4 eta=0.01", ALPHACALC_UNSTABLE},
        {"curvatures=-1 b=4 eta=0.01", ALPHACALC_UNSTABLE},
        {"curvatures=0,2 b=1 eta=1", ALPHACALC_BORDERLINE},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        alphacalc_estimate rho;
        assert_int_equal(status_of(cases[i].options, &rho), cases[i].status);
    }
}

TEST(closed_forms_hold_without_a_mean_and_with_a_factor_of_zero)
{
    /* While no factor is negative, h(1) = 1 - eta mean. */
    for (size_t i = 0; i < LENGTH(schedules); i++) {
        double decay = i == 3 ? 0.2 : 0;
        assert_covers(alpha_of("curvatures=%g,%g,%g b=3 eta=1 %s", -0.1 - decay, -0.2 - decay,
                               0.3 - decay, schedules[i]),
                      1, 0);
    }
    /* h(s) = 2^s / 3, as 0.1 times 10 is 1 as typed. */
    alphacalc_estimate rho;
    assert_covers(alpha_of("curvatures=10,10,-10 b=1 eta=0.1"), log2(3), 0);
    assert_int_equal(status_of("curvatures=10,10,-10 b=1 eta=0.1", &rho), ALPHACALC_OK);
    assert_true(rho.value == -INFINITY);
    /* Every loop of this ring passes its middle stepsize. */
    alphacalc_problem *ring =
        problem_from("curvatures=2 b=1 eta=0.5 schedule=markov levels=3 p=0.4");
    alphacalc_estimate log_rate;
    assert_int_equal(alphacalc_rate(ring, 3, &log_rate, NULL), ALPHACALC_OK);
    assert_true(log_rate.value == -INFINITY);
    alphacalc_free(ring);
}

/* Every third list has rare outliers of several sizes, which a plain sample would miss. */
TEST(sampled_answers_cover_the_listed_ones)
{
    enum { TRIALS = 150 };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 3, 0);
    int compared = 0;
    int misses = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        list values = random_list(generator, 6, trial % 3);
        double b = floor(log_uniform(generator, 1, trial % 3 ? 300 : 8));
        for (; trial % 3 == 0 && values.count < MOST_KINDS; values.count++) {
            values.curvatures[values.count] = trial % 2 ? 0.01 : 0.3;
        }
        alphacalc_problem *problem =
            problem_from("%s b=%g eta=%g", schedules[trial % LENGTH(schedules)], b,
                         log_uniform(generator, 0.01, 2));
        give(problem, "curvatures", &values);
        double s = log_uniform(generator, 0.1, 100);
        alphacalc_estimate found[2][3];
        alphacalc_status status[2];
        for (int i = 0; i < 2; i++) {
            alphacalc_set(problem, "method", i ? "mc" : "quad");
            alphacalc_set(problem, "tol", i ? "0.03" : NULL);
            status[i] = alphacalc_solve(problem, &found[i][0], &found[i][1]);
            assert_int_equal(alphacalc_rate(problem, s, &found[i][2], NULL), ALPHACALC_OK);
        }
        assert_int_equal(status[0], status[1]);
        for (int i = status[0] == ALPHACALC_OK ? 0 : 1; i < 3; i++) {
            alphacalc_estimate truth = found[0][i];
            assert_covers(found[1][i], truth.value, found[1][i].error + truth.error);
            misses += !is_near(found[1][i].value, truth.value, found[1][i].error + truth.error);
            compared++;
        }
        alphacalc_free(problem);
    }
    printf("# %d of %d sampled results miss\n", misses, compared);
    assert_true(compared > 2.5 * TRIALS && misses <= 0.02 * compared);
}

/* GSL's own binomial variates would make it 5% too large. */
TEST(the_largest_batch_has_the_right_scatter)
{
    alphacalc_problem *problem = problem_from("curvatures=-1,1 b=1e9 eta=1 samples=2e5");
    alphacalc_estimate log_rate;
    assert_int_equal(alphacalc_rate(problem, 4, &log_rate, NULL), ALPHACALC_OK);
    assert_covers(log_rate, 6e-9, 1e-16);
    assert_true(log_rate.error < 1e-10);
    alphacalc_free(problem);
}

/* Its chain has panels, which must find the kinks at eta = 1 / curvature by themselves. */
TEST(a_walk_rises_to_the_uniform_schedule)
{
    for (int i = 0; i < 3; i++) {
        double eta = 0.3 + 0.225 * i;
        alphacalc_estimate uniform = alpha_of("curvatures=-1,1,4 b=2 eta=%g schedule=uniform", eta);
        static const char walk[] = "curvatures=-1,1,4 b=2 schedule=walk";
        alphacalc_estimate far = alpha_of("%s eta=%g stride=100", walk, eta);
        alphacalc_estimate near = alpha_of("%s eta=%g stride=0.05", walk, eta);
        alphacalc_estimate sampled = alpha_of("%s eta=%g stride=0.05 method=mc", walk, eta);
        assert_covers(far, uniform.value, uniform.error);
        assert_true(near.value < 0.99 * uniform.value);
        assert_covers(sampled, near.value, near.error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_value),
        cmocka_unit_test(random_lists_agree_with_brute_force),
        cmocka_unit_test(a_table_of_one_column_has_the_curvatures_of_its_squares),
        cmocka_unit_test(decay_shifts_the_curvatures_and_a_stepsize_scales_them),
        cmocka_unit_test(the_edges_have_their_status),
        cmocka_unit_test(closed_forms_hold_without_a_mean_and_with_a_factor_of_zero),
        cmocka_unit_test(sampled_answers_cover_the_listed_ones),
        cmocka_unit_test(a_walk_rises_to_the_uniform_schedule),
        cmocka_unit_test(the_largest_batch_has_the_right_scatter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
