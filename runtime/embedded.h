#pragma once

#include <lua.h>

/* A file of the source tree that is compiled into the program, by its path in that tree. */
typedef struct {
    const char *path;
    const char *start, *end;
} embedded_file;

/* Written by the build; ends with a null path. */
extern const embedded_file EMBEDDED_FILES[];

/* The `package.searchers` entry for embedded Lua modules. */
int search_embedded(lua_State *L);
