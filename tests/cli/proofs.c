/* --prove, and the proofs that come unasked. */
#include "cli/run.h"

#include "commands/check_grid.h"

#include <stdio.h>
#include <string.h>

TEST(solve_encloses_alpha)
{
    ran result = shell("alphacalc solve --prove " HEADLINE " --format json");
    assert_int_equal(result.code, 0);
    double low = number_at(result.json, "alpha_low");
    double high = number_at(result.json, "alpha_high");
    assert_true(low < 2.721215195 && 2.721215195 < high && high - low <= 2.7e-8);
    assert_true(json_is_true(member(result.json, "proved")));
    /* lambda(2) = 1 - 2 eta + 3 eta^2 is 1 at eta = 2/3, and the sampled alpha plays no part. */
    result = shell("alphacalc solve --prove --d 1 --b 1 --eta 0.666666666666666667 --method mc "
                   "--tol 0.2 --format csv");
    assert_contains(result.out, ",1.999999998,2.000000002,");
    assert_null(strstr(strstr(result.out, "alpha_low") + 1, "alpha_low"));
    assert_contains(shell("alphacalc solve --prove --d 1 --b 1 --vary eta=0.5,1").out, "α below");
    /* alpha is 2.30169, and the ends are rounded outwards. */
    assert_contains(shell("alphacalc solve --prove --d 1 --b 1 --round 3 --show "
                          "alpha_low,alpha_high --format csv")
                        .out,
                    "2.30,2.31");
    /* At the cosine's top, decay takes all of x. */
    assert_int_equal(shell("alphacalc solve --prove --d 1 --b 2 --schedule cosine --levels 6 --eta "
                           "0.4 --range 0.1 --weight-decay 2")
                         .code,
                     0);
}

TEST(solve_proves_instability_by_rho)
{
    ran result = shell("alphacalc solve --prove --d 1 --b 1 --eta 6 --format json");
    assert_int_equal(result.code, 0);
    double rho = number_at(result.json, "rho");
    assert_true(0 < number_at(result.json, "rho_low") && number_at(result.json, "rho_low") < rho &&
                rho < number_at(result.json, "rho_high"));
    assert_true(json_is_null(member(result.json, "alpha_low")));
}

TEST(what_is_not_proved_is_not_called_so)
{
    static const char *const settings[] = {"--d 2 --b 1 --eta 1e-12", HEADLINE " --budget 1e-3"};
    for (size_t i = 0; i < LENGTH(settings); i++) {
        ran result = shell("alphacalc solve --prove %s --format json", settings[i]);
        assert_int_equal(result.code, 3);
        assert_true(json_is_false(member(result.json, "proved")));
        assert_true(json_is_null(member(result.json, "alpha_high")));
        assert_contains(result.err, "no proof was found");
    }
    /* With momentum only an even s serves, and none lies between these. */
    ran result = shell("alphacalc check --prove --d 5 --b 2 --momentum 0.5 --falls eta "
                       "--vary eta=0.24,0.241 --format json");
    assert_near(number_at(result.json, "claims.0.holds"), 1, 0);
    assert_near(number_at(result.json, "claims.0.proved"), 0, 0);
    assert_near(number_at(result.json, "claims.0.unproved"), 1, 0);
}

TEST(it_is_refused_by_name_elsewhere)
{
    static const char *const refusals[][2] = {
        {"solve --schedule uniform --d 2 --b 1", "--schedule uniform"},
        {"solve --momentum 0.5 --d 2 --b 1", "--momentum"},
        {"solve --spectrum 1,2 --b 1", "spectrum"},
        {"solve --schedule iid --levels 5000 --d 2 --b 1", "limit of 2000"},
        {"check --schedule uniform --d 2 --b 1", "--schedule uniform"},
        {"check --spectrum 1,2 --b 1 --vary eta=0.1,0.2 --falls eta", "spectrum"},
        {"h --s 1 --d 2 --b 1", "belongs to"},
    };
    ran overlong = shell("alphacalc solve --prove --d 3 --b 2 --eta 0.1%01100d", 1);
    assert_int_equal(overlong.code, 2);
    assert_contains(overlong.err, "1,000 digits");
    for (size_t i = 0; i < LENGTH(refusals); i++) {
        ran result = shell("alphacalc %s --prove", refusals[i][0]);
        assert_int_equal(result.code, 2);
        assert_string_equal(result.out, "");
        assert_contains(result.err, "--prove");
        assert_contains(result.err, refusals[i][1]);
    }
}

/* The tuned kernel shares no code with the enclosure. */
static void confirm_side(json_t *finding, const char *side, const char *options)
{
    char key[40];
    double ends[2];
    for (int i = 0; i < 2; i++) {
        snprintf(key, sizeof key, "%s_log_rate_%s", side, i ? "high" : "low");
        ends[i] = number_at(finding, key);
    }
    assert_true(ends[0] > 0 || ends[1] < 0);
    alphacalc_problem *problem = problem_from("%s schedule=%s", options, text_at(finding, side));
    alphacalc_estimate log_rate;
    alphacalc_drop_unused(problem);
    assert_int_equal(alphacalc_rate(problem, number_at(finding, "certificate_s"), &log_rate, NULL),
                     ALPHACALC_OK);
    assert_true(ends[0] < log_rate.value && log_rate.value < ends[1]);
    alphacalc_free(problem);
}

TEST(the_bare_command_proves_its_orderings)
{
    ran result = shell("alphacalc --schedule markov --p 0.3 --d 1 --b 4 --eta 1.2 --format json");
    size_t index = 0;
    size_t odd = 0;
    json_t *claim = NULL;
    json_array_foreach(member(result.json, "claims"), index, claim)
    {
        double s = number_at(claim, "certificate_s");
        assert_true(json_is_true(member(claim, "proved")));
        assert_true((number_at(claim, "heavier_alpha") < s) !=
                    (number_at(claim, "lighter_alpha") < s));
        assert_int_equal(json_is_null(member(claim, "proved_at")), fmod(s, 2) != 0);
        odd += fmod(s, 2) != 0;
        confirm_side(claim, "heavier", "p=0.3 d=1 b=4 eta=1.2");
        confirm_side(claim, "lighter", "p=0.3 d=1 b=4 eta=1.2");
    }
    assert_true(index == 5 && odd > 0);
}

TEST(a_counterexample_is_proved_unasked)
{
    ran result = shell("alphacalc check --claim iid_vs_constant --schedule iid --d 1 --b 2 "
                       "--eta 1.978 --range 0.099 --format json");
    json_t *example = member(result.json, "claims.0.counterexample");
    assert_near(number_at(example, "certificate_s"), 0.4071, 0);
    assert_true(number_at(example, "heavier_log_rate_high") < 0);
    confirm_side(example, "heavier", "d=1 b=2 eta=1.978 range=0.099");
    confirm_side(example, "lighter", "d=1 b=2 eta=1.978 range=0.099");
    /* Beside an unstable setting, and with an alpha below 2, the proof is by rho. */
    result = shell("alphacalc check --d 1 --b 1 --vary eta=2,6 --rises eta --format json");
    example = member(result.json, "claims.0.counterexample");
    assert_near(number_at(example, "certificate_s"), 0, 0);
    assert_true(number_at(example, "heavier_log_rate_high") < 0 &&
                number_at(example, "lighter_log_rate_low") > 0);
}

static void write_sample_of_grid(const char *name, int count)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    FILE *out = fopen(name, "w");
    assert_non_null(out);
    fputs("schedule,d,b,eta,range,levels,p\n", out);
    for (int row = 0; row < count; row++) {
        assignment changes[MOST_AXES];
        size_t given = check_grid_row(gsl_rng_uniform_int(generator, check_grid_size()), changes);
        fputs(changes[0].text, out);
        given -= changes[given - 1].id == OPTION_STRIDE;
        for (size_t i = 1; i < given; i++) {
            fprintf(out, ",%.15g", changes[i].number);
        }
        fputs(given < 7 ? ",\n" : "\n", out);
    }
    assert_int_equal(fclose(out), 0);
}

TEST(a_sample_of_the_grid_is_proved)
{
    write_sample_of_grid("sample.csv", 40);
    ran result = shell("alphacalc check --prove --cases sample.csv --format json");
    assert_int_equal(result.code, 0);
    double strict = 0;
    double unproved = 0;
    size_t index = 0;
    json_t *claim = NULL;
    json_array_foreach(member(result.json, "claims"), index, claim)
    {
        strict += number_at(claim, "strict");
        unproved += number_at(claim, "unproved");
        /* The norm bound is sampled. */
        if (strcmp(text_at(claim, "id"), "norm_bound") == 0) {
            assert_near(number_at(claim, "proved"), 0, 0);
        } else {
            assert_near(number_at(claim, "unproved"), 0, 0);
        }
    }
    assert_true(strict > 100 && unproved <= 0.05 * strict);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solve_encloses_alpha),
        cmocka_unit_test(solve_proves_instability_by_rho),
        cmocka_unit_test(what_is_not_proved_is_not_called_so),
        cmocka_unit_test(it_is_refused_by_name_elsewhere),
        cmocka_unit_test(the_bare_command_proves_its_orderings),
        cmocka_unit_test(a_counterexample_is_proved_unasked),
        cmocka_unit_test(a_sample_of_the_grid_is_proved),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
