/* The input is put into each form of JSON log. Where Jansson alone finds plain stepsizes in it, the
 * reader must give just those. */
#include "file.h"
#include "io/read/files.h"

#include <jansson.h>

/* Whether each record is a stepsize, or has one under "lr" and no other key. */
static bool is_plain(const json_t *records)
{
    size_t count = json_array_size(records);
    bool are_objects = json_is_object(json_array_get(records, 0));
    for (size_t i = 0; i < count; i++) {
        const json_t *record = json_array_get(records, i);
        const json_t *step = are_objects ? json_object_get(record, "lr") : record;
        if (json_object_size(record) > 1 || !json_is_number(step) || json_number_value(step) < 0 ||
            json_number_value(step) > 1e300) {
            return false;
        }
    }
    return count > 0;
}

static void read_log(const char *text)
{
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
    const json_t *records =
        json_is_array(document) ? document : json_object_get(document, "log_history");
    alphacalc_problem *problem = alphacalc_new();
    read_report report;
    alphacalc_status status =
        read_steps(problem, file_of(text, strlen(text)), &(read_options){0}, &report);
    REQUIRE(status == ALPHACALC_OK || status == ALPHACALC_BAD_INPUT);
    /* A bare list without a point may have decimal commas, which the report then says. */
    if (is_plain(records) && (strchr(text, '.') || strchr(text, '{'))) {
        REQUIRE(status == ALPHACALC_OK);
        const alphacalc_input *steps = alphacalc_get(problem, "steps");
        REQUIRE(steps->rows == json_array_size(records));
        for (size_t i = 0; i < steps->rows; i++) {
            const json_t *record = json_array_get(records, i);
            const json_t *step = json_is_object(record) ? json_object_get(record, "lr") : record;
            REQUIRE(steps->values[i] == json_number_value(step));
        }
    }
    alphacalc_free(problem);
    json_decref(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const frames[][2] = {
        {"[", "]"},
        {"[{\"lr\": 0.5}, {\"lr\": ", "}]"},
        {"{\"log_history\": [", "]}"},
        {"{\"step\": 1, \"lr\": 0.5}\n{\"step\": 3, \"lr\": ", "}"},
        {"{\"lr\": [", "], \"epoch\": [0, 1]}"},
        {"[[1700000000.5, 0, 0.4], [", "]]"},
        {"tensor([", "], dtype=torch.float64)"},
    };
    if (size == 0) {
        return 0;
    }
    const char *const *frame = frames[data[0] % (sizeof frames / sizeof *frames)];
    char *middle = text_of(data + 1, size - 1);
    char *text;
    REQUIRE(asprintf(&text, "%s%s%s", frame[0], middle, frame[1]) > 0);
    read_log(text);
    free(text);
    free(middle);
    return 0;
}
