/* Enclosures on seeded random settings, against MPFR, exact arithmetic and the tuned kernel.
 *
 * Usage: test_questions_certificate [SETTINGS [SEED]] */
#include "support/check.h"

#include "precise/decimal.h"
#include "questions/certificate.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static long settings = 8;
static uint64_t seed = 1;

typedef struct {
    long faults, compared, signs, unstable;
} totals;

static bool chance(gsl_rng *generator, double probability)
{
    return gsl_rng_uniform(generator) < probability;
}

static void put_schedule(FILE *text, gsl_rng *generator, double eta)
{
    static const char *const kinds[] = {"cyclic", "iid", "cosine", "markov"};
    size_t kind = gsl_rng_uniform_int(generator, LENGTH(kinds) + 3);
    if (kind == LENGTH(kinds)) {
        fprintf(text, " eta=%.6g", eta);
    } else if (kind > LENGTH(kinds)) {
        double stay = (double)gsl_rng_uniform_int(generator, 10) / 10;
        fprintf(text, " steps=%.4g,%.4g,%.4g", eta, 1.3 * eta,
                chance(generator, 0.3) ? 0 : eta / 3);
        if (kind == LENGTH(kinds) + 1) {
            fprintf(text, " weights=1,%.3g,2", log_uniform(generator, 1e-3, 10));
        } else {
            fprintf(text, " transitions=%g,%g,0,0,0.25,0.75,0.5,0.5,0", stay, 1 - stay);
        }
    } else {
        fprintf(text, " schedule=%s eta=%.6g range=%.3g levels=%lu", kinds[kind], eta,
                eta * log_uniform(generator, 0.02, 0.99), 2 + gsl_rng_uniform_int(generator, 3));
        if (kind == LENGTH(kinds) - 1) {
            fprintf(text, " p=%.3g", log_uniform(generator, 0.01, 1));
        }
    }
}

/* A fifth have weight decay, which MPFR does not take. */
static char *random_setting(gsl_rng *generator, bool *has_decay)
{
    double d = floor(log_uniform(generator, 1, chance(generator, 0.6) ? 8 : 1e5));
    double b = floor(log_uniform(generator, 1, chance(generator, 0.6) ? 8 : 1e4));
    double sigma = chance(generator, 0.8) ? 1 : log_uniform(generator, 0.1, 10);
    double eta = 2 * b / (d + b + 1) * log_uniform(generator, 0.3, d < 5 ? 3 : 1.1) / square(sigma);
    char *options = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&options, &size);
    fprintf(text, "d=%.0f b=%.0f sigma=%.6g", d, b, sigma);
    if ((*has_decay = chance(generator, 0.2))) {
        bool is_mse = chance(generator, 0.5);
        fprintf(text, " weight_decay=%.3g loss=%s", log_uniform(generator, 1e-3, 1) / eta,
                is_mse ? "mse" : "half_mse");
        eta /= 1 + is_mse;
    }
    put_schedule(text, generator, eta);
    fclose(text);
    return options;
}

static interval enclosed(alphacalc_problem *problem, double s, long bits)
{
    const setting *run = NULL;
    interval found = {NAN, NAN};
    if (setting_of(problem, &run) == ALPHACALC_OK) {
        run->model->enclose(run, s, bits, &found);
    }
    return found;
}

/* The truth is good to its last place as a double. */
static const char *fault_of(interval found, double truth, double error, long bits)
{
    error += ROUNDOFF * fabs(truth);
    if (!(found.low <= truth + error && truth - error <= found.high)) {
        return "the enclosure misses";
    }
    return found.high - found.low <= ldexp(64, (int)-bits) + 4 * error ? NULL : "it is too wide";
}

static const char *fault_of_value(alphacalc_problem *problem, double s, long bits, bool has_decay)
{
    enum { DIGITS = 20, SIZE = DIGITS + DECIMAL_SLACK };
    char texts[3][SIZE];
    char order[DECIMAL_SIZE];
    alphacalc_estimate truth = {NAN, 0};
    alphacalc_estimate alpha;
    if (has_decay) {
        s > 0 ? alphacalc_rate(problem, s, &truth, NULL) : alphacalc_solve(problem, &alpha, &truth);
    } else if ((s > 0 ? alphacalc_rate_digits(problem, decimal_format(s, order), DIGITS, texts[0],
                                              texts[1], texts[2], SIZE)
                      : alphacalc_solve_digits(problem, DIGITS, texts[0], texts[1], SIZE)) >=
               ALPHACALC_OK) {
        truth.value = strtod(texts[1], NULL);
    }
    return isnan(truth.value)
               ? "there is no value to compare with"
               : fault_of(enclosed(problem, s, bits), truth.value, truth.error, bits);
}

static const char *fault_of_signs(alphacalc_problem *problem, alphacalc_estimate alpha)
{
    for (int side = -1; side <= 1; side += 2) {
        double s = nextafter(alpha.value + side * alpha.error, side * (double)INFINITY);
        interval found;
        if (s > 0 && (certificate_signs(&problem, 1, s, &found) != ALPHACALC_OK ||
                      !(side < 0 ? found.high < 0 : found.low > 0))) {
            return "the signs at the ends of alpha's error are not proved";
        }
    }
    return NULL;
}

static const char *fault_of_even_order(alphacalc_problem *problem, int s)
{
    int sign = 0;
    if (alphacalc_prove(problem, s, &sign) != ALPHACALC_OK) {
        return NULL;
    }
    interval found = enclosed(problem, s, 16);
    return (sign <= 0 && found.low > 0) || (sign >= 0 && found.high < 0)
               ? "the enclosure contradicts the exact sign"
               : NULL;
}

static const char *fault_of_setting(alphacalc_problem *problem, gsl_rng *generator, bool has_decay,
                                    totals *sum)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
    int even = 2 + 2 * (int)gsl_rng_uniform_int(generator, 10);
    double s = chance(generator, 0.2)   ? 0
               : chance(generator, 0.3) ? even
                                        : log_uniform(generator, 0.01, 100);
    long bits = 10 + (long)gsl_rng_uniform_int(generator, s > 0 ? 31 : 12);
    const char *fault = fault_of_value(problem, s, bits, has_decay);
    fault = fault ? fault : fault_of_even_order(problem, even);
    sum->compared++;
    if (!fault && status == ALPHACALC_OK) {
        fault = fault_of_signs(problem, alpha);
        sum->signs++;
    } else if (!fault && status == ALPHACALC_UNSTABLE) {
        proved_index proved;
        bool is_proved = certificate_index(problem, &proved) == ALPHACALC_OK && proved.rho.low > 0;
        fault = is_proved ? fault_of(proved.rho, rho.value, rho.error, 0) : "rho > 0 is not proved";
        sum->unstable++;
    }
    if (fault) {
        fprintf(stderr, "# at s = %.17g and %ld bits, with alpha = %g:\n", s, bits, alpha.value);
    }
    return fault;
}

TEST(enclosures_hold_the_truth_and_prove_the_kernels_alpha)
{
    totals all = {0};
#pragma omp parallel for schedule(dynamic)
    for (long i = 0; i < settings; i++) {
        random_stream stream;
        gsl_rng *generator = random_start(&stream, seed, (uint64_t)i);
        bool has_decay = false;
        char *options = random_setting(generator, &has_decay);
        alphacalc_problem *problem = problem_from("%s threads=1", options);
        totals part = {0};
        const char *fault = fault_of_setting(problem, generator, has_decay, &part);
#pragma omp critical
        {
            if (fault) {
                fprintf(stderr, "# %s: %s\n", fault, options);
            }
            all = (totals){all.faults + (fault != NULL), all.compared + part.compared,
                           all.signs + part.signs, all.unstable + part.unstable};
        }
        alphacalc_free(problem);
        free(options);
    }
    printf("# %ld values compared, %ld pairs of signs and %ld signs of rho proved; %ld faults\n",
           all.compared, all.signs, all.unstable, all.faults);
    assert_int_equal(all.faults, 0);
    assert_true(all.signs > settings / 2);
}

/* At d = b = 1, h(2) = 1 - 2 eta + 3 eta^2 and h(4) = 1 - 4 eta + 18 eta^2 - 60 eta^3 + 105 eta^4.
 */
TEST(closed_forms_are_enclosed)
{
    alphacalc_problem *problem = problem_from("d=1 b=1 eta=0.5");
    assert_null(fault_of(enclosed(problem, 2, 45), log(0.75), 0, 45));
    assert_null(fault_of(enclosed(problem, 4, 45), log(2.5625), 0, 45));
    alphacalc_free(problem);
    /* Decay takes all of x, and leaves eta a^2. */
    problem = problem_from("d=1 b=1 eta=0.5 weight_decay=2");
    assert_null(fault_of(enclosed(problem, 2, 45), log(0.75), 0, 45));
    alphacalc_free(problem);
}

TEST(rho_of_a_sticky_chain_is_as_narrow)
{
    alphacalc_problem *problem = problem_from("d=1 b=200 schedule=markov eta=0.6 range=0.3 p=1e-3");
    assert_null(fault_of_value(problem, 0, 16, false));
    alphacalc_free(problem);
}

/* 2/3 is where lambda(2) = 1, and these two decimals round to the same double. */
TEST(the_typed_decimal_is_what_is_enclosed)
{
    alphacalc_problem *below = problem_from("d=1 b=1 eta=0.66666666666666666666");
    alphacalc_problem *above = problem_from("d=1 b=1 eta=0.66666666666666666667");
    assert_true(enclosed(below, 2, 80).high < 0);
    assert_true(enclosed(above, 2, 80).low > 0);
    alphacalc_free(below);
    alphacalc_free(above);
}

TEST(the_order_is_short_and_between)
{
    assert_near(certificate_order(2.72, 3.41), 3, 0);
    assert_near(certificate_order(1.105933, 1.107812), 1.107, 0);
    assert_true(isnan(certificate_order(1, 1)) && isnan(certificate_order(2, 1)));
    assert_true(isnan(certificate_order(1, 1 + DBL_EPSILON)));
}

int main(int argc, char **argv)
{
    settings = argc > 1 ? strtol(argv[1], NULL, 10) : settings;
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enclosures_hold_the_truth_and_prove_the_kernels_alpha),
        cmocka_unit_test(closed_forms_are_enclosed),
        cmocka_unit_test(rho_of_a_sticky_chain_is_as_narrow),
        cmocka_unit_test(the_typed_decimal_is_what_is_enclosed),
        cmocka_unit_test(the_order_is_short_and_between),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
