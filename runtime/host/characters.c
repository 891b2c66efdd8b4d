/* What Unicode says of single characters, from utf8proc. */
#include <utf8proc.h>

#include "binding.h"
#include "modules.h"

static utf8proc_int32_t check_code(lua_State *L) {
    const int code = check_int(L, 1);
    luaL_argcheck(L, utf8proc_codepoint_valid(code), 1, "not a Unicode character");
    return code;
}

static int characters_category(lua_State *L) {
    lua_pushstring(L, utf8proc_category_string(check_code(L)));
    return 1;
}

static int characters_lower(lua_State *L) {
    lua_pushinteger(L, utf8proc_tolower(check_code(L)));
    return 1;
}

static int characters_decompose(lua_State *L) {
    enum { MOST_PARTS = 4 }; /* as Unicode Standard Annex 15 gives for NFD */
    utf8proc_int32_t parts[MOST_PARTS];
    const int count =
        (int)utf8proc_decompose_char(check_code(L), parts, MOST_PARTS, UTF8PROC_DECOMPOSE, NULL);
    lua_newtable(L);
    for (int i = 0; i < count && i < MOST_PARTS; i++) {
        lua_pushinteger(L, parts[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

int open_characters(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"category", characters_category},
        {"lower", characters_lower},
        {"decompose", characters_decompose},
        {0},
    };
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
