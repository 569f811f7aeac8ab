/* What Python prints that is nearly JSON. */
#ifndef ALPHACALC_IO_READ_PRINTED_H
#define ALPHACALC_IO_READ_PRINTED_H

#include <stdbool.h>

/* Whether the text is lists and nothing else, such as "[1, 2]", "[[1. 2.]]" or "tensor([1.5])". */
bool printed_is_arrays(const char *text);

/* Such a text as JSON, line for line, with its numbers as strings so that they keep their digits.
 * The caller frees it. NULL if memory runs out. */
char *printed_to_json(const char *text);

/* Python's json module writes NaN and Infinity, which JSON lacks. They become strings, in place. */
void printed_quote_specials(char *json);

#endif
