/* That alpha is monotone along one varied option, judged on each pair of neighbouring rows. */
#include "commands/conjecture.h"

#include "commands/replay.h"
#include "commands/tally.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the two indices of a counterexample, unless they need more to differ. */
enum { SHOWN_DIGITS = 7 };

typedef struct {
    option_id asks; /* OPTION_RISES or OPTION_FALLS */
    alphacalc_claim claim;
    neighbours rows;
    tally sum;
    size_t settings, pairs;
    document example_memory;
    const char *replay; /* of the example */
    const char *first_undecided;
    size_t undecided_index;
} conjecture;

static question *earlier(const question *row)
{
    conjecture *self = row->job->state;
    return neighbours_before(&self->rows, row);
}

/* Such as "p = 0.9". */
static const char *name_of(const direction *along, const question *row, document *doc)
{
    const char *value = direction_value(along, row, doc);
    if (along->option == OPTION_SCHEDULE) {
        return input_word(row->problem, OPTION_SCHEDULE);
    }
    return document_print(doc, *value ? "%s = %s" : "no %s%s", along->name, value);
}

/* Whether the step from one row to the next changes anything that either of them uses. */
static bool is_a_step(const question *const rows[2])
{
    bool is_step = false;
    for (option_id id = 0; id < OPTION_INPUT_COUNT; id++) {
        for (size_t i = 0; i < 2 && rows_differ(rows[0], rows[1], id, rows[1]->doc); i++) {
            const assignment *change = question_change(rows[i], id);
            is_step |=
                change && !change->is_label && input_is_used(rows[i]->job, rows[i]->problem, id);
        }
    }
    return is_step;
}

/* The default stepsize would move with NAME, and hide what NAME does. */
static bool accept_stepsize(const conjecture *self, question *q)
{
    const direction *along = &self->rows.along;
    if (along->option == OPTION_COUNT || !option_specs[along->option].moves_eta ||
        problem_has(q->problem, OPTION_ETA) || problem_has(q->problem, OPTION_STEPS)) {
        return true;
    }
    problem_say(q->problem, ALPHACALC_BAD_INPUT,
                "--%s %s needs --eta or --steps, as the default stepsize moves with it",
                option_flag(self->asks), along->name);
    return question_accept(q, q->problem, ALPHACALC_BAD_INPUT, NULL);
}

/* A row is in two pairs, which share its index. */
static alphacalc_status judge_pair(const question *const sides[2], judgement *ruling)
{
    memo_table *known = sides[0]->problem->caller.memo;
    side_index indices[2] = {0};
    char keys[2][MEMO_KEY_SIZE];
    for (size_t i = 0; i < 2; i++) {
        snprintf(keys[i], sizeof keys[i], "row %zu", sides[i]->index);
        memo_find(known, keys[i], &indices[i], sizeof indices[i]);
    }
    alphacalc_status status =
        conjecture_judge(sides[0]->problem, sides[1]->problem, indices, ruling);
    for (size_t i = 0; i < 2; i++) {
        memo_keep(known, keys[i], &indices[i], sizeof indices[i]);
    }
    return status;
}

static void count(conjecture *self, question *q, const question *const rows[2],
                  const judgement *ruling)
{
    const direction *along = &self->rows.along;
    document *memory = &self->example_memory;
    bool falls = self->asks == OPTION_FALLS;
    alphacalc_finding *kept = &self->sum.ruling.found;
    self->pairs++;
    if (tally_count(&self->sum, q, ruling, rows[falls]->problem, rows[!falls]->problem)) {
        kept->heavier_name = document_keep(memory, name_of(along, rows[falls], q->doc));
        kept->lighter_name = document_keep(memory, name_of(along, rows[!falls], q->doc));
        const char *replay = replay_command(q->doc, along, self->asks, rows);
        self->replay = replay ? document_keep(memory, replay) : NULL;
    } else if (ruling->found.verdict == ALPHACALC_UNDECIDED &&
               (!self->first_undecided || q->index < self->undecided_index)) {
        const char *replay = replay_command(q->doc, along, self->asks, rows);
        self->first_undecided = replay ? document_keep(memory, replay) : NULL;
        self->undecided_index = q->index;
    }
    q->doc->out_of_memory |= memory->out_of_memory;
}

static void answer(question *q)
{
    conjecture *self = q->job->state;
    bool proves = request_is_on(q->job, OPTION_PROVE);
    if (!q->computes || !accept_stepsize(self, q) || (proves && !accept_for_proof(q, q->problem))) {
        return;
    }
    if (!q->earlier || !q->earlier->earlier) {
#pragma omp atomic
        self->settings++;
    }
    if (!q->earlier || !q->earlier->computes) {
        return;
    }
    bool falls = self->asks == OPTION_FALLS;
    const question *const rows[] = {q->earlier, q};
    const question *const sides[] = {rows[falls], rows[!falls]};
    judgement ruling = {{.verdict = ALPHACALC_NOT_APPLICABLE,
                         .observed = ALPHACALC_NOT_APPLICABLE,
                         .heavier = no_estimate},
                        .s = NAN};
    if (is_a_step(rows)) {
        /* The first index may take half of the time, and so leave some for the second. */
        question_allot(q, sides[0]->problem, 2);
        question_allot(q, sides[1]->problem, 1);
        alphacalc_status status = judge_pair(sides, &ruling);
        if (status == ALPHACALC_OK && proves && !judgement_is_proved(&ruling)) {
            question_allot(q, sides[0]->problem, 1);
            status = judgement_prove(&ruling, sides[0]->problem, sides[1]->problem);
        }
        if (!question_accept(q, sides[0]->problem, status, NULL)) {
            return;
        }
    }
#pragma omp critical
    count(self, q, rows, &ruling);
}

/* Why no pair put it to the test, or NULL if one did. */
static const char *why_untested(const conjecture *self, document *doc)
{
    if (self->sum.verdicts[ALPHACALC_NOT_APPLICABLE] < self->pairs) {
        return NULL;
    }
    if (self->pairs == 0 && self->rows.along.option == OPTION_COUNT) {
        return "no two rows agree in all their other labels";
    }
    if (self->pairs == 0) {
        const char *names = "";
        for (option_id id = 0; id < OPTION_COUNT; id++) {
            names = self->rows.differs[id] ? document_join(doc, names, option_flag(id)) : names;
        }
        return document_print(
            doc, "no two rows agree in all their other options, as they differ in %s", names);
    }
    return self->sum.without_index > 0
               ? "in each pair both are unstable, or both have a light tail, so there are no "
                 "indices to order"
               : "no pair differs in an option that it uses; a column that is no option is a label";
}

/* Such as "α falls from 1.107812 at p = 0.9 to 1.105933 at p = 1". */
static const char *describe_example(const conjecture *self, document *doc)
{
    const judgement *ruling = &self->sum.ruling;
    const alphacalc_finding *found = &ruling->found;
    bool falls = self->asks == OPTION_FALLS;
    const char *names[] = {found->heavier_name, found->lighter_name};
    const alphacalc_estimate indices[] = {found->heavier, found->lighter};
    const char *at = self->rows.along.option == OPTION_SCHEDULE ? "for" : "at";
    int digits = digits_apart(found, SHOWN_DIGITS);
    return document_print(doc, "α %s from %s %s %s to %s %s %s (%s)",
                          found->is_tie ? "moves"
                          : falls       ? "rises"
                                        : "falls",
                          spell_index(indices[falls], digits).text, at, names[falls],
                          spell_index(indices[!falls], digits).text, at, names[!falls],
                          words_for(ruling).verdict.text);
}

static void conclude(const conjecture *self, question *q, const char *untested)
{
    const size_t *verdicts = self->sum.verdicts;
    const char *statement = self->claim.statement;
    document *doc = q->doc;
    if (verdicts[ALPHACALC_VIOLATED] > 0) {
        q->status = ALPHACALC_REFUTED;
        q->message = document_print(doc, "the conjecture is violated in %zu of the pairs",
                                    verdicts[ALPHACALC_VIOLATED]);
    } else if (verdicts[ALPHACALC_UNDECIDED] > 0) {
        q->status = ALPHACALC_INACCURATE;
        q->message = document_print(doc, "the conjecture is undecided in %zu of the pairs",
                                    verdicts[ALPHACALC_UNDECIDED]);
    } else if (untested) {
        q->status = ALPHACALC_INACCURATE;
        q->message = document_print(doc, "nothing was compared: %s", untested);
    } else {
        say(doc, "No pair contradicts that %s.", statement);
        return;
    }
    document_add_note(doc, q->status, q->message);
}

static void explain(const conjecture *self, document *doc, const char *untested,
                    const char *example)
{
    paragraph(doc);
    if (untested) {
        say(doc, "Nothing was tested: %s.", untested);
    } else if (self->rows.alone > 0) {
        say(doc, "%zu of the rows had no neighbour, and so no test.", self->rows.alone);
    }
    if (example) {
        say(doc, "Simplest counterexample: %s.", example);
        say_certificate(doc, "Certificate", &self->sum.ruling);
        say_command(doc, self->replay);
    } else if (self->first_undecided) {
        say(doc,
            "The errors of the two indices overlap in this pair, the first that is undecided:");
        say_command(doc, self->first_undecided);
    }
}

static void finish(question *q)
{
    conjecture *self = q->job->state;
    document *doc = q->doc;
    if (self->settings > 0 && !self->rows.has_two_values) {
        q->status = ALPHACALC_BAD_INPUT;
        q->message = document_print(doc, "--%s %s needs two different values, and --cases has one",
                                    option_flag(self->asks), self->rows.along.name);
        document_add_note(doc, q->status, q->message);
        return;
    }
    if (!(q->computes = self->settings > 0)) {
        return;
    }
    say(doc, "The conjecture that %s, on %zu pair%s of neighbours among %zu setting%s:",
        self->claim.statement, self->pairs, self->pairs == 1 ? "" : "s", self->settings,
        self->settings == 1 ? "" : "s");
    record *row = record_nest(record_list(&doc->root, "claims"), NULL);
    const char *untested = why_untested(self, doc);
    record *example = tally_add_row(&self->sum, q, row);
    const char *words = example ? describe_example(self, doc) : NULL;
    if (example) {
        alphacalc_problem *first = self->asks == OPTION_FALLS ? self->sum.other : self->sum.example;
        alphacalc_validate(first);
        add_inputs(&(question){.job = q->job, .problem = first, .doc = doc}, example);
        record_put(example, "command", text_cell(self->replay));
    }
    record_add(row, "counterexample", NULL, FOR_CSV, text_cell(words));
    record_add(row, "untested", NULL, FOR_MACHINES, text_cell(untested));
    record_add(row, "command", NULL, FOR_CSV, text_cell(example ? self->replay : NULL));
    record_add(row, "rows_alone", NULL, FOR_MACHINES, exact_cell((double)self->rows.alone));
    document_add_row(doc, FOR_TABLES, row);
    record_put(&doc->root, "cases", exact_cell((double)self->settings));
    record_put(&doc->root, "version", text_cell(alphacalc_version()));
    explain_tallies(q, &self->sum, 1);
    explain(self, doc, untested, words);
    conclude(self, q, untested);
}

static alphacalc_status begin(request *job, document *doc)
{
    static const option_id rivals[] = {OPTION_FALLS, OPTION_CLAIM, OPTION_IGNORE_HYPOTHESES};
    option_id asks = job->given[OPTION_RISES] ? OPTION_RISES : OPTION_FALLS;
    for (size_t i = 0; i < LENGTH(rivals); i++) {
        if (rivals[i] != asks && job->given[rivals[i]]) {
            return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                               "--%s conflicts with --%s: give one", option_flag(asks),
                               option_flag(rivals[i]));
        }
    }
    conjecture *self = job->state = document_alloc(doc, sizeof *self);
    if (!self) {
        return problem_no_memory(job->problem);
    }
    *self = (conjecture){.asks = asks, .sum.claim = &self->claim};
    document_start(&self->example_memory, 0, false);
    job->problem->caller.memo = memo_new();
    alphacalc_status status = neighbours_open(&self->rows, job, asks);
    const direction *along = &self->rows.along;
    bool is_ordered =
        along->option < OPTION_COUNT && option_specs[along->option].form == FORM_NUMBER;
    self->claim =
        (alphacalc_claim){"conjecture", NULL,
                          document_print(doc, "α %s along the %s of %s", option_flag(asks),
                                         is_ordered ? "values" : "order", along->name),
                          "none"};
    return status;
}

static void release(request *job)
{
    conjecture *self = job->state;
    if (self) {
        tally_free(&self->sum);
        neighbours_close(&self->rows);
        document_close(&self->example_memory);
    }
    free(job->problem->caller.memo);
}

const command conjecture_command = {
    {"check", NULL, NULL}, .takes = {[OPTION_VARY] = true, [OPTION_CASES] = true},
    .begin = begin,        .earlier = earlier,
    .answer = answer,      .finish = finish,
    .summarizes = true,    .release = release,
};
