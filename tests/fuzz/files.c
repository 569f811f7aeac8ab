/* The first byte chooses a reader. What follows is the file, after the columns and a '|' if any. */
#include "io/read/files.h"
#include "fuzz.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *file_of(const uint8_t *data, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("fuzz", 0);
        snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    }
    REQUIRE(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return path;
}

static void read_cases(const char *path)
{
    static const char *const names[] = {"schedule", "d", "steps", "data"};
    static const bool numeric[] = {false, true, true, false};
    read_report report;
    case_file *file = cases_open(path, &(read_options){0}, names, numeric, 4, &report);
    REQUIRE(file || *report.text);
    case_row next;
    for (size_t line = 0; file && cases_next(file, &next, &report); line = next.line) {
        REQUIRE(next.line > line && cases_progress(file) <= 1);
        for (size_t i = 0; i < 4 && !next.fault; i++) {
            const char *cell = next.cells[i];
            REQUIRE(!cell || (*cell && !(numeric[i] && strchr(cell, ','))));
        }
    }
    cases_close(file);
}

static void read_option(unsigned choice, const char *path, const char *columns)
{
    static const char *const options[] = {"steps", "transitions", "spectrum", "data"};
    alphacalc_problem *problem = alphacalc_new();
    read_report report;
    unsigned option = choice % 4;
    read_options how = {.steps_column = columns, .columns = columns, .exact = choice & 4};
    alphacalc_status status = option == 0   ? read_steps(problem, path, &how, &report)
                              : option == 1 ? read_transitions(problem, path, &how, &report)
                              : option == 2 ? read_spectrum(problem, path, &how, &report)
                                            : read_data(problem, path, &how, &report);
    REQUIRE(strncmp(report.text, path, strlen(path)) == 0 && !strchr(report.text, '\n'));
    if (status == ALPHACALC_OK) {
        const alphacalc_input *input = alphacalc_get(problem, options[option]);
        REQUIRE(input && input->rows > 0 && (option != 1 || input->rows == input->columns));
        for (size_t i = 0; i < input->rows * input->columns; i++) {
            REQUIRE(isfinite(input->values[i]) && (option == 3 || input->values[i] >= 0));
        }
    }
    alphacalc_free(problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    const uint8_t *bar = memchr(data + 1, '|', size - 1);
    const uint8_t *start = bar ? bar + 1 : data + 1;
    char *columns = bar ? text_of(data + 1, (size_t)(bar - data - 1)) : NULL;
    const char *path = file_of(start, size - (size_t)(start - data));
    if (data[0] % 9 == 8) {
        read_cases(path);
    } else {
        read_option(data[0] % 9U, path, columns);
    }
    free(columns);
    return 0;
}
