/* The command: it parses, asks the library, and shows what comes back. */
#include "cli/arguments.h"
#include "cli/plot.h"

#include <errno.h>
#include <flint/flint.h>
#include <gmp.h>
#include <gsl/gsl_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *plot; /* its path, or NULL */
    exit_code drawn;
    int write_error; /* errno, or 0 */
} display;

static int show(void *context, alphacalc_part part, const alphacalc_record *record)
{
    display *screen = context;
    const alphacalc_field *text = alphacalc_field_named(record, "text");
    if (part == ALPHACALC_PART_TEXT) {
        clear_progress();
        screen->write_error = fputs(text->text, stdout) < 0 || fflush(stdout) != 0 ? errno : 0;
    } else if (part == ALPHACALC_PART_NOTE) {
        complain(EXIT_ANSWERED, "%s", text->text);
    } else if (part == ALPHACALC_PART_PROGRESS) {
        show_progress(alphacalc_field_named(record, "fraction")->number);
    } else if (part == ALPHACALC_PART_FIGURE) {
        screen->drawn = plot_figure(screen->plot, record);
    }
    return screen->write_error;
}

/* Files come last, since other options say how to read them. */
static exit_code describe(alphacalc_problem *problem, const arguments *args)
{
    alphacalc_set(problem, "format", "table");
    for (int reads = 0; reads < 2; reads++) {
        for (size_t i = 0; i < args->count; i++) {
            const alphacalc_option *option = alphacalc_option_at(NULL, i);
            if (!args->values[i] || option->is_read != reads) {
                continue;
            }
            alphacalc_status status =
                (reads ? alphacalc_read : alphacalc_set)(problem, option->name, args->values[i]);
            if (status != ALPHACALC_OK || (reads && *alphacalc_message(problem))) {
                complain(EXIT_ANSWERED, "%s", alphacalc_message(problem));
            }
            if (status != ALPHACALC_OK) {
                return exit_code_of(status);
            }
        }
    }
    return EXIT_ANSWERED;
}

static exit_code run(const arguments *args, display *screen)
{
    alphacalc_problem *problem = must_have(alphacalc_new());
    screen->plot = argument(args, "plot");
    exit_code code = describe(problem, args);
    code = code || !screen->plot ? code : plot_check(screen->plot);
    code = code ? code : exit_code_of(alphacalc_ask(problem, args->command->name, show, screen));
    clear_progress();
    alphacalc_free(problem);
    return screen->drawn ? screen->drawn : code;
}

/* GMP and FLINT would abort if memory ran out. */
static void *allocate(size_t size)
{
    return must_have(malloc(size));
}

static void *allocate_zeros(size_t count, size_t size)
{
    return must_have(calloc(count, size));
}

static void *resize(void *memory, size_t size)
{
    return must_have(realloc(memory, size));
}

static void *reallocate(void *memory, size_t old_size, size_t size)
{
    (void)old_size;
    return resize(memory, size);
}

int main(int argc, char **argv)
{
    gsl_set_error_handler_off();
    mp_set_memory_functions(allocate, reallocate, NULL);
    __flint_set_memory_functions(allocate, allocate_zeros, resize, free);
    /* The library has threads of its own, and OpenBLAS would start an idle one on each core. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    arguments args;
    display screen = {0};
    exit_code code = EXIT_ANSWERED;
    if (!parse_arguments(argc, argv, &args)) {
        code = complain(EXIT_BAD_INPUT, "%s", args.error);
    } else if (argument(&args, "help")) {
        print_help(args.command);
    } else if (argument(&args, "version")) {
        printf("alphacalc %s\n", alphacalc_version());
    } else if (argc == 1) {
        code =
            complain(EXIT_BAD_INPUT, "--d and --b are required: try 'alphacalc --d 20 --b 4', or "
                                     "'alphacalc --help'");
    } else {
        code = run(&args, &screen);
    }
    free_arguments(&args);
    if (!screen.write_error && (fflush(stdout) != 0 || ferror(stdout))) {
        screen.write_error = errno;
    }
    /* A reader that has gone away, as `head` does, wants no more and no complaint. */
    if (screen.write_error && screen.write_error != EPIPE) {
        code = complain(EXIT_UNWRITTEN, "can't write the output: %s", strerror(screen.write_error));
    }
    return (int)code;
}
