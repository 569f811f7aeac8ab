/* For a chain, the visits solve x_j = source_j + sum over i of x_i P_ij (1 + G_i). A chain with few
 * moves is solved by eliminating its states one by one, and any other by GMRES. */
#include "models/isotropic/law/visits.h"

#include "linalg/gmres.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* Elimination is taken while the band of the moves is this narrow, or the states are this few. */
enum { NARROW_BAND = 2, FEW_STATES = 6 };

/* GMRES ends once a correction is this small beside the visits. Each round resolves them some ten
 * decades further into the tail. */
#define SETTLED 1e-10
enum { MOST_ROUNDS = 40 };

typedef struct {
    const kernels *steps;
    size_t states, nodes, sink;
    double **blocks; /* of the system, for each pair of states; NULL for 0 */
    int *pivots;     /* for each state, and one more */
} block_system;

static matrix block_at(const block_system *self, size_t from, size_t to)
{
    return matrix_of(self->blocks[from * self->states + to], self->nodes, self->nodes);
}

static bool make_block(const block_system *self, size_t from, size_t to)
{
    double **block = &self->blocks[from * self->states + to];
    *block = *block ? *block : calloc(self->nodes * self->nodes, sizeof **block);
    return *block;
}

/* block += identity I + factor G */
static void add_kernel(matrix block, double identity, double factor, matrix generator)
{
    for (size_t i = 0; i < block.rows; i++) {
        add_multiple(block.cells + i * block.stride, factor, generator.cells + i * generator.stride,
                     block.columns);
        block.cells[i * block.stride + i] += identity;
    }
}

/* A diagonal block has the chance of leaving as the sum of the other moves, which keeps its digits.
 */
static bool fill_blocks(const block_system *self, bool only_diagonal)
{
    const step_graph *graph = self->steps->graph;
    const chain *moves = graph->moves;
    for (size_t from = 0; from < self->states; from++) {
        matrix generator = kernel_of_state(self->steps, from);
        double leaving = 0;
        double staying = 0;
        for (size_t move = moves->first[from]; move < moves->first[from + 1]; move++) {
            size_t to = moves->target[move];
            double p = moves->probability[move];
            *(to == from ? &staying : &leaving) += p;
            if (to != from && !only_diagonal) {
                if (!make_block(self, from, to)) {
                    return false;
                }
                add_kernel(block_at(self, from, to), -p, -p, generator);
            }
        }
        if (!make_block(self, from, from)) {
            return false;
        }
        add_kernel(block_at(self, from, from), leaving, -staying, generator);
        matrix entering = block_at(self, from, graph->anchor);
        for (size_t i = 0; entering.cells && i < self->nodes; i++) {
            entering.cells[i * self->nodes + self->sink] = from == graph->anchor && i == self->sink;
        }
    }
    return true;
}

static matrix rows_of_state(const block_system *self, double *laws, size_t count, size_t state)
{
    size_t width = self->steps->width;
    return (matrix){laws + state * width, count, self->nodes, self->states * width, false};
}

/* ---- Elimination ---- */

/* From both ends towards the anchor, which keeps the band. */
static size_t state_in_turn(const block_system *self, size_t turn)
{
    size_t anchor = self->steps->graph->anchor;
    return turn < anchor ? turn : self->states - 1 - (turn - anchor);
}

static alphacalc_status eliminate(const block_system *self, size_t turn, double *laws, size_t count)
{
    size_t state = state_in_turn(self, turn);
    matrix pivot = block_at(self, state, state);
    matrix sources = rows_of_state(self, laws, count, state);
    alphacalc_status status = dense_factor(pivot, self->pivots);
    if (status != ALPHACALC_OK) {
        return status;
    }
    dense_divide(sources, pivot, self->pivots);
    for (size_t later = turn + 1; later < self->states; later++) {
        matrix entering = block_at(self, state_in_turn(self, later), state);
        if (entering.cells) {
            dense_divide(entering, pivot, self->pivots);
        }
    }
    for (size_t next = turn + 1; next < self->states; next++) {
        size_t to = state_in_turn(self, next);
        matrix leaving = block_at(self, state, to);
        for (size_t later = turn + 1; leaving.cells && later < self->states; later++) {
            size_t from = state_in_turn(self, later);
            if (block_at(self, from, state).cells) {
                if (!make_block(self, from, to)) {
                    return ALPHACALC_NO_MEMORY;
                }
                dense_multiply(-1, block_at(self, from, state), leaving, 1,
                               block_at(self, from, to));
            }
        }
        if (leaving.cells) {
            dense_multiply(-1, sources, leaving, 1, rows_of_state(self, laws, count, to));
        }
    }
    return ALPHACALC_OK;
}

static alphacalc_status solve_directly(const block_system *self, double *laws, size_t count)
{
    alphacalc_status status = fill_blocks(self, false) ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
    for (size_t turn = 0; status == ALPHACALC_OK && turn < self->states; turn++) {
        status = eliminate(self, turn, laws, count);
    }
    for (size_t turn = self->states; status == ALPHACALC_OK && turn-- > 0;) {
        size_t state = state_in_turn(self, turn);
        for (size_t later = turn + 1; later < self->states; later++) {
            size_t from = state_in_turn(self, later);
            if (block_at(self, from, state).cells) {
                dense_multiply(-1, rows_of_state(self, laws, count, from),
                               block_at(self, from, state), 1,
                               rows_of_state(self, laws, count, state));
            }
        }
    }
    return status;
}

/* ---- GMRES ---- */

/* The preconditioner solves for a chain that forgets its state at once, and then for one that never
 * leaves it. */
typedef struct {
    const block_system *system;
    size_t size;
    matrix mean;     /* the factors of the first */
    double *scale;   /* of each unknown */
    double *scratch; /* four vectors */
} iteration;

/* y = x - (one step of x) */
static void apply_system(const iteration *self, const double *x, double *y)
{
    const kernels *steps = self->system->steps;
    memcpy(y, x, self->size * sizeof *y);
    kernels_advance(steps, y, self->scratch);
    y[steps->graph->anchor * steps->width + self->system->sink] = 0;
    for (size_t i = 0; i < self->size; i++) {
        y[i] = i % steps->width < steps->nodes ? x[i] - y[i] : 0;
    }
}

static void precondition(const iteration *self, double *x)
{
    const block_system *system = self->system;
    const double *shares = system->steps->graph->shares;
    size_t width = system->steps->width;
    double *coarse = self->scratch + self->size;
    double *image = coarse + self->size;
    memset(image, 0, width * sizeof *image);
    for (size_t state = 0; state < system->states; state++) {
        add_multiple(image, 1, x + state * width, width);
    }
    dense_divide(matrix_of(image, 1, system->nodes), self->mean,
                 system->pivots + system->states * system->nodes);
    for (size_t i = 0; i < self->size; i++) {
        coarse[i] = shares[i / width] * image[i % width];
    }
    apply_system(self, coarse, image);
    add_multiple(x, -1, image, self->size);
    for (size_t state = 0; state < system->states; state++) {
        dense_divide(rows_of_state(system, x, 1, state), block_at(system, state, state),
                     system->pivots + state * system->nodes);
    }
    add_multiple(x, 1, coarse, self->size);
}

static void apply_scaled(void *context, const double *x, double *y)
{
    const iteration *self = context;
    double *plain = self->scratch + 3 * self->size;
    for (size_t i = 0; i < self->size; i++) {
        plain[i] = x[i] * self->scale[i];
    }
    apply_system(self, plain, y);
    precondition(self, y);
    for (size_t i = 0; i < self->size; i++) {
        y[i] /= self->scale[i];
    }
}

static alphacalc_status factor_preconditioner(const iteration *self)
{
    const block_system *system = self->system;
    const step_graph *graph = system->steps->graph;
    size_t nodes = system->nodes;
    alphacalc_status status = fill_blocks(system, true) ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
    for (size_t state = 0; status == ALPHACALC_OK && state < system->states; state++) {
        add_kernel(self->mean, 0, -graph->shares[state], kernel_of_state(system->steps, state));
        status = dense_factor(block_at(system, state, state), system->pivots + state * nodes);
    }
    for (size_t i = 0; i < nodes; i++) {
        double *cell = self->mean.cells + i * nodes + system->sink;
        *cell += graph->shares[graph->anchor] * ((i == system->sink) - *cell);
    }
    return status == ALPHACALC_OK
               ? dense_factor(self->mean, system->pivots + system->states * nodes)
               : status;
}

/* An unknown is measured against the largest from its node up, so the tail keeps its digits. */
static void choose_scale(const iteration *self, const double *x, const double *correction)
{
    size_t width = self->system->steps->width;
    for (size_t i = self->size; i-- > 0;) {
        double above = (i + 1) % width ? self->scale[i + 1] : 1e-150;
        self->scale[i] = larger(above, fabs(x[i]) + fabs(correction[i]));
    }
}

static bool iterate(iteration *self, double *law, double *x, double *basis)
{
    double *change = x + self->size;
    bool is_settled = false;
    memset(x, 0, self->size * sizeof *x);
    for (int round = 0; !is_settled && round < MOST_ROUNDS; round++) {
        apply_system(self, x, basis);
        for (size_t i = 0; i < self->size; i++) {
            basis[i] = law[i] - basis[i];
        }
        precondition(self, basis);
        choose_scale(self, x, basis);
        for (size_t i = 0; i < self->size; i++) {
            basis[i] /= self->scale[i];
        }
        double goal = SETTLED * sqrt((double)self->size);
        is_settled = sqrt(dot(basis, basis, self->size)) < goal;
        gmres(&(linear_map){self->size, apply_scaled, self}, goal / 10, basis, change);
        for (size_t i = 0; i < self->size; i++) {
            x[i] += change[i] * self->scale[i];
        }
    }
    memcpy(law, x, self->size * sizeof *law);
    return is_settled;
}

static alphacalc_status solve_iteratively(const block_system *system, double *laws, size_t count)
{
    size_t nodes = system->nodes;
    size_t size = system->states * system->steps->width;
    double *memory = calloc((GMRES_STEPS + 8) * size + nodes * nodes, sizeof *memory);
    if (!memory) {
        return ALPHACALC_NO_MEMORY;
    }
    iteration self = {system, size, matrix_of(memory + (GMRES_STEPS + 8) * size, nodes, nodes),
                      memory, memory + size};
    alphacalc_status status = factor_preconditioner(&self);
    for (size_t i = 0; status == ALPHACALC_OK && i < count; i++) {
        status = iterate(&self, laws + i * size, memory + 5 * size, memory + 7 * size)
                     ? ALPHACALC_OK
                     : ALPHACALC_INACCURATE;
    }
    free(memory);
    return status;
}

alphacalc_status count_chain_visits(const kernels *steps, size_t sink, double *laws, size_t count)
{
    size_t states = steps->graph->states;
    block_system self = {steps,
                         states,
                         steps->nodes,
                         sink,
                         calloc(states * states, sizeof *self.blocks),
                         malloc((states + 1) * steps->nodes * sizeof *self.pivots)};
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (self.blocks && self.pivots) {
        bool is_narrow = steps->graph->moves->bandwidth <= NARROW_BAND || states <= FEW_STATES;
        status = (is_narrow ? solve_directly : solve_iteratively)(&self, laws, count);
    }
    for (size_t i = 0; self.blocks && i < states * states; i++) {
        free(self.blocks[i]);
    }
    free(self.blocks);
    free(self.pivots);
    return status;
}
