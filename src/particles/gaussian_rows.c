/* For Gaussian rows, with U = sum of l x^2 and the unit vector u = sqrt(l / U) x,
 *
 *     b h = X l x + sqrt(X U l) N,
 *
 * where X is chi-squared with b degrees of freedom and N is standard normal, orthogonal to u.
 * X is drawn near the humps of G^(s/2) times its density, and N is shifted and widened. */
#include "particles/gaussian_rows.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <gsl/gsl_poly.h>
#include <gsl/gsl_randist.h>
#include <stdlib.h>

/* This share of the batches follows the true law, which bounds the likelihood ratio. */
#define PLAIN_SHARE 0.04
#define LEAST_PRECISION 0.15

/* In place of a largest value of a squared normal: two points up to it have its third moment. */
#define SQUARED_NORMAL_REACH 5.45

/* Two humps are distinct if their X differ by this ratio. One is placed in so many rounds. */
#define DISTINCT 1.5
enum { MOST_ROUNDS = 8 };

/* So many precisions can be multiplied without underflow. */
enum { CHUNK = 256 };

typedef struct {
    row_law base;
    double b;
    double *deviation; /* sqrt l */
    candidate *axes;
} gaussian_rows;

/* Given X, the mean of G is proportional to 1 - 2 pull X + bend X^2 + spread X. */
typedef struct {
    double b, s, loss;       /* loss is U */
    double p_scale, q_scale; /* they take out b, and G before the batch */
    double pull, bend, spread;
    double freedom;  /* of the chi-squared that resembles the last term */
    double wobble;   /* the variance of that term, over X^2 */
    double lever[3]; /* the sums of l p^2, l^2 p q x and l^3 q^2 x^2, scaled */
} outlook;

/* A gamma law for X, and the log of the mass that it stands for. */
typedef struct {
    double shape, mean, log_mass;
} hump;

VECTORIZED static outlook look_ahead(const gaussian_rows *self, const batch_target *target)
{
    const double *l = self->base.spectrum;
    const double *x = target->x;
    const double *p = target->p;
    const double *q = target->q;
    double loss = 0;
    double pull = 0;
    double bend = 0;
    double noise = 0;
    double noise_squares = 0;
    double lever0 = 0;
    double lever1 = 0;
    double lever2 = 0;
#pragma omp simd reduction(+ : loss, pull, bend, noise, noise_squares, lever0, lever1, lever2)
    for (size_t i = 0; i < self->base.dimension; i++) {
        double lx = l[i] * x[i];
        double qlx = q[i] * lx;
        loss += lx * x[i];
        pull += p[i] * lx;
        bend += qlx * lx;
        noise += q[i] * l[i];
        noise_squares += square(q[i] * l[i]);
        lever0 += l[i] * p[i] * p[i];
        lever1 += l[i] * p[i] * qlx;
        lever2 += l[i] * qlx * qlx;
    }
    loss = larger(loss, 1e-200);
    double across = larger(noise - bend / loss, 0);
    double squares = noise_squares - 2 * lever2 / loss + square(bend / loss);
    double freedom = squares > 1e-12 * noise_squares ? square(across) / squares : 1;
    double rest = larger(target->rest, 1e-10 * loss * noise + 1e-100);
    double p_scale = 1 / (self->b * rest);
    double q_scale = p_scale / self->b;
    return (outlook){.b = self->b,
                     .s = target->s,
                     .loss = loss,
                     .p_scale = p_scale,
                     .q_scale = q_scale,
                     .pull = p_scale * pull,
                     .bend = q_scale * bend,
                     .spread = q_scale * loss * across,
                     .freedom = larger(freedom, 1),
                     .wobble = 2 * square(q_scale * loss) * larger(squares, 0),
                     .lever = {p_scale * p_scale * lever0, p_scale * q_scale * lever1,
                               q_scale * q_scale * lever2}};
}

static double drift_stretch(const outlook *view, double chi)
{
    return larger(1 - chi * (2 * view->pull - view->bend * chi), DBL_EPSILON);
}

/* The factor w on the variance of N that maximizes s log(A + E w) - freedom (w - log w). */
static double widening(const outlook *view, double s, double chi)
{
    double drift = drift_stretch(view, chi);
    double noise = view->spread * chi;
    double middle = drift - noise * (1 + s / view->freedom);
    double root = sqrt(square(middle) + 4 * drift * noise);
    return middle > 0 ? 2 * drift / (middle + root) : (root - middle) / (2 * noise);
}

/* The lowest and highest X at which b log X - X + s log G is level, for a widening w. */
static void find_levels(const outlook *view, double w, double levels[2])
{
    double b = view->b;
    double s = view->s;
    /* A cubic in y = b / X, which stays well scaled however small the step is. */
    double linear = (w * view->spread - 2 * view->pull) * b;
    double quadratic = view->bend * b * b;
    double y[3] = {1, 1, 1};
    int count = gsl_poly_solve_cubic(linear * (1 + s / b) - 1, quadratic * (1 + 2 * s / b) - linear,
                                     -quadratic, &y[0], &y[1], &y[2]);
    levels[0] = y[count - 1] > 0 ? b / y[count - 1] : b;
    levels[1] = y[0] > 0 ? clamp(b / y[0], levels[0], 1e40) : levels[0];
}

/* Laplace's approximation in log X, a little wider. */
static hump fit_hump(const outlook *view, double chi, double w)
{
    double b = view->b;
    double stretch = drift_stretch(view, chi) + w * view->spread * chi;
    double curved = 2 * view->bend * chi * chi / stretch;
    double rise = curved + (w * view->spread - 2 * view->pull) * chi / stretch;
    double noise_share = w * view->spread * chi / stretch;
    double coupling = square(view->s * noise_share * (1 - rise)) /
                      (view->freedom + view->s * square(noise_share));
    double curvature = (b + view->s * (square(rise) - curved) - coupling) / 2;
    double shape = clamp(curvature - 0.2 * fabs(curvature - b / 2), b / 4, b / 2 + view->s);
    double height = b * log(chi / b) - (chi - b) + view->s * log(stretch);
    if (w > 1.01) {
        height -= view->freedom * (w - 1 - log(w));
    }
    return (hump){shape < b && shape > 0.35 * b && b < 8 ? b / 2 : shape, chi, height / 2};
}

static bool is_wide(const outlook *view, double w)
{
    return (w - 1) * sqrt(view->freedom) > 1;
}

/* X and w raise each other. From a guess at X, this finds the nearest pair that agree. */
static hump settle_hump(const outlook *view, double chi)
{
    double w = widening(view, view->s, chi);
    for (int round = 0; round < MOST_ROUNDS && is_wide(view, w); round++) {
        double levels[2];
        double previous = w;
        find_levels(view, w, levels);
        chi = levels[1];
        w = widening(view, view->s, chi);
        if (fabs(w / previous - 1) * sqrt(view->freedom) < 0.2) {
            break;
        }
    }
    return fit_hump(view, chi, w);
}

/* Returns the share of the second hump. */
static double find_humps(const outlook *view, hump humps[2])
{
    double levels[2];
    find_levels(view, 1, levels);
    humps[0] = humps[1] = settle_hump(view, levels[1]);
    if (levels[1] > levels[0]) {
        humps[0] = fit_hump(view, levels[0], widening(view, view->s, levels[0]));
    } else {
        /* A hump can also exist only because both are large. */
        double far = view->b + view->s;
        if (far > DISTINCT * humps[0].mean && is_wide(view, widening(view, view->s, far))) {
            humps[1] = settle_hump(view, far);
        }
        if (!(humps[1].mean > DISTINCT * humps[0].mean)) {
            humps[1] = humps[0];
            return 1;
        }
    }
    double odds = exp(humps[0].log_mass - humps[1].log_mass);
    double second = 1 / (1 + odds * sqrt(humps[1].shape / humps[0].shape));
    double minor = smaller(second, 1 - second);
    minor = larger(minor, smaller(4 * minor, 0.05));
    return second < 0.5 ? minor : 1 - minor;
}

/* The log density of log X under a gamma law, in a form that keeps its digits at a large shape. */
static double log_density(double shape, double mean, double chi)
{
    double log_ratio = log(chi / mean);
    double constant =
        shape > 8 ? log(shape / (2 * M_PI)) / 2 - (1 - 1 / (30 * shape * shape)) / (12 * shape)
                  : shape * (log(shape) - 1) - log_gamma(shape);
    return constant - shape * (chi / mean - 1 - log_ratio);
}

static double log_hump_ratio(const hump *law, double b, double chi)
{
    if (law->shape == b / 2) {
        return (b * log(b / law->mean) + chi * (1 - b / law->mean)) / 2;
    }
    return log_density(law->shape, law->mean, chi) - log_density(b / 2, b, chi);
}

/* Before it is made orthogonal to u, N has precisions 1 - narrowing q l and the mean
 * sqrt(l) (lean p - (lean_drift q l + lean_back) x). */
typedef struct {
    double narrowing, lean, lean_drift, lean_back;
} noise_law;

/* A quarter of the variance that G has from its term that is linear in N. */
static double tipping(const outlook *view, double chi)
{
    double along = view->pull - view->bend * chi;
    double lever = view->lever[0] - chi * (2 * view->lever[1] - chi * view->lever[2]);
    return chi * larger(view->loss * lever - square(along), 0);
}

/* The variance of G given X, and that of its mean given X. Together they have the mean Var G. */
static double variance_of(const outlook *view, double chi)
{
    double b = view->b;
    double slope = view->spread - 2 * view->pull + 2 * view->bend * (b + 2);
    return 4 * tipping(view, chi) + view->wobble * chi * chi + 2 * b * square(slope) +
           8 * b * (b + 2) * square(view->bend);
}

static noise_law tilt_noise(const outlook *view, double chi)
{
    double reach = sqrt(chi * view->loss);
    double stretch = drift_stretch(view, chi) + widening(view, view->s, chi) * view->spread * chi;
    double along = view->pull - view->bend * chi;
    double tip = tipping(view, chi);
    double gain = 2 * view->s / (stretch + sqrt(square(stretch) + 8 * view->s * tip));
    double lean = -gain * reach;
    return (noise_law){gain * square(reach) * view->q_scale, lean * view->p_scale,
                       lean * chi * view->q_scale, lean * along / view->loss};
}

/* Turns standard normals into N, drawn from `tilt` if `tilted` is 1 and plainly if it is 0, and
 * sets *overlap to (N . u) / sqrt U. Returns the log of the ratio of the two densities of its
 * orthogonal part. */
VECTORIZED static double shape_noise(const gaussian_rows *self, const batch_target *target,
                                     noise_law tilt, double tilted, double loss, double *noise,
                                     double *overlap)
{
    const double *l = self->base.spectrum;
    const double *x = target->x;
    const double *p = target->p;
    const double *q = target->q;
    const double *deviation = self->deviation;
    size_t d = self->base.dimension;
    double along = 0;
    double cross = 0;
    double weight = 0;
    double exponent = 0;
    for (size_t first = 0; first < d; first += CHUNK) {
        size_t end = first + CHUNK < d ? first + CHUNK : d;
        double product = 1;
#pragma omp simd reduction(+ : along, cross, weight, exponent) reduction(* : product)
        for (size_t i = first; i < end; i++) {
            double u = deviation[i] * x[i];
            double mean = deviation[i] * tilt.lean * p[i] -
                          u * (tilt.lean_drift * q[i] * l[i] + tilt.lean_back);
            double room = 1 - LEAST_PRECISION - tilt.narrowing * q[i] * l[i];
            double precision = LEAST_PRECISION + (room + fabs(room)) / 2;
            double n = noise[i] + tilted * (mean + noise[i] * (1 / sqrt(precision) - 1));
            noise[i] = n;
            along += n * u;
            cross += precision * (n - mean) * u;
            weight += precision * u * u;
            exponent += n * n - precision * (n - mean) * (n - mean);
            product *= precision;
        }
        exponent += log(end == d ? product * loss / weight : product);
    }
    *overlap = along / loss;
    return (exponent + square(cross) / weight - square(along) / loss) / 2;
}

/* Turns N into h. Returns G - E G; the covariance of h is (U diag l + E h E h^T) / b. */
VECTORIZED static double finish(const gaussian_rows *self, const batch_target *target, double loss,
                                double drift, double reach, double *h)
{
    const double *l = self->base.spectrum;
    double change = 0;
    double noise = 0;
#pragma omp simd reduction(+ : change, noise)
    for (size_t i = 0; i < self->base.dimension; i++) {
        double mean = l[i] * target->x[i];
        h[i] = drift * mean + reach * self->deviation[i] * h[i];
        change += (h[i] - mean) * (target->q[i] * (h[i] + mean) - 2 * target->p[i]);
        noise += target->q[i] * (loss * l[i] + mean * mean);
    }
    return change - noise / self->b;
}

static batch draw(const row_law *base, const batch_target *target, gsl_rng *generator, double *h)
{
    const gaussian_rows *self = (const gaussian_rows *)base;
    double b = self->b;
    outlook view = look_ahead(self, target);
    hump plain = {b / 2, b, 0};
    hump humps[2] = {plain, plain};
    bool weighted = view.s > 1e-6 && view.bend > 0 && view.loss > 1e-100;
    double second = weighted ? find_humps(&view, humps) : 1;
    double pick = weighted ? gsl_rng_uniform(generator) / (1 - PLAIN_SHARE) : 1;
    const hump *law = pick >= 1 ? &plain : &humps[pick < second];
    double chi = larger(gsl_ran_gamma(generator, law->shape, law->mean / law->shape), 1e-100);

    for (size_t i = 0; i < base->dimension; i++) {
        h[i] = gsl_ran_gaussian_ziggurat(generator, 1);
    }
    noise_law tilt = weighted ? tilt_noise(&view, chi) : (noise_law){0};
    double overlap = 0;
    double log_odds = shape_noise(self, target, tilt, pick < 1, view.loss, h, &overlap);
    double reach = sqrt(chi * view.loss) / b;
    double change = finish(self, target, view.loss, chi / b - reach * overlap, reach, h);
    batch drawn = {.along =
                       (square(change) - variance_of(&view, chi) / square(b * view.p_scale)) / 4};
    if (!weighted) {
        return drawn;
    }
    double upper = log_hump_ratio(&humps[1], b, chi) + log_odds;
    double lower = second < 1 ? log_hump_ratio(&humps[0], b, chi) + log_odds : upper;
    double top = larger(larger(upper, lower), 0);
    double tilted = second * exp(upper - top) + (1 - second) * exp(lower - top);
    drawn.log_ratio = -top - log(PLAIN_SHARE * exp(-top) + (1 - PLAIN_SHARE) * tilted);
    return drawn;
}

static void destroy(row_law *base)
{
    gaussian_rows *self = (gaussian_rows *)base;
    free(self->deviation);
    free(self->axes);
    free(self);
}

row_law *gaussian_rows_new(const double *spectrum, size_t d, double unit, double b)
{
    gaussian_rows *self = malloc(sizeof *self);
    double *numbers = malloc(2 * d * sizeof *numbers);
    candidate *axes = malloc(d * sizeof *axes);
    if (!self || !numbers || !axes) {
        free(self);
        free(numbers);
        free(axes);
        return NULL;
    }
    for (size_t i = 0; i < d; i++) {
        double l = numbers[d + i] = spectrum ? spectrum[i] : 1;
        numbers[i] = sqrt(l);
        axes[i] = (candidate){
            .axis = i, .mean = l, .variance = 2 * l * l, .largest = SQUARED_NORMAL_REACH * l};
    }
    *self = (gaussian_rows){{.draw = draw,
                             .destroy = destroy,
                             .dimension = d,
                             .spectrum = numbers + d,
                             .unit = unit,
                             .draw_work = 400 + 12 * (double)d,
                             .is_gaussian = true,
                             .candidates = axes,
                             .candidate_count = d},
                            b,
                            numbers,
                            axes};
    return &self->base;
}
