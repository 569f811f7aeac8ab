/* Seeded random curvatures under every schedule, held to their even moments. Those are polynomials
 * in the moments of one draw, so no batch is listed or sampled for them.
 *
 * Usage: test_models_curvatures_stress [SETTINGS [SEED]] */
#include "problem/problem.h"
#include "support/check.h"

#include <gsl/gsl_randist.h>
#include <inttypes.h>
#include <mpfr.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { HIGHEST = 16, MOST_KINDS = 200, MOST_STATES_HERE = 40, BITS = 512 };

/* Of the exact log lambda, whose last steps are in long double. */
#define EXACT_SLACK 1e-15

static long settings = 600;
static uint64_t seed = 1;

typedef struct {
    long outcomes[ALPHACALC_NONE];
    long sampled, inaccurate, known, faults;
    long rounded;           /* the rounding of the inputs moves alpha by more than the tolerance */
    long intervals, misses; /* of sampled results */
    double longest;
} totals;

/* Those of a batch's mean curvature + decay. */
typedef struct {
    mpfr_t of[HIGHEST + 1];
} moments;

static bool chance(gsl_rng *generator, double probability)
{
    return gsl_rng_uniform(generator) < probability;
}

static void moments_of_constant(moments *self, double value)
{
    for (unsigned k = 0; k <= HIGHEST; k++) {
        mpfr_init2(self->of[k], BITS);
        mpfr_set_d(self->of[k], value, MPFR_RNDN);
        mpfr_pow_ui(self->of[k], self->of[k], k, MPFR_RNDN);
    }
}

static void moments_clear(moments *self)
{
    for (int k = 0; k <= HIGHEST; k++) {
        mpfr_clear(self->of[k]);
    }
}

/* Adds an independent term, which can be a copy of the sum itself. */
static void add_term(moments *sum, const moments *term)
{
    MPFR_DECL_INIT(total, BITS);
    MPFR_DECL_INIT(part, BITS);
    for (unsigned k = HIGHEST; k > 0; k--) {
        mpfr_set_ui(total, 0, MPFR_RNDN);
        for (unsigned j = 0, binomial = 1; j <= k; binomial = binomial * (k - j) / (j + 1), j++) {
            mpfr_mul_ui(part, sum->of[j], binomial, MPFR_RNDN);
            mpfr_fma(total, part, term->of[k - j], total, MPFR_RNDN);
        }
        mpfr_set(sum->of[k], total, MPFR_RNDN);
    }
}

static void moments_of_batch(moments *batch, const setting *run)
{
    const number_array *list = run->options[OPTION_CURVATURES].array;
    MPFR_DECL_INIT(power, BITS);
    moments draws;
    moments_of_constant(&draws, 0);
    for (size_t i = 0; i < list->rows; i++) {
        mpfr_set_ui(power, 1, MPFR_RNDN);
        mpfr_div_ui(power, power, list->rows, MPFR_RNDN);
        for (int k = 1; k <= HIGHEST; k++) {
            mpfr_mul_d(power, power, list->values[i], MPFR_RNDN);
            mpfr_div_ui(power, power, (unsigned long)run->b, MPFR_RNDN);
            mpfr_add(draws.of[k], draws.of[k], power, MPFR_RNDN);
        }
    }
    moments_of_constant(batch, run->sgd.decay);
    for (long left = (long)run->b; left > 0; left /= 2) {
        if (left % 2) {
            add_term(batch, &draws);
        }
        add_term(&draws, &draws);
    }
    moments_clear(&draws);
}

/* h(s) at eta, or else its integral from 0 to eta. */
static void polynomial(mpfr_t sum, const moments *batch, long double eta, int s, bool is_integral)
{
    MPFR_DECL_INIT(x, LDBL_MANT_DIG);
    mpfr_set_ld(x, eta, MPFR_RNDN);
    mpfr_set(sum, batch->of[s], MPFR_RNDN);
    for (int j = s - 1; j >= 0; j--) {
        mpfr_mul(sum, sum, x, MPFR_RNDN);
        mpfr_mul_si(sum, sum, j - s, MPFR_RNDN);
        mpfr_div_si(sum, sum, j + 1 + is_integral, MPFR_RNDN);
        mpfr_add(sum, sum, batch->of[j], MPFR_RNDN);
    }
    if (is_integral) {
        mpfr_mul(sum, sum, x, MPFR_RNDN);
    }
}

/* For a stepsize that is uniform between two values, which can be equal. */
static long double exact_h(const moments *batch, long double low, long double high, int s)
{
    MPFR_DECL_INIT(sum, BITS);
    MPFR_DECL_INIT(other, BITS);
    polynomial(sum, batch, high, s, low < high);
    if (low < high) {
        polynomial(other, batch, low, s, true);
        mpfr_sub(sum, sum, other, MPFR_RNDN);
    }
    return fabsl(mpfr_get_ld(sum, MPFR_RNDN)) / (low < high ? high - low : 1);
}

/* The spectral radius of P diag(h) is below 1 if the pivots of I - P diag(h) are positive. */
static bool chain_shrinks(const chain *moves, const long double *h)
{
    size_t n = moves->states;
    long double a[MOST_STATES_HERE][MOST_STATES_HERE] = {{0}};
    for (size_t i = 0; i < n; i++) {
        a[i][i] = 1;
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            a[i][moves->target[move]] -= moves->probability[move] * h[i];
        }
    }
    for (size_t k = 0; k < n; k++) {
        if (!(a[k][k] > 0)) {
            return false;
        }
        for (size_t i = k + 1; i < n; i++) {
            long double multiple = a[i][k] / a[k][k];
            for (size_t j = k + 1; multiple != 0 && j < n; j++) {
                a[i][j] -= multiple * a[k][j];
            }
        }
    }
    return true;
}

/* Whether log lambda(s) is below `level`, with the stepsizes times `scale`. */
static bool is_below(const moments *batch, const schedule *plan, long double scale, int s,
                     long double level)
{
    if (plan->law == LAW_UNIFORM) {
        return logl(exact_h(batch, scale * plan->lowest, scale * plan->highest, s)) < level;
    }
    long double h[MOST_STATES_HERE] = {0};
    long double sum = 0;
    for (size_t j = 0; j < plan->states; j++) {
        long double eta = scale * schedule_step(plan, j);
        h[j] = exact_h(batch, eta, eta, s) / expl(level);
        sum += schedule_weight(plan, j) * (plan->law == LAW_CYCLE ? logl(h[j]) : h[j] - 1);
    }
    return plan->law == LAW_CHAIN ? chain_shrinks(&plan->moves, h) : sum < 0;
}

/* Whole, of two decimals or of many; at times with zeros, outliers or a mean below 0. */
static void give_curvatures(alphacalc_problem *problem, gsl_rng *generator)
{
    double values[MOST_KINDS];
    size_t count = (size_t)log_uniform(generator, 1.9, chance(generator, 0.98) ? 7 : MOST_KINDS);
    double parts = chance(generator, 0.5) ? 1 : chance(generator, 0.3) ? 100 : 1e13;
    double low = chance(generator, 0.3) ? 0 : -log_uniform(generator, 0.1, 7);
    double unit = chance(generator, 0.8) ? 1 : pow(10, round(gsl_ran_flat(generator, -30, 30)));
    for (size_t i = 0; i < count; i++) {
        double value = gsl_ran_flat(generator, i == 0 ? 1 : low, 6);
        value *= chance(generator, 0.03) ? log_uniform(generator, 1, 1000) : 1;
        values[i] = unit * round(value * parts) / parts;
    }
    alphacalc_set_array(problem, "curvatures", values, count, 1);
    if (chance(generator, 0.15)) {
        alphacalc_set_number(problem, "weight-decay", unit * log_uniform(generator, 1e-3, 3));
    }
}

/* Returns the range over eta, or 0 if there is none. */
static double give_schedule(alphacalc_problem *problem, gsl_rng *generator)
{
    static const char *const kinds[] = {"constant", "uniform", "cyclic", "iid", "cosine", "markov"};
    size_t kind = gsl_rng_uniform_int(generator, LENGTH(kinds));
    alphacalc_set(problem, "schedule", kinds[kind]);
    alphacalc_set_number(problem, "levels", floor(log_uniform(generator, 2, 8)));
    alphacalc_set_number(problem, "p",
                         chance(generator, 0.1) ? 1 : log_uniform(generator, 1e-3, 1));
    alphacalc_drop_unused(problem);
    if ((kind == 2 || kind == 3) && chance(generator, 0.3)) {
        double steps[] = {1, chance(generator, 0.2) ? 0 : log_uniform(generator, 0.01, 1), 0.5};
        double durations[] = {floor(log_uniform(generator, 1, 100)), 2, 1};
        alphacalc_set(problem, "levels", NULL);
        alphacalc_set_array(problem, "steps", steps, LENGTH(steps), 1);
        alphacalc_set_array(problem, "durations", durations, LENGTH(durations), 1);
        return 0;
    }
    return kind == 0 ? 0 : chance(generator, 0.05) ? 1 : log_uniform(generator, 1e-3, 1);
}

static const setting *with_eta(alphacalc_problem *problem, double eta, double share)
{
    const setting *run = NULL;
    alphacalc_set_number(problem, "eta", eta);
    if (share > 0) {
        alphacalc_set_number(problem, "range", share * eta);
    }
    return setting_of(problem, &run) == ALPHACALC_OK ? run : NULL;
}

/* A scale at which lambda(s) = 1, or 0 if even a small one has it above. */
static double critical_scale(const moments *batch, const schedule *plan, int s)
{
    long double low = 1e-4;
    long double high = 1e4;
    if (!is_below(batch, plan, low, s, 0) || is_below(batch, plan, high, s, 0)) {
        return 0;
    }
    while (high - low > 1e-17 * low) {
        long double middle = sqrtl(low * high);
        *(is_below(batch, plan, middle, s, 0) ? &low : &high) = middle;
    }
    return (double)low;
}

/* `misses` holds whether the truth is outside the error, and outside twice that. */
static bool is_wrong(const setting *run, const bool misses[2], totals *sum)
{
    sum->intervals += run->method == METHOD_MC;
    sum->misses += run->method == METHOD_MC && misses[0];
    return misses[run->method == METHOD_MC];
}

/* Whether every batch of some step has the factor 0, but for the rounding of the inputs. */
static bool has_solving_step(const moments *batch, const schedule *plan)
{
    bool found = exact_h(batch, plan->lowest, plan->highest, 2) < square(1e-14);
    for (size_t j = 0; j < plan->states; j++) {
        found |= exact_h(batch, schedule_step(plan, j), schedule_step(plan, j), 2) < square(1e-14);
    }
    return found;
}

static const char *fault_of_rate(alphacalc_problem *problem, const moments *batch, int s,
                                 totals *sum)
{
    const setting *run = &problem->setting;
    alphacalc_estimate found;
    if (alphacalc_rate(problem, s, &found, NULL) != ALPHACALC_OK) {
        return alphacalc_message(problem);
    }
    bool misses[2];
    for (int i = 0; i < 2; i++) {
        long double reach = (i + 1) * found.error + EXACT_SLACK;
        misses[i] = found.value == -INFINITY
                        ? !has_solving_step(batch, &run->plan)
                        : is_below(batch, &run->plan, 1, s, found.value - reach) ||
                              !is_below(batch, &run->plan, 1, s, found.value + reach);
    }
    return is_wrong(run, misses, sum) ? "the error of log lambda misses" : NULL;
}

/* `truth` is alpha, or 0 if that is not known. */
static const char *fault_of_index(alphacalc_problem *problem, const moments *batch, int truth,
                                  totals *sum)
{
    const setting *run = &problem->setting;
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    double start = omp_get_wtime();
    alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
    sum->longest = larger(sum->longest, omp_get_wtime() - start);
    interval known = problem->caller.known;
    if (status == ALPHACALC_INACCURATE && run->method == METHOD_MC) {
        sum->inaccurate++;
    } else if (status < ALPHACALC_OK) {
        return alphacalc_message(problem);
    } else {
        sum->outcomes[status]++;
        double reach = (run->method == METHOD_MC ? 2 : 1) * alpha.error;
        double edge = status == ALPHACALC_LIGHT || status == ALPHACALC_ABOVE_LIMIT ? INFINITY : 0;
        known = status == ALPHACALC_OK ? (interval){alpha.value - reach, alpha.value + reach}
                                       : (interval){edge, edge};
        if (isnan(rho.value + rho.error) || isnan(known.low)) {
            return "a result is not a number";
        }
        sum->rounded += alpha.error > run->tol * larger(alpha.value, 1);
    }
    /* log lambda(s) is at least s rho. */
    double doubt = status == ALPHACALC_BORDERLINE ? 2 * rho.error : 0;
    for (int s = 2; s <= HIGHEST; s += 2) {
        if ((s < known.low && !is_below(batch, &run->plan, 1, s, EXACT_SLACK)) ||
            (s > known.high && is_below(batch, &run->plan, 1, s, -EXACT_SLACK - s * doubt))) {
            return "an even moment is on the other side";
        }
    }
    /* Where every factor is 1 or -1, lambda is 1 at each order. */
    bool is_flat =
        status == ALPHACALC_BORDERLINE && is_below(batch, &run->plan, 1, HIGHEST, doubt * HIGHEST);
    if (truth == 0 || status == ALPHACALC_INACCURATE || is_flat) {
        return NULL;
    }
    sum->known++;
    bool misses[] = {!is_near(alpha.value, truth, alpha.error),
                     !is_near(alpha.value, truth, 2 * alpha.error)};
    return is_wrong(run, misses, sum) ? "the error of alpha misses" : NULL;
}

static bool has_scatter(const number_array *list)
{
    bool differ = false;
    for (size_t i = 1; i < list->rows; i++) {
        differ |= list->values[i] != list->values[0];
    }
    return differ;
}

/* Half the settings are scaled until alpha is a chosen even number. */
static const char *fault_of(alphacalc_problem *problem, gsl_rng *generator, totals *sum)
{
    give_curvatures(problem, generator);
    double top = chance(generator, 0.94) ? 12 : chance(generator, 0.6) ? 100 : 1e9;
    alphacalc_set_number(problem, "b", floor(log_uniform(generator, 1, top)));
    alphacalc_set(problem, "method", chance(generator, 0.03) ? "mc" : NULL);
    double share = give_schedule(problem, generator);
    double eta = 1 / problem->options[OPTION_CURVATURES].array->values[0];
    const setting *run = with_eta(problem, eta, share);
    if (!run) {
        return alphacalc_message(problem);
    }
    moments batch;
    moments_of_batch(&batch, run);
    int s = 2 + 2 * (int)gsl_rng_uniform_int(generator, HIGHEST / 2);
    bool scatters = has_scatter(problem->options[OPTION_CURVATURES].array);
    double critical =
        scatters && chance(generator, 0.5) ? critical_scale(&batch, &run->plan, s) : 0;
    double wild = chance(generator, 0.1)   ? 1 /* where a factor can be exactly 0 */
                  : chance(generator, 0.8) ? log_uniform(generator, 0.05, 10)
                                           : log_uniform(generator, 1e-10, 1e6);
    run = with_eta(problem, eta * (critical > 0 ? critical : wild), share);
    sum->sampled += run && run->method == METHOD_MC;
    const char *fault = run ? fault_of_index(problem, &batch, critical > 0 ? s : 0, sum)
                            : alphacalc_message(problem);
    fault = fault ? fault : fault_of_rate(problem, &batch, HIGHEST + 2 - s, sum);
    moments_clear(&batch);
    return fault;
}

static void report(alphacalc_problem *problem, long index, const char *fault)
{
    fprintf(stderr, "# setting %ld: %s:", index, fault);
    for (option_id id = 0; id <= OPTION_METHOD; id++) {
        const alphacalc_input *input = problem_input(problem, id);
        if (input && input->text) {
            fprintf(stderr, " --%s %s", option_flag(id), input->text);
        } else if (input) {
            fprintf(stderr, " --%s %.17g", option_flag(id),
                    input->values ? input->values[0] : input->number);
        }
        for (size_t i = 1; input && input->values && i < input->rows; i++) {
            fprintf(stderr, ",%.17g", input->values[i]);
        }
    }
    fprintf(stderr, "\n");
}

TEST(every_setting_gets_an_answer_that_its_even_moments_confirm)
{
    totals all = {0};
    for (long index = 0; index < settings; index++) {
        random_stream stream;
        alphacalc_problem *problem = alphacalc_new();
        const char *fault = fault_of(problem, random_start(&stream, seed, (uint64_t)index), &all);
        if (fault) {
            report(problem, index, fault);
            all.faults++;
        }
        alphacalc_free(problem);
    }
    printf("# %ld settings from seed %" PRIu64 ": %ld with an alpha, %ld of them known; %ld light, "
           "%ld unstable, %ld borderline, %ld above the limit; %ld faults\n",
           settings, seed, all.outcomes[ALPHACALC_OK], all.known, all.outcomes[ALPHACALC_LIGHT],
           all.outcomes[ALPHACALC_UNSTABLE], all.outcomes[ALPHACALC_BORDERLINE],
           all.outcomes[ALPHACALC_ABOVE_LIMIT], all.faults);
    printf(
        "# %ld were sampled, and %ld of those inaccurate; %ld of %ld intervals miss; the longest "
        "solve took %.2g s\n",
        all.sampled, all.inaccurate, all.misses, all.intervals, all.longest);
    printf("# %ld errors are above the tolerance, for rounding\n", all.rounded);
    assert_int_equal(all.faults, 0);
    assert_true(all.rounded <= 1 + settings / 100);
    assert_true(all.known > settings / 4 && all.sampled > settings / 50);
    assert_true(all.misses <= 2 + all.intervals / 50 && all.inaccurate <= 1 + all.sampled / 33);
}

int main(int argc, char **argv)
{
    settings = argc > 1 ? strtol(argv[1], NULL, 10) : settings;
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_setting_gets_an_answer_that_its_even_moments_confirm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
