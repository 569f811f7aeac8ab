#include "models/isotropic/step/layout.h"

/* Splitting at the kink costs about as much as a mesh that is this much finer. */
#define COST_OF_SPLIT 2.2

/* |log E Z| / 2 plus the spread of L, to first order. */
static double typical_log_norm(const integrand *f)
{
    double step = f->step;
    double v = f->t * f->k;
    double excess = step * (step + v - 2 + 2 * f->t);
    double mean = square(step - 1) + step * (v + 2 * f->t);
    double variance = square(step * (2 * step + v - 2) / mean) * 2 / f->b +
                      square(step * f->t / mean) * (2 * f->k + 8);
    return fabs(fabs(excess) < 0.5 ? log1p(excess) : log(mean)) / 2 +
           smaller(sqrt(variance) / 2, 1);
}

/* How far above the level of neglect a log mass is. Far from the bulk an anchored sum must be
 * accurate relative to s L rather than 1. */
static double margin_of(const layout *plan, double relative_log_mass)
{
    double scale = plan->anchored ? smaller(plan->typical_log_norm, 1) : 1;
    return plan->depth + relative_log_mass - log(scale);
}

/* Averaged over Y, the integrand keeps a singular part |u - 1|^p at the kink, with p = k + s. Its
 * Fourier transform is the slice's mass times 2 Gamma((p + 1) / 2) (2 / t)^(p/2) / frequency^(p+1).
 * For a large p that is reached only far out, and a smaller p with the same mean tY bounds it. */
static double frequency_for_kink(const layout *plan, double s, double margin)
{
    if (margin < 0) {
        return 0;
    }
    double p = plan->tilted.k + s;
    double capped = smaller(p, plan->depth);
    double t = plan->tilted.t * p / capped;
    double log_size = log(2 + sqrt(smaller(s, capped))) + log_gamma((capped + 1) / 2);
    double frequency = exp((margin + log_size + capped / 2 * log(2 / t)) / (capped + 1));
    /* That transform comes from a height p / frequency off the real line, where the weight is
     * larger. */
    double gain = smaller(square(capped / frequency) / plan->tilted.t, p) / 4;
    return frequency * exp(smaller(gain, capped) / (capped + 1));
}

/* Below this u, neither the weight nor Z has any structure left. */
static double flat_below(const integrand *f, const hump *first)
{
    double v = f->t * (f->k + 4);
    return 0.6 * smaller(smaller(first->top.u, f->step) / f->b, 1 / (1 + v));
}

static void add_whole_piece(layout *plan, const hump *seed, double flat_u, double least_frequency)
{
    double strength = flat_u / seed->top.u;
    double order = seed->x_order;
    /* The mesh is decided where X has grown by about the depth, so where the squeeze has faded. */
    double stretch = 1 + strength * order / (order + plan->depth);
    plan->pieces[plan->piece_count++] = (piece){
        .side = ACROSS_KINK,
        .log_ratio = seed->log_ratio,
        .left = {strength, 1},
        .frequency = larger(
            frequency_for(order + 1 + smaller(plan->tilted.s, 0.5 * order), plan->depth + 1) *
                stretch,
            least_frequency * (1 + flat_u)),
    };
}

/* A tail e^(-rate x) that hides singularities near the real line can only be squeezed gently. */
static double gentle_scale(double depth, double rate)
{
    return larger(1, depth / (9 * rate));
}

static void add_side(layout *plan, piece_side side, const hump *seeds, size_t count, double flat_u)
{
    const integrand *f = &plan->tilted;
    double sign = side == BELOW_KINK ? -1 : 1;
    /* The distance from the kink over which the weight changes. */
    double near = 1 / (2 + fabs(f->b - 1 / f->t) / 2 + sqrt(f->b / 2));
    piece part = {.side = side, .log_ratio = log1p(sign * near) - log(f->step)};
    slice origin = slice_at_log_ratio(f, part.log_ratio);
    double log_mass =
        larger(origin.log_mass - plan->log_mass, plan->anchored ? origin.log_weight : -INFINITY);
    bool kink_counts = margin_of(plan, log_mass) > -4;
    part.last_gap = kink_counts ? near : INFINITY;
    double order = f->b;
    bool has_seed = false;
    for (size_t i = 0; i < count; i++) {
        has_seed |= sign * seeds[i].top.gap > 0;
        if (sign * (seeds[i].log_ratio - part.log_ratio) > 0) {
            part.log_ratio = seeds[i].log_ratio;
            order = seeds[i].x_order;
        }
    }
    if (!has_seed && !kink_counts) {
        return;
    }
    origin = slice_at_log_ratio(f, part.log_ratio);
    part.u = origin.u;
    part.gap = origin.gap;
    double distance = fabs(part.gap) / (side == BELOW_KINK ? part.u : 1);
    squeeze to_kink = {0.5 * near / distance, 1};
    if (f->k > 0) {
        to_kink.scale = gentle_scale(plan->depth, 1 + f->k + (plan->anchored ? 0 : f->s));
        to_kink.strength = 0.4 * pow(smaller(near, sqrt(f->t)) / distance, 1 / to_kink.scale);
    }
    /* Above the kink, a weight that is Gaussian in u falls double-exponentially in the coordinate.
     */
    double extra = 4 + (side == ABOVE_KINK ? 2 * sqrt(smaller(f->b, 64)) : 0);
    double slope = side == BELOW_KINK ? part.gap : part.gap / part.u; /* of log u */
    part.left = side == BELOW_KINK ? (squeeze){flat_u * fabs(part.gap) / part.u, 1} : to_kink;
    part.right = side == BELOW_KINK ? to_kink : (squeeze){0, 1};
    part.frequency = frequency_for(order * square(slope) + extra, plan->depth + 1) *
                     (1 + (part.left.strength + part.right.strength) / 2);
    plan->pieces[plan->piece_count++] = part;
}

/* The humps that matter, and the untilted one if it is covered, by rising X. */
static size_t find_seeds(layout *plan, hump seeds[3])
{
    const integrand *f = &plan->tilted;
    size_t found = find_humps(f, seeds);
    plan->log_mass = found == 2 ? log_add(seeds[0].log_mass, seeds[1].log_mass) : seeds[0].log_mass;
    plan->anchored = f->s * plan->typical_log_norm <= 8 && plan->log_mass <= 30;
    size_t count = 0;
    for (size_t i = 0; i < found; i++) {
        if (margin_of(plan, seeds[i].log_mass - plan->log_mass) > -4) {
            seeds[count++] = seeds[i];
        }
    }
    if (plan->anchored && f->s > 0) {
        size_t place = count++;
        for (; place > 0 && seeds[place - 1].log_ratio > 0; place--) {
            seeds[place] = seeds[place - 1];
        }
        seeds[place] = (hump){.top = {.u = f->step, .gap = f->step - 1}, .x_order = f->b};
    }
    return count;
}

layout layout_of(const integrand *f, double depth)
{
    layout plan = {.tilted = *f, .depth = depth, .typical_log_norm = typical_log_norm(f)};
    hump seeds[3];
    size_t count = find_seeds(&plan, seeds);
    double flat_u = flat_below(f, &seeds[0]);
    double kink_frequency = INFINITY;
    double least_s = plan.anchored ? 0 : f->s;
    if (f->k > 0) {
        slice kink = slice_at(f, 1, 0, 1 / f->step - 1, -log(f->step));
        /* A kink far out in the tail has a large |L|, and a weight that grows fast towards the
         * bulk. */
        double extra = clamp(-kink.log_weight / 4, 0, 4);
        double margin = margin_of(&plan, kink.log_mass - plan.log_mass) + extra;
        double plain_margin = plan.anchored ? margin_of(&plan, kink.log_weight) + extra : -1;
        kink_frequency = larger(frequency_for_kink(&plan, f->s, margin),
                                frequency_for_kink(&plan, 0, plain_margin));
        /* Z is singular at Y = -(u - 1)^2 / tu, which nears 0 at the kink, and for a large t. */
        double singular_depth = f->t > 1 ? depth : smaller(larger(margin, plain_margin), depth);
        plan.y_squeeze_scale = gentle_scale(singular_depth, (1 + f->k + least_s) / 2);
    }
    double smooth_frequency = frequency_for(f->b + f->s, depth);
    if (f->k == 0 ||
        (f->k + least_s < depth && kink_frequency > COST_OF_SPLIT * smooth_frequency)) {
        add_side(&plan, BELOW_KINK, seeds, count, flat_u);
        add_side(&plan, ABOVE_KINK, seeds, count, flat_u);
    } else {
        for (size_t i = 0; i < count; i++) {
            add_whole_piece(&plan, &seeds[i], flat_u, kink_frequency);
        }
    }
    return plan;
}
