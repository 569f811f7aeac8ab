#include "core/record.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In bytes: a row of a sweep fits in one chunk. */
enum { CHUNK_SIZE = 12288 };

/* Entries that a record first has room for. A power of 2. */
enum { FIRST_ROOM = 16 };

typedef struct memory_chunk {
    struct memory_chunk *earlier;
    size_t left;
    alignas(max_align_t) char bytes[];
} memory_chunk;

struct result_bounds {
    const char *key;
    audience readers;
    interval known;
    result_bounds *next;
};

void document_start(document *doc, audience readers, bool is_row)
{
    *doc = (document){.readers = readers, .is_row = is_row, .root.owner = doc, .spare.owner = doc};
}

void document_close(document *doc)
{
    while (doc->memory) {
        memory_chunk *last = doc->memory;
        doc->memory = last->earlier;
        free(last);
    }
}

void *document_alloc(document *doc, size_t size)
{
    size += -size % alignof(max_align_t);
    if (!doc->out_of_memory && (!doc->memory || doc->memory->left < size)) {
        size_t room = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        memory_chunk *chunk = malloc(sizeof *chunk + room);
        if (chunk) {
            *chunk = (memory_chunk){doc->memory, room};
            doc->memory = chunk;
        }
        doc->out_of_memory = !chunk;
    }
    return doc->out_of_memory ? NULL : doc->memory->bytes + (doc->memory->left -= size);
}

static void *copy_of(document *doc, const void *bytes, size_t size)
{
    void *copy = document_alloc(doc, size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

const char *document_keep(document *doc, const char *text)
{
    const char *copy = copy_of(doc, text, strlen(text) + 1);
    return copy ? copy : "";
}

cell document_keep_cell(document *doc, cell value)
{
    value.text = value.text ? document_keep(doc, value.text) : NULL;
    value.remark = value.remark ? document_keep(doc, value.remark) : NULL;
    if (value.values) {
        value.values = copy_of(doc, value.values, value.count * sizeof(double));
    }
    return value;
}

static const char *joined(document *doc, const char *key, const char *suffix)
{
    char *both = document_alloc(doc, strlen(key) + strlen(suffix) + 1);
    if (both) {
        stpcpy(stpcpy(both, key), suffix);
    }
    return both ? both : "";
}

__attribute__((format(printf, 2, 0))) static const char *
print_list(document *doc, const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0) {
        doc->out_of_memory = true;
        return "";
    }
    const char *kept = document_keep(doc, text);
    free(text);
    return kept;
}

const char *document_print(document *doc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = print_list(doc, format, arguments);
    va_end(arguments);
    return text;
}

const char *document_join(document *doc, const char *first, const char *second)
{
    return document_print(doc, "%s%s%s", first, *first && *second ? ", " : "", second);
}

static void add_block(document *doc, text_block content)
{
    text_block *block = copy_of(doc, &content, sizeof content);
    if (block) {
        *(doc->last_block ? &doc->last_block->next : &doc->blocks) = block;
        doc->last_block = block;
    }
}

static bool has_sentences(const document *doc)
{
    return doc->readers & FOR_PEOPLE && !doc->is_row;
}

void say(document *doc, const char *format, ...)
{
    if (has_sentences(doc)) {
        va_list arguments;
        va_start(arguments, format);
        add_block(doc, (text_block){.sentence = print_list(doc, format, arguments)});
        va_end(arguments);
    }
}

void say_command(document *doc, const char *line)
{
    if (line && has_sentences(doc)) {
        paragraph(doc);
        add_block(doc, (text_block){.sentence = document_keep(doc, line), .is_command = true});
        paragraph(doc);
    }
}

void paragraph(document *doc)
{
    if (has_sentences(doc)) {
        add_block(doc, (text_block){0});
    }
}

void document_add_row(document *doc, audience readers, record *row)
{
    text_block *table = doc->last_block;
    if (!(readers & doc->readers & FOR_TABLES) || doc->out_of_memory) {
        return;
    }
    if (table && table->first_row) {
        table->last_row = table->last_row->next_row = row;
    } else {
        add_block(doc, (text_block){.first_row = row, .last_row = row});
    }
}

const text_block *document_table(const document *doc)
{
    const text_block *block = doc->blocks;
    while (block && !block->first_row) {
        block = block->next;
    }
    return block;
}

void document_add_note(document *doc, alphacalc_status status, const char *text)
{
    document_note content = {status, document_keep(doc, text), NULL};
    document_note *note = copy_of(doc, &content, sizeof content);
    if (note) {
        *(doc->last_note ? &doc->last_note->next : &doc->notes) = note;
        doc->last_note = note;
    }
}

record *record_new(document *doc)
{
    record *made = copy_of(doc, &(record){.owner = doc}, sizeof *made);
    return made ? made : &doc->spare;
}

/* `items`, or a larger copy if it is full, as it is at 0 and at each power of 2 from FIRST_ROOM. */
static void *with_room(document *doc, void *items, size_t count, size_t size)
{
    if (count > 0 && (count < FIRST_ROOM || (count & (count - 1)) != 0)) {
        return items;
    }
    void *larger = document_alloc(doc, (count ? 2 * count : FIRST_ROOM) * size);
    return larger && count ? memcpy(larger, items, count * size) : larger;
}

static void add_field(record *row, alphacalc_field content)
{
    alphacalc_field *fields = with_room(row->owner, row->fields, row->count, sizeof content);
    if (!row->owner->out_of_memory) {
        row->fields = fields;
        fields[row->count++] = content;
        if (row->parent) {
            row->parent->fields[row->place].count = row->count;
        }
    }
}

static record *nest(record *parent, const char *key, alphacalc_type type)
{
    record *child = record_new(parent->owner);
    child->parent = parent;
    child->place = parent->count;
    add_field(parent, (alphacalc_field){.key = key, .type = type, .number = NAN, .record = child});
    return child;
}

record *record_nest(record *parent, const char *key)
{
    return nest(parent, key, ALPHACALC_FIELD_RECORD);
}

record *record_list(record *parent, const char *key)
{
    return nest(parent, key, ALPHACALC_FIELD_LIST);
}

static alphacalc_field field_of(const char *key, cell value)
{
    alphacalc_field made = {.key = key, .number = NAN};
    if (cell_is_empty(value)) {
        return made;
    }
    if (value.kind <= CELL_LIST) {
        made.type = value.text ? ALPHACALC_FIELD_TEXT : ALPHACALC_FIELD_ARRAY;
        made.text = value.text;
        made.values = value.role == ROLE_ERRORS ? value.errors : value.values;
        made.count = value.count;
        return made;
    }
    made.number = cell_number(value);
    bool whole =
        value.kind == CELL_EXACT && fabs(made.number) < 1e16 && made.number == floor(made.number);
    made.type = value.kind == CELL_TRUTH ? ALPHACALC_FIELD_TRUTH
                : whole                  ? ALPHACALC_FIELD_INTEGER
                                         : ALPHACALC_FIELD_REAL;
    return made;
}

static void add_cell(record *row, const char *key, const char *title, audience readers, cell value)
{
    document *doc = row->owner;
    if (readers & FOR_JSON) {
        add_field(row, field_of(key, value));
    }
    if (readers & FOR_TABLES) {
        table_column *columns = with_room(doc, row->columns, row->width, sizeof *columns);
        if (!doc->out_of_memory) {
            row->columns = columns;
            columns[row->width++] = (table_column){key, title, value, false};
        }
    }
}

void record_add_series(record *row, const char *key, audience readers, const double *values,
                       const double *errors, size_t count)
{
    cell series = list_cell(count ? values : NULL, count);
    series.errors = errors;
    readers &= row->owner->readers & FOR_MACHINES;
    add_cell(row, key, NULL, readers, series);
    if (errors || count == 0) {
        add_cell(row, joined(row->owner, key, "_error"), "±", readers,
                 in_role(ROLE_ERRORS, series));
    }
    row->lines = count;
}

void record_add(record *row, const char *key, const char *title, audience readers, cell value)
{
    readers &= row->owner->readers;
    if (readers) {
        add_cell(row, key, title, readers, document_keep_cell(row->owner, value));
    }
}

void record_put(record *row, const char *key, cell value)
{
    record_add(row, key, NULL, FOR_JSON, value);
}

void record_put_integer(record *row, const char *key, const char *digits)
{
    add_field(row, (alphacalc_field){.key = key,
                                     .type = ALPHACALC_FIELD_INTEGER,
                                     .number = strtod(digits, NULL),
                                     .text = document_keep(row->owner, digits)});
}

void record_add_result(record *row, const char *key, const char *error_key, const char *title,
                       audience readers, cell value)
{
    document *doc = row->owner;
    record_add(row, key, title, readers, value);
    record_add(row, error_key ? error_key : joined(doc, key, "_error"), "±", readers,
               estimate_cell(CELL_ERROR, value.number, value.most_digits));
    alphacalc_estimate at = value.number;
    interval around = {nextafter(at.value - at.error, -INFINITY),
                       nextafter(at.value + at.error, INFINITY)};
    around = at.error == 0 ? (interval){at.value, at.value} : around;
    result_bounds content = {key, readers, value.is_bracket ? value.known : around, NULL};
    result_bounds *bounds = copy_of(doc, &content, sizeof content);
    if (bounds) {
        *(row->last_result ? &row->last_result->next : &row->results) = bounds;
        row->last_result = bounds;
    }
}

static bool has_key(const record *row, const char *key)
{
    bool is_found = alphacalc_field_named(row, key) != NULL;
    for (size_t i = 0; i < row->width; i++) {
        is_found |= row->columns[i].key && strcmp(row->columns[i].key, key) == 0;
    }
    return is_found;
}

void record_add_brackets(record *row, audience readers)
{
    for (const result_bounds *bounds = row->results; bounds; bounds = bounds->next) {
        for (int high = 0; high < 2; high++) {
            const char *key = joined(row->owner, bounds->key, high ? "_high" : "_low");
            if (!has_key(row, key)) {
                record_add(row, key, NULL, readers & bounds->readers & FOR_MACHINES,
                           high ? end_cell(ROLE_HIGH, bounds->known.high)
                                : end_cell(ROLE_LOW, bounds->known.low));
            }
        }
    }
}

const alphacalc_field *alphacalc_field_at(const alphacalc_record *row, size_t index)
{
    return index < row->count ? &row->fields[index] : NULL;
}

const alphacalc_field *alphacalc_field_named(const alphacalc_record *row, const char *key)
{
    for (size_t i = 0; i < row->count; i++) {
        if (row->fields[i].key && strcmp(row->fields[i].key, key) == 0) {
            return &row->fields[i];
        }
    }
    return NULL;
}
