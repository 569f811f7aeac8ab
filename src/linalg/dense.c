#include "linalg/dense.h"

#include <cblas.h>
#include <dlfcn.h>
#include <lapacke.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define BLAS_FUNCTIONS(X)                                                                          \
    X(cblas_dgemm)                                                                                 \
    X(cblas_dgemv)                                                                                 \
    X(cblas_dsymv)                                                                                 \
    X(cblas_dsyrk)                                                                                 \
    X(cblas_dtrmm)                                                                                 \
    X(openblas_get_num_threads)                                                                    \
    X(openblas_set_num_threads)
#define LAPACK_FUNCTIONS(X)                                                                        \
    X(LAPACKE_dgbtrf_work)                                                                         \
    X(LAPACKE_dgbtrs_work)                                                                         \
    X(LAPACKE_dgeev) X(LAPACKE_dgetrf_work) X(LAPACKE_dgetrs_work) X(LAPACKE_dsyevd)

#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
static struct {
    BLAS_FUNCTIONS(DECLARE)
    LAPACK_FUNCTIONS(DECLARE)
} loaded;

static char load_failure[256];

/* OpenBLAS has one count of threads for the whole process, which may use it too. The count is 1
 * while any call of ours is under way. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int calls_under_way, threads_of_process;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void enter(void)
{
    take_lock();
    if (calls_under_way++ == 0 && (threads_of_process = loaded.openblas_get_num_threads()) > 1) {
        loaded.openblas_set_num_threads(1);
    }
    drop_lock();
}

static void leave(void)
{
    take_lock();
    if (--calls_under_way == 0 && threads_of_process > 1) {
        loaded.openblas_set_num_threads(threads_of_process);
    }
    drop_lock();
}

static bool find(void *library, const char *name, void *pointer)
{
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(pointer, &address, sizeof address);
    return address;
}

#define FIND(name) found = found && find(library, #name, &loaded.name);
static void load(void)
{
    bool found = true;
    void *library = dlopen("libopenblas.so.0", RTLD_LAZY);
    BLAS_FUNCTIONS(FIND)
    library = found ? dlopen("liblapacke.so.3", RTLD_LAZY) : NULL;
    LAPACK_FUNCTIONS(FIND)
    if (found) {
        pthread_atfork(take_lock, drop_lock, drop_lock);
    } else {
        snprintf(load_failure, sizeof load_failure, "%s", dlerror());
    }
}

alphacalc_status dense_load(call_context *caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return *load_failure ? context_say(caller, ALPHACALC_NO_MEMORY,
                                       "can't load OpenBLAS and LAPACKE: %s", load_failure)
                         : ALPHACALC_OK;
}

static enum CBLAS_TRANSPOSE transposition(matrix a)
{
    return a.transposed ? CblasTrans : CblasNoTrans;
}

void dense_multiply(double factor, matrix a, matrix b, double keep, matrix c)
{
    enter();
    loaded.cblas_dgemm(CblasRowMajor, transposition(a), transposition(b), (int)c.rows,
                       (int)c.columns, (int)(a.transposed ? a.rows : a.columns), factor, a.cells,
                       (int)a.stride, b.cells, (int)b.stride, keep, c.cells, (int)c.stride);
    leave();
}

void dense_apply(double factor, matrix a, const double *x, double keep, double *y)
{
    enter();
    loaded.cblas_dgemv(CblasRowMajor, transposition(a), (int)a.rows, (int)a.columns, factor,
                       a.cells, (int)a.stride, x, 1, keep, y, 1);
    leave();
}

void dense_apply_symmetric(matrix a, const double *x, double *y)
{
    enter();
    loaded.cblas_dsymv(CblasRowMajor, CblasUpper, (int)a.rows, 1, a.cells, (int)a.stride, x, 1, 0,
                       y, 1);
    leave();
}

void dense_multiply_upper(matrix a, matrix u)
{
    enter();
    loaded.cblas_dtrmm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit,
                       (int)a.rows, (int)a.columns, 1, u.cells, (int)u.stride, a.cells,
                       (int)a.stride);
    leave();
}

void dense_gram(double factor, matrix a, double keep, matrix c)
{
    enter();
    loaded.cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, (int)a.columns, (int)a.rows, factor,
                       a.cells, (int)a.stride, keep, c.cells, (int)c.stride);
    leave();
}

static alphacalc_status leave_lapack(int info)
{
    leave();
    if (info == LAPACK_WORK_MEMORY_ERROR || info == LAPACK_TRANSPOSE_MEMORY_ERROR) {
        return ALPHACALC_NO_MEMORY;
    }
    return info == 0 ? ALPHACALC_OK : ALPHACALC_INACCURATE;
}

/* LAPACK stores by columns, so it sees the transpose. */

alphacalc_status dense_symmetric_eigen(matrix a, double *values)
{
    enter();
    return leave_lapack(loaded.LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', (int)a.rows, a.cells,
                                              (int)a.stride, values));
}

alphacalc_status dense_eigen(matrix a, double *real, double *imaginary, double *vectors)
{
    /* The left vectors of the transpose are the conjugates of the right vectors. */
    int size = (int)a.rows;
    enter();
    alphacalc_status status =
        leave_lapack(loaded.LAPACKE_dgeev(LAPACK_COL_MAJOR, vectors ? 'V' : 'N', 'N', size, a.cells,
                                          (int)a.stride, real, imaginary, vectors, size, NULL, 1));
    for (size_t i = 0; status == ALPHACALC_OK && vectors && i < a.rows; i++) {
        for (size_t j = 0; imaginary[i] < 0 && j < a.rows; j++) {
            vectors[i * a.rows + j] *= -1;
        }
    }
    return status;
}

alphacalc_status dense_factor(matrix a, int *pivots)
{
    enter();
    return leave_lapack(loaded.LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, (int)a.rows, (int)a.rows,
                                                   a.cells, (int)a.stride, pivots));
}

void dense_divide(matrix b, matrix a, const int *pivots)
{
    enter();
    leave_lapack(loaded.LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', (int)a.rows, (int)b.rows,
                                            a.cells, (int)a.stride, pivots, b.cells,
                                            (int)b.stride));
}

alphacalc_status dense_band_factor(dense_band a)
{
    enter();
    return leave_lapack(loaded.LAPACKE_dgbtrf_work(LAPACK_COL_MAJOR, (int)a.size, (int)a.size,
                                                   (int)a.width, (int)a.width, a.cells,
                                                   (int)dense_band_stride(a), a.pivots));
}

void dense_band_solve(dense_band a, bool transposed, double *b)
{
    enter();
    leave_lapack(loaded.LAPACKE_dgbtrs_work(LAPACK_COL_MAJOR, transposed ? 'N' : 'T', (int)a.size,
                                            (int)a.width, (int)a.width, 1, a.cells,
                                            (int)dense_band_stride(a), a.pivots, b, (int)a.size));
}
