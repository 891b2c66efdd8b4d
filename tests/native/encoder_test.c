#include "encoder/encoder.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/parallel.h"
#include "encoder/attention.h"
#include "encoder/linear.h"
#include "encoder/narrow.h"
#include "encoder/rows.h"
#include "image/image.h"
#include "image/view.h"
#include "plain_product.h"
#include "tiny_dinov2.h"

#define assert_close(value, target, most) assert_true(fabs((double)(value) - (target)) <= (most))

static const double FLOAT_ERROR = 3e-4;
static const double INT8_ERROR = 0.03;

static char folder[] = "/tmp/meniscus-encoder-XXXXXX";
static mn_image *image;
static mn_view *view;
static double expected[5][WIDTH];

/* The network's blocks are followed by measures of the pixels, and then the size. */
enum { ROOM = FEATURES + 1024 };
static int all_features;

/* The allocation that brings this to 0 fails. */
static atomic_llong allocations_left;
WRAPPED(mn_reallocate);

void *wrapped_mn_reallocate(void *block, long long count, size_t size, mn_error *error) {
    return real_mn_reallocate(block, --allocations_left == 0 ? -1 : count, size, error);
}

static int write_model(__attribute__((unused)) void **state) {
    static float planes[3 * SIDE * SIDE];
    assert_ok(mn_view_new(&view, &error));
    assert_ok(mn_image_new(90, 60, 3, MN_SAMPLES_U8, &image, &error));
    for (int i = 0; i < 90 * 60 * 3; i++) {
        ((unsigned char *)image->samples)[i] = (unsigned char)(i * i / 977 + 80 * (i % 3));
    }
    assert_ok(mn_view_apply(view, image, SIDE, SIDE, planes, &error));
    reference_features(planes, expected);

    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    setenv("MENISCUS_CACHE", "/dev/null", 1);
    assert_ok(mn_archive_save("model.safetensors", tiny.entries, tiny.count, &error));
    FILE *config = fopen("config.json", "w");
    assert_true(config && fputs(CONFIG, config) >= 0 && fclose(config) == 0);
    MN_OWNED(mn_encoder) encoder = NULL;
    assert_ok(mn_encoder_open((mn_encoder_options){.name = folder}, &encoder, &error));
    all_features = mn_encoder_width(encoder);
    return all_features > ROOM;
}

static int remove_model(__attribute__((unused)) void **state) {
    return unlink("config.json") || unlink("model.safetensors") || rmdir(folder);
}

static int encode_with(const mn_encoder *encoder, float *features, mn_error *error) {
    MN_OWNED(mn_encoder_workspace) workspace = NULL;
    MN_TRY(mn_encoder_workspace_new(encoder, &workspace, error));
    return mn_encoder_encode(encoder, workspace, view, image, features, error);
}

static int encode(int precision, float *features, mn_error *error) {
    MN_OWNED(mn_encoder) encoder = NULL;
    MN_TRY(mn_encoder_open((mn_encoder_options){.name = folder, .precision = precision}, &encoder,
                           error));
    return encode_with(encoder, features, error);
}

/* Each block's distance from the reference, over the reference's length, is below `most`. */
static void assert_near_reference(int precision, double most) {
    float features[ROOM];
    assert_ok(encode(precision, features, &error));
    for (int block = 0; block < 5; block++) {
        double distance = 0;
        double length = 0;
        for (int i = 0; i < WIDTH; i++) {
            distance = hypot(distance, features[block * WIDTH + i] - expected[block][i]);
            length = hypot(length, expected[block][i]);
        }
        if (!(distance < most * length)) {
            fail_msg("block %d is off by %g", block, distance / length);
        }
    }
    assert_close(features[all_features - 2], log(60), 1e-6);
    assert_close(features[all_features - 1], log(90), 1e-6);
}

static void pretend(mn_processor processor, bool slow_bfloat) {
    pretended = (pretence){.active = true, .processor = processor, .slow_bfloat = slow_bfloat};
}

static int stop_pretending(__attribute__((unused)) void **state) {
    pretended.active = false;
    return 0;
}

TEST(float32_matches_the_reference) {
    assert_near_reference(MN_PRECISION_FLOAT32, FLOAT_ERROR);
}

TEST(int8_is_near_the_reference) {
    assert_near_reference(MN_PRECISION_INT8, INT8_ERROR);
}

/* The embedding, the first MLP in two bands, and two products for each head. */
enum { DELICATE_RUNS = 1 + 2 * 2 + 2 * HEADS * LAYERS };

TEST(bfloat16_takes_the_delicate_parts_where_it_is_native) {
    pretend(MN_PROCESSOR_BFLOAT16, false);
    assert_near_reference(MN_PRECISION_FASTEST, INT8_ERROR);
    assert_int_equal(pretended.runs[MN_BFLOAT16], DELICATE_RUNS);
    assert_int_equal(pretended.runs[MN_FLOAT32], 0);
    assert_int_equal(pretended.largest_weight, 127);
}

TEST(float32_takes_them_if_bfloat16_is_slow_or_missing) {
    for (int processor = MN_PROCESSOR_VNNI; processor <= MN_PROCESSOR_BFLOAT16; processor++) {
        pretend(processor, processor == MN_PROCESSOR_BFLOAT16);
        assert_near_reference(MN_PRECISION_FASTEST, INT8_ERROR);
        assert_int_equal(pretended.runs[MN_FLOAT32], DELICATE_RUNS);
        assert_int_equal(pretended.largest_weight, 127);
    }
}

TEST(a_plain_processor_prefers_float32_and_cannot_saturate_in_int8) {
    pretend(MN_PROCESSOR_PLAIN, true);
    assert_near_reference(MN_PRECISION_FASTEST, FLOAT_ERROR);
    assert_near_reference(MN_PRECISION_INT8, INT8_ERROR);
    assert_int_equal(pretended.largest_weight, 63);
}

TEST(narrow_sums_survive_the_largest_inputs_and_weights) {
    if (real_mn_product_processor() < MN_PROCESSOR_AVX2) {
        skip();
    }
    enum { ROWS = 4, DEPTH = MN_NARROW_MOST_DEPTH, COLUMNS = 16 };
    static uint8_t inputs[ROWS][DEPTH];
    static float weights[COLUMNS][DEPTH];
    double exact[COLUMNS] = {0};
    memset(inputs, 255, sizeof inputs);
    for (int column = 0; column < COLUMNS; column++) { /* from flat to uneven, in both signs */
        for (int i = 0; i < DEPTH; i++) {
            weights[column][i] =
                (float)((column % 2 ? -1 : 1) * (1 + (column & ~1) * fabs(sin(i))));
            exact[column] += 255.0 * weights[column][i];
        }
    }
    MN_SCOPED_BUFFER packed = {0};
    float steps[COLUMNS];
    float totals[COLUMNS];
    int32_t sums[ROWS][COLUMNS];
    assert_ok(mn_buffer_reserve(&packed, mn_narrow_size(DEPTH, COLUMNS), 1, &error));
    mn_narrow_pack(*weights, DEPTH, COLUMNS, packed.data, steps, totals);
    mn_narrow_multiply(*inputs, packed.data, ROWS, DEPTH, COLUMNS, *sums);
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        const int column = i % COLUMNS;
        const int row = i / COLUMNS;
        const double sum = sums[row][column];
        assert_close(sum / totals[column], 255, 1e-3);
        assert_close(sum * steps[column] / exact[column], 1, 0.04);
    }
}

TEST(the_first_row_keeps_five_more_bits) {
    enum { ROWS = 3, SIZE = 32 };
    float identity[SIZE][SIZE] = {0};
    float row[SIZE];
    for (int i = 0; i < SIZE; i++) {
        identity[i][i] = 1;
        row[i] = i == 0 ? 0 : i == 1 ? 255 : (float)i + 0.4F; /* so that a step is 1 */
    }
    pretend(MN_PROCESSOR_VNNI, false);
    MN_OWNED(mn_linear) layer = NULL;
    mn_linear_workspace workspace = {0};
    const mn_linear_shape shape = {ROWS, SIZE, SIZE, MN_INT8};
    assert_ok(mn_linear_new(shape, *identity, (float[SIZE]){0}, &layer, &error));
    assert_ok(mn_linear_begin(layer, &workspace, ROWS, &error));
    for (int i = 0; i < ROWS; i++) {
        mn_linear_put(layer, &workspace, i, row);
    }
    assert_ok(mn_linear_run(layer, &workspace, &error));
    mn_linear_get(layer, &workspace, 0, row);
    assert_close(row[7], 7.4, 1.0 / 64);
    mn_linear_get(layer, &workspace, 1, row);
    assert_close(row[7], 7, 1e-4);
    mn_linear_workspace_clear(&workspace);
}

/* The error of a layer of sines on a row of cosines with one outlier, over the outputs' length. */
static double error_with_outlier(mn_number number, float outlier) {
    enum { INPUTS = 768, OUTPUTS = 16 };
    static float weights[OUTPUTS][INPUTS];
    float rows[2][INPUTS] = {0};
    float outputs[2][OUTPUTS];
    double exact[OUTPUTS] = {0};
    for (int i = 0; i < INPUTS; i++) {
        rows[1][i] = i == 100 ? outlier : cosf((float)(i * i));
        for (int j = 0; j < OUTPUTS; j++) {
            weights[j][i] = i == 100 ? 0 : sinf((float)(i * (i + j) + j));
            exact[j] += (double)weights[j][i] * rows[1][i];
        }
    }
    MN_OWNED(mn_linear) layer = NULL;
    mn_linear_workspace workspace = {0};
    const mn_linear_shape shape = {2, INPUTS, OUTPUTS, number};
    assert_ok(mn_linear_new(shape, *weights, (float[OUTPUTS]){0}, &layer, &error));
    assert_ok(mn_linear_apply(layer, &workspace, 2, *rows, *outputs, &error));
    mn_linear_workspace_clear(&workspace);
    double distance = 0;
    double length = 0;
    for (int j = 0; j < OUTPUTS; j++) {
        distance = hypot(distance, outputs[1][j] - exact[j]);
        length = hypot(length, exact[j]);
    }
    return distance / length;
}

TEST(spreading_halves_the_harm_of_an_outlier) {
    pretend(MN_PROCESSOR_VNNI, false);
    assert_true(error_with_outlier(MN_SPREAD_INT8, 100) < error_with_outlier(MN_INT8, 100) / 2);
}

TEST(wide_sums_survive_rows_that_equal_their_weights) {
    if (real_mn_product_processor() < MN_PROCESSOR_AVX2) {
        skip();
    }
    enum { SIZE = 16, DEPTH = MN_NARROW_MOST_DEPTH };
    static float rows[SIZE][DEPTH];
    float outputs[SIZE][SIZE];
    for (int row = 0; row < SIZE; row++) { /* from one number to all, in both signs */
        for (int i = 0; i < DEPTH && i < 1 << row; i++) {
            rows[row][i] = row % 2 ? -1 : 1;
        }
    }
    MN_OWNED(mn_linear) layer = NULL;
    mn_linear_workspace workspace = {0};
    const mn_linear_shape shape = {SIZE, DEPTH, SIZE, MN_INT16};
    assert_ok(mn_linear_new(shape, *rows, (float[SIZE]){0}, &layer, &error));
    assert_ok(mn_linear_apply(layer, &workspace, SIZE, *rows, *outputs, &error));
    mn_linear_workspace_clear(&workspace);
    for (int row = 0; row < SIZE; row++) {
        assert_close(outputs[row][row] / fmin(1 << row, DEPTH), 1, 0.004);
    }
    assert_true(error_with_outlier(MN_INT16, 100) < 0.003);
}

/* One head in int16, against doubles. With `even`, all numbers are alike and sums are largest. */
static void assert_attention_is_close(int tokens, bool even) {
    enum { SIZE = 64 };
    static float inputs[MN_MOST_TOKENS][3][SIZE];
    static float outputs[MN_MOST_TOKENS][SIZE];
    for (int i = 0; i < tokens * 3 * SIZE; i++) {
        const float sign = i / SIZE == 4 ? -1 : 1; /* one key is the opposite of the rest */
        inputs[i / SIZE / 3][i / SIZE % 3][i % SIZE] = even ? sign : (float)sin((double)i * i);
    }
    MN_OWNED(mn_attention) attention = NULL;
    mn_attention_workspace workspace = {0};
    assert_ok(mn_attention_new(tokens, SIZE, MN_INT16, &attention, &error));
    assert_ok(mn_attention_run(attention, &workspace, **inputs, *outputs, SIZE, &error));
    mn_attention_workspace_clear(&workspace);
    for (int query = tokens - 1; query >= 0; query -= 1 + tokens / 8) {
        double total = 0;
        double mixed = 0;
        for (int key = 0; key < tokens; key++) {
            double score = 0;
            for (int i = 0; i < SIZE; i++) {
                score += inputs[query][0][i] * inputs[key][1][i];
            }
            total += exp2(score);
            mixed += exp2(score) * inputs[key][2][query % SIZE];
        }
        assert_close(outputs[query][query % SIZE], mixed / total, 0.005);
    }
}

TEST(attention_in_int16_is_close_and_cannot_overflow) {
    if (real_mn_product_processor() < MN_PROCESSOR_AVX2) {
        skip();
    }
    static const int LENGTHS[] = {1, 7, 16, 257, MN_MOST_TOKENS};
    for (int i = 0; i < MN_COUNT(LENGTHS); i++) {
        assert_attention_is_close(LENGTHS[i], false);
        assert_attention_is_close(LENGTHS[i], true);
    }
}

TEST(gelu_and_powers_are_as_close_as_stated) {
    enum { COUNT = 2001 };
    float row[COUNT];
    float powers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        row[i] = (float)(i - 1000) / 50;
    }
    mn_row_exponentiate(row, COUNT, MN_FLOAT32, powers);
    mn_row_gelu(row, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const double x = (i - 1000) / 50.0;
        assert_close(row[i], x * (1 + erf(x / M_SQRT2)) / 2, 2.5e-4);
        assert_close(powers[i] / exp2(x - 20), 1, 8e-5);
    }
}

enum { COPIES = 8 };
static float copies[COPIES][ROOM];

static int encode_copy(void *encoder, __attribute__((unused)) int worker, long long index,
                       mn_error *error) {
    return encode_with(encoder, copies[index], error);
}

TEST(threads_that_race_to_load_get_the_same_bits) {
    MN_OWNED(mn_encoder) encoder = NULL;
    float alone[ROOM] = {0};
    assert_ok(encode(MN_PRECISION_FASTEST, alone, &error));
    assert_ok(mn_encoder_open((mn_encoder_options){.name = folder}, &encoder, &error));
    assert_ok(mn_parallel(COPIES, encode_copy, encoder, &(mn_task){.threads = 4}, &error));
    for (int i = 0; i < COPIES; i++) {
        assert_memory_equal(copies[i], alone, sizeof alone);
    }
}

TEST(threads_that_share_an_image_get_the_same_bits) {
    MN_OWNED(mn_encoder) encoder = NULL;
    MN_OWNED(mn_encoder_workspace) workspace = NULL;
    float alone[ROOM] = {0};
    assert_ok(mn_encoder_open((mn_encoder_options){.name = folder}, &encoder, &error));
    assert_ok(encode_with(encoder, alone, &error));
    assert_ok(mn_encoder_workspace_new(encoder, &workspace, &error));
    mn_encoder_workspace_set_threads(workspace, 100);
    assert_ok(mn_encoder_encode(encoder, workspace, view, image, *copies, &error));
    assert_memory_equal(*copies, alone, sizeof alone);
}

/* The sanitizers look for the leaks. */
TEST(any_allocation_may_fail) {
    float features[ROOM];
    int failures = 0;
    for (long long count = 1;; count++) {
        allocations_left = count;
        const int status = encode(MN_PRECISION_INT8, features, NULL);
        if (allocations_left > 0) {
            assert_int_equal(status, MN_OK);
            break;
        }
        assert_true(status == MN_NO_MEMORY || status == MN_OK); /* noting a hash is optional */
        failures += status == MN_NO_MEMORY;
    }
    allocations_left = 0;
    assert_true(failures > 2 * tiny.count);
}

#define PRETENDING(test) cmocka_unit_test_teardown(test, stop_pretending)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float32_matches_the_reference),
        cmocka_unit_test(int8_is_near_the_reference),
        PRETENDING(bfloat16_takes_the_delicate_parts_where_it_is_native),
        PRETENDING(float32_takes_them_if_bfloat16_is_slow_or_missing),
        PRETENDING(a_plain_processor_prefers_float32_and_cannot_saturate_in_int8),
        cmocka_unit_test(narrow_sums_survive_the_largest_inputs_and_weights),
        PRETENDING(the_first_row_keeps_five_more_bits),
        PRETENDING(spreading_halves_the_harm_of_an_outlier),
        cmocka_unit_test(wide_sums_survive_rows_that_equal_their_weights),
        cmocka_unit_test(attention_in_int16_is_close_and_cannot_overflow),
        cmocka_unit_test(gelu_and_powers_are_as_close_as_stated),
        cmocka_unit_test(threads_that_race_to_load_get_the_same_bits),
        cmocka_unit_test(threads_that_share_an_image_get_the_same_bits),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, write_model, remove_model);
}
