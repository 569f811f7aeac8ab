/* With m_j = E[|x|^s; the last step was in state j] and y_j = m_j^(1 / power), a step is
 *
 *     y_j' = a_j N_j + c_j,    N_j^power = sum over i of P_ij y_i^power,
 *
 * where a_j^power = h_j and c_j^power = share_j E|q_j|^s. Long double is used for its range. */
#include "models/isotropic/bounds/recursion.h"

#include "core/numeric.h"
#include "linalg/affine.h"
#include "linalg/perron.h"
#include "model/setting.h"

#include <stdlib.h>
#include <string.h>

/* The work allowed for a finite number of steps, in products of a linear map, or in powers: some
 * seconds. Past CHEAP_SHARE of it, the limit is tried first. */
#define MOST_PRODUCTS 3e9
#define MOST_POWERS 5e6
#define CHEAP_SHARE 0.01

/* Newton's method stops at this relative step, after which the error is its square. */
#define LAST_STEP 1e-13
enum { MOST_NEWTON_STEPS = 200 };

typedef struct {
    const chain *moves;
    double power;
    long double *a, *c, *y, *norms, *scratch; /* for each state */
    long double *weights;                     /* for each move */
} recursion;

static size_t move_count(const chain *moves)
{
    return moves->first[moves->states];
}

static long double raised(long double ratio, double power)
{
    return power == 1 ? ratio : pow((double)ratio, power);
}

static void find_norms(recursion *work)
{
    const chain *moves = work->moves;
    long double *largest = work->scratch;
    for (size_t j = 0; j < moves->states; j++) {
        largest[j] = LDBL_MIN;
        work->norms[j] = 0;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < moves->states; i++) {
            for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
                size_t j = moves->target[move];
                if (pass == 0) {
                    largest[j] = work->y[i] > largest[j] ? work->y[i] : largest[j];
                } else {
                    work->norms[j] +=
                        moves->probability[move] * raised(work->y[i] / largest[j], work->power);
                }
            }
        }
    }
    for (size_t j = 0; j < moves->states; j++) {
        work->norms[j] = largest[j] * raised(work->norms[j], 1 / work->power);
    }
}

static void step(recursion *work)
{
    find_norms(work);
    for (size_t j = 0; j < work->moves->states; j++) {
        work->y[j] = work->a[j] * work->norms[j] + work->c[j];
    }
}

/* The tangent of the step at y, which is the step itself if the power is 1. */
static affine_map tangent(recursion *work)
{
    const chain *moves = work->moves;
    long double *sums = work->scratch;
    find_norms(work);
    memset(sums, 0, moves->states * sizeof *sums);
    for (size_t i = 0; i < moves->states; i++) {
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            size_t j = moves->target[move];
            long double ratio = work->norms[j] > 0 ? work->y[i] / work->norms[j] : 0;
            work->weights[move] = moves->probability[move] * raised(ratio, work->power - 1);
            sums[j] += work->weights[move] * ratio;
        }
    }
    /* Each sum is 1, but for the rounding of its norm, which the power has magnified. */
    for (size_t move = 0; move < move_count(moves); move++) {
        size_t j = moves->target[move];
        work->weights[move] *= work->a[j] / (work->power > 1 && sums[j] > 0 ? sums[j] : 1);
    }
    return (affine_map){moves, work->weights, work->c};
}

/* log (sum of m_j)^(1 / power) */
static double log_total(const recursion *work)
{
    double total = -INFINITY;
    for (size_t j = 0; j < work->moves->states; j++) {
        total = log_add(total, work->power * (double)logl(work->y[j]));
    }
    return total / work->power;
}

/* The step is convex and rises with y, so Newton's method climbs to its fixed point. */
static alphacalc_status find_limit(recursion *work, double *log_y)
{
    size_t states = work->moves->states;
    memcpy(work->y, work->c, states * sizeof *work->y);
    *log_y = INFINITY;
    /* Across states with no noise of their own, it advances one state at a time. */
    for (size_t i = 0; i < MOST_NEWTON_STEPS + states; i++) {
        affine_map map = tangent(work);
        alphacalc_status status = affine_fixed_point(&map, work->scratch);
        if (status != ALPHACALC_OK) {
            return status == ALPHACALC_NONE ? ALPHACALC_OK : status;
        }
        bool climbed = false;
        for (size_t j = 0; j < states; j++) {
            climbed = climbed || work->scratch[j] > (1 + LAST_STEP) * work->y[j];
            work->y[j] = work->scratch[j] > work->y[j] ? work->scratch[j] : work->y[j];
        }
        if (!climbed || work->power == 1) {
            *log_y = log_total(work);
            break;
        }
    }
    return ALPHACALC_OK;
}

bool chain_decay_of(const factors *f, chain_decay *decay)
{
    const schedule *plan = &f->run->plan;
    perron *solver = perron_new(&plan->moves);
    double *log_h = malloc(2 * f->count * sizeof *log_h);
    bool done = solver && log_h;
    if (done) {
        for (size_t j = 0; j < f->count; j++) {
            log_h[j] = f->power * factors_log_growth(f, j, 1);
        }
        alphacalc_estimate root = perron_log_root(solver, log_h, log_h + f->count);
        /* For the right vector r of diag(h) P, (diag(h) P)^k 1 <= lambda^k r / min r. */
        const double *log_r = perron_log_vector(solver);
        double least = INFINITY;
        *decay = (chain_decay){root.value + root.error, -INFINITY, -INFINITY};
        for (size_t j = 0; j < f->count; j++) {
            least = smaller(least, log_r[j]);
            decay->log_from_shares =
                log_add(decay->log_from_shares, log(plan->weights[j]) + log_r[j]);
            decay->log_from_anywhere = larger(decay->log_from_anywhere, log_r[j]);
        }
        decay->log_from_shares -= least;
        decay->log_from_anywhere -= least;
    }
    free(log_h);
    perron_free(solver);
    return done;
}

/* The limit, and the log of the most by which y can still differ from it. */
static alphacalc_status approach_limit(recursion *work, const factors *f, double *log_limit,
                                       double *log_gap)
{
    chain_decay decay;
    double log_start = log_total(work);
    alphacalc_status status = find_limit(work, log_limit);
    if (status != ALPHACALC_OK || !chain_decay_of(f, &decay)) {
        return ALPHACALC_NO_MEMORY;
    }
    *log_gap = log_add(log_start, *log_limit) +
               (decay.log_from_anywhere + f->run->iterations * decay.log_rate) / f->power;
    return ALPHACALC_OK;
}

static alphacalc_status run_steps(recursion *work, const factors *f, double *log_y)
{
    double steps = f->run->iterations;
    if (f->power == 1) {
        affine_map map = tangent(work);
        if (!affine_repeat(&map, steps, work->y)) {
            return ALPHACALC_NO_MEMORY;
        }
    }
    for (uint64_t k = 0; f->power > 1 && k < (uint64_t)steps; k++) {
        step(work);
    }
    *log_y = log_total(work);
    return ALPHACALC_OK;
}

static void set_start(recursion *work, const factors *f)
{
    for (size_t j = 0; j < f->count; j++) {
        long double m = f->run->plan.weights[j];
        work->y[j] = powl(m, 1 / f->power) * powl(f->run->start, f->s / f->power);
    }
}

static alphacalc_status run_finitely(recursion *work, const factors *f, double *log_y)
{
    double steps = f->run->iterations;
    double work_share = f->power == 1
                            ? affine_repeat_cost(work->moves, steps) / MOST_PRODUCTS
                            : steps * (double)(move_count(work->moves) + f->count) / MOST_POWERS;
    set_start(work, f);
    if (work_share > CHEAP_SHARE) {
        double log_limit = NAN;
        double log_gap = NAN;
        alphacalc_status status = approach_limit(work, f, &log_limit, &log_gap);
        bool arrived = log_gap < log_limit + log(ROUNDOFF) || log_gap < 2 * log(DBL_MIN);
        bool is_bound = f->s != 2 || f->power != 1;
        /* A bound may be loose, but the second moment may not. */
        if (status != ALPHACALC_OK || arrived || (work_share > 1 && is_bound)) {
            *log_y = log_add(log_limit, log_gap);
            return status;
        }
        set_start(work, f);
    }
    if (work_share > 1) {
        return context_say(f->run->caller, ALPHACALC_INACCURATE,
                           "%g steps of a chain of %zu states would take too long; give fewer "
                           "--iterations, or leave the option out for the limit",
                           steps, f->count);
    }
    return run_steps(work, f, log_y);
}

/* The rounding of the probabilities and of one step, as a change in log a. */
static double step_rounding(const factors *f)
{
    const schedule *plan = &f->run->plan;
    double roundings = 16 + 2 * (double)plan->moves.bandwidth;
    if (plan->p > 0 && plan->p < 1) {
        /* That of 1 - p counts where h favours moving back. */
        double widest = 0;
        for (size_t j = 0; j < f->count; j++) {
            widest = larger(widest, fabs(f->log_h[j].value));
        }
        roundings += smaller(exp(2 * widest), 1 / (1 - plan->p)) / f->power;
    }
    return ROUNDOFF * roundings;
}

alphacalc_status chain_recursion(const factors *f, double side, double *log_y)
{
    const schedule *plan = &f->run->plan;
    size_t n = plan->states;
    long double *space = calloc(5 * n + move_count(&plan->moves), sizeof *space);
    if (!space) {
        return context_no_memory(f->run->caller);
    }
    recursion work = {&plan->moves,  f->power,      space,         space + n,
                      space + 2 * n, space + 3 * n, space + 4 * n, space + 5 * n};
    double rounding = side * step_rounding(f);
    for (size_t j = 0; j < n; j++) {
        work.a[j] = expl((long double)factors_log_growth(f, j, side) + rounding);
        work.c[j] = expl(factors_log_noise(f, j, side) + logl(plan->weights[j]) / f->power);
    }
    alphacalc_status status =
        isinf(f->run->iterations) ? find_limit(&work, log_y) : run_finitely(&work, f, log_y);
    /* The shares carry a few roundings for each state, and so does the total. */
    *log_y += isinf(*log_y) ? 0 : side * ROUNDOFF * (double)n * (8 + fabs(*log_y));
    free(space);
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(f->run->caller) : status;
}
