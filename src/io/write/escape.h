/* Writes text so that it stays text in each format. */
#ifndef ALPHACALC_IO_WRITE_ESCAPE_H
#define ALPHACALC_IO_WRITE_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

/* As it is. For a few bytes this is several times as fast as fputs. */
static inline void put_short(FILE *out, const char *text)
{
    for (; *text; text++) {
        putc_unlocked(*text, out);
    }
}

void put_plain(FILE *out, const char *text);
void put_csv(FILE *out, const char *text);
void put_markdown(FILE *out, const char *text);
void put_latex(FILE *out, const char *text);

/* A decimal such as "-1.5e-07", "< 2e-09" or "2 to 3 (inaccurate)", set as mathematics. */
void put_latex_number(FILE *out, const char *text);

/* In quotes. False if memory runs out. */
bool put_json_text(FILE *out, const char *text);

/* In characters. */
size_t text_width(const char *text);

#endif
