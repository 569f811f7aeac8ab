#include "core/decimal.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The C library hands out one static object for this locale, so the call is cheap and can't fail.
 */
static locale_t c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t decimal_locale_begin(void)
{
    return uselocale(c_locale());
}

void decimal_locale_end(locale_t previous)
{
    freelocale(uselocale(previous));
}

/* A long double of 64 bits or more holds 19 digits and 10^27 exactly. */
enum { EXACT_DIGITS = 19, EXACT_POWER = 27 };

/* Clinger's fast path: one rounding to long double, and a second to double, which is harmless
 * unless the first lands halfway between two doubles. */
static bool scale_exactly(uint64_t digits, long power, double *value)
{
    static const long double tens[EXACT_POWER + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
        1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
        1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if ((LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113) || labs(power) > EXACT_POWER) {
        return false;
    }
    long double wide = power < 0 ? digits / tens[-power] : digits * tens[power];
    *value = (double)wide;
    long double mirror = 2 * wide - *value;
    return wide == *value || mirror != (double)mirror;
}

/* Appends the digits at *text to *digits, which may wrap. Returns their count. */
static long take_digits(const char **text, uint64_t *digits)
{
    const char *start = *text;
    const char *c = start;
    uint64_t sum = *digits;
    for (; *c >= '0' && *c <= '9'; c++) {
        sum = 10 * sum + (uint64_t)(*c - '0');
    }
    *digits = sum;
    *text = c;
    return c - start;
}

bool decimal_scan(const char *text, double *value)
{
    const char *c = text + (*text == '-' || *text == '+');
    const char *first = c;
    uint64_t digits = 0;
    long count = take_digits(&c, &digits);
    long power = 0;
    if (*c == '.') {
        c++;
        power = -take_digits(&c, &digits);
        count -= power;
    }
    if (count == 0) {
        return false;
    }
    for (; count > EXACT_DIGITS && (*first == '0' || *first == '.'); first++) {
        count -= *first == '0';
    }
    bool is_short = count <= EXACT_DIGITS;
    if (*c == 'e' || *c == 'E') {
        long sign = c[1] == '-' ? -1 : 1;
        uint64_t exponent = 0;
        c += 1 + (c[1] == '-' || c[1] == '+');
        long length = take_digits(&c, &exponent);
        if (length == 0) {
            return false;
        }
        is_short = is_short && length <= 3;
        power += is_short ? sign * (long)exponent : 0;
    }
    if (*c) {
        return false;
    }
    if (is_short && scale_exactly(digits, power, value)) {
        *value = *text == '-' ? -*value : *value;
    } else {
        locale_t plain = c_locale();
        *value = strtod_l(text, NULL, plain);
        freelocale(plain);
    }
    return true;
}

bool decimal_parse(const char *text, double *value)
{
    return decimal_scan(text, value) && isfinite(*value) &&
           (*value != 0 || strcspn(text, "123456789") >= strcspn(text, "eE"));
}

const char *decimal_format(double value, char buffer[DECIMAL_SIZE])
{
    if (fabs(value) < 1e15 && value == (double)(long long)value) {
        snprintf(buffer, DECIMAL_SIZE, "%lld", (long long)value);
        return buffer;
    }
    locale_t previous = decimal_locale_begin();
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(buffer, DECIMAL_SIZE, "%.*g", digits, value);
        if (digits == 17 || strtod(buffer, NULL) == value) {
            break;
        }
    }
    decimal_locale_end(previous);
    return buffer;
}
