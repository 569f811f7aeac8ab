#include "commands/quantities.h"

enum { MOST_DIGITS = 10 };

static bool is_vague(quantity result)
{
    return !quantity_has_value(result) || result.at.error > fabs(result.at.value);
}

static cell cell_of(quantity result, cell_kind kind, bool is_for_people)
{
    cell value = estimate_cell(kind, is_for_people && is_vague(result) ? no_estimate : result.at,
                               MOST_DIGITS);
    value.is_bracket = kind == CELL_VALUE && !isnan(result.known.low);
    value.known = result.known;
    return value;
}

void add_quantity(record *row, const char *key, const char *title, audience readers,
                  quantity result)
{
    record_add_result(row, key, NULL, title, readers & FOR_MACHINES,
                      cell_of(result, CELL_VALUE, false));
    record_add(row, NULL, title, readers & FOR_PEOPLE, cell_of(result, CELL_VALUE, true));
    record_add(row, NULL, "±", readers & FOR_PEOPLE, cell_of(result, CELL_ERROR, true));
}

const char *spell_with_error(document *doc, quantity result)
{
    return document_print(doc, "%s%s%s", spell(cell_of(result, CELL_VALUE, true)).text,
                          is_vague(result) ? "" : " ± ",
                          spell(cell_of(result, CELL_ERROR, true)).text);
}

const char *spell_roughly(document *doc, double value)
{
    if (!(value >= 1 && value < 1e9)) {
        return document_print(doc, "%.2g", value);
    }
    /* Near 1, what counts is how far above it. */
    if (value < 2) {
        int digits = value > 1 ? 2 - (int)floor(log10(value - 1)) : 1;
        return document_print(doc, "%.*g", digits < MOST_DIGITS ? digits : MOST_DIGITS, value);
    }
    double unit = pow(10, floor(log10(value)) - 1);
    double rounded = unit * round(value / unit);
    if (rounded < 1000) {
        return document_print(doc, "%g", rounded);
    }
    unsigned long whole = (unsigned long)rounded;
    return whole < 1000000 ? document_print(doc, "%lu,%03lu", whole / 1000, whole % 1000)
                           : document_print(doc, "%g million", rounded / 1e6);
}

const char *spell_chance(document *doc, double chance)
{
    if (chance > 0.99) {
        return chance < 0.999 ? document_print(doc, "%.1f%%", 100 * chance) : "about 100%";
    }
    return chance >= 1e-3    ? document_print(doc, "%.2g%%", 100 * chance)
           : chance > 1e-300 ? document_print(doc, "1 in %s", spell_roughly(doc, 1 / chance))
                             : "0%";
}

const char *spell_quantity(document *doc, quantity result, interval possible,
                           const char *(*spell_number)(document *doc, double value))
{
    bool has_low = result.known.low > possible.low;
    bool has_high = result.known.high < possible.high;
    if (!is_vague(result)) {
        return spell_number(doc, result.at.value);
    }
    if (has_low && has_high) {
        return document_print(doc, "between %s and %s", spell_number(doc, result.known.low),
                              spell_number(doc, result.known.high));
    }
    return has_low    ? document_print(doc, "more than %s", spell_number(doc, result.known.low))
           : has_high ? document_print(doc, "less than %s", spell_number(doc, result.known.high))
                      : NULL;
}
