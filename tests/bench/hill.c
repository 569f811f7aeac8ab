#include "hill.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

double hill_estimate(double *norms, size_t count, size_t tail)
{
    if (tail == 0 || tail >= count) {
        return NAN;
    }
    gsl_sort(norms, 1, count);
    double threshold = norms[count - tail - 1];
    double sum = 0;
    for (size_t i = count - tail; i < count; i++) {
        sum += log(norms[i] / threshold);
    }
    return (double)tail / sum;
}
