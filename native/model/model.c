/* A model is its named parts, in memory as in its file, so both are checked by the same code. */
#include "model/model.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "archive/archive.h"
#include "image/view.h"

static const char FORMAT[] = "1";
/* Raise this when a view or an encoder gives other features for the same weights, beyond rounding.
 * Models of images from before are then refused, since their answers would be wrong. */
static const char FEATURES[] = "1";

static int by_name(const void *a, const void *b) {
    return strcmp(((const mn_archive_entry *)a)->name, ((const mn_archive_entry *)b)->name);
}

/* The model's own "format", "features" and "hash" are not among its parts. */
static int add_part(mn_model *model, const mn_archive_entry *part, mn_error *error) {
    if (!part->name || !part->tensor == !part->text) {
        return MN_FAIL(error, MN_INVALID, "a model's part needs a name, and a tensor or a text");
    }
    if (strcmp(part->name, "format") == 0 || strcmp(part->name, "features") == 0 ||
        strcmp(part->name, "hash") == 0) {
        return MN_OK;
    }
    mn_archive_entry *copy = &model->parts[model->part_count++];
    MN_TRY(MN_FORMAT(copy->name, error, "%s", part->name));
    return part->tensor ? mn_tensor_copy(part->tensor, (mn_tensor **)&copy->tensor, error)
                        : MN_FORMAT(copy->text, error, "%s", part->text);
}

static const mn_archive_entry *part_named(const mn_model *model, const char *name) {
    return bsearch(&(mn_archive_entry){.name = name}, model->parts, (size_t)model->part_count,
                   sizeof *model->parts, by_name);
}

static int find_matrix(const mn_model *model, const char *name, long long rows, long long columns,
                       const mn_tensor **out, mn_error *error) {
    return mn_part_find(model->parts, model->part_count, name, 2, (long long[]){rows, columns}, out,
                        error);
}

static int find_vector(const mn_model *model, const char *name, long long length,
                       const mn_tensor **out, mn_error *error) {
    return mn_part_find(model->parts, model->part_count, name, 1, &length, out, error);
}

static int find_support(mn_model *model, mn_error *error) {
    const long long dimensions = model->projection.dimensions;
    const long long classes = mn_model_class_count(model);
    MN_TRY(find_vector(model, "focus", dimensions, &model->focus, error));
    MN_TRY(find_vector(model, "novelty", 3, &model->novelty, error));
    MN_TRY(find_matrix(model, "linear", dimensions + 1, classes, &model->linear, error));
    MN_TRY(find_matrix(model, "support", dimensions, -1, &model->support, error));
    return find_matrix(model, "weights", model->support->shape[1], classes, &model->weights, error);
}

static int find_landmarks(mn_model *model, mn_error *error) {
    MN_TRY(find_matrix(model, "landmarks", -1, model->projection.dimensions, &model->landmarks,
                       error));
    return find_matrix(model, "landmark_scores", model->landmarks->shape[0],
                       mn_model_class_count(model), &model->landmark_scores, error);
}

static int find_perceptron(mn_model *model, mn_error *error) {
    const mn_tensor *layers[MN_MOST_LAYERS];
    long long width = model->projection.dimensions;
    int depth = 0;
    for (char name[] = "mlp.1"; depth < MN_MOST_LAYERS && part_named(model, name); name[4]++) {
        MN_TRY(find_matrix(model, name, width + 1, -1, &layers[depth], error));
        width = layers[depth++]->shape[1];
    }
    if (width != mn_model_class_count(model)) {
        return MN_FAIL(error, MN_INVALID, "the model's MLP does not end with its classes");
    }
    if (part_named(model, "descriptions")) {
        return MN_FAIL(error, MN_INVALID, "the MLP cannot use descriptions; ridge can");
    }
    return mn_network_from_layers(layers, depth, &model->perceptron, error);
}

static int find_gcn(mn_model *model, mn_error *error) {
    const mn_tensor *first = NULL;
    const mn_tensor *second = NULL;
    MN_TRY(find_matrix(model, MN_GCN_PARTS[0], -1, -1, &first, error));
    MN_TRY(find_matrix(model, MN_GCN_PARTS[1], -1, -1, &second, error));
    return mn_gcn_from_layers(first, second, &model->gcn, error);
}

static int find_tensors(mn_model *model, mn_error *error) {
    const mn_tensor *ceiling = NULL;
    MN_TRY(mn_projection_find(model->parts, model->part_count, &model->projection, error));
    MN_TRY(find_support(model, error));
    MN_TRY(part_named(model, "mlp.1") ? find_perceptron(model, error)
                                      : find_landmarks(model, error));
    MN_TRY(part_named(model, MN_GCN_PARTS[0]) ? find_gcn(model, error) : MN_OK);
    MN_TRY(find_vector(model, "ceiling", 1, &ceiling, error));
    model->ceiling = ceiling->data[0];
    return MN_OK;
}

static int read_texts(mn_model *model, mn_error *error) {
    model->classes = json_loads(mn_model_text(model, "classes"), 0, NULL);
    bool named = mn_model_class_count(model) > 0;
    for (int c = 0; named && c < mn_model_class_count(model); c++) {
        named = mn_model_class_name(model, c) != NULL;
    }
    if (!named) {
        return MN_FAIL(error, MN_INVALID, "the model's \"classes\" is not a list of names");
    }
    if (!mn_model_text(model, "encoder")) {
        return MN_OK;
    }
    if (!mn_model_text(model, "view") || !mn_model_text(model, "encoder_weights") ||
        !mn_model_text(model, "precision")) {
        return MN_FAIL(error, MN_INVALID, "the model does not say how its encoder is used");
    }
    return mn_view_from_text(mn_model_text(model, "view"), &model->view, error);
}

int mn_model_new(const mn_archive_entry *parts, long long count, mn_model **out, mn_error *error) {
    MN_OWNED(mn_model) model = NULL;
    MN_TRY(MN_NEW_ZEROED(model, 1, error));
    MN_TRY(MN_NEW_ZEROED(model->parts, count, error));
    for (long long i = 0; i < count; i++) {
        MN_TRY(add_part(model, &parts[i], error));
    }
    qsort(model->parts, (size_t)model->part_count, sizeof *model->parts, by_name);
    MN_TRY(read_texts(model, error));
    MN_TRY(find_tensors(model, error));
    MN_TRY(mn_prior_find(model, error));
    *out = MN_TAKE(model);
    return MN_OK;
}

void mn_model_free(mn_model *model) {
    if (!model) {
        return;
    }
    for (long long i = 0; i < model->part_count; i++) {
        free((char *)model->parts[i].name);
        free((char *)model->parts[i].text);
        mn_tensor_free((mn_tensor *)model->parts[i].tensor);
    }
    free(model->parts);
    mn_network_free(model->perceptron);
    mn_gcn_free(model->gcn);
    json_decref(model->classes);
    mn_view_free(model->view);
    free(model->holder);
    mn_reader_close(&model->readers[0]);
    mn_reader_close(&model->readers[1]);
    free(model);
}

long long mn_model_bytes(const mn_model *model) {
    long long floats = 0;
    for (long long i = 0; i < model->part_count; i++) {
        floats += model->parts[i].tensor ? model->parts[i].tensor->count : 0;
    }
    return floats * (long long)sizeof(float);
}

/* Chains each part's name and content, in the order of the names. */
mn_digest mn_model_hash(const mn_model *model) {
    mn_digest chain[3] = {0};
    for (const mn_archive_entry *part = model->parts; part < model->parts + model->part_count;
         part++) {
        chain[1] = mn_digest_of_string(part->name);
        chain[2] = part->tensor ? mn_digest_of_bytes(part->tensor->data,
                                                     part->tensor->count * (long long)sizeof(float))
                                : mn_digest_of_string(part->text);
        chain[0] = mn_digest_of_bytes(chain, sizeof chain);
    }
    return chain[0];
}

/* `holdings` has one for each reader, which may be empty. */
static int save(const mn_model *model, const char *path, const mn_holding holdings[2],
                mn_error *error) {
    MN_SCOPED mn_archive_entry *entries = NULL;
    MN_TRY(MN_NEW(entries, model->part_count + 7, error));
    long long count = model->part_count;
    memcpy(entries, model->parts, (size_t)count * sizeof *entries);
    char hash[MN_DIGEST_TEXT_SIZE];
    const mn_digest digest = mn_model_hash(model);
    entries[count++] = (mn_archive_entry){.name = "format", .text = FORMAT};
    entries[count++] = (mn_archive_entry){.name = "features", .text = FEATURES};
    entries[count++] = (mn_archive_entry){.name = "hash", .text = mn_digest_to_text(&digest, hash)};
    for (int i = 0; i < 2; i++) {
        if (holdings[i].archive) {
            entries[count++] = holdings[i].settings;
            entries[count++] = holdings[i].weights;
        }
    }
    return mn_archive_save(path, entries, count, error);
}

int mn_model_save(const mn_model *model, const char *path, mn_error *error) {
    return save(model, path, (mn_holding[2]){0}, error);
}

/* Sets `holds` if there are encoders beside the parts. */
static int read_parts(const mn_archive *archive, mn_model **out, bool *holds, mn_error *error) {
    long long entries = 0;
    while (mn_archive_name(archive, entries)) {
        entries++;
    }
    MN_SCOPED mn_archive_entry *parts = NULL;
    MN_TRY(MN_NEW_ZEROED(parts, entries, error));
    int status = MN_OK;
    long long count = 0;
    for (long long i = 0; i < entries && status == MN_OK; i++) {
        const char *name = mn_archive_name(archive, i);
        if (mn_is_held(name)) {
            *holds = true;
            continue;
        }
        mn_archive_entry *part = &parts[count++];
        *part = (mn_archive_entry){.name = name, .text = mn_archive_metadata(archive, name)};
        if (!part->text) {
            status = mn_archive_tensor(archive, name, (mn_tensor **)&part->tensor, error);
        }
    }
    status = status ? status : mn_model_new(parts, count, out, error);
    for (long long i = 0; i < count; i++) {
        mn_tensor_free((mn_tensor *)parts[i].tensor);
    }
    return status;
}

int mn_model_load(const char *path, mn_model **out, mn_error *error) {
    MN_OWNED(mn_archive) archive = NULL;
    MN_TRY(mn_archive_open(path, &archive, error));
    const char *format = mn_archive_metadata(archive, "format");
    const char *hash = mn_archive_metadata(archive, "hash");
    if (!format || !hash) {
        return MN_FAIL(error, MN_UNSUPPORTED, "%s is not a model that Meniscus exported", path);
    }
    if (strcmp(format, FORMAT) != 0) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s is a model of format %.20s, which needs a newer Meniscus", path, format);
    }
    const char *features = mn_archive_metadata(archive, "features");
    if (mn_archive_metadata(archive, "encoder") && (!features || strcmp(features, FEATURES) != 0)) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s was fitted on features of version %.20s, and this Meniscus computes "
                       "version %s: export it again, or use the Meniscus that exported it",
                       path, features ? features : "0", FEATURES);
    }
    MN_OWNED(mn_model) model = NULL;
    bool holds = false;
    const int status = read_parts(archive, &model, &holds, error);
    if (status == MN_NO_MEMORY) {
        return status;
    }
    char found[MN_DIGEST_TEXT_SIZE];
    const mn_digest digest = model ? mn_model_hash(model) : (mn_digest){0};
    if (!model || strcmp(mn_digest_to_text(&digest, found), hash) != 0) {
        return MN_FAIL(error, MN_DAMAGED, "%s is damaged: copy or export it again", path);
    }
    if (holds && !(model->holder = realpath(path, NULL))) {
        return MN_FAIL_SYSTEM(error, "open", path);
    }
    *out = MN_TAKE(model);
    return MN_OK;
}

int mn_model_class_count(const mn_model *model) {
    return (int)json_array_size(model->classes);
}

const char *mn_model_class_name(const mn_model *model, int index) {
    return json_string_value(json_array_get(model->classes, (size_t)index));
}

const char *mn_model_text(const mn_model *model, const char *name) {
    const mn_archive_entry *part = part_named(model, name);
    return part ? part->text : NULL;
}

const char *mn_model_holder(const mn_model *model) {
    return model->holder;
}

const mn_gcn *mn_model_gcn(const mn_model *model) {
    return model->gcn;
}

int mn_model_save_with_encoders(const mn_model *model, const char *path, const char *name,
                                const char *prior_name, mn_error *error) {
    mn_holding holdings[2] = {0};
    int status = mn_reader_hold(model, 0, name, &holdings[0], error);
    status = status ? status : mn_reader_hold(model, 1, prior_name, &holdings[1], error);
    status = status ? status : save(model, path, holdings, error);
    mn_holding_clear(&holdings[0]);
    mn_holding_clear(&holdings[1]);
    return status;
}
