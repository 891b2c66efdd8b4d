#include <math.h>
#include <meniscus/digest.h>
#include <meniscus/random.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "test.h"

TEST(digest_matches_the_fips_example) {
    char text[MN_DIGEST_TEXT_SIZE];
    const mn_digest digest = mn_digest_of_bytes("abc", 3);
    assert_string_equal(mn_digest_to_text(&digest, text),
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    mn_digest parsed;
    assert_ok(mn_digest_from_text(text, &parsed, &error));
    assert_memory_equal(&parsed, &digest, sizeof digest);
    assert_fails(mn_digest_from_text("abc", &parsed, &error), "not a SHA-256");
}

TEST(normal_numbers_have_unit_variance) {
    mn_random random;
    mn_random_seed(&random, 1, 0);
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < 100000; i++) {
        const double value = mn_random_normal(&random);
        sum += value;
        squares += value * value;
    }
    assert_true(fabs(sum / 100000) < 0.01);
    assert_true(fabs(squares / 100000 - 1) < 0.02);
}

static int add_up_to_500(void *context, int worker, long long index, mn_error *error) {
    (void)worker;
    *(atomic_llong *)context += index;
    return index < 500 ? MN_OK : MN_FAIL(error, MN_INVALID, "past the end");
}

static int stop(void *context, long long done, long long total) {
    (void)context;
    return done < total;
}

TEST(a_parallel_loop_takes_each_step_once_or_says_why_not) {
    atomic_llong sum = 0;
    assert_ok(mn_parallel(500, add_up_to_500, &sum, &(mn_task){.threads = 4}, &error));
    assert_int_equal(sum, 499 * 500 / 2);
    assert_fails(mn_parallel(900, add_up_to_500, &sum, NULL, &error), "past the end");
    assert_fails(mn_parallel(9, add_up_to_500, &sum, &(mn_task){1, stop, NULL}, &error),
                 "interrupted");
}

TEST(a_settled_task_gains_no_threads_when_the_process_gains_cores) {
    cpu_set_t all;
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const mn_task settled = mn_task_settle(NULL);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(mn_task_threads(NULL), CPU_COUNT(&all));
    assert_int_equal(mn_task_threads(&settled), 1);
}

TEST(an_output_that_is_not_committed_leaves_nothing) {
    char folder[] = "/tmp/meniscus-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    MN_SCOPED char *path = mn_format(NULL, "%s/file", folder);
    mn_output output = {0};
    assert_ok(mn_output_open(path, &output, &error));
    fputs("half", output.stream);
    mn_output_close(&output);
    assert_int_equal(rmdir(folder), 0);
}

TEST(an_absurd_allocation_is_refused) {
    mn_error error;
    assert_null(mn_allocate(1LL << 62, 8, &error));
    assert_int_equal(error.code, MN_NO_MEMORY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digest_matches_the_fips_example),
        cmocka_unit_test(normal_numbers_have_unit_variance),
        cmocka_unit_test(a_parallel_loop_takes_each_step_once_or_says_why_not),
        cmocka_unit_test(a_settled_task_gains_no_threads_when_the_process_gains_cores),
        cmocka_unit_test(an_output_that_is_not_committed_leaves_nothing),
        cmocka_unit_test(an_absurd_allocation_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
