#include <math.h>
#include <meniscus/cut.h>
#include <meniscus/masks.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "image/resize.h"
#include "image/view.h"
#include "pool/pool.h"
#include "tensor/tensor.h"

typedef struct {
    mn_tensor *objects; /* null if the image was left out */
    float area;
} parent;

typedef struct {
    const mn_pool *pool;
    const mn_view *view;
    mn_cut_options options;
    mn_pool_reader *readers; /* by thread */
    int threads;
    parent *parents; /* by item */
    char **reasons;  /* by item: why it was left out */
    long long count;
} cutting;

static void end_cutting(cutting *work) {
    for (int i = 0; work->readers && i < work->threads; i++) {
        mn_pool_reader_close(&work->readers[i]);
    }
    for (long long i = 0; i < work->count; i++) {
        mn_tensor_free(work->parents[i].objects);
        free(work->reasons[i]);
    }
    free(work->readers);
    free(work->parents);
    free(work->reasons);
}

/* A crop stays within the region, which is all that is known to be picture. */
static mn_box box_around(const float *measures, int margin, mn_box region) {
    const int left = (int)fmax(measures[MN_MEASURE_LEFT] - margin, region.left);
    const int top = (int)fmax(measures[MN_MEASURE_TOP] - margin, region.top);
    const double right = measures[MN_MEASURE_LEFT] + measures[MN_MEASURE_WIDTH] + margin;
    const double bottom = measures[MN_MEASURE_TOP] + measures[MN_MEASURE_HEIGHT] + margin;
    return (mn_box){left, top, (int)fmin(right, region.left + region.width) - left,
                    (int)fmin(bottom, region.top + region.height) - top};
}

/* PNG holds no floats, so those become 16 bits from the view's black to its white. */
static int save_crop(const cutting *work, const mn_image *image, mn_box box, const char *path,
                     mn_error *error) {
    MN_OWNED(mn_image) crop = NULL;
    MN_TRY(mn_image_crop(image, box, &crop, error));
    if (crop->format == MN_SAMPLES_FLOAT) {
        MN_OWNED(mn_image) floats = MN_TAKE(crop);
        mn_scale scale;
        MN_TRY(mn_view_range(work->view, floats, &scale, error));
        MN_TRY(mn_resize_into(floats, scale.black, scale.white, box.width, box.height,
                              MN_SAMPLES_U16, 0, UINT16_MAX, &crop, error));
    }
    crop->um_per_px = work->options.um_per_px;
    return mn_image_save_png(crop, path, error);
}

static int cut_image(cutting *work, long long item, const mn_image *image, mn_error *error) {
    MN_OWNED(mn_image) mask = NULL;
    MN_OWNED(mn_image) searched = NULL;
    MN_OWNED(mn_tensor) objects = NULL;
    mn_view_facts facts;
    mn_box region = mn_steps_region(&work->view->steps);
    region = region.width ? region : (mn_box){0, 0, image->width, image->height};
    MN_TRY(mn_view_objects(work->view, image, work->options.least_area, &mask, &facts, error));
    MN_TRY(mn_image_crop(mask, region, &searched, error)); /* its edge is the one that counts */
    MN_TRY(mn_mask_measure(searched, &objects, error));
    if (objects->shape[0] > MN_CUT_MOST_OBJECTS) {
        return MN_FAIL(error, MN_MISFIT,
                       "it has %lld objects, past the limit of %d; raise --least-area",
                       objects->shape[0], MN_CUT_MOST_OBJECTS);
    }
    char id[MN_DIGEST_TEXT_SIZE];
    mn_digest_to_text(mn_pool_item_id(work->pool, item), id);
    for (long long i = 0; i < objects->shape[0]; i++) {
        float *row = objects->data + i * MN_MEASURES;
        row[MN_MEASURE_X] += region.left;
        row[MN_MEASURE_LEFT] += region.left;
        row[MN_MEASURE_Y] += region.top;
        row[MN_MEASURE_TOP] += region.top;
        MN_SCOPED char *path = NULL;
        MN_TRY(MN_FORMAT(path, error, "%s/%s_%lld.png", work->options.folder, id, i + 1));
        MN_TRY(save_crop(work, image, box_around(row, work->options.margin, region), path, error));
    }
    work->parents[item] = (parent){MN_TAKE(objects), facts.area};
    return MN_OK;
}

/* Goes by entry, so that the pages of a stack are read in order. */
static int cut_entry(void *context, int worker, long long index, mn_error *error) {
    cutting *work = context;
    const mn_pool_entry *entry = &work->pool->entries[index];
    const long long item = entry->item;
    if (work->pool->items[item] != entry) {
        return MN_OK;
    }
    MN_OWNED(mn_image) image = NULL;
    int status = mn_pool_read_with(work->pool, &work->readers[worker], item, &image, error);
    if (status != MN_OK) {
        return mn_excuse(status, &work->reasons[item], error);
    }
    status = cut_image(work, item, image, error);
    return status == MN_MISFIT ? MN_FORMAT(work->reasons[item], error, "%s%s: %s",
                                           work->pool->survey.root, entry->name, error->message)
                               : status;
}

static int gather(const cutting *work, mn_tensor **objects, mn_tensor **parents, mn_error *error) {
    long long total = 0;
    for (long long i = 0; i < work->count; i++) {
        total += work->parents[i].objects ? work->parents[i].objects->shape[0] : 0;
    }
    MN_OWNED(mn_tensor) all = NULL;
    MN_TRY(mn_tensor_new_matrix(total, MN_MEASURES, &all, error));
    MN_TRY(mn_tensor_new_matrix(work->pool->item_count, 2, parents, error));
    float *rows = all->data;
    float *summary = (*parents)->data;
    for (const parent *each = work->parents; each < work->parents + work->count; each++) {
        if (each->objects) {
            rows = mempcpy(rows, each->objects->data, each->objects->count * sizeof *rows);
            *summary++ = (float)each->objects->shape[0];
            *summary++ = each->area;
        }
    }
    *objects = MN_TAKE(all);
    return MN_OK;
}

int mn_pool_cut(mn_pool *pool, const mn_view *view, mn_cut_options options, const mn_task *task,
                mn_tensor **objects, mn_tensor **parents, mn_error *error) {
    if (!pool->survey.root) {
        return MN_FAIL(error, MN_INVALID, "a table of features has no images to cut");
    }
    if (options.um_per_px != 0 && !(options.um_per_px >= 1e-5F && options.um_per_px <= 1e9F)) {
        return MN_FAIL(error, MN_INVALID, "a pixel must be from 1e-5 to 1e9 micrometres, not %g",
                       options.um_per_px);
    }
    if (options.margin < 0 || !options.folder) {
        return MN_FAIL(error, MN_INVALID, "crops need a folder, and a margin of 0 or more");
    }
    const mn_task settled = mn_task_settle(task);
    __attribute__((cleanup(end_cutting)))
    cutting work = {.pool = pool, .view = view, .options = options, .threads = settled.threads};
    MN_TRY(MN_NEW_ZEROED(work.readers, work.threads, error));
    MN_TRY(MN_NEW_ZEROED(work.parents, pool->item_count, error));
    MN_TRY(MN_NEW_ZEROED(work.reasons, pool->item_count, error));
    work.count = pool->item_count;
    MN_TRY(mn_parallel(pool->entry_count, cut_entry, &work, &settled, error));
    MN_TRY(mn_pool_leave_out(pool, work.reasons, error));
    return gather(&work, objects, parents, error);
}
