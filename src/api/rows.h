#ifndef ALPHACALC_API_ROWS_H
#define ALPHACALC_API_ROWS_H

#include "api/cases.h"

/* Answers many problems on all cores, in order and in constant memory. A row that fails is noted,
 * and the others are still answered. */
void answer_rows(session *call, const case_source *cases);

#endif
