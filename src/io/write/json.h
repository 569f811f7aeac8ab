#ifndef ALPHACALC_IO_WRITE_JSON_H
#define ALPHACALC_IO_WRITE_JSON_H

#include "core/record.h"

#include <stdio.h>

/* On one line, or indented. False if memory runs out. */
bool write_json(FILE *out, const record *object, bool indented);

#endif
