/* Gives an answer the shape that its request asks for, and its figure. */
#ifndef ALPHACALC_API_SHAPE_H
#define ALPHACALC_API_SHAPE_H

#include "api/session.h"
#include "commands/sheet.h"

/* Of one problem, before it is sent. */
void shape_answer(question *q);

/* After the last of many rows: sends their pivoted table and their figure. */
void shape_rows(session *call, const sheet *kept);

#endif
