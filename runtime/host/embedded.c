/* The program's own Lua sources and other files. With MENISCUS_SOURCE set to a source tree they are
 * read from there instead, so that an edit needs no rebuild. */
#include "embedded.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "binding.h"
#include "modules.h"

static bool push_from_disk(lua_State *L, const char *path) {
    const char *tree = getenv("MENISCUS_SOURCE");
    if (!tree || !*tree) {
        return false;
    }
    FILE *stream = fopen(lua_pushfstring(L, "%s/%s", tree, path), "re");
    lua_pop(L, 1);
    if (!stream) {
        return false;
    }
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    size_t size = 0;
    while ((size = fread(luaL_prepbuffer(&text), 1, LUAL_BUFFERSIZE, stream)) > 0) {
        luaL_addsize(&text, size);
    }
    fclose(stream);
    luaL_pushresult(&text);
    return true;
}

/* Pushes the file's text, or nothing if there is no such file. */
static bool push_file(lua_State *L, const char *path) {
    if (push_from_disk(L, path)) {
        return true;
    }
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++) {
        if (strcmp(file->path, path) == 0) {
            lua_pushlstring(L, file->start, (size_t)(file->end - file->start));
            return true;
        }
    }
    return false;
}

int search_embedded(lua_State *L) {
    static const char *const PLACES[] = {"lua/%s.lua", "lua/%s/init.lua", "%s.lua", "%s/init.lua"};
    const char *stem = luaL_gsub(L, check_text(L, 1), ".", "/");
    for (int i = 0; i < MN_COUNT(PLACES); i++) {
        const char *path = lua_pushfstring(L, PLACES[i], stem);
        if (push_file(L, path)) {
            size_t size = 0;
            const char *text = lua_tolstring(L, -1, &size);
            if (luaL_loadbufferx(L, text, size, lua_pushfstring(L, "@%s", path), "t") != LUA_OK) {
                return lua_error(L);
            }
            lua_pushstring(L, path);
            return 2;
        }
    }
    return 0;
}

static int embedded_read(lua_State *L) {
    return push_file(L, check_text(L, 1)) ? 1 : 0;
}

static int embedded_list(lua_State *L) {
    const char *prefix = check_text(L, 1);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++) {
        if (strncmp(file->path, prefix, strlen(prefix)) == 0) {
            lua_pushstring(L, file->path);
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

int open_embedded(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"read", embedded_read}, {"list", embedded_list}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
