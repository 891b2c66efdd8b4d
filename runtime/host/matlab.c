/* Variables of MATLAB files, from libmatio. It brings HDF5 and a second libcurl, which would add a
 * tenth to the start of every command, so it is loaded when a file is first read. */
#include <dlfcn.h>
#include <matio.h>
#include <stdio.h>
#include <string.h>

#include "api/tensor.h"
#include "base/file.h"
#include "modules.h"

static const size_t MOST_ELEMENTS = 1U << 29;

#define MATIO(name) ((__typeof__(&(name)))dlsym(self->library, #name))

typedef struct {
    void *library;
    mat_t *file;
    matvar_t *variable;
} reading;

static int close_reading(lua_State *L) {
    reading *self = lua_touserdata(L, lua_upvalueindex(1));
    if (self->file) {
        MATIO(Mat_VarFree)(self->variable);
        MATIO(Mat_Close)(self->file);
        self->file = NULL;
    }
    return 0;
}

/* The reading ends when the calling function does, even if that raises. */
static reading *push_reading(lua_State *L) {
    reading *self = push_scratch(L, 1, sizeof *self);
    *self = (reading){.library = dlopen(MATIO_SONAME, RTLD_LAZY)};
    if (!self->library) {
        luaL_error(L, "reading .mat files needs libmatio: %s", dlerror());
    }
    lua_newtable(L);
    lua_newtable(L);
    lua_pushvalue(L, -3);
    lua_pushcclosure(L, close_reading, 1);
    lua_setfield(L, -2, "__close");
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    return self;
}

/* libmatio tells of some damage only through its log, which takes no context. */
static bool complained;
static void note_complaint(int level, const char *message) {
    (void)message;
    complained |= level <= MATIO_LOG_LEVEL_CRITICAL;
}

static bool convert(const matvar_t *variable, float *values, long long count) {
#define CONVERT(code, type)                                       \
    case code:                                                    \
        for (long long i = 0; i < count; i++) {                   \
            values[i] = (float)((const type *)variable->data)[i]; \
        }                                                         \
        return true
    switch (variable->class_type) {
        CONVERT(MAT_C_DOUBLE, double);
        CONVERT(MAT_C_SINGLE, float);
        CONVERT(MAT_C_INT8, int8_t);
        CONVERT(MAT_C_UINT8, uint8_t);
        CONVERT(MAT_C_INT16, int16_t);
        CONVERT(MAT_C_UINT16, uint16_t);
        CONVERT(MAT_C_INT32, int32_t);
        CONVERT(MAT_C_UINT32, uint32_t);
        CONVERT(MAT_C_INT64, int64_t);
        CONVERT(MAT_C_UINT64, uint64_t);
    default:
        return false;
    }
}

static bool push_text(lua_State *L, const matvar_t *cell) {
    if (!cell || cell->class_type != MAT_C_CHAR || (cell->nbytes > 0 && !cell->data)) {
        return false;
    }
    if (cell->data_size != 2) {
        lua_pushlstring(L, cell->data, cell->nbytes);
        return true;
    }
    lua_pushliteral(L, "");
    for (size_t i = 0; i < cell->nbytes / 2; i++) {
        lua_pushfstring(L, "%U", (long)((const uint16_t *)cell->data)[i]);
        lua_concat(L, 2);
    }
    return true;
}

static bool push_variable(lua_State *L, const matvar_t *variable) {
    const long long columns = (long long)variable->dims[1];
    const long long rows = (long long)variable->dims[0];
    if (variable->class_type == MAT_C_CELL) {
        lua_newtable(L);
        for (long long i = 0; i < rows * columns; i++) {
            if (!push_text(L, ((matvar_t **)variable->data)[i])) {
                return false;
            }
            lua_rawseti(L, -2, i + 1);
        }
        return true;
    }
    mn_tensor **tensor = push_tensor(L);
    mn_error error;
    finish_object(L, mn_tensor_new_matrix(columns, rows, tensor, &error), &error);
    return convert(variable, (*tensor)->data, rows * columns);
}

/* libmatio takes any other file for version 4, and can spend gigabytes on believing it. */
static bool has_header(const char *path) {
    char header[128];
    MN_SCOPED_STREAM stream = fopen(path, "re");
    const bool whole = stream && fread(header, sizeof header, 1, stream) == 1;
    return whole && (memcmp(header + 126, "IM", 2) == 0 || memcmp(header + 126, "MI", 2) == 0);
}

static int read_variable(lua_State *L) {
    const char *path = check_text(L, 1);
    const char *name = check_text(L, 2);
    reading *self = push_reading(L);
    complained = false;
    /* The cast suits both older versions of libmatio, whose message is not const, and newer. */
    MATIO(Mat_LogInitFunc)("meniscus", (void *)note_complaint);
    self->file = has_header(path) ? MATIO(Mat_Open)(path, MAT_ACC_RDONLY) : NULL;
    if (!self->file || MATIO(Mat_GetVersion)(self->file) == MAT_FT_MAT4) {
        return luaL_error(L, "cannot open %s as a MATLAB file", path);
    }
    matvar_t *variable = self->variable = MATIO(Mat_VarReadInfo)(self->file, name);
    if (!variable) {
        return complained ? luaL_error(L, "%s is damaged", path) : 0;
    }
    const bool matrix = variable->rank == 2 && !variable->isComplex;
    const double count = matrix ? (double)variable->dims[0] * (double)variable->dims[1] : 0;
    if (count > (double)MOST_ELEMENTS) {
        return luaL_error(L, "%s: %s is over the limit of 2^29 numbers", path, name);
    }
    if (count > 0 &&
        (MATIO(Mat_VarReadDataAll)(self->file, variable) || complained || !variable->data)) {
        return luaL_error(L, "%s is damaged: %s cannot be read", path, name);
    }
    if (!matrix || !push_variable(L, variable)) {
        return luaL_error(L, "%s: %s is neither a real matrix nor a list of names", path, name);
    }
    return 1;
}

int open_matlab(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"read", read_variable}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
