/* The mathematics of the known problems with momentum, against values found in other ways. */
#include "known/draw.h"
#include "support/check.h"

static double even_rate(const known_problem *known, size_t s)
{
    even_moments *moments = even_moments_new(known, s);
    double log_rate = even_moments_log_rate(moments, &known->schedule);
    even_moments_free(moments);
    return log_rate;
}

static known_problem constant(size_t d, size_t b, double eta, known_optimizer sgd)
{
    static double spectrum[] = {1, 0.5, 0.1};
    return (known_problem){.d = d,
                           .b = b,
                           .cells = spectrum,
                           .has_optimizer = true,
                           .sgd = sgd,
                           .schedule = {KNOWN_CONSTANT, 1, .steps = {eta}}};
}

/* Stepsizes with alpha = 2, from the recursion of the covariance; and with alpha = 12. */
TEST(values_computed_elsewhere)
{
    known_problem known = constant(3, 32, 1.615037874, (known_optimizer){.momenta = {0.9}});
    assert_near(even_rate(&known, 2), 0, 1e-8);
    known = constant(3, 4, 0.6441320162, (known_optimizer){{0.9}, .nesterov = true, .decay = 0.01});
    assert_near(even_rate(&known, 2), 0, 1e-8);
    known = constant(50, 16, 0.05664403599, (known_optimizer){.momenta = {0.9}});
    assert_near(gram_log_rate(&known, &known.schedule, 12), 0, 1e-8);
}

TEST(the_gram_matrix_agrees_with_every_coordinate)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < 40; i++) {
        known_problem known = {.d = i % 4 ? 2 : 3, .cells = (double[]){2, 2, 2}};
        known.has_optimizer = true;
        known.b = spread_whole(random, 1, 1000);
        known.schedule = draw_schedule(random, spread(random, 0.2, 2));
        draw_optimizer(random, &known);
        size_t s = draw_even_order(random, &known);
        /* The coordinates also have moments that no rotation keeps, but none grows faster. */
        assert_near(gram_log_rate(&known, &known.schedule, s), even_rate(&known, s), 1e-9);
    }
    gsl_rng_free(random);
}

/* PyTorch's step on z = (x, v), for d = 2 and a batch of two rows. */
static void take_step(const known_problem *known, size_t phase, size_t batch, double *z)
{
    const known_optimizer *sgd = &known->sgd;
    const double *p = known->cells + 2 * (batch / known->rows);
    const double *q = known->cells + 2 * (batch % known->rows);
    double residuals[] = {p[0] * z[0] + p[1] * z[1], q[0] * z[0] + q[1] * z[1]};
    for (size_t i = 0; i < 2; i++) {
        double g = (sgd->mse ? 2 : 1) * (residuals[0] * p[i] + residuals[1] * q[i]) / 2;
        g += sgd->decay * z[i];
        z[2 + i] = sgd->momenta[phase] * z[2 + i] + g;
        z[i] -= known->schedule.steps[phase] *
                (sgd->nesterov ? g + sgd->momenta[phase] * z[2 + i] : z[2 + i]);
    }
}

/* The mean over all batches of the step's fourth tensor power. */
static double enumerated_step(const void *context, size_t phase, double low, double high,
                              double *matrix)
{
    const known_problem *known = context;
    assert_true(low == high);
    size_t batches = known->rows * known->rows;
    for (size_t batch = 0; batch < batches; batch++) {
        double images[4][4] = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}};
        for (size_t i = 0; i < 4; i++) {
            take_step(known, phase, batch, images[i]);
        }
        for (size_t entry = 0; entry < (size_t)256 * 256; entry++) {
            double term = 1 / (double)batches;
            for (size_t shift = 0; shift < 8; shift += 2) {
                term *= images[entry >> shift & 3][entry >> (8 + shift) & 3];
            }
            matrix[entry] += term;
        }
    }
    return 0;
}

TEST(a_cycle_with_its_own_momenta_matches_every_batch_enumerated)
{
    known_problem known = {.d = 2, .b = 2, .rows = 3, .cells = (double[]){1, 0.2, -0.4, 0.9, 1, 1}};
    known.schedule = (known_schedule){KNOWN_CYCLE, 3, .steps = {0.1, 0.7, 0.3}};
    known.has_optimizer = true;
    for (int i = 0; i < 4; i++) {
        known.sgd = (known_optimizer){{0.9, 0.5, 0.8}, true, i % 2, i / 2, 0.05};
        assert_near(even_rate(&known, 4),
                    schedule_log_rate(&known.schedule, 256, enumerated_step, &known), 1e-10);
    }
}

/* The cells as they are handed over, against the axes or the Gram matrix that gave the truth. */
TEST(drawn_problems_cross_at_their_alpha)
{
    size_t crossings = 0;
    for (unsigned long seed = 0; seed < 40; seed++) {
        known_problem known = known_draw_momentum(seed);
        if (known.d <= 3 && known.schedule.law != KNOWN_LONG_CYCLE) {
            double log_rate = even_rate(&known, 2);
            assert_true(known.alpha == 2 ? fabs(log_rate) < 1e-9 : log_rate < 0);
            crossings++;
        }
        known_free(&known);
    }
    assert_true(crossings >= 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_computed_elsewhere),
        cmocka_unit_test(the_gram_matrix_agrees_with_every_coordinate),
        cmocka_unit_test(a_cycle_with_its_own_momenta_matches_every_batch_enumerated),
        cmocka_unit_test(drawn_problems_cross_at_their_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
