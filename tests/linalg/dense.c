/* The conventions of the dense routines: which triangle, which side, and rows for columns. */
#include "support/check.h"

#include "linalg/dense.h"

#include <complex.h>
#include <string.h>

enum { SIZE = 9, CELLS = SIZE * SIZE };

typedef struct {
    double at[SIZE][SIZE];
} grid;

static matrix view(grid *a)
{
    return matrix_of(&a->at[0][0], SIZE, SIZE);
}

static grid draw(uint64_t seed)
{
    call_context caller = {0};
    assert_int_equal(dense_load(&caller), ALPHACALC_OK);
    random_stream stream;
    gsl_rng *generator = random_start(&stream, seed, 0);
    grid a;
    for (size_t i = 0; i < CELLS; i++) {
        a.at[i / SIZE][i % SIZE] = gsl_rng_uniform(generator) - 0.5;
    }
    return a;
}

TEST(products_are_sums_over_the_inner_index)
{
    grid a = draw(1);
    grid b = draw(2);
    grid product = b;
    grid gram = b;
    grid upper = a;
    dense_multiply(2, matrix_transposed(view(&a)), view(&b), -1, view(&product));
    dense_gram(3, view(&a), 1, view(&gram));
    dense_multiply_upper(view(&upper), view(&b));
    for (size_t cell = 0; cell < CELLS; cell++) {
        size_t i = cell / SIZE;
        size_t j = cell % SIZE;
        double sums[3] = {-b.at[i][j], b.at[i][j], 0};
        for (size_t k = 0; k < SIZE; k++) {
            sums[0] += 2 * a.at[k][i] * b.at[k][j];
            sums[1] += i <= j ? 3 * a.at[k][i] * a.at[k][j] : 0;
            sums[2] += k <= j ? a.at[i][k] * b.at[k][j] : 0;
        }
        assert_near(product.at[i][j], sums[0], 1e-14);
        assert_near(gram.at[i][j], sums[1], 1e-14);
        assert_near(upper.at[i][j], sums[2], 1e-14);
    }
}

TEST(symmetric_eigenvectors_are_rows)
{
    grid a = draw(5);
    grid vectors = a;
    double values[SIZE];
    assert_int_equal(dense_symmetric_eigen(view(&vectors), values), ALPHACALC_OK);
    for (size_t k = 0; k < SIZE; k++) {
        double image[SIZE];
        dense_apply_symmetric(view(&a), vectors.at[k], image);
        for (size_t i = 0; i < SIZE; i++) {
            assert_near(image[i], values[k] * vectors.at[k][i], 1e-14);
        }
        assert_true(k == 0 || values[k] > values[k - 1]);
    }
}

TEST(a_conjugate_pair_holds_a_right_eigenvector)
{
    grid a = draw(6);
    grid copy = a;
    grid vectors;
    double real[SIZE];
    double imaginary[SIZE];
    assert_int_equal(dense_eigen(view(&copy), real, imaginary, &vectors.at[0][0]), ALPHACALC_OK);
    size_t pairs = 0;
    for (size_t k = 0; k<SIZE; k += imaginary[k]> 0 ? 2 : 1) {
        double partner[SIZE] = {0};
        if (imaginary[k] > 0) {
            memcpy(partner, vectors.at[k + 1], sizeof partner);
            pairs++;
        }
        double images[2][SIZE];
        dense_apply(1, view(&a), vectors.at[k], 0, images[0]);
        dense_apply(1, view(&a), partner, 0, images[1]);
        for (size_t i = 0; i < SIZE; i++) {
            double complex scaled =
                (real[k] + I * imaginary[k]) * (vectors.at[k][i] + I * partner[i]);
            assert_near(cabs(images[0][i] + I * images[1][i] - scaled), 0, 1e-14);
        }
    }
    assert_true(pairs > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_are_sums_over_the_inner_index),
        cmocka_unit_test(symmetric_eigenvectors_are_rows),
        cmocka_unit_test(a_conjugate_pair_holds_a_right_eigenvector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
