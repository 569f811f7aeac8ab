/* Each line is one argument of the command. */
#include "cli/axis.h"
#include "cli/options.h"
#include "fuzz.h"

#include <math.h>

enum { MOST_ARGUMENTS = 32 };

static void require_finite_axis(arg_id option, const char *text)
{
    axis values;
    if (axis_parse(&values, option, "--vary", text) == EXIT_ANSWERED) {
        REQUIRE(values.count >= 1 && values.count <= MOST_SWEEP_POINTS);
        REQUIRE(isfinite(axis_value(&values, 0)) &&
                isfinite(axis_value(&values, values.count / 2)) &&
                isfinite(axis_value(&values, values.count - 1)));
    }
    axis_free(&values);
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
    for (arg_id id = 0; valid && !args.values[ARG_HELP] && id < ARG_COUNT; id++) {
        REQUIRE(!args.values[id] || arg_specs[id].commands >> args.command & 1);
    }
    require_finite_axis(size % 2 ? ARG_ETA : ARG_B, argv[argc - 1]);
    free(text);
    return 0;
}
