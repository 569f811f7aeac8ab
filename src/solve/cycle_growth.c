/* The largest typical growth within a cycle: the greatest sum of rho over consecutive steps. */
#include "core/numeric.h"
#include "problem/problem.h"
#include "step/step.h"

#include <stdlib.h>

/* A longer cycle takes rho from parabolas through this many evenly spaced stepsizes. */
enum { TABLE_SIZE = 257 };

static alphacalc_estimate rho_of(const schedule *plan, const step_point *table, size_t state)
{
    if (plan->states <= TABLE_SIZE) {
        return (alphacalc_estimate){table[state].result.value, total_error(&table[state].result)};
    }
    double width = larger(plan->highest - plan->lowest, DBL_MIN);
    double x = (schedule_step(plan, state) - plan->lowest) / width * (TABLE_SIZE - 1);
    int middle = (int)clamp(x + 0.5, 1, TABLE_SIZE - 2);
    double below = table[middle - 1].result.value;
    double at = table[middle].result.value;
    double above = table[middle + 1].result.value;
    double bend = below - 2 * at + above;
    /* The next difference measures what the parabola leaves out. */
    double other_bend = middle > 1 ? table[middle - 2].result.value - 2 * below + at
                                   : at - 2 * above + table[middle + 2].result.value;
    x -= middle;
    return (alphacalc_estimate){at + x * (above - below + x * bend) / 2,
                                fabs(bend - other_bend) / 2 + total_error(&table[middle].result)};
}

/* A stretch either lies within the list, or wraps around and leaves out one that does. */
static alphacalc_estimate greatest_stretch(const schedule *plan, const step_point *table)
{
    alphacalc_estimate total = {0, 0};
    double rising = 0;
    double falling = 0;
    double most = 0;
    double least = 0;
    for (size_t i = 0; i < plan->states; i++) {
        alphacalc_estimate rho = rho_of(plan, table, i);
        double change = schedule_weight(plan, i) * rho.value;
        total.value += change;
        total.error += schedule_weight(plan, i) * rho.error + ROUNDOFF * fabs(total.value);
        rising = larger(rising + change, 0);
        falling = smaller(falling + change, 0);
        most = larger(most, rising);
        least = smaller(least, falling);
    }
    return (alphacalc_estimate){most > 0 ? larger(most, total.value - least) : 0, total.error};
}

alphacalc_status alphacalc_cycle_growth(alphacalc_problem *problem, alphacalc_estimate *log_growth)
{
    *log_growth = (alphacalc_estimate){NAN, NAN};
    const setting *run = NULL;
    alphacalc_status status = setting_of(problem, &run);
    if (status != ALPHACALC_OK) {
        return status;
    }
    const schedule *plan = &run->plan;
    if (plan->law != LAW_CYCLE || run->features) {
        return problem_say(problem, ALPHACALC_NONE, "this needs a cycle and isotropic data");
    }
    size_t count = plan->states <= TABLE_SIZE ? plan->states : TABLE_SIZE;
    step_point *table = malloc(count * sizeof *table);
    step_method *method = quad_method_new(run);
    status = table && method ? ALPHACALC_OK : problem_no_memory(problem);
    for (size_t j = 0; j < count && status == ALPHACALC_OK; j++) {
        double place = (double)j / (TABLE_SIZE - 1);
        step_point_init(&table[j], run,
                        plan->states <= TABLE_SIZE
                            ? schedule_step(plan, j)
                            : plan->lowest + place * (plan->highest - plan->lowest));
        status = evaluate_steps(method, &table[j], 1, 0);
    }
    if (status == ALPHACALC_OK) {
        *log_growth = greatest_stretch(plan, table);
    }
    free(method);
    free(table);
    return status;
}
