/* How often the default interval for a spectrum or a table covers the truth.
 * Usage: bench_particles_coverage [SEEDS [PART OF A NAME]] */
#include "support/check.h"

#include "particles/cases.h"
#include "support/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static long seeds = 100;
static const char *wanted = "";
static long cases, all_runs, all_misses;

static void study(const char *name, alphacalc_problem *problem, double truth, double slack)
{
    long first_seed = cases++ * seeds;
    if (!strstr(name, wanted)) {
        return;
    }
    long answers = 0;
    long misses = 0;
    double width = 0;
    double offset = 0;
    clock_t start = clock();
    alphacalc_set_number(problem, "threads", 1);
    for (long seed = 1; seed <= seeds; seed++) {
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        alphacalc_set_number(problem, "seed", (double)(first_seed + seed));
        if (alphacalc_solve(problem, &alpha, &rho) == ALPHACALC_OK) {
            answers++;
            misses += fabs(alpha.value - truth) > alpha.error + slack;
            width += alpha.error / truth;
            offset += (alpha.value - truth) / alpha.error;
        }
    }
    printf("| %s | %.4g | %ld | %ld | %.2g%% | %+.2f | %.1f |\n", name, truth, answers, misses,
           100 * width / (double)answers, offset / (double)answers,
           (double)(clock() - start) / CLOCKS_PER_SEC / (double)seeds);
    fflush(stdout);
    all_runs += seeds;
    all_misses += misses + seeds - answers;
}

/* The one fractional index there is good to 0.001. */
static void study_row(const reference_row *row)
{
    char name[40];
    snprintf(name, sizeof name, "spectra.csv, line %d", row->line);
    study(name, row->problem, row->alpha, row->alpha == floor(row->alpha) ? 0 : 0.001);
}

static void study_flat(const char *name, size_t d, const char *options)
{
    alphacalc_problem *problem = problem_with((recipe){0, d, 0, 0}, options);
    study(name, problem, alpha_of("%s d=%zu", options, d).value, 0);
    alphacalc_free(problem);
}

int main(int count, char **arguments)
{
    seeds = count > 1 ? strtol(arguments[1], NULL, 10) : seeds;
    wanted = count > 2 ? arguments[2] : wanted;
    puts("| Case | α | Answers | Misses | Error | Mean offset / error | CPU seconds |");
    puts("| --- | --- | --- | --- | --- | --- | --- |");
    each_reference_row("spectra.csv", study_row);
    study_flat("flat, d = 20, two states", 20, "b=4 schedule=markov p=0.3");
    study_flat("flat, d = 5, cosine", 5, "b=32 eta=0.3 schedule=cosine levels=20");
    for (size_t i = 0; i < known_case_count; i++) {
        const known_case *known = &known_cases[i];
        alphacalc_problem *problem = problem_with(known->rows, known->options);
        study(known->name, problem, known->alpha, known->slack);
        alphacalc_free(problem);
    }
    printf("\n%ld of %ld runs missed or gave no answer.\n", all_misses, all_runs);
    return 0;
}
