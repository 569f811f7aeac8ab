/* E N^s by Monte Carlo, for N = |I - tW| = max |1 - tw| over the eigenvalues w of W.
 *
 * N0 is the norm that the usual edges (sqrt b -+ sqrt d)^2 of the spectrum give, and
 * E N^s = N0^s (1 + E[(N / N0)^s - 1]). The part with N < N0 is bounded, and is sampled plainly.
 * The part with N > N0 carries the high moments. There the eigenvalue w that sets the norm is
 * drawn where s puts the mass, and the others from a Wishart matrix W' one size smaller, since
 *
 *     density of (w, W') = c w^((b - d - 1) / 2) e^(-w / 2) |det(W' - w)| density of W'. */
#include "core/numeric.h"
#include "core/random.h"
#include "core/threads.h"
#include "model/setting.h"
#include "models/isotropic/step/sampler.h"
#include "models/isotropic/step/wishart.h"

#include <gsl/gsl_randist.h>
#include <omp.h>
#include <stdlib.h>

enum { LOW, HIGH, SIDES };

/* The range of z, where w is e^z beyond the edge in log w. */
#define NEAREST (-40.0)
#define FARTHEST 4.5

/* A side whose log mass is below this adds nothing that a double holds beside the bulk. */
#define NEGLIGIBLE (-200.0)

/* The logistic law's scale, in widths of the target. Its own deviation is then 1.6 widths. */
#define LOGISTIC_SCALE 0.9

/* The proposal's mode is found to this much in z, and its width by a few parabolas from a first
 * guess. A poor fit only widens the interval. */
#define MODE_TOL 1e-7
#define FIRST_WIDTH 0.5
enum { PARABOLAS = 3 };

/* Samples for each batch. One costs d + 2 units, and MOST_WORK of those take a few seconds. */
enum { FIRST_DRAWS = 32, LEAST_LIMIT = 64, MOST_WORK = 1 << 18 };

/* The w beyond one edge. */
typedef struct {
    double edge, direction;
    double mode, width; /* of the logistic law that z is drawn from */
    double log_mass;    /* rough; -infinity if the side adds nothing */
} tail;

typedef struct {
    double d, b, t;
    double threshold;    /* N0 */
    double log_constant; /* log c */
    tail tails[SIDES];
    centred_form form;
    batch_means batches;
} norm_point;

typedef struct {
    double w;
    double log_ratio;   /* log(N / N0) */
    double log_density; /* of z, without the determinant, times (N / N0)^s */
} outlier;

static outlier outlier_at(const norm_point *point, const tail *side, double z)
{
    double distance = side->direction * exp(z);
    double w = side->edge * exp(distance);
    double log_ratio = log1p(point->t * side->edge * fabs(expm1(distance)) / point->threshold);
    double log_density = point->log_constant + ((point->b - point->d + 1) * log(w) - w) / 2 + z;
    return (outlier){w, log_ratio, log_density + point->form.s * log_ratio};
}

/* (e^(sx) - 1) / s */
static double box_cox(double s, double x)
{
    return fabs(s * x) < ROUNDOFF ? x : expm1(s * x) / s;
}

/* The log of the term's mean at z, were the other eigenvalues free to lie anywhere. */
static double log_target(const norm_point *point, const tail *side, const wishart *mean, double z)
{
    outlier at = outlier_at(point, side, z);
    return at.log_density + wishart_log_determinant(mean, at.w) +
           log(-box_cox(point->form.s, -at.log_ratio));
}

/* Each factor of the target is log-concave in w, so it has one top. */
static void fit_proposal(const norm_point *point, tail *side, const wishart *mean)
{
    double low = NEAREST;
    double high = FARTHEST;
    while (high - low > MODE_TOL) {
        double left = 0.55 * low + 0.45 * high;
        double right = 0.45 * low + 0.55 * high;
        if (log_target(point, side, mean, left) < log_target(point, side, mean, right)) {
            low = left;
        } else {
            high = right;
        }
    }
    double top = log_target(point, side, mean, low);
    side->mode = low;
    side->width = FIRST_WIDTH;
    for (int i = 0; i < PARABOLAS && top > NEGLIGIBLE; i++) {
        double drop = 2 * top - log_target(point, side, mean, low - side->width) -
                      log_target(point, side, mean, low + side->width);
        side->width /= sqrt(drop);
    }
    side->log_mass = top > NEGLIGIBLE ? top + log(side->width) : -INFINITY;
}

/* `mean` is the matrix of means for W'. */
static void prepare(norm_point *point, const setting *run, double step, double s,
                    const wishart *mean)
{
    double d = point->d = run->d;
    double b = point->b = run->b;
    double t = point->t = step / b;
    double high = square(sqrt(b) + sqrt(d));
    double low = square(b - d) / high;
    bool low_sets_norm = t * (low + high) <= 2;
    double change = low_sets_norm ? -t * low : t * high - 2;
    point->threshold = 1 + change;
    point->log_constant =
        (log(M_PI) - (d + b - 1) * M_LN2) / 2 - log_gamma(d / 2) - log_gamma(b / 2);
    point->tails[LOW] = (tail){low_sets_norm ? low : 2 / t - high, -1, 0, 0, -INFINITY};
    point->tails[HIGH] = (tail){low_sets_norm ? 2 / t - low : high, 1, 0, 0, -INFINITY};
    point->form = (centred_form){
        .s = s,
        .centre = log1p(change),
        .centre_rounding = 8 * ROUNDOFF * t * (low_sets_norm ? low : high) / point->threshold,
        .has_known = true,
    };
    for (tail *side = point->tails; side < point->tails + SIDES; side++) {
        if (side->edge > 0) {
            fit_proposal(point, side, mean);
        }
        point->form.top = larger(point->form.top, side->log_mass);
    }
    for (const tail *side = point->tails; side < point->tails + SIDES; side++) {
        /* The log density is a difference of terms about as large as log c and log_mass. */
        double size = fabs(point->log_constant) + point->form.top + 32;
        point->form.noise += 32 * ROUNDOFF * size * exp(side->log_mass - point->form.top);
    }
}

/* One sample, which serves every stepsize. */
typedef struct {
    double extremes[SIDES], trace; /* of W */
    struct {
        wishart matrix; /* W' */
        double log_weight, trace;
    } others[SIDES];
    double logistic, log_stretch; /* a logistic variate, and minus its log density */
} sample;

static void add_term(const norm_point *point, double term, double slope, double trace,
                     double sums[TERMS])
{
    sums[TERM_VALUE] += term;
    sums[TERM_SLOPE] += slope;
    sums[TERM_SCORE] += term * (trace - point->d * point->b) / 2;
}

static void add_bulk(const norm_point *point, const sample *draw, double share, double sums[TERMS])
{
    double beyond = larger(point->tails[LOW].edge - draw->extremes[LOW],
                           draw->extremes[HIGH] - point->tails[HIGH].edge);
    if (beyond < 0) {
        double s = point->form.s;
        double log_ratio = log1p(larger(point->t * beyond / point->threshold, ROUNDOFF - 1));
        double weight = share * exp(-point->form.top);
        double term = box_cox(s, log_ratio);
        add_term(point, weight * term, weight * (1 + s * term) * log_ratio, draw->trace, sums);
    }
}

static void add_tail(const norm_point *point, int which, const sample *draw, double share,
                     double sums[TERMS])
{
    const tail *side = &point->tails[which];
    const wishart *others = &draw->others[which].matrix;
    double scale = LOGISTIC_SCALE * side->width;
    double z = side->mode + scale * draw->logistic;
    if (isinf(side->log_mass) || z > FARTHEST) {
        return;
    }
    outlier at = outlier_at(point, side, z);
    if (wishart_lies_between(others, at.w, 2 / point->t - at.w)) {
        double weight = share * scale *
                        exp(at.log_density + wishart_log_determinant(others, at.w) +
                            draw->others[which].log_weight + draw->log_stretch - point->form.top);
        add_term(point, -weight * box_cox(point->form.s, -at.log_ratio), weight * at.log_ratio,
                 draw->others[which].trace + at.w, sums);
    }
}

/* `space` has room for 3d numbers, and `level` is uniform on (0, 1). */
static sample draw_sample(const setting *run, gsl_rng *generator, double level, double *space)
{
    size_t d = (size_t)run->d;
    wishart whole = {d, space, space + d};
    wishart_draw(&whole, run->b, generator);
    sample draw = {
        .trace = wishart_trace(&whole),
        .logistic = log(level / (1 - level)),
        .log_stretch = -log(level * (1 - level)),
    };
    wishart_extremes(&whole, draw.extremes);
    wishart rest = wishart_rest(&whole);
    /* Below the spectrum, det(W' - w) varies wildly but det(W' - w) / det W' does not. Two more
     * degrees of freedom weigh W' by its determinant. */
    wishart weighed = {d - 1, space + 2 * d, rest.beside};
    for (size_t i = 0; i + 1 < d; i++) {
        weighed.diagonal[i] = rest.diagonal[i] + gsl_ran_exponential(generator, 2);
    }
    draw.others[HIGH].matrix = rest;
    draw.others[HIGH].trace = wishart_trace(&rest);
    draw.others[LOW].matrix = weighed;
    draw.others[LOW].trace = wishart_trace(&weighed);
    draw.others[LOW].log_weight =
        log_gamma(run->b) - log_gamma(run->b - run->d + 1) - wishart_log_determinant(&weighed, 0);
    return draw;
}

static bool run_batch(const sampler *self, norm_point *points, size_t count, size_t batch)
{
    double *space = malloc(3 * (size_t)self->run->d * sizeof *space);
    if (!space) {
        return false;
    }
    random_stream stream;
    gsl_rng *generator = random_start(&stream, self->run->seed, batch);
    double share = 1 / (double)self->draws;
    for (size_t i = 0; i < self->draws && !context_stops_at(self->run->caller, i); i++) {
        double level = share * ((double)i + gsl_rng_uniform_pos(generator));
        sample draw = draw_sample(self->run, generator, smaller(level, 1 - ROUNDOFF), space);
        for (norm_point *point = points; point < points + count; point++) {
            add_bulk(point, &draw, share, point->batches.of[batch]);
            add_tail(point, LOW, &draw, share, point->batches.of[batch]);
            add_tail(point, HIGH, &draw, share, point->batches.of[batch]);
        }
    }
    free(space);
    return true;
}

static bool run_batches(const sampler *self, norm_point *points, size_t count)
{
    bool done = true;
#pragma omp parallel for num_threads(threads_granted(self->run->threads)) schedule(dynamic) reduction(&& : done)
    for (size_t batch = 0; batch < BATCHES; batch++) {
        done = run_batch(self, points, count, batch) && done;
        if (omp_get_thread_num() == 0) {
            context_progress(self->run->caller, (double)(batch + 1) / BATCHES);
        }
    }
    return done;
}

static bool prepare_all(const setting *run, norm_point *work, const step_point *points,
                        size_t count, double s)
{
    size_t d = (size_t)run->d;
    double *space = malloc(2 * d * sizeof *space);
    if (!space) {
        return false;
    }
    wishart mean = {d - 1, space, space + d};
    wishart_mean(&mean, run->b - 1);
    for (size_t i = 0; i < count; i++) {
        prepare(&work[i], run, points[i].step, s, &mean);
    }
    free(space);
    return true;
}

static alphacalc_status evaluate(step_method *base, step_point *points, size_t count, double s)
{
    sampler *self = (sampler *)base;
    self->points = count;
    norm_point *work = calloc(count, sizeof *work);
    bool done =
        work && prepare_all(self->run, work, points, count, s) && run_batches(self, work, count);
    alphacalc_status status = done ? ALPHACALC_OK : context_no_memory(self->run->caller);
    for (size_t i = 0; i < count && status == ALPHACALC_OK; i++) {
        status = sampler_pool(self, &work[i].form, &work[i].batches, &points[i]);
    }
    free(work);
    return status;
}

step_method *norm_method_new(const setting *run)
{
    return sampler_new(run, evaluate, FIRST_DRAWS,
                       (size_t)larger(MOST_WORK / (run->d + 2), LEAST_LIMIT));
}
