#include "cli/write/escape.h"

#include "cli/console.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++) {
        width += !is_continuation(*text);
    }
    return width;
}

static void put_printable(FILE *out, char byte)
{
    putc_unlocked(iscntrl((unsigned char)byte) ? ' ' : byte, out);
}

void put_plain(FILE *out, const char *text)
{
    for (; *text; text++) {
        put_printable(out, *text);
    }
}

void put_csv(FILE *out, const char *text)
{
    char *guarded = NULL;
    /* A spreadsheet would run this as a formula. */
    if (*text && strchr("=+-@\t\r", *text) && asprintf(&guarded, "'%s", text) > 0) {
        text = guarded;
    }
    if (strpbrk(text, ",;\"\t\r\n")) {
        csv_fwrite(out, text, strlen(text));
    } else {
        fputs(text, out);
    }
    free(guarded);
}

void put_markdown(FILE *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        int within_word = at > text && isalnum((unsigned char)at[1]) && at[-1] != ' ' &&
                          !ispunct((unsigned char)at[-1]);
        if (strchr("\\`*[]|&~$", *at) || (*at == '<' && at[1] != ' ') ||
            (*at == '_' && !within_word)) {
            putc_unlocked('\\', out);
        }
        put_printable(out, *at);
    }
}

/* The first match counts. */
static const char *const latex_spellings[][2] = {
    {"α_constant", "$\\alpha_{\\mathrm{constant}}$"},
    {"u^(−α)", "$u^{-\\alpha}$"},
    {"‖x‖^s", "$\\|x\\|^s$"},
    {"‖x‖^2", "$\\|x\\|^2$"},
    {"‖x‖", "$\\|x\\|$"},
    {"^(m)", "$^{(m)}$"},
    {"^(r)", "$^{(r)}$"},
    {"W_s", "$W_s$"},
    {"α", "$\\alpha$"},
    {"η", "$\\eta$"},
    {"λ", "$\\lambda$"},
    {"ρ", "$\\rho$"},
    {"σ", "$\\sigma$"},
    {"≥", "$\\ge$"},
    {"≤", "$\\le$"},
    {"±", "$\\pm$"},
    {"−", "$-$"},
    {"½", "$1/2$"},
    {"<", "$<$"},
    {">", "$>$"},
    {"|", "$|$"},
    {"\\", "\\textbackslash{}"},
    {"~", "\\textasciitilde{}"},
    {"^", "\\textasciicircum{}"},
    {"[", "{[}"},
    {"*", "{*}"},
    {"Ş", "\\c{S}"},
    {"ş", "\\c{s}"},
    {"Ð", "D"},
    {"ð", "d"},
    {"Þ", "Th"},
    {"þ", "th"},
};

void put_latex(FILE *out, const char *text)
{
    while (*text) {
        size_t i = 0;
        while (i < LENGTH(latex_spellings) &&
               strncmp(text, latex_spellings[i][0], strlen(latex_spellings[i][0])) != 0) {
            i++;
        }
        if (i < LENGTH(latex_spellings)) {
            fputs(latex_spellings[i][1], out);
            text += strlen(latex_spellings[i][0]);
        } else if (isascii((unsigned char)*text)) {
            fputs(strchr("#$%&_{}", *text) ? "\\" : "", out);
            put_printable(out, *text++);
        } else {
            /* Plain LaTeX can set the accented letters of Latin-1, and stops at most others. */
            int latin = *text == '\xc3' && is_continuation(text[1]);
            fprintf(out, "%.2s", latin ? text : "?");
            do {
                text++;
            } while (is_continuation(*text));
        }
    }
}

void put_latex_number(FILE *out, const char *text)
{
    const char *exponent = strchr(text, 'e');
    if (strcmp(text, "infinite") == 0 || strcmp(text, "inf") == 0) {
        fputs("$\\infty$", out);
    } else if (exponent) {
        fprintf(out, "$%.*s \\times 10^{%ld}$", (int)(exponent - text), text,
                strtol(exponent + 1, NULL, 10));
    } else {
        fprintf(out, "$%s$", text);
    }
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string) {
        return string;
    }
    /* JSON holds only UTF-8, and a file's name can be any bytes. */
    char *ascii = must_have(strdup(text));
    for (char *at = ascii; *at; at++) {
        *at = (char)(isascii((unsigned char)*at) ? *at : '?');
    }
    string = json_string(ascii);
    free(ascii);
    return string;
}
