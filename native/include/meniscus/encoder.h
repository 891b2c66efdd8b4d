#pragma once

typedef struct mn_error mn_error;
typedef struct mn_gcn mn_gcn;
typedef struct mn_image mn_image;
typedef struct mn_tensor mn_tensor;
typedef struct mn_view mn_view;

/* Turns an image into features. Threads may share one, each with a workspace of its own. */
typedef struct mn_encoder mn_encoder;
typedef struct mn_encoder_workspace mn_encoder_workspace;

typedef enum {
    MN_PRECISION_FASTEST, /* the fastest that this processor runs correctly */
    MN_PRECISION_FLOAT32,
    MN_PRECISION_INT8
} mn_precision;

/* From "fastest", "float32" or "int8". */
int mn_precision_from_name(const char *name, int *out, mn_error *error);

typedef struct {
    /* "shape"; "gcn", or "gcn-geometry" with node features, both untuned; a hub's name such as
     * "facebook/dinov2-small", which is looked up in the models folder and never downloaded; or a
     * folder with config.json and model.safetensors. */
    const char *name;
    int precision;
    const mn_gcn *gcn;  /* if there is one, a copy of it is the encoder, whatever the name */
    const char *holder; /* if there is one, an exported model that holds the network */
} mn_encoder_options;

/* Quick: the weights are loaded when the first image is encoded. */
int mn_encoder_open(mn_encoder_options options, mn_encoder **out, mn_error *error);
void mn_encoder_free(mn_encoder *encoder);

/* Loads the weights now, so that a fault in them is not taken for a fault in an image. */
int mn_encoder_load(const mn_encoder *encoder, mn_error *error);

/* Writes, in at most `size` bytes, where the files of a model of this name belong. */
int mn_encoder_folder(const char *name, char *path, long long size, mn_error *error);

/* The name that opens it again, from anywhere: a folder's is its absolute path. */
const char *mn_encoder_name(const mn_encoder *encoder);

/* The SHA-256 of the weights, as text; "" if there are none. */
const char *mn_encoder_weights(const mn_encoder *encoder);

/* Null unless the encoder is a GCN. */
const mn_gcn *mn_encoder_gcn(const mn_encoder *encoder);

/* "float32" or "int8". */
const char *mn_encoder_precision_name(const mn_encoder *encoder);

/* A short text that changes whenever the features would. */
const char *mn_encoder_recipe(const mn_encoder *encoder);

typedef enum {
    MN_BLOCK_EMBEDDING, /* a network's activations */
    MN_BLOCK_MEASURES,  /* quantities that each have their own unit */
    MN_BLOCK_ASPECT,    /* the same beside a network's, to count as far as the labels ask */
    MN_BLOCK_SIZE       /* the logarithms of the image's sides before the view, in µm if known */
} mn_block_kind;

/* A run of features that belong together. */
typedef struct mn_feature_block mn_feature_block;
struct mn_feature_block {
    char name[24];
    int width;
    int kind;
};

/* The number of features, and the blocks that they fall into. The last block is "size". */
int mn_encoder_width(const mn_encoder *encoder);
const mn_feature_block *mn_encoder_blocks(const mn_encoder *encoder, int *count);

/* A workspace serves one encoder, and one thread at a time. Any thread may make or free it. */
int mn_encoder_workspace_new(const mn_encoder *encoder, mn_encoder_workspace **out,
                             mn_error *error);
void mn_encoder_workspace_free(mn_encoder_workspace *workspace);

/* Lets a transformer share each image between this many threads, or every core for 0. One, the
 * default, is best when there are images enough for all. The features are the same to the bit. */
void mn_encoder_workspace_set_threads(mn_encoder_workspace *workspace, int threads);

/* Writes mn_encoder_width() finite features, the same on every call and thread. */
int mn_encoder_encode(const mn_encoder *encoder, mn_encoder_workspace *workspace,
                      const mn_view *view, const mn_image *image, float *features, mn_error *error);

/* For finding where evidence lies; only DINOv2 can. The first row of `features` is the image's own,
 * and each other is without one part: a patch, or a mark. `boxes` has the left, top, width and
 * height in the image of all that the view sees, and then of each part; and last, the
 * part's share of the credit, since marks at one place are left out together. */
int mn_encoder_dissect(const mn_encoder *encoder, const mn_view *view, const mn_image *image,
                       mn_tensor **features, mn_tensor **boxes, mn_error *error);
