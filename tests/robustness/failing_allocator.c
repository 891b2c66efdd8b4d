/* Linked into a second copy of the program with --wrap. It counts the project's live allocations,
 * fails one on request, and gives scripts the global `allocator` to do both. */
#include <lauxlib.h>
#include <lua.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>

#include "base/memory.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_mn_reallocate(void *block, long long count, size_t size, mn_error *error);
void *__wrap_mn_reallocate(void *block, long long count, size_t size, mn_error *error);
void __real_free(void *block);
void __wrap_free(void *block);
void __real_luaL_openlibs(lua_State *L);
void __wrap_luaL_openlibs(lua_State *L);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks;
static long long live, countdown;

static int by_address(const void *a, const void *b) {
    return (a > b) - (a < b);
}

static void forget(void *block) {
    live -= block && tdelete(block, &blocks, by_address);
}

void *__wrap_mn_reallocate(void *block, long long count, size_t size, mn_error *error) {
    pthread_mutex_lock(&lock);
    const bool fails = countdown > 0 && --countdown == 0;
    void *result = __real_mn_reallocate(block, fails ? -1 : count, size, error);
    if (result) {
        forget(block);
        live += tsearch(result, &blocks, by_address) != NULL;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

void __wrap_free(void *block) {
    pthread_mutex_lock(&lock);
    forget(block);
    pthread_mutex_unlock(&lock);
    __real_free(block);
}

/* Fails the nth allocation from now, or none for 0. Returns whether the last request came true. */
static int fail(lua_State *L) {
    lua_pushboolean(L, countdown == 0);
    countdown = luaL_checkinteger(L, 1);
    return 1;
}

static int count_live(lua_State *L) {
    lua_pushinteger(L, live);
    return 1;
}

void __wrap_luaL_openlibs(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"fail", fail}, {"live", count_live}, {0}};
    __real_luaL_openlibs(L);
    luaL_newlib(L, FUNCTIONS);
    lua_setglobal(L, "allocator");
}
/* NOLINTEND(bugprone-reserved-identifier) */
