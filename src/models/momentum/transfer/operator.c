#include "models/momentum/transfer/operator.h"

#include "models/isotropic/step/kernel.h"
#include "models/momentum/model.h"

#include <stdlib.h>

/* A polynomial that would reach past this |z| / |y| covers every state instead. */
#define WIDEST_PATCH 0.45

/* The least |z| / |y| that it covers, well above the rounding of a frame. */
#define NARROWEST_PATCH 1e-12

/* At a large d a step is all but linear, and a kink at the end of the patch would spoil every
 * digit. So the polynomial is extrapolated: up to this tilt, short of the states that one step can
 * cancel. */
#define SMOOTH_TILT 0.35

/* A kick is typical; at some states it is this many times larger. */
#define KICK_MARGIN 2.0

static step_kernel *widest_kernel(void)
{
#ifdef __x86_64__
    grid_kernel *plain_sgd = best_kernel();
    if (plain_sgd != sum_grid_plain) {
        return plain_sgd == sum_grid_avx512 ? mean_step_avx512 : mean_step_avx2;
    }
#endif
    return mean_step_plain;
}

polynomial transfer_u(const transfer *self, size_t phase)
{
    const size_t *orders = self->size.orders;
    double ratio = (double)orders[AXIS_REACH] * larger(self->frames[phase].lean, NARROWEST_PATCH);
    bool whole = larger(ratio, 2 * self->frames[phase].lean) > WIDEST_PATCH;
    double reach = whole ? 1 : 1 / (1 + 1 / square(ratio));
    return (polynomial){orders[AXIS_TILT], orders[AXIS_COSINE], reach,
                        clamp(2 * SMOOTH_TILT / reach - 1, 1, self->furthest_edge),
                        self->terms + phase * self->nodes.size};
}

bool transfer_has_patch(const transfer *self)
{
    size_t phase = 0;
    while (phase < self->graph.phases && transfer_u(self, phase).reach == 1) {
        phase++;
    }
    return phase < self->graph.phases;
}

/* Two vectors in a plane. */
typedef struct {
    long double at[2][2];
} state;

static state product(const long double map[2][2], const state *in)
{
    state out;
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            out.at[i][j] = map[i][0] * in->at[0][j] + map[i][1] * in->at[1][j];
        }
    }
    return out;
}

static long double squared_length(const long double vector[2])
{
    return vector[0] * vector[0] + vector[1] * vector[1];
}

/* The (x, v) of norm 1 at a place, with x along the first axis. */
static state state_at(const frame *axes, double reach, place where)
{
    long double tilt = reach * (1 + where.at[MESH_TILT]) / 2;
    long double cosine = where.at[MESH_COSINE];
    long double z = sqrtl(tilt);
    state in_frame = {{{sqrtl(1 - tilt), 0}, {z * cosine, z * sqrtl((1 - cosine) * (1 + cosine))}}};
    state plain = product(axes->from, &in_frame);
    const long double *x = plain.at[0];
    const long double *v = plain.at[1];
    long double length = sqrtl(squared_length(x));
    if (length == 0) {
        return plain;
    }
    return (state){{{length, 0},
                    {(x[0] * v[0] + x[1] * v[1]) / length, (x[0] * v[1] - x[1] * v[0]) / length}}};
}

/* log norm + u at a state. */
static double potential(const transfer *self, size_t phase, const state *plain)
{
    const frame *axes = &self->frames[phase];
    state in_frame = product(axes->to, plain);
    const long double *y = in_frame.at[0];
    const long double *z = in_frame.at[1];
    long double yy = squared_length(y);
    long double zz = squared_length(z);
    long double lengths = fmaxl(sqrtl(yy * zz), LDBL_MIN);
    polynomial u = transfer_u(self, phase);
    place where = {{smaller(2 * (double)(zz / (yy + zz)) / u.reach - 1, u.edge),
                    (double)((y[0] * z[0] + y[1] * z[1]) / lengths)}};
    return log1p((double)(yy + zz - 1)) / 2 + polynomial_at(&u, where);
}

static void carry_over(transfer *self, const transfer *old)
{
    for (size_t phase = 0; phase < self->graph.phases; phase++) {
        double *values = self->terms + phase * self->nodes.size;
        double reach = transfer_u(self, phase).reach;
        for (size_t i = 0; i < self->nodes.size; i++) {
            state plain =
                state_at(&self->frames[phase], reach, mesh_place(&self->nodes, i, MESH_AXES));
            values[i] = potential(old, phase, &plain);
        }
        mesh_fit(&self->nodes, reach, values);
    }
}

static bool resolve_moves(transfer *self, size_t order)
{
    if (self->by_move && (!self->graph.is_rule || order == self->size.orders[AXIS_STEPSIZE])) {
        return true;
    }
    move_graph_free(&self->graph);
    free(self->by_move);
    self->by_move = NULL;
    if (move_graph_build(&self->graph, self->run, order)) {
        /* With room for a finer rule. */
        self->by_move = malloc((self->graph.most_moves + MOST_ORDER) * sizeof(step_means));
    }
    return self->by_move != NULL;
}

static bool resolve_frames(transfer *self, const transfer *old)
{
    const resolution *size = &self->size;
    if (old->frames && size->s == old->size.s && size->roundness == old->size.roundness) {
        return true;
    }
    self->frames = malloc(self->graph.phases * sizeof(frame));
    return self->frames && frames_build(self->frames, self->run, &self->graph, size->s,
                                        size->roundness, &self->summary);
}

bool transfer_resolve(transfer *self, const resolution *size)
{
    if (!resolve_moves(self, size->orders[AXIS_STEPSIZE])) {
        return false;
    }
    transfer old = {.size = self->size,
                    .furthest_edge = self->furthest_edge,
                    .frames = self->frames,
                    .nodes = self->nodes,
                    .terms = self->terms};
    self->size = *size;
    self->kernel = widest_kernel();
    self->furthest_edge = cosh(size->extrapolation / (double)size->orders[AXIS_TILT]);
    bool meshed = mesh_init(&self->nodes, size->orders[AXIS_TILT], size->orders[AXIS_COSINE],
                            self->run->d == 1);
    self->terms = calloc(self->graph.phases * self->nodes.size, sizeof(double));
    bool done = meshed && self->terms && resolve_frames(self, &old);
    /* New frames are a better start than the old u, which may not cover their states. */
    if (done && old.frames == self->frames) {
        carry_over(self, &old);
    }
    if (old.frames != self->frames) {
        free(old.frames);
    }
    free(old.terms);
    mesh_free(&old.nodes);
    return done;
}

void transfer_free(transfer *self)
{
    move_graph_free(&self->graph);
    mesh_free(&self->nodes);
    noise_rule_free(&self->noise);
    free(self->frames);
    free(self->terms);
    free(self->scratch);
    free(self->by_move);
}

noise_design transfer_noise(const transfer *self, const resolution *size, double s)
{
    return (noise_design){self->run->d,
                          self->run->b,
                          {size->orders[AXIS_X], size->orders[AXIS_N], size->orders[AXIS_Y]},
                          size->depth,
                          s,
                          KICK_MARGIN * self->summary.kick,
                          size->focused};
}

static step_job job_of(const transfer *self, const move *step, const state *plain, double start)
{
    const linear_step map = linear_step_of(step, self->run->sgd.nesterov);
    const frame *axes = &self->frames[step->to];
    state mean = product(map.mean, plain);
    mean = product(axes->to, &mean);
    step_job job = {.excess = (double)(squared_length(mean.at[0]) - 1 + squared_length(mean.at[1])),
                    .start = start,
                    .u = transfer_u(self, step->to)};
    for (int i = 0; i < 2; i++) {
        job.y[i] = (double)mean.at[0][i];
        job.z[i] = (double)mean.at[1][i];
        job.push[i] = (double)((axes->to[i][0] * map.kick[0] + axes->to[i][1] * map.kick[1]) *
                               plain->at[0][0] * noise_scale(self->run));
    }
    return job;
}

static bool reserve_scratch(transfer *self, const noise_rule *noise)
{
    size_t size = step_scratch(noise->nodes.count, self->size.orders[AXIS_TILT],
                               self->size.orders[AXIS_COSINE]);
    if (size > self->scratch_size) {
        free(self->scratch);
        self->scratch = aligned_alloc(VECTOR_BYTES, 2 * size * sizeof(double));
        self->scratch_size = self->scratch ? 2 * size : 0;
    }
    return self->scratch != NULL;
}

/* log (sum of p e^(s value)) / s */
static double mix_values(const move *moves, const step_means *parts, size_t count, double s)
{
    double top = -INFINITY;
    double widest = 0;
    for (size_t k = 0; k < count; k++) {
        top = larger(top, s * parts[k].value + log(moves[k].probability));
        widest = larger(widest, s * fabs(parts[k].value));
    }
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        double p = moves[k].probability;
        double exponent = s * parts[k].value;
        sum += s == 0       ? p * parts[k].value
               : widest < 1 ? p * expm1(exponent)
                            : exp(exponent + log(p) - top);
    }
    return s == 0 ? sum : (widest < 1 ? log1p(sum) : top + log(sum)) / s;
}

static step_means mix(const transfer *self, const move *moves, size_t count, double s,
                      double *weights)
{
    const step_means *parts = self->by_move;
    step_means mixed = {.value = mix_values(moves, parts, count, s)};
    for (size_t k = 0; k < count; k++) {
        double share = exp(s * (parts[k].value - mixed.value) + log(moves[k].probability));
        mixed.gain += share * parts[k].gain;
        mixed.square += share * parts[k].square;
        mixed.size += share * parts[k].size;
        mixed.leak += share * parts[k].leak;
        mixed.leak_tilt += share * parts[k].leak_tilt;
        mixed.rounding += share * parts[k].rounding;
        for (size_t i = 0; weights && i < self->nodes.size; i++) {
            weights[k * self->nodes.size + i] *= share;
        }
    }
    return mixed;
}

step_means transfer_residual(transfer *self, quadrature rule, double s, size_t phase, place where,
                             double *weights)
{
    const move *moves = rule.graph->moves + rule.graph->first[phase];
    size_t count = rule.graph->first[phase + 1] - rule.graph->first[phase];
    polynomial u = transfer_u(self, phase);
    state plain = state_at(&self->frames[phase], u.reach, where);
    double start = polynomial_at(&u, where);
    for (size_t k = 0; k < count; k++) {
        step_job job = job_of(self, &moves[k], &plain, start);
        if (!noise_rule_focus(rule.noise, &job) || !reserve_scratch(self, rule.noise)) {
            self->out_of_memory = true;
            return (step_means){0};
        }
        double *own = weights ? weights + k * self->nodes.size : NULL;
        self->kernel(&job, &rule.noise->nodes, s, self->scratch, &self->by_move[k], own);
        if (own) {
            mesh_weigh(&self->nodes, job.u.reach, own);
        }
    }
    return count == 1 ? self->by_move[0] : mix(self, moves, count, s, weights);
}
