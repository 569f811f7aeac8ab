#include "api/files.h"

#include "core/numeric.h"
#include "io/read/files.h"

#include <string.h>

typedef struct {
    option_id file;
    option_id fills[3]; /* 0 past the last */
    alphacalc_status (*read)(alphacalc_problem *problem, const char *path,
                             const read_options *options, read_report *report);
} file_kind;

static const file_kind kinds[] = {
    {OPTION_STEPS_FILE, {OPTION_STEPS, OPTION_DURATIONS, OPTION_MOMENTA}, read_steps},
    {OPTION_TRANSITIONS_FILE, {OPTION_TRANSITIONS}, read_transitions},
    {OPTION_SPECTRUM_FILE, {OPTION_SPECTRUM}, read_spectrum},
    {OPTION_DATA_FILE, {OPTION_DATA, OPTION_RESPONSE}, read_data},
};

static const option_id conflicts[][2] = {
    {OPTION_STEPS, OPTION_STEPS_FILE},         {OPTION_DURATIONS, OPTION_STEPS_FILE},
    {OPTION_RANGE, OPTION_STEPS_FILE},         {OPTION_LEVELS, OPTION_STEPS_FILE},
    {OPTION_SPECTRUM, OPTION_SPECTRUM_FILE},   {OPTION_MOMENTA, OPTION_MOMENTUM_COLUMN},
    {OPTION_MOMENTUM, OPTION_MOMENTUM_COLUMN},
};

static bool is_typed(const alphacalc_problem *problem, option_id id)
{
    return problem_has(problem, id) && !problem->options[id].was_read;
}

alphacalc_status files_check(alphacalc_problem *problem, bool is_complete)
{
    for (size_t i = 0; i < LENGTH(conflicts); i++) {
        if (is_typed(problem, conflicts[i][0]) && problem_has(problem, conflicts[i][1])) {
            return problem_say(problem, ALPHACALC_BAD_INPUT, "--%s conflicts with --%s",
                               option_flag(conflicts[i][0]), option_flag(conflicts[i][1]));
        }
    }
    for (option_id id = 0; is_complete && id < OPTION_COUNT; id++) {
        option_id file = option_specs[id].guides;
        if (file && problem_has(problem, id) && !problem_has(problem, file)) {
            return problem_say(problem, ALPHACALC_BAD_INPUT, "--%s needs --%s", option_flag(id),
                               option_flag(file));
        }
    }
    return ALPHACALC_OK;
}

alphacalc_status files_read(alphacalc_problem *problem, option_id file)
{
    const file_kind *kind = kinds;
    while (kind->file != file) {
        kind++;
    }
    const option_value *options = problem->options;
    read_options how = {.separator = option_text(&options[OPTION_SEPARATOR]),
                        .header = option_text(&options[OPTION_HEADER]),
                        .steps_column = option_text(&options[OPTION_STEPS_COLUMN]),
                        .count_column = option_text(&options[OPTION_COUNT_COLUMN]),
                        .momentum_column = option_text(&options[OPTION_MOMENTUM_COLUMN]),
                        .columns = option_text(&options[OPTION_COLUMNS]),
                        .target = option_text(&options[OPTION_TARGET]),
                        .normalize = options[OPTION_NORMALIZE].number != 0,
                        .exact = options[OPTION_DIGITS].given};
    bool typed[LENGTH(kind->fills)] = {false};
    for (size_t i = 0; i < LENGTH(kind->fills) && kind->fills[i]; i++) {
        typed[i] = i > 0 && is_typed(problem, kind->fills[i]);
        if (!typed[i]) {
            problem_unset(problem, kind->fills[i]);
        }
    }
    const char *path = option_text(&options[file]);
    read_report report = {0};
    alphacalc_status status = kind->read(problem, path, &how, &report);
    for (size_t i = 0; i < LENGTH(kind->fills) && kind->fills[i]; i++) {
        problem->options[kind->fills[i]].was_read = !typed[i];
    }
    if (status == ALPHACALC_OK && file == OPTION_STEPS_FILE &&
        problem_has(problem, OPTION_DURATIONS) &&
        options[OPTION_SCHEDULE].number == SCHEDULE_MARKOV) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--schedule markov takes a stepsize for each state, but %.200s is a log "
                           "with gaps between its steps",
                           path);
    }
    return problem_say(problem, status, "%s", report.text);
}

alphacalc_status alphacalc_read(alphacalc_problem *problem, const char *name, const char *path)
{
    for (const file_kind *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
        if (strcmp(name, option_flag(kind->file)) == 0) {
            alphacalc_status status = problem_set(problem, kind->file, path);
            status = status == ALPHACALC_OK ? files_check(problem, false) : status;
            status = status == ALPHACALC_OK ? files_read(problem, kind->file) : status;
            if (status != ALPHACALC_OK) {
                problem_unset(problem, kind->file);
            }
            return status;
        }
    }
    return problem_say(problem, ALPHACALC_BAD_INPUT, "--%.60s is not read from a file", name);
}
