/* The values of --vary and of --s: FROM:TO:COUNT, FROM:TO:COUNT:log or a,b,c. */
#ifndef ALPHACALC_CLI_AXIS_H
#define ALPHACALC_CLI_AXIS_H

#include "cli/console.h"
#include "cli/options.h"

#define MOST_SWEEP_POINTS 10000000

typedef struct {
    arg_id option;
    size_t count;
    long double from, to; /* wider than a double, so that 0.1:0.9:9 passes through 0.3 */
    bool logarithmic;
    char *storage;
    const char **items; /* a list as it was typed, or NULL */
} axis;

/* `label` names it in messages. The axis is safe to free whatever the result. */
exit_code axis_parse(axis *values, arg_id option, const char *label, const char *text);
void axis_free(axis *values);

/* NaN for a word. A range of a whole-number option is rounded. */
double axis_value(const axis *values, size_t index);

/* Whether it has two different values. */
bool axis_varies(const axis *values);

#endif
