/* The sampled solver on seeded problems with a known answer.
 *
 *     known FIRST_SEED COUNT [SECONDS]   solves each, on one thread, within SECONDS (5)
 *     known --list FIRST_SEED COUNT      prints the problems alone
 *     known --show SEED FOLDER           writes a problem's files, and prints its command
 *
 * With --momentum before these, the problems have momentum, weight decay or the loss MSE.
 *
 * Exits 1 unless no alpha, status or rho is wrong by more than twice its error, 98% of the answers
 * lie within it, and at most 3% of the problems are unanswered. A bracket that misses the truth is
 * a wrong answer, and each must say on which side of 2 alpha lies. */
#include "known/known.h"

#include <cblas.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_WITHIN 0.98
#define MOST_UNANSWERED 0.03

static known_problem (*draw)(unsigned long seed) = known_draw;

static int usage(void)
{
    fputs("usage: known [--momentum] FIRST_SEED COUNT [SECONDS]\n"
          "       known [--momentum] --list FIRST_SEED COUNT\n"
          "       known [--momentum] --show SEED FOLDER\n",
          stderr);
    return 2;
}

/* NaN unless the text is a number from 0 to 4e9. */
static double number(const char *text)
{
    char *end = NULL;
    double value = strtod(text, &end);
    return end > text && !*end && value >= 0 && value <= 4e9 ? value : NAN;
}

static void print_header(bool solving)
{
    printf("%-7s %-10s %-4s %4s %5s %4s %-10s %10s %11s", "seed", "family", "hard", "d", "rows",
           "b", "schedule", "true_alpha", "true_rho");
    if (draw == known_draw_momentum) {
        printf(" %-9s", "optimizer");
    }
    if (solving) {
        printf(" %-11s %10s %8s %6s %11s %8s %8s %7s %s", "status", "alpha", "error", "miss", "rho",
               "error", "miss", "seconds", "verdict");
    }
    putchar('\n');
}

static void print_problem(const known_problem *known)
{
    printf("%-7lu %-10s %-4s %4zu %5zu %4zu %-10s ", known->seed, known->family,
           known->hard ? "hard" : "-", known->d, known->rows, known->b,
           known_law_name(known->schedule.law));
    if (known->status == ALPHACALC_OK) {
        printf("%10.7g", known->alpha);
    } else {
        printf("%10s", alphacalc_status_name(known->status));
    }
    printf(" %11.5g", known->rho);
    if (known->has_optimizer) {
        /* The first momentum; then v if it varies, n for Nesterov, w for decay, m for MSE. */
        const known_optimizer *sgd = &known->sgd;
        printf(" %.3f%c%c%c%c", sgd->momenta[0], sgd->varies ? 'v' : '-', sgd->nesterov ? 'n' : '-',
               sgd->decay > 0 ? 'w' : '-', sgd->mse ? 'm' : '-');
    }
}

static void print_outcome(const known_outcome *outcome)
{
    static const char *const verdicts[] = {"within", "outside", "WRONG", "unanswered"};
    printf(" %-11s %10.6g %8.2g %6.2f %11.5g %8.2g %8.2f %7.3f %s%s",
           alphacalc_status_name(outcome->status), outcome->alpha.value, outcome->alpha.error,
           outcome->alpha_miss, outcome->rho.value, outcome->rho.error, outcome->rho_miss,
           outcome->seconds, verdicts[outcome->verdict],
           outcome->rho_verdict == KNOWN_WRONG ? ",WRONG_RHO" : "");
    if (outcome->status == ALPHACALC_INACCURATE) {
        printf("%s alpha in [%g, %g], rho in [%g, %g]", outcome->loose ? ",LOOSE" : "",
               outcome->alpha_bracket.low, outcome->alpha_bracket.high, outcome->rho_bracket.low,
               outcome->rho_bracket.high);
    }
}

/* Prints the answers to one question, and says whether they keep the rule. */
static bool summarize(const char *name, const size_t *tally)
{
    size_t answers = tally[KNOWN_WITHIN] + tally[KNOWN_OUTSIDE] + tally[KNOWN_WRONG];
    double within = answers ? (double)tally[KNOWN_WITHIN] / (double)answers : 1;
    printf("# %s: %zu answers, %zu wrong by more than twice the error, %.2f%% within it\n", name,
           answers, tally[KNOWN_WRONG], 100 * within);
    return tally[KNOWN_WRONG] == 0 && within >= LEAST_WITHIN;
}

static int solve_all(unsigned long first, size_t count, double budget)
{
    size_t alphas[KNOWN_VERDICTS] = {0};
    size_t rhos[KNOWN_VERDICTS] = {0};
    size_t loose = 0;
    double *seconds = calloc(count, sizeof(double));
    if (!seconds) {
        return 2;
    }
    print_header(true);
    for (size_t i = 0; i < count; i++) {
        known_problem known = draw(first + i);
        print_problem(&known);
        fflush(stdout);
        known_outcome outcome = known_solve(&known, budget);
        print_outcome(&outcome);
        putchar('\n');
        alphas[outcome.verdict]++;
        rhos[outcome.rho_verdict]++;
        loose += outcome.loose;
        seconds[i] = outcome.seconds;
        known_free(&known);
    }
    bool kept = summarize("alpha", alphas);
    kept &= summarize("rho", rhos);
    double unanswered = (double)alphas[KNOWN_UNANSWERED] / (double)count;
    kept &= unanswered <= MOST_UNANSWERED && loose == 0;
    gsl_sort(seconds, 1, count);
    printf("# unanswered in %g s: %zu of %zu, %.2f%%\n", budget, alphas[KNOWN_UNANSWERED], count,
           100 * unanswered);
    printf("# brackets looser than lambda(2) makes them: %zu\n", loose);
    printf("# seconds: median %.3f, 90%% %.3f, most %.3f\n", seconds[count / 2],
           seconds[count * 9 / 10], seconds[count - 1]);
    printf("# the rule %s\n", kept ? "holds" : "FAILS");
    free(seconds);
    return !kept;
}

static int list_all(unsigned long first, size_t count)
{
    print_header(false);
    for (size_t i = 0; i < count; i++) {
        known_problem known = draw(first + i);
        print_problem(&known);
        putchar('\n');
        known_free(&known);
    }
    return 0;
}

static int show(unsigned long seed, const char *folder)
{
    known_problem known = draw(seed);
    printf("# ");
    print_problem(&known);
    putchar('\n');
    bool written = known_show(&known, folder, stdout);
    if (!written) {
        perror(folder);
    }
    known_free(&known);
    return written ? 0 : 2;
}

int main(int count, char **words)
{
    openblas_set_num_threads(1);
    if (count > 1 && strcmp(words[1], "--momentum") == 0) {
        draw = known_draw_momentum;
        words++;
        count--;
    }
    const char *mode = count > 1 && strncmp(words[1], "--", 2) == 0 ? words[1] : "";
    words += *mode ? 2 : 1;
    count -= *mode ? 2 : 1;
    if (count < 2 || count > (*mode ? 2 : 3) || isnan(number(words[0]))) {
        return usage();
    }
    unsigned long seed = (unsigned long)number(words[0]);
    if (strcmp(mode, "--show") == 0) {
        return show(seed, words[1]);
    }
    double problems = number(words[1]);
    double budget = count == 3 ? number(words[2]) : 5;
    if (!(problems >= 1 && budget > 0)) {
        return usage();
    }
    if (strcmp(mode, "--list") == 0) {
        return list_all(seed, (size_t)problems);
    }
    return *mode ? usage() : solve_all(seed, (size_t)problems, budget);
}
