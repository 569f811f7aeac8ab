/* From the options that name files to the options that the files hold. */
#ifndef ALPHACALC_API_FILES_H
#define ALPHACALC_API_FILES_H

#include "problem/problem.h"

/* Refuses options that a file would overwrite. With `is_complete`, also those that say how to read
 * a file that is not there. */
alphacalc_status files_check(alphacalc_problem *problem, bool is_complete);

/* Reads the file whose path the problem holds. Its message then says what was read. */
alphacalc_status files_read(alphacalc_problem *problem, option_id file);

#endif
