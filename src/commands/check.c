#include "commands/check_grid.h"
#include "commands/verdict.h"

#include <string.h>

enum { MOST_CLAIMS = 32, VERDICTS = 4 };

typedef struct {
    const alphacalc_claim *claim;
    size_t verdicts[VERDICTS];
    size_t outside[VERDICTS]; /* what was observed where the hypothesis is not met */
    size_t ties, proved;
    size_t refutations;   /* violations by the SGD that the claim is about */
    size_t explored;      /* cases of another SGD */
    size_t without_index; /* cases with both sides, but no index to order */
    /* The simplest case in which the claim failed; one under its hypothesis comes first. */
    alphacalc_problem *example;
    alphacalc_finding finding;
    double complexity;
    size_t index;
} tally;

typedef struct {
    tally tallies[MOST_CLAIMS];
    size_t claims, cases;
} scoreboard;

static double complexity_of(alphacalc_problem *problem, const alphacalc_finding *found)
{
    double size = log2(input_number(problem, OPTION_D) * input_number(problem, OPTION_B)) +
                  fmax(input_number(problem, OPTION_LEVELS), 2);
    for (option_id id = OPTION_ETA; id <= OPTION_RANGE; id++) {
        char digits[DECIMAL_SIZE];
        size += problem_input(problem, id)
                    ? (double)strlen(decimal_format(input_number(problem, id), digits)) / 4
                    : 2;
    }
    size += is_a_side(input_word(problem, OPTION_SCHEDULE), found) ? 0 : 1;
    /* Two indices in the wrong order say more than an index beside an unstable setting. */
    bool both_stable = found->heavier.value > 0 && found->lighter.value > 0;
    return size + (both_stable ? 0 : 1e3) + (found->verdict == ALPHACALC_VIOLATED ? 0 : 1e6);
}

static void count(tally *sum, question *item, const alphacalc_finding *found)
{
    bool is_claimed = problem_model(item->problem)->has_claims;
    sum->explored += !is_claimed;
    sum->refutations += is_claimed && found->verdict == ALPHACALC_VIOLATED;
    sum->verdicts[found->verdict]++;
    sum->outside[found->observed] += found->verdict == ALPHACALC_NOT_APPLICABLE;
    sum->ties += found->is_tie && found->verdict == ALPHACALC_HOLDS;
    sum->proved += found->proved_at && found->verdict == ALPHACALC_HOLDS;
    sum->without_index +=
        found->observed == ALPHACALC_NOT_APPLICABLE && !isnan(found->heavier.value);
    if (found->observed != ALPHACALC_VIOLATED) {
        return;
    }
    double complexity = complexity_of(item->problem, found);
    if (!sum->example || complexity < sum->complexity ||
        (complexity == sum->complexity && item->index < sum->index)) {
        alphacalc_free(sum->example);
        sum->example = alphacalc_copy(item->problem);
        if (!sum->example) {
            question_accept(item, NULL, ALPHACALC_NO_MEMORY, NULL);
            return;
        }
        sum->example->caller = (call_context){0};
        const char *own = input_word(sum->example, OPTION_SCHEDULE);
        if (!is_a_side("markov", found) && !(own && strcmp(own, "markov") == 0)) {
            alphacalc_set(sum->example, "p", NULL);
        }
        sum->finding = *found;
        sum->complexity = complexity;
        sum->index = item->index;
    }
}

static void answer(question *q)
{
    scoreboard *all = q->job->state;
    bool ignores_hypotheses = q->problem->options[OPTION_IGNORE_HYPOTHESES].number != 0;
    alphacalc_finding findings[MOST_CLAIMS];
    size_t judged = 0;
    for (; q->computes && judged < all->claims; judged++) {
        const alphacalc_finding *found = NULL;
        question_allot(q, q->problem, 1);
        alphacalc_status status =
            alphacalc_check(q->problem, all->tallies[judged].claim->id, &found);
        if (!question_accept(q, q->problem, status, NULL)) {
            return;
        }
        findings[judged] = *found;
        findings[judged].verdict = ignores_hypotheses ? found->observed : found->verdict;
    }
#pragma omp critical
    {
        all->cases += judged > 0;
        for (size_t i = 0; i < judged; i++) {
            count(&all->tallies[i], q, &findings[i]);
        }
    }
}

static void add_counts(record *row, const tally *sum)
{
    const struct {
        const char *key, *title;
        audience readers;
        size_t count;
    } counts[] = {
        {"holds", "holds", FOR_ALL, sum->verdicts[ALPHACALC_HOLDS]},
        {"violated", "violated", FOR_ALL, sum->verdicts[ALPHACALC_VIOLATED]},
        {"undecided", "undecided", FOR_ALL, sum->verdicts[ALPHACALC_UNDECIDED]},
        {"not_applicable", "not applicable", FOR_ALL, sum->verdicts[ALPHACALC_NOT_APPLICABLE]},
        {"ties", NULL, FOR_MACHINES, sum->ties},
        {"proved", "proved", FOR_ALL, sum->proved},
        {"holds_outside", "outside: holds", FOR_ALL, sum->outside[ALPHACALC_HOLDS]},
        {"fails_outside", "fails", FOR_ALL, sum->outside[ALPHACALC_VIOLATED]},
    };
    for (size_t i = 0; i < LENGTH(counts); i++) {
        record_add(row, counts[i].key, counts[i].title, counts[i].readers,
                   exact_cell((double)counts[i].count));
    }
}

/* Why no case put the claim to the test, or NULL if one did. */
static const char *why_untested(const tally *sum, size_t cases)
{
    if (sum->outside[ALPHACALC_NOT_APPLICABLE] < cases) {
        return sum->verdicts[ALPHACALC_NOT_APPLICABLE] < cases ? NULL
               : sum->explored == cases ? "the claim is for plain SGD, so it was only explored"
                                        : "the hypothesis is never met";
    }
    if (sum->without_index > 0) {
        return "both sides are unstable, or both above the limit, so there are no indices to order";
    }
    return strncmp(sum->claim->id, "markov", strlen("markov")) == 0
               ? "it is about the two-state chain, which needs two stepsizes and --p"
               : "it compares problems that do not exist for this schedule, d and b";
}

static const char *add_example(const question *q, record *row, const tally *sum)
{
    if (!sum->example) {
        record_put(row, "counterexample", text_cell(NULL));
        return NULL;
    }
    record *example = record_nest(row, "counterexample");
    add_finding(example, &sum->finding);
    add_inputs(&(question){.job = q->job, .problem = sum->example, .doc = q->doc}, example);
    const char *own = input_word(sum->example, OPTION_SCHEDULE);
    finding_words words = words_for(&sum->finding);
    return document_print(q->doc, "%s%s%s: %s (%s)", own ? own : "", own ? ", " : "",
                          spell_inputs(q->doc, sum->example, NULL), words.order.text,
                          words.verdict.text);
}

static void finish(question *q)
{
    const scoreboard *all = q->job->state;
    document *doc = q->doc;
    const char *examples[MOST_CLAIMS];
    q->computes = all->cases > 0;
    say(doc, "The claims of arXiv 2302.05516 on %zu setting%s:", all->cases,
        all->cases == 1 ? "" : "s");
    record *rows = record_list(&doc->root, "claims");
    for (size_t i = 0; i < all->claims; i++) {
        const tally *sum = &all->tallies[i];
        record *row = record_nest(rows, NULL);
        record_add(row, "id", "claim", FOR_ALL, text_cell(sum->claim->id));
        record_add(row, "paper", NULL, FOR_MACHINES, text_cell(sum->claim->paper));
        record_add(row, "statement", NULL, FOR_MACHINES, text_cell(sum->claim->statement));
        record_add(row, "hypothesis", NULL, FOR_MACHINES, text_cell(sum->claim->hypothesis));
        add_counts(row, sum);
        examples[i] = add_example(q, row, sum);
        record_add(row, "counterexample", NULL, FOR_CSV, text_cell(examples[i]));
        record_add(row, "untested", NULL, FOR_MACHINES, text_cell(why_untested(sum, all->cases)));
        document_add_row(doc, FOR_TABLES, row);
    }
    record_put(&doc->root, "cases", exact_cell((double)all->cases));
    record_put(&doc->root, "version", text_cell(alphacalc_version()));
    say(doc, "Proved counts those that hold by exact arithmetic. The last two columns say what "
             "happened in the cases that are outside the hypothesis.");
    for (size_t i = 0; i < all->claims; i++) {
        const tally *sum = &all->tallies[i];
        const alphacalc_claim *claim = sum->claim;
        paragraph(doc);
        say(doc, "%s (%s): %s. Hypothesis: %s.", claim->id, claim->paper, claim->statement,
            claim->hypothesis);
        size_t uncompared = sum->outside[ALPHACALC_NOT_APPLICABLE];
        if (why_untested(sum, all->cases)) {
            say(doc, "Nothing was tested: %s.", why_untested(sum, all->cases));
        } else if (uncompared > 0) {
            say(doc, "Not tested in %zu of the settings, which give no two indices to compare.",
                uncompared);
        }
        if (examples[i]) {
            say(doc, "Simplest counterexample: %s.", examples[i]);
        }
        if (sum->refutations > 0) {
            q->status = ALPHACALC_REFUTED;
            q->message = document_print(doc, "%s is violated in %zu of the cases", claim->id,
                                        sum->refutations);
            document_add_note(doc, q->status, q->message);
        }
    }
}

static alphacalc_status begin(request *job, document *doc)
{
    scoreboard *all = job->state = document_alloc(doc, sizeof *all);
    if (!all) {
        return problem_no_memory(job->problem);
    }
    *all = (scoreboard){0};
    bool is_one_case = false;
    for (option_id id = 0; id < OPTION_METHOD; id++) {
        is_one_case |= job->given[id];
    }
    job->own_rows = is_one_case || job->has_rows ? 0 : check_grid_size();
    const char *wanted = input_word(job->problem, OPTION_CLAIM);
    const char *ids = "";
    for (size_t i = 0; i < MOST_CLAIMS && alphacalc_claim_at(i); i++) {
        const alphacalc_claim *claim = alphacalc_claim_at(i);
        ids = document_print(doc, "%s%s%s", ids, *ids ? ", " : "", claim->id);
        if (!wanted || strcmp(wanted, claim->id) == 0) {
            all->tallies[all->claims++].claim = claim;
        }
    }
    return all->claims ? ALPHACALC_OK
                       : problem_say(job->problem, ALPHACALC_BAD_INPUT,
                                     "--claim takes one of %s; not '%.60s'", ids, wanted);
}

static void release(request *job)
{
    scoreboard *all = job->state;
    for (size_t i = 0; all && i < all->claims; i++) {
        alphacalc_free(all->tallies[i].example);
    }
}

const command check_command = {
    {"check", "the paper's claims, on a built-in grid, one setting or a file of them",
     "alphacalc check\n"
     "alphacalc check --claim cyclic_vs_constant --d 15 --b 12 --eta 0.509 --range 0.024\n"},
    .takes = {[OPTION_CASES] = true, [OPTION_CLAIM] = true, [OPTION_IGNORE_HYPOTHESES] = true},
    .refuses_own_data = true,
    .keeps_unused = true,
    .begin = begin,
    .answer = answer,
    .own_row = check_grid_row,
    .finish = finish,
    .summarizes = true,
    .release = release,
};
