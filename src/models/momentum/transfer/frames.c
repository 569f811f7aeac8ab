#include "models/momentum/transfer/frames.h"

#include "models/momentum/model.h"

#include <stdlib.h>
#include <string.h>

/* 2^SQUARINGS steps forget any start. */
enum { SQUARINGS = 56 };

/* A chain's frames are relaxed for this many times the momentum's memory 1 / (1 - beta), or for so
 * many moves in all. They need only be near: the collocation makes up the rest. */
#define CHAIN_MEMORIES 8.0
#define MOST_CHAIN_MOVES 2e6
enum { LEAN_ROUNDS = 3 };

/* A step without momentum forgets v. The norm still gives it this weight, in units of the step. */
#define LEAST_WEIGHT 1e-12L
#define LEAST_ROUNDNESS 1e-8

/* A Gram matrix as (x.x, x.v, v.v), or a quadratic form as its three coefficients. */
typedef struct {
    long double at[3];
} triple;

/* A linear map of Gram matrices. */
typedef struct {
    long double at[3][3];
} gram_map;

typedef struct {
    const move_graph *graph;
    bool nesterov;
    long double noise; /* E |h|^2 / |x|^2 */
    triple *forms, *grams;
} second_moment;

static gram_map map_of(const second_moment *self, const move *step)
{
    linear_step m = linear_step_of(step, self->nesterov);
    static const int pairs[3][2] = {{0, 0}, {0, 1}, {1, 1}};
    gram_map map;
    for (int k = 0; k < 3; k++) {
        const long double *p = m.mean[pairs[k][0]];
        const long double *q = m.mean[pairs[k][1]];
        map.at[k][0] = p[0] * q[0] + self->noise * m.kick[pairs[k][0]] * m.kick[pairs[k][1]];
        map.at[k][1] = p[0] * q[1] + p[1] * q[0];
        map.at[k][2] = p[1] * q[1];
    }
    return map;
}

static void add_map(gram_map *sum, long double weight, gram_map map)
{
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            sum->at[i][j] += weight * map.at[i][j];
        }
    }
}

static gram_map map_of_phase(const second_moment *self, size_t phase)
{
    gram_map sum = {0};
    for (size_t k = self->graph->first[phase]; k < self->graph->first[phase + 1]; k++) {
        const move *step = &self->graph->moves[k];
        add_map(&sum, step->probability, map_of(self, step));
    }
    return sum;
}

/* Up to a factor. */
static gram_map compose(const gram_map *after, const gram_map *before)
{
    gram_map product = {0};
    long double size = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            for (int k = 0; k < 3; k++) {
                product.at[i][j] += after->at[i][k] * before->at[k][j];
            }
            size += fabsl(product.at[i][j]);
        }
    }
    gram_map scaled = {0};
    add_map(&scaled, 1 / size, product);
    return scaled;
}

/* Adds `weight` times the image of a Gram matrix, or the preimage of a form. */
static void add_image(triple *sum, long double weight, const gram_map *map, triple in, bool is_form)
{
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            sum->at[i] += weight * (is_form ? map->at[j][i] : map->at[i][j]) * in.at[j];
        }
    }
}

static triple normalized(triple in)
{
    return (triple){{1, in.at[1] / in.at[0], in.at[2] / in.at[0]}};
}

static triple image(const gram_map *map, triple in, bool is_form)
{
    triple out = {0};
    add_image(&out, 1, map, in, is_form);
    return normalized(out);
}

static long double pair(triple form, triple gram)
{
    return form.at[0] * gram.at[0] + form.at[1] * gram.at[1] + form.at[2] * gram.at[2];
}

static void find_eigenvectors(gram_map map, triple *form, triple *gram)
{
    for (int i = 0; i < SQUARINGS; i++) {
        map = compose(&map, &map);
    }
    *form = image(&map, (triple){{1, 0, 0}}, true);
    *gram = image(&map, (triple){{1, 0, 0}}, false);
}

static void solve_cycle(second_moment *self)
{
    size_t phases = self->graph->phases;
    gram_map whole = map_of_phase(self, 0);
    for (size_t phase = 1; phase < phases; phase++) {
        gram_map map = map_of_phase(self, phase);
        whole = compose(&map, &whole);
    }
    find_eigenvectors(whole, self->forms, self->grams);
    for (size_t phase = 1; phase < phases; phase++) {
        gram_map map = map_of_phase(self, phase - 1);
        self->grams[phase] = image(&map, self->grams[phase - 1], false);
        size_t back = phases - phase;
        map = map_of_phase(self, back);
        self->forms[back] = image(&map, self->forms[(back + 1) % phases], true);
    }
}

/* Moves each form and Gram matrix halfway to its image. `next` is scratch for both. */
static void relax_chain(second_moment *self, const gram_map *maps, const double *shares,
                        triple *next)
{
    const move_graph *graph = self->graph;
    size_t phases = graph->phases;
    memset(next, 0, 2 * phases * sizeof *next);
    for (size_t from = 0; from < phases; from++) {
        for (size_t k = graph->first[from]; k < graph->first[from + 1]; k++) {
            const move *step = &graph->moves[k];
            long double flow = (long double)larger(shares[from], DBL_MIN) * step->probability;
            add_image(&next[from], step->probability, &maps[from], self->forms[step->to], true);
            add_image(&next[phases + step->to], flow, &maps[from], self->grams[from], false);
        }
    }
    for (size_t i = 0; i < 2 * phases; i++) {
        triple *old = i < phases ? &self->forms[i] : &self->grams[i - phases];
        triple fresh = normalized(next[i]);
        for (int k = 1; k < 3; k++) {
            old->at[k] = (old->at[k] + fresh.at[k]) / 2;
        }
    }
}

/* It starts from independent draws of the same stepsizes. */
static bool solve_chain(second_moment *self, const setting *run)
{
    size_t phases = self->graph->phases;
    gram_map *maps = malloc(phases * sizeof *maps);
    triple *next = malloc(2 * phases * sizeof *next);
    bool reserved = maps && next;
    if (reserved) {
        gram_map mean = {0};
        for (size_t phase = 0; phase < phases; phase++) {
            maps[phase] = map_of_phase(self, phase);
            add_map(&mean, run->plan.weights[phase], maps[phase]);
        }
        find_eigenvectors(mean, self->forms, self->grams);
        for (size_t phase = 1; phase < phases; phase++) {
            self->forms[phase] = self->forms[0];
            self->grams[phase] = self->grams[0];
        }
        size_t rounds = (size_t)smaller(CHAIN_MEMORIES / (1 - run->sgd.beta) + CHAIN_MEMORIES,
                                        MOST_CHAIN_MOVES / (double)self->graph->first[phases]);
        for (size_t i = 0; i < rounds; i++) {
            relax_chain(self, maps, run->plan.weights, next);
        }
    }
    free(maps);
    free(next);
    return reserved;
}

/* Cholesky's factor of the form, turned to the principal axes of the Gram matrix. */
static frame frame_of(triple *form, triple gram, long double least_weight, long double roundness)
{
    long double shear = form->at[1] / 2;
    long double weight = sqrtl(fmaxl(form->at[2] - shear * shear, 0));
    weight = fmaxl(weight, fmaxl(roundness * fabsl(shear), least_weight));
    form->at[2] = shear * shear + weight * weight;
    long double yy = gram.at[0] + shear * (2 * gram.at[1] + shear * gram.at[2]);
    long double yz = weight * (gram.at[1] + shear * gram.at[2]);
    long double zz = weight * weight * gram.at[2];
    long double angle = atan2l(2 * yz, yy - zz) / 2;
    long double c = cosl(angle);
    long double s = sinl(angle);
    long double most = (yy + zz) / 2 + hypotl((yy - zz) / 2, yz);
    frame made = {.to = {{c, c * shear + s * weight}, {-s, c * weight - s * shear}},
                  .lean = (double)(sqrtl(fmaxl(yy * zz - yz * yz, 0)) / most)};
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            made.from[i][j] = (i == j ? 1 : -1) * made.to[1 - j][1 - i] / weight;
        }
    }
    return made;
}

/* A kick that is larger than the state leaves it along the kick itself. None that matters is much
 * larger than 1 / `largest_step`. */
static void lean_to_kicks(frame *frames, const move_graph *graph, bool nesterov,
                          double largest_step)
{
    for (size_t k = 0; k < graph->first[graph->phases]; k++) {
        frame *axes = &frames[graph->moves[k].to];
        long double push = linear_step_of(&graph->moves[k], nesterov).kick[0];
        long double y = fmaxl(fabsl(axes->to[0][0] * push + axes->to[0][1]), largest_step / 4);
        long double z = fabsl(axes->to[1][0] * push + axes->to[1][1]);
        axes->lean = larger(axes->lean, z < y ? (double)(z / y) : 1);
    }
}

/* The lean that one move makes of a frame's own. */
static double lean_after(const second_moment *self, const frame *before, const frame *after,
                         const move *step)
{
    linear_step map = linear_step_of(step, self->nesterov);
    long double squares[2];
    for (int i = 0; i < 2; i++) {
        const long double *to = after->to[i];
        long double of_x = to[0] * map.mean[0][0] + to[1] * map.mean[1][0];
        long double of_v = to[0] * map.mean[0][1] + to[1] * map.mean[1][1];
        long double of_y = of_x * before->from[0][0] + of_v * before->from[1][0];
        long double of_z = (of_x * before->from[0][1] + of_v * before->from[1][1]) * before->lean;
        long double kick = (to[0] * map.kick[0] + to[1] * map.kick[1]) * before->from[0][0];
        squares[i] = of_y * of_y + of_z * of_z + self->noise * kick * kick;
    }
    return squares[1] < squares[0] ? (double)sqrtl(squares[1] / squares[0]) : 1;
}

/* Where the stepsizes are random, a rare run of them can lean much further than the usual ones. */
static void pass_leans_on(frame *frames, const second_moment *self)
{
    const move_graph *graph = self->graph;
    for (size_t turn = 0; turn < LEAN_ROUNDS * graph->phases; turn++) {
        size_t from = turn % graph->phases;
        frame before = frames[from];
        for (size_t k = graph->first[from]; k < graph->first[from + 1]; k++) {
            frame *next = &frames[graph->moves[k].to];
            next->lean = larger(next->lean, lean_after(self, &before, next, &graph->moves[k]));
        }
    }
}

static frame_summary summarize(const second_moment *self, const setting *run)
{
    const move_graph *graph = self->graph;
    frame_summary summary = {0};
    for (size_t from = 0; from < graph->phases; from++) {
        double share = graph->is_chain ? run->plan.weights[from] / run->plan.total_weight
                                       : 1 / (double)graph->phases;
        for (size_t k = graph->first[from]; k < graph->first[from + 1]; k++) {
            const move *step = &graph->moves[k];
            gram_map map = map_of(self, step);
            triple after = {0};
            add_image(&after, 1, &map, self->grams[from], false);
            long double size = pair(self->forms[step->to], after);
            long double push = linear_step_of(step, self->nesterov).kick[0];
            long double hit = pair(self->forms[step->to], (triple){{push * push, push, 1}});
            double kick = noise_scale(run) * (double)sqrtl(fabsl(hit / size));
            summary.kick = larger(summary.kick, kick);
            summary.typical_kick += share * step->probability * kick;
        }
    }
    return summary;
}

bool frames_build(frame *frames, const setting *run, const move_graph *graph, double s,
                  double roundness, frame_summary *summary)
{
    /* For small steps, the moment of order s feels the noise along x, of variance 2b, s - 1 times
     * as much as the second moment does. */
    long double unit = (long double)square(noise_scale(run)) * run->b;
    second_moment self = {graph, run->sgd.nesterov, unit * (run->d - 1 + 2 * larger(s - 1, 1)),
                          .forms = malloc(2 * graph->phases * sizeof(triple))};
    bool solved = self.forms != NULL;
    self.grams = solved ? self.forms + graph->phases : NULL;
    if (solved && graph->is_chain) {
        solved = solve_chain(&self, run);
    } else if (solved) {
        solve_cycle(&self);
    }
    double largest_step = run->plan.highest * mean_curvature(run);
    long double least_weight = LEAST_WEIGHT * largest_step;
    for (size_t phase = 0; solved && phase < graph->phases; phase++) {
        frames[phase] = frame_of(&self.forms[phase], self.grams[phase], least_weight,
                                 larger(roundness, LEAST_ROUNDNESS));
    }
    if (solved && roundness > 0) {
        lean_to_kicks(frames, graph, self.nesterov, largest_step);
    }
    if (solved && graph->most_moves > 1) {
        pass_leans_on(frames, &self);
    }
    self.noise = unit * (run->d + 1);
    if (solved) {
        *summary = summarize(&self, run);
    }
    free(self.forms);
    return solved;
}
