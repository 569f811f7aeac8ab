/* The values of the options, as they were given. */
#ifndef ALPHACALC_MODEL_GIVEN_H
#define ALPHACALC_MODEL_GIVEN_H

#include "core/decimal.h"
#include "model/options.h"

#include <stdatomic.h>

/* A list, a matrix, a text or one number's digits. Never changed once made, so copies share it. */
typedef struct {
    atomic_size_t owners;
    size_t rows, columns;
    const char **decimals; /* each entry as it was typed; NULL if given as doubles */
    double values[];
} number_array;

typedef struct {
    bool given;
    double number;       /* FORM_NUMBER, or the position of a word */
    number_array *array; /* lists, matrices and text; for a number, only if it was typed */
    bool was_read;       /* from a file */
} option_value;

/* Of a FORM_TEXT or a FORM_FILE. NULL if it is not given. */
static inline const char *option_text(const option_value *value)
{
    return value->given ? value->array->decimals[0] : NULL;
}

/* Entry `index` of a given option (0 for a number) as an exact decimal, such as "-1.5e-3": what
 * was typed, or else the shortest that rounds to the double, written to `buffer`. */
static inline const char *option_decimal(const option_value *value, size_t index,
                                         char buffer[DECIMAL_SIZE])
{
    const number_array *array = value->array;
    if (array && array->decimals) {
        return array->decimals[index];
    }
    return decimal_format(array ? array->values[index] : value->number, buffer);
}

#endif
