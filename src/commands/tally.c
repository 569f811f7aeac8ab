#include "commands/tally.h"

#include "questions/certificate.h"

#include <string.h>

bool accept_for_proof(question *q, alphacalc_problem *problem)
{
    alphacalc_problem *own = question_copy(q, problem);
    if (!own) {
        return false;
    }
    alphacalc_drop_unused(own);
    /* A model that has only the proofs at an even s is held to those. */
    bool is_exact = model_can(problem_model(own), ABILITY_PROOF);
    alphacalc_status status =
        certificate_require(own, is_exact ? ABILITY_PROOF : ABILITY_ENCLOSURE);
    bool is_accepted = question_accept(q, own, status, NULL);
    alphacalc_free(own);
    return is_accepted;
}

static double complexity_of(alphacalc_problem *problem, const alphacalc_finding *found)
{
    double size = log2(fmax(input_number(problem, OPTION_D), 1) * input_number(problem, OPTION_B)) +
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

/* A copy that outlives its row, and so reports to the request. */
static alphacalc_problem *kept_copy(const question *q, const alphacalc_problem *problem)
{
    alphacalc_problem *copy = problem ? question_copy(q, problem) : NULL;
    if (copy) {
        copy->caller = q->job->problem->caller;
    }
    return copy;
}

bool tally_count(tally *sum, question *q, const judgement *ruling, alphacalc_problem *problem,
                 alphacalc_problem *other)
{
    const alphacalc_finding *found = &ruling->found;
    sum->verdicts[found->verdict]++;
    sum->outside[found->observed] += found->verdict == ALPHACALC_NOT_APPLICABLE;
    sum->ties += found->is_tie && found->verdict == ALPHACALC_HOLDS;
    sum->proved += judgement_is_proved(ruling) && found->verdict == ALPHACALC_HOLDS;
    sum->without_index +=
        found->observed == ALPHACALC_NOT_APPLICABLE && !isnan(found->heavier.value);
    if (judgement_is_strict(ruling)) {
        bool is_light = smaller(found->heavier.value, found->lighter.value) > LIGHT_INDEX;
        sum->strict[is_light]++;
        sum->unproved[is_light] += !judgement_is_proved(ruling);
    }
    if (found->observed != ALPHACALC_VIOLATED) {
        return false;
    }
    double complexity = complexity_of(problem, found);
    if (sum->example && (complexity > sum->complexity ||
                         (complexity == sum->complexity && q->index > sum->index))) {
        return false;
    }
    tally_free(sum);
    sum->example = kept_copy(q, problem);
    sum->other = kept_copy(q, other);
    sum->ruling = *ruling;
    sum->complexity = complexity;
    sum->index = q->index;
    return sum->example != NULL;
}

typedef struct {
    const char *key, *title;
    size_t count;
} named_count;

static void add_counts(record *row, const named_count *counts, size_t length, audience readers)
{
    for (const named_count *at = counts; at < counts + length; at++) {
        record_add(row, at->key, at->title, readers & (at->title ? FOR_ALL : FOR_MACHINES),
                   exact_cell((double)at->count));
    }
}

static void add_proof_counts(record *row, const tally *sum, audience readers)
{
    const named_count counts[] = {
        {"strict", "strict orders", sum->strict[0]},
        {"unproved", "not proved", sum->unproved[0]},
        {"strict_above_200", "above 200", sum->strict[1]},
        {"unproved_above_200", "not proved", sum->unproved[1]},
    };
    add_counts(row, counts, LENGTH(counts), readers);
}

static record *add_example(tally *sum, question *q, record *row)
{
    if (!sum->example) {
        record_put(row, "counterexample", text_cell(NULL));
        return NULL;
    }
    question_allot(q, sum->example, 1);
    if (sum->other) {
        question_allot(q, sum->other, 1);
    }
    question_try(q, judgement_prove(&sum->ruling, sum->example, sum->other));
    record *example = record_nest(row, "counterexample");
    add_finding(example, &sum->ruling);
    return example;
}

record *tally_add_row(tally *sum, question *q, record *row)
{
    const alphacalc_claim *claim = sum->claim;
    bool has_hypothesis = claim->paper != NULL;
    const named_count counts[] = {
        {"holds", "holds", sum->verdicts[ALPHACALC_HOLDS]},
        {"violated", "violated", sum->verdicts[ALPHACALC_VIOLATED]},
        {"undecided", "undecided", sum->verdicts[ALPHACALC_UNDECIDED]},
        {"not_applicable", "not applicable", sum->verdicts[ALPHACALC_NOT_APPLICABLE]},
        {"ties", has_hypothesis ? NULL : "ties", sum->ties},
        {"proved", "proved", sum->proved},
        {"holds_outside", has_hypothesis ? "outside: holds" : NULL, sum->outside[ALPHACALC_HOLDS]},
        {"fails_outside", has_hypothesis ? "fails" : NULL, sum->outside[ALPHACALC_VIOLATED]},
    };
    record_add(row, "id", "claim", FOR_ALL, text_cell(claim->id));
    record_add(row, "paper", NULL, FOR_MACHINES, text_cell(claim->paper));
    record_add(row, "statement", NULL, FOR_MACHINES, text_cell(claim->statement));
    record_add(row, "hypothesis", NULL, FOR_MACHINES, text_cell(claim->hypothesis));
    add_counts(row, counts, LENGTH(counts), FOR_ALL);
    if (request_is_on(q->job, OPTION_PROVE)) {
        add_proof_counts(row, sum, FOR_MACHINES);
    }
    return add_example(sum, q, row);
}

void explain_tallies(const question *q, const tally *tallies, size_t count)
{
    document *doc = q->doc;
    bool proves = request_is_on(q->job, OPTION_PROVE);
    say(doc, "Proved counts those that hold by exact %s.%s",
        proves ? "or ball arithmetic" : "arithmetic",
        tallies->claim->paper ? " The last two columns say what happened in the cases that are "
                                "outside the hypothesis."
                              : "");
    if (!proves) {
        return;
    }
    paragraph(doc);
    say(doc,
        "Of all the strict orders that were seen, those whose smaller α is at most %g, and "
        "the rest:",
        LIGHT_INDEX);
    for (const tally *sum = tallies; sum < tallies + count; sum++) {
        record *row = record_new(doc);
        record_add(row, "id", "claim", FOR_PEOPLE, text_cell(sum->claim->id));
        add_proof_counts(row, sum, FOR_PEOPLE);
        document_add_row(doc, FOR_PEOPLE, row);
    }
}

void tally_free(tally *sum)
{
    alphacalc_free(sum->example);
    alphacalc_free(sum->other);
}
