/* This program has its own hcubature, which fails as the real one does when memory runs out. */
#include "support/check.h"

#include <cubature.h>

int hcubature(unsigned fdim, integrand f, void *fdata, unsigned dim, const double *xmin,
              const double *xmax, size_t maxEval, double reqAbsError, double reqRelError,
              error_norm norm, double *val, double *err)
{
    (void)f, (void)fdata, (void)dim, (void)xmin, (void)xmax;
    (void)maxEval, (void)reqAbsError, (void)reqRelError, (void)norm;
    for (unsigned i = 0; i < fdim; i++) {
        val[i] = 0;
        err[i] = HUGE_VAL;
    }
    return 1;
}

TEST(a_lack_of_memory_in_hcubature_is_not_a_lack_of_accuracy)
{
    alphacalc_problem *problem = problem_from("d=20 b=4 schedule=cyclic method=cubature");
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_NO_MEMORY);
    assert_string_equal(alphacalc_message(problem), "out of memory");
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lack_of_memory_in_hcubature_is_not_a_lack_of_accuracy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
