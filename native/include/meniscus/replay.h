#pragma once

typedef struct mn_error mn_error;
typedef struct mn_indices mn_indices;
typedef struct mn_random mn_random;
typedef struct mn_tensor mn_tensor;

/* Prioritised experience replay (Schaul et al. 2015). It deals out numbered slots and draws them by
 * priority, in O(log capacity); what a slot stands for stays with the caller. */
typedef struct mn_replay mn_replay;

enum { MN_REPLAY_MOST_SLOTS = 1 << 24 };

typedef struct {
    int capacity;
    float alpha; /* 0 samples uniformly, 1 in proportion to the TD error */
    float beta;  /* strength of the importance correction, from 0 to 1 */
} mn_replay_options;

/* 500 slots, with alpha and beta at 0.5. */
mn_replay_options mn_replay_defaults(void);

int mn_replay_new(mn_replay_options options, mn_replay **out, mn_error *error);
void mn_replay_free(mn_replay *replay);

/* The slots in use are those below this. */
long long mn_replay_count(const mn_replay *replay);
long long mn_replay_bytes(const mn_replay *replay);

/* Gives the next slot, or the oldest if all are in use, the largest priority so far. Returns it. */
long long mn_replay_add(mn_replay *replay);

/* Draws with replacement. The importance weights are divided by the largest among them. */
int mn_replay_sample(const mn_replay *replay, long long count, mn_random *random,
                     mn_indices **slots, mn_tensor **weights, mn_error *error);

/* Sets each slot's priority to (|TD error| + FLT_EPSILON)^alpha: all of them, or none. */
int mn_replay_update(mn_replay *replay, const mn_indices *slots, const mn_tensor *td_errors,
                     mn_error *error);
