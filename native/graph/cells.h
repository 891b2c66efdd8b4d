#pragma once

/* Shrinks a silhouette without changing what is joined to what. Averaging and a threshold would cut
 * a ligament that is thinner than a cell, and close a gap that is narrower than one. */

#include "image/regions.h"

typedef struct {
    int object;     /* the area of the region that has the cell; 0 if it is empty */
    int region;     /* which one that is */
    int covered;    /* its pixels here */
    mn_pixel pixel; /* the one nearest to the centre */
    float offset;   /* that one's squared distance from it */
} mn_cell;

/* The cells over the objects, with a border of empty ones. */
typedef struct {
    int columns, rows, filled;
    mn_cell *cells;
} mn_grid;

/* `side` is a cell's, in pixels. There must be an object. Replaces and frees `grid->cells`. */
int mn_grid_fill(mn_grid *grid, const mn_regions *regions, double side, mn_error *error);
