#include "law/settings.h"

#include <stdio.h>

static void set_matrix(alphacalc_problem *problem, gsl_rng *generator, size_t states)
{
    double matrix[16];
    for (size_t i = 0; i < states; i++) {
        double total = 0;
        for (size_t j = 0; j < states; j++) {
            total += matrix[i * states + j] = log_uniform(generator, 0.02, i == j ? 10 : 1);
        }
        for (size_t j = 0; j < states; j++) {
            matrix[i * states + j] /= total;
        }
    }
    assert_int_equal(alphacalc_set_array(problem, "transitions", matrix, states, states),
                     ALPHACALC_OK);
}

alphacalc_problem *draw_setting(unsigned long seed, double size, double alpha, char words[256])
{
    static const char *const kinds[] = {"steps=1",
                                        "schedule=cyclic steps=%.2f,1,%.2f",
                                        "schedule=iid steps=%.2f,1,%.2f",
                                        "schedule=markov p=%.2f steps=%.2f,1",
                                        "schedule=markov p=%.2f steps=%.2f,0.9,1",
                                        "steps=%.2f,1,%.2f durations=7,3,2",
                                        "schedule=uniform",
                                        "schedule=markov steps=%.2f,1,%.2f"};
    random_stream stream;
    gsl_rng *generator = random_start(&stream, seed, 0);
    size_t kind = seed % LENGTH(kinds);
    double d = floor(log_uniform(generator, 1, size));
    double b = floor(log_uniform(generator, 1, size));
    double first = log_uniform(generator, 0.05, 0.85);
    int used = snprintf(words, 256, "d=%.0f b=%.0f sigma=%.2f noise=%.2f ", d, b,
                        log_uniform(generator, 0.3, 3), log_uniform(generator, 0.3, 3));
    used += snprintf(words + used, 256 - (size_t)used, kinds[kind], first,
                     log_uniform(generator, 0.2, 0.85));
    alphacalc_problem *problem = problem_from("%s threads=1", words);
    if (kind + 1 == LENGTH(kinds)) {
        set_matrix(problem, generator, 3);
    }
    alphacalc_estimate eta;
    if (alphacalc_regime_end(problem, alpha, &eta) != ALPHACALC_OK) {
        alphacalc_free(problem);
        return NULL;
    }
    alphacalc_set_number(problem, "eta", eta.value);
    snprintf(words + used, 256 - (size_t)used, " eta=%.17g", eta.value);
    return problem;
}

void find_law(alphacalc_problem *problem, const double *distances, size_t count, found_law *result)
{
    alphacalc_estimate rho;
    *result = (found_law){.law = {.level_count = count, .levels = result->levels}};
    result->law.log_constant = result->law.onset = no_quantity;
    for (size_t i = 0; i < count; i++) {
        result->levels[i] =
            (law_level){OF_DISTANCE, distances[i], no_quantity, no_quantity, no_quantity, false};
    }
    alphacalc_problem *exact = alphacalc_copy(problem);
    alphacalc_set(exact, "samples", problem_has(problem, OPTION_SAMPLES) ? "6e5" : NULL);
    result->law.alpha = no_quantity.at;
    if (!problem_model(exact)->dimension) {
        result->status = alphacalc_solve(exact, &result->law.alpha, &rho);
    }
    alphacalc_free(exact);
    assert_int_equal(alphacalc_validate(problem), ALPHACALC_OK);
    result->status =
        result->status == ALPHACALC_OK ? law_find(problem, &result->law) : result->status;
}

/* Returns whether it misses. */
static bool count_result(coverage *tally, result_kind kind, quantity sampled, quantity solved)
{
    if (!quantity_has_value(solved) ||
        !(isfinite(sampled.known.low) || isfinite(sampled.known.high))) {
        return false;
    }
    bool misses = sampled.known.low > solved.known.high || sampled.known.high < solved.known.low;
    (quantity_has_value(sampled) ? tally->values : tally->bounds)[kind]++;
    tally->misses[kind] += misses;
    return misses;
}

bool compare_sampled(unsigned long seed, double samples, coverage *tally)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, seed, 1);
    char words[256];
    alphacalc_problem *problem = draw_setting(seed, 60, log_uniform(generator, 0.5, 12), words);
    if (!problem) {
        return false;
    }
    found_law solved;
    found_law sampled;
    alphacalc_set(problem, "tol", "1e-4");
    find_law(problem, NULL, 0, &solved);
    double common = solved.law.quantiles[OF_DISTANCE][1].at.value;
    double rare = solved.law.quantiles[OF_DISTANCE][3].at.value;
    double levels[] = {common * pow(rare / common, 1.2 * gsl_rng_uniform(generator) - 0.2),
                       rare * pow(rare / common, 1.5 * gsl_rng_uniform(generator))};
    alphacalc_set_number(problem, "iterations", floor(log_uniform(generator, 10, 1e6)));
    alphacalc_set_number(problem, "start", seed % 3 ? 0 : common * gsl_rng_uniform(generator));
    find_law(problem, levels, LENGTH(levels), &solved);
    alphacalc_set(problem, "tol", NULL);
    alphacalc_set(problem, "method", "mc");
    alphacalc_set_number(problem, "samples", samples);
    alphacalc_set_number(problem, "seed", (double)seed);
    find_law(problem, levels, LENGTH(levels), &sampled);
    alphacalc_free(problem);
    if (solved.status != ALPHACALC_OK || !sampled.law.is_sampled) {
        return false;
    }
    bool misses =
        count_result(tally, OF_CONSTANT, sampled.law.log_constant, solved.law.log_constant);
    misses |= count_result(tally, OF_ONSET, sampled.law.onset, solved.law.onset);
    for (size_t i = 0; i < (size_t)OBSERVABLES * QUANTILES; i++) {
        misses |= count_result(tally, OF_QUANTILE, sampled.law.quantiles[i % 2][i / 2],
                               solved.law.quantiles[i % 2][i / 2]);
    }
    for (size_t i = 0; i < LENGTH(levels); i++) {
        const law_level *own = &sampled.levels[i];
        bool is_off =
            count_result(tally, OF_PROBABILITY, own->probability, solved.levels[i].probability);
        is_off |= count_result(tally, OF_WAIT, own->wait, solved.levels[i].wait);
        is_off |= count_result(tally, OF_RISK, own->risk, solved.levels[i].risk);
        tally->extrapolated += own->is_extrapolated;
        tally->extrapolated_misses += own->is_extrapolated && is_off;
        misses |= is_off;
    }
    return misses;
}
