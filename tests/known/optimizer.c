/* PyTorch's step, with g = c Hx + wx:
 *
 *     v' = beta v + g,    x' = x - eta v',    or with Nesterov x' = x - eta (g + beta v'). */
#include "known/truth.h"

#include <gsl/gsl_integration.h>
#include <stdlib.h>

typedef struct {
    const known_optimizer *sgd;
    size_t s, size;
    moment_matrix *matrix_of;
    const void *context;
} stepper;

static linear_step step_at(const known_optimizer *sgd, size_t index, long double eta)
{
    long double beta = sgd->momenta[index];
    long double c = sgd->mse ? 2 : 1;
    long double of_g = -eta * (sgd->nesterov ? 1 + beta : 1);
    return (linear_step){.of_x = {1 + of_g * sgd->decay, sgd->decay},
                         .of_v = {-eta * beta * (sgd->nesterov ? beta : 1), beta},
                         .of_hx = {of_g * c, c}};
}

/* Gauss's rule is exact for the mean over a uniform stepsize. */
static double mean_step(const void *context, size_t index, double low, double high, double *matrix)
{
    const stepper *self = context;
    size_t cells = self->size * self->size;
    gsl_integration_glfixed_table *rule =
        gsl_integration_glfixed_table_alloc(low == high ? 1 : self->s / 2 + 1);
    for (size_t node = 0; node < rule->n; node++) {
        double place = 0;
        double weight = 0;
        gsl_integration_glfixed_point(0, 1, node, &place, &weight, rule);
        linear_step step = step_at(self->sgd, index, low + place * (high - low));
        long double *terms = zeroed(cells, sizeof *terms);
        self->matrix_of(self->context, &step, terms);
        for (size_t i = 0; i < cells; i++) {
            matrix[i] += weight * (double)terms[i];
        }
        free(terms);
    }
    gsl_integration_glfixed_table_free(rule);
    return 0;
}

double optimizer_log_rate(const known_optimizer *sgd, const known_schedule *schedule, size_t s,
                          size_t size, moment_matrix *matrix_of, const void *context)
{
    return schedule_log_rate(schedule, size, mean_step,
                             &(stepper){sgd, s, size, matrix_of, context});
}
