/* What the record of a figure tells whoever draws it. */
#include "commands/ticks.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

typedef void inspector(const alphacalc_record *figure);

static const alphacalc_field *get(const alphacalc_record *row, const char *key)
{
    const alphacalc_field *field = alphacalc_field_named(row, key);
    assert_non_null(field);
    return field;
}

static const alphacalc_record *item(const alphacalc_field *list, size_t index)
{
    assert_true(index < list->count);
    return alphacalc_field_at(list->record, index)->record;
}

typedef struct {
    inspector *inspect;
    int figures;
} listener;

static int receive(void *context, alphacalc_part part, const alphacalc_record *content)
{
    listener *heard = context;
    if (part == ALPHACALC_PART_FIGURE) {
        heard->inspect(content);
        heard->figures++;
    }
    return 0;
}

static void draw_as(alphacalc_status status, const char *command, const char *options,
                    inspector *inspect)
{
    listener heard = {inspect, 0};
    alphacalc_problem *problem = problem_from("threads=1 %s", options);
    assert_int_equal(alphacalc_ask(problem, command, receive, &heard), status);
    assert_int_equal(heard.figures, 1);
    alphacalc_free(problem);
}

static void draw(const char *command, const char *options, inspector *inspect)
{
    draw_as(ALPHACALC_OK, command, options, inspect);
}

static void inspect_family(const alphacalc_record *figure)
{
    const alphacalc_field *series = get(figure, "series");
    assert_int_equal(series->count, 8);
    assert_string_equal(get(get(figure, "x")->record, "label_tex")->text, "probability $p$");
    assert_string_equal(get(item(series, 1), "name_tex")->text, "$K$ = 3");
    assert_string_equal(get(figure, "title")->text, "$1_a");
    assert_string_equal(get(figure, "title_tex")->text, "\\$1_a");
    assert_near(get(figure, "width")->number, 3.3, 0);
    assert_near(get(get(figure, "level")->record, "at")->number, 2, 0);
    for (size_t i = 0; i < series->count; i++) {
        const alphacalc_record *curve = item(series, i);
        assert_near(get(curve, "x")->values[0], 0.6, 0);
        assert_near(get(curve, "y")->values[0],
                    alpha_of("schedule=markov d=20 b=4 p=0.6 levels=%zu", i + 2).value, 0);
        assert_null(alphacalc_field_named(curve, "low"));
        /* In grey, only dashes and markers are left. */
        for (size_t k = 0; k < i; k++) {
            const alphacalc_field *own = get(curve, "dashes");
            const alphacalc_field *other = get(item(series, k), "dashes");
            assert_true(own->count != other->count || own->values[0] != other->values[0]);
            assert_string_not_equal(get(curve, "marker")->text,
                                    get(item(series, k), "marker")->text);
        }
    }
}

/* lambda(2) = 1 - 2 eta + 3 eta^2 at d = b = 1. */
static void inspect_rates(const alphacalc_record *figure)
{
    const alphacalc_record *curve = item(get(figure, "series"), 1);
    assert_string_equal(get(curve, "name")->text, "η = 0.5");
    assert_near(get(curve, "x")->values[2], 2, 0);
    assert_near(get(curve, "y")->values[2], 0.75, 1e-10);
}

/* The variance ends at 2b/(d + b + 1). */
static void inspect_regimes(const alphacalc_record *figure)
{
    assert_int_equal(get(figure, "series")->count, 3);
    assert_true(get(get(figure, "x")->record, "log")->number != 0);
    assert_near(get(item(get(figure, "series"), 0), "y")->values[1], 20. / 12, 1e-9);
}

TEST(a_pivot_makes_a_family_of_curves)
{
    draw(
        "sweep",
        "schedule=markov d=20 b=4 vary=levels=2:9:8;p=0.9,0.6 pivot=levels title=$1_a size=3.3x2.5",
        inspect_family);
    draw("h", "d=1 b=1 s=0:2:3 vary=eta=0.1,0.5 pivot=eta", inspect_rates);
    draw("regimes", "d=1 vary=b=1,10,100", inspect_regimes);
}

/* Each point without a height lies in a stretch of its curve, no other does, and the stretches lie
 * below all heights. */
static void inspect_stretches(const alphacalc_record *figure)
{
    const alphacalc_field *stretches = get(figure, "stretches");
    const alphacalc_field *series = get(figure, "series");
    assert_int_equal(stretches->count, 2);
    for (size_t k = 0; k < stretches->count; k++) {
        const alphacalc_record *stretch = item(stretches, k);
        const alphacalc_record *curve = item(series, (size_t)get(stretch, "series")->number);
        assert_string_equal(get(stretch, "name")->text, "unstable");
        assert_true(get(stretch, "low")->number > get(get(figure, "y")->record, "low")->number);
        for (size_t i = 0; i < get(curve, "x")->count; i++) {
            double x = get(curve, "x")->values[i];
            double y = get(curve, "y")->values[i];
            assert_true(isnan(y) ==
                        (x >= get(stretch, "from")->number && x <= get(stretch, "to")->number));
            assert_false(y <= get(stretch, "high")->number);
        }
    }
}

TEST(unstable_stretches_are_marked)
{
    draw("sweep", "d=20 b=4 vary=schedule=constant,iid;eta=0.2:0.4:41", inspect_stretches);
    draw("sweep", "d=20 eta=0.288 vary=schedule=constant,iid;b=2:256:8:log", inspect_stretches);
}

static void inspect_band(const alphacalc_record *figure)
{
    const alphacalc_record *curve = item(get(figure, "series"), 0);
    assert_string_equal(get(figure, "interval")->text, "99% interval");
    for (size_t i = 0; i < get(curve, "x")->count; i++) {
        double exact = alpha_of("d=20 b=4 eta=%.17g", get(curve, "x")->values[i]).value;
        assert_true(get(curve, "low")->values[i] < exact && exact < get(curve, "high")->values[i]);
        assert_true(get(curve, "high")->values[i] < 1.5 * exact);
    }
}

TEST(a_sampled_index_has_a_band)
{
    draw("sweep", "d=20 b=4 method=mc samples=1e5 vary=eta=0.28,0.3", inspect_band);
}

/* Each piece of the contour is the edge between a cell above 2 and one that is not. */
static void inspect_contour(const alphacalc_record *figure)
{
    const double *eta = get(get(figure, "x")->record, "values")->values;
    const double *b = get(get(figure, "y")->record, "values")->values;
    const alphacalc_record *contour = get(item(get(figure, "series"), 0), "contour")->record;
    const double *x = get(contour, "x")->values;
    const double *y = get(contour, "y")->values;
    assert_true(get(contour, "x")->count >= (size_t)3 * 6);
    for (size_t i = 0; i < get(contour, "x")->count; i += 3) {
        int finite = 0;
        for (int side = -1; side < 2; side += 2) {
            double batch = b[lround((y[i] + y[i + 1]) / 2 + side / 4.)];
            finite += eta[lround((x[i] + x[i + 1]) / 2 + side / 4.)] < 2 * batch / (batch + 21);
        }
        assert_int_equal(finite, 1);
    }
}

TEST(a_phase_diagram_has_the_line_of_alpha_2)
{
    draw("sweep", "d=20 vary=eta=0.03:0.63:13;b=1:6:6", inspect_contour);
}

/* With no time to sample, only the exact second moment places alpha: above 2, then below. */
static void inspect_brackets(const alphacalc_record *figure)
{
    const alphacalc_field *stretches = get(figure, "stretches");
    const alphacalc_record *curve = item(get(figure, "series"), 0);
    assert_int_equal(stretches->count, 2);
    assert_string_equal(get(item(stretches, 0), "name")->text, "no upper bound");
    assert_string_equal(get(item(stretches, 1), "name")->text, "inaccurate");
    assert_true(isnan(get(curve, "y")->values[0]) && isnan(get(curve, "y")->values[1]));
    assert_near(get(curve, "low")->values[0], 2, 0);
    assert_true(get(curve, "high")->values[1] <= 2);
}

/* A cell without a phase is hatched, or has a hatched one in its run; no other cell is. */
static void inspect_hatching(const alphacalc_record *figure)
{
    size_t width = get(get(figure, "x")->record, "values")->count;
    const alphacalc_record *panel = item(get(figure, "series"), 0);
    const alphacalc_field *cells = get(panel, "cells");
    const alphacalc_field *x = get(get(panel, "hatching")->record, "x");
    const alphacalc_field *y = get(get(panel, "hatching")->record, "y");
    bool *is_hatched = test_calloc(cells->count, sizeof *is_hatched);
    for (size_t i = 0; i < x->count; i += 3) {
        size_t place = (size_t)(y->values[i] + 0.5) * width + (size_t)(x->values[i] + 0.5);
        assert_true(isnan(cells->values[place]));
        is_hatched[place] = true;
    }
    bool is_seen = false;
    for (size_t i = 0; i < cells->count; i++) {
        bool ends_run = (i + 1) % width == 0 || !isnan(cells->values[i + 1]);
        is_seen |= is_hatched[i];
        assert_true(is_seen || !ends_run || !isnan(cells->values[i]));
        is_seen &= !ends_run;
    }
    test_free(is_hatched);
}

TEST(what_is_not_known_is_marked)
{
    draw_as(ALPHACALC_INACCURATE, "sweep", "spectrum=1,0.5 b=2 budget=1e-6 vary=eta=0.5,1.25",
            inspect_brackets);
    draw_as(ALPHACALC_INACCURATE, "sweep", "spectrum=1,0.5 budget=1e-6 vary=eta=0.2,0.3;b=2,3",
            inspect_hatching);
    /* A range above eta is refused. */
    draw_as(ALPHACALC_BAD_INPUT, "sweep",
            "schedule=iid d=5 b=32 vary=range=0:0.8:90;eta=0.1:0.9:23", inspect_hatching);
}

static void inspect_title(const alphacalc_record *figure)
{
    assert_string_equal(
        get(figure, "title")->text,
        "iid, spectrum (1, 0.5), b = 2, η = 0.1, R = 0.025, β = 0.5, Nesterov, MSE");
    assert_int_equal(get(get(get(figure, "below")->record, "y")->record, "ticks")->count, 2);
}

TEST(a_title_names_what_the_answer_rests_on)
{
    draw("forecast",
         "schedule=iid spectrum=1,0.5 b=2 eta=0.1 momentum=0.5 nesterov=true loss=mse "
         "iterations=9 size=3.3x2.5",
         inspect_title);
}

TEST(any_axis_has_several_ticks_that_say_where_they_are)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (int i = 0; i < 4000; i++) {
        bool is_log = i % 2;
        double low = log_uniform(generator, 1e-30, 1e30);
        double decades = log_uniform(generator, 1e-6, 200);
        interval span = {!is_log && i % 3 == 0 ? -low : low, low * pow(10, decades)};
        document doc;
        document_start(&doc, FOR_JSON, false);
        axis_room room = {log_uniform(generator, 0.4, 20), i % 5 < 2};
        (is_log ? add_log_ticks : add_linear_ticks)(&doc.root, span, false, room);
        const alphacalc_field *ticks = get(&doc.root, "ticks");
        /* An upright linear axis gives up ticks before their labels, of 10 points, touch. */
        bool yields = room.is_upright && !is_log;
        assert_in_range(ticks->count, yields && room.inches < 1.2 ? 2 : 3, 10);
        assert_true(!yields || (double)ticks->count * 10 / 72 < room.inches);
        double last = -INFINITY;
        for (size_t k = 0; k < ticks->count; k++) {
            double at = get(item(ticks, k), "at")->number;
            double slack = 1e-14 * fabs(at);
            assert_true(at > last && at >= span.low - slack && at <= span.high + slack);
            assert_near(strtod(get(item(ticks, k), "label")->text, NULL), at, slack);
            last = at;
        }
        document_close(&doc);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pivot_makes_a_family_of_curves),
        cmocka_unit_test(unstable_stretches_are_marked),
        cmocka_unit_test(a_sampled_index_has_a_band),
        cmocka_unit_test(a_phase_diagram_has_the_line_of_alpha_2),
        cmocka_unit_test(what_is_not_known_is_marked),
        cmocka_unit_test(a_title_names_what_the_answer_rests_on),
        cmocka_unit_test(any_axis_has_several_ticks_that_say_where_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
