#pragma once

typedef struct mn_error mn_error;
typedef struct mn_image mn_image;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;

/* A mask is an image of one 8-bit channel: 0 on the background, and 255, or anything else, on
 * objects. An object's pixels join at corners too. Objects are in the reading order of their first
 * pixels. A colour image's value is the mean of its channels. */

/* The value that best parts an image's pixels into two groups (Otsu 1979). */
int mn_image_otsu(const mn_image *image, float *level, mn_error *error);

/* Marks the pixels above `level`, or else those that are not. With a radius above 0, the level
 * counts from the mean of the square around each pixel. */
int mn_image_threshold(const mn_image *image, float level, int radius, _Bool above,
                       const mn_task *task, mn_image **out, mn_error *error);

/* Adds to the objects any background that they enclose. */
int mn_mask_fill_holes(const mn_image *mask, mn_image **out, mn_error *error);

/* An image of floats: each object's number, from 1, on a background of 0. */
int mn_mask_number(const mn_image *mask, mn_image **out, mn_error *error);

/* Lengths are in pixels. docs/objects.md defines each. */
typedef enum {
    MN_MEASURE_X,
    MN_MEASURE_Y,
    MN_MEASURE_LEFT,
    MN_MEASURE_TOP,
    MN_MEASURE_WIDTH,
    MN_MEASURE_HEIGHT,
    MN_MEASURE_AREA,
    MN_MEASURE_DIAMETER,
    MN_MEASURE_FERET,
    MN_MEASURE_PERIMETER,
    MN_MEASURE_MAJOR_AXIS,
    MN_MEASURE_MINOR_AXIS,
    MN_MEASURE_THICKNESS,
    MN_MEASURE_ECCENTRICITY,
    MN_MEASURE_ELONGATION,
    MN_MEASURE_ROUNDNESS,
    MN_MEASURE_SOLIDITY,
    MN_MEASURE_TOUCHES_EDGE,
    MN_MEASURES
} mn_measure;

/* A matrix with a row for each object and a column for each mn_measure. */
int mn_mask_measure(const mn_image *mask, mn_tensor **out, mn_error *error);

/* Draws around each object, on a colour copy of an 8-bit picture of the mask's size. The objects
 * take the `count` colours (0xRRGGBB) in turn. */
int mn_mask_outline(const mn_image *mask, const mn_image *picture, const int *colours,
                    long long count, mn_image **out, mn_error *error);
