/* What Lua's utf8 library lacks, from utf8proc. */
#include "host/unicode.h"

#include <utf8proc.h>

#include "binding.h"
#include "modules.h"

static int unicode_fold(lua_State *L) {
    size_t size = 0;
    const utf8proc_uint8_t *text = (const utf8proc_uint8_t *)luaL_checklstring(L, 1, &size);
    const utf8proc_option_t options =
        UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE | UTF8PROC_STABLE;
    const utf8proc_ssize_t count =
        utf8proc_decompose(text, (utf8proc_ssize_t)size, NULL, 0, options);
    if (count < 0) {
        lua_settop(L, 1);
        return 1;
    }
    utf8proc_int32_t *folded = push_scratch(L, count + 1, sizeof *folded);
    utf8proc_decompose(text, (utf8proc_ssize_t)size, folded, count, options);
    lua_pushlstring(L, (const char *)folded, (size_t)utf8proc_reencode(folded, count, options));
    return 1;
}

static int unicode_width(lua_State *L) {
    size_t size = 0;
    const utf8proc_uint8_t *text = (const utf8proc_uint8_t *)luaL_checklstring(L, 1, &size);
    lua_Integer width = 0;
    for (size_t i = 0; i < size;) {
        utf8proc_int32_t point = 0;
        const utf8proc_ssize_t used = utf8proc_iterate(text + i, size - i, &point);
        width += used > 0 ? utf8proc_charwidth(point) : 1;
        i += used > 0 ? used : 1;
    }
    lua_pushinteger(L, width);
    return 1;
}

const char *push_spelling(lua_State *L, const char *name) {
    luaL_Buffer spelt;
    luaL_buffinit(L, &spelt);
    const utf8proc_uint8_t *rest = (const utf8proc_uint8_t *)name;
    while (*rest) {
        utf8proc_int32_t character = *rest;
        const utf8proc_ssize_t size = *rest < 0x80 ? 1 : utf8proc_iterate(rest, -1, &character);
        if (size < 0 || (character == '\\' && rest[1] == 'x')) {
            char escape[sizeof "\\xE9"];
            snprintf(escape, sizeof escape, "\\x%02X", *rest++);
            luaL_addstring(&spelt, escape);
        } else {
            luaL_addlstring(&spelt, (const char *)rest, (size_t)size);
            rest += size;
        }
    }
    luaL_pushresult(&spelt);
    return lua_tostring(L, -1);
}

static int unicode_spell(lua_State *L) {
    push_spelling(L, check_text(L, 1));
    return 1;
}

static utf8proc_int32_t check_code(lua_State *L) {
    const int code = check_int(L, 1);
    luaL_argcheck(L, utf8proc_codepoint_valid(code), 1, "not a Unicode character");
    return code;
}

static int unicode_category(lua_State *L) {
    lua_pushstring(L, utf8proc_category_string(check_code(L)));
    return 1;
}

static int unicode_lower(lua_State *L) {
    lua_pushinteger(L, utf8proc_tolower(check_code(L)));
    return 1;
}

static int unicode_decompose(lua_State *L) {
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

int open_unicode(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"fold", unicode_fold},
                                         {"spell", unicode_spell},
                                         {"width", unicode_width},
                                         {"category", unicode_category},
                                         {"lower", unicode_lower},
                                         {"decompose", unicode_decompose},
                                         {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
