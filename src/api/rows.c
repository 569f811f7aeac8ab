#include "api/rows.h"

#include "api/pose.h"
#include "api/repeats.h"
#include "api/shape.h"
#include "api/survey.h"
#include "commands/inputs.h"
#include "commands/view.h"
#include "core/threads.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* Rows are taken a round at a time. A round grows until it lasts ROUND_SECONDS, so that cheap rows
 * share the cost of starting it and slow ones still stream. It is cut into parts, each with its own
 * draft, several for each thread so that they finish together. */
enum { MOST_SLOTS = 1024, MOST_PARTS = 256, PARTS_PER_THREAD = 16 };
#define ROUND_SECONDS 0.1
#define WATCH_SHARE 0.1

/* Points of a figure that no one asked for. Keeping a point adds a twentieth to a cheap row. */
enum { MOST_UNASKED_POINTS = 10000 };

typedef struct {
    document doc;
    question row;
    const char *fault; /* of its line in --cases */
    interval mean_ratios;
    bool used[OPTION_COUNT];
    atomic_bool is_answered;
} slot;

typedef struct {
    session *call;
    const case_source *cases;
    size_t total; /* without --cases */
    table_layout table;
    bool writes, sends; /* rows as text, or as records */
    sheet kept;         /* its `job` is NULL if no rows are kept */
    slot *slots;
    size_t first, count; /* of the current round */
    atomic_size_t done;  /* of its rows */
    size_t closed;       /* of those */
    int threads;
    bool has_budget;
    double seconds;   /* of the budget, that no row has taken */
    size_t claimants; /* rows that are yet to take their share */
    repeats notes;
    bool used[OPTION_COUNT]; /* by any row so far */
} rounds;

/* The file has been read up to the end of the round. */
static double progress_in_file(const rounds *run, double done)
{
    return cases_progress(run->cases->file) * smaller(done / (double)(run->first + run->count), 1);
}

static void report_progress(void *state, double within_row)
{
    const rounds *run = state;
    double done = (double)(run->first + run->done) + (run->count == 1 ? within_row : 0);
    session_progress(run->call,
                     run->cases->file ? progress_in_file(run, done) : done / (double)run->total);
}

static size_t open_round(rounds *run, size_t wanted)
{
    size_t count = 0;
    for (; count < wanted && (run->cases->file || run->first + count < run->total); count++) {
        slot *place = &run->slots[count];
        document_start(&place->doc, session_readers(run->call, true), true);
        place->row =
            (question){.job = &run->call->job, .doc = &place->doc, .index = run->first + count};
        place->fault = NULL;
        place->is_answered = false;
        if (run->cases->file &&
            !case_source_next(run->cases, run->call, &place->row, &place->fault)) {
            break;
        }
        if (place->row.job->kind->earlier && !place->fault) {
            place->row.earlier = place->row.job->kind->earlier(&place->row);
        }
    }
    return count;
}

/* Each row gets an even share of what is left, and returns what it does not use. Returns its
 * deadline. */
static double take_share(rounds *run)
{
    double share = 0;
#pragma omp critical
    {
        share = larger(run->seconds, 0) / (double)run->claimants--;
        run->seconds -= share;
    }
    return processor_seconds() + share;
}

static void return_share(rounds *run, double deadline)
{
    double unused = deadline - processor_seconds();
#pragma omp critical
    run->seconds += unused;
}

/* What there is to say of an earlier row was said in its own turn. */
static void answer_row(question *row)
{
    if (!row->earlier) {
        row->job->kind->answer(row);
    }
    for (question *earlier; (earlier = row->earlier); row->earlier = earlier->earlier) {
        document unheard;
        document_start(&unheard, 0, true);
        earlier->doc = &unheard;
        question_pose(earlier, NULL);
        row->job->kind->answer(row);
        row->doc->out_of_memory |= unheard.out_of_memory || earlier->status == ALPHACALC_NO_MEMORY;
        alphacalc_free(earlier->problem);
        document_close(&unheard);
    }
}

/* Returns false if the row could not be written. */
static bool work_on(rounds *run, slot *place, FILE *out)
{
    question *row = &place->row;
    const request *job = row->job;
    assignment changes[MOST_AXES];
    if (!run->cases->file) {
        row->changes = changes;
        row->change_count = job->own_rows ? job->kind->own_row(row->index, changes)
                                          : option_grid_point(&job->grid, row->index, changes);
    }
    row->deadline = run->has_budget ? take_share(run) : 0;
    question_pose(row, place->fault);
    for (option_id id = 0; run->cases->file && id < OPTION_COUNT; id++) {
        /* A row that failed may have been the one to use an option. */
        place->used[id] = !job->given[id] || !row->computes || job->kind->keeps_unused ||
                          input_is_used(job, row->problem, id);
    }
    place->mean_ratios = (interval){INFINITY, 0};
    if (row->problem) {
        row->problem->caller.report = omp_get_thread_num() == 0 ? report_progress : NULL;
        row->problem->caller.user = run;
        answer_row(row);
        survey_mean(row, &place->mean_ratios);
    }
    alphacalc_free(row->problem);
    if (run->has_budget) {
        return_share(run, row->deadline);
    }
    run->done++;
    if (omp_get_thread_num() == 0 && run->count < MOST_PARTS) {
        report_progress(run, 0);
    }
    row->changes = NULL;
    const text_block *shown = run->writes ? view_blocks(job, &place->doc) : NULL;
    bool written =
        !run->writes || (out && !place->doc.out_of_memory &&
                         write_rows(&run->table, out, &place->doc, shown, row->index == 0));
    if (!run->sends && !run->kept.job && !place->doc.notes) {
        document_close(&place->doc);
    }
    return written;
}

/* On the calling thread: hands on, in order, the rows that wait for no earlier one. */
static void close_answered(rounds *run)
{
    request *job = &run->call->job;
    while (run->closed < run->count && run->slots[run->closed].is_answered) {
        slot *place = &run->slots[run->closed++];
        if (session_accept(run->call,
                           place->doc.out_of_memory ? ALPHACALC_NO_MEMORY : ALPHACALC_OK) &&
            run->sends) {
            session_send(run->call, ALPHACALC_PART_ROW, &place->doc.root);
        }
        /* A line that could not be read has no place in a table or a figure. */
        if (run->kept.job && !place->fault) {
            sheet_add(&run->kept, &place->row);
        }
        repeats_send(&run->notes, run->call, &place->row);
        job->mean_ratios = (interval){smaller(job->mean_ratios.low, place->mean_ratios.low),
                                      larger(job->mean_ratios.high, place->mean_ratios.high)};
        for (option_id id = 0; run->cases->file && id < OPTION_COUNT; id++) {
            run->used[id] |= place->used[id];
        }
        document_close(&place->doc);
    }
}

/* Only the calling thread can hear the receiver say stop, so it must not sleep at the barrier while
 * others finish slow rows. It wakes late by at most WATCH_SHARE of its wait. */
static void keep_watch(rounds *run)
{
    double start = omp_get_wtime();
    while (run->done < run->count && !session_is_stopped(run->call)) {
        usleep((useconds_t)(1e6 * smaller(WATCH_SHARE * (omp_get_wtime() - start), ROUND_SECONDS)));
    }
}

static void work_on_round(rounds *run)
{
    size_t parts = (size_t)run->threads * PARTS_PER_THREAD;
    parts = parts < MOST_PARTS ? parts : MOST_PARTS;
    parts = parts < run->count ? parts : run->count;
    draft drafts[MOST_PARTS];
#pragma omp parallel num_threads(threads_granted(parts > 1 ? run->threads : 1))
    {
#pragma omp for schedule(dynamic) nowait
        for (size_t part = 0; part < parts; part++) {
            locale_t outside = decimal_locale_begin();
            bool is_whole = true;
            drafts[part].out = NULL;
            if (run->writes) {
                draft_open(&drafts[part]);
            }
            for (size_t i = part * run->count / parts; i < (part + 1) * run->count / parts; i++) {
                is_whole &= work_on(run, &run->slots[i], drafts[part].out);
                run->slots[i].is_answered = true;
                /* A record goes out while it is in the cache, and while the others work. */
                if (run->sends && omp_get_thread_num() == 0) {
                    close_answered(run);
                }
            }
            if (run->writes) {
                draft_close(&drafts[part], is_whole);
            }
            decimal_locale_end(outside);
        }
        if (omp_get_thread_num() == 0) {
            keep_watch(run);
        }
    }
    for (size_t part = 0; run->writes && part < parts; part++) {
        session_send_draft(run->call, &drafts[part]);
    }
}

static void close_round(rounds *run)
{
    request *job = &run->call->job;
    close_answered(run);
    if (run->kept.count > MOST_UNASKED_POINTS && !job->view.needs_figure &&
        !job->view.pivots_table) {
        sheet_close(&run->kept);
        run->kept = (sheet){0};
        job->view.draws_rows = false;
    }
    run->first += run->count;
    run->done = run->closed = run->count = 0;
}

/* A few rows past the budget still get what is known at once. Many would take too long. */
static bool is_past_budget(rounds *run)
{
    run->seconds = context_seconds_left(run->call->caller);
    bool is_past = run->seconds <= 0 && run->first >= MOST_SLOTS && run->count > 0;
    if (is_past) {
        session_note(run->call, ALPHACALC_INACCURATE,
                     document_print(&run->call->memory,
                                    "the --budget ran out after %zu rows; the rest are left out",
                                    run->first));
    }
    return is_past;
}

static void work(rounds *run)
{
    session *call = run->call;
    /* To share a budget among the rows of a file, they must be counted first. */
    size_t size = run->has_budget && run->cases->file ? MOST_SLOTS : (size_t)run->threads;
    for (bool more = true; more && !call->is_stopped && call->status != ALPHACALC_NO_MEMORY;) {
        run->count = open_round(run, size);
        more = run->count == size;
        /* A file that goes on is taken to have as many rows again. */
        run->claimants = run->cases->file ? run->count * (more ? 2 : 1) : run->total - run->first;
        if (is_past_budget(run)) {
            for (size_t i = 0; i < run->count; i++) {
                document_close(&run->slots[i].doc);
            }
            return;
        }
        double start = omp_get_wtime();
        work_on_round(run);
        close_round(run);
        more &= !(run->kept.has_overflowed && call->job.view.pivots_table);
        size *= omp_get_wtime() - start < ROUND_SECONDS && 2 * size <= MOST_SLOTS ? 2 : 1;
        report_progress(run, 0);
    }
}

static void finish(rounds *run)
{
    session *call = run->call;
    request *job = &call->job;
    if (run->writes) {
        draft foot;
        draft_open(&foot);
        if (foot.out) {
            write_foot(&run->table, foot.out);
        }
        draft_close(&foot, true);
        session_send_draft(call, &foot);
    }
    repeats_sum_up(&run->notes, call);
    if (run->cases->file && run->first == 0 && call->status == ALPHACALC_OK) {
        session_note(call, ALPHACALC_BAD_INPUT, "--cases has no rows");
    } else if (run->cases->file && run->first > 0) {
        session_accept(call, refuse_unused(job, run->used));
    }
    if (means_differ(job->mean_ratios) && !job->kind->summarizes) {
        session_note(call, ALPHACALC_OK,
                     "the rows' mean stepsizes differ, which moves alpha too; see the mean of "
                     "each, or give a list and "
                     "--eta to scale them to one mean");
    }
    if (run->kept.count > 0 && !call->is_stopped && call->status != ALPHACALC_NO_MEMORY) {
        shape_rows(call, &run->kept);
    }
    if (job->kind->finish && !call->is_stopped && call->status != ALPHACALC_NO_MEMORY) {
        document doc;
        document_start(&doc, session_readers(call, false), false);
        question whole = {
            .job = job, .problem = job->problem, .doc = &doc, .deadline = call->caller->deadline};
        job->kind->finish(&whole);
        session_conclude(call, &whole, whole.computes);
        document_close(&doc);
    }
}

void answer_rows(session *call, const case_source *cases)
{
    request *job = &call->job;
    const option_value *threads = &job->problem->options[OPTION_THREADS];
    rounds run = {.call = call,
                  .cases = cases,
                  .total = job->own_rows   ? job->own_rows
                           : job->has_rows ? job->grid.count
                                           : 1,
                  .table = {.format = call->format, .digits = job->digits},
                  .writes = call->has_format && !job->kind->summarizes && !job->view.pivots_table,
                  .sends = !call->has_format && !job->kind->summarizes,
                  .has_budget = job->given[OPTION_BUDGET],
                  .slots = malloc(MOST_SLOTS * sizeof(slot)),
                  .threads = threads->given ? (int)threads->number : omp_get_max_threads()};
    run.threads = run.threads < MOST_SLOTS ? run.threads : MOST_SLOTS;
    alphacalc_validate(job->problem); /* so that the rows share prepared data */
    job->problem->caller.report = NULL;
    if (session_accept(call, run.slots ? ALPHACALC_OK : ALPHACALC_NO_MEMORY) && run.slots &&
        survey_rows(call, cases, &run.table, &run.kept)) {
        work(&run);
        finish(&run);
    }
    sheet_close(&run.kept);
    layout_free(&run.table);
    free(run.slots);
}
