#include <meniscus/features.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/folders.h"
#include "base/parallel.h"
#include "encoder/encoder.h"
#include "image/image.h"
#include "image/view.h"
#include "pool/pool.h"
#include "pool/segment.h"
#include "tensor/tensor.h"

/* The most work that a crash can cost, for each thread. */
enum { BATCH_PER_THREAD = 256 };

/* Beyond this, the cache's pages are let go once read, so that memory does not grow with a pool. */
enum { MOST_RESIDENT_BYTES = 256 << 20 };

typedef struct {
    bool known;
    int segment, row;
} place;

struct mn_features {
    place *places; /* by item */
    long long count;
    int width;
    mn_segment_list cache;
    char *folder;
    mn_error warning;
};

MN_DEFINE_OWNED(mn_features)

typedef struct {
    mn_encoder_workspace *workspace;
    mn_pool_reader reader;
} encoding_thread;

typedef struct {
    const mn_pool *pool;
    const mn_encoder *encoder;
    const mn_view *view;
    const mn_task *task;
    encoding_thread *threads;
    int thread_count;
    char **reasons;     /* by item: why it could not be read */
    long long *missing; /* items */
    long long missing_count;

    /* Threads take turns at one reader for videos, whose frames come only in order. */
    mn_pool_reader video_reader;
    pthread_mutex_t lock;
    pthread_cond_t turn_over;
    long long turn;

    /* The batch in hand: */
    long long first;
    float *rows;
    bool *encoded;
} encoding;

static void end_encoding(encoding *work) {
    for (int i = 0; work->threads && i < work->thread_count; i++) {
        mn_encoder_workspace_free(work->threads[i].workspace);
        mn_pool_reader_close(&work->threads[i].reader);
    }
    mn_pool_reader_close(&work->video_reader);
    free(work->threads);
    free(work->missing);
    free(work->encoded);
}

static int name_folder(mn_features *features, const mn_encoder *encoder, const mn_view *view,
                       mn_error *error) {
    MN_SCOPED char *seen = NULL;
    MN_SCOPED char *key = NULL;
    MN_TRY(mn_view_to_text(view, &seen, error));
    MN_TRY(MN_FORMAT(key, error, "%s %d %s", mn_encoder_recipe(encoder), features->width, seen));
    char path[PATH_MAX];
    MN_TRY(mn_cache_path("features", mn_digest_of_string(key), path, error));
    return MN_FORMAT(features->folder, error, "%s", path);
}

/* Reads only the keys. A row is checked when it is taken, since most never are. */
static void adopt_rows(mn_features *features, int index, const mn_pool *pool) {
    mn_segment *segment = &features->cache.segments[index];
    bool used = false;
    for (int row = 0; row < segment->count; row++) {
        const long long item = mn_pool_find(pool, &segment->keys[row].item);
        if (item >= 0 && !features->places[item].known) {
            features->places[item] = (place){true, index, row};
            used = true;
        }
    }
    if (!used) {
        mn_segment_close(segment);
    } else if (segment->mapping.bytes) {
        mn_segment_mark_used(segment, features->folder);
        mn_segment_unload(segment);
    }
}

static int read_item(encoding *work, encoding_thread *thread, long long turn, mn_image **out,
                     mn_error *error) {
    const long long item = work->missing[turn];
    const bool video = mn_is_video(work->pool->items[item]->file->path);
    pthread_mutex_lock(&work->lock);
    while (work->turn != turn) {
        pthread_cond_wait(&work->turn_over, &work->lock);
    }
    const int status =
        video ? mn_pool_read_with(work->pool, &work->video_reader, item, out, error) : MN_OK;
    work->turn++;
    pthread_cond_broadcast(&work->turn_over);
    pthread_mutex_unlock(&work->lock);
    return video ? status : mn_pool_read_with(work->pool, &thread->reader, item, out, error);
}

static int encode_item(void *context, int worker, long long index, mn_error *error) {
    encoding *work = context;
    encoding_thread *thread = &work->threads[worker];
    const long long item = work->missing[work->first + index];
    MN_OWNED(mn_image) image = NULL;
    int status = read_item(work, thread, work->first + index, &image, error);
    if (status != MN_OK) {
        return mn_excuse(status, &work->reasons[item], error);
    }
    if (!thread->workspace) {
        MN_TRY(mn_encoder_workspace_new(work->encoder, &thread->workspace, error));
        const long long each = work->thread_count / work->missing_count;
        mn_encoder_workspace_set_threads(thread->workspace, each > 1 ? (int)each : 1);
    }
    float *row = work->rows + index * mn_encoder_width(work->encoder);
    status = mn_encoder_encode(work->encoder, thread->workspace, work->view, image, row, error);
    if (status == MN_MISFIT) {
        return MN_FORMAT(work->reasons[item], error, "%s%s: %s", work->pool->survey.root,
                         work->pool->items[item]->name, error->message);
    }
    work->encoded[index] = status == MN_OK;
    return status;
}

static int report_overall(void *context, long long done, MN_UNUSED long long total) {
    const encoding *work = context;
    return mn_task_report(work->task, work->first + done, work->missing_count, NULL);
}

static int encode_batch(mn_features *features, encoding *work, long long count, mn_error *error) {
    mn_segment_list *cache = &features->cache;
    MN_TRY(MN_RESERVE(cache->segments, cache->capacity, cache->count + 1, error));
    mn_segment *segment = &cache->segments[cache->count];
    MN_TRY(mn_segment_new(count, features->width, segment, error));
    cache->count++;

    work->rows = (float *)segment->rows;
    memset(work->encoded, false, (size_t)count);
    const mn_task batch = {work->thread_count, report_overall, work};
    const int status = mn_parallel(count, encode_item, work, &batch, error);

    for (long long i = 0; i < count; i++) {
        if (work->encoded[i]) {
            mn_segment_append(segment, mn_pool_item_id(work->pool, work->missing[work->first + i]),
                              work->rows + i * features->width);
        }
    }
    if (segment->count > 0 && features->folder) {
        mn_segment_publish(segment, features->folder, &features->warning);
    }
    adopt_rows(features, (int)cache->count - 1, work->pool);
    return status;
}

/* Lone images go in the order of the items, so that a run of items is a run in the cache too.
 * Stacks and videos follow, each in its own order. */
static void list_missing(const mn_features *features, encoding *work) {
    const mn_pool *pool = work->pool;
    for (long long item = 0; item < pool->item_count; item++) {
        if (!features->places[item].known && pool->items[item]->file->facts.pages == 1) {
            work->missing[work->missing_count++] = item;
        }
    }
    for (const mn_pool_entry *entry = pool->entries; entry < pool->entries + pool->entry_count;
         entry++) {
        if (entry->file->facts.pages > 1 && !features->places[entry->item].known &&
            pool->items[entry->item] == entry) {
            work->missing[work->missing_count++] = entry->item;
        }
    }
}

static int encode_missing(mn_features *features, encoding *work, mn_error *error) {
    MN_TRY(MN_NEW(work->missing, work->pool->item_count, error));
    list_missing(features, work);
    const long long batch = (long long)BATCH_PER_THREAD * work->thread_count;
    MN_TRY(MN_NEW_ZEROED(work->threads, work->thread_count, error));
    MN_TRY(MN_NEW(work->encoded, batch, error));
    for (; work->first < work->missing_count; work->first += batch) {
        MN_TRY(encode_batch(features, work, mn_least(work->missing_count - work->first, batch),
                            error));
    }
    return MN_OK;
}

static int complete(mn_features *features, mn_pool *pool, encoding *work, mn_error *error) {
    const long long items = pool->item_count;
    MN_TRY(MN_NEW_ZEROED(work->reasons, items, error));
    int status = encode_missing(features, work, error);
    status = status ? status : mn_pool_leave_out(pool, work->reasons, error);
    for (long long item = 0; item < items; item++) {
        if (!work->reasons[item]) {
            features->places[features->count++] = features->places[item];
        }
        free(work->reasons[item]);
    }
    free(work->reasons);
    return status;
}

static int open_cache(const mn_pool *pool, const mn_encoder *encoder, const mn_view *view,
                      mn_features **out, mn_error *error) {
    if (!pool->survey.root) {
        return MN_FAIL(error, MN_INVALID, "a table of features has no images to encode");
    }
    MN_OWNED(mn_features) features = NULL;
    MN_TRY(MN_NEW_ZEROED(features, 1, error));
    features->width = mn_encoder_width(encoder);
    MN_TRY(MN_NEW_ZEROED(features->places, pool->item_count, error));
    if (!pool->survey.passing) {
        MN_TRY(name_folder(features, encoder, view, error));
        MN_TRY(mn_segment_list_open(features->folder, features->width, &features->cache, error));
    }
    for (int i = 0; i < features->cache.count; i++) {
        adopt_rows(features, i, pool);
    }
    *out = MN_TAKE(features);
    return MN_OK;
}

int mn_features_cached(const mn_pool *pool, const mn_encoder *encoder, const mn_view *view,
                       mn_indices **out, mn_error *error) {
    MN_OWNED(mn_features) features = NULL;
    MN_TRY(open_cache(pool, encoder, view, &features, error));
    MN_TRY(mn_indices_new(pool->item_count, out, error));
    (*out)->count = 0;
    for (int item = 0; item < pool->item_count; item++) {
        if (features->places[item].known) {
            (*out)->data[(*out)->count++] = item;
        }
    }
    return MN_OK;
}

int mn_features_of_pool(mn_pool *pool, const mn_encoder *encoder, const mn_view *view,
                        const mn_task *task, mn_features **out, mn_error *error) {
    MN_OWNED(mn_features) features = NULL;
    MN_TRY(open_cache(pool, encoder, view, &features, error));
    __attribute__((cleanup(end_encoding))) encoding work = {.pool = pool,
                                                            .encoder = encoder,
                                                            .view = view,
                                                            .task = task,
                                                            .lock = PTHREAD_MUTEX_INITIALIZER,
                                                            .turn_over = PTHREAD_COND_INITIALIZER,
                                                            .thread_count = mn_task_threads(task)};
    MN_TRY(complete(features, pool, &work, error));
    *out = MN_TAKE(features);
    return MN_OK;
}

void mn_features_free(mn_features *features) {
    if (features) {
        mn_segment_list_close(&features->cache);
        free(features->places);
        free(features->folder);
        free(features);
    }
}

const char *mn_features_warning(const mn_features *features) {
    return features->warning.code == MN_OK ? NULL : features->warning.message;
}

static int check_items(const mn_features *features, const mn_indices *items, mn_error *error) {
    for (long long i = 0; i < items->count; i++) {
        if (items->data[i] < 0 || items->data[i] >= features->count) {
            return MN_FAIL(error, MN_INVALID, "the pool has only %lld items", features->count);
        }
    }
    return MN_OK;
}

static int read_row(const mn_features *features, const mn_indices *items, long long index,
                    float *out, mn_error *error) {
    const place here = features->places[items->data[index]];
    const mn_segment *segment = &features->cache.segments[here.segment];
    const float *row = mn_segment_row(segment, here.row);
    if (!row) {
        MN_TRY(mn_segment_list_repair(&features->cache, features->folder, error));
        return MN_FAIL(error, MN_DAMAGED, "features in %s are damaged; delete that folder",
                       features->folder);
    }
    const long long size = features->width * (long long)sizeof *row;
    memcpy(out, row, (size_t)size);
    const bool leaving = index + 1 == items->count ||
                         features->places[items->data[index + 1]].segment != here.segment;
    if (leaving && features->count * size > MOST_RESIDENT_BYTES) {
        mn_segment_unload(segment);
    }
    return MN_OK;
}

int mn_features_take(const mn_features *features, const mn_indices *items, mn_tensor **out,
                     mn_error *error) {
    MN_TRY(check_items(features, items, error));
    MN_OWNED(mn_tensor) rows = NULL;
    MN_TRY(mn_tensor_new_matrix(items->count, features->width, &rows, error));
    for (long long i = 0; i < items->count; i++) {
        MN_TRY(read_row(features, items, i, rows->data + i * features->width, error));
    }
    *out = MN_TAKE(rows);
    return MN_OK;
}

int mn_features_save(const mn_features *features, const mn_indices *items, const char *path,
                     mn_error *error) {
    MN_TRY(check_items(features, items, error));
    MN_SCOPED float *row = NULL;
    MN_TRY(MN_NEW(row, features->width, error));
    MN_SCOPED_OUTPUT output = {0};
    MN_TRY(mn_output_open(path, &output, error));
    mn_npy_write_header(output.stream, 2, (long long[]){items->count, features->width});
    for (long long i = 0; i < items->count; i++) {
        MN_TRY(read_row(features, items, i, row, error));
        fwrite(row, sizeof *row, (size_t)features->width, output.stream);
    }
    return mn_output_commit(&output, error);
}
