#include "api/cases.h"

#include <string.h>

bool case_source_open(case_source *source, session *call)
{
    request *job = &call->job;
    const option_value *options = job->problem->options;
    bool is_only_file = true;
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const option_spec *spec = &option_specs[id];
        is_only_file &= spec->form != FORM_FILE || !options[id].given;
        /* A command that refuses a spectrum or data must refuse its rows too, not pass over it. */
        if (spec->shown.help && !spec->per_run &&
            (spec->group != GROUP_QUESTION || job->kind->takes[id])) {
            source->ids[source->count] = id;
            source->names[source->count] = spec->column ? spec->column : spec->name;
            source->numeric[source->count++] =
                (spec->form != FORM_WORD && spec->form < FORM_TEXT) || id == OPTION_S;
        }
    }
    read_options how = {.separator = is_only_file ? option_text(&options[OPTION_SEPARATOR]) : NULL};
    read_report report;
    source->file = cases_open(option_text(&options[OPTION_CASES]), &how, source->names,
                              source->numeric, source->count, &report);
    if (report.text[0]) {
        session_note(call, source->file ? ALPHACALC_OK : report.status, report.text);
    }
    for (size_t i = 0; source->file && i < source->count; i++) {
        job->varied[source->ids[i]] = cases_has_column(source->file, i);
    }
    if (source->file && job->kind->summarizes) {
        /* No row is shown, so no label needs another name. */
        case_source_name_labels(source, call, &(record){0});
    }
    return source->file != NULL;
}

static bool is_taken(const char *key, const record *row, const char *const *keys, size_t count)
{
    bool taken = false;
    for (size_t i = 0; i < row->width + count; i++) {
        const char *other = i < row->width ? row->columns[i].key : keys[i - row->width];
        taken |= other && strcmp(key, other) == 0;
    }
    return taken;
}

void case_source_name_labels(const case_source *source, session *call, const record *row)
{
    document *doc = &call->memory;
    size_t count = cases_label_count(source->file);
    const char **keys = document_alloc(doc, count * sizeof *keys);
    bool has_status = false;
    bool has_errors = false;
    bool has_brackets = false;
    for (size_t i = 0; i < count; i++) {
        const char *name = cases_label_name(source->file, i);
        has_status |= strcmp(name, "status") == 0;
        has_brackets |= strstr(name, "_low") != NULL;
        has_errors |= strstr(name, "_error") && is_taken(name, row, NULL, 0);
    }
    call->job.repeats_plain_output = has_status && has_errors && !has_brackets;
    for (size_t i = 0; keys && i < count; i++) {
        const char *key = cases_label_name(source->file, i);
        /* The results in the command's own earlier output give way to the new ones. */
        bool is_replaced = has_status && has_errors && is_taken(key, row, NULL, 0);
        key = *key ? key : "label";
        for (int copy = 1; !is_replaced && *key && is_taken(key, row, keys, i); copy++) {
            key = document_print(doc, copy == 1 ? "%s_label" : "%s_label_%d",
                                 cases_label_name(source->file, i), copy == 1 ? 1 : (int)i + copy);
        }
        keys[i] = is_replaced ? NULL : key;
    }
    call->job.label_keys = keys;
    call->job.label_count = keys ? count : 0;
}

static assignment change_of_cell(document *doc, option_id id, const char *text)
{
    bool is_mark = id == OPTION_SEPARATOR && strlen(text) == 1;
    assignment change = {.id = id,
                         .text = document_keep(doc, text),
                         .number = NAN,
                         .is_label =
                             option_specs[id].may_label && !is_mark && option_word(id, text) < 0};
    /* In a cell spaces separate a list, and in --s commas do. */
    char *orders = id == OPTION_S ? document_alloc(doc, strlen(text) + 1) : NULL;
    for (size_t i = 0; orders && (i == 0 || text[i - 1]); i++) {
        orders[i] = (char)(text[i] == ' ' ? ',' : text[i]);
        change.text = orders;
    }
    return change;
}

bool case_source_next(const case_source *source, session *call, question *q, const char **fault)
{
    case_row row;
    read_report report;
    if (!cases_next(source->file, &row, &report)) {
        if (report.status != ALPHACALC_OK) {
            session_note(call, report.status, report.text);
        }
        return false;
    }
    if (q->index == MOST_ROWS) {
        session_note(call, ALPHACALC_BAD_INPUT, "--cases has more than the limit of 1e7 rows");
        return false;
    }
    document *doc = q->doc;
    size_t label_count = call->job.label_count;
    assignment *changes = document_alloc(doc, source->count * sizeof *changes);
    const char **labels = document_alloc(doc, label_count * sizeof *labels);
    for (size_t i = 0; changes && !row.fault && i < source->count; i++) {
        if (row.cells[i]) {
            changes[q->change_count++] = change_of_cell(doc, source->ids[i], row.cells[i]);
        }
    }
    for (size_t i = 0; labels && i < label_count; i++) {
        labels[i] = document_keep(doc, row.labels[i]);
    }
    q->changes = changes;
    q->labels = labels;
    q->line = row.line;
    *fault = row.fault ? document_keep(doc, row.fault) : NULL;
    return true;
}
