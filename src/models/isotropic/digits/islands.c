#include "models/isotropic/digits/islands.h"

#include "models/isotropic/digits/tricomi.h"

#include <stdlib.h>

/* Humps can be far narrower than this, but the slopes that lead up to them are not. */
#define SCAN_STRIDE 0.0625

/* How far beyond the last hump its tail starts to be compressed. */
#define KNEE_DISTANCE 2.0

typedef struct {
    bool past_kink;
    double w, width;
    long double height;
} summit;

typedef struct {
    size_t count;
    summit at[MOST_HUMPS];
} summits;

long double landscape_height(const landscape *land, double w)
{
    long double e = expl(w);
    long double u = land->past_kink ? 1 + e : e / (1 + e);
    long double gap = land->past_kink ? e : 1 / (1 + e);
    long double ratio = u / (2 * land->t * land->beta);
    long double log_density =
        land->beta * (logl(ratio) - (ratio - 1)) +
        logl(sqrtl(land->beta / (2 * M_PI)) * (land->past_kink ? gap / u : gap));
    if (land->a == 0) {
        return log_density;
    }
    long double scale = 2 * land->t * u;
    return log_density + land->a * logl(scale) +
           tricomi_rough_log(land->a, land->kappa, gap * gap / scale);
}

static long double height_at(const void *land, double w)
{
    return landscape_height(land, w);
}

/* From a point that is higher than those `stride` away on either side. */
static summit climb(const landscape *land, double w, double stride)
{
    long double height = landscape_height(land, w);
    for (;;) {
        long double left = landscape_height(land, w - stride);
        long double right = landscape_height(land, w + stride);
        if (left > height || right > height) {
            w += left > right ? -stride : stride;
            height = fmaxl(left, right);
        } else if (2 * height - left - right < 0.125 || stride < 1e-11) {
            break;
        }
        stride /= 2;
    }
    outline shape = {height_at, land};
    double below = w - outline_reach(shape, w, -stride, height - 2);
    double above = outline_reach(shape, w, stride, height - 2) - w;
    return (summit){land->past_kink, w, fmin(below, above) / 2, height};
}

static long double log_mass(const summit *hump)
{
    return hump->height + log(hump->width);
}

/* There are at most four humps, but rounding makes false ones where the integrand is negligible. */
static void keep_heaviest(summits *found, summit hump)
{
    if (found->count < MOST_HUMPS) {
        found->at[found->count++] = hump;
        return;
    }
    summit *lightest = found->at;
    for (size_t i = 1; i < MOST_HUMPS; i++) {
        lightest = log_mass(&found->at[i]) < log_mass(lightest) ? &found->at[i] : lightest;
    }
    if (log_mass(&hump) > log_mass(lightest)) {
        *lightest = hump;
    }
}

static void scan(const landscape *land, summits *found)
{
    /* No hump is closer to u = 0 or u = 1, or further out, than the steepest slope allows. */
    double reach = 4 + (double)logl((1 + land->beta + land->a) * (land->t + 1 / land->t));
    long last = lround(reach / SCAN_STRIDE);
    long double before = INFINITY;
    long double here = INFINITY;
    for (long i = -last; i <= last; i++) {
        long double after = landscape_height(land, (double)(i + 1) * SCAN_STRIDE);
        if (here > before && here >= after) {
            keep_heaviest(found, climb(land, (double)i * SCAN_STRIDE, SCAN_STRIDE / 2));
        }
        before = here;
        here = after;
    }
}

static int by_position(const void *x, const void *y)
{
    const summit *first = x;
    const summit *second = y;
    if (first->past_kink != second->past_kink) {
        return first->past_kink ? 1 : -1;
    }
    return (first->w > second->w) - (first->w < second->w);
}

/* The tails towards u = 0 and u = 1 become plain exponentials only beyond w = 0. */
static span span_around(const landscape *land, const summit *hump, long double level)
{
    outline shape = {height_at, land};
    span nodes = {
        .from = outline_reach(shape, hump->w, -hump->width, level),
        .to = outline_reach(shape, hump->w, hump->width, level),
        .left_knee = fmin(hump->w, 0) - KNEE_DISTANCE,
        .right_knee = fmax(hump->w, 0) + KNEE_DISTANCE,
        .mesh = mesh_for_hump(hump->width, (double)(hump->height - level) + 1),
    };
    if (nodes.from > nodes.left_knee - 1) {
        nodes.left_knee = -INFINITY;
    }
    if (nodes.to < nodes.right_knee + 1 || land->past_kink) {
        nodes.right_knee = INFINITY;
    }
    return nodes;
}

/* Adds a span that lies no further left than those before it. */
static void add_island(archipelago *map, bool past_kink, span nodes)
{
    while (map->count > 0 && map->island[map->count - 1].past_kink == past_kink &&
           map->island[map->count - 1].nodes.to > nodes.from) {
        const span *joined = &map->island[--map->count].nodes;
        nodes.from = fmin(nodes.from, joined->from);
        nodes.to = fmax(nodes.to, joined->to);
        nodes.left_knee = joined->left_knee;
        nodes.mesh = fmin(nodes.mesh, joined->mesh);
    }
    map->island[map->count].past_kink = past_kink;
    map->island[map->count++].nodes = nodes;
}

archipelago find_islands(landscape land, double depth)
{
    summits found = {0};
    land.past_kink = false;
    scan(&land, &found);
    land.past_kink = true;
    scan(&land, &found);
    qsort(found.at, found.count, sizeof found.at[0], by_position);

    archipelago map = {.log_mass = -INFINITY};
    for (size_t i = 0; i < found.count; i++) {
        map.log_mass = fmaxl(map.log_mass, log_mass(&found.at[i]));
    }
    long double level = map.log_mass - depth;
    for (const summit *hump = found.at; hump < found.at + found.count; hump++) {
        if (hump->height > level) {
            land.past_kink = hump->past_kink;
            add_island(&map, hump->past_kink, span_around(&land, hump, level));
        }
    }
    return map;
}
