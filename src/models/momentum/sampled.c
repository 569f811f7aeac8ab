#include "models/momentum/sampled.h"

#include "core/numeric.h"
#include "particles/envelope.h"
#include "particles/gaussian_rows.h"
#include "particles/sampled_rate.h"

/* As for --spectrum. */
#define MOST_DIMENSIONS 1e4

alphacalc_status isotropic_particles_open(const setting *run, rate **result)
{
    if (run->d > MOST_DIMENSIONS) {
        return context_say(
            run->caller, ALPHACALC_BAD_INPUT,
            "with %s, --method mc follows every coordinate, and takes --d up to %.0f",
            optimizer_option(&run->sgd), MOST_DIMENSIONS);
    }
    row_law *rows = gaussian_rows_new(NULL, (size_t)run->d, square(run->sigma), run->b);
    rate *whole = sampled_rate_new(run, rows, run->seed);
    return envelope_open(run, &whole, 1, false, result);
}
