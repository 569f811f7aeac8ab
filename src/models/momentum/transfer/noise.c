#include "models/momentum/transfer/noise.h"

#include "core/numeric.h"

#include <complex.h>
#include <stdlib.h>

enum { NODE_FIELDS = 5 };

/* The log weight of padding. */
#define WEIGHTLESS (-1e300)

/* A focused rule of order n is the trapezoid rule with a mesh of FOCUSED_SPAN / n, in a variable
 * whose unit is FOCUSED_UNIT standard deviations away from the kink. With these the errors from the
 * kink and from the density are alike at 1e-7. */
#define FOCUSED_SPAN 10.0
#define FOCUSED_UNIT 1.4

/* One variable's nodes: X - b, N, or Y - (d - 2). */
typedef struct {
    size_t count;
    double nodes[MOST_ORDER], weights[MOST_ORDER], log_weights[MOST_ORDER];
} axis_nodes;

static size_t axes_of(const noise_design *design)
{
    size_t d = (size_t)design->d;
    return d < NOISE_AXES ? d : NOISE_AXES;
}

static bool reserve(noise_nodes *nodes, size_t count)
{
    size_t capacity = (count / NODE_GROUP + 1) * NODE_GROUP;
    if (capacity <= nodes->capacity) {
        return true;
    }
    free(nodes->along);
    double *memory = aligned_alloc(VECTOR_BYTES, NODE_FIELDS * capacity * sizeof(double));
    *nodes = (noise_nodes){0};
    if (memory) {
        *nodes = (noise_nodes){0,
                               capacity,
                               memory,
                               memory + capacity,
                               memory + 2 * capacity,
                               memory + 3 * capacity,
                               memory + 4 * capacity};
    }
    return memory != NULL;
}

/* Scales the weights, which are given as logs, to sum to 1. */
static void normalize(axis_nodes *axis)
{
    double sum = 0;
    for (size_t i = 0; i < axis->count; i++) {
        sum += axis->weights[i] = exp(axis->log_weights[i]);
    }
    double log_sum = log(sum);
    for (size_t i = 0; i < axis->count; i++) {
        axis->weights[i] /= sum;
        axis->log_weights[i] -= log_sum;
    }
}

static void put_node(noise_nodes *nodes, const double parts[3], double weight, double log_weight)
{
    size_t n = nodes->count++;
    nodes->along[n] = parts[0];
    nodes->across[n] = parts[1];
    nodes->rest[n] = parts[2];
    /* A subnormal number would slow the kernel down. */
    nodes->weight[n] = weight > DBL_MIN / DBL_EPSILON / DBL_EPSILON ? weight : 0;
    nodes->log_weight[n] = log_weight;
}

static bool can_matter(const noise_design *design, const double parts[3], double log_weight)
{
    double shortfall = -design->depth - log_weight;
    if (shortfall <= 0 || design->focused) {
        return shortfall <= design->s;
    }
    double usual_rest = sqrt(design->b * larger(design->d - 2, 0));
    double size = sqrt(square(parts[0]) + square(parts[1]) + square(sqrt(parts[2]) - usual_rest));
    return design->s * log1p(design->kick * size) >= shortfall;
}

static bool multiply_out(noise_rule *rule, const axis_nodes axes[NOISE_AXES])
{
    const noise_design *design = &rule->design;
    const axis_nodes *xs = &axes[NOISE_X];
    const axis_nodes *ns = &axes[NOISE_N];
    const axis_nodes *ys = &axes[NOISE_Y];
    noise_nodes *nodes = &rule->nodes;
    if (!reserve(nodes, xs->count * ns->count * ys->count)) {
        return false;
    }
    nodes->count = 0;
    for (size_t i = 0; i < xs->count; i++) {
        double x = larger(design->b + xs->nodes[i], 0);
        for (size_t j = 0; j < ns->count; j++) {
            double parts[3] = {xs->nodes[i], sqrt(x) * ns->nodes[j], 0};
            for (size_t k = 0; k < ys->count; k++) {
                parts[2] = x * larger(design->d - 2 + ys->nodes[k], 0);
                double log_weight = xs->log_weights[i] + ns->log_weights[j] + ys->log_weights[k];
                if (can_matter(design, parts, log_weight)) {
                    put_node(nodes, parts, xs->weights[i] * ns->weights[j] * ys->weights[k],
                             log_weight);
                }
            }
        }
    }
    double usual[3] = {0, 0, design->b * larger(design->d - 2, 0)};
    while (nodes->count % NODE_GROUP != 0) {
        put_node(nodes, usual, 0, WEIGHTLESS);
    }
    return true;
}

static void start_axes(axis_nodes axes[NOISE_AXES])
{
    for (size_t i = 0; i < NOISE_AXES; i++) {
        axes[i].count = 1;
        axes[i].nodes[0] = axes[i].log_weights[0] = 0;
        axes[i].weights[0] = 1;
    }
}

static bool find_line(line_rule *line, const noise_design *design, size_t axis)
{
    size_t order = design->orders[axis];

    return axis == NOISE_N
               ? gauss_normal(line, order)
               : gauss_chi_square(line, order, axis == NOISE_X ? design->b : design->d - 2);
}

bool noise_rule_design(noise_rule *rule, const noise_design *design)
{
    rule->design = *design;
    if (design->focused) {
        return true;
    }
    axis_nodes axes[NOISE_AXES];
    start_axes(axes);
    for (size_t i = 0; i < axes_of(design); i++) {
        line_rule *line = &rule->lines[i];
        if (line->count != design->orders[i] && !find_line(line, design, i)) {
            return false;
        }
        axes[i].count = line->count;
        for (size_t j = 0; j < line->count; j++) {
            axes[i].nodes[j] = line->nodes[j];
            axes[i].log_weights[j] = line->log_weights[j];
        }
        normalize(&axes[i]);
    }
    return multiply_out(rule, axes);
}

/* The root of a chi^2 of order n is FOCUSED_UNIT log(1 + e^place), which is logarithmic near 0. A
 * normal variable, for n = 0, is FOCUSED_UNIT place. */
static double complex place_of(double n, double complex value)
{
    value /= FOCUSED_UNIT;
    return n > 0 && creal(value) < -log(ROUNDOFF) ? clog(cexp(value) - 1 + DBL_EPSILON) : value;
}

/* place = focus + asinh(width sinh t), which is logarithmic near the focus. Below `flat`, where a
 * chi^2 has only its power law left, t is squeezed double-exponentially. */
typedef struct {
    double n, focus, width, flat;
} focused_map;

/* Adds the node at t, and returns its value. */
static double add_focused(axis_nodes *axis, const focused_map *map, double t)
{
    double squeeze = exp(map->flat - t);
    double power = exp(t - squeeze);
    double offset = map->width * (power - 1 / power) / 2;
    double place = map->focus + asinh(offset);
    double stretch = (1 + squeeze) * (power + 1 / power) / hypot(1, offset);
    double value = FOCUSED_UNIT * place;
    double mode = sqrt(larger(map->n - 1, 0));
    if (map->n > 0) {
        double small = exp(-fabs(place));
        value = FOCUSED_UNIT * (larger(place, 0) + log1p(small));
        stretch *= (place > 0 ? 1 : small) / (1 + small);
    }
    double log_density = (square(mode) - square(value)) / 2;
    log_density += map->n > 1 ? (map->n - 1) * log(value / mode) : 0;
    axis->nodes[axis->count] = map->n > 0 ? square(value) - map->n : value;
    axis->log_weights[axis->count++] = log(stretch * map->width) + log_density;
    return value;
}

static void focus_axis(axis_nodes *axis, const noise_design *design, size_t order, double n,
                       double complex kink)
{
    double spread = sqrt(2 * design->depth) + sqrt(design->s) / 2;
    double mode = sqrt(larger(n - 1, 0));
    double least_width = exp(-design->depth / (design->s + design->d + 1));
    if (!(cabs(kink - mode) < spread)) {
        kink = larger(mode, 1) + I * FOCUSED_UNIT;
    }
    double complex place = place_of(n, cabs(kink) < least_width ? I * least_width : kink);
    bool is_wide = fabs(cimag(kink)) >= FOCUSED_UNIT;
    focused_map map = {n, creal(place),
                       is_wide ? 1 : sin(clamp(fabs(cimag(place)), least_width, M_PI_2)),
                       -INFINITY};
    if (n > 0) {
        map.flat = log(map.width) - larger(map.focus, 0) - 2;
    }
    double mesh = FOCUSED_SPAN / (double)order;
    axis->count = 0;
    for (int side = -1; side <= 1; side += 2) {
        bool inside = true;
        for (int i = 0; inside && axis->count < (side < 0 ? MOST_ORDER / 2 : MOST_ORDER); i++) {
            double t = side * (i + 0.5) * mesh;
            double value = add_focused(axis, &map, t);
            inside = side * (value - mode) < spread &&
                     (side > 0 || n == 0 || value > larger(mode, 1) || t > map.flat ||
                      axis->log_weights[axis->count - 1] > -design->depth);
        }
    }
    normalize(axis);
}

bool noise_rule_focus(noise_rule *rule, const step_job *job)
{
    const noise_design *design = &rule->design;
    if (!design->focused) {
        return true;
    }
    /* The squared norm is |push|^2 (|noise - least|^2 + floor^2). */
    const double *push = job->push;
    double size = larger(square(push[0]) + square(push[1]), DBL_MIN / DBL_EPSILON);
    double least[2];
    double floor = 0;
    for (int i = 0; i < 2; i++) {
        least[i] = -(push[0] * job->y[i] + push[1] * job->z[i]) / size;
        floor = hypot(floor, (push[0] * job->z[i] - push[1] * job->y[i]) / size);
    }
    double complex root = csqrt(design->b + least[0] + I * floor);
    double scale = larger(cabs(root), ROUNDOFF);
    double complex kinks[NOISE_AXES] = {root, (least[1] + I * floor) / scale, I * floor / scale};
    double orders[NOISE_AXES] = {design->b, 0, design->d - 2};
    axis_nodes axes[NOISE_AXES];
    start_axes(axes);
    for (size_t i = 0; i < axes_of(design); i++) {
        focus_axis(&axes[i], design, design->orders[i], orders[i], kinks[i]);
    }
    return multiply_out(rule, axes);
}

void noise_rule_free(noise_rule *rule)
{
    free(rule->nodes.along);
}
