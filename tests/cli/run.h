/* Runs the command as a user would, in a folder of its own. */
#ifndef ALPHACALC_TESTS_CLI_RUN_H
#define ALPHACALC_TESTS_CLI_RUN_H

#include "support/check.h"

#include <jansson.h>

#define HEADLINE "--schedule markov --p 0.3 --d 20 --b 4"

/* Valid until the next run. */
typedef struct {
    int code;
    const char *out, *err;
    json_t *json; /* the output, if it is JSON */
} ran;

/* A line for the shell, in which `alphacalc` is the command under test. */
__attribute__((format(printf, 1, 2))) ran shell(const char *format, ...);

void write_file(const char *name, const char *text);

/* A path such as "comparison.0.alpha"; NULL if it is not there. */
json_t *member(json_t *json, const char *path);
double number_at(json_t *json, const char *path);
const char *text_at(json_t *json, const char *path);

#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* For cmocka_run_group_tests. */
int enter_folder(void **state);
int leave_folder(void **state);

#endif
