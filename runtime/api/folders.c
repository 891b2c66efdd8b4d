#include <limits.h>
#include <meniscus/folders.h>

#include "base/file.h"
#include "binding.h"
#include "modules.h"

static int push_folder(lua_State *L, mn_folder kind) {
    char path[PATH_MAX];
    mn_error error;
    check_status(L, mn_folder_path(kind, path, sizeof path, &error), &error);
    lua_pushstring(L, path);
    return 1;
}

static int folders_cache(lua_State *L) {
    return push_folder(L, MN_FOLDER_CACHE);
}

static int folders_data(lua_State *L) {
    return push_folder(L, MN_FOLDER_DATA);
}

static int folders_models(lua_State *L) {
    return push_folder(L, MN_FOLDER_MODELS);
}

static int folders_make(lua_State *L) {
    mn_error error;
    check_status(L, mn_make_folder(check_text(L, 1), &error), &error);
    lua_settop(L, 1);
    return 1;
}

int open_folders(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"cache", folders_cache},
        {"data", folders_data},
        {"models", folders_models},
        {"make", folders_make},
        {0},
    };
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
