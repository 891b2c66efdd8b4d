/* CSV through libcsv. Cells stay native, so that a table of features never becomes Lua strings. */
#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/tensor.h"
#include "base/memory.h"
#include "binding.h"
#include "modules.h"

typedef struct {
    long long start; /* of its first cell, in the text */
    int width;       /* up to the last cell that holds something */
    int line;
} csv_row;

typedef struct {
    mn_string text; /* every cell, then a zero, then whether it was quoted */
    csv_row *rows;  /* those that hold something */
    long long count, row_capacity;

    /* While parsing: */
    csv_row row;
    int cells, line, status;
    bool quoted;
} csv_cells;

static void free_cells(void *object) {
    csv_cells *cells = object;
    free(cells->text.data);
    free(cells->rows);
    free(cells);
}

static long long cells_bytes(const void *object) {
    return ((const csv_cells *)object)->text.capacity;
}

static const object_type cells_type = {"mn.host.Cells", "meniscus.host.csv", free_cells,
                                       cells_bytes};

static void on_cell(void *data, size_t size, void *context) {
    csv_cells *cells = context;
    if (cells->status == MN_OK) {
        cells->status = mn_string_append(&cells->text, data, (long long)size, NULL);
    }
    if (cells->status == MN_OK) {
        cells->status = mn_string_append(&cells->text, (char[]){0, (char)cells->quoted}, 2, NULL);
        cells->quoted = false;
        cells->cells++;
        cells->row.width = size > 0 ? cells->cells : cells->row.width;
    }
}

static void on_row(int terminator, void *context) {
    (void)terminator;
    csv_cells *cells = context;
    if (cells->status == MN_OK && cells->row.width > 0) {
        cells->status = MN_RESERVE(cells->rows, cells->row_capacity, cells->count + 1, NULL);
        if (cells->status == MN_OK) {
            cells->rows[cells->count++] = cells->row;
        }
    }
    cells->row = (csv_row){.start = cells->text.size, .line = cells->line + 1};
    cells->cells = 0;
}

static int is_blank(unsigned char character) {
    return character == ' ';
}

/* Feeds the parser up to each line's end or quote, since it tells neither a row's line nor whether
 * a cell was quoted. */
static bool parse_lines(struct csv_parser *parser, const char *text, lua_Integer most_rows,
                        csv_cells *cells) {
    for (cells->line = 1; *text && cells->status == MN_OK && cells->count < most_rows;) {
        size_t size = *text == '"';
        cells->quoted |= *text == '"';
        size += strcspn(text + size, "\"\r\n");
        const bool ends_line = text[size] != '"';
        size += text[size] == '\r';
        size += text[size] == '\n';
        if (csv_parse(parser, text, size, on_cell, on_row, cells) != size) {
            return false;
        }
        text += size;
        cells->line += ends_line;
    }
    return csv_fini(parser, on_cell, on_row, cells) == 0;
}

static int parse(lua_State *L) {
    const char *text = check_text(L, 1);
    const char *delimiter = check_text(L, 2);
    const lua_Integer most_rows = luaL_optinteger(L, 3, LUA_MAXINTEGER);
    csv_cells *cells = push_zeroed(L, &cells_type, sizeof *cells);
    cells->row.line = 1;

    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)*delimiter);
    csv_set_space_func(&parser, is_blank);
    const bool sound = parse_lines(&parser, text, most_rows, cells);
    csv_free(&parser);
    if (cells->status != MN_OK) {
        return luaL_error(L, "not enough memory");
    }
    weigh_object(L, -1);
    if (sound) {
        return 1;
    }
    lua_pushinteger(L, cells->row.line);
    return 2;
}

static long long check_row(lua_State *L, const csv_cells *cells, int index) {
    const lua_Integer row = luaL_checkinteger(L, index);
    luaL_argcheck(L, row >= 1 && row <= cells->count, index, "no such row");
    return row - 1;
}

/* The cell after `cell`, or "" past the row's end. */
static const char *cell_after(const csv_row *row, const char *cell, int column) {
    return column + 1 < row->width ? cell + strlen(cell) + 2 : "";
}

static const char *cell_at(const csv_cells *cells, long long row, int wanted) {
    const char *cell = cells->text.data + cells->rows[row].start;
    for (int column = 0; column < wanted && column < cells->rows[row].width; column++) {
        cell = cell_after(&cells->rows[row], cell, column);
    }
    return cell;
}

static int cells_length(lua_State *L) {
    const csv_cells *cells = check_object(L, 1, &cells_type);
    lua_pushinteger(L, cells->count);
    return 1;
}

static int cells_row(lua_State *L) {
    const csv_cells *cells = check_object(L, 1, &cells_type);
    const csv_row *row = &cells->rows[check_row(L, cells, 2)];
    const char *cell = cells->text.data + row->start;
    lua_createtable(L, row->width, 0);
    for (int column = 0; column < row->width; cell = cell_after(row, cell, column++)) {
        lua_pushstring(L, cell);
        lua_rawseti(L, -2, column + 1);
    }
    lua_pushinteger(L, row->line);
    return 2;
}

static int cells_column(lua_State *L) {
    const csv_cells *cells = check_object(L, 1, &cells_type);
    const int wanted = check_int(L, 2) - 1;
    const long long first = check_row(L, cells, 3);
    lua_newtable(L);
    for (long long i = first; i < cells->count; i++) {
        lua_pushstring(L, cell_at(cells, i, wanted));
        lua_rawseti(L, -2, i - first + 1);
    }
    return 1;
}

static int cells_is_quoted(lua_State *L) {
    const csv_cells *cells = check_object(L, 1, &cells_type);
    const char *cell = cell_at(cells, check_row(L, cells, 2), check_int(L, 3) - 1);
    lua_pushboolean(L, *cell && cell[strlen(cell) + 1]);
    return 1;
}

typedef struct {
    const char *allowed;
    char found;    /* 0 until a cell shows it */
    bool decimal;  /* some cell shows that it does not mark thousands */
    bool just_met; /* the last cell was the first to have it */
} decimal_mark;

static bool read_number(const char *cell, decimal_mark *mark, float *value) {
    char digits[64];
    const size_t size = strlen(cell);
    if (size == 0 || size >= sizeof digits || strpbrk(cell, "xX")) {
        return false;
    }
    memcpy(digits, cell, size + 1);
    char *point = strpbrk(digits, mark->allowed);
    mark->just_met = point && !mark->found;
    if (point) {
        if (mark->found && mark->found != *point) {
            return false;
        }
        const char *first = digits + (digits[0] == '-');
        mark->found = *point;
        mark->decimal = mark->decimal || strlen(point) != 4 || point - first > 3 || *first == '0';
        *point = '.';
    }
    char *end = NULL;
    *value = strtof(digits, &end);
    return end + strspn(end, " ") == digits + size && end > digits;
}

static int push_fault(lua_State *L, long long row, int column) {
    lua_pushnil(L);
    lua_pushinteger(L, row + 1);
    lua_pushinteger(L, column + 1);
    return 3;
}

static int cells_numbers(lua_State *L) {
    const csv_cells *cells = check_object(L, 1, &cells_type);
    const long long first = check_row(L, cells, 2);
    const mn_indices *columns = check_indices(L, 3);
    const int width = check_int(L, 4);
    decimal_mark mark = {.allowed = check_text(L, 5)};
    mn_tensor **numbers = push_tensor(L);
    mn_error error;
    check_status(L, mn_tensor_new_matrix(cells->count - first, columns->count, numbers, &error),
                 &error);

    long long marked_row = 0;
    int marked_column = 0;
    float *value = (*numbers)->data;
    for (long long i = first; i < cells->count; i++) {
        const csv_row *row = &cells->rows[i];
        const char *cell = cells->text.data + row->start;
        int column = 0;
        bool sound = row->width <= width;
        for (long long j = 0; j < columns->count && sound; j++) {
            for (; column < columns->data[j] && column < width; column++) {
                cell = cell_after(row, cell, column);
            }
            sound = read_number(cell, &mark, value++);
            if (mark.just_met) {
                marked_row = i;
                marked_column = column;
            }
        }
        if (!sound) {
            return push_fault(L, i, row->width <= width ? column : row->width - 1);
        }
    }
    if (mark.found && mark.found != mark.allowed[0] && !mark.decimal) {
        return push_fault(L, marked_row, marked_column);
    }
    weigh_object(L, -1);
    return 1;
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static bool needs_apostrophe(const char *text) {
    char *end = NULL;
    const bool number = isfinite(strtod(text, &end)) && !*end;
    const char first = text[strspn(text, "'")];
    return first && strchr("=+-@\t\r", first) && !number;
}

/* Unquoted, these would read back as missing values. */
static bool looks_missing(const char *text) {
    return strcmp(text, "NA") == 0 || strcmp(text, "NaN") == 0 || strcmp(text, "nan") == 0;
}

static void add_text(luaL_Buffer *out, const char *text, size_t size) {
    const bool padded = size > 0 && (text[0] == ' ' || text[size - 1] == ' ');
    const bool quoted = padded || looks_missing(text) || strpbrk(text, ",;\t\"\r\n");
    luaL_addstring(out, quoted ? "\"" : "");
    luaL_addstring(out, needs_apostrophe(text) ? "'" : "");
    luaL_addgsub(out, text, "\"", "\"\"");
    luaL_addstring(out, quoted ? "\"" : "");
}

static void add_numbers(luaL_Buffer *out, const mn_tensor *tensor, long long row, int digits) {
    enum { LONGEST = 32 };
    const long long width = tensor->count / tensor->shape[0];
    for (long long i = 0; i < width; i++) {
        const int size = snprintf(luaL_prepbuffsize(out, LONGEST), LONGEST, "%s%.*g", i ? "," : "",
                                  digits, tensor->data[row * width + i]);
        luaL_addsize(out, (size_t)size);
    }
}

static long long column_height(lua_State *L, int index) {
    if (lua_istable(L, index)) {
        return (long long)lua_rawlen(L, index);
    }
    const mn_tensor *tensor = check_tensor(L, index);
    return tensor->rank > 0 ? tensor->shape[0] : 0;
}

static int format(lua_State *L) {
    const int digits = check_int(L, 1);
    luaL_argcheck(L, digits >= 1 && digits <= 9, 1, "a float has 1 to 9 digits");
    const int last = lua_gettop(L);
    const long long height = column_height(L, 2);
    for (int index = 3; index <= last; index++) {
        luaL_argcheck(L, column_height(L, index) == height, index, "the columns differ in length");
    }
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    for (long long row = 0; row < height; row++) {
        for (int index = 2; index <= last; index++) {
            if (lua_istable(L, index)) {
                luaL_argcheck(L, lua_rawgeti(L, index, row + 1) == LUA_TSTRING, index, "not text");
                size_t size = 0;
                const char *text = lua_tolstring(L, -1, &size);
                lua_pop(L, 1);
                add_text(&out, text, size);
            } else {
                add_numbers(&out, check_tensor(L, index), row, digits);
            }
            luaL_addchar(&out, index < last ? ',' : '\n');
        }
    }
    luaL_pushresult(&out);
    return 1;
}

int open_csv(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"parse", parse}, {"format", format}, {0}};
    static const luaL_Reg METHODS[] = {{"__len", cells_length},    {"row", cells_row},
                                       {"column", cells_column},   {"is_quoted", cells_is_quoted},
                                       {"numbers", cells_numbers}, {0}};
    define_type(L, &cells_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
