/* A model is the data and the optimizer. A question asks it what it can do, and never which one it
 * is. */
#ifndef ALPHACALC_MODEL_MODEL_H
#define ALPHACALC_MODEL_MODEL_H

#include "model/rate.h"

struct model {
    const char *name; /* as in "a proof is not available for ..." */

    bool takes_optimizer; /* otherwise anything but plain SGD is refused */

    /* Whether the options, one value for each option_id, describe this model. */
    bool (*is_described)(const option_value *options);

    /* Makes what depends on the data alone, which copies of a problem share. NULL if nothing does.
     */
    alphacalc_status (*prepare)(call_context *caller, const option_value *options,
                                features **result);

    /* What scales a stepsize: sigma^2, or the total variance of a spectrum or a table. */
    double (*variance)(const setting *run);

    /* The constant stepsize at which alpha = 2. It needs no schedule. */
    alphacalc_status (*variance_end)(const setting *run, double *eta);

    /* `run` must outlive the rate. */
    alphacalc_status (*open_rate)(const setting *run, rate **result);
};

#endif
