/* Draws whole columns and images on a canvas. What has too much detail for a vector file becomes a
 * raster, so that neither time nor file size runs away. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "api/image.h"
#include "host/canvas.h"
#include "host/column.h"

enum {
    MOST_VERTICES = 8000,
    MOST_STYLES = 1 << 16,
    LARGEST_RADIUS = 20,
    MOST_LAYER_BYTES = 32 << 20
};

/* Cairo's fixed-point coordinates overflow far from the canvas, so paths are folded into this. */
static const double REACH = 2 * CANVAS_LONGEST_SIDE;

typedef struct {
    double x, y;
} point;

static point point_at(const column *x, const column *y, long long i) {
    return (point){x->values[i], y->values[i]};
}

static bool is_missing(point at) {
    return isnan(at.x + at.y);
}

static double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static const column *check_partner(lua_State *L, int index, const column *x) {
    const column *other = check_column(L, index);
    luaL_argcheck(L, other->count == x->count, index, "the columns differ in length");
    return other;
}

/* Rasters */

typedef struct {
    cairo_surface_t *surface;
    uint32_t *pixels; /* premultiplied ARGB */
    int width, height;
} raster;

/* If memory ran out it is empty, and drawing it marks the canvas as failed. */
static raster raster_of(cairo_surface_t *surface) {
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(surface);
    return (raster){surface, pixels, cairo_image_surface_get_width(surface),
                    cairo_image_surface_get_height(surface)};
}

static raster raster_new(int width, int height) {
    return raster_of(cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height));
}

/* Dense series share one layer, or a thousand of them would take gigabytes. */
static raster open_layer(canvas *self) {
    if (!self->layer) {
        self->layer =
            raster_new(self->width * CANVAS_DENSITY, self->height * CANVAS_DENSITY).surface;
    }
    return raster_of(self->layer);
}

/* Lets the vectors that come next lie above the dense series so far, while that is affordable. */
static void close_layer(canvas *self) {
    if (self->bytes < MOST_LAYER_BYTES) {
        flush_layer(self);
    }
}

/* Lays the sprite over the layer, centred on a pixel. Through cairo this is many times slower. */
static void stamp(const raster *layer, const raster *sprite, int x, int y) {
    x -= sprite->width / 2;
    y -= sprite->height / 2;
    for (int row = y < 0 ? -y : 0; row < sprite->height && y + row < layer->height; row++) {
        for (int i = x < 0 ? -x : 0; i < sprite->width && x + i < layer->width; i++) {
            uint32_t *below = &layer->pixels[(long long)(y + row) * layer->width + x + i];
            const uint32_t above = sprite->pixels[row * sprite->width + i];
            const uint32_t through = 256 - (above >> 24);
            *below = above + ((*below & 0xff00ff) * through >> 8 & 0xff00ff) +
                     ((*below >> 8 & 0xff00ff) * through & 0xff00ff00);
        }
    }
}

/* Markers */

typedef struct {
    paint paint;
    double radius;
    int corners;  /* 0 for a disc */
    double turn;  /* of the first corner from straight up, in whole turns */
    double waist; /* the radius of every other corner, as a share: under 1 for a star */
    raster sprite;
} marker;

static marker check_marker(lua_State *L, int index) {
    const marker style = {.paint = check_paint(L, index),
                          .radius = option_number(L, index, "radius", 3),
                          .corners = option_int(L, index, "corners", 0),
                          .turn = option_number(L, index, "turn", 0),
                          .waist = option_number(L, index, "waist", 1)};
    if (!(style.radius > 0 && style.radius <= LARGEST_RADIUS && style.corners <= 16 &&
          fabs(style.turn) <= 1 && fabs(style.waist) <= 1)) {
        luaL_error(L, "the marker's shape is out of range");
    }
    return style;
}

static void draw_marker(cairo_t *pen, const marker *style, point at) {
    if (style->corners <= 0) {
        cairo_arc(pen, at.x, at.y, style->radius, 0, 2 * M_PI);
    }
    for (int i = 0; i < style->corners; i++) {
        const double angle = 2 * M_PI * (style->turn + (double)i / style->corners);
        const double radius = style->radius * (i % 2 ? style->waist : 1);
        cairo_line_to(pen, at.x + radius * sin(angle), at.y - radius * cos(angle));
    }
    cairo_close_path(pen);
    apply_paint(pen, &style->paint);
}

static raster sprite_new(const marker *style) {
    const double edge = style->paint.stroke >= 0 ? style->paint.width / 2 : 0;
    const int side = 2 * (int)ceil((style->radius + edge) * CANVAS_DENSITY - 0.5) + 1;
    const raster sprite = raster_new(side, side);
    cairo_t *pen = cairo_create(sprite.surface);
    cairo_translate(pen, side / 2.0, side / 2.0);
    cairo_scale(pen, CANVAS_DENSITY, CANVAS_DENSITY);
    draw_marker(pen, style, (point){0, 0});
    cairo_destroy(pen);
    cairo_surface_flush(sprite.surface);
    return sprite;
}

int canvas_marks(lua_State *L) {
    const column *x = check_column(L, 2), *y = check_partner(L, 3, x);
    luaL_checktype(L, 4, LUA_TTABLE);
    const column *classes = lua_isnoneornil(L, 5) ? NULL : check_partner(L, 5, x);
    const bool rasterise = lua_toboolean(L, 6);
    const int count = (int)fmin((double)lua_rawlen(L, 4), MOST_STYLES);
    marker *styles = push_scratch(L, count, sizeof *styles);
    canvas *self = check_canvas(L, 1);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, 4, i + 1);
        styles[i] = check_marker(L, -1);
        lua_pop(L, 1);
    }
    if (!rasterise) {
        close_layer(self);
    }
    const raster layer = rasterise ? open_layer(self) : (raster){0};
    for (int i = 0; rasterise && i < count; i++) {
        styles[i].sprite = sprite_new(&styles[i]);
    }

    /* In their own order, data sorted by class would bury all classes under the last. A stride that
     * is a prime above any count visits every point once. */
    const long long stride = classes ? 2654435761 : 1;
    for (long long step = 0; step < x->count; step++) {
        const long long i = step * stride % x->count;
        const point at = point_at(x, y, i);
        const double class = classes ? classes->values[i] : 1;
        if (!(fabs(at.x) < REACH && fabs(at.y) < REACH && class >= 1 && class <= count)) {
            continue;
        }
        const marker *style = &styles[(int)class - 1];
        if (rasterise) {
            stamp(&layer, &style->sprite, (int)(at.x * CANVAS_DENSITY),
                  (int)(at.y * CANVAS_DENSITY));
        } else {
            draw_marker(self->pen, style, at);
        }
    }

    for (int i = 0; i < count; i++) {
        cairo_surface_destroy(styles[i].sprite.surface);
    }
    return 0;
}

/* Lines */

static point folded(point at) {
    return (point){clamp(at.x, -REACH, REACH), clamp(at.y, -REACH, REACH)};
}

/* Folding bends a segment that crosses the edge of REACH, so that one is halved first. */
static void trace_segment(cairo_t *pen, point from, point to, int halvings) {
    const point a = folded(from), b = folded(to);
    const bool within = a.x == from.x && a.y == from.y && b.x == to.x && b.y == to.y;
    const bool beyond = (a.x == b.x && fabs(a.x) == REACH) || (a.y == b.y && fabs(a.y) == REACH);
    if (within || beyond || halvings == 0 || hypot(to.x - from.x, to.y - from.y) < REACH / 4) {
        cairo_line_to(pen, b.x, b.y);
        return;
    }
    const point middle = {(from.x + to.x) / 2, (from.y + to.y) / 2};
    trace_segment(pen, from, middle, halvings - 1);
    trace_segment(pen, middle, to, halvings - 1);
}

static void trace(cairo_t *pen, const point *points, long long count) {
    cairo_new_sub_path(pen);
    for (long long i = 0; i < count; i++) {
        trace_segment(pen, points[i ? i - 1 : 0], points[i], 64);
    }
}

static double pixel_column(double x) {
    return floor(clamp(x, -1, CANVAS_LONGEST_SIDE) * CANVAS_DENSITY);
}

/* Of successive points in one column of pixels, only the first, lowest, highest and last show
 * (Jugel et al. 2014, M4). Keeps those, and one missing point for each gap; returns how many. */
static long long thin(const column *x, const column *y, point *kept) {
    long long count = 0;
    for (long long first = 0, last = 0; first < x->count; first = ++last) {
        const bool gap = is_missing(point_at(x, y, first));
        long long low = first, high = first;
        while (last + 1 < x->count && is_missing(point_at(x, y, last + 1)) == gap &&
               (gap || pixel_column(x->values[last + 1]) == pixel_column(x->values[first]))) {
            last++;
            low = y->values[last] < y->values[low] ? last : low;
            high = y->values[last] > y->values[high] ? last : high;
        }
        const long long chosen[] = {first, low < high ? low : high, low < high ? high : low, last};
        for (int i = 0; i < (gap ? 1 : 4); i++) {
            if (i == 0 || chosen[i] != chosen[i - 1]) {
                kept[count++] = point_at(x, y, chosen[i]);
            }
        }
    }
    return count;
}

/* Narrows [*enter, *leave] to where start + t * change lies between 0 and size. */
static void narrow(double start, double change, int size, double *enter, double *leave) {
    const double a = -start / change, b = (size - start) / change;
    *enter = fmax(*enter, fmin(a, b));
    *leave = fmin(*leave, fmax(a, b));
}

/* Notes in `visited` the pixels that the line passes through, then puts a dot on each. */
static void rasterise_line(canvas *self, const point *points, long long count, const marker *dot,
                           bool *visited) {
    const raster layer = open_layer(self), sprite = sprite_new(dot);
    for (long long i = 0; i < count; i++) {
        const point to = points[i], from = i && !is_missing(points[i - 1]) ? points[i - 1] : to;
        const point start = {from.x * CANVAS_DENSITY, from.y * CANVAS_DENSITY};
        const point change = {to.x * CANVAS_DENSITY - start.x, to.y * CANVAS_DENSITY - start.y};
        double enter = 0, leave = is_missing(to) ? -1 : 1;
        narrow(start.x, change.x, layer.width, &enter, &leave);
        narrow(start.y, change.y, layer.height, &enter, &leave);
        const double pace = 1 / fmax(fmax(fabs(change.x), fabs(change.y)), 1);
        const int steps = (int)clamp(floor((leave - enter) / pace), -1, REACH);
        for (int step = 0; step <= steps; step++) {
            const double t = enter + step * pace;
            const double x = start.x + t * change.x, y = start.y + t * change.y;
            if (x >= 0 && x < layer.width && y >= 0 && y < layer.height) {
                visited[(long long)y * layer.width + (long long)x] = true;
            }
        }
    }
    for (int i = 0; i < layer.width * layer.height; i++) {
        if (visited[i]) {
            stamp(&layer, &sprite, i % layer.width, i / layer.width);
        }
    }
    cairo_surface_destroy(sprite.surface);
}

static marker dot_of(const paint *style, double radius) {
    return (marker){.paint = {.fill = style->stroke, .stroke = -1, .alpha = 1}, .radius = radius};
}

int canvas_line(lua_State *L) {
    const column *x = check_column(L, 2), *y = check_partner(L, 3, x);
    const paint style = check_paint(L, 4);
    point *points = push_scratch(L, x->count, sizeof *points);
    const long long count = thin(x, y, points);
    canvas *self = check_canvas(L, 1);
    if (count > MOST_VERTICES) {
        const int pixels = self->width * self->height * CANVAS_DENSITY * CANVAS_DENSITY;
        bool *visited = memset(push_scratch(L, pixels, sizeof(bool)), 0, (size_t)pixels);
        const marker dot = dot_of(&style, style.width / 3);
        rasterise_line(check_canvas(L, 1), points, count, &dot, visited);
        return 0;
    }
    close_layer(self);

    /* A point between two gaps has no segment to show it. */
    const marker dot = dot_of(&style, style.width + 1);
    for (long long first = 0, end = 0; first < count; first = ++end) {
        while (end < count && !is_missing(points[end])) {
            end++;
        }
        if (end - first == 1) {
            draw_marker(self->pen, &dot, folded(points[first]));
        } else {
            trace(self->pen, points + first, end - first);
            apply_paint(self->pen, &style);
        }
    }
    return 0;
}

/* Bands */

typedef struct {
    double x, low, high;
} slice;

/* The extremes in each column of pixels that has data. One with only missing data is a gap. */
static long long envelop(slice *slices, long long count, slice *columns, int width) {
    for (int i = 0; i < width; i++) {
        columns[i] = (slice){NAN, NAN, NAN};
    }
    for (const slice *at = slices; at < slices + count; at++) {
        if (!isnan(at->x)) {
            slice *into = &columns[(int)pixel_column(at->x) + CANVAS_DENSITY];
            *into = (slice){at->x, fmin(into->low, fmin(at->low, at->high)),
                            fmax(into->high, fmax(at->low, at->high))};
        }
    }
    long long kept = 0;
    for (int i = 0; i < width; i++) {
        if (!isnan(columns[i].x)) {
            slices[kept++] = columns[i];
        }
    }
    return kept;
}

int canvas_band(lua_State *L) {
    const column *x = check_column(L, 2), *low = check_partner(L, 3, x),
                 *high = check_partner(L, 4, x);
    const paint style = check_paint(L, 5);
    long long count = x->count;
    slice *slices = push_scratch(L, count, sizeof *slices);
    for (long long i = 0; i < count; i++) {
        slices[i] = (slice){x->values[i], low->values[i], high->values[i]};
    }
    if (count > MOST_VERTICES / 2) {
        const int width = (CANVAS_LONGEST_SIDE + 2) * CANVAS_DENSITY;
        count = envelop(slices, count, push_scratch(L, width, sizeof *slices), width);
    }
    point *outline = push_scratch(L, 2 * count, sizeof *outline);
    cairo_t *pen = check_canvas(L, 1)->pen;
    for (long long first = 0, end = 0; first < count; first = ++end) {
        while (end < count && !isnan(slices[end].x + slices[end].low + slices[end].high)) {
            end++;
        }
        const long long length = end - first;
        for (long long i = 0; i < length; i++) {
            const slice at = slices[first + i];
            outline[i] = (point){at.x, at.low};
            outline[2 * length - 1 - i] = (point){at.x, at.high};
        }
        trace(pen, outline, 2 * length);
    }
    apply_paint(pen, &style);
    return 0;
}

/* Grids of colour. These are enlarged here, since viewers of SVG would blur them. */

static int check_side(lua_State *L, int index) {
    const double side = luaL_checknumber(L, index);
    luaL_argcheck(L, side >= 0 && side <= CANVAS_LONGEST_SIDE, index, "the size is out of range");
    return (int)fmax(round(side * CANVAS_DENSITY), 1);
}

/* The cells, of `cells`, that pixel `i` of `pixels` stands for: from *first up to the result. */
static long long cells_under(int i, int pixels, long long cells, long long *first) {
    *first = i * cells / pixels;
    return cells > pixels ? (i + 1) * cells / pixels : *first + 1;
}

int canvas_cells(lua_State *L) {
    canvas *self = check_canvas(L, 1);
    const column *shades = check_column(L, 2), *colours = check_column(L, 4);
    const int columns = check_int(L, 3);
    luaL_argcheck(L, columns > 0 && shades->count >= columns && colours->count > 0, 3, "no cells");
    const int x = check_side(L, 5), y = check_side(L, 6);
    const int width = check_side(L, 7), height = check_side(L, 8);
    const raster grid = raster_new(width, height);
    for (int i = 0; i < grid.width * grid.height; i++) {
        long long top = 0, left = 0, known = 0;
        const long long bottom = cells_under(i / width, height, shades->count / columns, &top);
        const long long right = cells_under(i % width, width, columns, &left);
        double sum = 0;
        for (long long row = top; row < bottom; row++) {
            for (long long cell = row * columns + left; cell < row * columns + right; cell++) {
                known += !isnan(shades->values[cell]);
                sum += isnan(shades->values[cell]) ? 0 : clamp(shades->values[cell], 0, 1);
            }
        }
        if (known) {
            const double colour = colours->values[lround(sum / known * (colours->count - 1))];
            grid.pixels[i] = 0xff000000 | (uint32_t)fmin(fabs(colour), 0xffffff);
        }
    }
    add_raster(self, grid.surface, (double)x / CANVAS_DENSITY, (double)y / CANVAS_DENSITY);
    weigh_object(L, 1);
    return 0;
}

int canvas_image(lua_State *L) {
    canvas *self = check_canvas(L, 1);
    const mn_image *image = check_image(L, 2);
    luaL_argcheck(L, image->format == MN_SAMPLES_U8, 2, "the image must have 8-bit samples");
    const double x = luaL_checknumber(L, 3), y = luaL_checknumber(L, 4);
    luaL_argcheck(L, fabs(x) < REACH && fabs(y) < REACH, 3, "too far from the canvas");
    const int width = check_side(L, 5), height = check_side(L, 6), next = image->channels > 1;
    const raster grid = raster_new(width, height);
    for (int i = 0; i < grid.width * grid.height; i++) {
        const long long row = (long long)(i / width) * image->height / height;
        const long long at = row * image->width + (long long)(i % width) * image->width / width;
        const uint8_t *red = (const uint8_t *)image->samples + at * image->channels;
        grid.pixels[i] = 0xff000000 | (uint32_t)(red[0] << 16 | red[next] << 8 | red[2 * next]);
    }
    add_raster(self, grid.surface, x, y);
    weigh_object(L, 1);
    return 0;
}
