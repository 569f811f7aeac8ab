/* Gaussian spectra: small ones at an even order, and flat ones of any size at any order. */
#include "known/draw.h"

/* Whether some axis, taken alone, grows faster than the first. */
static bool lesser_axis_leads(const known_problem *known, size_t s)
{
    double first = NAN;
    bool leads = false;
    for (size_t i = 0; i < known->d && !leads; i++) {
        known_problem alone = *known;
        alone.d = 1;
        alone.cells += i;
        even_moments *moments = even_moments_new(&alone, s);
        double log_rate = even_moments_log_rate(moments, &known->schedule);
        even_moments_free(moments);
        first = i == 0 ? log_rate : first;
        leads = log_rate > first;
    }
    return leads;
}

bool draw_spectrum(gsl_rng *random, known_problem *known)
{
    known->family = "spectrum";
    known->d = between(random, known->hard ? 2 : 1, most_dimensions(known));
    known->cells = zeroed(known->d, sizeof(double));
    double top = spread(random, 1e-2, 1e2);
    double range = coin(random, 0.5) ? spread(random, 1.01, 30) : spread(random, 30, 1e6);
    for (size_t i = 0; i < known->d; i++) {
        known->cells[i] = top / (i == 0 ? 1 : i == 1 ? range : spread(random, 1, range));
    }
    if (known->hard) {
        known->b = spread_whole(random, 100, 1000);
        known->cells[known->d - 1] = top * spread(random, 0.2, 0.7);
        known->schedule = draw_burst(random, known->cells, known->d);
    } else {
        known->schedule = draw_schedule(random, 2 / top / (1 + 8 / (double)known->b));
    }
    draw_optimizer(random, known);
    size_t s = draw_even_order(random, known);
    if (!scale_to_even_order(known, s) || (known->hard && !lesser_axis_leads(known, s))) {
        return false;
    }
    gsl_ran_shuffle(random, known->cells, known->d, sizeof(double));
    return true;
}

static alphacalc_problem *isotropic_twin(const known_problem *known, const known_schedule *schedule)
{
    alphacalc_problem *problem = alphacalc_new();
    alphacalc_set_number(problem, "d", (double)known->d);
    alphacalc_set_number(problem, "b", (double)known->b);
    alphacalc_set_number(problem, "sigma", sqrt(known->cells[0]));
    alphacalc_set_number(problem, "threads", 1);
    pose_schedule(problem, schedule);
    return problem;
}

static double isotropic_log_rate(const void *context, const known_schedule *schedule)
{
    const known_problem *known = context;
    alphacalc_problem *problem = isotropic_twin(known, schedule);
    alphacalc_estimate log_rate;
    alphacalc_status status = alphacalc_rate(problem, known->alpha, &log_rate, NULL);
    alphacalc_free(problem);
    return status == ALPHACALC_OK ? log_rate.value : NAN;
}

static void draw_flat(gsl_rng *random, known_problem *known, size_t least_d)
{
    known->d = spread_whole(random, least_d, 1000);
    known->cells = zeroed(known->d, sizeof(double));
    double variance = spread(random, 1e-2, 1e2);
    for (size_t i = 0; i < known->d; i++) {
        known->cells[i] = variance;
    }
}

/* The constant stepsize with alpha = 2 for plain SGD. */
static double flat_variance_end(const known_problem *known)
{
    return 2 / known->cells[0] / (1 + (double)(known->d + 1) / (double)known->b);
}

static double flat_even_log_rate(const void *context, const known_schedule *schedule)
{
    const known_problem *known = context;
    return gram_log_rate(known, schedule, (size_t)known->alpha);
}

bool draw_flat_with_optimizer(gsl_rng *random, known_problem *known)
{
    known->isotropic = coin(random, 0.75);
    draw_flat(random, known, 2);
    known->alpha = 2 * (double)between(random, 1, 5);
    known->schedule = draw_schedule(random, flat_variance_end(known));
    draw_optimizer(random, known);
    /* Without momentum, isotropic data with decay or the loss MSE has no method mc. */
    known->isotropic &= known->sgd.momenta[0] > 0;
    known->family = known->isotropic ? "isotropic" : "flat";
    return schedule_scale_to_root(&known->schedule, flat_even_log_rate, known);
}

/* The truth is the library's quadrature for isotropic data, which shares nothing with sampling. */
bool draw_flat_spectrum(gsl_rng *random, known_problem *known)
{
    known->family = "flat";
    draw_flat(random, known, 1);
    known->alpha = spread(random, 0.2, 100);
    known->schedule = draw_schedule(random, flat_variance_end(known));
    if (!schedule_scale_to_root(&known->schedule, isotropic_log_rate, known)) {
        return false;
    }
    alphacalc_problem *problem = isotropic_twin(known, &known->schedule);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
    alphacalc_free(problem);
    known->rho = rho.value;
    return status == ALPHACALC_OK;
}
