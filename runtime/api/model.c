#include <meniscus/digest.h>
#include <meniscus/model.h>

#include "api/archive.h"
#include "api/graph.h"
#include "api/network.h"
#include "api/tensor.h"
#include "modules.h"
#include "progress.h"

static void free_model(void *model) {
    mn_model_free(model);
}

static long long model_bytes(const void *model) {
    return mn_model_bytes(model);
}

static const object_type model_type = {"mn.native.Model", "meniscus.native.model", free_model,
                                       model_bytes};

static const mn_model *check_model(lua_State *L) {
    return check_object(L, 1, &model_type);
}

static mn_model **push_model(lua_State *L) {
    return (mn_model **)push_object(L, &model_type);
}

static int model_new(lua_State *L) {
    long long count = 0;
    const mn_archive_entry *parts = check_entries(L, 1, &count);
    mn_error error;
    return finish_object(L, mn_model_new(parts, count, push_model(L), &error), &error);
}

static int model_load(lua_State *L) {
    const char *path = check_text(L, 1);
    mn_error error;
    return finish_object(L, mn_model_load(path, push_model(L), &error), &error);
}

static int model_project(lua_State *L) {
    const mn_tensor *features = check_tensor(L, 2);
    long long count = 0;
    const mn_archive_entry *parts = check_entries(L, 1, &count);
    const mn_task task = silent_task(L);
    mn_error error;
    const int status = mn_model_project(parts, count, features, &task, push_tensor(L), &error);
    return finish_object(L, status, &error);
}

static int model_anchor(lua_State *L) {
    const mn_tensor *positions = check_tensor(L, 1);
    const mn_tensor *landmarks = check_tensor(L, 2);
    const mn_task task = silent_task(L);
    mn_error error;
    const int status = mn_model_anchor(positions, landmarks, &task, push_graph(L), &error);
    return finish_object(L, status, &error);
}

/* Parts the core's results into probabilities and novelty. */
static int finish_results(lua_State *L, int status, mn_error *error) {
    finish_object(L, status, error);
    const mn_tensor *results = check_tensor(L, lua_gettop(L));
    const long long last = results->shape[1] - 1;
    finish_object(L, mn_tensor_slice(results, 1, 0, last - 1, push_tensor(L), error), error);
    finish_object(L, mn_tensor_slice(results, 1, last, last, push_tensor(L), error), error);
    return 2;
}

static int model_predict(lua_State *L) {
    const mn_model *model = check_model(L);
    const mn_tensor *features = check_tensor(L, 2);
    const mn_task task = silent_task(L);
    mn_error error;
    const bool near = lua_toboolean(L, 3);
    const int status = (near ? mn_model_predict_near : mn_model_predict)(model, features, &task,
                                                                         push_tensor(L), &error);
    return finish_results(L, status, &error);
}

static int model_explain(lua_State *L) {
    const mn_model *model = check_model(L);
    const mn_tensor *features = check_tensor(L, 2);
    const mn_task task = silent_task(L);
    mn_error error;
    const int status = mn_model_explain(model, features, &task, push_tensor(L), &error);
    return finish_object(L, status, &error);
}

static int model_score(lua_State *L) {
    const mn_model *model = check_model(L);
    const mn_tensor *positions = check_tensor(L, 2);
    const mn_graph *anchors = check_graph(L, 3);
    const mn_task task = silent_task(L);
    mn_error error;
    const int status = mn_model_score(model, positions, anchors, &task, push_tensor(L), &error);
    return finish_results(L, status, &error);
}

static int model_save(lua_State *L) {
    const mn_model *model = check_model(L);
    mn_error error;
    check_status(L, mn_model_save(model, check_text(L, 2), &error), &error);
    return 0;
}

static int model_save_with_encoders(lua_State *L) {
    const mn_model *model = check_model(L);
    const char *path = check_text(L, 2);
    const char *name = lua_toboolean(L, 3) ? check_text(L, 3) : NULL;
    const char *prior_name = lua_toboolean(L, 4) ? check_text(L, 4) : NULL;
    mn_error error;
    check_status(L, mn_model_save_with_encoders(model, path, name, prior_name, &error), &error);
    return 0;
}

static int model_holder(lua_State *L) {
    lua_pushstring(L, mn_model_holder(check_model(L)));
    return 1;
}

static int model_text(lua_State *L) {
    const mn_model *model = check_model(L);
    lua_pushstring(L, mn_model_text(model, check_text(L, 2)));
    return 1;
}

static int model_gcn(lua_State *L) {
    return push_gcn_copy(L, mn_model_gcn(check_model(L)));
}

static int model_hash(lua_State *L) {
    const mn_digest digest = mn_model_hash(check_model(L));
    char text[MN_DIGEST_TEXT_SIZE];
    lua_pushstring(L, mn_digest_to_text(&digest, text));
    return 1;
}

int open_model(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"new", model_new},
        {"load", model_load},
        {"project", model_project},
        {"anchor", model_anchor},
        {0},
    };
    static const luaL_Reg METHODS[] = {
        {"predict", model_predict},
        {"explain", model_explain},
        {"score", model_score},
        {"save", model_save},
        {"text", model_text},
        {"hash", model_hash},
        {"save_with_encoders", model_save_with_encoders},
        {"holder", model_holder},
        {"gcn", model_gcn},
        {0},
    };
    define_type(L, &model_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
