#include "models/isotropic/digits/intervals.h"

#include "models/isotropic/digits/tricomi.h"

#include <stdlib.h>

/* Modes can be far narrower than this, but the slopes that lead up to them are not. */
#define SCAN_STRIDE 0.0625

/* How far beyond the last mode its tail starts to be compressed. */
#define KNEE_DISTANCE 2.0

/* A climb ends at this second difference in nats, a third of a width from the top; or at this
 * stride, which is far below the width of any mode within the limits. */
#define FLAT_TOP 0.125
#define LEAST_STRIDE 1e-11

typedef struct {
    bool past_kink;
    double w, width;
    long double height;
} local_mode;

typedef struct {
    size_t count;
    local_mode at[MOST_MODES];
} mode_list;

long double log_integrand_at(const log_integrand *params, double w)
{
    long double e = expl(w);
    long double u = params->past_kink ? 1 + e : e / (1 + e);
    long double gap = params->past_kink ? e : 1 / (1 + e);
    long double ratio = u / (2 * params->t * params->beta);
    long double log_density =
        params->beta * (logl(ratio) - (ratio - 1)) +
        logl(sqrtl(params->beta / (2 * M_PI)) * (params->past_kink ? gap / u : gap));
    if (params->a == 0) {
        return log_density;
    }
    long double scale = 2 * params->t * u;
    return log_density + params->a * logl(scale) +
           tricomi_rough_log(params->a, params->kappa, gap * gap / scale);
}

static long double height_at(const void *params, double w)
{
    return log_integrand_at(params, w);
}

/* From a point that is higher than those `stride` away on either side. */
static local_mode climb(const log_integrand *params, double w, double stride)
{
    long double height = log_integrand_at(params, w);
    for (;;) {
        long double left = log_integrand_at(params, w - stride);
        long double right = log_integrand_at(params, w + stride);
        if (left > height || right > height) {
            w += left > right ? -stride : stride;
            height = fmaxl(left, right);
        } else if (2 * height - left - right < FLAT_TOP || stride < LEAST_STRIDE) {
            break;
        }
        stride /= 2;
    }
    surrogate shape = {height_at, params};
    double below = w - surrogate_reach(shape, w, -stride, height - 2);
    double above = surrogate_reach(shape, w, stride, height - 2) - w;
    return (local_mode){params->past_kink, w, fmin(below, above) / 2, height};
}

static long double log_mass(const local_mode *mode)
{
    return mode->height + log(mode->width);
}

/* There are at most four modes, but rounding makes false ones where the integrand is negligible. */
static void keep_heaviest(mode_list *found, local_mode mode)
{
    if (found->count < MOST_MODES) {
        found->at[found->count++] = mode;
        return;
    }
    local_mode *lightest = found->at;
    for (size_t i = 1; i < MOST_MODES; i++) {
        lightest = log_mass(&found->at[i]) < log_mass(lightest) ? &found->at[i] : lightest;
    }
    if (log_mass(&mode) > log_mass(lightest)) {
        *lightest = mode;
    }
}

static void scan(const log_integrand *params, mode_list *found)
{
    /* No mode is closer to u = 0 or u = 1, or further out, than the steepest slope allows. */
    double reach = 4 + (double)logl((1 + params->beta + params->a) * (params->t + 1 / params->t));
    long last = lround(reach / SCAN_STRIDE);
    long double before = INFINITY;
    long double here = INFINITY;
    for (long i = -last; i <= last; i++) {
        long double after = log_integrand_at(params, (double)(i + 1) * SCAN_STRIDE);
        if (here > before && here >= after) {
            keep_heaviest(found, climb(params, (double)i * SCAN_STRIDE, SCAN_STRIDE / 2));
        }
        before = here;
        here = after;
    }
}

static int by_position(const void *x, const void *y)
{
    const local_mode *first = x;
    const local_mode *second = y;
    if (first->past_kink != second->past_kink) {
        return first->past_kink ? 1 : -1;
    }
    return (first->w > second->w) - (first->w < second->w);
}

/* The tails towards u = 0 and u = 1 become plain exponentials only beyond w = 0. */
static span span_around(const log_integrand *params, const local_mode *mode, long double level)
{
    surrogate shape = {height_at, params};
    span nodes = {
        .from = surrogate_reach(shape, mode->w, -mode->width, level),
        .to = surrogate_reach(shape, mode->w, mode->width, level),
        .left_knee = fmin(mode->w, 0) - KNEE_DISTANCE,
        .right_knee = fmax(mode->w, 0) + KNEE_DISTANCE,
        .mesh = mesh_for_mode(mode->width, (double)(mode->height - level) + 1),
    };
    if (nodes.from > nodes.left_knee - 1) {
        nodes.left_knee = -INFINITY;
    }
    if (nodes.to < nodes.right_knee + 1 || params->past_kink) {
        nodes.right_knee = INFINITY;
    }
    return nodes;
}

/* Adds a span that lies no further left than those before it. */
static void add_interval(interval_set *map, bool past_kink, span nodes)
{
    while (map->count > 0 && map->at[map->count - 1].past_kink == past_kink &&
           map->at[map->count - 1].nodes.to > nodes.from) {
        const span *joined = &map->at[--map->count].nodes;
        nodes.from = fmin(nodes.from, joined->from);
        nodes.to = fmax(nodes.to, joined->to);
        nodes.left_knee = joined->left_knee;
        nodes.mesh = fmin(nodes.mesh, joined->mesh);
    }
    map->at[map->count].past_kink = past_kink;
    map->at[map->count++].nodes = nodes;
}

interval_set find_intervals(log_integrand params, double depth)
{
    mode_list found = {0};
    params.past_kink = false;
    scan(&params, &found);
    params.past_kink = true;
    scan(&params, &found);
    qsort(found.at, found.count, sizeof found.at[0], by_position);

    interval_set map = {.log_mass = -INFINITY};
    for (size_t i = 0; i < found.count; i++) {
        map.log_mass = fmaxl(map.log_mass, log_mass(&found.at[i]));
    }
    long double level = map.log_mass - depth;
    for (const local_mode *mode = found.at; mode < found.at + found.count; mode++) {
        if (mode->height > level) {
            params.past_kink = mode->past_kink;
            add_interval(&map, mode->past_kink, span_around(&params, mode, level));
        }
    }
    return map;
}
