/* Quadrature for one step's noise: X ~ chi^2(b), N standard normal and Y ~ chi^2(d - 2). There is
 * no Y at d = 2, and no N either at d = 1. */
#ifndef ALPHACALC_MODELS_MOMENTUM_TRANSFER_NOISE_H
#define ALPHACALC_MODELS_MOMENTUM_TRANSFER_NOISE_H

#include "models/momentum/transfer/kernel.h"
#include "schedule/gauss.h"

enum { NOISE_X, NOISE_N, NOISE_Y, NOISE_AXES };

typedef struct {
    double d, b;
    size_t orders[NOISE_AXES];
    double depth;   /* nodes that can't bring e^-depth of the mean are dropped */
    double s, kick; /* they can be worth (1 + kick |noise|)^s times their weight */
    /* The norm has a kink of order s + d where the noise cancels the state. A focused rule gathers
     * its nodes there, anew for each state. Any other is a product of Gauss rules. */
    bool focused;
} noise_design;

/* Starts as zero. */
typedef struct {
    noise_design design;
    line_rule lines[NOISE_AXES]; /* Gauss's, as last used */
    noise_nodes nodes;
} noise_rule;

/* Each returns false if memory runs out. */
bool noise_rule_design(noise_rule *rule, const noise_design *design);

/* Readies the nodes for one step. */
bool noise_rule_focus(noise_rule *rule, const step_job *job);

void noise_rule_free(noise_rule *rule);

#endif
