#include "models/isotropic/step/modes.h"

#include "core/numeric.h"
#include "models/isotropic/step/slices.h"

#include <gsl/gsl_sf_gamma.h>
#include <stdbool.h>

/* A mode only places the nodes. Newton's method stops at this relative step, after which the error
 * is its square; a double root, where it is slow, is still within ROOT_SLACK. */
#define ROOT_STEP 1e-7
#define ROOT_SLACK 1e-5
enum { MOST_NEWTON_STEPS = 1000 };

/* Stirling's formula with its remainder Gamma* keeps the digits that lgamma would cancel. */
static double chi_square_log_height(double n)
{
    return n > 0 ? log(sqrt(n / (4 * M_PI)) / gsl_sf_gammastar(n / 2)) : 0;
}

integrand integrand_of(double d, double b, double step, double s)
{
    return (integrand){
        b, d - 1, step, step / b, s, chi_square_log_height(b), chi_square_log_height(d - 1)};
}

double chi_square_log_shape(double n, double offset, double log_ratio)
{
    return n / 2 * log1p_minus_x(offset, log_ratio);
}

slice slice_at(const integrand *f, double u, double gap, double offset, double log_ratio)
{
    lanes share = top_share(f, lanes_of(u), lanes_of(gap));
    lanes log_weight = f->x_height + log_shape(f->b, lanes_of(offset), lanes_of(log_ratio));
    slice_tops top = weigh_tops(f, lanes_of(u), lanes_of(gap), share);
    return (slice){u, gap, log_weight[0], f->k + f->s * share[0], log_weight[0] + top.log_gain[0]};
}

slice slice_at_log_ratio(const integrand *f, double log_ratio)
{
    if (fabs(log_ratio) < 0.5) {
        double offset = expm1(log_ratio);
        return slice_at(f, f->step + f->step * offset, f->step - 1 + f->step * offset, offset,
                        log_ratio);
    }
    double ratio = exp(log_ratio);
    return slice_at(f, f->step * ratio, f->step * ratio - 1, ratio - 1, log_ratio);
}

static mode mode_at(const integrand *f, double u, double gap)
{
    mode found = {.log_ratio = log(u / f->step)};
    found.top = slice_at(f, u, gap, u / f->step - 1, found.log_ratio);
    double v = f->t * found.top.y;
    double z = larger(square(gap) + u * v, DBL_MIN);
    double tilt = f->s > 0 ? f->s * (square(u * (2 * gap + v) / z) - 2 * square(u) / z) : 0;
    found.x_order = f->b + clamp(tilt, 0, 1e300);
    found.log_mass = found.top.log_mass + log(4 * M_PI / found.x_order) / 2;
    return found;
}

/* At d = 1 the tops are at the roots of gap^2 + (1 - step - 2ts) gap - 2ts. */
static size_t modes_on_a_line(const integrand *f, mode modes[2])
{
    double pull = 2 * f->t * f->s;
    double linear = 1 - f->step - pull;
    double far = -(linear + copysign(sqrt(square(linear) + 4 * pull), linear)) / 2;
    double above = larger(far, -pull / far);
    modes[0] = mode_at(f, f->step / (1 + above), smaller(far, -pull / far));
    modes[1] = mode_at(f, 1 + above, above);
    return 2;
}

/* Eliminating Y from the two conditions for a top leaves a cubic in u = tX, with P = t(b + s):
 *     (1 + u)(ts (1 - uP) + tk u (u - P)) + (u - P)(1 - u)(1 - uP).
 * Its outer roots are the modes, and the middle one is the valley between them. Newton's method
 * reaches an outer root from its own side of the inflection, or crosses it if there is none. In
 * this form the cubic keeps its digits where the roots crowd around u = 1. */
static bool outer_root(const integrand *f, double inflection, double side, double *u)
{
    double ts = f->t * f->s;
    double tk = f->t * f->k;
    double peak = f->step + ts;
    for (int i = 0; i < MOST_NEWTON_STEPS && side * (*u - inflection) > 0; i++) {
        double past = *u - peak;
        double rest = 1 - *u * peak;
        double inner = ts * rest + tk * *u * past;
        double value = (1 + *u) * inner + past * (1 - *u) * rest;
        double slope = inner + (1 + *u) * (tk * (*u + past) - ts * peak) + (1 - *u - past) * rest -
                       past * (1 - *u) * peak;
        if (!(slope > 0)) {
            return false;
        }
        *u -= value / slope;
        if (fabs(value / slope) <= ROOT_STEP * *u) {
            return true;
        }
    }
    return side * (*u - inflection) > 0 && *u > 0;
}

/* A root is a top only if it makes both Y and s / Z positive. */
static bool is_top(double u, double peak)
{
    double side = u < 1 ? 1 : -1;
    return side * (peak - u) > -ROOT_SLACK * u && side * (1 - u * peak) > -ROOT_SLACK;
}

size_t find_modes(const integrand *f, mode modes[2])
{
    if (f->t * f->s == 0) {
        modes[0] = mode_at(f, f->step, f->step - 1);
        return 1;
    }
    if (f->k == 0) {
        return modes_on_a_line(f, modes);
    }
    double ts = f->t * f->s;
    double tk = f->t * f->k;
    double peak = f->step + ts;
    double inflection = (1 + peak * (1 + peak + ts) - tk * (1 - peak)) / (3 * (peak + tk));
    double roots[2] = {0, 1 + peak + ts + tk};
    size_t count = 0;
    for (int i = 0; i < 2; i++) {
        if (outer_root(f, inflection, 2 * i - 1, &roots[i]) && is_top(roots[i], peak)) {
            modes[count++] = mode_at(f, roots[i], roots[i] - 1);
        }
    }
    if (count == 0) {
        double u = inflection > 0 ? inflection : peak;
        modes[count++] = mode_at(f, u, u - 1);
    }
    return count;
}
