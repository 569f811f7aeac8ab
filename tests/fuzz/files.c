/* The first byte chooses a reader, and the second its options. What follows is the file, after the
 * columns and a '|' if any. */
#include "io/read/files.h"
#include "file.h"

#include <math.h>

static void read_cases(const char *path, const read_options *how)
{
    static const char *const names[] = {"loss", "d", "steps", "data"};
    static const bool numeric[] = {false, true, true, false};
    read_report report;
    case_file *file = cases_open(path, how, names, numeric, 4, &report);
    REQUIRE(file || *report.text);
    case_row next;
    for (size_t line = 0; file && cases_next(file, &next, &report); line = next.line) {
        REQUIRE(next.line > line && cases_progress(file) <= 1);
        for (size_t i = 0; i < cases_label_count(file); i++) {
            REQUIRE(cases_label_name(file, i) && next.labels[i]);
        }
        for (size_t i = 0; i < 4 && !next.fault; i++) {
            const char *cell = next.cells[i];
            REQUIRE(!cell || (*cell && !(numeric[i] && strchr(cell, ','))));
        }
    }
    cases_close(file);
}

static void read_option(unsigned choice, const char *path, read_options how)
{
    static const char *const options[] = {"steps", "transitions", "spectrum", "data"};
    alphacalc_problem *problem = alphacalc_new();
    read_report report;
    unsigned option = choice % 4;
    how.exact = choice & 4;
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
        size_t rows = input->rows;
        static const char *const companions[] = {"durations", "momenta", "response"};
        for (size_t i = 0; i < 3; i++) {
            input = alphacalc_get(problem, companions[i]);
            REQUIRE(!input || input->rows == rows);
        }
    }
    alphacalc_free(problem);
}

static read_options options_of(uint8_t bits, const char *columns)
{
    static const char *const separators[] = {NULL, NULL, "space", "comma"};
    static const char *const headers[] = {NULL, NULL, "yes", "no"};
    return (read_options){.separator = separators[bits & 3],
                          .header = headers[bits >> 2 & 3],
                          .count_column = bits & 16 ? "1" : NULL,
                          .momentum_column = bits & 32 ? "3" : NULL,
                          .target = bits & 64 ? "2" : NULL,
                          .normalize = bits & 128,
                          .steps_column = columns,
                          .columns = columns};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2) {
        return 0;
    }
    const uint8_t *bar = memchr(data + 2, '|', size - 2);
    const uint8_t *start = bar ? bar + 1 : data + 2;
    char *columns = bar ? text_of(data + 2, (size_t)(bar - data - 2)) : NULL;
    const char *path = file_of(start, size - (size_t)(start - data));
    read_options how = options_of(data[1], columns);
    if (data[0] % 9 == 8) {
        read_cases(path, &how);
    } else {
        read_option(data[0] % 9U, path, how);
    }
    free(columns);
    return 0;
}
