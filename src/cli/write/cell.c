#include "cli/write/cell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cell text_cell(const char *text)
{
    return (cell){.kind = text ? CELL_TEXT : CELL_NONE, .text = text};
}

cell exact_cell(double value)
{
    return (cell){.kind = isnan(value) ? CELL_NONE : CELL_EXACT, .number = {value, 0}};
}

cell result_cell(cell_kind kind, alphacalc_estimate result, int most_digits)
{
    bool absent = isnan(result.value) || (kind == CELL_ERROR && isinf(result.value));
    return (cell){.kind = absent ? CELL_NONE : kind, .most_digits = most_digits, .number = result};
}

cell truth_cell(bool value)
{
    return (cell){.kind = CELL_TRUTH, .number = {value, 0}};
}

cell numeral_cell(const char *digits)
{
    return (cell){.kind = *digits ? CELL_NUMERAL : CELL_NONE, .text = digits};
}

cell numeral_error_cell(const char *digits)
{
    size_t mantissa = strcspn(digits, "eE");
    size_t whole = strcspn(digits, ".eE");
    double place = digits[mantissa] ? strtod(digits + mantissa + 1, NULL) : 0;
    place -= whole < mantissa ? (double)(mantissa - whole - 1) : 0;
    char half_unit[32];
    snprintf(half_unit, sizeof half_unit, "5e%.0f", place - 1);
    return exact_cell(*digits ? strtod(half_unit, NULL) : NAN);
}

spelling spell_exact(double value)
{
    spelling out;
    if (fabs(value) < 1e15 && value == (double)(long long)value) {
        snprintf(out.text, sizeof out.text, "%lld", (long long)value);
        return out;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if (digits == 17 || strtod(out.text, NULL) == value) {
            break;
        }
    }
    return out;
}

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
        int length =
            snprintf(out.text, sizeof out.text, digits > 1 ? "%#.*g" : "%.*g", digits, value);
        if (out.text[length - 1] == '.') {
            out.text[length - 1] = '\0';
        }
    }
    return out;
}

/* Rounded up to two digits. */
static spelling spell_bound(const char *prefix, double bound)
{
    spelling out;
    double unit = bound > 1e-300 && isfinite(bound) ? pow(10, decade_of(bound) - 1) : 0;
    snprintf(out.text, sizeof out.text, "%s%.2g", prefix,
             unit > 0 ? unit * ceil(bound / unit) : bound);
    return out;
}

static spelling spell_result(cell value)
{
    alphacalc_estimate number = value.number;
    if (isinf(number.value)) {
        return (spelling){"infinite"};
    }
    if (number.error == 0 && fabs(number.value) < 1e9 && number.value == floor(number.value)) {
        return spell_exact(value.kind == CELL_ERROR ? 0 : number.value);
    }
    int digits = supported_digits(value);
    if (value.kind == CELL_INDEX && digits < (number.value < 1e-3 ? 4 : 1)) {
        return spell_bound("< ", number.value + number.error);
    }
    spelling shown = spell_rounded(number.value, digits);
    if (value.kind != CELL_ERROR) {
        return shown;
    }
    return spell_bound("", number.error + fabs(number.value - strtod(shown.text, NULL)));
}

spelling spell(cell value)
{
    spelling out = {""};
    switch (value.kind) {
    case CELL_NONE:
        break;
    case CELL_TEXT:
    case CELL_NUMERAL:
        snprintf(out.text, sizeof out.text, "%s", value.text);
        break;
    case CELL_EXACT:
        snprintf(out.text, sizeof out.text, fabs(value.number.value) < 1e9 ? "%.10g" : "%.13g",
                 value.number.value);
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
