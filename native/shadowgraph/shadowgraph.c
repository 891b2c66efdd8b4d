/* The liquid is a chain of spheres along the jet's axis. Each pixel keeps how deep it lies in the
 * deepest of them, so that blur is one smooth step of that depth. */
#include <math.h>
#include <meniscus/random.h>
#include <meniscus/shadowgraph.h>

#include "base/vectorise.h"
#include "image/image.h"

static const float LONGEST = 4096;
static const float SHADOW = 0.06F; /* the share of the light that reaches the darkest places */

typedef struct {
    float *depths; /* negative outside */
    float *glints; /* the share of the light that the liquid lets through */
} silhouette;

static int check_scene(const mn_shadowgraph_scene *scene, mn_error *error) {
    const struct {
        const char *name;
        float value, least, most;
    } limits[] = {
#define LIMIT(field, least, most) {"a scene's " #field, (float)scene->field, least, most}
        LIMIT(width, 1, LONGEST),
        LIMIT(height, 1, LONGEST),
        LIMIT(nozzle_x, 0, LONGEST),
        LIMIT(nozzle_y, 0, LONGEST),
        LIMIT(nozzle_radius, 0, LONGEST),
        LIMIT(orifice_radius, 1, 100),
        LIMIT(length, scene->head_radius + 1, LONGEST),
        LIMIT(tilt, -1, 1),
        LIMIT(head_radius, 1, 100),
        LIMIT(ligament_radius, 0, 100),
        LIMIT(ripple, 0, 1),
        LIMIT(ripple_phase, -100, 100),
        LIMIT(exit_gap, 0, LONGEST),
        LIMIT(middle_gap, 0, LONGEST),
        LIMIT(front_gap, 0, LONGEST),
        LIMIT(middle, 0, 1),
        LIMIT(exit_necking, 0, 1),
        LIMIT(front_necking, 0, 1),
        LIMIT(light, 0, 1),
        LIMIT(slope_x, -2, 2),
        LIMIT(slope_y, -2, 2),
        LIMIT(vignette, 0, 1),
        LIMIT(shade, 0, 1),
        LIMIT(shade_x, -LONGEST, LONGEST),
        LIMIT(shade_y, -LONGEST, LONGEST),
        LIMIT(shade_radius, 0, LONGEST),
        LIMIT(blur, 0.1F, 10),
        LIMIT(noise, 0, 1),
#undef LIMIT
    };
    for (int i = 0; i < MN_COUNT(limits); i++) {
        MN_TRY(mn_check_range(limits[i].name, limits[i].value, limits[i].least, limits[i].most,
                              error));
    }
    return MN_OK;
}

/* From 0 at 0 to 1 at 1, level at both ends. */
static inline float smooth_step(float x) {
    const float t = mn_clamp_unit(x);
    return t * t * (3 - 2 * t);
}

/* What a break from `start` to `start + gap` leaves of the radius at `z`: threads taper to it. */
static float pinch(float z, float start, float gap, float taper) {
    const float distance = fmaxf(start - z, z - start - gap);
    return gap == 0 ? 1 : distance < 0 ? 0 : 0.3F + 0.7F * smooth_step(distance / taper);
}

/* The same for a neck at `place` that has not broken yet. */
static float thin(float z, float place, float necking, float taper) {
    return 1 - 0.7F * necking * (1 - smooth_step(fabsf(z - place) / taper));
}

/* The radius at `z` below the orifice, without the head. */
static float radius_at(const mn_shadowgraph_scene *scene, float z) {
    const float orifice = scene->orifice_radius;
    const float ligament = scene->ligament_radius;
    const float neck = scene->length - scene->head_radius;
    const float wavelength = 9 * ligament + 1; /* Rayleigh's fastest-growing disturbance */
    const float swell =
        1 + scene->ripple * sinf(2 * (float)M_PI * z / wavelength + scene->ripple_phase);
    float radius = ligament * swell * (0.8F + 0.4F * z / scene->length);

    /* Where it holds, the ligament flares into the head and into the meniscus, until it necks. */
    if (scene->front_gap == 0) {
        const float flare = scene->head_radius * (1.01F - scene->front_necking);
        radius += 0.8F * (scene->head_radius - radius) * expf((z - scene->length) / flare);
        radius *= thin(z, neck - ligament, scene->front_necking, 4 * ligament);
    } else if (z > neck) {
        return 0;
    }
    if (scene->exit_gap == 0) {
        radius +=
            (0.8F * orifice - radius) * expf(-z / (orifice * (1.5F - 1.3F * scene->exit_necking)));
        radius *= thin(z, 1.3F * orifice, scene->exit_necking, 5 * ligament);
    } else if (z <= orifice) {
        return 0.7F * orifice * (1 - z / orifice) * (1 - z / orifice);
    }
    return radius * pinch(z, orifice, scene->exit_gap, 6 * ligament) *
           pinch(z, neck * scene->middle - scene->middle_gap / 2, scene->middle_gap, 8 * ligament) *
           pinch(z, neck - scene->front_gap, scene->front_gap, 3 * ligament);
}

/* A sphere is a lens: light gets straight through its middle, unless blur hides so small a spot. */
static void add_sphere(const mn_shadowgraph_scene *scene, float z, float radius,
                       silhouette liquid) {
    const float centre_x = scene->nozzle_x + scene->tilt * z;
    const float centre_y = scene->nozzle_y + z;
    const float reach = radius + 3 * scene->blur;
    const float brightest = 0.9F * smooth_step(radius / (12 * scene->blur));
    const int left = (int)fmaxf(centre_x - reach, 0);
    const int right = (int)fminf(centre_x + reach + 1, (float)scene->width);
    const int bottom = (int)fminf(centre_y + reach + 1, (float)scene->height);
    for (int y = (int)fmaxf(centre_y - reach, 0); y < bottom; y++) {
        for (int x = left; x < right; x++) {
            const float dx = (float)x - centre_x;
            const float dy = (float)y - centre_y;
            const float distance = sqrtf(dx * dx + dy * dy);
            const int i = y * scene->width + x;
            const float glint = brightest * smooth_step(1.1F - distance / (0.36F * radius));
            liquid.depths[i] = mn_most_float(radius - distance, liquid.depths[i]);
            liquid.glints[i] = mn_most_float(glint, liquid.glints[i]);
        }
    }
}

/* `row` holds noise, and gains the light that passes the nozzle and the liquid. */
MN_VECTORISED static void expose_row(const mn_shadowgraph_scene *given, int y, const float *depths,
                                     const float *glints, float *restrict row) {
    const mn_shadowgraph_scene scene = *given;
    const float v = (float)y / (float)scene.height - 0.5F;
    const float above_tip = scene.nozzle_y - (float)y;
    const float nozzle_radius = scene.nozzle_radius + 0.25F * above_tip;
    const float sharpness = 1 / (4 * scene.blur);
    const float nozzle_cover = smooth_step(0.5F + above_tip * sharpness);
    for (int x = 0; x < scene.width; x++) {
        const float u = (float)x / (float)scene.width - 0.5F;
        const float dx = (float)x - scene.shade_x;
        const float dy = (float)y - scene.shade_y;
        const float shaded = smooth_step(1 - sqrtf(dx * dx + dy * dy) / (scene.shade_radius + 1));
        const float light = scene.light * (1 - scene.shade * shaded) *
                            (1 + scene.slope_x * u + scene.slope_y * v) *
                            (1 - 2 * scene.vignette * (u * u + v * v));
        const float in_nozzle = nozzle_radius - fabsf((float)x - scene.nozzle_x);
        const float clear = (1 - smooth_step(0.5F + depths[x] * sharpness) * (1 - glints[x])) *
                            (1 - smooth_step(0.5F + in_nozzle * sharpness) * nozzle_cover);
        row[x] = UINT8_MAX * (light * (SHADOW + (1 - SHADOW) * clear) + scene.noise * row[x]);
    }
}

/* The sum of four random bytes is close enough to normal for a sensor, and far quicker to make. */
static void fill_with_noise(mn_random *random, float *row, int width) {
    unsigned long long bits = 0;
    for (int x = 0; x < width; x++) {
        bits = x % 2 ? bits >> 32 : mn_random_bits(random);
        const int sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24 & 255);
        row[x] = (float)(sum - 510) * (1 / 147.8F);
    }
}

int mn_shadowgraph_draw(const mn_shadowgraph_scene *scene, mn_random *random, mn_image **out,
                        mn_error *error) {
    MN_TRY(check_scene(scene, error));
    const int width = scene->width;
    const int count = width * scene->height;
    MN_SCOPED float *space = NULL;
    MN_TRY(MN_NEW_ZEROED(space, 2 * count + width, error));
    const silhouette liquid = {.depths = space, .glints = space + count};
    float *row = space + 2 * count;
    for (int i = 0; i < count; i++) {
        liquid.depths[i] = -LONGEST;
    }
    for (int z = 0; z < (int)scene->length; z++) {
        const float radius = radius_at(scene, (float)z);
        if (radius > 0) {
            add_sphere(scene, (float)z, radius, liquid);
        }
    }
    add_sphere(scene, scene->length, scene->head_radius, liquid);

    MN_TRY(mn_image_new(width, scene->height, 1, MN_SAMPLES_U8, out, error));
    mn_image frame = **out;
    for (int y = 0; y < scene->height; y++) {
        fill_with_noise(random, row, width);
        expose_row(scene, y, liquid.depths + y * width, liquid.glints + y * width, row);
        for (int x = 0; x < width; x++) {
            mn_image_put(&frame, y * width + x, row[x]);
        }
    }
    return MN_OK;
}
