/* One axis of a table whose rows lie on orthogonal axes. A step multiplies it by 1 - eta kappa,
 * where kappa = sum_j length_j^2 K_j / b, and the K_j are multinomial. */
#include "known/truth.h"

#include <math.h>
#include <stdlib.h>

/* A running log of a sum of exponentials. */
typedef struct {
    double top, sum;
} log_sum;

static void add(log_sum *total, double term)
{
    if (term > total->top) {
        total->sum = total->sum * exp(total->top - term) + 1;
        total->top = term;
    } else if (term > total->top - 45) {
        total->sum += exp(term - total->top);
    }
}

/* Deals the `left` rows of a batch to the lengths from j on, and then to the `others`. */
static void deal(axis *line, size_t j, size_t left, size_t others, double sum, double log_weight)
{
    bool is_last = j + (others == 0) == line->lengths;
    bool on_axis = j < line->lengths && j < MOST_LENGTHS;
    double count = (double)(on_axis ? line->count[j] : others);
    double square = on_axis ? line->length[j] * line->length[j] : 0;
    for (size_t k = is_last ? left : 0; k <= left; k++) {
        double new_sum = sum + (double)k * square;
        double new_weight = log_weight + (double)k * log(count) - lgamma((double)k + 1);
        if (is_last) {
            line->curvature[line->atoms] = new_sum;
            line->log_chance[line->atoms++] = new_weight;
        } else {
            deal(line, j + 1, left - k, others, new_sum, new_weight);
        }
    }
}

void axis_enumerate(axis *line, size_t table_rows, size_t b)
{
    size_t others = table_rows;
    for (size_t j = 0; j < line->lengths; j++) {
        others -= line->count[j];
    }
    size_t room = monomial_count(line->lengths + (others > 0), b);
    line->curvature = zeroed(room, sizeof(double));
    line->log_chance = zeroed(room, sizeof(double));
    line->atoms = 0;
    deal(line, 0, b, others, 0, 0);
    log_sum total = {-INFINITY, 0};
    for (size_t i = 0; i < line->atoms; i++) {
        add(&total, line->log_chance[i]);
    }
    for (size_t i = 0; i < line->atoms; i++) {
        line->curvature[i] /= (double)b;
        line->log_chance[i] = line->log_chance[i] - total.top - log(total.sum);
    }
}

void axis_free(axis *line)
{
    free(line->curvature);
    free(line->log_chance);
}

/* log |1 - x| */
static double log_stretch(double x)
{
    return x < 1e-2 ? log1p(-x) : log(fabs(1 - x));
}

/* log E |1 - x|^s for x uniform on [low, high] */
static double log_mean_power(double low, double high, double s)
{
    if (low == high) {
        return s * log_stretch(low);
    }
    double at_low = (s + 1) * log_stretch(low);
    double at_high = (s + 1) * log_stretch(high);
    double gap = -fabs(at_low - at_high);
    double both = low < 1 && high > 1 ? 1 + exp(gap) : -expm1(gap);
    return fmax(at_low, at_high) + log(both / ((s + 1) * (high - low)));
}

/* E log |1 - x| for the same */
static double mean_log(double low, double high)
{
    if (low == high) {
        return log_stretch(low);
    }
    return ((1 - low) * log_stretch(low) - (1 - high) * log_stretch(high)) / (high - low) - 1;
}

typedef struct {
    const axis *line;
    double s;
} axis_moment;

static double axis_step(const void *context, size_t index, double low, double high, double *matrix)
{
    (void)index;
    const axis_moment *moment = context;
    const axis *line = moment->line;
    log_sum total = {-INFINITY, 0};
    for (size_t i = 0; i < line->atoms; i++) {
        double kappa = line->curvature[i];
        /* log |1 - x| <= x spares the logs of most atoms of a large batch. */
        if (line->log_chance[i] + moment->s * high * kappa > total.top - 45) {
            add(&total, line->log_chance[i] + log_mean_power(low * kappa, high * kappa, moment->s));
        }
    }
    *matrix = total.sum;
    return total.top;
}

double axis_log_rate(const axis *line, const known_schedule *schedule, double s)
{
    return schedule_log_rate(schedule, 1, axis_step, &(axis_moment){line, s});
}

double axis_rho(const axis *line, const known_schedule *schedule)
{
    double shares[KNOWN_MOST_STEPS];
    schedule_shares(schedule, shares);
    bool is_uniform = schedule->law == KNOWN_UNIFORM;
    double rho = 0;
    for (size_t j = 0; j < schedule->count; j++) {
        double low = schedule->steps[is_uniform ? 0 : j];
        double high = schedule->steps[is_uniform ? 1 : j];
        for (size_t i = 0; i < line->atoms; i++) {
            double kappa = line->curvature[i];
            rho += shares[j] * exp(line->log_chance[i]) * mean_log(low * kappa, high * kappa);
        }
    }
    return rho;
}
