/* Clenshaw-Curtis rules of doubling order, on panels that are halved where those converge slowly.
 * For s >= 1, h is convex in the stepsize: its mass can crowd into a thin layer, but only at an
 * end, where these rules always have a node. */
#include "models/isotropic/digits/schedule_growth.h"
#include "models/isotropic/digits/step_growth.h"

#include <stdlib.h>

/* The highest rule; the halvings that find a layer 1e-19 wide; and the bits by which a panel is
 * finer than the total, for the errors of a thousand of them. */
enum { TOP_ORDER = 256, MOST_SPLITS = 64, PANEL_BITS = 10 };

/* A panel is halved if its middle is STEEP_BITS below an end. From JUDGED_ORDER on, it is also
 * halved if it lacks more than so many times the bits that the last doubling gained: at that order,
 * and at the later ones. These affect only the time. */
enum { STEEP_BITS = 32, JUDGED_ORDER = 32, FIRST_PATIENCE = 10, LATER_PATIENCE = 4 };

typedef struct {
    const exact_schedule *exact;
    mpfr_srcptr s;
    long bits;
    mpfr_t reference; /* the larger growth of the two ends; heights are h relative to its h */
    mpfr_t total;
    mpfr_t scratch, weight;
    mpfr_ptr cosines; /* of pi j / TOP_ORDER */
    mpfr_ptr heights; /* of the current panel, at those nodes */
    mpfr_ptr growths; /* of the nodes being added */
    mpq_ptr t;
} averaging;

/* The share 2^-splits of the interval, with its ends and the heights there. */
typedef struct {
    mpq_srcptr from, to;
    mpfr_srcptr first, last;
    long splits;
} panel;

static void set_height(averaging *mean, mpfr_ptr height, mpfr_srcptr growth)
{
    mpfr_sub(height, growth, mean->reference, NEAR);
    mpfr_mul(height, height, mean->s, NEAR);
    mpfr_exp(height, height, NEAR);
}

/* Adds the nodes that the rule of half the order lacks. */
static alphacalc_status add_nodes(averaging *mean, const panel *part, size_t order)
{
    size_t stride = TOP_ORDER / order;
    mpq_t length;
    mpq_init(length);
    mpq_sub(length, part->to, part->from);
    for (size_t i = 0; i < order / 2; i++) {
        mpfr_ui_sub(mean->scratch, 1, mean->cosines + (2 * i + 1) * stride, NEAR);
        mpfr_div_2ui(mean->scratch, mean->scratch, 1, NEAR);
        mpfr_get_q(mean->t + i, mean->scratch);
        mpq_mul(mean->t + i, mean->t + i, length);
        mpq_add(mean->t + i, mean->t + i, part->from);
    }
    mpq_clear(length);
    alphacalc_status status =
        step_growths(mean->growths, mean->exact->run, mean->t, order / 2, mean->s, mean->bits + 4);
    for (size_t i = 0; i < order / 2; i++) {
        set_height(mean, mean->heights + (2 * i + 1) * stride, mean->growths + i);
    }
    return status;
}

/* The mean over the panel: sum''_j height_j (1 - 2 sum''_k cos(2 pi jk / n) / (4k^2 - 1)) / n, over
 * 0 <= j <= n and 0 < k <= n / 2, where the terms at j = 0, j = n and k = n / 2 are halved. */
static void apply_rule(averaging *mean, mpfr_ptr result, size_t order)
{
    size_t stride = TOP_ORDER / order;
    mpfr_set_zero(result, 1);
    for (size_t j = 0; j <= order; j++) {
        mpfr_set_ui(mean->weight, 1, NEAR);
        for (size_t k = 1; k <= order / 2; k++) {
            size_t angle = 2 * j * k % (2 * order);
            angle = angle > order ? 2 * order - angle : angle;
            mpfr_div_ui(mean->scratch, mean->cosines + angle * stride, 4 * k * k - 1, NEAR);
            mpfr_mul_2ui(mean->scratch, mean->scratch, 2 * k < order, NEAR);
            mpfr_sub(mean->weight, mean->weight, mean->scratch, NEAR);
        }
        mpfr_div_ui(mean->weight, mean->weight, j % order == 0 ? 2 * order : order, NEAR);
        mpfr_fma(result, mean->weight, mean->heights + j * stride, result, NEAR);
    }
}

/* The log2 of the error allowed in a panel's mean: relative to that mean, or else to the least
 * that the total can be, which is about 1 / s. */
static long allowed_order(const averaging *mean, const panel *part, mpfr_srcptr panel_mean)
{
    long s_order = binary_order(mean->s);
    return most(binary_order(panel_mean) + s_order - 3,
                least(s_order, 0) + part->splits - PANEL_BITS) -
           mean->bits;
}

/* Raises the order until two rules agree. Returns NONE if halving the panel is more promising. */
static alphacalc_status converge_on(averaging *mean, const panel *part, mpfr_ptr value,
                                    mpfr_ptr change)
{
    mpfr_set(mean->heights, part->first, NEAR);
    mpfr_set(mean->heights + TOP_ORDER, part->last, NEAR);
    long top = most(binary_order(part->first), binary_order(part->last));
    mpfr_set_zero(value, 1);
    long gained = 0;
    for (size_t order = 2; order <= TOP_ORDER; order *= 2) {
        alphacalc_status status = add_nodes(mean, part, order);
        if (status != ALPHACALC_OK) {
            return status;
        }
        mpfr_swap(change, value);
        apply_rule(mean, value, order);
        mpfr_sub(change, change, value, NEAR);
        long missing = binary_order(change) - allowed_order(mean, part, value);
        if (order > 4 && missing <= 0) {
            return ALPHACALC_OK;
        }
        long gain = binary_order(value) - binary_order(change) - gained;
        gained += gain;
        bool steep = binary_order(mean->heights + TOP_ORDER / 2) < top - STEEP_BITS;
        long patience = order < 2 * (size_t)JUDGED_ORDER ? FIRST_PATIENCE : LATER_PATIENCE;
        if (steep || (order >= JUDGED_ORDER && missing > patience * gain)) {
            break;
        }
    }
    return ALPHACALC_NONE;
}

static alphacalc_status add_panel(averaging *mean, const panel *part)
{
    mpfr_max(mean->scratch, part->first, part->last, NEAR);
    if (mpfr_cmp_ui(mean->s, 1) >= 0 &&
        binary_order(mean->scratch) < part->splits - PANEL_BITS - mean->bits) {
        return ALPHACALC_OK;
    }
    mpfr_t value, other;
    mpfr_inits2(mpfr_get_prec(mean->total), value, other, (mpfr_ptr)NULL);
    alphacalc_status status = converge_on(mean, part, value, other);
    if (status == ALPHACALC_OK) {
        mpfr_div_2si(value, value, part->splits, NEAR);
        mpfr_add(mean->total, mean->total, value, NEAR);
    } else if (status == ALPHACALC_NONE && part->splits < MOST_SPLITS) {
        mpq_t middle;
        mpq_init(middle);
        mpq_add(middle, part->from, part->to);
        mpq_div_2exp(middle, middle, 1);
        mpfr_set(other, mean->heights + TOP_ORDER / 2, NEAR);
        status =
            add_panel(mean, &(panel){part->from, middle, part->first, other, part->splits + 1});
        if (status == ALPHACALC_OK) {
            status =
                add_panel(mean, &(panel){middle, part->to, other, part->last, part->splits + 1});
        }
        mpq_clear(middle);
    }
    mpfr_clears(value, other, (mpfr_ptr)NULL);
    return status == ALPHACALC_NONE ? ALPHACALC_INACCURATE : status;
}

static alphacalc_status average(mpfr_ptr growth, averaging *mean, mpfr_ptr ends)
{
    const exact_schedule *exact = mean->exact;
    alphacalc_status status =
        step_growths(ends, exact->run, exact->steps, 2, mean->s, mean->bits + 4);
    if (status != ALPHACALC_OK) {
        return status;
    }
    mpfr_max(mean->reference, ends, ends + 1, NEAR);
    set_height(mean, ends, ends);
    set_height(mean, ends + 1, ends + 1);
    for (size_t j = 0; j <= TOP_ORDER; j++) {
        mpfr_const_pi(mean->scratch, NEAR);
        mpfr_mul_d(mean->scratch, mean->scratch, (double)j / TOP_ORDER, NEAR);
        mpfr_cos(mean->cosines + j, mean->scratch, NEAR);
    }
    mpfr_set_zero(mean->total, 1);
    status = add_panel(mean, &(panel){exact->steps, exact->steps + 1, ends, ends + 1, 0});
    if (status == ALPHACALC_OK && binary_order(mean->total) + most(binary_order(mean->s), 0) < -4) {
        return ALPHACALC_INACCURATE; /* allowed_order() took the total for larger */
    }
    mpfr_log(mean->total, mean->total, NEAR);
    mpfr_div(mean->total, mean->total, mean->s, NEAR);
    mpfr_add(growth, mean->total, mean->reference, NEAR);
    return status;
}

alphacalc_status uniform_growth(mpfr_ptr growth, const exact_schedule *exact, mpfr_srcptr s,
                                long bits)
{
    enum { NODES = TOP_ORDER + 1, NEW_NODES = TOP_ORDER / 2 };
    mpfr_prec_t precision = growth_precision(bits) + labs(binary_order(s));
    mpfr_ptr reals = reals_new(2 + 2 * NODES + NEW_NODES, precision);
    averaging mean = {.exact = exact, .s = s, .bits = bits + 2, .t = rationals_new(NEW_NODES)};
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (reals && mean.t) {
        mean.cosines = reals + 2;
        mean.heights = mean.cosines + NODES;
        mean.growths = mean.heights + NODES;
        mpfr_inits2(precision, mean.reference, mean.total, mean.scratch, mean.weight,
                    (mpfr_ptr)NULL);
        status = average(growth, &mean, reals);
        mpfr_clears(mean.reference, mean.total, mean.scratch, mean.weight, (mpfr_ptr)NULL);
    }
    rationals_free(mean.t, NEW_NODES);
    free(reals);
    return status;
}
