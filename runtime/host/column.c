/* All that mn.plot asks of its data, so that it never loops over points in Lua. */
#include "host/column.h"

#include <math.h>
#include <stdlib.h>

#include "api/tensor.h"
#include "modules.h"

static const char TYPE[] = "mn.host.Column";

/* Leaves room for an axis to add margins without overflowing. */
static const double LARGEST = 1e300;

const column *check_column(lua_State *L, int index) {
    return luaL_checkudata(L, index, TYPE);
}

static column *push_column(lua_State *L, long long count) {
    luaL_argcheck(L, count >= 0 && count < 1LL << 31, 1, "too many values to plot");
    column *self = push_scratch(L, count + 1, sizeof(double));
    self->count = count;
    luaL_setmetatable(L, TYPE);
    return self;
}

static int column_new(lua_State *L) {
    lua_settop(L, 1);
    const mn_tensor *tensor = test_object(L, 1, &tensor_type);
    const mn_indices *indices = test_object(L, 1, &indices_type);
    if (!tensor && !indices) {
        luaL_checktype(L, 1, LUA_TTABLE);
    }
    column *self = push_column(L, tensor    ? tensor->count
                                  : indices ? indices->count
                                            : (long long)lua_rawlen(L, 1));
    for (long long i = 0; i < self->count; i++) {
        double value = 0;
        if (tensor || indices) {
            value = tensor ? tensor->data[i] : (double)indices->data[i] + 1;
        } else if (lua_rawgeti(L, 1, i + 1) == LUA_TNUMBER) {
            value = lua_tonumber(L, -1);
            lua_pop(L, 1);
        } else {
            lua_pushnil(L);
            lua_pushinteger(L, i + 1);
            return 2;
        }
        self->values[i] = fabs(value) <= LARGEST ? value : NAN;
    }
    return 1;
}

static int column_counting(lua_State *L) {
    column *self = push_column(L, luaL_checkinteger(L, 1));
    for (long long i = 0; i < self->count; i++) {
        self->values[i] = (double)i + 1;
    }
    return 1;
}

static int column_length(lua_State *L) {
    lua_pushinteger(L, check_column(L, 1)->count);
    return 1;
}

static int column_at(lua_State *L) {
    const column *self = check_column(L, 1);
    const lua_Integer position = luaL_checkinteger(L, 2);
    luaL_argcheck(L, position >= 1 && position <= self->count, 2, "no such position");
    lua_pushnumber(L, self->values[position - 1]);
    return 1;
}

static int column_extent(lua_State *L) {
    const column *self = check_column(L, 1);
    const double above = lua_toboolean(L, 2) ? 0 : -INFINITY;
    double low = INFINITY, high = -INFINITY;
    bool whole = true;
    for (long long i = 0; i < self->count; i++) {
        const double value = self->values[i];
        if (value > above) {
            low = value < low ? value : low;
            high = value > high ? value : high;
            whole = whole && value == floor(value);
        }
    }
    lua_pushnumber(L, low);
    lua_pushnumber(L, high);
    lua_pushboolean(L, whole);
    return 3;
}

static int compare_values(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static int column_sorted(lua_State *L) {
    const column *self = check_column(L, 1);
    const double above = lua_toboolean(L, 2) ? 0 : -INFINITY;
    column *sorted = push_column(L, self->count);
    sorted->count = 0;
    for (long long i = 0; i < self->count; i++) {
        if (self->values[i] > above) {
            sorted->values[sorted->count++] = self->values[i];
        }
    }
    qsort(sorted->values, (size_t)sorted->count, sizeof(double), compare_values);
    return 1;
}

static int column_stepped(lua_State *L) {
    const column *self = check_column(L, 1);
    const long long first = check_int(L, 2) - 1, last = check_int(L, 3), step = check_int(L, 4);
    luaL_argcheck(L, first >= 0 && last <= self->count && step > 0, 2, "no such positions");
    column *part = push_column(L, last > first ? (last - first + step - 1) / step : 0);
    for (long long i = 0; i < part->count; i++) {
        part->values[i] = self->values[first + i * step];
    }
    return 1;
}

static int column_select(lua_State *L) {
    const column *self = check_column(L, 1), *positions = check_column(L, 2);
    column *part = push_column(L, positions->count);
    for (long long i = 0; i < part->count; i++) {
        const double position = positions->values[i];
        const bool known = position >= 1 && position <= (double)self->count;
        part->values[i] = known ? self->values[(long long)position - 1] : NAN;
    }
    return 1;
}

static int column_placed(lua_State *L) {
    const column *self = check_column(L, 1);
    const double origin = luaL_checknumber(L, 2), factor = luaL_checknumber(L, 3),
                 offset = luaL_checknumber(L, 4);
    const bool logarithmic = lua_toboolean(L, 5);
    column *placed = push_column(L, self->count);
    for (long long i = 0; i < self->count; i++) {
        double value = self->values[i];
        if (logarithmic) {
            value = value > 0 ? log10(value) : NAN;
        }
        value = (value - origin) * factor + offset;
        placed->values[i] = fabs(value) > LARGEST ? copysign(LARGEST, value) : value;
    }
    return 1;
}

int open_column(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"__len", column_length},    {"at", column_at},
        {"extent", column_extent},   {"sorted", column_sorted},
        {"stepped", column_stepped}, {"select", column_select},
        {"placed", column_placed},   {0},
    };
    static const luaL_Reg FUNCTIONS[] = {{"new", column_new}, {"counting", column_counting}, {0}};
    luaL_newmetatable(L, TYPE);
    luaL_setfuncs(L, METHODS, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
