/* Threads, in a child process and where the system has none to give. */
#include "support/check.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 120, AGREES = 42 };

static double threaded_alpha(void)
{
    return alpha_of("d=3 b=2 method=mc samples=4096 threads=3").value;
}

/* Solves again in a child, after `prepare`. */
static void assert_child_agrees(void (*prepare)(void))
{
    double expected = threaded_alpha();
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(HANG_SECONDS);
        if (prepare) {
            prepare();
        }
        _exit(threaded_alpha() == expected ? AGREES : 0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), AGREES);
    assert_near(threaded_alpha(), expected, 0);
}

TEST(a_child_forked_after_a_threaded_solve_solves_too)
{
    assert_child_agrees(NULL);
}

static void ask_for_stacks_that_no_memory_holds(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SIZE_MAX / 4);
    pthread_setattr_default_np(&attributes);
}

TEST(threads_that_fail_to_start_change_nothing)
{
    assert_child_agrees(ask_for_stacks_that_no_memory_holds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_forked_after_a_threaded_solve_solves_too),
        cmocka_unit_test(threads_that_fail_to_start_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
