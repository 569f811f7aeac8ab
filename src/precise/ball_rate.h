/* From an enclosure of h at each level of a schedule to one of its rate. */
#ifndef ALPHACALC_PRECISE_BALL_RATE_H
#define ALPHACALC_PRECISE_BALL_RATE_H

#include "precise/ball.h"
#include "precise/exact_schedule.h"

/* log lambda, for finitely many stepsizes and positive `h`. It adds a few times 2^-bits to the
 * relative widths of h, or is not finite. OK or NO_MEMORY, with no message. */
alphacalc_status ball_log_rate(arb_ptr log_rate, const exact_schedule *exact, arb_srcptr h,
                               long bits);

#endif
