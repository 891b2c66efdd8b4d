#include "encoder/encoder.h"

#include <limits.h>
#include <math.h>
#include <meniscus/folders.h>
#include <meniscus/image.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "encoder/dinov2.h"
#include "encoder/shape.h"
#include "encoder/weights.h"
#include "gcn/gcn.h"
#include "graph/pixels.h"

/* Raise it with any change that moves an encoder's features, so that cached ones are not reused. */
enum { RECIPE_VERSION = 1 };

static const char *const PRECISION_NAMES[] = {
    [MN_PRECISION_FASTEST] = "fastest",
    [MN_PRECISION_FLOAT32] = "float32",
    [MN_PRECISION_INT8] = "int8",
};

static const char *const GCN_NAMES[] = {"gcn", "gcn-geometry"}; /* by whether nodes have features */

/* Holds the weights' file open from the start, and swaps it for the model when first needed. */
typedef struct {
    pthread_mutex_t lock;
    mn_dinov2_config config;
    mn_arithmetic arithmetic;
    mn_archive *archive;
    mn_dinov2 *model;
} lazy_network;

struct mn_encoder {
    char *name, *recipe;
    char weights[MN_DIGEST_TEXT_SIZE];
    int precision;
    mn_feature_block blocks[MN_DINOV2_BLOCKS + 1];
    int block_count;
    lazy_network *network; /* at most one of these two; neither for "shape" */
    mn_gcn *gcn;
};

struct mn_encoder_workspace {
    mn_dinov2_workspace dinov2;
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

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* OWNER/MODEL, which cannot lead out of the models folder. */
static bool is_hub_name(const char *name) {
    static const char ALLOWED[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
    const char *slash = name + strspn(name, ALLOWED);
    return *slash == '/' && slash > name && name[0] != '.' && slash[1] != '.' && slash[1] &&
           !slash[1 + strspn(slash + 1, ALLOWED)];
}

int mn_encoder_folder(const char *name, char *path, long long size, mn_error *error) {
    char start[PATH_MAX];
    const bool local = is_folder(name);
    if (local && !realpath(name, start)) {
        return MN_FAIL_SYSTEM(error, "open", name);
    }
    if (!local && !is_hub_name(name)) {
        return MN_FAIL(
            error, MN_INVALID,
            "unknown encoder \"%s\": give \"shape\", \"gcn\", \"gcn-geometry\", a name such as "
            "\"facebook/dinov2-small\", or a model's folder",
            name);
    }
    MN_TRY(local ? MN_OK : mn_folder_path(MN_FOLDER_MODELS, start, sizeof start, error));
    if (size <= 0 ||
        snprintf(path, size, "%s%s%s", start, local ? "" : "/", local ? "" : name) >= size) {
        return MN_FAIL(error, MN_TOO_LARGE, "the path of the encoder \"%.200s\" is too long", name);
    }
    return MN_OK;
}

static int open_shape(mn_encoder *self, mn_error *error) {
    self->precision = MN_PRECISION_FLOAT32;
    self->blocks[0] = (mn_feature_block){"shape", MN_SHAPE_WIDTH, MN_BLOCK_MEASURES};
    self->block_count = 1;
    MN_TRY(MN_FORMAT(self->name, error, "shape"));
    return MN_FORMAT(self->recipe, error, "%d shape", RECIPE_VERSION);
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
    self->precision = MN_PRECISION_FLOAT32;
    /* Not an embedding, which would be scaled to unit length: much of what it knows is in that. */
    self->blocks[0] = (mn_feature_block){"gcn", mn_gcn_width(self->gcn), MN_BLOCK_MEASURES};
    self->block_count = 1;
    MN_TRY(MN_FORMAT(self->name, error, "%s", GCN_NAMES[mn_gcn_has_node_features(self->gcn)]));
    return MN_FORMAT(self->recipe, error, "%d %s %s size=%d nodes=%d", RECIPE_VERSION, self->name,
                     mn_digest_to_text(&digest, self->weights), pixels.size, pixels.nodes);
}

static int open_network(mn_encoder *self, mn_encoder_options options, mn_error *error) {
    char folder[PATH_MAX];
    MN_TRY(mn_encoder_folder(options.name, folder, sizeof folder, error));
    MN_TRY(MN_FORMAT(self->name, error, "%s", is_folder(options.name) ? folder : options.name));
    if (!is_folder(folder)) {
        return MN_FAIL(error, MN_INVALID,
                       "the encoder %s is not on this machine: put its config.json and "
                       "model.safetensors in %s",
                       options.name, folder);
    }
    MN_SCOPED char *config_path = NULL;
    MN_SCOPED char *weights_path = NULL;
    MN_TRY(MN_FORMAT(config_path, error, "%s/config.json", folder));
    MN_TRY(MN_FORMAT(weights_path, error, "%s/model.safetensors", folder));
    MN_TRY(MN_NEW(self->network, 1, error));
    lazy_network *network = self->network;
    *network = (lazy_network){.lock = PTHREAD_MUTEX_INITIALIZER};
    MN_TRY(mn_dinov2_read_config(config_path, &network->config, error));
    MN_TRY(mn_archive_open(weights_path, &network->archive, error));
    MN_TRY(mn_weights_digest(weights_path, self->weights, error));

    self->precision = options.precision;
    if (self->precision == MN_PRECISION_FASTEST) {
        const bool int8_is_fast = mn_product_processor() >= MN_PROCESSOR_AVX2;
        self->precision = int8_is_fast ? MN_PRECISION_INT8 : MN_PRECISION_FLOAT32;
    }
    network->arithmetic = mn_arithmetic_choose(self->precision == MN_PRECISION_INT8);
    mn_dinov2_blocks(&network->config, self->blocks);
    self->block_count = MN_DINOV2_BLOCKS;
    /* These settings are the ones that the weights leave open. */
    const mn_transformer_shape shape = network->config.shape;
    return MN_FORMAT(self->recipe, error, "%d dinov2 %s layers=%d heads=%d epsilon=%a %s",
                     RECIPE_VERSION, self->weights, shape.layers, shape.heads, shape.epsilon,
                     network->arithmetic.name);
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
    if (!encoder) {
        return;
    }
    if (encoder->network) {
        mn_archive_free(encoder->network->archive);
        mn_dinov2_free(encoder->network->model);
        free(encoder->network);
    }
    mn_gcn_free(encoder->gcn);
    free(encoder->name);
    free(encoder->recipe);
    free(encoder);
}

const char *mn_encoder_name(const mn_encoder *encoder) {
    return encoder->name;
}

const char *mn_encoder_weights(const mn_encoder *encoder) {
    return encoder->weights;
}

const mn_gcn *mn_encoder_gcn(const mn_encoder *encoder) {
    return encoder->gcn;
}

const char *mn_encoder_precision_name(const mn_encoder *encoder) {
    return PRECISION_NAMES[encoder->precision];
}

const char *mn_encoder_recipe(const mn_encoder *encoder) {
    return encoder->recipe;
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

int mn_encoder_workspace_new(__attribute__((unused)) const mn_encoder *encoder,
                             mn_encoder_workspace **out, mn_error *error) {
    mn_encoder_workspace *workspace = NULL;
    MN_TRY(MN_NEW_ZEROED(workspace, 1, error));
    *out = workspace;
    return MN_OK;
}

void mn_encoder_workspace_free(mn_encoder_workspace *workspace) {
    if (workspace) {
        mn_dinov2_workspace_clear(&workspace->dinov2);
        free(workspace);
    }
}

int mn_encoder_load(const mn_encoder *encoder, mn_error *error) {
    lazy_network *network = encoder->network;
    if (!network) {
        return MN_OK;
    }
    int status = MN_OK;
    pthread_mutex_lock(&network->lock);
    if (!network->model) {
        status = mn_dinov2_load(&network->config, network->archive, network->arithmetic,
                                &network->model, error);
    }
    if (network->model) {
        mn_archive_free(MN_TAKE(network->archive));
    }
    pthread_mutex_unlock(&network->lock);
    return status;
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
    MN_TRY(encoder->network ? mn_dinov2_encode(encoder->network->model, &workspace->dinov2, view,
                                               image, features, error)
           : encoder->gcn   ? encode_graph(encoder->gcn, view, image, features, error)
                            : mn_shape_measure(view, image, features, error));
    const int width = mn_encoder_width(encoder);
    features[width - 2] = (float)log(fmin(image->width, image->height));
    features[width - 1] = (float)log(fmax(image->width, image->height));
    for (int i = 0; i < width; i++) {
        if (!isfinite(features[i])) {
            return MN_FAIL(error, MN_DAMAGED, "the encoder %s gave features that are not finite",
                           encoder->name);
        }
    }
    return MN_OK;
}
