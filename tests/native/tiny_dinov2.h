#pragma once

/* A small DINOv2 with random weights, and its forward pass as the paper gives it, in doubles. */

#include <math.h>
#include <meniscus/random.h>
#include <stdio.h>

#include "archive/archive.h"
#include "tensor/tensor.h"
#include "test.h"

enum { SIDE = 224, PATCH = 16, GRID = SIDE / PATCH, TOKENS = 1 + GRID * GRID, TRAINED_GRID = 11 };
enum { LAYERS = 4, WIDTH = 32, HEADS = 2, HEAD = WIDTH / HEADS, MLP = 3 * WIDTH };
enum { PIXELS = 3 * PATCH * PATCH, MOST_TENSORS = 100, FEATURES = 5 * WIDTH };

static const char CONFIG[] =
    "{\"model_type\": \"dinov2\", \"hidden_size\": 32, \"num_attention_heads\": 2, \"mlp_ratio\": "
    "3,"
    " \"num_hidden_layers\": 4, \"patch_size\": 16, \"image_size\": 176, \"layer_norm_eps\": 1e-6}";

static struct {
    char names[MOST_TENSORS][96];
    mn_archive_entry entries[MOST_TENSORS];
    int count;
} tiny;

/* The named tensor, drawn when it is first asked for. A negative `layer` is outside the layers. */
static const float *drawn(int layer, const char *name, const char *ending, int count, double mean,
                          double deviation) {
    char *whole = tiny.names[tiny.count];
    const int start = layer < 0 ? 0 : sprintf(whole, "encoder.layer.%d.", layer);
    sprintf(whole + start, "%s%s", name, ending);
    for (int i = 0; i < tiny.count; i++) {
        if (strcmp(tiny.names[i], whole) == 0) {
            return tiny.entries[i].tensor->data;
        }
    }
    mn_tensor *tensor = NULL;
    mn_random random;
    mn_random_seed(&random, 1, tiny.count);
    assert_ok(mn_tensor_new_vector(count, &tensor, &error));
    for (int i = 0; i < count; i++) {
        tensor->data[i] = (float)(mean + deviation * mn_random_normal(&random));
    }
    tiny.entries[tiny.count++] = (mn_archive_entry){.name = whole, .tensor = tensor};
    return tensor->data;
}

static void linear(int layer, const char *name, const double *in, int inputs, int outputs,
                   double *out) {
    const float *weights = drawn(layer, name, ".weight", inputs * outputs, 0, 1 / sqrt(inputs));
    const float *bias = drawn(layer, name, ".bias", outputs, 0, 0.3);
    for (int i = 0; i < outputs; i++) {
        out[i] = bias[i];
        for (int j = 0; j < inputs; j++) {
            out[i] += weights[i * inputs + j] * in[j];
        }
    }
}

static void normalise(int layer, const char *name, const double *in, double *out) {
    const float *gain = drawn(layer, name, ".weight", WIDTH, 1, 0.3);
    const float *bias = drawn(layer, name, ".bias", WIDTH, 0, 0.3);
    double mean = 0;
    double square = 0;
    for (int i = 0; i < WIDTH; i++) {
        mean += in[i] / WIDTH;
        square += in[i] * in[i] / WIDTH;
    }
    for (int i = 0; i < WIDTH; i++) {
        out[i] = (in[i] - mean) / sqrt(square - mean * mean + 1e-6) * gain[i] + bias[i];
    }
}

static void add_scaled(int layer, const char *name, const double *branch, double *token) {
    const float *factors = drawn(layer, name, ".lambda1", WIDTH, 0.5, 0.3);
    for (int i = 0; i < WIDTH; i++) {
        token[i] += factors[i] * branch[i];
    }
}

/* How much cell `source` of the trained grid counts towards cell `target`, by Keys' kernel. */
static double share(int target, int source) {
    const double a = -0.75;
    const double centre = (target + 0.5) * TRAINED_GRID / GRID - 0.5;
    double total = 0;
    for (int cell = -2; cell < TRAINED_GRID + 2; cell++) {
        const double x = fabs(cell - centre);
        if (x < 2 && source == (cell < 0 ? 0 : cell < TRAINED_GRID ? cell : TRAINED_GRID - 1)) {
            total += x < 1 ? (a + 2) * pow(x, 3) - (a + 3) * x * x + 1
                           : a * pow(x, 3) - 5 * a * x * x + 8 * a * x - 4 * a;
        }
    }
    return total;
}

static void embed(const float *planes, double tokens[TOKENS][WIDTH]) {
    static const double MEAN[] = {0.485, 0.456, 0.406};
    static const double DEVIATION[] = {0.229, 0.224, 0.225};
    const int cells = TRAINED_GRID * TRAINED_GRID;
    const float *first = drawn(-1, "embeddings.", "cls_token", WIDTH, 0, 1);
    const float *places =
        drawn(-1, "embeddings.", "position_embeddings", (1 + cells) * WIDTH, 0, 1);
    for (int i = 0; i < WIDTH; i++) {
        tokens[0][i] = first[i] + places[i];
    }
    for (int patch = 0; patch < GRID * GRID; patch++) {
        double pixels[PIXELS];
        for (int i = 0; i < PIXELS; i++) {
            const int channel = i / (PATCH * PATCH);
            const int y = patch / GRID * PATCH + i / PATCH % PATCH;
            const int x = patch % GRID * PATCH + i % PATCH;
            pixels[i] =
                (planes[(channel * SIDE + y) * SIDE + x] - MEAN[channel]) / DEVIATION[channel];
        }
        double *token = tokens[1 + patch];
        linear(-1, "embeddings.patch_embeddings.projection", pixels, PIXELS, WIDTH, token);
        for (int cell = 0; cell < cells; cell++) {
            const double weight =
                share(patch / GRID, cell / TRAINED_GRID) * share(patch % GRID, cell % TRAINED_GRID);
            for (int i = 0; i < WIDTH; i++) {
                token[i] += weight * places[(1 + cell) * WIDTH + i];
            }
        }
    }
}

static void attend(const double *query, double keys[][WIDTH], double values[][WIDTH], double *out) {
    for (int first = 0; first < WIDTH; first += HEAD) {
        double weights[TOKENS];
        double total = 0;
        for (int token = 0; token < TOKENS; token++) {
            double score = 0;
            for (int i = first; i < first + HEAD; i++) {
                score += query[i] * keys[token][i];
            }
            total += weights[token] = exp(score / sqrt(HEAD));
        }
        for (int i = first; i < first + HEAD; i++) {
            out[i] = 0;
            for (int token = 0; token < TOKENS; token++) {
                out[i] += weights[token] / total * values[token][i];
            }
        }
    }
}

static void run_layer(int layer, double tokens[TOKENS][WIDTH]) {
    double queries[TOKENS][WIDTH];
    double keys[TOKENS][WIDTH];
    double values[TOKENS][WIDTH];
    double row[WIDTH];
    double hidden[MLP];
    for (int token = 0; token < TOKENS; token++) {
        normalise(layer, "norm1", tokens[token], row);
        linear(layer, "attention.attention.query", row, WIDTH, WIDTH, queries[token]);
        linear(layer, "attention.attention.key", row, WIDTH, WIDTH, keys[token]);
        linear(layer, "attention.attention.value", row, WIDTH, WIDTH, values[token]);
    }
    for (int token = 0; token < TOKENS; token++) {
        attend(queries[token], keys, values, hidden);
        linear(layer, "attention.output.dense", hidden, WIDTH, WIDTH, row);
        add_scaled(layer, "layer_scale1", row, tokens[token]);
        normalise(layer, "norm2", tokens[token], row);
        linear(layer, "mlp.fc1", row, WIDTH, MLP, hidden);
        for (int i = 0; i < MLP; i++) {
            hidden[i] *= (1 + erf(hidden[i] / M_SQRT2)) / 2;
        }
        linear(layer, "mlp.fc2", hidden, MLP, WIDTH, row);
        add_scaled(layer, "layer_scale2", row, tokens[token]);
    }
}

/* The blocks cls2, mean3, std3, cls4 and max4. */
static void reference_features(const float *planes, double blocks[5][WIDTH]) {
    double tokens[TOKENS][WIDTH];
    static double after[1 + LAYERS][TOKENS][WIDTH];
    embed(planes, tokens);
    for (int layer = 0; layer < LAYERS; layer++) {
        run_layer(layer, tokens);
        for (int token = 0; token < TOKENS; token++) {
            normalise(-1, "layernorm", tokens[token], after[1 + layer][token]);
        }
    }
    for (int i = 0; i < WIDTH; i++) {
        double mean = 0;
        double square = 0;
        double largest = -INFINITY;
        for (int token = 1; token < TOKENS; token++) {
            mean += after[3][token][i] / (TOKENS - 1);
            square += after[3][token][i] * after[3][token][i] / (TOKENS - 1);
            largest = fmax(largest, after[4][token][i]);
        }
        blocks[0][i] = after[2][0][i];
        blocks[1][i] = mean;
        blocks[2][i] = sqrt(square - mean * mean);
        blocks[3][i] = after[4][0][i];
        blocks[4][i] = largest;
    }
}
