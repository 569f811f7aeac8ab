/* Writing a read_report. */
#ifndef ALPHACALC_IO_READ_REPORT_H
#define ALPHACALC_IO_READ_REPORT_H

#include "io/read/files.h"

#include <stdarg.h>

/* Each appends what fits, and keeps the report on one line. */
__attribute__((format(printf, 2, 3))) void report_add(read_report *report, const char *format, ...);
__attribute__((format(printf, 2, 0))) void report_add_list(read_report *report, const char *format,
                                                           va_list arguments);

/* Appends such words as "; dropped 2 rows", unless the count is 0. */
void report_count(read_report *report, const char *before, size_t count, const char *noun,
                  const char *after);

/* Starts afresh with "FILE: " or "FILE, line 3: ", and the cause of BAD_INPUT. Returns false. */
__attribute__((format(printf, 4, 5))) bool report_fault(read_report *report, const char *file,
                                                        size_t line, const char *format, ...);

/* The same, with the status NO_MEMORY. */
bool report_no_memory(read_report *report, const char *file);

static inline void report_clear(read_report *report)
{
    report->text[0] = '\0';
    report->status = ALPHACALC_OK;
}

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
