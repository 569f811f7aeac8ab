/* Each allocation fails in turn. The answer is then whole, or the status says that it is not. */
#include "support/check.h"
#include "support/scarce.h"

static int hash_text(void *hash, alphacalc_part part, const alphacalc_record *record)
{
    const char *text = part == ALPHACALC_PART_TEXT ? alphacalc_field_at(record, 0)->text : "";
    for (; *text; text++) {
        *(size_t *)hash = 31 * *(size_t *)hash + (unsigned char)*text;
    }
    return 0;
}

TEST(no_lack_of_memory_passes_for_an_answer)
{
    static const char *const requests[][2] = {
        {"", "schedule=cyclic format=json"},
        {"solve", "schedule=cyclic format=table"},
        {"h", "s=1,2 plot=a.svg format=csv"},
        {"sweep", "vary=eta=0.1,0.2;sigma=1,2 plot=a.svg format=table"},
        {"sweep", "vary=eta=0.1,0.4;sigma=1,2 pivot=sigma round=3 plot=a.svg format=latex"},
        {"sweep", "vary=eta=0.1,0.4 show=eta,alpha round=3 format=table"},
        {"h", "s=1,2 show=s,rate format=markdown"},
        {"tune", "for=eta alpha=3 format=json"},
        {"regimes", "vary=sigma=1,2 format=json"},
        {"bounds", "s=2 format=json"},
        {"check", "schedule=iid format=json"},
        {"tail", "tol=1e-3 format=json"},
        {"tail", "weight_decay=0.1 spike=5 samples=1e4 plot=a.svg format=csv"},
        {"forecast", "iterations=5 spike=2 samples=50 plot=a.svg format=csv"},
    };
    for (size_t i = 0; i < LENGTH(requests); i++) {
        alphacalc_problem *problem = problem_from("d=20 b=4 threads=1 %s", requests[i][1]);
        size_t whole = 0;
        assert_int_equal(alphacalc_ask(problem, requests[i][0], hash_text, &whole), ALPHACALC_OK);
        for (long count = 0, has_failed = 1; has_failed; count++) {
            size_t hash = 0;
            allocations_left = count;
            alphacalc_status status = alphacalc_ask(problem, requests[i][0], hash_text, &hash);
            has_failed = allocations_left < 0;
            allocations_left = -1;
            if (status != ALPHACALC_NO_MEMORY && (status != ALPHACALC_OK || hash != whole)) {
                fail_msg("'%s' without allocation %ld: %s %s", requests[i][0], count,
                         alphacalc_status_name(status), alphacalc_message(problem));
            }
        }
        alphacalc_free(problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_lack_of_memory_passes_for_an_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
