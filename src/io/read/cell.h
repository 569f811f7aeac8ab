/* What the text of one cell is. */
#ifndef ALPHACALC_IO_READ_CELL_H
#define ALPHACALC_IO_READ_CELL_H

#include <stdbool.h>
#include <stddef.h>

enum { LONGEST_NUMBER = 255 };

typedef struct {
    double value;
    bool is_number;     /* a decimal such as -1.5e-3, with a point or a comma, or [0.2] */
    char mark;          /* '.', ',' or none */
    bool may_be_groups; /* as in 1,234 or 1.234, the mark could separate thousands */
} number_form;

number_form cell_form(const char *text);

/* Strips what Python prints around a number: [0.2], tensor(0.2), np.float64(0.2). */
void cell_unwrap(char *text);

/* As NumPy or R prints one. */
bool cell_is_complex(const char *text);

/* 1 for True, 0 for False, and else NaN. */
double cell_truth(const char *text);

/* Empty, or NA and its kin. */
bool cell_is_missing(const char *text);

/* Digits alone. */
bool cell_is_count(const char *text);

/* Could be a column's name, rather than a value or a spoilt one. */
bool cell_is_word(const char *text);

/* A word that can stand alone before a list, as "about 0.1" can't. */
bool cell_is_label(const char *text);

/* Equal but for letter case, and for the choice among space, '_' and '-'. */
bool names_match(const char *a, const char *b);

/* Where `name` matches in a list that ends with NULL, or SIZE_MAX. */
size_t name_rank(const char *name, const char *const *list);

/* Whether `words` occurs in `name` as whole words, as "lr" does in "train/lr-SGD". */
bool name_mentions(const char *name, const char *words);

#endif
