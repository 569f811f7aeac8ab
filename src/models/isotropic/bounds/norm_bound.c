/* The lower bound on alpha from |M_k ... M_1| <= |M_k| ... |M_1|. */
#include "models/isotropic/gaussian_rate.h"
#include "models/isotropic/model.h"
#include "solve/root.h"

#include <math.h>

/* A sample costs O(d), and at this d the bound takes about a minute. */
#define MOST_DIMENSIONS 1e4

static alphacalc_status find_norm_root(const setting *run, alphacalc_estimate *alpha_lower)
{
    setting sampled = *run;
    sampled.method = METHOD_MC;
    sampled.tol = run->method == METHOD_MC ? run->tol : run->model->tolerances[METHOD_MC];
    rate *source = NULL;
    alphacalc_status status = gaussian_rate_open(&sampled, norm_method_new(&sampled), &source);
    if (status != ALPHACALC_OK) {
        return status;
    }
    /* Nobody asked for the default accuracy. If the most effort falls short of it, the wider
     * interval stands, as it does for a fixed number of samples. */
    sampled.samples += run->method != METHOD_MC;
    alphacalc_estimate rho;
    status = find_alpha(&sampled, source, alpha_lower, &rho);
    source->destroy(source);
    if (status == ALPHACALC_UNSTABLE || status == ALPHACALC_BORDERLINE) {
        return context_say(run->caller, ALPHACALC_NONE,
                           "there is no norm bound: the mean log norm of a step, %.3g +- %.2g, is "
                           "not %s 0; a smaller --eta has one",
                           rho.value, rho.error,
                           status == ALPHACALC_UNSTABLE ? "below" : "surely below");
    }
    return status;
}

alphacalc_status isotropic_norm_bound(const setting *run, alphacalc_estimate *alpha_lower)
{
    if (run->d > run->b) {
        return context_say(run->caller, ALPHACALC_NONE,
                           "there is no norm bound for d > b: a batch leaves some direction "
                           "unchanged, so the norm of a step is at least 1");
    }
    if (run->d > MOST_DIMENSIONS) {
        return context_say(run->caller, ALPHACALC_NONE,
                           "the norm bound is computed only for --d up to 10,000");
    }
    return find_norm_root(run, alpha_lower);
}
