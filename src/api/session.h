/* One call of alphacalc_ask(), and what it hands to the receiver. */
#ifndef ALPHACALC_API_SESSION_H
#define ALPHACALC_API_SESSION_H

#include "commands/command.h"

#include <pthread.h>
#include <stdio.h>

typedef struct {
    request job;
    document memory; /* of the request */
    bool has_format;
    format_kind format;
    alphacalc_status status; /* the worst so far */
    call_context *caller;    /* gets its cause, and holds the deadline */
    alphacalc_receiver *receive;
    void *context;
    locale_t callers_locale;
    atomic_bool is_stopped;
    pthread_t thread; /* the caller's */
    double fraction;  /* the last that was sent as progress */
    double next_look; /* on the clock of omp_get_wtime(); 0 before the first */
} session;

/* For any thread. A receiver can say stop only when it is called, so on the calling thread this
 * repeats the last progress now and then. */
bool session_is_stopped(void *call);

/* All are for the calling thread. Once the receiver has said stop, nothing more is handed on. */
void session_send(session *call, alphacalc_part part, const record *content);
void session_progress(void *call, double fraction);

/* A remark if `status` is OK; else a cause of the session's own status. */
void session_note(session *call, alphacalc_status status, const char *text);

/* Notes the message of the request's problem if `status` is a failure. Returns whether it is none.
 */
bool session_accept(session *call, alphacalc_status status);

/* Text on its way to the receiver. A draft can be written on any thread. */
typedef struct {
    FILE *out; /* NULL if memory has run out */
    char *text;
    size_t size;
} draft;

void draft_open(draft *piece);
void draft_close(draft *piece, bool is_whole);

/* Sends a closed draft, and frees it. */
void session_send_draft(session *call, draft *piece);

/* Of a question that is no row: sends its answer, if it has one, its notes and its figure. */
void session_conclude(session *call, const question *q, bool has_answer);

/* Who reads an answer, or a row. */
audience session_readers(const session *call, bool of_row);

#endif
