#include "graph/cells.h"

#include <math.h>
#include <stdlib.h>

/* An object of less than this share of a cell is dust. */
static const double DUST = 1.0 / 16;

static bool is_smaller(const mn_cell *a, const mn_cell *b) {
    return a->object < b->object || (a->object == b->object && a->region < b->region);
}

/* Any pixel fills its cell. Where objects meet, the smaller has it, since it has fewer to lose. */
static void paint(mn_grid *grid, mn_region region, int index, mn_pixel corner, double side) {
    for (int i = 0; i < region.area; i++) {
        const double x = (region.pixels[i].x - corner.x + 0.5) / side + 1;
        const double y = (region.pixels[i].y - corner.y + 0.5) / side + 1;
        const double across = x - floor(x) - 0.5;
        const double down = y - floor(y) - 0.5;
        const mn_cell own = {region.area, index, 0, region.pixels[i],
                             (float)(across * across + down * down)};
        mn_cell *cell = &grid->cells[(int)y * grid->columns + (int)x];
        if (!cell->object || is_smaller(&own, cell)) {
            *cell = own;
        }
        if (cell->region == index) {
            cell->covered++;
            cell->pixel = own.offset < cell->offset ? own.pixel : cell->pixel;
            cell->offset = fminf(own.offset, cell->offset);
        }
    }
}

/* The eight in turn, with the sides at even places. */
static const mn_cell *neighbour(const mn_grid *grid, const mn_cell *cell, int place) {
    static const mn_pixel STEPS[] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                     {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    return &cell[STEPS[place % 8].y * grid->columns + STEPS[place % 8].x];
}

/* Whether the cell is no tip, and its object stays in one piece and gains no hole without it:
 * Yokoi's connectivity number is 1. */
static bool is_spare(const mn_grid *grid, const mn_cell *cell) {
    bool own[10];
    for (int i = 0; i < MN_COUNT(own); i++) {
        const mn_cell *other = neighbour(grid, cell, i);
        own[i] = other->object && other->region == cell->region;
    }
    int neighbours = 0;
    int pieces = 0;
    for (int i = 0; i < 8; i += 2) {
        neighbours += own[i] + own[i + 1];
        pieces += !own[i] && (own[i + 1] || own[i + 2]);
    }
    return neighbours > 1 && pieces == 1;
}

/* Empties the spare cells that are less than half covered, the emptiest first. */
static void trim(mn_grid *grid, double side) {
    for (int eighths = 1; eighths <= 4; eighths++) {
        for (int i = 0; i < grid->rows * grid->columns; i++) {
            mn_cell *cell = &grid->cells[i];
            if (cell->object && cell->covered < side * side * eighths / 8 && is_spare(grid, cell)) {
                cell->object = 0;
            }
        }
    }
}

/* Where two objects touch, the larger gives way. */
static void open_gaps(mn_grid *grid) {
    for (int i = 0; i < grid->rows * grid->columns; i++) {
        mn_cell *cell = &grid->cells[i];
        for (int place = 0; place < 8 && cell->object; place++) {
            const mn_cell *other = neighbour(grid, cell, place);
            cell->object = other->object && is_smaller(other, cell) ? 0 : cell->object;
        }
        grid->filled += cell->object > 0;
    }
}

int mn_grid_fill(mn_grid *grid, const mn_regions *regions, double side, mn_error *error) {
    const mn_region *largest = regions->each;
    for (int i = 1; i < regions->count; i++) {
        largest = regions->each[i].area > largest->area ? &regions->each[i] : largest;
    }
    const double least_area = fmin(DUST * side * side, largest->area);
    mn_pixel low = largest->pixels[0];
    mn_pixel high = low;
    for (int i = 0; i < regions->count; i++) {
        if (regions->each[i].area >= least_area) {
            mn_region_enclose(regions->each[i], &low, &high);
        }
    }
    free(grid->cells);
    *grid = (mn_grid){.columns = (int)((high.x - low.x + 1) / side) + 3,
                      .rows = (int)((high.y - low.y + 1) / side) + 3};
    MN_TRY(MN_NEW_ZEROED(grid->cells, (long long)grid->rows * grid->columns, error));
    for (int i = 0; i < regions->count; i++) {
        if (regions->each[i].area >= least_area) {
            paint(grid, regions->each[i], i, low, side);
        }
    }
    trim(grid, side);
    open_gaps(grid);
    return MN_OK;
}
