#include "commands/replay.h"

#include "commands/inputs.h"

#include <csv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A word of these needs no quotes, in a shell or, without the comma, in CSV. */
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:=+-"

typedef struct {
    document *doc;
    const char *fixed;    /* the options that the rows share */
    const char *lines[3]; /* of CSV: the names and the values of the rest */
    size_t columns;
    bool has_file;
} command_line;

/* Closes the stream, and moves its text to the document. */
static const char *collected(document *doc, FILE *out, char **text)
{
    bool is_whole = out && fclose(out) == 0;
    const char *kept = is_whole ? document_keep(doc, *text) : "";
    doc->out_of_memory |= !is_whole;
    free(*text);
    return kept;
}

static const char *quoted(document *doc, const char *word)
{
    if (*word && !word[strspn(word, PLAIN ",")]) {
        return word;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (; out && *word; word++) {
        fputs(*word == '\'' ? "'\\''" : (char[]){*word, '\0'}, out);
    }
    return document_print(doc, "'%s'", collected(doc, out, &text));
}

static const char *as_cell(document *doc, const char *value)
{
    if (!value[strspn(value, PLAIN)]) {
        return value;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        csv_fwrite(out, value, strlen(value));
    }
    return collected(doc, out, &text);
}

/* As the caller gave it, or "". */
static const char *given_value(document *doc, const request *job, option_id id)
{
    const option_spec *spec = &option_specs[id];
    const option_value *value = &job->problem->options[id];
    if (!job->given[id]) {
        return "";
    }
    if (spec->form != FORM_NUMBER && spec->form != FORM_LIST) {
        return document_keep(doc, problem_input(job->problem, id)->text);
    }
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; out && i < (spec->form == FORM_LIST ? value->array->rows : 1); i++) {
        char digits[DECIMAL_SIZE];
        fprintf(out, "%s%s", i ? "," : "", option_decimal(value, i, digits));
    }
    return collected(doc, out, &text);
}

static void add_fixed(command_line *line, option_id id, const char *value)
{
    document *doc = line->doc;
    if (option_is_switch(id) && option_word(id, value) > 0) {
        line->fixed = document_print(doc, "%s --%s", line->fixed, option_flag(id));
    } else if (!option_is_switch(id) && *value) {
        line->fixed =
            document_print(doc, "%s --%s %s", line->fixed, option_flag(id), quoted(doc, value));
    }
}

static void add_column(command_line *line, const char *name, const char *const values[2])
{
    for (size_t i = 0; i < LENGTH(line->lines); i++) {
        line->lines[i] =
            document_print(line->doc, "%s%s%s", line->lines[i], line->columns ? "," : "",
                           as_cell(line->doc, i ? values[i - 1] : name));
    }
    line->columns++;
}

static bool uses(const command_line *line, const question *row, option_id id)
{
    return option_specs[id].group == GROUP_FILES ? line->has_file
                                                 : input_is_used(row->job, row->problem, id);
}

static void add_option(command_line *line, const question *const rows[2], option_id id)
{
    const char *values[2];
    bool is_used[2];
    for (size_t i = 0; i < 2; i++) {
        const assignment *change = question_change(rows[i], id);
        values[i] = change && !change->is_label ? row_value(rows[i], id, line->doc)
                                                : given_value(line->doc, rows[i]->job, id);
        is_used[i] = *values[i] && uses(line, rows[i], id);
    }
    /* A row without the option has its default, unless its schedule has no use for it. */
    size_t first = !is_used[0];
    bool is_shared = strcmp(values[0], values[1]) == 0 ||
                     !schedule_takes(rows[!first]->problem->setting.kind, id);
    if (is_used[first] && is_shared) {
        add_fixed(line, id, values[first]);
    } else if (is_used[first]) {
        add_column(line, option_specs[id].column ? option_specs[id].column : option_specs[id].name,
                   values);
    }
    line->has_file |= is_used[first] && option_specs[id].form == FORM_FILE;
}

const char *replay_command(document *doc, const direction *along, option_id asks,
                           const question *const rows[2])
{
    const request *job = rows[0]->job;
    const char *values[] = {direction_value(along, rows[0], doc),
                            direction_value(along, rows[1], doc)};
    command_line line = {.doc = doc, .fixed = "", .lines = {"", "", ""}};
    add_column(&line, along->name, values);
    for (option_id id = 0; id < OPTION_INPUT_COUNT; id++) {
        if (job->given[id] && !option_specs[id].shown.help) {
            return NULL;
        }
        if (id != along->option) {
            add_option(&line, rows, id);
        } else {
            line.has_file |= option_specs[id].form == FORM_FILE;
        }
    }
    const char *name = quoted(doc, along->name);
    const option_spec *spec = along->option < OPTION_COUNT ? &option_specs[along->option] : NULL;
    if (line.columns == 1 && spec && spec->form < FORM_LIST && !spec->guides && *values[0] &&
        *values[1]) {
        const char *axis_text = document_print(doc, "%s=%s,%s", along->name, values[0], values[1]);
        return document_print(doc, "alphacalc check%s --vary %s --%s %s", line.fixed,
                              quoted(doc, axis_text), option_flag(asks), name);
    }
    return document_print(doc, "printf '%%s\\n' %s %s %s | alphacalc check%s --cases - --%s %s",
                          quoted(doc, line.lines[0]), quoted(doc, line.lines[1]),
                          quoted(doc, line.lines[2]), line.fixed, option_flag(asks), name);
}
