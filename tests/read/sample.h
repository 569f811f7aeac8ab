/* Files made from text, and what the readers make of them. */
#ifndef ALPHACALC_TESTS_READ_SAMPLE_H
#define ALPHACALC_TESTS_READ_SAMPLE_H

#include "io/read/files.h"
#include "support/check.h"

#include <stdio.h>

/* Empties the one sample file and opens it for writing. sample_path() closes it. */
FILE *sample_begin(void);
const char *sample_path(void);
const char *sample_of(const char *text);

typedef struct {
    alphacalc_problem *problem;
    bool ok;
    read_report report;
} reading;

/* Reads a file into `option` of a new problem. The result is valid until the next call. */
const reading *read_into(const char *option, const char *path, const char *columns);
const reading *read_with(const char *option, const char *path, read_options options);

/* The option holds just these numbers, which are separated by spaces. */
void assert_holds(const reading *result, const char *option, const char *numbers);

void assert_says(const read_report *report, const char *words);
void assert_silent_on(const read_report *report, const char *words);
void assert_refused(const reading *result, const char *words);

#endif
