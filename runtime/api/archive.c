#include "api/archive.h"

#include "api/tensor.h"
#include "archive/archive.h"
#include "binding.h"
#include "modules.h"

static void free_archive(void *archive) {
    mn_archive_free(archive);
}

/* Scripts never see one: it only lets the collector close the file after a raise. */
static const object_type archive_type = {"mn.Archive", NULL, free_archive, NULL};

static int archive_load(lua_State *L) {
    const char *path = check_text(L, 1);
    size_t size = 0;
    const char *bytes = luaL_optlstring(L, 2, NULL, &size);
    mn_archive **archive = (mn_archive **)push_object(L, &archive_type);
    lua_toclose(L, -1);
    mn_error error;
    const int status = bytes ? mn_archive_borrow(path, bytes, (long long)size, archive, &error)
                             : mn_archive_open(path, archive, &error);
    check_status(L, status, &error);
    lua_newtable(L);
    const char *name = NULL;
    for (long long i = 0; (name = mn_archive_name(*archive, i)); i++) {
        if (mn_archive_has(*archive, name)) {
            finish_object(L, mn_archive_tensor(*archive, name, push_tensor(L), &error), &error);
        } else {
            lua_pushstring(L, mn_archive_metadata(*archive, name));
        }
        lua_setfield(L, -2, name);
    }
    return 1;
}

const mn_archive_entry *check_entries(lua_State *L, int index, long long *count) {
    luaL_checktype(L, index, LUA_TTABLE);
    long long room = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        room++;
    }
    mn_archive_entry *entries = push_scratch(L, room, sizeof *entries);
    *count = 0;
    for (lua_pushnil(L); *count < room && lua_next(L, index); lua_pop(L, 1)) {
        luaL_argcheck(L, lua_type(L, -2) == LUA_TSTRING, index, "names must be strings");
        mn_archive_entry *entry = &entries[(*count)++];
        *entry = (mn_archive_entry){.name = check_text(L, -2), .tensor = test_tensor(L, -1)};
        if (lua_type(L, -1) == LUA_TSTRING) {
            entry->text = check_text(L, -1);
        } else if (!entry->tensor) {
            luaL_error(L, "\"%s\" must be a tensor or a string, not a %s", entry->name,
                       luaL_typename(L, -1));
        }
    }
    return entries;
}

static int archive_save(lua_State *L) {
    const char *path = check_text(L, 1);
    long long count = 0;
    const mn_archive_entry *entries = check_entries(L, 2, &count);
    mn_error error;
    check_status(L, mn_archive_save(path, entries, count, &error), &error);
    return 0;
}

int open_archive(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"load", archive_load}, {"save", archive_save}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
