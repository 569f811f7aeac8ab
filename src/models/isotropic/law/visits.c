#include "models/isotropic/law/visits.h"

#include <stdlib.h>

/* x = source + x (1 + G) over a whole cycle, where nothing enters the sink. */
static alphacalc_status solve_cycle(const kernels *steps, size_t sink, matrix sources)
{
    size_t nodes = steps->nodes;
    matrix cycle = kernel_of_cycle(steps);
    matrix system = matrix_of(malloc(nodes * nodes * sizeof(double)), nodes, nodes);
    int *pivots = malloc(nodes * sizeof *pivots);
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (system.cells && pivots) {
        for (size_t i = 0; i < nodes; i++) {
            for (size_t j = 0; j < nodes; j++) {
                system.cells[i * nodes + j] =
                    j == sink ? i == j : -cycle.cells[i * cycle.stride + j];
            }
        }
        status = dense_factor(system, pivots);
    }
    if (status == ALPHACALC_OK) {
        dense_divide(sources, system, pivots);
    }
    free(system.cells);
    free(pivots);
    return status;
}

alphacalc_status count_visits(const kernels *steps, size_t sink, double *laws, size_t count)
{
    size_t states = steps->graph->states;
    size_t width = steps->width;
    for (size_t row = 0; row < count * states; row++) {
        laws[row * width + steps->nodes] = 0;
    }
    if (steps->graph->moves) {
        return count_chain_visits(steps, sink, laws, count);
    }
    alphacalc_status status =
        solve_cycle(steps, sink, (matrix){laws, count, steps->nodes, states * width, false});
    for (size_t row = 0; status == ALPHACALC_OK && row < count * states; row++) {
        if (row % states > 0) {
            kernel_step(kernel_of_state(steps, row % states - 1), laws + (row - 1) * width,
                        laws + row * width);
            laws[row * width + steps->nodes] = 0;
        }
    }
    return status;
}
