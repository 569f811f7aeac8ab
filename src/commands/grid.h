/* The values of --vary and of --s: FROM:TO:COUNT, FROM:TO:COUNT:log or a,b,c. */
#ifndef ALPHACALC_COMMANDS_GRID_H
#define ALPHACALC_COMMANDS_GRID_H

#include "core/record.h"
#include "problem/problem.h"

enum { MOST_AXES = 8, MOST_ROWS = 10000000 };

/* An option's value in one row: `text`, or `number` if that is NULL. */
typedef struct {
    const char *text;
    double number;
    option_id id;
    bool is_label; /* a cell of --cases that only shares the option's name */
} assignment;

typedef struct {
    option_id option;
    size_t count;
    const char **items;   /* a list as it was typed, or NULL for a range */
    long double from, to; /* wider than a double, so that 0.1:0.9:9 passes through 0.3 */
    bool logarithmic;
    /* A range of whole numbers is rounded, and loses its repeats. At its lower end, `crowded` of
     * its `points` are less than 1 apart, and give way to every whole number among them. */
    size_t points, crowded;
} axis;

typedef struct {
    axis axes[MOST_AXES]; /* the last runs fastest */
    size_t axis_count;
    size_t count;
} option_grid;

/* The pieces, without the spaces around them. NULL if memory runs out. */
const char **split_list(document *doc, const char *text, const char *separator, size_t *count);

/* `doc` keeps a list. `label` names the axis in a message. */
alphacalc_status axis_parse(axis *values, option_id option, const char *label, const char *text,
                            document *doc, call_context *caller);

/* NaN for a word. */
double axis_value(const axis *values, size_t index);

/* Whether it has two different values. */
bool axis_varies(const axis *values);

/* NAME=VALUES for each axis, separated by semicolons. NAME is one of those that are `allowed`. */
alphacalc_status option_grid_parse(option_grid *grid, const char *text,
                                   const bool allowed[OPTION_COUNT], document *doc,
                                   call_context *caller);

/* NULL if the option is no axis. */
const axis *option_grid_axis(const option_grid *grid, option_id option);

/* The points from one value of an axis to the next, and the place of a point along it. */
size_t option_grid_stride(const option_grid *grid, const axis *along);
size_t option_grid_place(const option_grid *grid, const axis *along, size_t index);

/* Returns the count of `changes`. */
size_t option_grid_point(const option_grid *grid, size_t index, assignment changes[MOST_AXES]);

#endif
