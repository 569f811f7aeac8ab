#include "particles/bennett.h"

#include "core/numeric.h"

/* Atoms are a standard deviation apart near the mean and further out grow by an eighth, so this
 * many reach both ends for b up to 1e9. */
enum { MOST_ATOMS = 400 };

typedef struct {
    size_t count;
    double curvature[MOST_ATOMS], log_chance[MOST_ATOMS];
} batch_law;

/* The law of the batch's mean of (a . u)^2. */
static void bennett_law(const candidate *along, double b, batch_law *law)
{
    double gap = larger(along->largest - along->mean, 1e-9 * along->mean);
    double chance = clamp(along->variance / (along->variance + gap * gap), 1e-300, 1 - 1e-9);
    double low = larger(along->mean - along->variance / gap, 0);
    double mode = floor(b * chance);
    double log_total = -INFINITY;
    law->count = 0;
    for (int side = -1; side <= 1; side += 2) {
        for (double k = mode - (side < 0); k >= 0 && k <= b && law->count < MOST_ATOMS;) {
            double width = floor(larger(larger(sqrt(k * (1 - k / b)), fabs(k - mode) / 8), 1));
            double log_chance = log_gamma(b + 1) - log_gamma(k + 1) - log_gamma(b - k + 1) +
                                k * log(chance) + (b - k) * log1p(-chance) + log(width);
            law->curvature[law->count] = low + (along->largest - low) * k / b;
            law->log_chance[law->count++] = log_chance;
            log_total = log_add(log_total, log_chance);
            k = k > 0 && k < b ? clamp(k + side * width, 0, b) : k + side;
        }
    }
    for (size_t i = 0; i < law->count; i++) {
        law->log_chance[i] -= log_total;
    }
}

static double log_moment(const batch_law *law, const step_map *step, double s)
{
    double terms[MOST_ATOMS];
    double top = -INFINITY;
    for (size_t i = 0; i < law->count; i++) {
        double factor = fabs(1 + step->xx + step->kx * law->curvature[i]);
        terms[i] = law->log_chance[i] + s * log(larger(factor, 1e-10));
        top = larger(top, terms[i]);
    }
    double sum = 0;
    for (size_t i = 0; i < law->count; i++) {
        sum += exp(terms[i] - top);
    }
    return top + log(sum);
}

void bennett_log_h(const recursion *sgd, const candidate *along, double s,
                   double log_h[MOST_CLASSES])
{
    batch_law law;
    bennett_law(along, sgd->run->b, &law);
    for (size_t c = 0; c < sgd->class_count; c++) {
        step_map step = step_with(sgd, sgd->classes[c].eta, 0);
        log_h[c] = sgd->classes[c].share > 0 ? log_moment(&law, &step, s) : 0;
    }
}
