#include "encoder/encoder.h"

#include <math.h>
#include <meniscus/image.h>
#include <meniscus/task.h>
#include <string.h>

#include "encoder/checkpoint.h"
#include "encoder/marks.h"
#include "encoder/rings.h"
#include "encoder/shape.h"
#include "gcn/gcn.h"
#include "graph/pixels.h"
#include "tensor/tensor.h"

static const char *const PRECISION_NAMES[] = {
    [MN_PRECISION_FASTEST] = "fastest",
    [MN_PRECISION_FLOAT32] = "float32",
    [MN_PRECISION_INT8] = "int8",
};

static const char *const GCN_NAMES[] = {"gcn", "gcn-geometry"}; /* by whether nodes have features */

/* What is measured from the pixels beside any network, in the order of `run_network`. */
static const mn_feature_block ASPECTS[] = {
    {"marks", MN_MARKS_WIDTH, MN_BLOCK_ASPECT},
    {"rings", MN_RINGS_WIDTH, MN_BLOCK_ASPECT},
    {"shape", MN_SHAPE_WIDTH, MN_BLOCK_ASPECT},
};

struct mn_encoder {
    mn_checkpoint *checkpoint; /* at most one of these two; neither for "shape" */
    mn_gcn *gcn;
    const char *name; /* a checkpoint has these three itself */
    char *recipe;
    char weights[MN_DIGEST_TEXT_SIZE];
    mn_feature_block blocks[MN_TOWER_MOST_BLOCKS + MN_COUNT(ASPECTS) + 1];
    int block_count;
};

struct mn_encoder_workspace {
    mn_tower_workspace network;
    mn_box seen; /* of the last image, as are the marks */
    mn_mark marks[MN_MARKS];
};

int mn_precision_from_name(const char *name, int *out, mn_error *error) {
    for (int i = 0; i < MN_COUNT(PRECISION_NAMES); i++) {
        if (strcmp(name, PRECISION_NAMES[i]) == 0) {
            *out = i;
            return MN_OK;
        }
    }
    return MN_FAIL(error, MN_INVALID, "unknown precision \"%s\": choose fastest, float32 or int8",
                   name);
}

static int open_shape(mn_encoder *self, mn_error *error) {
    self->name = "shape";
    self->blocks[0] = (mn_feature_block){"shape", MN_SHAPE_WIDTH, MN_BLOCK_MEASURES};
    self->block_count = 1;
    return MN_FORMAT(self->recipe, error, "%d shape %d", MN_RECIPE_VERSION, MN_SHAPE_VERSION);
}

static int open_gcn(mn_encoder *self, mn_encoder_options options, mn_error *error) {
    mn_random random;
    mn_random_seed(&random, 0, 0);
    MN_TRY(options.gcn ? mn_gcn_copy(options.gcn, &self->gcn, error)
                       : mn_gcn_new(MN_GCN_CHANNELS, strcmp(options.name, GCN_NAMES[true]) == 0,
                                    &random, &self->gcn, error));
    const mn_network *layers = self->gcn->network;
    const mn_digest digest =
        mn_digest_of_bytes(layers->parameters, layers->count * (long long)sizeof(float));
    const mn_pixel_options pixels = mn_pixel_defaults();
    /* Not an embedding, which would be scaled to unit length: much of what it knows is in that. */
    self->blocks[0] = (mn_feature_block){"gcn", mn_gcn_width(self->gcn), MN_BLOCK_MEASURES};
    self->block_count = 1;
    self->name = GCN_NAMES[mn_gcn_has_node_features(self->gcn)];
    return MN_FORMAT(self->recipe, error, "%d %s %s size=%d nodes=%d", MN_RECIPE_VERSION,
                     self->name, mn_digest_to_text(&digest, self->weights), pixels.size,
                     pixels.nodes);
}

static int open_network(mn_encoder *self, mn_encoder_options options, mn_error *error) {
    MN_TRY(mn_checkpoint_open(options, MN_READS_IMAGES, &self->checkpoint, error));
    const mn_tower_outline *outline = &self->checkpoint->source.outline;
    memcpy(self->blocks, outline->blocks, sizeof outline->blocks);
    memcpy(self->blocks + outline->block_count, ASPECTS, sizeof ASPECTS);
    self->block_count = outline->block_count + MN_COUNT(ASPECTS);
    return MN_OK;
}

int mn_encoder_open(mn_encoder_options options, mn_encoder **out, mn_error *error) {
    if (!options.name || options.precision < 0 || options.precision >= MN_COUNT(PRECISION_NAMES)) {
        return MN_FAIL(error, MN_INVALID, "an encoder needs a name and an mn_precision");
    }
    MN_OWNED(mn_encoder) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    if (options.gcn || strcmp(options.name, GCN_NAMES[false]) == 0 ||
        strcmp(options.name, GCN_NAMES[true]) == 0) {
        MN_TRY(open_gcn(self, options, error));
    } else if (strcmp(options.name, "shape") == 0) {
        MN_TRY(open_shape(self, error));
    } else {
        MN_TRY(open_network(self, options, error));
    }
    self->blocks[self->block_count++] = (mn_feature_block){"size", 2, MN_BLOCK_SIZE};
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_encoder_free(mn_encoder *encoder) {
    if (encoder) {
        mn_checkpoint_free(encoder->checkpoint);
        mn_gcn_free(encoder->gcn);
        free(encoder->recipe);
        free(encoder);
    }
}

const char *mn_encoder_name(const mn_encoder *encoder) {
    return encoder->checkpoint ? encoder->checkpoint->name : encoder->name;
}

const char *mn_encoder_weights(const mn_encoder *encoder) {
    return encoder->checkpoint ? encoder->checkpoint->weights : encoder->weights;
}

const mn_gcn *mn_encoder_gcn(const mn_encoder *encoder) {
    return encoder->gcn;
}

const char *mn_encoder_precision_name(const mn_encoder *encoder) {
    return PRECISION_NAMES[encoder->checkpoint ? encoder->checkpoint->precision
                                               : MN_PRECISION_FLOAT32];
}

const char *mn_encoder_recipe(const mn_encoder *encoder) {
    return encoder->checkpoint ? encoder->checkpoint->recipe : encoder->recipe;
}

int mn_encoder_width(const mn_encoder *encoder) {
    int width = 0;
    for (int i = 0; i < encoder->block_count; i++) {
        width += encoder->blocks[i].width;
    }
    return width;
}

const mn_feature_block *mn_encoder_blocks(const mn_encoder *encoder, int *count) {
    *count = encoder->block_count;
    return encoder->blocks;
}

int mn_encoder_workspace_new(MN_UNUSED const mn_encoder *encoder, mn_encoder_workspace **out,
                             mn_error *error) {
    mn_encoder_workspace *workspace = NULL;
    MN_TRY(MN_NEW_ZEROED(workspace, 1, error));
    *out = workspace;
    return MN_OK;
}

void mn_encoder_workspace_free(mn_encoder_workspace *workspace) {
    if (workspace) {
        mn_tower_workspace_clear(&workspace->network);
        free(workspace);
    }
}

void mn_encoder_workspace_set_threads(mn_encoder_workspace *workspace, int threads) {
    workspace->network.transformer.helpers = mn_task_threads(&(mn_task){.threads = threads}) - 1;
}

int mn_encoder_load(const mn_encoder *encoder, mn_error *error) {
    return encoder->checkpoint ? mn_checkpoint_load(encoder->checkpoint, error) : MN_OK;
}

static int network_width(const mn_tower_outline *outline) {
    int width = 0;
    for (int block = 0; block < outline->block_count; block++) {
        width += outline->blocks[block].width;
    }
    return width;
}

static int run_network(const mn_checkpoint *checkpoint, mn_encoder_workspace *own,
                       const mn_view *view, const mn_image *image, float *features,
                       mn_error *error) {
    mn_tower_workspace *workspace = &own->network;
    const mn_tower_outline *outline = &checkpoint->source.outline;
    const int area = outline->side * outline->side;
    MN_TRY(mn_buffer_reserve(&workspace->planes, MN_CHANNELS * area, sizeof(float), error));
    float *plane = workspace->planes.data;
    MN_OWNED(mn_image) grey = NULL;
    MN_TRY(mn_image_if_grey(image, &grey, error));
    image = grey ? grey : image;
    MN_SCOPED_SIGHT sight = {0};
    MN_TRY(mn_view_look(view, image, MN_WORKING_PIXELS, false, &sight, error));
    MN_TRY(mn_sight_resize(&sight, outline->side, outline->side, plane, error));
    MN_TRY(mn_marks_find(&sight, own->marks, error));
    own->seen = sight.box;

    float *marks = features + network_width(outline);
    float *rings = marks + MN_MARKS_WIDTH;
    float *shape = rings + MN_RINGS_WIDTH;
    mn_marks_describe(own->marks, marks);
    mn_rings_measure(plane, outline->side, rings);
    /* A photograph has no one silhouette, and looking for it would cost a quarter of the time. */
    memset(shape, 0, MN_SHAPE_WIDTH * sizeof *shape);
    if (view->steps.silhouette || mn_image_has_two_tones(image)) {
        MN_TRY(mn_shape_measure(view, image, shape, error));
    }

    for (int channel = 0; channel < MN_CHANNELS; channel++, plane += area) {
        const float mean = outline->pixels.mean[channel];
        const float factor = 1 / outline->pixels.deviation[channel];
        for (int i = 0; i < area; i++) {
            plane[i] = (plane[i] - mean) * factor;
        }
    }
    return checkpoint->kind->encode(checkpoint->network, workspace, features, error);
}

static int encode_graph(const mn_gcn *gcn, const mn_view *view, const mn_image *image,
                        float *features, mn_error *error) {
    MN_OWNED(mn_pixel_graph) graph = NULL;
    MN_TRY(mn_pixel_graph_of_image(view, image, mn_pixel_defaults(), &graph, error));
    return mn_gcn_encode(gcn, graph, features, error);
}

int mn_encoder_encode(const mn_encoder *encoder, mn_encoder_workspace *workspace,
                      const mn_view *view, const mn_image *image, float *features,
                      mn_error *error) {
    MN_TRY(mn_encoder_load(encoder, error));
    MN_TRY(encoder->checkpoint
               ? run_network(encoder->checkpoint, workspace, view, image, features, error)
           : encoder->gcn ? encode_graph(encoder->gcn, view, image, features, error)
                          : mn_shape_measure(view, image, features, error));
    const int width = mn_encoder_width(encoder);
    const double unit = image->um_per_px > 0 ? image->um_per_px : 1;
    features[width - 2] = (float)log(unit * fmin(image->width, image->height));
    features[width - 1] = (float)log(unit * fmax(image->width, image->height));
    for (int i = 0; i < width; i++) {
        if (!isfinite(features[i])) {
            return MN_FAIL(error, MN_DAMAGED, "the encoder %s gave features that are not finite",
                           mn_encoder_name(encoder));
        }
    }
    return MN_OK;
}

enum { BOX = 5 };

/* From a centre and sides that are shares of what is seen. */
static void put_box(mn_box seen, float x, float y, float width, float height, float *box) {
    box[0] = (float)seen.left + (x - width / 2) * (float)seen.width;
    box[1] = (float)seen.top + (y - height / 2) * (float)seen.height;
    box[2] = width * (float)seen.width;
    box[3] = height * (float)seen.height;
    box[4] = 1;
}

int mn_encoder_dissect(const mn_encoder *encoder, const mn_view *view, const mn_image *image,
                       mn_tensor **features, mn_tensor **boxes, mn_error *error) {
    const mn_tower_outline *outline =
        encoder->checkpoint ? &encoder->checkpoint->source.outline : NULL;
    if (!outline || !outline->grid) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "the encoder %s cannot tell where in an image the evidence lies; DINOv2, "
                       "the default, can",
                       mn_encoder_name(encoder));
    }
    const int grid = outline->grid;
    const int first_mark = 1 + grid * grid;
    const int width = mn_encoder_width(encoder);
    MN_OWNED(mn_encoder_workspace) workspace = NULL;
    MN_OWNED(mn_tensor) rows = NULL;
    MN_OWNED(mn_tensor) places = NULL;
    MN_TRY(mn_encoder_workspace_new(encoder, &workspace, error));
    MN_TRY(mn_tensor_new_matrix(first_mark + MN_MARKS, width, &rows, error));
    MN_TRY(mn_tensor_new_matrix(first_mark + MN_MARKS, BOX, &places, error));
    workspace->network.without = rows;
    MN_TRY(mn_encoder_encode(encoder, workspace, view, image, rows->data, error));

    const int pooled = network_width(outline);
    const float side = 1 / (float)grid;
    put_box(workspace->seen, 0.5F, 0.5F, 1, 1, places->data);
    for (int patch = 0; patch < grid * grid; patch++) {
        const div_t place = div(patch, grid);
        memcpy(rows->data + (1 + patch) * width + pooled, rows->data + pooled,
               (width - pooled) * sizeof(float));
        put_box(workspace->seen, ((float)place.rem + 0.5F) * side,
                ((float)place.quot + 0.5F) * side, side, side, places->data + BOX * (1 + patch));
    }
    for (int i = 0; i < MN_MARKS; i++) {
        const mn_mark *mark = &workspace->marks[i];
        float *row = memcpy(rows->data + (first_mark + i) * width, rows->data, width * sizeof *row);
        float *box = places->data + BOX * (first_mark + i);
        put_box(workspace->seen, mark->x, mark->y, mark->width, mark->height, box);
        box[BOX - 1] /= (float)mn_marks_leave_out(workspace->marks, i, row + pooled);
    }
    *features = MN_TAKE(rows);
    *boxes = MN_TAKE(places);
    return MN_OK;
}
