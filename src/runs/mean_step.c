#include "runs/mean_step.h"

#include "core/numeric.h"

enum { COEFFICIENTS = 3 };

/* A variance that the earlier coefficients explain to within this share is their rounding. */
#define EXPLAINED 1e-15

/* The uniform law has the mean and the variance of the two nodes of Gauss's rule. */
static double draw_at(const setting *run, double reference, size_t index,
                      long double at[COEFFICIENTS])
{
    const schedule *plan = &run->plan;
    bool is_uniform = plan->law == LAW_UNIFORM;
    double offset = (plan->highest - plan->lowest) / sqrt(12);
    double eta = is_uniform ? plan->mean + (index ? offset : -offset) : schedule_step(plan, index);
    sgd_step step = sgd_step_of(&run->sgd, eta / reference, optimizer_beta(&run->sgd, plan, index));
    at[0] = step.reach;
    at[1] = step.carry;
    at[2] = step.beta;
    return is_uniform ? 0.5 : schedule_weight(plan, index) / plan->total_weight;
}

size_t sigma_points(const setting *run, double reference, sgd_step steps[MOST_SIGMA_POINTS])
{
    size_t draws = run->plan.law == LAW_UNIFORM ? 2 : run->plan.states;
    long double at[COEFFICIENTS];
    long double mean[COEFFICIENTS] = {0};
    long double covariance[COEFFICIENTS][COEFFICIENTS] = {{0}};
    for (size_t index = 0; index < draws; index++) {
        double weight = draw_at(run, reference, index, at);
        for (size_t i = 0; i < COEFFICIENTS; i++) {
            mean[i] += weight * at[i];
        }
    }
    for (size_t index = 0; index < draws; index++) {
        double weight = draw_at(run, reference, index, at);
        for (size_t i = 0; i < COEFFICIENTS; i++) {
            for (size_t j = 0; j < COEFFICIENTS; j++) {
                covariance[i][j] += weight * (at[i] - mean[i]) * (at[j] - mean[j]);
            }
        }
    }
    /* A pair of points for each column of Cholesky's factor. */
    long double columns[COEFFICIENTS][COEFFICIENTS] = {{0}};
    size_t rank = 0;
    for (size_t k = 0; k < COEFFICIENTS; k++) {
        if (covariance[k][k] <=
            EXPLAINED * (mean[k] * mean[k] / 100 + columns[0][k] * columns[0][k])) {
            continue;
        }
        long double *column = columns[rank++];
        for (size_t i = 0; i < COEFFICIENTS; i++) {
            column[i] = covariance[i][k] / sqrtl(covariance[k][k]);
        }
        for (size_t i = 0; i < COEFFICIENTS; i++) {
            for (size_t j = 0; j < COEFFICIENTS; j++) {
                covariance[i][j] -= column[i] * column[j];
            }
        }
    }
    size_t count = rank > 0 ? 2 * rank : 1;
    for (size_t point = 0; point < count; point++) {
        long double size = (point % 2 ? -1 : 1) * sqrtl((long double)rank);
        const long double *column = columns[point / 2];
        steps[point] =
            (sgd_step){(double)(mean[0] + size * column[0]), (double)(mean[1] + size * column[1]),
                       (double)(mean[2] + size * column[2])};
    }
    return count;
}
