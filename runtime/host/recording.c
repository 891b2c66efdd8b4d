#include "host/recording.h"

#include <stdlib.h>
#include <string.h>

/* Entities and prefixes make a text longer than its file. */
enum { MOST_BYTES = 1 << 30, MOST_NUMBERS = 1 << 28 };

static void free_recording(void *object) {
    recording *self = object;
    mn_keys_clear(&self->strings);
    free(self->numbers);
    free(self);
}

static long long recording_bytes(const void *object) {
    const recording *self = object;
    return self->strings.room + self->capacity * (long long)sizeof(int);
}

const object_type recording_type = {"mn.host.Recording", NULL, free_recording, recording_bytes};

recording *push_recording(lua_State *L) {
    return push_zeroed(L, &recording_type, sizeof(recording));
}

void record_number(recording *self, int number) {
    if (!self->error.code &&
        MN_RESERVE(self->numbers, self->capacity, self->count + 1, &self->error) == MN_OK) {
        self->numbers[self->count++] = number;
    }
}

int number_string(recording *self, const void *bytes, size_t size) {
    long long number = 0;
    if (self->strings.used + (long long)size > MOST_BYTES || self->count > MOST_NUMBERS) {
        record_failure(self, "with its abbreviations written out, this is over 1 GB", 0, 0);
    }
    if (!self->error.code) {
        mn_keys_add(&self->strings, bytes, size, &number, &self->error);
    }
    return (int)number;
}

void record_failure(recording *self, const char *message, int line, int column) {
    if (!self->error.code) {
        mn_error_set(&self->error, MN_DAMAGED, "%.*s", (int)strcspn(message, "\n"), message);
        self->line = line > 0 ? line : 0;
        self->column = column > 0 ? column : 0;
    }
}

int push_failure(lua_State *L, const recording *self) {
    lua_pushnil(L);
    lua_pushstring(L, self->error.message);
    lua_pushinteger(L, self->line);
    lua_pushinteger(L, self->column);
    return 4;
}

void push_recorded_string(lua_State *L, const recording *self, int number) {
    lua_pushlstring(L, mn_keys_get(&self->strings, number),
                    (size_t)self->strings.keys[number].size);
}
