/* The tuned quadrature as a method: one pass serves every s nearby. */
#include "models/isotropic/step/quad.h"

#include "core/threads.h"
#include "models/isotropic/step/step.h"

#include <stdlib.h>

grid_kernel *best_kernel(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        return sum_grid_avx512;
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return sum_grid_avx2;
    }
#endif
    return sum_grid_plain;
}

void grid_space_free(grid_space *space)
{
    free(space->rows.memory);
    free(space->columns.memory);
}

/* A node_sum over all pieces. */
typedef struct {
    double value, magnitude, score;
    double rounding;    /* of the terms and of their long sums, relative to the magnitude */
    double discrepancy; /* the nested rules' errors, each over the share that its mesh predicts */
} total;

static void add_piece(total *sum, const node_sum *part, const grid_shape *grid, double depth)
{
    const double(*cell)[2] = part->by_parity;
    sum->value += (cell[0][0] + cell[0][1]) + (cell[1][0] + cell[1][1]);
    sum->magnitude += part->magnitude;
    sum->score += part->score;
    sum->rounding = larger(sum->rounding, ROUNDOFF * (12 + (double)grid->row_count / 3));
    double x_gain = exp(depth_at_half(grid->x_frequency, grid->x_needed, depth));
    sum->discrepancy += x_gain * fabs(cell[0][0] + cell[0][1] - cell[1][0] - cell[1][1]);
    if (grid->y_frequency > 0) {
        double y_gain = exp(depth_at_half(grid->y_frequency, grid->y_frequency, depth));
        sum->discrepancy +=
            y_gain * fabs(cell[0][0] - cell[0][1] + cell[1][0] - cell[1][1]) +
            smaller(x_gain, y_gain) * fabs(cell[0][0] - cell[0][1] - cell[1][0] + cell[1][1]);
    }
}

/* Relative to the magnitude. The rules on every other node check the design of the mesh: if they
 * are off by a factor, the full rule is taken to be off by its cube. `noise` is what rounding
 * alone does to them. */
static double relative_error(const total *sum, double depth, double noise)
{
    double allowed = NESTED_SLACK + noise * exp(depth / 2);
    double discrepancy = larger(sum->discrepancy / (allowed * larger(sum->magnitude, DBL_MIN)), 1);
    return ERROR_FACTOR * exp(-depth) * discrepancy * square(discrepancy);
}

static void conclude(const layout *plan, const total *main, const total *rho, double uncertainty,
                     expansion *result)
{
    double s = plan->tilted.s;
    double depth = plan->depth;
    double mass = result->moments[0];
    for (int n = 0; n <= EXPANSION_ORDER; n++) {
        result->moments[n] /= mass;
    }
    bool near_one = plan->minus_one && main->value > -0.5;
    double scale = near_one ? main->magnitude / mass : 1;
    double value =
        near_one ? log1p(main->value) : log(mass) + (plan->minus_one ? 0 : plan->log_mass);
    /* Each term's exponent holds s L and a log weight of about s L - log h. */
    double noise =
        main->rounding * scale + ROUNDOFF * (8 * (s * fabs(result->moments[1]) + fabs(value)));
    double relative = relative_error(main, depth, noise / larger(scale, DBL_MIN));
    result->at_s = (growth){
        .value = value,
        .error = relative * scale,
        .rounding = noise + uncertainty * fabs(main->score) / mass,
        .slope = result->moments[1],
        .slope_error = (relative + 4 * ROUNDOFF) * sqrt(result->moments[2]),
    };
    result->has_rho = plan->minus_one;
    result->rho = (growth){
        .value = rho->value,
        .error = relative_error(rho, depth, rho->rounding) * rho->magnitude,
        .rounding = rho->rounding * rho->magnitude + uncertainty * fabs(rho->score),
    };
}

bool quad_expand(const integrand *f, double uncertainty, double depth, grid_kernel *kernel,
                 grid_space *space, expansion *result)
{
    layout plan = layout_of(f, depth);
    /* What is negligible at this s need not be nearby: the bulk, or a far mode, which has u below
     * 1 + t (b + k + 2s). */
    double far = log(2 + f->t * (f->b + f->k + 2.5 * f->s));
    *result = (expansion){.depth = depth, .s = f->s, .reach = far + plan.typical_log_norm};
    total main = {0};
    total rho = {0};
    double covered = -INFINITY;
    for (const piece *part = plan.pieces; part < plan.pieces + plan.piece_count; part++) {
        if (part->log_ratio <= covered) {
            continue;
        }
        grid_sums sums;
        if (!kernel(&plan, part, covered, space, &sums)) {
            return false;
        }
        covered = part->side == ACROSS_KINK ? sums.shape.last_log_ratio : covered;
        add_piece(&main, &sums.main, &sums.shape, depth);
        add_piece(&rho, &sums.rho, &sums.shape, depth);
        for (int n = 0; n <= EXPANSION_ORDER; n++) {
            result->moments[n] += sums.moments[n];
        }
        result->reach = larger(result->reach, sums.reach);
    }
    conclude(&plan, &main, &rho, uncertainty, result);
    return true;
}

/* h(s) = h(s0) sum_n moment_n (s - s0)^n / n!. False if that would add to the error. */
static bool extend(const expansion *known, double depth, double s, growth *result)
{
    double shift = s - known->s;
    if (known->depth != depth || fabs(shift) > TAYLOR_SHARE * known->s ||
        fabs(shift) * known->reach > TAYLOR_REACH) {
        return false;
    }
    double change = 0;
    double derivative = 0;
    for (int n = EXPANSION_ORDER; n > 0; n--) {
        derivative = known->moments[n] + derivative * shift / n;
        change = (known->moments[n] + change) * shift / n;
    }
    /* The last term, whose power of L is even, bounds all that follow it. */
    double ratio = fabs(shift) * known->reach / (EXPANSION_ORDER + 1);
    double remainder = known->moments[EXPANSION_ORDER] * ratio / (1 - ratio);
    for (int n = 1; n <= EXPANSION_ORDER; n++) {
        remainder *= fabs(shift) / n;
    }
    *result = known->at_s;
    if (remainder > result->error) {
        return false;
    }
    double added = log1p(change);
    /* The errors grow with s, and the moments carry their own. */
    double inflation = 2 * fabs(shift) / known->s + exp(fabs(shift) * known->reach);
    result->value += added;
    result->error = (result->error + remainder / (1 + change)) * inflation;
    result->rounding = result->rounding * inflation + 4 * ROUNDOFF * fabs(added);
    result->slope = derivative / (1 + change);
    result->slope_error *= 2 * inflation;
    return true;
}

typedef struct {
    step_method base;
    const setting *run;
    integrand shape; /* the part that no step changes */
    grid_kernel *kernel;
    double depth;
} quad_method;

static bool recall(const quad_method *self, step_point *point, double s)
{
    const expansion *known = &point->nearby;
    if (s > 0) {
        return extend(known, self->depth, s, &point->result);
    }
    point->result = known->rho;
    return known->has_rho && known->depth == self->depth;
}

static bool integrate(const quad_method *self, step_point *point, double s, grid_space *space)
{
    integrand f = self->shape;
    f.step = point->step;
    f.t = point->step / f.b;
    f.s = s;
    expansion *known = &point->nearby;
    expansion fresh;
    if (!quad_expand(&f, point->uncertainty, self->depth, self->kernel, space, &fresh)) {
        return false;
    }
    point->result = s > 0 ? fresh.at_s : fresh.rho;
    if (s == 0 && known->depth == self->depth) {
        known->has_rho = true;
        known->rho = fresh.rho;
    } else {
        *known = fresh;
    }
    return true;
}

static bool evaluate_range(const quad_method *self, step_point *points, size_t count, double s)
{
    grid_space space = {0};
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        done = recall(self, &points[i], s) || integrate(self, &points[i], s, &space);
    }
    grid_space_free(&space);
    return done;
}

static alphacalc_status quad_evaluate(step_method *method, step_point *points, size_t count,
                                      double s)
{
    const size_t batch = POINTS_PER_TASK;
    const quad_method *self = (const quad_method *)method;
    bool done = true;
    if (count < 2 * batch || self->run->threads == 1) {
        done = evaluate_range(self, points, count, s);
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(threads_granted(self->run->threads)) reduction(&& : done)
        for (size_t i = 0; i < count; i += batch) {
            done =
                done && evaluate_range(self, points + i, count - i < batch ? count - i : batch, s);
        }
    }
    return done ? ALPHACALC_OK : context_no_memory(self->run->caller);
}

static bool quad_refine(step_method *method, double factor)
{
    quad_method *self = (quad_method *)method;
    if (self->depth >= MOST_DEPTH) {
        return false;
    }
    self->depth = smaller(self->depth + log(factor) + 1, MOST_DEPTH);
    return true;
}

step_method *quad_method_new(const setting *run)
{
    quad_method *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    double depth = log(4 * ERROR_FACTOR * sqrt(smaller(run->d, MOST_PLANNED_D)) / run->tol);
    *self = (quad_method){{quad_evaluate, quad_refine, false},
                          run,
                          integrand_of(run->d, run->b, 0, 0),
                          best_kernel(),
                          clamp(depth, LEAST_DEPTH, MOST_DEPTH)};
    return &self->base;
}
