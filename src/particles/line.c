#include "particles/line.h"

#include "core/numeric.h"

/* Atoms are a standard deviation apart near the mean and further out grow by an eighth, so this
 * many reach both ends for b up to 1e9. */
enum { MOST_ATOMS = 400 };

/* The batch's mean of (a . u)^2, for each number of rows that have the largest value. */
typedef struct {
    size_t count;
    double mean[MOST_ATOMS], variance[MOST_ATOMS], log_chance[MOST_ATOMS];
} batch_law;

static double gap_of(const candidate *along)
{
    return larger(along->largest - along->mean, 1e-9 * along->mean);
}

static double bennett_chance(const candidate *along)
{
    return along->variance / (along->variance + square(gap_of(along)));
}

/* A row has the largest value with this chance. The others make up its mean and variance. */
static void find_law(const candidate *along, double chance, double b, batch_law *law)
{
    double gap = gap_of(along);
    chance = clamp(chance, 1e-300, 1 - 1e-9);
    double odds = chance / (1 - chance);
    double low = larger(along->mean - odds * gap, 0);
    double variance = larger(along->variance - odds * gap * gap, 0) / (1 - chance);
    double mode = floor(b * chance);
    double log_total = -INFINITY;
    law->count = 0;
    for (int side = -1; side <= 1; side += 2) {
        for (double k = mode - (side < 0); k >= 0 && k <= b && law->count < MOST_ATOMS;) {
            double width = floor(larger(larger(sqrt(k * (1 - k / b)), fabs(k - mode) / 8), 1));
            double log_chance = log_gamma(b + 1) - log_gamma(k + 1) - log_gamma(b - k + 1) +
                                k * log(chance) + (b - k) * log1p(-chance) + log(width);
            law->mean[law->count] = low + (along->largest - low) * k / b;
            law->variance[law->count] = variance * (b - k) / (b * b);
            law->log_chance[law->count++] = log_chance;
            log_total = log_add(log_total, log_chance);
            k = k > 0 && k < b ? clamp(k + side * width, 0, b) : k + side;
        }
    }
    for (size_t i = 0; i < law->count; i++) {
        law->log_chance[i] -= log_total;
    }
}

/* Gaussian rows give a chi-squared. Its log is cut into cells of half a standard deviation, out to
 * where a moment of order s can rest. */
static void find_gaussian_law(const candidate *along, double b, double s, batch_law *law)
{
    double deviation = sqrt(2 / b);
    double first = -smaller(8 * deviation + 8 / b + s / b, 20);
    double last = log1p(2 * s / b + 8 * deviation + 30 / b);
    law->count = (size_t)clamp(2 * (last - first) / sqrt(2 / (b + 2 * s)), 2, MOST_ATOMS);
    double log_total = -INFINITY;
    for (size_t i = 0; i < law->count; i++) {
        double u = first + (last - first) * (double)i / (double)(law->count - 1);
        law->mean[i] = along->mean * exp(u);
        law->variance[i] = 0;
        law->log_chance[i] = b / 2 * (u - expm1(u));
        log_total = log_add(log_total, law->log_chance[i]);
    }
    for (size_t i = 0; i < law->count; i++) {
        law->log_chance[i] -= log_total;
    }
}

/* log E |X|^s of a normal X with a mean of 0 or more, by Laplace's method at the higher peak. */
static double normal_log_moment(double mean, double variance, double s)
{
    double peak = larger((mean + sqrt(square(mean) + 4 * s * variance)) / 2, 1e-10);
    double bend = s * variance / square(peak);
    return s * (log(peak) - bend / 2) - log1p(bend) / 2;
}

static double log_moment(const batch_law *law, const step_map *step, double s)
{
    double terms[MOST_ATOMS];
    double top = -INFINITY;
    for (size_t i = 0; i < law->count; i++) {
        terms[i] =
            law->log_chance[i] + normal_log_moment(fabs(1 + step->xx + step->kx * law->mean[i]),
                                                   square(step->kx) * law->variance[i], s);
        top = larger(top, terms[i]);
    }
    double sum = 0;
    for (size_t i = 0; i < law->count; i++) {
        sum += exp(terms[i] - top);
    }
    return top + log(sum);
}

static void find_log_h(const recursion *sgd, const candidate *along, double chance, double s,
                       double log_h[MOST_CLASSES])
{
    batch_law law;
    if (sgd->rows->is_gaussian) {
        find_gaussian_law(along, sgd->run->b, s, &law);
    } else {
        find_law(along, chance, sgd->run->b, &law);
    }
    for (size_t c = 0; c < sgd->class_count; c++) {
        step_map step = step_with(sgd, sgd->classes[c].eta, 0);
        log_h[c] = sgd->classes[c].share > 0 ? log_moment(&law, &step, s) : 0;
    }
}

void line_highest_log_h(const recursion *sgd, const candidate *along, double s,
                        double log_h[MOST_CLASSES])
{
    find_log_h(sgd, along, bennett_chance(along), s, log_h);
}

/* The normal rest has no largest value, which shows at a high order. */
void line_likely_log_h(const recursion *sgd, const candidate *along, double s,
                       double log_h[MOST_CLASSES])
{
    double highest[MOST_CLASSES];
    double chance = smaller(along->third / pow(gap_of(along), 3), bennett_chance(along));
    line_highest_log_h(sgd, along, s, highest);
    find_log_h(sgd, along, chance > 0 ? chance : bennett_chance(along), s, log_h);
    for (size_t c = 0; c < sgd->class_count; c++) {
        log_h[c] = (smaller(log_h[c], highest[c]) + highest[c]) / 2;
    }
}

void line_lowest_log_h(const recursion *sgd, const candidate *along, double s,
                       double log_h[MOST_CLASSES])
{
    candidate two_points = *along;
    two_points.variance = 0;
    two_points.largest = along->top;
    find_log_h(sgd, &two_points, along->chance, s, log_h);
}
