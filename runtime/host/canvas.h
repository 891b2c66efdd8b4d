#pragma once

#include <cairo.h>

#include "binding.h"

/* A recording of what was drawn, to be played back as pixels or as SVG. */
typedef struct {
    cairo_t *pen;
    int width, height;
    cairo_surface_t *layer; /* dense points that are not yet in the recording; may be null */
    long long bytes;        /* of the rasters that the recording holds */
} canvas;

enum { CANVAS_LONGEST_SIDE = 8000 };

/* Pixels to a unit of the canvas, in a PNG file and in the rasters within a recording. */
enum { CANVAS_DENSITY = 2 };

canvas *check_canvas(lua_State *L, int index);

/* The recording in pixels, fitted to this size on white. The caller destroys it. */
cairo_surface_t *canvas_pixels(const canvas *self, int width, int height);

/* The rest is shared by canvas.c and canvas_data.c. Nothing may raise while a surface is held. */

/* How to paint a path. Colours are 0xRRGGBB, or negative for none. */
typedef struct {
    int fill, stroke;
    double alpha, width, dashes[6];
    int dash_count;
} paint;

paint check_paint(lua_State *L, int index);

/* Fills and strokes the pen's path, and clears it. */
void apply_paint(cairo_t *pen, const paint *style);

/* Lays a raster of CANVAS_DENSITY on the canvas, and destroys it. */
void add_raster(canvas *self, cairo_surface_t *raster, double x, double y);

/* Lays the layer on the canvas, if there is one. */
void flush_layer(canvas *self);

int canvas_line(lua_State *L);
int canvas_band(lua_State *L);
int canvas_marks(lua_State *L);
int canvas_cells(lua_State *L);
int canvas_image(lua_State *L);
