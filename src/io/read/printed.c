#include "io/read/printed.h"

#include "io/read/buffer.h"

#define BLANKS " \t\r\n"

typedef struct {
    byte_buffer json;
    bool is_dry_run, has_failed;
} output;

static void put(output *out, const char *text, size_t size)
{
    out->has_failed |= !out->is_dry_run && size > 0 && !buffer_add(&out->json, text, size);
}

/* In "[0,5 0,25]" a comma between digits is part of a number, as blanks do the separating. */
static bool has_decimal_commas(const char *text)
{
    bool has_blank_between = false;
    for (const char *c = text; *c && c[1]; c++) {
        has_blank_between |= c > text && *c == ' ' && c[1] >= '0' && c[1] <= '9' && c[-1] != '[';
    }
    return has_blank_between && !strchr(text, '.');
}

static size_t item_size(const char *item, bool with_commas)
{
    size_t size = strcspn(item, "[](),\"" BLANKS);
    while (with_commas && item[size] == ',' && item[size + 1] >= '0' && item[size + 1] <= '9') {
        size += 1 + strcspn(item + size + 1, "[](),\"" BLANKS);
    }
    return size;
}

/* False at anything outside the brackets but a call's name and keywords. */
static bool translate(const char *text, output *out)
{
    bool with_commas = has_decimal_commas(text);
    bool follows_item = false;
    size_t depth = 0;
    size_t calls = 0;
    for (const char *c = text; *c;) {
        size_t size = *c == ',' ? 0 : item_size(c, with_commas);
        if (size > 0 && c[size] == '(') {
            c += size;
        } else if (size > 0 && depth == 0 && calls > 0 && memchr(c, '=', size)) {
            c += strcspn(c, "\r\n"); /* dtype=..., device=... */
            calls = 0;
        } else if (*c == '"' || (depth == 0 && (size > 0 || *c == ']' || (*c == ',' && !calls)))) {
            return false;
        } else if (size > 0 || *c == '[') {
            put(out, ",", follows_item && depth > 0);
            put(out, "\"", size > 0);
            put(out, c, size > 0 ? size : 1);
            put(out, "\"", size > 0);
            follows_item = size > 0;
            depth += size == 0;
            c += size > 0 ? size : 1;
        } else {
            put(out, c, *c == ']' || *c == '\n');
            follows_item |= *c == ']';
            depth -= *c == ']';
            calls += *c == '(';
            calls -= *c == ')' && calls > 0;
            c++;
        }
    }
    return true;
}

bool printed_is_arrays(const char *text)
{
    text += strspn(text, BLANKS);
    size_t name = strspn(text, "abcdefghijklmnopqrstuvwxyz.");
    bool opens = name > 0 ? strncmp(text + name, "([", 2) == 0 : *text == '[';
    return opens && translate(text, &(output){.is_dry_run = true});
}

char *printed_to_json(const char *text)
{
    output out = {0};
    /* What is no array, past the part that was judged, is left for the parser to point at. */
    put(&out, "?", !translate(text, &out));
    put(&out, "", 1);
    if (out.has_failed) {
        free(out.json.bytes);
        return NULL;
    }
    return out.json.bytes;
}

void printed_quote_specials(char *json)
{
    static const char *const specials[][2] = {
        {"NaN", "\"\" "}, {"Infinity", "\"inf\"   "}, {"-Infinity", "\"-inf\"   "}};
    bool in_string = false;
    for (char *c = json; *c; c++) {
        for (size_t i = 0; i < 3 && !in_string; i++) {
            const char *word = specials[i][0];
            if (*c == *word && strncmp(c, word, strlen(word)) == 0) {
                memcpy(c, specials[i][1], strlen(word));
            }
        }
        in_string ^= *c == '"';
        c += *c == '\\' && c[1];
    }
}
