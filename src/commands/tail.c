#include "commands/tail.h"

#include "commands/quantities.h"
#include "questions/law.h"

/* The constant's error is about alpha's times the log of a level, so from this alpha a solved law
 * asks for more of its digits. */
#define LARGE_ALPHA 20.
#define FINER_TOL 1e-13

/* Without --tol, a sampled alpha has this effort. To 1% it could take far longer than the runs,
 * whose own errors are larger. */
#define ALPHA_SAMPLES 6e5

static const char *const keys[OBSERVABLES] = {"distance", "loss_ratio"};
static const char *const titles[OBSERVABLES] = {"‖x‖", "loss / best"};

static alphacalc_status begin(request *job, document *doc)
{
    static const char *const headlines[2][2] = {{"loss_ratio_50"}, {"probability"}};
    (void)doc;
    job->headline = headlines[request_has(job, OPTION_ABOVE) || request_has(job, OPTION_SPIKE)];
    return request_draw_one(job);
}

static void list_levels(const question *q, stationary_law *law)
{
    const number_array *lists[OBSERVABLES] = {q->problem->options[OPTION_ABOVE].array,
                                              q->problem->options[OPTION_SPIKE].array};
    size_t count = (lists[OF_DISTANCE] ? lists[OF_DISTANCE]->rows : 0) +
                   (lists[OF_LOSS] ? lists[OF_LOSS]->rows : 0);
    law->levels = document_alloc(q->doc, (count + 1) * sizeof *law->levels);
    for (observable kind = 0; law->levels && kind < OBSERVABLES; kind++) {
        for (size_t i = 0; lists[kind] && i < lists[kind]->rows; i++) {
            law->levels[law->level_count++] = (law_level){
                kind, lists[kind]->values[i], no_quantity, no_quantity, no_quantity, false};
        }
    }
}

/* --samples is the effort of the runs, and not of alpha. */
static outcome find_index(question *q)
{
    question aside = *q;
    if (question_goes_on(q) && (aside.problem = question_copy(q, q->problem))) {
        problem_unset(aside.problem, OPTION_SAMPLES);
        if (q->problem->setting.method == METHOD_MC && !problem_has(q->problem, OPTION_TOL)) {
            problem_put(aside.problem, OPTION_SAMPLES, ALPHA_SAMPLES);
        }
    } else {
        aside.problem = q->problem;
    }
    outcome found = solve_problem(&aside, 0, 2);
    question_accept(q, aside.problem, found.status, NULL);
    const setting *run = &q->problem->setting;
    if (found.status == ALPHACALC_OK && found.alpha.number.value > LARGE_ALPHA &&
        run->method == METHOD_QUAD && run->model->law && run->model->law->takes(run) &&
        aside.problem != q->problem) {
        problem_put(aside.problem, OPTION_TOL, FINER_TOL);
        outcome finer = solve_problem(&aside, 0, 2);
        found.alpha.number = finer.alpha.number.error < found.alpha.number.error
                                 ? finer.alpha.number
                                 : found.alpha.number;
    }
    if (aside.problem != q->problem) {
        alphacalc_free(aside.problem);
    }
    return found;
}

static bool is_stable(const outcome *index)
{
    return index->status == ALPHACALC_INACCURATE
               ? index->alpha.known.low > 0 || index->rho.known.high < 0
               : index->status >= ALPHACALC_OK && index_of(index) > 0;
}

static alphacalc_estimate alpha_for_law(const outcome *index)
{
    interval known = index->alpha.known;
    return index->status == ALPHACALC_OK ? index->alpha.number
           : index->status == ALPHACALC_INACCURATE && known.low > 0 && isfinite(known.high)
               ? (alphacalc_estimate){(known.low + known.high) / 2, (known.high - known.low) / 2}
               : no_estimate;
}

static void compute(question *q, tail_answer *found)
{
    stationary_law *law = &found->law;
    law->log_constant = law->onset = no_quantity;
    for (size_t i = 0; i < (size_t)OBSERVABLES * QUANTILES; i++) {
        law->quantiles[i / QUANTILES][i % QUANTILES] = no_quantity;
    }
    list_levels(q, law);
    if (question_goes_on(q)) {
        question_accept(q, q->problem, law_check(q->problem, &found->is_round), NULL);
    }
    found->index = find_index(q);
    law->alpha = alpha_for_law(&found->index);
    found->has_law = question_goes_on(q) && law->levels && is_stable(&found->index);
    if (found->has_law) {
        question_allot(q, q->problem, 1);
        question_accept(q, q->problem, law_find(q->problem, law), NULL);
    }
}

quantity level_as(const question *q, const tail_answer *found, const law_level *level,
                  observable kind)
{
    const setting *run = &q->problem->setting;
    if (kind == level->kind || !found->is_round) {
        return kind == level->kind ? quantity_near(level->value, 0) : no_quantity;
    }
    double value = kind == OF_LOSS ? 1 + square(level->value * run->sigma / run->noise)
                                   : sqrt(level->value - 1) * run->noise / run->sigma;
    return isnan(value) ? no_quantity : quantity_near(value, 0);
}

void add_level_results(const question *q, record *row, audience readers, const law_level *level)
{
    add_quantity(row, "probability", "share of steps", readers, level->probability);
    add_quantity(row, "wait", "mean wait", readers, level->wait);
    add_quantity(row, "risk", "risk",
                 readers & (request_has(q->job, OPTION_ITERATIONS) ? FOR_ALL : FOR_CSV),
                 level->risk);
}

static void add_level(const question *q, record *row, audience readers, const tail_answer *found,
                      const law_level *level)
{
    for (observable kind = 0; kind < OBSERVABLES; kind++) {
        bool is_asked = request_has(q->job, kind == OF_LOSS ? OPTION_SPIKE : OPTION_ABOVE);
        record_add(row, keys[kind], titles[kind], readers,
                   in_role(is_asked ? ROLE_SETTING : ROLE_INPUT,
                           exact_cell(level_as(q, found, level, kind).at.value)));
    }
    add_level_results(q, row, readers, level);
    record_add(row, "extrapolated", NULL, readers & FOR_MACHINES,
               isnan(level->probability.known.low) ? exact_cell(NAN)
                                                   : truth_cell(level->is_extrapolated));
}

static void add_summary(const question *q, record *row, audience readers, const tail_answer *found)
{
    const stationary_law *law = &found->law;
    alphacalc_status status = q->status < ALPHACALC_OK ? q->status : found->index.status;
    record_add(row, "status", "status", readers, text_cell(alphacalc_status_name(status)));
    record_add_result(row, "alpha", NULL, "α", readers, found->index.alpha);
    add_quantity(row, "constant", "C", readers, quantity_exp(law->log_constant));
    add_quantity(row, "log_constant", NULL, readers & FOR_MACHINES, law->log_constant);
    add_quantity(row, "onset", NULL, readers & FOR_MACHINES, law->onset);
    record_add(row, "sampled", NULL, readers & FOR_MACHINES,
               found->has_law ? truth_cell(law->is_sampled) : exact_cell(NAN));
}

/* A table has a row for each level, or one without any, and the quantiles as columns. */
static void add_rows(const question *q, const tail_answer *found)
{
    static const char *const columns[OBSERVABLES][QUANTILES] = {
        {"distance_50", "distance_90", "distance_99", "distance_9999"},
        {"loss_ratio_50", "loss_ratio_90", "loss_ratio_99", "loss_ratio_9999"}};
    static const char *const heads[QUANTILES] = {"median loss / best", NULL, NULL, "99.99%"};
    const stationary_law *law = &found->law;
    audience readers = q->job->has_rows ? FOR_TABLES : FOR_CSV;
    bool has_levels = request_has(q->job, OPTION_ABOVE) || request_has(q->job, OPTION_SPIKE);
    law_level none = {OF_DISTANCE, NAN, no_quantity, no_quantity, no_quantity, false};
    for (size_t i = 0; q->doc->readers & readers && (i == 0 || i < law->level_count); i++) {
        record *row = record_new(q->doc);
        begin_row(q, row);
        add_summary(q, row, readers, found);
        for (size_t k = 0; k < (size_t)OBSERVABLES * QUANTILES; k++) {
            bool is_shown = !has_levels && k / QUANTILES == OF_LOSS && heads[k % QUANTILES];
            add_quantity(row, columns[k / QUANTILES][k % QUANTILES], heads[k % QUANTILES],
                         is_shown ? readers : FOR_CSV,
                         law->quantiles[k / QUANTILES][k % QUANTILES]);
        }
        add_level(q, row, has_levels ? readers : FOR_CSV, found,
                  law->level_count ? &law->levels[i] : &none);
        end_row(q, row, readers);
    }
}

/* A sampled interval is lopsided, and a result may be only bounded, so the ends are always given.
 */
static void add_fields(const question *q, const tail_answer *found)
{
    const stationary_law *law = &found->law;
    record *root = &q->doc->root;
    begin_row(q, root);
    add_summary(q, root, FOR_JSON, found);
    record *quantiles = record_list(root, "quantiles");
    for (size_t i = 0; i < QUANTILES; i++) {
        record *row = record_nest(quantiles, NULL);
        record_put(row, "share", exact_cell(quantile_shares[i]));
        for (observable kind = 0; kind < OBSERVABLES; kind++) {
            add_quantity(row, keys[kind], NULL, FOR_JSON, law->quantiles[kind][i]);
        }
        record_add_brackets(row, FOR_JSON);
    }
    record *levels = record_list(root, "levels");
    for (size_t i = 0; i < law->level_count; i++) {
        record *row = record_nest(levels, NULL);
        add_level(q, row, FOR_JSON, found, &law->levels[i]);
        record_add_brackets(row, FOR_JSON);
    }
    if (q->status != ALPHACALC_INACCURATE) {
        record_add_brackets(root, FOR_JSON);
    }
    end_row(q, root, 0);
    add_provenance(q, root);
}

static void answer(question *q)
{
    tail_answer *found = document_alloc(q->doc, sizeof *found);
    if (!found) {
        return;
    }
    *found = (tail_answer){0};
    compute(q, found);
    add_rows(q, found);
    if (q->doc->readers & FOR_JSON) {
        add_fields(q, found);
    }
    if (question_goes_on(q) && !q->job->has_rows) {
        explain_tail(q, found);
        warn_of_optimizer(q);
    }
    if (q->job->wants_figure && found->law.curve.count > 1) {
        draw_tail(q, &found->law);
    } else if (q->job->given[OPTION_PLOT] && question_goes_on(q)) {
        document_add_note(q->doc, ALPHACALC_OK, "there is no law to draw, so --plot wrote nothing");
    }
}

const command tail_command = {
    {"tail", "how large the loss gets in the long run: quantiles, waits and risks",
     "alphacalc tail --schedule markov --p 0.3 --d 20 --b 4 --above 20,1000 --iterations 1000\n"
     "alphacalc tail --d 20 --b 4 --eta 0.32 --spike 900 --plot tail.svg\n"
     "alphacalc tail --d 20 --b 4 --vary eta=0.28:0.32:5 --spike 100 --iterations 10000\n"},
    .takes = {[OPTION_ABOVE] = true,
              [OPTION_SPIKE] = true,
              [OPTION_NOISE] = true,
              [OPTION_START] = true,
              [OPTION_ITERATIONS] = true,
              [OPTION_VARY] = true,
              [OPTION_CASES] = true,
              [OPTION_PLOT] = true},
    .always_samples = true,
    .has_own_accuracy = true,
    .draws_itself = true,
    .begin = begin,
    .answer = answer,
};
