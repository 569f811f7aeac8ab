#include "precise/ball.h"

#include <pthread.h>

static pthread_key_t key;

static void free_tables(void *unused)
{
    (void)unused;
    flint_cleanup();
}

static void make_key(void)
{
    pthread_key_create(&key, free_tables);
}

void ball_claim_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    pthread_setspecific(key, &key);
}

void ball_set_rational(arb_ptr ball, mpq_srcptr value, long precision)
{
    fmpq_t exact;
    fmpq_init(exact);
    fmpq_set_mpq(exact, value);
    arb_set_fmpq(ball, exact, precision);
    fmpq_clear(exact);
}

interval ball_ends(arb_srcptr ball)
{
    if (!arb_is_finite(ball)) {
        return (interval){-INFINITY, INFINITY};
    }
    arf_t low, high;
    arf_init(low);
    arf_init(high);
    arb_get_interval_arf(low, high, ball, 64);
    interval ends = {arf_get_d(low, ARF_RND_FLOOR), arf_get_d(high, ARF_RND_CEIL)};
    arf_clear(low);
    arf_clear(high);
    return ends;
}

void ball_add_at_most(arb_ptr sum, arb_srcptr most, long precision)
{
    arb_t part;
    arb_init(part);
    arb_union(part, part, most, precision);
    arb_add(sum, sum, part, precision);
    arb_clear(part);
}
