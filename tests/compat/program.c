/* A program of release 1.0.0: it sees that header alone, calls every function in it, and links the
 * shared library. Numbers are those that the release gave, where no formula is stated. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <alphacalc/alphacalc.h>
#include <cmocka.h>
#include <math.h>

#define TEST(name) static void name(void **state)
#define assert_ok(call) assert_int_equal((call), ALPHACALC_OK)
#define assert_gives(estimate, truth)                                                              \
    assert_true(fabs((estimate).value - (truth)) < 1e-8 && (estimate).error < 1e-7)

static int headline(void **state)
{
    alphacalc_problem *problem = *state = alphacalc_new();
    return alphacalc_set(problem, "schedule", "markov") || alphacalc_set(problem, "p", "0.3") ||
           alphacalc_set_number(problem, "d", 20) || alphacalc_set_number(problem, "b", 4);
}

static int small_constant(void **state)
{
    alphacalc_problem *problem = *state = alphacalc_new();
    return alphacalc_set(problem, "d", "2") || alphacalc_set(problem, "b", "8") ||
           alphacalc_set(problem, "eta", "0.5");
}

static int release(void **state)
{
    alphacalc_free(*state);
    return 0;
}

TEST(names_and_failures)
{
    static const char *const names[] = {"no_memory",  "inaccurate",  "bad_input", "ok",  "unstable",
                                        "borderline", "above_limit", "light",     "none"};
    for (int status = ALPHACALC_NO_MEMORY; status <= ALPHACALC_NONE; status++) {
        assert_string_equal(alphacalc_status_name(status), names[status - ALPHACALC_NO_MEMORY]);
    }
    assert_memory_equal(alphacalc_version(), "1.", 2);
    alphacalc_free(NULL);
    assert_int_equal(alphacalc_set(*state, "b", "0"), ALPHACALC_BAD_INPUT);
    assert_true(*alphacalc_message(*state));
    assert_true(alphacalc_get(*state, "b")->number == 4);

    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_ok(alphacalc_set(*state, "eta", "0.5"));
    assert_int_equal(alphacalc_solve(*state, &alpha, &rho), ALPHACALC_UNSTABLE);
    assert_true(isnan(alpha.value) && rho.value > 0);
}

TEST(inputs)
{
    assert_ok(alphacalc_validate(*state));
    const alphacalc_input *input = alphacalc_get(*state, "eta");
    assert_string_equal(input->name, "eta");
    assert_true(input->is_default && !input->text && fabs(input->number - 0.288) < 1e-15);
    input = alphacalc_get(*state, "schedule");
    assert_string_equal(input->text, "markov");
    assert_true(!input->is_default && isnan(input->number));

    assert_ok(alphacalc_set_array(*state, "steps", (double[]){0.2, 0.3, 0.35}, 3, 1));
    input = alphacalc_get(*state, "steps");
    assert_true(input->rows == 3 && input->columns == 1 && input->values[2] == 0.35);
    assert_ok(alphacalc_set(*state, "steps", NULL));

    alphacalc_problem *copy = alphacalc_copy(*state);
    assert_ok(alphacalc_set(copy, "schedule", "iid"));
    assert_int_equal(alphacalc_validate(copy), ALPHACALC_BAD_INPUT);
    alphacalc_drop_unused(copy);
    assert_ok(alphacalc_validate(copy));
    assert_null(alphacalc_get(copy, "p"));
    assert_non_null(alphacalc_get(*state, "p"));
    alphacalc_free(copy);
}

TEST(tail_index)
{
    alphacalc_estimate alpha;
    alphacalc_estimate other;
    assert_ok(alphacalc_solve(*state, &alpha, &other));
    assert_gives(alpha, 2.721215195);
    assert_gives(other, -0.0267345586);
    assert_ok(alphacalc_rate(*state, alpha.value, &other, NULL));
    assert_gives(other, 0);

    double period = 0;
    assert_ok(alphacalc_period(*state, &period));
    assert_true(period == 2);
    double stepsizes[2];
    double shares[2];
    size_t count = 0;
    assert_ok(alphacalc_tail_shares(*state, alpha.value, stepsizes, shares, 2, &count));
    assert_true(count == 2 && stepsizes[0] < stepsizes[1] && fabs(shares[0] - 0.36422426) < 1e-7);
    assert_int_equal(alphacalc_cycle_growth(*state, &other), ALPHACALC_NONE);

    alphacalc_problem *cyclic = NULL;
    assert_ok(alphacalc_counterpart(*state, "cyclic", &cyclic));
    assert_ok(alphacalc_solve(cyclic, &alpha, &other));
    assert_gives(alpha, 4.369991308);
    assert_ok(alphacalc_cycle_growth(cyclic, &other));
    alphacalc_free(cyclic);

    assert_ok(alphacalc_tune(*state, "eta", 3, &other));
    assert_gives(other, 0.2851046569);
}

static void keep_fraction(void *last, double fraction)
{
    assert_true(fraction >= 0 && fraction <= 1);
    *(double *)last = fraction;
}

/* One column of 0 and 2, at b = 1 and eta = 0.6: lambda(s) = (1 + 1.4^s) / 2, and rho > 0. At
 * eta = 0.1 nothing stretches. */
TEST(own_data)
{
    assert_ok(alphacalc_set(*state, "d", NULL));
    assert_ok(alphacalc_set_array(*state, "data", (double[]){0, 2}, 2, 1));
    assert_ok(alphacalc_set(*state, "b", "1"));
    assert_ok(alphacalc_set(*state, "eta", "0.6"));
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(*state, &alpha, &rho), ALPHACALC_UNSTABLE);
    assert_true(fabs(rho.value - log(1.4) / 2) <= 2 * rho.error + 1e-15);
    assert_ok(alphacalc_set(*state, "eta", "0.1"));
    assert_int_equal(alphacalc_solve(*state, &alpha, &rho), ALPHACALC_LIGHT);
}

TEST(sampling_reports_progress)
{
    double last = -1;
    alphacalc_on_progress(*state, keep_fraction, &last);
    assert_ok(alphacalc_set(*state, "method", "mc"));
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_ok(alphacalc_solve(*state, &alpha, &rho));
    assert_true(fabs(alpha.value - 2.721215195) <= 2 * alpha.error && last >= 0);
}

/* h(2) = 1 - 2 eta + eta^2 (b + d + 1) / b = 11/32, which is 1 at eta = 16/11. */
TEST(second_moment_in_every_form)
{
    alphacalc_estimate value;
    alphacalc_estimate h;
    assert_ok(alphacalc_rate(*state, 2, &value, &h));
    assert_gives(h, 11.0 / 32);
    assert_ok(alphacalc_regime_end(*state, 2, &value));
    assert_gives(value, 16.0 / 11);
    int sign = 0;
    assert_ok(alphacalc_prove(*state, 2, &sign));
    assert_int_equal(sign, -1);

    char text[3][64];
    assert_ok(alphacalc_rate_digits(*state, "2", 5, text[0], text[1], text[2], sizeof *text));
    assert_string_equal(text[0], "0.34375");
    assert_string_equal(text[1], "-1.0678");
    assert_ok(alphacalc_regime_end_digits(*state, 2, 12, text[0], sizeof *text));
    assert_string_equal(text[0], "1.45454545455");
    assert_ok(alphacalc_solve_digits(*state, 10, text[0], text[1], sizeof *text));
    assert_string_equal(text[0], "18.39820045");
    assert_string_equal(text[1], "-0.6776032549");
}

TEST(bounds)
{
    alphacalc_estimate value;
    assert_ok(alphacalc_norm_bound(*state, &value));
    assert_true(fabs(value.value - 16.603) <= 2 * value.error + 0.01);
    assert_ok(alphacalc_moment_bound(*state, 2, &value));
    assert_gives(value, 0.3651851523);
    assert_ok(alphacalc_second_moment(*state, &value));
    assert_gives(value, 2.0 / 21);
    double steps = 0;
    assert_ok(alphacalc_contraction(*state, 2, 10, &value, &steps));
    assert_gives(value, sqrt(11.0 / 32));
    assert_true(steps == 5);
}

TEST(claims)
{
    const alphacalc_claim *claim = alphacalc_claim_at(1);
    assert_string_equal(claim->id, "iid_vs_cyclic");
    assert_string_equal(claim->paper, "Prop. 2");
    assert_true(*claim->statement && *claim->hypothesis);
    assert_null(alphacalc_claim_at(1000));

    const alphacalc_finding *finding = NULL;
    assert_ok(alphacalc_check(*state, claim->id, &finding));
    assert_ptr_equal(finding->claim, claim);
    assert_true(finding->verdict == ALPHACALC_HOLDS && finding->observed == ALPHACALC_HOLDS);
    assert_true(!finding->is_tie && finding->proved_at == 4);
    assert_string_equal(finding->heavier_name, "iid");
    assert_string_equal(finding->lighter_name, "cyclic");
    assert_gives(finding->heavier, 3.412448423);
    assert_gives(finding->lighter, 4.369991308);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(names_and_failures, headline, release),
        cmocka_unit_test_setup_teardown(inputs, headline, release),
        cmocka_unit_test_setup_teardown(tail_index, headline, release),
        cmocka_unit_test_setup_teardown(own_data, small_constant, release),
        cmocka_unit_test_setup_teardown(sampling_reports_progress, headline, release),
        cmocka_unit_test_setup_teardown(second_moment_in_every_form, small_constant, release),
        cmocka_unit_test_setup_teardown(bounds, small_constant, release),
        cmocka_unit_test_setup_teardown(claims, headline, release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
