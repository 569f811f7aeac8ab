#include "io/read/report.h"

#include "core/decimal.h"

#include <stdio.h>
#include <string.h>

void report_add_list(read_report *report, const char *format, va_list arguments)
{
    size_t used = strlen(report->text);
    locale_t previous = decimal_locale_begin();
    vsnprintf(report->text + used, sizeof report->text - used, format, arguments);
    decimal_locale_end(previous);
    for (char *c = report->text + used; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == 0x7F) {
            *c = ' ';
        }
    }
}

void report_add(read_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_add_list(report, format, arguments);
    va_end(arguments);
}

void report_count(read_report *report, const char *before, size_t count, const char *noun,
                  const char *after)
{
    if (count > 0) {
        report_add(report, "%s%zu %s%s%s", before, count, noun, plural(count), after);
    }
}

bool report_fault(read_report *report, const char *file, size_t line, const char *format, ...)
{
    report->text[0] = '\0';
    report->status = ALPHACALC_BAD_INPUT;
    report_add(report, line ? "%.400s, line %zu: " : "%.400s: ", file, line);
    va_list arguments;
    va_start(arguments, format);
    report_add_list(report, format, arguments);
    va_end(arguments);
    return false;
}

bool report_no_memory(read_report *report, const char *file)
{
    report_fault(report, file, 0, "out of memory");
    report->status = ALPHACALC_NO_MEMORY;
    return false;
}
