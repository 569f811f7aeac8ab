/* One problem, said in two ways, gets the same answer to every question. */
#include "questions/same_record.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LEVELS = 8, MOST_STATES = 2 * MOST_LEVELS - 2, MOST_RESULTS = 64, LONGEST = 30000 };

typedef struct {
    const char *name;
    alphacalc_status status;
    alphacalc_estimate found;
} result;

typedef struct {
    size_t count;
    result results[MOST_RESULTS];
} answer;

/* What is asked of both. */
typedef struct {
    double orders[3]; /* below alpha, just above it, and far above */
    double target;    /* an alpha to tune for */
    bool same_start;  /* the runs start alike, so their moments and their steps agree too */
    bool has_limit;   /* which loses its digits as lambda nears 1 */
} questions;

static long trials = 8;
static uint64_t seed = 1;
static random_stream stream;

static void note(answer *all, const char *name, alphacalc_status status, alphacalc_estimate found)
{
    assert_true(all->count < MOST_RESULTS);
    all->results[all->count++] = (result){name, status, found};
}

static void ask_rates(answer *all, alphacalc_problem *problem, const questions *asked)
{
    alphacalc_estimate found[2];
    alphacalc_status status = alphacalc_solve(problem, &found[0], &found[1]);
    note(all, "alpha", status, found[0]);
    note(all, "rho", status, found[1]);
    for (size_t i = 0; i < LENGTH(asked->orders); i++) {
        status = alphacalc_rate(problem, asked->orders[i], &found[0], &found[1]);
        note(all, "log lambda", status, found[0]);
        note(all, "h", status, found[1]);
    }
    status = alphacalc_period(problem, &found[0].value);
    note(all, "period", status, (alphacalc_estimate){found[0].value, 0});
}

static void ask_shares(answer *all, alphacalc_problem *problem, double alpha)
{
    double stepsizes[MOST_LEVELS];
    double shares[MOST_LEVELS];
    size_t count = 0;
    assert_int_equal(alphacalc_tail_shares(problem, alpha, stepsizes, shares, MOST_LEVELS, &count),
                     ALPHACALC_OK);
    for (size_t j = 0; j < count; j++) {
        note(all, "stepsize", ALPHACALC_OK,
             (alphacalc_estimate){stepsizes[j], 1e-14 * stepsizes[j]});
        note(all, "tail share", ALPHACALC_OK, (alphacalc_estimate){shares[j], 5e-9});
    }
}

static void ask_bounds(answer *all, alphacalc_problem *problem, const questions *asked)
{
    alphacalc_estimate found;
    double steps = 0;
    assert_int_equal(alphacalc_set(problem, "start", "0.5"), ALPHACALC_OK);
    alphacalc_status status = alphacalc_contraction(problem, asked->orders[0], 10, &found, &steps);
    note(all, "contraction", status, found);
    if (!asked->same_start) {
        return;
    }
    /* The count allows for the error of the rate. */
    note(all, "steps to contract", status, (alphacalc_estimate){steps, 1e-7 * steps});
    status = alphacalc_cycle_growth(problem, &found);
    note(all, "growth within a cycle", status, found);
    static const char *const lengths[] = {"77", NULL};
    for (size_t i = 0; i < (asked->has_limit ? LENGTH(lengths) : 1); i++) {
        assert_int_equal(alphacalc_set(problem, "iterations", lengths[i]), ALPHACALC_OK);
        status = alphacalc_moment_bound(problem, asked->orders[0], &found);
        note(all, "moment bound", status, found);
        status = alphacalc_second_moment(problem, &found);
        note(all, "second moment", status, found);
    }
}

/* Two results agree if their errors overlap, and are too small to hide a difference. */
static bool agree(result one, result other)
{
    double x = one.found.value;
    double y = other.found.value;
    double error = one.found.error + other.found.error;
    return one.status == other.status && one.status >= ALPHACALC_OK &&
           (isfinite(x) ? fabs(x - y) <= error && error <= 1e-4 * (1 + fabs(x))
                        : x == y || (isnan(x) && isnan(y)));
}

/* Every command's record. What two problems have no counterparts or no proof for is left out. */
static int compare_commands(const alphacalc_problem *one, const alphacalc_problem *other,
                            const questions *asked)
{
    static const char *const commands[] = {"", "solve", "regimes", "h", "tune", "bounds"};
    const char *exempt = asked->same_start
                             ? " comparison claims exact_sign "
                             : " comparison claims log_cycle_growth moment_bound second_moment "
                               "wasserstein_steps ";
    int differences = 0;
    for (size_t k = 0; k < LENGTH(commands); k++) {
        alphacalc_problem *pair[] = {alphacalc_copy(one), alphacalc_copy(other)};
        for (int i = 0; i < 2; i++) {
            char orders[64];
            snprintf(orders, sizeof orders, "%.17g,2,%.17g", asked->orders[0], asked->orders[2]);
            if (strcmp(commands[k], "h") == 0) {
                alphacalc_set(pair[i], "s", orders);
            } else if (strcmp(commands[k], "tune") == 0) {
                alphacalc_set(pair[i], "eta", NULL);
                alphacalc_set(pair[i], "for", "eta");
                alphacalc_set_number(pair[i], "alpha", asked->target);
            } else if (strcmp(commands[k], "bounds") == 0) {
                alphacalc_set_number(pair[i], "s", asked->orders[0]);
                alphacalc_set(pair[i], "iterations", "77");
                alphacalc_set(pair[i], "start", "0.5");
                alphacalc_set(pair[i], "samples", "1000");
            }
        }
        differences += record_differences(pair[0], pair[1], commands[k], exempt);
        alphacalc_free(pair[0]);
        alphacalc_free(pair[1]);
    }
    return differences;
}

/* Frees the problems. */
static void compare(alphacalc_problem *one, alphacalc_problem *other, bool same_start,
                    const char *description)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    bool has_tail = alphacalc_solve(one, &alpha, &rho) == ALPHACALC_OK;
    double scale = has_tail ? alpha.value : 1;
    questions asked = {{0.6 * scale, 1.01 * scale, 2 * scale + 12}, 1.5 * scale, same_start, true};
    alphacalc_estimate log_rate;
    assert_int_equal(alphacalc_rate(one, asked.orders[0], &log_rate, NULL), ALPHACALC_OK);
    asked.has_limit = fabs(log_rate.value) > 1e-8;
    int differences = compare_commands(one, other, &asked);
    if (differences > 0) {
        print_error("for %s\n", description);
    }
    answer answers[2] = {0};
    for (int i = 0; i < 2; i++) {
        alphacalc_problem *problem = i ? other : one;
        ask_rates(&answers[i], problem, &asked);
        if (has_tail) {
            ask_shares(&answers[i], problem, alpha.value);
        }
        alphacalc_estimate batch;
        alphacalc_status status = alphacalc_tune(problem, "b", asked.target, &batch);
        note(&answers[i], "tuned b", status, batch);
        ask_bounds(&answers[i], problem, &asked);
        alphacalc_free(problem);
    }
    assert_int_equal(answers[0].count, answers[1].count);
    for (size_t k = 0; k < answers[0].count; k++) {
        const result *x = &answers[0].results[k];
        const result *y = &answers[1].results[k];
        if (!agree(*x, *y)) {
            differences++;
            print_error("%s: %s (result %zu) is %s %.17g +- %.2g, and %s %.17g +- %.2g\n",
                        description, x->name, k, alphacalc_status_name(x->status), x->found.value,
                        x->found.error, alphacalc_status_name(y->status), y->found.value,
                        y->found.error);
        }
    }
    assert_int_equal(differences, 0);
}

typedef struct {
    char options[96];
    double variance_end;
} random_model;

static random_model draw_model(gsl_rng *generator)
{
    double d = floor(log_uniform(generator, 1, gsl_rng_uniform_int(generator, 4) ? 100 : 1e7));
    double b = floor(log_uniform(generator, 1, gsl_rng_uniform_int(generator, 4) ? 100 : 1e7));
    random_model drawn = {.variance_end = 2 * b / (d + b + 1)};
    snprintf(drawn.options, sizeof drawn.options, "d=%.0f b=%.0f threads=1", d, b);
    return drawn;
}

static void set_array(alphacalc_problem *problem, const char *name, const double *values,
                      size_t rows, size_t columns)
{
    assert_int_equal(alphacalc_set_array(problem, name, values, rows, columns), ALPHACALC_OK);
}

TEST(a_ring_that_always_moves_on_is_its_cycle)
{
    for (long trial = 0; trial < trials; trial++) {
        gsl_rng *generator = random_start(&stream, seed, (uint64_t)trial);
        random_model drawn = draw_model(generator);
        double eta = drawn.variance_end * log_uniform(generator, 0.05, 1.1);
        char options[200];
        snprintf(options, sizeof options, "%s levels=%lu eta=%.17g range=%.17g", drawn.options,
                 2 + gsl_rng_uniform_int(generator, MOST_LEVELS - 1), eta,
                 trial % 4 ? eta * gsl_rng_uniform(generator) : eta);
        compare(problem_from("%s schedule=cyclic", options),
                problem_from("%s schedule=markov p=1", options), false, options);
    }
}

/* The matrix has its states in the order of the cycle, which the ring does not. The default range
 * moves with eta, as a list does. */
static void compare_ring(const char *options, size_t levels, double eta, double p)
{
    size_t states = 2 * levels - 2;
    double steps[MOST_STATES];
    double matrix[MOST_STATES * MOST_STATES] = {0};
    for (size_t i = 0; i < states; i++) {
        size_t level = i < levels ? i : states - i;
        bool is_end = states > 2 && 2 * i % states == 0;
        steps[i] = 0.75 + 0.5 * (double)level / (double)(levels - 1);
        matrix[i * states + (i + 1) % states] = is_end ? 1 : p;
        matrix[i * states + (states > 2 ? (i + states - 1) % states : i)] = is_end ? 0 : 1 - p;
    }
    alphacalc_problem *by_matrix = problem_from("%s eta=%.17g", options, eta);
    set_array(by_matrix, "steps", steps, states, 1);
    set_array(by_matrix, "transitions", matrix, states, states);
    char ring[256];
    snprintf(ring, sizeof ring, "%s schedule=markov levels=%zu eta=%.17g p=%.17g", options, levels,
             eta, p);
    compare(problem_from("%s", ring), by_matrix, true, ring);
}

TEST(a_ring_is_its_matrix)
{
    /* One that takes 1e12 steps to mix, and one whose moment has an order in the hundreds. */
    compare_ring("d=8045 b=1", 8, 0.00022377527095720408, 0.0084255728539379491);
    compare_ring("d=25 b=1", 3, 0.0072347478737240373, 0.92919326014816761);
    for (long trial = 0; trial < trials; trial++) {
        gsl_rng *generator = random_start(&stream, seed + 1, (uint64_t)trial);
        random_model drawn = draw_model(generator);
        size_t levels = 2 + gsl_rng_uniform_int(generator, MOST_LEVELS - 1);
        double eta = drawn.variance_end * log_uniform(generator, 0.05, 1.1);
        double p = trial % 4 ? pow(gsl_rng_uniform_pos(generator), trial % 4 == 1 ? 6 : 1) : 1;
        compare_ring(drawn.options, levels, eta, p);
    }
}

/* Long enough for each way in which a list is summarized; with pauses, and with one step far above
 * the others. */
TEST(a_long_list_is_its_durations)
{
    static double typed[MOST_LEVELS * LONGEST];
    for (long trial = 0; trial < trials; trial++) {
        gsl_rng *generator = random_start(&stream, seed + 2, (uint64_t)trial);
        random_model drawn = draw_model(generator);
        size_t levels = 3 + gsl_rng_uniform_int(generator, MOST_LEVELS - 2);
        double longest = LONGEST * pow(0.1, (double)(trial % 3));
        double steps[MOST_LEVELS];
        double durations[MOST_LEVELS];
        size_t count = 0;
        for (size_t j = 0; j < levels; j++) {
            steps[j] = drawn.variance_end * log_uniform(generator, 0.05, 1);
            durations[j] = floor(log_uniform(generator, j == 2 ? longest / 2 : 1, longest));
            if (j < 2 && gsl_rng_uniform(generator) < 0.6) {
                steps[j] *= j ? exp(log_uniform(generator, 1, 80)) : 0;
                durations[j] = j ? 1 : durations[j];
            }
            for (size_t k = 0; k < (size_t)durations[j]; k++) {
                typed[count++] = steps[j];
            }
        }
        char options[200];
        snprintf(options, sizeof options, "%s schedule=%s", drawn.options,
                 trial % 4 == 3 ? "iid" : "cyclic");
        alphacalc_problem *brief = problem_from("%s", options);
        alphacalc_problem *in_full = problem_from("%s", options);
        set_array(brief, "steps", steps, levels, 1);
        set_array(brief, "durations", durations, levels, 1);
        set_array(in_full, "steps", typed, count, 1);
        snprintf(options, sizeof options, "list %ld, %s", trial, drawn.options);
        compare(brief, in_full, true, options);
    }
}

TEST(records_of_different_problems_differ)
{
    alphacalc_problem *one = problem_from("d=20 b=4 eta=0.3");
    alphacalc_problem *other = problem_from("d=20 b=4 eta=0.300000001");
    assert_int_equal(record_differences(one, other, "solve", " rho rho_paper "), 1);
    alphacalc_free(one);
    alphacalc_free(other);
}

/* Usage: test_questions_equivalent [TRIALS [SEED]] */
int main(int argc, char **argv)
{
    trials = argc > 1 ? strtol(argv[1], NULL, 10) : trials;
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_that_always_moves_on_is_its_cycle),
        cmocka_unit_test(a_ring_is_its_matrix),
        cmocka_unit_test(a_long_list_is_its_durations),
        cmocka_unit_test(records_of_different_problems_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
