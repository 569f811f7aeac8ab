#include "models/table/candidates.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <stdlib.h>

/* Each row that is listed takes a pass over the table. */
enum { MOST_ROWS = 64, ROWS_PER_AXIS = 4 };

/* A listed row stands for the shorter ones whose squared cosine with it exceeds this. */
#define COVERED 0.8

/* The moments are about 0 until all values are in. */
static void add_value(candidate *along, double chance, double value)
{
    along->mean += chance * value;
    along->variance += chance * value * value;
    along->third += chance * value * value * value;
    along->largest = larger(along->largest, value);
}

VECTORIZED static candidate along_row(const distinct_row *rows, size_t count, size_t d,
                                      const distinct_row *row, double *uncovered)
{
    candidate along = {.row = row->entries};
    for (size_t j = 0; j < count; j++) {
        double value = square(dot(rows[j].entries, row->entries, d)) / row->length;
        add_value(&along, rows[j].chance, value);
        if (value > COVERED * row->length) {
            along.chance += rows[j].chance;
            along.top += rows[j].chance * value;
        }
        uncovered[j] = value > COVERED * rows[j].length ? 0 : uncovered[j];
    }
    along.largest = row->length;
    along.top /= along.chance;
    return along;
}

candidate *list_candidates(const distinct_row *rows, size_t count, size_t d, double *scratch,
                           size_t *listed)
{
    size_t most = d + (ROWS_PER_AXIS * d < MOST_ROWS ? ROWS_PER_AXIS * d : MOST_ROWS);
    candidate *list = calloc(most, sizeof *list);
    if (!list) {
        return NULL;
    }
    for (size_t j = 0; j < count; j++) {
        scratch[j] = rows[j].length;
        for (size_t i = 0; i < d; i++) {
            add_value(&list[i], rows[j].chance, square(rows[j].entries[i]));
        }
    }
    for (*listed = d; *listed < most; ++*listed) {
        size_t longest = 0;
        for (size_t j = 0; j < count; j++) {
            longest = scratch[j] > scratch[longest] ? j : longest;
        }
        if (scratch[longest] == 0) {
            break;
        }
        list[*listed] = along_row(rows, count, d, &rows[longest], scratch);
    }
    for (size_t i = 0; i < *listed; i++) {
        list[i].axis = i;
        list[i].variance = larger(list[i].variance - square(list[i].mean), 0);
        list[i].third -= list[i].mean * (3 * list[i].variance + square(list[i].mean));
    }
    return list;
}
