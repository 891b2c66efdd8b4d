#pragma once

typedef struct mn_error mn_error;
typedef struct mn_image mn_image;
typedef struct mn_random mn_random;

/* A simulated shadowgraph of a jet that leaves a nozzle at the top of the frame. Lengths are in
 * pixels, and brightness runs from 0 to 1. */
typedef struct mn_shadowgraph_scene mn_shadowgraph_scene;
struct mn_shadowgraph_scene {
    int width, height;

    float nozzle_x, nozzle_y; /* the middle of the orifice */
    float nozzle_radius, orifice_radius;

    float length; /* from the orifice to the middle of the head */
    float tilt;   /* pixels to the right for each pixel down */
    float head_radius, ligament_radius;
    float ripple, ripple_phase; /* the ligament's swelling, as a share of its radius */

    /* The length of each break, or 0 where the ligament holds. */
    float exit_gap, middle_gap, front_gap;
    float middle; /* where that break lies, as a share of the ligament's length */

    /* How far an end that still holds has thinned, from 0 to 1. */
    float exit_necking, front_necking;

    float light;            /* in the middle of the frame */
    float slope_x, slope_y; /* the share by which it changes across the frame */
    float vignette;         /* the share that the corners lose */
    float shade, shade_x, shade_y, shade_radius; /* a soft shadow, and the share that it takes */
    float blur, noise;                           /* standard deviations */
};

/* Draws the scene as an 8-bit grey image. Only the noise is random. */
int mn_shadowgraph_draw(const mn_shadowgraph_scene *scene, mn_random *random, mn_image **out,
                        mn_error *error);
