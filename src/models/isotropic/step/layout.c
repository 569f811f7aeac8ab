#include "models/isotropic/step/layout.h"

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

/* How far above the level of neglect a log mass is. Far from the bulk a sum of e^(sL) - 1 must be
 * accurate relative to s L rather than 1. */
static double margin_of(const layout *plan, double relative_log_mass)
{
    double scale = plan->minus_one ? smaller(plan->typical_log_norm, 1) : 1;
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
static double flat_below(const integrand *f, const mode *first)
{
    double v = f->t * (f->k + 4);
    return MAP_ONSET_X * smaller(smaller(first->top.u, f->step) / f->b, 1 / (1 + v));
}

static void add_whole_piece(layout *plan, const mode *peak, double flat_u, double least_frequency)
{
    double strength = flat_u / peak->top.u;
    double order = peak->x_order;
    /* The mesh is decided where X has grown by about the depth, so where the map has faded. */
    double stretch = 1 + strength * order / (order + plan->depth);
    plan->pieces[plan->piece_count++] = (piece){
        .side = ACROSS_KINK,
        .log_ratio = peak->log_ratio,
        .left = {strength, 1},
        .frequency = larger(
            frequency_for(order + 1 + smaller(plan->tilted.s, 0.5 * order), plan->depth + 1) *
                stretch,
            least_frequency * (1 + flat_u)),
    };
}

/* A tail e^(-rate x) that hides singularities near the real line needs a gentle map. */
static double gentle_scale(double depth, double rate)
{
    return larger(1, depth / (GENTLE_SCALES * rate));
}

static void add_side(layout *plan, piece_side side, const mode *modes, size_t count, double flat_u)
{
    const integrand *f = &plan->tilted;
    double sign = side == BELOW_KINK ? -1 : 1;
    /* The distance from the kink over which the weight changes. */
    double near = 1 / (2 + fabs(f->b - 1 / f->t) / 2 + sqrt(f->b / 2));
    piece part = {.side = side, .log_ratio = log1p(sign * near) - log(f->step)};
    slice origin = slice_at_log_ratio(f, part.log_ratio);
    double log_mass =
        larger(origin.log_mass - plan->log_mass, plan->minus_one ? origin.log_weight : -INFINITY);
    bool kink_counts = margin_of(plan, log_mass) > -LAPLACE_SLACK;
    part.last_gap = kink_counts ? near : INFINITY;
    double order = f->b;
    bool has_mode = false;
    for (size_t i = 0; i < count; i++) {
        has_mode |= sign * modes[i].top.gap > 0;
        if (sign * (modes[i].log_ratio - part.log_ratio) > 0) {
            part.log_ratio = modes[i].log_ratio;
            order = modes[i].x_order;
        }
    }
    if (!has_mode && !kink_counts) {
        return;
    }
    origin = slice_at_log_ratio(f, part.log_ratio);
    part.u = origin.u;
    part.gap = origin.gap;
    double distance = fabs(part.gap) / (side == BELOW_KINK ? part.u : 1);
    de_map to_kink = {MAP_ONSET_KINK_ALONE * near / distance, 1};
    if (f->k > 0) {
        to_kink.scale = gentle_scale(plan->depth, 1 + f->k + (plan->minus_one ? 0 : f->s));
        to_kink.strength =
            MAP_ONSET_KINK * pow(smaller(near, sqrt(f->t)) / distance, 1 / to_kink.scale);
    }
    double extra = BEND_ORDER + (side == ABOVE_KINK ? 2 * sqrt(smaller(f->b, MOST_BEND_BATCH)) : 0);
    double slope = side == BELOW_KINK ? part.gap : part.gap / part.u; /* of log u */
    part.left = side == BELOW_KINK ? (de_map){flat_u * fabs(part.gap) / part.u, 1} : to_kink;
    part.right = side == BELOW_KINK ? to_kink : (de_map){0, 1};
    part.frequency = frequency_for(order * square(slope) + extra, plan->depth + 1) *
                     (1 + (part.left.strength + part.right.strength) / 2);
    plan->pieces[plan->piece_count++] = part;
}

/* The modes that matter, and the untilted one if it is covered, by rising X. */
static size_t select_modes(layout *plan, mode modes[3])
{
    const integrand *f = &plan->tilted;
    size_t found = find_modes(f, modes);
    plan->log_mass = found == 2 ? log_add(modes[0].log_mass, modes[1].log_mass) : modes[0].log_mass;
    plan->minus_one =
        f->s * plan->typical_log_norm <= MINUS_ONE_TILT && plan->log_mass <= MINUS_ONE_LOG_H;
    size_t count = 0;
    for (size_t i = 0; i < found; i++) {
        if (margin_of(plan, modes[i].log_mass - plan->log_mass) > -LAPLACE_SLACK) {
            modes[count++] = modes[i];
        }
    }
    if (plan->minus_one && f->s > 0) {
        size_t place = count++;
        for (; place > 0 && modes[place - 1].log_ratio > 0; place--) {
            modes[place] = modes[place - 1];
        }
        modes[place] = (mode){.top = {.u = f->step, .gap = f->step - 1}, .x_order = f->b};
    }
    return count;
}

layout layout_of(const integrand *f, double depth)
{
    layout plan = {.tilted = *f, .depth = depth, .typical_log_norm = typical_log_norm(f)};
    mode modes[3];
    size_t count = select_modes(&plan, modes);
    double flat_u = flat_below(f, &modes[0]);
    double kink_frequency = INFINITY;
    double least_s = plan.minus_one ? 0 : f->s;
    if (f->k > 0) {
        slice kink = slice_at(f, 1, 0, 1 / f->step - 1, -log(f->step));
        double extra = clamp(-FAR_KINK_SHARE * kink.log_weight, 0, MOST_FAR_KINK_MARGIN);
        double margin = margin_of(&plan, kink.log_mass - plan.log_mass) + extra;
        double plain_margin = plan.minus_one ? margin_of(&plan, kink.log_weight) + extra : -1;
        kink_frequency = larger(frequency_for_kink(&plan, f->s, margin),
                                frequency_for_kink(&plan, 0, plain_margin));
        /* Z is singular at Y = -(u - 1)^2 / tu, which nears 0 at the kink, and for a large t. */
        double singular_depth = f->t > 1 ? depth : smaller(larger(margin, plain_margin), depth);
        double scale = gentle_scale(singular_depth, (1 + f->k + least_s) / 2);
        plan.y_map = (de_map){MAP_ONSET_Y * pow(f->k, -1 / scale), scale};
        plan.y_stretch = 1 + MAP_ONSET_Y * pow(f->k + depth, -1 / scale);
    }
    double smooth_frequency = frequency_for(f->b + f->s, depth);
    if (f->k == 0 ||
        (f->k + least_s < depth && kink_frequency > COST_OF_SPLIT * smooth_frequency)) {
        add_side(&plan, BELOW_KINK, modes, count, flat_u);
        add_side(&plan, ABOVE_KINK, modes, count, flat_u);
    } else {
        for (size_t i = 0; i < count; i++) {
            add_whole_piece(&plan, &modes[i], flat_u, kink_frequency);
        }
    }
    return plan;
}
