/* Many records, kept as a column for each key. No Python is needed, so rows are collected while
 * other threads of the interpreter run. */
#ifndef ALPHACALC_PYTHON_COLUMNS_H
#define ALPHACALC_PYTHON_COLUMNS_H

#include <alphacalc/alphacalc.h>
#include <stdbool.h>

typedef struct {
    alphacalc_field field;
    void *bytes; /* its text or its values */
} kept_field;

/* Zeroed, it is empty. */
typedef struct column {
    char *key; /* NULL for an item of a list */

    /* For each of `room` rows, its alphacalc_type and its number. A text or an array has for its
     * number a place in `kept`, which it shares with an equal one just before it. */
    unsigned char *types;
    double *numbers;
    size_t room;
    kept_field *kept;
    size_t kept_count;

    struct column *parts; /* of a record or a list */
    size_t part_count;
} column;

/* Rows come in rising order. What a row lacks is null. False if memory runs out. */
bool column_add_record(column *whole, size_t row, const alphacalc_record *record);

void column_free(column *whole);

#endif
