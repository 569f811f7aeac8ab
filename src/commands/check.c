/* The paper's claims, on many settings. */
#include "commands/check_grid.h"
#include "commands/conjecture.h"
#include "commands/tally.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CLAIMS = 32 };

typedef struct {
    tally tallies[MOST_CLAIMS];
    const claim_entry *entries[MOST_CLAIMS];
    size_t refutations[MOST_CLAIMS]; /* violations by the SGD that the claim is about */
    size_t claims, cases;
    size_t explored; /* cases of another SGD */
} scoreboard;

/* An option of one schedule is no part of an example that is about others. */
static void drop_if_foreign(alphacalc_problem *example, option_id id, const char *owner,
                            const alphacalc_finding *found)
{
    const char *own = input_word(example, OPTION_SCHEDULE);
    if (!is_a_side(owner, found) && !(own && strcmp(own, owner) == 0)) {
        problem_unset(example, id);
    }
}

static void count(scoreboard *all, question *q, const judgement *rulings)
{
    bool is_claimed = problem_model(q->problem)->has_claims;
    all->cases++;
    all->explored += !is_claimed;
    for (size_t i = 0; i < all->claims; i++) {
        tally *sum = &all->tallies[i];
        const alphacalc_finding *found = &rulings[i].found;
        all->refutations[i] += is_claimed && found->verdict == ALPHACALC_VIOLATED;
        if (tally_count(sum, q, &rulings[i], q->problem, NULL)) {
            drop_if_foreign(sum->example, OPTION_P, "markov", found);
            drop_if_foreign(sum->example, OPTION_STRIDE, "walk", found);
        }
    }
}

static void answer(question *q)
{
    scoreboard *all = q->job->state;
    bool proves = request_is_on(q->job, OPTION_PROVE);
    if (!q->computes || (proves && !accept_for_proof(q, q->problem))) {
        return;
    }
    judgement rulings[MOST_CLAIMS];
    for (size_t i = 0; i < all->claims; i++) {
        judgement *ruling = &rulings[i];
        question_allot(q, q->problem, 1);
        alphacalc_status status = claim_judge(q->problem, all->entries[i], ruling);
        if (status == ALPHACALC_OK && proves && !judgement_is_proved(ruling)) {
            status = judgement_prove(ruling, q->problem, NULL);
        }
        if (!question_accept(q, q->problem, status, NULL)) {
            return;
        }
        if (request_is_on(q->job, OPTION_IGNORE_HYPOTHESES)) {
            ruling->found.verdict = ruling->found.observed;
        }
    }
#pragma omp critical
    count(all, q, rulings);
}

/* Why no case put the claim to the test, or NULL if one did. */
static const char *why_untested(const tally *sum, const scoreboard *all)
{
    if (sum->outside[ALPHACALC_NOT_APPLICABLE] < all->cases) {
        return sum->verdicts[ALPHACALC_NOT_APPLICABLE] < all->cases ? NULL
               : all->explored == all->cases ? "the claim is for plain SGD, so it was only explored"
                                             : "the hypothesis is never met";
    }
    if (sum->without_index > 0) {
        return "both sides are unstable, or both above the limit, so there are no indices to order";
    }
    if (strcmp(sum->claim->id, "stride") == 0) {
        return "it is about a walk, which needs a range of stepsizes, --stride and no momentum";
    }
    return strncmp(sum->claim->id, "markov", strlen("markov")) == 0
               ? "it is about the two-state chain, which needs two stepsizes and --p"
               : "it compares problems that do not exist for this schedule, d and b";
}

/* Returns the example in words. */
static const char *describe_example(const question *q, record *example, const tally *sum)
{
    add_inputs(&(question){.job = q->job, .problem = sum->example, .doc = q->doc}, example);
    const char *own = input_word(sum->example, OPTION_SCHEDULE);
    finding_words words = words_for(&sum->ruling);
    return document_print(q->doc, "%s%s%s: %s (%s)", own ? own : "", own ? ", " : "",
                          spell_inputs(q->doc, sum->example, NULL), words.order.text,
                          words.verdict.text);
}

static void explain_claim(document *doc, const tally *sum, const char *untested,
                          const char *example)
{
    const alphacalc_claim *claim = sum->claim;
    paragraph(doc);
    say(doc, "%s (%s): %s. Hypothesis: %s.", claim->id, claim->paper, claim->statement,
        claim->hypothesis);
    size_t uncompared = sum->outside[ALPHACALC_NOT_APPLICABLE];
    if (untested) {
        say(doc, "Nothing was tested: %s.", untested);
    } else if (uncompared > 0) {
        say(doc, "Not tested in %zu of the settings, which give no two indices to compare.",
            uncompared);
    }
    if (example) {
        say(doc, "Simplest counterexample: %s.", example);
        say_certificate(doc, "Certificate", &sum->ruling);
    }
}

static void finish(question *q)
{
    scoreboard *all = q->job->state;
    document *doc = q->doc;
    const char *examples[MOST_CLAIMS];
    q->computes = all->cases > 0;
    say(doc, "The claims of arXiv 2302.05516 on %zu setting%s:", all->cases,
        all->cases == 1 ? "" : "s");
    record *rows = record_list(&doc->root, "claims");
    for (size_t i = 0; i < all->claims; i++) {
        tally *sum = &all->tallies[i];
        record *row = record_nest(rows, NULL);
        record *example = tally_add_row(sum, q, row);
        examples[i] = example ? describe_example(q, example, sum) : NULL;
        record_add(row, "counterexample", NULL, FOR_CSV, text_cell(examples[i]));
        record_add(row, "untested", NULL, FOR_MACHINES, text_cell(why_untested(sum, all)));
        document_add_row(doc, FOR_TABLES, row);
    }
    record_put(&doc->root, "cases", exact_cell((double)all->cases));
    record_put(&doc->root, "version", text_cell(alphacalc_version()));
    explain_tallies(q, all->tallies, all->claims);
    for (size_t i = 0; i < all->claims; i++) {
        const tally *sum = &all->tallies[i];
        explain_claim(doc, sum, why_untested(sum, all), examples[i]);
        if (all->refutations[i] > 0) {
            q->status = ALPHACALC_REFUTED;
            q->message = document_print(doc, "%s is violated in %zu of the cases", sum->claim->id,
                                        all->refutations[i]);
            document_add_note(doc, q->status, q->message);
        }
    }
}

static alphacalc_status choose_claims(scoreboard *all, request *job, document *doc)
{
    const char *wanted = input_word(job->problem, OPTION_CLAIM);
    const char *ids = "";
    for (size_t i = 0; i < MOST_CLAIMS && claim_entry_at(i); i++) {
        const claim_entry *entry = claim_entry_at(i);
        ids = document_join(doc, ids, entry->text.id);
        if (!wanted || strcmp(wanted, entry->text.id) == 0) {
            all->entries[all->claims] = entry;
            all->tallies[all->claims++].claim = &entry->text;
        }
    }
    return all->claims ? ALPHACALC_OK
                       : problem_say(job->problem, ALPHACALC_BAD_INPUT,
                                     "--claim takes one of %s; not '%.60s'", ids, wanted);
}

static alphacalc_status begin(request *job, document *doc)
{
    if (job->given[OPTION_RISES] || job->given[OPTION_FALLS]) {
        job->kind = &conjecture_command;
        return job->kind->begin(job, doc);
    }
    bool is_one_case = false;
    for (option_id id = 0; id < OPTION_METHOD; id++) {
        is_one_case |= job->given[id];
        if (job->given[id] && option_specs[id].group == GROUP_OWN_DATA) {
            return problem_say(
                job->problem, ALPHACALC_BAD_INPUT,
                "--%s has no use here without --rises or --falls: the paper's claims "
                "are about isotropic data (--d)",
                option_flag(id));
        }
    }
    scoreboard *all = job->state = document_alloc(doc, sizeof *all);
    if (!all) {
        return problem_no_memory(job->problem);
    }
    *all = (scoreboard){0};
    job->problem->caller.memo = memo_new();
    job->own_rows = is_one_case || job->has_rows ? 0 : check_grid_size();
    return choose_claims(all, job, doc);
}

static void release(request *job)
{
    scoreboard *all = job->state;
    for (size_t i = 0; all && i < all->claims; i++) {
        tally_free(&all->tallies[i]);
    }
    free(job->problem->caller.memo);
}

const command check_command = {
    {"check", "the paper's claims or your own conjecture, on many settings, with proofs",
     "alphacalc check\n"
     "alphacalc check --claim cyclic_vs_constant --d 15 --b 12 --eta 0.509 --range 0.024\n"
     "alphacalc check --schedule markov --d 20 --b 4 --vary p=0.1:1:10 --rises p --prove\n"},
    .takes = {[OPTION_VARY] = true,
              [OPTION_CASES] = true,
              [OPTION_CLAIM] = true,
              [OPTION_IGNORE_HYPOTHESES] = true,
              [OPTION_RISES] = true,
              [OPTION_FALLS] = true,
              [OPTION_PROVE] = true},
    .always_samples = true,
    .keeps_unused = true,
    .begin = begin,
    .answer = answer,
    .own_row = check_grid_row,
    .finish = finish,
    .summarizes = true,
    .release = release,
};
