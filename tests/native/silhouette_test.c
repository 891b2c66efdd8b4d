#include "image/silhouette.h"

#include <math.h>
#include <meniscus/random.h>

#include "encoder/shape.h"
#include "image/measures.h"
#include "test.h"

/* A mask from rows of text, with '#' on objects. */
static mn_image *sketch(int width, const char *text) {
    mn_image *mask = NULL;
    assert_ok(mn_image_new(width, (int)strlen(text) / width, 1, MN_SAMPLES_U8, &mask, &error));
    for (int i = 0; text[i]; i++) {
        mn_image_put(mask, i, text[i] == '#' ? 255 : 0);
    }
    return mask;
}

/* A 200x150 picture of a tilted ellipse, on a background whose light may slope. */
static mn_image *ellipse(int format, float long_radius, float short_radius, float inside,
                         float outside, float slope, float noise) {
    mn_image *image = NULL;
    assert_ok(mn_image_new(200, 150, 1, format, &image, &error));
    mn_random random;
    mn_random_seed(&random, 1, 0);
    for (int y = -75, i = 0; y < 75; y++) {
        for (int x = -100; x < 100; x++) {
            const bool in =
                hypot((0.8 * x + 0.6 * y) / long_radius, (0.8 * y - 0.6 * x) / short_radius) < 1;
            const double light = (in ? inside : outside) * (1 + slope * x / 100);
            mn_image_put(image, i++, light + noise * mn_random_normal(&random));
        }
    }
    return image;
}

static void measure(mn_image *image, float *features) {
    MN_OWNED(mn_view) view = NULL;
    assert_ok(mn_view_new(&view, &error));
    assert_ok(mn_shape_measure(view, image, features, &error));
    mn_image_free(image);
}

TEST(objects_join_at_corners_and_enclose_holes) {
    MN_OWNED(mn_image)
    mask = sketch(6,
                  ".#...#"
                  "#.#..."
                  ".#..##");
    MN_OWNED(mn_regions) regions = NULL;
    assert_ok(mn_regions_find(mask, true, 2, &regions, &error));
    assert_int_equal(regions->count, 2);
    assert_int_equal(regions->each[0].area, 4);
    assert_int_equal(regions->all.area, 6);
    mn_holes holes = {0};
    assert_ok(mn_fill_holes(mask, 1, &holes, &error));
    assert_true(holes.count == 1 && holes.area == 1 && mn_bytes(mask)[7] == 255);
}

TEST(an_ellipse_measures_as_geometry_says) {
    MN_OWNED(mn_image) mask = ellipse(MN_SAMPLES_U8, 60, 30, 255, 0, 0, 0);
    MN_OWNED(mn_regions) regions = NULL;
    assert_ok(mn_regions_find(mask, true, 1, &regions, &error));
    const mn_ellipse fitted = mn_region_ellipse(regions->all);
    assert_float_equal(fitted.major, 120, 0.5);
    assert_float_equal(fitted.minor, 60, 0.5);
    assert_float_equal((fitted.along_y / fitted.along_x), 0.75, 0.01);
    mn_outline outline;
    assert_ok(mn_region_outline(regions->all, &outline, &error));
    assert_float_equal(outline.perimeter, 290.65, 4);
    assert_float_equal(outline.feret, 120, 2);
    assert_float_equal(outline.thickness, 60, 5);
}

TEST(the_hull_spans_all_pieces) {
    MN_OWNED(mn_image)
    mask = sketch(4,
                  "#..."
                  "...."
                  "####");
    MN_OWNED(mn_regions) regions = NULL;
    assert_ok(mn_regions_find(mask, true, 1, &regions, &error));
    mn_outline outline;
    assert_ok(mn_region_outline(regions->all, &outline, &error));
    /* The hull of the middles of the pixels' edges covers 1, 3 and 4 pixels of the rows. */
    assert_float_equal(outline.hull_area, 8, 1e-6);
    assert_float_equal(outline.hull_perimeter, (5 + 4 * sqrt(0.5) + hypot(3, 2)), 1e-5);
    assert_float_equal(outline.feret, hypot(4, 2), 1e-6);
}

/* The light varies more than the object differs from it, so no one threshold would do. A large
 * bright object gets less of a slope: an outline lies at half of its contrast, which that changes.
 */
TEST(objects_are_found_under_uneven_light_whatever_their_size_and_tone) {
    const float cases[][4] = {{8, 0.3F, 0.6F, 0.5F},
                              {70, 0.3F, 0.6F, 0.5F},
                              {8, 0.6F, 0.3F, 0.5F},
                              {70, 0.6F, 0.3F, 0.25F}};
    for (int c = 0; c < MN_COUNT(cases); c++) {
        const float radius = cases[c][0];
        MN_OWNED(mn_image) truth = ellipse(MN_SAMPLES_U8, radius, radius, 255, 0, 0, 0);
        MN_OWNED(mn_image)
        grey =
            ellipse(MN_SAMPLES_FLOAT, radius, radius, cases[c][1], cases[c][2], cases[c][3], 0.01F);
        MN_OWNED(mn_image) mask = NULL;
        assert_ok(
            mn_silhouette_of_photograph(grey, (mn_search){0}, &mask, &(mn_view_facts){0}, &error));
        int wrong = 0;
        for (int i = 0; i < 200 * 150; i++) {
            wrong += ((uint8_t *)mask->samples)[i] != ((uint8_t *)truth->samples)[i];
        }
        assert_in_range(wrong, 0, 10);
    }
}

/* The first two features are the logarithms of the area and the elongation. */
TEST(a_shape_measures_the_same_as_a_mask_a_negative_or_a_photograph) {
    mn_image *images[] = {ellipse(MN_SAMPLES_U8, 60, 20, 255, 0, 0, 0),
                          ellipse(MN_SAMPLES_U8, 60, 20, 0, 255, 0, 0),
                          ellipse(MN_SAMPLES_U16, 60, 20, 300, 2500, 0.4F, 40)};
    for (int i = 0; i < MN_COUNT(images); i++) {
        float features[MN_SHAPE_WIDTH];
        measure(images[i], features);
        assert_float_equal(features[0], log(M_PI * 60 * 20), 0.01);
        assert_float_equal(features[1], log(3), 0.01);
    }
}

TEST(a_tight_crop_keeps_its_object) {
    float features[MN_SHAPE_WIDTH];
    measure(sketch(4,
                   ".###"
                   "####"
                   "####"),
            features);
    assert_float_equal(features[0], log(11), 1e-5);
    measure(sketch(1, "##"), features);
    assert_float_equal(features[0], log(2), 1e-5);
}

TEST(features_are_finite_for_blank_noisy_and_tiny_images) {
    mn_image *images[] = {sketch(1, "."),
                          sketch(1, "#"),
                          sketch(5, "#.#.#"),
                          sketch(1, "#..#"),
                          ellipse(MN_SAMPLES_U8, 1, 1, 90, 90, 0, 0),
                          ellipse(MN_SAMPLES_U8, 1, 1, 0, 0, 0, 200),
                          ellipse(MN_SAMPLES_FLOAT, 1, 1, 0, 0, 0, 1e30F)};
    for (int i = 0; i < MN_COUNT(images); i++) {
        float features[MN_SHAPE_WIDTH];
        measure(images[i], features);
        for (int f = 0; f < MN_SHAPE_WIDTH; f++) {
            assert_true(isfinite(features[f]));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_join_at_corners_and_enclose_holes),
        cmocka_unit_test(an_ellipse_measures_as_geometry_says),
        cmocka_unit_test(the_hull_spans_all_pieces),
        cmocka_unit_test(objects_are_found_under_uneven_light_whatever_their_size_and_tone),
        cmocka_unit_test(a_shape_measures_the_same_as_a_mask_a_negative_or_a_photograph),
        cmocka_unit_test(a_tight_crop_keeps_its_object),
        cmocka_unit_test(features_are_finite_for_blank_noisy_and_tiny_images),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
