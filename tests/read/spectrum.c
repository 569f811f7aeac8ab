#include "read/sample.h"

static const reading *spectrum_of(const char *text)
{
    return read_into("spectrum", sample_of(text), NULL);
}

TEST(a_column_or_a_row)
{
    static const char *const files[] = {
        "2\n0.5\n0.1\n",
        "2,0.5,0.1\n",
        "2;0,5;0,1\n",
        "2\n0,5\n0,1\n",
        "eigenvalues,2,0.5,0.1\n",
        "V1,V2,V3\n2,0.5,0.1\n",
        ",0,1,2\n0,2,0.5,0.1\n",
        "0,1,2\n2,0.5,0.1\n",
        ",0\n0,2\n1,0.5\n2,0.1\n",
        "component,Eigenvalue,share\n1,2,0.77\n2,0.5,0.19\n3,0.1,0.04\n",
        "PC1,2\nPC2,0.5\nPC3,0.1\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_holds(spectrum_of(files[i]), "spectrum", "2 0.5 0.1");
    }
}

TEST(only_rounding_may_be_negative)
{
    assert_holds(spectrum_of("-3e-17\n1\n"), "spectrum", "0 1");
    assert_refused(spectrum_of("1\n-0.001\n"), "line 2, column 1: -0.001 is negative");
}

TEST(a_matrix_is_not_a_spectrum)
{
    assert_refused(spectrum_of("1,0.5\n0.5,1\n"), "columns 1, 2 all hold numbers");
}

TEST(ten_thousand_eigenvalues_are_the_limit)
{
    for (int extra = 0; extra <= 1; extra++) {
        FILE *file = sample_begin();
        for (int i = 1; i <= 10000 + extra; i++) {
            fprintf(file, "%.18e,", 1.0 / i);
        }
        const reading *result = read_into("spectrum", sample_path(), NULL);
        assert_says(&result->report, extra ? "limit of 10000 eigenvalues" : "read 10000 eigen");
        assert_int_equal(result->ok, !extra);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_or_a_row),
        cmocka_unit_test(only_rounding_may_be_negative),
        cmocka_unit_test(a_matrix_is_not_a_spectrum),
        cmocka_unit_test(ten_thousand_eigenvalues_are_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
