/* For Gaussian rows, with t = eta / b, U = sum of l x^2 and the unit vector u = sqrt(l / U) x,
 *
 *     M x = x - t X l x - t sqrt(X U l) N,
 *
 * where X is chi-squared with b degrees of freedom and N is standard normal, orthogonal to u.
 * X is drawn near the humps of |M x|^s times its density, and N is shifted and widened. */
#include "particles/move.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <gsl/gsl_poly.h>
#include <gsl/gsl_randist.h>

/* This share of the batches follows the true law, which bounds the likelihood ratio. */
#define PLAIN_SHARE 0.04
#define LEAST_PRECISION 0.15

/* So many precisions can be multiplied without underflow. */
enum { CHUNK = 256 };

/* Given X, the mean of |M x|^2 is 1 - 2 pull X + bend X^2 + spread X. */
typedef struct {
    double t, loss; /* loss is U */
    double pull, bend, spread;
    double freedom;  /* of the chi-squared that resembles the last term */
    double lever[3]; /* the sums of q^2 l^k x^2, for k = 1, 2, 3 */
} outlook;

/* A gamma law for X, and the log of the mass that it stands for. */
typedef struct {
    double shape, mean, log_mass;
} hump;

VECTORIZED static outlook look_ahead(const mover *self, double t, const double *x)
{
    const double *l = self->rows->spectrum;
    const double *q = self->guide;
    double loss = 0;
    double first = 0;
    double second = 0;
    double lever1 = 0;
    double lever2 = 0;
    double lever3 = 0;
#pragma omp simd reduction(+ : loss, first, second, lever1, lever2, lever3)
    for (size_t i = 0; i < self->rows->dimension; i++) {
        double term = l[i] * x[i] * x[i];
        double ql = q[i] * l[i];
        loss += term;
        first += term * q[i];
        second += term * ql;
        lever1 += term * q[i] * q[i];
        lever2 += term * q[i] * ql;
        lever3 += term * ql * ql;
    }
    double across = larger(self->noise - second / loss, 0);
    double squares = self->noise_squares - 2 * lever3 / loss + square(second / loss);
    double freedom = squares > 1e-12 * self->noise_squares ? square(across) / squares : 1;
    return (outlook){t,
                     loss,
                     t * first,
                     t * t * second,
                     t * t * loss * across,
                     larger(freedom, 1),
                     {lever1, lever2, lever3}};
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

/* The lowest and highest X at which b log X - X + s log |M x|^2 is level, for a widening w. */
static void find_levels(const mover *self, const outlook *view, double w, double levels[2])
{
    double b = self->b;
    double s = self->s;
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
static hump fit_hump(const mover *self, const outlook *view, double chi, double w)
{
    double b = self->b;
    double stretch = drift_stretch(view, chi) + w * view->spread * chi;
    double curved = 2 * view->bend * chi * chi / stretch;
    double rise = curved + (w * view->spread - 2 * view->pull) * chi / stretch;
    double noise_share = w * view->spread * chi / stretch;
    double coupling = square(self->s * noise_share * (1 - rise)) /
                      (view->freedom + self->s * square(noise_share));
    double curvature = (b + self->s * (square(rise) - curved) - coupling) / 2;
    double shape = clamp(curvature - 0.2 * fabs(curvature - b / 2), b / 4, b / 2 + self->s);
    double height = b * log(chi / b) - (chi - b) + self->s * log(stretch);
    if (w > 1.01) {
        height -= view->freedom * (w - 1 - log(w));
    }
    return (hump){shape < b && shape > 0.35 * b && b < 8 ? b / 2 : shape, chi, height / 2};
}

/* Returns the share of the second hump. */
static double find_humps(const mover *self, const outlook *view, hump humps[2])
{
    double levels[2];
    find_levels(self, view, 1, levels);
    bool single = levels[1] == levels[0];
    double w = widening(view, self->s, levels[1]);
    for (int round = 0; round < 8 && (w - 1) * sqrt(view->freedom) > 1; round++) {
        double widened[2];
        double previous = w;
        find_levels(self, view, w, widened);
        levels[1] = widened[1];
        w = widening(view, self->s, levels[1]);
        if (fabs(w / previous - 1) * sqrt(view->freedom) < 0.2) {
            break;
        }
    }
    humps[0] = humps[1] = fit_hump(self, view, levels[1], w);
    if (single) {
        return 1;
    }
    humps[0] = fit_hump(self, view, levels[0], widening(view, self->s, levels[0]));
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
 * sqrt(l) x (q (lean - lean_drift l) - lean_back). */
typedef struct {
    double narrowing, lean, lean_drift, lean_back;
} noise_law;

static noise_law tilt_noise(const mover *self, const outlook *view, double chi)
{
    double drift = view->t * chi;
    double reach = view->t * sqrt(chi * view->loss);
    double stretch = drift_stretch(view, chi) + widening(view, self->s, chi) * view->spread * chi;
    double along = (view->pull - view->bend * chi) / view->t;
    double lever = view->lever[0] - drift * (2 * view->lever[1] - drift * view->lever[2]);
    double tip = square(reach) * larger(lever - square(along) / view->loss, 0);
    double gain = 2 * self->s / (stretch + sqrt(square(stretch) + 8 * self->s * tip));
    double lean = -gain * reach;
    return (noise_law){gain * square(reach), lean, lean * drift, lean * along / view->loss};
}

/* Writes N, drawn from `law` if `tilted` is 1 and plainly if it is 0, and sets *overlap to
 * (N . u) / sqrt U. Returns the log of the ratio of the two densities of its orthogonal part. */
VECTORIZED static double draw_noise(const mover *self, const noise_law *law, double tilted,
                                    const double *normals, const double *x, double loss,
                                    double *noise, double *overlap)
{
    const double *l = self->rows->spectrum;
    const double *q = self->guide;
    const double *deviation = self->deviation;
    noise_law tilt = *law;
    size_t d = self->rows->dimension;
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
            double mean = u * (q[i] * (tilt.lean - tilt.lean_drift * l[i]) - tilt.lean_back);
            double room = 1 - LEAST_PRECISION - tilt.narrowing * q[i] * l[i];
            double precision = LEAST_PRECISION + (room + fabs(room)) / 2;
            double n = normals[i] + tilted * (mean + normals[i] * (1 / sqrt(precision) - 1));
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

VECTORIZED static double apply(const mover *self, double drift, double reach, const double *x,
                               double *moved)
{
    const double *l = self->rows->spectrum;
    const double *q = self->guide;
    const double *deviation = self->deviation;
    double stretch = 0;
#pragma omp simd reduction(+ : stretch)
    for (size_t i = 0; i < self->rows->dimension; i++) {
        moved[i] = x[i] * (1 - drift * l[i]) - reach * deviation[i] * moved[i];
        stretch += q[i] * moved[i] * moved[i];
    }
    return stretch;
}

move gaussian_move(const mover *self, gsl_rng *generator, const double *normals, double eta,
                   const double *x, double *moved)
{
    double b = self->b;
    outlook view = look_ahead(self, eta / b, x);
    hump plain = {b / 2, b, 0};
    hump humps[2] = {plain, plain};
    bool weighted = self->s > 0 && eta > 0;
    double second = weighted ? find_humps(self, &view, humps) : 1;
    double pick = weighted ? gsl_rng_uniform(generator) / (1 - PLAIN_SHARE) : 1;
    const hump *law = pick >= 1 ? &plain : &humps[pick < second];
    double chi = larger(gsl_ran_gamma(generator, law->shape, law->mean / law->shape), 1e-100);

    noise_law tilt = weighted ? tilt_noise(self, &view, chi) : (noise_law){0};
    double overlap = 0;
    double log_odds = draw_noise(self, &tilt, pick < 1, normals, x, view.loss, moved, &overlap);
    double reach = view.t * sqrt(chi * view.loss);
    move result = {.stretch = apply(self, view.t * chi - reach * overlap, reach, x, moved)};
    if (weighted) {
        double upper = log_hump_ratio(&humps[1], b, chi) + log_odds;
        double lower = second < 1 ? log_hump_ratio(&humps[0], b, chi) + log_odds : upper;
        double top = larger(larger(upper, lower), 0);
        double tilted = second * exp(upper - top) + (1 - second) * exp(lower - top);
        result.log_ratio = -top - log(PLAIN_SHARE * exp(-top) + (1 - PLAIN_SHARE) * tilted);
    }
    return result;
}
