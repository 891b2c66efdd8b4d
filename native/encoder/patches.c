#include "encoder/patches.h"

#include <string.h>

#include "encoder/weights.h"

int mn_patches_load(const mn_tower_source *source, const char *name, int side, mn_patches *patches,
                    mn_error *error) {
    *patches = (mn_patches){NULL, side, source->outline.side, source->outline.shape.width};
    const int grid = patches->image_side / side;
    const mn_linear_shape shape = {grid * grid, MN_CHANNELS * side * side, patches->width,
                                   source->arithmetic.delicate};
    return mn_weights_linear(source->archive, name, NULL, shape, &patches->linear, error);
}

/* Copies a square of each plane, from `corner` in the first, into patch[channels][side][side]. */
static void cut_patch(const mn_patches *self, const float *corner, float *patch) {
    for (int channel = 0; channel < MN_CHANNELS; channel++) {
        for (int y = 0; y < self->side; y++, patch += self->side) {
            memcpy(patch, corner + (channel * self->image_side + y) * self->image_side,
                   self->side * sizeof *patch);
        }
    }
}

int mn_patches_embed(const mn_patches *patches, mn_tower_workspace *workspace, float *tokens,
                     mn_error *error) {
    const int side = patches->side;
    const int grid = patches->image_side / side;
    const float *planes = workspace->planes.data;
    mn_linear_workspace *linear = &workspace->transformer.workers[0].linear;
    MN_TRY(mn_buffer_reserve(&workspace->patch, MN_CHANNELS * side * side, sizeof(float), error));
    MN_TRY(mn_linear_begin(patches->linear, linear, grid * grid, error));
    for (int i = 0; i < grid * grid; i++) {
        cut_patch(patches, planes + (i / grid * patches->image_side + i % grid) * side,
                  workspace->patch.data);
        mn_linear_put(patches->linear, linear, i, workspace->patch.data);
    }
    MN_TRY(mn_linear_run(patches->linear, linear, error));
    for (int i = 0; i < grid * grid; i++) {
        mn_linear_get(patches->linear, linear, i, tokens + i * patches->width);
    }
    return MN_OK;
}
