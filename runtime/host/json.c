/* JSON through jansson, which keeps every digit of a number. */
#include <jansson.h>
#include <math.h>

#include "binding.h"
#include "host/unicode.h"
#include "modules.h"

enum { DEEPEST = 100 };

static void free_json(void *value) {
    json_decref(value);
}

static const object_type tree_type = {"mn.host.Json", NULL, free_json, NULL};

static bool is_list(lua_State *L) {
    lua_Unsigned keys = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        keys++;
    }
    return keys == lua_rawlen(L, -1);
}

/* The JSON for the value on top of the stack; a table's is still empty. Null if there is none. */
static json_t *shell_of(lua_State *L) {
    size_t length = 0;
    switch (lua_type(L, -1)) {
    case LUA_TNIL:
        return json_null();
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(L, -1));
    case LUA_TNUMBER:
        if (lua_isinteger(L, -1)) {
            return json_integer(lua_tointeger(L, -1));
        }
        return isfinite(lua_tonumber(L, -1)) ? json_real(lua_tonumber(L, -1)) : json_null();
    case LUA_TSTRING: {
        const char *text = lua_tolstring(L, -1, &length);
        json_t *json = json_stringn(text, length);
        if (!json) {
            json = json_string(push_spelling(L, text));
            lua_pop(L, 1);
        }
        return json;
    }
    case LUA_TTABLE:
        return is_list(L) ? json_array() : json_object();
    default:
        return NULL;
    }
}

/* Each child joins its parent before it is filled, so that the root frees all after a raise. */
static void fill(lua_State *L, json_t *json, int depth) {
    if (!json) {
        luaL_error(L, "JSON cannot hold a %s", luaL_typename(L, -1));
    }
    if (depth > DEEPEST) {
        luaL_error(L, "tables nest more than %d deep, or hold themselves", DEEPEST);
    }
    luaL_checkstack(L, 8, NULL);
    if (json_is_array(json)) {
        for (lua_Unsigned i = 1; i <= lua_rawlen(L, -1); i++) {
            lua_rawgeti(L, -1, (lua_Integer)i);
            json_t *child = shell_of(L);
            fill(L, json_array_append_new(json, child) == 0 ? child : NULL, depth + 1);
            lua_pop(L, 1);
        }
    } else if (json_is_object(json)) {
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            if (lua_type(L, -2) != LUA_TSTRING) {
                luaL_error(L, "in JSON a table is a list or has only string keys");
            }
            json_t *child = shell_of(L);
            const int status = json_object_set_new(json, lua_tostring(L, -2), child);
            fill(L, status == 0 ? child : NULL, depth + 1);
        }
    }
}

static int encode(lua_State *L) {
    lua_settop(L, 2);
    const size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS |
                         (lua_toboolean(L, 2) ? JSON_INDENT(2) | JSON_REAL_PRECISION(7) : 0);
    void **root = push_object(L, &tree_type);
    char **text = push_owned_text(L);
    lua_pushvalue(L, 1);
    *root = shell_of(L);
    fill(L, *root, 0);
    *text = json_dumps(*root, flags);
    if (!*text) {
        return luaL_error(L, "not enough memory");
    }
    lua_pushstring(L, *text);
    return 1;
}

static int refuse_depth(lua_State *L) {
    return luaL_error(L, "the JSON is nested more than %d deep, which is the limit", DEEPEST);
}

static void push_value(lua_State *L, json_t *json, int depth) {
    if (depth > DEEPEST) {
        refuse_depth(L);
    }
    luaL_checkstack(L, 3, NULL);
    size_t index = 0;
    const char *key = NULL;
    json_t *child = NULL;
    switch (json_typeof(json)) {
    case JSON_OBJECT:
        lua_newtable(L);
        json_object_foreach(json, key, child) {
            push_value(L, child, depth + 1);
            lua_setfield(L, -2, key);
        }
        break;
    case JSON_ARRAY:
        lua_newtable(L);
        json_array_foreach(json, index, child) {
            push_value(L, child, depth + 1);
            lua_rawseti(L, -2, (lua_Integer)index + 1);
        }
        break;
    case JSON_STRING:
        lua_pushlstring(L, json_string_value(json), json_string_length(json));
        break;
    case JSON_INTEGER:
        lua_pushinteger(L, json_integer_value(json));
        break;
    case JSON_REAL:
        lua_pushnumber(L, json_real_value(json));
        break;
    case JSON_NULL:
        lua_pushnil(L);
        break;
    default:
        lua_pushboolean(L, json_is_true(json));
    }
}

static int decode(lua_State *L) {
    size_t length = 0;
    const char *text = luaL_checklstring(L, 1, &length);
    void **root = push_object(L, &tree_type);
    json_error_t problem;
    *root = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    if (!*root) {
        return json_error_code(&problem) == json_error_stack_overflow
                   ? refuse_depth(L)
                   : luaL_error(L, "bad JSON at line %d: %s", problem.line, problem.text);
    }
    push_value(L, *root, 0);
    return 1;
}

int open_json(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"encode", encode}, {"decode", decode}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
