/* The search by signs, on functions with normal noise and a known zero. */
#include "solve/signs.h"

#include "support/check.h"

#include <gsl/gsl_randist.h>

/* The 99.5% quantile of the normal law. */
#define QUANTILE 2.576

/* The larger of a line through the zero and a level just below 0, as a slow axis makes it. */
typedef struct {
    gsl_rng *generator;
    double zero, slope, level, noise, least_noise;
} kinked_line;

static alphacalc_status read_line(void *source, double x, probe *result)
{
    kinked_line *line = source;
    double value = line->slope * (x - line->zero);
    bool is_level = value < line->level;
    double noise = is_level ? -line->level / 10 : line->noise;
    value = fmax(value, line->level) + gsl_ran_gaussian(line->generator, noise / QUANTILE);
    *result = (probe){x, {value - noise, value + noise}, value, noise, is_level ? 0 : line->slope};
    return ALPHACALC_OK;
}

static bool refine_line(void *source, double factor)
{
    kinked_line *line = source;
    line->noise /= factor;
    return line->noise > line->least_noise;
}

static alphacalc_status seek(kinked_line *line, sign_search *search)
{
    static call_context caller;
    *search = (sign_search){read_line,
                            refine_line,
                            line,
                            &caller,
                            .tol = 0.01,
                            .scale = 1,
                            .limit = 1e9,
                            .high = {.x = INFINITY},
                            .known = {0, INFINITY},
                            .is_patient = true};
    alphacalc_status status = sign_search_probe(search, 1);
    while (status == ALPHACALC_OK && !sign_search_is_done(search)) {
        status = sign_search_step(search);
    }
    return status;
}

static kinked_line draw_line(gsl_rng *generator)
{
    double zero = log_uniform(generator, 2, 1e4);
    double slope = log_uniform(generator, 1e-6, 1);
    return (kinked_line){generator,
                         zero,
                         slope,
                         -zero * slope * log_uniform(generator, 1e-6, 1),
                         zero * slope * log_uniform(generator, 1e-3, 0.2),
                         0};
}

TEST(the_error_meets_the_tolerance_and_covers_the_zero)
{
    enum { TRIALS = 5000 };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    int misses = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        kinked_line line = draw_line(generator);
        sign_search search;
        assert_int_equal(seek(&line, &search), ALPHACALC_OK);
        alphacalc_estimate zero = sign_search_zero(&search);
        assert_true(zero.error <= 0.0101 * zero.value);
        misses += fabs(zero.value - line.zero) > zero.error;
    }
    assert_in_range(misses, 0, TRIALS / 50);
}

TEST(a_search_that_is_refused_more_effort_still_has_a_bracket)
{
    enum { TRIALS = 1000 };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 2, 0);
    int refused = 0;
    int misses = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        kinked_line line = draw_line(generator);
        line.least_noise = line.noise;
        sign_search search;
        refused += seek(&line, &search) == ALPHACALC_INACCURATE;
        interval known = sign_search_bracket(&search);
        misses += !(known.low <= line.zero && line.zero <= known.high);
    }
    assert_in_range(refused, TRIALS / 10, TRIALS);
    assert_in_range(misses, 0, TRIALS / 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_error_meets_the_tolerance_and_covers_the_zero),
        cmocka_unit_test(a_search_that_is_refused_more_effort_still_has_a_bracket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
