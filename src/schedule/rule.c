#include "schedule/rule.h"

#include "core/numeric.h"

#include <stdlib.h>

/* A list longer than LONG_LIST is read once, into bins that keep its moments up to BIN_DEGREE. A
 * function that a rule resolves is such a polynomial, to rounding, on 1 / LEAST_BINS of it. */
enum { LONG_LIST = 20000, BINS = 2048, BIN_DEGREE = 5, LEAST_BINS = 64 };

/* A list that is narrower than this share of its top has bins too near to a rounding. */
#define LEAST_BINNED_WIDTH 1e-6

/* The most by which interpolation at RULE_NODES Chebyshev points magnifies errors: 2.77. */
#define LEBESGUE 3.0

/* Equal entries round alike, so a sum in doubles is carried over after this many of them. */
enum { CARRY_EVERY = 64 };

struct step_bin {
    double moments[BIN_DEGREE + 1]; /* the sums of weight T_n(x), for x from -1 to 1 in the bin */
    double lost_weight;             /* what rounding took from moments[0] */
    double low, high;
    size_t count;
    long double carried[BIN_DEGREE + 1]; /* the earlier part of each sum */
};

static size_t bin_of(const rule_maker *maker, double eta)
{
    return (size_t)(int)smaller((eta - maker->low) * maker->bin_scale, BINS - 1);
}

static void fill_bins(const rule_maker *maker, step_bin *restrict bins)
{
    const schedule *plan = maker->plan;
    for (size_t i = 0; i < BINS; i++) {
        bins[i] = (step_bin){.low = INFINITY};
    }
    for (size_t i = 0; i < plan->states; i++) {
        double eta = plan->steps[i];
        double weight = schedule_weight(plan, i);
        if (weight == 0) {
            continue;
        }
        size_t index = bin_of(maker, eta);
        step_bin *bin = &bins[index];
        double twice_x = 4 * ((eta - maker->low) * maker->bin_scale - (double)(int)index) - 2;
        double before = weight;
        double term = weight * twice_x / 2;
        double sum = bin->moments[0] + weight;
        if (plan->weights) {
            bin->lost_weight += weight - (sum - bin->moments[0]);
        }
        bin->moments[0] = sum;
#pragma GCC unroll 5
        for (int n = 1; n <= BIN_DEGREE; n++) {
            bin->moments[n] += term;
            double next = twice_x * term - before;
            before = term;
            term = next;
        }
        bin->low = smaller(bin->low, eta);
        bin->high = larger(bin->high, eta);
        if (++bin->count % CARRY_EVERY == 0) {
            for (int n = 1; n <= BIN_DEGREE; n++) {
                bin->carried[n] += bin->moments[n];
                bin->moments[n] = 0;
            }
        }
    }
}

bool rule_maker_init(rule_maker *maker, const schedule *plan)
{
    *maker = (rule_maker){.plan = plan};
    maker->low = plan->lowest / plan->scale;
    maker->high = plan->highest / plan->scale;
    maker->bin_scale = BINS / (maker->high - maker->low);
    /* The rounding of an angle in doubles would show in the shares. */
    for (int j = 0; j < RULE_DEGREE; j++) {
        maker->cosines[j] = 2 * j <= RULE_DEGREE ? (double)cosl(M_PIl * j / RULE_DEGREE)
                                                 : -maker->cosines[RULE_DEGREE - j];
        maker->cosines[RULE_DEGREE + j] = -maker->cosines[j];
    }
    if (plan->states > LONG_LIST && maker->high - maker->low > LEAST_BINNED_WIDTH * maker->high) {
        maker->bins = malloc(BINS * sizeof(step_bin));
        if (!maker->bins) {
            return false;
        }
        fill_bins(maker, maker->bins);
    }
    return true;
}

void rule_maker_free(rule_maker *maker)
{
    free(maker->bins);
}

/* The sums of weight T_n(x), with x running from 1 at `low` to -1 at `high`. */
typedef long double chebyshev_moments[RULE_NODES];

static void add_moments(chebyshev_moments moments, const rule *part, double eta, double weight)
{
    double x = ((part->high - eta) - (eta - part->low)) / (part->high - part->low);
    double before = weight * x;
    double term = weight;
    for (int n = 0; n <= RULE_DEGREE; n++) {
        moments[n] += term;
        double next = 2 * x * term - before;
        before = term;
        term = next;
    }
}

/* The transform between values at the nodes cos(pi j / degree) and Chebyshev coefficients. */
static double halved_at_ends(int j, int degree)
{
    return j == 0 || j == degree ? 0.5 : 1;
}

static void set_chebyshev_nodes(const rule_maker *maker, const chebyshev_moments moments,
                                double total, rule *part)
{
    part->count = RULE_NODES;
    part->mass = (double)(moments[0] / total);
    for (int j = 0; j <= RULE_DEGREE; j++) {
        long double sum = 0;
        for (int n = 0; n <= RULE_DEGREE; n++) {
            sum += halved_at_ends(n, RULE_DEGREE) * maker->cosines[j * n % (2 * RULE_DEGREE)] *
                   moments[n];
        }
        part->shares[j] = (double)(sum / total) * halved_at_ends(j, RULE_DEGREE) * 2 / RULE_DEGREE;
        part->nodes[j] = part->low + (part->high - part->low) * (1 - maker->cosines[j]) / 2;
    }
}

static rule rule_of_interval(const rule_maker *maker, double low, double high)
{
    rule part = {.low = low, .high = high};
    if (maker->low == maker->high) {
        return (rule){low, high, 1, {low}, {1}, .count = 1, .exact = true};
    }
    chebyshev_moments moments = {0};
    for (int n = 0; n <= RULE_DEGREE; n += 2) {
        moments[n] = (high - low) / (1 - n * n);
    }
    set_chebyshev_nodes(maker, moments, maker->high - maker->low, &part);
    return part;
}

/* Adds a stepsize to those that `part` holds, or notes that they are too many. */
static void hold(rule *part, long double *weights, double eta, double weight)
{
    size_t place = 0;
    while (place < part->count && part->nodes[place] < eta) {
        place++;
    }
    if (place < part->count && part->nodes[place] == eta) {
        weights[place] += weight;
    } else if (part->count == RULE_NODES) {
        part->exact = false;
    } else {
        for (size_t j = part->count++; j > place; j--) {
            part->nodes[j] = part->nodes[j - 1];
            weights[j] = weights[j - 1];
        }
        part->nodes[place] = eta;
        weights[place] = weight;
    }
}

static bool is_within(const schedule *plan, size_t i, double from, double to)
{
    return plan->steps[i] >= from && plan->steps[i] <= to && schedule_weight(plan, i) > 0;
}

static rule rule_of_entries(const rule_maker *maker, double from, double to)
{
    const schedule *plan = maker->plan;
    rule part = {.low = INFINITY, .exact = true};
    long double weights[RULE_NODES] = {0};
    for (size_t i = 0; i < plan->states; i++) {
        if (is_within(plan, i, from, to)) {
            part.low = smaller(part.low, plan->steps[i]);
            part.high = larger(part.high, plan->steps[i]);
            if (part.exact) {
                hold(&part, weights, plan->steps[i], schedule_weight(plan, i));
            }
        }
    }
    if (part.exact) {
        for (size_t j = 0; j < part.count; j++) {
            part.mass += part.shares[j] = (double)(weights[j] / plan->total_weight);
        }
        return part;
    }
    chebyshev_moments moments = {0};
    for (size_t i = 0; i < plan->states; i++) {
        if (is_within(plan, i, from, to)) {
            add_moments(moments, &part, plan->steps[i], schedule_weight(plan, i));
        }
    }
    set_chebyshev_nodes(maker, moments, plan->total_weight, &part);
    return part;
}

/* A bin acts as Chebyshev nodes of its own, with the weights that match its moments. */
static void add_bin(const rule_maker *maker, size_t index, const rule *part,
                    chebyshev_moments moments)
{
    /* cos(pi j / 5) */
    static const double cosines[2 * BIN_DEGREE] = {
        1,  0.80901699437494742,  0.30901699437494742,  -0.30901699437494742, -0.80901699437494742,
        -1, -0.80901699437494742, -0.30901699437494742, 0.30901699437494742,  0.80901699437494742};
    const step_bin *bin = &maker->bins[index];
    for (int j = 0; j <= BIN_DEGREE; j++) {
        double sum = bin->lost_weight / 2;
        for (int n = 0; n <= BIN_DEGREE; n++) {
            sum += halved_at_ends(n, BIN_DEGREE) * cosines[j * n % (2 * BIN_DEGREE)] *
                   (double)(bin->carried[n] + bin->moments[n]);
        }
        double eta = maker->low + ((double)index + (1 + cosines[j]) / 2) / maker->bin_scale;
        add_moments(moments, part, eta, sum * halved_at_ends(j, BIN_DEGREE) * 2 / BIN_DEGREE);
    }
}

static rule rule_of_bins(const rule_maker *maker, size_t first, size_t last)
{
    rule part = {.low = INFINITY, .binned = true};
    size_t count = 0;
    for (size_t i = first; i <= last; i++) {
        part.low = smaller(part.low, maker->bins[i].low);
        part.high = larger(part.high, maker->bins[i].high);
        count += maker->bins[i].count;
    }
    if (count <= RULE_NODES || (part.high - part.low) * maker->bin_scale < LEAST_BINS) {
        return rule_of_entries(maker, part.low, part.high);
    }
    chebyshev_moments moments = {0};
    for (size_t i = first; i <= last; i++) {
        if (maker->bins[i].count > 0) {
            add_bin(maker, i, &part, moments);
        }
    }
    set_chebyshev_nodes(maker, moments, maker->plan->total_weight, &part);
    return part;
}

rule rule_for_all(const rule_maker *maker)
{
    if (maker->plan->law == LAW_UNIFORM) {
        return rule_of_interval(maker, maker->low, maker->high);
    }
    return maker->bins ? rule_of_bins(maker, 0, BINS - 1) : rule_of_entries(maker, 0, INFINITY);
}

bool rule_split(const rule_maker *maker, const rule *whole, rule halves[2])
{
    double middle = whole->low + (whole->high - whole->low) / 2;
    if (!(whole->low < middle && middle < whole->high)) {
        return false;
    }
    if (maker->plan->law == LAW_UNIFORM) {
        halves[0] = rule_of_interval(maker, whole->low, middle);
        halves[1] = rule_of_interval(maker, middle, whole->high);
    } else if (whole->binned) {
        halves[0] = rule_of_bins(maker, bin_of(maker, whole->low), bin_of(maker, middle));
        halves[1] = rule_of_bins(maker, bin_of(maker, middle) + 1, bin_of(maker, whole->high));
    } else {
        halves[0] = rule_of_entries(maker, whole->low, middle);
        halves[1] = rule_of_entries(maker, nextafter(middle, INFINITY), whole->high);
    }
    return true;
}

/* The coefficient of T_n in the polynomial through `values`. */
static double coefficient(const rule_maker *maker, const double values[RULE_NODES], int n)
{
    double sum = 0;
    for (int j = 0; j <= RULE_DEGREE; j++) {
        sum +=
            halved_at_ends(j, RULE_DEGREE) * maker->cosines[j * n % (2 * RULE_DEGREE)] * values[j];
    }
    return sum * halved_at_ends(n, RULE_DEGREE) * 2 / RULE_DEGREE;
}

double rule_interpolation_error(const rule_maker *maker, const double values[RULE_NODES])
{
    double tail = fabs(coefficient(maker, values, RULE_DEGREE - 2)) / 2;
    for (int n = RULE_DEGREE - 1; n <= RULE_DEGREE; n++) {
        tail = larger(tail, fabs(coefficient(maker, values, n)));
    }
    return 4 * tail;
}

interpolant rule_interpolant(const rule_maker *maker, const rule *part,
                             const double values[RULE_NODES], double noise)
{
    interpolant curve = {part->low, 2 / (part->high - part->low),
                         .error = LEBESGUE * noise + rule_interpolation_error(maker, values)};
    /* The powers of x in T_(n-1) and T_n, by turns, each shifted up by one place. */
    double chebyshev[2][RULE_NODES + 2] = {{0, 1}, {0, 0, 1}};
    for (int n = 0; n <= RULE_DEGREE; n++) {
        double size = coefficient(maker, values, n);
        double *own = chebyshev[n % 2];
        for (int k = 0; k <= n; k++) {
            own[k + 1] = n < 2 ? own[k + 1] : 2 * chebyshev[1 - n % 2][k] - own[k + 1];
            curve.powers[k] += size * own[k + 1];
            curve.error += 2 * RULE_DEGREE * ROUNDOFF * fabs(size * own[k + 1]);
        }
    }
    return curve;
}
