#pragma once

#include <lua.h>

/* Pushes a file's name as UTF-8, and returns that. Each stray byte is written as in "\xE9". So is a
 * backslash before an x, which makes the spelling reversible. */
const char *push_spelling(lua_State *L, const char *name);
