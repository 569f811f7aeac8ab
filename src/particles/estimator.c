#include "particles/estimator.h"

#include "core/numeric.h"

#include <gsl/gsl_linalg.h>

/* The transitions that the regression remembers. Its own noise adds CONTROLS / MEMORY to the
 * variance. */
#define MEMORY 3000

/* Once y is this many times less variable than it was, the past counts for no more than that. */
#define MOST_HINDSIGHT 100

/* Added to the diagonal of the controls' correlations. */
#define RIDGE 1e-7

typedef double triangle[CONTROLS + 1][CONTROLS + 1];

static void regress(estimator *self)
{
    double scales[CONTROLS];
    double correlations[CONTROLS][CONTROLS];
    for (int i = 0; i < CONTROLS; i++) {
        scales[i] = self->products[i][i] > 1e-290 ? 1 / sqrt(self->products[i][i]) : 0;
        for (int j = 0; j < i; j++) {
            correlations[i][j] = correlations[j][i] = self->products[i][j] * scales[i] * scales[j];
        }
        correlations[i][i] = 1 + RIDGE;
        self->coefficients[i] = self->products[CONTROLS][i] * scales[i];
    }
    gsl_matrix_view system = gsl_matrix_view_array(correlations[0], CONTROLS, CONTROLS);
    gsl_vector_view solution = gsl_vector_view_array(self->coefficients, CONTROLS);
    gsl_linalg_cholesky_decomp1(&system.matrix);
    gsl_linalg_cholesky_svx(&system.matrix, &solution.vector);
    for (int i = 0; i < CONTROLS; i++) {
        self->coefficients[i] *= scales[i];
    }
}

static void remember(estimator *self, triangle latest, double count)
{
    double trace = 0;
    for (int i = 0; i <= CONTROLS; i++) {
        trace += latest[i][i];
    }
    if (!(trace < 1e290)) {
        return;
    }
    double kept = larger(1 - count / MEMORY, 0.5);
    double allowed = MOST_HINDSIGHT * latest[CONTROLS][CONTROLS] * larger(self->count / count, 1);
    self->count = kept * self->count + count;
    if (kept * self->products[CONTROLS][CONTROLS] > allowed) {
        kept = allowed / self->products[CONTROLS][CONTROLS];
    }
    for (int i = 0; i <= CONTROLS; i++) {
        for (int j = 0; j <= i; j++) {
            self->products[i][j] = kept * self->products[i][j] + latest[i][j];
        }
    }
    regress(self);
}

static double log_growth(const transition *move, double s)
{
    return s * (move->moved.log_ratio + move->log_value);
}

/* The log of the mean weight, if it is so far from 0 that it has to be taken out first. */
static double find_shift(const transition *moves, size_t count, double s, double total)
{
    double top = -INFINITY;
    double steepest = 0;
    for (size_t i = 0; i < count; i++) {
        double growth = log_growth(&moves[i], s);
        top = moves[i].weight > 0 ? larger(top, growth + moves[i].log_batch_ratio) : top;
        steepest = larger(steepest, fabs(growth));
    }
    if (steepest < 1) {
        return 0;
    }
    double sum = 0;
    for (const transition *move = moves; move < moves + count; move++) {
        sum += move->weight * move->step_ratio *
               exp(smaller(log_growth(move, s) + move->log_batch_ratio - top, 0));
    }
    double log_mean = top + log(larger(sum / total, DBL_MIN));
    return fabs(log_mean) > 1 ? log_mean : 0;
}

/* Writes the controls and y. Returns the derivative of s y by s, less y. */
static double observe(const transition *move, double s, double shift, double terms[CONTROLS + 1])
{
    double batch_ratio = exp(move->log_batch_ratio);
    double ratio = move->step_ratio * batch_ratio;
    double growth = log_growth(move, s) - shift;
    /* Any number that is known before the batch is drawn would do here, so it may be cut. */
    double expected = expm1(smaller(s * (move->moved.log_expected + move->log_value) - shift, 2));
    terms[0] = move->step_ratio - 1;
    terms[1] = move->step_control;
    terms[2] = move->step_ratio * (batch_ratio - 1);
    terms[3] = terms[2] * expected / s;
    terms[4] = ratio * (1 + expected) * move->moved.linear;
    terms[5] = ratio * (1 + expected) * move->moved.quadratic;
    terms[6] = ratio * (1 + expected) * move->moved.linear_squared;
    if (fabs(growth) < 0.01) {
        terms[CONTROLS] = ratio * expm1(growth) / s;
        return ratio * growth * (growth / s) * (0.5 + growth / 3);
    }
    double grown = move->step_ratio * exp(smaller(growth + move->log_batch_ratio, 700));
    terms[CONTROLS] = (grown - ratio) / s;
    return grown * growth / s - terms[CONTROLS];
}

/* Weighted sums over one replica. */
typedef struct {
    double weight, controlled, plain;
} sums;

generation_estimate estimate_generation(estimator *self, const transition *moves, size_t members,
                                        double s)
{
    size_t count = REPLICAS * members;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += moves[i].weight;
    }
    double shift = find_shift(moves, count, s, total);
    triangle products = {{0}};
    sums parts[REPLICAS] = {{0}};
    sums whole = {0};
    double curvature = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = moves[i].weight / total;
        if (weight == 0) {
            continue;
        }
        double terms[CONTROLS + 1];
        curvature += weight * observe(&moves[i], s, shift, terms);
        double controlled = terms[CONTROLS];
        for (int j = 0; j < CONTROLS; j++) {
            controlled -= self->coefficients[j] * terms[j];
        }
        sums *part = &parts[i / members];
        part->weight += weight;
        part->controlled += weight * controlled;
        part->plain += weight * (terms[CONTROLS] + (terms[0] + terms[2]) / s);
        for (int j = 0; j <= CONTROLS; j++) {
            terms[j] *= weight;
            for (int k = 0; k <= j; k++) {
                products[j][k] += terms[j] * terms[k];
            }
        }
    }
    for (int r = 0; r < REPLICAS; r++) {
        whole.controlled += parts[r].controlled;
        whole.plain += parts[r].plain;
    }
    remember(self, products, (double)count);

    /* The controls can overshoot to a mean weight of 0 or less. The plain mean never does. */
    bool is_sound = s * whole.controlled > -0.8 && s * whole.controlled < 5;
    double mean = is_sound ? whole.controlled : larger(whole.plain, -0.99 / s);
    double value = (shift + log1p(s * mean)) / s;
    generation_estimate result = {.slope = value + curvature / (1 + s * mean)};
    for (int r = 0; r < REPLICAS; r++) {
        double own = is_sound ? parts[r].controlled : parts[r].plain;
        result.values[r] = value + REPLICAS * (own - mean * parts[r].weight) / (1 + s * mean);
        result.jitter += square(result.values[r] - value) / (REPLICAS - 1);
    }
    return result;
}
