/* Runs gnuplot, and puts its picture in place. */
#ifndef ALPHACALC_CLI_GNUPLOT_H
#define ALPHACALC_CLI_GNUPLOT_H

#include "cli/console.h"

#include <stdio.h>

/* Starts a script for a picture of so many inches, of the type that `path` names. NULL, after a
 * message, if it can't. */
FILE *gnuplot_begin(const char *path, double width, double height);

/* Runs and closes the script. */
exit_code gnuplot_finish(FILE *script, const char *path);

#endif
