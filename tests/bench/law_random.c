/* The stationary law on seeded random settings.
 *
 *     law_random FIRST_SEED COUNT         the solved constant against its closed form at an even
 * alpha, and the solved law against its rational moments law_random FIRST_SEED COUNT STEPS   the
 * intervals from so many sampled steps, against the solved law
 *
 * Exits 1 if a solved result misses, or if fewer than 98% of any kind of interval cover. */
#include "law/moments.h"
#include "law/settings.h"

#include <stdio.h>
#include <stdlib.h>

/* The accuracy of the closed form, whose slope is a difference of rates. */
#define TRUTH_ERROR 2e-7

static int check_solved(unsigned long first, unsigned long count)
{
    size_t checked = 0;
    size_t misses = 0;
    double worst[2] = {0};
    for (unsigned long seed = first; seed < first + count; seed++) {
        char words[256];
        bool of_constant = seed % 3 > 0;
        /* A higher moment rests on chances below 1e-12. */
        int n = 1 + (int)(seed / 8 % (of_constant ? MOST_POWER : 4));
        alphacalc_problem *problem =
            draw_setting(seed, 300, of_constant ? 2 * n : 5.3 * n + 2, words);
        if (!problem) {
            continue;
        }
        found_law found;
        find_law(problem, NULL, 0, &found);
        alphacalc_estimate own = found.law.log_constant.at;
        double miss = found.status != ALPHACALC_OK ? NAN
                      : of_constant                ? own.value - exact_log_constant(problem, n)
                                    : solved_moment(problem, n) / exact_moment(problem, n) - 1;
        if (!(fabs(miss) <= (of_constant ? own.error + TRUTH_ERROR : 1e-6))) {
            printf("%lu %s: %s %.2g\n", seed, words, of_constant ? "log C" : "moment", miss);
            misses++;
        }
        worst[of_constant] = fmax(worst[of_constant], fabs(miss));
        checked++;
        alphacalc_free(problem);
    }
    printf("%zu settings, %zu miss; at worst %.1e in log C and %.1e in a moment\n", checked, misses,
           worst[1], worst[0]);
    return misses > 0;
}

static int check_sampled(unsigned long first, unsigned long count, double steps)
{
    static const char *const names[RESULT_KINDS] = {"quantile", "probability", "wait",
                                                    "risk",     "constant",    "onset"};
    coverage tally = {0};
    int fails = 0;
    for (unsigned long seed = first; seed < first + count; seed++) {
        if (compare_sampled(seed, steps, &tally)) {
            printf("%lu ", seed);
        }
    }
    puts("miss something");
    for (result_kind kind = 0; kind < RESULT_KINDS; kind++) {
        double total = (double)(tally.values[kind] + tally.bounds[kind]);
        printf("%-12s %5zu values, %4zu bounds, %.1f%% cover\n", names[kind], tally.values[kind],
               tally.bounds[kind], 100 * (1 - (double)tally.misses[kind] / total));
        fails |= (double)tally.misses[kind] > 0.02 * total;
    }
    printf("%zu levels were extrapolated, and %zu of them miss\n", tally.extrapolated,
           tally.extrapolated_misses);
    return fails;
}

int main(int count, char **words)
{
    if (count < 3) {
        fputs("usage: law_random FIRST_SEED COUNT [STEPS]\n", stderr);
        return 2;
    }
    unsigned long first = strtoul(words[1], NULL, 10);
    unsigned long settings = strtoul(words[2], NULL, 10);
    setvbuf(stdout, NULL, _IONBF, 0);
    return count > 3 ? check_sampled(first, settings, strtod(words[3], NULL))
                     : check_solved(first, settings);
}
