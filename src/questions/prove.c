#include "models/isotropic/digits/prove.h"
#include "problem/problem.h"

alphacalc_status alphacalc_prove(alphacalc_problem *problem, int s, int *sign)
{
    *sign = 0;
    const setting *run = NULL;
    alphacalc_status status = isotropic_setting_of(problem, "a proof", &run);
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (s <= 0 || s % 2 != 0) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "a proof takes an even s above 0, not %d",
                           s);
    }
    if (run->kind == SCHEDULE_COSINE && run->levels > 4 && run->range > 0) {
        return problem_say(problem, ALPHACALC_NONE,
                           "a cosine schedule with more than 4 --levels has irrational stepsizes");
    }
    status = prove_setting(run, s, sign);
    if (status == ALPHACALC_NONE) {
        *sign = 0;
        return problem_say(problem, status, "the numbers in a proof at s = %d would be too large",
                           s);
    }
    return status == ALPHACALC_NO_MEMORY ? problem_no_memory(problem) : status;
}
