#include "api/session.h"

#include "io/write/writer.h"

#include <omp.h>
#include <stdlib.h>

/* Seconds between a receiver's chances to stop the work: too short for a person to notice. */
#define LOOK_INTERVAL 0.1

void session_send(session *call, alphacalc_part part, const record *content)
{
    if (!call->is_stopped) {
        decimal_locale_end(call->callers_locale);
        call->is_stopped = call->receive(call->context, part, content) != 0;
        call->callers_locale = decimal_locale_begin();
    }
}

void session_progress(void *call, double fraction)
{
    ((session *)call)->fraction = fraction;
    alphacalc_field field = {"fraction",
                             isnan(fraction) ? ALPHACALC_FIELD_NULL : ALPHACALC_FIELD_REAL,
                             .number = fraction};
    session_send(call, ALPHACALC_PART_PROGRESS, &(record){.fields = &field, .count = 1});
}

bool session_is_stopped(void *call)
{
    session *self = call;
    if (pthread_equal(pthread_self(), self->thread) && omp_get_wtime() >= self->next_look) {
        if (self->next_look > 0) {
            session_progress(self, self->fraction);
        }
        self->next_look = omp_get_wtime() + LOOK_INTERVAL;
    }
    return self->is_stopped;
}

static alphacalc_field text_field(const char *key, const char *text)
{
    return (alphacalc_field){key, ALPHACALC_FIELD_TEXT, .number = NAN, .text = text};
}

void session_note(session *call, alphacalc_status status, const char *text)
{
    /* A violated claim is the answer, whatever else went wrong. */
    alphacalc_status worst =
        status == ALPHACALC_REFUTED ? status : worse_status(call->status, status);
    if (worst != call->status && call->status != ALPHACALC_REFUTED && !call->is_stopped) {
        call->status = context_say(call->caller, worst, "%s", text);
    }
    alphacalc_field fields[] = {text_field("text", text),
                                text_field("status", alphacalc_status_name(status))};
    session_send(call, ALPHACALC_PART_NOTE, &(record){.fields = fields, .count = LENGTH(fields)});
}

bool session_accept(session *call, alphacalc_status status)
{
    if (status < ALPHACALC_OK) {
        session_note(call, status,
                     status == ALPHACALC_NO_MEMORY ? "out of memory"
                                                   : call->job.problem->caller.message);
    }
    return status >= ALPHACALC_OK;
}

void draft_open(draft *piece)
{
    *piece = (draft){0};
    piece->out = open_memstream(&piece->text, &piece->size);
}

void draft_close(draft *piece, bool is_whole)
{
    is_whole = is_whole && piece->out && !ferror(piece->out);
    if ((piece->out && fclose(piece->out) != 0) || !is_whole) {
        free(piece->text);
        piece->text = NULL;
    }
}

void session_send_draft(session *call, draft *piece)
{
    alphacalc_field field = text_field("text", piece->text);
    if (session_accept(call, piece->text ? ALPHACALC_OK : ALPHACALC_NO_MEMORY) && piece->size > 0) {
        session_send(call, ALPHACALC_PART_TEXT, &(record){.fields = &field, .count = 1});
    }
    free(piece->text);
}

void session_conclude(session *call, const question *q, bool has_answer)
{
    const document *doc = q->doc;
    if (has_answer && !doc->out_of_memory) {
        session_send(call, ALPHACALC_PART_ANSWER, &doc->root);
    }
    if (has_answer && !doc->out_of_memory && call->has_format) {
        draft piece;
        draft_open(&piece);
        draft_close(&piece, piece.out && write_document(piece.out, call->format, doc));
        session_send_draft(call, &piece);
    }
    for (const document_note *note = doc->notes; note; note = note->next) {
        session_note(call, note->status, note->text);
    }
    if (session_accept(call, doc->out_of_memory ? ALPHACALC_NO_MEMORY : ALPHACALC_OK) &&
        doc->figure && q->status != ALPHACALC_BAD_INPUT) {
        session_send(call, ALPHACALC_PART_FIGURE, doc->figure);
    }
}

audience session_readers(const session *call, bool of_row)
{
    audience written = call->has_format ? format_readers(call->format) : FOR_JSON;
    const presentation *view = &call->job.view;
    /* Names are those of CSV, which has every column. A figure needs some table to be made from. */
    if (view->shown_count > 0 || view->pivots_table) {
        written = (written & FOR_JSON) | FOR_CSV;
    } else if (view->draws_rows && written == FOR_JSON) {
        written |= of_row ? FOR_PEOPLE : FOR_CSV;
    }
    return of_row ? written : written | FOR_JSON;
}
