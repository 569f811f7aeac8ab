#include "models/table/blocks.h"

#include "core/numeric.h"
#include "core/random.h"
#include "features/rows.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* A cosine or a relative distance below this is rounding: that of the file's digits, and of the
 * rotation to the principal axes. */
#define ROUNDING 1e-13

/* A fixed number between 1 and 2 that is unrelated to any table. */
static double generic(uint64_t index)
{
    return 1 + ldexp((double)(random_derive(0, index) >> 11), -53);
}

static int by_chance(const void *first, const void *second)
{
    const distinct_row *a = first;
    const distinct_row *b = second;
    return a->chance != b->chance ? (a->chance > b->chance) - (a->chance < b->chance)
                                  : (a->entries > b->entries) - (a->entries < b->entries);
}

/* Whether the row is `ratio` times the other, or its negative. */
static bool is_multiple(const distinct_row *row, double ratio, const distinct_row *other, size_t d)
{
    ratio = copysign(ratio, dot(row->entries, other->entries, d));
    double distance = 0;
    for (size_t i = 0; i < d; i++) {
        distance += square(row->entries[i] - ratio * other->entries[i]);
    }
    return distance <= square(ROUNDING) * row->length;
}

/* Equal rows become neighbours when sorted by a generic projection. Each `chance` is a count. */
static size_t merge_equal_rows(const features *table, double *direction, distinct_row *rows)
{
    size_t d = table->dimension;
    size_t count = 0;
    for (size_t i = 0; i < d; i++) {
        direction[i] = generic(i);
    }
    for (size_t j = 0; j < table->count; j++) {
        const double *row = features_row(table, j);
        rows[count] = (distinct_row){row, table->lengths[j], fabs(dot(row, direction, d))};
        count += table->lengths[j] > 0;
    }
    qsort(rows, count, sizeof *rows, by_chance);
    size_t kept = 0;
    for (size_t j = 0; j < count; j++) {
        if (kept > 0 && is_multiple(&rows[j], 1, &rows[kept - 1], d)) {
            rows[kept - 1].chance++;
        } else {
            rows[kept] = rows[j];
            rows[kept++].chance = 1;
        }
    }
    return kept;
}

/* Moves to the front all rows that a chain of overlaps links to the first, and counts them. A row
 * that overlaps any of those that joined last overlaps a generic combination of them. */
static size_t gather_block(distinct_row *rows, size_t count, size_t d, double *combination)
{
    size_t end = 1;
    for (size_t first = 0; first < end && end < count;) {
        memset(combination, 0, d * sizeof *combination);
        double reach = 2 * ROUNDING * sqrt((double)(end - first));
        for (; first < end; first++) {
            add_multiple(combination, generic(first) / sqrt(rows[first].length),
                         rows[first].entries, d);
        }
        for (size_t j = end; j < count; j++) {
            if (fabs(dot(rows[j].entries, combination, d)) > reach * sqrt(rows[j].length)) {
                distinct_row joined = rows[j];
                rows[j] = rows[end];
                rows[end++] = joined;
            }
        }
    }
    return end;
}

static block describe(distinct_row *rows, size_t count, const features *table)
{
    double total = (double)table->count;
    block result = {rows, count, total, true};
    for (size_t j = 0; j < count; j++) {
        result.absence -= rows[j].chance;
        rows[j].chance /= total;
        result.is_line =
            result.is_line &&
            is_multiple(&rows[j], sqrt(rows[j].length / rows->length), rows, table->dimension);
    }
    result.absence /= total;
    return result;
}

bool partition_init(partition *self, const features *table)
{
    size_t d = table->dimension;
    *self =
        (partition){malloc(table->count * sizeof *self->rows), malloc(d * sizeof *self->blocks), 0};
    double *direction = malloc(d * sizeof *direction);
    bool fits = self->rows && self->blocks && direction;
    size_t count = fits ? merge_equal_rows(table, direction, self->rows) : 0;
    for (size_t first = 0; first < count;) {
        distinct_row *rows = self->rows + first;
        size_t size =
            self->count + 1 < d ? gather_block(rows, count - first, d, direction) : count - first;
        self->blocks[self->count++] = describe(rows, size, table);
        first += size;
    }
    free(direction);
    return fits;
}

void partition_free(partition *self)
{
    free(self->rows);
    free(self->blocks);
}
