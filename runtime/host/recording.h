#pragma once

#include "base/keys.h"
#include "binding.h"

/* What a parser's callbacks have seen, as numbered strings. Lua must not raise through a library,
 * so nothing is handed to it until the parse is over. */
typedef struct {
    mn_keys strings;
    int *numbers;
    long long count, capacity;
    long long next; /* for a reader that gives it out piece by piece */
    mn_error error; /* the first; its code is MN_OK until then */
    int line, column;
} recording;

extern const object_type recording_type;

recording *push_recording(lua_State *L);

/* These do nothing after a failure. */
void record_number(recording *self, int number);
int number_string(recording *self, const void *bytes, size_t size);
void record_failure(recording *self, const char *message, int line, int column);

/* Pushes nil, the message, the line and the column; those that are unknown as 0. Returns 4. */
int push_failure(lua_State *L, const recording *self);

void push_recorded_string(lua_State *L, const recording *self, int number);
