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

/* With its rounding, the error is then within a unit of the last digit. */
static int sure_digits(cell value)
{
    alphacalc_estimate number = value.number;
    if (number.error == 0) {
        return value.most_digits;
    }
    if (number.value == 0 || !isfinite(number.error)) {
        return 0;
    }
    int digits = decade_of(number.value) - (int)ceil(log10(2 * number.error)) + 1;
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

/* The nearest decimal of so many digits on that side of `end`. */
static double round_outwards(double end, int digits, double side)
{
    char text[DECIMAL_SIZE];
    double rounded = end;
    if (isfinite(end) && decimal_scan(decimal_round(end, digits, text), &rounded) &&
        side * rounded < side * end) {
        double unit = pow(10, decade_of(end) - digits + 1);
        decimal_scan(decimal_round(rounded + side * unit, digits, text), &rounded);
    }
    return rounded;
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

static spelling spell_known(cell value, interval known)
{
    spelling out = spell_bracket(known);
    interval cut = {round_outwards(known.low, value.most_digits ? value.most_digits : DBL_DIG, -1),
                    round_outwards(known.high, value.most_digits ? value.most_digits : DBL_DIG, 1)};
    if (value.is_spelled && isfinite(cut.low) && isfinite(cut.high)) {
        char ends[2][DECIMAL_SIZE];
        spelling shorter;
        snprintf(shorter.text, sizeof shorter.text, "%s to %s", decimal_format(cut.low, ends[0]),
                 decimal_format(cut.high, ends[1]));
        out = strlen(shorter.text) < strlen(out.text) ? shorter : out;
    }
    const char *inaccurate = alphacalc_status_name(ALPHACALC_INACCURATE);
    if (value.remark && strcmp(value.remark, inaccurate) == 0) {
        size_t used = isfinite(known.low) || isfinite(known.high) ? strlen(out.text) : 0;
        snprintf(out.text + used, sizeof out.text - used, used ? " (%s)" : "%s", inaccurate);
    }
    return out;
}

static spelling spell_result(cell value)
{
    alphacalc_estimate number = value.number;
    if (isnan(number.value)) {
        return spell_known(value, value.known);
    }
    if (isinf(number.value)) {
        return number.value > 0 ? (spelling){"infinite"} : (spelling){"minus infinity"};
    }
    if (number.error == 0 && fabs(number.value) < 1e9 && number.value == floor(number.value)) {
        return spell(exact_cell(value.kind == CELL_ERROR ? 0 : number.value + 0.0));
    }
    if (role_is_end(value.role)) {
        double side = value.role == ROLE_LOW ? -1 : 1;
        return spell_rounded(round_outwards(number.value, value.most_digits, side),
                             value.most_digits);
    }
    int digits = value.is_alone ? sure_digits(value) : supported_digits(value);
    bool is_tiny = number.value < 1e-3;
    if (value.kind == CELL_INDEX && digits < value.most_digits && digits < (is_tiny ? 4 : 1) &&
        (is_tiny || !value.is_alone)) {
        return spell_bound("< ", number.value + number.error);
    }
    if (value.is_alone && digits < 1) {
        interval around = {number.value - number.error, number.value + number.error};
        return spell_known(value, value.is_bracket ? value.known : around);
    }
    spelling shown = spell_rounded(number.value, digits);
    if (value.kind != CELL_ERROR) {
        return shown;
    }
    double printed = 0;
    decimal_scan(shown.text, &printed);
    return spell_bound("", number.error + fabs(number.value - printed));
}

cell cell_of_series(cell series, size_t index)
{
    bool is_error = series.errors && series.role == ROLE_ERRORS;
    if (!series.is_spelled || !series.errors) {
        return exact_cell((is_error ? series.errors : series.values)[index]);
    }
    cell value = estimate_cell(is_error ? CELL_ERROR : CELL_VALUE,
                               (alphacalc_estimate){series.values[index], series.errors[index]},
                               series.most_digits);
    value.is_spelled = true;
    value.is_alone = series.is_alone;
    value.remark = series.remark;
    return value;
}

spelling spell(cell value)
{
    spelling out = {""};
    if (cell_is_empty(value) && !value.is_bracket) {
        snprintf(out.text, sizeof out.text, "%s", value.remark ? value.remark : "");
        return out;
    }
    switch (value.kind) {
    case CELL_TEXT:
    case CELL_NUMERAL:
        snprintf(out.text, sizeof out.text, "%s", value.text);
        break;
    case CELL_EXACT:
        decimal_round(value.number.value,
                      value.most_digits                ? value.most_digits
                      : fabs(value.number.value) < 1e9 ? 10
                                                       : 13,
                      out.text);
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
