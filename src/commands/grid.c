#include "commands/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char **split_list(document *doc, const char *text, const char *separator, size_t *count)
{
    size_t size = strlen(text) + 1;
    const char **items = document_alloc(doc, size * sizeof *items);
    char *rest = document_alloc(doc, size);
    *count = 0;
    if (!items || !rest) {
        return NULL;
    }
    memcpy(rest, text, size);
    for (char *item; (item = strsep(&rest, separator));) {
        item += strspn(item, " ");
        for (char *end = item + strlen(item); end > item && end[-1] == ' ';) {
            *--end = '\0';
        }
        items[(*count)++] = item;
    }
    return items;
}

static bool is_word(const axis *values)
{
    return option_specs[values->option].form == FORM_WORD;
}

/* Of a range, before rounding. */
static long double point_at(const axis *values, size_t index)
{
    long double place = index > 0 ? (long double)index / (long double)(values->points - 1) : 0;
    return values->logarithmic ? values->from * powl(values->to / values->from, place)
                               : values->from * (1 - place) + values->to * place;
}

static long double point_from_below(const axis *values, size_t rank)
{
    return point_at(values, values->from <= values->to ? rank : values->points - 1 - rank);
}

/* The gaps never shrink as the values rise, so bisection finds the first that reaches 1. */
static void drop_repeats(axis *values)
{
    size_t low = 0;
    for (size_t high = values->points - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (point_from_below(values, middle + 1) - point_from_below(values, middle) < 1) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    values->crowded = low;
    values->count +=
        (size_t)(roundl(point_from_below(values, low)) - roundl(point_from_below(values, 0))) - low;
}

static alphacalc_status parse_range(axis *values, const char *label, const char *text,
                                    call_context *caller)
{
    const char **items = values->items;
    double numbers[3];
    values->logarithmic = values->count == 4 && strcasecmp(items[3], "log") == 0;
    bool readable = (values->count == 3 || values->logarithmic) && !is_word(values);
    for (size_t i = 0; readable && i < 3; i++) {
        readable = decimal_parse(items[i], &numbers[i]);
    }
    if (!readable) {
        return context_say(caller, ALPHACALC_BAD_INPUT,
                           "%s takes FROM:TO:COUNT, FROM:TO:COUNT:log or a,b,c, not '%.60s'", label,
                           text);
    }
    double count = numbers[2];
    values->items = NULL;
    values->from = strtold(items[0], NULL);
    values->to = strtold(items[1], NULL);
    if (count != floor(count) || count < (values->from == values->to ? 1 : 2) ||
        count > MOST_ROWS) {
        return context_say(caller, ALPHACALC_BAD_INPUT,
                           "%s takes a whole COUNT from 2 to the limit of 1e7 points, not %g",
                           label, count);
    }
    if (values->logarithmic && !(values->from > 0 && values->to > 0)) {
        return context_say(caller, ALPHACALC_BAD_INPUT, "%s: a log range needs both ends above 0",
                           label);
    }
    values->count = values->points = (size_t)count;
    if (option_specs[values->option].whole) {
        drop_repeats(values);
    }
    return ALPHACALC_OK;
}

alphacalc_status axis_parse(axis *values, option_id option, const char *label, const char *text,
                            document *doc, call_context *caller)
{
    bool is_range = strchr(text, ':');
    *values = (axis){.option = option};
    values->items = split_list(doc, text, is_range ? ":" : ",", &values->count);
    if (!values->items) {
        return context_no_memory(caller);
    }
    if (is_range) {
        return parse_range(values, label, text, caller);
    }
    double ignored = 0;
    for (size_t i = 0; i < values->count; i++) {
        const char *item = values->items[i];
        if (is_word(values) ? option_word(option, item) < 0 : !decimal_parse(item, &ignored)) {
            return context_say(caller, ALPHACALC_BAD_INPUT, "%s takes %s, not '%.60s'", label,
                               is_word(values) ? option_specs[option].accepts
                                               : "numbers separated by commas",
                               item);
        }
    }
    return ALPHACALC_OK;
}

double axis_value(const axis *values, size_t index)
{
    double typed = NAN;
    if (values->items) {
        return !is_word(values) && decimal_scan(values->items[index], &typed) ? typed : NAN;
    }
    if (!option_specs[values->option].whole) {
        return (double)point_at(values, index);
    }
    size_t rank = values->from <= values->to ? index : values->count - 1 - index;
    size_t above = values->count - rank;
    return (double)(above > values->points - values->crowded
                        ? roundl(point_from_below(values, 0)) + rank
                        : roundl(point_from_below(values, values->points - above)));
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

static alphacalc_status refuse_name(const char *text, const bool allowed[OPTION_COUNT],
                                    document *doc, call_context *caller)
{
    const char *names = "";
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (allowed[id]) {
            names = document_join(doc, names, option_flag(id));
        }
    }
    return context_say(caller, ALPHACALC_BAD_INPUT, "--vary takes NAME=VALUES for %s; not '%.60s'",
                       names, text);
}

alphacalc_status option_grid_parse(option_grid *grid, const char *text,
                                   const bool allowed[OPTION_COUNT], document *doc,
                                   call_context *caller)
{
    size_t count = 0;
    const char **items = split_list(doc, text, ";", &count);
    if (!items) {
        return context_no_memory(caller);
    }
    if (count > MOST_AXES) {
        return context_say(caller, ALPHACALC_BAD_INPUT, "--vary can be given at most %d times",
                           MOST_AXES);
    }
    double points = 1;
    for (grid->axis_count = 0; grid->axis_count < count; grid->axis_count++) {
        const char *item = items[grid->axis_count];
        const char *values = strchr(item, '=');
        const char *name = document_print(doc, "%.*s", (int)strcspn(item, "="), item);
        option_id id = option_named(name);
        if (!values || id == OPTION_COUNT || !allowed[id]) {
            return refuse_name(item, allowed, doc, caller);
        }
        axis *along = &grid->axes[grid->axis_count];
        alphacalc_status status =
            axis_parse(along, id, document_print(doc, "--vary %s", name), values + 1, doc, caller);
        if (status != ALPHACALC_OK) {
            return status;
        }
        points *= (double)along->count;
    }
    grid->count = (size_t)fmin(points, MOST_ROWS);
    return points <= MOST_ROWS
               ? ALPHACALC_OK
               : context_say(caller, ALPHACALC_BAD_INPUT,
                             "--vary gives %.0f points, past the limit of 1e7", points);
}

const axis *option_grid_axis(const option_grid *grid, option_id option)
{
    for (const axis *along = grid->axes; along < grid->axes + grid->axis_count; along++) {
        if (along->option == option) {
            return along;
        }
    }
    return NULL;
}

size_t option_grid_stride(const option_grid *grid, const axis *along)
{
    size_t stride = 1;
    for (const axis *faster = along + 1; faster < grid->axes + grid->axis_count; faster++) {
        stride *= faster->count;
    }
    return stride;
}

size_t option_grid_place(const option_grid *grid, const axis *along, size_t index)
{
    return index / option_grid_stride(grid, along) % along->count;
}

size_t option_grid_point(const option_grid *grid, size_t index, assignment changes[MOST_AXES])
{
    for (size_t i = 0; i < grid->axis_count; i++) {
        const axis *along = &grid->axes[i];
        size_t place = option_grid_place(grid, along, index);
        changes[i] = (assignment){.id = along->option,
                                  .text = along->items ? along->items[place] : NULL,
                                  .number = axis_value(along, place)};
    }
    return grid->axis_count;
}
