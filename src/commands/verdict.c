#include "commands/verdict.h"

#include "precise/real.h"

#include <stdio.h>
#include <string.h>

static const char *const verdict_names[] = {"holds", "violated", "undecided", "not_applicable"};

spelling spell_index(alphacalc_estimate alpha, int digits)
{
    spelling out = spell(estimate_cell(CELL_INDEX, alpha, digits));
    if (alpha.value == 0 || isinf(alpha.value)) {
        snprintf(out.text, sizeof out.text, "%s",
                 alpha.value > 0    ? "above 1e9"
                 : alpha.error == 0 ? "unstable"
                                    : "unknown");
    }
    return out;
}

int digits_apart(const alphacalc_finding *found, int fewest)
{
    double gap = fabs(found->lighter.value - found->heavier.value) / found->heavier.value;
    return gap > 0 && gap < 1e-2 ? (int)clamp(2 - floor(log10(gap)), fewest, 16) : fewest;
}

finding_words words_for(const judgement *ruling)
{
    static const char *const signs[] = {"<", ">", "?", "and"};
    static const char *const outside[] = {
        "holds, outside its hypothesis", "fails, outside its hypothesis",
        "undecided, outside its hypothesis", "nothing to compare"};
    const alphacalc_finding *found = &ruling->found;
    int digits = digits_apart(found, 4);
    finding_words words;
    snprintf(words.order.text, sizeof words.order.text, "%.30s %.30s %s %.30s %.30s",
             found->heavier_name, spell_index(found->heavier, digits).text,
             found->is_tie && found->observed == ALPHACALC_HOLDS ? "=" : signs[found->observed],
             found->lighter_name, spell_index(found->lighter, digits).text);
    char s[DECIMAL_SIZE];
    snprintf(words.verdict.text, sizeof words.verdict.text, "%s%s%s%s",
             found->verdict == ALPHACALC_NOT_APPLICABLE ? outside[found->observed]
                                                        : verdict_names[found->verdict],
             found->is_tie ? " (a tie)" : "",
             ruling->s > 0    ? "; proved at s = "
             : ruling->s == 0 ? "; proved by ρ"
                              : "",
             ruling->s > 0 ? decimal_format(ruling->s, s) : "");
    return words;
}

bool is_a_side(const char *name, const alphacalc_finding *found)
{
    return name && found->claim &&
           (strcmp(name, found->heavier_name) == 0 || strcmp(name, found->lighter_name) == 0);
}

static void add_side(record *row, const char *key, const char *name, alphacalc_estimate alpha,
                     interval log_rate)
{
    document *doc = row->owner;
    alpha.value = alpha.value > 0 ? alpha.value : NAN;
    record_put(row, key, text_cell(name));
    record_put(row, document_print(doc, "%s_alpha", key), estimate_cell(CELL_INDEX, alpha, 0));
    record_put(row, document_print(doc, "%s_alpha_error", key),
               estimate_cell(CELL_ERROR, alpha, 0));
    record_put(row, document_print(doc, "%s_log_rate_low", key), end_cell(ROLE_LOW, log_rate.low));
    record_put(row, document_print(doc, "%s_log_rate_high", key),
               end_cell(ROLE_HIGH, log_rate.high));
}

void add_finding(record *row, const judgement *ruling)
{
    const alphacalc_finding *found = &ruling->found;
    record_put(row, "verdict", text_cell(verdict_names[found->verdict]));
    record_put(row, "observed", text_cell(verdict_names[found->observed]));
    record_put(row, "tie", truth_cell(found->is_tie));
    record_put(row, "proved", truth_cell(judgement_is_proved(ruling)));
    record_put(row, "proved_at", exact_cell(found->proved_at ? (double)found->proved_at : NAN));
    record_put(row, "certificate_s", exact_cell(ruling->s));
    add_side(row, "heavier", found->heavier_name, found->heavier, ruling->log_rates[0]);
    add_side(row, "lighter", found->lighter_name, found->lighter, ruling->log_rates[1]);
}

spelling spell_enclosure(interval log_rate, double s)
{
    /* Both ends show this many digits of their distance from the threshold. */
    enum { DIGITS = 3, PRECISION = 256 };
    spelling out;
    double gap = smaller(fabs(log_rate.low), fabs(log_rate.high));
    if (gap == 0 || (log_rate.low < 0 && log_rate.high > 0)) {
        /* Only the sign is known, from exact arithmetic. */
        snprintf(out.text, sizeof out.text, "%s 1",
                 log_rate.low == log_rate.high ? "exactly"
                 : log_rate.low == 0           ? "above"
                                               : "below");
        return out;
    }
    int digits = DIGITS + (s > 0 ? (int)clamp(-floor(log10(gap)), 0, 40) : 0);
    real_scope scope = real_scope_open();
    MPFR_DECL_INIT(low, PRECISION);
    MPFR_DECL_INIT(high, PRECISION);
    mpfr_set_d(low, log_rate.low, MPFR_RNDD);
    mpfr_set_d(high, log_rate.high, MPFR_RNDU);
    if (s > 0) {
        mpfr_exp(low, low, MPFR_RNDD);
        mpfr_exp(high, high, MPFR_RNDU);
    }
    mpfr_snprintf(out.text, sizeof out.text, "in [%.*RDg, %.*RUg]", digits, low, digits, high);
    real_scope_close(scope);
    return out;
}

void say_certificate(document *doc, const char *title, const judgement *ruling)
{
    if (!judgement_is_proved(ruling)) {
        return;
    }
    const char *names[] = {ruling->found.heavier_name, ruling->found.lighter_name};
    const side sides[] = {ruling->pair->heavier, ruling->pair->lighter};
    const char *words = "";
    for (size_t i = 0; i < 2; i++) {
        if (sides[i] != SIDE_TWO) {
            words = document_print(doc, "%s%s%s %s%s", words, *words ? ", and " : "",
                                   spell_enclosure(ruling->log_rates[i], ruling->s).text,
                                   strncmp(names[i], "at ", strlen("at ")) ? "for " : "", names[i]);
        }
    }
    char s[DECIMAL_SIZE];
    say(doc, "%s: %s is %s.", title,
        ruling->s > 0 ? document_print(doc, "λ(%s)", decimal_format(ruling->s, s)) : "ρ", words);
}
