/* Copies the source of the man page from standard input, and fills in what the library's tables of
 * commands and options say. */
#include <alphacalc/alphacalc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Without scdoc's markup. */
static void put_text(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (; *text; text++) {
        printf("%s%c", strchr("\\*_", *text) ? "\\" : "", *text);
    }
    fputs(after, stdout);
}

static const char *name_of(const alphacalc_command *command)
{
    return *command->name ? command->name : "(none)";
}

static void put_commands(void)
{
    const alphacalc_command *command = NULL;
    for (size_t i = 0; (command = alphacalc_command_at(i)); i++) {
        put_text("\n*", name_of(command), "*\n");
        put_text("\tGives ", command->summary, ".\n");
    }
}

static bool takes(const alphacalc_command *command, const alphacalc_option *option)
{
    const alphacalc_option *each = NULL;
    for (size_t i = 0; (each = alphacalc_option_at(command->name, i)) && each != option;) {
        i++;
    }
    return each != NULL;
}

static void put_takers(const alphacalc_option *option)
{
    bool all_take_it = true;
    for (size_t i = 0; alphacalc_command_at(i); i++) {
        all_take_it &= takes(alphacalc_command_at(i), option);
    }
    const char *before = "; for ";
    for (size_t i = 0; !all_take_it && alphacalc_command_at(i); i++) {
        if (takes(alphacalc_command_at(i), option)) {
            printf("%s*%s*", before, name_of(alphacalc_command_at(i)));
            before = ", ";
        }
    }
}

static void put_options(void)
{
    const char *topic = "";
    const alphacalc_option *option = NULL;
    for (size_t i = 0; (option = alphacalc_option_at(NULL, i)); i++) {
        if (strcmp(topic, option->topic) != 0) {
            topic = option->topic;
            put_text("\n## ", topic, "\n");
        }
        put_text("\n*--", option->name, "*");
        for (size_t j = 0; option->words && option->words[j]; j++) {
            put_text(j ? "|*" : " *", option->words[j], "*");
        }
        if (option->value && !option->words) {
            put_text(" _", option->value, "_");
        }
        put_text("\n\t", option->help, "");
        put_takers(option);
        putchar('\n');
    }
}

static void put_examples(void)
{
    for (size_t i = 1; alphacalc_command_at(i); i++) {
        fputs(alphacalc_command_at(i)->examples, stdout);
    }
}

int main(void)
{
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        if (strcmp(line, "@COMMANDS@\n") == 0) {
            put_commands();
        } else if (strcmp(line, "@OPTIONS@\n") == 0) {
            put_options();
        } else if (strcmp(line, "@EXAMPLES@\n") == 0) {
            put_examples();
        } else {
            fputs(line, stdout);
        }
    }
    free(line);
    return fflush(stdout) != 0 || ferror(stdout);
}
