/* log lambda of a scalar recursion, from log h in each state of a schedule. */
#ifndef ALPHACALC_SCHEDULE_COMBINER_H
#define ALPHACALC_SCHEDULE_COMBINER_H

#include "linalg/perron.h"
#include "schedule/schedule.h"

typedef struct {
    const schedule *plan;
    double *log_h;       /* for the caller to fill; it can be -INFINITY */
    double *sensitivity; /* of the last result to each log h */
    double *shares;
    perron *solver;
} combiner;

/* For any law but the uniform. False if memory runs out; it is then still safe to free. */
bool combiner_init(combiner *self, const schedule *plan);
void combiner_free(combiner *self);

/* With `of_logs`, the mean of log h instead, which gives rho. */
alphacalc_estimate combiner_log_rate(combiner *self, bool of_logs);

#endif
