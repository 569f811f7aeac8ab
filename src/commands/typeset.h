/* The text of a figure, in the small part of TeX that docs/api.md describes. */
#ifndef ALPHACALC_COMMANDS_TYPESET_H
#define ALPHACALC_COMMANDS_TYPESET_H

#include "core/record.h"

/* Our own words, in which a letter that stands alone is a variable. */
const char *typeset_math(document *doc, const char *words);

/* A user's words, which stay text. */
const char *typeset_text(document *doc, const char *words);

/* Adds `key` as plain text, and `key`_tex. */
void typeset_put(record *into, const char *key, const char *tex);

#endif
