/* The answer to one solve, as every command shows it. */
#ifndef ALPHACALC_CLI_OUTCOME_H
#define ALPHACALC_CLI_OUTCOME_H

#include "cli/inputs.h"

enum { DIGITS_SIZE = 140 };

typedef struct {
    alphacalc_status status;
    alphacalc_estimate alpha, rho;
    int most_digits; /* that a table shows */
    bool has_digits;
    char alpha_digits[DIGITS_SIZE], rho_digits[DIGITS_SIZE];
    /* For data that is not isotropic: isotropic data of the same total variance. */
    alphacalc_status isotropic_status;
    alphacalc_estimate isotropic_alpha;
} outcome;

/* With `digits` > 0, through MPFR. */
outcome solve_problem(alphacalc_problem *problem, int digits);
outcome failed_outcome(alphacalc_status status);

/* alpha on one scale: 0 without a stationary law, infinite for a light tail, NaN for a failure. */
double index_of(const outcome *found);

/* How many digits a table shows at most: ten, or as many as the tolerance asks for. */
int most_digits_of(alphacalc_problem *problem);

/* Adds a result, and its error under the key `error_key`. */
void add_result(record *row, const char *key, const char *error_key, const char *title,
                cell_kind kind, alphacalc_estimate result, int most_digits);

/* The same for a string of digits. */
void add_numeral(record *row, const char *key, const char *error_key, const char *title,
                 const char *digits);

/* Adds status, alpha and rho; and with `with_isotropic`, the isotropic alpha. */
void add_outcome(record *row, const outcome *found, bool with_isotropic);

/* Attaches `method`, `input` and `version`, if the document is JSON. */
void add_provenance(record *row, const document *doc, alphacalc_problem *problem,
                    const char *const values[ARG_COUNT], arg_set also);

/* Such as "2.72 ± 0.02". */
spelling spell_estimate(cell_kind kind, alphacalc_estimate result, int most_digits);

typedef enum { MOMENT_FINITE, MOMENT_INFINITE, MOMENT_UNSURE } moment_state;

typedef struct {
    moment_state mean, variance;
    bool variance_is_proved; /* in exact rationals */
} moments;

moments moments_of(alphacalc_problem *problem, const outcome *found);

/* Says which moments are finite, or why there are none. */
void explain_moments(document *doc, const outcome *found, moments known);

#endif
