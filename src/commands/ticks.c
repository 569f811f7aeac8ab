#include "commands/ticks.h"

#include "core/decimal.h"
#include "core/numeric.h"

#include <stdlib.h>
#include <string.h>

/* In inches, at 8 to 10 points: a digit, the gap between two labels in a row, and the distance
 * between two that stand above each other, as it should be and at the least. */
#define DIGIT_WIDTH 0.08
#define LABEL_GAP 0.1
#define LABEL_PITCH 0.24
#define LEAST_PITCH 0.16

/* A scale can't be read from fewer ticks, and more are clutter. */
enum { FEWEST_TICKS = 3, MOST_TICKS = 9 };

/* A log axis of up to so many decades has a small tick at each digit. */
enum { MOST_RULED_DECADES = 8 };

/* Labels outside this range are written with a power of ten. */
static const interval plain_range = {1e-4, 99999};

typedef struct {
    double at[MOST_TICKS + 1];
    size_t count;
} tick_list;

static void append(tick_list *ticks, double at, interval span)
{
    /* The ends of an axis are often ticks, but for rounding. */
    double slack = 8 * ROUNDOFF * fabs(at);
    if (at >= span.low - slack && at <= span.high + slack && ticks->count <= MOST_TICKS) {
        ticks->at[ticks->count++] = at;
    }
}

static double times_power(double factor, int exponent)
{
    return exponent < 0 ? factor / pow(10, -exponent) : factor * pow(10, exponent);
}

static bool fit_in(axis_room room, size_t count, size_t longest_label)
{
    double pitch = room.is_upright ? LABEL_PITCH : DIGIT_WIDTH * (double)longest_label + LABEL_GAP;
    return count <= FEWEST_TICKS || (count <= MOST_TICKS && (double)count * pitch <= room.inches);
}

static bool needs_powers(const tick_list *ticks)
{
    bool needs = false;
    for (size_t i = 0; i < ticks->count; i++) {
        double size = fabs(ticks->at[i]);
        needs |= size != 0 && (size < plain_range.low || size > plain_range.high);
    }
    return needs;
}

static const char *label_tex(document *doc, double value, int digits, bool as_power)
{
    const char *sign = value < 0 ? "−" : "";
    if (!as_power || value == 0) {
        return document_print(doc, "%s%.*g", sign, digits, fabs(value));
    }
    const char *spelled = document_print(doc, "%.*e", digits - 1, fabs(value));
    long exponent = strtol(spelled + strcspn(spelled, "e") + 1, NULL, 10);
    const char *factor = document_print(
        doc, "%.*g×", digits,
        strtod(document_print(doc, "%.*s", (int)strcspn(spelled, "e"), spelled), NULL));
    return document_print(doc, "%s%s$10^{%s%ld}$", sign, strcmp(factor, "1×") == 0 ? "" : factor,
                          exponent < 0 ? "−" : "", labs(exponent));
}

static void put_tick(record *list, double at, double value, int digits, bool as_power)
{
    char plain[DECIMAL_SIZE];
    record *tick = record_nest(list, NULL);
    record_put(tick, "at", exact_cell(at));
    record_put(tick, "label", text_cell(decimal_round(value, digits, plain)));
    record_put(tick, "label_tex", text_cell(label_tex(list->owner, value, digits, as_power)));
}

static bool ticks_fit(const tick_list *ticks, axis_room room)
{
    size_t longest = 0;
    for (size_t i = 0; i < ticks->count; i++) {
        char plain[DECIMAL_SIZE];
        size_t length = strlen(decimal_round(ticks->at[i], DBL_DIG, plain));
        longest = length > longest ? length : longest;
    }
    return fit_in(room, ticks->count, longest);
}

static void put_ticks(record *axis, const tick_list *ticks, const double *minor, size_t minor_count)
{
    record *list = record_list(axis, "ticks");
    for (size_t i = 0; i < ticks->count; i++) {
        put_tick(list, ticks->at[i], ticks->at[i], DBL_DIG, needs_powers(ticks));
    }
    record_put(axis, "minor", list_cell(minor, minor_count));
}

/* The multiples of the least step that fits, of 1, 2 or 5 times a power of ten. */
static tick_list even_ticks(interval span, bool is_whole, axis_room room)
{
    static const double factors[] = {1, 2, 5};
    double length = larger(span.high - span.low, DBL_MIN / ROUNDOFF);
    int exponent = (int)floor(log10(length / MOST_TICKS));
    exponent = is_whole && exponent < 0 ? 0 : exponent;
    tick_list finer = {0};
    for (size_t n = 0;; n++) {
        double factor = factors[n % LENGTH(factors)];
        int power = exponent + (int)(n / LENGTH(factors));
        double first = floor(span.low / times_power(factor, power));
        tick_list ticks = {0};
        for (int i = 0; i <= MOST_TICKS + 1; i++) {
            append(&ticks, times_power((first + i) * factor, power) + 0.0, span);
        }
        if (ticks_fit(&ticks, room) || times_power(factor, power) > length) {
            return ticks.count < FEWEST_TICKS && finer.count > 0 ? finer : ticks;
        }
        finer = ticks;
    }
}

void add_linear_ticks(record *axis, interval span, bool is_whole, axis_room room)
{
    tick_list ticks = even_ticks(span, is_whole, room);
    /* In a low panel, two labels are better than several that touch. */
    if (room.is_upright && ticks.count > 2 && (double)ticks.count * LEAST_PITCH > room.inches) {
        ticks = (tick_list){{ticks.at[0], ticks.at[ticks.count - 1]}, 2};
    }
    put_ticks(axis, &ticks, ticks.at, 0);
}

/* The densest pattern that fits: some digits of each decade, or every few decades. */
static tick_list decade_ticks(interval span, axis_room room)
{
    static const struct {
        const char *digits;
        int stride;
    } patterns[] = {{"125", 1}, {"13", 1}, {"1", 1},  {"1", 2},  {"1", 3},   {"1", 5},
                    {"1", 10},  {"1", 20}, {"1", 30}, {"1", 50}, {"1", 100}, {"1", 200}};
    tick_list ticks = {0};
    for (size_t n = 0; n < LENGTH(patterns); n++) {
        tick_list finer = ticks;
        ticks.count = 0;
        for (int decade = (int)floor(log10(span.low)); decade <= log10(span.high) + 1; decade++) {
            for (const char *digit = patterns[n].digits; *digit && decade % patterns[n].stride == 0;
                 digit++) {
                append(&ticks, times_power(*digit - '0', decade), span);
            }
        }
        if (ticks_fit(&ticks, room)) {
            return ticks.count < FEWEST_TICKS && n > 0 ? finer : ticks;
        }
    }
    return ticks;
}

void add_log_ticks(record *axis, interval span, bool is_whole, axis_room room)
{
    tick_list ticks = decade_ticks(span, room);
    if (ticks.count < FEWEST_TICKS) {
        /* That is less than a decade, in which even steps crowd at the upper end. */
        room.inches *= (1 - span.low / span.high) / log(span.high / span.low);
        ticks = even_ticks(span, is_whole, room);
    }
    double minor[9 * (MOST_RULED_DECADES + 1)];
    size_t count = 0;
    int first = (int)floor(log10(span.low));
    for (size_t i = 0; log10(span.high) - first <= MOST_RULED_DECADES && i < LENGTH(minor); i++) {
        minor[count] = times_power((double)(i % 9 + 1), first + (int)(i / 9));
        count += minor[count] >= span.low && minor[count] <= span.high;
    }
    put_ticks(axis, &ticks, minor, count);
}

/* Enough for whole numbers and to tell a value from its neighbours. */
static int digits_of_cells(const double *values, size_t count)
{
    double digits = 4;
    for (size_t i = 1; i < count; i++) {
        double size = larger(fabs(values[i]), fabs(values[i - 1]));
        digits = larger(digits, ceil(log10(size / (values[i] - values[i - 1]))) + 1);
        digits = size == floor(size) && size < 1e6 ? larger(digits, ceil(log10(size + 1))) : digits;
    }
    return (int)smaller(digits, DBL_DIG);
}

/* Only values have ticks, so nothing is shown of what lies between them. Of many, evenly spaced
 * ones with the shortest labels get the ticks. */
void add_cell_ticks(record *axis, const double *values, size_t count, axis_room room)
{
    int digits = digits_of_cells(values, count);
    size_t best_stride = count;
    size_t best_first = 0;
    double shortest = INFINITY;
    for (size_t stride = (count + MOST_TICKS - 1) / MOST_TICKS, last = count; stride <= last;
         stride++) {
        for (size_t first = 0; first < stride && first < MOST_TICKS; first++) {
            double characters = 0;
            size_t ticks = 0;
            size_t longest = 0;
            for (size_t i = first; i < count; i += stride, ticks++) {
                char plain[DECIMAL_SIZE];
                size_t length = strlen(decimal_round(values[i], digits, plain));
                longest = length > longest ? length : longest;
                characters += (double)strlen(spell(exact_cell(values[i])).text);
            }
            bool is_enough = ticks >= FEWEST_TICKS || isinf(shortest);
            if (is_enough && fit_in(room, ticks, longest) &&
                characters / (double)ticks < shortest) {
                last = isinf(shortest) && 2 * stride - 1 < count ? 2 * stride - 1 : last;
                shortest = characters / (double)ticks;
                best_stride = stride;
                best_first = first;
            }
        }
    }
    record *list = record_list(axis, "ticks");
    for (size_t i = best_first; i < count; i += best_stride) {
        put_tick(list, (double)i, values[i], digits, needs_powers(&(tick_list){{values[i]}, 1}));
    }
    record_put(axis, "minor", list_cell(values, 0));
}
