/* Each line is a byte that chooses an option, and its text; an empty text unsets it. */
#include "alphacalc/alphacalc.h"
#include "fuzz.h"
#include "model/options.h"

#include <math.h>

static void require_verdict(const alphacalc_problem *problem, alphacalc_status status)
{
    REQUIRE(status == ALPHACALC_OK ||
            (status == ALPHACALC_BAD_INPUT && *alphacalc_message(problem)));
}

static void require_inputs(alphacalc_problem *problem)
{
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const alphacalc_input *input = alphacalc_get(problem, option_specs[id].name);
        REQUIRE(!input ||
                (input->text != NULL) + (input->values != NULL) + !isnan(input->number) == 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size);
    char *rest = NULL;
    alphacalc_problem *problem = alphacalc_new();
    /* The two that are required, so that short inputs get past that check. */
    alphacalc_set(problem, "d", "20");
    alphacalc_set(problem, "b", "4");
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *name = option_specs[(unsigned char)line[0] % OPTION_COUNT].name;
        require_verdict(problem, alphacalc_set(problem, name, line[1] ? line + 1 : NULL));
    }
    alphacalc_problem *copy = alphacalc_copy(problem);
    alphacalc_status status = alphacalc_validate(problem);
    require_verdict(problem, status);
    require_inputs(problem);
    alphacalc_free(problem);

    /* Dropping what is unused never spoils a valid problem. */
    alphacalc_drop_unused(copy);
    alphacalc_status trimmed = alphacalc_validate(copy);
    require_verdict(copy, trimmed);
    REQUIRE(status != ALPHACALC_OK || trimmed == ALPHACALC_OK);
    alphacalc_free(copy);
    free(text);
    return 0;
}
