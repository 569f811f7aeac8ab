/* The integrand along Y, at one X in each lane. There u = tX and gap = u - 1. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_SLICES_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_SLICES_H

#include "models/isotropic/step/lanes.h"
#include "models/isotropic/step/modes.h"

/* chi_square_log_shape in each lane. */
LANES_INLINE lanes log_shape(double n, lanes offset, lanes log_ratio)
{
    return n / 2 * lanes_log1p_minus_x(offset, log_ratio);
}

/* The share cY / Z that Y brings to Z = a + cY at the top, where Y = k + s share. The top is as
 * sharp as that of a chi^2 with k + s share^2 degrees of freedom. */
LANES_INLINE lanes top_share(const integrand *f, lanes u, lanes gap)
{
    if (f->k == 0 || f->s == 0) {
        return lanes_of(0);
    }
    lanes a = gap * gap;
    lanes c = f->t * u;
    lanes linear = c * (f->k + f->s) - a;
    lanes sum = lanes_abs(linear) + lanes_sqrt(linear * linear + 4 * f->k * c * a);
    /* cY is sum / 2 or 2kca / sum, whichever form of the quadratic's root does not cancel. */
    lane_bits is_large = (lane_bits)(linear > 0);
    lanes from_y = lanes_select(is_large, sum, 4 * f->k * c);
    return from_y / lanes_max(from_y + 2 * lanes_select(is_large, a, sum), lanes_of(DBL_MIN));
}

typedef struct {
    lanes y_log_ratio; /* log(Y / k) at the top */
    lanes log_norm;    /* log Z / 2 there */
    lanes log_gain;    /* log of the mean of Z^(s/2) over Y, by Laplace's method */
} slice_tops;

LANES_INLINE slice_tops weigh_tops(const integrand *f, lanes u, lanes gap, lanes share)
{
    lanes v = f->t * (f->k + f->s * share);
    lanes z = lanes_max(gap * gap + u * v, lanes_of(DBL_MIN));
    slice_tops top = {.log_norm = lanes_half_log(z, u * (u - 2 + v), ~(lane_bits){0})};
    top.log_gain = f->s * top.log_norm;
    if (f->k > 0) {
        lanes offset = f->s / f->k * share;
        top.y_log_ratio = 2 * lanes_half_log(1 + offset, offset, ~(lane_bits){0});
        /* This cancels, but leaves an error of only some roundings of s. */
        top.log_gain += (f->k * (top.y_log_ratio - offset) - lanes_log(1 + offset * share)) / 2;
    }
    return top;
}

#endif
