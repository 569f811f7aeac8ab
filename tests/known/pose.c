/* A known problem as options: for the library, or as a command with its files. */
#include "known/draw.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    const char *word;     /* or else */
    const double *values; /* or else, if NULL */
    size_t rows, columns;
    double number;
} option;

enum { MOST_OPTIONS = 16 };

static option number(const char *name, double value)
{
    return (option){.name = name, .number = value};
}

static option array(const char *name, const double *values, size_t rows, size_t columns)
{
    return (option){.name = name, .values = values, .rows = rows, .columns = columns};
}

const char *known_law_name(known_law law)
{
    static const char *const names[] = {"constant", "cycle", "long_cycle", "iid",
                                        "uniform",  "ring",  "matrix"};
    return names[law];
}

/* Each of these lists options from `next` on. The list ends at one with no name. */
static void list_schedule(const known_schedule *schedule, option *next)
{
    static const char *const words[] = {"constant", "cyclic", "cyclic", "iid",
                                        "uniform",  "markov", "markov"};
    known_law law = schedule->law;
    const double *steps = schedule->steps;
    *next++ = (option){.name = "schedule", .word = words[law]};
    if (law == KNOWN_CONSTANT) {
        *next = number("eta", steps[0]);
    } else if (law == KNOWN_UNIFORM) {
        *next++ = number("eta", (steps[1] + steps[0]) / 2);
        *next = number("range", (steps[1] - steps[0]) / 2);
    } else {
        *next++ = array("steps", steps, schedule->count, 1);
    }
    if (law == KNOWN_LONG_CYCLE || law == KNOWN_IID) {
        *next = array(law == KNOWN_IID ? "weights" : "durations", schedule->weights,
                      schedule->count, 1);
    } else if (law == KNOWN_RING) {
        *next = number("p", schedule->p);
    } else if (law == KNOWN_MATRIX) {
        *next = array("transitions", schedule->transitions, schedule->count, schedule->count);
    }
}

static option *list_optimizer(const known_optimizer *sgd, size_t steps, option *next)
{
    if (sgd->varies) {
        *next++ = array("momenta", sgd->momenta, steps, 1);
    } else if (sgd->momenta[0] > 0) {
        *next++ = number("momentum", sgd->momenta[0]);
    }
    if (sgd->nesterov) {
        *next++ = (option){.name = "nesterov", .word = "true"};
    }
    if (sgd->decay > 0) {
        *next++ = number("weight-decay", sgd->decay);
    }
    if (sgd->mse) {
        *next++ = (option){.name = "loss", .word = "mse"};
    }
    return next;
}

static void list_problem(const known_problem *known, option *next)
{
    if (known->isotropic) {
        *next++ = number("d", (double)known->d);
        *next++ = number("sigma", sqrt(known->cells[0]));
        *next++ = (option){.name = "method", .word = "mc"};
    } else {
        *next++ = known->rows ? array("data", known->cells, known->rows, known->d)
                              : array("spectrum", known->cells, known->d, 1);
    }
    next = list_optimizer(&known->sgd, known->schedule.count, next);
    *next++ = number("b", (double)known->b);
    *next++ = number("threads", 1);
    list_schedule(&known->schedule, next);
}

static void require(alphacalc_problem *problem, alphacalc_status status)
{
    if (status != ALPHACALC_OK) {
        fprintf(stderr, "a known problem was refused: %s\n", alphacalc_message(problem));
        abort();
    }
}

static void set_all(alphacalc_problem *problem, const option *options)
{
    for (const option *o = options; o->name; o++) {
        require(problem, o->word ? alphacalc_set(problem, o->name, o->word)
                         : o->values
                             ? alphacalc_set_array(problem, o->name, o->values, o->rows, o->columns)
                             : alphacalc_set_number(problem, o->name, o->number));
    }
}

void pose_schedule(alphacalc_problem *problem, const known_schedule *schedule)
{
    option options[MOST_OPTIONS] = {{0}};
    list_schedule(schedule, options);
    set_all(problem, options);
}

alphacalc_problem *known_pose(const known_problem *known)
{
    option options[MOST_OPTIONS] = {{0}};
    list_problem(known, options);
    alphacalc_problem *problem = alphacalc_new();
    set_all(problem, options);
    char seed[32];
    snprintf(seed, sizeof seed, "%lu", known->seed);
    require(problem, alphacalc_set(problem, "seed", seed));
    return problem;
}

static void write_values(const option *o, char row_end, FILE *out)
{
    for (size_t i = 0; i < o->rows * o->columns; i++) {
        if (i > 0) {
            fputc(i % o->columns ? ',' : row_end, out);
        }
        fprintf(out, "%.17g", o->values[i]);
    }
}

/* Writes the option's file, and its path to `out` as one word of the shell. */
static bool write_file(const option *o, const char *folder, unsigned long seed, FILE *out)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s_%lu.csv", folder, o->name, seed);
    FILE *file = fopen(path, "w");
    if (!file) {
        return false;
    }
    for (size_t i = 0; i < o->columns && strcmp(o->name, "data") == 0; i++) {
        fprintf(file, "x%zu%c", i + 1, i + 1 < o->columns ? ',' : '\n');
    }
    write_values(o, '\n', file);
    fputc('\n', file);
    fputc('\'', out);
    for (const char *c = path; *c; c++) {
        fprintf(out, *c == '\'' ? "'\\%c'" : "%c", *c);
    }
    fputc('\'', out);
    return fclose(file) == 0;
}

bool known_show(const known_problem *known, const char *folder, FILE *out)
{
    option options[MOST_OPTIONS] = {{0}};
    list_problem(known, options);
    fprintf(out, "alphacalc solve --seed %lu", known->seed);
    for (const option *o = options; o->name; o++) {
        fprintf(out, " --%s ", o->name);
        if (o->word) {
            fputs(strcmp(o->word, "true") == 0 ? "" : o->word, out); /* a switch has no value */
        } else if (!o->values) {
            fprintf(out, "%.17g", o->number);
        } else if (o->columns == 1 && strcmp(o->name, "data") != 0) {
            write_values(o, ',', out);
        } else if (!write_file(o, folder, known->seed, out)) {
            return false;
        }
    }
    fputc('\n', out);
    return true;
}
