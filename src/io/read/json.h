/* JSON, JSON lines and printed arrays as rows of cells. */
#ifndef ALPHACALC_IO_READ_JSON_H
#define ALPHACALC_IO_READ_JSON_H

#include "io/read/report.h"

typedef struct json_rows json_rows;

/* Whether a file that begins so is JSON, or an array as Python, NumPy or PyTorch prints it. */
bool json_rows_fit(const char *head);

/* Takes over `text`, and checks all of it. NULL on failure. */
json_rows *json_rows_open(char *text, const char *name, read_report *report);
void json_rows_close(json_rows *rows); /* accepts NULL */

/* Whether the records are named by keys, which are then record 0. The others count from 1. */
bool json_rows_have_names(const json_rows *rows);

void json_rows_rewind(json_rows *rows);

/* Gives each cell of the next record to `take`, and sets its number. NONE after the last; or
 * NO_MEMORY. */
typedef void json_cell_taker(void *context, const char *text);
alphacalc_status json_rows_next(json_rows *rows, json_cell_taker *take, void *context,
                                size_t *number);

/* The share of the records that have been given. */
double json_rows_progress(const json_rows *rows);

#endif
