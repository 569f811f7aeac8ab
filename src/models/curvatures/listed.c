/* Curvatures with few digits lie on a lattice, where most batches share their sum with others, and
 * a convolution lists the sums. Otherwise each way to share the draws has a sum of its own. */
#include "models/curvatures/listed.h"

#include "core/numeric.h"

#include <stdlib.h>

/* 24 MB, and 40 ms for each stepsize and order. */
#define MOST_ATOMS 1e6

/* Multiplications in a convolution, which take about 0.1 s. */
#define MOST_PRODUCTS 5e7

/* A lattice is looked for in this many digits of the largest curvature. */
enum { LATTICE_DIGITS = 10 };

/* The curvatures are (first + k spacing) unit, for whole k from 0 to `width`. */
typedef struct {
    double unit, first, spacing;
    double width; /* infinite if there is no lattice, or its convolution is out of reach */
} lattice;

static double common_divisor(double x, double y)
{
    while (y > 0) {
        double rest = fmod(x, y);
        x = y;
        y = rest;
    }
    return x;
}

static lattice lattice_of(const draw_law *draw, double b)
{
    static const lattice none = {.width = INFINITY};
    double lowest = draw->kinds[0].curvature;
    double highest = draw->kinds[draw->count - 1].curvature;
    double unit = pow(10, floor(log10(larger(-lowest, highest))) + 1 - LATTICE_DIGITS);
    lattice grid = {.unit = unit, .first = round(lowest / unit)};
    double least_chance = 1;
    for (size_t i = 0; i < draw->count; i++) {
        double units = draw->kinds[i].curvature / unit;
        if (!(fabs(units - round(units)) <= 4 * DBL_EPSILON * fabs(units))) {
            return none;
        }
        grid.spacing = common_divisor(round(units) - grid.first, grid.spacing);
        least_chance = smaller(least_chance, draw->kinds[i].chance);
    }
    grid.width = (round(highest / unit) - grid.first) / grid.spacing;
    /* The rarest batch can carry the tail, so its chance must not underflow. */
    bool is_in_reach = (double)draw->count * (grid.width * b * (b - 1) / 2 + b) <= MOST_PRODUCTS &&
                       b * log10(least_chance) > LDBL_MIN_10_EXP;
    return grid.spacing > 0 && is_in_reach ? grid : none;
}

double listed_count(const draw_law *draw, double b)
{
    double count = smaller(batch_law_count(draw->count, b), b * lattice_of(draw, b).width + 1);
    return count <= MOST_ATOMS ? count : INFINITY;
}

/* Turns the chances of the first `count` sums into those after one more draw. It goes downwards,
 * so that a sum is read before any is added to it. */
static void add_draw(long double *chances, size_t count, const draw_law *draw, const size_t *places)
{
    for (size_t sum = count; sum-- > 0;) {
        long double before = chances[sum];
        chances[sum] = 0;
        for (size_t i = 0; before > 0 && i < draw->count; i++) {
            chances[sum + places[i]] += before * draw->kinds[i].chance;
        }
    }
}

static bool convolve(batch_law *law, const draw_law *draw, double b, lattice grid)
{
    size_t width = (size_t)grid.width;
    size_t count = (size_t)b * width + 1;
    long double *chances = calloc(count, sizeof *chances);
    size_t *places = malloc(draw->count * sizeof *places);
    if (chances && places) {
        long double total = 0; /* 1, but for the roundings of the chances */
        for (size_t i = 0; i < draw->count; i++) {
            places[i] =
                (size_t)((round(draw->kinds[i].curvature / grid.unit) - grid.first) / grid.spacing);
            total += draw->kinds[i].chance;
        }
        chances[0] = powl(total, -b);
        for (size_t drawn = 0; drawn < (size_t)b; drawn++) {
            add_draw(chances, drawn * width + 1, draw, places);
        }
        for (size_t sum = 0; sum < count; sum++) {
            double curvature = (b * grid.first + (double)sum * grid.spacing) / b * grid.unit;
            if (chances[sum] > 0) {
                law->atoms[law->count++] =
                    (atom){curvature, fabs(curvature), (double)logl(chances[sum])};
            }
        }
        law->chance_rounding =
            2 * b * (double)draw->count * (double)LDBL_EPSILON + DBL_EPSILON * (1 + sqrt(b));
    }
    free(chances);
    free(places);
    return law->count > 0;
}

batch_law listed_law(const draw_law *draw, double b)
{
    double count = listed_count(draw, b);
    batch_law law = {.atoms = malloc((size_t)count * sizeof(atom))};
    if (law.atoms && !(count < batch_law_count(draw->count, b)
                           ? convolve(&law, draw, b, lattice_of(draw, b))
                           : batch_law_list(&law, draw->kinds, draw->count, b))) {
        free(law.atoms);
        law.atoms = NULL;
    }
    return law;
}
