/* One step by Monte Carlo. X is drawn from the cells of a cover and Y around its top at that X, so
 * the weights are bounded whatever s is. Every stepsize and every s use the same random numbers. */
#include "core/numeric.h"
#include "core/random.h"
#include "core/threads.h"
#include "model/setting.h"
#include "models/isotropic/step/cover.h"
#include "models/isotropic/step/sampler.h"

/* For each batch: the first take milliseconds, and the last seconds. */
enum { FIRST_DRAWS = 128, MOST_DRAWS = 1 << 19 };

/* A batch is the mean of this many stratified samples, which brings it close to normal even when
 * one stratum, as at the kink, has most of the variance. */
enum { ROUNDS = 4 };

#define GOLDEN_SECTION 0.6180339887498949

/* X is drawn from this power of the integrand's size. Below 1, it keeps the tails well sampled. */
#define TEMPERING 0.6

typedef struct {
    residual f;
    cover mesh;
    double below[MOST_CELLS + 1]; /* the probability of the cells before each */
} proposal;

static void weigh_cells(proposal *law)
{
    size_t count = law->mesh.count;
    law->below[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const cover_cell *cell = &law->mesh.cells[i];
        double log_width = log(cell->high - cell->low);
        law->below[i + 1] =
            law->below[i] + exp(TEMPERING * (cell->log_mass - log_width) + log_width);
    }
    for (size_t i = 1; i <= count; i++) {
        law->below[i] /= law->below[count];
    }
}

/* One draw of X from each of `strata` equally likely ranges. Y's place starts at random and moves
 * on by the golden section: each is uniform, and together they are spread evenly. */
static void add_round(const proposal *law, gsl_rng *generator, size_t strata, double sums[TERMS],
                      const call_context *caller)
{
    double place = gsl_rng_uniform(generator);
    size_t i = 0;
    for (size_t stratum = 0; stratum < strata && !context_stops_at(caller, stratum); stratum++) {
        double level = ((double)stratum + gsl_rng_uniform(generator)) / (double)strata;
        while (i + 1 < law->mesh.count && law->below[i + 1] <= level) {
            i++;
        }
        const cover_cell *cell = &law->mesh.cells[i];
        double stretch = (cell->high - cell->low) / (law->below[i + 1] - law->below[i]);
        residual_line line =
            residual_line_at(&law->f, cell->low + stretch * (level - law->below[i]));
        residual_add(&law->f, &line, place, stretch / (double)(strata * ROUNDS), sums);
        place += GOLDEN_SECTION - (place + GOLDEN_SECTION >= 1);
    }
}

static alphacalc_status sample(const sampler *self, step_point *point, double s)
{
    const setting *run = self->run;
    proposal law;
    law.f = residual_of(run->d, run->b, point->step, s);
    if (!cover_build(&law.mesh, &law.f)) {
        return context_say(run->caller, ALPHACALC_INACCURATE,
                           "Monte Carlo cannot cover the moment of order %g; try --method quad", s);
    }
    weigh_cells(&law);
    batch_means batches = {0};
#pragma omp parallel for num_threads(threads_granted(run->threads)) schedule(dynamic, 4)
    for (size_t batch = 0; batch < BATCHES; batch++) {
        random_stream stream;
        gsl_rng *generator = random_start(&stream, run->seed, batch);
        for (int round = 0; round < ROUNDS; round++) {
            add_round(&law, generator, (self->draws + ROUNDS - 1) / ROUNDS, batches.of[batch],
                      run->caller);
        }
    }
    return sampler_pool(self, &law.f.form, &batches, point);
}

static alphacalc_status evaluate(step_method *base, step_point *points, size_t count, double s)
{
    sampler *self = (sampler *)base;
    self->points = count;
    alphacalc_status status = ALPHACALC_OK;
    for (size_t i = 0; i < count && status == ALPHACALC_OK; i++) {
        status = sample(self, &points[i], s);
        context_progress(self->run->caller, (double)(i + 1) / (double)count);
    }
    return status;
}

step_method *mc_method_new(const setting *run)
{
    return sampler_new(run, evaluate, FIRST_DRAWS, MOST_DRAWS);
}
