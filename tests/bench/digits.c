/* Times 40 digits of the headline alpha on one thread. digits.py runs this beside mpmath. */
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DIGITS = 40, REPEATS = 3 };

int main(void)
{
    alphacalc_problem *problem =
        problem_from("schedule=markov p=0.3 d=20 b=4 eta=0.288 range=0.072 threads=1");
    char alpha[DIGITS + 32];
    char rho[DIGITS + 32];
    alphacalc_status status = ALPHACALC_OK;
    clock_t start = clock();
    for (int i = 0; i < REPEATS && status == ALPHACALC_OK; i++) {
        status = alphacalc_solve_digits(problem, DIGITS, alpha, rho, sizeof alpha);
    }
    if (status == ALPHACALC_OK) {
        printf("%s %.4f\n", alpha, (double)(clock() - start) / CLOCKS_PER_SEC / REPEATS);
    } else {
        fprintf(stderr, "%s\n", alphacalc_message(problem));
    }
    alphacalc_free(problem);
    return status == ALPHACALC_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
