/* How an answer is shown: --pivot, --show, --round, --title and --size. */
#ifndef ALPHACALC_COMMANDS_VIEW_H
#define ALPHACALC_COMMANDS_VIEW_H

#include "commands/command.h"

/* All that fail give BAD_INPUT in the request's problem. */

/* Fills in the request's `view`, after the command's `begin`. `doc` lasts as long as the request.
 */
alphacalc_status view_open(request *job, document *doc);

/* Whether rows like this one have the columns of --show. */
alphacalc_status view_check(const request *job, const record *any_row);

/* The document's blocks as they are to be written. It keeps its own. */
text_block *view_blocks(const request *job, document *doc);

/* The cell of an input, and of a result that has its error beside it or not, as they are written.
 */
cell view_input(const request *job, const table_column *column);
cell view_result(const request *job, cell value, bool has_error);

/* The place of a column, where a hyphen may stand for an underscore; or the row's width. */
size_t column_named(const record *row, const char *key);

/* Whether a title of ours is a Latin letter, or gives the value of one. */
bool starts_with_variable(const char *title);

/* Whether it holds the error of the column before it. */
bool column_is_error(const record *row, size_t place);

/* The status that goes with a result; NULL if it is ok. */
const char *status_of_column(const record *row, size_t place);

#endif
