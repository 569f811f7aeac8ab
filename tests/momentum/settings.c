#include "momentum/settings.h"

#include "known/draw.h"
#include "models/momentum/exact/moments.h"
#include "problem/problem.h"
#include "solve/root.h"

#include <stdlib.h>

enum { EXACT_BITS = 384, EXACT_SQUARINGS = 40, LONGEST_DURATION = 40 };

/* A truth that is not exact aims at a tenth of the answer's error, and has this tolerance. */
#define STRICT_TOL 1e-9

/* The slope that leads from an exact moment to alpha comes from a solve of this accuracy. */
#define SLOPE_TOL 1e-4

/* In the search for the stepsizes: the share of alpha that it may miss by, the time for a reading,
 * and the relative step of a difference. */
#define NEAR_ENOUGH 3e-3
#define ROUGH_SECONDS 0.02
#define SCALE_STEP 1e-6

static void draw_sgd(gsl_rng *random, known_problem *drawn)
{
    known_optimizer *sgd = &drawn->sgd;
    known_law law = drawn->schedule.law;
    double beta = coin(random, 0.3) ? 0.9 : 1 - spread(random, 0.01, 0.99);
    sgd->varies = law != KNOWN_CONSTANT && law != KNOWN_UNIFORM && coin(random, 0.3);
    for (size_t j = 0; j < drawn->schedule.count; j++) {
        sgd->momenta[j] = beta * (sgd->varies && j > 0 ? gsl_ran_flat(random, 0.8, 1) : 1);
    }
    sgd->nesterov = coin(random, 0.3);
    sgd->mse = coin(random, 0.3);
    sgd->decay = coin(random, 0.3) ? spread(random, 1e-4, 1) * drawn->cells[0] : 0;
}

known_problem setting_draw(unsigned long seed)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, seed + 1);
    known_problem drawn = {.seed = seed, .isotropic = true, .has_optimizer = true};
    drawn.d = spread_whole(random, 1, coin(random, 0.5) ? 1000 : 1000000);
    drawn.b = spread_whole(random, 1, 10000);
    drawn.cells = zeroed(1, sizeof(double));
    drawn.cells[0] = coin(random, 0.7) ? 1 : exp2(2 * (double)between(random, 0, 8) - 8);
    drawn.schedule = draw_schedule(random, 1);
    for (size_t j = 0; drawn.schedule.law == KNOWN_LONG_CYCLE && j < KNOWN_MOST_STEPS; j++) {
        drawn.schedule.weights[j] = 1 + fmod(drawn.schedule.weights[j], LONGEST_DURATION);
    }
    draw_sgd(random, &drawn);
    drawn.alpha =
        coin(random, 1.0 / 3) ? spread(random, 0.1, 100) : 2 * (double)spread_whole(random, 1, 12);
    gsl_rng_free(random);
    return drawn;
}

alphacalc_problem *setting_pose(const known_problem *drawn)
{
    alphacalc_problem *problem = known_pose(drawn);
    alphacalc_set(problem, "method", NULL);
    return problem;
}

static void log_trace(mpfr_ptr result, const ball_matrix *matrix)
{
    mpfr_set_zero(result, 1);
    for (size_t i = 0; i < matrix->size; i++) {
        mpfr_add_z(result, result, matrix->cells + i * matrix->size + i, NEAR);
    }
    mpfr_abs(result, result, NEAR);
    mpfr_log2(result, result, NEAR);
    mpfr_add_si(result, result, matrix->exponent, NEAR);
}

/* The trace of a high power is that of the top eigenvalue alone. Its errors are not bounded here.
 */
static double log_radius(ball_matrix *matrix)
{
    MPFR_DECL_INIT(now, EXACT_BITS);
    ball_round(matrix, EXACT_BITS);
    double value = NAN;
    double before = 0;
    for (int i = 0; i < EXACT_SQUARINGS && !(fabs(value - before) <= 1e-13 * fabs(value)); i++) {
        mpz_set_ui(matrix->error, 0);
        ball_multiply(matrix, matrix, EXACT_BITS);
        log_trace(now, matrix);
        before = value;
        value = ldexp(mpfr_get_d(now, NEAR), -i - 1) * M_LN2;
    }
    return value;
}

double exact_log_rate(alphacalc_problem *problem, int s, double seconds)
{
    const setting *run = NULL;
    gram_schedule map;
    if (setting_of(problem, &run) != ALPHACALC_OK ||
        gram_schedule_read(&map, run, s) != ALPHACALC_OK) {
        abort();
    }
    double log_rate = NAN;
    if (gram_schedule_seconds(&map, EXACT_BITS) <= seconds) {
        ball_matrix matrix;
        log_rate = gram_schedule_fill(&matrix, &map, EXACT_BITS) ? log_radius(&matrix) : NAN;
        ball_clear(&matrix);
    }
    gram_schedule_free(&map);
    return run->plan.law == LAW_CHAIN ? log1p(2 * expm1(log_rate))
                                      : log_rate / schedule_period(&run->plan);
}

/* Refined to `share` of its change as s doubles, as far as that goes. NaN if it is out of reach. */
static growth read_rate(alphacalc_problem *problem, double s, double share)
{
    const setting *run = NULL;
    rate *source = NULL;
    growth at = {NAN, NAN, NAN, NAN, NAN};
    if (setting_of(problem, &run) == ALPHACALC_OK &&
        run->model->open_rate(run, &source) == ALPHACALC_OK) {
        growth next;
        while (source->evaluate(source, s, &next) == ALPHACALC_OK) {
            at = next;
            double goal = fmax(share * fabs(s > 0 ? s * at.slope : at.value), at.rounding);
            if (at.error <= goal || !rate_refine(source, at.error / goal)) {
                break;
            }
        }
        source->destroy(source);
    }
    return at;
}

static growth rough_rate(const known_problem *drawn, const known_schedule *stepsizes)
{
    known_problem trial = *drawn;
    trial.schedule = *stepsizes;
    alphacalc_problem *problem = setting_pose(&trial);
    problem->caller.deadline = processor_seconds() + ROUGH_SECONDS;
    growth at = read_rate(problem, trial.alpha, INFINITY);
    alphacalc_free(problem);
    return at;
}

/* A value that is near enough poses as a root, and one that is out of reach as growth. */
static double rate_at_scale(const void *context, const known_schedule *stepsizes)
{
    const known_problem *drawn = context;
    growth at = rough_rate(drawn, stepsizes);
    bool is_root = fabs(at.value) <= at.rounding + NEAR_ENOUGH * drawn->alpha * at.slope;
    return isnan(at.value) ? 1 : is_root ? 0 : at.value;
}

/* One step of Newton's method on the exact moment, if that is quick. */
static void polish_scale(known_problem *drawn, double seconds)
{
    alphacalc_problem *problem = setting_pose(drawn);
    double exact = exact_log_rate(problem, (int)drawn->alpha, seconds);
    alphacalc_free(problem);
    if (!isnan(exact)) {
        known_schedule larger_steps = schedule_scaled(&drawn->schedule, 1 + SCALE_STEP);
        double rise =
            rough_rate(drawn, &larger_steps).value - rough_rate(drawn, &drawn->schedule).value;
        double change = -exact / rise * SCALE_STEP;
        drawn->schedule = schedule_scaled(&drawn->schedule, fabs(change) < 0.1 ? 1 + change : 1);
    }
}

void setting_scale(known_problem *drawn, double seconds)
{
    alphacalc_problem *problem = setting_pose(drawn);
    const setting *run = NULL;
    double variance_end = 0;
    setting_of(problem, &run);
    run->model->variance_end(run, &variance_end);
    /* That of plain SGD at small steps. */
    double guess = (run->d + run->b + 1) / (run->d + run->b + fmax(drawn->alpha, 2) * 2 - 3);
    drawn->schedule =
        schedule_scaled(&drawn->schedule, guess * variance_end / sqrt(run->plan.mean));
    alphacalc_free(problem);
    schedule_scale_to_root(&drawn->schedule, rate_at_scale, drawn);
    if (fmod(drawn->alpha, 2) == 0) {
        polish_scale(drawn, seconds);
    }
}

static double miss_of(alphacalc_estimate answer, double truth, double truths_error)
{
    return (answer.value - truth) / (answer.error + truths_error);
}

static void compare_with_exact(alphacalc_problem *problem, double target, double seconds,
                               setting_outcome *outcome)
{
    double exact = NAN;
    for (outcome->s = 2 * (int)ceil(target / 2) + 2; isnan(exact) && outcome->s > 2;) {
        outcome->s -= 2;
        exact = exact_log_rate(problem, outcome->s, seconds);
    }
    alphacalc_estimate log_rate;
    problem->caller.deadline = processor_seconds() + seconds;
    if (alphacalc_rate(problem, outcome->s, &log_rate, NULL) == ALPHACALC_OK) {
        outcome->rate_miss = miss_of(log_rate, exact, 0);
    }
    outcome->bracket_misses =
        outcome->status == ALPHACALC_INACCURATE &&
        (exact > 0 ? outcome->bracket.low > outcome->s : outcome->bracket.high < outcome->s);
    if (fabs(outcome->alpha.value / outcome->s - 1) < 1e-3) {
        problem->caller.deadline = processor_seconds() + SETTING_SECONDS;
        growth at = read_rate(problem, outcome->s, SLOPE_TOL);
        double step = exact / at.slope;
        double doubt = fabs(step) * (fabs(step) / outcome->s + 1e-3);
        outcome->is_exact = !isnan(step);
        outcome->alpha_miss = miss_of(outcome->alpha, outcome->s - step, doubt);
    }
}

static void compare_with_strict(alphacalc_problem *problem, double seconds,
                                setting_outcome *outcome)
{
    alphacalc_set_number(problem, "tol", STRICT_TOL);
    problem->caller.deadline = processor_seconds() + seconds;
    growth at = read_rate(problem, 0, outcome->rho.error / fabs(outcome->rho.value) / 10);
    if (total_error(&at) < outcome->rho.error) {
        outcome->rho_miss = miss_of(outcome->rho, at.value, total_error(&at));
    }
    if (!outcome->is_exact && outcome->status == ALPHACALC_OK && outcome->seconds < 4 * seconds) {
        problem->caller.deadline = processor_seconds() + seconds;
        at = read_rate(problem, outcome->alpha.value,
                       outcome->alpha.error / outcome->alpha.value / 10);
        double error = total_error(&at) / at.slope;
        if (error < outcome->alpha.error) {
            outcome->alpha_miss =
                miss_of((alphacalc_estimate){0, outcome->alpha.error}, -at.value / at.slope, error);
        }
    }
}

setting_outcome setting_judge(known_problem *drawn, double seconds)
{
    setting_scale(drawn, seconds);
    alphacalc_problem *problem = setting_pose(drawn);
    setting_outcome outcome = {.alpha_miss = NAN, .rate_miss = NAN, .rho_miss = NAN};
    outcome.seconds = -processor_seconds();
    problem->caller.deadline = processor_seconds() + SETTING_SECONDS;
    outcome.status = alphacalc_solve(problem, &outcome.alpha, &outcome.rho);
    outcome.seconds += processor_seconds();
    outcome.bracket = (known_bracket){problem->caller.known.low, problem->caller.known.high};
    compare_with_exact(problem, drawn->alpha, seconds, &outcome);
    compare_with_strict(problem, seconds, &outcome);
    alphacalc_free(problem);
    return outcome;
}
