/* Settings that are known to have one alpha, and near ones that are not. */
#include "support/check.h"

#include "questions/claims/claims.h"

#include <stdio.h>

static bool tie(const char *common, const char *first, const char *second)
{
    alphacalc_problem *a = problem_from("%s %s", common, first);
    alphacalc_problem *b = problem_from("%s %s", common, second);
    assert_int_equal(alphacalc_validate(a), ALPHACALC_OK);
    assert_int_equal(alphacalc_validate(b), ALPHACALC_OK);
    bool is_tie = settings_tie(&a->setting, &b->setting);
    assert_int_equal(settings_tie(&b->setting, &a->setting), is_tie);
    alphacalc_free(a);
    alphacalc_free(b);
    return is_tie;
}

#define PLAIN "d=5 b=2"
#define HEAVY_BALL "d=5 b=2 momentum=0.5"
#define SPECTRUM "spectrum=1,0.5 b=2"

TEST(the_same_law_of_stepsizes_ties_under_any_model)
{
    static const char *const models[] = {PLAIN, HEAVY_BALL, SPECTRUM};
    for (size_t i = 0; i < LENGTH(models); i++) {
        assert_true(tie(models[i], "schedule=markov p=0.5", "schedule=iid"));
        assert_true(tie(models[i], "schedule=markov p=1 levels=4", "schedule=cyclic levels=4"));
        assert_true(tie(models[i], "schedule=uniform range=0", "schedule=constant"));
        assert_true(tie(models[i], "steps=0.1,0.2 weights=1,3", "steps=0.2,0.1 weights=6,2"));
        assert_false(tie(models[i], "schedule=markov p=0.5 levels=3", "schedule=iid levels=3"));
        assert_false(tie(models[i], "schedule=markov p=0.3", "schedule=markov p=0.4"));
        assert_false(tie(models[i], "schedule=uniform", "schedule=iid"));
        assert_false(tie(models[i], "schedule=cyclic", "schedule=iid"));
    }
}

TEST(order_and_pauses_matter_only_for_some_models)
{
    assert_true(tie(PLAIN, "steps=0.1,0.2,0.3", "steps=0.1,0.3,0.2"));
    assert_false(tie(HEAVY_BALL, "steps=0.1,0.2,0.3", "steps=0.1,0.3,0.2"));
    assert_false(tie(SPECTRUM, "steps=0.1,0.2,0.3", "steps=0.1,0.3,0.2"));
    assert_false(tie(SPECTRUM, "steps=0.1,0.2", "steps=0.1,0.2 durations=2,2"));
    assert_true(tie(SPECTRUM, "schedule=markov p=0.2 eta=0.1 range=0.1", "eta=0.2"));
    assert_false(tie(HEAVY_BALL, "schedule=markov p=0.2 eta=0.1 range=0.1", "eta=0.2"));
    assert_false(tie("b=2 eta=0.1", "spectrum=1,0.5", "spectrum=1,0.6"));
}

static void put_small_schedule(char *text, size_t size, gsl_rng *generator)
{
    static const char *const steps[] = {"0", "0.25", "0.5"};
    static const char *const laws[] = {"schedule=cyclic", "schedule=iid", "schedule=markov p=0.5",
                                       "schedule=markov p=1", "schedule=markov p=0.25"};
    const char *first = steps[gsl_rng_uniform_int(generator, 3)];
    const char *second = steps[1 + gsl_rng_uniform_int(generator, 2)];
    const char *third = steps[gsl_rng_uniform_int(generator, 3)];
    bool has_third = gsl_rng_uniform_int(generator, 2);
    snprintf(text, size, "%s steps=%s,%s%s%s", laws[gsl_rng_uniform_int(generator, LENGTH(laws))],
             first, second, has_third ? "," : "", has_third ? third : "");
}

TEST(what_ties_has_the_same_index)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    int ties = 0;
    for (int trial = 0; trial < 2000; trial++) {
        char texts[2][80];
        put_small_schedule(texts[0], sizeof texts[0], generator);
        put_small_schedule(texts[1], sizeof texts[1], generator);
        if (tie(PLAIN, texts[0], texts[1])) {
            alphacalc_estimate first = alpha_of(PLAIN " %s", texts[0]);
            alphacalc_estimate second = alpha_of(PLAIN " %s", texts[1]);
            assert_covers(first, second.value, second.error);
            ties++;
        }
    }
    assert_true(ties > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_law_of_stepsizes_ties_under_any_model),
        cmocka_unit_test(order_and_pauses_matter_only_for_some_models),
        cmocka_unit_test(what_ties_has_the_same_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
