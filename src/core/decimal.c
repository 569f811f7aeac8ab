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

static const long double tens[EXACT_POWER + 1] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                                  1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                                  1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                                  1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};

static const bool has_wide_floats = LDBL_MANT_DIG == 64 || LDBL_MANT_DIG == 113;

/* Clinger's fast path: one rounding to long double, and a second to double, which is harmless
 * unless the first lands halfway between two doubles. */
static bool scale_exactly(uint64_t digits, long power, double *value)
{
    if (!has_wide_floats || labs(power) > EXACT_POWER) {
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

/* The first `count` digits of a positive number, rounded, and the power of ten of the first. False
 * where two roundings to long double, of 0.011 of a digit together, leave any doubt. */
static bool leading_digits(double value, int count, uint64_t *digits, int *decade)
{
    if (!has_wide_floats || !(value > 1e-36 && value < 1e15)) {
        return false;
    }
    *decade = (int)floor(log10(value));
    int power = count - 1 - *decade;
    if (power < 0) {
        return false;
    }
    long double scaled = value * tens[power / 2] * tens[power - power / 2];
    *digits = (uint64_t)(scaled + 0.5L);
    return fabsl(scaled - *digits) < 0.48L && scaled >= tens[count - 1] && *digits < tens[count];
}

/* printf works in integers of any length, and took a ninth of the time of a sweep. */
const char *decimal_round(double value, int count, char buffer[DECIMAL_SIZE])
{
    uint64_t digits = 0;
    int decade = 0;
    if (!leading_digits(fabs(value), count, &digits, &decade)) {
        locale_t previous = decimal_locale_begin();
        snprintf(buffer, DECIMAL_SIZE, "%.*g", count, value);
        decimal_locale_end(previous);
        return buffer;
    }
    bool has_exponent = decade < -4;
    int places = count - 1 - (has_exponent ? 0 : decade);
    for (; places >= 4 && digits % 10000 == 0; places -= 4) {
        digits /= 10000;
    }
    for (; places > 0 && digits % 10 == 0; places--) {
        digits /= 10;
    }
    char text[DECIMAL_SIZE] = "";
    char *at = text + sizeof text - 1;
    if (has_exponent) {
        *--at = (char)('0' + -decade % 10);
        *--at = (char)('0' + -decade / 10);
        *--at = '-';
        *--at = 'e';
    }
    for (int place = 0; digits > 0 || place <= places; place++, digits /= 10) {
        if (place == places && place > 0) {
            *--at = '.';
        }
        *--at = (char)('0' + digits % 10);
    }
    if (value < 0) {
        *--at = '-';
    }
    return memcpy(buffer, at, (size_t)(text + sizeof text - at));
}

const char *decimal_format(double value, char buffer[DECIMAL_SIZE])
{
    double read = NAN;
    for (int count = DBL_DIG; count <= DBL_DECIMAL_DIG && read != value; count++) {
        decimal_scan(decimal_round(value + 0.0, count, buffer), &read);
    }
    return buffer;
}
