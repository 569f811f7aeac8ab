#include "cli/run.h"

#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "cli-test-XXXXXX";
static char *streams[2];
static json_t *parsed;

static int run_script(char *script)
{
    char program[] = "bash";
    char flag[] = "-c";
    char *argv[] = {program, flag, script, NULL};
    pid_t child = 0;
    int status = 0;
    assert_int_equal(posix_spawnp(&child, program, NULL, NULL, argv, environ), 0);
    waitpid(child, &status, 0);
    free(script);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static const char *slurp(const char *name, char **text)
{
    FILE *file = fopen(name, "r");
    size_t size = 0;
    assert_non_null(file);
    free(*text);
    *text = NULL;
    bool empty = getdelim(text, &size, '\0', file) < 0;
    fclose(file);
    return empty ? "" : *text;
}

ran shell(const char *format, ...)
{
    char *line = NULL;
    char *script = NULL;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&line, format, arguments) > 0);
    va_end(arguments);
    assert_true(asprintf(&script, "PATH='%s':$PATH; { %s\n} >.out 2>.err", COMMAND_FOLDER, line) >
                0);
    free(line);
    ran result = {.code = run_script(script)};
    result.out = slurp(".out", &streams[0]);
    result.err = slurp(".err", &streams[1]);
    json_decref(parsed);
    result.json = parsed = json_loads(result.out, JSON_REJECT_DUPLICATES, NULL);
    return result;
}

void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

json_t *member(json_t *json, const char *path)
{
    while (json && *path) {
        size_t length = strcspn(path, ".");
        char key[64];
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        json = json_is_array(json) ? json_array_get(json, strtoul(key, NULL, 10))
                                   : json_object_get(json, key);
        path += length + (path[length] == '.');
    }
    return json;
}

double number_at(json_t *json, const char *path)
{
    return json_is_number(member(json, path)) ? json_number_value(member(json, path)) : NAN;
}

const char *text_at(json_t *json, const char *path)
{
    return json_is_string(member(json, path)) ? json_string_value(member(json, path)) : "(no text)";
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part)) {
        print_error("'%s' is not in: %.600s\n", part, text);
        _fail(file, line);
    }
}

int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

int leave_folder(void **state)
{
    (void)state;
    char *script = NULL;
    json_decref(parsed);
    free(streams[0]);
    free(streams[1]);
    return chdir("..") == 0 && asprintf(&script, "rm -r %s", folder) > 0 ? run_script(script) : -1;
}
