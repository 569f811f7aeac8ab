#include "solve/signs.h"

#include "core/numeric.h"
#include "model/rate.h"

/* A probe is placed at this share of the tolerance from the likeliest zero. */
#define OFFSET 0.85

/* And at least so many times the noise away from it, as a distance. */
#define CLEARANCE 1.8

/* The effort rises after so many probes in doubt, and the bracket is bisected after so many that
 * have not halved it. */
enum { MOST_DOUBTS = 3, MOST_STALLS = 2 };

/* Without an upper end, x grows by a ratio between these, or by the middle one if no slope says. */
#define LEAST_LEAP 1.1
#define BLIND_LEAP 2.5
#define MOST_LEAP 6

/* And by this at least after a probe in doubt. */
#define DOUBTING_LEAP 1.4

/* A slope or a noise below these shares of those at the upper end belongs to a flat branch, which
 * can lie just below 0 however far the zero is. */
#define FLAT 0.15
#define QUIET 0.02

/* The function is straight if the chord from below has this share of its slope. */
#define STRAIGHT 0.45

/* It is taken as straight within so many errors of 0, and over this share of x at most. A wider
 * line ends no search, but may narrow the bracket of one that falls short. */
#define NEAR 3
#define WIDEST_LINE 0.1
#define WIDEST_GUESS 0.25

/* A slope is trusted to be at least this share of its estimate. */
#define SLOPE_SHARE 0.9

/* A reading's own slope can be this many times too small, since it leaves out how the law of the
 * directions moves with x. Two readings show by how much, if their slopes are within LIKE_SLOPES
 * and their x within LIKE_PLACES. */
#define MOST_STEEPNESS 2.5
#define LIKE_SLOPES 2.5
#define LIKE_PLACES 1.2

/* Ends that come out much closer than they were placed are more often a fluke. Their error is
 * raised to the tolerance, by this factor at most. */
#define MOST_LUCK 4

/* Without a budget, the probes in doubt may take this many times the first effort in all, which is
 * about half a minute; and more for a smaller tolerance than the usual one. */
#define PATIENCE 1000
#define USUAL_TOL 0.01
#define MOST_LENIENCE 4.0

static double goal_at(const sign_search *self, double x)
{
    return self->tol * larger(self->scale, x);
}

static double slope_at(const sign_search *self, const probe *at)
{
    return at->slope * larger(self->steepness, 1);
}

/* A search that stops at the first sure sign overstates the value, and so half of the noise is
 * given back. */
static double least_rise(const probe *from, const probe *to)
{
    return to->value - from->value - hypot(from->noise, to->noise) / 2;
}

static void calibrate_slopes(sign_search *self)
{
    const probe *low = &self->low;
    const probe *high = &self->high;
    if (probe_sign(low) && probe_sign(high) && high->x < LIKE_PLACES * low->x && low->slope > 0 &&
        high->slope < LIKE_SLOPES * low->slope && low->slope < LIKE_SLOPES * high->slope) {
        double foreseen = (low->slope + high->slope) / 2 * (high->x - low->x);
        self->steepness = clamp(least_rise(low, high) / foreseen, 1, MOST_STEEPNESS);
    }
}

/* Newton's step from whichever probe it is most reliable for; NaN if there is none. */
static double newton_zero(const sign_search *self)
{
    const probe *probes[] = {&self->high, &self->low, &self->doubt};
    double least_slope = self->high.slope > 0 ? FLAT * self->high.slope : 0;
    double zero = NAN;
    double best = INFINITY;
    for (size_t i = 0; i < LENGTH(probes); i++) {
        const probe *at = probes[i];
        double x = at->x - at->value / slope_at(self, at);
        double doubt = fabs(x - at->x) / 4 + at->noise / slope_at(self, at);
        if (at->slope > least_slope && doubt < best && x > self->low.x - doubt &&
            x < self->high.x + doubt) {
            zero = clamp(x, self->low.x, self->high.x);
            best = doubt;
        }
    }
    return zero;
}

static double middle(double low, double high)
{
    return low > 0 && high > 2 * low ? sqrt(low * high) : (low + high) / 2;
}

alphacalc_estimate sign_search_zero(const sign_search *self)
{
    double low = self->known.low;
    double high = self->known.high;
    double centre = (low + high) / 2;
    double slack = clamp(goal_at(self, low) - (high - low) / 2, 0, (high - low) / 2);
    double zero = newton_zero(self);
    zero = isnan(zero) ? centre : clamp(zero, centre - slack, centre + slack);
    double error = larger(high - zero, zero - low);
    error = clamp(goal_at(self, low), error, MOST_LUCK * error);
    return (alphacalc_estimate){zero, error + ROUNDOFF * zero};
}

/* How far an end would move if its reading were off by twice its error. */
static double margin_of(const sign_search *self, const probe *end, double known)
{
    if (known != end->x) {
        return (self->known.high - self->known.low) / 4;
    }
    double margin = (2 * end->noise - fabs(end->value)) / slope_at(self, end);
    return end->slope > 0 && margin > 0 ? smaller(margin, WIDEST_GUESS * end->x) : 0;
}

/* A search that falls short has looked at many signs near the zero, and may have been misled. */
interval sign_search_bracket(const sign_search *self)
{
    interval known = self->known;
    known = (interval){larger(known.low - margin_of(self, &self->low, known.low), 0),
                       known.high + margin_of(self, &self->high, known.high)};
    interval guessed = self->guessed;
    bool agree = guessed.low < self->high.x && guessed.high > self->low.x;
    bool is_narrower = guessed.high - guessed.low < known.high - known.low;
    return agree && is_narrower
               ? (interval){larger(guessed.low, known.low), smaller(guessed.high, known.high)}
               : known;
}

bool sign_search_is_done(const sign_search *self)
{
    interval known = self->known;
    return probe_sign(&self->low) &&
           (known.high - known.low <= 2 * goal_at(self, known.low) || known.low >= self->limit);
}

/* The least slope between the zero and a probe near it, or 0 if the function is not seen to be
 * straight. It is convex, so a chord from below is no steeper. */
static double least_slope(const sign_search *self, const probe *at)
{
    const probe *ends[] = {&self->low, &self->anchor};
    double chord = 0;
    for (size_t i = 0; i < LENGTH(ends); i++) {
        double fall = least_rise(ends[i], at);
        if (probe_sign(ends[i]) && ends[i]->x < at->x && isfinite(fall) && fall > at->noise) {
            chord = larger(chord, fall / (at->x - ends[i]->x));
        }
    }
    bool is_rising = probe_sign(&self->high) && at->slope > 0 &&
                     !(at->slope < FLAT * self->high.slope) && at->noise > QUIET * self->high.noise;
    return is_rising && chord > STRAIGHT * at->slope
               ? smaller(chord, SLOPE_SHARE * slope_at(self, at))
               : 0;
}

static void narrow(sign_search *self, const probe *at)
{
    interval ends = {self->low.x, self->high.x};
    interval known = {larger(self->known.low, ends.low), smaller(self->known.high, ends.high)};
    /* A longer reading at the same x takes the place of the one that drew the line. */
    known = at->x == self->line_x && isfinite(at->limits.high - at->limits.low) ? ends : known;
    self->known = known.low < known.high ? known : ends;
    double slope = least_slope(self, at);
    if (slope > 0 && fabs(at->value) < NEAR * at->noise) {
        known = (interval){
            larger(at->x - larger(larger(at->limits.high, at->value + at->noise), 0) / slope,
                   ends.low),
            smaller(at->x - smaller(smaller(at->limits.low, at->value - at->noise), 0) / slope,
                    ends.high)};
        double width = known.high - known.low;
        double size = larger(at->x, self->scale);
        if (width < smaller(self->known.high - self->known.low, WIDEST_LINE * size)) {
            self->known = known;
            self->line_x = at->x;
        } else if (width < WIDEST_GUESS * size) {
            self->guessed = (interval){known.low - width / 2, known.high + width / 2};
        }
    }
}

/* Whether a negative reading lies where the rising branch just to its left must have passed 0, or
 * has fallen below that branch where it probably has. */
static bool misses_a_branch(const probe *low, const probe *at)
{
    double rise = low->slope * (at->x - low->x);
    return probe_sign(at) < 0 && at->x < (1 + WIDEST_LINE) * low->x && low->value + rise > 0 &&
           (low->value - low->noise + rise / 2 > 0 ||
            at->value + at->noise < low->value - low->noise);
}

/* A negative reading below the tangent at the upper end had missed that branch. */
static void revoke_lower_end(sign_search *self)
{
    const probe *high = &self->high;
    while (self->is_convex && high->slope > 0 && self->low.x > self->first_low.x &&
           self->low.limits.high <
               high->limits.low - tangent_slack(self->low.slope - FLAT * high->slope) *
                                      high->slope * (high->x - self->low.x)) {
        self->low = self->anchor;
        self->anchor = self->first_low;
        self->known = (interval){self->low.x, high->x};
        self->guessed = (interval){0, 0};
        self->last_width = 0;
    }
}

alphacalc_status sign_search_probe(sign_search *self, double x)
{
    probe at = {0};
    alphacalc_status status = self->read(self->source, x, &at);
    if (status != ALPHACALC_OK) {
        return status;
    }
    const probe *low = &self->low;
    const probe *high = &self->high;
    if (misses_a_branch(low, &at)) {
        at = (probe){x, {low->limits.low, INFINITY}, NAN, INFINITY, NAN};
    }
    int sign = probe_sign(&at);
    double rise = high->value - at.value;
    if (isnan(at.slope) && probe_sign(high) && (sign >= 0 || x == self->doubt.x)) {
        at.slope = rise > high->noise + at.noise ? rise / (high->x - x) : high->slope;
    }
    /* Newton's steps come down a convex function from above, and leave the lower end alone. */
    bool has_descended = sign >= 0 && at.slope > FLAT * high->slope && at.value < high->value / 2 &&
                         (sign > 0 || self->doubts == 0);
    if (sign) {
        self->anchor = sign < 0 ? self->low : self->anchor;
        *(sign < 0 ? &self->low : &self->high) = at;
        self->first_low = probe_sign(&self->first_low) ? self->first_low : self->low;
        revoke_lower_end(self);
        calibrate_slopes(self);
    } else {
        self->doubt = at;
        self->doubted.low = self->doubts ? smaller(self->doubted.low, x) : x;
        self->doubted.high = self->doubts ? larger(self->doubted.high, x) : x;
        self->doubts++;
        self->spent += exp(self->refinement);
        double blur = larger((at.limits.high - at.limits.low) / 2, at.noise) / slope_at(self, &at);
        bool is_near =
            blur > 0 && blur < larger(x, self->scale) / 4 && !(at.slope < FLAT * high->slope);
        self->blur = is_near ? blur : self->blur;
    }
    if (sign && (self->doubted.high <= self->low.x || self->doubted.low >= self->high.x)) {
        self->doubts = 0;
    }
    narrow(self, &at);
    double width = self->high.x - self->low.x;
    bool has_halved = !(width > self->last_width / 2) || self->last_width == 0;
    self->stalls = has_halved || has_descended ? 0 : self->stalls + 1;
    self->last_width = has_halved ? width : self->last_width;
    return ALPHACALC_OK;
}

static double next_leap(const sign_search *self)
{
    double base = larger(larger(self->low.x, self->scale), self->doubts ? self->doubted.high : 0);
    double zero = newton_zero(self);
    double x = isnan(zero)
                   ? BLIND_LEAP * base
                   : clamp(LEAST_LEAP * zero, (self->doubts ? DOUBTING_LEAP : LEAST_LEAP) * base,
                           MOST_LEAP * base);
    return base < self->limit ? smaller(x, self->limit) : NAN;
}

/* NaN if no probe at this effort would help. */
static double next_within(const sign_search *self)
{
    double low = self->low.x;
    double high = self->high.x;
    double zero = newton_zero(self);
    bool is_blind = isnan(zero) || self->stalls >= MOST_STALLS;
    if (is_blind && !self->doubts) {
        return middle(low, high);
    }
    /* Doubts far from the likeliest zero have another cause than being near it. */
    double reach = 4 * larger(goal_at(self, zero), self->blur);
    bool has_doubts =
        self->doubts &&
        (is_blind || (self->doubted.high > zero - reach && self->doubted.low < zero + reach));
    double first = has_doubts ? larger(self->doubted.low, low) : zero;
    double last = has_doubts ? smaller(self->doubted.high, high) : zero;
    zero = isnan(zero) ? (first + last) / 2 : zero;
    double goal = goal_at(self, zero);
    double offset = larger(OFFSET * goal, CLEARANCE * self->blur);
    /* An end that is near already leaves more room for the other. */
    double room = 2 * OFFSET * goal;
    double above = larger(larger(zero + offset, last + offset / 2), low + room);
    double below = smaller(smaller(zero - offset, first - offset / 2), high - room);
    if (is_blind) {
        above = larger(above, middle(last, high));
        below = smaller(below, middle(low, first));
    }
    double margin = offset > goal ? offset / 2 : 0;
    bool can_lower = above + margin < high;
    bool can_raise = below - margin > low;
    if (can_lower && (!can_raise || high - above > (below - low) / 2)) {
        return above;
    }
    return can_raise ? below : self->doubts ? NAN : middle(low, high);
}

/* Whether more effort on the latest probe in doubt would place the zero. */
static bool can_dwell(const sign_search *self)
{
    return self->doubt.x > self->low.x && self->doubt.x < self->high.x &&
           isfinite(self->doubt.limits.high - self->doubt.limits.low) &&
           least_slope(self, &self->doubt) > 0;
}

static bool refine(sign_search *self, double factor)
{
    double patience = PATIENCE * larger(square(USUAL_TOL / self->tol), 1);
    /* The nearer the goal, the likelier it is that more effort gets there. */
    double excess = (self->known.high - self->known.low) / (2 * goal_at(self, self->known.low));
    patience *= clamp(square(2 / excess), 1 / MOST_LENIENCE, MOST_LENIENCE);
    self->doubts = self->stalls = 0;
    self->blur /= factor;
    self->refinement += 2 * log(factor);
    return (self->is_patient || self->spent + exp(self->refinement) < patience) &&
           self->refine(self->source, factor);
}

static alphacalc_status dwell(sign_search *self)
{
    double x = self->doubt.x;
    double goal = goal_at(self, x);
    /* A reading's lower limit can lag far behind its noise. The line then places only the lower
     * end, and a sign further up is cheaper than more effort here. */
    double above = self->known.low + 2 * OFFSET * goal;
    if (self->line_x == x && self->known.high == self->high.x && above > x + goal &&
        above < self->high.x) {
        return sign_search_probe(self, above);
    }
    double factor = clamp(self->blur / goal / 2, M_SQRT2, 2);
    double zero = newton_zero(self);
    x = fabs(zero - x) > larger(goal, self->blur / 2) && zero > self->low.x && zero < self->high.x
            ? zero
            : x;
    return refine(self, factor) ? sign_search_probe(self, x) : ALPHACALC_INACCURATE;
}

alphacalc_status sign_search_step(sign_search *self)
{
    if (context_seconds_left(self->caller) <= 0) {
        return ALPHACALC_INACCURATE;
    }
    if (isfinite(self->high.x) && can_dwell(self)) {
        return dwell(self);
    }
    double x = isinf(self->high.x) ? next_leap(self) : next_within(self);
    /* Beyond a doubt that leans to positive, a leap would only meet more noise. */
    int most = isfinite(self->high.x)  ? MOST_DOUBTS
               : self->doubt.value > 0 ? MOST_DOUBTS - 1
                                       : 2 * MOST_DOUBTS;
    if (!isnan(x) && self->doubts < most) {
        return sign_search_probe(self, x);
    }
    return refine(self, 2) ? ALPHACALC_OK : ALPHACALC_INACCURATE;
}
