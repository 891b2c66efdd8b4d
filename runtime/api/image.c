#include "api/image.h"

#include "api/tensor.h"
#include "base/checksum.h"
#include "image/image.h"
#include "modules.h"

static const char *const FORMATS[] = {"u8", "u16", "float", NULL};

static void free_image(void *image) {
    mn_image_free(image);
}

static long long image_bytes(const void *image) {
    return mn_image_bytes(image);
}

const object_type image_type = {"mn.Image", "meniscus.image", free_image, image_bytes};

int check_sample_format(lua_State *L, int index, const char *otherwise) {
    return luaL_checkoption(L, index, otherwise, FORMATS);
}

static int image_read(lua_State *L) {
    const char *path = check_text(L, 1);
    const int page = lua_isnoneornil(L, 2) ? 1 : check_int(L, 2);
    mn_error error;
    return finish_object(L, mn_image_read(path, page - 1, push_image(L), &error), &error);
}

static int image_pages(lua_State *L) {
    mn_image_file *file = NULL;
    mn_error error;
    check_status(L, mn_image_file_open(check_text(L, 1), &file, &error), &error);
    lua_pushinteger(L, mn_image_file_pages(file));
    mn_image_file_free(file);
    return 1;
}

static int image_is_meant(lua_State *L) {
    lua_pushboolean(L, mn_image_file_is_meant(check_text(L, 1)));
    return 1;
}

static int image_from_tensor(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const int format = check_sample_format(L, 2, "float");
    mn_error error;
    return finish_object(L, mn_image_from_tensor(tensor, format, push_image(L), &error), &error);
}

static int image_to_tensor(lua_State *L) {
    const mn_image *image = check_image(L, 1);
    mn_error error;
    return finish_object(L, mn_image_to_tensor(image, push_tensor(L), &error), &error);
}

static int image_size(lua_State *L) {
    const mn_image *image = check_image(L, 1);
    lua_pushinteger(L, image->width);
    lua_pushinteger(L, image->height);
    lua_pushinteger(L, image->channels);
    return 3;
}

static int image_format(lua_State *L) {
    lua_pushstring(L, FORMATS[check_image(L, 1)->format]);
    return 1;
}

static int image_range(lua_State *L) {
    float low = 0;
    float high = 0;
    mn_image_range(check_image(L, 1), &low, &high);
    lua_pushnumber(L, low);
    lua_pushnumber(L, high);
    return 2;
}

static int image_um_per_px(lua_State *L) {
    const float side = check_image(L, 1)->um_per_px;
    lua_pushnumber(L, side);
    return side > 0 ? 1 : 0;
}

static int image_checksum(lua_State *L) {
    const mn_image *image = check_image(L, 1);
    lua_pushinteger(L,
                    (lua_Integer)mn_checksum(image->samples, mn_image_bytes(image), image->width));
    return 1;
}

static int image_save(lua_State *L) {
    const char *path = check_text(L, 2);
    mn_error error;
    check_status(L, mn_image_save_png(check_image(L, 1), path, &error), &error);
    return 0;
}

static int image_to_string(lua_State *L) {
    const mn_image *image = check_image(L, 1);
    lua_pushfstring(L, "image %dx%d, %s, %s", image->width, image->height,
                    image->channels == 1 ? "grey" : "colour", FORMATS[image->format]);
    return 1;
}

int open_image(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"to_tensor", image_to_tensor},
        {"size", image_size},
        {"format", image_format},
        {"range", image_range},
        {"um_per_px", image_um_per_px},
        {"save", image_save},
        {"checksum", image_checksum},
        {"__tostring", image_to_string},
        {0},
    };
    static const luaL_Reg FUNCTIONS[] = {
        {"read", image_read},
        {"pages", image_pages},
        {"is_meant", image_is_meant},
        {"from_tensor", image_from_tensor},
        {0},
    };
    define_type(L, &image_type, METHODS);
    luaL_setfuncs(L, IMAGE_OPERATIONS, 0);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
