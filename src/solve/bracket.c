#include "solve/bracket.h"

#include "core/numeric.h"
#include "solve/root.h"
#include "solve/signs.h"

/* An order below 2 whose sign does not hang on the slowest axis. */
#define NEAR_TWO 1.6

/* If the root mean square grows by more than this in the log, in a step, rho is looked at first. */
#define VIOLENT 1

typedef struct {
    rate *source;
    enclosure rho, at_two;
    bool is_critical; /* lambda(2) is all but 1 */
    bool has_failed;  /* and left a message */
} order_reader;

static alphacalc_status read_order(void *source, double s, probe *result)
{
    order_reader *self = source;
    enclosure known = nothing_known();
    alphacalc_status status = self->source->enclose(self->source, s, &known);
    self->has_failed = status != ALPHACALC_OK;
    /* Then the branch that is exact at 2 is about to cross, and may be the slow one left out. */
    if (self->is_critical && s > 2 && known.high < 0) {
        known = nothing_known();
    }
    if (s == 0) {
        /* A search for the sign leaves out the directions that are known to shrink. */
        self->rho = known;
        self->rho.high = larger(known.high, -DBL_MIN);
    }
    self->at_two = s == 2 ? known : self->at_two;
    /* Far above the root, log lambda is straighter than log lambda / s. */
    double rise = known.slope - (known.likely > known.slope / 4 ? 0 : known.likely);
    *result =
        (probe){s, {known.low, known.high}, known.likely, known.noise, s > 0 ? rise / s : NAN};
    return status;
}

static bool refine(void *source, double factor)
{
    rate *inner = ((order_reader *)source)->source;
    return inner->refine(inner, factor);
}

static bool is_unstable(const sign_search *search)
{
    return search->high.x == 0;
}

/* A moment that shrinks shows that rho < 0. The exact one is tried first. */
static alphacalc_status find_stability(sign_search *search)
{
    alphacalc_status status = ALPHACALC_OK;
    static const double orders[] = {2, NEAR_TWO, 1, 0};
    for (size_t i = 0; i < LENGTH(orders) && status == ALPHACALC_OK && !probe_sign(&search->low);
         i++) {
        bool is_far = search->high.x == 2 && search->high.value > VIOLENT && orders[i] > 0;
        status = is_far ? status : sign_search_probe(search, orders[i]);
    }
    while (status == ALPHACALC_OK && !probe_sign(&search->low) && !is_unstable(search)) {
        status = sign_search_step(search);
        if (status == ALPHACALC_OK && !probe_sign(&search->low) && search->doubts == 0) {
            status = sign_search_probe(search, 0);
        }
    }
    return status;
}

/* The value of rho, whose sign is known. */
static alphacalc_status weigh_rho(order_reader *reader, bool is_negative)
{
    rate *source = reader->source;
    reader->rho = nothing_known();
    *(is_negative ? &reader->rho.high : &reader->rho.low) = is_negative ? -DBL_MIN : DBL_MIN;
    source->value_matters = true;
    alphacalc_status status = source->enclose(source, 0, &reader->rho);
    while (status == ALPHACALC_OK && isinf(enclosure_estimate(reader->rho).error)) {
        status =
            refine(reader, 2) ? source->enclose(source, 0, &reader->rho) : ALPHACALC_INACCURATE;
    }
    source->value_matters = false;
    return status;
}

/* log lambda is convex: it lies below its chord from NEAR_TWO to 2, and above it beyond. So if it
 * is all but 0 at the order at which it is exact, a rough value at the other gives alpha. */
static alphacalc_status close_in_on_two(order_reader *reader, sign_search *search)
{
    rate *source = reader->source;
    double low = 2 * reader->at_two.low;
    double high = 2 * reader->at_two.high;
    reader->is_critical = larger(high, -low) < -search->tol * reader->rho.low;
    if (!reader->is_critical) {
        return ALPHACALC_OK;
    }
    enclosure below = nothing_known();
    source->value_matters = true;
    alphacalc_status status = source->enclose(source, NEAR_TWO, &below);
    source->value_matters = false;
    double fall = -NEAR_TWO * below.high / (2 - NEAR_TWO) / 2; /* half of it, for safety */
    if (status == ALPHACALC_OK && larger(high, -low) < search->tol * fall) {
        search->known = (interval){2 - larger(high, 0) / fall, 2 + larger(-low, 0) / fall};
    }
    return status;
}

static interval bracket_of(const sign_search *search, enclosure at_two)
{
    if (isinf(search->known.low)) {
        return search->known;
    }
    interval known = sign_search_bracket(search);
    return (interval){larger(known.low, at_two.high < 0 ? 2 : 0),
                      smaller(known.high, at_two.low > 0 ? 2 : INFINITY)};
}

static alphacalc_status fall_short(const setting *run, const sign_search *search, enclosure rho)
{
    call_context *caller = run->caller;
    bool is_late = context_seconds_left(caller) <= 0;
    if (!is_late && !probe_sign(&search->low) && isfinite(rho.high - rho.low)) {
        return context_say(caller, ALPHACALC_BORDERLINE, "rho is within its error of 0");
    }
    return say_bracket(caller, "", "alpha");
}

alphacalc_status bracket_alpha(const setting *run, rate *source, alphacalc_estimate *alpha,
                               alphacalc_estimate *rho)
{
    order_reader reader = {source, nothing_known(), nothing_known(), false, false};
    sign_search search = {read_order,
                          refine,
                          &reader,
                          run->caller,
                          run->tol,
                          1,
                          ALPHA_LIMIT,
                          .low = {0},
                          .high = {.x = INFINITY},
                          .known = {0, INFINITY},
                          .is_patient = isfinite(run->budget),
                          .is_convex = true};
    bool is_light = isinf(source->guess(source));
    alphacalc_status status = find_stability(&search);
    if (status == ALPHACALC_OK) {
        status = weigh_rho(&reader, !is_unstable(&search));
    }
    bool has_rho = status == ALPHACALC_OK;
    if (has_rho && !is_light && !is_unstable(&search)) {
        status = close_in_on_two(&reader, &search);
    }
    while (status == ALPHACALC_OK && !is_light && !is_unstable(&search) &&
           !sign_search_is_done(&search)) {
        status = sign_search_step(&search);
    }
    search.known.low = is_light && probe_sign(&search.low) ? INFINITY : search.known.low;
    run->caller->known = bracket_of(&search, reader.at_two);
    run->caller->known_rho = (interval){reader.rho.low, reader.rho.high};
    bool is_accepted = has_rho && run->samples > 0 && isfinite(search.known.high) &&
                       context_seconds_left(run->caller) > 0;
    if (status == ALPHACALC_INACCURATE && !reader.has_failed) {
        status = is_accepted ? ALPHACALC_OK : fall_short(run, &search, reader.rho);
    }
    if (has_rho || status == ALPHACALC_BORDERLINE) {
        *rho = enclosure_estimate(reader.rho);
    }
    if (status != ALPHACALC_OK || is_unstable(&search)) {
        return status != ALPHACALC_OK ? status : ALPHACALC_UNSTABLE;
    }
    if (search.known.low >= ALPHA_LIMIT) {
        return is_light ? context_say(run->caller, ALPHACALC_LIGHT, "there is no power-law tail")
                        : context_say(run->caller, ALPHACALC_ABOVE_LIMIT, "alpha is above 1e9");
    }
    *alpha = sign_search_zero(&search);
    return ALPHACALC_OK;
}
