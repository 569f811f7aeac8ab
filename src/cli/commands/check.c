#include "cli/batch.h"
#include "cli/commands/check_grid.h"
#include "cli/commands/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CLAIMS = 32, VERDICTS = 4 };

typedef struct {
    const alphacalc_claim *claim;
    size_t verdicts[VERDICTS];
    size_t outside[VERDICTS]; /* what was observed where the hypothesis is not met */
    size_t ties, proved;
    /* The simplest case in which the claim failed; one under its hypothesis comes first. */
    alphacalc_problem *example;
    alphacalc_finding finding;
    double complexity;
    size_t index;
} tally;

typedef struct {
    tally tallies[MOST_CLAIMS];
    size_t claims, cases;
    bool ignores_hypotheses;
} survey;

static bool is_a_side(const char *schedule, const alphacalc_finding *found)
{
    return schedule && (strcmp(schedule, found->heavier_name) == 0 ||
                        strcmp(schedule, found->lighter_name) == 0);
}

static double complexity_of(alphacalc_problem *problem, const alphacalc_finding *found)
{
    double size = log2(input_number(problem, ARG_D) * input_number(problem, ARG_B)) +
                  fmax(input_number(problem, ARG_LEVELS), 2);
    for (arg_id id = ARG_ETA; id <= ARG_RANGE; id++) {
        size += has_input(problem, id)
                    ? (double)strlen(spell_exact(input_number(problem, id)).text) / 4
                    : 2;
    }
    size += is_a_side(input_word(problem, ARG_SCHEDULE), found) ? 0 : 1;
    /* Two indices in the wrong order say more than an index beside an unstable setting. */
    bool both_stable = found->heavier.value > 0 && found->lighter.value > 0;
    return size + (both_stable ? 0 : 1e3) + (found->verdict == ALPHACALC_VIOLATED ? 0 : 1e6);
}

static void count(tally *sum, const batch_item *item, const alphacalc_finding *found)
{
    sum->verdicts[found->verdict]++;
    sum->outside[found->observed] += found->verdict == ALPHACALC_NOT_APPLICABLE;
    sum->ties += found->is_tie && found->verdict == ALPHACALC_HOLDS;
    sum->proved += found->proved_at && found->verdict == ALPHACALC_HOLDS;
    if (found->observed != ALPHACALC_VIOLATED) {
        return;
    }
    double complexity = complexity_of(item->problem, found);
    if (!sum->example || complexity < sum->complexity ||
        (complexity == sum->complexity && item->index < sum->index)) {
        alphacalc_free(sum->example);
        sum->example = must_have(alphacalc_copy(item->problem));
        const char *own = input_word(sum->example, ARG_SCHEDULE);
        if (!is_a_side("markov", found) && !(own && strcmp(own, "markov") == 0)) {
            alphacalc_set(sum->example, "p", NULL);
        }
        sum->finding = *found;
        sum->complexity = complexity;
        sum->index = item->index;
    }
}

static void work(const batch *rows, batch_item *item, FILE *out)
{
    (void)out;
    survey *all = rows->context;
    alphacalc_finding findings[MOST_CLAIMS];
    for (size_t i = 0; i < all->claims && item->status == ALPHACALC_OK; i++) {
        const alphacalc_finding *found = NULL;
        item->status = alphacalc_check(item->problem, all->tallies[i].claim->id, &found);
        if (item->status == ALPHACALC_OK) {
            findings[i] = *found;
            findings[i].verdict = all->ignores_hypotheses ? found->observed : found->verdict;
        }
    }
    if (item->status != ALPHACALC_OK) {
        return;
    }
#pragma omp critical
    {
        all->cases++;
        for (size_t i = 0; i < all->claims; i++) {
            count(&all->tallies[i], item, &findings[i]);
        }
    }
}

static alphacalc_status vary(const batch *rows, size_t index, alphacalc_problem **problem)
{
    return rows->count > 1 ? check_grid_set(index, *problem) : ALPHACALC_OK;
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

static json_t *example_to_json(const tally *sum)
{
    static const char *const no_values[ARG_COUNT];
    if (!sum->example) {
        return json_null();
    }
    record row;
    record_start(&row);
    add_finding(&row, &sum->finding);
    record_attach(&row, "input", inputs_to_json(sum->example, no_values, 0));
    return record_to_json(&row);
}

static void show(document *doc, const survey *all)
{
    record *rows = must_have(calloc(all->claims + 1, sizeof *rows));
    read_report *examples = must_have(calloc(all->claims, sizeof *examples));
    for (size_t i = 0; i < all->claims; i++) {
        const tally *sum = &all->tallies[i];
        if (sum->example) {
            const char *schedule = input_word(sum->example, ARG_SCHEDULE);
            finding_words words = words_for(&sum->finding);
            snprintf(examples[i].text, sizeof examples[i].text, "%s%s%s: %s (%s)",
                     schedule ? schedule : "", schedule ? ", " : "",
                     spell_inputs(sum->example, ~(arg_set)0).text, words.order.text,
                     words.verdict.text);
        }
        record_add(&rows[i], "id", "claim", FOR_ALL, text_cell(sum->claim->id));
        record_add(&rows[i], "paper", NULL, FOR_MACHINES, text_cell(sum->claim->paper));
        record_add(&rows[i], "statement", NULL, FOR_MACHINES, text_cell(sum->claim->statement));
        record_add(&rows[i], "hypothesis", NULL, FOR_MACHINES, text_cell(sum->claim->hypothesis));
        add_counts(&rows[i], sum);
        record_add(&rows[i], "counterexample", NULL, FOR_CSV, text_cell(examples[i].text));
        record_attach(&rows[i], "counterexample", example_to_json(sum));
    }
    say(doc, "The claims of arXiv 2302.05516 on %zu setting%s:", all->cases,
        all->cases == 1 ? "" : "s");
    write_table(doc, FOR_ALL, "claims", rows, all->claims);
    say(doc, "Proved counts those that hold by exact arithmetic. The last two columns say what "
             "happened in the cases that are outside the hypothesis.");
    for (size_t i = 0; i < all->claims; i++) {
        const alphacalc_claim *claim = all->tallies[i].claim;
        paragraph(doc);
        say(doc, "%s (%s): %s. Hypothesis: %s.", claim->id, claim->paper, claim->statement,
            claim->hypothesis);
        if (examples[i].text[0]) {
            say(doc, "Simplest counterexample: %s.", examples[i].text);
        }
    }
    record *summary = &rows[all->claims];
    record_add(summary, "cases", NULL, FOR_JSON, exact_cell((double)all->cases));
    record_add(summary, "version", NULL, FOR_JSON, text_cell(alphacalc_version()));
    write_table(doc, FOR_JSON, NULL, summary, 1);
    free(examples);
    free(rows);
}

static exit_code choose_claims(const char *wanted, survey *all)
{
    char ids[512] = "";
    for (size_t i = 0; i < MOST_CLAIMS && alphacalc_claim_at(i); i++) {
        const alphacalc_claim *claim = alphacalc_claim_at(i);
        size_t used = strlen(ids);
        snprintf(ids + used, sizeof ids - used, "%s%s", used ? ", " : "", claim->id);
        if (!wanted || strcmp(wanted, claim->id) == 0) {
            all->tallies[all->claims++].claim = claim;
        }
    }
    return all->claims
               ? EXIT_ANSWERED
               : complain(EXIT_BAD_INPUT, "--claim takes one of %s; not '%.60s'", ids, wanted);
}

exit_code run_check(request *job)
{
    survey all = {.ignores_hypotheses = job->values[ARG_IGNORE_HYPOTHESES] != NULL};
    bool is_one_case = job->given & (ARG_BIT(ARG_METHOD) - 1);
    batch rows = {.job = job,
                  .count = is_one_case ? 1 : check_grid_size(),
                  .vary = vary,
                  .keeps_unused = true,
                  .work = work,
                  .context = &all};
    arg_set columns = 0;
    exit_code code = choose_claims(job->values[ARG_CLAIM], &all);
    code = code || !job->values[ARG_CASES] ? code : batch_open_cases(&rows, &columns);
    if (code) {
        return code;
    }
    code = batch_run(&rows);
    if (all.cases > 0) {
        show(&job->doc, &all);
    }
    for (size_t i = 0; i < all.claims; i++) {
        const tally *sum = &all.tallies[i];
        if (sum->verdicts[ALPHACALC_VIOLATED] > 0) {
            code = complain(EXIT_VIOLATED, "%s is violated in %zu of the cases", sum->claim->id,
                            sum->verdicts[ALPHACALC_VIOLATED]);
        }
        alphacalc_free(sum->example);
    }
    return code;
}
