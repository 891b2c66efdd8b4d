#include <limits.h>
#include <meniscus/features.h>
#include <meniscus/folders.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "encoder/encoder.h"
#include "image/image.h"
#include "image/view.h"
#include "pool/pool.h"
#include "pool/segment.h"
#include "tensor/tensor.h"

/* The most work that a crash can cost, for each thread. */
enum { BATCH_PER_THREAD = 256 };

/* After reading this many, the cache's pages are let go, so that memory does not grow with a pool.
 */
enum { MANY_ROWS = 1024 };

struct mn_features {
    const float **rows; /* by item, into the segments */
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
    long long *missing; /* items, in the order of their files */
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
    char cache[PATH_MAX];
    MN_TRY(mn_folder_path(MN_FOLDER_CACHE, cache, sizeof cache, error));
    MN_SCOPED char *seen = NULL;
    MN_SCOPED char *key = NULL;
    MN_TRY(mn_view_to_text(view, &seen, error));
    MN_TRY(MN_FORMAT(key, error, "%s %d %s", mn_encoder_recipe(encoder), features->width, seen));
    char text[MN_DIGEST_TEXT_SIZE];
    const mn_digest digest = mn_digest_of_bytes(key, (long long)strlen(key));
    return MN_FORMAT(features->folder, error, "%s/features/%s", cache,
                     mn_digest_to_text(&digest, text));
}

static void adopt_rows(mn_features *features, const mn_segment *segment, const mn_pool *pool) {
    for (long long i = 0; i < segment->count; i++) {
        const long long item = mn_pool_find(pool, &segment->keys[i].item);
        if (item >= 0 && !features->rows[item]) {
            features->rows[item] = mn_segment_row(segment, i);
        }
    }
    mn_segment_unload(segment);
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

/* A failure that is the image's own costs only that image. */
static int encode_item(void *context, int worker, long long index, mn_error *error) {
    encoding *work = context;
    encoding_thread *thread = &work->threads[worker];
    const long long item = work->missing[work->first + index];
    MN_OWNED(mn_image) image = NULL;
    int status = read_item(work, thread, work->first + index, &image, error);
    if (status == MN_NO_MEMORY || status == MN_STOPPED) {
        return status;
    }
    if (status != MN_OK) {
        return MN_FORMAT(work->reasons[item], error, "%s", error->message);
    }
    if (!thread->workspace) {
        MN_TRY(mn_encoder_workspace_new(work->encoder, &thread->workspace, error));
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

static int report_overall(void *context, long long done, long long total) {
    (void)total;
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
    adopt_rows(features, segment, work->pool);
    return status;
}

static int encode_missing(mn_features *features, encoding *work, mn_error *error) {
    const mn_pool *pool = work->pool;
    MN_TRY(MN_NEW(work->missing, pool->item_count, error));
    for (const mn_pool_entry *entry = pool->entries; entry < pool->entries + pool->entry_count;
         entry++) {
        if (!features->rows[entry->item] && pool->items[entry->item] == entry) {
            work->missing[work->missing_count++] = entry->item;
        }
    }
    const long long batch = (long long)BATCH_PER_THREAD * work->thread_count;
    MN_TRY(MN_NEW_ZEROED(work->threads, work->thread_count, error));
    MN_TRY(MN_NEW(work->encoded, batch, error));
    for (; work->first < work->missing_count; work->first += batch) {
        const long long left = work->missing_count - work->first;
        MN_TRY(encode_batch(features, work, left < batch ? left : batch, error));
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
            features->rows[features->count++] = features->rows[item];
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
    MN_TRY(MN_NEW_ZEROED(features->rows, pool->item_count, error));
    if (!pool->survey.passing) {
        MN_TRY(name_folder(features, encoder, view, error));
        MN_TRY(mn_segment_list_open(features->folder, features->width, &features->cache, error));
    }
    for (long long i = 0; i < features->cache.count; i++) {
        adopt_rows(features, &features->cache.segments[i], pool);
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
        if (features->rows[item]) {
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
        free(features->rows);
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

static void unload(const mn_features *features) {
    for (long long i = 0; i < features->cache.count; i++) {
        mn_segment_unload(&features->cache.segments[i]);
    }
}

int mn_features_take(const mn_features *features, const mn_indices *items, mn_tensor **out,
                     mn_error *error) {
    MN_TRY(check_items(features, items, error));
    MN_TRY(mn_tensor_new_matrix(items->count, features->width, out, error));
    for (long long i = 0; i < items->count; i++) {
        memcpy((*out)->data + i * features->width, features->rows[items->data[i]],
               (size_t)features->width * sizeof(float));
    }
    if (items->count >= MANY_ROWS) {
        unload(features);
    }
    return MN_OK;
}

int mn_features_save(const mn_features *features, const mn_indices *items, const char *path,
                     mn_error *error) {
    MN_TRY(check_items(features, items, error));
    MN_SCOPED_OUTPUT output = {0};
    MN_TRY(mn_output_open(path, &output, error));
    mn_npy_write_header(output.stream, 2, (long long[]){items->count, features->width});
    for (long long i = 0; i < items->count; i++) {
        fwrite(features->rows[items->data[i]], sizeof(float), (size_t)features->width,
               output.stream);
        if (i % MANY_ROWS == 0) {
            unload(features);
        }
    }
    return mn_output_commit(&output, error);
}
