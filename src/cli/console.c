#include "cli/console.h"

#include <ctype.h>
#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool bar_is_shown;

exit_code complain(exit_code code, const char *format, ...)
{
    char line[1400];
    va_list list;
    va_start(list, format);
    vsnprintf(line, sizeof line, format, list);
    va_end(list);
    /* Messages quote the user's text, which must not steer the terminal. */
    for (char *at = line; *at; at++) {
        *at = (char)(iscntrl((unsigned char)*at) ? '?' : *at);
    }
    clear_progress();
    fprintf(stderr, "alphacalc: %s\n", line);
    return code;
}

exit_code exit_code_of(alphacalc_status status)
{
    if (status >= ALPHACALC_OK) {
        return EXIT_ANSWERED;
    }
    return status == ALPHACALC_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_INACCURATE;
}

exit_code conclude(const alphacalc_problem *problem, alphacalc_status status)
{
    return status >= ALPHACALC_OK
               ? EXIT_ANSWERED
               : complain(exit_code_of(status), "%s", alphacalc_message(problem));
}

void *must_have(void *memory)
{
    if (!memory) {
        _Exit((int)complain(EXIT_INACCURATE, "out of memory"));
    }
    return memory;
}

void show_progress(void *unused, double fraction)
{
    enum { WIDTH = 30 };
    static double next_time;
    (void)unused;
    double now = omp_get_wtime();
    next_time = next_time == 0 ? now + 0.3 : next_time;
    if (now < next_time) {
        return;
    }
    next_time = now + 0.1;
    if (!isatty(STDERR_FILENO)) {
        return;
    }
    static const char full[] = "##############################";
    if (isnan(fraction)) {
        fprintf(stderr, "\r[%*s%-*s]", (int)fmod(10 * now, WIDTH), "",
                WIDTH - (int)fmod(10 * now, WIDTH), "#");
    } else {
        fprintf(stderr, "\r[%-*.*s] %3.0f%%", WIDTH, (int)(fraction * WIDTH), full, 100 * fraction);
    }
    bar_is_shown = true;
}

void clear_progress(void)
{
    if (bar_is_shown) {
        fputs("\r\033[K", stderr);
        bar_is_shown = false;
    }
}
