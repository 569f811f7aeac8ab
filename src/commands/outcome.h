/* The answer to one solve, as every command shows it. */
#ifndef ALPHACALC_COMMANDS_OUTCOME_H
#define ALPHACALC_COMMANDS_OUTCOME_H

#include "commands/inputs.h"

enum { DIGITS_SIZE = 140 };

typedef struct {
    alphacalc_status status;
    cell alpha, rho;
    bool has_digits;
    char alpha_digits[DIGITS_SIZE], rho_digits[DIGITS_SIZE];
    /* For data that is not isotropic: isotropic data of the same total variance. */
    alphacalc_status isotropic_status;
    cell isotropic_alpha;
} outcome;

/* Solves the question's problem, if it goes on, in one of `parts` shares of its time. With `digits`
 * > 0, through MPFR. The caller accepts the status. */
outcome solve_problem(const question *q, int digits, size_t parts);

/* Adds the isotropic alpha to it, for a spectrum or data. */
void solve_isotropic(const question *q, outcome *found);

/* alpha on one scale: 0 without a stationary law, infinite for a light tail, NaN for a failure. */
double index_of(const outcome *found);

/* Adds a result that is a string of digits, which may be empty, and its error. */
void add_numeral(record *row, const char *key, const char *error_key, const char *title,
                 const char *digits);

/* Adds status, alpha and rho; and for a spectrum or data, the isotropic alpha. */
void add_outcome(const question *q, record *row, const outcome *found);

/* Adds the growth within a cycle and the paper's own rho. Returns the growth, as a log, or NaN. */
double add_schedule_facts(const question *q, record *row, const outcome *found);

/* Says how much a cycle grows midway, and warns if that is large. */
void explain_cycle_growth(document *doc, double log_growth);
void warn_of_optimizer(const question *q);

typedef enum { MOMENT_FINITE, MOMENT_INFINITE, MOMENT_UNSURE } moment_state;

typedef struct {
    moment_state mean, variance;
    bool variance_is_proved; /* in exact rationals */
} moments;

/* What lambda(2) tells, which needs no alpha. With `may_sample`, even where it is not exact. */
moments moments_by_variance(const question *q, bool may_sample);

/* Adds what alpha tells. */
moments moments_of(const question *q, const outcome *found, moments known);

/* Says which moments are finite. */
void explain_moments(document *doc, moments known);

/* Says why there is no alpha, if there is none. */
void explain_status(document *doc, alphacalc_status status);

#endif
