/* What OpenMP's runtime needs before a parallel region, to survive fork() and a lack of threads. */
#ifndef ALPHACALC_CORE_THREADS_H
#define ALPHACALC_CORE_THREADS_H

/* For every `num_threads` clause: `wanted`, or fewer if the system can't start that many. The
 * runtime would end the process with exit code 1, and no result depends on the number. */
int threads_granted(int wanted);

#endif
