#include "api/view.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "api/image.h"
#include "api/tensor.h"
#include "image/view.h"
#include "modules.h"

static void free_view(void *view) {
    mn_view_free(view);
}

static long long view_bytes(const void *object) {
    const mn_view *view = object;
    long long bytes = 0;
    for (int i = 0; i < MN_LAYERS; i++) {
        bytes += view->layers[i].pixels ? mn_image_bytes(view->layers[i].pixels) : 0;
    }
    return bytes;
}

const object_type view_type = {"mn.View", "meniscus.view", free_view, view_bytes};

static int view_new(lua_State *L) {
    const char *text = lua_isnoneornil(L, 1) ? "{}" : check_text(L, 1);
    mn_error error;
    return finish_object(L, mn_view_from_text(text, push_view(L), &error), &error);
}

static int view_text(lua_State *L) {
    const mn_view *view = check_view(L, 1);
    char **text = push_owned_text(L);
    mn_error error;
    check_status(L, mn_view_to_text(view, text, &error), &error);
    lua_pushstring(L, *text);
    return 1;
}

static int view_to_string(lua_State *L) {
    view_text(L);
    const char *text = lua_tostring(L, -1);
    lua_pushfstring(L, "view %s", strlen(text) < 400 ? text : "with a mask or a background");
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

/* Pushes an option, and says whether it was given. False, which removes a step, becomes nil. */
static bool push_step(lua_State *L, const char *key) {
    lua_settop(L, 2);
    const int type = push_field(L, 2, key);
    if (!lua_toboolean(L, -1)) {
        lua_pushnil(L);
    }
    return type != LUA_TNIL;
}

static void read_integers(lua_State *L, const char *key, const char *form, int *const *places) {
    if (!push_step(L, key)) {
        return;
    }
    const int list = lua_gettop(L);
    int count = 0;
    bool sound = lua_istable(L, list);
    for (; places[count]; count++) {
        sound = sound && lua_rawgeti(L, list, count + 1) == LUA_TNUMBER;
        const lua_Number value = sound ? lua_tonumber(L, -1) : 0;
        sound = sound && fabs(value) <= INT_MAX && value == floor(value);
        *places[count] = sound ? (int)value : 0;
    }
    if (!lua_isnil(L, list) && (!sound || (int)lua_rawlen(L, list) != count)) {
        luaL_error(L, "%s must be whole numbers: { %s }", key, form);
    }
}

static mn_view_steps read_steps(lua_State *L, mn_view_steps steps) {
    static const char *const POLARITIES[] = {"auto", "dark", "bright", NULL};
    read_integers(L, "region", "left, top, width, height",
                  (int *[]){&steps.region.left, &steps.region.top, &steps.region.width,
                            &steps.region.height, NULL});
    read_integers(L, "follow", "width, height",
                  (int *[]){&steps.follow_width, &steps.follow_height, NULL});
    if (push_step(L, "polarity")) {
        steps.polarity = lua_isnil(L, -1) ? 0 : option_choice(L, 2, "polarity", POLARITIES);
    }
    if (push_step(L, "threshold")) {
        steps.threshold = lua_isnil(L, -1) ? 0 : (float)option_number(L, 2, "threshold", 0);
    }
    if (push_step(L, "rig")) {
        steps.rig = lua_isnil(L, -1) ? 0 : option_int(L, 2, "rig", 0);
    }
    steps.flatten = option_boolean(L, 2, "flatten", steps.flatten);
    steps.silhouette = option_boolean(L, 2, "silhouette", steps.silhouette);
    return steps;
}

static int view_with(lua_State *L) {
    static const char *const KEYS[] = {"mask",     "background", "region", "flatten",
                                       "polarity", "threshold",  "rig",    "silhouette",
                                       "follow",   NULL};
    luaL_checktype(L, 2, LUA_TTABLE);
    check_options(L, 2, KEYS);
    const mn_view_steps steps = read_steps(L, mn_view_get_steps(check_view(L, 1)));
    bool given[MN_LAYERS];
    const mn_image *layers[MN_LAYERS];
    for (int i = 0; i < MN_LAYERS; i++) {
        given[i] = push_step(L, KEYS[i]);
        layers[i] = lua_isnil(L, -1) ? NULL : option_object(L, 2, KEYS[i], &image_type);
    }
    mn_view **changed = push_view(L);
    mn_error error;
    check_status(L, mn_view_copy(check_view(L, 1), changed, &error), &error);
    for (int i = 0; i < MN_LAYERS; i++) {
        check_status(L, given[i] ? mn_view_set_layer(*changed, i, layers[i], &error) : MN_OK,
                     &error);
    }
    return finish_object(L, mn_view_set_steps(*changed, steps, &error), &error);
}

static int view_objects(lua_State *L) {
    const mn_view *view = check_view(L, 1);
    const mn_image *image = check_image(L, 2);
    const int least_area = lua_isnoneornil(L, 3) ? 0 : check_int(L, 3);
    mn_view_facts facts = {0};
    mn_error error;
    finish_object(L, mn_view_objects(view, image, least_area, push_image(L), &facts, &error),
                  &error);
    static const char *const NAMES[] = {"contrast", "noise", "rig", "area"};
    const float values[] = {facts.contrast, facts.noise, facts.rig, facts.area};
    lua_newtable(L);
    for (int i = 0; i < MN_COUNT(NAMES); i++) {
        set_number(L, NAMES[i], values[i]);
    }
    set_text(L, "polarity", facts.dark ? "dark" : "bright");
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
    const bool sized = !lua_isnoneornil(L, 3);
    const int width = sized ? check_int(L, 3) : 0;
    const int height = sized ? check_int(L, 4) : 0;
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
        {"with", view_with},
        {"objects", view_objects},
        {"__tostring", view_to_string},
        {0},
    };
    static const luaL_Reg FUNCTIONS[] = {{"new", view_new}, {0}};
    define_type(L, &view_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    lua_pushinteger(L, MN_VIEW_LONGEST_CROP);
    lua_setfield(L, -2, "LONGEST_CROP");
    return 1;
}
