/* A buffer's user value is a list of the Lua values that its slots stand for. */
#include "api/replay.h"

#include "api/random.h"
#include "api/tensor.h"
#include "modules.h"

static void free_replay(void *replay) {
    mn_replay_free(replay);
}

static long long replay_bytes(const void *replay) {
    return mn_replay_bytes(replay);
}

static const object_type replay_type = {"mn.Replay", "meniscus.replay", free_replay, replay_bytes};

mn_replay_options option_replay(lua_State *L, int index) {
    const mn_replay_options usual = mn_replay_defaults();
    return (mn_replay_options){
        .capacity = option_int(L, index, "capacity", usual.capacity),
        .alpha = (float)option_number(L, index, "alpha", usual.alpha),
        .beta = (float)option_number(L, index, "beta", usual.beta),
    };
}

static int new_replay(lua_State *L) {
    check_options(L, 1, (const char *[]){"capacity", "alpha", "beta", NULL});
    const mn_replay_options options = option_replay(L, 1);
    mn_replay **replay = (mn_replay **)push_object(L, &replay_type);
    lua_newtable(L);
    lua_setiuservalue(L, -2, 1);
    mn_error error;
    return finish_object(L, mn_replay_new(options, replay, &error), &error);
}

static int add(lua_State *L) {
    mn_replay *replay = check_object(L, 1, &replay_type);
    luaL_argcheck(L, !lua_isnoneornil(L, 2), 2, "an experience cannot be nil");
    const long long slot = mn_replay_add(replay);
    lua_getiuservalue(L, 1, 1);
    lua_pushvalue(L, 2);
    lua_rawseti(L, -2, slot + 1);
    push_position(L, slot);
    return 1;
}

static int sample(lua_State *L) {
    const mn_replay *replay = check_object(L, 1, &replay_type);
    const long long count = luaL_checkinteger(L, 2);
    mn_random *random = check_random(L, 3);
    lua_getiuservalue(L, 1, 1);
    lua_newtable(L);
    mn_indices **slots = push_indices(L);
    mn_error error;
    finish_pair(L, mn_replay_sample(replay, count, random, slots, push_tensor(L), &error), &error);
    for (long long i = 0; i < count; i++) {
        lua_rawgeti(L, -4, (*slots)->data[i] + 1);
        lua_rawseti(L, -4, i + 1);
    }
    return 3;
}

static int update(lua_State *L) {
    mn_replay *replay = check_object(L, 1, &replay_type);
    const mn_indices *slots = check_indices(L, 2);
    mn_error error;
    check_status(L, mn_replay_update(replay, slots, check_tensor(L, 3), &error), &error);
    return 0;
}

static int get_length(lua_State *L) {
    lua_pushinteger(L, mn_replay_count(check_object(L, 1, &replay_type)));
    return 1;
}

static int to_text(lua_State *L) {
    lua_pushfstring(L, "replay buffer holding %I",
                    mn_replay_count(check_object(L, 1, &replay_type)));
    return 1;
}

int open_replay(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"add", add},          {"sample", sample},      {"update", update},
        {"__len", get_length}, {"__tostring", to_text}, {0}};
    static const luaL_Reg FUNCTIONS[] = {{"new", new_replay}, {0}};
    define_type(L, &replay_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
