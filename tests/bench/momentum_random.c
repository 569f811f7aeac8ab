/* The transfer operator on seeded random settings.
 *
 *     momentum_random FIRST_SEED COUNT [SECONDS]   with about SECONDS (0.05) for each truth
 *     momentum_random --mc FIRST_SEED COUNT        sets --method mc beside it
 *     momentum_random --show SEED                  prints a setting's command
 *
 * Exits 1 if an error or a bracket misses, or if more than 2% of the settings have no answer. */
#include "core/numeric.h"
#include "momentum/settings.h"

#include <cblas.h>
#include <gsl/gsl_sort_double.h>
#include <stdlib.h>
#include <string.h>

#define MOST_UNANSWERED 0.02
#define TRUTH_SECONDS 0.05
#define MC_SECONDS 1.0
#define MOST_MC_MISSES 0.02

enum { EXACT_ALPHA, OTHER_ALPHA, RATE, RHO, COMPARISONS };

typedef struct {
    size_t count, missed;
    double worst;
} tally;

static void count_miss(tally *sum, double miss)
{
    sum->count += !isnan(miss);
    sum->missed += fabs(miss) > 1;
    sum->worst = fmax(sum->worst, fabs(miss));
}

static void print_row(const known_problem *drawn, const setting_outcome *found)
{
    const known_optimizer *sgd = &drawn->sgd;
    printf("%-5lu %7zu %5zu %-10s %.3f%c%c%c%c %7.4g %-10s %11.7g %8.2g %6.2f%c %3d %6.2f %8.2g "
           "%6.2f %7.3f\n",
           drawn->seed, drawn->d, drawn->b, known_law_name(drawn->schedule.law), sgd->momenta[0],
           sgd->varies ? 'v' : '-', sgd->nesterov ? 'n' : '-', sgd->decay > 0 ? 'w' : '-',
           sgd->mse ? 'm' : '-', drawn->alpha, alphacalc_status_name(found->status),
           found->alpha.value, found->alpha.error, found->alpha_miss, found->is_exact ? '=' : '~',
           found->s, found->rate_miss, found->rho.error / fabs(found->rho.value), found->rho_miss,
           found->seconds);
    if (found->status == ALPHACALC_INACCURATE) {
        printf("# alpha lies in [%.7g, %.7g]\n", found->bracket.low, found->bracket.high);
    }
    fflush(stdout);
}

static int judge_all(unsigned long first, size_t count, double seconds)
{
    static const char *const names[] = {
        "alpha against exact moments", "alpha against a finer solve",
        "log lambda against exact moments", "rho against a finer solve"};
    tally sums[COMPARISONS] = {{0}};
    size_t unanswered = 0;
    size_t missed = 0;
    double *times = calloc(count, sizeof *times);
    puts("seed        d     b schedule   optimizer  target status           alpha    error   miss  "
         "  s   miss rho_share  miss seconds");
    for (size_t i = 0; times && i < count; i++) {
        known_problem drawn = setting_draw(first + i);
        setting_outcome found = setting_judge(&drawn, seconds);
        print_row(&drawn, &found);
        count_miss(&sums[found.is_exact ? EXACT_ALPHA : OTHER_ALPHA], found.alpha_miss);
        count_miss(&sums[RATE], found.rate_miss);
        count_miss(&sums[RHO], found.rho_miss);
        unanswered += found.status != ALPHACALC_OK;
        missed += found.bracket_misses;
        times[i] = found.seconds;
        known_free(&drawn);
    }
    if (!times) {
        return 2;
    }
    printf("# unanswered: %zu of %zu; brackets that miss: %zu\n", unanswered, count, missed);
    for (size_t i = 0; i < COMPARISONS; i++) {
        printf("# %s: %zu, of which %zu miss; the worst is %.2f of its error\n", names[i],
               sums[i].count, sums[i].missed, sums[i].worst);
        missed += sums[i].missed;
    }
    gsl_sort(times, 1, count);
    printf("# seconds: median %.3f, 90%% %.3f, most %.3f\n", times[count / 2],
           times[count * 9 / 10], times[count - 1]);
    free(times);
    return missed > 0 || (double)unanswered > MOST_UNANSWERED * (double)count;
}

/* The sampled solver beside the operator, by the rule of known.c. */
static int compare_with_mc(unsigned long first, size_t count)
{
    tally sum = {0};
    size_t brackets = 0;
    size_t wrong = 0;
    for (unsigned long seed = first; seed < first + count; seed++) {
        known_problem drawn = setting_draw(seed);
        setting_scale(&drawn, TRUTH_SECONDS);
        alphacalc_problem *problem = setting_pose(&drawn);
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        alphacalc_set_number(problem, "budget", MC_SECONDS);
        if (alphacalc_solve(problem, &alpha, &rho) == ALPHACALC_OK) {
            drawn.alpha = alpha.value;
            drawn.rho = NAN;
            known_outcome found = known_solve(&drawn, MC_SECONDS);
            count_miss(&sum, found.alpha_miss);
            brackets += found.status == ALPHACALC_INACCURATE;
            wrong += found.verdict == KNOWN_WRONG;
            printf("%-5lu %11.7g %-11s %8.5g %6.2f [%.4g, %.4g]%s\n", seed, alpha.value,
                   alphacalc_status_name(found.status), found.alpha.value, found.alpha_miss,
                   found.alpha_bracket.low, found.alpha_bracket.high,
                   found.verdict == KNOWN_WRONG ? " WRONG" : "");
            fflush(stdout);
        }
        alphacalc_free(problem);
        known_free(&drawn);
    }
    printf("# mc: %zu answers, of which %zu miss; %zu brackets; %zu wrong\n", sum.count, sum.missed,
           brackets, wrong);
    return wrong > 0 || (double)sum.missed > MOST_MC_MISSES * (double)sum.count;
}

int main(int count, char **words)
{
    openblas_set_num_threads(1);
    long number = count > 2 ? strtol(words[2], NULL, 10) : -1;
    if (number >= 0 && strcmp(words[1], "--show") == 0) {
        known_problem drawn = setting_draw((unsigned long)number);
        setting_scale(&drawn, TRUTH_SECONDS);
        bool shown = known_show(&drawn, ".", stdout);
        known_free(&drawn);
        return shown ? 0 : 2;
    }
    if (count == 4 && number >= 0 && strcmp(words[1], "--mc") == 0) {
        return compare_with_mc((unsigned long)number, strtoul(words[3], NULL, 10));
    }
    if (number < 1) {
        fputs("usage: momentum_random FIRST_SEED COUNT [SECONDS], --mc FIRST_SEED COUNT, or --show "
              "SEED\n",
              stderr);
        return 2;
    }
    return judge_all(strtoul(words[1], NULL, 10), (size_t)number,
                     count > 3 ? strtod(words[3], NULL) : TRUTH_SECONDS);
}
