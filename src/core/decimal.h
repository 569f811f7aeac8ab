/* Decimal text to double and back, whatever the locale. */
#ifndef ALPHACALC_CORE_DECIMAL_H
#define ALPHACALC_CORE_DECIMAL_H

#include <locale.h>
#include <stdbool.h>

enum { DECIMAL_SIZE = 32 };

/* Between these two, the calling thread prints and reads numbers as in the C locale. */
locale_t decimal_locale_begin(void);
void decimal_locale_end(locale_t previous);

/* True if all of `text` is a decimal, such as "-1.5e-3". *value is the nearest double, which may be
 * infinite or zero. */
bool decimal_scan(const char *text, double *value);

/* The same, but false beyond the range of a double. */
bool decimal_parse(const char *text, double *value);

/* The shortest decimal that rounds to `value`. Returns `buffer`. */
const char *decimal_format(double value, char buffer[DECIMAL_SIZE]);

/* What printf's %.*g writes in the C locale, for a `count` from 1 to 17. Returns `buffer`. */
const char *decimal_round(double value, int count, char buffer[DECIMAL_SIZE]);

#endif
