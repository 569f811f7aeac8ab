#include "read/sample.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static FILE *writer;
static char path_of_sample[64];

FILE *sample_begin(void)
{
    if (!*path_of_sample) {
        snprintf(path_of_sample, sizeof path_of_sample, "/dev/fd/%d", memfd_create("sample", 0));
    }
    writer = fopen(path_of_sample, "w");
    assert_non_null(writer);
    return writer;
}

const char *sample_path(void)
{
    assert_int_equal(fclose(writer), 0);
    return path_of_sample;
}

const char *sample_of(const char *text)
{
    fputs(text, sample_begin());
    return sample_path();
}

const reading *read_into(const char *option, const char *path, const char *columns)
{
    return read_with(option, path, (read_options){.steps_column = columns, .columns = columns});
}

const reading *read_with(const char *option, const char *path, read_options options)
{
    static reading last;
    alphacalc_free(last.problem);
    last.problem = alphacalc_new();
    if (strcmp(option, "steps") == 0) {
        last.ok = read_steps(last.problem, path, &options, &last.report) == ALPHACALC_OK;
    } else if (strcmp(option, "spectrum") == 0) {
        last.ok = read_spectrum(last.problem, path, &options, &last.report) == ALPHACALC_OK;
    } else if (strcmp(option, "transitions") == 0) {
        last.ok = read_transitions(last.problem, path, &options, &last.report) == ALPHACALC_OK;
    } else {
        last.ok = read_data(last.problem, path, &options, &last.report) == ALPHACALC_OK;
    }
    return &last;
}

void assert_holds(const reading *result, const char *option, const char *numbers)
{
    const alphacalc_input *input = result->ok ? alphacalc_get(result->problem, option) : NULL;
    char found[512] = "";
    for (size_t i = 0; input && i < input->rows * input->columns; i++) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s%.15g", i ? " " : "", input->values[i]);
    }
    if (!result->ok || strcmp(found, numbers) != 0) {
        fail_msg("%s is \"%s\", not \"%s\": %s", option, found, numbers, result->report.text);
    }
}

void assert_says(const read_report *report, const char *words)
{
    if (!strstr(report->text, words)) {
        fail_msg("\"%s\" lacks \"%s\"", report->text, words);
    }
}

void assert_silent_on(const read_report *report, const char *words)
{
    if (strstr(report->text, words)) {
        fail_msg("\"%s\" has \"%s\"", report->text, words);
    }
}

void assert_refused(const reading *result, const char *words)
{
    assert_says(&result->report, words);
    assert_false(result->ok);
    assert_int_equal(result->report.status, ALPHACALC_BAD_INPUT);
}
