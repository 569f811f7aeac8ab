#include "core/decimal.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The C library hands out one static object for this locale, so the call is cheap and can't fail.
 */
static locale_t c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

bool decimal_parse(const char *text, double *value)
{
    /* strtod also takes spaces, hexadecimal, "inf" and "nan". */
    if (text[strspn(text, "0123456789+-.eE")] != '\0') {
        return false;
    }
    locale_t plain = c_locale();
    char *end = NULL;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    bool underflowed = *value == 0 && strcspn(text, "123456789") < strcspn(text, "eE");
    return end != text && *end == '\0' && isfinite(*value) && !underflowed;
}

const char *decimal_format(double value, char buffer[DECIMAL_SIZE])
{
    locale_t plain = c_locale();
    locale_t previous = uselocale(plain);
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(buffer, DECIMAL_SIZE, "%.*g", digits, value);
        if (strtod(buffer, NULL) == value) {
            break;
        }
    }
    uselocale(previous);
    freelocale(plain);
    return buffer;
}
