/* Real SGD with momentum, row by row in d dimensions, which knows nothing of the Gram matrix. */
#include "support/check.h"
#include "support/sgd.h"

#include <gsl/gsl_statistics_double.h>

enum { D = 5, B = 3, PARTICLES = 1000, BLOCKS = 20, BLOCK_STEPS = 24, MOST_STEPS = 3 };

typedef struct {
    const char *options; /* the same as what follows */
    size_t count;
    double steps[MOST_STEPS], momenta[MOST_STEPS];
    double p; /* of moving on to the next stepsize */
    bool nesterov;
    double decay, loss_scale;
} run;

typedef struct {
    double xv[2 * D];
    size_t phase;
} particle;

/* Returns the factor by which it grew, and scales it back. */
static double advance(const run *sgd, gsl_rng *generator, particle *at)
{
    double eta = sgd->steps[at->phase];
    double beta = sgd->momenta[at->phase];
    double *x = at->xv;
    double *v = x + D;
    double moved[D];
    for (size_t i = 0; i < D; i++) {
        moved[i] = x[i];
    }
    sgd_step(&(sgd_data){.d = D, .b = B, .sigma = 1}, generator, 1, moved, 1);
    for (size_t i = 0; i < D; i++) {
        double gradient = sgd->loss_scale * (x[i] - moved[i]) + sgd->decay * x[i];
        v[i] = beta * v[i] + gradient;
        x[i] -= eta * (sgd->nesterov ? gradient + beta * v[i] : v[i]);
    }
    /* Any norm gives the same rate. This one keeps the weights of the particles even. */
    double length = hypot(sgd_length(x, D), 0.3 * sgd_length(v, D));
    for (size_t i = 0; i < LENGTH(at->xv); i++) {
        at->xv[i] /= length;
    }
    at->phase = (at->phase + (gsl_rng_uniform(generator) < sgd->p)) % sgd->count;
    return length;
}

/* One step of all, and systematic resampling in proportion to growth^s. Returns log lambda(s), or
 * rho at s = 0. */
static double advance_all(const run *sgd, gsl_rng *generator, double s, particle *all)
{
    static particle moved[PARTICLES];
    double sums[PARTICLES];
    double sum = 0;
    double log_sum = 0;
    for (size_t i = 0; i < PARTICLES; i++) {
        moved[i] = all[i];
        double log_growth = log(advance(sgd, generator, &moved[i]));
        log_sum += log_growth;
        sums[i] = sum += exp(s * log_growth);
    }
    double offset = gsl_rng_uniform(generator);
    for (size_t i = 0, parent = 0; i < PARTICLES; i++) {
        while (parent + 1 < PARTICLES && sums[parent] < ((double)i + offset) * sum / PARTICLES) {
            parent++;
        }
        all[i] = moved[parent];
    }
    return s > 0 ? log(sum / PARTICLES) : log_sum / PARTICLES;
}

/* With four standard errors, from the means of blocks after two that forget the start. */
static alphacalc_estimate simulate(const run *sgd, double s)
{
    static particle all[PARTICLES];
    for (size_t i = 0; i < PARTICLES; i++) {
        all[i] = (particle){.xv = {1}};
    }
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    double means[2 + BLOCKS] = {0};
    for (size_t step = 0; step < LENGTH(means) * BLOCK_STEPS; step++) {
        means[step / BLOCK_STEPS] += advance_all(sgd, generator, s, all) / BLOCK_STEPS;
    }
    gsl_rng_free(generator);
    return (alphacalc_estimate){gsl_stats_mean(means + 2, 1, BLOCKS),
                                4 * gsl_stats_sd(means + 2, 1, BLOCKS) / sqrt(BLOCKS)};
}

TEST(rho_is_its_growth_and_the_moment_of_order_alpha_stays_level)
{
    static const run runs[] = {
        {"eta=0.2 momentum=0.8", 1, {0.2}, {0.8}, 1, false, 0, 1},
        {"steps=0.02,0.1,0.2 momenta=0.9,0.5,0.8 loss=mse",
         3,
         {0.02, 0.1, 0.2},
         {0.9, 0.5, 0.8},
         1,
         false,
         0,
         2},
        {"schedule=markov p=0.2 steps=0.15,0.4 momentum=0.7 nesterov=true weight_decay=0.2",
         2,
         {0.15, 0.4},
         {0.7, 0.7},
         0.2,
         true,
         0.2,
         1},
    };
    for (size_t i = 0; i < LENGTH(runs); i++) {
        alphacalc_problem *problem = problem_from("d=%d b=%d tol=1e-4 %s", D, B, runs[i].options);
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
        alphacalc_free(problem);
        alphacalc_estimate drift = simulate(&runs[i], 0);
        alphacalc_estimate log_rate = simulate(&runs[i], alpha.value);
        assert_covers(drift, rho.value, rho.error);
        assert_covers(log_rate, 0, 0);
        /* So a tenth more or less of rho or alpha would show. */
        assert_true(drift.error < -rho.value / 10);
        assert_true(log_rate.error < -rho.value * alpha.value / 10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rho_is_its_growth_and_the_moment_of_order_alpha_stays_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
