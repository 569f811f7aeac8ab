#include "law/moments.h"

#include "linalg/dense.h"
#include "models/isotropic/law/profile.h"
#include "support/check.h"

#include <gsl/gsl_integration.h>
#include <gsl/gsl_sf_gamma.h>
#include <stdlib.h>

enum { MOST_STATES = 16 };

/* E[q'^n | q] as a polynomial in q = r^2, a row for each n. */
typedef long double step_moments[MOST_POWER + 1][MOST_POWER + 1];

static long double chi_moment(double degrees, int n)
{
    long double product = 1;
    for (int i = 0; i < n; i++) {
        product *= degrees + 2 * i;
    }
    return product;
}

static long double choose(int n, int k)
{
    return gsl_sf_choose((unsigned)n, (unsigned)k);
}

/* q' = (r (1 - tX) - t sqrt(X) N)^2 + t^2 (1 + q) X Y */
static void add_step(const setting *run, double eta, double weight, int top, step_moments sums)
{
    long double t = eta * square(run->sigma) / run->b;
    for (int n = 0; n <= top; n++) {
        for (int k = 0; k <= n; k++) {
            for (int j = 0; j <= k; j++) {
                int power = n - k + j; /* of t^2 X */
                long double mean = 0;
                for (int i = 0; i <= 2 * (k - j); i++) {
                    mean += choose(2 * (k - j), i) * powl(-t, i) * chi_moment(run->b, power + i);
                }
                mean *= weight * choose(n, k) * choose(2 * k, 2 * j) * powl(t, 2 * power) *
                        chi_moment(1, j) * chi_moment(run->d - 1, n - k);
                for (int i = 0; i <= n - k; i++) {
                    sums[n][k - j + i] += mean * choose(n - k, i);
                }
            }
        }
    }
}

typedef struct {
    size_t states;
    double shares[MOST_STATES], moves[MOST_STATES][MOST_STATES];
    step_moments steps[MOST_STATES];
} moment_chain;

static void describe(const setting *run, int top, moment_chain *made)
{
    const schedule *plan = &run->plan;
    const gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(MOST_POWER + 1);
    *made = (moment_chain){1, {1}, {{1}}, {{{0}}}};
    for (size_t i = 0; plan->law == LAW_UNIFORM && i <= MOST_POWER; i++) {
        double place = 0;
        double weight = 0;
        gsl_integration_glfixed_point(0, 1, i, &place, &weight, rule);
        add_step(run, plan->lowest + place * (plan->highest - plan->lowest), weight, top,
                 made->steps[0]);
    }
    for (size_t i = 0; plan->law == LAW_IID && i < plan->states; i++) {
        add_step(run, schedule_step(plan, i), schedule_weight(plan, i) / plan->total_weight, top,
                 made->steps[0]);
    }
    if (plan->law != LAW_CYCLE && plan->law != LAW_CHAIN) {
        return;
    }
    made->states = (size_t)schedule_period(plan);
    made->moves[0][0] = 0;
    assert_in_range(made->states, 1, MOST_STATES);
    for (size_t i = 0, state = 0; i < plan->states; i++) {
        bool is_chain = plan->law == LAW_CHAIN;
        for (size_t left = is_chain ? 1 : (size_t)schedule_weight(plan, i); left > 0;
             left--, state++) {
            add_step(run, schedule_step(plan, i), 1, top, made->steps[state]);
            made->shares[state] = (is_chain ? plan->weights[i] : 1) / plan->total_weight;
            made->moves[state][(state + 1) % made->states] = !is_chain;
        }
        for (size_t move = 0; is_chain && move < plan->moves.first[i + 1] - plan->moves.first[i];
             move++) {
            made->moves[i][plan->moves.target[plan->moves.first[i] + move]] =
                plan->moves.probability[plan->moves.first[i] + move];
        }
    }
}

/* Overwrites `side` with x = side + x diag(h) P, by elimination. */
static void balance(const moment_chain *made, int n, long double shrink, long double *side)
{
    size_t size = made->states;
    long double system[MOST_STATES][MOST_STATES];
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            system[i][j] = (i == j) - shrink * made->steps[j][n][n] * made->moves[j][i];
        }
    }
    for (size_t k = 0; k < size; k++) {
        for (size_t i = 0; i < size; i++) {
            long double factor = i == k ? 0 : system[i][k] / system[k][k];
            for (size_t j = 0; j < size; j++) {
                system[i][j] -= factor * system[k][j];
            }
            side[i] -= factor * side[k];
        }
    }
    for (size_t i = 0; i < size; i++) {
        side[i] /= system[i][i];
    }
}

/* With h of the top order times `shrink`. */
static long double moment_of(const moment_chain *made, int top, long double shrink)
{
    long double moments[MOST_POWER + 1][MOST_STATES] = {{0}};
    long double total = 0;
    for (size_t i = 0; i < made->states; i++) {
        moments[0][i] = made->shares[i];
    }
    for (int n = 1; n <= top; n++) {
        for (size_t i = 0; i < made->states; i++) {
            for (size_t j = 0; j < made->states; j++) {
                for (int k = 0; k < n; k++) {
                    moments[n][j] += made->moves[i][j] * made->steps[i][n][k] * moments[k][i];
                }
            }
        }
        balance(made, n, n == top ? shrink : 1, moments[n]);
    }
    for (size_t i = 0; i < made->states; i++) {
        total += moments[top][i];
    }
    return total;
}

double exact_moment(const alphacalc_problem *problem, int n)
{
    moment_chain made;
    describe(&problem->setting, n, &made);
    return (double)moment_of(&made, n, 1);
}

static double log_rate_at(alphacalc_problem *problem, double s)
{
    alphacalc_estimate log_rate;
    assert_int_equal(alphacalc_rate(problem, s, &log_rate, NULL), ALPHACALC_OK);
    return log_rate.value;
}

double exact_log_constant(alphacalc_problem *problem, int n)
{
    const setting *run = &problem->setting;
    moment_chain made;
    describe(run, n, &made);
    /* The moment is growth / (loss + what is left of log lambda), if a step loses a little of it.
     */
    long double loss = 1e-12L;
    long double growth =
        loss / (1 / moment_of(&made, n, 1 - 2 * loss) - 1 / moment_of(&made, n, 1 - loss));
    double alpha = 2 * n;
    double step = 2e-3;
    double near = log_rate_at(problem, alpha + step) - log_rate_at(problem, alpha - step);
    double far = log_rate_at(problem, alpha + 2 * step) - log_rate_at(problem, alpha - 2 * step);
    double slope = (8 * near - far) / (12 * step);
    return (double)logl(growth / (alpha * slope)) + alpha * log(run->noise / run->sigma);
}

/* The integral of n q^n P(r^2 > q) over log q, by the trapezoidal rule. */
double solved_moment(alphacalc_problem *problem, int n)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
    assert_int_equal(dense_load(&problem->caller), ALPHACALC_OK);
    profile *found = calloc(1, sizeof *found);
    assert_non_null(found);
    found->run = &problem->setting;
    found->a = (alphacalc_estimate){alpha.value / 2, alpha.error / 2};
    assert_int_equal(profile_solve(found, (profile_goal){36, 1e3, 1e-6, false, false}),
                     ALPHACALC_OK);
    double step = smaller(sqrt(2 / found->run->d) / 2, 0.2);
    double last = found->rungs[found->rung_count - 1].log_q;
    double sum = 0;
    for (int i = 0; last - i * step > found->rungs[0].log_q - 20; i++) {
        double log_q = last - i * step;
        sum += step * n * exp(n * log_q) * survival_at(&found->tail, log_q);
    }
    profile_free(found);
    free(found);
    return sum;
}
