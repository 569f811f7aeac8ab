#include "commands/neighbours.h"

#include "commands/inputs.h"

#include <search.h>
#include <string.h>

/* Along `schedule`, a row leaves these empty if its own has no use for them. It then belongs with
 * any value. */
static const option_id optional[] = {OPTION_RANGE, OPTION_LEVELS, OPTION_P, OPTION_STRIDE};
enum { OPTIONAL = LENGTH(optional), MASKS = 1 << OPTIONAL };

typedef struct {
    question row;
    const char *value;
    size_t rank;
    unsigned open; /* a bit for each of `optional` that may be anything */
    bool is_paired;
} seen_row;

/* Rows with one value of NAME, the latest first. */
typedef struct stretch {
    seen_row *row;
    const struct stretch *earlier;
} stretch;

typedef struct {
    const char *key;
    const stretch *last, *before; /* of its last value, and of the value before that */
    bool is_followed;             /* so a row that comes now begins another stretch */
} group;

static alphacalc_status refuse_name(const request *job, option_id asks, const char *name)
{
    return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                       "--%s takes a NAME that is varied, by --vary or as a column of --cases; "
                       "'%.60s' is not",
                       option_flag(asks), name);
}

/* A column's name may have capitals, and so may NAME. */
static option_id varied_option(const request *job, const char *name)
{
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const option_spec *spec = &option_specs[id];
        if (job->varied[id] && (strcasecmp(name, spec->column ? spec->column : spec->name) == 0 ||
                                (!spec->column && strcasecmp(name, option_flag(id)) == 0))) {
            return id;
        }
    }
    return OPTION_COUNT;
}

static bool has_two_values(const axis *values)
{
    if (option_specs[values->option].form != FORM_WORD) {
        return axis_varies(values);
    }
    bool differs = false;
    for (size_t i = 1; i < values->count; i++) {
        differs |= option_word(values->option, values->items[i]) !=
                   option_word(values->option, values->items[0]);
    }
    return differs;
}

alphacalc_status neighbours_open(neighbours *self, const request *job, option_id asks)
{
    const char *name = option_text(&job->problem->options[asks]);
    direction *along = &self->along;
    document_start(&self->memory, 0, false);
    *along = (direction){name, varied_option(job, name), 0};
    if (along->option == OPTION_COUNT) {
        while (along->label < job->label_count &&
               strcasecmp(name, job->label_keys[along->label]) != 0) {
            along->label++;
        }
        return along->label < job->label_count ? ALPHACALC_OK : refuse_name(job, asks, name);
    }
    const option_spec *spec = &option_specs[along->option];
    const axis *values = option_grid_axis(&job->grid, along->option);
    along->name = spec->column ? spec->column : option_flag(along->option);
    self->has_two_values = values && has_two_values(values);
    if (values && !self->has_two_values) {
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "--%s %s needs two different values, and --vary gives it one",
                           option_flag(asks), along->name);
    }
    return ALPHACALC_OK;
}

static void leave_as_it_is(void *node)
{
    (void)node;
}

void neighbours_close(neighbours *self)
{
    tdestroy(self->latest, leave_as_it_is);
    document_close(&self->memory);
}

const char *row_value(const question *row, option_id id, document *doc)
{
    const assignment *change = question_change(row, id);
    char digits[DECIMAL_SIZE];
    return !change        ? ""
           : change->text ? change->text
                          : document_keep(doc, decimal_format(change->number, digits));
}

const char *direction_value(const direction *along, const question *row, document *doc)
{
    if (along->option != OPTION_COUNT) {
        return row_value(row, along->option, doc);
    }
    return row->labels && row->labels[along->label] ? row->labels[along->label] : "";
}

/* One spelling for 0.30 and .3, or for IID and iid. */
static const char *plain_value(const question *row, option_id id, document *doc)
{
    const option_spec *spec = &option_specs[id];
    const char *text = row_value(row, id, doc);
    char digits[DECIMAL_SIZE];
    double number = NAN;
    if (spec->form == FORM_WORD && option_word(id, text) >= 0) {
        return spec->words[option_word(id, text)];
    }
    return spec->form == FORM_NUMBER && decimal_parse(text, &number)
               ? document_keep(doc, decimal_format(number, digits))
               : text;
}

bool rows_differ(const question *first, const question *second, option_id id, document *doc)
{
    return first->job->varied[id] &&
           strcmp(plain_value(first, id, doc), plain_value(second, id, doc)) != 0;
}

static const char *extended(document *doc, const char *key, const char *value)
{
    return document_print(doc, "%s%zu:%s", key, strlen(value), value);
}

/* What the rows of a group have in common, but for `optional` along `schedule`. */
static const char *common_key(const direction *along, const question *row)
{
    const request *job = row->job;
    const char *key = "";
    for (size_t i = 0; along->option == OPTION_COUNT && row->labels && i < job->label_count; i++) {
        key = extended(row->doc, key, i != along->label && row->labels[i] ? row->labels[i] : "");
    }
    for (option_id id = 0; along->option != OPTION_COUNT && id < OPTION_COUNT; id++) {
        const assignment *change = question_change(row, id);
        bool is_left_out = id == along->option || (change && change->is_label);
        for (size_t i = 0; i < OPTIONAL; i++) {
            is_left_out |= along->option == OPTION_SCHEDULE && id == optional[i];
        }
        if (job->varied[id]) {
            key = extended(row->doc, key, is_left_out ? "" : plain_value(row, id, row->doc));
        }
    }
    return key;
}

static int by_key(const void *first, const void *second)
{
    return strcmp(((const group *)first)->key, ((const group *)second)->key);
}

/* A row is filed under each choice of `optional` that a later row may not care about ("?"), and
 * says which it does not care about itself ("*"). */
static const char *full_key(const question *row, const char *key, unsigned any, unsigned open)
{
    for (size_t i = 0; i < OPTIONAL; i++) {
        key = any >> i & 1    ? document_print(row->doc, "%s?", key)
              : open >> i & 1 ? document_print(row->doc, "%s*", key)
                              : extended(row->doc, key, plain_value(row, optional[i], row->doc));
    }
    return key;
}

static group *find(const neighbours *self, const char *key)
{
    group *const *found = (group *const *)tfind(&(group){.key = key}, &self->latest, by_key);
    return found ? *found : NULL;
}

static bool has_value(const stretch *rows, const seen_row *now)
{
    return rows && strcmp(rows->row->value, now->value) == 0;
}

/* The rows of a group that `now` follows, or NULL. */
static const stretch *follow(group *rows, const seen_row *now)
{
    if (!rows || has_value(rows->last, now)) {
        return rows ? rows->before : NULL;
    }
    rows->is_followed = true;
    return rows->last;
}

static void file_under(neighbours *self, const char *key, seen_row *now)
{
    document *memory = &self->memory;
    group *rows = find(self, key);
    if (!rows && (rows = document_alloc(memory, sizeof *rows))) {
        *rows = (group){.key = document_keep(memory, key)};
        memory->out_of_memory |= !tsearch(rows, &self->latest, by_key);
    }
    stretch *link = document_alloc(memory, sizeof *link);
    if (rows && link) {
        bool is_same = has_value(rows->last, now);
        *link = (stretch){now, is_same && !rows->is_followed ? rows->last : NULL};
        *rows = (group){rows->key, link, is_same ? rows->before : rows->last, false};
    }
}

/* The last rows that fit. Those that fit only for an empty cell must have a schedule that the file
 * began to list earlier: else they ended another group. */
static const stretch *link_by_schedule(neighbours *self, const question *row, const char *key,
                                       seen_row *now)
{
    int kind = option_word(OPTION_SCHEDULE, now->value);
    size_t *rank = &self->ranks[kind < 0 ? SCHEDULE_KINDS : kind];
    now->rank = *rank = *rank ? *rank : ++self->ranked;
    for (size_t i = 0; kind >= 0 && i < OPTIONAL; i++) {
        bool is_open = !*row_value(row, optional[i], row->doc) &&
                       !schedule_takes((schedule_kind)kind, optional[i]);
        now->open |= (unsigned)is_open << i;
    }
    const stretch *before = NULL;
    for (unsigned mask = 0; mask < MASKS; mask++) {
        const stretch *found = follow(find(self, full_key(row, key, now->open, mask)), now);
        bool fits = found && (!(mask | now->open) || found->row->rank < now->rank);
        before =
            fits && (!before || found->row->row.index > before->row->row.index) ? found : before;
    }
    for (unsigned mask = 0; mask < MASKS; mask++) {
        file_under(self, full_key(row, key, mask, now->open), now);
    }
    return before;
}

/* NULL if memory runs out. */
static seen_row *keep_row(neighbours *self, const question *row)
{
    document *memory = &self->memory;
    const direction *along = &self->along;
    size_t label_count = along->option == OPTION_COUNT ? row->job->label_count : 0;
    seen_row *kept = document_alloc(memory, sizeof *kept);
    assignment *changes = document_alloc(memory, row->change_count * sizeof *changes);
    const char **labels = (const char **)document_alloc(memory, label_count * sizeof *labels);
    if (memory->out_of_memory) {
        return NULL;
    }
    for (size_t i = 0; i < row->change_count; i++) {
        changes[i] = row->changes[i];
        changes[i].text = document_keep(memory, changes[i].text);
    }
    for (size_t i = 0; i < label_count; i++) {
        labels[i] = i == along->label ? document_keep(memory, row->labels[i]) : NULL;
    }
    const char *value = along->option == OPTION_COUNT ? direction_value(along, row, row->doc)
                                                      : plain_value(row, along->option, row->doc);
    *kept = (seen_row){.row = {.job = row->job,
                               .changes = changes,
                               .change_count = row->change_count,
                               .index = row->index,
                               .line = row->line,
                               .labels = labels},
                       .value = document_keep(memory, value)};
    return kept;
}

/* A copy in the row's memory, with `earlier` after it; or NULL. */
static question *chained(const question *row, question before, question *earlier)
{
    question *copy = document_alloc(row->doc, sizeof *copy);
    if (copy) {
        *copy = before;
        copy->earlier = earlier;
    }
    return copy;
}

static void note_differences(neighbours *self, const seen_row *now, document *doc)
{
    self->first = self->first ? self->first : &now->row;
    self->first_value = self->first_value ? self->first_value : now->value;
    self->has_two_values |= strcmp(self->first_value, now->value) != 0;
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        self->differs[id] |=
            id != self->along.option && rows_differ(self->first, &now->row, id, doc);
    }
}

static question *before_in_file(neighbours *self, const question *row)
{
    seen_row *now = row->doc->out_of_memory ? NULL : keep_row(self, row);
    const stretch *before = NULL;
    if (now) {
        note_differences(self, now, row->doc);
        const char *key = common_key(&self->along, row);
        if (self->along.option == OPTION_SCHEDULE) {
            before = link_by_schedule(self, row, key, now);
        } else {
            before = follow(find(self, key), now);
            file_under(self, key, now);
        }
        self->alone += !before;
        now->is_paired = before != NULL;
    }
    row->doc->out_of_memory |= self->memory.out_of_memory;
    question *list = NULL;
    for (; before; before = before->earlier) {
        self->alone -= !before->row->is_paired;
        before->row->is_paired = true;
        list = chained(row, before->row->row, list);
    }
    return list;
}

question *neighbours_before(neighbours *self, const question *row)
{
    const option_grid *grid = &row->job->grid;
    const axis *values = option_grid_axis(grid, self->along.option);
    if (!values) {
        return before_in_file(self, row);
    }
    assignment *changes = document_alloc(row->doc, MOST_AXES * sizeof *changes);
    if (!changes || option_grid_place(grid, values, row->index) == 0) {
        return NULL;
    }
    size_t index = row->index - option_grid_stride(grid, values);
    size_t count = option_grid_point(grid, index, changes);
    return chained(
        row, (question){.job = row->job, .changes = changes, .change_count = count, .index = index},
        NULL);
}
