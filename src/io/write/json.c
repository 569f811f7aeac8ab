/* A record is already a tree, so it is written as it stands and Jansson only escapes its text.
 * Copying a sweep's row into Jansson's own tree would add a sixth to the cost of its solve. */
#include "io/write/json.h"

#include "core/decimal.h"
#include "io/write/escape.h"

#include <float.h>
#include <string.h>

enum { INDENT = 2, ONE_LINE = -1 };

static void put_number(FILE *out, double number, bool is_real)
{
    char digits[DECIMAL_SIZE] = "null";
    if (isfinite(number)) {
        decimal_round(is_real ? number : number + 0.0, DBL_DECIMAL_DIG, digits);
    }
    put_short(out, digits);
    if (is_real && !strpbrk(digits, ".en")) {
        put_short(out, ".0");
    }
}

/* What comes before item `index` of `count`, or after the last. */
static void put_gap(FILE *out, size_t index, size_t count, int depth)
{
    if (index > 0 && index < count) {
        put_short(out, depth == ONE_LINE ? ", " : ",");
    }
    if (depth != ONE_LINE && count > 0) {
        fprintf(out, "\n%*s", INDENT * (depth + (index < count)), "");
    }
}

static bool put_field(FILE *out, const alphacalc_field *value, int depth);

static bool put_items(FILE *out, const alphacalc_field *whole, int depth)
{
    bool has_keys = whole->type == ALPHACALC_FIELD_RECORD;
    bool written = true;
    putc_unlocked(has_keys ? '{' : '[', out);
    for (size_t i = 0; i < whole->count; i++) {
        put_gap(out, i, whole->count, depth);
        if (whole->values) {
            put_number(out, whole->values[i], true);
            continue;
        }
        const alphacalc_field *item = &whole->record->fields[i];
        if (has_keys) {
            written &= put_json_text(out, item->key);
            put_short(out, ": ");
        }
        written &= put_field(out, item, depth == ONE_LINE ? depth : depth + 1);
    }
    put_gap(out, whole->count, whole->count, depth);
    putc_unlocked(has_keys ? '}' : ']', out);
    return written;
}

static bool put_field(FILE *out, const alphacalc_field *value, int depth)
{
    if (value->type == ALPHACALC_FIELD_TEXT) {
        return put_json_text(out, value->text);
    }
    if (value->values || value->record) {
        return put_items(out, value, depth);
    }
    if (value->type == ALPHACALC_FIELD_TRUTH) {
        put_short(out, value->number != 0 ? "true" : "false");
    } else if (value->text) {
        put_short(out, value->text);
    } else {
        put_number(out, value->number, value->type == ALPHACALC_FIELD_REAL);
    }
    return true;
}

bool write_json(FILE *out, const record *object, bool indented)
{
    alphacalc_field whole = {
        .type = ALPHACALC_FIELD_RECORD, .record = object, .count = object->count};
    return put_items(out, &whole, indented ? 0 : ONE_LINE);
}
