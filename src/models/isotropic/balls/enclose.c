/* log lambda(s) and rho in ball arithmetic, from the decimals that were typed. */
#include "core/memo.h"
#include "models/isotropic/balls/step_ball.h"
#include "models/isotropic/digits/prove.h"
#include "models/isotropic/model.h"
#include "precise/ball_rate.h"
#include "precise/decimal.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    exact_schedule exact; /* whose steps are t */
    mpq_t drag;           /* a step takes drag t of x by weight decay */
    step_task task;
    mpq_t s;
} enclosure_request;

/* The step is c I - t A^T A with c = 1 - drag t, and so c times a step at t / c. */
static void compute_level(arb_ptr h, const enclosure_request *q, size_t level)
{
    long precision = 2 * step_ball_precision(&q->task, mpq_get_d(q->s));
    mpq_srcptr step = q->exact.steps + level;
    arb_t t, c, s;
    arb_init(t);
    arb_init(c);
    arb_init(s);
    mpq_t kept;
    mpq_init(kept);
    ball_set_rational(s, q->s, precision);
    ball_set_rational(t, step, precision);
    mpq_mul(kept, q->drag, step);
    mpz_sub(mpq_numref(kept), mpq_denref(kept), mpq_numref(kept));
    ball_set_rational(c, kept, precision);
    bool is_cosine_end =
        q->exact.run->kind == SCHEDULE_COSINE && (level == 0 || level + 1 == q->exact.levels);
    if (q->exact.rounded && !is_cosine_end) {
        /* A point of a cosine, which is good to more than MOST_BITS of itself */
        mag_t error;
        mag_init(error);
        arb_get_mag(error, t);
        mag_mul_2exp_si(error, error, -precision);
        arb_add_error_mag(t, error);
        mag_clear(error);
        ball_set_rational(c, q->drag, precision);
        arb_mul(c, c, t, precision);
        arb_sub_ui(c, c, 1, precision);
        arb_neg(c, c);
    }
    if (arb_is_zero(c)) {
        step_ball_limit(h, &q->task, s);
        arb_set(c, t);
    } else {
        arb_div(t, t, c, precision);
        step_ball(h, &q->task, t, s);
    }
    arb_abs(c, c);
    arb_pow(c, c, s, precision);
    arb_mul(h, h, c, precision);
    mpq_clear(kept);
    arb_clear(t);
    arb_clear(c);
    arb_clear(s);
}

/* Schedules on the same stepsizes share their h. One that time cut short is not kept. */
static void enclose_level(arb_ptr h, const enclosure_request *q, size_t level)
{
    const step_task *task = &q->task;
    char key[MEMO_KEY_SIZE];
    int length = gmp_snprintf(key, sizeof key, "h %.0f %.0f %ld %Qd %Qd %Qd", task->d, task->b,
                              task->bits, q->s, q->exact.steps + level, q->drag);
    memo_table *known = length < (int)sizeof key ? task->caller->memo : NULL;
    char text[MEMO_VALUE_SIZE] = "";
    if (memo_find(known, key, text, sizeof text)) {
        arb_load_str(h, text);
        return;
    }
    compute_level(h, q, level);
    char *dumped = arb_dump_str(h);
    if (snprintf(text, sizeof text, "%s", dumped) < (int)sizeof text &&
        context_seconds_left(task->caller) > 0) {
        memo_keep(known, key, text, sizeof text);
    }
    flint_free(dumped);
}

static int by_step(const void *first, const void *second)
{
    return mpq_cmp(*(const mpq_srcptr *)first, *(const mpq_srcptr *)second);
}

static alphacalc_status enclose_rate(arb_ptr log_rate, const enclosure_request *q)
{
    const exact_schedule *exact = &q->exact;
    mpq_srcptr *sorted = (mpq_srcptr *)calloc(exact->levels, sizeof(mpq_srcptr));
    if (!sorted) {
        return ALPHACALC_NO_MEMORY;
    }
    for (size_t j = 0; j < exact->levels; j++) {
        sorted[j] = exact->steps + j;
    }
    qsort((void *)sorted, exact->levels, sizeof(mpq_srcptr), by_step);
    arb_ptr h = _arb_vec_init((slong)exact->levels);
    bool is_known = true;
    for (size_t n = 0, before = 0; n < exact->levels && is_known; n++) {
        size_t j = (size_t)(sorted[n] - exact->steps);
        if (n > 0 && mpq_equal(sorted[n], sorted[n - 1])) {
            arb_set(h + j, h + before);
        } else {
            enclose_level(h + j, q, j);
        }
        is_known = arb_is_finite(h + j) && arb_is_positive(h + j);
        before = j;
    }
    free((void *)sorted);
    arb_zero_pm_inf(log_rate);
    alphacalc_status status =
        is_known ? ball_log_rate(log_rate, exact, h, q->task.bits) : ALPHACALC_OK;
    _arb_vec_clear(h, (slong)exact->levels);
    return status;
}

/* log lambda is convex, and at 0 it is 0 with the slope rho. So its chords to -e and e enclose rho.
 */
static alphacalc_status enclose_chords(arb_ptr rho, enclosure_request *q, long bits,
                                       long chord_bits)
{
    q->task.bits = bits + chord_bits + 1;
    arb_t below;
    arb_init(below);
    mpq_set_ui(q->s, 1, 1);
    mpq_div_2exp(q->s, q->s, (mp_bitcnt_t)chord_bits);
    alphacalc_status status = enclose_rate(rho, q);
    mpq_neg(q->s, q->s);
    status = status == ALPHACALC_OK ? enclose_rate(below, q) : status;
    arb_neg(below, below);
    arb_union(rho, rho, below, growth_precision(bits));
    arb_mul_2exp_si(rho, rho, chord_bits);
    arb_clear(below);
    return status;
}

/* The chords differ by e times the curvature, which is large for a chain that seldom moves. */
static alphacalc_status enclose_rho(arb_ptr rho, enclosure_request *q, long bits)
{
    enum { FEWEST_BITS = 8, CURVATURE_BITS = 2, SLACK_BITS = 3 };
    long chord_bits = most(bits + CURVATURE_BITS, FEWEST_BITS);
    alphacalc_status status = enclose_chords(rho, q, bits, chord_bits);
    interval ends = ball_ends(rho);
    double width = ends.high - ends.low;
    long excess = width > 0 && isfinite(width) ? bits_of(width) + bits : 0;
    return status == ALPHACALC_OK && excess > SLACK_BITS
               ? enclose_chords(rho, q, bits, chord_bits + excess)
               : status;
}

alphacalc_status isotropic_enclose(const setting *run, double s, long bits, interval *log_rate)
{
    ball_claim_thread();
    real_scope scope = real_scope_open();
    enclosure_request q = {.task = {run->d, run->b, bits, run->caller}};
    mpq_inits(q.drag, q.s, NULL);
    arb_t found;
    arb_init(found);
    arb_zero_pm_inf(found);
    char decimal[DECIMAL_SIZE];
    decimal_read(q.s, decimal_format(s, decimal));
    alphacalc_status status = isotropic_decayed_schedule(&q.exact, q.drag, run, NULL);
    /* The shares by which a long chain is scaled to its mean are not enclosed. */
    if (status == ALPHACALC_OK && !(q.exact.rounded && q.exact.law == LAW_CHAIN)) {
        status = s > 0 ? enclose_rate(found, &q) : enclose_rho(found, &q, bits);
    }
    *log_rate = ball_ends(found);
    arb_clear(found);
    exact_schedule_free(&q.exact);
    mpq_clears(q.drag, q.s, NULL);
    real_scope_close(scope);
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(run->caller) : status;
}
