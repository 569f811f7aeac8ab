/* Seeded problems with a known answer, to test the sampled solver against. */
#ifndef ALPHACALC_TESTS_KNOWN_H
#define ALPHACALC_TESTS_KNOWN_H

#include "alphacalc/alphacalc.h"

#include <stdbool.h>
#include <stdio.h>

enum { KNOWN_MOST_STEPS = 8 };

typedef enum {
    KNOWN_CONSTANT,
    KNOWN_CYCLE,
    KNOWN_LONG_CYCLE,
    KNOWN_IID,
    KNOWN_UNIFORM, /* between steps[0] and steps[1] */
    KNOWN_RING,
    KNOWN_MATRIX
} known_law;

typedef struct {
    known_law law;
    size_t count;
    double steps[KNOWN_MOST_STEPS];
    double weights[KNOWN_MOST_STEPS]; /* of KNOWN_IID; the durations of KNOWN_LONG_CYCLE */
    double p;
    double transitions[KNOWN_MOST_STEPS * KNOWN_MOST_STEPS]; /* count by count */
} known_schedule;

/* PyTorch's SGD. */
typedef struct {
    double momenta[KNOWN_MOST_STEPS]; /* for each stepsize; all equal unless `varies` */
    bool varies, nesterov, mse;
    double decay;
} known_optimizer;

typedef struct {
    unsigned long seed;
    const char *family;
    size_t d, b;
    size_t rows;   /* 0 for a spectrum */
    double *cells; /* the table, or the d eigenvalues */
    known_schedule schedule;
    known_optimizer sgd;
    double alpha, rho;       /* NaN where there is none, or it is not known */
    alphacalc_status status; /* OK, UNSTABLE or LIGHT */
    bool hard; /* the tail rests on an axis with neither the top variance nor the longest row */
    bool isotropic; /* a flat spectrum that is posed by d and sigma, for the method mc */
    bool has_optimizer;
} known_problem;

/* The problem of a seed below 2^32. The caller frees it. */
known_problem known_draw(unsigned long seed);

/* Another series, with momentum, weight decay or the loss MSE. Each alpha is even. */
known_problem known_draw_momentum(unsigned long seed);
void known_free(known_problem *known);

/* The same problem for the library, on one thread, with the problem's seed for its sampling. */
alphacalc_problem *known_pose(const known_problem *known);

/* Writes its files to `folder`, and the command that solves it to `out`. False if that fails. */
bool known_show(const known_problem *known, const char *folder, FILE *out);

const char *known_law_name(known_law law);

/* ---- Judging the solver ---- */

typedef enum {
    KNOWN_WITHIN,  /* its error, or the right status */
    KNOWN_OUTSIDE, /* its error, but within twice that */
    KNOWN_WRONG,
    KNOWN_UNANSWERED,
    KNOWN_VERDICTS
} known_verdict;

typedef struct {
    double low, high;
} known_bracket;

typedef struct {
    alphacalc_status status;
    alphacalc_estimate alpha, rho;
    known_bracket alpha_bracket, rho_bracket; /* after INACCURATE; one that misses is WRONG */
    bool loose; /* the bracket leaves open on which side of 2 alpha is, which lambda(2) decides */
    double alpha_miss, rho_miss; /* answer less truth, in errors; NaN without either */
    double seconds;              /* of processor time */
    known_verdict verdict, rho_verdict;
} known_outcome;

/* Solves it within `budget` seconds. A right answer that comes late is no answer. */
known_outcome known_solve(const known_problem *known, double budget);

/* Fills in the misses and verdicts of an outcome. */
void known_judge(const known_problem *known, double budget, known_outcome *outcome);

#endif
