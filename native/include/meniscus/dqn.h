#pragma once

typedef struct mn_error mn_error;
typedef struct mn_indices mn_indices;
typedef struct mn_tensor mn_tensor;

/* A dueling double deep Q-network with prioritised replay and masked actions. A state is a tensor
 * of any shape, read row after row. A mask has one number for each action, which is 0 if it is not
 * allowed; a null mask allows all. One thread may use an agent at a time. */
typedef struct mn_dqn mn_dqn;

enum { MN_DQN_MOST_HIDDEN = 8, MN_DQN_MOST_BATCH = 4096 };

typedef struct {
    int inputs, actions;
    int depth, hidden[MN_DQN_MOST_HIDDEN];
    float rate;       /* Adam's */
    float discount;   /* of the next state's value */
    float epsilon;    /* the chance of a random action */
    int batch;        /* steps in an update */
    int target_every; /* updates between copies to the target network */
    int capacity;     /* these three are as in mn_replay_options */
    float alpha, beta;
    int seed;
} mn_dqn_options;

/* Those of Li et al. 2023, table 2. The caller must set `inputs` and `actions`. */
mn_dqn_options mn_dqn_defaults(void);

int mn_dqn_new(mn_dqn_options options, mn_dqn **out, mn_error *error);
void mn_dqn_free(mn_dqn *agent);
const mn_dqn_options *mn_dqn_get_options(const mn_dqn *agent);
long long mn_dqn_bytes(const mn_dqn *agent);

/* What the agent expects each action to be worth. */
int mn_dqn_values(mn_dqn *agent, const mn_tensor *state, mn_tensor **out, mn_error *error);

/* The best allowed action, or with chance epsilon any allowed one. */
int mn_dqn_choose(mn_dqn *agent, const mn_tensor *state, const mn_tensor *allowed, long long *out,
                  mn_error *error);

typedef struct {
    const mn_tensor *state;
    long long action;
    float reward;
    const mn_tensor *next_state;   /* null at the end of an episode */
    const mn_tensor *next_allowed; /* the mask there */
} mn_dqn_step;

/* Keeps a copy of the step. */
int mn_dqn_remember(mn_dqn *agent, mn_dqn_step step, mn_error *error);

/* One update on a batch of remembered steps. The loss is the mean of weight * TD error^2 before it,
 * and `slots` are the steps' places in the replay buffer. */
int mn_dqn_learn(mn_dqn *agent, double *loss, mn_indices **slots, mn_error *error);

/* A safetensors file with the options and the online network, but not the remembered steps. */
int mn_dqn_save(const mn_dqn *agent, const char *path, mn_error *error);
int mn_dqn_load(const char *path, mn_dqn **out, mn_error *error);
