#include "columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* `items` with room for one more than `count`: it doubles at each power of 2. */
static void *with_room(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : realloc(items, (count ? 2 * count : 1) * size);
}

static bool reach_row(column *values, size_t row)
{
    if (row < values->room) {
        return true;
    }
    size_t room = 2 * row + 1;
    unsigned char *types = realloc(values->types, room);
    values->types = types ? types : values->types;
    double *numbers = types ? realloc(values->numbers, room * sizeof *numbers) : NULL;
    if (!numbers) {
        return false;
    }
    memset(types + values->room, ALPHACALC_FIELD_NULL, room - values->room);
    values->numbers = numbers;
    values->room = room;
    return true;
}

static bool are_equal(const alphacalc_field *a, const alphacalc_field *b)
{
    if (a->text && b->text) {
        return a->type == b->type && strcmp(a->text, b->text) == 0;
    }
    return a->values && b->values && a->count == b->count &&
           memcmp(a->values, b->values, a->count * sizeof *a->values) == 0;
}

static bool keep(column *values, const alphacalc_field *field)
{
    if (values->kept_count > 0 && are_equal(&values->kept[values->kept_count - 1].field, field)) {
        return true;
    }
    kept_field *kept = with_room(values->kept, values->kept_count, sizeof *kept);
    values->kept = kept ? kept : values->kept;
    size_t size = field->text ? strlen(field->text) + 1 : field->count * sizeof *field->values;
    void *copy = kept ? malloc(size) : NULL;
    if (!copy) {
        return false;
    }
    memcpy(copy, field->text ? (const void *)field->text : field->values, size);
    kept[values->kept_count++] = (kept_field){{.type = field->type,
                                               .text = field->text ? copy : NULL,
                                               .values = field->text ? NULL : copy,
                                               .count = field->count},
                                              copy};
    return true;
}

static bool add_field(column *values, size_t row, const alphacalc_field *field)
{
    if (!reach_row(values, row)) {
        return false;
    }
    bool is_rounded = fabs(field->number) >= 0x1p53; /* an integer then needs its text */
    bool is_kept = field->values || (field->text && (isnan(field->number) || is_rounded));
    if (is_kept && !keep(values, field)) {
        return false;
    }
    values->types[row] =
        (unsigned char)(is_kept && field->text ? ALPHACALC_FIELD_TEXT : field->type);
    values->numbers[row] = is_kept ? (double)(values->kept_count - 1) : field->number;
    return !field->record || column_add_record(values, row, field->record);
}

/* Rows mostly have their keys in one order, so the search starts at `place`. */
static column *part_for(column *whole, const char *key, size_t place)
{
    size_t count = whole->part_count;
    for (size_t i = 0; i < count && (key || place < count); i++) {
        column *part = &whole->parts[place + i < count ? place + i : place + i - count];
        if (!key || (part->key && strcmp(part->key, key) == 0)) {
            return part;
        }
    }
    column *parts = with_room(whole->parts, count, sizeof *parts);
    if (!parts) {
        return NULL;
    }
    whole->parts = parts;
    parts[whole->part_count++] = (column){.key = key ? strdup(key) : NULL};
    return key && !parts[count].key ? NULL : &parts[count];
}

bool column_add_record(column *whole, size_t row, const alphacalc_record *record)
{
    const alphacalc_field *field = NULL;
    for (size_t i = 0, place = 0; (field = alphacalc_field_at(record, i)); i++) {
        column *part = part_for(whole, field->key, place);
        if (!part || !add_field(part, row, field)) {
            return false;
        }
        place = (size_t)(part - whole->parts) + 1;
    }
    return true;
}

void column_free(column *whole)
{
    for (size_t i = 0; i < whole->part_count; i++) {
        column_free(&whole->parts[i]);
    }
    for (size_t i = 0; i < whole->kept_count; i++) {
        free(whole->kept[i].bytes);
    }
    free(whole->key);
    free(whole->types);
    free(whole->numbers);
    free(whole->kept);
    free(whole->parts);
}
