/* Has gnuplot draw the record of a figure. */
#ifndef ALPHACALC_CLI_PLOT_H
#define ALPHACALC_CLI_PLOT_H

#include "cli/console.h"

/* Checks, before any work is done, that the file's type is known and that it can be drawn. */
exit_code plot_check(const char *path);

/* Replaces `path` whole, or leaves it alone. */
exit_code plot_figure(const char *path, const alphacalc_record *figure);

#endif
