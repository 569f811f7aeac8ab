#include "features/pole.h"

#include "core/numeric.h"

#include <string.h>

/* The eigenvalues of a mean step lie as close as 1 - beta, which costs the inverse of a pair's
 * block digits. Calibrated on the random problems of tests/features. */
#define BLOCK_ROUNDING 1e-13

static bool is_above(renewal *problem, size_t axis, double unknown, bool wobbled)
{
    problem->aim(problem, unknown, wobbled);
    return !allowance_spend(&problem->work, problem->factor_cost + problem->resolve_cost) ||
           problem->is_above_pole(problem, axis);
}

/* The place of a double among all doubles, and back. */
static int64_t rank_of(double x)
{
    int64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits < 0 ? INT64_MIN - bits : bits;
}

static double of_rank(int64_t rank)
{
    int64_t bits = rank < 0 ? INT64_MIN - rank : rank;
    double x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Comes down from the ceiling in steps of 1, since far below a pole the test is lost in rounding.
 * Then bisects among all doubles, which finds a pole at -1e-200 in as few steps as any other. */
static double axis_pole(renewal *problem, size_t axis, double floor, bool wobbled)
{
    double high = problem->ceiling;
    while (high - 1 > floor && is_above(problem, axis, high - 1, wobbled)) {
        high -= 1;
    }
    int64_t below = rank_of(larger(high - 1, floor));
    int64_t above = rank_of(high);
    while (below + 1 < above) {
        int64_t middle = below + (int64_t)(((uint64_t)above - (uint64_t)below) / 2);
        *(is_above(problem, axis, of_rank(middle), wobbled) ? &above : &below) = middle;
    }
    return of_rank(above);
}

alphacalc_estimate find_pole(renewal *problem)
{
    size_t last = problem->map.run->features->dimension - 1;
    size_t leader = 0;
    double pole = axis_pole(problem, 0, problem->floor, false);
    if (!is_above(problem, last, pole, false)) {
        leader = last;
        pole = axis_pole(problem, last, pole, false);
    }
    /* An axis in between leads only now and then. From coarse to fine, few of them ever do. */
    size_t stride = 1;
    while (2 * stride < last) {
        stride *= 2;
    }
    for (; stride > 0; stride /= 2) {
        for (size_t axis = stride; axis < last; axis += 2 * stride) {
            if (!is_above(problem, axis, pole, false)) {
                leader = axis;
                pole = axis_pole(problem, axis, pole, false);
            }
        }
    }
    double shift = axis_pole(problem, leader, problem->floor, true) - pole;
    if (problem->work.left < 0) {
        return (alphacalc_estimate){NAN, NAN};
    }
    /* Where the mean step is 0, any rounding moves the log of the pole without bound. */
    double error = exp(shift) > 2 ? 0 : fabs(shift);
    double beta = problem->map.run->sgd.beta;
    double arithmetic = 4 * DBL_EPSILON + BLOCK_ROUNDING * beta / (1 - beta);
    return (alphacalc_estimate){pole, error + arithmetic * fabs(pole)};
}
