#include "io/write/escape.h"

#include "core/decimal.h"
#include "core/numeric.h"

#include <csv.h>
#include <ctype.h>
#include <jansson.h>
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
    double number = 0;
    /* A spreadsheet would run this as a formula. */
    if (*text && strchr("=+-@\t\r", *text) && !decimal_scan(text, &number) &&
        asprintf(&guarded, "'%s", text) > 0) {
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
    {"β", "$\\beta$"},
    {"η", "$\\eta$"},
    {"λ", "$\\lambda$"},
    {"ρ", "$\\rho$"},
    {"σ", "$\\sigma$"},
    {"γ", "$\\gamma$"},
    {"δ", "$\\delta$"},
    {"ε", "$\\varepsilon$"},
    {"ζ", "$\\zeta$"},
    {"θ", "$\\theta$"},
    {"ι", "$\\iota$"},
    {"κ", "$\\kappa$"},
    {"μ", "$\\mu$"},
    {"ν", "$\\nu$"},
    {"ξ", "$\\xi$"},
    {"π", "$\\pi$"},
    {"τ", "$\\tau$"},
    {"υ", "$\\upsilon$"},
    {"φ", "$\\varphi$"},
    {"χ", "$\\chi$"},
    {"ψ", "$\\psi$"},
    {"ω", "$\\omega$"},
    {"Γ", "$\\Gamma$"},
    {"Δ", "$\\Delta$"},
    {"Θ", "$\\Theta$"},
    {"Λ", "$\\Lambda$"},
    {"Ξ", "$\\Xi$"},
    {"Π", "$\\Pi$"},
    {"Σ", "$\\Sigma$"},
    {"Φ", "$\\Phi$"},
    {"Ψ", "$\\Psi$"},
    {"Ω", "$\\Omega$"},
    {"≥", "$\\ge$"},
    {"≤", "$\\le$"},
    {"±", "$\\pm$"},
    {"−", "$-$"},
    {"–", "\\textendash{}"},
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
            /* TeX would join these into a dash, or a Spanish mark. */
            fputs((text[-1] == '-' && *text == '-') || (strchr("!?", text[-1]) && *text == '`')
                      ? "{}"
                      : "",
                  out);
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
    const char *rest = isalpha((unsigned char)*text) ? NULL : strstr(text, " to ");
    const char *remark = rest || isalpha((unsigned char)*text) ? NULL : strstr(text, " (");
    size_t length = rest ? (size_t)(rest - text) : remark ? (size_t)(remark - text) : strlen(text);
    const char *exponent = memchr(text, 'e', length);
    if (strcmp(text, "infinite") == 0 || strcmp(text, "inf") == 0) {
        fputs("$\\infty$", out);
    } else if (strcmp(text, "minus infinity") == 0) {
        fputs("$-\\infty$", out);
    } else if (isalpha((unsigned char)*text)) {
        put_latex(out, text);
    } else if (exponent) {
        fprintf(out, "$%.*s \\times 10^{%ld}$", (int)(exponent - text), text,
                strtol(exponent + 1, NULL, 10));
    } else {
        fprintf(out, "$%.*s$", (int)length, text);
    }
    if (rest) {
        fputs(" to ", out);
        put_latex_number(out, rest + strlen(" to "));
    } else if (remark) {
        put_latex(out, remark);
    }
}

bool put_json_text(FILE *out, const char *text)
{
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\') {
        end++;
    }
    if (!*end) {
        putc_unlocked('"', out);
        put_short(out, text);
        putc_unlocked('"', out);
        return true;
    }
    json_t *string = json_string(text);
    /* JSON holds only UTF-8, and a file's name can be any bytes. */
    char *ascii = string ? NULL : strdup(text);
    for (char *at = ascii; at && *at; at++) {
        *at = (char)(isascii((unsigned char)*at) ? *at : '?');
    }
    string = string ? string : json_string(ascii);
    bool written = json_dumpf(string, out, JSON_ENCODE_ANY) == 0;
    json_decref(string);
    free(ascii);
    return written;
}
