#include "cli/axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t split(axis *values, const char *text, const char *separator)
{
    char *rest = values->storage = must_have(strdup(text));
    values->items = must_have(calloc(strlen(text) + 1, sizeof *values->items));
    size_t count = 0;
    for (char *item; (item = strsep(&rest, separator)); count++) {
        item += strspn(item, " ");
        for (char *end = item + strlen(item); end > item && end[-1] == ' ';) {
            *--end = '\0';
        }
        values->items[count] = item;
    }
    return count;
}

static exit_code parse_range(axis *values, const char *label, const char *text)
{
    size_t parts = split(values, text, ":");
    const char **items = values->items;
    long double count = 0;
    values->logarithmic = parts == 4 && strcasecmp(items[3], "log") == 0;
    bool readable = (parts == 3 || values->logarithmic) && parse_number(items[0], &values->from) &&
                    parse_number(items[1], &values->to) && parse_number(items[2], &count);
    free(values->items);
    values->items = NULL;
    if (!readable || arg_specs[values->option].kind == TAKES_WORD) {
        return complain(EXIT_BAD_INPUT,
                        "%s takes FROM:TO:COUNT, FROM:TO:COUNT:log or a,b,c, not "
                        "'%.60s'",
                        label, text);
    }
    if (count != floorl(count) || count < (values->from == values->to ? 1 : 2) ||
        count > MOST_SWEEP_POINTS) {
        return complain(EXIT_BAD_INPUT,
                        "%s takes a whole COUNT from 2 to the limit of 1e7 points, "
                        "not %Lg",
                        label, count);
    }
    if (values->logarithmic && !(values->from > 0 && values->to > 0)) {
        return complain(EXIT_BAD_INPUT, "%s: a log range needs both ends above 0", label);
    }
    values->count = (size_t)count;
    return EXIT_ANSWERED;
}

exit_code axis_parse(axis *values, arg_id option, const char *label, const char *text)
{
    *values = (axis){.option = option};
    if (strchr(text, ':')) {
        return parse_range(values, label, text);
    }
    values->count = split(values, text, ",");
    long double ignored = 0;
    for (size_t i = 0; arg_specs[option].kind != TAKES_WORD && i < values->count; i++) {
        if (!parse_number(values->items[i], &ignored)) {
            return complain(EXIT_BAD_INPUT, "%s takes numbers separated by commas, not '%.60s'",
                            label, values->items[i]);
        }
    }
    return EXIT_ANSWERED;
}

void axis_free(axis *values)
{
    free(values->storage);
    free(values->items);
}

double axis_value(const axis *values, size_t index)
{
    if (values->items) {
        return arg_specs[values->option].kind == TAKES_WORD ? NAN
                                                            : strtod(values->items[index], NULL);
    }
    long double place = index > 0 ? (long double)index / (long double)(values->count - 1) : 0;
    long double value = values->logarithmic ? values->from * powl(values->to / values->from, place)
                                            : values->from * (1 - place) + values->to * place;
    return (double)(arg_specs[values->option].kind == TAKES_WHOLE ? roundl(value) : value);
}

bool axis_varies(const axis *values)
{
    for (size_t i = 1; i < values->count; i++) {
        if (axis_value(values, i) != axis_value(values, 0)) {
            return true;
        }
    }
    return false;
}
