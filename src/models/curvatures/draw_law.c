#include "models/curvatures/draw_law.h"

#include "core/numeric.h"

#include <stdlib.h>

draw_moments draw_moments_of(const setting *run)
{
    const number_array *list = run->options[OPTION_CURVATURES].array;
    interval span = {INFINITY, -INFINITY};
    long double sum = 0;
    long double size = 0;
    for (size_t i = 0; i < list->rows; i++) {
        sum += list->values[i];
        size += fabs(list->values[i]);
        span = (interval){smaller(span.low, list->values[i]), larger(span.high, list->values[i])};
    }
    long double count = (long double)list->rows;
    long double squares = 0;
    for (size_t i = 0; i < list->rows; i++) {
        long double deviation = list->values[i] - sum / count;
        squares += deviation * deviation;
    }
    return (draw_moments){(double)(sum / count), (double)(squares / count), (double)(size / count),
                          span};
}

batch_law second_moment_law(const draw_moments *draw, double b, atom pair[2])
{
    double deviation = sqrt(draw->variance / b);
    pair[0] = (atom){draw->mean - deviation, draw->size + deviation, -M_LN2};
    pair[1] = (atom){draw->mean + deviation, draw->size + deviation, -M_LN2};
    return (batch_law){.atoms = pair, .count = 2};
}

static int by_curvature(const void *first, const void *second)
{
    double x = ((const draw_kind *)first)->curvature;
    double y = ((const draw_kind *)second)->curvature;
    return (x > y) - (x < y);
}

draw_law draw_law_of(const setting *run)
{
    const number_array *list = run->options[OPTION_CURVATURES].array;
    draw_law law = {.kinds = malloc(list->rows * sizeof(draw_kind))};
    if (!law.kinds) {
        return law;
    }
    for (size_t i = 0; i < list->rows; i++) {
        law.kinds[i] = (draw_kind){.curvature = list->values[i]};
    }
    qsort(law.kinds, list->rows, sizeof *law.kinds, by_curvature);
    for (size_t first = 0, end = 1; end <= list->rows; end++) {
        if (end == list->rows || law.kinds[end].curvature != law.kinds[first].curvature) {
            law.kinds[law.count++] =
                (draw_kind){law.kinds[first].curvature, (double)(end - first) / (double)list->rows};
            first = end;
        }
    }
    return law;
}
