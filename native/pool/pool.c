#include "pool/pool.h"

#include <math.h>
#include <meniscus/tensor.h>
#include <meniscus/view.h>
#include <stdlib.h>
#include <string.h>

#include "base/checksum.h"
#include "image/view.h"

enum { ITEMS_PER_BUCKET = 2 };

static int by_id_then_place(const void *a, const void *b) {
    const mn_pool_entry *first = *(mn_pool_entry *const *)a;
    const mn_pool_entry *second = *(mn_pool_entry *const *)b;
    const int order = memcmp(&first->id, &second->id, sizeof first->id);
    return order ? order : (first > second) - (first < second);
}

/* Hashes are spread evenly, so their first bytes say nearly where they belong. */
static long long bucket_of(const mn_pool *pool, const mn_digest *id) {
    unsigned start = 0;
    memcpy(&start, id, sizeof start);
    return (long long)(__builtin_bswap32(start) * (unsigned long long)pool->bucket_count >> 32);
}

/* Leaves in `buckets` where each begins among the entries in `items`. */
static void deal_into_buckets(mn_pool *pool) {
    memset(pool->buckets, 0, (size_t)(pool->bucket_count + 1) * sizeof *pool->buckets);
    for (long long i = 0; i < pool->entry_count; i++) {
        pool->buckets[bucket_of(pool, &pool->entries[i].id)]++;
    }
    for (long long bucket = 0; bucket < pool->bucket_count; bucket++) {
        pool->buckets[bucket + 1] += pool->buckets[bucket];
    }
    for (long long i = 0; i < pool->entry_count; i++) {
        pool->items[--pool->buckets[bucket_of(pool, &pool->entries[i].id)]] = &pool->entries[i];
    }
}

/* `items` has room for every entry. */
static void number_items(mn_pool *pool) {
    free(MN_TAKE(pool->by_name));
    deal_into_buckets(pool);
    mn_pool_entry **items = pool->items;
    long long count = 0;
    for (long long *bucket = pool->buckets; bucket < pool->buckets + pool->bucket_count; bucket++) {
        const long long first = bucket[0];
        qsort(items + first, (size_t)(bucket[1] - first), sizeof *items, by_id_then_place);
        bucket[0] = count;
        for (long long i = first; i < bucket[1]; i++) {
            mn_pool_entry *entry = items[i];
            if (i == first || memcmp(&entry->id, &items[count - 1]->id, sizeof entry->id) != 0) {
                items[count++] = entry;
            }
            entry->item = count - 1;
        }
    }
    pool->item_count = pool->buckets[pool->bucket_count] = count;
}

static int make_room(mn_pool *pool, long long entries, mn_error *error) {
    pool->bucket_count = entries / ITEMS_PER_BUCKET + 1;
    MN_TRY(MN_NEW(pool->entries, entries, error));
    MN_TRY(MN_NEW(pool->buckets, pool->bucket_count + 1, error));
    return MN_NEW(pool->items, entries, error);
}

static int add_problem(mn_pool *pool, const char *name, const char *message, mn_error *error) {
    MN_TRY(MN_RESERVE(pool->problems, pool->problem_capacity, pool->problem_count + 1, error));
    MN_SCOPED char *copy = NULL;
    mn_pool_problem *problem = &pool->problems[pool->problem_count];
    MN_TRY(MN_FORMAT(copy, error, "%s", name));
    MN_TRY(MN_FORMAT(problem->message, error, "%s", message));
    problem->name = MN_TAKE(copy);
    pool->problem_count++;
    return MN_OK;
}

/* Labels are stored under these ids, so this can never change: a lone image's is its file's
 * SHA-256, and a page's is the SHA-256 of that hash as text, "#" and the page from 1. */
static int add_page(mn_pool *pool, mn_surveyed_file *file, int page, mn_error *error) {
    mn_pool_entry *entry = &pool->entries[pool->entry_count++];
    *entry = (mn_pool_entry){.id = file->facts.content, .file = file, .page = page};
    if (file->facts.pages == 1) {
        return MN_FORMAT(entry->name, error, "%s", file->path);
    }
    char text[MN_DIGEST_TEXT_SIZE];
    MN_SCOPED char *key = NULL;
    MN_TRY(MN_FORMAT(key, error, "%s#%d", mn_digest_to_text(&entry->id, text), page + 1));
    entry->id = mn_digest_of_string(key);
    return MN_FORMAT(entry->name, error, "%s#%d", file->path, page + 1);
}

int mn_pool_open(const char *path, mn_pool_choice choice, const mn_task *task, mn_pool **out,
                 mn_error *error) {
    MN_OWNED(mn_pool) pool = NULL;
    MN_TRY(MN_NEW_ZEROED(pool, 1, error));
    mn_survey *survey = &pool->survey;
    MN_TRY(mn_survey_take(path, choice, task, survey, error));

    long long pages = 0;
    for (long long i = 0; i < survey->count; i++) {
        pages += survey->files[i].facts.pages;
    }
    MN_TRY(make_room(pool, pages, error));
    for (long long i = 0; i < survey->count; i++) {
        mn_surveyed_file *file = &survey->files[i];
        if (file->problem) {
            MN_TRY(add_problem(pool, file->path, file->problem, error));
        }
        for (int page = 0; page < file->facts.pages; page++) {
            MN_TRY(add_page(pool, file, page, error));
        }
    }
    number_items(pool);
    *out = MN_TAKE(pool);
    return MN_OK;
}

int mn_pool_of_table(const mn_digest *ids, long long count, const char *const *names, mn_pool **out,
                     mn_error *error) {
    MN_OWNED(mn_pool) pool = NULL;
    MN_TRY(MN_NEW_ZEROED(pool, 1, error));
    MN_TRY(make_room(pool, count, error));
    for (long long row = 0; row < count; row++) {
        mn_pool_entry *entry = &pool->entries[pool->entry_count++];
        *entry = (mn_pool_entry){.id = ids[row]};
        MN_TRY(names ? MN_FORMAT(entry->name, error, "%s", names[row])
                     : MN_FORMAT(entry->name, error, "%lld", row + 1));
    }
    number_items(pool);
    *out = MN_TAKE(pool);
    return MN_OK;
}

static int copy_entry(mn_pool *part, const mn_pool_entry *original, mn_error *error) {
    mn_survey *survey = &part->survey;
    mn_pool_entry *entry = &part->entries[part->entry_count++];
    *entry = (mn_pool_entry){.id = original->id, .page = original->page};
    MN_TRY(MN_FORMAT(entry->name, error, "%s", original->name));
    if (!original->file) {
        return MN_OK;
    }
    if (entry > part->entries && strcmp(entry[-1].file->path, original->file->path) == 0) {
        entry->file = entry[-1].file;
        return MN_OK;
    }
    entry->file = &survey->files[survey->count++];
    *entry->file = (mn_surveyed_file){.facts = original->file->facts};
    return MN_FORMAT(entry->file->path, error, "%s", original->file->path);
}

/* A part has no index, which would replace the whole pool's. */
int mn_pool_part(const mn_pool *pool, const mn_indices *entries, mn_pool **out, mn_error *error) {
    MN_OWNED(mn_pool) part = NULL;
    MN_TRY(MN_NEW_ZEROED(part, 1, error));
    MN_TRY(make_room(part, entries->count, error));
    if (pool->survey.root) {
        MN_TRY(MN_FORMAT(part->survey.root, error, "%s", pool->survey.root));
        MN_TRY(MN_NEW(part->survey.files, entries->count, error));
        part->survey.passing = pool->survey.passing;
    }
    for (long long i = 0; i < entries->count; i++) {
        if (entries->data[i] < 0 || entries->data[i] >= pool->entry_count) {
            return MN_FAIL(error, MN_INVALID, "the pool has only %lld entries", pool->entry_count);
        }
        MN_TRY(copy_entry(part, &pool->entries[entries->data[i]], error));
    }
    number_items(part);
    *out = MN_TAKE(part);
    return MN_OK;
}

void mn_pool_free(mn_pool *pool) {
    if (!pool) {
        return;
    }
    for (long long i = 0; i < pool->entry_count; i++) {
        free(pool->entries[i].name);
    }
    for (long long i = 0; i < pool->problem_count; i++) {
        free(pool->problems[i].name);
        free(pool->problems[i].message);
    }
    mn_survey_clear(&pool->survey);
    free(pool->entries);
    free(pool->items);
    free(pool->buckets);
    free(pool->by_name);
    free(pool->problems);
    free(pool);
}

int mn_pool_leave_out(mn_pool *pool, char *const *reasons, mn_error *error) {
    const long long known_problems = pool->problem_count;
    for (long long i = 0; i < pool->entry_count; i++) {
        const mn_pool_entry *entry = &pool->entries[i];
        if (reasons[entry->item]) {
            MN_TRY(add_problem(pool, entry->name, reasons[entry->item], error));
        }
    }
    if (pool->problem_count == known_problems) {
        return MN_OK;
    }
    long long kept = 0;
    for (long long i = 0; i < pool->entry_count; i++) {
        const mn_pool_entry *entry = &pool->entries[i];
        if (!reasons[entry->item]) {
            pool->entries[kept++] = *entry;
            continue;
        }
        if (entry->file->facts.pages == 1) {
            entry->file->facts.pages = 0;
            entry->file->facts.suspect = true;
        }
        free(entry->name);
    }
    pool->entry_count = kept;
    number_items(pool);
    mn_survey_remember(&pool->survey);
    return MN_OK;
}

static int find_off_scale(const mn_pool *pool, const mn_view *view, char **reasons,
                          mn_error *error) {
    for (long long item = 0; item < pool->item_count; item++) {
        const mn_surveyed_file *file = pool->items[item]->file;
        for (int format = 0; file && file->facts.pages == 1 && format < MN_SAMPLE_FORMATS;
             format++) {
            mn_error misfit;
            if (mn_view_check_range(view, format, file->facts.low[format], file->facts.high[format],
                                    &misfit) != MN_OK) {
                MN_TRY(MN_FORMAT(reasons[item], error, "%s%s: %s", pool->survey.root, file->path,
                                 misfit.message));
            }
        }
    }
    return MN_OK;
}

int mn_pool_leave_out_off_scale(mn_pool *pool, const mn_view *view, mn_error *error) {
    const long long items = pool->item_count;
    MN_SCOPED char **reasons = NULL;
    MN_TRY(MN_NEW_ZEROED(reasons, items, error));
    int status = find_off_scale(pool, view, reasons, error);
    status = status ? status : mn_pool_leave_out(pool, reasons, error);
    for (long long item = 0; item < items; item++) {
        free(reasons[item]);
    }
    return status;
}

long long mn_pool_item_count(const mn_pool *pool) {
    return pool->item_count;
}

long long mn_pool_entry_count(const mn_pool *pool) {
    return pool->entry_count;
}

const mn_digest *mn_pool_item_id(const mn_pool *pool, long long item) {
    return item >= 0 && item < pool->item_count ? &pool->items[item]->id : NULL;
}

long long mn_pool_item_entry(const mn_pool *pool, long long item) {
    return item >= 0 && item < pool->item_count ? pool->items[item] - pool->entries : -1;
}

const char *mn_pool_entry_name(const mn_pool *pool, long long entry) {
    return entry >= 0 && entry < pool->entry_count ? pool->entries[entry].name : NULL;
}

long long mn_pool_entry_item(const mn_pool *pool, long long entry) {
    return entry >= 0 && entry < pool->entry_count ? pool->entries[entry].item : -1;
}

const mn_pool_problem *mn_pool_problem_at(const mn_pool *pool, long long index) {
    return index >= 0 && index < pool->problem_count ? &pool->problems[index] : NULL;
}

static int id_against_item(const void *id, const void *item) {
    return memcmp(id, &(*(mn_pool_entry *const *)item)->id, sizeof(mn_digest));
}

long long mn_pool_find(const mn_pool *pool, const mn_digest *id) {
    const long long *bucket = &pool->buckets[bucket_of(pool, id)];
    mn_pool_entry **found = bsearch(id, pool->items + bucket[0], (size_t)(bucket[1] - bucket[0]),
                                    sizeof *pool->items, id_against_item);
    return found ? found - pool->items : -1;
}

/* The slot that holds this name, or else the empty one that would. */
static mn_pool_entry **slot_for(const mn_pool *pool, const char *name) {
    const unsigned long long slots = 2 * pool->entry_count + 1;
    unsigned long long slot = mn_checksum(name, strlen(name), 0) % slots;
    while (pool->by_name[slot] && strcmp(pool->by_name[slot]->name, name) != 0) {
        slot = (slot + 1) % slots;
    }
    return &pool->by_name[slot];
}

int mn_pool_find_name(mn_pool *pool, const char *name, long long *item, mn_error *error) {
    if (!pool->by_name) {
        MN_TRY(MN_NEW_ZEROED(pool->by_name, 2 * pool->entry_count + 1, error));
        for (long long i = 0; i < pool->entry_count; i++) {
            mn_pool_entry *entry = &pool->entries[i];
            mn_pool_entry **slot = slot_for(pool, entry->name);
            entry->ambiguous = *slot && ((*slot)->ambiguous || (*slot)->item != entry->item);
            *slot = entry;
        }
    }
    const mn_pool_entry *found = *slot_for(pool, name);
    *item = found && !found->ambiguous ? found->item : -1;
    return MN_OK;
}

void mn_pool_shard_sums(const mn_pool *pool, int shards, unsigned long long *sums) {
    for (int shard = 0; shard < shards; shard++) {
        sums[shard] = 0;
    }
    for (long long i = 0; shards > 0 && i < pool->survey.count; i++) {
        const mn_surveyed_file *file = &pool->survey.files[i];
        if (file->facts.pages || file->facts.suspect || file->problem) {
            sums[mn_survey_shard(file->path, shards)] +=
                mn_checksum(file->path, strlen(file->path), file->facts.stamp.size);
        }
    }
}

void mn_pool_cover(const mn_pool *pool, mn_view *view) {
    for (int format = 0; format < MN_SAMPLE_FORMATS; format++) {
        float low = INFINITY;
        float high = -low;
        for (long long i = 0; i < pool->survey.count; i++) {
            const mn_file_facts *facts = &pool->survey.files[i].facts;
            if (facts->pages) {
                low = fminf(low, facts->low[format]);
                high = fmaxf(high, facts->high[format]);
            }
        }
        if (low <= high) {
            mn_view_cover(view, format, low, high);
        }
    }
}
