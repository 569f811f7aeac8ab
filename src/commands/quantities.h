/* Quantities as cells, and in the words of a sentence. */
#ifndef ALPHACALC_COMMANDS_QUANTITIES_H
#define ALPHACALC_COMMANDS_QUANTITIES_H

#include "commands/inputs.h"
#include "core/quantity.h"

/* Adds `key` and its error. People see a bracket where the error leaves no digit. */
void add_quantity(record *row, const char *key, const char *title, audience readers,
                  quantity result);

/* As in "2.72 ± 0.03", or as a bracket. */
const char *spell_with_error(document *doc, quantity result);

/* To two digits, as in "0.035", "2,200" or "4.7e+09". */
const char *spell_roughly(document *doc, double value);

/* As in "35%", "0.12%" or "1 in 4,500". */
const char *spell_chance(document *doc, double chance);

/* The value in one of those ways, or else "more than …", "less than …" or "between … and …". NULL
 * if it has no bound but those of `possible`. */
const char *spell_quantity(document *doc, quantity result, interval possible,
                           const char *(*spell_number)(document *doc, double value));

#endif
