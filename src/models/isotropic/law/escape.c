#include "models/isotropic/law/escape.h"

#include "core/numeric.h"

#include <gsl/gsl_integration.h>
#include <gsl/gsl_sort_double.h>

/* A panel is at most this wide in sqrt X, and is this many times as far from a crossing as the one
 * before it. */
#define PANEL 1.
#define GRADING 2.5

enum { MOST_GRADED = 12, MOST_BREAKS = 10 * MOST_GRADED + 8, TAIL_ORDER = 3, FEW_DEGREES = 8 };

/* The fineness of the rule for the lesser of N and Y. A chi-square of few degrees has a corner at
 * 0, which takes more. */
#define MINOR_FINENESS 1.3
#define CORNER_FINENESS 8.

void normal_rule_make(normal_rule *rule, double fineness, double depth)
{
    double reach = sqrt(2 * depth);
    size_t half = (size_t)smaller(ceil(reach * fineness / M_SQRT2), (MOST_NORMAL_NODES - 1) / 2.);
    double total = 0;
    rule->count = 2 * half + 1;
    for (size_t i = 0; i < rule->count; i++) {
        rule->nodes[i] = reach * ((double)i - (double)half) / (double)half;
        total += rule->weights[i] = exp(-square(rule->nodes[i]) / 2);
    }
    for (size_t i = 0; i < rule->count; i++) {
        rule->weights[i] /= total;
    }
}

static double chi_density(double degrees, double root)
{
    return exp(chi_log_density(degrees, larger(root, 1e-12) - sqrt(degrees)));
}

static void tabulate_tail(escape *self)
{
    const gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(TAIL_ORDER);
    double degrees = self->d - 1;
    double last = sqrt(degrees) + sqrt(2 * self->depth) + 1;
    self->first = larger(sqrt(degrees) - sqrt(-log(ROUNDOFF)), 0);
    self->step = (last - self->first) / TAIL_CELLS;
    double tail = chi_density(degrees, last) / (last - (degrees - 1) / last);
    for (size_t k = TAIL_CELLS + 1; k-- > 0;) {
        double root = self->first + (double)k * self->step;
        for (size_t i = 0; k < TAIL_CELLS && i < TAIL_ORDER; i++) {
            double at = 0;
            double weight = 0;
            gsl_integration_glfixed_point(root, root + self->step, i, &at, &weight, rule);
            tail += weight * chi_density(degrees, at);
        }
        self->log_tails[k] = log(tail);
        self->slopes[k] = -chi_density(degrees, root) / tail * self->step;
    }
    for (size_t k = TAIL_CELLS + 1; k-- > 0;) {
        self->log_tails[k] -= self->log_tails[0];
    }
}

/* P(Y > y), by Hermite's cubic. */
static double tail_of_rest(const escape *self, double y)
{
    double place = (sqrt(larger(y, 0)) - self->first) / self->step;
    if (place <= 0 || place >= TAIL_CELLS) {
        return place <= 0;
    }
    size_t k = (size_t)place;
    double x = place - (double)k;
    double rise = self->log_tails[k + 1] - self->log_tails[k];
    double bend = (1 - x) * (self->slopes[k] - rise) - x * (self->slopes[k + 1] - rise);
    return exp(self->log_tails[k] + x * (rise + (1 - x) * bend));
}

bool escape_init(escape *self, double d, double b, double level, double refinement, double depth)
{
    double fineness = refinement * (MINOR_FINENESS + CORNER_FINENESS / square(d));
    self->d = d;
    self->b = b;
    self->level = level;
    self->depth = depth;
    self->order = (size_t)clamp(4.9 * refinement, 1, 20);
    normal_rule_make(&self->n, fineness, depth);
    if (d > 1) {
        tabulate_tail(self);
    }
    return chi_rule_make(
        &self->y, (chi_plan){d - 1, fineness, depth, .flat = 1e-3, .grading = 1, .kink = {0}});
}

/* The standard deviation of (centre + N)^2 + spread Y has these two parts. */
static double part_of_normal(double centre)
{
    return sqrt(4 * square(centre) + 2);
}

static double part_of_rest(const escape *self, double spread)
{
    return spread * sqrt(2 * (self->d - 1));
}

/* P((centre + N)^2 + spread Y > bound) */
static double chance_given(const escape *self, double centre, double spread, double bound)
{
    double sum = 0;
    if (part_of_rest(self, spread) > part_of_normal(centre)) {
        for (size_t i = 0; i < self->n.count; i++) {
            sum += self->n.weights[i] *
                   tail_of_rest(self, (bound - square(centre + self->n.nodes[i])) / spread);
        }
        return sum;
    }
    double reach = sqrt(self->depth) + 1;
    for (size_t j = 0; j < self->y.count; j++) {
        double room = sqrt(larger(bound - spread * self->y.nodes[j], 0));
        double near = (room - fabs(centre)) / M_SQRT2;
        double far = (room + fabs(centre)) / M_SQRT2;
        sum +=
            self->y.weights[j] * ((near < reach ? erfc(near) : 0) + (far < reach ? erfc(far) : 0));
    }
    return sum / 2;
}

static size_t add_graded(double *breaks, size_t count, double centre, double width)
{
    breaks[count++] = centre;
    width = larger(width, PANEL * pow(GRADING, 1 - MOST_GRADED));
    while (width < PANEL) {
        breaks[count++] = centre - width;
        breaks[count++] = centre + width;
        width *= GRADING;
    }
    return count;
}

/* Where the mean of r'^2 passes the level, if Y had so many degrees: a quadratic in X. */
static size_t add_crossings(const escape *self, double t, double r, double degrees, double *breaks,
                            size_t count)
{
    double spread = 1 + square(r);
    double scale = larger(square(r), self->level);
    double a = square(t) * (square(r) / scale);
    double b = t * (t * (1 + spread * degrees) - 2 * square(r)) / scale;
    double c = (square(r) - self->level) / scale;
    double discriminant = square(b) - 4 * a * c;
    double half_sum = -(b + copysign(sqrt(larger(discriminant, 0)), b)) / 2;
    double crossings[] = {half_sum / a, discriminant > 0 ? c / half_sum : NAN};
    for (size_t i = 0; i < LENGTH(crossings); i++) {
        double x = crossings[i];
        if (x > 0 && isfinite(x)) {
            double centre = r * (1 - t * x) / (t * sqrt(x));
            double deviation =
                square(t) * x * hypot(part_of_normal(centre), spread * sqrt(2 * degrees)) / scale;
            double slope = 2 * sqrt(x) * sqrt(larger(fabs(discriminant), a * deviation));
            double width = 1.5 * deviation / slope;
            count = add_graded(breaks, count, sqrt(x),
                               degrees + 1 < self->d ? larger(width, 0.02) : width);
        }
    }
    return count;
}

/* A Y of few degrees is often near 0, which makes a corner. An X of few is too, and there N or Y
 * carries r over the level once sqrt X is in proportion to the gap, or to its root. */
static size_t find_breaks(const escape *self, double t, double r, double *breaks)
{
    double gap = fabs(square(r) - self->level);
    double onset = smaller(gap / (2 * r * t), sqrt(gap / (1 + square(r)) / t / (2 + t * self->d)));
    size_t count = self->b < FEW_DEGREES
                       ? add_graded(breaks, 0, 0, larger(gap > 0 ? onset : 1 / (1 + r), 0.01) / 2)
                       : 0;
    count =
        self->d > 1 && self->d < FEW_DEGREES ? add_crossings(self, t, r, 0, breaks, count) : count;
    return add_crossings(self, t, r, self->d - 1, breaks, count);
}

double escape_chance(const escape *self, double t, double r)
{
    const gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(self->order);
    double mode = sqrt(self->b);
    double last = mode + sqrt(2 * self->depth);
    double breaks[MOST_BREAKS];
    size_t count = find_breaks(self, t, r, breaks);
    breaks[count++] = last;
    gsl_sort(breaks, 1, count);
    double sum = 0;
    size_t next = 0;
    for (double from = larger(mode - sqrt(self->depth), 0); from < last;) {
        while (breaks[next] <= from) {
            next++;
        }
        double gap = breaks[next] - from;
        double to = gap > PANEL ? from + gap / ceil(gap / PANEL) : breaks[next];
        for (size_t i = 0; i < self->order; i++) {
            double root = 0;
            double weight = 0;
            gsl_integration_glfixed_point(from, to, i, &root, &weight, rule);
            double density = chi_density(self->b, root);
            double unit = t * root;
            if (density > exp(-self->depth)) {
                sum += weight * density *
                       chance_given(self, r * (1 - unit * root) / unit, 1 + square(r),
                                    self->level / square(unit));
            }
        }
        from = to;
    }
    return smaller(sum * exp(chi_log_peak(self->b)), 1);
}
