#pragma once

typedef struct mn_archive_entry mn_archive_entry;
typedef struct mn_digest mn_digest;
typedef struct mn_error mn_error;
typedef struct mn_gcn mn_gcn;
typedef struct mn_graph mn_graph;
typedef struct mn_image mn_image;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;

/* Everything that maps pixels to an answer. An image's answer is the same to the bit whether it
 * comes alone or in a batch. */
typedef struct mn_model mn_model;

/* Copies the named tensors and texts that docs/models.md lists. */
int mn_model_new(const mn_archive_entry *parts, long long count, mn_model **out, mn_error *error);

/* Loading checks the model's hash, and never runs code. */
int mn_model_load(const char *path, mn_model **out, mn_error *error);
int mn_model_save(const mn_model *model, const char *path, mn_error *error);
void mn_model_free(mn_model *model);

/* Saves it with its pretrained encoders inside, so that it needs no other file. Its hash stays the
 * same. The names are as for mn_model_open_encoder and mn_model_open_prior_encoder. */
int mn_model_save_with_encoders(const mn_model *model, const char *path, const char *name,
                                const char *prior_name, mn_error *error);

/* The file that it was loaded from, if that holds its encoders; otherwise null. */
const char *mn_model_holder(const mn_model *model);

int mn_model_class_count(const mn_model *model);

/* Null if there is no such class. */
const char *mn_model_class_name(const mn_model *model, int index);

/* One of the model's texts, such as "encoder"; null if it has none of that name. */
const char *mn_model_text(const mn_model *model, const char *name);

/* The GCN that is its encoder, which it holds; null for any other encoder. */
const mn_gcn *mn_model_gcn(const mn_model *model);

/* The bytes that its tensors take. */
long long mn_model_bytes(const mn_model *model);

/* Changes whenever any part of the model does. */
mn_digest mn_model_hash(const mn_model *model);

/* Opens the encoder that the model was made with, or a copy of it under another name or in another
 * folder. Any other weights are refused. With a null `name` it does what the first
 * mn_model_classify would. */
int mn_model_open_encoder(mn_model *model, const char *name, mn_error *error);

/* The same for the second encoder, which a model of images with descriptions has. */
int mn_model_open_prior_encoder(mn_model *model, const char *name, mn_error *error);

/* What an answer rests on. */
typedef enum {
    MN_BASIS_LABELS,
    MN_BASIS_RANKING, /* a description alone, so the confidence only ranks and is not a chance */
    MN_BASIS_NO_MATCH /* the same, but no description fits the image: this is only the nearest */
} mn_basis;

typedef struct {
    int index;         /* of the class */
    const char *label; /* its name, which lasts as long as the model */
    float confidence;  /* the chance that it is right */
    float novelty;     /* above 1, the image is unlike those that the model learnt from */
    int basis;
} mn_answer;

/* How many threads mn_model_classify may share one image between: at first 0, for every core. The
 * answers do not depend on it. */
void mn_model_set_threads(mn_model *model, int threads);

/* One call at a time: give each thread that calls it a model of its own. */
int mn_model_classify(mn_model *model, const mn_image *image, mn_answer *out, mn_error *error);

/* For each row of features, each class's probability and then the novelty. The probabilities sum to
 * a little under 1: the rest is the chance of a class that the model has not met. With two
 * encoders, a row holds the first's features and then the second's. */
int mn_model_predict(const mn_model *model, const mn_tensor *features, const mn_task *task,
                     mn_tensor **out, mn_error *error);

/* The same for slight variations of the first row. They keep its place in the neighbour graph,
 * where a change of rank would be a jump that hides the variation's own effect. */
int mn_model_predict_near(const mn_model *model, const mn_tensor *features, const mn_task *task,
                          mn_tensor **out, mn_error *error);

/* For a model with descriptions, a row for each row of features: first a number that is negative if
 * no description fits, then each attribute's strength, in the pool's standard deviations. */
int mn_model_explain(const mn_model *model, const mn_tensor *features, const mn_task *task,
                     mn_tensor **out, mn_error *error);

/* The stages of mn_model_predict, for fitting a model and for scoring the same images again. */

/* Features to positions, by the parts "mean", "lengths" and "components.N". */
int mn_model_project(const mn_archive_entry *parts, long long count, const mn_tensor *features,
                     const mn_task *task, mn_tensor **out, mn_error *error);

/* Ties each position to its nearest landmarks, or to one alone if it is that landmark. */
int mn_model_anchor(const mn_tensor *positions, const mn_tensor *landmarks, const mn_task *task,
                    mn_graph **out, mn_error *error);

int mn_model_score(const mn_model *model, const mn_tensor *positions, const mn_graph *anchors,
                   const mn_task *task, mn_tensor **out, mn_error *error);
