/* Each loop is written once, and compiled with and without v. */
#include "particles/step.h"

#include "core/numeric.h"
#include "linalg/vector.h"
#include "particles/axis.h"

#define SPECIALIZED __attribute__((always_inline)) static inline

typedef struct {
    double x, v;
} pair;

SPECIALIZED pair pair_at(const double *z, size_t i, size_t d, bool has_v)
{
    return (pair){z[i], has_v ? z[d + i] : 0};
}

SPECIALIZED form form_at(const double *entries, size_t i, size_t d, bool has_v)
{
    return (form){entries[i], has_v ? entries[d + i] : 0, has_v ? entries[2 * d + i] : 0};
}

SPECIALIZED double product(form q, pair a, pair b, bool has_v)
{
    return has_v ? (q.xx * a.x + q.xv * a.v) * b.x + (q.xv * a.x + q.vv * a.v) * b.v
                 : q.xx * a.x * b.x;
}

SPECIALIZED pair plus(pair a, double factor, pair b)
{
    return (pair){a.x + factor * b.x, a.v + factor * b.v};
}

/* A z + k h */
SPECIALIZED pair change(step_map step, pair z, double h, bool has_v)
{
    double x = step.xx * z.x + step.kx * h;
    return has_v ? (pair){x + step.xv * z.v, step.vx * z.x + step.vv * z.v + h} : (pair){x, 0};
}

double state_product(const recursion *sgd, guide_norm norm, const double *factors, const double *z,
                     const double *y)
{
    size_t d = sgd->rows->dimension;
    bool has_v = sgd->order == 2;
    double sum = 0;
    for (size_t i = 0; i < d; i++) {
        sum += factors[i] * product(form_at(norm.entries, i, d, has_v), pair_at(z, i, d, has_v),
                                    pair_at(y, i, d, has_v), has_v);
    }
    return sum;
}

SPECIALIZED batch_target target_of(size_t d, step_map step, const step_norm *norm, const double *z,
                                   double *scratch, bool has_v)
{
    const double *entries = norm->after.entries;
    const double *factors = norm->factors;
    pair k = {step.kx, step.kv};
    double rest = 0;
#pragma omp simd reduction(+ : rest)
    for (size_t i = 0; i < d; i++) {
        form q = form_at(entries, i, d, has_v);
        pair start = pair_at(z, i, d, has_v);
        pair moved = plus(start, 1, change(step, start, 0, has_v));
        rest += factors[i] * product(q, moved, moved, has_v);
        scratch[i] = -factors[i] * product(q, k, moved, has_v);
        scratch[d + i] = factors[i] * product(q, k, k, has_v);
    }
    return (batch_target){.x = z, .p = scratch, .q = scratch + d, .rest = rest};
}

VECTORIZED static batch_target target(const recursion *sgd, const step_map *step,
                                      const step_norm *norm, const double *z, double *scratch)
{
    size_t d = sgd->rows->dimension;
    return sgd->order == 2 ? target_of(d, *step, norm, z, scratch, true)
                           : target_of(d, *step, norm, z, scratch, false);
}

batch_target step_target(const recursion *sgd, const step_map *step, const step_norm *norm,
                         const double *z, double *scratch)
{
    return target(sgd, step, norm, z, scratch);
}

/* The squared length after a step is mean + linear + quadratic, in powers of h - E h. */
typedef struct {
    double after, mean, linear, quadratic;
    double gain;     /* mean less the squared length before the step */
    double expected; /* b E quadratic, if the rows were Gaussian */
} terms;

SPECIALIZED terms terms_of(const row_law *rows, step_map step, const step_norm *norm,
                           const double *z, const double *h, bool has_v)
{
    size_t d = rows->dimension;
    const double *l = rows->spectrum;
    const double *entries = norm->after.entries;
    const double *earlier = norm->before.entries;
    const double *factors = norm->factors;
    pair k = {step.kx, step.kv};
    double after = 0;
    double mean = 0;
    double linear = 0;
    double quadratic = 0;
    double gain = 0;
    double loss = 0;
    double noise = 0;
    double along = 0;
#pragma omp simd reduction(+ : after, mean, linear, quadratic, gain, loss, noise, along)
    for (size_t i = 0; i < d; i++) {
        form q = form_at(entries, i, d, has_v);
        pair start = pair_at(z, i, d, has_v);
        double pull = l[i] * start.x;
        pair drift = change(step, start, pull, has_v);
        pair centre = plus(start, 1, drift);
        pair end = plus(centre, h[i] - pull, k);
        double cost = factors[i] * product(q, k, k, has_v);
        form renewal = form_plus(q, -1, form_at(earlier, i, d, has_v));
        after += factors[i] * product(q, end, end, has_v);
        mean += factors[i] * product(q, centre, centre, has_v);
        linear += factors[i] * (h[i] - pull) * product(q, k, centre, has_v);
        quadratic += cost * square(h[i] - pull);
        gain += factors[i] * (product(q, drift, plus(start, 1, centre), has_v) +
                              product(renewal, start, start, has_v));
        loss += pull * start.x;
        noise += cost * l[i];
        along += cost * pull * pull;
    }
    return (terms){after, mean, 2 * linear, quadratic, gain, loss * noise + along};
}

VECTORIZED static terms expand(const recursion *sgd, const step_map *step, const step_norm *norm,
                               const double *z, const double *h)
{
    return sgd->order == 2 ? terms_of(sgd->rows, *step, norm, z, h, true)
                           : terms_of(sgd->rows, *step, norm, z, h, false);
}

/* Half the log of after / before, where after = before + gain. */
static double half_log(double before, double gain, double after)
{
    return fabs(gain) < before / 8 && fabs(after - before) < before / 4
               ? log1p(gain / before) / 2
               : log(larger(after / before, 1e-200)) / 2;
}

stretch step_stretch(const recursion *sgd, const step_map *step, const step_norm *norm,
                     const double *z, double before, const double *h, const batch *drawn)
{
    terms sum = expand(sgd, step, norm, z, h);
    double expected = sum.expected / sgd->run->b;
    double base = larger(sum.mean + expected, 1e-200);
    double rescaled = (norm->after.log_scale - norm->before.log_scale) / 2;
    return (stretch){
        .log_ratio = rescaled + half_log(before, sum.gain + sum.linear + sum.quadratic, sum.after),
        .log_expected = rescaled + half_log(before, sum.gain + expected, base),
        .linear = sum.linear / (2 * base),
        .quadratic =
            (sgd->rows->is_gaussian ? sum.quadratic - expected : drawn->across) / (2 * base),
        .linear_squared = drawn->along / base / base,
        .after = sum.after};
}

SPECIALIZED void apply_to(size_t d, step_map step, const double *h, double factor, double *z,
                          bool has_v)
{
#pragma omp simd
    for (size_t i = 0; i < d; i++) {
        pair start = pair_at(z, i, d, has_v);
        pair end = plus(start, 1, change(step, start, h[i], has_v));
        z[i] = factor * end.x;
        if (has_v) {
            z[d + i] = factor * end.v;
        }
    }
}

void step_apply(const recursion *sgd, const step_map *step, const double *h, double factor,
                double *z)
{
    if (sgd->order == 2) {
        apply_to(sgd->rows->dimension, *step, h, factor, z, true);
    } else {
        apply_to(sgd->rows->dimension, *step, h, factor, z, false);
    }
}
