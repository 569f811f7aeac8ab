#include "precise/chain_minor.h"

/* The least common denominator of a row of P. */
static void row_denominator(mpz_ptr result, const exact_schedule *exact, size_t row)
{
    mpz_set_ui(result, 1);
    for (size_t j = banded_begin(exact->chain, row); j < banded_end(exact->chain, row); j++) {
        mpz_lcm(result, result, mpq_denref(move_of(exact, row, j)));
    }
}

double chain_minor_seconds(const exact_schedule *exact, double bits)
{
    mpz_t denominator;
    mpz_init(denominator);
    double seconds = 0;
    double minor_bits = 0;
    for (size_t k = 0; k < exact->chain.size; k++) {
        row_denominator(denominator, exact, k);
        minor_bits += bits + (double)mpz_sizeinbase(denominator, 2);
        double later = (double)(banded_end(exact->chain, k) - k - 1);
        seconds += 4 * later * later * product_seconds(minor_bits);
    }
    mpz_clear(denominator);
    return seconds;
}

/* I - P diag(h), with each row scaled to whole numbers. h is 0 for the state `absent`, and 1 for
 * the others if `numerators` is NULL. */
static void fill(mpz_ptr matrix, const exact_schedule *exact, mpz_srcptr numerators,
                 mpz_srcptr unit, size_t absent)
{
    banded shape = exact->chain;
    mpz_t scale;
    mpz_init(scale);
    for (size_t i = 0; i < shape.size; i++) {
        row_denominator(scale, exact, i);
        for (size_t j = banded_begin(shape, i); j < banded_end(shape, i); j++) {
            mpz_ptr entry = matrix + banded_index(shape, i, j);
            mpz_divexact(entry, scale, mpq_denref(move_of(exact, i, j)));
            mpz_mul(entry, entry, mpq_numref(move_of(exact, i, j)));
            mpz_mul_si(entry, entry, j == absent ? 0 : -1);
            if (numerators) {
                mpz_mul(entry, entry, numerators + level_of_state(exact, j));
            }
        }
        mpz_addmul(matrix + banded_index(shape, i, i), scale, unit);
    }
    mpz_clear(scale);
}

/* One step of Bareiss's elimination, after which entry (k + 1, k + 1) is the next leading minor.
 * The row and column that the band reaches for the first time have missed the earlier steps,
 * which would have multiplied them by the previous minor. */
static void eliminate(mpz_ptr matrix, banded shape, size_t k, mpz_srcptr previous)
{
    size_t end = banded_end(shape, k);
    size_t newest = k + shape.width;
    for (size_t i = k; i < end && newest < shape.size; i++) {
        mpz_ptr in_column = matrix + banded_index(shape, i, newest);
        mpz_ptr in_row = matrix + banded_index(shape, newest, i);
        mpz_mul(in_column, in_column, previous);
        if (i < newest) {
            mpz_mul(in_row, in_row, previous);
        }
    }
    for (size_t i = k + 1; i < end; i++) {
        for (size_t j = k + 1; j < end; j++) {
            mpz_ptr entry = matrix + banded_index(shape, i, j);
            mpz_mul(entry, entry, matrix + banded_index(shape, k, k));
            mpz_submul(entry, matrix + banded_index(shape, i, k),
                       matrix + banded_index(shape, k, j));
            mpz_divexact(entry, entry, previous);
        }
    }
}

/* The determinant, or -1 if an earlier leading minor is not positive. */
static alphacalc_status last_minor(mpz_ptr minor, const exact_schedule *exact,
                                   mpz_srcptr numerators, mpz_srcptr unit, size_t absent)
{
    banded shape = exact->chain;
    mpz_ptr matrix = integers_new(banded_entries(shape));
    if (!matrix) {
        return ALPHACALC_NO_MEMORY;
    }
    fill(matrix, exact, numerators, unit, absent);
    mpz_set_ui(minor, 1);
    for (size_t k = 0; k < shape.size; k++) {
        mpz_srcptr pivot = matrix + banded_index(shape, k, k);
        if (k + 1 < shape.size && mpz_sgn(pivot) <= 0) {
            mpz_set_si(minor, -1);
            break;
        }
        eliminate(matrix, shape, k, minor);
        mpz_set(minor, pivot);
    }
    integers_free(matrix, banded_entries(shape));
    return ALPHACALC_OK;
}

/* The root is below 1 exactly when every leading minor is positive. Since P is irreducible, it is
 * 1 exactly when only the last one vanishes. */
alphacalc_status chain_compare(int *sign, const exact_schedule *exact, mpz_srcptr numerators,
                               mpz_srcptr unit, size_t absent)
{
    mpz_t minor;
    mpz_init(minor);
    alphacalc_status status = last_minor(minor, exact, numerators, unit, absent);
    *sign = -mpz_sgn(minor);
    mpz_clear(minor);
    return status;
}

/* The Markov chain tree theorem: a share is proportional to the minor of I - P without its state.
 */
alphacalc_status chain_odds(mpz_ptr odds, const exact_schedule *exact, size_t state)
{
    mpz_t one;
    mpz_init_set_ui(one, 1);
    alphacalc_status status = last_minor(odds, exact, NULL, one, state);
    mpz_clear(one);
    return status;
}
