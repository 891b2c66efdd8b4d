#include "api/view.h"

#include <stdlib.h>

#include "api/image.h"
#include "api/tensor.h"
#include "image/image.h"
#include "modules.h"

static void free_view(void *view) {
    mn_view_free(view);
}

const object_type VIEW_TYPE = {"mn.View", "meniscus.view", free_view, NULL};

/* Holds the core's text while Lua copies it, which may raise. */
static const object_type TEXT_TYPE = {"mn.view.Text", "meniscus.view", free, NULL};

static int view_new(lua_State *L) {
    const char *text = lua_isnoneornil(L, 1) ? "{}" : check_text(L, 1);
    mn_error error;
    return finish_object(L, mn_view_from_text(text, push_view(L), &error), &error);
}

static int view_text(lua_State *L) {
    const mn_view *view = check_view(L, 1);
    char **text = (char **)push_object(L, &TEXT_TYPE);
    mn_error error;
    check_status(L, mn_view_to_text(view, text, &error), &error);
    lua_pushstring(L, *text);
    return 1;
}

static int view_to_string(lua_State *L) {
    view_text(L);
    lua_pushfstring(L, "view %s", lua_tostring(L, -1));
    return 1;
}

static int view_set_scale(lua_State *L) {
    mn_view *view = check_view(L, 1);
    const int format = check_sample_format(L, 2, NULL);
    const float black = (float)luaL_checknumber(L, 3);
    const float white = (float)luaL_checknumber(L, 4);
    mn_error error;
    check_status(L, mn_view_set_scale(view, format, black, white, &error), &error);
    return 0;
}

static int view_cover(lua_State *L) {
    mn_view *view = check_view(L, 1);
    const int format = check_sample_format(L, 2, NULL);
    const float low = (float)luaL_checknumber(L, 3);
    mn_view_cover(view, format, low, (float)luaL_checknumber(L, 4));
    return 0;
}

static int view_scale(lua_State *L) {
    const mn_view *view = check_view(L, 1);
    float black = 0;
    float white = 0;
    if (!mn_view_scale(view, check_sample_format(L, 2, NULL), &black, &white)) {
        return 0;
    }
    lua_pushnumber(L, black);
    lua_pushnumber(L, white);
    return 2;
}

static int view_apply(lua_State *L) {
    const mn_view *view = check_view(L, 1);
    const mn_image *image = check_image(L, 2);
    const int width = check_int(L, 3);
    const int height = check_int(L, 4);
    mn_error error;
    check_status(L, mn_image_check_size(width, height, &error), &error);
    mn_tensor **planes = push_tensor(L);
    check_status(L, mn_tensor_new(3, (long long[]){3, height, width}, planes, &error), &error);
    const int status = mn_view_apply(view, image, width, height, (*planes)->data, &error);
    return finish_object(L, status, &error);
}

static int view_render(lua_State *L) {
    const mn_view *view = check_view(L, 1);
    const mn_image *image = check_image(L, 2);
    const int width = check_int(L, 3);
    const int height = check_int(L, 4);
    mn_error error;
    const int status = mn_view_render(view, image, width, height, push_image(L), &error);
    return finish_object(L, status, &error);
}

static int view_silhouette(lua_State *L) {
    const mn_view *view = check_view(L, 1);
    const mn_image *image = check_image(L, 2);
    mn_error error;
    return finish_object(L, mn_view_silhouette(view, image, push_image(L), &error), &error);
}

int open_view(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"text", view_text},
        {"set_scale", view_set_scale},
        {"cover", view_cover},
        {"scale", view_scale},
        {"apply", view_apply},
        {"render", view_render},
        {"silhouette", view_silhouette},
        {"__tostring", view_to_string},
        {0},
    };
    static const luaL_Reg FUNCTIONS[] = {{"new", view_new}, {0}};
    define_type(L, &TEXT_TYPE, (luaL_Reg[]){{0}});
    define_type(L, &VIEW_TYPE, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
