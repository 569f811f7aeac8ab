#include "commands/typeset.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

/* In bytes, of a Latin or Greek letter; 0 for anything else. */
static size_t letter_size(const char *at)
{
    return isalpha((unsigned char)*at) ? 1 : *at == '\xce' || *at == '\xcf' ? 2 : 0;
}

const char *typeset_math(document *doc, const char *words)
{
    char *tex = document_alloc(doc, 3 * strlen(words) + 1);
    if (!tex) {
        return "";
    }
    char *end = tex;
    bool in_word = false;
    for (const char *at = words; *at;) {
        size_t size = letter_size(at);
        bool is_variable = size && !in_word && !letter_size(at + size) && at[size] != '_';
        in_word = size || isdigit((unsigned char)*at) || *at == '_' || *at == '\'';
        end = stpcpy(end, is_variable ? "$" : "");
        end = mempcpy(end, at, size ? size : 1);
        end = stpcpy(end, is_variable ? "$" : "");
        at += size ? size : 1;
    }
    *end = '\0';
    return tex;
}

const char *typeset_text(document *doc, const char *words)
{
    char *tex = document_alloc(doc, 2 * strlen(words) + 1);
    if (!tex) {
        return "";
    }
    /* A picture holds only UTF-8, which Jansson checks, and a file's name can be any bytes. */
    json_t *valid = json_string(words);
    char *end = tex;
    for (const char *at = words; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        end = stpcpy(end, byte == '$' ? "\\" : "");
        *end++ = (char)(iscntrl(byte) ? ' ' : valid || isascii(byte) ? *at : '?');
    }
    *end = '\0';
    json_decref(valid);
    return tex;
}

void typeset_put(record *into, const char *key, const char *tex)
{
    char *plain = document_alloc(into->owner, strlen(tex) + 1);
    if (!plain) {
        return;
    }
    char *end = plain;
    for (const char *at = tex; *at; at++) {
        bool is_escape = at[0] == '\\' && at[1] == '$';
        at += is_escape;
        if (is_escape || *at != '$') {
            *end++ = *at;
        }
    }
    *end = '\0';
    record_put(into, key, text_cell(plain));
    record_put(into, document_print(into->owner, "%s_tex", key), text_cell(tex));
}
