/* The time of one enclosure of h to 1e-9, beside MPFR's ten digits, which prove nothing. The
 * stepsizes and orders are those of the proofs on the built-in grid of `check`.
 *
 * Usage: bench_enclosures [CASES], a seeded sample of that grid. */
#include "support/check.h"

#include "commands/check_grid.h"
#include "commands/tally.h"
#include "precise/decimal.h"
#include "questions/certificate.h"

#include <stdio.h>
#include <stdlib.h>

/* The width is then below WIDTH. */
enum { BITS = 33 };
#define WIDTH 1e-9

typedef struct {
    double log_seconds, log_peer, longest;
    long count, too_wide;
} timings;

static alphacalc_problem *grid_problem(size_t index)
{
    assignment changes[MOST_AXES];
    alphacalc_problem *problem = alphacalc_new();
    for (size_t i = check_grid_row(index, changes); i-- > 0;) {
        if (changes[i].text) {
            problem_set(problem, changes[i].id, changes[i].text);
        } else {
            problem_put(problem, changes[i].id, changes[i].number);
        }
    }
    return problem;
}

static void time_one(const alphacalc_problem *of, double s, timings *sum)
{
    const option_value *given = of->options;
    alphacalc_problem *step =
        problem_from("d=%.0f b=%.0f eta=%.15g threads=1", given[OPTION_D].number,
                     given[OPTION_B].number, given[OPTION_ETA].number + given[OPTION_RANGE].number);
    const setting *run = NULL;
    interval found;
    char order[DECIMAL_SIZE];
    char texts[3][DECIMAL_SLACK + 10];
    assert_int_equal(setting_of(step, &run), ALPHACALC_OK);
    double start = processor_seconds();
    run->model->enclose(run, s, BITS, &found);
    double middle = processor_seconds();
    assert_int_equal(alphacalc_rate_digits(step, decimal_format(s, order), 10, texts[0], texts[1],
                                           texts[2], sizeof texts[0]),
                     ALPHACALC_OK);
    sum->log_peer += log(processor_seconds() - middle);
    sum->log_seconds += log(middle - start);
    sum->longest = larger(sum->longest, middle - start);
    sum->too_wide += !(found.high - found.low <= WIDTH);
    sum->count++;
    alphacalc_free(step);
}

int main(int argc, char **argv)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    timings sum = {0};
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 100; left > 0; left--) {
        alphacalc_problem *problem =
            grid_problem(gsl_rng_uniform_int(generator, check_grid_size()));
        for (size_t i = 0; claim_entry_at(i); i++) {
            judgement ruling;
            assert_int_equal(claim_judge(problem, claim_entry_at(i), &ruling), ALPHACALC_OK);
            double low = smaller(ruling.found.heavier.value, ruling.found.lighter.value);
            double high = larger(ruling.found.heavier.value, ruling.found.lighter.value);
            double s = certificate_order(low, smaller(high, 2 * low + 2));
            if (judgement_is_strict(&ruling) && low <= LIGHT_INDEX && !isnan(s)) {
                time_one(problem, s, &sum);
            }
        }
        alphacalc_free(problem);
    }
    double seconds = exp(sum.log_seconds / (double)sum.count);
    printf("%ld enclosures, %ld of them too wide: %.3g s as a geometric mean, which is %.3g times "
           "MPFR's; the longest %.3g s\n",
           sum.count, sum.too_wide, seconds, seconds / exp(sum.log_peer / (double)sum.count),
           sum.longest);

    alphacalc_problem *headline = problem_from("schedule=markov p=0.3 d=20 b=4 threads=1");
    proved_index proved;
    char texts[2][DECIMAL_SLACK + 10];
    double start = processor_seconds();
    assert_int_equal(certificate_index(headline, &proved), ALPHACALC_OK);
    double middle = processor_seconds();
    alphacalc_solve_digits(headline, 10, texts[0], texts[1], sizeof texts[0]);
    printf("solve --prove of the main command's setting: %.3g s, which is %.3g times --digits 10\n",
           middle - start, (middle - start) / (processor_seconds() - middle));
    alphacalc_free(headline);
    return sum.too_wide > 0;
}
