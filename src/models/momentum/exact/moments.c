#include "models/momentum/exact/moments.h"

#include "models/momentum/exact/gram.h"
#include "models/momentum/model.h"
#include "precise/chain_minor.h"

/* For the estimate of the time: the squarings that decide a sign, and what each unit of s adds to
 * the bits of a step's matrix besides those of the inputs. */
enum { USUAL_SQUARINGS = 20, BITS_PER_ORDER = 8 };

/* Each of these fills a zero matrix, and returns false if memory runs out. */

static bool fill_step(ball_matrix *matrix, const gram_schedule *self, mpq_srcptr eta, size_t level)
{
    const setting *run = self->run;
    exact_step step = {(unsigned long)run->d, (unsigned long)run->b, eta,
                       self->momenta + level, self->decay,           self->t,
                       run->sgd.nesterov};
    return gram_matrix(matrix, &step, self->k);
}

static bool is_listed(const gram_schedule *self)
{
    return self->run->options[OPTION_STEPS].given;
}

/* So many states of a cycle, from `first` on. In halves, errors grow with the log of its length. */
static bool fill_cycle(ball_matrix *matrix, const gram_schedule *self, size_t first, size_t count)
{
    if (count == 1) {
        size_t levels = self->exact.levels;
        size_t level = first < levels ? first : 2 * levels - 2 - first;
        bool made = fill_step(matrix, self, self->exact.steps + level, level);
        ball_round(matrix, self->bits);
        mpz_srcptr duration = mpq_numref(self->exact.weights + level);
        return made && ball_power(matrix, is_listed(self) ? mpz_get_ui(duration) : 1, self->bits);
    }
    ball_matrix later;
    bool made = ball_init(&later, matrix->size, 0) && fill_cycle(matrix, self, first, count / 2) &&
                fill_cycle(&later, self, first + count / 2, count - count / 2) &&
                ball_multiply(matrix, &later, self->bits);
    ball_clear(&later);
    return made;
}

static bool add_step(ball_matrix *matrix, const gram_schedule *self, mpq_srcptr weight,
                     mpq_srcptr eta, size_t level)
{
    ball_matrix step;
    bool made = ball_init(&step, matrix->size, 0) && fill_step(&step, self, eta, level);
    if (made) {
        ball_add_block(matrix, 0, 0, weight, &step);
    }
    ball_clear(&step);
    return made;
}

static bool fill_draws(ball_matrix *matrix, const gram_schedule *self)
{
    const exact_schedule *exact = &self->exact;
    mpq_t share;
    mpq_init(share);
    bool made = true;
    for (size_t j = 0; made && j < exact->levels; j++) {
        mpq_div(share, exact->weights + j, exact->total_weight);
        made = add_step(matrix, self, share, exact->steps + j, j);
    }
    mpq_clear(share);
    return made;
}

/* Newton and Cotes' weight of a node among 0 ... s: the mean of its Lagrange polynomial. */
static void weigh_node(mpq_ptr weight, size_t node, size_t s, mpq_ptr moments)
{
    /* moments[n] is the mean of x^n times the factors so far. */
    for (size_t n = 0; n <= s; n++) {
        mpz_ui_pow_ui(mpq_numref(moments + n), s, n);
        mpz_set_ui(mpq_denref(moments + n), n + 1);
        mpq_canonicalize(moments + n);
    }
    for (size_t other = 0; other <= s; other++) {
        for (size_t n = 0; other != node && n < s; n++) {
            multiply_by(moments + n, (double)other, 1);
            mpq_sub(moments + n, moments + n + 1, moments + n);
            multiply_by(moments + n, 1, (double)node - (double)other);
        }
    }
    mpq_set(weight, moments);
}

/* A step's matrix has degree s in eta, so that rule is exact. */
static bool fill_uniform(ball_matrix *matrix, const gram_schedule *self)
{
    size_t s = 2 * self->k;
    mpq_srcptr ends = self->exact.steps;
    mpq_ptr moments = rationals_new(s + 1);
    mpq_t weight, eta;
    mpq_inits(weight, eta, NULL);
    bool made = moments != NULL;
    for (size_t node = 0; made && node <= s; node++) {
        weigh_node(weight, node, s, moments);
        mpq_sub(eta, ends + 1, ends);
        multiply_by(eta, (double)node, (double)s);
        mpq_add(eta, eta, ends);
        made = add_step(matrix, self, weight, eta, 0);
    }
    mpq_clears(weight, eta, NULL);
    rationals_free(moments, s + 1);
    return made;
}

/* This one starts from the identity. */
static bool fill_chain(ball_matrix *matrix, const gram_schedule *self)
{
    const exact_schedule *exact = &self->exact;
    size_t size = gram_size(self->k);
    bool made = true;
    for (size_t from = 0; made && from < exact->chain.size; from++) {
        size_t level = level_of_state(exact, from);
        ball_matrix step;
        made = ball_init(&step, size, 0) && fill_step(&step, self, exact->steps + level, level);
        for (size_t to = banded_begin(exact->chain, from);
             made && to < banded_end(exact->chain, from); to++) {
            if (mpq_sgn(move_of(exact, from, to)) > 0) {
                ball_add_block(matrix, to * size, from * size, move_of(exact, from, to), &step);
            }
        }
        ball_clear(&step);
    }
    mpz_mul_2exp(matrix->unit, matrix->unit, 1);
    return made;
}

static size_t matrix_size(const gram_schedule *self)
{
    return gram_size(self->k) * (self->exact.law == LAW_CHAIN ? self->exact.chain.size : 1);
}

bool gram_schedule_fill(ball_matrix *matrix, gram_schedule *self, long bits)
{
    step_law law = self->exact.law;
    size_t levels = self->exact.levels;
    size_t states = is_listed(self) || levels == 1 ? levels : 2 * levels - 2;
    self->bits = bits;
    return ball_init(matrix, matrix_size(self), law == LAW_CHAIN) &&
           (law == LAW_CYCLE   ? fill_cycle(matrix, self, 0, states)
            : law == LAW_CHAIN ? fill_chain(matrix, self)
            : law == LAW_IID   ? fill_draws(matrix, self)
                               : fill_uniform(matrix, self));
}

static double longest(mpq_srcptr values, size_t count)
{
    size_t bits = 0;
    for (mpq_srcptr at = values; at < values + count; at++) {
        size_t own = mpz_sizeinbase(mpq_numref(at), 2) + mpz_sizeinbase(mpq_denref(at), 2);
        bits = own > bits ? own : bits;
    }
    return (double)bits / 2;
}

/* A row of a step's matrix takes about (k + 2)^4 / 4 products. */
double gram_schedule_seconds(const gram_schedule *self, long bits)
{
    const exact_schedule *exact = &self->exact;
    double k = (double)self->k;
    double n = (double)matrix_size(self);
    double step_bits =
        2 * k *
        (BITS_PER_ORDER + longest(self->t, 1) + longest(self->decay, 1) +
         (longest(exact->steps, exact->levels) + longest(self->momenta, exact->levels)) *
             (self->run->sgd.nesterov ? 3 : 1));
    double steps = exact->law == LAW_UNIFORM ? 2 * k + 1 : (double)self->run->plan.states;
    double filling = steps * (double)gram_size(self->k) * square(square(k + 2)) / 4 *
                     product_seconds(step_bits / 2);
    double period = exact->law == LAW_CYCLE ? self->run->plan.total_weight : 1;
    double products = exact->law == LAW_CYCLE ? steps * (1 + 2 * log2(period / steps)) : 0;
    double each = bits > 0 ? (products + USUAL_SQUARINGS) * product_seconds((double)bits)
                           : (products + n * n / 2) * product_seconds(period * step_bits);
    return filling + n * n * n * each;
}

static bool read_optimizer(gram_schedule *self)
{
    const setting *run = self->run;
    mpq_set_ui(self->t, 1, 1);
    bool read = exact_option(self->t, run, OPTION_SIGMA, 0) &&
                exact_option(self->decay, run, OPTION_WEIGHT_DECAY, 0);
    mpq_mul(self->t, self->t, self->t);
    multiply_by(self->t, run->sgd.loss_scale, run->b);
    for (size_t j = 0; read && j < run->levels; j++) {
        read = exact_option(self->momenta + j, run, OPTION_MOMENTUM, 0) &&
               exact_option(self->momenta + j, run, OPTION_MOMENTA, j);
    }
    return read;
}

/* Without Nesterov, 2 (1 - beta) mu / (b (d + 1) t^2 + mu^2 (1 - beta) / (1 + beta)). */
static void find_variance_end(mpq_ptr eta, const gram_schedule *self)
{
    mpq_t mu, less, sum;
    mpq_inits(mu, less, sum, NULL);
    mpq_set(mu, self->t);
    multiply_by(mu, self->run->b, 1);
    mpq_mul(eta, mu, self->t);
    multiply_by(eta, self->run->d + 1, 1);
    mpq_add(mu, mu, self->decay);
    mpq_set_ui(sum, 1, 1);
    mpq_sub(less, sum, self->momenta);
    mpq_mul(less, less, mu);
    mpq_add(sum, sum, self->momenta);
    mpq_div(sum, mu, sum);
    mpq_mul(sum, sum, less);
    mpq_add(sum, sum, eta);
    mpq_div(eta, less, sum);
    multiply_by(eta, 2, 1);
    mpq_clears(mu, less, sum, NULL);
}

/* A unit of v in which it swings about as far as x does. That keeps the norms of powers tight. */
static void balance(gram_schedule *self)
{
    mpq_t unit;
    mpq_init(unit);
    mpq_set_d(unit,
              exp2(round((log2(self->run->plan.highest) - log2(mean_curvature(self->run))) / 2)));
    mpq_mul(self->t, self->t, unit);
    mpq_mul(self->decay, self->decay, unit);
    mpq_inv(unit, unit);
    exact_schedule_scale(&self->exact, unit);
    mpq_clear(unit);
}

alphacalc_status gram_schedule_read(gram_schedule *self, const setting *run, int s)
{
    *self = (gram_schedule){run, (size_t)s / 2, .momenta = rationals_new(run->levels)};
    mpq_t variance_end;
    mpq_inits(self->t, self->decay, variance_end, NULL);
    alphacalc_status status = !self->momenta         ? context_no_memory(run->caller)
                              : read_optimizer(self) ? ALPHACALC_OK
                                                     : ALPHACALC_BAD_INPUT;
    if (status == ALPHACALC_OK) {
        find_variance_end(variance_end, self);
        status = exact_schedule_build(&self->exact, run, variance_end, NULL);
    }
    if (status == ALPHACALC_OK) {
        balance(self);
    }
    mpq_clear(variance_end);
    return status;
}

void gram_schedule_free(gram_schedule *self)
{
    if (self->exact.run) {
        exact_schedule_free(&self->exact);
    }
    mpq_clears(self->t, self->decay, NULL);
    rationals_free(self->momenta, self->run->levels);
}
