/* How a file is laid out, judged from its first rows. */
#ifndef ALPHACALC_IO_READ_LAYOUT_H
#define ALPHACALC_IO_READ_LAYOUT_H

#include "io/read/rows.h"

/* What the file should hold. It settles whether "0,1" is a number, a row or a header. */
typedef enum { SHAPE_LIST, SHAPE_MATRIX, SHAPE_DATA, SHAPE_CASES } file_shape;

typedef struct {
    char separator;
    char decimal_mark; /* '.' or ',', or none if the first rows don't tell */
    size_t first_line; /* of the header or else the values; what comes before is a title */
    bool has_header;
    bool header_is_numbers; /* pandas' default names */
    bool header_is_short;   /* R's write.table leaves out the name of the row names */
    size_t rows;            /* seen from `first_line` on */
    size_t width;           /* the usual number of cells in a row */
    bool *numeric;          /* for each of those, whether a number was seen in it; to be freed */
} layout;

/* If there are `names`, the header is the row that has most of them. False if memory runs out. */
bool layout_find(row_reader *rows, file_shape shape, const char *const *names, size_t count,
                 layout *found);

#endif
