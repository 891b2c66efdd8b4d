#include "binding.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "modules.h"
#include "state.h"

typedef struct {
    void *object;
    const object_type *type;
    long long bytes;
} handle;

static const long long LEAST_COLLECTION = 64LL << 20;
static const long long HEAP_WEIGHT = 64;
static const long long LEAST_HANDLES = 8192;
static const long long HANDLE_WEIGHT = 160; /* twice its bytes on Lua's heap */

/* Null unless the value is an object of this type, live or freed. */
static handle *test_handle(lua_State *L, int index, const object_type *type) {
    handle *self = lua_touserdata(L, index);
    return self && lua_rawlen(L, index) == sizeof *self && self->type == type ? self : NULL;
}

static int free_object(lua_State *L) {
    const object_type *type = lua_touserdata(L, lua_upvalueindex(1));
    handle *self = test_handle(L, 1, type);
    if (!self) {
        return luaL_typeerror(L, 1, type->name);
    }
    if (self->object) {
        type->free(self->object);
        state_of(L)->native_bytes -= self->bytes;
        *self = (handle){.type = type};
    }
    return 0;
}

void define_type(lua_State *L, const object_type *type, const luaL_Reg *methods) {
    luaL_newmetatable(L, type->name);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, type);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    luaL_setfuncs(L, methods, 0);

    static const luaL_Reg FREEING[] = {
        {"free", free_object}, {"__gc", free_object}, {"__close", free_object}, {0}};
    lua_pushlightuserdata(L, (void *)type);
    luaL_setfuncs(L, FREEING, 1);
}

void **push_object(lua_State *L, const object_type *type) {
    handle *self = lua_newuserdatauv(L, sizeof *self, 1);
    *self = (handle){.type = type};
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, type) == LUA_TNIL) {
        if (type->module) {
            require_module(L, type->module);
        } else {
            define_type(L, type, (const luaL_Reg[]){{0}});
        }
        lua_pop(L, 2);
        lua_rawgetp(L, LUA_REGISTRYINDEX, type);
    }
    lua_setmetatable(L, -2);
    return &self->object;
}

void *push_zeroed(lua_State *L, const object_type *type, size_t size) {
    void **object = push_object(L, type);
    mn_error error;
    *object = mn_allocate_zeroed(1, size, &error);
    check_status(L, *object ? MN_OK : MN_NO_MEMORY, &error);
    return *object;
}

char **push_owned_text(lua_State *L) {
    static const object_type text_type = {"mn.host.Text", NULL, free, NULL};
    return (char **)push_object(L, &text_type);
}

void *test_object(lua_State *L, int index, const object_type *type) {
    const handle *self = test_handle(L, index, type);
    if (self && !self->object) {
        luaL_error(L, "this %s has been freed", type->name);
    }
    return self ? self->object : NULL;
}

void *check_object(lua_State *L, int index, const object_type *type) {
    void *object = test_object(L, index, type);
    if (!object) {
        luaL_typeerror(L, index, type->name);
        __builtin_unreachable();
    }
    return object;
}

/* Lua's collector sees only the few bytes of a handle, so it would let dead tensors pile up.
 * Dead handles pile up too: it counts the unfinalised as live, and waits ever longer. */
void weigh_object(lua_State *L, int index) {
    handle *self = lua_touserdata(L, index);
    if (!self->object || !self->type->bytes) {
        return;
    }
    runtime_state *state = state_of(L);
    state->native_bytes -= self->bytes;
    self->bytes = self->type->bytes(self->object);
    state->native_bytes += self->bytes;
    /* A collection costs in proportion to Lua's heap, so while that is small they come often. */
    const long long grown = state->native_bytes - state->surviving_bytes;
    const bool heavy = grown > LEAST_COLLECTION && (grown > state->surviving_bytes ||
                                                    grown > HEAP_WEIGHT * state->surviving_heap);
    const bool many = ++state->weighings > LEAST_HANDLES + state->surviving_heap / HANDLE_WEIGHT;
    if (heavy || many) {
        lua_gc(L, LUA_GCCOLLECT);
        state->surviving_bytes = state->native_bytes;
        state->surviving_heap = 1024LL * lua_gc(L, LUA_GCCOUNT);
        state->weighings = 0;
    }
}

int finish_object(lua_State *L, int status, const mn_error *error) {
    check_status(L, status, error);
    weigh_object(L, -1);
    return 1;
}

int finish_pair(lua_State *L, int status, const mn_error *error) {
    finish_object(L, status, error);
    weigh_object(L, -2);
    return 2;
}

void *push_scratch(lua_State *L, long long count, size_t size) {
    size_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow(count, size, &bytes)) {
        luaL_error(L, "not enough memory");
    }
    return lua_newuserdatauv(L, bytes, 0);
}

const char *check_text(lua_State *L, int index) {
    size_t length = 0;
    const char *text = luaL_checklstring(L, index, &length);
    luaL_argcheck(L, strlen(text) == length, index, "the text holds a zero byte");
    return text;
}

int check_int(lua_State *L, int index) {
    const lua_Integer value = luaL_checkinteger(L, index);
    luaL_argcheck(L, value > INT_MIN && value < INT_MAX, index,
                  "the number must be below 2147483647 in size");
    return (int)value;
}

const char **check_texts(lua_State *L, int index) {
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    const long long count = (long long)lua_rawlen(L, index);
    const char **texts = push_scratch(L, count + 1, sizeof *texts);
    for (long long i = 0; i < count; i++) {
        luaL_argexpected(L, lua_rawgeti(L, index, i + 1) == LUA_TSTRING, index, "list of strings");
        texts[i] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    texts[count] = NULL;
    return texts;
}

void set_text(lua_State *L, const char *key, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, key);
}

void set_integer(lua_State *L, const char *key, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

void set_number(lua_State *L, const char *key, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

int push_field(lua_State *L, int index, const char *key) {
    if (!lua_istable(L, index)) {
        lua_pushnil(L);
        return LUA_TNIL;
    }
    index = lua_absindex(L, index);
    lua_pushstring(L, key);
    return lua_rawget(L, index);
}

static bool has_only_keys(lua_State *L, int index, const char *const *keys) {
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "";
        const char *const *known = keys;
        while (*known && strcmp(*known, key) != 0) {
            known++;
        }
        if (!*known) {
            lua_pop(L, 2);
            return false;
        }
    }
    return true;
}

void check_options(lua_State *L, int index, const char *const *keys) {
    if (lua_isnoneornil(L, index)) {
        return;
    }
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    if (has_only_keys(L, index, keys)) {
        return;
    }
    require_module(L, "meniscus.options");
    lua_getfield(L, -1, "check");
    lua_pushvalue(L, index);
    lua_newtable(L);
    for (int i = 0; keys[i]; i++) {
        lua_pushstring(L, keys[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_call(L, 2, 0);
    lua_pop(L, 1);
}

/* Pushes the option and returns true, or pushes nothing if it is absent. */
static bool push_option(lua_State *L, int index, const char *key, int type) {
    if (push_field(L, index, key) == LUA_TNIL) {
        lua_pop(L, 1);
        return false;
    }
    if (lua_type(L, -1) != type) {
        luaL_error(L, "option \"%s\" must be a %s, not a %s", key, lua_typename(L, type),
                   luaL_typename(L, -1));
    }
    return true;
}

double option_number(lua_State *L, int index, const char *key, double otherwise) {
    if (!push_option(L, index, key, LUA_TNUMBER)) {
        return otherwise;
    }
    const double value = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return value;
}

int option_int(lua_State *L, int index, const char *key, int otherwise) {
    const double value = option_number(L, index, key, otherwise);
    if (!(value > INT_MIN && value < INT_MAX) || value != (int)value) {
        return luaL_error(L, "option \"%s\" must be a whole number, not %f", key, value);
    }
    return (int)value;
}

bool option_boolean(lua_State *L, int index, const char *key, bool otherwise) {
    if (!push_option(L, index, key, LUA_TBOOLEAN)) {
        return otherwise;
    }
    const bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

const char *option_text(lua_State *L, int index, const char *key, const char *otherwise) {
    if (!push_option(L, index, key, LUA_TSTRING)) {
        return otherwise;
    }
    const char *text = check_text(L, -1);
    lua_pop(L, 1);
    return text;
}

int option_choice(lua_State *L, int index, const char *key, const char *const *choices) {
    const char *given = option_text(L, index, key, choices[0]);
    for (int i = 0; choices[i]; i++) {
        if (strcmp(given, choices[i]) == 0) {
            return i;
        }
    }
    const char *listed = choices[0];
    for (int i = 1; choices[i]; i++) {
        listed = lua_pushfstring(L, "%s, %s", listed, choices[i]);
    }
    return luaL_error(L, "option \"%s\" cannot be \"%s\" (there are: %s)", key, given, listed);
}

void *option_object(lua_State *L, int index, const char *key, const object_type *type) {
    if (!push_option(L, index, key, LUA_TUSERDATA)) {
        return NULL;
    }
    void *object = test_object(L, -1, type);
    if (!object) {
        luaL_error(L, "option \"%s\" must be a %s", key, type->name);
    }
    lua_pop(L, 1);
    return object;
}
