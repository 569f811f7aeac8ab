/* The zero of a rising function whose sign is surer than its value. Sure signs enclose it. Where
 * the function is straight, one long reading near the zero then places it. */
#ifndef ALPHACALC_SOLVE_SIGNS_H
#define ALPHACALC_SOLVE_SIGNS_H

#include "core/context.h"

typedef struct {
    double x;
    interval limits;     /* of the function */
    double value, noise; /* a guess and its error; either can be NaN or infinite */
    double slope;        /* roughly; or NaN */
} probe;

/* 0 if it is in doubt. */
static inline int probe_sign(const probe *at)
{
    return (at->limits.low > 0) - (at->limits.high < 0);
}

typedef struct {
    /* A second reading at the same x goes on from the first. A failure ends the search. */
    alphacalc_status (*read)(void *source, double x, probe *result);
    /* Makes the noise of later readings `factor` times smaller. False if no more effort is allowed.
     */
    bool (*refine)(void *source, double factor);
    void *source;
    call_context *caller;
    double tol, scale; /* the zero is wanted to tol max(scale, x) */
    double limit;      /* the search ends if the function is negative here */

    /* The sure signs nearest to the zero. Until there are any, low.x is where the domain begins,
     * high.x is infinite, and the limits are 0. */
    probe low, high;
    interval known;  /* where the zero lies; at first, between those */
    bool is_patient; /* a budget ends the search; otherwise it gives up by itself */
    bool is_convex;  /* and readings have slopes of their own */

    /* The rest starts as zeros. */
    probe anchor;      /* the negative one before `low` */
    probe first_low;   /* and the first of all */
    probe doubt;       /* the latest in doubt */
    interval doubted;  /* where those at this effort lie */
    int doubts;        /* their number */
    double blur;       /* about how far from the zero a sign is sure, at this effort */
    double line_x;     /* of the reading from which `known` was extrapolated */
    interval guessed;  /* by the latest line that was too wide for that */
    double steepness;  /* the true slope, over that of a reading */
    double last_width; /* of the bracket, when it last halved */
    double refinement; /* the log of the factor by which the effort has risen */
    double spent;      /* on probes in doubt, in units of the first effort */
    int stalls;        /* the probes since then */
} sign_search;

/* Reads the function at x, and takes note. */
alphacalc_status sign_search_probe(sign_search *self, double x);

/* Makes one more probe or raises the effort. INACCURATE, with no message, if neither can be done;
 * the source's own failures have one. */
alphacalc_status sign_search_step(sign_search *self);

/* The likeliest zero, with an error that covers `known`. */
alphacalc_estimate sign_search_zero(const sign_search *self);

/* What to report of a search that is not done: `known`, with a margin. */
interval sign_search_bracket(const sign_search *self);

bool sign_search_is_done(const sign_search *self);

#endif
