/* One step of SGD on isotropic Gaussian data.
 *
 * With t = eta sigma^2 / b, X ~ chi^2(b) and Y ~ chi^2(d - 1), a unit vector's squared length
 * becomes Z = (1 - tX)^2 + t^2 XY. A method evaluates log h(s) = log E Z^(s/2), and at s = 0 its
 * slope rho = E log Z / 2. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_STEP_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_STEP_H

#include "core/growth.h"
#include "model/setting.h"
#include "models/isotropic/step/expansion.h"

/* Monte Carlo runs this many independent batches; STUDENT_99 is the 99.5% quantile of Student's t
 * with one degree of freedom fewer. */
enum { BATCHES = 64 };
#define STUDENT_99 2.656145

typedef struct {
    double step;        /* eta sigma^2 > 0 */
    double uncertainty; /* of `step`, relative: how far rounding may have moved it */
    growth result;
    union { /* starts as zero */
        /* What the tuned kernel keeps from one s to the next. */
        expansion nearby;
        /* Monte Carlo: each batch's value minus the pooled one, to first order. The batches of all
         * points share their random numbers, so the sampling error is formed only after the
         * schedule has combined them. It is not part of `result.error`. */
        double deviations[BATCHES];
    };
} step_point;

typedef struct step_method step_method;
struct step_method {
    /* Fills in each point's result. A failure leaves its message in the problem. */
    alphacalc_status (*evaluate)(step_method *self, step_point *points, size_t count, double s);
    /* Aims to make later errors `factor` > 1 times smaller. False if no more effort is allowed. */
    bool (*refine)(step_method *self, double factor);
    bool sampled;
};

/* Each returns NULL if memory runs out, and is released by free(). `run` must outlive it. */
step_method *quad_method_new(const setting *run);
step_method *cubature_method_new(const setting *run);
step_method *mc_method_new(const setting *run);
step_method *norm_method_new(const setting *run); /* for E |M|^s in the spectral norm, if d <= b */

void step_point_init(step_point *point, const setting *run, double eta);

/* Calls the method for points in rising order, except for steps of zero or next to it. */
alphacalc_status evaluate_steps(step_method *method, step_point *points, size_t count, double s);

/* The same for one stepsize, and a method that does not sample. */
alphacalc_status evaluate_step(step_method *method, const setting *run, double eta, double s,
                               alphacalc_estimate *log_h);

/* Half a 99% interval for the pooled value. */
double sampling_error(const double deviations[BATCHES]);

/* log h at s = 2, 4, ... in closed form. Cancellation makes these fit only for a first guess. */
enum { EVEN_MOMENTS = 4 };
void rough_even_moments(double d, double b, double step, double log_h[EVEN_MOMENTS]);

#endif
