/* A canvas on cairo: shapes, text and the two file formats. canvas_data.c draws whole columns. */
#include "host/canvas.h"

#include <cairo-svg.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "modules.h"

static void free_canvas(void *object) {
    canvas *self = object;
    /* Cairo 1.16 never lets go of a recording that it has played to SVG, so empty it. */
    cairo_surface_finish(cairo_get_target(self->pen));
    cairo_destroy(self->pen);
    cairo_surface_destroy(self->layer);
    free(self);
}

static long long canvas_bytes(const void *object) {
    return ((const canvas *)object)->bytes;
}

static const object_type canvas_type = {"mn.host.Canvas", "meniscus.host.canvas", free_canvas,
                                        canvas_bytes};

canvas *check_canvas(lua_State *L, int index) {
    return check_object(L, index, &canvas_type);
}

static void check_cairo(lua_State *L, cairo_status_t status) {
    if (status != CAIRO_STATUS_SUCCESS) {
        luaL_error(L, "cannot draw the figure: %s", cairo_status_to_string(status));
    }
}

static double check_coordinate(lua_State *L, int index) {
    const double value = luaL_checknumber(L, index);
    luaL_argcheck(L, fabs(value) <= 1e5, index, "too far from the canvas");
    return value;
}

static cairo_t *take_surface(cairo_surface_t *surface) {
    cairo_t *pen = cairo_create(surface);
    cairo_surface_destroy(surface);
    return pen;
}

static int canvas_new(lua_State *L) {
    const int width = check_int(L, 1), height = check_int(L, 2);
    if (width < 1 || height < 1 || width > CANVAS_LONGEST_SIDE || height > CANVAS_LONGEST_SIDE) {
        return luaL_error(L, "a figure's sides run from 1 to %d, and this one would be %d x %d",
                          CANVAS_LONGEST_SIDE, width, height);
    }
    canvas *self = push_zeroed(L, &canvas_type, sizeof *self);
    const cairo_rectangle_t extent = {0, 0, width, height};
    cairo_t *pen = take_surface(cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, &extent));
    *self = (canvas){.pen = pen, .width = width, .height = height};

    /* Hinting would make the width of a text depend on the size that it is played back at. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(pen, options);
    cairo_font_options_destroy(options);
    cairo_set_line_join(pen, CAIRO_LINE_JOIN_ROUND);
    cairo_set_source_rgb(pen, 1, 1, 1);
    cairo_paint(pen);
    return 1;
}

paint check_paint(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    paint style = {.fill = option_int(L, index, "fill", -1),
                   .stroke = option_int(L, index, "stroke", -1),
                   .alpha = option_number(L, index, "alpha", 1),
                   .width = option_number(L, index, "width", 1)};
    bool sound = style.width >= 0 && style.width <= 20 && style.alpha >= 0 && style.alpha <= 1;
    if (push_field(L, index, "dashes") == LUA_TTABLE) {
        style.dash_count = (int)fmin((double)lua_rawlen(L, -1), MN_COUNT(style.dashes));
    }
    for (int i = 0; i < style.dash_count; i++) {
        lua_rawgeti(L, -1, i + 1);
        style.dashes[i] = lua_tonumber(L, -1);
        sound = sound && style.dashes[i] >= 1 && style.dashes[i] <= 100;
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    if (!sound) {
        luaL_error(L, "the width, alpha or dashes are out of range");
    }
    return style;
}

static void set_colour(cairo_t *pen, int colour, double alpha) {
    cairo_set_source_rgba(pen, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                          (colour & 255) / 255.0, alpha);
}

void apply_paint(cairo_t *pen, const paint *style) {
    if (style->fill >= 0) {
        set_colour(pen, style->fill, style->alpha);
        cairo_fill_preserve(pen);
    }
    if (style->stroke >= 0) {
        set_colour(pen, style->stroke, 1);
        cairo_set_line_width(pen, style->width);
        cairo_set_dash(pen, style->dashes, style->dash_count, 0);
        cairo_stroke_preserve(pen);
    }
    cairo_new_path(pen);
}

void add_raster(canvas *self, cairo_surface_t *raster, double x, double y) {
    self->bytes +=
        (long long)cairo_image_surface_get_stride(raster) * cairo_image_surface_get_height(raster);
    cairo_surface_mark_dirty(raster);
    cairo_save(self->pen);
    cairo_scale(self->pen, 1.0 / CANVAS_DENSITY, 1.0 / CANVAS_DENSITY);
    cairo_set_source_surface(self->pen, raster, round(x * CANVAS_DENSITY),
                             round(y * CANVAS_DENSITY));
    cairo_paint(self->pen);
    cairo_restore(self->pen);
    cairo_surface_destroy(raster);
}

void flush_layer(canvas *self) {
    if (self->layer) {
        add_raster(self, MN_TAKE(self->layer), 0, 0);
    }
}

/* Traces the rectangle whose corners are arguments 2 to 5. */
static cairo_t *trace_rectangle(lua_State *L) {
    cairo_t *pen = check_canvas(L, 1)->pen;
    const double x = check_coordinate(L, 2), y = check_coordinate(L, 3);
    cairo_rectangle(pen, x, y, check_coordinate(L, 4) - x, check_coordinate(L, 5) - y);
    return pen;
}

static int canvas_rectangle(lua_State *L) {
    const paint style = check_paint(L, 6);
    apply_paint(trace_rectangle(L), &style);
    return 0;
}

static int canvas_clip(lua_State *L) {
    cairo_t *pen = trace_rectangle(L);
    cairo_save(pen);
    cairo_clip(pen);
    return 0;
}

static int canvas_unclip(lua_State *L) {
    canvas *self = check_canvas(L, 1);
    flush_layer(self);
    cairo_restore(self->pen);
    weigh_object(L, 1);
    return 0;
}

static int canvas_segment(lua_State *L) {
    const paint style = check_paint(L, 6);
    cairo_t *pen = check_canvas(L, 1)->pen;
    const double x = check_coordinate(L, 4), y = check_coordinate(L, 5);
    cairo_move_to(pen, check_coordinate(L, 2), check_coordinate(L, 3));
    cairo_line_to(pen, x, y);
    apply_paint(pen, &style);
    return 0;
}

/* Sets the font that argument 3 describes, and returns the width of argument 2 in it. */
static double measure_text(lua_State *L, cairo_t *pen) {
    const char *text = check_text(L, 2);
    const double size = option_number(L, 3, "size", 12);
    luaL_argcheck(L, size >= 1 && size <= 200, 3, "the size is out of range");
    const bool bold = option_boolean(L, 3, "bold", false);
    cairo_select_font_face(pen, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL,
                           bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen, size);
    cairo_text_extents_t extents;
    cairo_text_extents(pen, text, &extents);
    check_cairo(L, cairo_status(pen));
    return extents.x_advance;
}

static int canvas_measure(lua_State *L) {
    lua_pushnumber(L, measure_text(L, check_canvas(L, 1)->pen));
    return 1;
}

static int canvas_text(lua_State *L) {
    static const double HALF_CAPITAL = 0.365; /* of the font's size */
    cairo_t *pen = check_canvas(L, 1)->pen;
    const double width = measure_text(L, pen), x = check_coordinate(L, 4),
                 y = check_coordinate(L, 5), align = luaL_optnumber(L, 6, 0),
                 degrees = luaL_optnumber(L, 7, 0), size = option_number(L, 3, "size", 12);
    luaL_argcheck(L, align >= 0 && align <= 1 && fabs(degrees) <= 360, 6, "out of range");
    set_colour(pen, option_int(L, 3, "colour", 0), 1);
    cairo_save(pen);
    cairo_translate(pen, x, y);
    cairo_rotate(pen, -degrees * M_PI / 180);
    cairo_move_to(pen, -align * width, HALF_CAPITAL * size);
    cairo_show_text(pen, lua_tostring(L, 2));
    cairo_new_path(pen);
    cairo_restore(pen);
    return 0;
}

static cairo_status_t play_back(const canvas *self, cairo_surface_t *target, double scale) {
    cairo_t *pen = cairo_create(target);
    cairo_set_source_rgb(pen, 1, 1, 1);
    cairo_paint(pen);
    cairo_scale(pen, scale, scale);
    cairo_set_source_surface(pen, cairo_get_target(self->pen), 0, 0);
    cairo_paint(pen);
    const cairo_status_t status = cairo_status(pen);
    cairo_destroy(pen);
    return status;
}

cairo_surface_t *canvas_pixels(const canvas *self, int width, int height) {
    cairo_surface_t *pixels = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    play_back(self, pixels, fmin((double)width / self->width, (double)height / self->height));
    cairo_surface_flush(pixels);
    return pixels;
}

/* A file's bytes as cairo hands them over. Lua owns them, in case pushing them raises. */
static void free_collected(void *file) {
    free(((mn_string *)file)->data);
    free(file);
}

static const object_type collected_type = {"mn.host.Collected", NULL, free_collected, NULL};

static cairo_status_t collect(void *context, const unsigned char *bytes, unsigned size) {
    return mn_string_append(context, bytes, size, NULL) == MN_OK ? CAIRO_STATUS_SUCCESS
                                                                 : CAIRO_STATUS_NO_MEMORY;
}

static int canvas_encode(lua_State *L) {
    static const char *const FORMATS[] = {"png", "svg", NULL};
    const bool svg = luaL_checkoption(L, 2, NULL, FORMATS) == 1;
    mn_string *file = push_zeroed(L, &collected_type, sizeof *file);
    lua_toclose(L, -1);

    const canvas *self = check_canvas(L, 1);
    check_cairo(L, cairo_status(self->pen));
    cairo_surface_t *surface = NULL;
    cairo_status_t status = CAIRO_STATUS_SUCCESS;
    if (svg) {
        surface = cairo_svg_surface_create_for_stream(collect, file, self->width, self->height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
        status = play_back(self, surface, 1);
        cairo_surface_finish(surface);
        status = status ? status : cairo_surface_status(surface);
    } else {
        surface = canvas_pixels(self, self->width * CANVAS_DENSITY, self->height * CANVAS_DENSITY);
        status = cairo_surface_write_to_png_stream(surface, collect, file);
    }
    cairo_surface_destroy(surface);
    check_cairo(L, status);
    lua_pushlstring(L, file->data, (size_t)file->size);
    return 1;
}

int open_canvas(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"rectangle", canvas_rectangle},
        {"segment", canvas_segment},
        {"clip", canvas_clip},
        {"unclip", canvas_unclip},
        {"measure", canvas_measure},
        {"text", canvas_text},
        {"line", canvas_line},
        {"band", canvas_band},
        {"marks", canvas_marks},
        {"cells", canvas_cells},
        {"image", canvas_image},
        {"encode", canvas_encode},
        {0},
    };
    static const luaL_Reg FUNCTIONS[] = {{"new", canvas_new}, {0}};
    define_type(L, &canvas_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
