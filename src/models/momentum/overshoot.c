/* The trapezoid rule in (log X, log Y), marching outwards from the integrand's one mode. */
#include "models/momentum/overshoot.h"

#include "models/isotropic/step/layout.h"

/* Nodes below e^-DEPTH of the mode are dropped, and the mesh is designed for the same. */
#define DEPTH 44.0

/* Up to this s log Z / 2 at the mode, the nodes cover the untilted law too, and the sum is of
 * Z^(s/2) - 1. */
#define ANCHORED_TILT 4.0

enum { MODE_BISECTIONS = 60 };

typedef struct {
    const integrand *f;
    double x_mesh, y_mesh;
    double log_top;
    bool anchored;
    double mass, log_norm; /* sums of the terms over e^log_top, and of those times log Z / 2 */
    double main[2]; /* what the result is made of: on all nodes, and on a chessboard's half */
} trapezoid;

static double half_log_z(const integrand *f, double x, double y)
{
    double u = f->t * x;
    return log1p(u * (2 + u + f->t * y)) / 2;
}

/* The mode along Y, where Y = k + s cY / (a + cY). */
static double mode_of_y(const integrand *f, double x)
{
    double ratio = square(f->t / (1 + f->t * x)) * x; /* c / a */
    double linear = ratio * (f->k + f->s) - 1;
    double root = hypot(linear, 2 * sqrt(ratio * f->k));
    return f->k == 0 ? 0 : linear > 0 ? (linear + root) / (2 * ratio) : 2 * f->k / (root - linear);
}

/* Where X = b + s d log Z / d log X, which lies between b and b + 2s. */
static double mode_of_x(const integrand *f)
{
    double low = f->b;
    double high = f->b + 2 * f->s;
    for (int i = 0; i < MODE_BISECTIONS; i++) {
        double x = (low + high) / 2;
        double u = f->t * x;
        double across = u * f->t * mode_of_y(f, x);
        double pull = (2 * u * (1 + u) + across) / (square(1 + u) + across);
        *(x < f->b + f->s * pull ? &low : &high) = x;
    }
    return low;
}

/* The log density of log V for V ~ chi^2(n), at V = n e^place, less that at V = n. */
static double log_shape(double n, double place)
{
    return chi_square_log_shape(n, expm1(place), place);
}

/* Adds one node, and returns the log of its term over the mode's. */
static double add_node(trapezoid *sum, double x, double log_weight, double y_place, long parity)
{
    const integrand *f = sum->f;
    double log_norm = half_log_z(f, x, f->k * exp(y_place));
    double exponent = log_weight + log_shape(f->k, y_place) + f->s * log_norm - sum->log_top;
    double term = exp(exponent);
    sum->mass += term;
    sum->log_norm += term * log_norm;
    if (sum->anchored) {
        term *= f->s > 0 ? -expm1(-f->s * log_norm) : log_norm;
    }
    sum->main[0] += term;
    sum->main[1] += parity % 2 == 0 ? 2 * term : 0;
    return exponent;
}

/* Adds the row at X = b e^place, and returns the greatest of those logs. */
static double add_row(trapezoid *sum, double place, long parity)
{
    const integrand *f = sum->f;
    double x = f->b * exp(place);
    double log_weight = log_shape(f->b, place);
    if (f->k == 0) {
        return add_node(sum, x, log_weight, 0, parity);
    }
    /* By rows, or small terms would be rounded away one by one. */
    trapezoid row = {f, .log_top = sum->log_top, .anchored = sum->anchored};
    long top = lround(log(mode_of_y(f, x) / f->k) / sum->y_mesh);
    double greatest = add_node(&row, x, log_weight, (double)top * sum->y_mesh, parity + top);
    for (long side = -1; side <= 1; side += 2) {
        long j = top + side;
        while (add_node(&row, x, log_weight, (double)j * sum->y_mesh, parity + j) > -DEPTH) {
            j += side;
        }
    }
    sum->mass += row.mass;
    sum->log_norm += row.log_norm;
    sum->main[0] += row.main[0];
    sum->main[1] += row.main[1];
    return greatest;
}

growth overshoot_growth(const integrand *f, double uncertainty)
{
    double x = mode_of_x(f);
    double y = mode_of_y(f, x);
    double origin = log(x / f->b);
    double tilt = f->s * half_log_z(f, x, y);
    double log_weight = log_shape(f->b, origin) + (f->k > 0 ? log_shape(f->k, log(y / f->k)) : 0);
    trapezoid sum = {f, .x_mesh = (f->k > 0 ? 2 : 1) * M_PI / frequency_for(x + 4, DEPTH),
                     .y_mesh = f->k > 0 ? 2 * M_PI / frequency_for(y + 4, DEPTH) : 1,
                     .log_top = log_weight + tilt, .anchored = tilt <= ANCHORED_TILT};
    for (long side = -1; side <= 1; side += 2) {
        long i = side < 0 ? 0 : 1;
        while (add_row(&sum, origin + (double)i * sum.x_mesh, i) > -DEPTH) {
            i += side;
        }
    }
    double log_unit = sum.log_top + f->x_height + f->y_height + log(sum.x_mesh * sum.y_mesh);
    double slope = sum.log_norm / sum.mass;
    double value = log_unit + log(sum.main[0]);
    if (sum.anchored) {
        value = f->s > 0 ? log1p(exp(log_unit) * sum.main[0]) : slope;
    }
    /* Half the nodes have at most 0.71 of the frequency, and so of the digits. */
    double relative = pow(fabs(sum.main[1] / sum.main[0] - 1), 1.3);
    double scale = sum.anchored ? smaller(value, larger(slope, 1)) : 1;
    /* d log Z / d log t is at most 2, and at most 2 log Z. */
    double score = (f->s > 0 ? f->s : 1) * smaller(1, 2 * slope);
    return (growth){
        .value = value,
        .error = relative * scale,
        .rounding = ROUNDOFF * (64 * scale + 8 * (tilt - log_weight)) + uncertainty * score,
        .slope = slope,
        .slope_error = (relative + ROUNDOFF * (64 + 8 * tilt)) * smaller(slope, 1),
    };
}
