/* A model is the data and the optimizer. A question asks it what it can do, and never which one it
 * is. */
#ifndef ALPHACALC_MODEL_MODEL_H
#define ALPHACALC_MODEL_MODEL_H

#include "model/law.h"
#include "model/rate.h"

typedef struct regression regression;

/* Each writes what the public function of that name does. `run` has the model's default method.
 * The estimates are the same results in doubles, or NaN, and say where to look. */
typedef struct {
    /* `alpha_near` is 1e9 if the index is above the limit. */
    alphacalc_status (*solve)(const setting *run, double alpha_near, alphacalc_estimate rho_near,
                              int digits, char *alpha, char *rho);
    alphacalc_status (*rate)(const setting *run, const char *s, alphacalc_estimate log_rate_near,
                             int digits, char *rate, char *log_rate, char *h);
    alphacalc_status (*regime_end)(const setting *run, double s, alphacalc_estimate eta_near,
                                   int digits, char *eta);
} model_digits;

/* Each gives what the public function of that name does, for arguments within its limits. */
typedef struct {
    alphacalc_status (*moment_bound)(const setting *run, double s, alphacalc_estimate *bound);
    alphacalc_status (*second_moment)(const setting *run, alphacalc_estimate *moment);
    alphacalc_status (*contraction)(const setting *run, double s, double factor,
                                    alphacalc_estimate *rate, double *steps);
} model_bounds;

/* The stationary law without sampling. */
typedef struct {
    bool (*takes)(const setting *run);
    /* For a stable run with noise. OK; INACCURATE with what is known; NONE, with nothing written
     * and no message, if it found nothing to believe; or NO_MEMORY. */
    alphacalc_status (*solve)(const setting *run, stationary_law *law);
} model_law;

struct model {
    const char *name; /* as in "a proof is not available for ..." */

    bool takes_optimizer; /* otherwise anything but plain SGD is refused */

    /* Whether the options, one value for each option_id, describe this model. */
    bool (*is_described)(const option_value *options);

    /* Makes what depends on the data alone, which copies of a problem share. NULL if nothing does.
     */
    alphacalc_status (*prepare)(call_context *caller, const option_value *options,
                                features **result);

    /* What scales a stepsize: sigma^2, the total variance of a spectrum or a table, or a curvature.
     */
    double (*variance)(const setting *run);

    /* The constant stepsize at which alpha = 2. It needs no schedule. BAD_INPUT if there is none.
     */
    alphacalc_status (*variance_end)(const setting *run, double *eta);

    /* `run` must outlive the rate. */
    alphacalc_status (*open_rate)(const setting *run, rate **result);

    /* The default --tol of each method_kind, and 0 for a method that the model lacks. The first
     * that it has is its default. */
    double tolerances[METHOD_MC + 1];

    /* ---- What follows is NULL or false where the model can't answer. ---- */

    /* Refuses what the model does not take. The setting has no schedule yet. */
    alphacalc_status (*check)(const setting *run);

    /* Whether the setting is too large for quad, so that its method is mc. */
    alphacalc_status (*must_sample)(const setting *run, bool *must);

    /* The dimension of data that is not given by --d and --sigma. Its isotropic counterpart has
     * that dimension and the same total variance. */
    size_t (*dimension)(const features *data);

    /* variance_end with its error, where a search along eta would cost far more. */
    alphacalc_status (*exact_variance_end)(const setting *run, alphacalc_estimate *eta);

    /* A number with the sign of log lambda(2) that is better to search on: a slow axis holds
     * log lambda(2) level right up to its zero. NONE, with no message, if it can't be had. */
    alphacalc_status (*variance_margin)(const setting *run, alphacalc_estimate *margin);

    /* The paper's h^(r) for a chain, at the s > 0 at which `source` was last evaluated. */
    alphacalc_estimate (*regeneration)(rate *source, double log_rate_error);

    /* The steps in which |x|^2 swings up and down, if the cycle of stepsizes resonates with that;
     * else NaN. */
    double (*resonance)(const setting *run);

    /* As the public functions of these names, for arguments within their limits. */
    alphacalc_status (*tail_shares)(const setting *run, double alpha, double *stepsizes,
                                    double *shares, size_t capacity, size_t *count);
    alphacalc_status (*cycle_growth)(const setting *run, alphacalc_estimate *log_growth);
    alphacalc_status (*prove)(const setting *run, int s, int *sign);
    alphacalc_status (*norm_bound)(const setting *run, alphacalc_estimate *alpha_lower);
    const model_digits *digits;
    const model_bounds *bounds;
    const model_law *law;

    /* Proves where log lambda(s) lies, or rho for s = 0, on finitely many stepsizes. s stands for
     * its shortest decimal. The width is a few times 2^-bits, or more if the work is too long. */
    alphacalc_status (*enclose)(const setting *run, double s, long bits, interval *log_rate);

    /* The problem with its labels, for simulated runs and the mean loss; see runs/regression.h. */
    alphacalc_status (*open_regression)(const setting *run, regression *result);

    bool has_no_features; /* so it has no --d or --sigma, and no isotropic counterpart */
    bool commutes;        /* the order of the steps within a cycle does not change the rate */
    bool has_claims;      /* the paper's claims are about it */
    bool explores_claims; /* they are not, but their sides can be compared */
};

typedef enum {
    ABILITY_COUNTERPART,    /* the isotropic one */
    ABILITY_QUADRATURE,     /* a rate that needs no sampling */
    ABILITY_EXACT_VARIANCE, /* lambda(2) needs none, even where the rest does */
    ABILITY_REGENERATION,
    ABILITY_TAIL_SHARES,
    ABILITY_CYCLE_GROWTH,
    ABILITY_PROOF,     /* at an even s */
    ABILITY_ENCLOSURE, /* and at any */
    ABILITY_NORM_BOUND,
    ABILITY_DIGITS,
    ABILITY_BOUNDS,
    ABILITY_RUNS,
    ABILITY_CLAIMS
} ability;

/* The setting's rate, which `run` must outlive. */
alphacalc_status model_open_rate(const setting *run, rate **result);

bool model_can(const model *self, ability wanted);

/* OK if it can, and else the refusal: BAD_INPUT for a whole question, and NONE for what only adds
 * to an answer. */
alphacalc_status model_require(const model *self, ability wanted, call_context *caller);

#endif
