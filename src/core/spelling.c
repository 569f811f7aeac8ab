#include "core/spelling.h"

#include "core/decimal.h"
#include "core/numeric.h"

#include <stdio.h>
#include <string.h>

static int decade_of(double value)
{
    return (int)floor(log10(fabs(value)));
}

/* The last digit shown is uncertain by at most about three. */
static int supported_digits(cell value)
{
    if (value.number.value == 0 || !isfinite(value.number.error)) {
        return 0;
    }
    int digits = value.number.error > 0
                     ? decade_of(value.number.value) - decade_of(3 * value.number.error) + 1
                     : value.most_digits;
    /* A sure sign is worth showing. */
    digits = digits < 2 && fabs(value.number.value) > value.number.error ? 2 : digits;
    return digits < value.most_digits ? digits : value.most_digits;
}

static spelling spell_rounded(double value, int digits)
{
    spelling out = {"0"};
    if (digits > 0) {
        /* The zeros at the end are digits too. */
        char plain[DECIMAL_SIZE];
        size_t end = strcspn(decimal_round(value, digits, plain), "e");
        for (size_t i = strcspn(plain, "123456789"); i < end; i++) {
            digits -= plain[i] != '.';
        }
        char *at = mempcpy(out.text, plain, end);
        at = stpcpy(at, digits > 0 && !strchr(plain, '.') ? "." : "");
        for (; digits > 0; digits--) {
            *at++ = '0';
        }
        stpcpy(at, plain + end);
    }
    return out;
}

/* Rounded up to two digits. */
static spelling spell_bound(const char *prefix, double bound)
{
    spelling out;
    double unit = bound > 1e-300 && isfinite(bound) ? pow(10, decade_of(bound) - 1) : 0;
    decimal_round(unit > 0 ? unit * ceil(bound / unit) : bound, 2, stpcpy(out.text, prefix));
    return out;
}

/* Rounded down if `side` is -1, and up if it is 1: to the digits that show the bracket's width, and
 * to two at least. */
static spelling spell_end(double end, double width, double side)
{
    spelling out = {"0"};
    double scale = larger(smaller(larger(width, 1e-12 * fabs(end)), fabs(end)), 1e-290);
    double unit = pow(10, decade_of(scale) - 1);
    double rounded = smaller(side * unit * ceil(side * end / unit), DBL_MAX);
    if (rounded != 0) {
        int digits = decade_of(rounded) - decade_of(scale) + 2;
        snprintf(out.text, sizeof out.text, "%.*g", digits > 6 ? digits : 6, rounded);
    }
    return out;
}

static spelling spell_bracket(interval known)
{
    spelling out = {"unknown"};
    if (isfinite(known.low) && isfinite(known.high)) {
        double width = known.high - known.low;
        snprintf(out.text, sizeof out.text, "%.30s to %.30s", spell_end(known.low, width, -1).text,
                 spell_end(known.high, width, 1).text);
    } else if (isfinite(known.low) || isfinite(known.high)) {
        double end = isfinite(known.low) ? known.low : known.high;
        snprintf(out.text, sizeof out.text, "%s %.30s", isfinite(known.low) ? ">" : "<",
                 spell_end(end, fabs(end) / 100, isfinite(known.low) ? -1 : 1).text);
    }
    return out;
}

static spelling spell_result(cell value)
{
    alphacalc_estimate number = value.number;
    if (isnan(number.value)) {
        return spell_bracket(value.known);
    }
    if (isinf(number.value)) {
        return number.value > 0 ? (spelling){"infinite"} : (spelling){"minus infinity"};
    }
    if (number.error == 0 && fabs(number.value) < 1e9 && number.value == floor(number.value)) {
        return spell(exact_cell(value.kind == CELL_ERROR ? 0 : number.value + 0.0));
    }
    int digits = supported_digits(value);
    if (value.kind == CELL_INDEX && digits < (number.value < 1e-3 ? 4 : 1)) {
        return spell_bound("< ", number.value + number.error);
    }
    spelling shown = spell_rounded(number.value, digits);
    if (value.kind != CELL_ERROR) {
        return shown;
    }
    double printed = 0;
    decimal_scan(shown.text, &printed);
    return spell_bound("", number.error + fabs(number.value - printed));
}

spelling spell(cell value)
{
    spelling out = {""};
    if (cell_is_empty(value) && !value.is_bracket) {
        return out;
    }
    switch (value.kind) {
    case CELL_TEXT:
    case CELL_NUMERAL:
        snprintf(out.text, sizeof out.text, "%s", value.text);
        break;
    case CELL_EXACT:
        decimal_round(value.number.value, fabs(value.number.value) < 1e9 ? 10 : 13, out.text);
        break;
    case CELL_TRUTH:
        snprintf(out.text, sizeof out.text, "%s", value.number.value != 0 ? "yes" : "no");
        break;
    case CELL_LIST:
        for (size_t i = 0, used = 0; value.count <= 6 && i < value.count; i++) {
            used += (size_t)snprintf(out.text + used, sizeof out.text - used, i ? " %.6g" : "%.6g",
                                     value.values[i]);
        }
        if (value.count > 6) {
            snprintf(out.text, sizeof out.text, "(%zu values)", value.count);
        }
        break;
    default:
        return spell_result(value);
    }
    return out;
}
