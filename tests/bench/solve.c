/* Times the tuned kernel beside plain hcubature inside Brent, on the ordinary two-state reference
 * rows with p = 0.3 and d >= 2. Prints CSV for speed.py, which adds SciPy. */
#include "bench/timing.h"
#include "support/reference.h"

#include <cubature.h>
#include <gsl/gsl_roots.h>
#include <stdio.h>
#include <string.h>

#define TOL 1e-10

typedef struct {
    double d, b, eta, range, p;
    double t, s;
} peer;

/* Maps z in (-1, 1) to a chi^2 variable, centred and scaled in its log. Returns its weight. */
static double chi_square_node(double order, double z, double *value)
{
    double scale = 2 * sqrt(2 / order);
    double log_value = log(order) + scale * z / (1 - z * z);
    *value = exp(log_value);
    double log_density = order / 2 * (log_value - M_LN2) - *value / 2 - log_gamma(order / 2);
    return exp(log_density) * scale * (1 + z * z) / square(1 - z * z);
}

static int peer_integrand(unsigned dimensions, const double *z, void *context, unsigned outputs,
                          double *result)
{
    (void)dimensions;
    (void)outputs;
    const peer *at = context;
    double x = 0;
    double y = 0;
    double weight = chi_square_node(at->b, z[0], &x) * chi_square_node(at->d - 1, z[1], &y);
    *result =
        weight > 0 ? weight * pow(square(1 - at->t * x) + square(at->t) * x * y, at->s / 2) : 0;
    return 0;
}

static double rate_minus_one(double s, void *context)
{
    static const double low[] = {-1, -1};
    static const double high[] = {1, 1};
    peer *at = context;
    double h[2];
    at->s = s;
    for (int i = 0; i < 2; i++) {
        double error = 0;
        at->t = (at->eta + (2 * i - 1) * at->range) / at->b;
        hcubature(1, peer_integrand, at, 2, low, high, 0, 0, TOL, ERROR_INDIVIDUAL, &h[i], &error);
    }
    double q = 1 - at->p;
    return (q * (h[0] + h[1]) + sqrt(square(q * (h[0] - h[1])) + 4 * square(at->p) * h[0] * h[1])) /
               2 -
           1;
}

/* The peer is handed a bracket of a factor 2 around the answer. */
static double solve_by_peer(peer *at, double alpha)
{
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    gsl_function function = {rate_minus_one, at};
    gsl_root_fsolver_set(solver, &function, alpha / M_SQRT2, alpha * M_SQRT2);
    double root = 0;
    double before = 0;
    do {
        before = root;
        gsl_root_fsolver_iterate(solver);
        root = gsl_root_fsolver_root(solver);
    } while (solver->x_upper - solver->x_lower > TOL * root && fabs(root - before) > TOL * root);
    gsl_root_fsolver_free(solver);
    return root;
}

static double input(const reference_row *row, const char *name)
{
    const alphacalc_input *found = alphacalc_get(row->problem, name);
    return found ? found->number : NAN;
}

static void time_row(const reference_row *row)
{
    peer at = {input(row, "d"),
               input(row, "b"),
               input(row, "eta"),
               input(row, "range"),
               input(row, "p"),
               0,
               0};
    if (strcmp(row->tests, "ordinary") != 0 || at.p != 0.3 || at.d < 2) {
        return;
    }
    alphacalc_estimate alpha;
    double own_time = seconds_per_solve(row->problem, &alpha);
    double start = processor_seconds();
    double peer_alpha = solve_by_peer(&at, row->alpha);
    printf("%g,%g,%g,%g,%g,%.15g,%.15g,%g,%.15g,%g\n", at.d, at.b, at.eta, at.range, at.p,
           row->alpha, alpha.value, own_time, peer_alpha, processor_seconds() - start);
}

int main(void)
{
    puts("d,b,eta,range,p,truth,alpha,seconds,hcubature_alpha,hcubature_seconds");
    each_reference_row("alpha.csv", time_row);
    return 0;
}
