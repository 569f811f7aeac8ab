#include "questions/same_record.h"

#include <stdio.h>
#include <string.h>

/* For a number that has no error of its own, such as a stepsize or a count of steps. */
#define BARE_TOL 1e-7

/* A larger error could hide a difference. The norm bound is sampled, and a share's error grows with
 * alpha; equivalent.c compares the shares at one alpha instead. */
#define LARGEST_ERROR 1e-4

typedef struct {
    alphacalc_problem *other;
    const char *command, *exempt;
    const alphacalc_record *first;
    int fields, differences;
} comparison;

static void compare_records(comparison *state, const alphacalc_record *one,
                            const alphacalc_record *other);

static double error_of(const alphacalc_record *row, const alphacalc_field *field)
{
    char key[64];
    snprintf(key, sizeof key, "%s_error", field->key);
    const alphacalc_field *error =
        alphacalc_field_named(row, strcmp(field->key, "log_rate") ? key : "error");
    return error ? error->number : BARE_TOL * fabs(field->number);
}

static bool is_exempt(const comparison *state, const char *key)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", key);
    return strstr(key, "error") || strstr(" input notes ", word) || strstr(state->exempt, word);
}

static bool is_number(const alphacalc_field *field)
{
    return field->type == ALPHACALC_FIELD_REAL || field->type == ALPHACALC_FIELD_INTEGER;
}

static bool agree(comparison *state, const alphacalc_field *x, const alphacalc_field *y,
                  double error)
{
    state->fields++;
    if (is_number(x) && is_number(y)) {
        bool is_rough = x->key && (!strcmp(x->key, "alpha_lower") || !strcmp(x->key, "share"));
        return x->number == y->number ||
               (is_near(x->number, y->number, error) &&
                (is_rough || error <= LARGEST_ERROR * (1 + fabs(x->number))));
    }
    if (x->type != y->type || x->count != y->count) {
        return false;
    }
    if (x->record) {
        compare_records(state, x->record, y->record);
    }
    return x->text ? strcmp(x->text, y->text) == 0 : isnan(x->number) || x->number == y->number;
}

static void compare_records(comparison *state, const alphacalc_record *one,
                            const alphacalc_record *other)
{
    const alphacalc_field *x = NULL;
    for (size_t i = 0; (x = alphacalc_field_at(one, i)); i++) {
        const alphacalc_field *y =
            x->key ? alphacalc_field_named(other, x->key) : alphacalc_field_at(other, i);
        if (x->key && is_exempt(state, x->key)) {
            continue;
        }
        if (!y || !agree(state, x, y, x->key ? error_of(one, x) + error_of(other, y) : 0)) {
            state->differences++;
            print_error("'%s' has %s %.17g %s, and %.17g %s\n", state->command,
                        x->key ? x->key : "an item", x->number, x->text ? x->text : "",
                        y ? y->number : NAN, y && y->text ? y->text : "");
        }
    }
}

static int receive_second(void *context, alphacalc_part part, const alphacalc_record *record)
{
    comparison *state = context;
    if (part == ALPHACALC_PART_ANSWER) {
        compare_records(state, state->first, record);
    }
    return 0;
}

/* A record lasts only as long as its receiver runs, so the second is asked for from here. */
static int receive_first(void *context, alphacalc_part part, const alphacalc_record *record)
{
    comparison *state = context;
    if (part == ALPHACALC_PART_ANSWER) {
        state->first = record;
        alphacalc_ask(state->other, state->command, receive_second, state);
    }
    return 0;
}

int record_differences(alphacalc_problem *one, alphacalc_problem *other, const char *command,
                       const char *exempt)
{
    comparison state = {.other = other, .command = command, .exempt = exempt};
    alphacalc_ask(one, command, receive_first, &state);
    if (state.fields == 0) {
        fail_msg("'%s' gave no answer: %s", command, alphacalc_message(one));
    }
    return state.differences;
}
