/* The bare command: one alpha explained, and set beside the other schedules. */
#include "commands/verdict.h"

#include <stdlib.h>
#include <string.h>

static const char *const rivals[] = {"walk", "uniform", "markov", "iid", "cyclic", "constant"};
static const char *const orderings[] = {"markov_vs_iid",   "markov_vs_cyclic",   "iid_vs_cyclic",
                                        "iid_vs_constant", "cyclic_vs_constant", "stride"};

enum { MOST_SCHEDULES = 1 + LENGTH(rivals), MOST_SHARES = 40 };

/* The proofs of the orderings get this many seconds in all, which few levels can use. */
#define PROOF_SECONDS 1.0
enum { MOST_PROVED_LEVELS = 32 };

/* The first is the schedule that was asked for. */
typedef struct {
    question entries[MOST_SCHEDULES];
    outcome outcomes[MOST_SCHEDULES];
    size_t count;
} lineup;

static const char *name_of(const question *entry)
{
    return input_word(entry->problem, OPTION_SCHEDULE);
}

static void enter(lineup *rows, const question *q, alphacalc_problem *problem)
{
    if (problem) {
        rows->entries[rows->count] = *q;
        rows->entries[rows->count++].problem = problem;
    }
}

static bool gather(question *q, lineup *rows)
{
    alphacalc_validate(q->problem); /* so that the rows share prepared data */
    alphacalc_problem *own = question_copy(q, q->problem);
    if (!own) {
        return false;
    }
    enter(rows, q, own);
    alphacalc_drop_unused(own);
    bool is_valid = question_accept(q, own, alphacalc_validate(own), NULL);
    for (size_t i = 0; i < LENGTH(rivals) && is_valid; i++) {
        alphacalc_problem *rival = NULL;
        /* Uniform stepsizes are shown as the limit of a walk. */
        bool is_wanted =
            strcmp(rivals[i], "uniform") != 0 || problem_has(q->problem, OPTION_STRIDE);
        if (is_wanted && strcmp(rivals[i], name_of(rows->entries)) != 0) {
            is_valid = question_accept(q, q->problem,
                                       alphacalc_counterpart(q->problem, rivals[i], &rival), NULL);
            enter(rows, q, rival);
        }
    }
    bool used[OPTION_COUNT] = {false};
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        /* Only the shape of the grid, p and the stride can be meant for another row. */
        bool is_shared = id >= OPTION_RANGE && id <= OPTION_STRIDE;
        for (size_t i = 0; i < (is_shared ? rows->count : 1); i++) {
            used[id] |= input_is_used(q->job, rows->entries[i].problem, id);
        }
    }
    return is_valid && question_accept(q, q->job->problem, refuse_unused(q->job, used), NULL);
}

/* Such as "= 2.72 ± 0.02", "< 3e-10" or "= 2 to 3". */
static const char *spell_value(document *doc, cell value, const char *digits)
{
    spelling shown = spell(*digits ? numeral_cell(digits) : value);
    spelling error = spell(estimate_cell(CELL_ERROR, value.number, value.most_digits));
    bool is_bound = shown.text[0] == '<' || shown.text[0] == '>';
    bool has_error = !*digits && !is_bound && error.text[0];
    return document_print(doc, "%s%s%s%s", is_bound ? "" : "= ", shown.text, has_error ? " ± " : "",
                          has_error ? error.text : "");
}

static void explain_index(const question *own, const outcome *found, moments known)
{
    document *doc = own->doc;
    if (found->status <= ALPHACALC_OK) {
        say(doc, "Tail index α %s%s", spell_value(doc, found->alpha, found->alpha_digits),
            own->problem->setting.method == METHOD_MC ? " (a 99% interval)" : "");
    }
    say(doc, "Mean log growth per step ρ %s", spell_value(doc, found->rho, found->rho_digits));
    paragraph(doc);
    if (found->status == ALPHACALC_OK) {
        say(doc,
            "As ρ is negative, the distance ‖x‖ to the optimum settles into a stationary law. Its "
            "tail P(‖x‖ > u) falls like u^(−α): the smaller α, the more common large excursions "
            "are.");
    }
    explain_status(doc, found->status);
    if (found->status <= ALPHACALC_OK) {
        explain_moments(doc, known);
    }
    if (found->isotropic_status == ALPHACALC_OK) {
        say(doc,
            "Isotropic Gaussian data of the same dimension and total variance would give α = %s.",
            spell(estimate_cell(CELL_INDEX, found->isotropic_alpha.number, 4)).text);
    } else if (found->isotropic_status != ALPHACALC_NONE) {
        say(doc, "Isotropic Gaussian data of the same dimension and total variance would be: %s.",
            alphacalc_status_name(found->isotropic_status));
    }
}

static void show_shares(const question *own, alphacalc_estimate alpha)
{
    document *doc = own->doc;
    double stepsizes[MOST_SHARES];
    double ends[2][MOST_SHARES];
    size_t count = 0;
    /* At either end of alpha's interval, widened to cover the error of each h. */
    double reach = alpha.error + 1e-8 * alpha.value;
    for (int i = 0; i < 2 && alpha.value > 2 * reach && (i == 0 || count > 0); i++) {
        question_try(own, alphacalc_tail_shares(own->problem, alpha.value + (i ? reach : -reach),
                                                stepsizes, ends[i], MOST_SHARES, &count));
    }
    record *list = record_list(&doc->root, "tail_shares");
    const char *words = "";
    for (size_t i = 0; i < count; i++) {
        double share = (ends[0][i] + ends[1][i]) / 2;
        record *item = record_nest(list, NULL);
        record_put(item, "eta",
                   estimate_cell(CELL_VALUE, (alphacalc_estimate){stepsizes[i], 0}, 0));
        record_add_result(
            item, "share", NULL, NULL, FOR_JSON,
            estimate_cell(CELL_VALUE, (alphacalc_estimate){share, fabs(ends[1][i] - share) + 1e-9},
                          0));
        if (count <= 4 || share >= 0.05) {
            words = document_print(doc, "%s%s%.0f%% follow%s %.6g", words, *words ? ", " : "",
                                   100 * share, *words ? "" : " a step of", stepsizes[i]);
        }
    }
    if (count > 1 && *words) {
        say(doc, "Of the extreme iterates, %s.", words);
    }
}

static void show_equivalent(const question *q, const lineup *rows)
{
    alphacalc_estimate eta = no_estimate;
    alphacalc_estimate alpha = rows->outcomes[0].alpha.number;
    const question *last = &rows->entries[rows->count - 1];
    alphacalc_problem *constant = question_copy(q, last->problem);
    if (constant && rows->count > 1 && strcmp(name_of(last), "constant") == 0 &&
        model_can(problem_model(constant), ABILITY_QUADRATURE) && alpha.value > 2 * alpha.error) {
        /* The stepsize falls as alpha rises, so the ends of alpha's interval bound it. */
        problem_unset(constant, OPTION_METHOD);
        question_allot(q, constant, 1);
        alphacalc_estimate ends[2];
        for (int i = 0; i < 2; i++) {
            question_try(q,
                         alphacalc_tune(constant, "eta",
                                        alpha.value + (i ? -alpha.error : alpha.error), &ends[i]));
        }
        eta.value = (ends[0].value + ends[1].value) / 2;
        eta.error = fabs(ends[1].value - eta.value) + fmax(ends[0].error, ends[1].error);
    }
    alphacalc_free(constant);
    cell value = estimate_cell(CELL_VALUE, eta, 6);
    record_add_result(&q->doc->root, "equivalent_eta", NULL, NULL, FOR_JSON, value);
    if (!isnan(eta.value)) {
        say(q->doc, "A constant stepsize of %s%s would give the same α.", spell(value).text,
            problem_has(q->problem, OPTION_MOMENTA) ? ", at the mean momentum," : "");
    }
}

static void show_own(const question *q, const lineup *rows)
{
    const question *own = &rows->entries[0];
    const outcome *found = &rows->outcomes[0];
    record *summary = &q->doc->root;
    add_outcome(own, summary, found);
    double log_growth = add_schedule_facts(own, summary, found);
    moments known = moments_of(own, found, moments_by_variance(own, false));
    for (int i = 0; i < 2; i++) {
        moment_state state = i ? known.variance : known.mean;
        record_put(summary, i ? "variance_finite" : "mean_finite",
                   state == MOMENT_UNSURE ? text_cell(NULL) : truth_cell(state == MOMENT_FINITE));
    }
    add_provenance(own, summary);
    describe_problem(own);
    explain_index(own, found, known);
    show_shares(own, found->alpha.number);
    show_equivalent(q, rows);
    explain_cycle_growth(q->doc, log_growth);
    for (size_t i = 0; i < rows->count; i++) {
        warn_of_optimizer(&rows->entries[i]);
    }
    end_row(own, summary, 0);
}

/* Orders outcomes from unstable to light, with failures last. */
static double lightness(const outcome *found)
{
    return found->status < ALPHACALC_OK ? INFINITY : fmin(index_of(found), 1e300);
}

/* Such as "markov < iid ? cyclic", where the errors leave the second pair undecided. */
static void say_order(document *doc, const lineup *rows, const size_t *order)
{
    const char *words = "";
    bool unsure = false;
    for (size_t i = 0; i < rows->count && rows->outcomes[order[i]].status >= ALPHACALC_OK; i++) {
        const outcome *now = &rows->outcomes[order[i]];
        const outcome *before = &rows->outcomes[order[i ? i - 1 : 0]];
        double error = fmax(now->alpha.number.error, 0) + fmax(before->alpha.number.error, 0);
        bool apart = lightness(now) - lightness(before) > error;
        unsure |= i > 0 && !apart;
        words = document_print(doc, "%s%s%s", words,
                               i == 0  ? ""
                               : apart ? " < "
                                       : " ? ",
                               name_of(&rows->entries[order[i]]));
    }
    paragraph(doc);
    if (*words) {
        say(doc, "Order of α: %s%s.", words,
            unsure ? " (? marks a pair that can't be told apart)" : "");
    }
}

static void show_comparison(const question *q, const lineup *rows, bool with_order)
{
    document *doc = q->doc;
    size_t order[MOST_SCHEDULES];
    interval means = {INFINITY, 0};
    for (size_t i = 0; i < rows->count; i++) {
        size_t place = i;
        for (; place > 0 &&
               lightness(&rows->outcomes[order[place - 1]]) > lightness(&rows->outcomes[i]);
             place--) {
            order[place] = order[place - 1];
        }
        order[place] = i;
        double mean = rows->entries[i].problem->setting.plan.mean;
        means = (interval){smaller(means.low, mean), larger(means.high, mean)};
    }
    paragraph(doc);
    say(doc, "The schedules %s, heaviest tail first:",
        means_differ(means)                       ? "on the same stepsizes, whose means differ"
        : problem_has(q->problem, OPTION_MOMENTA) ? "at the same mean stepsize and momentum"
                                                  : "at the same mean stepsize");
    record *table = record_list(&doc->root, "comparison");
    for (size_t i = 0; i < rows->count; i++) {
        const question *entry = &rows->entries[order[i]];
        outcome found = rows->outcomes[order[i]];
        found.has_digits = false;
        record *row = record_nest(table, NULL);
        record_add(row, "schedule", "schedule", FOR_PEOPLE | FOR_JSON, text_cell(name_of(entry)));
        begin_row(entry, row);
        add_outcome(entry, row, &found);
        record_add(row, "mean_eta", "mean η", means_differ(means) ? FOR_ALL : FOR_MACHINES,
                   exact_cell(entry->problem->setting.plan.mean));
        /* The rows of a table have the same columns, so all get brackets if one does. */
        question whole = *entry;
        whole.status = q->status;
        end_row(&whole, row, FOR_TABLES);
        add_provenance(entry, row);
    }
    if (with_order) {
        say_order(doc, rows, order);
    }
}

/* Fills `outcomes` with the orderings that speak of these schedules, and returns their count. */
static size_t judge(question *q, judgement *outcomes)
{
    size_t count = 0;
    for (size_t i = 0;
         i < LENGTH(orderings) && model_can(problem_model(q->problem), ABILITY_CLAIMS); i++) {
        question_allot(q, q->problem, 1);
        alphacalc_status status =
            claim_judge(q->problem, claim_entry_named(orderings[i]), &outcomes[count]);
        if (!question_accept(q, q->problem, status, NULL)) {
            break;
        }
        count += isnan(outcomes[count].found.heavier.value) ? 0 : 1;
    }
    return count;
}

static void prove_quickly(const question *q, judgement *outcomes, size_t count)
{
    call_context *caller = &q->problem->caller;
    double deadline = processor_seconds() + PROOF_SECONDS;
    caller->deadline = q->deadline > 0 ? smaller(q->deadline, deadline) : deadline;
    caller->memo = memo_new();
    for (size_t i = 0; i < count && context_seconds_left(caller) > 0; i++) {
        question_try(q, judgement_prove(&outcomes[i], q->problem, NULL));
    }
    free(caller->memo);
    caller->memo = NULL;
}

static void show_claims(const question *q, const judgement *outcomes, size_t count)
{
    document *doc = q->doc;
    bool is_claimed = problem_model(q->problem)->has_claims;
    bool proved = false;
    if (count > 0) {
        paragraph(doc);
        say(doc,
            "The orderings that Gürbüzbalaban, Hu, Şimşekli and Zhu claim (arXiv 2302.05516):");
    }
    record *table = record_list(&doc->root, "claims");
    for (size_t i = 0; i < count; i++) {
        const alphacalc_claim *claim = outcomes[i].found.claim;
        finding_words words = words_for(&outcomes[i]);
        proved |= judgement_is_proved(&outcomes[i]);
        record *row = record_nest(table, NULL);
        record_put(row, "id", text_cell(claim->id));
        record_add(row, "paper", "claim", FOR_ALL, text_cell(claim->paper));
        record_put(row, "statement", text_cell(claim->statement));
        record_put(row, "hypothesis", text_cell(claim->hypothesis));
        record_add(row, NULL, "order of α", FOR_PEOPLE, text_cell(words.order.text));
        record_add(row, NULL, "verdict", FOR_PEOPLE, text_cell(words.verdict.text));
        add_finding(row, &outcomes[i]);
        document_add_row(doc, FOR_PEOPLE, row);
    }
    for (size_t i = 0; i < count; i++) {
        const alphacalc_claim *claim = outcomes[i].found.claim;
        if (is_claimed && outcomes[i].found.verdict != outcomes[i].found.observed) {
            say(doc, "%s, that %s, is expected only if %s.", claim->paper, claim->statement,
                claim->hypothesis);
        }
    }
    if (!is_claimed && count > 0) {
        say(doc, "They are claimed for plain SGD, and need not hold for this optimizer.");
    }
    if (proved) {
        paragraph(doc);
        say(doc,
            "Proved: the moment of order s grows by λ(s) in a step, and is finite where that is "
            "below 1.");
    }
    for (size_t i = 0; i < count; i++) {
        say_certificate(doc, outcomes[i].found.claim->paper, &outcomes[i]);
    }
}

static void compare(question *q, lineup *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        question *entry = &rows->entries[i];
        /* The schedule that was asked for gets half the time. */
        size_t parts = i > 0 ? rows->count - i : rows->count > 1 ? 2 : 1;
        outcome *found = &rows->outcomes[i];
        *found = solve_problem(entry, i == 0 ? q->job->digits : 0, parts);
        if (!question_accept(q, entry->problem, found->status, i > 0 ? name_of(entry) : NULL)) {
            entry->status = found->status;
            entry->message = document_keep(q->doc, entry->problem->caller.message);
        }
        if (!question_goes_on(q)) {
            return;
        }
        solve_isotropic(entry, found);
    }
    judgement outcomes[LENGTH(orderings)];
    size_t count = judge(q, outcomes);
    if (rows->entries->problem->setting.levels <= MOST_PROVED_LEVELS) {
        prove_quickly(q, outcomes, count);
    }
    show_own(q, rows);
    /* Without a claim about the schedule asked for, the order is simply stated. */
    bool is_cited = false;
    for (size_t i = 0; i < count; i++) {
        is_cited |= is_a_side(name_of(rows->entries), &outcomes[i].found);
    }
    show_comparison(q, rows, !is_cited);
    show_claims(q, outcomes, count);
}

static void answer(question *q)
{
    lineup rows = {0};
    if (gather(q, &rows)) {
        compare(q, &rows);
    } else {
        q->computes = false;
    }
    for (size_t i = 0; i < rows.count; i++) {
        alphacalc_free(rows.entries[i].problem);
    }
}

const command overview_command = {
    {"", "alpha explained, beside the other schedules on the same stepsizes",
     "alphacalc --schedule markov --p 0.3 --d 20 --b 4\n"
     "alphacalc --steps-file lr.csv --d 100 --b 32\n"
     "alphacalc sweep --vary eta=0.1:0.3:21 --d 20 --b 4 --format csv\n"
     "alphacalc tune --for eta --alpha 3 --d 20 --b 4\n"},
    .takes = {[OPTION_DIGITS] = true},
    .keeps_unused = true,
    .answer = answer,
};
