#pragma once

#include <lua.h>
#include <stdbool.h>

/* What the runtime keeps for one Lua state and its coroutines. */
typedef struct {
    long long native_bytes;    /* held by objects that Lua has not freed */
    long long surviving_bytes; /* the same, after the last collection that we forced */
    long long surviving_heap;  /* Lua's own bytes at that time */
    long long weighings;       /* of objects since then */
    int threads;               /* for native calls; 0 for one a core */
    bool quiet;                /* no progress on standard error */
} runtime_state;

static inline runtime_state *state_of(lua_State *L) {
    return *(runtime_state **)lua_getextraspace(L);
}
