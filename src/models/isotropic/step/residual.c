#include "models/isotropic/step/residual.h"

#include "core/numeric.h"

#include <gsl/gsl_sf_gamma.h>

/* Up to this order the control variates pay however widely R is spread. */
#define CONTROLLED_ORDER 3.0

/* The scale of the map along Y, in widths of the top: half its range then covers 1.7 widths each
 * way. */
#define MAP_WIDTHS 2.5

/* The range of log(Y / k). Below it lies e^-100 of a chi^2(1); no top is above log(1e9). */
#define LEAST_LOG_Y (-200.0)
#define MOST_LOG_Y 40.0

/* The log density of log V at V = n, for V ~ chi^2(n). */
static double log_peak_density(double n)
{
    return n > 0 ? log(sqrt(n / (4 * M_PI)) / gsl_sf_gammastar(n / 2)) : 0;
}

/* The standard deviation of R. */
static double spread(const residual *f)
{
    double u_variance = 2 * f->step * f->t;
    double tangent = 2 * f->step + f->t * (f->k + 4) - 2;
    double from_x = (square(tangent) + 2 * u_variance + 8 * square(f->t)) / f->mean;
    double from_y = (f->b + 2) * f->k * square(f->t) / f->mean;
    return sqrt(u_variance / f->mean * (from_x + from_y));
}

residual residual_of(double d, double b, double step, double s)
{
    residual f = {.b = b, .k = d - 1, .step = step, .t = step / b};
    double overshoot = f.t * (d + b + 1);
    f.mean = square(1 - step) + step * f.t * (d + 1);
    f.mean_minus_one = step * (overshoot - 2);
    f.log_peak = log_peak_density(b) + log_peak_density(f.k);
    double deviation = spread(&f);
    f.log_typical = log(square(smaller(deviation, 1)) * (2 + s) / 8);
    bool near_one = f.mean > 0.5;
    f.form = (centred_form){
        .s = s,
        .centre = (near_one ? log1p(f.mean_minus_one) : log(f.mean)) / 2,
        .centre_rounding = 2 * ROUNDOFF * (near_one ? step * (overshoot + 1) / f.mean : 2),
        .has_known = s <= CONTROLLED_ORDER || s * deviation <= 1,
        .drift = step * (overshoot - 1) / f.mean,
    };
    return f;
}

residual_line residual_line_at(const residual *f, double x)
{
    double ratio = exp(x);
    double offset = fabs(x) < 0.5 ? expm1(x) : ratio - 1;
    residual_line line = {
        .u = f->step * ratio,
        .x_excess = f->b * offset,
        .log_density = f->log_peak + f->b / 2 * log1p_minus_x(offset, x),
        .y_width = 1,
    };
    if (f->k > 0) {
        /* With Z proportional to r + Y, the top has Y - k = s Y / (r + Y). */
        double s = f->form.s;
        double r = square(line.u - 1) / (line.u * f->t);
        double half = (r + f->k - s) / 2;
        double root = sqrt(square(half) + s * f->k);
        double excess = half > 0 ? s * f->k / (root + half) : root - half;
        double share = (f->k + excess) / (r + f->k + excess);
        line.y = log1p(excess / f->k);
        line.y_width = sqrt(2 / (f->k + s * square(share)));
    }
    return line;
}

typedef struct {
    double y_excess;    /* Y - k */
    double log_density; /* of (log X, log Y) */
    double change;      /* R - 1 */
    double log_ratio;   /* log R */
} node;

static node node_at(const residual *f, const residual_line *line, double y)
{
    double offset = expm1(y);
    double ty = f->t * f->k * (y > -0.5 ? 1 + offset : exp(y));
    /* The floor is below what rounding leaves of 1 - u, and keeps the log finite at the kink. */
    double ratio = larger(square(line->u - 1) + line->u * ty, 1e-34) / f->mean;
    double change =
        f->mean > 0.5 ? (line->u * (line->u + ty - 2) - f->mean_minus_one) / f->mean : ratio - 1;
    return (node){
        .y_excess = f->k * offset,
        .log_density = line->log_density + f->k / 2 * log1p_minus_x(offset, y),
        .change = change,
        .log_ratio = fabs(change) < 0.5 ? log1p(change) : log(ratio),
    };
}

/* The term with control variates, and its TERM_SLOPE, where R^(s/2) does not overflow. */
static double controlled_term(double s, const node *at, double *slope)
{
    double concave = log1p_minus_x(at->change, at->log_ratio) / 2;
    double exponent = s * at->log_ratio / 2;
    double rise = expm1(exponent);
    *slope = rise * at->log_ratio / 2 + concave;
    return s > 0 ? concave - log1p_minus_x(rise, exponent) / s : concave;
}

static bool is_controlled(const residual *f, const node *at)
{
    return f->form.has_known && f->form.s * at->log_ratio < 2 * LOG_OVERWHELMING;
}

void residual_add(const residual *f, const residual_line *line, double place, double weight,
                  double sums[TERMS])
{
    double y = 0;
    if (f->k > 0) {
        /* Tails as heavy as Cauchy's, so that no shape along the line escapes. */
        double tau = 2 * place - 1;
        double stretch = 1 / (1 - square(tau));
        y = line->y + MAP_WIDTHS * line->y_width * tau * stretch;
        weight *= 2 * MAP_WIDTHS * line->y_width * (1 + square(tau)) * square(stretch);
        if (!(y > LEAST_LOG_Y && y < MOST_LOG_Y)) {
            return;
        }
    }
    node at = node_at(f, line, y);
    double s = f->form.s;
    double log_size = at.log_density - f->form.top;
    double term = 0;
    double slope = 0;
    if (is_controlled(f, &at)) {
        term = controlled_term(s, &at, &slope);
    } else {
        log_size += s * at.log_ratio / 2;
        term = 1 / s;
        slope = at.log_ratio / 2;
    }
    weight *= exp(log_size);
    sums[TERM_VALUE] += weight * term;
    sums[TERM_SLOPE] += weight * slope;
    sums[TERM_SCORE] += weight * term * (line->x_excess + at.y_excess) / 2;
}

double residual_height(const residual *f, double x)
{
    residual_line line = residual_line_at(f, x);
    node at = node_at(f, &line, line.y);
    double s = f->form.s;
    double slope = 0;
    double height =
        at.log_density + (is_controlled(f, &at) ? log(fabs(controlled_term(s, &at, &slope)))
                                                : s * at.log_ratio / 2 - log(s));
    if (f->form.has_known) {
        /* The term has zeros, which say nothing of its size around them. */
        height = log_add(height, line.log_density + f->log_typical);
    }
    return height + log(line.y_width);
}

double residual_bulge(const residual *f, double low, double high)
{
    double width = high - low;
    /* Z is convex in X, so it is largest at an end, and only the density can add to that. */
    double by_slope = width * f->b / 2 * larger(-expm1(low), expm1(high));
    /* The second derivative of log Z by x is at least -(2 - tY) u / Z, and Y >= k at the top. */
    double u_low = f->step * exp(low);
    double u_high = f->step * exp(high);
    double u = clamp(1, u_low, u_high);
    double z_over_u = square(u - 1) / u + f->t * f->k + DBL_MIN;
    double curvature = (u_high / f->t + f->form.s * larger(2 - f->t * f->k, 0) / z_over_u) / 2;
    return smaller(by_slope, curvature * square(width) / 8);
}

double residual_noise(const residual *f, double x)
{
    residual_line line = residual_line_at(f, x);
    node at = node_at(f, &line, line.y);
    double in_density = fabs(line.x_excess) + f->b * fabs(x) + at.y_excess + sqrt(f->b + f->k);
    /* At a top, s times the derivatives of log R balance those of the density, up to this. */
    double in_power = f->form.s * fabs(at.log_ratio) + sqrt(f->form.s * (f->b + f->k + f->form.s));
    return 4 * ROUNDOFF * (32 + in_density + in_power);
}
