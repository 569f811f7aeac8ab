#include "cli/gnuplot.h"

#include "cli/plot.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *extension, *terminal, *font;
    double dots_per_inch;
    double font_scale; /* this and the scales in `terminal` were measured on gnuplot 5.4 */
} picture_type;

static const picture_type *type_of(const char *path)
{
    static const picture_type types[] = {
        {".svg", "svg background 'white' linewidth 1.333 dashlength 2", "sans-serif", 96, 1.333},
        {".png", "pngcairo linewidth 4.167 dashlength 3.636 pointscale 4", "sans", 300, 3.125},
        {".pdf", "pdfcairo linewidth 2 dashlength 3.636", "sans", 1, 1.5},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < LENGTH(types); i++) {
        if (strcasecmp(extension, types[i].extension) == 0) {
            return &types[i];
        }
    }
    return NULL;
}

/* Runs gnuplot, without the user's start-up file, from `script` into `picture`. */
static exit_code run(FILE *script, FILE *picture)
{
    char program[] = "gnuplot";
    char no_settings[] = "--default-settings";
    char from_input[] = "/dev/stdin";
    char *argv[] = {program, no_settings, from_input, NULL};
    if (fflush(script) != 0 || ferror(script)) {
        return complain(EXIT_UNWRITTEN, "--plot: can't write a temporary file: %s",
                        strerror(errno));
    }
    rewind(script);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
    pid_t child = 0;
    int failure = posix_spawnp(&child, program, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) {
        return complain(EXIT_UNWRITTEN,
                        "--plot needs gnuplot (%s): install it, on Debian or Ubuntu with "
                        "'apt install gnuplot-nox'",
                        strerror(failure));
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0
               ? EXIT_ANSWERED
               : complain(EXIT_UNWRITTEN, "--plot: gnuplot failed");
}

static exit_code cannot_write(const char *path)
{
    return complain(EXIT_UNWRITTEN, "can't write %s: %s", path, strerror(errno));
}

exit_code plot_check(const char *path)
{
    if (!type_of(path)) {
        return complain(EXIT_BAD_INPUT,
                        "--plot takes a file ending in .svg, .png or .pdf, not '%s'", path);
    }
    char *copy = must_have(strdup(path));
    exit_code code = access(dirname(copy), W_OK) == 0 ? EXIT_ANSWERED : cannot_write(path);
    free(copy);
    FILE *empty = code == EXIT_ANSWERED ? gnuplot_begin() : NULL;
    if (!empty) {
        return EXIT_UNWRITTEN;
    }
    gnuplot_page(empty, path, 1, 1, 1);
    code = run(empty, empty);
    fclose(empty);
    return code;
}

FILE *gnuplot_begin(void)
{
    FILE *script = tmpfile();
    if (!script) {
        cannot_write("a temporary file");
    }
    return script;
}

void gnuplot_page(FILE *script, const char *path, double width, double height, double text_size)
{
    const picture_type *type = type_of(path);
    fprintf(script, "set encoding utf8\nset terminal %s font '%s,%g' size %g,%g\n", type->terminal,
            type->font, text_size * type->font_scale, width * type->dots_per_inch,
            height * type->dots_per_inch);
}

static bool copy_file(FILE *from, FILE *to)
{
    char block[BUFSIZ];
    rewind(from);
    for (size_t size; (size = fread(block, 1, sizeof block, from)) > 0;) {
        fwrite(block, 1, size, to);
    }
    bool failed = ferror(from) || ferror(to);
    return fclose(to) == 0 && !failed;
}

/* Through a file beside `path`, which is renamed once it is whole. */
static bool replace(FILE *picture, const char *path)
{
    char *draft = NULL;
    must_have(asprintf(&draft, "%s.%ld.part", path, (long)getpid()) > 0 ? draft : NULL);
    FILE *out = fopen(draft, "wx");
    bool done = out && copy_file(picture, out) && rename(draft, path) == 0;
    int cause = errno;
    if (out && !done) {
        remove(draft);
    }
    free(draft);
    errno = cause;
    return done;
}

static volatile sig_atomic_t postponed_signal;

static void postpone(int number)
{
    postponed_signal = number;
}

static exit_code install(FILE *picture, const char *path)
{
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction waiting = {.sa_handler = postpone, .sa_flags = SA_RESTART};
    struct sigaction before[LENGTH(interrupts)];
    for (size_t i = 0; i < LENGTH(interrupts); i++) {
        sigaction(interrupts[i], &waiting, &before[i]);
    }
    /* A link is followed, and a device or a pipe is written to rather than replaced. */
    char *target = realpath(path, NULL);
    struct stat info;
    bool special = target && stat(target, &info) == 0 && !S_ISREG(info.st_mode);
    FILE *device = special ? fopen(target, "w") : NULL;
    bool done =
        special ? device && copy_file(picture, device) : replace(picture, target ? target : path);
    exit_code code = done ? EXIT_ANSWERED : cannot_write(path);
    free(target);
    for (size_t i = 0; i < LENGTH(interrupts); i++) {
        sigaction(interrupts[i], &before[i], NULL);
    }
    if (postponed_signal) {
        raise(postponed_signal);
    }
    return code;
}

exit_code gnuplot_finish(FILE *script, const char *path)
{
    /* The picture has no name until it is complete, so an interrupt leaves nothing behind. */
    FILE *picture = tmpfile();
    exit_code code = picture ? run(script, picture) : cannot_write("a temporary file");
    code = code == EXIT_ANSWERED ? install(picture, path) : code;
    if (picture) {
        fclose(picture);
    }
    fclose(script);
    return code;
}
