/* The secant method, guarded by a bracket. Each point is placed a little to one side of the
 * estimate, so that the last two fall on either side of the root and confirm it. */
#include "precise/root.h"

#include "precise/decimal.h"

enum {
    FIRST_SPARE_BITS = 7, /* beyond the digits; raised if the root is near a change of rounding */
    MOST_SPARE_BITS = 400,
    START_BITS = 48, /* how good the start is taken to be */
    MOST_EVALUATIONS = 300
};

/* A point that is still far from the root needs only the bits that find the next ones: this many
 * for each bit of the start, or of the last move. The secant gains 1.6 times as many a step. */
#define BITS_PER_START_BIT 2.25
#define BITS_PER_MOVE_BIT 4.5

/* Before there is a bracket, log x moves by up to 2^this: past the whole range of a long double. */
#define LONGEST_STRIDE 16.0

typedef struct {
    const root_search *search;
    int digits;
    long aim;   /* points are placed 2^-aim from the estimate, relatively */
    long scale; /* log2 of x f'(x), or a little less */
    mpfr_t x, value;
    mpfr_t last_x, last_value;
    long bits, last_bits; /* of their errors */
    mpfr_t chord, middle; /* the slope of the last chord, and where; NaN until there is one */
    mpfr_t slope;         /* at x */
    mpfr_t low, high;     /* f is surely negative and surely positive; 0 and infinity at first */
    mpfr_t next, scratch;
    double strides[2]; /* log2 of |log(next / x)|, for the last two moves */
} search_state;

static bool is_bracketed(const search_state *state)
{
    return mpfr_regular_p(state->low) && mpfr_regular_p(state->high);
}

static bool sign_is_sure(const search_state *state)
{
    return binary_order(state->value) > 1 - state->bits;
}

/* log2 |log(x / y)| */
static double log_distance(search_state *state, mpfr_srcptr x, mpfr_srcptr y)
{
    mpfr_div(state->scratch, x, y, NEAR);
    mpfr_log(state->scratch, state->scratch, NEAR);
    long exponent = 0;
    return log2(fabs(mpfr_get_d_2exp(&exponent, state->scratch, NEAR))) + (double)exponent;
}

/* Evaluates f at `next`. A value whose sign is sure moves an end of the bracket. */
static alphacalc_status visit_next(search_state *state)
{
    mpfr_swap(state->last_x, state->x);
    mpfr_swap(state->last_value, state->value);
    mpfr_set(state->x, state->next, NEAR);
    state->last_bits = state->bits;

    double useful = fmax(BITS_PER_START_BIT * START_BITS, -BITS_PER_MOVE_BIT * state->strides[0]);
    state->bits = lround(fmin((double)state->aim, useful)) - state->scale + 5;
    if (state->bits > MOST_BITS) {
        return ALPHACALC_INACCURATE;
    }
    const root_search *search = state->search;
    mpfr_set_prec(state->value, growth_precision(state->bits));
    alphacalc_status status =
        search->evaluate(search->context, state->value, state->x, state->bits);
    if (status == ALPHACALC_OK && sign_is_sure(state)) {
        if (mpfr_sgn(state->value) < 0) {
            mpfr_max(state->low, state->low, state->x, NEAR);
        } else {
            mpfr_min(state->high, state->high, state->x, NEAR);
        }
    }
    return status;
}

/* Corrects the new chord's slope by the curvature since the last, unless that is large. */
static void extrapolate_slope(search_state *state, mpfr_srcptr chord)
{
    mpfr_ptr change = state->slope;
    mpfr_add(state->scratch, state->x, state->last_x, NEAR);
    mpfr_div_2ui(state->scratch, state->scratch, 1, NEAR);
    mpfr_swap(state->scratch, state->middle);
    mpfr_sub(state->scratch, state->middle, state->scratch, NEAR);
    mpfr_sub(change, chord, state->chord, NEAR);
    mpfr_div(change, change, state->scratch, NEAR);
    mpfr_sub(state->scratch, state->x, state->middle, NEAR);
    mpfr_mul(change, change, state->scratch, NEAR);
    if (!mpfr_number_p(change) || binary_order(change) > binary_order(chord) - 3) {
        mpfr_set_zero(change, 1);
    }
    mpfr_add(state->slope, chord, change, NEAR);
    mpfr_set(state->chord, chord, NEAR);
}

/* Takes the slope from the last two values if their errors allow, and asks for more bits if not. */
static void measure_slope(search_state *state)
{
    if (mpfr_nan_p(state->last_x)) {
        return;
    }
    mpfr_sub(state->next, state->value, state->last_value, NEAR);
    if (binary_order(state->next) <= 3 - least(state->bits, state->last_bits)) {
        state->scale = most(state->scale - 16, binary_order(state->value) - 2);
        return;
    }
    /* Far from the root, f can be much larger than its slope, and then sets the scale itself. */
    double distance = log_distance(state, state->x, state->last_x);
    state->scale =
        most(binary_order(state->next) - lround(distance), binary_order(state->value)) - 2;
    mpfr_sub(state->scratch, state->x, state->last_x, NEAR);
    mpfr_div(state->next, state->next, state->scratch, NEAR);
    extrapolate_slope(state, state->next);
}

/* next = x exp(2^stride), in the direction of the root */
static void stride_onwards(search_state *state, double stride)
{
    mpfr_set_d(state->next, stride, NEAR);
    mpfr_exp2(state->next, state->next, NEAR);
    mpfr_setsign(state->next, state->next, mpfr_sgn(state->value) > 0, NEAR);
    mpfr_exp(state->next, state->next, NEAR);
    mpfr_mul(state->next, state->next, state->x, NEAR);
}

/* The secant's root, moved towards the further end of the bracket. False if it makes too little
 * progress, by Brent's rule, or leaves the bracket. */
static bool try_secant(search_state *state)
{
    if (!mpfr_regular_p(state->slope) || mpfr_sgn(state->slope) < 0) {
        return false;
    }
    mpfr_div(state->next, state->value, state->slope, NEAR);
    mpfr_sub(state->next, state->x, state->next, NEAR);
    mpfr_mul(state->scratch, state->low, state->high, NEAR);
    mpfr_sqrt(state->scratch, state->scratch, NEAR);
    bool downwards = mpfr_zero_p(state->low) || mpfr_greater_p(state->next, state->scratch);
    mpfr_div_2si(state->scratch, state->next, state->aim, NEAR);
    (downwards ? mpfr_sub : mpfr_add)(state->next, state->next, state->scratch, NEAR);
    if (!mpfr_greater_p(state->next, state->low) || !mpfr_less_p(state->next, state->high)) {
        return false;
    }
    double stride = log_distance(state, state->next, state->x);
    return stride < fmax(state->strides[1] - 1, (double)(3 - state->aim));
}

static void choose_next(search_state *state)
{
    double probe = (double)-least(START_BITS, state->aim - 1);
    bool first = mpfr_nan_p(state->last_x);
    bool probing = false;
    if (first || !try_secant(state)) {
        probing = first || !sign_is_sure(state);
        if (probing) {
            stride_onwards(state, probe);
        } else if (is_bracketed(state)) {
            mpfr_mul(state->next, state->low, state->high, NEAR);
            mpfr_sqrt(state->next, state->next, NEAR);
        } else {
            double stride = fmax(log_distance(state, state->x, state->last_x), probe);
            stride_onwards(state, fmin(fmax(stride / 2, stride + 2), LONGEST_STRIDE));
        }
    }
    mpfr_max(state->next, state->next, state->search->floor, NEAR);
    mpfr_min(state->next, state->next, state->search->ceiling, NEAR);
    state->strides[1] = state->strides[0];
    state->strides[0] = probing ? INFINITY : log_distance(state, state->next, state->x);
}

static bool settle_tie(const search_state *state, char *text)
{
    mpq_t boundary;
    mpq_init(boundary);
    bool tie = decimal_boundary(boundary, state->digits, state->low, state->high) &&
               state->search->vanishes(state->search->context, boundary);
    if (tie) {
        decimal_write_tie(text, state->digits, state->low, state->high);
    }
    mpq_clear(boundary);
    return tie;
}

static alphacalc_status converge(search_state *state, char *text)
{
    const root_search *search = state->search;
    for (int i = 0; i < MOST_EVALUATIONS; i++) {
        alphacalc_status status = visit_next(state);
        if (status != ALPHACALC_OK || decimal_write(text, state->digits, state->low, state->high)) {
            return status;
        }
        if (mpfr_greaterequal_p(state->low, search->ceiling)) {
            return ALPHACALC_ABOVE_LIMIT;
        }
        if (mpfr_lessequal_p(state->high, search->floor)) {
            return ALPHACALC_NONE;
        }
        if (is_bracketed(state) &&
            log_distance(state, state->high, state->low) < (double)(2 - state->aim)) {
            if (settle_tie(state, text)) {
                return ALPHACALC_OK;
            }
            long spare = state->aim - bits_for_digits(state->digits);
            if (2 * spare > MOST_SPARE_BITS) {
                break;
            }
            state->aim += spare;
        }
        measure_slope(state);
        choose_next(state);
    }
    return ALPHACALC_INACCURATE;
}

alphacalc_status root_digits(const root_search *search, int digits, char *text)
{
    search_state state = {.search = search,
                          .digits = digits,
                          .aim = bits_for_digits(digits) + FIRST_SPARE_BITS,
                          .scale = search->scale,
                          .strides = {INFINITY, INFINITY}};
    mpfr_inits2(state.aim + MOST_SPARE_BITS + GUARD_BITS, state.x, state.value, state.last_x,
                state.last_value, state.chord, state.middle, state.slope, state.low, state.high,
                state.next, state.scratch, (mpfr_ptr)NULL);
    mpfr_set_zero(state.low, 1);
    mpfr_set_inf(state.high, 1);
    mpfr_set_d(state.next, search->start, NEAR);
    mpfr_max(state.next, state.next, search->floor, NEAR);
    mpfr_min(state.next, state.next, search->ceiling, NEAR);
    alphacalc_status status = converge(&state, text);
    mpfr_clears(state.x, state.value, state.last_x, state.last_value, state.chord, state.middle,
                state.slope, state.low, state.high, state.next, state.scratch, (mpfr_ptr)NULL);
    return status;
}
