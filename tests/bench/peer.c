#include "bench/peer.h"

#include "core/context.h"
#include "core/numeric.h"

#include <dlfcn.h>

enum { PEER_SOLVES = 200 };

static struct {
    __typeof__(alphacalc_new) *new;
    __typeof__(alphacalc_set) *set;
    __typeof__(alphacalc_solve) *solve;
    alphacalc_problem *problem;
} peer;

bool open_peer(const char *path)
{
    static const char *const options[][2] = {
        {"schedule", "markov"}, {"p", "0.3"}, {"d", "20"}, {"b", "4"}};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (!library) {
        return false;
    }
    *(void **)&peer.new = dlsym(library, "alphacalc_new");
    *(void **)&peer.set = dlsym(library, "alphacalc_set");
    *(void **)&peer.solve = dlsym(library, "alphacalc_solve");
    peer.problem = peer.new();
    for (size_t i = 0; i < LENGTH(options); i++) {
        peer.set(peer.problem, options[i][0], options[i][1]);
    }
    return true;
}

double time_peer(void)
{
    alphacalc_estimate results[2];
    double start = processor_seconds();
    for (int i = 0; i < PEER_SOLVES; i++) {
        peer.set(peer.problem, "threads", "1");
        peer.solve(peer.problem, &results[0], &results[1]);
    }
    return (processor_seconds() - start) / PEER_SOLVES;
}
