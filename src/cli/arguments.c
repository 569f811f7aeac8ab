#include "cli/arguments.h"

#include "cli/console.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* getopt's code for the first option; and the column at which an option's help starts. */
enum { FIRST_CODE = 256, HELP_COLUMN = 26 };

__attribute__((format(printf, 2, 3))) static bool refuse(arguments *args, const char *format, ...)
{
    size_t used = strlen(args->error);
    va_list list;
    va_start(list, format);
    vsnprintf(args->error + used, sizeof args->error - used, format, list);
    va_end(list);
    return false;
}

static size_t index_of(const arguments *args, const char *name)
{
    size_t index = 0;
    while (index + 1 < args->count && strcmp(alphacalc_option_at(NULL, index)->name, name) != 0) {
        index++;
    }
    return index;
}

const char *argument(const arguments *args, const char *name)
{
    return args->values[index_of(args, name)];
}

static bool take_command(arguments *args, const char *word)
{
    if (*args->command->name) {
        return refuse(args, "unexpected argument '%.60s'; write a list with commas and no spaces",
                      word);
    }
    for (size_t i = 1; alphacalc_command_at(i); i++) {
        if (strcmp(word, alphacalc_command_at(i)->name) == 0) {
            args->command = alphacalc_command_at(i);
            return true;
        }
    }
    refuse(args, "unknown command '%.60s'; the commands are", word);
    for (size_t i = 1; alphacalc_command_at(i); i++) {
        refuse(args, "%s %s", i > 1 ? "," : "", alphacalc_command_at(i)->name);
    }
    return false;
}

static bool take_option(arguments *args, size_t index, const char *typed, const char *value)
{
    const alphacalc_option *option = alphacalc_option_at(NULL, index);
    /* An abbreviation that works today would break when an option is added. */
    if (typed[1] == '-' && strcspn(typed + 2, "=") != strlen(option->name)) {
        return refuse(args, "unknown option '%.60s'; did you mean --%s?", typed, option->name);
    }
    if (option->value && (!value || strncmp(value, "--", 2) == 0)) {
        return refuse(args, "--%s needs a value: %s", option->name, option->help);
    }
    char *earlier = args->values[index];
    if (earlier && !option->repeats) {
        return refuse(args, "--%s is given twice", option->name);
    }
    int length = asprintf(&args->values[index], "%s%s%s", earlier ? earlier : "",
                          earlier ? ";" : "", option->value ? value : "true");
    must_have(length < 0 ? NULL : args->values[index]);
    free(earlier);
    return true;
}

bool parse_arguments(int argc, char **argv, arguments *args)
{
    *args = (arguments){.command = alphacalc_command_at(0)};
    while (alphacalc_option_at(NULL, args->count)) {
        args->count++;
    }
    args->values = must_have(calloc(args->count + 1, sizeof *args->values));
    struct option *table = must_have(calloc(args->count + 1, sizeof *table));
    for (size_t i = 0; i < args->count; i++) {
        const alphacalc_option *option = alphacalc_option_at(NULL, i);
        table[i] = (struct option){option->name, option->value != NULL, NULL, FIRST_CODE + (int)i};
    }
    optind = 0;
    bool valid = true;
    for (int at = 1, code; valid && (code = getopt_long(argc, argv, "-:h", table, NULL)) != -1;
         at = optind) {
        if (code == 1) {
            valid = take_command(args, optarg);
        } else if (code == ':') {
            valid = take_option(args, (size_t)(optopt - FIRST_CODE), argv[at], NULL);
        } else if (code == '?' && optopt >= FIRST_CODE) {
            valid = refuse(args, "--%s takes no value", table[optopt - FIRST_CODE].name);
        } else if (code == '?') {
            valid = refuse(args, "unknown option '%.60s'; --help lists the options", argv[at]);
        } else {
            size_t index = code == 'h' ? index_of(args, "help") : (size_t)(code - FIRST_CODE);
            valid = take_option(args, index, argv[at], optarg);
        }
    }
    for (; valid && optind < argc; optind++) {
        valid = take_command(args, argv[optind]);
    }
    free(table);
    return valid;
}

void free_arguments(arguments *args)
{
    for (size_t i = 0; i < args->count; i++) {
        free(args->values[i]);
    }
    free(args->values);
}

/* The completion reads these lines. */
static void print_option(const alphacalc_option *option)
{
    int width = printf("  --%s", option->name);
    for (size_t i = 0; option->words && option->words[i]; i++) {
        width += printf("%s%s", i ? "|" : " ", option->words[i]);
    }
    width += option->value && !option->words ? printf(" %s", option->value) : 0;
    bool fits = width + 2 <= HELP_COLUMN;
    printf("%s%*s%s\n", fits ? "" : "\n", HELP_COLUMN - (fits ? width : 0), "", option->help);
}

void print_help(const alphacalc_command *command)
{
    if (*command->name) {
        printf("Usage: alphacalc %s OPTIONS\n\nGives %s.\n", command->name, command->summary);
    } else {
        puts(
            "Usage: alphacalc [COMMAND] OPTIONS\n\n"
            "How heavy are the tails of SGD on least squares? The distance to the optimum settles\n"
            "into a law with P(|x| > u) ~ u^-alpha. This computes alpha; smaller is heavier.\n\n"
            "Commands (alphacalc COMMAND --help shows the options of each):");
        const alphacalc_command *each = NULL;
        for (size_t i = 0; (each = alphacalc_command_at(i)); i++) {
            printf("  %-9s %s\n", *each->name ? each->name : "(none)", each->summary);
        }
    }
    const char *topic = "";
    const alphacalc_option *option = NULL;
    for (size_t i = 0; (option = alphacalc_option_at(command->name, i)); i++) {
        if (strcmp(topic, option->topic) != 0) {
            topic = option->topic;
            printf("\n%s:\n", topic);
        }
        print_option(option);
    }
    puts("\nExamples:");
    for (const char *line = command->examples, *end = NULL; (end = strchr(line, '\n'));
         line = end + 1) {
        fputs("  ", stdout);
        fwrite(line, 1, (size_t)(end + 1 - line), stdout);
    }
    puts("\nExit status: 0 answered, 1 a claim is violated, 2 bad input, 3 accuracy not reached,\n"
         "4 output not written.");
}
