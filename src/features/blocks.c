#include "features/blocks.h"

#include "core/numeric.h"
#include "core/threads.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* A block has about BLOCK_CELLS numbers, which the second cache holds. With fewer than FEWEST_ROWS,
 * OpenBLAS spends its time on packing the other factor. */
enum { BLOCK_CELLS = 32768, FEWEST_ROWS = 1024 };

/* A thread is worth waking for this many multiplications: about 2 ms. */
#define WORK_PER_THREAD 3e7

/* The threads' scratch may take a quarter of the table's memory, or this many doubles. */
#define FREE_SCRATCH 4e6

static size_t choose_team(const row_pass *pass, size_t blocks, size_t scratch)
{
    double cells = (double)pass->rows.rows * (double)pass->rows.columns;
    double work =
        (double)pass->rows.rows * square((double)pass->scratch_width + (double)pass->sum_size) / 2;
    double most =
        smaller(work / WORK_PER_THREAD, larger(cells / 4, FREE_SCRATCH) / (double)scratch);
    return (size_t)threads_granted(
        (int)clamp(smaller(most, (double)blocks), 1, larger(pass->threads, 1)));
}

bool row_pass_run(const row_pass *pass, double *sum)
{
    size_t count = pass->rows.rows;
    size_t size = pass->sum_size;
    size_t height = BLOCK_CELLS / (pass->scratch_width ? pass->scratch_width : size);
    height = height > FEWEST_ROWS ? height : FEWEST_ROWS;
    size_t blocks = (count + height - 1) / height;
    height = (count + blocks - 1) / blocks;
    size_t each = height * pass->scratch_width + size * size;
    size_t team = choose_team(pass, blocks, each);
    double *memory = malloc(team * each * sizeof *memory);
    if (!memory) {
        return false;
    }
    if (size > 0) {
        memset(sum, 0, size * size * sizeof *sum);
    }
#pragma omp parallel for ordered schedule(dynamic) num_threads((int)team)
    for (size_t first = 0; first < count; first += height) {
        double *share = memory + (size_t)omp_get_thread_num() * each;
        matrix block = pass->rows;
        block.cells += first * block.stride;
        block.rows = count - first < height ? count - first : height;
        pass->visit(pass->context, block, share + size * size, matrix_of(share, size, size));
#pragma omp ordered
        for (size_t i = 0; i < size; i++) {
            for (size_t j = i; j < size; j++) {
                sum[i * size + j] += share[i * size + j];
            }
        }
    }
    free(memory);
    return true;
}
