/* The trapezoid rule in y = log(B / (1 - B)), whose integrand is
 *
 *     f(y) = e^(ay) (1 + e^y)^(-a-c) U^nu / Beta(a, c)        U = (1 + v e^y) / (1 + e^y).
 *
 * On the line Im y = theta, |1 + e^y| is at least 1 + |e^y| cos theta. So |f| is at most
 * (cos theta)^-m times f on the real line, shifted by log cos theta, with m = min(a, c) + nu. If
 * v <= 1, |U| is itself at most U at that shift, which gives m = a; and likewise m = c if v >= 1.
 * The rule's error is then at most 2 (cos theta)^-m / (e^(2 pi theta / spacing) - 1) of the
 * integral (Trefethen and Weideman, SIAM Review 56, Thm. 5.1), whatever v is. */
#include "models/isotropic/balls/beta_mean.h"

#include "core/numeric.h"

#include <stdlib.h>

/* Nodes on one side. So many take about a tenth of a second for each v. */
enum { MOST_NODES = 100000 };

/* Above this nu, terms are skipped in blocks that are each so many bits below the error. */
#define LARGE_POWER 50.0
enum { SKIP_BITS = 12 };

/* The strip's half-width, in radians, stays this far within pi / 2. */
#define WIDEST_STRIP 1.45

struct beta_node {
    arb_t share, rest; /* B and 1 - B */
    arb_t weight;
    mag_t beyond; /* at least the weights further out */
};

void beta_mean_init(beta_mean *self, double a, double c, arb_srcptr nu, long bits, long precision,
                    bool up_to_one)
{
    *self = (beta_mean){.a = a, .c = c, .nu = nu, .bits = bits, .precision = precision};
    arb_init(self->log_scale);
    arb_init(self->error_factor);
    if (c == 0) {
        return;
    }
    double m = smaller(a, c) +
               clamp(ceil(ball_ends(nu).high), 0, up_to_one ? larger(a - c, 0) : fabs(a - c));
    double log_goal = (double)(bits + 2) * M_LN2;
    double theta = smaller(atan(sqrt(2 * log_goal / m) * (1 + log_goal / m / 4)), WIDEST_STRIP);
    self->mode = log(a / c);
    self->spacing = 2 * M_PI * theta / (log_goal - m * log(cos(theta)));

    arb_t x, y, spacing;
    arb_init(x);
    arb_init(y);
    arb_init(spacing);
    arb_set_d(spacing, self->spacing);
    arb_log(self->log_scale, spacing, precision);
    const double arguments[] = {a + c, a, c};
    for (size_t i = 0; i < LENGTH(arguments); i++) {
        arb_set_d(x, arguments[i]);
        arb_lgamma(x, x, precision);
        (i == 0 ? arb_add : arb_sub)(self->log_scale, self->log_scale, x, precision);
    }

    arb_set_d(x, 2 * theta);
    arb_const_pi(y, precision);
    arb_mul(x, x, y, precision);
    arb_div(x, x, spacing, precision);
    arb_expm1(x, x, precision);
    arb_set_d(y, theta);
    arb_cos(y, y, precision);
    arb_set_d(spacing, m);
    arb_pow(y, y, spacing, precision);
    arb_mul(x, x, y, precision);
    arb_ui_div(x, 2, x, precision);
    arb_one(self->error_factor);
    arb_add_error(self->error_factor, x);
    arb_inv(self->error_factor, self->error_factor, precision);
    arb_clear(x);
    arb_clear(y);
    arb_clear(spacing);
}

void beta_mean_clear(beta_mean *self)
{
    for (beta_side *side = self->sides; side < self->sides + 2; side++) {
        for (beta_node *node = side->nodes; side->count--; node++) {
            arb_clear(node->share);
            arb_clear(node->rest);
            arb_clear(node->weight);
            mag_clear(node->beyond);
        }
        free(side->nodes);
    }
    arb_clear(self->log_scale);
    arb_clear(self->error_factor);
}

static void place_node(beta_node *node, const beta_mean *self, long k)
{
    long precision = self->precision;
    arb_t y, x, total;
    arb_init(y);
    arb_init(x);
    arb_init(total);
    arb_set_d(x, self->spacing);
    arb_set_d(y, self->mode);
    arb_addmul_si(y, x, k, precision);
    arb_exp(node->share, y, precision);
    arb_add_ui(node->rest, node->share, 1, precision);
    arb_inv(node->rest, node->rest, precision);
    arb_mul(node->share, node->share, node->rest, precision);

    arb_set_d(total, self->a + self->c);
    arb_set_d(x, self->a);
    arb_log(node->weight, node->rest, precision);
    arb_mul(node->weight, node->weight, total, precision);
    arb_addmul(node->weight, x, y, precision);
    arb_add(node->weight, node->weight, self->log_scale, precision);
    arb_exp(node->weight, node->weight, precision);

    /* The weights are log-concave, with the slope a - (a + c) B, so a geometric series bounds them.
     */
    arb_submul(x, total, node->share, precision);
    arb_set_d(y, k < 0 ? self->spacing : -self->spacing);
    arb_mul(x, x, y, precision);
    mag_inf(node->beyond);
    if (arb_is_positive(x)) {
        arb_expm1(x, x, precision);
        arb_div(x, node->weight, x, precision);
        arb_get_mag(node->beyond, x);
    }
    arb_clear(y);
    arb_clear(x);
    arb_clear(total);
}

/* Nodes are made on demand, and move when more are. NULL past the limit, or if memory runs out. */
static const beta_node *node_at(beta_mean *self, bool is_above, size_t index)
{
    beta_side *side = &self->sides[is_above];
    if (index >= side->capacity) {
        size_t capacity = 2 * index + 16;
        beta_node *nodes =
            index < MOST_NODES ? reallocarray(side->nodes, capacity, sizeof *nodes) : NULL;
        if (!nodes) {
            return NULL;
        }
        *side = (beta_side){nodes, side->count, capacity};
    }
    for (; side->count <= index; side->count++) {
        beta_node *node = side->nodes + side->count;
        arb_init(node->share);
        arb_init(node->rest);
        arb_init(node->weight);
        mag_init(node->beyond);
        place_node(node, self, is_above ? (long)side->count : -1 - (long)side->count);
    }
    return side->nodes + index;
}

static void to_power(arb_ptr x, const beta_mean *self)
{
    if (arb_is_zero(x) && arb_is_positive(self->nu)) {
        return;
    }
    arb_log(x, x, self->precision);
    arb_mul(x, x, self->nu, self->precision);
    arb_exp(x, x, self->precision);
}

/* U^nu at a node. */
static void power_at(arb_ptr power, beta_mean *self, const beta_node *node, arb_srcptr v)
{
    arb_set(power, node->rest);
    arb_addmul(power, node->share, v, self->precision);
    to_power(power, self);
    self->terms++;
}

/* For v > 1 and a large nu the terms peak far above the mode. Sets `negligible` to a small part of
 * the term there, or leaves it 0. */
static void find_negligible(mag_ptr negligible, beta_mean *self, arb_srcptr v)
{
    double nu = ball_ends(self->nu).low;
    double ratio = ball_ends(v).low;
    size_t low = 0;
    for (size_t high = MOST_NODES; nu > LARGE_POWER && ratio > 1 && high > low + 1;) {
        size_t middle = (low + high) / 2;
        double odds_against = exp(-self->mode - (double)middle * self->spacing);
        double share = 1 / (1 + odds_against);
        double slope =
            self->a - (self->a + self->c) * share + nu * (1 / (1 + odds_against / ratio) - share);
        *(slope > 0 ? &low : &high) = middle;
    }
    const beta_node *node = low > 0 ? node_at(self, true, low) : NULL;
    if (node) {
        arb_t term;
        arb_init(term);
        power_at(term, self, node, v);
        arb_mul(term, term, node->weight, self->precision);
        arb_get_mag_lower(negligible, term);
        mag_mul_2exp_si(negligible, negligible, -self->bits - SKIP_BITS);
        arb_clear(term);
    }
}

/* Above the mode, where U^nu rises: takes the `count` terms after `index` as one error, if they are
 * negligible together. */
static bool skip(arb_ptr sum, beta_mean *self, arb_srcptr v, size_t index, size_t count,
                 mag_srcptr negligible)
{
    const beta_node *last = node_at(self, true, index + count);
    if (!last) {
        return false;
    }
    arb_t power;
    mag_t bound;
    arb_init(power);
    mag_init(bound);
    power_at(power, self, last, v);
    arb_get_mag(bound, power);
    mag_mul(bound, bound, node_at(self, true, index)->beyond);
    bool is_negligible = mag_cmp(bound, negligible) < 0;
    if (is_negligible) {
        arb_add_error_mag(sum, bound);
    }
    arb_clear(power);
    mag_clear(bound);
    return is_negligible;
}

/* U is monotone in y, so beyond a node U^nu is at most its value there or its `limit`. */
static void add_side(arb_ptr sum, beta_mean *self, bool is_above, arb_srcptr v, mag_srcptr limit)
{
    arb_t power;
    mag_t tail, enough, negligible;
    arb_init(power);
    mag_init(tail);
    mag_init(enough);
    mag_init(negligible);
    if (is_above) {
        find_negligible(negligible, self, v);
    }
    for (size_t index = 0, leap = 2;; index++) {
        const beta_node *node = node_at(self, is_above, index);
        if (!node || !arb_is_finite(sum)) {
            mag_inf(tail);
            break;
        }
        power_at(power, self, node, v);
        arb_addmul(sum, node->weight, power, self->precision);
        arb_get_mag(tail, power);
        mag_mul(enough, tail, node->beyond);
        bool may_skip = mag_cmp(enough, negligible) < 0;
        mag_max(tail, tail, limit);
        mag_mul(tail, tail, node->beyond);
        arb_get_mag(enough, sum);
        mag_mul_2exp_si(enough, enough, -self->bits - 3);
        if (mag_cmp(tail, enough) <= 0) {
            break;
        }
        bool has_skipped = may_skip && skip(sum, self, v, index, leap, negligible);
        index += has_skipped ? leap : 0;
        leap = has_skipped ? 2 * leap : leap / 4 + 2;
    }
    arb_add_error_mag(sum, tail);
    arb_clear(power);
    mag_clear(tail);
    mag_clear(enough);
    mag_clear(negligible);
}

void beta_mean_at(arb_ptr result, beta_mean *self, arb_srcptr v)
{
    arb_t sum;
    mag_t limits[2];
    arb_init(sum);
    arb_set(sum, v);
    to_power(sum, self);
    self->terms++;
    if (self->c > 0) {
        mag_init(limits[0]);
        mag_init(limits[1]);
        mag_one(limits[0]);
        arb_get_mag(limits[1], sum);
        /* The side on which the terms may rise goes first. */
        bool rises_above = mag_cmp(limits[1], limits[0]) > 0;
        arb_zero(sum);
        add_side(sum, self, rises_above, v, limits[rises_above]);
        add_side(sum, self, !rises_above, v, limits[!rises_above]);
        arb_mul(sum, sum, self->error_factor, self->precision);
        mag_clear(limits[0]);
        mag_clear(limits[1]);
    }
    arb_swap(result, sum);
    arb_clear(sum);
}
