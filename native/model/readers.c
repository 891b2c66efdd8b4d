/* A model's encoders: finding the right ones, and taking an image through them to an answer. */
#include <string.h>

#include "encoder/encoder.h"
#include "model/model.h"

/* The model's texts that tell of each. */
static const struct {
    const char *name, *weights, *precision;
} TEXTS[] = {
    {"encoder", "encoder_weights", "precision"},
    {"prior_encoder", "prior_encoder_weights", "prior_precision"},
};

void mn_reader_close(mn_reader *reader) {
    mn_encoder_workspace_free(MN_TAKE(reader->workspace));
    mn_encoder_free(MN_TAKE(reader->encoder));
}

/* How to open a reader's encoder: the copy of this name, or else the model's own. */
static int find_encoder(const mn_model *model, int reader, const char *name,
                        mn_encoder_options *options, mn_error *error) {
    const char *own_name = mn_model_text(model, TEXTS[reader].name);
    const char *precision = mn_model_text(model, TEXTS[reader].precision);
    if (!own_name || !mn_model_text(model, TEXTS[reader].weights) || !precision) {
        return MN_FAIL(error, MN_INVALID, "this model has no \"%s\"", TEXTS[reader].name);
    }
    *options = (mn_encoder_options){.name = name ? name : own_name,
                                    .gcn = name || reader > 0 ? NULL : model->gcn,
                                    .holder = name ? NULL : model->holder};
    return mn_precision_from_name(precision, &options->precision, error);
}

static int check_weights(const mn_model *model, int reader, mn_encoder_options options,
                         const char *found, mn_error *error) {
    const char *weights = mn_model_text(model, TEXTS[reader].weights);
    if (strcmp(found, weights) != 0) {
        return MN_FAIL(error, MN_INVALID,
                       "%s has other weights than the model's encoder, %s (%.12s)",
                       options.holder ? options.holder : options.name,
                       mn_model_text(model, TEXTS[reader].name), weights);
    }
    return MN_OK;
}

int mn_reader_hold(const mn_model *model, int reader, const char *name, mn_holding *holding,
                   mn_error *error) {
    const char *own_name = mn_model_text(model, TEXTS[reader].name);
    const char *weights = mn_model_text(model, TEXTS[reader].weights);
    const char *first = mn_model_text(model, TEXTS[0].name);
    if (!own_name || !weights || !*weights ||
        (reader == 0 ? model->gcn != NULL : first && strcmp(own_name, first) == 0)) {
        return MN_OK;
    }
    mn_encoder_options options;
    MN_TRY(find_encoder(model, reader, name, &options, error));
    MN_TRY(mn_holding_make(options, own_name, holding, error));
    return check_weights(model, reader, options, holding->digest, error);
}

static int open_reader(mn_model *model, int reader, const char *name, mn_error *error) {
    mn_encoder_options options;
    MN_OWNED(mn_encoder) encoder = NULL;
    MN_TRY(find_encoder(model, reader, name, &options, error));
    MN_TRY(mn_encoder_open(options, &encoder, error));
    MN_TRY(check_weights(model, reader, options, mn_encoder_weights(encoder), error));
    mn_reader_close(&model->readers[reader]);
    model->readers[reader].encoder = MN_TAKE(encoder);
    return MN_OK;
}

int mn_model_open_encoder(mn_model *model, const char *name, mn_error *error) {
    if (!model->view) {
        return MN_FAIL(error, MN_INVALID, "this model reads tables of features, not images");
    }
    return open_reader(model, 0, name, error);
}

int mn_model_open_prior_encoder(mn_model *model, const char *name, mn_error *error) {
    return open_reader(model, 1, name, error);
}

/* One row: the features by each of the model's encoders in turn. */
static int encode(mn_model *model, const mn_image *image, mn_tensor **out, mn_error *error) {
    const int count = model->prior.scores ? 2 : 1;
    long long starts[3] = {0};
    for (int i = 0; i < count; i++) {
        mn_reader *reader = &model->readers[i];
        if (!reader->encoder) {
            MN_TRY((i ? mn_model_open_prior_encoder : mn_model_open_encoder)(model, NULL, error));
        }
        if (!reader->workspace) {
            MN_TRY(mn_encoder_workspace_new(reader->encoder, &reader->workspace, error));
        }
        mn_encoder_workspace_set_threads(reader->workspace, model->threads);
        starts[i + 1] = starts[i] + mn_encoder_width(reader->encoder);
    }
    MN_OWNED(mn_tensor) features = NULL;
    MN_TRY(mn_tensor_new_matrix(1, starts[count], &features, error));
    for (int i = 0; i < count; i++) {
        MN_TRY(mn_encoder_encode(model->readers[i].encoder, model->readers[i].workspace,
                                 model->view, image, features->data + starts[i], error));
    }
    *out = MN_TAKE(features);
    return MN_OK;
}

void mn_model_set_threads(mn_model *model, int threads) {
    model->threads = threads;
}

int mn_model_classify(mn_model *model, const mn_image *image, mn_answer *out, mn_error *error) {
    MN_OWNED(mn_tensor) features = NULL;
    MN_OWNED(mn_tensor) probabilities = NULL;
    MN_TRY(encode(model, image, &features, error));
    MN_TRY(mn_model_predict(model, features, NULL, &probabilities, error));
    const int classes = mn_model_class_count(model);
    int best = 0;
    for (int c = 1; c < classes; c++) {
        best = probabilities->data[c] > probabilities->data[best] ? c : best;
    }
    int basis = MN_BASIS_LABELS;
    MN_TRY(mn_prior_basis(model, features, best, &basis, error));
    *out = (mn_answer){best, mn_model_class_name(model, best), probabilities->data[best],
                       probabilities->data[classes], basis};
    return MN_OK;
}
