/* What a node needs, log Z and both e^(sL) and e^(sL) - 1, by the kernel's own vector code and by
 * glibc's libmvec, in AVX2. The library is spared its choice between log and log1p. */
#define LANES 4
#include "models/isotropic/step/lanes.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>

lanes vector_log1p(lanes x) __asm__("_ZGVdN4v_log1p");
lanes vector_expm1(lanes x) __asm__("_ZGVdN4v_expm1");

enum { COUNT = 256, ROUNDS = 2000 };

static lanes excess[COUNT];
static lanes log_norm[COUNT];

static lanes by_kernel(void)
{
    lanes sum = {0};
    for (int i = 0; i < COUNT; i++) {
        log_norm[i] = lanes_half_log(1 + excess[i], excess[i], ~(lane_bits){0});
    }
    for (int i = 0; i < COUNT; i++) {
        lanes power;
        lanes fraction = lanes_exp_parts(2.7 * log_norm[i], &power);
        sum += (power - 1) + power * fraction;
    }
    return sum;
}

static lanes by_library(void)
{
    lanes sum = {0};
    for (int i = 0; i < COUNT; i++) {
        log_norm[i] = vector_log1p(excess[i]) / 2;
    }
    for (int i = 0; i < COUNT; i++) {
        sum += vector_expm1(2.7 * log_norm[i]);
    }
    return sum;
}

static void report(const char *name, lanes (*volatile method)(void))
{
    double best = INFINITY;
    lanes sum = {0};
    for (int round = 0; round < ROUNDS; round++) {
        double start = omp_get_wtime();
        sum = method();
        best = fmin(best, omp_get_wtime() - start);
    }
    printf("%s: %.2f ns a node (sum %.13g)\n", name, best * 1e9 / (COUNT * LANES), sum[0]);
}

int main(void)
{
    for (int i = 0; i < COUNT * LANES; i++) {
        excess[i / LANES][i % LANES] = expm1(2 * sin(i));
    }
    report("kernel", by_kernel);
    report("libmvec", by_library);
    return 0;
}
