#include <stdbool.h>
#include <string.h>

#include "image/image.h"

int mn_image_window(const mn_image *image, mn_box box, const float *fill, mn_image **out,
                    mn_error *error) {
    MN_OWNED(mn_image) window = NULL;
    MN_TRY(mn_image_new_like(image, box.width, box.height, &window, error));
    const int channels = image->channels;
    const long long size = channels * mn_sample_size(image->format);
    for (int y = 0; y < box.height; y++) {
        const int row = mn_clamp_index(box.top + y, image->height);
        for (int x = 0, run = 1; x < box.width; x += run) {
            const int column = mn_clamp_index(box.left + x, image->width);
            const long long at = (long long)y * box.width + x;
            const bool inside = column == box.left + x && (row == box.top + y || !fill);
            run = inside ? mn_clamp_index(box.width - x, image->width - column + 1) : 1;
            if (inside || !fill) {
                const char *source = image->samples;
                memcpy((char *)window->samples + at * size,
                       source + ((long long)row * image->width + column) * size, run * size);
                continue;
            }
            for (int c = 0; c < channels; c++) {
                mn_image_put(window, at * channels + c, *fill);
            }
        }
    }
    *out = MN_TAKE(window);
    return MN_OK;
}

int mn_image_crop(const mn_image *image, mn_box box, mn_image **out, mn_error *error) {
    MN_TRY(mn_image_check_size(box.width, box.height, error));
    if (box.left < 0 || box.top < 0 || box.left > image->width - box.width ||
        box.top > image->height - box.height) {
        return MN_FAIL(
            error, MN_MISFIT,
            "the region of %dx%d pixels at %d,%d reaches outside the image, which is %dx%d",
            box.width, box.height, box.left, box.top, image->width, image->height);
    }
    return mn_image_window(image, box, NULL, out, error);
}
