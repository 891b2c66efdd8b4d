#pragma once

/* What every binding is made of. A binding checks its arguments, pushes an empty object, lets the
 * core fill it, and returns through finish_object(). In that order nothing leaks when Lua raises:
 *
 *     const mn_tensor *tensor = check_tensor(L, 1);
 *     mn_error error;
 *     return finish_object(L, mn_tensor_copy(tensor, push_tensor(L), &error), &error);
 */

#include <lauxlib.h>
#include <lua.h>
#include <meniscus/error.h>
#include <stdbool.h>

/* A kind of native object that Lua owns. */
typedef struct {
    const char *name;   /* as in the type annotations, such as "mn.Tensor" */
    const char *module; /* the Lua module that defines its methods; null if it has none */
    void (*free)(void *object);
    long long (*bytes)(const void *object); /* the memory that it holds; may be null */
} object_type;

/* Makes the type's metatable from its methods and metamethods, adds free, __gc and __close, and
 * leaves it on the stack. Methods are looked up in it unless they include __index. */
void define_type(lua_State *L, const object_type *type, const luaL_Reg *methods);

/* Pushes an object that holds nothing yet, and returns the place for the core to fill. Its one
 * user value is the binding's. */
void **push_object(lua_State *L, const object_type *type);

/* Pushes an object of `size` zeroed bytes, for a binding that has a struct of its own. */
void *push_zeroed(lua_State *L, const object_type *type, size_t size);

/* Pushes the owner of a text that goes back through free(), for while Lua copies it. */
char **push_owned_text(lua_State *L);

/* Raises if the value is of another type or has been freed. */
void *check_object(lua_State *L, int index, const object_type *type);

/* Null if the value is of another type; raises if it has been freed. */
void *test_object(lua_State *L, int index, const object_type *type);

/* Tells the collector how much native memory the object at `index` holds now. */
void weigh_object(lua_State *L, int index);

/* Raises the core's error, if the status is one. */
static inline void check_status(lua_State *L, int status, const mn_error *error) {
    if (status != MN_OK) {
        luaL_error(L, "%s", error->message);
        __builtin_unreachable();
    }
}

/* check_status(), then weigh_object() on the top of the stack. Returns 1. */
int finish_object(lua_State *L, int status, const mn_error *error);

/* The same for the two objects on top of the stack. Returns 2. */
int finish_pair(lua_State *L, int status, const mn_error *error);

/* Pushes memory that the collector frees, for arrays that must survive a raise. */
void *push_scratch(lua_State *L, long long count, size_t size);

/* A string without zero bytes, as paths and names must be. */
const char *check_text(lua_State *L, int index);

/* An integer that fits an int. */
int check_int(lua_State *L, int index);

/* The strings of a list, and then a null. The array is left on the stack. */
const char **check_texts(lua_State *L, int index);

/* These set a field of the table on top of the stack. */
void set_text(lua_State *L, const char *key, const char *text);
void set_integer(lua_State *L, const char *key, lua_Integer value);
void set_number(lua_State *L, const char *key, double value);

/* Pushes a table's field, or nil if there is no table, and returns its type. The access is raw, so
 * that no script runs while a binding holds pointers, and the table keeps the value alive. */
int push_field(lua_State *L, int index, const char *key);

/* Accepts nil or a table whose keys are all among `keys` (null-terminated); a wrong key is refused
 * with the nearest right one. The getters below take the same index. */
void check_options(lua_State *L, int index, const char *const *keys);
double option_number(lua_State *L, int index, const char *key, double otherwise);
int option_int(lua_State *L, int index, const char *key, int otherwise);
bool option_boolean(lua_State *L, int index, const char *key, bool otherwise);
const char *option_text(lua_State *L, int index, const char *key, const char *otherwise);

/* The place of the option's text among `choices` (null-terminated); 0 if absent. */
int option_choice(lua_State *L, int index, const char *key, const char *const *choices);

/* Null if absent. */
void *option_object(lua_State *L, int index, const char *key, const object_type *type);
