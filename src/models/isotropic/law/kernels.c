#include "models/isotropic/law/kernels.h"

#include "core/threads.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* Doubles in all matrices together, some 500 MB; and the time of one solution on a slow core. */
#define MOST_CELLS 6e7
#define MOST_SECONDS 12.
#define PRODUCTS_PER_SECOND 5e9

#define MOST_NODES 2500.

/* Products of smaller entries would be subnormal, and a hundred times as slow. */
#define NEGLIGIBLE 1e-120

double kernels_most_nodes(const setting *run, const step_graph *graph)
{
    double states = (double)graph->states;
    double matrices = (double)graph->stages + 4 + (graph->moves ? 3 * states : 0);
    double products = graph->moves ? 7 * states : 1;
    for (size_t state = 1, lasted = 1; !graph->moves && state < graph->states; state++) {
        lasted = graph->stage_of[state] == graph->stage_of[state - 1] ? lasted + 1 : 1;
        products += lasted == 1 ? 1 : (lasted & (lasted - 1)) == 0 ? 1.5 : 0;
    }
    double seconds = clamp(context_seconds_left(run->caller), 0, MOST_SECONDS);
    return smaller(
        smaller(sqrt(MOST_CELLS / matrices), cbrt(seconds * PRODUCTS_PER_SECOND / products)),
        MOST_NODES);
}

static alphacalc_status fill_rows(matrix generator, const mesh *grid, const kernel_maker *maker,
                                  int threads)
{
    bool has_memory = true;
    bool is_filled = true;
#pragma omp parallel num_threads(threads_granted(threads)) reduction(&& : has_memory, is_filled)
    {
        tally atoms = {grid, calloc(grid->size, sizeof *atoms.sums), 0};
        void *scratch = malloc(maker->scratch_size + 1);
        has_memory = atoms.sums && scratch;
#pragma omp for schedule(dynamic, 4)
        for (size_t node = 0; node < grid->size; node++) {
            is_filled = is_filled && has_memory &&
                        maker->fill(maker->context, node, &atoms, scratch,
                                    generator.cells + node * generator.stride);
        }
        free(atoms.sums);
        free(scratch);
    }
    return !has_memory ? ALPHACALC_NO_MEMORY : is_filled ? ALPHACALC_OK : ALPHACALC_INACCURATE;
}

/* (1 + total)(1 + next) = 1 + total + next + total next */
static void compose(matrix total, matrix next, matrix scratch)
{
    size_t cells = total.rows * total.columns;
    memcpy(scratch.cells, next.cells, cells * sizeof(double));
    dense_multiply(1, total, next, 1, scratch);
    for (size_t i = 0; i < cells; i++) {
        double sum = total.cells[i] + scratch.cells[i];
        total.cells[i] = fabs(sum) < NEGLIGIBLE ? 0 : sum;
    }
}

/* A stage that lasts is raised to its power by squaring. */
static bool multiply_cycle(const kernels *self)
{
    const step_graph *graph = self->graph;
    size_t cells = self->width * self->width;
    double *memory = malloc(2 * cells * sizeof *memory);
    matrix power = matrix_of(memory, self->width, self->width);
    for (size_t first = 0, end = 0; memory && first < graph->states; first = end) {
        matrix scratch = matrix_of(memory + cells, self->width, self->width);
        while (end < graph->states && graph->stage_of[end] == graph->stage_of[first]) {
            end++;
        }
        memcpy(power.cells, kernel_of_state(self, first).cells, cells * sizeof *memory);
        for (size_t left = end - first; left > 0; left /= 2) {
            if (left % 2) {
                compose(kernel_of_cycle(self), power, scratch);
            }
            if (left > 1) {
                compose(power, power, scratch);
            }
        }
    }
    free(memory);
    return memory;
}

alphacalc_status kernels_make(kernels *self, const setting *run, const step_graph *graph,
                              const mesh *grid, const kernel_maker *maker)
{
    size_t width = grid->size + 1;
    *self = (kernels){graph, grid->size, width,
                      calloc((graph->stages + 1) * width * width, sizeof *self->cells)};
    alphacalc_status status = self->cells ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
    for (size_t i = 0; status == ALPHACALC_OK && i < graph->stages * graph->width; i++) {
        if (graph->atoms[i].t == 0) {
            continue;
        }
        context_progress(run->caller, NAN);
        status =
            context_seconds_left(run->caller) > 0 && maker->prepare(maker->context, graph->atoms[i])
                ? fill_rows(kernel_of_stage(self, i / graph->width), grid, maker, run->threads)
                : ALPHACALC_INACCURATE;
    }
    if (status == ALPHACALC_OK && !graph->moves && graph->states > 1 && !multiply_cycle(self)) {
        status = ALPHACALC_NO_MEMORY;
    }
    return status;
}

void kernels_free(kernels *self)
{
    free(self->cells);
    self->cells = NULL;
}

void kernel_step(matrix generator, const double *before, double *after)
{
    dense_apply(1, matrix_transposed(generator), before, 0, after);
    add_multiple(after, 1, before, generator.rows);
}

void kernels_follow(const kernels *self, const double *left, double *entered)
{
    const chain *moves = self->graph->moves;
    size_t width = self->width;
    memset(entered, 0, moves->states * width * sizeof *entered);
    for (size_t state = 0; state < moves->states; state++) {
        for (size_t move = moves->first[state]; move < moves->first[state + 1]; move++) {
            add_multiple(entered + moves->target[move] * width, moves->probability[move],
                         left + state * width, width);
        }
    }
}

void kernels_advance(const kernels *self, double *rows, double *scratch)
{
    for (size_t state = 0; state < self->graph->states; state++) {
        kernel_step(kernel_of_state(self, state), rows + state * self->width,
                    scratch + state * self->width);
    }
    kernels_follow(self, scratch, rows);
}
