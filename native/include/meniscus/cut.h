#pragma once

typedef struct mn_error mn_error;
typedef struct mn_pool mn_pool;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;
typedef struct mn_view mn_view;

typedef struct {
    const char *folder; /* where the crops go; it must exist */
    int least_area;     /* as for mn_view_objects */
    int margin;         /* in pixels, around each object's box */
    float um_per_px;    /* 0 if unknown */
} mn_cut_options;

/* An image with more is taken for a texture, and left out. */
enum { MN_CUT_MOST_OBJECTS = 20000 };

/* Saves each object that the view finds in the pool's images as ID_N.png, by its image's hash and
 * its number from 1. Images that cannot be read or do not fit the view are left out of the pool.
 * `objects` gets a row of mn_measure for each object, in the order of the items that remain, and
 * `parents` a row for each of those: its number of objects, and the area that was searched. */
int mn_pool_cut(mn_pool *pool, const mn_view *view, mn_cut_options options, const mn_task *task,
                mn_tensor **objects, mn_tensor **parents, mn_error *error);
