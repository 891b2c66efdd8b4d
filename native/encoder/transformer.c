#include "encoder/transformer.h"

#include "base/parallel.h"
#include "encoder/narrow.h"
#include "encoder/rows.h"
#include "encoder/weights.h"

enum { MOST_LAYERS = 128, MOST_WIDTH = 4096, MOST_MLP_WIDTH = MN_NARROW_MOST_DEPTH };

/* Tokens go through the linear layers in equal bands of up to this many. A band's sums then stay in
 * the cache, and threads can share one image. */
enum { MOST_BAND_ROWS = 144 };

typedef struct {
    mn_norm attention_norm, mlp_norm;
    mn_linear *query_key_value, *project, *expand, *contract;
} layer;

struct mn_transformer {
    mn_transformer_shape shape; /* its rows are a band's */
    mn_arithmetic arithmetic;
    bool norms_last;
    layer layers[MOST_LAYERS];
};

static bool is_usable_width(int width, int most) {
    return width > 0 && width <= most && width % MN_NARROW_MULTIPLE == 0;
}

static int check_shape(mn_transformer_shape shape, const char *source, mn_error *error) {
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
    return shape.epsilon > 0
               ? MN_OK
               : MN_FAIL(error, MN_DAMAGED, "%s needs a positive layer_norm_eps", source);
}

/* The other defaults are those of every "base" model. */
int mn_transformer_read_shape(mn_settings settings, mn_transformer_shape *shape, mn_error *error) {
    shape->layers = (int)mn_setting(settings, "num_hidden_layers", 12);
    shape->width = (int)mn_setting(settings, "hidden_size", 768);
    shape->heads = (int)mn_setting(settings, "num_attention_heads", 12);
    shape->mlp_width = (int)mn_setting(settings, "intermediate_size", shape->mlp_width);
    shape->epsilon = (float)mn_setting(settings, "layer_norm_eps", shape->epsilon);
    return check_shape(*shape, settings.path, error);
}

int mn_norm_load(const mn_archive *archive, const char *name, mn_transformer_shape shape,
                 mn_norm *norm, mn_error *error) {
    norm->epsilon = shape.epsilon;
    MN_SCOPED char *gamma = NULL;
    MN_TRY(MN_FORMAT(gamma, error, "%s.gamma", name));
    const bool greek = mn_archive_has(archive, gamma); /* as in files that came from TensorFlow */
    MN_TRY(mn_weights_read(archive, shape.width, &norm->gain, error, "%s.%s", name,
                           greek ? "gamma" : "weight"));
    return mn_weights_read(archive, shape.width, &norm->bias, error, "%s.%s", name,
                           greek ? "beta" : "bias");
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
    const mn_transformer_design *design;
    mn_transformer *transformer;
    int number; /* of the layer */
} loading;

static int read_tensor(const loading *from, const char *name, const char *ending, int count,
                       mn_tensor **out, mn_error *error) {
    return mn_weights_read(from->archive, count, out, error, "%s.%d.%s%s", from->design->stack,
                           from->number, name, ending);
}

static int load_norm(const loading *from, const char *name, mn_norm *norm, mn_error *error) {
    MN_SCOPED char *whole = NULL;
    MN_TRY(MN_FORMAT(whole, error, "%s.%d.%s", from->design->stack, from->number, name));
    return mn_norm_load(from->archive, whole, from->transformer->shape, norm, error);
}

/* `factors_name` is null, or names a factor for each output, which is folded into its weights. */
static int load_linear(const loading *from, const char *name, const char *factors_name,
                       mn_linear_shape shape, mn_linear **out, mn_error *error) {
    MN_OWNED(mn_tensor) factors = NULL;
    MN_SCOPED char *whole = NULL;
    MN_TRY(factors_name ? read_tensor(from, factors_name, "", shape.outputs, &factors, error)
                        : MN_OK);
    MN_TRY(MN_FORMAT(whole, error, "%s.%d.%s", from->design->stack, from->number, name));
    return mn_weights_linear(from->archive, whole, factors ? factors->data : NULL, shape, out,
                             error);
}

/* The three read the same rows, so they are one layer. */
static int load_query_key_value(const loading *from, mn_linear **out, mn_error *error) {
    const mn_transformer *self = from->transformer;
    const int width = self->shape.width;
    const char *names[] = {from->design->query, from->design->key, from->design->value};
    const float factors[] = {mn_attention_query_factor(width / self->shape.heads), 1, 1};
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
    const mn_linear_shape shape = {self->shape.rows, width, 3 * width, self->arithmetic.bulk};
    return mn_linear_new(shape, all_weights, all_bias, out, error);
}

static int load_layer(void *context, MN_UNUSED int worker, long long number, mn_error *error) {
    loading from = *(loading *)context;
    from.number = (int)number;
    const mn_transformer_design *design = from.design;
    const mn_arithmetic arithmetic = from.transformer->arithmetic;
    const mn_transformer_shape shape = from.transformer->shape;
    const mn_number mlp_number = number == 0 ? arithmetic.delicate : arithmetic.bulk;
    const mn_linear_shape project = {shape.rows, shape.width, shape.width, arithmetic.bulk};
    const mn_linear_shape expand = {shape.rows, shape.width, shape.mlp_width, mlp_number};
    const mn_linear_shape contract = {shape.rows, shape.mlp_width, shape.width, mlp_number};

    layer *self = &from.transformer->layers[number];
    MN_TRY(load_norm(&from, design->attention_norm, &self->attention_norm, error));
    MN_TRY(load_query_key_value(&from, &self->query_key_value, error));
    MN_TRY(load_linear(&from, design->project, design->attention_factors, project, &self->project,
                       error));
    MN_TRY(load_norm(&from, design->mlp_norm, &self->mlp_norm, error));
    MN_TRY(load_linear(&from, design->expand, NULL, expand, &self->expand, error));
    return load_linear(&from, design->contract, design->mlp_factors, contract, &self->contract,
                       error);
}

int mn_transformer_load(const mn_archive *archive, const mn_transformer_design *design,
                        mn_transformer_shape shape, mn_arithmetic arithmetic, mn_transformer **out,
                        mn_error *error) {
    MN_OWNED(mn_transformer) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    const int bands = (shape.rows + MOST_BAND_ROWS - 1) / MOST_BAND_ROWS;
    self->shape = shape;
    self->shape.rows = (shape.rows + bands - 1) / bands;
    self->arithmetic = arithmetic;
    self->norms_last = design->norms_last;
    loading from = {archive, design, .transformer = self};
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
    free(transformer);
}

void mn_transformer_workspace_clear(mn_transformer_workspace *workspace) {
    for (int i = 0; i < MN_MOST_WORKERS; i++) {
        mn_transformer_worker *worker = &workspace->workers[i];
        mn_linear_workspace_clear(&worker->linear);
        mn_attention_workspace_clear(&worker->attention);
        for (int length = 0; length < MN_COUNT(worker->by_length); length++) {
            mn_attention_free(MN_TAKE(worker->by_length[length]));
        }
        mn_buffer_clear(&worker->row);
    }
    mn_buffer_clear(&workspace->asked);
    mn_buffer_clear(&workspace->answered);
}

/* Only attention mixes tokens. A pass takes turns between it, a head at a time, and all that lies
 * from one layer's attention to the next's, a band at a time. */
typedef struct {
    const mn_transformer *transformer;
    mn_transformer_workspace *work;
    mn_sequences sequences;
    int rows;                       /* of all the sequences */
    const layer *ending, *starting; /* either may be null */
} pass;

typedef struct {
    const mn_transformer *transformer;
    mn_linear_workspace *linear;
    float *row; /* room for any one */
    int rows;
    float *tokens, *asked, *answered;
} band;

/* A branch starts with a linear layer on the tokens... */
static int begin_branch(const band *self, const mn_norm *norm, const mn_linear *linear,
                        mn_error *error) {
    const bool normalise = !self->transformer->norms_last;
    const float *token = self->tokens;
    MN_TRY(mn_linear_begin(linear, self->linear, self->rows, error));
    for (int i = 0; i < self->rows; i++, token += self->transformer->shape.width) {
        if (normalise) {
            mn_norm_apply(norm, token, self->row);
        }
        mn_linear_put(linear, self->linear, i, normalise ? self->row : token);
    }
    return mn_linear_run(linear, self->linear, error);
}

/* ...and ends with one whose outputs are added to them. */
static int end_branch(const band *self, const mn_norm *norm, const mn_linear *linear,
                      mn_error *error) {
    const int width = self->transformer->shape.width;
    const bool normalise = self->transformer->norms_last;
    float *token = self->tokens;
    MN_TRY(mn_linear_run(linear, self->linear, error));
    for (int i = 0; i < self->rows; i++, token += width) {
        mn_linear_get(linear, self->linear, i, self->row);
        mn_row_add(token, self->row, width, normalise ? self->row : token);
        if (normalise) {
            mn_norm_apply(norm, self->row, token);
        }
    }
    return MN_OK;
}

static int start_layer(const band *self, const layer *weights, mn_error *error) {
    const int width = self->transformer->shape.width;
    MN_TRY(begin_branch(self, &weights->attention_norm, weights->query_key_value, error));
    for (int i = 0; i < self->rows; i++) {
        mn_linear_get(weights->query_key_value, self->linear, i, self->asked + i * 3 * width);
    }
    return MN_OK;
}

static int end_layer(const band *self, const layer *weights, mn_error *error) {
    const mn_transformer_shape shape = self->transformer->shape;
    MN_TRY(mn_linear_begin(weights->project, self->linear, self->rows, error));
    for (int i = 0; i < self->rows; i++) {
        mn_linear_put(weights->project, self->linear, i, self->answered + i * shape.width);
    }
    MN_TRY(end_branch(self, &weights->attention_norm, weights->project, error));

    MN_TRY(begin_branch(self, &weights->mlp_norm, weights->expand, error));
    MN_TRY(mn_linear_begin(weights->contract, self->linear, self->rows, error));
    for (int i = 0; i < self->rows; i++) {
        mn_linear_get(weights->expand, self->linear, i, self->row);
        mn_row_gelu(self->row, shape.mlp_width);
        mn_linear_put(weights->contract, self->linear, i, self->row);
    }
    return end_branch(self, &weights->mlp_norm, weights->contract, error);
}

static int run_band(void *context, int worker, long long index, mn_error *error) {
    const pass *self = context;
    const mn_transformer_shape shape = self->transformer->shape;
    mn_transformer_worker *own = &self->work->workers[worker];
    MN_TRY(mn_buffer_reserve(&own->row, shape.width + shape.mlp_width, sizeof(float), error));
    const int first = (int)index * shape.rows;
    const band part = {
        .transformer = self->transformer,
        .linear = &own->linear,
        .row = own->row.data,
        .rows = (int)mn_least(self->rows - first, shape.rows),
        .tokens = self->sequences.tokens + first * shape.width,
        .asked = (float *)self->work->asked.data + first * 3 * shape.width,
        .answered = (float *)self->work->answered.data + first * shape.width,
    };
    MN_TRY(self->ending ? end_layer(&part, self->ending, error) : MN_OK);
    return self->starting ? start_layer(&part, self->starting, error) : MN_OK;
}

static int run_head(void *context, int worker, long long head, mn_error *error) {
    const pass *self = context;
    const int width = self->transformer->shape.width;
    const int head_width = width / self->transformer->shape.heads;
    mn_transformer_worker *own = &self->work->workers[worker];
    const float *asked = (float *)self->work->asked.data + head * head_width;
    float *answered = (float *)self->work->answered.data + head * head_width;
    for (int i = 0, first = 0; i < self->sequences.count; first += self->sequences.lengths[i++]) {
        mn_attention **attention = &own->by_length[self->sequences.lengths[i]];
        if (!*attention) {
            MN_TRY(mn_attention_new(self->sequences.lengths[i], head_width,
                                    self->transformer->arithmetic.delicate, attention, error));
        }
        MN_TRY(mn_attention_run(*attention, &own->attention, asked + first * 3 * width,
                                answered + first * width, width, error));
    }
    return MN_OK;
}

int mn_transformer_run(const mn_transformer *transformer, mn_transformer_workspace *workspace,
                       int first, int end, mn_sequences sequences, mn_error *error) {
    const mn_transformer_shape shape = transformer->shape;
    pass self = {transformer, workspace, sequences, .rows = 0};
    for (int i = 0; i < sequences.count; i++) {
        self.rows += sequences.lengths[i];
    }
    MN_TRY(mn_buffer_reserve(&workspace->asked, self.rows * 3 * shape.width, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->answered, self.rows * shape.width, sizeof(float), error));
    const int bands = (self.rows + shape.rows - 1) / shape.rows;
    const mn_task task = {.threads = (int)mn_least(1 + workspace->helpers, MN_MOST_WORKERS)};
    for (int i = first; i <= end; i++) {
        self.ending = self.starting;
        self.starting = i < end ? &transformer->layers[i] : NULL;
        MN_TRY(mn_parallel(bands, run_band, &self, &task, error));
        MN_TRY(self.starting ? mn_parallel(shape.heads, run_head, &self, &task, error) : MN_OK);
    }
    return MN_OK;
}
