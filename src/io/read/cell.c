#include "io/read/cell.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

static size_t skip_digits(const char **text)
{
    const char *start = *text;
    while (**text >= '0' && **text <= '9') {
        ++*text;
    }
    return (size_t)(*text - start);
}

number_form cell_form(const char *text)
{
    number_form form = {0};
    const char *c = text + (*text == '-' || *text == '+');
    bool leading_zero = *c == '0';
    size_t whole = skip_digits(&c);
    size_t fraction = 0;
    if (*c == '.' || *c == ',') {
        form.mark = *c++;
        fraction = skip_digits(&c);
    }
    form.may_be_groups = !*c && !leading_zero && whole >= 1 && whole <= 3 && fraction == 3;
    bool complete = form.mark == ',' ? whole > 0 && fraction > 0 : whole + fraction > 0;
    if (*c == 'e' || *c == 'E') {
        c += 1 + (c[1] == '-' || c[1] == '+');
        complete = skip_digits(&c) > 0 && complete;
    }
    form.is_number = complete && !*c && c - text <= LONGEST_NUMBER;
    return form;
}

bool cell_is_missing(const char *text)
{
    static const char *const marks[] = {"",     "NA",   "N/A",  "NaN", "-NaN",    "null",
                                        "None", "#N/A", "<NA>", "?",   "missing", NULL};
    return name_rank(text, marks) != SIZE_MAX;
}

bool cell_is_count(const char *text)
{
    return skip_digits(&text) > 0 && !*text;
}

bool cell_is_word(const char *text)
{
    static const char *const infinities[] = {"inf", "infinity", NULL};
    bool is_spreadsheet_error = *text == '#' && strpbrk(text, "!?");
    bool is_wide_digit = strcmp(text, "\uFF10") >= 0 && strcmp(text, "\uFF1A") < 0;
    bool is_minus_sign = strncmp(text, "\u2212", 3) == 0;
    return !strchr("0123456789+-.", *text) && !is_wide_digit && !is_minus_sign &&
           !is_spreadsheet_error && !cell_is_missing(text) &&
           name_rank(text, infinities) == SIZE_MAX;
}

bool cell_is_label(const char *text)
{
    const char *space = strrchr(text, ' ');
    number_form last = cell_form(space ? space + 1 : text);
    return cell_is_word(text) && !(last.is_number && last.mark);
}

static int folded(char c)
{
    return c == '_' || c == '-' ? ' ' : tolower((unsigned char)c);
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
        bool starts_word = c == name || !isalpha((unsigned char)c[-1]);
        const char *rest = starts_word ? after_prefix(c, words) : NULL;
        if (rest && !isalpha((unsigned char)*rest)) {
            return true;
        }
    }
    return false;
}
