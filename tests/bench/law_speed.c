/* The processor time of `tail` on each reference row, on one thread, as a ratio to one two-state
 * solve by another build of the library.
 *
 * Usage: law_speed PATH_OF_LIBALPHACALC [STEPS]   with STEPS of simulation on the headline's rows
 */
#include "bench/peer.h"
#include "law/settings.h"
#include "support/reference.h"

#include <stdio.h>

enum { ROUNDS = 3 };

static double log_seconds, log_ratios;

static int ignore(void *context, alphacalc_part part, const alphacalc_record *record)
{
    (void)context, (void)part, (void)record;
    return 0;
}

static void time_row(const reference_row *row)
{
    double own = INFINITY;
    double theirs = INFINITY;
    alphacalc_set(row->problem, "threads", "1");
    for (int round = 0; round < ROUNDS; round++) {
        theirs = fmin(theirs, time_peer());
        double start = processor_seconds();
        assert_int_equal(alphacalc_ask(row->problem, "tail", ignore, NULL), ALPHACALC_OK);
        own = fmin(own, processor_seconds() - start);
    }
    log_seconds += log(own);
    log_ratios += log(own / theirs);
    printf("P = %-10.3g %6.0f ms %6.0f times %.0f us\n", reference_number(row, "probability"),
           1e3 * own, own / theirs, 1e6 * theirs);
}

static void compare(const char *name, quantity sampled, quantity solved)
{
    printf("%-12s %.5g in [%.5g, %.5g], solved %.7g\n", name, sampled.at.value, sampled.known.low,
           sampled.known.high, solved.at.value);
}

static void simulate(const char *steps)
{
    double levels[] = {20, 1000};
    found_law solved;
    found_law sampled;
    alphacalc_problem *problem = problem_from("schedule=markov p=0.3 d=20 b=4 threads=1");
    find_law(problem, levels, LENGTH(levels), &solved);
    alphacalc_set(problem, "method", "mc");
    alphacalc_set(problem, "samples", steps);
    double start = processor_seconds();
    find_law(problem, levels, LENGTH(levels), &sampled);
    printf("%s steps in %.0f s\n", steps, processor_seconds() - start);
    compare("constant", quantity_exp(sampled.law.log_constant),
            quantity_exp(solved.law.log_constant));
    for (size_t i = 0; i < LENGTH(levels); i++) {
        compare("probability", sampled.levels[i].probability, solved.levels[i].probability);
        compare("wait", sampled.levels[i].wait, solved.levels[i].wait);
    }
    alphacalc_free(problem);
}

int main(int count, char **words)
{
    if (count < 2 || !open_peer(words[1])) {
        fputs("usage: law_speed PATH_OF_LIBALPHACALC [STEPS]\n", stderr);
        return 2;
    }
    int rows = each_reference_row("law.csv", time_row);
    printf("geometric mean: %.0f ms, %.0f times the peer\n", 1e3 * exp(log_seconds / rows),
           exp(log_ratios / rows));
    if (count > 2) {
        simulate(words[2]);
    }
    return 0;
}
