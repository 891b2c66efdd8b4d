#include "dqn/dqn.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dqn/dueling.h"
#include "tensor/tensor.h"

enum { WEIGHT_STREAM, CHOICE_STREAM };

mn_dqn_options mn_dqn_defaults(void) {
    const mn_replay_options replay = mn_replay_defaults();
    return (mn_dqn_options){
        .depth = 3,
        .hidden = {256, 256, 256},
        .rate = 0.001F,
        .discount = 0.99F,
        .epsilon = 0.1F,
        .batch = 8,
        .target_every = 10,
        .capacity = replay.capacity,
        .alpha = replay.alpha,
        .beta = replay.beta,
    };
}

static int check_training(mn_dqn_options options, mn_error *error) {
    MN_TRY(mn_check_range("rate", options.rate, 0, 1, error));
    MN_TRY(mn_check_range("discount", options.discount, 0, 1, error));
    MN_TRY(mn_check_range("epsilon", options.epsilon, 0, 1, error));
    MN_TRY(mn_check_range("batch", options.batch, 1, MN_DQN_MOST_BATCH, error));
    return mn_check_range("target_every", options.target_every, 1, 1e9, error);
}

int mn_dqn_around(const mn_network *network, mn_dqn_options options, mn_dqn **out,
                  mn_error *error) {
    MN_TRY(check_training(options, error));
    options.inputs = network->layers[0].inputs;
    options.depth = network->depth - 1;
    options.actions = network->layers[options.depth].outputs - 1;
    for (int i = 0; i < options.depth; i++) {
        options.hidden[i] = network->layers[i].outputs;
    }
    if (options.actions < 1) {
        return MN_FAIL(error, MN_INVALID, "an agent needs at least one action");
    }

    MN_OWNED(mn_dqn) agent = NULL;
    MN_TRY(MN_NEW_ZEROED(agent, 1, error));
    agent->options = options;
    mn_random_seed(&agent->random, options.seed, CHOICE_STREAM);
    const mn_replay_options replay = {options.capacity, options.alpha, options.beta};
    MN_TRY(mn_replay_new(replay, &agent->replay, error));
    MN_TRY(mn_network_copy(network, &agent->online, error));
    MN_TRY(mn_network_copy(network, &agent->target, error));
    MN_TRY(mn_adam_new(network, options.rate, &agent->adam, error));
    MN_TRY(mn_pass_new(network, options.batch, &agent->pass, error));
    MN_TRY(MN_NEW(agent->states, (long long)options.batch * options.inputs, error));
    *out = MN_TAKE(agent);
    return MN_OK;
}

int mn_dqn_new(mn_dqn_options options, mn_dqn **out, mn_error *error) {
    if (options.depth < 0 || options.depth > MN_DQN_MOST_HIDDEN) {
        return MN_FAIL(error, MN_INVALID, "an agent has at most %d hidden layers, not %d",
                       MN_DQN_MOST_HIDDEN, options.depth);
    }
    if (options.inputs < 1 || options.actions < 1 || options.actions > MN_MOST_PARAMETERS) {
        return MN_FAIL(error, MN_INVALID, "an agent cannot have %d inputs and %d actions",
                       options.inputs, options.actions);
    }
    int widths[MN_DQN_MOST_HIDDEN + 2] = {options.inputs};
    memcpy(widths + 1, options.hidden, sizeof options.hidden);
    widths[options.depth + 1] = options.actions + 1;
    MN_OWNED(mn_network) network = NULL;
    MN_TRY(mn_network_new(widths, options.depth + 1, &network, error));
    mn_random random;
    mn_random_seed(&random, options.seed, WEIGHT_STREAM);
    mn_network_randomise(network, MN_START_FAN_IN, &random);
    return mn_dqn_around(network, options, out, error);
}

static void forget(mn_experience *experience) {
    mn_tensor_free(experience->state);
    mn_tensor_free(experience->next_state);
    mn_tensor_free(experience->next_allowed);
}

void mn_dqn_free(mn_dqn *agent) {
    if (!agent) {
        return;
    }
    for (long long slot = 0; agent->experiences && slot < mn_replay_count(agent->replay); slot++) {
        forget(&agent->experiences[slot]);
    }
    free(agent->experiences);
    free(agent->states);
    mn_replay_free(agent->replay);
    mn_pass_free(agent->pass);
    mn_adam_free(agent->adam);
    mn_network_free(agent->target);
    mn_network_free(agent->online);
    free(agent);
}

const mn_dqn_options *mn_dqn_get_options(const mn_dqn *agent) {
    return &agent->options;
}

long long mn_dqn_bytes(const mn_dqn *agent) {
    const long long step = 2LL * agent->options.inputs + agent->options.actions;
    const long long floats = 5 * agent->online->count + step * mn_replay_count(agent->replay);
    return floats * (long long)sizeof(float) + mn_replay_bytes(agent->replay);
}

static int check_size(const mn_tensor *tensor, int size, const char *name, mn_error *error) {
    if (tensor && tensor->count != size) {
        return MN_FAIL(error, MN_INVALID, "%s must have %d numbers, not %s", name, size,
                       mn_shape_of(tensor).text);
    }
    return tensor ? mn_check_finite(tensor, name, error) : MN_OK;
}

static bool allows(const mn_tensor *mask, long long action) {
    return !mask || mask->data[action] != 0;
}

/* -1 if no action is allowed. */
static long long best_action(const float *values, const mn_tensor *mask, int actions) {
    long long best = -1;
    for (int action = 0; action < actions; action++) {
        if (allows(mask, action) && (best < 0 || values[action] > values[best])) {
            best = action;
        }
    }
    return best;
}

int mn_dqn_values(mn_dqn *agent, const mn_tensor *state, mn_tensor **out, mn_error *error) {
    MN_TRY(check_size(state, agent->options.inputs, "the state", error));
    MN_TRY(mn_tensor_new_vector(agent->options.actions, out, error));
    memcpy((*out)->data, mn_dueling_forward(agent->online, state->data, 1, agent->pass),
           agent->options.actions * sizeof(float));
    return MN_OK;
}

int mn_dqn_choose(mn_dqn *agent, const mn_tensor *state, const mn_tensor *allowed, long long *out,
                  mn_error *error) {
    const int actions = agent->options.actions;
    MN_TRY(check_size(allowed, actions, "the mask of allowed actions", error));
    MN_OWNED(mn_tensor) values = NULL;
    MN_TRY(mn_dqn_values(agent, state, &values, error));
    if (mn_random_uniform(&agent->random) < agent->options.epsilon) {
        /* With a number for every action, closing one leaves a random pick of any other alone. */
        for (int action = 0; action < actions; action++) {
            values->data[action] = (float)mn_random_uniform(&agent->random);
        }
    }
    const long long best = best_action(values->data, allowed, actions);
    if (best < 0) {
        return MN_FAIL(error, MN_INVALID, "no action is allowed");
    }
    *out = best;
    return MN_OK;
}

static int copy_if_any(const mn_tensor *tensor, mn_tensor **out, mn_error *error) {
    return tensor ? mn_tensor_copy(tensor, out, error) : MN_OK;
}

int mn_dqn_remember(mn_dqn *agent, mn_dqn_step step, mn_error *error) {
    const mn_dqn_options options = agent->options;
    if (!step.state || step.action < 0 || step.action >= options.actions) {
        return MN_FAIL(error, MN_INVALID, "a step needs a state, and one of the %d actions",
                       options.actions);
    }
    if (!isfinite(step.reward)) {
        return MN_FAIL(error, MN_INVALID, "a reward must be finite, not %g", step.reward);
    }
    MN_TRY(check_size(step.state, options.inputs, "the state", error));
    MN_TRY(check_size(step.next_state, options.inputs, "the next state", error));
    MN_TRY(check_size(step.next_allowed, options.actions, "the mask of allowed actions", error));

    const long long used = mn_replay_count(agent->replay);
    MN_TRY(MN_RESERVE(agent->experiences, agent->room, used + 1, error));
    MN_OWNED(mn_tensor) state = NULL;
    MN_OWNED(mn_tensor) next_state = NULL;
    MN_OWNED(mn_tensor) next_allowed = NULL;
    MN_TRY(mn_tensor_copy(step.state, &state, error));
    MN_TRY(copy_if_any(step.next_state, &next_state, error));
    MN_TRY(copy_if_any(step.next_allowed, &next_allowed, error));

    const long long slot = mn_replay_add(agent->replay);
    if (slot < used) {
        forget(&agent->experiences[slot]);
    }
    agent->experiences[slot] = (mn_experience){MN_TAKE(state), MN_TAKE(next_state),
                                               MN_TAKE(next_allowed), step.action, step.reward};
    return MN_OK;
}

/* Lays out the states of some slots, or their next states, as the rows of a batch. */
static void gather(mn_dqn *agent, const mn_indices *slots, bool next) {
    const long long inputs = agent->options.inputs;
    for (long long row = 0; row < slots->count; row++) {
        const mn_experience *step = &agent->experiences[slots->data[row]];
        const mn_tensor *state = next && step->next_state ? step->next_state : step->state;
        memcpy(agent->states + row * inputs, state->data, inputs * sizeof(float));
    }
}

/* Double Q-learning: the online network picks the next action, and the target network values it. */
static void find_targets(mn_dqn *agent, const mn_indices *slots, long long *picks, float *targets) {
    const int batch = agent->options.batch, actions = agent->options.actions;
    gather(agent, slots, true);
    const float *values = mn_dueling_forward(agent->online, agent->states, batch, agent->pass);
    for (long long row = 0; row < batch; row++) {
        const mn_experience *step = &agent->experiences[slots->data[row]];
        const float *own = values + row * (actions + 1);
        picks[row] = step->next_state ? best_action(own, step->next_allowed, actions) : -1;
    }
    values = mn_dueling_forward(agent->target, agent->states, batch, agent->pass);
    for (long long row = 0; row < batch; row++) {
        const float future = picks[row] < 0 ? 0 : values[row * (actions + 1) + picks[row]];
        targets[row] =
            agent->experiences[slots->data[row]].reward + agent->options.discount * future;
    }
}

int mn_dqn_learn(mn_dqn *agent, double *loss, mn_indices **slots, mn_error *error) {
    const mn_dqn_options options = agent->options;
    MN_OWNED(mn_indices) drawn = NULL;
    MN_OWNED(mn_tensor) weights = NULL;
    MN_OWNED(mn_tensor) errors = NULL;
    MN_SCOPED long long *actions = NULL;
    MN_SCOPED float *targets = NULL;
    MN_TRY(mn_tensor_new_vector(options.batch, &errors, error));
    MN_TRY(MN_NEW(actions, options.batch, error));
    MN_TRY(MN_NEW(targets, options.batch, error));
    MN_TRY(mn_replay_sample(agent->replay, options.batch, &agent->random, &drawn, &weights, error));

    find_targets(agent, drawn, actions, targets);
    gather(agent, drawn, false);
    const float *values =
        mn_dueling_forward(agent->online, agent->states, options.batch, agent->pass);
    for (long long row = 0; row < options.batch; row++) {
        actions[row] = agent->experiences[drawn->data[row]].action;
        errors->data[row] = values[row * (options.actions + 1) + actions[row]] - targets[row];
    }
    /* This refuses errors that are not finite, before they can spoil the network. */
    MN_TRY(mn_replay_update(agent->replay, drawn, errors, error));

    *loss = 0;
    float *slopes = targets;
    for (int row = 0; row < options.batch; row++) {
        const float share = weights->data[row] * errors->data[row] / (float)options.batch;
        *loss += (double)share * errors->data[row];
        slopes[row] = 2 * share;
    }
    mn_dueling_descend(agent->online, agent->pass, actions, slopes, agent->adam);
    if (agent->adam->steps % options.target_every == 0) {
        memcpy(agent->target->parameters, agent->online->parameters,
               agent->online->count * sizeof(float));
    }
    *slots = MN_TAKE(drawn);
    return MN_OK;
}
