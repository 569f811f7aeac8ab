#include "commands/verdict.h"

#include <stdio.h>
#include <string.h>

static const char *const verdict_names[] = {"holds", "violated", "undecided", "not_applicable"};

static spelling spell_side(const char *name, alphacalc_estimate alpha, int digits)
{
    spelling out;
    spelling value = spell(estimate_cell(CELL_INDEX, alpha, digits));
    const char *word = alpha.value == 0 ? (alpha.error == 0 ? "unstable" : "unknown") : "above 1e9";
    snprintf(out.text, sizeof out.text, "%s %.30s", name,
             alpha.value == 0 || isinf(alpha.value) ? word : value.text);
    return out;
}

finding_words words_for(const alphacalc_finding *found)
{
    static const char *const signs[] = {"<", ">", "?", "and"};
    static const char *const outside[] = {
        "holds, outside its hypothesis", "fails, outside its hypothesis",
        "undecided, outside its hypothesis", "nothing to compare"};
    /* Enough digits to show the two apart. */
    double gap = fabs(found->lighter.value - found->heavier.value) / found->heavier.value;
    int digits = gap > 0 && gap < 1e-2 ? (int)fmin(2 - floor(log10(gap)), 16) : 4;
    finding_words words;
    snprintf(words.order.text, sizeof words.order.text, "%.60s %s %.60s",
             spell_side(found->heavier_name, found->heavier, digits).text,
             found->is_tie && found->observed == ALPHACALC_HOLDS ? "=" : signs[found->observed],
             spell_side(found->lighter_name, found->lighter, digits).text);
    char proof[48] = "";
    if (found->proved_at) {
        snprintf(proof, sizeof proof, "; proved at s = %d", found->proved_at);
    }
    snprintf(words.verdict.text, sizeof words.verdict.text, "%s%s%s",
             found->verdict == ALPHACALC_NOT_APPLICABLE ? outside[found->observed]
                                                        : verdict_names[found->verdict],
             found->is_tie ? " (a tie)" : "", proof);
    return words;
}

bool is_a_side(const char *name, const alphacalc_finding *found)
{
    return name &&
           (strcmp(name, found->heavier_name) == 0 || strcmp(name, found->lighter_name) == 0);
}

static void add_side(record *row, const char *const keys[3], const char *name,
                     alphacalc_estimate alpha)
{
    alpha.value = alpha.value > 0 ? alpha.value : NAN;
    record_put(row, keys[0], text_cell(name));
    record_put(row, keys[1], estimate_cell(CELL_INDEX, alpha, 0));
    record_put(row, keys[2], estimate_cell(CELL_ERROR, alpha, 0));
}

void add_finding(record *row, const alphacalc_finding *found)
{
    static const char *const heavier[] = {"heavier", "heavier_alpha", "heavier_alpha_error"};
    static const char *const lighter[] = {"lighter", "lighter_alpha", "lighter_alpha_error"};
    record_put(row, "verdict", text_cell(verdict_names[found->verdict]));
    record_put(row, "observed", text_cell(verdict_names[found->observed]));
    record_put(row, "tie", truth_cell(found->is_tie));
    record_put(row, "proved", truth_cell(found->proved_at > 0));
    record_put(row, "proved_at", exact_cell(found->proved_at ? (double)found->proved_at : NAN));
    add_side(row, heavier, found->heavier_name, found->heavier);
    add_side(row, lighter, found->lighter_name, found->lighter);
}
