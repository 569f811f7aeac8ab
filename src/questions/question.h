/* What the functions that give digits have in common. */
#ifndef ALPHACALC_QUESTIONS_QUESTION_H
#define ALPHACALC_QUESTIONS_QUESTION_H

#include "models/isotropic/digits/prove.h"
#include "models/isotropic/digits/schedule_growth.h"

typedef struct {
    alphacalc_problem *asked;
    alphacalc_problem *problem; /* a copy without a method, tolerance or sample count */
    int digits;
    real_scope scope;
    bool planned;
    exact_plan plan;
    level_growths levels;
} question;

/* Checks the request. The question must be closed even on failure. */
alphacalc_status question_open(question *q, alphacalc_problem *problem, int digits, size_t size);

/* Checks the options of q->problem and their limits, and builds its exact plan. */
alphacalc_status question_plan(question *q);

/* Builds the plan again, for another eta. */
alphacalc_status question_move(question *q, mpq_srcptr eta);

/* Passes the message for `status` on to the problem that was asked, and returns `status`. */
alphacalc_status question_close(question *q, alphacalc_status status);

/* True if the quantity provably equals `value`, or 1 if that is NULL. */
bool question_equals(const question *q, exact_quantity what, double s, mpq_srcptr value);

/* The bits of absolute accuracy to try first, for a value of which this much is known. */
long question_first_bits(const question *q, alphacalc_estimate known);

/* The bits to try after `bits` left `value` unconfirmed; 0 when it is time to give up. */
long question_more_bits(const question *q, mpfr_srcptr value, long bits, long first_bits);

/* Sets the ends of value +- 2^-bits, at its precision. */
void enclose(mpfr_ptr low, mpfr_ptr high, mpfr_srcptr value, long bits);

#endif
