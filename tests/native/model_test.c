/* What only callers from C can get wrong, or see. */
#include "model/model.h"

#include "test.h"

static float ones[3] = {1, 1, 1};
static const mn_tensor ONE = {ones, 1, 1, {1}}, THREE = {ones, 3, 1, {3}};
static const mn_tensor CELL = {ones, 1, 2, {1, 1}};
static const mn_tensor COLUMN = {ones, 2, 2, {2, 1}}, ROW = {ones, 2, 2, {1, 2}};

/* One feature and one class, with descriptions but none of their optional parts. */
static const mn_archive_entry PARTS[] = {
    {"classes", .text = "[\"pore\"]"}, {"descriptions", .text = ""},
    {"mean", .tensor = &ONE},          {"lengths", .tensor = &ONE},
    {"components.1", .tensor = &CELL}, {"focus", .tensor = &ONE},
    {"novelty", .tensor = &THREE},     {"linear", .tensor = &COLUMN},
    {"support", .tensor = &CELL},      {"weights", .tensor = &CELL},
    {"landmarks", .tensor = &CELL},    {"landmark_scores", .tensor = &CELL},
    {"ceiling", .tensor = &ONE},       {"prior", .tensor = &ROW},
    {"labelled", .tensor = &ONE},
};

TEST(success_leaves_the_error_untouched) {
    MN_OWNED(mn_model) model = NULL;
    mn_error error = {0};
    assert_int_equal(mn_model_new(PARTS, MN_COUNT(PARTS), &model, &error), MN_OK);
    assert_string_equal(error.message, "");
}

TEST(a_part_is_a_named_tensor_or_text) {
    MN_OWNED(mn_model) model = NULL;
    const mn_archive_entry wrong[] = {{NULL, .tensor = &ONE}, {"raw", .bytes = ones, .size = 4}};
    for (int i = 0; i < MN_COUNT(wrong); i++) {
        assert_fails(mn_model_new(&wrong[i], 1, &model, &error), "needs a name");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(success_leaves_the_error_untouched),
        cmocka_unit_test(a_part_is_a_named_tensor_or_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
