#include "precise/decimal.h"

#include "core/decimal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static void set_scaled(mpq_ptr value, const char *whole_number, long power_of_ten)
{
    mpz_set_str(mpq_numref(value), whole_number, 10);
    mpz_ui_pow_ui(mpq_denref(value), 10, (unsigned long)labs(power_of_ten));
    if (power_of_ten > 0) {
        mpz_mul(mpq_numref(value), mpq_numref(value), mpq_denref(value));
        mpz_set_ui(mpq_denref(value), 1);
    }
    mpq_canonicalize(value);
}

bool decimal_read(mpq_ptr value, const char *text)
{
    if (!decimal_scan(text, &(double){0})) {
        return false;
    }
    const char *whole = text + (*text == '-' || *text == '+');
    long before = (long)strspn(whole, DIGITS);
    const char *fraction = whole + before + (whole[before] == '.');
    long after = (long)strspn(fraction, DIGITS);
    long exponent = fraction[after] ? strtol(fraction + after + 1, NULL, 10) : 0;
    if (exponent > LONGEST_DECIMAL - before || exponent < after - LONGEST_DECIMAL) {
        return false;
    }
    char figures[2 * LONGEST_DECIMAL + 2];
    snprintf(figures, sizeof figures, "%s%.*s%.*s", *text == '-' ? "-" : "", (int)before, whole,
             (int)after, fraction);
    set_scaled(value, figures, exponent - after);
    return true;
}

/* The number 0.figures * 10^exponent */
typedef struct {
    char figures[MOST_DIGITS + 8];
    mpfr_exp_t exponent;
} rounded;

static rounded round_to(int digits, mpfr_srcptr x)
{
    rounded result;
    mpfr_get_str(result.figures, &result.exponent, 10, (size_t)digits, x, NEAR);
    return result;
}

static bool round_alike(rounded *result, int digits, mpfr_srcptr low, mpfr_srcptr high)
{
    if (!mpfr_regular_p(low) || !mpfr_regular_p(high)) {
        return false;
    }
    *result = round_to(digits, low);
    rounded other = round_to(digits, high);
    return result->exponent == other.exponent && strcmp(result->figures, other.figures) == 0;
}

static void lay_out(char *text, int digits, const rounded *number)
{
    const char *sign = number->figures[0] == '-' ? "-" : "";
    const char *figures = number->figures + strlen(sign);
    long exponent = number->exponent;
    size_t size = (size_t)digits + DECIMAL_SLACK;
    if (exponent <= 0 && exponent > -4) {
        snprintf(text, size, "%s0.%.*s%s", sign, (int)-exponent, "000", figures);
        return;
    }
    bool plain = exponent > 0 && exponent <= digits;
    int before = plain ? (int)exponent : 1;
    snprintf(text, size, plain ? "%s%.*s%s%s%.0ld" : "%s%.*s%s%se%+03ld", sign, before, figures,
             before < digits ? "." : "", figures + before, plain ? 0 : exponent - 1);
}

bool decimal_write(char *text, int digits, mpfr_srcptr low, mpfr_srcptr high)
{
    rounded number;
    if (!round_alike(&number, digits, low, high)) {
        return false;
    }
    lay_out(text, digits, &number);
    return true;
}

bool decimal_boundary(mpq_ptr boundary, int digits, mpfr_srcptr low, mpfr_srcptr high)
{
    rounded number;
    if (!round_alike(&number, digits + 1, low, high) || labs(number.exponent) > LONGEST_DECIMAL) {
        return false;
    }
    set_scaled(boundary, number.figures, number.exponent - (digits + 1));
    return true;
}

void decimal_write_tie(char *text, int digits, mpfr_srcptr low, mpfr_srcptr high)
{
    bool low_is_smaller = mpfr_cmpabs(low, high) < 0;
    rounded number = round_to(digits, low_is_smaller ? low : high);
    if (strchr("13579", number.figures[strlen(number.figures) - 1])) {
        number = round_to(digits, low_is_smaller ? high : low);
    }
    lay_out(text, digits, &number);
}
