#include "api/repeats.h"

#include <ctype.h>
#include <string.h>

enum { MOST_KINDS = 1000, MOST_PLACES = 10 };

typedef struct note_kind {
    alphacalc_status status;
    const char *text;
    size_t places[MOST_PLACES]; /* of its first rows */
    size_t count;
    struct note_kind *next;
} note_kind;

/* Digits within a word, as in a file's name, are no number. */
static const char *after_number(const char *start, const char *at)
{
    bool begins = (at == start || strchr(" '\"", at[-1])) && isdigit((unsigned char)at[*at == '-']);
    return begins ? at + strspn(at, "0123456789.e+-") : at;
}

static bool are_alike(const char *first, const char *second)
{
    const char *a = first;
    const char *b = second;
    for (; *(a = after_number(first, a)) == *(b = after_number(second, b)) && *a; a++) {
        b++;
    }
    return *a == *b;
}

static const char *unit_of(const session *call)
{
    return call->job.given[OPTION_CASES] ? "line" : "row";
}

void repeats_send(repeats *seen, session *call, const question *row)
{
    size_t place = row->line ? row->line : row->index + 1;
    for (const document_note *note = row->doc->notes; note; note = note->next) {
        note_kind *kind = seen->first;
        /* The numbers of a remark, such as the rows that were read, are what it has to say. */
        while (kind && (kind->status != note->status ||
                        !(note->status ? are_alike(kind->text, note->text)
                                       : !strcmp(kind->text, note->text)))) {
            kind = kind->next;
        }
        if (kind) {
            if (kind->places[(kind->count < MOST_PLACES ? kind->count : MOST_PLACES) - 1] !=
                place) {
                kind->places[kind->count < MOST_PLACES ? kind->count : MOST_PLACES - 1] = place;
                kind->count++;
            }
        } else if (seen->kinds < MOST_KINDS &&
                   (kind = document_alloc(&call->memory, sizeof *kind))) {
            *kind = (note_kind){
                note->status, document_keep(&call->memory, note->text), {place}, 1, NULL};
            *(seen->last ? &seen->last->next : &seen->first) = kind;
            seen->last = kind;
            seen->kinds++;
            session_note(call, note->status,
                         call->job.has_rows ? document_print(&call->memory, "%s %zu: %s",
                                                             unit_of(call), place, note->text)
                                            : note->text);
        } else if (seen->unsent++ == 0 ||
                   worse_status(call->status, note->status) != call->status) {
            session_note(call, note->status, note->text);
        }
    }
}

void repeats_sum_up(const repeats *seen, session *call)
{
    document *doc = &call->memory;
    const char *unit = unit_of(call);
    for (const note_kind *kind = seen->first; kind; kind = kind->next) {
        const char *places = "";
        for (size_t i = 1; i < kind->count && i < MOST_PLACES; i++) {
            bool skips = i == MOST_PLACES - 1 && kind->count > MOST_PLACES;
            places = document_print(doc, "%s%s%s %zu", places,
                                    skips   ? ", ..., "
                                    : i > 1 ? ", "
                                            : "",
                                    unit, kind->places[i]);
        }
        if (kind->count > 1 && kind->status != ALPHACALC_OK) {
            session_note(call, kind->status,
                         document_print(doc, "the fault of %s %zu is in %zu more: %s", unit,
                                        kind->places[0], kind->count - 1, places));
        }
    }
    if (seen->unsent > 1) {
        session_note(call, ALPHACALC_OK,
                     document_print(doc, "and %zu more notes on other rows", seen->unsent - 1));
    }
}
