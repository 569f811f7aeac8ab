#include "cli/page.h"

#include "cli/gnuplot.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* In points: text in a figure of one column, which is narrower than so many inches, and in a wider
 * one. It shrinks until the panels have this share of each side. */
#define SMALL_TEXT 8.
#define LARGE_TEXT 10.
#define ONE_COLUMN 4.
#define PANEL_SHARE 0.45

/* In ems: a line of text; the sample of a legend entry, and the gap after its name; and the depth
 * of the ticks and the label under a panel. */
#define LINE 1.3
#define SAMPLE 3.0
#define ENTRY_GAP 0.9
#define UNDER_PANEL 3.45

/* In ems, of DejaVu Sans, which is the widest of the usual sans-serif fonts. */
static double width_of(const char *tex, size_t length)
{
    double width = 0;
    for (const char *at = tex; at < tex + length; at++) {
        unsigned char byte = (unsigned char)*at;
        width += strchr("$^{}", byte) || (byte & 0xc0) == 0x80 ? 0
                 : strchr(" .,:;()/fijlrt", byte)              ? 0.34
                 : strchr("=<>%mwMW\xe2", byte)                ? 0.9
                 : byte > 0xe2                                 ? 1
                 : isupper(byte)                               ? 0.7
                                                               : 0.63;
    }
    return width;
}

static double text_width(const char *tex)
{
    return width_of(tex, strlen(tex));
}

/* As gnuplot's enhanced text. Within single quotes it runs nothing, and a doubled quote is one. */
static void put_text(FILE *script, const char *tex, size_t length)
{
    bool in_math = false;
    bool has_math = false;
    putc('\'', script);
    for (const char *at = tex; at < tex + length; at++) {
        bool is_escape = at[0] == '\\' && at[1] == '$';
        at += is_escape;
        if (*at == '$' && !is_escape) {
            in_math = !in_math;
            has_math = true;
            fputs(!in_math ? "}" : isdigit((unsigned char)at[1]) ? "{" : "{/:Italic ", script);
        } else if (*at == '\\') {
            fputs("\\\\{}",
                  script); /* the braces keep what follows from being a character's code */
        } else {
            fputs(*at == '\'' ? "'" : !in_math && strchr("^_@&~{}", *at) ? "\\" : "", script);
            putc(*at, script);
        }
    }
    /* Two spaces make gnuplot tell readers of SVG to keep those beside a variable. */
    fputs(has_math && memchr(tex, ' ', length) ? "  '" : "'", script);
}

static void put_label(const page *paper, const char *tex, size_t length, double x, double y,
                      const char *more)
{
    fputs("set label ", paper->script);
    put_text(paper->script, tex, length);
    fprintf(paper->script, " at screen %.5f,%.5f center%s\n", x / paper->width, y / paper->height,
            more);
}

void page_list(page *paper, const char *tex, const char *style, bool is_struck)
{
    bool is_new = *tex && paper->entries < MOST_ENTRIES;
    for (size_t i = 0; i < paper->entries; i++) {
        is_new &=
            strcmp(tex, paper->legend[i].tex) != 0 || strcmp(style, paper->legend[i].style) != 0;
    }
    if (is_new) {
        paper->legend[paper->entries] = (legend_entry){.tex = tex, .is_struck = is_struck};
        snprintf(paper->legend[paper->entries++].style, STYLE_SIZE, "%s", style);
    }
}

/* A centred grid with the fewest rows that fit. Returns whether any does. */
static bool place_legend(page *paper)
{
    double total = 0;
    size_t columns = 1;
    for (size_t rows = 1; rows <= paper->entries; rows++) {
        double widths[MOST_ENTRIES] = {0};
        columns = (paper->entries + rows - 1) / rows;
        for (size_t i = 0; i < paper->entries; i++) {
            widths[i % columns] = fmax(widths[i % columns], text_width(paper->legend[i].tex));
        }
        total = 0;
        for (size_t i = 0; i < paper->entries; i++) {
            paper->legend[i].x =
                i < columns ? total + SAMPLE * paper->em : paper->legend[i % columns].x;
            paper->legend[i].row = i / columns;
            total += i < columns ? (SAMPLE + widths[i] + ENTRY_GAP) * paper->em : 0;
        }
        if (total <= paper->width) {
            break;
        }
    }
    for (size_t i = 0; i < paper->entries; i++) {
        paper->legend[i].x += fmax(paper->width - total + ENTRY_GAP * paper->em, 0) / 2;
    }
    paper->legend_rows = (paper->entries + columns - 1) / columns;
    return total <= paper->width;
}

/* The length of the first line of a title. It ends after a comma or semicolon, if one is in reach.
 */
static size_t first_line(const page *paper, const char *title)
{
    size_t breaks[2] = {0, 0}; /* at any space, and after such a mark */
    size_t end = 0;
    for (; title[end] && (width_of(title, end + 1) + 1) * paper->em < paper->width; end++) {
        if (end > 0 && title[end] == ' ') {
            breaks[0] = end;
            breaks[1] = strchr(",;", title[end - 1]) ? end : breaks[1];
        }
    }
    return !title[end] ? end : breaks[1] ? breaks[1] : breaks[0] ? breaks[0] : strcspn(title, " ");
}

/* Sets it, with `draws`. Returns its count of lines; `fits` is cleared if one is too wide. */
static double place_title(const page *paper, bool draws, bool *fits)
{
    size_t lines = 0;
    const char *rest = get(paper->figure, "title_tex")->text;
    for (; *(rest += strspn(rest, " ")); lines++) {
        size_t length = first_line(paper, rest);
        *fits &= width_of(rest, length) * paper->em <= paper->width;
        if (draws) {
            put_label(paper, rest, length, paper->width / 2,
                      paper->height - (0.9 + LINE * (double)lines) * paper->em, "");
        }
        rest += length;
    }
    return (double)lines;
}

static double widest_tick(const alphacalc_record *axis)
{
    const alphacalc_field *ticks = get(axis, "ticks");
    double widest = 0;
    for (size_t i = 0; i < ticks->count; i++) {
        widest = fmax(widest, text_width(get(item(ticks, i), "label_tex")->text));
    }
    return widest;
}

static bool place_all(page *paper)
{
    const alphacalc_record *figure = paper->figure;
    const alphacalc_field *below = get(figure, "below");
    double ticks = fmax(widest_tick(get(figure, "y")->record),
                        below ? widest_tick(get(below->record, "y")->record) : 0);
    bool fits = place_legend(paper);
    double title = place_title(paper, false, &fits);
    double legend = paper->legend_rows ? LINE * (double)paper->legend_rows + 0.4 : 0;
    double em = paper->em;
    frame room = paper->room = (frame){
        (ticks + 2.6) * em, paper->width - (widest_tick(get(figure, "x")->record) / 2 + 0.4) * em,
        (UNDER_PANEL + legend) * em, paper->height - (LINE * title + 0.8) * em};
    return fits && room.right - room.left >= PANEL_SHARE * paper->width &&
           room.top - room.bottom >= PANEL_SHARE * paper->height;
}

void page_begin(page *paper)
{
    double points = paper->width < ONE_COLUMN ? SMALL_TEXT : LARGE_TEXT;
    paper->em = points / POINTS_PER_INCH;
    while (!place_all(paper) && points > 1) {
        points -= 0.5;
        paper->em = points / POINTS_PER_INCH;
    }
    gnuplot_page(paper->script, paper->path, paper->width, paper->height, points);
    fputs("set multiplot\nset tics nomirror out scale 0.5,0.25\nset border 3 lw 0.6\nset clip two\n"
          "set key Left reverse samplen 2.5\n",
          paper->script);
    bool fits = true;
    place_title(paper, true, &fits);
}

static void set_axis(FILE *script, char letter, const alphacalc_record *axis, bool has_labels)
{
    const alphacalc_field *ticks = get(axis, "ticks");
    const alphacalc_field *minor = get(axis, "minor");
    fprintf(script, "unset logscale %c\nset %crange [%.17g:%.17g]\n", letter, letter,
            get(axis, "low")->number, get(axis, "high")->number);
    if (get(axis, "log")->number != 0) {
        fprintf(script, "set logscale %c\n", letter);
    }
    fprintf(script, "set %ctics offset %s (", letter, letter == 'x' ? "0,0.3" : "0.5,0");
    for (size_t i = 0; i < minor->count; i++) {
        fprintf(script, "'' %.17g 1, ", minor->values[i]);
    }
    for (size_t i = 0; i < ticks->count; i++) {
        const char *tex = has_labels ? get(item(ticks, i), "label_tex")->text : "";
        fputs(i ? ", " : "", script);
        put_text(script, tex, strlen(tex));
        fprintf(script, " %.17g", get(item(ticks, i), "at")->number);
    }
    fputs(")\n", script);
}

void page_panel(const page *paper, frame box, const alphacalc_record *x, bool labels_x,
                const alphacalc_record *y, bool labels_y, const char *heading)
{
    double em = paper->em;
    double middle = (box.left + box.right) / 2;
    fprintf(paper->script,
            "set lmargin at screen %.5f\nset rmargin at screen %.5f\n"
            "set bmargin at screen %.5f\nset tmargin at screen %.5f\n",
            box.left / paper->width, box.right / paper->width, box.bottom / paper->height,
            box.top / paper->height);
    set_axis(paper->script, 'x', x, labels_x);
    set_axis(paper->script, 'y', y, labels_y);
    const char *across = get(x, "label_tex")->text;
    const char *up = get(y, "label_tex")->text;
    if (labels_x) {
        put_label(paper, across, strlen(across), middle, box.bottom - (UNDER_PANEL - 0.8) * em, "");
    }
    if (labels_y) {
        put_label(paper, up, strlen(up), 0.85 * em, (box.bottom + box.top) / 2, " rotate by 90");
    }
    if (heading) {
        put_label(paper, heading, strlen(heading), middle, box.top + 0.75 * em, "");
    }
}

void page_end_plot(const page *paper, bool with_legend)
{
    for (size_t i = 0; with_legend && i < paper->entries; i++) {
        const legend_entry *entry = &paper->legend[i];
        double y = (LINE * (double)(paper->legend_rows - 1 - entry->row) + 0.9) * paper->em;
        fprintf(paper->script, "keyentry with %s title ", entry->style);
        put_text(paper->script, entry->tex, strlen(entry->tex));
        fprintf(paper->script, " at screen %.5f,%.5f, ", entry->x / paper->width,
                y / paper->height);
        if (entry->is_struck) {
            fprintf(paper->script, "keyentry with lines lc 'black' title ' ' at screen %.5f,%.5f, ",
                    entry->x / paper->width, y / paper->height);
        }
    }
    fputs("NaN notitle\nunset label\n", paper->script);
}
