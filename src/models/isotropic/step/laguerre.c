/* Gauss's rule for Y, and the rows that it serves.
 *
 * Along a row, Z^(s/2) = c^p (q + y)^p with y = Y / k, q = a / c and p = s / 2. That is a mixture
 * of 1 / (z + y) over z >= q, plus a polynomial, and the rule of n nodes misses each of those by a
 * share 1 / P(-z)^2, where P is the orthonormal polynomial of degree n. So it misses the row's
 * mean by a share of about |binomial(p, 2n)| / P(-q)^2. Far from the kink, or at a large d, that is
 * negligible with a fraction of the lattice's nodes. */
#include "models/isotropic/step/grid.h"
#include "models/isotropic/step/line.h"

enum { VECTORS = GAUSS_NODES / LANES };

/* The iteration converges quadratically, so after this step only roundings are left. The slowest
 * case, k = 1, takes six steps. */
#define LAST_STEP 1e-8
enum { MOST_STEPS = 16 };

/* Beyond this q, P(-q) could overflow. The rule has long been exact there. */
#define FAR_SINGULARITY 1e30

/* In z = (y - 1) / spread, for spread^2 = 2 / k, the monic polynomials obey
 * p_(j+1) = (z - 2 j spread) p_j - coupling(j) p_(j-1). */
static inline double coupling(int j, double spread)
{
    return j * (1 + (j - 1) * square(spread));
}

/* Returns p_n(z), and sets the sum of the squares of the orthonormal polynomials below it. */
LANES_INLINE lanes laguerre(lanes z, double spread, lanes *squares)
{
    lanes before = {0};
    lanes value = lanes_of(1);
    double norm = 1;
    *squares = before;
    for (int j = 0; j < GAUSS_NODES; j++) {
        *squares += value * value / norm;
        lanes next = (z - 2 * j * spread) * value - coupling(j, spread) * before;
        before = value;
        value = next;
        norm *= coupling(j + 1, spread);
    }
    return value;
}

/* All zeros at once, by Weierstrass's iteration. It starts from those of Hermite's polynomial, bent
 * by Wilson and Hilferty's cube. */
static void find_zeros(double spread, double zeros[GAUSS_NODES])
{
    static const double hermite[GAUSS_NODES] = {-4.14455, -2.80249, -1.63652, -0.53908,
                                                0.53908,  1.63652,  2.80249,  4.14455};
    double shift = 2 * (GAUSS_NODES - 1) * spread / 3;
    double scale = sqrt(1 + shift * spread);
    for (size_t i = 0; i < GAUSS_NODES; i += LANES) {
        lanes h = lanes_load(hermite + i);
        lanes bend = h * (spread / (3 * scale));
        lanes_store(zeros + i, shift + scale * h * (1 + bend + bend * bend / 3));
    }
    lanes longest = lanes_of(INFINITY);
    for (int n = 0; n < MOST_STEPS && lanes_greatest(longest) > LAST_STEP; n++) {
        lanes moved[VECTORS];
        longest = lanes_of(0);
        for (size_t i = 0; i < VECTORS; i++) {
            lanes z = lanes_load(zeros + i * LANES);
            lanes product = lanes_of(1);
            for (size_t j = 0; j < GAUSS_NODES; j++) {
                product *= lanes_select((lane_bits)(z == zeros[j]), lanes_of(1), z - zeros[j]);
            }
            lanes unused;
            lanes step = laguerre(z, spread, &unused) / product;
            moved[i] = z - step;
            longest = lanes_max(longest, lanes_abs(step));
        }
        memcpy(zeros, moved, sizeof moved);
    }
}

/* At d = 1 the rule is one node, Y = 0, and an empty one to make a pair. */
static void make_rule(double k, gauss_rule *rule)
{
    if (k == 0) {
        *rule = (gauss_rule){.count = 2, .weight = {1}, .log_weight = {0, -INFINITY}};
        return;
    }
    double spread = sqrt(2 / k);
    double zeros[GAUSS_NODES];
    find_zeros(spread, zeros);
    lanes total = {0};
    for (size_t i = 0; i < GAUSS_NODES; i += LANES) {
        lanes z = lanes_load(zeros + i);
        lanes squares;
        laguerre(z, spread, &squares);
        total += 1 / squares;
        lanes_store(rule->weight + i, 1 / squares);
        lanes_store(rule->offset + i, spread * z);
        lanes_store(rule->ratio + i, 1 + spread * z);
    }
    for (size_t i = 0; i < GAUSS_NODES; i += LANES) {
        lanes weight = lanes_load(rule->weight + i) / lanes_sum(total);
        lanes_store(rule->weight + i, weight);
        lanes_store(rule->log_weight + i, lanes_log(weight));
    }
    rule->norm = 1;
    for (int j = 1; j <= GAUSS_NODES; j++) {
        rule->norm *= coupling(j, spread) * square(spread);
    }
    rule->k = k;
    rule->count = GAUSS_NODES;
}

/* A bound on |binomial(p, 2n)| / s, for every s that Taylor's series may reach, and for s = 0. */
static double binomial_bound(double s)
{
    double p = (1 + TAYLOR_SHARE) * s / 2;
    double bound = 1. / (4 * GAUSS_NODES);
    for (int j = 1; p > 2 * GAUSS_NODES && j < 2 * GAUSS_NODES; j++) {
        bound *= (p - j) / j;
    }
    return bound;
}

void try_gauss_rule(const layout *restrict plan, const grid_rows *rows, gauss_rule *restrict rule)
{
    const integrand *f = &plan->tilted;
    if (rule->count == 0 || rule->k != f->k) {
        make_rule(f->k, rule);
    }
    if (f->k == 0) {
        for (size_t i = rows->first; i < rows->end; i += LANES) {
            lanes_store(rows->gauss_margin + i, lanes_of(-INFINITY));
        }
        return;
    }
    double level = log(BOUND_SLACK * binomial_bound(f->s) * rule->norm * cost_of_log_norm(plan));
    for (size_t i = rows->first; i < rows->end; i += LANES) {
        lanes q = lanes_min(rows_singularity(f, rows, i), lanes_of(FAR_SINGULARITY));
        lanes monic = q + rule->ratio[0];
        for (size_t j = 1; j < GAUSS_NODES; j++) {
            monic *= q + rule->ratio[j];
        }
        lanes_store(rows->gauss_margin + i, rows_margin(rows, i) + level - 2 * rough_log(monic));
    }
}
