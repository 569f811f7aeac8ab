#include "models/isotropic/law/chi.h"

#include "core/numeric.h"

/* Below this share of the mode, the density is nearer a power of sqrt W than a normal one. */
#define NEAR_ZERO 0.3

/* The log of a chance that is lost in rounding. */
#define LOST 37.

/* Where m^2 is near 0 with less than this chance, its logarithm needs no care. */
#define KINK_CHANCE 1e-9

/* Nodes for each factor of e in the distance from 0 or from the kink, over the fineness. */
#define LEAST_GRADING 2.
#define KINK_GRADING 2.

double chi_log_density(double degrees, double offset)
{
    double share = offset / sqrt(degrees);
    double log_share = log1p(share);
    return degrees * log1p_minus_x(share, log_share) - log_share - square(offset) / 2;
}

double chi_log_peak(double degrees)
{
    double k = degrees / 2;
    double q = 1 / square(k);
    /* What log Gamma(k) has beyond Stirling's formula. */
    double rest = k > 20 ? (1. / 12 - q * (1. / 360 - q * (1. / 1260 - q / 1680))) / k
                         : log_gamma(k) - (k - 0.5) * log(k) + k - log(2 * M_PI) / 2;
    return -log(M_PI) / 2 - rest;
}

static void add_node(chi_rule *rule, double node, double log_weight, double flat)
{
    if (rule->count == 1 && node < flat) {
        double total = log_add(rule->log_weights[0], log_weight);
        rule->nodes[0] += (node - rule->nodes[0]) * exp(log_weight - total);
        rule->log_weights[0] = total;
    } else {
        rule->nodes[rule->count] = node;
        rule->log_weights[rule->count++] = log_weight;
    }
}

static void normalize(chi_rule *rule)
{
    double total = 0;
    for (size_t i = 0; i < rule->count; i++) {
        total += rule->weights[i] = exp(rule->log_weights[i]);
    }
    for (size_t i = 0; i < rule->count; i++) {
        rule->weights[i] /= total;
        rule->log_weights[i] -= log(total);
    }
}

bool chi_rule_make(chi_rule *rule, chi_plan plan)
{
    double n = plan.degrees;
    double mode = sqrt(n);
    double shrink = 1 / sqrt(1 + plan.squeeze);
    interval range = {shrink * (mode - sqrt(plan.depth)),
                      sqrt(n + plan.more_degrees) + sqrt(2 * plan.depth)};
    rule->count = 0;
    if (n == 0) {
        add_node(rule, 0, 0, 0);
        normalize(rule);
        return true;
    }
    /* Nodes are placed from `base`, so that they keep their digits. */
    bool meets_zero = range.low < NEAR_ZERO * mode;
    double base = meets_zero ? 0 : mode;
    spacing map = {meets_zero ? 1 : 1 / shrink, {plan.kink}};
    map.clusters[0].centre -= base;
    if (meets_zero) {
        double least = sqrt(plan.flat) * exp(-LOST / n);
        range.low = larger(range.low, shrink * larger(mode * exp(-plan.depth / n - 0.5), least));
        map.clusters[1] =
            (cluster){0, 1e-9 * range.low, larger(plan.grading, mode * (1.4 - shrink))};
    }
    map = spacing_refined(map, plan.fineness);
    range = (interval){range.low - base, range.high - base};
    double first = spacing_index(&map, range.low);
    double count = spacing_index(&map, range.high) - first;
    if (!(count < MOST_CHI_NODES - 1)) {
        return false;
    }
    for (size_t i = 0; i <= (size_t)count; i++) {
        double x = range.low = spacing_place(&map, first + (double)i, range);
        double log_density =
            meets_zero ? (n - 1) * log(x / mode) - (square(x) - n) / 2 : chi_log_density(n, x);
        add_node(rule, square(base + x), log_density - log(spacing_density(&map, x)), plan.flat);
    }
    normalize(rule);
    return true;
}

/* Within this distance of 1 / sqrt t in sqrt X, m^2 is level but for a negligible chance; or
 * infinite if that hardly matters. */
static double kink_width(double t, double d, double b)
{
    double log_chance = t > 0 ? chi_log_density(b, 1 / sqrt(t) - sqrt(b)) : -INFINITY;
    double width = sqrt(d) / 2 * exp((log(KINK_CHANCE) - smaller(log_chance, 0)) / d);
    return width < 1 ? width : INFINITY;
}

chi_plan chi_plan_of_batch(double t, double d, double b, double fineness, double depth)
{
    double width = kink_width(t, d, b);
    double steepness = t * larger(1, t * d);
    return (chi_plan){
        .degrees = b,
        .fineness = fineness,
        .depth = depth,
        .flat = 1e-5 / larger(1, 10 * steepness),
        .grading = LEAST_GRADING * (1 + smaller(5 * steepness, 1)),
        .kink = {t > 0 ? 1 / sqrt(t) : 0, width, isinf(width) ? 0 : KINK_GRADING},
    };
}

chi_plan chi_plan_of_rest(double t, double d, double b, double fineness, double depth)
{
    return (chi_plan){.degrees = d - 1,
                      .fineness = fineness,
                      .depth = depth,
                      .flat = smaller(1e-5, square(kink_width(t, d, b))),
                      .grading = LEAST_GRADING};
}
