#include <string.h>

#include "image/image.h"
#include "pool/pool.h"

void mn_pool_reader_close(mn_pool_reader *reader) {
    mn_image_file_free(reader->file);
    mn_video_free(reader->video);
    *reader = (mn_pool_reader){0};
}

static int read_page(mn_pool_reader *reader, const char *path, int page, mn_image **out,
                     mn_error *error) {
    if (!reader->file) {
        MN_TRY(mn_image_file_open(path, &reader->file, error));
    }
    return mn_image_file_decode(reader->file, page, out, error);
}

static int read_frame(mn_pool_reader *reader, const char *path, int frame, mn_image **out,
                      mn_error *error) {
    if (!reader->video || mn_video_position(reader->video) > frame) {
        mn_video_free(MN_TAKE(reader->video));
        MN_TRY(mn_video_open(path, frame, &reader->video, error));
    }
    while (mn_video_position(reader->video) <= frame) {
        mn_image_free(MN_TAKE(*out));
        MN_TRY(mn_video_read(reader->video, out, error));
        if (!*out) {
            return MN_FAIL(error, MN_DAMAGED, "%s ends before frame %d", path, frame + 1);
        }
    }
    return MN_OK;
}

int mn_pool_read_with(const mn_pool *pool, mn_pool_reader *reader, long long item, mn_image **out,
                      mn_error *error) {
    if (item < 0 || item >= pool->item_count) {
        return MN_FAIL(error, MN_INVALID, "the pool has no such item");
    }
    const mn_pool_entry *entry = pool->items[item];
    if (!entry->file) {
        return MN_FAIL(error, MN_INVALID, "a table of features has no images");
    }
    if (reader->source != entry->file) {
        mn_pool_reader_close(reader);
        reader->source = entry->file;
    }
    MN_SCOPED char *path = NULL;
    MN_OWNED(mn_image) image = NULL;
    MN_TRY(MN_FORMAT(path, error, "%s%s", pool->survey.root, entry->file->path));
    MN_TRY((mn_is_video(path) ? read_frame : read_page)(reader, path, entry->page, &image, error));

    /* Otherwise the new content's features would be cached under the old content's hash. */
    struct stat facts;
    const mn_stamp stamp = stat(path, &facts) == 0 ? mn_stamp_of(&facts) : (mn_stamp){0};
    if (memcmp(&stamp, &entry->file->facts.stamp, sizeof stamp) != 0) {
        return MN_FAIL(error, MN_DAMAGED, "%s changed while it was being read", path);
    }
    *out = MN_TAKE(image);
    return MN_OK;
}

int mn_pool_read(const mn_pool *pool, long long item, mn_image **out, mn_error *error) {
    __attribute__((cleanup(mn_pool_reader_close))) mn_pool_reader reader = {0};
    return mn_pool_read_with(pool, &reader, item, out, error);
}
