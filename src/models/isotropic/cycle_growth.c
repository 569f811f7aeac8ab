/* The largest typical growth within a cycle: the greatest sum of rho over consecutive steps. */
#include "core/numeric.h"
#include "models/isotropic/model.h"
#include "models/isotropic/step/step.h"

#include <stdlib.h>

/* A longer cycle takes rho from parabolas through this many evenly spaced stepsizes. */
enum { TABLE_SIZE = 129 };

/* rho = at + x (slope + x bend), for x within one entry of the table. */
typedef struct {
    double at, slope, bend, error;
} parabola;

static parabola parabola_at(const step_point *table, int entry)
{
    int middle = (int)clamp(entry, 1, TABLE_SIZE - 2);
    double below = table[middle - 1].result.value;
    double at = table[middle].result.value;
    double above = table[middle + 1].result.value;
    double bend = below - 2 * at + above;
    /* The next difference measures what the parabola leaves out. */
    double other_bend = middle > 1 ? table[middle - 2].result.value - 2 * below + at
                                   : at - 2 * above + table[middle + 2].result.value;
    return (parabola){table[entry].result.value, (above - below) / 2 + (entry - middle) * bend,
                      bend / 2, fabs(bend - other_bend) / 2 + total_error(&table[middle].result)};
}

/* A stretch either lies within the list, or wraps around and leaves out one that does. */
static alphacalc_estimate greatest_stretch(const schedule *plan, const step_point *table)
{
    bool direct = plan->states <= TABLE_SIZE;
    parabola curves[TABLE_SIZE];
    for (int j = 0; j < (int)smaller((double)plan->states, TABLE_SIZE); j++) {
        const growth *rho = &table[j].result;
        curves[j] = direct ? (parabola){rho->value, 0, 0, total_error(rho)} : parabola_at(table, j);
    }
    double density = (TABLE_SIZE - 1) / larger(plan->highest - plan->lowest, 1e-300);
    alphacalc_estimate total = {0, 0};
    double rising = 0;
    double falling = 0;
    double most = 0;
    double least = 0;
    for (size_t i = 0; i < plan->states; i++) {
        double x = direct ? (double)(int)i : (schedule_step(plan, i) - plan->lowest) * density;
        int entry = (int)clamp(x + 0.5, 0, TABLE_SIZE - 1);
        const parabola *rho = &curves[entry];
        x -= entry;
        double change = schedule_weight(plan, i) * (rho->at + x * (rho->slope + x * rho->bend));
        total.value += change;
        total.error += schedule_weight(plan, i) * rho->error + ROUNDOFF * fabs(total.value);
        rising = larger(rising + change, 0);
        falling = smaller(falling + change, 0);
        most = larger(most, rising);
        least = smaller(least, falling);
    }
    return (alphacalc_estimate){most > 0 ? larger(most, total.value - least) : 0, total.error};
}

alphacalc_status isotropic_cycle_growth(const setting *run, alphacalc_estimate *log_growth)
{
    const schedule *plan = &run->plan;
    size_t count = plan->states <= TABLE_SIZE ? plan->states : TABLE_SIZE;
    step_point *table = malloc(count * sizeof *table);
    step_method *method = quad_method_new(run);
    alphacalc_status status = table && method ? ALPHACALC_OK : context_no_memory(run->caller);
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
