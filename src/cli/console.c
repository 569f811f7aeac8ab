#include "cli/console.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static bool bar_is_shown;

exit_code complain(exit_code code, const char *format, ...)
{
    char line[4096];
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
        return status == ALPHACALC_REFUTED ? EXIT_VIOLATED : EXIT_ANSWERED;
    }
    return status == ALPHACALC_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_INACCURATE;
}

void *must_have(void *memory)
{
    if (!memory) {
        _Exit((int)complain(EXIT_INACCURATE, "out of memory"));
    }
    return memory;
}

void show_progress(double fraction)
{
    enum { WIDTH = 30 };
    static double next_time;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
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
