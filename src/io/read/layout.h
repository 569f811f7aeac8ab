/* How a file is laid out, judged from its first rows. */
#ifndef ALPHACALC_IO_READ_LAYOUT_H
#define ALPHACALC_IO_READ_LAYOUT_H

#include "io/read/rows.h"

/* What the file should hold. It settles whether "0,1" is a number, a row or a header. */
typedef enum { SHAPE_LIST, SHAPE_MATRIX, SHAPE_DATA, SHAPE_CASES } file_shape;

typedef enum { HEADER_JUDGE, HEADER_YES, HEADER_NO } header_choice;

typedef struct {
    const char *const *names;
    size_t count;
} name_list;

typedef struct {
    char separator;
    char rival;        /* another separator that would give more numbers, or none */
    char decimal_mark; /* '.' or ',', or none if the first rows don't tell */
    size_t first_line; /* of the header or else the values; what comes before is a title */
    bool has_header;
    bool header_is_numbers; /* pandas' default names */
    bool may_be_numbering;  /* the first row could be those names */
    bool may_be_header;     /* it was taken for values, but could be those or other names */
    bool header_is_short;   /* R's write.table leaves out the name of the row names */
    size_t rows;            /* seen from `first_line` on */
    size_t width;           /* the usual number of cells in a row */
    bool *numeric;          /* for each of those, whether a number was seen in it; to be freed */
} layout;

/* `separator` is '\0' to have it judged. If `known` is not NULL, the header is the row that has
 * most of its names. False if memory runs out. */
bool layout_find(row_reader *rows, file_shape shape, char separator, header_choice header,
                 const name_list *known, layout *found);

#endif
