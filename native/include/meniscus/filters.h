#pragma once

typedef struct mn_error mn_error;
typedef struct mn_image mn_image;
typedef struct mn_task mn_task;

/* A filter keeps an image's size, channels and format, and repeats its edge outwards. All but the
 * Gaussian look at a square of 2 * radius + 1 pixels a side. */
typedef enum {
    MN_FILTER_BOX,
    MN_FILTER_GAUSSIAN, /* the radius is its standard deviation */
    MN_FILTER_MEDIAN,
    MN_FILTER_MINIMUM, /* erodes a mask */
    MN_FILTER_MAXIMUM, /* dilates a mask */
    MN_FILTER_OPENING, /* the minimum, then the maximum: removes bright things that are smaller */
    MN_FILTER_CLOSING  /* the reverse: removes dark ones */
} mn_filter;

enum { MN_FILTER_MOST_RADIUS = 1000, MN_MEDIAN_MOST_RADIUS = 15 };

int mn_image_filter(const mn_image *image, int filter, float radius, const mn_task *task,
                    mn_image **out, mn_error *error);
