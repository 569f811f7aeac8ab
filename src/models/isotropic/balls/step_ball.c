/* With n = b + d - 1, a step multiplies |x|^2 by 1 - B + B r^2, where r = 1 - t q^2, and q ~ chi(n)
 * and B ~ Beta(b / 2, (d - 1) / 2) are independent. So h is the integral of p(q) F(r^2), where p is
 * the density of q, and F the mean over B. Arb's integrator takes it, but for two cuts: the tail,
 * and a gap around the zero of r, where F is not analytic. */
#include "models/isotropic/balls/step_ball.h"

#include "core/numeric.h"
#include "models/isotropic/balls/beta_mean.h"

/* The bits to which F is found where only its size matters. */
enum { ROUGH_BITS = 5 };

/* The gap's half-width is 2^-(bits + GAP_BITS) of its place, which is below 2^20 where p counts. */
enum { GAP_BITS = 22 };

/* Above this s the integrand's peaks may be far from that of p. */
#define LARGE_ORDER 8.0

/* The limits of the work: calls of the integrand, and terms of F, which take a microsecond each. */
enum { MOST_CALLS = 1000000, MOST_TERMS = 30000000 };

typedef struct {
    const step_task *task;
    long precision;
    double n;
    arb_srcptr t, s;
    arb_t nu, log_scale;         /* s / 2, and the log of the constant in p */
    beta_mean fine[2], rough[2]; /* for any v, and for v <= 1 */
    size_t calls;
    bool is_spent;
} integrand;

long step_ball_precision(const step_task *task, double s)
{
    double size = task->d + task->b + fabs(s);
    return task->bits + GAP_BITS + 8 + bits_of(size);
}

/* log p(q) = log_scale + (n - 1) log q - q^2 / 2, from q^2 and |q|^2. */
static void log_density(arb_ptr result, const integrand *self, arb_srcptr real_square,
                        arb_srcptr modulus_square)
{
    arb_t sum;
    arb_init(sum);
    if (self->n > 1) {
        arb_log(sum, modulus_square, self->precision);
        arb_mul_si(sum, sum, (slong)self->n - 1, self->precision);
    }
    arb_sub(sum, sum, real_square, self->precision);
    arb_mul_2exp_si(sum, sum, -1);
    arb_add(result, sum, self->log_scale, self->precision);
    arb_clear(sum);
}

static void residual_square(arb_ptr v, const integrand *self, arb_srcptr q_square)
{
    arb_mul(v, self->t, q_square, self->precision);
    arb_sub_ui(v, v, 1, self->precision);
    arb_sqr(v, v, self->precision);
}

/* Replaces v by F(v). */
static void apply_mean(arb_ptr v, beta_mean *rules)
{
    beta_mean_at(v, &rules[ball_ends(v).high <= 1], v);
}

/* Returns whether it is finite. */
static bool value_at(arb_ptr value, const integrand *self, beta_mean *rules, arb_srcptr q)
{
    arb_t z, v;
    arb_init(z);
    arb_init(v);
    arb_sqr(z, q, self->precision);
    residual_square(v, self, z);
    apply_mean(v, rules);
    log_density(z, self, z, z);
    arb_exp(z, z, self->precision);
    arb_mul(value, z, v, self->precision);
    arb_clear(z);
    arb_clear(v);
    return arb_is_finite(value);
}

/* The least and the largest |x| in a ball, as exact numbers. */
static void modulus_ends(arb_ptr ends, arb_srcptr x, long precision)
{
    arb_get_abs_lbound_arf(arb_midref(ends), x, precision);
    arb_get_abs_ubound_arf(arb_midref(ends + 1), x, precision);
    mag_zero(arb_radref(ends));
    mag_zero(arb_radref(ends + 1));
}

/* Over a box, |p(x + iy)| depends on w = x^2 + y^2 and y as (n - 1) log w - w + 2 y^2 does, which
 * is largest at the w nearest to n - 1. */
static void bound_density(arb_ptr bound, const integrand *self, arb_srcptr squares, arb_srcptr y2)
{
    arb_t w, highest;
    arb_init(w);
    arb_init(highest);
    arb_add(highest, squares + 1, y2, self->precision);
    arb_set_d(w, self->n - 1);
    arb_max(w, w, squares, self->precision);
    arb_min(w, w, highest, self->precision);
    log_density(bound, self, w, w);
    arb_add(bound, bound, y2, self->precision);
    arb_exp(bound, bound, self->precision);
    arb_clear(w);
    arb_clear(highest);
}

/* Encloses the least and the largest |Re r| over the box, with Re r = 1 - t (x^2 - y^2). */
static void real_residuals(arb_ptr ends, const integrand *self, arb_srcptr squares, arb_srcptr y2)
{
    arb_ptr r = _arb_vec_init(2);
    arb_sub(r, squares, y2, self->precision);
    arb_set(r + 1, squares + 1);
    for (int i = 0; i < 2; i++) {
        arb_mul(r + i, r + i, self->t, self->precision);
        arb_sub_ui(r + i, r + i, 1, self->precision);
    }
    bool is_apart = arb_sgn_nonzero(r) * arb_sgn_nonzero(r + 1) > 0;
    arb_abs(r, r);
    arb_abs(r + 1, r + 1);
    arb_max(ends + 1, r, r + 1, self->precision);
    arb_min(ends, r, r + 1, self->precision);
    if (!is_apart) {
        arb_zero(ends);
    }
    _arb_vec_clear(r, 2);
}

/* At least |p F| over a box. Infinite where F must be analytic and may not be, which is where Re r
 * can be 0. For s > 0, |F(r^2)| <= F(|r|^2). For s < 0, |1 - B + B r^2| is at least min(1, |r|^2)
 * times the cosine of arg r. */
static void bound_over(arb_ptr bound, integrand *self, acb_srcptr box, bool must_be_analytic)
{
    long precision = self->precision;
    enum { SQUARES = 0, HEIGHTS = 2, Y2, RESIDUALS, R2, COUNT };
    arb_ptr x = _arb_vec_init(COUNT);
    modulus_ends(x + SQUARES, acb_realref(box), precision);
    modulus_ends(x + HEIGHTS, acb_imagref(box), precision);
    for (int i = 0; i < RESIDUALS; i++) {
        arb_sqr(x + i, x + i, precision);
    }
    real_residuals(x + RESIDUALS, self, x + SQUARES, x + Y2);

    /* |Im r| = 2 |t x y| */
    arb_mul_2exp_si(bound, self->t, 1);
    arb_sqr(bound, bound, precision);
    arb_mul(bound, bound, x + SQUARES + 1, precision);
    arb_sqr(x + R2, x + R2, precision);
    arb_addmul(x + R2, bound, x + Y2, precision);

    bool rises = arb_is_positive(self->s);
    if ((must_be_analytic || !rises) && !arb_is_positive(x + RESIDUALS)) {
        arb_zero_pm_inf(x + R2);
    } else if (rises) {
        apply_mean(x + R2, self->rough);
    } else {
        arb_rsqrt(x + R2, x + R2, precision);
        arb_min(x + R2, x + R2, x + RESIDUALS, precision);
        arb_mul(x + R2, x + R2, x + RESIDUALS, precision);
        arb_pow(x + R2, x + R2, self->nu, precision);
    }
    bound_density(bound, self, x + SQUARES, x + Y2);
    arb_mul(bound, bound, x + R2, precision);
    _arb_vec_clear(x, COUNT);
}

static bool is_spent(integrand *self)
{
    enum { CALLS_PER_LOOK = 256 };
    self->is_spent |=
        self->fine[0].terms + self->fine[1].terms + self->rough[0].terms + self->rough[1].terms >
            MOST_TERMS ||
        (++self->calls % CALLS_PER_LOOK == 0 && context_seconds_left(self->task->caller) <= 0);
    return self->is_spent;
}

/* Whether it is as narrow as rounding leaves a node, which near 0 has lost relative accuracy. */
static bool is_node(acb_srcptr q, long precision)
{
    enum { ROUNDING_BITS = 10 };
    return acb_is_real(q) && arb_rel_one_accuracy_bits(acb_realref(q)) > precision - ROUNDING_BITS;
}

/* The integrator asks for values at its nodes, and for bounds over intervals and ellipses. */
static int evaluate(acb_ptr value, const acb_t q, void *context, slong order, slong precision)
{
    integrand *self = context;
    acb_zero(value);
    if (is_spent(self)) {
        return 0; /* which ends the integral at once; its result is discarded */
    }
    if (order > 0 || !is_node(q, precision) ||
        !value_at(acb_realref(value), self, self->fine, acb_realref(q))) {
        acb_zero(value);
        arb_t bound;
        arb_init(bound);
        bound_over(bound, self, q, order > 0);
        if (acb_is_real(q)) {
            ball_add_at_most(acb_realref(value), bound, precision);
        } else {
            arb_add_error(acb_realref(value), bound);
            arb_add_error(acb_imagref(value), bound);
        }
        arb_clear(bound);
    }
    return 0;
}

/* `tolerance` is absolute, and rises with what is found. */
static void add_integral(arb_ptr sum, integrand *self, arb_srcptr from, arb_srcptr to,
                         mag_ptr tolerance)
{
    acb_calc_integrate_opt_t options;
    acb_calc_integrate_opt_init(options);
    options->use_heap = 1;
    options->eval_limit = options->depth_limit = MOST_CALLS;
    acb_ptr x = _acb_vec_init(3);
    acb_set_arb(x, from);
    acb_set_arb(x + 1, to);
    acb_calc_integrate(x + 2, evaluate, self, x, x + 1, self->task->bits + 3, tolerance, options,
                       self->precision);
    arb_add(sum, sum, acb_realref(x + 2), self->precision);
    _acb_vec_clear(x, 3);
}

/* Raises `size` to the integrand at q, and returns the log of that. */
static double look_at(mag_ptr size, integrand *self, double q)
{
    arb_t value;
    mag_t least_value;
    arb_init(value);
    mag_init(least_value);
    arb_set_d(value, q);
    value_at(value, self, self->rough, value);
    arb_get_mag_lower(least_value, value);
    mag_max(size, size, least_value);
    arb_log(value, value, self->precision);
    double log_value = ball_ends(value).low;
    arb_clear(value);
    mag_clear(least_value);
    return log_value;
}

/* Golden sections, down to the width of a peak, which is about 1. */
static void climb(mag_ptr size, integrand *self, double low, double high)
{
    const double ratio = (sqrt(5) - 1) / 2;
    double inner = low + ratio * (high - low);
    double height = look_at(size, self, inner);
    for (int i = 0; i < DBL_MANT_DIG && fabs(high - low) > 1 && !is_spent(self); i++) {
        double probe = high - ratio * (high - low);
        double found = look_at(size, self, probe);
        if (found > height) {
            high = inner;
            inner = probe;
            height = found;
        } else {
            low = high;
            high = probe;
        }
    }
}

/* From the integrand's height in the bulk of p, and at the peaks to which a large s moves it on
 * either side of the zero of r. Too small a guess only costs time. */
static void guess_tolerance(mag_ptr tolerance, integrand *self)
{
    for (int side = -1; side <= 1; side += 2) {
        look_at(tolerance, self, sqrt(self->n) + side * M_1_PI);
    }
    double s = ball_ends(self->s).high;
    if (s > LARGE_ORDER) {
        double t = ball_ends(self->t).high;
        double end = sqrt(self->n + 2 * s);
        double zero = t > 0 ? 1 / sqrt(t) : 0;
        climb(tolerance, self, 0, smaller(zero, end));
        climb(tolerance, self, zero, zero + end);
    }
    mag_mul_2exp_si(tolerance, tolerance, -self->task->bits - 5);
}

/* Where |r| >= 1, F <= (1 + |t| q^2)^max(s, 0). From sqrt(n + 2 |s|) + 1 on, p times that falls
 * faster than e^-q, so its value bounds its tail. Raises `end` until that is small, and adds it. */
static void add_tail(arb_ptr sum, arb_ptr end, const integrand *self, mag_srcptr tolerance)
{
    enum { MOST_DOUBLINGS = 20 };
    long precision = self->precision;
    arb_t z, tail, factor;
    mag_t size;
    arb_init(z);
    arb_init(tail);
    arb_init(factor);
    mag_init(size);
    double start = sqrt(self->n + 2 * ball_ends(self->s).high + 1);
    for (int i = 1; i == 1 || (i < MOST_DOUBLINGS && mag_cmp(size, tolerance) > 0); i++) {
        arb_set_d(z, start + ldexp(1, i));
        arf_max(arb_midref(end), arb_midref(end), arb_midref(z));
        arb_sqr(z, end, precision);
        log_density(tail, self, z, z);
        if (arb_is_positive(self->s)) {
            arb_abs(factor, self->t);
            arb_mul(factor, factor, z, precision);
            arb_log1p(factor, factor, precision);
            arb_addmul(tail, factor, self->s, precision);
        }
        arb_exp(tail, tail, precision);
        arb_get_mag(size, tail);
    }
    ball_add_at_most(sum, tail, precision);
    arb_clear(z);
    arb_clear(tail);
    arb_clear(factor);
    mag_clear(size);
}

/* Sets the exact ends of the gap around the zero q0 of r, and adds its share. For s < 0 the bound
 * is F <= |r|^s <= |q / q0 - 1|^s, whose mean over the gap is below 2 (2^-width)^s. */
static void add_gap(arb_ptr sum, arb_ptr ends, integrand *self)
{
    long width = self->task->bits + GAP_BITS;
    long precision = self->precision;
    arb_ptr x = _arb_vec_init(3);
    acb_t gap;
    acb_init(gap);
    arb_rsqrt(acb_realref(gap), self->t, precision);
    arb_mul_2exp_si(x, acb_realref(gap), -width);
    arb_add_error(acb_realref(gap), x);
    modulus_ends(ends, acb_realref(gap), precision);
    arb_union(acb_realref(gap), ends, ends + 1, precision);
    if (arb_is_positive(self->s)) {
        bound_over(x, self, gap, false);
    } else {
        arb_sqr(x + 1, ends, precision);
        arb_sqr(x + 2, ends + 1, precision);
        arb_zero(x);
        bound_density(x + 1, self, x + 1, x);
        arb_one(x);
        arb_mul_2exp_si(x, x, -width);
        arb_pow(x, x, self->s, precision);
        arb_mul(x, x, x + 1, precision);
        arb_mul_2exp_si(x, x, 1);
    }
    arb_sub(x + 1, ends + 1, ends, precision);
    arb_mul(x, x, x + 1, precision);
    ball_add_at_most(sum, x, precision);
    acb_clear(gap);
    _arb_vec_clear(x, 3);
}

static void integrate(arb_ptr h, integrand *self)
{
    enum { ORIGIN, BEFORE_GAP, AFTER_GAP, END, COUNT };
    arb_ptr points = _arb_vec_init(COUNT);
    mag_t tolerance;
    mag_init(tolerance);
    guess_tolerance(tolerance, self);
    arb_zero(h);
    if (arb_is_positive(self->t)) {
        add_gap(h, points + BEFORE_GAP, self);
        arb_mul_2exp_si(points + END, points + AFTER_GAP, 1);
        add_integral(h, self, points + ORIGIN, points + BEFORE_GAP, tolerance);
    }
    add_tail(h, points + END, self, tolerance);
    add_integral(h, self, points + AFTER_GAP, points + END, tolerance);
    if (self->is_spent) {
        arb_indeterminate(h);
    }
    mag_clear(tolerance);
    _arb_vec_clear(points, COUNT);
}

/* Adds `sign` times log Gamma(x + shift), where `shift` may be NULL. */
static void add_log_gamma(arb_ptr sum, int sign, double x, arb_srcptr shift, long precision)
{
    arb_t term;
    arb_init(term);
    arb_set_d(term, x);
    if (shift) {
        arb_add(term, term, shift, precision);
    }
    arb_lgamma(term, term, precision);
    arb_addmul_si(sum, term, sign, precision);
    arb_clear(term);
}

void step_ball(arb_ptr h, const step_task *task, arb_srcptr t, arb_srcptr s)
{
    if (arb_contains_zero(t)) {
        (arb_is_zero(t) ? arb_one : arb_zero_pm_inf)(h);
        return;
    }
    long precision = step_ball_precision(task, ball_ends(s).high);
    integrand self = {
        .task = task, .precision = precision, .n = task->b + task->d - 1, .t = t, .s = s};
    arb_init(self.nu);
    arb_init(self.log_scale);
    /* p has the constant 2^(1 - n / 2) / Gamma(n / 2). */
    arb_const_log2(self.log_scale, precision);
    arb_set_d(self.nu, 1 - self.n / 2);
    arb_mul(self.log_scale, self.log_scale, self.nu, precision);
    add_log_gamma(self.log_scale, -1, self.n / 2, NULL, precision);
    arb_mul_2exp_si(self.nu, s, -1);
    double a = task->b / 2;
    double c = (task->d - 1) / 2;
    for (int i = 0; i < 2; i++) {
        beta_mean_init(&self.fine[i], a, c, self.nu, task->bits + 1, precision, i);
        beta_mean_init(&self.rough[i], a, c, self.nu, ROUGH_BITS, precision, i);
    }
    integrate(h, &self);
    for (int i = 0; i < 2; i++) {
        beta_mean_clear(&self.fine[i]);
        beta_mean_clear(&self.rough[i]);
    }
    arb_clear(self.nu);
    arb_clear(self.log_scale);
}

/* E B^(s/2) E q^(2s) */
void step_ball_limit(arb_ptr h, const step_task *task, arb_srcptr s)
{
    long precision = step_ball_precision(task, ball_ends(s).high);
    double half_n = (task->b + task->d - 1) / 2;
    arb_t nu;
    arb_init(nu);
    arb_mul_2exp_si(nu, s, -1);
    arb_const_log2(h, precision);
    arb_mul(h, h, s, precision);
    add_log_gamma(h, 1, task->b / 2, nu, precision);
    add_log_gamma(h, -1, task->b / 2, NULL, precision);
    add_log_gamma(h, 1, half_n, s, precision);
    add_log_gamma(h, -1, half_n, nu, precision);
    arb_exp(h, h, precision);
    arb_clear(nu);
}
