/* A canvas as the escape sequences that draw it in a terminal, through chafa. */
#include <chafa.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "host/canvas.h"
#include "modules.h"

/* In the order of ChafaPixelMode. */
static const char *const PROTOCOLS[] = {"blocks", "sixel", "kitty", "iterm2", NULL};

/* A sixel is six pixels high, and chafa divides by zero on a picture that is lower. */
enum { LOWEST_CELL = 6 };

static bool terminal_has(ChafaTermSeq sequence) {
    ChafaTermInfo *terminal = chafa_term_db_detect(chafa_term_db_get_default(), environ);
    const bool has = chafa_term_info_have_seq(terminal, sequence);
    chafa_term_info_unref(terminal);
    return has;
}

static int picture_protocol(lua_State *L) {
    lua_pushstring(L, terminal_has(CHAFA_TERM_SEQ_BEGIN_KITTY_IMMEDIATE_IMAGE_V1) ? "kitty"
                      : terminal_has(CHAFA_TERM_SEQ_BEGIN_ITERM2_IMAGE)           ? "iterm2"
                      : terminal_has(CHAFA_TERM_SEQ_BEGIN_SIXELS)                 ? "sixel"
                                                                                  : "blocks");
    return 1;
}

static int picture_window(lua_State *L) {
    struct winsize window = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || !window.ws_col || !window.ws_row) {
        window = (struct winsize){.ws_col = 80, .ws_row = 24};
    }
    const bool measured =
        window.ws_xpixel >= window.ws_col && window.ws_ypixel >= LOWEST_CELL * window.ws_row;
    lua_pushinteger(L, window.ws_col);
    lua_pushinteger(L, window.ws_row);
    lua_pushinteger(L, measured ? window.ws_xpixel / window.ws_col : 10);
    lua_pushinteger(L, measured ? window.ws_ypixel / window.ws_row : 20);
    return 4;
}

static ChafaCanvas *grid_new(ChafaPixelMode mode, int columns, int rows, int width, int height) {
    ChafaSymbolMap *symbols = chafa_symbol_map_new();
    chafa_symbol_map_add_by_tags(symbols, CHAFA_SYMBOL_TAG_VHALF | CHAFA_SYMBOL_TAG_SPACE);
    const bool few_colours =
        mode == CHAFA_PIXEL_MODE_SYMBOLS && !terminal_has(CHAFA_TERM_SEQ_SET_COLOR_FGBG_DIRECT);
    ChafaCanvasConfig *config = chafa_canvas_config_new();
    chafa_canvas_config_set_symbol_map(config, symbols);
    chafa_canvas_config_set_pixel_mode(config, mode);
    chafa_canvas_config_set_canvas_mode(
        config, few_colours ? CHAFA_CANVAS_MODE_INDEXED_240 : CHAFA_CANVAS_MODE_TRUECOLOR);
    chafa_canvas_config_set_geometry(config, columns, rows);
    chafa_canvas_config_set_cell_geometry(config, width, height);
    chafa_canvas_config_set_preprocessing_enabled(config, false);
    chafa_canvas_config_set_optimizations(config, CHAFA_OPTIMIZATION_REUSE_ATTRIBUTES);
    ChafaCanvas *grid = chafa_canvas_new(config);
    chafa_canvas_config_unref(config);
    chafa_symbol_map_unref(symbols);
    return grid;
}

static int check_count(lua_State *L, int index, int most) {
    const int count = check_int(L, index);
    luaL_argcheck(L, count >= 1 && count <= most, index, "the size is out of range");
    return count;
}

static int picture_encode(lua_State *L) {
    const ChafaPixelMode mode = luaL_checkoption(L, 2, NULL, PROTOCOLS);
    const int columns = check_count(L, 3, 1000), rows = check_count(L, 4, 1000);
    const int cell_width = check_count(L, 5, CANVAS_LONGEST_SIDE / columns),
              cell_height = check_count(L, 6, CANVAS_LONGEST_SIDE / rows);
    luaL_argcheck(L, cell_height >= LOWEST_CELL, 6, "the size is out of range");
    const int width = columns * cell_width, height = rows * cell_height;
    cairo_surface_t *pixels = canvas_pixels(check_canvas(L, 1), width, height);
    if (cairo_surface_status(pixels) != CAIRO_STATUS_SUCCESS) {
        cairo_surface_destroy(pixels);
        return luaL_error(L, "not enough memory");
    }

    /* With more, GLib's pool of threads would outlive the call, and hang in a forked worker. */
    chafa_set_n_threads(1);
    ChafaCanvas *grid = grid_new(mode, columns, rows, cell_width, cell_height);
    const ChafaPixelType order = G_BYTE_ORDER == G_LITTLE_ENDIAN ? CHAFA_PIXEL_BGRA8_PREMULTIPLIED
                                                                 : CHAFA_PIXEL_ARGB8_PREMULTIPLIED;
    chafa_canvas_draw_all_pixels(grid, order, cairo_image_surface_get_data(pixels), width, height,
                                 cairo_image_surface_get_stride(pixels));
    GString *text = chafa_canvas_print(grid, NULL);
    chafa_canvas_unref(grid);
    cairo_surface_destroy(pixels);
    lua_pushlstring(L, text->str, text->len);
    g_string_free(text, true);
    return 1;
}

int open_picture(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"protocol", picture_protocol},
                                         {"window", picture_window},
                                         {"encode", picture_encode},
                                         {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
