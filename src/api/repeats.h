/* The notes of many rows. Each is sent once, and its repeats are counted. */
#ifndef ALPHACALC_API_REPEATS_H
#define ALPHACALC_API_REPEATS_H

#include "api/session.h"

typedef struct {
    struct note_kind *first, *last;
    size_t kinds;
    size_t unsent; /* of kinds past the most that are told apart */
} repeats;

/* Sends the notes of a row, but for those that differ from an earlier one only in their numbers. */
void repeats_send(repeats *seen, session *call, const question *row);

/* Says where each came again. */
void repeats_sum_up(const repeats *seen, session *call);

#endif
