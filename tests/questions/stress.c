/* Seeded random settings over the whole stated range, for every schedule.
 *
 * Usage: test_questions_stress [SETTINGS [EVERY [SEED]]] compares every EVERY-th answer with MPFR.
 */
#include "support/check.h"

#include <inttypes.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long settings = 1500;
static long every = 25;
static uint64_t seed = 1;

typedef struct {
    long outcomes[ALPHACALC_NONE];
    long faults, proofs, compared, uncompared;
    double least_alpha, greatest_alpha, worst_share, longest;
} totals;

static bool chance(gsl_rng *generator, double probability)
{
    return gsl_rng_uniform(generator) < probability;
}

static double whole_up_to(gsl_rng *generator, double limit)
{
    double top = chance(generator, 0.4) ? 12 : chance(generator, 0.6) ? 1000 : limit;
    return chance(generator, 0.01) ? limit : floor(log_uniform(generator, 1, top));
}

/* Ordinary, small, at the edge of stability, at the kink or wild; times sigma^2. */
static double random_step(gsl_rng *generator, double d, double b)
{
    double variance_end = 2 * b / (d + b + 1);
    switch (gsl_rng_uniform_int(generator, 8)) {
    case 0:
        return variance_end * log_uniform(generator, 1e-10, 1);
    case 1:
        return variance_end * (1 - log_uniform(generator, 1e-10, 0.5));
    case 2:
        return chance(generator, 0.5) ? 1 + (gsl_rng_uniform(generator) - 0.5) / sqrt(b)
                                      : log_uniform(generator, 1e-12, 1e8);
    case 3:
        return variance_end * log_uniform(generator, 0.01, 1);
    default:
        return variance_end * log_uniform(generator, 0.3, d < 5 ? 3 : 1.3);
    }
}

static void put_list(FILE *text, gsl_rng *generator, const char *name, size_t count, double low,
                     double high)
{
    fprintf(text, " %s=%.6g", name, high);
    for (size_t i = 1; i < count; i++) {
        fprintf(text, ",%.6g", chance(generator, 0.05) ? 0 : log_uniform(generator, low, high));
    }
}

/* A cycle through the states, and other moves at random; in thousandths, so that rows sum to 1. */
static void put_transitions(FILE *text, gsl_rng *generator, size_t states)
{
    for (size_t i = 0; i < states; i++) {
        int row[8] = {0};
        row[(i + 1) % states] = (int)log_uniform(generator, 1, 1000.9);
        for (int left = 1000 - row[(i + 1) % states]; left > 0;) {
            int part = chance(generator, 0.5) ? left : (left + 1) / 2;
            row[gsl_rng_uniform_int(generator, states)] += part;
            left -= part;
        }
        for (size_t j = 0; j < states; j++) {
            fprintf(text, "%s%g", i + j ? "," : " transitions=", row[j] / 1000.0);
        }
    }
}

static void put_schedule(FILE *text, gsl_rng *generator, double eta)
{
    static const char *const kinds[] = {"constant", "uniform", "cyclic", "iid", "cosine", "markov"};
    size_t kind = gsl_rng_uniform_int(generator, LENGTH(kinds) + 5);
    size_t levels = chance(generator, 0.5) ? 2 : (size_t)log_uniform(generator, 3, 40);
    levels = chance(generator, 0.003) ? 1000 : levels;
    if (kind >= LENGTH(kinds) + 2) {
        size_t count = kind == LENGTH(kinds) + 4 ? 2 + levels % 7 : levels + 1;
        put_list(text, generator, "steps", count, eta * log_uniform(generator, 0.01, 1), 1.3 * eta);
        if (kind == LENGTH(kinds) + 3) {
            put_list(text, generator, "weights", count, 1e-4, 1);
        } else if (kind == LENGTH(kinds) + 4) {
            put_transitions(text, generator, count);
        }
        return;
    }
    const char *name = kinds[kind < LENGTH(kinds) ? kind : LENGTH(kinds) - 1];
    fprintf(text, " schedule=%s eta=%.15g", name, eta);
    if (kind > 0) {
        double share = chance(generator, 0.05)
                           ? 1
                           : log_uniform(generator, chance(generator, 0.7) ? 0.05 : 1e-9, 1);
        fprintf(text, " range=%.15g", eta * share);
    }
    if (kind > 1) {
        fprintf(text, " levels=%zu", levels);
    }
    if (kind >= LENGTH(kinds) - 1) {
        double edge = log_uniform(generator, 1e-9, 1);
        double p = chance(generator, 0.6)   ? gsl_rng_uniform_pos(generator)
                   : chance(generator, 0.5) ? edge
                                            : 1 - edge / 2;
        fprintf(text, " p=%.12g", chance(generator, 0.03) ? 1 : p);
    }
}

static char *random_setting(long index)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, seed, (uint64_t)index);
    double d = whole_up_to(generator, 1e12);
    double b = whole_up_to(generator, 1e9);
    double sigma = chance(generator, 0.8) ? 1 : log_uniform(generator, 1e-3, 1e3);
    char *options = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&options, &size);
    fprintf(text, "d=%.0f b=%.0f sigma=%.15g", d, b, sigma);
    put_schedule(text, generator, random_step(generator, d, b) / square(sigma));
    fclose(text);
    return options;
}

/* The exact sign of lambda(s) - 1 at the even orders around alpha must put them on their sides. */
static const char *fault_by_proof(alphacalc_problem *problem, alphacalc_status status,
                                  alphacalc_estimate alpha, totals *sum)
{
    if (status != ALPHACALC_OK) {
        alpha = (alphacalc_estimate){status == ALPHACALC_ABOVE_LIMIT ? 1e9 : 0, 0};
    }
    int above = 2 * (int)smaller(floor(alpha.value / 2), 12) + 2;
    for (int s = above > 2 ? above - 2 : above; s <= above; s += 2) {
        int sign = 0;
        if (fabs(alpha.value - s) > alpha.error &&
            alphacalc_prove(problem, s, &sign) == ALPHACALC_OK) {
            sum->proofs++;
            if (sign != (s > alpha.value ? 1 : -1)) {
                return "an even moment is on the other side";
            }
        }
    }
    return NULL;
}

static const char *fault_by_digits(alphacalc_problem *problem, alphacalc_status status,
                                   const alphacalc_estimate found[2], totals *sum)
{
    char digits[2][64];
    alphacalc_status exact = alphacalc_solve_digits(problem, 19, digits[0], digits[1], 64);
    /* Only an alpha below its range puts one of these settings past the limits of --digits. */
    if (exact == ALPHACALC_BAD_INPUT && status == ALPHACALC_OK && found[0].value < 1e-99) {
        sum->uncompared++;
        return NULL;
    }
    if (exact < ALPHACALC_OK) {
        return alphacalc_message(problem);
    }
    sum->compared++;
    for (int i = status == ALPHACALC_OK ? 0 : 1; i < 2; i++) {
        double share = (double)fabsl(strtold(digits[i], NULL) - found[i].value) / found[i].error;
        /* An alpha that is only bounded can be anywhere below its bound. */
        sum->worst_share = larger(sum->worst_share, i == 0 && found[0].value < 1e-99 ? 0 : share);
        if (!(share <= 1)) {
            return i ? "the error of rho misses MPFR" : "the error of alpha misses MPFR";
        }
    }
    return exact == status || status == ALPHACALC_BORDERLINE ? NULL : "MPFR gives another status";
}

static const char *fault_of(alphacalc_problem *problem, long index, totals *sum)
{
    alphacalc_estimate found[2];
    double start = omp_get_wtime();
    alphacalc_status status = alphacalc_solve(problem, &found[0], &found[1]);
    sum->longest = larger(sum->longest, omp_get_wtime() - start);
    if (status < ALPHACALC_OK) {
        return alphacalc_message(problem);
    }
    sum->outcomes[status]++;
    if (!isfinite(found[1].value + found[1].error) ||
        (status == ALPHACALC_OK && !(found[0].value > 0 && isfinite(found[0].error)))) {
        return "a result is not a number";
    }
    if (status == ALPHACALC_OK) {
        sum->least_alpha = smaller(sum->least_alpha, found[0].value);
        sum->greatest_alpha = larger(sum->greatest_alpha, found[0].value);
    }
    const char *fault =
        status == ALPHACALC_BORDERLINE ? NULL : fault_by_proof(problem, status, found[0], sum);
    return fault || index % every ? fault : fault_by_digits(problem, status, found, sum);
}

static void merge(totals *all, const totals *part)
{
    for (int i = 0; i < ALPHACALC_NONE; i++) {
        all->outcomes[i] += part->outcomes[i];
    }
    all->faults += part->faults;
    all->proofs += part->proofs;
    all->compared += part->compared;
    all->uncompared += part->uncompared;
    all->least_alpha = smaller(all->least_alpha, part->least_alpha);
    all->greatest_alpha = larger(all->greatest_alpha, part->greatest_alpha);
    all->worst_share = larger(all->worst_share, part->worst_share);
    all->longest = larger(all->longest, part->longest);
}

TEST(every_setting_gets_an_answer_that_exact_arithmetic_confirms)
{
    totals all = {.least_alpha = INFINITY};
#pragma omp parallel for schedule(dynamic)
    for (long index = 0; index < settings; index++) {
        totals part = {.least_alpha = INFINITY};
        char *options = random_setting(index);
        alphacalc_problem *problem = problem_from("%s", options);
        const char *fault = fault_of(problem, index, &part);
        if (fault) {
            fprintf(stderr, "# %s: %.600s\n", fault, options);
            part.faults++;
        }
        alphacalc_free(problem);
        free(options);
#pragma omp critical
        merge(&all, &part);
    }
    printf("# %ld settings from seed %" PRIu64
           ": %ld with an alpha, from %.2g to %.2g; %ld unstable, "
           "%ld borderline, %ld above the limit; %ld faults\n",
           settings, seed, all.outcomes[ALPHACALC_OK], all.least_alpha, all.greatest_alpha,
           all.outcomes[ALPHACALC_UNSTABLE], all.outcomes[ALPHACALC_BORDERLINE],
           all.outcomes[ALPHACALC_ABOVE_LIMIT], all.faults);
    printf(
        "# %ld exact signs; %ld compared with MPFR, at most %.2f of the error away, and %ld past "
        "its limits; the longest solve took %.2g s\n",
        all.proofs, all.compared, all.worst_share, all.uncompared, all.longest);
    assert_int_equal(all.faults, 0);
    assert_true(all.proofs > settings / 2 && all.compared > all.uncompared);
}

int main(int argc, char **argv)
{
    settings = argc > 1 ? strtol(argv[1], NULL, 10) : settings;
    every = argc > 2 ? strtol(argv[2], NULL, 10) : every;
    seed = argc > 3 ? strtoull(argv[3], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_setting_gets_an_answer_that_exact_arithmetic_confirms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
