/* The methods of mn.Image that make one image from another, or measure it. */
#include <meniscus/filters.h>
#include <meniscus/masks.h>

#include "api/image.h"
#include "api/tensor.h"
#include "progress.h"

static int image_crop(lua_State *L) {
    const mn_image *image = check_image(L, 1);
    const mn_box box = {check_int(L, 2), check_int(L, 3), check_int(L, 4), check_int(L, 5)};
    mn_error error;
    return finish_object(L, mn_image_crop(image, box, push_image(L), &error), &error);
}

static int image_resize(lua_State *L) {
    const mn_image *image = check_image(L, 1);
    const int width = check_int(L, 2);
    const int height = check_int(L, 3);
    mn_error error;
    return finish_object(L, mn_image_resize(image, width, height, push_image(L), &error), &error);
}

static int convert(lua_State *L, int (*operation)(const mn_image *, mn_image **, mn_error *)) {
    const mn_image *image = check_image(L, 1);
    mn_error error;
    return finish_object(L, operation(image, push_image(L), &error), &error);
}

static int image_grey(lua_State *L) {
    return convert(L, mn_image_grey);
}

static int image_fill_holes(lua_State *L) {
    return convert(L, mn_mask_fill_holes);
}

static int image_regions(lua_State *L) {
    return convert(L, mn_mask_number);
}

static int image_filter(lua_State *L) {
    static const char *const FILTERS[] = {"box",     "gaussian", "median",  "minimum",
                                          "maximum", "opening",  "closing", NULL};
    const mn_image *image = check_image(L, 1);
    const int filter = luaL_checkoption(L, 2, NULL, FILTERS);
    const float radius = (float)luaL_checknumber(L, 3);
    const mn_task task = silent_task(L);
    mn_error error;
    const int status = mn_image_filter(image, filter, radius, &task, push_image(L), &error);
    return finish_object(L, status, &error);
}

static float otsu_level(lua_State *L) {
    float level = 0;
    mn_error error;
    check_status(L, mn_image_otsu(check_image(L, 1), &level, &error), &error);
    return level;
}

static int image_otsu(lua_State *L) {
    lua_pushnumber(L, otsu_level(L));
    return 1;
}

static int image_threshold(lua_State *L) {
    lua_settop(L, 2);
    check_options(L, 2, (const char *const[]){"level", "radius", "dark", NULL});
    const int radius = option_int(L, 2, "radius", 0);
    const bool dark = option_boolean(L, 2, "dark", false);
    const bool automatic = !radius && push_field(L, 2, "level") == LUA_TNIL;
    const float level = automatic ? otsu_level(L) : (float)option_number(L, 2, "level", 0);
    const mn_image *image = check_image(L, 1);
    const mn_task task = silent_task(L);
    mn_error error;
    const int status =
        mn_image_threshold(image, level, radius, !dark, &task, push_image(L), &error);
    return finish_object(L, status, &error);
}

void push_measures(lua_State *L, const mn_tensor *table) {
    static const char *const NAMES[MN_MEASURES] = {
        "x",          "y",          "left",        "top",          "width",
        "height",     "area",       "diameter",    "feret",        "perimeter",
        "major_axis", "minor_axis", "thickness",   "eccentricity", "elongation",
        "roundness",  "solidity",   "touches_edge"};
    lua_newtable(L);
    for (int measure = 0; measure < MN_MEASURES; measure++) {
        mn_tensor **column = push_tensor(L);
        mn_error error;
        finish_object(L, mn_tensor_new(1, table->shape, column, &error), &error);
        for (long long i = 0; i < table->shape[0]; i++) {
            (*column)->data[i] = table->data[i * MN_MEASURES + measure];
        }
        lua_setfield(L, -2, NAMES[measure]);
    }
}

static int image_measure(lua_State *L) {
    const mn_image *mask = check_image(L, 1);
    mn_tensor **table = push_tensor(L);
    mn_error error;
    finish_object(L, mn_mask_measure(mask, table, &error), &error);
    push_measures(L, *table);
    return 1;
}

static int image_outline(lua_State *L) {
    lua_settop(L, 3);
    const bool listed = !lua_isnil(L, 3);
    luaL_argexpected(L, !listed || lua_istable(L, 3), 3, "list of colours");
    const long long count = listed ? (long long)lua_rawlen(L, 3) : 1;
    int *colours = push_scratch(L, count, sizeof *colours);
    for (long long i = 0; i < count; i++) {
        luaL_argcheck(L, !listed || lua_rawgeti(L, 3, i + 1) == LUA_TNUMBER, 3,
                      "colours are numbers");
        colours[i] = listed ? (int)(lua_tointeger(L, -1) & 0xffffff) : 0xd55e00;
        lua_settop(L, 4);
    }
    const mn_image *picture = check_image(L, 1);
    const mn_image *mask = check_image(L, 2);
    mn_error error;
    const int status = mn_mask_outline(mask, picture, colours, count, push_image(L), &error);
    return finish_object(L, status, &error);
}

const luaL_Reg IMAGE_OPERATIONS[] = {
    {"crop", image_crop},
    {"resize", image_resize},
    {"grey", image_grey},
    {"filter", image_filter},
    {"otsu", image_otsu},
    {"threshold", image_threshold},
    {"fill_holes", image_fill_holes},
    {"regions", image_regions},
    {"measure", image_measure},
    {"outline", image_outline},
    {0},
};
