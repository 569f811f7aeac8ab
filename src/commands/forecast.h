/* The answer of `forecast`, between its parts. */
#ifndef ALPHACALC_COMMANDS_FORECAST_H
#define ALPHACALC_COMMANDS_FORECAST_H

#include "commands/outcome.h"
#include "questions/law.h"

/* A value of a series. Past the range of a double, or where the work stopped, it is only bounded.
 */
quantity series_at(const loss_series *series, size_t step);

/* The step, from 1, at which the mean is furthest above a typical run, if that is far; or 0. */
size_t step_of_rare_runs(const loss_forecast *found);

void explain_forecast(const question *q, const loss_forecast *found);
void draw_forecast(const question *q, const loss_forecast *found);

#endif
