/* Exact decimals in, correctly rounded decimals out. Neither depends on the locale. */
#ifndef ALPHACALC_PRECISE_DECIMAL_H
#define ALPHACALC_PRECISE_DECIMAL_H

#include "precise/real.h"

enum {
    MOST_DIGITS = 100,
    DECIMAL_SLACK = 32,    /* a rounded decimal needs this many bytes besides its digits */
    LONGEST_DECIMAL = 1000 /* digits that can be read on either side of the point */
};

/* Reads a decimal such as "-1.5e-3". False if it is anything else, or too long. */
bool decimal_read(mpq_ptr value, const char *text);

/* Writes what both `low` and `high` round to, in the style of %g but with trailing zeros. False if
 * they round differently. */
bool decimal_write(char *text, int digits, mpfr_srcptr low, mpfr_srcptr high);

/* When they round differently: finds the one point between them at which the rounding changes.
 * False if they are too far apart for that. */
bool decimal_boundary(mpq_ptr boundary, int digits, mpfr_srcptr low, mpfr_srcptr high);

/* Writes that boundary itself, rounded to even. */
void decimal_write_tie(char *text, int digits, mpfr_srcptr low, mpfr_srcptr high);

/* The bits that carry as much as `digits` decimal digits. */
static inline long bits_for_digits(int digits)
{
    return lround(ceil(digits * M_LN10 / M_LN2));
}

#endif
