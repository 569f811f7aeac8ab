#include "io/read/layout.h"

#include "io/read/cell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- The separator ---- */

typedef struct {
    size_t rows;
    size_t width, rows_of_width; /* the commonest count of cells; on a tie, the later row's */
} split;

static split split_by(row_reader *rows, char separator)
{
    size_t counts[PREVIEW_ROWS];
    split result = {.width = 1};
    rows_preview(rows, separator);
    for (const row *r = rows_next(rows); r; r = rows_next(rows)) {
        if (r->is_comment) {
            continue;
        }
        counts[result.rows++] = r->count;
        size_t alike = 0;
        for (size_t i = 0; i < result.rows; i++) {
            alike += counts[i] == r->count;
        }
        if (alike >= result.rows_of_width) {
            result.width = r->count;
            result.rows_of_width = alike;
        }
    }
    return result;
}

/* A spreadsheet with decimal commas saves one column with no semicolon to give it away. Lines
 * such as 0,25 are taken so if they have one name above them, if one is like 0,05, or if they
 * should be a list and what precedes the commas does not rise as an index would. */
static bool is_one_column_with_commas(row_reader *rows, file_shape shape)
{
    bool has_name = false;
    bool has_comma = false;
    bool has_zero_after_comma = false;
    bool rises = true;
    double last = -INFINITY;
    rows_preview(rows, ';');
    for (const row *r = rows_next(rows); r; r = rows_next(rows)) {
        const char *line = r->cells[0];
        number_form form = cell_form(line);
        const char *comma = strchr(line, ',');
        if (form.is_number && form.mark != '.') {
            double whole = trunc(form.value);
            rises = rises && whole > last;
            last = whole;
            has_comma = has_comma || comma;
            has_zero_after_comma |= comma && comma[1] == '0' && comma[2];
        } else if (isinf(last) && !form.is_number) {
            has_name = !comma;
        } else if (comma || form.is_number) {
            return false;
        }
    }
    bool is_list = shape == SHAPE_LIST && (!rises || last == 0);
    return has_comma && shape != SHAPE_MATRIX && (has_name || has_zero_after_comma || is_list);
}

/* R labels the rows and columns of a matrix [1,] and [,1], whose commas separate nothing. */
static bool is_printed_by_r(row_reader *rows)
{
    rows_preview(rows, ' ');
    for (const row *r = rows_next(rows); r; r = rows_next(rows)) {
        if (strcmp(r->cells[0], "[,1]") == 0 || strcmp(r->cells[0], "[1,]") == 0) {
            return true;
        }
    }
    return false;
}

/* The one that cuts most rows alike. Commas lose a tie, as they may be decimal; spaces come last,
 * as they may be part of any cell. */
static char find_separator(row_reader *rows, file_shape shape)
{
    if (is_printed_by_r(rows)) {
        return ' ';
    }
    char best = '\0';
    size_t most = 0;
    for (const char *separator = "\t;,"; *separator; separator++) {
        split cut = split_by(rows, *separator);
        if (cut.width > 1 && cut.rows_of_width > most) {
            best = *separator;
            most = cut.rows_of_width;
        }
    }
    if (best && best != ',') {
        return best;
    }
    if (is_one_column_with_commas(rows, shape)) {
        return ';';
    }
    return !best && shape != SHAPE_CASES && split_by(rows, ' ').width > 1 ? ' ' : ',';
}

/* ---- The numbers ---- */

static size_t count_numbers(row_reader *rows, char separator)
{
    enum { ROWS = 20 }; /* enough to get past a title */
    size_t count = 0;
    rows_preview(rows, separator);
    const row *r;
    for (size_t seen = 0; seen < ROWS && (r = rows_next(rows)); seen++) {
        for (size_t i = 0; i < r->count && !r->is_comment; i++) {
            count += cell_form(r->cells[i]).is_number;
        }
    }
    return count;
}

/* A few numbers in titles and labels don't make a rival: it must give twice as many. */
static char find_rival(row_reader *rows, char separator)
{
    char rival = '\0';
    size_t most = 2 * count_numbers(rows, separator);
    for (const char *other = "\t;,| "; *other; other++) {
        size_t count = *other == separator ? 0 : count_numbers(rows, *other);
        if (count > most) {
            rival = *other;
            most = count;
        }
    }
    return rival;
}

/* Fills in `numeric` and `decimal_mark`. False if no column has a number. */
static bool survey_numbers(row_reader *rows, layout *found)
{
    size_t points = 0;
    size_t commas = 0;
    bool any = false;
    rows_preview(rows, found->separator);
    for (const row *r = rows_next(rows); r; r = rows_next(rows)) {
        for (size_t i = 0; i < r->count && i < found->width && !r->is_comment; i++) {
            number_form form = cell_form(r->cells[i]);
            if (form.is_number) {
                any = found->numeric[i] = true;
                points += form.mark == '.' && !form.may_be_groups;
                commas += form.mark == ',' && !form.may_be_groups;
            }
        }
    }
    if (points + commas > 0) {
        found->decimal_mark = commas > points ? ',' : '.';
    }
    return any;
}

/* ---- The header ---- */

typedef struct {
    size_t filled;
    size_t words, numbers; /* in the columns that hold numbers */
    bool has_text, has_digit;
} tally;

static tally tally_row(const row *r, const layout *found)
{
    tally result = {0};
    for (size_t i = 0; i < r->extent; i++) {
        const char *cell = r->cells[i];
        bool counts = i >= found->width || found->numeric[i] || r->count < found->width;
        bool is_word = cell_is_word(cell);
        result.filled += *cell != '\0';
        result.words += counts && is_word && (found->width > 1 || cell_is_label(cell));
        result.numbers += counts && cell_form(cell).is_number;
        result.has_text |= is_word;
        result.has_digit |= strpbrk(cell, "0123456789") != NULL;
    }
    return result;
}

/* pandas names columns 0, 1, 2 and so on, after an empty cell if it writes the index. */
static bool could_be_numbering(const row *r)
{
    bool has_corner = !*r->cells[0];
    for (size_t i = has_corner; i < r->extent; i++) {
        if (!cell_is_count(r->cells[i]) || (!has_corner && strtoul(r->cells[i], NULL, 10) != i)) {
            return false;
        }
    }
    return true;
}

/* Years and wavelengths name columns too. */
static bool is_rising_counts(const row *r)
{
    for (size_t i = 0; i < r->extent; i++) {
        if (!cell_is_count(r->cells[i]) ||
            (i > 0 && cell_form(r->cells[i]).value <= cell_form(r->cells[i - 1]).value)) {
            return false;
        }
    }
    return r->extent > 1;
}

/* A bare 0,1 is taken for names only above fractions, and a bare 0 never. */
static bool is_numbering(const row *r, file_shape shape, const layout *found)
{
    bool is_telling = !*r->cells[0] || r->extent > 2 || (r->extent == 2 && found->decimal_mark);
    return shape != SHAPE_MATRIX && found->rows > 1 && is_telling && could_be_numbering(r);
}

/* The header is the fullest row of words above the values. Of two as full, the later wins if it
 * follows an empty line or has no digit; a first value that is spoilt does neither. */
static void find_header(row_reader *rows, file_shape shape, layout *found)
{
    size_t fullest = 0;
    size_t last_line = 0;
    bool values_began = false;
    rows_preview(rows, found->separator);
    for (const row *r = rows_next(rows); r; last_line = r->line, r = rows_next(rows)) {
        tally cells = tally_row(r, found);
        bool numbering = !values_began && fullest < r->extent && is_numbering(r, shape, found);
        bool is_heading = numbering || cells.words > cells.numbers;
        bool is_lone = cells.filled == 1 && r->extent < found->width;
        bool is_too_wide = r->extent > found->width;
        bool is_title = (is_lone && (found->width > 2 || r->count > 1)) ||
                        (is_too_wide && found->width == 1) ||
                        (r->is_comment && r->extent != found->width);
        if (is_title && (is_heading || r->is_comment)) {
            continue;
        }
        size_t fullness = is_too_wide ? 1 : cells.filled;
        bool wins_tie = !values_began && (numbering || r->line > last_line + 1 || !cells.has_digit);
        if (!found->first_line ||
            (is_heading && (fullness > fullest || (fullness == fullest && wins_tie)))) {
            found->first_line = r->line;
            found->has_header = is_heading;
            found->header_is_numbers = numbering;
        }
        if (!is_heading && !cells.has_text) {
            return;
        }
        values_began |= cells.words == 0 && !is_heading && found->has_header;
        fullest = fullness > fullest ? fullness : fullest;
    }
}

static void find_header_by_names(row_reader *rows, const name_list *known, layout *found)
{
    size_t count = known ? known->count : 0;
    size_t most = 0;
    rows_preview(rows, found->separator);
    for (const row *r = rows_next(rows); r; r = rows_next(rows)) {
        size_t matches = 0;
        for (size_t i = 0; i < r->extent * count; i++) {
            matches += names_match(r->cells[i / count], known->names[i % count]);
        }
        if (matches > most || !found->first_line) {
            most = matches;
            found->first_line = r->line;
            found->has_header =
                known || (isnan(cell_truth(r->cells[0])) && !cell_is_complex(r->cells[0]));
        }
    }
}

/* Counts the rows, and decides what a first row that is one cell short means. Above R's row names,
 * which are quoted or else set off by something other than a comma, it is a header; else it is
 * a title if it has one cell, and the rows are ragged if it has more. R may label the states of a
 * matrix by numbers, and then the first label comes twice. */
static void look_below_header(row_reader *rows, file_shape shape, header_choice header,
                              layout *found)
{
    size_t header_count = 0;
    number_form corner = {0};
    size_t seen = 0;
    rows_preview(rows, found->separator);
    for (const row *r = rows_next(rows); r; r = rows_next(rows)) {
        if (r->line < found->first_line || (r->is_comment && seen > 0)) {
            continue;
        }
        if (++seen == 1) {
            header_count = r->count;
            corner = cell_form(r->cells[0]);
            found->may_be_numbering = could_be_numbering(r) && shape != SHAPE_MATRIX;
            found->may_be_header =
                found->may_be_numbering ||
                (shape == SHAPE_DATA && found->decimal_mark && is_rising_counts(r));
        } else if (seen == 2 && r->extent == header_count + 1 && r->count == found->width) {
            number_form label = cell_form(r->cells[0]);
            if (shape == SHAPE_MATRIX && header != HEADER_NO && header_count > 1 &&
                corner.is_number && label.is_number && label.value == corner.value) {
                found->has_header = found->header_is_numbers = found->header_is_short = true;
            } else if (found->has_header) {
                found->header_is_short =
                    r->starts_quoted || (found->separator != ',' && header_count > 1);
            }
            if (found->has_header && !found->header_is_short && header_count == 1) {
                found->has_header = header == HEADER_YES;
                found->first_line = r->line;
                header_count = r->count;
                seen = 1;
            }
        }
        for (size_t i = 0;
             shape == SHAPE_DATA && seen > found->has_header && i < r->count && i < found->width;
             i++) {
            found->numeric[i] = found->numeric[i] || !isnan(cell_truth(r->cells[i]));
        }
    }
    found->rows = seen;
}

static void settle_header(row_reader *rows, file_shape shape, header_choice header, layout *found)
{
    if (header != HEADER_JUDGE) {
        found->has_header = header == HEADER_YES;
    }
    look_below_header(rows, shape, header, found);
    if (header != HEADER_JUDGE && shape != SHAPE_MATRIX) {
        found->header_is_numbers =
            found->has_header && (found->header_is_numbers || found->may_be_numbering);
    }
    found->may_be_header &= header == HEADER_JUDGE && !found->has_header && found->rows > 1;
}

bool layout_find(row_reader *rows, file_shape shape, char separator, header_choice header,
                 const name_list *known, layout *found)
{
    bool is_csv = rows_format(rows) == ROWS_CSV;
    *found = (layout){.separator = (char)(is_csv ? separator : ',')};
    if (!found->separator) {
        found->separator = find_separator(rows, shape);
    }
    if (is_csv) {
        found->rival = find_rival(rows, found->separator);
    }
    split cut = split_by(rows, found->separator);
    found->width = cut.width;
    found->rows = cut.rows;
    found->numeric = calloc(cut.width, sizeof *found->numeric);
    if (!found->numeric) {
        return false;
    }
    bool has_numbers = survey_numbers(rows, found);
    if (!is_csv) {
        found->has_header = rows_format(rows) == ROWS_NAMED_JSON || header == HEADER_YES || known;
        return true;
    }
    if (has_numbers && !known) {
        find_header(rows, shape, found);
    } else {
        find_header_by_names(rows, known, found);
    }
    settle_header(rows, shape, known ? HEADER_JUDGE : header, found);
    return true;
}
