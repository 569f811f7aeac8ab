/* The parser, --help and the completion agree, since one table makes them. */
#include "cli/run.h"

#include <stdlib.h>
#include <string.h>

static const char *complete(const char *words)
{
    return shell("source '" COMPLETION "'; compopt() { echo files; }; COMP_WORDS=(alphacalc %s); "
                 "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _alphacalc alphacalc "
                 "\"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"",
                 words)
        .out;
}

TEST(completion_knows_commands_options_and_values)
{
    assert_string_equal(complete("s"), "solve sweep\n");
    assert_string_equal(complete("regimes --va"), "--vary\n");
    assert_string_equal(complete("solve --spi"), "\n");
    assert_string_equal(complete("--loss ''"), "half_mse mse\n");
    assert_string_equal(complete("h --schedule = c"), "constant cyclic cosine\n");
    assert_string_equal(complete("--data ''"), "files\n\n");
    assert_string_equal(complete("--nesterov --weight-"), "--weight-decay\n");
}

TEST(a_command_takes_the_options_of_its_help_and_no_other)
{
    const alphacalc_command *command = NULL;
    for (size_t i = 0; (command = alphacalc_command_at(i)); i++) {
        char *help = strdup(shell("alphacalc %s --help", command->name).out);
        size_t listed = 0;
        const alphacalc_option *option = NULL;
        for (size_t j = 0; (option = alphacalc_option_at(NULL, j)); j++) {
            char line[64];
            snprintf(line, sizeof line, "\n  --%s ", option->name);
            listed += strstr(help, line) != NULL;
            if (!strstr(help, line) && !option->is_read) {
                const char *value = strcmp(option->name, "plot") == 0 ? "a.svg" : "2";
                value = option->words ? option->words[0] : value;
                ran result = shell("alphacalc %s --%s %s", command->name, option->name,
                                   option->value ? value : "");
                assert_int_equal(result.code, 2);
                assert_contains(result.err, "has no use here");
            }
        }
        assert_non_null(alphacalc_option_at(command->name, listed - 1));
        assert_null(alphacalc_option_at(command->name, listed));
        free(help);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(completion_knows_commands_options_and_values),
        cmocka_unit_test(a_command_takes_the_options_of_its_help_and_no_other),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
