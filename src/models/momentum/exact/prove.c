/* The sign of lambda(s) - 1 at an even s. */
#include "models/momentum/exact/moments.h"
#include "models/momentum/model.h"

/* What would take longer than this is declined. The characteristic polynomial, which alone can show
 * a tie, comes first where it takes less than the second. */
#define MOST_SECONDS 1.0
#define QUICK_SECONDS 0.002

enum { FIRST_BITS = 256 };

/* Reading the inputs comes before the estimate of the time, so it has limits of its own. */
enum { MOST_LEVELS = 20000, MOST_STATES = 200 };

/* Does nothing if the sign is known, or if it would take too long. False if memory runs out. */
static bool attempt(int *sign, gram_schedule *map, long bits, double most_seconds)
{
    if (*sign != SIGN_UNKNOWN || gram_schedule_seconds(map, bits) > most_seconds) {
        return true;
    }
    ball_matrix matrix;
    bool made = gram_schedule_fill(&matrix, map, bits) && ball_radius_sign(sign, &matrix, bits);
    ball_clear(&matrix);
    return made;
}

static alphacalc_status decide(int *sign, gram_schedule *map)
{
    *sign = SIGN_UNKNOWN;
    bool made = attempt(sign, map, 0, QUICK_SECONDS);
    for (long bits = FIRST_BITS; made && bits <= MOST_BITS; bits *= 4) {
        made = attempt(sign, map, bits, MOST_SECONDS);
    }
    if (!made || !attempt(sign, map, 0, MOST_SECONDS)) {
        return context_no_memory(map->run->caller);
    }
    return *sign == SIGN_UNKNOWN ? ALPHACALC_NONE : ALPHACALC_OK;
}

alphacalc_status momentum_prove(const setting *run, int s, int *sign)
{
    if (run->sgd.nesterov && !run->options[OPTION_ETA].given && !run->options[OPTION_STEPS].given) {
        return context_say(run->caller, ALPHACALC_NONE,
                           "under --nesterov the default stepsize is irrational; give --eta");
    }
    alphacalc_status status = ALPHACALC_NONE;
    if (run->levels <= MOST_LEVELS && run->plan.moves.states <= MOST_STATES &&
        (run->plan.law != LAW_CYCLE || run->plan.total_weight <= LONGEST_CYCLE)) {
        real_scope scope = real_scope_open();
        gram_schedule map;
        status = gram_schedule_read(&map, run, s);
        if (status == ALPHACALC_OK) {
            status = map.exact.rounded ? ALPHACALC_NONE : decide(sign, &map);
        }
        gram_schedule_free(&map);
        real_scope_close(scope);
    }
    return status == ALPHACALC_NONE
               ? context_say(run->caller, status,
                             "the numbers in a proof at s = %d would be too large", s)
               : status;
}
