#pragma once

#include <meniscus/image.h>

#include "base/memory.h"

MN_DEFINE_OWNED(mn_image)
MN_DEFINE_OWNED(mn_image_file)

static inline int mn_sample_size(int format) {
    return format == MN_SAMPLES_U8 ? 1 : format == MN_SAMPLES_U16 ? 2 : 4;
}

static inline long long mn_image_bytes(const mn_image *image) {
    return (long long)image->width * image->height * image->channels *
           mn_sample_size(image->format);
}
