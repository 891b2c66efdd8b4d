#include "api/encoder.h"

#include <limits.h>

#include "api/image.h"
#include "api/network.h"
#include "api/tensor.h"
#include "api/view.h"
#include "encoder/checkpoint.h"
#include "encoder/encoder.h"
#include "image/view.h"
#include "modules.h"
#include "tensor/tensor.h"

static void free_encoder(void *encoder) {
    mn_encoder_free(encoder);
}

/* A network loads later and out of the collector's sight, so it weighs as much as a loaded one. */
static long long encoder_bytes(const void *encoder) {
    return *mn_encoder_weights(encoder) && !mn_encoder_gcn(encoder) ? 64LL << 20 : 0;
}

const object_type encoder_type = {"mn.Encoder", "meniscus.native.encoder", free_encoder,
                                  encoder_bytes};

static int encoder_open(lua_State *L) {
    const mn_gcn *gcn = test_object(L, 1, &gcn_type);
    mn_encoder_options options = {.name = gcn ? "" : check_text(L, 1), .gcn = gcn};
    options.holder = lua_isnoneornil(L, 3) ? NULL : check_text(L, 3);
    mn_error error;
    check_status(L, mn_precision_from_name(check_text(L, 2), &options.precision, &error), &error);
    mn_encoder **encoder = (mn_encoder **)push_object(L, &encoder_type);
    return finish_object(L, mn_encoder_open(options, encoder, &error), &error);
}

static int encoder_folder(lua_State *L) {
    char path[PATH_MAX];
    mn_error error;
    check_status(L, mn_encoder_folder(check_text(L, 1), path, sizeof path, &error), &error);
    lua_pushstring(L, path);
    return 1;
}

static int encoder_check_config(lua_State *L) {
    const mn_medium medium = lua_toboolean(L, 2) ? MN_READS_TEXT : MN_READS_IMAGES;
    const mn_tower_kind *kind = NULL;
    mn_error error;
    check_status(L, mn_checkpoint_check(check_text(L, 1), medium, &kind, &error), &error);
    lua_pushstring(L, kind->type);
    return 1;
}

static int encoder_name(lua_State *L) {
    lua_pushstring(L, mn_encoder_name(check_encoder(L, 1)));
    return 1;
}

static int encoder_weights(lua_State *L) {
    lua_pushstring(L, mn_encoder_weights(check_encoder(L, 1)));
    return 1;
}

static int encoder_gcn(lua_State *L) {
    return push_gcn_copy(L, mn_encoder_gcn(check_encoder(L, 1)));
}

static int encoder_precision(lua_State *L) {
    lua_pushstring(L, mn_encoder_precision_name(check_encoder(L, 1)));
    return 1;
}

static int encoder_recipe(lua_State *L) {
    lua_pushstring(L, mn_encoder_recipe(check_encoder(L, 1)));
    return 1;
}

static int encoder_to_string(lua_State *L) {
    const mn_encoder *encoder = check_encoder(L, 1);
    lua_pushfstring(L, "encoder %s: %d features in %s", mn_encoder_name(encoder),
                    mn_encoder_width(encoder), mn_encoder_precision_name(encoder));
    return 1;
}

static int encoder_blocks(lua_State *L) {
    static const char *const KINDS[] = {
        [MN_BLOCK_EMBEDDING] = "embedding",
        [MN_BLOCK_MEASURES] = "measures",
        [MN_BLOCK_ASPECT] = "aspect",
        [MN_BLOCK_SIZE] = "size",
    };
    int count = 0;
    const mn_feature_block *blocks = mn_encoder_blocks(check_encoder(L, 1), &count);
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_createtable(L, 0, 3);
        set_text(L, "name", blocks[i].name);
        set_integer(L, "width", blocks[i].width);
        set_text(L, "kind", KINDS[blocks[i].kind]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int encode_one(const mn_encoder *encoder, const mn_image *image, const mn_view *view,
                      mn_tensor **features, mn_error *error) {
    MN_OWNED(mn_view) plain = NULL;
    MN_OWNED(mn_encoder_workspace) workspace = NULL;
    MN_TRY(mn_view_new(&plain, error));
    MN_TRY(mn_encoder_workspace_new(encoder, &workspace, error));
    mn_encoder_workspace_set_threads(workspace, 0);
    MN_TRY(mn_tensor_new_vector(mn_encoder_width(encoder), features, error));
    return mn_encoder_encode(encoder, workspace, view ? view : plain, image, (*features)->data,
                             error);
}

static int encoder_encode(lua_State *L) {
    const mn_encoder *encoder = check_encoder(L, 1);
    const mn_image *image = check_image(L, 2);
    const mn_view *view = lua_isnoneornil(L, 3) ? NULL : check_view(L, 3);
    mn_error error;
    return finish_object(L, encode_one(encoder, image, view, push_tensor(L), &error), &error);
}

static int encoder_dissect(lua_State *L) {
    const mn_encoder *encoder = check_encoder(L, 1);
    const mn_image *image = check_image(L, 2);
    const mn_view *view = check_view(L, 3);
    mn_tensor **features = push_tensor(L);
    mn_tensor **boxes = push_tensor(L);
    mn_error error;
    return finish_pair(L, mn_encoder_dissect(encoder, view, image, features, boxes, &error),
                       &error);
}

int open_encoder(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"encode", encoder_encode},        {"dissect", encoder_dissect},
        {"blocks", encoder_blocks},        {"name", encoder_name},
        {"weights", encoder_weights},      {"gcn", encoder_gcn},
        {"precision", encoder_precision},  {"recipe", encoder_recipe},
        {"__tostring", encoder_to_string}, {0},
    };
    static const luaL_Reg FUNCTIONS[] = {
        {"open", encoder_open},
        {"folder", encoder_folder},
        {"check_config", encoder_check_config},
        {0},
    };
    define_type(L, &encoder_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
