/* Averages over many stepsizes from a few evaluations: the stepsizes are cut into panels, each
 * with a rule, and a panel is halved until its rule resolves log h (or h) as well as the method
 * knows it. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_PANELS_H
#define ALPHACALC_MODELS_ISOTROPIC_PANELS_H

#include "models/isotropic/step/step.h"
#include "schedule/rule.h"

/* It only stops a halving that fails: two panels for each octave of 60 decades. */
enum { MOST_PANELS = 400, MOST_PANEL_POINTS = MOST_PANELS * RULE_NODES };

typedef struct panels panels;

/* NULL if memory runs out. */
panels *panels_new(const setting *run);
void panels_free(panels *set);

/* Evaluates enough points for the mean of h if `of_h`, and else of log h. *error is what the rules
 * add to the error of log lambda. */
alphacalc_status panels_evaluate(panels *set, step_method *method, double s, bool of_h,
                                 double *error);

/* Lists those points and their shares, at most MOST_PANEL_POINTS. Returns their number. */
size_t panels_list(const panels *set, const step_point **points, double *shares);

/* Tells `visit` log h(s), or rho at s = 0, of the states of a cycle or a chain, in order and some
 * at a time. With more than `most_direct` states, they come from the polynomials of panels. */
typedef void state_visitor(void *context, size_t first, size_t count,
                           const alphacalc_estimate *log_h);
alphacalc_status each_log_h(const setting *run, double s, size_t most_direct, state_visitor *visit,
                            void *context);

#endif
