/* The questions about the size of the iterates, and not only about their tail index. */
#ifndef ALPHACALC_QUESTIONS_LAW_H
#define ALPHACALC_QUESTIONS_LAW_H

#include "model/law.h"
#include "problem/problem.h"
#include "runs/forecast.h"

/* OK if the problem has what a stationary law needs, beyond being stable; else BAD_INPUT. It also
 * says whether the loss is a function of the distance. */
alphacalc_status law_check(alphacalc_problem *problem, bool *is_round);

/* For a stable problem that passed that check. `law` has its alpha and its levels. It is solved if
 * the model can, and else sampled. INACCURATE comes with what is known. */
alphacalc_status law_find(alphacalc_problem *problem, stationary_law *law);

/* `result` has its sizes, its levels and room for its series. INACCURATE comes with what is known.
 */
alphacalc_status forecast_find(alphacalc_problem *problem, loss_forecast *result);

#endif
