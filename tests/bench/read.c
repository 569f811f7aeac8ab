/* Reads one table as --data does, for read.py to measure. */
#include "io/read/files.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: bench_read FILE\n", stderr);
        return 2;
    }
    alphacalc_problem *problem = alphacalc_new();
    read_report report;
    alphacalc_status status = read_data(problem, arguments[1], &(read_options){0}, &report);
    puts(report.text);
    alphacalc_free(problem);
    return status != ALPHACALC_OK;
}
