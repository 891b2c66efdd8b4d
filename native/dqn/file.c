/* An agent's file holds the text "agent", which is its options as JSON, and the tensors "layer.1",
 * "layer.2" and so on, as mn_network_layer lays them out. */
#include <jansson.h>

#include "archive/archive.h"
#include "dqn/dqn.h"
#include "tensor/tensor.h"

enum { VERSION = 1 };
static const char FIELDS[] = "{si sf sf sf si si si sf sf si}";
static const char *const LAYERS[MN_MOST_LAYERS] = {"layer.1", "layer.2", "layer.3",
                                                   "layer.4", "layer.5", "layer.6",
                                                   "layer.7", "layer.8", "layer.9"};

int mn_dqn_save(const mn_dqn *agent, const char *path, mn_error *error) {
    const mn_dqn_options options = agent->options;
    json_auto_t *fields = json_pack(
        FIELDS, "version", VERSION, "rate", options.rate, "discount", options.discount, "epsilon",
        options.epsilon, "batch", options.batch, "target_every", options.target_every, "capacity",
        options.capacity, "alpha", options.alpha, "beta", options.beta, "seed", options.seed);
    MN_SCOPED char *text = json_dumps(fields, JSON_REAL_PRECISION(9));
    if (!text) {
        return MN_FAIL(error, MN_NO_MEMORY, "not enough memory to write %s", path);
    }
    mn_tensor layers[MN_MOST_LAYERS];
    mn_archive_entry entries[MN_MOST_LAYERS + 1] = {{.name = "agent", .text = text}};
    for (int i = 0; i < agent->online->depth; i++) {
        layers[i] = mn_network_layer(agent->online, i);
        entries[i + 1] = (mn_archive_entry){.name = LAYERS[i], .tensor = &layers[i]};
    }
    return mn_archive_save(path, entries, agent->online->depth + 1, error);
}

static int read_options(const char *text, const char *path, mn_dqn_options *out, mn_error *error) {
    json_auto_t *fields = text ? json_loads(text, 0, NULL) : NULL;
    if (json_integer_value(json_object_get(fields, "version")) > VERSION) {
        return MN_FAIL(error, MN_UNSUPPORTED, "the agent in %s needs a newer Meniscus", path);
    }
    int version = 0;
    double rate = 0, discount = 0, epsilon = 0, alpha = 0, beta = 0;
    if (json_unpack(fields, FIELDS, "version", &version, "rate", &rate, "discount", &discount,
                    "epsilon", &epsilon, "batch", &out->batch, "target_every", &out->target_every,
                    "capacity", &out->capacity, "alpha", &alpha, "beta", &beta, "seed",
                    &out->seed) != 0) {
        return MN_FAIL(error, MN_DAMAGED, "%s does not hold an agent", path);
    }
    out->rate = (float)rate;
    out->discount = (float)discount;
    out->epsilon = (float)epsilon;
    out->alpha = (float)alpha;
    out->beta = (float)beta;
    return MN_OK;
}

static void free_layers(mn_tensor *(*layers)[MN_MOST_LAYERS]) {
    for (int i = 0; i < MN_MOST_LAYERS; i++) {
        mn_tensor_free((*layers)[i]);
    }
}

int mn_dqn_load(const char *path, mn_dqn **out, mn_error *error) {
    MN_OWNED(mn_archive) archive = NULL;
    MN_TRY(mn_archive_open(path, &archive, error));
    mn_dqn_options options = {0};
    MN_TRY(read_options(mn_archive_metadata(archive, "agent"), path, &options, error));

    __attribute__((cleanup(free_layers))) mn_tensor *layers[MN_MOST_LAYERS] = {0};
    int depth = 0;
    do {
        MN_TRY(mn_archive_tensor(archive, LAYERS[depth], &layers[depth], error));
    } while (++depth < MN_MOST_LAYERS && mn_archive_has(archive, LAYERS[depth]));
    MN_OWNED(mn_network) network = NULL;
    MN_TRY(mn_network_from_layers((const mn_tensor *const *)layers, depth, &network, error));
    return mn_dqn_around(network, options, out, error);
}
