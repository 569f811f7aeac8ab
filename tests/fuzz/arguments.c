/* Each line is one argument of the command. */
#include "cli/arguments.h"
#include "commands/grid.h"
#include "fuzz.h"

#include <math.h>

enum { MOST_ARGUMENTS = 32 };

static void require_finite_axis(option_id option, const char *text)
{
    axis values;
    document doc;
    call_context caller = {0};
    document_start(&doc, 0, false);
    if (axis_parse(&values, option, "--vary", text, &doc, &caller) == ALPHACALC_OK) {
        REQUIRE(values.count >= 1 && values.count <= MOST_ROWS);
        REQUIRE(isfinite(axis_value(&values, 0)) &&
                isfinite(axis_value(&values, values.count / 2)) &&
                isfinite(axis_value(&values, values.count - 1)));
    }
    document_close(&doc);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char name[] = "alphacalc";
    char *argv[MOST_ARGUMENTS + 1] = {name};
    int argc = 1;
    char *text = text_of(data, size);
    for (char *rest = text; rest && argc < MOST_ARGUMENTS;) {
        argv[argc++] = strsep(&rest, "\n");
    }
    arguments args;
    bool valid = parse_arguments(argc, argv, &args);
    REQUIRE(valid == !*args.error);
    free_arguments(&args);
    require_finite_axis(size % 2 ? OPTION_ETA : OPTION_B, argv[argc - 1]);
    free(text);
    return 0;
}
