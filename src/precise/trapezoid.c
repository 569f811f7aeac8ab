#include "precise/trapezoid.h"

/* These only stop a sum that cannot converge. */
enum { MOST_NODES = 1 << 20, MOST_HALVINGS = 7 };

/* A reach is found by strides that grow by this factor, and then to a 32nd of the last. */
#define STRIDE_GROWTH 1.5
enum { BISECTIONS = 5 };

/* The factors of the two terms of mesh_for_mode, which in theory are 1 and 2 / pi. With these
 * margins, one halving mostly confirms the sum. */
#define GAUSSIAN_TERM 1.03
#define EXPONENTIAL_TERM 0.8

double surrogate_reach(surrogate shape, double w, double stride, long double level)
{
    while (shape.at(shape.context, w + stride) > level) {
        w += stride;
        stride *= STRIDE_GROWTH;
    }
    for (int i = 0; i < BISECTIONS; i++) {
        stride /= 2;
        if (shape.at(shape.context, w + stride) > level) {
            w += stride;
        }
    }
    return w + stride;
}

/* The error is the integrand's Fourier transform at 2 pi / mesh. That falls like a Gaussian at
 * first, and then exponentially. */
double mesh_for_mode(double width, double depth)
{
    return 2 * M_PI / (GAUSSIAN_TERM * sqrt(2 * depth) / width + EXPONENTIAL_TERM * depth);
}

/* The x that is mapped to `w`. */
static double unmapped(const span *nodes, double w)
{
    double low = w - log1p(fmax(0, w - nodes->right_knee)) - fmax(0, w - nodes->right_knee) - 1;
    double high = w + fmax(0, nodes->left_knee - w) + 1;
    while (high - low > nodes->mesh / 4) {
        double x = (low + high) / 2;
        bool beyond = x - exp(nodes->left_knee - x) + exp(x - nodes->right_knee) > w;
        *(beyond ? &high : &low) = x;
    }
    return (low + high) / 2;
}

/* Adds f(w) dw/dx at x = origin + shift + i * mesh, for 0 <= i < count. */
static alphacalc_status add_nodes(mpfr_ptr sum, real_function f, const span *nodes, double origin,
                                  double shift, double mesh, long count)
{
    mpfr_t x, left, right, ratio, w, value;
    mpfr_inits2(mpfr_get_prec(sum), x, left, right, ratio, w, value, (mpfr_ptr)NULL);
    mpfr_set_d(x, origin, NEAR);
    mpfr_add_d(x, x, shift, NEAR);
    mpfr_d_sub(left, nodes->left_knee, x, NEAR);
    mpfr_exp(left, left, NEAR);
    mpfr_sub_d(right, x, nodes->right_knee, NEAR);
    mpfr_exp(right, right, NEAR);
    mpfr_set_d(ratio, mesh, NEAR);
    mpfr_exp(ratio, ratio, NEAR);

    alphacalc_status status = ALPHACALC_OK;
    for (long i = 0; i < count && status == ALPHACALC_OK; i++) {
        mpfr_sub(w, x, left, NEAR);
        mpfr_add(w, w, right, NEAR);
        status = f.at(f.context, value, w);
        mpfr_add(w, left, right, NEAR);
        mpfr_add_ui(w, w, 1, NEAR);
        mpfr_fma(sum, value, w, sum, NEAR);

        mpfr_add_d(x, x, mesh, NEAR);
        mpfr_div(left, left, ratio, NEAR);
        mpfr_mul(right, right, ratio, NEAR);
    }
    mpfr_clears(x, left, right, ratio, w, value, (mpfr_ptr)NULL);
    return status == ALPHACALC_OK && !mpfr_number_p(sum) ? ALPHACALC_INACCURATE : status;
}

alphacalc_status trapezoid_add(mpfr_ptr total, real_function f, const span *nodes, long bits)
{
    double mesh = nodes->mesh;
    double origin = unmapped(nodes, nodes->from);
    double length = (unmapped(nodes, nodes->to) - origin) / mesh;
    if (!(length < MOST_NODES)) {
        return ALPHACALC_INACCURATE;
    }
    long count = lround(ceil(length));

    mpfr_t sum, between, change;
    mpfr_inits2(mpfr_get_prec(total), sum, between, change, (mpfr_ptr)NULL);
    mpfr_set_zero(sum, 1);
    alphacalc_status status = add_nodes(sum, f, nodes, origin, 0, mesh, count + 1);
    for (int halvings = 1; status == ALPHACALC_OK; halvings++) {
        mpfr_set_zero(between, 1);
        status = add_nodes(between, f, nodes, origin, mesh / 2, mesh, count);
        mesh /= 2;
        count *= 2;
        mpfr_sub(change, sum, between, NEAR);
        mpfr_mul_d(change, change, mesh, NEAR);
        mpfr_add(sum, sum, between, NEAR);
        if (status != ALPHACALC_OK || binary_order(change) <= -bits) {
            break;
        }
        if (halvings == MOST_HALVINGS || count > MOST_NODES) {
            status = ALPHACALC_INACCURATE;
        }
    }
    mpfr_mul_d(sum, sum, mesh, NEAR);
    mpfr_add(total, total, sum, NEAR);
    mpfr_clears(sum, between, change, (mpfr_ptr)NULL);
    return status;
}
