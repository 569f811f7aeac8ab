/* Newton's method makes the residuals equal at all nodes. Their derivative by u is the transition
 * matrix J of the tilted chain, so this is Howard's policy iteration. A cycle is swept backwards,
 * which leaves only its first phase to solve for.
 *
 * The stationary weights of J then give the error: a residual that is off by r(state) moves g by
 * the mean of r under them. */
#include "models/momentum/transfer/eigen.h"

#include "core/numeric.h"
#include "linalg/dense.h"
#include "models/momentum/transfer/resolution.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ITERATIONS = 24 };

/* Newton's method stops at this share of the goal, or when it predicts this share of that. */
#define UNSOLVED_SHARE 0.05
#define PREDICTED_SHARE 0.2

/* Where the stepsize of a cycle and 1 - beta change by less than this share, the errors of one step
 * stand for those of several: a quarter of the steps since the last jump, but at most so many. */
#define SIMILAR_STEPS 0.1
enum { LONGEST_STRIDE = 12 };

/* I - J is singular. With this added to its diagonal, one solve finds the stationary weights. */
#define SHIFT 1e-13

/* An error is this many times the change that a finer rule or a place between the nodes shows, plus
 * this share of what cancelled in that, or less of it along an axis with more than a few nodes.
 * Calibrated by tests/bench/momentum_random.c. */
#define CHANGE_MARGIN 2.5
#define UNCANCELLED 0.05
#define FEW_NODES 8.0

/* A finer rule also keeps nodes that are lighter by this much, as a log. */
#define FINER_DEPTH 2.0

/* A sweep looks at the clock once in so many phases. A shorter one is finished whatever the budget.
 */
enum { TIMED_PHASES = 256 };

typedef struct {
    transfer *op;
    double s;
    size_t unknowns; /* the nodes of every phase of a chain, or of a cycle's first phase */
    dense_band system;
    step_means *means; /* of each unknown */
    double *weights, *change;
    double *rows;        /* of J, for one node */
    double *masses;      /* scratch, for each node */
    double *products[3]; /* square matrices, for a cycle */
    double offset;       /* of the residuals that the sweep has taken up */
} newton;

static bool is_swept(const transfer *op)
{
    return !op->graph.is_chain && op->graph.phases > 1;
}

static bool newton_init(newton *self, transfer *op, double s)
{
    size_t nodes = op->nodes.size;
    bool chained = op->graph.is_chain;
    size_t count = chained ? op->graph.phases * nodes : nodes;
    size_t width = (chained ? op->run->plan.moves.bandwidth + 1 : 1) * nodes - 1;
    *self = (newton){op, s, count,
                     .system = {.size = count, .width = width < count ? width : count - 1}};
    self->system.cells = malloc(count * dense_band_stride(self->system) * sizeof(double));
    self->system.pivots = malloc(count * sizeof(int));
    self->means = malloc(count * sizeof(step_means));
    size_t square_cells = is_swept(op) ? nodes * nodes : 0;
    self->weights =
        calloc(2 * count + (op->graph.most_moves + 1) * nodes + 3 * square_cells, sizeof(double));
    if (!self->system.cells || !self->system.pivots || !self->means || !self->weights) {
        return false;
    }
    self->change = self->weights + count;
    self->masses = self->change + count;
    self->rows = self->masses + nodes;
    for (size_t i = 0; i < 3; i++) {
        self->products[i] = self->rows + op->graph.most_moves * nodes + i * square_cells;
    }
    return true;
}

static void newton_free(newton *self)
{
    free(self->system.cells);
    free(self->system.pivots);
    free(self->means);
    free(self->weights);
}

static step_means residual_at(const newton *self, size_t phase, size_t node, double *rows)
{
    transfer *op = self->op;
    return transfer_residual(op, (quadrature){&op->graph, &op->noise}, self->s, phase,
                             mesh_place(&op->nodes, node, MESH_AXES), rows);
}

static void subtract_row(const newton *self, size_t row, size_t phase, const double *entries)
{
    size_t nodes = self->op->nodes.size;
    double *cells = dense_band_cell(self->system, row, phase * nodes);
    for (size_t j = 0; j < nodes; j++) {
        cells[j] -= entries[j];
    }
}

/* Adds values at the nodes, less `level`, to one phase's u. Destroys them. */
static void add_to_u(transfer *op, size_t phase, double *values, double level)
{
    for (size_t i = 0; i < op->nodes.size; i++) {
        values[i] -= level;
    }
    mesh_fit(&op->nodes, transfer_u(op, phase).reach, values);
    for (size_t i = 0; i < op->nodes.size; i++) {
        op->terms[phase * op->nodes.size + i] += values[i];
    }
}

/* False if the caller's time runs out. */
static bool linearize_cycle(newton *self)
{
    transfer *op = self->op;
    size_t nodes = op->nodes.size;
    double *product = self->products[0];
    double *spare = self->products[1];
    for (size_t phase = op->graph.phases; phase-- > 0;) {
        if ((phase + 1) % TIMED_PHASES == 0 && context_seconds_left(op->run->caller) <= 0) {
            return false;
        }
        bool is_last = phase + 1 == op->graph.phases;
        double *rows = is_last ? product : self->products[2];
        for (size_t i = 0; i < nodes; i++) {
            self->means[i] = residual_at(self, phase, i, rows + i * nodes);
            self->change[i] = self->means[i].value;
        }
        if (phase > 0) {
            /* The last node is next to z = 0, where most of the state is. */
            polynomial u = transfer_u(op, phase);
            double level = self->change[nodes - 1] +
                           polynomial_at(&u, mesh_place(&op->nodes, nodes - 1, MESH_AXES));
            add_to_u(op, phase, self->change, level);
            self->offset += level;
        }
        if (!is_last) {
            dense_multiply(1, matrix_of(rows, nodes, nodes), matrix_of(product, nodes, nodes), 0,
                           matrix_of(spare, nodes, nodes));
            double *done = spare;
            spare = product;
            product = done;
        }
    }
    for (size_t i = 0; i < nodes; i++) {
        subtract_row(self, i, 0, product + i * nodes);
    }
    return true;
}

/* Finds the residuals, I - J and its stationary weights. False if that fails. */
static bool linearize(newton *self)
{
    const move_graph *graph = &self->op->graph;
    size_t nodes = self->op->nodes.size;
    memset(self->system.cells, 0,
           self->unknowns * dense_band_stride(self->system) * sizeof(double));
    self->offset = 0;
    if (is_swept(self->op) && !linearize_cycle(self)) {
        return false;
    }
    for (size_t row = 0; !is_swept(self->op) && row < self->unknowns; row++) {
        size_t first = graph->first[row / nodes];
        self->means[row] = residual_at(self, row / nodes, row % nodes, self->rows);
        for (size_t k = first; k < graph->first[row / nodes + 1]; k++) {
            subtract_row(self, row, graph->moves[k].to, self->rows + (k - first) * nodes);
        }
    }
    for (size_t row = 0; row < self->unknowns; row++) {
        *dense_band_cell(self->system, row, row) += 1 + SHIFT;
        self->weights[row] = graph->is_chain ? self->op->run->plan.weights[row / nodes] : 1;
    }
    if (dense_band_factor(self->system) != ALPHACALC_OK) {
        return false;
    }
    double sum = 0;
    for (int round = 0; round < 2; round++) {
        dense_band_solve(self->system, true, self->weights);
        sum = 0;
        for (size_t row = 0; row < self->unknowns; row++) {
            sum += self->weights[row];
        }
        for (size_t row = 0; row < self->unknowns; row++) {
            self->weights[row] /= sum;
        }
    }
    return isfinite(sum) && sum != 0;
}

/* The size of u's terms from `first` on, in one phase. */
static double spread_of_u(const transfer *op, size_t phase, size_t first)
{
    double sum = 0;
    for (size_t i = first; i < op->nodes.size; i++) {
        sum += fabs(op->terms[phase * op->nodes.size + i]);
    }
    return sum;
}

/* Adds what one phase's nodes tell of the slope, the rounding and the reach. */
static void add_means(const newton *self, size_t phase, const step_means *means,
                      const double *weights, eigenvalue *sums)
{
    const transfer *op = self->op;
    double spread = spread_of_u(op, phase, 1);
    double bend = spread_of_u(op, phase, 2) / transfer_u(op, phase).reach;
    memcpy(self->masses, weights, op->nodes.size * sizeof *weights);
    mesh_smooth(&op->nodes, MESH_TILT, self->masses);
    /* The roundings of a sum, and that of beta, which moves 1 - beta. */
    double roundings = 64 + 4 / (1 - op->run->sgd.beta);
    for (size_t i = 0; i < op->nodes.size; i++) {
        const step_means *at = &means[i];
        bool is_small = self->s * at->size < 1e-5;
        sums->slope += weights[i] * (is_small ? (at->square - square(at->gain)) / 2
                                              : (at->gain - at->value) / self->s);
        sums->rounding += fabs(weights[i]) * (ROUNDOFF * (roundings * at->size + 8 * spread) +
                                              at->rounding + 2 * (double)LDBL_EPSILON);
        /* Past its reach, u goes on at the slope that it has, and bends as log norm does. */
        sums->errors[AXIS_REACH] +=
            fabs(self->masses[i]) * (4 * at->leak * bend + 2 * at->leak_tilt);
    }
}

/* A better way to take the mean, for one axis. */
typedef struct {
    move_graph graph;
    noise_rule noise[AXIS_STEPSIZE - AXIS_X];
} finer_rules;

static void finer_rules_free(finer_rules *rules)
{
    if (rules) {
        move_graph_free(&rules->graph);
        for (size_t i = 0; i < LENGTH(rules->noise); i++) {
            noise_rule_free(&rules->noise[i]);
        }
    }
    free(rules);
}

static finer_rules *finer_rules_new(const transfer *op, double s)
{
    finer_rules *rules = calloc(1, sizeof *rules);
    bool made = rules != NULL;
    for (axis i = AXIS_X; made && i <= AXIS_STEPSIZE; i++) {
        resolution size = op->size;
        size.orders[i] = finer_order(size.orders[i]);
        size.depth += FINER_DEPTH;
        if (resolution_uses(op, i) && i == AXIS_STEPSIZE) {
            made = move_graph_build(&rules->graph, op->run, size.orders[i]);
        } else if (resolution_uses(op, i)) {
            noise_rule *rule = &rules->noise[i - AXIS_X];
            *rule = op->noise;
            rule->nodes = (noise_nodes){0};
            noise_design design = transfer_noise(op, &size, s);
            made = noise_rule_design(rule, &design);
        }
    }
    if (!made) {
        finer_rules_free(rules);
    }
    return made ? rules : NULL;
}

/* The error that the changes in `masses` stand for. Between the nodes, a residual alternates in
 * sign as the next Chebyshev term does, and cancels wherever the weights are smooth. */
static double error_of_changes(const newton *self, axis which)
{
    const mesh *nodes = &self->op->nodes;
    double whole = 0;
    for (size_t i = 0; i < nodes->size; i++) {
        whole += fabs(self->masses[i]);
    }
    int along = which == AXIS_COSINE ? MESH_COSINE : MESH_TILT;
    mesh_smooth(nodes, along, self->masses);
    double left = 0;
    for (size_t i = 0; i < nodes->size; i++) {
        left += fabs(self->masses[i]);
    }
    double count = (double)nodes->axes[along].count;
    return CHANGE_MARGIN * left + UNCANCELLED * smaller(square(FEW_NODES / count), 1) * whole;
}

/* How the residuals change between the nodes, and under finer rules. */
static void add_errors(const newton *self, finer_rules *finer, size_t phase,
                       const step_means *means, const double *weights, double steps,
                       eigenvalue *sums)
{
    transfer *op = self->op;
    for (axis k = 0; finer && k < AXIS_REACH; k++) {
        quadrature rule = {k == AXIS_STEPSIZE ? &finer->graph : &op->graph,
                           k >= AXIS_X && k <= AXIS_Y ? &finer->noise[k - AXIS_X] : &op->noise};
        if (!resolution_uses(op, k)) {
            continue;
        }
        for (size_t i = 0; i < op->nodes.size; i++) {
            place where = mesh_place(&op->nodes, i, k < AXIS_X ? (int)k : MESH_AXES);
            double other = transfer_residual(op, rule, self->s, phase, where, NULL).value;
            self->masses[i] = weights[i] * (other - means[i].value);
        }
        sums->errors[k] += steps * error_of_changes(self, k);
    }
}

static bool are_similar(const move *a, const move *b)
{
    return fabs(a->step - b->step) <= SIMILAR_STEPS * a->step &&
           fabs(a->beta - b->beta) <= SIMILAR_STEPS * (1 - a->beta);
}

/* How many steps, from `phase` on, share their errors. `calm` counts those since the last jump. */
static size_t stride_at(const move_graph *graph, size_t phase, size_t *calm)
{
    const move *first = &graph->moves[phase];
    *calm = phase > 0 && are_similar(first - 1, first) ? *calm : 0;
    size_t stride = 1;
    while (stride < LONGEST_STRIDE && stride < *calm / 4 && phase + stride < graph->phases &&
           are_similar(first, first + stride)) {
        stride++;
    }
    *calm += stride;
    return stride;
}

/* Carries the weights round the cycle. */
static void survey_cycle(newton *self, finer_rules *finer, eigenvalue *sums)
{
    size_t nodes = self->op->nodes.size;
    size_t calm = 0;
    for (size_t phase = 0, sampled = 0; phase < self->op->graph.phases; phase++) {
        memset(self->change, 0, nodes * sizeof(double));
        for (size_t i = 0; i < nodes; i++) {
            self->means[i] = residual_at(self, phase, i, self->rows);
            for (size_t j = 0; j < nodes; j++) {
                self->change[j] += self->weights[i] * self->rows[j];
            }
        }
        add_means(self, phase, self->means, self->weights, sums);
        if (phase == sampled) {
            size_t stride = stride_at(&self->op->graph, phase, &calm);
            add_errors(self, finer, phase, self->means, self->weights, (double)stride, sums);
            sampled += stride;
        }
        memcpy(self->weights, self->change, nodes * sizeof(double));
    }
}

static void survey_unknowns(const newton *self, finer_rules *finer, eigenvalue *sums)
{
    size_t nodes = self->op->nodes.size;
    for (size_t first = 0; first < self->unknowns; first += nodes) {
        add_means(self, first / nodes, self->means + first, self->weights + first, sums);
        add_errors(self, finer, first / nodes, self->means + first, self->weights + first, 1, sums);
    }
}

static double steps_of(const transfer *op)
{
    return is_swept(op) ? (double)op->graph.phases : 1;
}

/* From the unknowns alone; for a cycle, the slope is that of its first step. */
static eigenvalue read_off(const newton *self, double *level)
{
    eigenvalue found = {0};
    survey_unknowns(self, NULL, &found);
    *level = 0;
    for (size_t i = 0; i < self->unknowns; i++) {
        *level += self->weights[i] * self->means[i].value;
    }
    for (size_t i = 0; i < self->unknowns; i++) {
        found.unsolved += fabs(self->weights[i] * (self->means[i].value - *level));
    }
    found.value = (*level + self->offset) / steps_of(self->op);
    found.unsolved /= steps_of(self->op);
    return found;
}

/* Takes Newton's step. The weights make `level` right to first order in it, so what is returned,
 * s times its square, bounds the error of g. */
static double update(newton *self, double level)
{
    size_t nodes = self->op->nodes.size;
    for (size_t i = 0; i < self->unknowns; i++) {
        self->change[i] = self->means[i].value - level;
    }
    dense_band_solve(self->system, false, self->change);
    /* A constant changes nothing, and the shift has magnified its rounding. */
    double constant = 0;
    for (size_t i = 0; i < self->unknowns; i++) {
        constant += self->weights[i] * self->change[i];
    }
    double second_order = 0;
    for (size_t i = 0; i < self->unknowns; i++) {
        second_order += fabs(self->weights[i]) * square(self->change[i] - constant);
    }
    for (size_t first = 0; first < self->unknowns; first += nodes) {
        add_to_u(self->op, first / nodes, self->change + first, constant);
    }
    return (self->s > 0 ? larger(self->s, 1) : 0) * second_order / steps_of(self->op);
}

static bool iterate(newton *self, accuracy wanted, thoroughness needed, eigenvalue *found)
{
    /* The errors of a cycle are found from u in every phase, which only another sweep updates. */
    bool may_predict = needed != FIND_ERRORS || !is_swept(self->op);
    double before = INFINITY;
    for (int i = 0; i < MOST_ITERATIONS && linearize(self); i++) {
        double level = 0;
        *found = read_off(self, &level);
        double enough = larger(UNSOLVED_SHARE * accuracy_goal(wanted, found), found->rounding / 4);
        bool stalled = found->unsolved > before / 2 && found->unsolved < 1e3 * found->rounding;
        if (stalled || found->unsolved <= enough) {
            return true;
        }
        if (!isfinite(found->unsolved) || (i > 3 && found->unsolved > 4 * before)) {
            return false;
        }
        before = smaller(before, found->unsolved);
        double left = update(self, level);
        if (may_predict && left <= PREDICTED_SHARE * enough) {
            found->unsolved = left;
            for (size_t row = 0; row < self->unknowns; row++) {
                self->means[row].gain += level - self->means[row].value;
                self->means[row].value = level;
            }
            return true;
        }
    }
    return false;
}

static bool survey(newton *self, bool with_errors, eigenvalue *found)
{
    finer_rules *finer = with_errors ? finer_rules_new(self->op, self->s) : NULL;
    eigenvalue sums = {0};
    if (is_swept(self->op)) {
        survey_cycle(self, finer, &sums);
    } else {
        survey_unknowns(self, finer, &sums);
    }
    double steps = steps_of(self->op);
    found->slope = sums.slope / steps;
    found->rounding = sums.rounding / steps;
    for (axis i = 0; with_errors && i < AXES; i++) {
        found->errors[i] = sums.errors[i] / steps;
    }
    bool surveyed = finer || !with_errors;
    finer_rules_free(finer);
    return surveyed;
}

alphacalc_status transfer_solve(transfer *self, double s, accuracy wanted, thoroughness level,
                                eigenvalue *found)
{
    newton work;
    noise_design design = transfer_noise(self, &self->size, s);
    bool ready = newton_init(&work, self, s) && noise_rule_design(&self->noise, &design);
    eigenvalue fresh = {0};
    if (ready && iterate(&work, wanted, level, &fresh)) {
        found->value = fresh.value;
        found->unsolved = fresh.unsolved;
        ready =
            (level == FIND_VALUE && is_swept(self)) || survey(&work, level == FIND_ERRORS, found);
    } else {
        found->unsolved = INFINITY;
        memset(self->terms, 0, self->graph.phases * self->nodes.size * sizeof(double));
    }
    newton_free(&work);
    return ready && !self->out_of_memory ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
}
