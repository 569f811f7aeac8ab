#include "cli/write/plot.h"

#include "cli/write/gnuplot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes serve for print. */
static const char *const colours[MOST_SERIES] = {"#000000", "#0072b2", "#d55e00", "#009e73",
                                                 "#cc79a7", "#e69f00", "#56b4e9", "#999999"};
static const char *const dashes[MOST_SERIES] = {"solid",      "(12,5)", "solid", "(3,4)",
                                                "(12,4,3,4)", "solid",  "(6,4)", "(2,6)"};

static const char *label_of(const char *name)
{
    static const char *const labels[][2] = {
        {"d", "dimension d"},         {"b", "batch size b"},          {"eta", "mean stepsize η"},
        {"range", "range R"},         {"levels", "levels K"},         {"p", "probability p"},
        {"sigma", "feature scale σ"}, {"s", "order of the moment s"},
    };
    for (size_t i = 0; i < LENGTH(labels); i++) {
        if (strcmp(name, labels[i][0]) == 0) {
            return labels[i][1];
        }
    }
    return name;
}

static void set_axis(FILE *script, char letter, const plot_axis *axis)
{
    fprintf(script, "set %clabel '%s'\n", letter, label_of(axis->name));
    if (axis->logarithmic) {
        fprintf(script, "set logscale %c\n", letter);
    }
}

typedef struct {
    double place;
    size_t index;
} ranked;

static int compare_ranked(const void *left, const void *right)
{
    double x = ((const ranked *)left)->place;
    double y = ((const ranked *)right)->place;
    return (x > y) - (x < y);
}

/* A list can be typed in any order. The caller frees the result. */
static ranked *in_order(const plot_axis *axis)
{
    ranked *order = must_have(malloc(axis->count * sizeof *order));
    for (size_t i = 0; i < axis->count; i++) {
        order[i] = (ranked){axis->values[i], i};
    }
    qsort(order, axis->count, sizeof *order, compare_ranked);
    return order;
}

static bool is_drawn(double height)
{
    return height > 0 && isfinite(height);
}

/* The heights and the marked level, on a scale that suits them. */
static void set_heights(FILE *script, const figure *picture, double level, double ceiling,
                        bool from_zero)
{
    double low = level;
    double high = level;
    for (size_t i = 0; i < picture->series_count * picture->x.count; i++) {
        if (is_drawn(picture->heights[i])) {
            low = fmin(low, picture->heights[i]);
            high = fmin(fmax(high, picture->heights[i]), ceiling);
        }
    }
    if (high > 15 * level) {
        fprintf(script, "set logscale y\nset yrange [%g:%g]\n", fmax(low, level / 50) / 1.3,
                high * 1.3);
    } else {
        double margin = high > low ? (high - low) / 12 : level / 10;
        fprintf(script, "set yrange [%.15g:%.15g]\n", from_zero ? 0 : fmax(low - margin, 0),
                high + margin);
    }
}

static exit_code plot_curves(const char *path, const figure *picture, bool of_indices)
{
    FILE *script = gnuplot_begin(path, 6.8, 4);
    if (!script) {
        return EXIT_UNWRITTEN;
    }
    const plot_axis *x = &picture->x;
    ranked *order = in_order(x);
    for (size_t series = 0; series < picture->series_count; series++) {
        fprintf(script, "$series%zu << END\n", series);
        for (size_t i = 0; i < x->count; i++) {
            double height = picture->heights[series * x->count + order[i].index];
            fprintf(script, "%.15g %.15g\n", order[i].place, is_drawn(height) ? height : NAN);
        }
        fputs("END\n", script);
    }
    double level = of_indices ? 2 : 1;
    set_axis(script, 'x', x);
    set_heights(script, picture, level, of_indices ? INFINITY : 1e6, of_indices);
    fprintf(script,
            "set xrange [%.15g:%.15g]\nset ylabel '%s'\nset title '%s'\n"
            "set border 3\nset tics nomirror out scale 0.6\nset grid lc '#e8e8e8' lt 1 lw 0.6\n"
            "set key outside right top samplen 2.5 spacing 1.3 Left reverse\nplot ",
            order[0].place, order[x->count - 1].place,
            of_indices ? "tail index α" : "growth per step λ(s)", picture->title);
    for (size_t series = 0; series < picture->series_count; series++) {
        fprintf(script, "$series%zu with %s lw 2 lc '%s' dt %s title '%s', ", series,
                x->count <= 20 ? "linespoints pt 7 ps 0.5" : "lines", colours[series],
                dashes[series], picture->series_names[series]);
    }
    fprintf(script, "%g with lines lw 1 lc '#777777' dt (5,5) title '%s'\n", level,
            of_indices ? "α = 2" : "λ = 1");
    free(order);
    return gnuplot_finish(script, path);
}

exit_code plot_indices(const char *path, const figure *picture)
{
    return plot_curves(path, picture, true);
}

exit_code plot_rates(const char *path, const figure *picture)
{
    return plot_curves(path, picture, false);
}

static const struct {
    double up_to;
    const char *colour, *name;
} phases[] = {
    {0, "#e4e4e4", "unstable"},  {1, "#b2182b", "α ≤ 1"},       {2, "#ef8a62", "1 < α ≤ 2"},
    {4, "#c3dcec", "2 < α ≤ 4"}, {10, "#67a9cf", "4 < α ≤ 10"}, {INFINITY, "#2166ac", "α > 10"},
};

static int phase_of(double alpha)
{
    int phase = 0;
    while (alpha > phases[phase].up_to) {
        phase++;
    }
    return isnan(alpha) ? -1 : phase;
}

/* Where the cell of point i begins; i = count gives the end of the last. */
static double edge(const plot_axis *axis, const ranked *order, size_t i)
{
    double before = order[i > 0 ? i - 1 : 0].place;
    double after = order[i < axis->count ? i : i - 1].place;
    return axis->logarithmic ? sqrt(before * after) : (before + after) / 2;
}

/* One box for each run of cells in the same phase. */
static void put_boxes(FILE *script, const figure *picture, const double *heights, const ranked *xs,
                      const ranked *ys)
{
    const plot_axis *x = &picture->x;
    const plot_axis *y = &picture->y;
    for (size_t j = 0; j < y->count; j++) {
        const double *row = heights + ys[j].index * x->count;
        for (size_t start = 0, end = 0; start < x->count; start = end) {
            int phase = phase_of(row[xs[start].index]);
            while (end < x->count && phase_of(row[xs[end].index]) == phase) {
                end++;
            }
            fprintf(script, "%.15g %.15g %.15g %.15g %d\n", edge(x, xs, start), edge(x, xs, end),
                    edge(y, ys, j), edge(y, ys, j + 1), phase);
        }
    }
}

exit_code plot_phases(const char *path, const figure *picture)
{
    size_t panels = picture->series_count;
    size_t across = panels > 1 ? 2 : 1;
    size_t down = (panels + 1) / 2;
    FILE *script = gnuplot_begin(path, panels > 1 ? 9.6 : 6.4, 0.6 + 3.6 * (double)down);
    if (!script) {
        return EXIT_UNWRITTEN;
    }
    ranked *xs = in_order(&picture->x);
    ranked *ys = in_order(&picture->y);
    set_axis(script, 'x', &picture->x);
    set_axis(script, 'y', &picture->y);
    fprintf(script,
            "set xrange [%.15g:%.15g]\nset yrange [%.15g:%.15g]\nset tics nomirror out scale 0.6\n"
            "set style fill solid border\nset cbrange [-0.5:5.5]\nset palette maxcolors 6\n"
            "set cbtics scale 0\nset palette defined (",
            xs[0].place, xs[picture->x.count - 1].place, ys[0].place,
            ys[picture->y.count - 1].place);
    for (size_t i = 0; i < LENGTH(phases); i++) {
        fprintf(script, "%zu '%s'%s", i, phases[i].colour, i + 1 < LENGTH(phases) ? ", " : ")\n");
    }
    for (size_t i = 0; i < LENGTH(phases); i++) {
        fprintf(script, "set cbtics %s('%s' %zu)\n", i ? "add " : "", phases[i].name, i);
    }
    for (size_t series = 0; series < panels; series++) {
        fprintf(script, "$panel%zu << END\n", series);
        put_boxes(script, picture, picture->heights + series * picture->x.count * picture->y.count,
                  xs, ys);
        fputs("END\n", script);
    }
    fprintf(script, "set rmargin 6\nset multiplot layout %zu,%zu\n", down, across);
    for (size_t series = 0; series < panels; series++) {
        fprintf(script,
                "set title '%s%s%s'\nplot $panel%zu using 1:($5 < 0 ? NaN : $3):1:2:3:4:5 "
                "with boxxyerror lw 0.5 lc palette notitle\n",
                picture->series_names[series], *picture->title ? ": " : "", picture->title, series);
    }
    fputs("unset multiplot\n", script);
    free(xs);
    free(ys);
    return gnuplot_finish(script, path);
}
