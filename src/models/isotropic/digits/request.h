/* What the functions that give digits have in common. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_REQUEST_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_REQUEST_H

#include "models/isotropic/digits/prove.h"
#include "models/isotropic/digits/schedule_growth.h"

typedef struct {
    const setting *run;
    int digits;
    real_scope scope;
    exact_schedule exact;
    level_growths levels;
} digits_request;

/* Builds the exact schedule. The request must be closed even on failure. */
alphacalc_status request_open(digits_request *q, const setting *run, int digits);

/* Builds it again, for another eta. */
alphacalc_status request_move(digits_request *q, mpq_srcptr eta);

/* Leaves the message for a lack of memory or of accuracy, and returns `status`. */
alphacalc_status request_close(digits_request *q, alphacalc_status status);

/* The `rate` of model_digits. */
alphacalc_status rate_digits(const setting *run, const char *s, alphacalc_estimate log_rate_near,
                             int digits, char *rate_text, char *log_rate, char *h);

/* True if the quantity provably equals `value`, or 1 if that is NULL. */
bool request_equals(const digits_request *q, exact_quantity what, double s, mpq_srcptr value);

/* The bits of absolute accuracy to try first, for a value of which this much is known. */
long request_first_bits(const digits_request *q, alphacalc_estimate known);

/* The bits to try after `bits` left `value` unconfirmed; 0 when it is time to give up. */
long request_more_bits(const digits_request *q, mpfr_srcptr value, long bits, long first_bits);

/* Sets the ends of value +- 2^-bits, at its precision. */
void enclose(mpfr_ptr low, mpfr_ptr high, mpfr_srcptr value, long bits);

#endif
