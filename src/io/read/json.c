#include "io/read/json.h"

#include "core/decimal.h"
#include "io/read/buffer.h"
#include "io/read/printed.h"

#include <errno.h>
#include <jansson.h>

#define BLANKS " \t\r\n"

enum { MOST_KEYS = 10000 };

/* One document is kept as a tree. JSON lines are parsed anew as they are asked for, since a tree
 * takes ten times the memory of its text. */
struct json_rows {
    char *text;
    size_t size, position;
    json_t *document; /* an array of the records; NULL for JSON lines */
    json_t *keys;     /* an object, in the order in which they were met */
    size_t count;
    size_t given; /* records, the names included */
    json_error_t error;
    bool lacks_memory; /* which Jansson may report as bad syntax, or not at all */
};

static bool starts_as_json(const char *head)
{
    const char *first = head + strspn(head, "[" BLANKS);
    if (*first == '{') {
        first += 1 + strspn(first + 1, BLANKS);
        return *first == '"' || *first == '\'' || *first == '}';
    }
    return *first == '"' && head[strspn(head, BLANKS)] == '[';
}

bool json_rows_fit(const char *head)
{
    return starts_as_json(head) || printed_is_arrays(head);
}

/* ---- Records ---- */

static json_t *parse_value(json_rows *rows)
{
    errno = 0;
    json_t *value = json_loadb(
        rows->text + rows->position, rows->size - rows->position,
        JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &rows->error);
    rows->lacks_memory = !value && errno == ENOMEM;
    if (value) {
        rows->position += (size_t)rows->error.position;
        rows->position += strspn(rows->text + rows->position, BLANKS);
    }
    return value;
}

/* A new reference to record `index`, which follows the last that was asked for. */
static json_t *next_record(json_rows *rows, size_t index)
{
    return rows->document ? json_incref(json_array_get(rows->document, index)) : parse_value(rows);
}

/* The length that all members share, if they are all arrays, as in Keras' history; else 0. */
static size_t column_length(json_t *object)
{
    size_t length = json_array_size(json_object_iter_value(json_object_iter(object)));
    const char *key;
    json_t *column;
    json_object_foreach(object, key, column)
    {
        length = json_array_size(column) == length ? length : 0;
    }
    return length;
}

static json_t *records_of_columns(json_t *object, size_t length)
{
    json_t *records = json_array();
    bool failed = false;
    for (size_t i = 0; i < length && !failed; i++) {
        json_t *record = json_object();
        const char *key;
        json_t *column;
        json_object_foreach(object, key, column)
        {
            failed |= json_object_set(record, key, json_array_get(column, i)) != 0;
        }
        failed |= json_array_append_new(records, record) != 0;
    }
    if (failed) {
        json_decref(records);
    }
    return failed ? NULL : records;
}

/* A new reference to the records of a whole document. NULL if memory runs out. */
static json_t *records_of(json_t *document)
{
    json_t *log = json_object_get(document, "log_history"); /* Hugging Face's trainer_state.json */
    if (json_is_array(document) || json_is_array(log)) {
        return json_incref(log ? log : document);
    }
    size_t length = column_length(document);
    if (length == 0) {
        return json_pack("[O]", document);
    }
    json_t *first = json_object_iter_value(json_object_iter(document));
    bool wraps_records =
        json_object_size(document) == 1 && json_is_object(json_array_get(first, 0));
    return wraps_records ? json_incref(first) : records_of_columns(document, length);
}

/* ---- Opening ---- */

static bool report_syntax(const json_rows *rows, const char *name, read_report *report)
{
    if (rows->lacks_memory) {
        return report_no_memory(report, name);
    }
    size_t line = rows->error.line > 0 ? (size_t)rows->error.line : 1;
    for (size_t i = 0; i < rows->position; i++) {
        line += rows->text[i] == '\n';
    }
    bool is_python = strstr(rows->text + rows->position, "{'") != NULL;
    return report_fault(report, name, line, "this is not valid JSON or a whole list: %s%s",
                        rows->error.text,
                        is_python ? "; write Python's dicts with json.dumps" : "");
}

/* TensorBoard exports [wall time, step, value], with the time in seconds since 1970. */
static bool is_tensorboard(const json_t *record)
{
    const char *first = json_string_value(json_array_get(record, 0));
    double time = 0;
    return json_array_size(record) == 3 && first && decimal_parse(first, &time) && time > 1e9 &&
           time < 1e10;
}

static bool add_keys(json_rows *rows, json_t *record)
{
    static const char *const tensorboard[] = {"Wall time", "Step", "Value"};
    bool failed = false;
    for (size_t i = 0; i < 3 && rows->count == 0 && is_tensorboard(record); i++) {
        failed |= json_object_set(rows->keys, tensorboard[i], json_null()) != 0;
    }
    for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at)) {
        failed |= json_object_set(rows->keys, json_object_iter_key(at), json_null()) != 0;
    }
    return !failed;
}

static bool survey(json_rows *rows, const char *name, read_report *report)
{
    json_t *first = parse_value(rows);
    if (!first) {
        return report_syntax(rows, name, report);
    }
    bool is_whole = rows->position == rows->size;
    rows->document = is_whole ? records_of(first) : NULL;
    json_decref(first);
    if (is_whole && !rows->document) {
        return report_no_memory(report, name);
    }
    rows->position = 0;
    size_t objects = 0;
    for (; is_whole ? rows->count < json_array_size(rows->document) : rows->position < rows->size;
         rows->count++) {
        json_t *record = next_record(rows, rows->count);
        if (!record) {
            return report_syntax(rows, name, report);
        }
        bool added = add_keys(rows, record);
        objects += json_is_object(record);
        json_decref(record);
        if (!added) {
            return report_no_memory(report, name);
        }
        if (objects > 0 && objects <= rows->count) {
            return report_fault(
                report, name, 0,
                "record %zu is of another kind than those before it; make each one a JSON object",
                rows->count + 1);
        }
        if (json_object_size(rows->keys) > MOST_KEYS) {
            return report_fault(report, name, 0, "past the limit of %d keys", MOST_KEYS);
        }
    }
    return true;
}

json_rows *json_rows_open(char *text, const char *name, read_report *report)
{
    if (starts_as_json(text)) {
        printed_quote_specials(text);
    } else {
        char *printed = text;
        text = printed_to_json(printed);
        free(printed);
    }
    json_rows *rows = malloc(sizeof *rows);
    if (!rows) {
        free(text);
        report_no_memory(report, name);
        return NULL;
    }
    *rows = (json_rows){.text = text, .size = text ? strlen(text) : 0, .keys = json_object()};
    if (text && rows->keys ? survey(rows, name, report) : report_no_memory(report, name)) {
        return rows;
    }
    json_rows_close(rows);
    return NULL;
}

void json_rows_close(json_rows *rows)
{
    if (rows) {
        json_decref(rows->document);
        json_decref(rows->keys);
        free(rows->text);
        free(rows);
    }
}

/* ---- Cells ---- */

bool json_rows_have_names(const json_rows *rows)
{
    return json_object_size(rows->keys) > 0;
}

void json_rows_rewind(json_rows *rows)
{
    rows->position = 0;
    rows->given = !json_rows_have_names(rows);
}

static const char *text_of(const json_t *value, char digits[DECIMAL_SIZE])
{
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_STRING:
        return json_string_value(value);
    case JSON_REAL:
        return decimal_format(json_real_value(value), digits);
    case JSON_TRUE:
        return "true";
    case JSON_FALSE:
        return "false";
    case JSON_NULL:
        return "";
    default:
        return json_is_array(value) ? "[...]" : "{...}";
    }
}

/* The items of an array share a cell, with spaces between them. False if memory runs out. */
static bool give_cell(const json_t *value, json_cell_taker *take, void *context)
{
    char digits[DECIMAL_SIZE];
    byte_buffer joined = {0};
    size_t count = json_array_size(value);
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++) {
        const char *item = text_of(json_array_get(value, i), digits);
        ok = (!*item || buffer_add(&joined, item, strlen(item))) &&
             buffer_add(&joined, i + 1 < count ? " " : "", 1);
    }
    if (ok) {
        take(context, count > 0 ? joined.bytes : text_of(value, digits));
    }
    free(joined.bytes);
    return ok;
}

alphacalc_status json_rows_next(json_rows *rows, json_cell_taker *take, void *context,
                                size_t *number)
{
    if (rows->given > rows->count) {
        return ALPHACALC_NONE;
    }
    *number = rows->given++;
    json_t *record = *number > 0 ? next_record(rows, *number - 1) : NULL;
    bool ok = record || *number == 0;
    if (*number == 0 || json_is_object(record)) {
        for (void *at = json_object_iter(rows->keys); at;
             at = json_object_iter_next(rows->keys, at)) {
            const char *key = json_object_iter_key(at);
            if (record) {
                ok = ok && give_cell(json_object_get(record, key), take, context);
            } else {
                take(context, key);
            }
        }
    } else if (json_is_array(record)) {
        for (size_t i = 0; i < json_array_size(record); i++) {
            ok = ok && give_cell(json_array_get(record, i), take, context);
        }
    } else {
        ok = ok && give_cell(record, take, context);
    }
    json_decref(record);
    return ok ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
}

double json_rows_progress(const json_rows *rows)
{
    return (double)rows->given / (double)(rows->count + 1);
}
