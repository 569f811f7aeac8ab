/* The first zero of sampled readings, from their signs. */
#include "questions/scan.h"

#include "solve/root.h"
#include "solve/signs.h"

/* A point of the scan whose sign is in doubt is read again, to this share of the noise. */
#define POINT_GAIN 4

typedef struct {
    scan *path;
    double gain;       /* by which the noise of a reading in doubt is lowered */
    double direction;  /* -1 if log lambda falls through its zero */
    rate *source;      /* at the last x, or NULL */
    double x, reached; /* that x, and the gain that it has had */
    bool is_spent;     /* it could not have more */
} option_reader;

static void close_source(option_reader *self)
{
    if (self->source) {
        self->source->destroy(self->source);
        self->source = NULL;
    }
}

static alphacalc_status move_to(option_reader *self, double x)
{
    scan *path = self->path;
    const setting *run = NULL;
    close_source(self);
    self->x = x;
    self->reached = 1;
    alphacalc_status status = scan_move(path, x, &run);
    return status == ALPHACALC_OK ? model_open_rate(run, &self->source) : status;
}

static alphacalc_status read_option(void *context, double x, probe *result)
{
    option_reader *self = context;
    scan *path = self->path;
    enclosure known = nothing_known();
    if (!self->source || x != self->x) {
        path->status = move_to(self, x);
    }
    for (bool is_first = true; path->status == ALPHACALC_OK && known.low <= 0 && known.high >= 0;
         is_first = false) {
        double factor = smaller(self->gain / self->reached, 2);
        if (!is_first) {
            self->is_spent = factor > 1.01 && !self->source->refine(self->source, factor);
            if (self->is_spent || factor <= 1.01) {
                break;
            }
            self->reached *= factor;
        }
        known = nothing_known();
        path->status = rate_enclose(self->source, path->s, &known);
    }
    interval limits = self->direction > 0 ? (interval){known.low, known.high}
                                          : (interval){-known.high, -known.low};
    *result = (probe){x, limits, self->direction * known.likely, known.noise, NAN};
    return path->status;
}

static bool refine(void *context, double factor)
{
    option_reader *self = context;
    self->gain *= factor;
    return !self->is_spent;
}

static alphacalc_status fall_short(scan *path, interval known)
{
    call_context *caller = &path->trial->caller;
    caller->known = known;
    if (path->status != ALPHACALC_OK) {
        return path->status;
    }
    return say_bracket(caller, "--", option_specs[path->option].name);
}

static alphacalc_status close_in(option_reader *reader, probe before, probe after,
                                 alphacalc_estimate *zero)
{
    scan *path = reader->path;
    call_context *caller = &path->trial->caller;
    double direction = reader->direction = probe_sign(&after);
    reader->gain = 1;
    reader->is_spent = false;
    sign_search search = {
        read_option,
        refine,
        reader,
        caller,
        path->tol,
        smaller(after.x - before.x, after.x / 4),
        INFINITY,
        .low = {before.x, {-INFINITY, -DBL_MIN}, direction * before.value, before.noise, NAN},
        .high = {after.x, {DBL_MIN, INFINITY}, direction * after.value, after.noise, NAN},
        .known = {before.x, after.x},
        .is_patient = problem_has(path->trial, OPTION_BUDGET)};
    alphacalc_status status = ALPHACALC_OK;
    while (status == ALPHACALC_OK && !sign_search_is_done(&search)) {
        status = sign_search_step(&search);
    }
    bool is_accepted = path->status == ALPHACALC_OK && problem_has(path->trial, OPTION_SAMPLES) &&
                       context_seconds_left(caller) > 0;
    if (status != ALPHACALC_OK && !is_accepted) {
        interval known = sign_search_bracket(&search);
        return fall_short(path, (interval){larger(known.low, path->floor), known.high});
    }
    *zero = sign_search_zero(&search);
    return ALPHACALC_OK;
}

/* A first point in doubt is taken as negative: no zero lies before it. */
static alphacalc_status walk(option_reader *reader, alphacalc_estimate *zero)
{
    scan *path = reader->path;
    probe last = {larger(path->points[0], path->floor), {-INFINITY, -DBL_MIN}, NAN, INFINITY, NAN};
    for (size_t i = 0; i < path->count; i++) {
        probe next = {0};
        if (path->floor > 0 && path->points[i] <= (1 + path->tol) * path->floor) {
            continue;
        }
        if (context_seconds_left(&path->trial->caller) <= 0 ||
            read_option(reader, path->points[i], &next) != ALPHACALC_OK) {
            return fall_short(path, (interval){last.x, INFINITY});
        }
        if (i > 0 && probe_sign(&next) == -probe_sign(&last)) {
            return close_in(reader, last, next, zero);
        }
        last = probe_sign(&next) ? next : last;
    }
    return ALPHACALC_NONE;
}

alphacalc_status scan_first_noisy_zero(scan *path, alphacalc_estimate *zero)
{
    option_reader reader = {path, POINT_GAIN, .direction = 1};
    alphacalc_status status = walk(&reader, zero);
    close_source(&reader);
    return status;
}
