#include "models/isotropic/step/step.h"

#include "core/numeric.h"

/* Below this, log h = -s step to double precision for every s and d within the limits. */
#define NEGLIGIBLE_STEP 1e-40

void step_point_init(step_point *point, const setting *run, double eta)
{
    /* The roundings of eta, sigma and a list's scale; and on a grid, the cancellation in eta - R.
     */
    double roundings = 7 + (eta > 0 ? 2 * run->plan.centre / eta : 0);
    *point = (step_point){.step = eta * square(run->sigma), .uncertainty = roundings * ROUNDOFF};
}

alphacalc_status evaluate_steps(step_method *method, step_point *points, size_t count, double s)
{
    for (; count > 0 && points->step < NEGLIGIBLE_STEP; points++, count--) {
        double value = -points->step * (s > 0 ? s : 1);
        points->result = (growth){
            .value = value, .rounding = -value * points->uncertainty, .slope = -points->step};
    }
    return count > 0 ? method->evaluate(method, points, count, s) : ALPHACALC_OK;
}

alphacalc_status evaluate_step(step_method *method, const setting *run, double eta, double s,
                               alphacalc_estimate *log_h)
{
    step_point point;
    step_point_init(&point, run, eta);
    alphacalc_status status = evaluate_steps(method, &point, 1, s);
    *log_h = (alphacalc_estimate){point.result.value, total_error(&point.result)};
    return status;
}

double sampling_error(const double deviations[BATCHES])
{
    double sum = 0;
    for (int i = 0; i < BATCHES; i++) {
        sum += square(deviations[i]);
    }
    return STUDENT_99 * sqrt(sum / (BATCHES * (BATCHES - 1)));
}

/* Z - 1 = B w (w - 2), with B ~ Beta(b/2, (d - 1)/2) independent of w = t chi^2(b + d - 1). */
void rough_even_moments(double d, double b, double step, double log_h[EVEN_MOMENTS])
{
    double order = b + d - 1;
    double w_moments[2 * EVEN_MOMENTS + 1] = {1};
    for (int n = 0; n < 2 * EVEN_MOMENTS; n++) {
        w_moments[n + 1] = w_moments[n] * step / b * (order + 2 * n);
    }
    /* Pass j makes w_moments[n] = E w^n (w - 2)^j, and `excess[j]` is E (Z - 1)^j. */
    double excess[EVEN_MOMENTS + 1] = {0};
    double b_moment = 1;
    for (int j = 1; j <= EVEN_MOMENTS; j++) {
        for (int n = 0; n + j <= 2 * EVEN_MOMENTS; n++) {
            w_moments[n] = w_moments[n + 1] - 2 * w_moments[n];
        }
        b_moment *= (b + 2 * j - 2) / (order + 2 * j - 2);
        excess[j] = b_moment * w_moments[j];
    }
    /* Pass j makes excess[n] = E Z^j (Z - 1)^n, less 1 at n = 0. */
    for (int j = 1; j <= EVEN_MOMENTS; j++) {
        for (int n = 0; n + j <= EVEN_MOMENTS; n++) {
            excess[n] += excess[n + 1];
        }
        log_h[j - 1] = log1p(clamp(excess[0], -1 + 1e-12, 1e300));
    }
}
