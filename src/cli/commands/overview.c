/* The bare command: one alpha explained, and set beside the other schedules. */
#include "cli/commands/commands.h"
#include "cli/commands/verdict.h"

#include <math.h>
#include <string.h>

static const char *const rivals[] = {"markov", "iid", "cyclic", "constant"};
static const char *const orderings[] = {"markov_vs_iid", "markov_vs_cyclic", "iid_vs_cyclic",
                                        "iid_vs_constant", "cyclic_vs_constant"};

enum { MOST_ROWS = 1 + LENGTH(rivals), MOST_SHARES = 40 };

/* The first is the schedule that was asked for. */
typedef struct {
    alphacalc_problem *problems[MOST_ROWS];
    outcome outcomes[MOST_ROWS];
    size_t count;
} lineup;

static exit_code gather(request *job, lineup *rows)
{
    alphacalc_validate(job->problem); /* so that the rows share prepared data */
    alphacalc_problem *own = rows->problems[rows->count++] =
        must_have(alphacalc_copy(job->problem));
    alphacalc_drop_unused(own);
    exit_code code = conclude(own, alphacalc_validate(own));
    if (code) {
        return code;
    }
    /* Only the shape of the grid and p can be meant for another row. */
    arg_set shared = ARG_BIT(ARG_RANGE) | ARG_BIT(ARG_LEVELS) | ARG_BIT(ARG_P);
    arg_set unused = unused_args(own, job->given);
    for (size_t i = 0; i < LENGTH(rivals) && !code; i++) {
        alphacalc_problem **rival = &rows->problems[rows->count];
        if (strcmp(rivals[i], input_word(own, ARG_SCHEDULE)) != 0) {
            code = conclude(job->problem, alphacalc_counterpart(job->problem, rivals[i], rival));
            unused &= *rival ? ~shared | unused_args(*rival, unused) : unused;
            rows->count += *rival != NULL;
        }
    }
    return code ? code : refuse_unused(unused);
}

static void explain_index(document *doc, alphacalc_problem *problem, const outcome *found)
{
    spelling alpha = found->has_digits
                         ? spell(numeral_cell(found->alpha_digits))
                         : spell_estimate(CELL_INDEX, found->alpha, found->most_digits);
    spelling rho = found->has_digits ? spell(numeral_cell(found->rho_digits))
                                     : spell_estimate(CELL_VALUE, found->rho, found->most_digits);

    if (found->status == ALPHACALC_OK) {
        say(doc, "Tail index α %s%s%s", alpha.text[0] == '<' ? "" : "= ", alpha.text,
            is_sampled(problem) ? " (a 99% interval)" : "");
    }
    say(doc, "Mean log growth per step ρ = %s", rho.text);
    paragraph(doc);
    if (found->status == ALPHACALC_OK) {
        say(doc,
            "As ρ is negative, the distance ‖x‖ to the optimum settles into a stationary law. Its "
            "tail P(‖x‖ > u) falls like u^(−α): the smaller α, the more common large excursions "
            "are.");
    }
}

static void explain_isotropic(document *doc, const outcome *found)
{
    if (found->isotropic_status == ALPHACALC_OK) {
        say(doc,
            "Isotropic Gaussian data of the same dimension and total variance would give α = %s.",
            spell(result_cell(CELL_INDEX, found->isotropic_alpha, 4)).text);
    } else if (found->isotropic_status != ALPHACALC_NONE) {
        say(doc, "Isotropic Gaussian data of the same dimension and total variance would be: %s.",
            alphacalc_status_name(found->isotropic_status));
    }
}

static void show_shares(document *doc, record *summary, alphacalc_problem *problem,
                        alphacalc_estimate alpha)
{
    double stepsizes[MOST_SHARES];
    double ends[2][MOST_SHARES];
    size_t count = 0;
    /* At either end of alpha's interval, widened to cover the error of each h. */
    double reach = alpha.error + 1e-8 * alpha.value;
    for (int i = 0; i < 2 && alpha.value > 2 * reach; i++) {
        alphacalc_tail_shares(problem, alpha.value + (i ? reach : -reach), stepsizes, ends[i],
                              MOST_SHARES, &count);
    }
    json_t *list = must_have(json_array());
    char words[1024] = "";
    for (size_t i = 0; i < count; i++) {
        double share = (ends[0][i] + ends[1][i]) / 2;
        json_array_append_new(list, json_pack("{sfsfsf}", "eta", stepsizes[i], "share", share,
                                              "share_error", fabs(ends[1][i] - share) + 1e-9));
        size_t used = strlen(words);
        if (count <= 4 || share >= 0.05) {
            snprintf(words + used, sizeof words - used, "%s%.0f%% follow%s %.6g", used ? ", " : "",
                     100 * share, used ? "" : " a step of", stepsizes[i]);
        }
    }
    record_attach(summary, "tail_shares", list);
    if (count > 1 && words[0]) {
        say(doc, "Of the extreme iterates, %s.", words);
    }
}

static void show_equivalent(document *doc, record *summary, const lineup *rows)
{
    alphacalc_estimate eta = {NAN, NAN};
    alphacalc_estimate alpha = rows->outcomes[0].alpha;
    if (strcmp(input_word(rows->problems[0], ARG_SCHEDULE), "constant") != 0 &&
        is_isotropic(rows->problems[0]) && alpha.value > 2 * alpha.error) {
        /* The stepsize falls as alpha rises, so the ends of alpha's interval bound it. */
        alphacalc_problem *constant = must_have(alphacalc_copy(rows->problems[rows->count - 1]));
        alphacalc_set(constant, "method", NULL);
        alphacalc_estimate ends[2];
        for (int i = 0; i < 2; i++) {
            alphacalc_tune(constant, "eta", alpha.value + (i ? -alpha.error : alpha.error),
                           &ends[i]);
        }
        eta.value = (ends[0].value + ends[1].value) / 2;
        eta.error = fabs(ends[1].value - eta.value) + fmax(ends[0].error, ends[1].error);
        alphacalc_free(constant);
    }
    add_result(summary, "equivalent_eta", "equivalent_eta_error", NULL, CELL_VALUE, eta, 0);
    if (!isnan(eta.value)) {
        say(doc, "A constant stepsize of %s would give the same α.",
            spell(result_cell(CELL_VALUE, eta, 6)).text);
    }
}

static void show_own(request *job, const lineup *rows)
{
    alphacalc_problem *own = rows->problems[0];
    const outcome *found = &rows->outcomes[0];
    document *doc = &job->doc;
    record summary;
    record_start(&summary);
    add_outcome(&summary, found, !is_isotropic(own));
    double log_growth = add_schedule_facts(&summary, own, found);
    add_provenance(&summary, doc, own, job->values, 0);
    moments known = moments_of(own, found);
    for (int i = 0; i < 2; i++) {
        moment_state state = i ? known.variance : known.mean;
        record_add(&summary, i ? "variance_finite" : "mean_finite", NULL, FOR_JSON,
                   state == MOMENT_UNSURE ? text_cell(NULL) : truth_cell(state == MOMENT_FINITE));
    }
    describe_problem(doc, own, job->values);
    explain_index(doc, own, found);
    explain_moments(doc, found, known);
    explain_isotropic(doc, found);
    show_shares(doc, &summary, own, found->alpha);
    show_equivalent(doc, &summary, rows);
    explain_cycle_growth(doc, log_growth);
    write_table(doc, FOR_JSON, NULL, &summary, 1);
}

/* Orders outcomes from unstable to light, with failures last. */
static double lightness(const outcome *found)
{
    return found->status < ALPHACALC_OK ? INFINITY : fmin(index_of(found), 1e300);
}

/* Such as "markov < iid ? cyclic", where the errors leave the second pair undecided. */
static void say_order(document *doc, const lineup *rows, const size_t *order)
{
    char words[128] = "";
    bool unsure = false;
    for (size_t i = 0; i < rows->count && rows->outcomes[order[i]].status >= ALPHACALC_OK; i++) {
        const outcome *now = &rows->outcomes[order[i]];
        const outcome *before = &rows->outcomes[order[i ? i - 1 : 0]];
        double error = fmax(now->alpha.error, 0) + fmax(before->alpha.error, 0);
        bool apart = lightness(now) - lightness(before) > error;
        unsure |= i > 0 && !apart;
        size_t used = strlen(words);
        snprintf(words + used, sizeof words - used, "%s%s",
                 i == 0  ? ""
                 : apart ? " < "
                         : " ? ",
                 input_word(rows->problems[order[i]], ARG_SCHEDULE));
    }
    paragraph(doc);
    say(doc, "Order of α: %s%s.", words,
        unsure ? " (? marks a pair that can't be told apart)" : "");
}

static void show_comparison(request *job, lineup *rows, bool with_order)
{
    size_t order[MOST_ROWS];
    for (size_t i = 0; i < rows->count; i++) {
        size_t place = i;
        for (; place > 0 &&
               lightness(&rows->outcomes[order[place - 1]]) > lightness(&rows->outcomes[i]);
             place--) {
            order[place] = order[place - 1];
        }
        order[place] = i;
    }
    record table[MOST_ROWS];
    for (size_t i = 0; i < rows->count; i++) {
        alphacalc_problem *problem = rows->problems[order[i]];
        outcome found = rows->outcomes[order[i]];
        found.has_digits = false;
        record_start(&table[i]);
        record_add(&table[i], "schedule", NULL, FOR_JSON,
                   text_cell(input_word(problem, ARG_SCHEDULE)));
        add_inputs(&table[i], problem, job->values, input_columns(job->given),
                   ARG_BIT(ARG_SCHEDULE));
        add_outcome(&table[i], &found, !is_isotropic(problem));
        add_provenance(&table[i], &job->doc, problem, job->values, 0);
    }
    paragraph(&job->doc);
    say(&job->doc, "The schedules at the same mean stepsize, heaviest tail first:");
    write_table(&job->doc, FOR_ALL, "comparison", table, rows->count);
    if (with_order) {
        say_order(&job->doc, rows, order);
    }
}

/* Fills `findings` with the orderings that speak of these schedules. */
static exit_code judge(request *job, alphacalc_finding *findings, size_t *count)
{
    for (size_t i = 0; i < LENGTH(orderings) && is_isotropic(job->problem); i++) {
        const alphacalc_finding *found = NULL;
        exit_code code =
            conclude(job->problem, alphacalc_check(job->problem, orderings[i], &found));
        if (code) {
            return code;
        }
        if (!isnan(found->heavier.value)) {
            findings[(*count)++] = *found;
        }
    }
    return EXIT_ANSWERED;
}

static void show_claims(document *doc, const alphacalc_finding *findings, size_t count)
{
    record table[LENGTH(orderings)];
    finding_words words[LENGTH(orderings)];
    bool proved = false;
    for (size_t i = 0; i < count; i++) {
        const alphacalc_claim *claim = findings[i].claim;
        words[i] = words_for(&findings[i]);
        proved |= findings[i].proved_at > 0;
        record_start(&table[i]);
        record_add(&table[i], "id", NULL, FOR_JSON, text_cell(claim->id));
        record_add(&table[i], "paper", "claim", FOR_ALL, text_cell(claim->paper));
        record_add(&table[i], "statement", NULL, FOR_JSON, text_cell(claim->statement));
        record_add(&table[i], "hypothesis", NULL, FOR_JSON, text_cell(claim->hypothesis));
        record_add(&table[i], NULL, "order of α", FOR_PEOPLE, text_cell(words[i].order.text));
        record_add(&table[i], NULL, "verdict", FOR_PEOPLE, text_cell(words[i].verdict.text));
        add_finding(&table[i], &findings[i]);
    }
    if (count > 0) {
        paragraph(doc);
        say(doc,
            "The orderings that Gürbüzbalaban, Hu, Şimşekli and Zhu claim (arXiv 2302.05516):");
    }
    write_table(doc, FOR_PEOPLE | FOR_JSON, "claims", table, count);
    for (size_t i = 0; i < count; i++) {
        const alphacalc_claim *claim = findings[i].claim;
        if (findings[i].verdict != findings[i].observed) {
            say(doc, "%s, that %s, is expected only if %s.", claim->paper, claim->statement,
                claim->hypothesis);
        }
    }
    if (proved) {
        say(doc,
            "Proved: exact arithmetic shows that the moment of order s is finite for only one of "
            "the two.");
    }
}

static exit_code answer(request *job, lineup *rows)
{
    exit_code code = EXIT_ANSWERED;
    for (size_t i = 0; i < rows->count; i++) {
        rows->outcomes[i] = solve_problem(rows->problems[i], i == 0 ? job->digits : 0);
        alphacalc_status status = rows->outcomes[i].status;
        if (status < ALPHACALC_OK && i == 0) {
            return conclude(rows->problems[i], status);
        }
        if (status < ALPHACALC_OK) {
            code = complain(exit_code_of(status), "%s: %s",
                            input_word(rows->problems[i], ARG_SCHEDULE),
                            alphacalc_message(rows->problems[i]));
        }
    }
    alphacalc_finding findings[LENGTH(orderings)];
    size_t count = 0;
    exit_code judged = judge(job, findings, &count);
    show_own(job, rows);
    /* Without a claim about the schedule asked for, the order is simply stated. */
    bool is_cited = false;
    const char *own = input_word(rows->problems[0], ARG_SCHEDULE);
    for (size_t i = 0; i < count; i++) {
        is_cited |=
            !strcmp(findings[i].heavier_name, own) || !strcmp(findings[i].lighter_name, own);
    }
    show_comparison(job, rows, !is_cited);
    show_claims(&job->doc, findings, count);
    return code ? code : judged;
}

exit_code run_overview(request *job)
{
    lineup rows = {0};
    exit_code code = gather(job, &rows);
    code = code ? code : answer(job, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        alphacalc_free(rows.problems[i]);
    }
    return code;
}
