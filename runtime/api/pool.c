#include <meniscus/cut.h>
#include <meniscus/digest.h>
#include <meniscus/features.h>
#include <meniscus/pool.h>
#include <string.h>

#include "api/encoder.h"
#include "api/image.h"
#include "api/tensor.h"
#include "api/view.h"
#include "host/unicode.h"
#include "modules.h"
#include "pool/pool.h"
#include "progress.h"

/* Roughly, with its name and its file's facts. */
enum { BYTES_PER_ENTRY = 256 };

enum { MOST_SHARDS = 10000 };

static void free_pool(void *pool) {
    mn_pool_free(pool);
}

static long long pool_bytes(const void *pool) {
    return mn_pool_entry_count(pool) * BYTES_PER_ENTRY;
}

static void free_features(void *features) {
    mn_features_free(features);
}

static const object_type pool_type = {"mn.native.Pool", "meniscus.native.pool", free_pool,
                                      pool_bytes};
static const object_type features_type = {"mn.native.Features", "meniscus.native.pool",
                                          free_features, NULL};

static mn_pool *check_pool(lua_State *L) {
    return check_object(L, 1, &pool_type);
}

/* The second argument, as positions among `count` things. */
static const mn_indices *check_positions(lua_State *L, long long count) {
    const mn_indices *positions = check_indices(L, 2);
    for (long long i = 0; i < positions->count; i++) {
        if (positions->data[i] < 0 || positions->data[i] >= count) {
            luaL_error(L, "the pool is numbered from 1 to %I", (lua_Integer)count);
        }
    }
    return positions;
}

/* The strings of the list under `key` in the second argument, up to a null. Null without one. */
static const char **option_paths(lua_State *L, const char *key) {
    return push_field(L, 2, key) == LUA_TNIL ? NULL : check_texts(L, -1);
}

static int pool_open(lua_State *L) {
    lua_settop(L, 2);
    const char *path = check_text(L, 1);
    check_options(L, 2, (const char *[]){"files", "shard", "shards", "caches", NULL});
    mn_pool_choice choice = {.shards = option_int(L, 2, "shards", 0)};
    const int shard = option_int(L, 2, "shard", 1);
    luaL_argcheck(L, shard >= 1, 2, "shards are numbered from 1");
    choice.shard = shard - 1;
    choice.files = option_paths(L, "files");
    choice.caches = option_paths(L, "caches");
    mn_pool **pool = (mn_pool **)push_object(L, &pool_type);
    progress shown;
    progress_begin(L, &shown, choice.files ? NULL : "reading files");
    mn_error error;
    const int status = mn_pool_open(path, choice, &shown.task, pool, &error);
    progress_end(&shown);
    return finish_object(L, status, &error);
}

static int pool_digests(lua_State *L) {
    const mn_tensor *rows = check_tensor(L, 1);
    luaL_argcheck(L, rows->rank == 2 && rows->shape[1] > 0, 1, "a matrix with a row an item");
    const long long width = rows->shape[1];
    mn_digest *ids = push_scratch(L, rows->shape[0], sizeof *ids);
    for (long long row = 0; row < rows->shape[0]; row++) {
        ids[row] = mn_digest_of_bytes(rows->data + row * width, width * (long long)sizeof(float));
    }
    lua_pushlstring(L, (const char *)ids, (size_t)rows->shape[0] * sizeof *ids);
    return 1;
}

static int pool_npy_rows(lua_State *L) {
    const char *path = check_text(L, 1);
    const mn_indices *rows = check_indices(L, 2);
    long long total = 0;
    mn_error error;
    finish_object(L, mn_tensor_load_npy_rows(path, rows, push_tensor(L), &total, &error), &error);
    lua_pushinteger(L, total);
    return 2;
}

static int pool_of_table(lua_State *L) {
    lua_settop(L, 2);
    size_t size = 0;
    const mn_digest *ids = (const mn_digest *)luaL_checklstring(L, 1, &size);
    const long long count = (long long)(size / sizeof *ids);
    const char **names = lua_isnil(L, 2) ? NULL : check_texts(L, 2);
    luaL_argcheck(L, !names || (long long)lua_rawlen(L, 2) == count, 2, "one name a row");
    mn_error error;
    mn_pool **pool = (mn_pool **)push_object(L, &pool_type);
    return finish_object(L, mn_pool_of_table(ids, count, names, pool, &error), &error);
}

static int pool_has_digests(lua_State *L) {
    size_t size = 0;
    const mn_digest *ids = (const mn_digest *)luaL_checklstring(L, 3, &size);
    const mn_pool *pool = check_pool(L);
    const mn_indices *items = check_positions(L, mn_pool_item_count(pool));
    bool same = size == (size_t)items->count * sizeof *ids;
    for (long long i = 0; same && i < items->count; i++) {
        same = memcmp(&ids[i], mn_pool_item_id(pool, items->data[i]), sizeof *ids) == 0;
    }
    lua_pushboolean(L, same);
    return 1;
}

static int pool_part(lua_State *L) {
    const mn_pool *pool = check_pool(L);
    const mn_indices *entries = check_indices(L, 2);
    mn_error error;
    mn_pool **part = (mn_pool **)push_object(L, &pool_type);
    return finish_object(L, mn_pool_part(pool, entries, part, &error), &error);
}

static int pool_length(lua_State *L) {
    lua_pushinteger(L, mn_pool_item_count(check_pool(L)));
    return 1;
}

static int pool_entry_count(lua_State *L) {
    lua_pushinteger(L, mn_pool_entry_count(check_pool(L)));
    return 1;
}

static int translate(lua_State *L, long long (*count)(const mn_pool *),
                     long long (*lookup)(const mn_pool *, long long)) {
    const mn_pool *pool = check_pool(L);
    const mn_indices *positions = check_positions(L, count(pool));
    mn_indices **found = push_indices(L);
    mn_error error;
    check_status(L, mn_indices_new(positions->count, found, &error), &error);
    for (long long i = 0; i < positions->count; i++) {
        (*found)->data[i] = lookup(pool, positions->data[i]);
    }
    weigh_object(L, -1);
    return 1;
}

static int pool_items(lua_State *L) {
    return translate(L, mn_pool_entry_count, mn_pool_entry_item);
}

static int pool_first_entries(lua_State *L) {
    return translate(L, mn_pool_item_count, mn_pool_item_entry);
}

static int pool_names(lua_State *L) {
    const mn_pool *pool = check_pool(L);
    const mn_indices *entries = check_positions(L, mn_pool_entry_count(pool));
    lua_newtable(L);
    for (long long i = 0; i < entries->count; i++) {
        const char *name = mn_pool_entry_name(pool, entries->data[i]);
        (pool->survey.root ? push_spelling : lua_pushstring)(L, name);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int pool_ids(lua_State *L) {
    const mn_pool *pool = check_pool(L);
    const mn_indices *items = check_positions(L, mn_pool_item_count(pool));
    lua_newtable(L);
    for (long long i = 0; i < items->count; i++) {
        char text[MN_DIGEST_TEXT_SIZE];
        lua_pushstring(L, mn_digest_to_text(mn_pool_item_id(pool, items->data[i]), text));
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int pool_find(lua_State *L) {
    const mn_pool *pool = check_pool(L);
    mn_digest id;
    mn_error error;
    check_status(L, mn_digest_from_text(check_text(L, 2), &id, &error), &error);
    const long long item = mn_pool_find(pool, &id);
    lua_pushinteger(L, item + 1);
    return item >= 0 ? 1 : 0;
}

static int pool_find_name(lua_State *L) {
    long long item = 0;
    mn_error error;
    check_status(L, mn_pool_find_name(check_pool(L), check_text(L, 2), &item, &error), &error);
    lua_pushinteger(L, item + 1);
    return item >= 0 ? 1 : 0;
}

static int pool_problems(lua_State *L) {
    const mn_pool *pool = check_pool(L);
    lua_newtable(L);
    const mn_pool_problem *problem = NULL;
    for (long long i = 0; (problem = mn_pool_problem_at(pool, i)); i++) {
        lua_newtable(L);
        push_spelling(L, problem->name);
        lua_setfield(L, -2, "name");
        push_spelling(L, problem->message);
        lua_setfield(L, -2, "message");
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int pool_shard_sums(lua_State *L) {
    const mn_pool *pool = check_pool(L);
    const int shards = check_int(L, 2);
    luaL_argcheck(L, shards >= 1 && shards <= MOST_SHARDS, 2, "too many shards, or none");
    unsigned long long *sums = push_scratch(L, shards, sizeof *sums);
    mn_pool_shard_sums(pool, shards, sums);
    lua_newtable(L);
    for (int shard = 0; shard < shards; shard++) {
        lua_pushinteger(L, (lua_Integer)sums[shard]);
        lua_rawseti(L, -2, shard + 1);
    }
    return 1;
}

static int pool_cover(lua_State *L) {
    mn_pool_cover(check_pool(L), check_view(L, 2));
    return 0;
}

static int pool_leave_out_off_scale(lua_State *L) {
    mn_error error;
    check_status(L, mn_pool_leave_out_off_scale(check_pool(L), check_view(L, 2), &error), &error);
    return 0;
}

static int pool_read(lua_State *L) {
    const mn_pool *pool = check_pool(L);
    const int item = check_int(L, 2) - 1;
    mn_error error;
    return finish_object(L, mn_pool_read(pool, item, push_image(L), &error), &error);
}

static int pool_encode(lua_State *L) {
    mn_pool *pool = check_pool(L);
    const mn_encoder *encoder = check_encoder(L, 2);
    const mn_view *view = check_view(L, 3);
    mn_features **features = (mn_features **)push_object(L, &features_type);
    progress shown;
    progress_begin(L, &shown, pool->survey.passing ? NULL : "encoding images");
    mn_error error;
    const int status = mn_features_of_pool(pool, encoder, view, &shown.task, features, &error);
    progress_end(&shown);
    check_status(L, status, &error);
    lua_pushstring(L, mn_features_warning(*features));
    return 2;
}

static int pool_cached(lua_State *L) {
    const mn_pool *pool = check_pool(L);
    const mn_encoder *encoder = check_encoder(L, 2);
    const mn_view *view = check_view(L, 3);
    mn_error error;
    const int status = mn_features_cached(pool, encoder, view, push_indices(L), &error);
    return finish_object(L, status, &error);
}

static int pool_cut(lua_State *L) {
    mn_pool *pool = check_pool(L);
    const mn_view *view = check_view(L, 2);
    const mn_cut_options options = {check_text(L, 3), check_int(L, 4), check_int(L, 5),
                                    (float)luaL_checknumber(L, 6)};
    mn_tensor **objects = push_tensor(L);
    mn_tensor **parents = push_tensor(L);
    progress shown;
    progress_begin(L, &shown, "cutting images");
    mn_error error;
    const int status = mn_pool_cut(pool, view, options, &shown.task, objects, parents, &error);
    progress_end(&shown);
    finish_pair(L, status, &error);
    push_measures(L, *objects);
    return 2;
}

static int push_damage(lua_State *L, const mn_error *error) {
    lua_pushnil(L);
    lua_pushstring(L, error->message);
    return 2;
}

static int features_take(lua_State *L) {
    const mn_features *features = check_object(L, 1, &features_type);
    const mn_indices *items = check_indices(L, 2);
    mn_error error;
    const int status = mn_features_take(features, items, push_tensor(L), &error);
    return status == MN_DAMAGED ? push_damage(L, &error) : finish_object(L, status, &error);
}

static int features_save(lua_State *L) {
    const mn_features *features = check_object(L, 1, &features_type);
    const mn_indices *items = check_indices(L, 2);
    mn_error error;
    const int status = mn_features_save(features, items, check_text(L, 3), &error);
    if (status == MN_DAMAGED) {
        return push_damage(L, &error);
    }
    check_status(L, status, &error);
    return 0;
}

int open_pool(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"open", pool_open},
        {"of_table", pool_of_table},
        {"digests", pool_digests},
        {"npy_rows", pool_npy_rows},
        {0},
    };
    static const luaL_Reg POOL_METHODS[] = {
        {"__len", pool_length},
        {"entry_count", pool_entry_count},
        {"items", pool_items},
        {"first_entries", pool_first_entries},
        {"names", pool_names},
        {"ids", pool_ids},
        {"find", pool_find},
        {"find_name", pool_find_name},
        {"has_digests", pool_has_digests},
        {"problems", pool_problems},
        {"shard_sums", pool_shard_sums},
        {"cover", pool_cover},
        {"leave_out_off_scale", pool_leave_out_off_scale},
        {"read", pool_read},
        {"encode", pool_encode},
        {"cached", pool_cached},
        {"part", pool_part},
        {"cut", pool_cut},
        {0},
    };
    static const luaL_Reg FEATURES_METHODS[] = {
        {"take", features_take}, {"save", features_save}, {0}};
    define_type(L, &pool_type, POOL_METHODS);
    define_type(L, &features_type, FEATURES_METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
