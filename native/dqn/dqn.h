#pragma once

#include <meniscus/dqn.h>

#include "nn/adam.h"
#include "replay/replay.h"

/* A remembered step. Without `next_allowed`, every action is allowed. */
typedef struct {
    mn_tensor *state, *next_state, *next_allowed;
    long long action;
    float reward;
} mn_experience;

struct mn_dqn {
    mn_dqn_options options;
    mn_random random;
    mn_network *online, *target;
    mn_adam *adam;
    mn_pass *pass;
    mn_replay *replay;
    mn_experience *experiences; /* one for each slot in use */
    long long room;
    float *states; /* batch x inputs */
};

MN_DEFINE_OWNED(mn_dqn)

/* An agent around a copy of a network, which decides the inputs, the widths and the actions. */
int mn_dqn_around(const mn_network *network, mn_dqn_options options, mn_dqn **out, mn_error *error);
