/* A look at some of the rows before any work, or any output. */
#ifndef ALPHACALC_API_SURVEY_H
#define ALPHACALC_API_SURVEY_H

#include "api/cases.h"
#include "commands/sheet.h"
#include "io/write/writer.h"

/* Refuses what is wrong with all the rows of --vary, since that is a fault of the request. Else it
 * fills in what the request needs to know of them, opens `kept` if they are to be kept, and sends
 * the head of the table. */
bool survey_rows(session *call, const case_source *cases, table_layout *table, sheet *kept);

/* Widens `ratios` by that of a row. */
void survey_mean(const question *row, interval *ratios);

#endif
