/* ResNet (He et al. 2016) with bottleneck blocks that stride in their 3 x 3 layer, as ResNet-50
 * has.
 *
 * A convolution is a linear layer on each pixel's neighbourhood, with the batch normalisation
 * folded in. That gives it linear.h's int8 with a range for each row, whereas oneDNN's own
 * convolutions take one range for a whole image. Pictures are [side][side][channels]. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "encoder/narrow.h"
#include "encoder/rows.h"
#include "encoder/tower.h"
#include "encoder/weights.h"

enum { SIDE = 224, MOST_STAGES = 4, MOST_DEPTH = 64, MOST_CHANNELS = 4096, NARROWING = 4 };

/* The pixels that are computed together: every picture is smaller than this, or a multiple. */
enum { BAND = 14 * 14 };

static const float EPSILON = 1e-5F;

/* Training leaves dead channels with subnormal weights, which are slow to multiply. */
static const float NEGLIGIBLE = 1e-20F;

typedef struct {
    int side, channels;
} extent;

typedef struct {
    extent in, out;
    int kernel, stride;
    mn_linear *linear;
} convolution;

typedef struct {
    convolution narrow, mix, widen;
    convolution shortcut; /* zeroed if the block's input is added as it is */
} block;

typedef struct {
    convolution stem;
    block blocks[MOST_STAGES * MOST_DEPTH];
    int count;
} resnet;

typedef struct {
    int stem, stages, depths[MOST_STAGES], channels[MOST_STAGES];
} layout;

static bool is_usable(json_int_t channels, int multiple) {
    return channels > 0 && channels <= MOST_CHANNELS && channels % multiple == 0;
}

static int read_layout(mn_settings settings, layout *out, mn_error *error) {
    MN_TRY(mn_setting_require(settings, "hidden_act", "relu", error));
    MN_TRY(mn_setting_require(settings, "layer_type", "bottleneck", error));
    const json_t *depths = json_object_get(settings.values, "depths");
    const json_t *sizes = json_object_get(settings.values, "hidden_sizes");
    *out = (layout){.stem = (int)mn_setting(settings, "embedding_size", 64),
                    .stages = (int)json_array_size(depths)};
    bool usable = out->stages > 0 && out->stages <= MOST_STAGES &&
                  is_usable(out->stem, MN_NARROW_MULTIPLE) &&
                  !json_is_true(json_object_get(settings.values, "downsample_in_first_stage")) &&
                  !json_is_true(json_object_get(settings.values, "downsample_in_bottleneck"));
    for (int i = 0; usable && i < out->stages; i++) {
        const json_int_t depth = json_integer_value(json_array_get(depths, i));
        const json_int_t channels = json_integer_value(json_array_get(sizes, i));
        usable =
            depth > 0 && depth <= MOST_DEPTH && is_usable(channels, NARROWING * MN_NARROW_MULTIPLE);
        out->depths[i] = (int)depth;
        out->channels[i] = (int)channels;
    }
    return usable ? MN_OK
                  : MN_FAIL(error, MN_UNSUPPORTED,
                            "%s describes a ResNet unlike ResNet-50; Meniscus runs 1 to %d stages "
                            "of 1 to %d blocks, with hidden_sizes that are multiples of %d up to "
                            "%d, and no downsample option",
                            settings.path, MOST_STAGES, MOST_DEPTH, NARROWING * MN_NARROW_MULTIPLE,
                            MOST_CHANNELS);
}

static int outline(mn_settings settings, mn_tower_outline *out, mn_error *error) {
    layout sizes;
    MN_TRY(read_layout(settings, &sizes, error));
    *out = (mn_tower_outline){
        .blocks = {{"pooled", sizes.channels[sizes.stages - 1], MN_BLOCK_EMBEDDING}},
        .block_count = 1,
        .side = SIDE,
        .pixels = MN_IMAGENET_SCALE,
    };
    for (int i = 0; i < sizes.stages; i++) { /* two digits for each, in the recipe */
        out->shape.layers = out->shape.layers * 100 + sizes.depths[i];
    }
    return MN_OK;
}

/* The numbers in a neighbourhood, padded for the integer kernels. */
static int row_length(const convolution *self) {
    const int count = self->kernel * self->kernel * self->in.channels;
    return (count + MN_NARROW_MULTIPLE - 1) / MN_NARROW_MULTIPLE * MN_NARROW_MULTIPLE;
}

static convolution planned(extent in, int channels, int kernel, int stride) {
    return (convolution){in, {in.side / stride, channels}, kernel, stride, NULL};
}

static int load_convolution(convolution *self, const mn_archive *archive, const char *place,
                            const char *name, mn_number number, mn_error *error) {
    const int area = self->kernel * self->kernel;
    const int inputs = self->in.channels;
    const int outputs = self->out.channels;
    MN_OWNED(mn_tensor) weights = NULL; /* [outputs][inputs][area] */
    MN_OWNED(mn_tensor) gain = NULL;
    MN_OWNED(mn_tensor) bias = NULL;
    MN_OWNED(mn_tensor) mean = NULL;
    MN_OWNED(mn_tensor) variance = NULL;
    MN_TRY(mn_weights_read(archive, outputs * inputs * area, &weights, error,
                           "%s.%s.convolution.weight", place, name));
    mn_tensor **statistics[] = {&gain, &bias, &mean, &variance};
    static const char *const NAMES[] = {"weight", "bias", "running_mean", "running_var"};
    for (int i = 0; i < MN_COUNT(NAMES); i++) {
        MN_TRY(mn_weights_read(archive, outputs, statistics[i], error, "%s.%s.normalization.%s",
                               place, name, NAMES[i]));
    }
    const mn_linear_shape shape = {(int)fmin(BAND, self->out.side * self->out.side),
                                   row_length(self), outputs, number};
    MN_SCOPED float *folded = NULL; /* [outputs][area][inputs], padded */
    MN_TRY(MN_NEW_ZEROED(folded, outputs * shape.inputs, error));
    const float *weight = weights->data;
    for (int output = 0; output < outputs; output++) {
        if (variance->data[output] < 0) {
            return MN_FAIL(error, MN_DAMAGED, "the weights \"%s.%s\" hold a negative variance",
                           place, name);
        }
        const float factor = gain->data[output] / sqrtf(variance->data[output] + EPSILON);
        bias->data[output] -= factor * mean->data[output];
        for (int input = 0; input < inputs; input++) {
            for (int i = 0; i < area; i++) {
                const float product = factor * *weight++;
                folded[output * shape.inputs + i * inputs + input] =
                    fabsf(product) < NEGLIGIBLE ? 0 : product;
            }
        }
    }
    return mn_linear_new(shape, folded, bias->data, &self->linear, error);
}

static int load_block(block *self, const mn_archive *archive, const char *place, extent in,
                      int channels, int stride, mn_number number, mn_error *error) {
    self->narrow = planned(in, channels / NARROWING, 1, 1);
    self->mix = planned(self->narrow.out, channels / NARROWING, 3, stride);
    self->widen = planned(self->mix.out, channels, 1, 1);
    if (stride > 1 || in.channels != channels) {
        self->shortcut = planned(in, channels, 1, stride);
        MN_TRY(load_convolution(&self->shortcut, archive, place, "shortcut", number, error));
    }
    MN_TRY(load_convolution(&self->narrow, archive, place, "layer.0", number, error));
    MN_TRY(load_convolution(&self->mix, archive, place, "layer.1", number, error));
    return load_convolution(&self->widen, archive, place, "layer.2", number, error);
}

/* The first stage carries faint signals on large constants. Int8 would lose them, and in the first
 * block so would bfloat16. */
static mn_number number_for(mn_arithmetic arithmetic, int stage, int position) {
    if (stage > 0) {
        return arithmetic.bulk;
    }
    return position == 0 && arithmetic.delicate == MN_BFLOAT16 ? MN_FLOAT32 : arithmetic.delicate;
}

static int load(void *network, const mn_tower_source *source, mn_error *error) {
    resnet *self = network;
    layout sizes;
    MN_TRY(read_layout(source->settings, &sizes, error));
    const bool with_head =
        mn_archive_has(source->archive, "resnet.embedder.embedder.convolution.weight");
    char place[64];
    snprintf(place, sizeof place, "%sembedder", with_head ? "resnet." : "");
    self->stem = planned((extent){SIDE, MN_CHANNELS}, sizes.stem, 7, 2);
    MN_TRY(load_convolution(&self->stem, source->archive, place, "embedder",
                            source->arithmetic.delicate, error));
    extent in = {self->stem.out.side / 2, sizes.stem};
    for (int stage = 0; stage < sizes.stages; stage++) {
        for (int i = 0; i < sizes.depths[stage]; i++) {
            snprintf(place, sizeof place, "%sencoder.stages.%d.layers.%d",
                     with_head ? "resnet." : "", stage, i);
            block *next = &self->blocks[self->count++];
            const int stride = stage > 0 && i == 0 ? 2 : 1;
            MN_TRY(load_block(next, source->archive, place, in, sizes.channels[stage], stride,
                              number_for(source->arithmetic, stage, i), error));
            in = next->widen.out;
        }
    }
    return MN_OK;
}

static void clear(void *network) {
    resnet *self = network;
    mn_linear_free(self->stem.linear);
    for (block *each = self->blocks; each < self->blocks + self->count; each++) {
        mn_linear_free(each->narrow.linear);
        mn_linear_free(each->mix.linear);
        mn_linear_free(each->widen.linear);
        mn_linear_free(each->shortcut.linear);
    }
}

static int reserve(mn_buffer *picture, extent size, mn_error *error) {
    return mn_buffer_reserve(picture, size.side * size.side * size.channels, sizeof(float), error);
}

/* What one pixel of the output is made from: in the picture itself, or gathered into `row`. */
static const float *neighbourhood(const convolution *self, const float *picture, int pixel,
                                  float *row) {
    const int side = self->in.side;
    const int channels = self->in.channels;
    const int top = pixel / self->out.side * self->stride - self->kernel / 2;
    const int left = pixel % self->out.side * self->stride - self->kernel / 2;
    if (self->kernel == 1) {
        return picture + (top * side + left) * channels;
    }
    const int first = left < 0 ? 0 : left;
    const int end = left + self->kernel > side ? side : left + self->kernel;
    memset(row, 0, row_length(self) * sizeof *row);
    for (int y = top < 0 ? 0 : top; y < top + self->kernel && y < side; y++) {
        memcpy(row + ((y - top) * self->kernel + first - left) * channels,
               picture + (y * side + first) * channels, (end - first) * channels * sizeof *row);
    }
    return row;
}

typedef enum { STORE, RECTIFY, ADD_AND_RECTIFY } ending;

static int convolve(const convolution *self, mn_tower_workspace *workspace, const mn_buffer *from,
                    mn_buffer *to, ending end, mn_error *error) {
    const int channels = self->out.channels;
    const int pixels = self->out.side * self->out.side;
    const int band = pixels < BAND ? pixels : BAND;
    mn_linear_workspace *linear = &workspace->transformer.workers[0].linear;
    MN_TRY(reserve(to, self->out, error));
    MN_TRY(mn_buffer_reserve(&workspace->patch, row_length(self) + channels, sizeof(float), error));
    float *row = workspace->patch.data;
    float *out = to->data;
    for (int first = 0; first < pixels; first += band) {
        MN_TRY(mn_linear_begin(self->linear, linear, band, error));
        for (int i = 0; i < band; i++) {
            mn_linear_put(self->linear, linear, i, neighbourhood(self, from->data, first + i, row));
        }
        MN_TRY(mn_linear_run(self->linear, linear, error));
        for (int i = 0; i < band; i++, out += channels) {
            mn_linear_get(self->linear, linear, i, end == ADD_AND_RECTIFY ? row : out);
            if (end == ADD_AND_RECTIFY) {
                mn_row_add(out, row, channels, out);
            }
            if (end != STORE) {
                mn_row_rectify(out, channels);
            }
        }
    }
    return MN_OK;
}

/* The largest of each 3 x 3 square, at every second pixel of a picture with nothing below 0. */
static void halve(const float *picture, extent size, float *out) {
    for (int y = 0; y < size.side; y += 2) {
        for (int x = 0; x < size.side; x += 2, out += size.channels) {
            memset(out, 0, size.channels * sizeof *out);
            for (int row = y > 0 ? y - 1 : 0; row <= y + 1; row++) {
                for (int column = x > 0 ? x - 1 : 0; column <= x + 1; column++) {
                    mn_row_raise(picture + (row * size.side + column) * size.channels,
                                 size.channels, out);
                }
            }
        }
    }
}

/* From the workspace's planes to its tokens. */
static int run_stem(const convolution *stem, mn_tower_workspace *workspace, mn_error *error) {
    mn_buffer *spare = workspace->spare;
    MN_TRY(reserve(&spare[0], stem->in, error));
    const float *planes = workspace->planes.data;
    float *interleaved = spare[0].data;
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
        for (int channel = 0; channel < MN_CHANNELS; channel++) {
            *interleaved++ = planes[channel * SIDE * SIDE + pixel];
        }
    }
    MN_TRY(convolve(stem, workspace, &spare[0], &spare[1], RECTIFY, error));
    MN_TRY(reserve(&workspace->tokens, (extent){stem->out.side / 2, stem->out.channels}, error));
    halve(spare[1].data, stem->out, workspace->tokens.data);
    return MN_OK;
}

static int run_block(const block *self, mn_tower_workspace *workspace, mn_error *error) {
    mn_buffer *picture = &workspace->tokens;
    mn_buffer *spare = workspace->spare;
    MN_TRY(convolve(&self->narrow, workspace, picture, &spare[1], RECTIFY, error));
    MN_TRY(convolve(&self->mix, workspace, &spare[1], &spare[0], RECTIFY, error));
    if (self->shortcut.linear) {
        MN_TRY(convolve(&self->shortcut, workspace, picture, &spare[1], STORE, error));
        const mn_buffer old = *picture;
        *picture = spare[1];
        spare[1] = old;
    }
    return convolve(&self->widen, workspace, &spare[0], picture, ADD_AND_RECTIFY, error);
}

static int encode(const void *network, mn_tower_workspace *workspace, float *features,
                  mn_error *error) {
    const resnet *self = network;
    MN_TRY(run_stem(&self->stem, workspace, error));
    for (int i = 0; i < self->count; i++) {
        MN_TRY(run_block(&self->blocks[i], workspace, error));
    }
    const extent last = self->blocks[self->count - 1].widen.out;
    const int pixels = last.side * last.side;
    const float *picture = workspace->tokens.data;
    memset(features, 0, last.channels * sizeof *features);
    for (int i = 0; i < pixels; i++) {
        mn_row_add_scaled(picture + i * last.channels, last.channels, 1 / (float)pixels, features);
    }
    return MN_OK;
}

const mn_tower_kind MN_RESNET = {
    .type = "resnet",
    .medium = MN_READS_IMAGES,
    .rounding = MN_SPREAD_EIGHT_BITS,
    .outline = outline,
    .size = sizeof(resnet),
    .load = load,
    .clear = clear,
    .encode = encode,
};
