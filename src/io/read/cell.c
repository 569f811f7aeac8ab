#include "io/read/cell.h"

#include "core/decimal.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"

/* Moves *text past any wrapping, and returns the size of what is within. */
static size_t unwrapped(const char **text)
{
    static const char *const openers[] = {"[",           "tensor(",     "array(",
                                          "np.float64(", "np.float32(", NULL};
    size_t size = strlen(*text);
    /* R starts a vector with [1]. */
    if (size > 2 && **text == '[' && (*text)[1] != '0' && strspn(*text + 1, DIGITS) == size - 2) {
        return size;
    }
    for (size_t i = 0; openers[i];) {
        size_t length = strlen(openers[i]);
        if (size > length && (*text)[size - 1] == (i ? ')' : ']') &&
            strncmp(*text, openers[i], length) == 0) {
            *text += length;
            size -= length + 1;
            i = 0;
        } else {
            i++;
        }
    }
    return size;
}

void cell_unwrap(char *text)
{
    const char *inner = text;
    size_t size = unwrapped(&inner);
    memmove(text, inner, size);
    text[size] = '\0';
}

number_form cell_form(const char *text)
{
    number_form form = {0};
    const char *inner = text;
    size_t size = unwrapped(&inner);
    if (size > LONGEST_NUMBER) {
        return form;
    }
    char plain[LONGEST_NUMBER + 1];
    memcpy(plain, inner, size);
    plain[size] = '\0';
    char *digits = plain + (*plain == '-' || *plain == '+');
    size_t whole = strspn(digits, DIGITS);
    char *mark = digits + whole;
    if (*mark == '.' || *mark == ',') {
        size_t fraction = strspn(mark + 1, DIGITS);
        if (*mark == ',' && (whole == 0 || fraction == 0 || inner != text)) {
            return form;
        }
        form.mark = *mark;
        form.may_be_groups =
            *digits != '0' && whole >= 1 && whole <= 3 && fraction == 3 && !mark[4];
        *mark = '.';
    }
    form.is_number = decimal_scan(plain, &form.value);
    return form;
}

bool cell_is_complex(const char *text)
{
    text += *text == '(';
    const char *end = text + strspn(text, DIGITS "+-.eE");
    return end > text && strchr(DIGITS ".", end[-1]) && !strchr("eE", *text) &&
           (*end == 'j' || *end == 'i') && (!end[1] || strcmp(end + 1, ")") == 0);
}

double cell_truth(const char *text)
{
    if (names_match(text, "true")) {
        return 1;
    }
    return names_match(text, "false") ? 0 : NAN;
}

bool cell_is_missing(const char *text)
{
    static const char *const marks[] = {"",     "NA",   "N/A",  "NaN", "-NaN",    "null",
                                        "None", "#N/A", "<NA>", "?",   "missing", NULL};
    return name_rank(text, marks) != SIZE_MAX;
}

bool cell_is_count(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

bool cell_is_word(const char *text)
{
    static const char *const infinities[] = {"inf", "infinity", NULL};
    bool is_spreadsheet_error = *text == '#' && strpbrk(text, "!?");
    bool is_wide_digit = strcmp(text, "\uFF10") >= 0 && strcmp(text, "\uFF1A") < 0;
    bool is_minus_sign = strncmp(text, "\u2212", 3) == 0;
    return !strchr("0123456789+-.", *text) && !is_wide_digit && !is_minus_sign &&
           !is_spreadsheet_error && !cell_form(text).is_number && !cell_is_complex(text) &&
           !cell_is_missing(text) && name_rank(text, infinities) == SIZE_MAX;
}

bool cell_is_label(const char *text)
{
    const char *space = strrchr(text, ' ');
    number_form last = cell_form(space ? space + 1 : text);
    return cell_is_word(text) && !(last.is_number && last.mark);
}

/* Those of ctype.h follow the locale. */
static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static int folded(char c)
{
    return c == '_' || c == '-' ? ' ' : c | (is_letter(c) ? 0x20 : 0);
}

/* What follows `prefix` in `name`, or NULL if that is not how it starts. */
static const char *after_prefix(const char *name, const char *prefix)
{
    for (; *prefix; name++, prefix++) {
        if (folded(*name) != folded(*prefix)) {
            return NULL;
        }
    }
    return name;
}

bool names_match(const char *a, const char *b)
{
    const char *rest = after_prefix(a, b);
    return rest && !*rest;
}

size_t name_rank(const char *name, const char *const *list)
{
    for (size_t i = 0; list[i]; i++) {
        if (names_match(name, list[i])) {
            return i;
        }
    }
    return SIZE_MAX;
}

bool name_mentions(const char *name, const char *words)
{
    for (const char *c = name; *c; c++) {
        bool starts_word = c == name || !is_letter(c[-1]);
        const char *rest = starts_word ? after_prefix(c, words) : NULL;
        if (rest && !is_letter(*rest)) {
            return true;
        }
    }
    return false;
}
