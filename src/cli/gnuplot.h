/* Runs gnuplot, and puts its picture in place. */
#ifndef ALPHACALC_CLI_GNUPLOT_H
#define ALPHACALC_CLI_GNUPLOT_H

#include "cli/console.h"

#include <stdio.h>

#define POINTS_PER_INCH 72.

/* Starts a script. NULL, after a message, if it can't. */
FILE *gnuplot_begin(void);

/* Sets up a picture of so many inches, of the type that `path` names, with text of so many points.
 * In every type a line's width is then in points, and its dashes are in widths. */
void gnuplot_page(FILE *script, const char *path, double width, double height, double text_size);

/* Runs and closes the script. */
exit_code gnuplot_finish(FILE *script, const char *path);

#endif
