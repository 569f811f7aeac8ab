#include "core/threads.h"

#include <ctype.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 }; /* the limit of --threads */

/* Each thread that calls the library has a team of its own. */
static _Thread_local struct {
    int wanted, granted;
} largest_team = {1, 1};

/* A child has none of its parent's workers, and libgomp would wait for them for ever. */
static void dismiss_team(void)
{
    omp_pause_resource_all(omp_pause_soft);
    largest_team.wanted = largest_team.granted = 1;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(dismiss_team, NULL, NULL);
}

/* OMP_STACKSIZE is a number with a unit of B, K, M or G; K if it has none. */
static void take_stack_size(pthread_attr_t *attributes)
{
    static const char units[] = "BKMG";
    const char *text = getenv("OMP_STACKSIZE");
    if (text) {
        char *end = NULL;
        size_t size = strtoul(text, &end, 10);
        end += strspn(end, " ");
        const char *unit = strchr(units, *end ? toupper((unsigned char)*end) : 'K');
        pthread_attr_setstacksize(attributes, unit ? size << (10 * (unit - units)) : 0);
    }
}

static void *pass_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* How many of `count` threads can be alive at once. */
static int try_threads(int count)
{
    pthread_t threads[MOST_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    take_stack_size(&attributes);
    pthread_mutex_lock(&gate);
    int started = 0;
    while (started < count &&
           pthread_create(&threads[started], &attributes, pass_gate, &gate) == 0) {
        started++;
    }
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_attr_destroy(&attributes);
    return started;
}

int threads_granted(int wanted)
{
    if (omp_in_parallel()) {
        return 1;
    }
    wanted = wanted < MOST_THREADS ? wanted : MOST_THREADS;
    if (wanted > largest_team.wanted && largest_team.granted == largest_team.wanted) {
        int more = wanted - largest_team.granted;
        int started = try_threads(more);
        /* At a limit, which can be one of memory, half of the room is left for the work itself. */
        largest_team.granted += started == more ? more : started / 2;
        largest_team.wanted = wanted;
    }
    return wanted < largest_team.granted ? wanted : largest_team.granted;
}
