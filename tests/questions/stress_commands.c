/* Seeded random questions: every command, on every model that it takes, under every schedule.
 *
 * Usage: test_questions_stress_commands [QUESTIONS [SEED]] */
#include "support/check.h"

#include "core/context.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Seconds of processor time for a question, after which it gives brackets. */
#define BUDGET 0.25

enum { TABLE_ROWS = 12, TABLE_COLUMNS = 3 };

typedef enum { PLAIN, DECAY, MOMENTUM, SPECTRUM, TABLE, CURVATURES, MODELS } model_kind;
#define ALL ((1U << MODELS) - 1)
#define LEAST_SQUARES (ALL & ~(1U << CURVATURES))

static const struct {
    const char *name, *options;
    unsigned models;
    bool takes_intervals;
} commands[] = {
    {"", "", ALL, true},
    {"solve", "", ALL, true},
    {"solve", "prove=true", 1U << PLAIN | 1U << DECAY, false},
    {"h", "s=0.5,2,7", ALL, true},
    {"regimes", "", ALL, true},
    {"tune", "for=eta alpha=3", ALL, true},
    {"bounds", "s=1.5 iterations=50", 1U << PLAIN, true},
    {"tail", "spike=10 iterations=100", LEAST_SQUARES, true},
    {"forecast", "spike=3 iterations=40 samples=200", LEAST_SQUARES, true},
    {"check", "", 1U << PLAIN | 1U << DECAY | 1U << MOMENTUM, true},
    {"check", "falls=weight-decay vary=weight-decay=0,0.01", LEAST_SQUARES & ~(1U << DECAY), true},
};

static long questions = 40;
static uint64_t seed = 1;

typedef struct {
    const char *fault;
    bool is_answered;
    interval alpha; /* twice its error, or its bracket; 0 if unstable */
} reading;

typedef struct {
    long faults, inaccurate, compared, uncompared;
    double longest;
} totals;

static double number_named(const alphacalc_record *record, const char *key, const char *suffix)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s", key, suffix);
    const alphacalc_field *field = alphacalc_field_named(record, name);
    return field ? field->number : NAN;
}

static void inspect(const alphacalc_record *record, reading *seen) // NOLINT(misc-no-recursion)
{
    const alphacalc_field *field = NULL;
    for (size_t i = 0; (field = alphacalc_field_at(record, i)); i++) {
        if (field->record) {
            inspect(field->record, seen);
        } else if (field->type == ALPHACALC_FIELD_REAL && isnan(field->number)) {
            seen->fault = "a number is NaN";
        } else if (field->key && (number_named(record, field->key, "_error") < 0 ||
                                  number_named(record, field->key, "_low") >
                                      number_named(record, field->key, "_high"))) {
            seen->fault = "an error is negative, or a bracket is empty";
        }
    }
}

static int receive(void *context, alphacalc_part part, const alphacalc_record *record)
{
    reading *seen = context;
    if (part != ALPHACALC_PART_ANSWER) {
        return 0;
    }
    seen->is_answered = true;
    inspect(record, seen);
    const alphacalc_field *status = alphacalc_field_named(record, "status");
    double alpha = number_named(record, "alpha", "");
    double error = 2 * number_named(record, "alpha", "_error");
    seen->alpha = status && status->text && strcmp(status->text, "unstable") == 0 ? (interval){0, 0}
                  : isnan(alpha) ? (interval){number_named(record, "alpha", "_low"),
                                              number_named(record, "alpha", "_high")}
                                 : (interval){alpha - error, alpha + error};
    return 0;
}

/* Returns about the total variance of the features. */
static double put_model(FILE *text, gsl_rng *generator, model_kind kind)
{
    double d = floor(log_uniform(generator, 1, 200));
    if (kind == SPECTRUM) {
        double second = log_uniform(generator, 1e-3, 1);
        fprintf(text, " spectrum=1,%.3g,%.3g", second, second * log_uniform(generator, 0.1, 1));
        return 1 + second;
    }
    if (kind == CURVATURES) {
        double top = log_uniform(generator, 1.5, 10);
        fprintf(text, " curvatures=%.2g,1,%.3g", gsl_rng_uniform(generator) - 0.7, top);
        return top;
    }
    if (kind == TABLE) {
        return TABLE_COLUMNS;
    }
    fprintf(text, " d=%.0f", d);
    if (kind == DECAY) {
        fprintf(text, " weight_decay=%.3g", log_uniform(generator, 1e-4, 1));
    } else if (kind == MOMENTUM) {
        double beta = 1 - log_uniform(generator, 0.05, 0.9);
        fprintf(text, " momentum=%.3g nesterov=%lu", beta, gsl_rng_uniform_int(generator, 2));
        return d / (1 - beta);
    }
    return d;
}

static void put_schedule(FILE *text, gsl_rng *generator, double eta, size_t kinds)
{
    static const char *const names[] = {"constant", "cyclic",  "iid", "cosine",
                                        "markov",   "uniform", "walk"};
    const char *name = names[gsl_rng_uniform_int(generator, kinds)];
    fprintf(text, " schedule=%s eta=%.4g", name, eta);
    if (strcmp(name, "walk") == 0) {
        fprintf(text, " stride=%.3g", eta * log_uniform(generator, 0.05, 1));
    } else if (strcmp(name, "markov") == 0) {
        fprintf(text, " p=%.3g", log_uniform(generator, 0.05, 1));
    }
    if (strcmp(name, "constant") != 0 && strcmp(name, "uniform") != 0 &&
        strcmp(name, "walk") != 0) {
        fprintf(text, " levels=%lu", 2 + gsl_rng_uniform_int(generator, 3));
    }
}

static void give_table(alphacalc_problem *problem, gsl_rng *generator)
{
    double cells[TABLE_ROWS * (TABLE_COLUMNS + 1)];
    for (size_t i = 0; i < LENGTH(cells); i++) {
        cells[i] = round(gsl_ran_laplace(generator, 7)) / 10;
    }
    alphacalc_set_array(problem, "response", cells, TABLE_ROWS, 1);
    alphacalc_set_array(problem, "data", cells + TABLE_ROWS, TABLE_ROWS, TABLE_COLUMNS);
}

/* lambda(2) is exact for every model, and says on which side of 2 alpha lies. */
static const char *fault_by_variance(alphacalc_problem *problem, interval alpha, totals *sum)
{
    alphacalc_estimate log_rate;
    if (!(alpha.low > 2 || alpha.high < 2)) {
        return NULL;
    }
    if (alphacalc_rate(problem, 2, &log_rate, NULL) != ALPHACALC_OK) {
        sum->uncompared++;
        return NULL;
    }
    sum->compared++;
    return (alpha.low > 2 ? log_rate.value : -log_rate.value) > log_rate.error
               ? "the second moment puts alpha on the other side of 2"
               : NULL;
}

static void ask_one(long index, totals *sum)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, seed, (uint64_t)index);
    size_t which = (size_t)index % LENGTH(commands);
    model_kind kind = PLAIN;
    do {
        kind = (model_kind)gsl_rng_uniform_int(generator, MODELS);
    } while (!(commands[which].models >> kind & 1));
    char *options = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&options, &size);
    double b = floor(log_uniform(generator, 1, 64));
    fprintf(text, "b=%.0f", b);
    double eta =
        2 * b / (put_model(text, generator, kind) + b + 1) * log_uniform(generator, 0.2, 1.5);
    put_schedule(text, generator, eta,
                 !commands[which].takes_intervals ? 5
                 : kind == MOMENTUM               ? 6
                                                  : 7);
    fclose(text);

    alphacalc_problem *problem =
        problem_from("%s %s budget=%g threads=1", options, commands[which].options, BUDGET);
    if (kind == TABLE) {
        give_table(problem, generator);
    }
    bool tunes = strcmp(commands[which].name, "tune") == 0;
    if (tunes) {
        alphacalc_set(problem, "eta", NULL);
    }
    reading seen = {.alpha = {NAN, NAN}};
    double start = processor_seconds();
    alphacalc_status status = alphacalc_ask(problem, commands[which].name, receive, &seen);
    sum->longest = larger(sum->longest, processor_seconds() - start);
    sum->inaccurate += status == ALPHACALC_INACCURATE;
    bool is_conjecture = strstr(commands[which].options, "falls") != NULL;
    if ((status < ALPHACALC_OK && status != ALPHACALC_INACCURATE) || !seen.is_answered ||
        (status == ALPHACALC_REFUTED && !is_conjecture)) {
        seen.fault = alphacalc_message(problem);
    } else if (!seen.fault && !tunes) {
        alphacalc_set(problem, "budget", NULL);
        seen.fault = fault_by_variance(problem, seen.alpha, sum);
    }
    if (seen.fault) {
        fprintf(stderr, "# %ld: %s: %s %s %s\n", index, seen.fault, commands[which].name, options,
                commands[which].options);
        sum->faults++;
    }
    alphacalc_free(problem);
    free(options);
}

TEST(every_question_gets_a_sound_answer)
{
    totals all = {0};
    for (long index = 0; index < questions; index++) {
        ask_one(index, &all);
    }
    printf("# %ld questions: %ld faults; %ld got brackets within %g s, and the longest took %.2g "
           "s; %ld held against the second moment, which failed for %ld more\n",
           questions, all.faults, all.inaccurate, BUDGET, all.longest, all.compared,
           all.uncompared);
    assert_int_equal(all.faults, 0);
    assert_int_equal(all.uncompared, 0);
    assert_true(all.compared > questions / 10);
}

int main(int argc, char **argv)
{
    questions = argc > 1 ? strtol(argv[1], NULL, 10) : questions;
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_question_gets_a_sound_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
