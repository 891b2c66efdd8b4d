#include "encoder/transformer.h"

#include "base/parallel.h"
#include "encoder/narrow.h"
#include "encoder/rows.h"
#include "encoder/weights.h"

enum { MOST_LAYERS = 128, MOST_WIDTH = 4096, MOST_MLP_WIDTH = MN_NARROW_MOST_DEPTH };

typedef struct {
    mn_norm attention_norm, mlp_norm;
    mn_linear *query_key_value, *project, *expand, *contract;
} layer;

struct mn_transformer {
    mn_transformer_shape shape;
    mn_attention *attention;
    layer layers[MOST_LAYERS];
};

mn_arithmetic mn_arithmetic_choose(bool int8) {
    static const mn_arithmetic FLOAT32 = {"float32", MN_FLOAT32, MN_FLOAT32};
    static const mn_arithmetic INT8[] = {
        [MN_PROCESSOR_PLAIN] = {"int7+float32", MN_INT8, MN_FLOAT32},
        [MN_PROCESSOR_AVX2] = {"narrow+float32", MN_INT8, MN_FLOAT32},
        [MN_PROCESSOR_VNNI] = {"int8+float32", MN_INT8, MN_FLOAT32},
        [MN_PROCESSOR_BFLOAT16] = {"int8+bfloat16", MN_INT8, MN_BFLOAT16},
    };
    return int8 ? INT8[mn_product_processor()] : FLOAT32;
}

static bool is_usable_width(int width, int most) {
    return width > 0 && width <= most && width % MN_NARROW_MULTIPLE == 0;
}

int mn_transformer_check(mn_transformer_shape shape, const char *source, mn_error *error) {
    if (shape.layers < 2 || shape.layers > MOST_LAYERS ||
        !is_usable_width(shape.width, MOST_WIDTH) ||
        !is_usable_width(shape.mlp_width, MOST_MLP_WIDTH)) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s asks for %d layers of width %d with an MLP of %d; Meniscus runs 2 to %d "
                       "layers, with widths that are multiples of %d up to %d and %d",
                       source, shape.layers, shape.width, shape.mlp_width, MOST_LAYERS,
                       MN_NARROW_MULTIPLE, MOST_WIDTH, MOST_MLP_WIDTH);
    }
    if (shape.heads < 1 || shape.width % shape.heads != 0) {
        return MN_FAIL(error, MN_DAMAGED, "%s: a width of %d cannot be shared between %d heads",
                       source, shape.width, shape.heads);
    }
    return MN_OK;
}

int mn_norm_load(const mn_archive *archive, const char *name, mn_transformer_shape shape,
                 mn_norm *norm, mn_error *error) {
    norm->epsilon = shape.epsilon;
    MN_TRY(mn_weights_read(archive, shape.width, &norm->gain, error, "%s.weight", name));
    return mn_weights_read(archive, shape.width, &norm->bias, error, "%s.bias", name);
}

void mn_norm_apply(const mn_norm *norm, const float *row, float *out) {
    mn_row_normalise(row, (int)norm->gain->count, norm->gain->data, norm->bias->data, norm->epsilon,
                     out);
}

void mn_norm_clear(mn_norm *norm) {
    mn_tensor_free(norm->gain);
    mn_tensor_free(norm->bias);
    *norm = (mn_norm){0};
}

typedef struct {
    const mn_archive *archive;
    const mn_transformer_names *names;
    mn_arithmetic arithmetic;
    mn_transformer *transformer;
    int number; /* of the layer */
} loading;

static int read_tensor(const loading *from, const char *name, const char *ending, int count,
                       mn_tensor **out, mn_error *error) {
    return mn_weights_read(from->archive, count, out, error, "%s.%d.%s%s", from->names->stack,
                           from->number, name, ending);
}

static int load_norm(const loading *from, const char *name, mn_norm *norm, mn_error *error) {
    MN_SCOPED char *whole = NULL;
    MN_TRY(MN_FORMAT(whole, error, "%s.%d.%s", from->names->stack, from->number, name));
    return mn_norm_load(from->archive, whole, from->transformer->shape, norm, error);
}

/* `factors_name` is null, or names a factor for each output, which is folded into its weights. */
static int load_linear(const loading *from, const char *name, const char *factors_name,
                       mn_linear_shape shape, mn_linear **out, mn_error *error) {
    MN_OWNED(mn_tensor) weights = NULL;
    MN_OWNED(mn_tensor) bias = NULL;
    MN_OWNED(mn_tensor) factors = NULL;
    MN_TRY(read_tensor(from, name, ".weight", shape.outputs * shape.inputs, &weights, error));
    MN_TRY(read_tensor(from, name, ".bias", shape.outputs, &bias, error));
    if (factors_name) {
        MN_TRY(read_tensor(from, factors_name, "", shape.outputs, &factors, error));
        for (int i = 0; i < shape.outputs; i++) {
            float *row = weights->data + i * shape.inputs;
            mn_row_scale(row, shape.inputs, factors->data[i], row);
            bias->data[i] *= factors->data[i];
        }
    }
    return mn_linear_new(shape, weights->data, bias->data, out, error);
}

/* The three read the same rows, so they are one layer. */
static int load_query_key_value(const loading *from, mn_linear **out, mn_error *error) {
    const mn_transformer *self = from->transformer;
    const int width = self->shape.width;
    const char *names[] = {from->names->query, from->names->key, from->names->value};
    const float factors[] = {mn_attention_query_factor(self->attention), 1, 1};
    MN_SCOPED float *all_weights = NULL;
    MN_SCOPED float *all_bias = NULL;
    MN_TRY(MN_NEW(all_weights, 3 * width * width, error));
    MN_TRY(MN_NEW(all_bias, 3 * width, error));
    for (int i = 0; i < 3; i++) {
        MN_OWNED(mn_tensor) weights = NULL;
        MN_OWNED(mn_tensor) bias = NULL;
        MN_TRY(read_tensor(from, names[i], ".weight", width * width, &weights, error));
        MN_TRY(read_tensor(from, names[i], ".bias", width, &bias, error));
        mn_row_scale(weights->data, width * width, factors[i], all_weights + i * width * width);
        mn_row_scale(bias->data, width, factors[i], all_bias + i * width);
    }
    const mn_linear_shape shape = {self->shape.tokens, width, 3 * width, from->arithmetic.bulk};
    return mn_linear_new(shape, all_weights, all_bias, out, error);
}

static int load_layer(void *context, __attribute__((unused)) int worker, long long number,
                      mn_error *error) {
    loading from = *(loading *)context;
    from.number = (int)number;
    const mn_transformer_names *names = from.names;
    const mn_transformer_shape shape = from.transformer->shape;
    const mn_number mlp_number = number == 0 ? from.arithmetic.delicate : from.arithmetic.bulk;
    const mn_linear_shape project = {shape.tokens, shape.width, shape.width, from.arithmetic.bulk};
    const mn_linear_shape expand = {shape.tokens, shape.width, shape.mlp_width, mlp_number};
    const mn_linear_shape contract = {shape.tokens, shape.mlp_width, shape.width, mlp_number};

    layer *self = &from.transformer->layers[number];
    MN_TRY(load_norm(&from, names->attention_norm, &self->attention_norm, error));
    MN_TRY(load_query_key_value(&from, &self->query_key_value, error));
    MN_TRY(load_linear(&from, names->project, names->attention_factors, project, &self->project,
                       error));
    MN_TRY(load_norm(&from, names->mlp_norm, &self->mlp_norm, error));
    MN_TRY(load_linear(&from, names->expand, NULL, expand, &self->expand, error));
    return load_linear(&from, names->contract, names->mlp_factors, contract, &self->contract,
                       error);
}

int mn_transformer_load(const mn_archive *archive, const mn_transformer_names *names,
                        mn_transformer_shape shape, mn_arithmetic arithmetic, mn_transformer **out,
                        mn_error *error) {
    MN_OWNED(mn_transformer) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    self->shape = shape;
    MN_TRY(mn_attention_new(shape.tokens, shape.heads, shape.width / shape.heads,
                            arithmetic.delicate, &self->attention, error));
    loading from = {archive, names, arithmetic, .transformer = self};
    MN_TRY(mn_parallel(shape.layers, load_layer, &from, NULL, error));
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_transformer_free(mn_transformer *transformer) {
    if (!transformer) {
        return;
    }
    for (int i = 0; i < transformer->shape.layers; i++) {
        layer *each = &transformer->layers[i];
        mn_norm_clear(&each->attention_norm);
        mn_norm_clear(&each->mlp_norm);
        mn_linear_free(each->query_key_value);
        mn_linear_free(each->project);
        mn_linear_free(each->expand);
        mn_linear_free(each->contract);
    }
    mn_attention_free(transformer->attention);
    free(transformer);
}

void mn_transformer_workspace_clear(mn_transformer_workspace *workspace) {
    mn_linear_workspace_clear(&workspace->linear);
    mn_attention_workspace_clear(&workspace->attention);
    mn_buffer_clear(&workspace->row);
}

/* A branch starts with a linear layer on the normalised tokens... */
static int begin_branch(const mn_transformer *self, mn_transformer_workspace *work,
                        const mn_norm *norm, const mn_linear *linear, const float *tokens,
                        mn_error *error) {
    MN_TRY(mn_linear_begin(linear, &work->linear, error));
    for (int token = 0; token < self->shape.tokens; token++) {
        mn_norm_apply(norm, tokens + token * self->shape.width, work->row.data);
        mn_linear_put(linear, &work->linear, token, work->row.data);
    }
    return mn_linear_run(linear, &work->linear, error);
}

/* ...and ends with one whose outputs are added to them. */
static int end_branch(const mn_transformer *self, mn_transformer_workspace *work,
                      const mn_linear *linear, float *tokens, mn_error *error) {
    MN_TRY(mn_linear_run(linear, &work->linear, error));
    for (int token = 0; token < self->shape.tokens; token++, tokens += self->shape.width) {
        mn_linear_get(linear, &work->linear, token, work->row.data);
        mn_row_add(tokens, work->row.data, self->shape.width, tokens);
    }
    return MN_OK;
}

static int add_attention(const mn_transformer *self, mn_transformer_workspace *work,
                         const layer *weights, float *tokens, mn_error *error) {
    float *row = work->row.data;
    MN_TRY(begin_branch(self, work, &weights->attention_norm, weights->query_key_value, tokens,
                        error));
    MN_TRY(mn_attention_begin(self->attention, &work->attention, error));
    for (int token = 0; token < self->shape.tokens; token++) {
        mn_linear_get(weights->query_key_value, &work->linear, token, row);
        mn_attention_put(self->attention, &work->attention, token, row);
    }
    MN_TRY(mn_attention_run(self->attention, &work->attention, error));
    MN_TRY(mn_linear_begin(weights->project, &work->linear, error));
    for (int token = 0; token < self->shape.tokens; token++) {
        mn_attention_get(self->attention, &work->attention, token, row);
        mn_linear_put(weights->project, &work->linear, token, row);
    }
    return end_branch(self, work, weights->project, tokens, error);
}

static int add_mlp(const mn_transformer *self, mn_transformer_workspace *work, const layer *weights,
                   float *tokens, mn_error *error) {
    float *row = work->row.data;
    MN_TRY(begin_branch(self, work, &weights->mlp_norm, weights->expand, tokens, error));
    MN_TRY(mn_linear_begin(weights->contract, &work->linear, error));
    for (int token = 0; token < self->shape.tokens; token++) {
        mn_linear_get(weights->expand, &work->linear, token, row);
        mn_row_gelu(row, self->shape.mlp_width);
        mn_linear_put(weights->contract, &work->linear, token, row);
    }
    return end_branch(self, work, weights->contract, tokens, error);
}

int mn_transformer_run(const mn_transformer *transformer, mn_transformer_workspace *workspace,
                       int first, int end, float *tokens, mn_error *error) {
    const int longest_row = 3 * transformer->shape.width + transformer->shape.mlp_width;
    MN_TRY(mn_buffer_reserve(&workspace->row, longest_row, sizeof(float), error));
    for (int i = first; i < end; i++) {
        MN_TRY(add_attention(transformer, workspace, &transformer->layers[i], tokens, error));
        MN_TRY(add_mlp(transformer, workspace, &transformer->layers[i], tokens, error));
    }
    return MN_OK;
}
