/* Setting one option, with the checks that need no other. */
#include "problem/problem.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

static alphacalc_status refuse(alphacalc_problem *problem, option_id id, const char *text,
                               const char *hint)
{
    return problem_say(problem, ALPHACALC_BAD_INPUT, "--%s takes %s, not '%.60s'%s",
                       option_flag(id), option_specs[id].accepts, text, hint);
}

static alphacalc_status refuse_number(alphacalc_problem *problem, option_id id, double value)
{
    char text[DECIMAL_SIZE];
    return refuse(problem, id, decimal_format(value, text), "");
}

static alphacalc_status refuse_name(alphacalc_problem *problem, const char *name)
{
    return problem_say(problem, ALPHACALC_BAD_INPUT, "there is no option '%.60s'", name);
}

static bool accepts(const option_spec *spec, double value)
{
    return value >= spec->low && value <= spec->high && (!spec->whole || value == floor(value));
}

static alphacalc_status check_shape(alphacalc_problem *problem, option_id id, size_t rows,
                                    size_t columns)
{
    const option_spec *spec = &option_specs[id];
    if (rows > 0 && columns > 0 && rows <= spec->most_rows && columns <= spec->most_columns &&
        rows * columns <= spec->most_entries && (id != OPTION_TRANSITIONS || rows == columns)) {
        return ALPHACALC_OK;
    }
    return problem_say(problem, ALPHACALC_BAD_INPUT, "--%s takes %s, not %zu by %zu numbers",
                       spec->name, spec->accepts ? spec->accepts : "text", rows, columns);
}

static alphacalc_status set_seed(alphacalc_problem *problem, const char *text)
{
    errno = 0;
    uint64_t seed = strtoull(text, NULL, 10);
    if (*text == '\0' || text[strspn(text, "0123456789")] != '\0' || errno != 0) {
        return refuse(problem, OPTION_SEED, text, "");
    }
    problem->seed = seed;
    problem_put(problem, OPTION_SEED, (double)seed);
    return ALPHACALC_OK;
}

/* The end of the item at `text`. Sets *next to the following item, or to NULL after the last, and
 * counts the separator: one comma with any blanks around it, or blanks alone. */
static const char *end_of_item(const char *text, const char **next, size_t *bare_commas,
                               size_t *bare_blanks)
{
    const char *end = text + strcspn(text, "," BLANKS);
    const char *mark = end + strspn(end, BLANKS);
    if (*mark == ',') {
        *next = mark + 1 + strspn(mark + 1, BLANKS);
        *bare_commas += *next == end + 1;
    } else {
        *next = *mark ? mark : NULL;
        *bare_blanks += *mark != '\0';
    }
    return end;
}

/* Parses the items of `text` into `array`, which keeps a copy of each. */
static alphacalc_status parse_items(alphacalc_problem *problem, option_id id, const char *text,
                                    number_array *array)
{
    size_t count = array->rows * array->columns;
    char *copy = (char *)(array->decimals + count);
    size_t ignored = 0;
    for (size_t i = 0; i < count && text; i++) {
        const char *item = text;
        size_t length = (size_t)(end_of_item(item, &text, &ignored, &ignored) - item);
        array->decimals[i] = memcpy(copy, item, length);
        copy[length] = '\0';
        if (!decimal_parse(copy, &array->values[i]) ||
            !accepts(&option_specs[id], array->values[i])) {
            return refuse(problem, id, copy, "");
        }
        copy += length + 1;
    }
    return ALPHACALC_OK;
}

static alphacalc_status set_decimals(alphacalc_problem *problem, option_id id, const char *text)
{
    static const char comma_hint[] = ": write a decimal point, not a comma";
    text += strspn(text, BLANKS);
    size_t count = 0;
    size_t commas = 0;
    size_t blanks = 0;
    for (const char *item = text; item; count++) {
        end_of_item(item, &item, &commas, &blanks);
    }
    bool single = option_specs[id].form == FORM_NUMBER;
    if (single ? count > 1 : commas > 0 && blanks > 0) {
        return refuse(problem, id, text, commas > 0 ? comma_hint : "");
    }
    size_t side = (size_t)lround(sqrt((double)count));
    size_t columns = id == OPTION_TRANSITIONS && side * side == count ? side : 1;
    alphacalc_status status =
        single ? ALPHACALC_OK : check_shape(problem, id, count / columns, columns);
    if (status != ALPHACALC_OK) {
        return status;
    }
    number_array *array = number_array_new(count / columns, columns, strlen(text) + 1);
    if (!array) {
        return problem_no_memory(problem);
    }
    status = parse_items(problem, id, text, array);
    if (status != ALPHACALC_OK) {
        free(array);
        return status;
    }
    double number = single ? array->values[0] : NAN;
    problem_store(problem, id, (option_value){.given = true, .number = number, .array = array});
    return ALPHACALC_OK;
}

static alphacalc_status set_text(alphacalc_problem *problem, option_id id, const char *text)
{
    size_t size = strlen(text) + 1;
    number_array *array = number_array_new(1, 1, size);
    if (!array) {
        return problem_no_memory(problem);
    }
    array->decimals[0] = memcpy(array->decimals + 1, text, size);
    problem_store(problem, id, (option_value){.given = true, .number = NAN, .array = array});
    return ALPHACALC_OK;
}

alphacalc_status problem_set(alphacalc_problem *problem, option_id id, const char *text)
{
    if (!text) {
        problem_unset(problem, id);
        return ALPHACALC_OK;
    }
    if (option_specs[id].form >= FORM_TEXT) {
        return set_text(problem, id, text);
    }
    if (option_specs[id].form == FORM_SEED) {
        return set_seed(problem, text);
    }
    if (option_specs[id].form != FORM_WORD) {
        return set_decimals(problem, id, text);
    }
    int word = option_word(id, text);
    if (word < 0) {
        return refuse(problem, id, text, "");
    }
    problem_put(problem, id, word);
    return ALPHACALC_OK;
}

alphacalc_status alphacalc_set(alphacalc_problem *problem, const char *name, const char *text)
{
    option_id id = option_named(name);
    if (id == OPTION_COUNT) {
        return refuse_name(problem, name);
    }
    const option_spec *spec = &option_specs[id];
    if (spec->form == FORM_FILE) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "--%s is for alphacalc_read", name);
    }
    if (spec->guides && problem_has(problem, spec->guides)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "set --%s before --%s is read", name,
                           option_flag(spec->guides));
    }
    return problem_set(problem, id, text);
}

alphacalc_status alphacalc_set_number(alphacalc_problem *problem, const char *name, double value)
{
    option_id id = option_named(name);
    if (id == OPTION_COUNT || option_specs[id].form != FORM_NUMBER) {
        char text[DECIMAL_SIZE];
        return alphacalc_set(problem, name, decimal_format(value, text));
    }
    if (!accepts(&option_specs[id], value)) {
        return refuse_number(problem, id, value);
    }
    problem_put(problem, id, value);
    return ALPHACALC_OK;
}

alphacalc_status alphacalc_set_array(alphacalc_problem *problem, const char *name,
                                     const double *values, size_t rows, size_t columns)
{
    option_id id = option_named(name);
    if (id == OPTION_COUNT) {
        return refuse_name(problem, name);
    }
    alphacalc_status status = check_shape(problem, id, rows, columns);
    if (status != ALPHACALC_OK) {
        return status;
    }
    for (size_t i = 0; i < rows * columns; i++) {
        if (!accepts(&option_specs[id], values[i])) {
            return refuse_number(problem, id, values[i]);
        }
    }
    number_array *array = number_array_new(rows, columns, 0);
    if (!array) {
        return problem_no_memory(problem);
    }
    memcpy(array->values, values, rows * columns * sizeof *values);
    problem_store(problem, id, (option_value){.given = true, .number = NAN, .array = array});
    return ALPHACALC_OK;
}
