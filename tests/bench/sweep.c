/* The processor time of a sweep in each format, over that of the same solves in a library, which
 * can be that of a release. The two take turns, and the median of the ratios is printed.
 *
 * Usage: bench_sweep PATH_OF_ALPHACALC PATH_OF_A_LIBRARY */
#include "support/check.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gsl/gsl_statistics_double.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POINTS = 5000, ROUNDS = 31 };

#define FROM(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static double time_solves(void *library)
{
    static const char *const options[][2] = {
        {"schedule", "markov"}, {"p", "0.3"}, {"d", "20"}, {"b", "4"}, {"threads", "1"}};
    __auto_type set_number = FROM(library, alphacalc_set_number);
    __auto_type solve = FROM(library, alphacalc_solve);
    alphacalc_problem *problem = FROM(library, alphacalc_new)();
    for (size_t i = 0; i < LENGTH(options); i++) {
        FROM(library, alphacalc_set)(problem, options[i][0], options[i][1]);
    }
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    clock_t start = clock();
    for (int i = 0; i < POINTS; i++) {
        set_number(problem, "eta", 0.25 + 0.05 * i / (POINTS - 1));
        assert_int_equal(solve(problem, &alpha, &rho), ALPHACALC_OK);
    }
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    FROM(library, alphacalc_free)(problem);
    return seconds;
}

/* Its start is included. */
static double time_sweep(char *command, char *format)
{
    char vary[64];
    snprintf(vary, sizeof vary, "--vary=eta=0.25:0.3:%d", POINTS);
    char *argv[] = {command,       "sweep", "--schedule=markov", "--p=0.3", "--d=20", "--b=4",
                    "--threads=1", vary,    "--format",          format,    NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    assert_int_equal(posix_spawn(&child, command, &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    struct rusage used;
    assert_true(wait4(child, &status, 0, &used) == child && status == 0);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[2], RTLD_NOW | RTLD_DEEPBIND) : NULL;
    if (!library) {
        fputs("usage: bench_sweep PATH_OF_ALPHACALC PATH_OF_A_LIBRARY\n", stderr);
        return 2;
    }
    char *formats[] = {"json", "csv", "table"};
    for (size_t i = 0; i < LENGTH(formats); i++) {
        double ratios[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            ratios[round] = time_sweep(argv[1], formats[i]) / time_solves(library);
        }
        printf("%s: %.2f times the solves (target 1.2, for those of release 1.0.0)\n", formats[i],
               gsl_stats_median(ratios, 1, ROUNDS));
    }
    return 0;
}
