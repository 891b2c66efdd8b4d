#include "dqn/dqn.h"

#include "api/network.h"
#include "api/replay.h"
#include "api/tensor.h"
#include "modules.h"

static void free_agent(void *agent) {
    mn_dqn_free(agent);
}

static long long agent_bytes(const void *agent) {
    return mn_dqn_bytes(agent);
}

static const object_type agent_type = {"mn.Agent", "meniscus.dqn", free_agent, agent_bytes};

static const mn_tensor *tensor_if_any(lua_State *L, int index) {
    return lua_toboolean(L, index) ? check_tensor(L, index) : NULL;
}

static const mn_tensor *tensor_field(lua_State *L, int index, const char *key) {
    push_field(L, index, key);
    return tensor_if_any(L, lua_gettop(L));
}

static int new_agent(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    check_options(
        L, 1,
        (const char *[]){"inputs", "actions", "hidden", "rate", "discount", "epsilon", "batch",
                         "target_every", "capacity", "alpha", "beta", "seed", NULL});
    mn_dqn_options options = mn_dqn_defaults();
    const mn_replay_options replay = option_replay(L, 1);
    options.inputs = option_int(L, 1, "inputs", 0);
    options.actions = option_int(L, 1, "actions", 0);
    options.rate = (float)option_number(L, 1, "rate", options.rate);
    options.discount = (float)option_number(L, 1, "discount", options.discount);
    options.epsilon = (float)option_number(L, 1, "epsilon", options.epsilon);
    options.batch = option_int(L, 1, "batch", options.batch);
    options.target_every = option_int(L, 1, "target_every", options.target_every);
    options.capacity = replay.capacity;
    options.alpha = replay.alpha;
    options.beta = replay.beta;
    options.seed = option_int(L, 1, "seed", options.seed);
    options.depth = option_hidden(L, 1, options.hidden, MN_DQN_MOST_HIDDEN, options.depth);
    mn_error error;
    return finish_object(L, mn_dqn_new(options, (mn_dqn **)push_object(L, &agent_type), &error),
                         &error);
}

static int load(lua_State *L) {
    const char *path = check_text(L, 1);
    mn_error error;
    return finish_object(L, mn_dqn_load(path, (mn_dqn **)push_object(L, &agent_type), &error),
                         &error);
}

static int save(lua_State *L) {
    const mn_dqn *agent = check_object(L, 1, &agent_type);
    mn_error error;
    check_status(L, mn_dqn_save(agent, check_text(L, 2), &error), &error);
    return 0;
}

static int values(lua_State *L) {
    mn_dqn *agent = check_object(L, 1, &agent_type);
    const mn_tensor *state = check_tensor(L, 2);
    mn_error error;
    return finish_object(L, mn_dqn_values(agent, state, push_tensor(L), &error), &error);
}

static int choose(lua_State *L) {
    mn_dqn *agent = check_object(L, 1, &agent_type);
    const mn_tensor *state = check_tensor(L, 2);
    long long action = 0;
    mn_error error;
    check_status(L, mn_dqn_choose(agent, state, tensor_if_any(L, 3), &action, &error), &error);
    push_position(L, action);
    return 1;
}

static int remember(lua_State *L) {
    mn_dqn *agent = check_object(L, 1, &agent_type);
    luaL_checktype(L, 2, LUA_TTABLE);
    mn_dqn_step step = {.reward = (float)luaL_checknumber(L, 3)};
    step.action = option_int(L, 2, "action", 0) - 1LL;
    step.state = tensor_field(L, 2, "state");
    step.next_state = tensor_field(L, 2, "next_state");
    step.next_allowed = tensor_field(L, 2, "next_allowed");
    mn_error error;
    check_status(L, mn_dqn_remember(agent, step, &error), &error);
    weigh_object(L, 1);
    return 0;
}

static int learn(lua_State *L) {
    mn_dqn *agent = check_object(L, 1, &agent_type);
    double loss = 0;
    mn_error error;
    finish_object(L, mn_dqn_learn(agent, &loss, push_indices(L), &error), &error);
    lua_pushnumber(L, loss);
    lua_insert(L, -2);
    return 2;
}

static int layers(lua_State *L) {
    const mn_dqn *agent = check_object(L, 1, &agent_type);
    return push_layers(L, agent->online);
}

static int to_text(lua_State *L) {
    const mn_dqn_options *options = mn_dqn_get_options(check_object(L, 1, &agent_type));
    lua_pushfstring(L, "agent with %d inputs and %d actions", options->inputs, options->actions);
    return 1;
}

int open_dqn(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"values", values}, {"choose", choose}, {"remember", remember},  {"learn", learn},
        {"layers", layers}, {"save", save},     {"__tostring", to_text}, {0}};
    static const luaL_Reg FUNCTIONS[] = {{"new", new_agent}, {"load", load}, {0}};
    define_type(L, &agent_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
