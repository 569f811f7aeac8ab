#include "cli/batch.h"

#include "cli/axis.h"
#include "core/threads.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Items are taken a round at a time. A round grows until it lasts ROUND_SECONDS, so that cheap
 * items share the cost of starting it and slow ones still stream. It is cut into parts, each with
 * its own buffer, several for each thread so that they finish together. */
enum { MOST_ITEMS = 4096, MOST_PARTS = 256, PARTS_PER_THREAD = 32, MOST_MESSAGES = 1000 };
#define ROUND_SECONDS 0.1

typedef struct {
    size_t line;
    char *cells[ARG_CASE_COUNT];
    char *message;
    alphacalc_status status;
    arg_set unused;
} slot;

typedef struct {
    const batch *source;
    slot *slots;
    size_t first, count; /* of the current round */
    int threads;
    size_t failures;
    arg_set unused; /* the options that no item so far has used */
    exit_code code;
} rounds;

exit_code batch_open_cases(batch *self, arg_set *columns)
{
    static const char *names[ARG_CASE_COUNT];
    static bool numeric[ARG_CASE_COUNT];
    for (arg_id id = 0; id < ARG_CASE_COUNT; id++) {
        names[id] = arg_specs[id].name;
        numeric[id] = arg_specs[id].kind != TAKES_WORD && arg_specs[id].kind != TAKES_TEXT;
    }
    read_report report;
    self->cases = cases_open(self->job->values[ARG_CASES], &(read_options){0}, names, numeric,
                             ARG_CASE_COUNT, &report);
    if (!self->cases || report.text[0]) {
        complain(EXIT_BAD_INPUT, "%s", report.text);
    }
    *columns = 0;
    for (arg_id id = 0; self->cases && id < ARG_CASE_COUNT; id++) {
        *columns |= cases_has_column(self->cases, id) ? ARG_BIT(id) : 0;
    }
    return self->cases ? EXIT_ANSWERED : EXIT_BAD_INPUT;
}

static alphacalc_problem *fresh_problem(const batch *self)
{
    alphacalc_problem *problem = must_have(alphacalc_copy(self->job->problem));
    alphacalc_on_progress(problem, NULL, NULL);
    return problem;
}

static alphacalc_status settle(const batch *self, alphacalc_problem *problem)
{
    if (self->keeps_unused) {
        return ALPHACALC_OK;
    }
    alphacalc_drop_unused(problem);
    return alphacalc_validate(problem);
}

alphacalc_status batch_problem(const batch *self, size_t index, alphacalc_problem **problem)
{
    *problem = fresh_problem(self);
    alphacalc_status status = self->vary(self, index, problem);
    return status == ALPHACALC_OK ? settle(self, *problem) : status;
}

static void apply_cells(const batch *self, const slot *place, const char *values[ARG_COUNT],
                        batch_item *item, read_report *report)
{
    arg_set which = 0;
    for (arg_id id = 0; id < ARG_CASE_COUNT; id++) {
        values[id] = place->cells[id] ? place->cells[id] : values[id];
        which |= place->cells[id] ? ARG_BIT(id) : 0;
        if (place->cells[id] && arg_specs[id].kind == TAKES_TEXT && strcmp(values[id], "-") == 0) {
            item->message = "a case can't read standard input";
        }
    }
    item->problem = fresh_problem(self);
    item->message = place->message ? place->message : item->message;
    if (item->message) {
        item->status = ALPHACALC_BAD_INPUT;
    } else if ((item->status = apply_args(item->problem, values, which, false, report)) < 0) {
        item->message = report->text;
    } else {
        item->status = settle(self, item->problem);
    }
}

static void work_on(const rounds *run, size_t i, FILE *out)
{
    const batch *self = run->source;
    slot *place = &run->slots[i];
    const char *values[ARG_COUNT];
    memcpy(values, self->job->values, sizeof values);
    batch_item item = {.index = run->first + i, .line = place->line, .values = values};
    read_report report;
    if (self->cases) {
        apply_cells(self, place, values, &item, &report);
    } else {
        item.status = batch_problem(self, item.index, &item.problem);
    }
    item.message = item.message ? item.message : alphacalc_message(item.problem);
    place->unused =
        item.status == ALPHACALC_OK && run->unused ? unused_args(item.problem, run->unused) : 0;
    self->work(self, &item, out);
    place->status = item.status;
    if (item.status < ALPHACALC_OK && !place->message) {
        place->message = must_have(strdup(item.message));
    }
    alphacalc_free(item.problem);
}

static void work_on_round(const rounds *run)
{
    size_t parts = (size_t)run->threads * PARTS_PER_THREAD;
    parts = parts < MOST_PARTS ? parts : MOST_PARTS;
    parts = parts < run->count ? parts : run->count;
    char *texts[MOST_PARTS];
    size_t sizes[MOST_PARTS];
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(threads_granted(parts > 1 ? run->threads : 1))
    for (size_t part = 0; part < parts; part++) {
        FILE *out = must_have(open_memstream(&texts[part], &sizes[part]));
        for (size_t i = part * run->count / parts; i < (part + 1) * run->count / parts; i++) {
            work_on(run, i, out);
        }
        bool failed = ferror(out);
        must_have(fclose(out) == 0 && !failed ? texts[part] : NULL);
    }
    for (size_t part = 0; part < parts; part++) {
        if (sizes[part] > 0) {
            clear_progress();
            fwrite(texts[part], 1, sizes[part], stdout);
        }
        free(texts[part]);
    }
    fflush(stdout);
}

static void fail(rounds *run, exit_code code)
{
    run->code = run->code == EXIT_BAD_INPUT ? run->code : code;
}

static size_t read_round(rounds *run, size_t wanted)
{
    case_row row;
    read_report report = {0};
    size_t count = 0;
    for (; count < wanted && cases_next(run->source->cases, &row, &report); count++) {
        if (run->first + count == MOST_SWEEP_POINTS) {
            snprintf(report.text, sizeof report.text,
                     "--cases has more than the limit of 1e7 rows");
            break;
        }
        slot *place = &run->slots[count];
        place->line = row.line;
        place->message = row.fault ? must_have(strdup(row.fault)) : NULL;
        for (arg_id id = 0; !row.fault && id < ARG_CASE_COUNT; id++) {
            place->cells[id] = row.cells[id] ? must_have(strdup(row.cells[id])) : NULL;
        }
    }
    if (count < wanted && report.text[0]) {
        fail(run, complain(EXIT_BAD_INPUT, "%s", report.text));
    }
    return count;
}

static void close_round(rounds *run)
{
    for (size_t i = 0; i < run->count; i++) {
        slot *place = &run->slots[i];
        run->unused &= place->unused;
        if (place->status < ALPHACALC_OK) {
            fail(run, exit_code_of(place->status));
            if (++run->failures <= MOST_MESSAGES) {
                complain(run->code, "%s %zu: %s", place->line ? "line" : "row",
                         place->line ? place->line : run->first + i + 1, place->message);
            }
        }
        for (arg_id id = 0; place->line && id < ARG_CASE_COUNT; id++) {
            free(place->cells[id]);
        }
        free(place->message);
        *place = (slot){0};
    }
    run->first += run->count;
}

exit_code batch_run(batch *self)
{
    double threads = input_number(self->job->problem, ARG_THREADS);
    rounds run = {.source = self,
                  .slots = must_have(calloc(MOST_ITEMS, sizeof(slot))),
                  .threads = isnan(threads) ? omp_get_max_threads() : (int)threads,
                  .unused = self->cases && !self->keeps_unused ? self->job->given : 0};
    size_t size = (size_t)run.threads;
    for (bool more = true; more && !ferror(stdout);) {
        size_t left = self->count - run.first;
        run.count = self->cases ? read_round(&run, size) : left < size ? left : size;
        more = run.count == size;
        double start = omp_get_wtime();
        work_on_round(&run);
        close_round(&run);
        size *= omp_get_wtime() - start < ROUND_SECONDS && 2 * size <= MOST_ITEMS ? 2 : 1;
        show_progress(NULL, self->cases ? cases_progress(self->cases)
                                        : (double)run.first / (double)self->count);
    }
    clear_progress();
    if (run.failures > MOST_MESSAGES) {
        complain(run.code, "and %zu more rows like these", run.failures - MOST_MESSAGES);
    }
    if (self->cases && run.first == 0 && !run.code) {
        fail(&run, complain(EXIT_BAD_INPUT, "--cases has no rows"));
    } else if (!ferror(stdout) && refuse_unused(run.unused)) {
        fail(&run, EXIT_BAD_INPUT);
    }
    if (self->cases) {
        cases_close(self->cases);
    }
    free(run.slots);
    return run.code;
}
