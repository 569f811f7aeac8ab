/* The unit of the benchmarks: one two-state solve by another build of the library. */
#ifndef ALPHACALC_TESTS_BENCH_PEER_H
#define ALPHACALC_TESTS_BENCH_PEER_H

#include <stdbool.h>

bool open_peer(const char *path);

/* Its processor seconds, on one thread. */
double time_peer(void);

#endif
