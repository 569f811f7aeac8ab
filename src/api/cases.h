/* The rows of --cases, as questions. */
#ifndef ALPHACALC_API_CASES_H
#define ALPHACALC_API_CASES_H

#include "api/session.h"
#include "io/read/files.h"

typedef struct {
    case_file *file; /* NULL without --cases */
    size_t count;    /* of the options that can be columns */
    option_id ids[OPTION_COUNT];
    const char *names[OPTION_COUNT];
    bool numeric[OPTION_COUNT];
} case_source;

/* Marks the columns as varied. False after a failure. */
bool case_source_open(case_source *source, session *call);

/* Chooses the keys of the label columns, given a row of CSV that has the others. */
void case_source_name_labels(const case_source *source, session *call, const record *row);

/* Gives the question the next row, in its own document, and sets *fault. False at the end. */
bool case_source_next(const case_source *source, session *call, question *q, const char **fault);

#endif
