/* alphacalc: the tail index of SGD on least squares.
 *
 * Describe a problem with named options, then ask questions of it:
 *
 *     alphacalc_problem *problem = alphacalc_new();
 *     alphacalc_set_number(problem, "d", 20);
 *     alphacalc_set_number(problem, "b", 4);
 *     alphacalc_estimate alpha, rho;
 *     if (alphacalc_solve(problem, &alpha, &rho) == ALPHACALC_OK) ...
 *     alphacalc_free(problem);
 *
 * These rules hold for every function:
 *  - Options have the names, defaults and limits of the command's options.
 *  - Pointers may not be NULL unless that is stated. Arguments are copied, never kept.
 *  - Any function that returns a status can return BAD_INPUT or NO_MEMORY, and any that computes
 *    can return INACCURATE. alphacalc_message() then gives the cause.
 *  - A result that does not exist is NaN, or the empty string.
 *  - One thread uses a problem at a time. Different problems, copies too, are independent.
 *  - Nothing is printed, and neither the locale nor GSL's error handler is touched.
 *
 * SPDX-License-Identifier: GPL-3.0-or-later */
#ifndef ALPHACALC_ALPHACALC_H
#define ALPHACALC_ALPHACALC_H

#include <stddef.h>

#if defined(__GNUC__)
#define ALPHACALC_API __attribute__((visibility("default")))
#else
#define ALPHACALC_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Zero and above are answers; below zero are failures. */
typedef enum {
    ALPHACALC_OK = 0,
    ALPHACALC_UNSTABLE = 1,    /* rho > 0: there is no stationary law */
    ALPHACALC_BORDERLINE = 2,  /* rho is within its error of 0 */
    ALPHACALC_ABOVE_LIMIT = 3, /* alpha > 1e9 */
    ALPHACALC_LIGHT = 4,       /* bounded data with no power-law tail */
    ALPHACALC_NONE = 5,        /* what was asked for does not exist; the message says why */
    ALPHACALC_REFUTED = 6,     /* the command "check" found a claim or a conjecture violated */
    ALPHACALC_BAD_INPUT = -1,
    ALPHACALC_INACCURATE = -2, /* the accuracy asked for was not reached */
    ALPHACALC_NO_MEMORY = -3
} alphacalc_status;

/* The truth lies within `error` of `value`; for Monte Carlo, with probability 0.99. */
typedef struct {
    double value;
    double error;
} alphacalc_estimate;

typedef struct alphacalc_problem alphacalc_problem;

/* Static strings: "1.0.0"; and "ok", "unstable", "bad_input" and so on. */
ALPHACALC_API const char *alphacalc_version(void);
ALPHACALC_API const char *alphacalc_status_name(alphacalc_status status);

/* ---- Describing a problem ---- */

/* An empty problem, or a copy (cheap: long lists are shared). NULL if memory runs out. The caller
 * releases either with alphacalc_free(), which accepts NULL. */
ALPHACALC_API alphacalc_problem *alphacalc_new(void);
ALPHACALC_API alphacalc_problem *alphacalc_copy(const alphacalc_problem *problem);
ALPHACALC_API void alphacalc_free(alphacalc_problem *problem);

/* Why the last call failed or returned NONE. Owned by the problem; valid until its next use. */
ALPHACALC_API const char *alphacalc_message(const alphacalc_problem *problem);

/* Sets an option from text, as typed on the command line, or unsets it if `text` is NULL. Lists
 * are separated by commas or spaces. On failure the option keeps its value. Conflicts between
 * options are reported when a question is asked. */
ALPHACALC_API alphacalc_status alphacalc_set(alphacalc_problem *problem, const char *name,
                                             const char *text);

/* Sets a numeric option. Where inputs are read exactly, a double stands for the shortest decimal
 * that rounds to it. */
ALPHACALC_API alphacalc_status alphacalc_set_number(alphacalc_problem *problem, const char *name,
                                                    double value);

/* Sets a list (`columns` = 1), or the matrix "transitions" or "data", stored row by row. */
ALPHACALC_API alphacalc_status alphacalc_set_array(alphacalc_problem *problem, const char *name,
                                                   const double *values, size_t rows,
                                                   size_t columns);

/* Reads the file of the option "steps-file", "transitions", "spectrum-file" or "data"; "-" is
 * standard input. Set the options that say how to read it, such as "columns", first. After OK, the
 * message says what was read, assumed or dropped, and may be empty. */
ALPHACALC_API alphacalc_status alphacalc_read(alphacalc_problem *problem, const char *name,
                                              const char *path);

/* An option that the schedule or method has no use for is bad input. This unsets all such
 * options, so that one description can serve several schedules. */
ALPHACALC_API void alphacalc_drop_unused(alphacalc_problem *problem);

/* One input of a problem. The library owns it and what it points to, and later releases may add
 * members at the end. Exactly one of `text`, `values` and `number` holds the value. */
typedef struct {
    const char *name;
    const char *text;     /* a word, or the seed in decimal; else NULL */
    const double *values; /* a list or matrix; else NULL */
    size_t rows, columns;
    double number;  /* else NaN */
    int is_default; /* nonzero if the caller did not set it */
} alphacalc_input;

/* Checks that the options fit together, and fills in the defaults. */
ALPHACALC_API alphacalc_status alphacalc_validate(alphacalc_problem *problem);

/* The input called `name`, or NULL if it has no value. Defaults appear once the problem has been
 * validated or asked a question. Valid until the problem's next use. */
ALPHACALC_API const alphacalc_input *alphacalc_get(alphacalc_problem *problem, const char *name);

/* Has long computations call `report`, on the calling thread, with the fraction of the current
 * stage that is done. NULL turns it off. Copies inherit it; `context` stays the caller's. */
ALPHACALC_API void alphacalc_on_progress(alphacalc_problem *problem,
                                         void (*report)(void *context, double fraction),
                                         void *context);

/* Makes a problem to compare with. `kind` is a schedule's name, for that schedule on the same
 * stepsizes, or "isotropic", for isotropic Gaussian data of the same total variance. The caller
 * frees *counterpart. Returns OK, or NONE with NULL if there is no such problem. */
ALPHACALC_API alphacalc_status alphacalc_counterpart(alphacalc_problem *problem, const char *kind,
                                                     alphacalc_problem **counterpart);

/* ---- The tail index ---- */

/* The tail index, and the mean log growth per step. Returns OK, UNSTABLE, BORDERLINE, ABOVE_LIMIT
 * or LIGHT. All five give rho; only OK gives alpha. */
ALPHACALC_API alphacalc_status alphacalc_solve(alphacalc_problem *problem,
                                               alphacalc_estimate *alpha, alphacalc_estimate *rho);

/* log lambda(s), for 0 <= s <= 1e9. `h` may be NULL; else it gets the paper's own quantity, which
 * can be infinite: h(s), h^(m)(s) for a cycle or h^(r)(s) for "markov". Returns OK. */
ALPHACALC_API alphacalc_status alphacalc_rate(alphacalc_problem *problem, double s,
                                              alphacalc_estimate *log_rate, alphacalc_estimate *h);

/* The paper's rho^(m) or rho^(r) is rho times this: the steps in a cycle, the states of "markov",
 * and 1 for other schedules. Returns OK. */
ALPHACALC_API alphacalc_status alphacalc_period(alphacalc_problem *problem, double *period);

/* Among extreme iterates, the share that follows each distinct stepsize, for the `alpha` that
 * alphacalc_solve() gave. Writes *count <= capacity entries to each array, by rising stepsize.
 * Returns OK, or NONE for more stepsizes than that, a walk, or data that is not isotropic. */
ALPHACALC_API alphacalc_status alphacalc_tail_shares(alphacalc_problem *problem, double alpha,
                                                     double *stepsizes, double *shares,
                                                     size_t capacity, size_t *count);

/* The log of the largest factor by which a typical iterate grows within one cycle; 0 if no stretch
 * grows. Returns OK, or NONE unless the schedule is a cycle and the data isotropic. */
ALPHACALC_API alphacalc_status alphacalc_cycle_growth(alphacalc_problem *problem,
                                                      alphacalc_estimate *log_growth);

/* ---- Inverse problems ---- */

/* The smallest value of the option `name` ("eta", "range", "p", "b" or "momentum") that gives the
 * tail index `alpha`; for "b", the smallest that gives at least `alpha`. Returns OK, or NONE with a
 * message that says which indices can be reached. */
ALPHACALC_API alphacalc_status alphacalc_tune(alphacalc_problem *problem, const char *name,
                                              double alpha, alphacalc_estimate *value);

/* The smallest eta at which the moment of order s >= 0 is infinite: s = 2 for the variance, 1 for
 * the mean, and 0 for the end of stationarity. Returns OK, or NONE if the moment is infinite for
 * the smallest eta that the range allows. */
ALPHACALC_API alphacalc_status alphacalc_regime_end(alphacalc_problem *problem, double s,
                                                    alphacalc_estimate *eta);

/* ---- Any number of digits, and proofs (isotropic data) ---- */

/* Each writes decimal strings of 1 to 100 significant digits, correctly rounded, to the caller's
 * buffers of `size` bytes; digits + 32 is enough. Statuses are those of the double versions. */
ALPHACALC_API alphacalc_status alphacalc_solve_digits(alphacalc_problem *problem, int digits,
                                                      char *alpha, char *rho, size_t size);
ALPHACALC_API alphacalc_status alphacalc_rate_digits(alphacalc_problem *problem, const char *s,
                                                     int digits, char *rate, char *log_rate,
                                                     char *h, size_t size);
ALPHACALC_API alphacalc_status alphacalc_regime_end_digits(alphacalc_problem *problem, double s,
                                                           int digits, char *eta, size_t size);

/* The sign of lambda(s) - 1 for an even s > 0, decided in exact rationals: -1 proves alpha > s.
 * Returns OK, or NONE for irrational stepsizes, a walk, or numbers that would be too large. */
ALPHACALC_API alphacalc_status alphacalc_prove(alphacalc_problem *problem, int s, int *sign);

/* ---- Bounds (isotropic data) ---- */

/* The lower bound on alpha from the spectral norm, by Monte Carlo. Returns OK, ABOVE_LIMIT, or
 * NONE if the norm does not contract, as whenever d > b, or if d > 10,000. */
ALPHACALC_API alphacalc_status alphacalc_norm_bound(alphacalc_problem *problem,
                                                    alphacalc_estimate *alpha_lower);

/* A bound on E|x|^s, and the exact E|x|^2, for the options "noise", "start" and "iterations".
 * Each returns OK, or NONE if the moment is infinite or above 1e308. */
ALPHACALC_API alphacalc_status alphacalc_moment_bound(alphacalc_problem *problem, double s,
                                                      alphacalc_estimate *bound);
ALPHACALC_API alphacalc_status alphacalc_second_moment(alphacalc_problem *problem,
                                                       alphacalc_estimate *moment);

/* The factor per step by which the Wasserstein distance W_s to the stationary law shrinks, and
 * the steps that shrink it by `factor` > 1. Returns OK, or NONE for s >= alpha. */
ALPHACALC_API alphacalc_status alphacalc_contraction(alphacalc_problem *problem, double s,
                                                     double factor, alphacalc_estimate *rate,
                                                     double *steps);

/* ---- The paper's claims ---- */

typedef enum {
    ALPHACALC_HOLDS = 0, /* a known equality holds too */
    ALPHACALC_VIOLATED = 1,
    ALPHACALC_UNDECIDED = 2,
    ALPHACALC_NOT_APPLICABLE = 3
} alphacalc_verdict;

/* The library owns these two, and later releases may add members at the end. */
typedef struct {
    const char *id;
    const char *paper; /* its number there */
    const char *statement;
    const char *hypothesis;
} alphacalc_claim;

typedef struct {
    const alphacalc_claim *claim;
    alphacalc_verdict verdict;  /* NOT_APPLICABLE outside the hypothesis */
    alphacalc_verdict observed; /* regardless of it; NOT_APPLICABLE if nothing can be compared */
    int is_tie;                 /* the two sides are known to be equal */
    int proved_at;              /* an even s that proves `observed` in exact rationals, or 0 */
    const char *heavier_name, *lighter_name; /* the sides, in the order claimed */
    alphacalc_estimate heavier, lighter;     /* their indices: 0 if unstable, infinite past 1e9 */
} alphacalc_finding;

/* Claim number `index`, counted from 0, or NULL past the last. Static. */
ALPHACALC_API const alphacalc_claim *alphacalc_claim_at(size_t index);

/* Judges the claim `id` on the problem's stepsizes. *finding is valid until the problem's next
 * use. Judging several claims on one problem shares the work. Returns OK. */
ALPHACALC_API alphacalc_status alphacalc_check(alphacalc_problem *problem, const char *id,
                                               const alphacalc_finding **finding);

/* ---- Any command's whole answer ---- */

/* Named values, or a list of values. It has the keys of the command's JSON. */
typedef struct alphacalc_record alphacalc_record;

typedef enum {
    ALPHACALC_FIELD_NULL = 0,
    ALPHACALC_FIELD_TRUTH = 1,   /* `number` is 0 or 1 */
    ALPHACALC_FIELD_INTEGER = 2, /* `number`; `text` too, if a double might round it */
    ALPHACALC_FIELD_REAL = 3,    /* `number`, which can be infinite */
    ALPHACALC_FIELD_TEXT = 4,    /* `text` */
    ALPHACALC_FIELD_ARRAY = 5,   /* `count` `values` */
    ALPHACALC_FIELD_LIST = 6,    /* `record`, with `count` fields that have no keys */
    ALPHACALC_FIELD_RECORD = 7   /* `record`, with `count` fields */
} alphacalc_type;

/* The record owns it, and later releases may add members at the end. A member that its type does
 * not name is NaN, NULL or 0. */
typedef struct {
    const char *key;
    alphacalc_type type;
    double number;
    const char *text;
    const double *values;
    const alphacalc_record *record;
    size_t count;
} alphacalc_field;

/* Field number `index`, counted from 0, or the one called `key`. NULL if there is none. */
ALPHACALC_API const alphacalc_field *alphacalc_field_at(const alphacalc_record *row, size_t index);
ALPHACALC_API const alphacalc_field *alphacalc_field_named(const alphacalc_record *row,
                                                           const char *key);

/* Later releases may add parts, which a receiver should pass over. */
typedef enum {
    ALPHACALC_PART_ANSWER = 0,  /* the answer, if it is one record */
    ALPHACALC_PART_ROW = 1,     /* each row of "vary" or "cases" in order, unless "format" is set */
    ALPHACALC_PART_TEXT = 2,    /* "text": the next piece of the answer, written in "format" */
    ALPHACALC_PART_FIGURE = 3,  /* what to draw: if "plot" is set, or else if "format" is not */
    ALPHACALC_PART_NOTE = 4,    /* "text": a remark, or the cause of a failure; and "status" */
    ALPHACALC_PART_PROGRESS = 5 /* "fraction" of the current stage, or null if that is unknown */
} alphacalc_part;

/* The record is valid until it returns. To stop the work, it returns nonzero. */
typedef int alphacalc_receiver(void *context, alphacalc_part part, const alphacalc_record *record);

/* Answers a command, such as "regimes", or "" for the bare one. The problem holds all its options;
 * the axes of "vary" are separated by semicolons. Each part goes to `receive`, on the calling
 * thread, and rows are not kept. Returns OK whatever the answer's own status, REFUTED, or the worst
 * failure. A failure comes as a note too, and rows or an answer can come in spite of it. */
ALPHACALC_API alphacalc_status alphacalc_ask(alphacalc_problem *problem, const char *command_name,
                                             alphacalc_receiver *receive, void *context);

/* These two are static, and later releases may add members at the end. */
typedef struct {
    const char *name;
    const char *summary;
    const char *examples; /* command lines, each ended by a newline */
} alphacalc_command;

typedef struct {
    const char *name;  /* as it is typed, without the dashes */
    const char *value; /* what the manual calls its value, or NULL for a switch */
    const char *help;
    const char *topic;        /* the heading that it is listed under */
    const char *const *words; /* its usual values, then NULL; or NULL */
    int is_read;              /* it is given to alphacalc_read(), not to alphacalc_set() */
    int repeats;              /* it can have several values, separated by semicolons */
} alphacalc_option;

/* The commands; and the options of one, or of any if the name is NULL, a topic at a time. Each is
 * counted from 0, and is NULL past the last. */
ALPHACALC_API const alphacalc_command *alphacalc_command_at(size_t index);
ALPHACALC_API const alphacalc_option *alphacalc_option_at(const char *command_name, size_t index);

#ifdef __cplusplus
}
#endif

#endif
