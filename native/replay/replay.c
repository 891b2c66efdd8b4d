#include "replay/replay.h"

#include <float.h>
#include <math.h>
#include <meniscus/random.h>
#include <stdlib.h>

#include "tensor/tensor.h"

struct mn_replay {
    mn_replay_options options;
    long long added;
    double largest; /* priority so far */
    /* A sum tree: node i, from 1, is the sum of nodes 2i and 2i + 1, and slot s is the leaf at
     * capacity + s. Leaves need not be equally deep, so the capacity need not be a power of two. */
    double *sums;
};

mn_replay_options mn_replay_defaults(void) {
    return (mn_replay_options){.capacity = 500, .alpha = 0.5F, .beta = 0.5F};
}

int mn_replay_new(mn_replay_options options, mn_replay **out, mn_error *error) {
    if (options.capacity < 1 || options.capacity > MN_REPLAY_MOST_SLOTS) {
        return MN_FAIL(error, MN_INVALID, "capacity must be from 1 to %d, not %d",
                       MN_REPLAY_MOST_SLOTS, options.capacity);
    }
    if (!(options.alpha >= 0 && options.alpha <= 1 && options.beta >= 0 && options.beta <= 1)) {
        return MN_FAIL(error, MN_INVALID, "alpha and beta must be from 0 to 1, not %g and %g",
                       options.alpha, options.beta);
    }
    MN_OWNED(mn_replay) replay = NULL;
    MN_TRY(MN_NEW_ZEROED(replay, 1, error));
    *replay = (mn_replay){.options = options, .largest = 1};
    MN_TRY(MN_NEW_ZEROED(replay->sums, 2LL * options.capacity, error));
    *out = MN_TAKE(replay);
    return MN_OK;
}

void mn_replay_free(mn_replay *replay) {
    if (replay) {
        free(replay->sums);
        free(replay);
    }
}

long long mn_replay_count(const mn_replay *replay) {
    return mn_least(replay->added, replay->options.capacity);
}

long long mn_replay_bytes(const mn_replay *replay) {
    return 2 * (long long)sizeof *replay->sums * replay->options.capacity;
}

/* Sums are made afresh from the children, so that rounding errors do not pile up. */
static void set_priority(mn_replay *replay, long long slot, double priority) {
    long long node = replay->options.capacity + slot;
    replay->sums[node] = priority;
    while ((node /= 2) > 0) {
        replay->sums[node] = replay->sums[2 * node] + replay->sums[2 * node + 1];
    }
    replay->largest = fmax(replay->largest, priority);
}

long long mn_replay_add(mn_replay *replay) {
    const long long slot = replay->added++ % replay->options.capacity;
    set_priority(replay, slot, replay->largest);
    return slot;
}

static long long draw(const mn_replay *replay, mn_random *random) {
    double rest = mn_random_uniform(random) * replay->sums[1];
    long long node = 1;
    while (node < replay->options.capacity) {
        node *= 2;
        /* Rounding must not lead into slots that were never used. */
        if (rest >= replay->sums[node] && replay->sums[node + 1] > 0) {
            rest -= replay->sums[node++];
        }
    }
    return node - replay->options.capacity;
}

int mn_replay_sample(const mn_replay *replay, long long count, mn_random *random,
                     mn_indices **slots, mn_tensor **weights, mn_error *error) {
    if (replay->added == 0) {
        return MN_FAIL(error, MN_INVALID, "the replay buffer is empty");
    }
    if (count < 1 || count > MN_REPLAY_MOST_SLOTS) {
        return MN_FAIL(error, MN_INVALID, "a batch must hold from 1 to %d, not %lld",
                       MN_REPLAY_MOST_SLOTS, count);
    }
    MN_OWNED(mn_indices) drawn = NULL;
    MN_OWNED(mn_tensor) importance = NULL;
    MN_TRY(mn_indices_new(count, &drawn, error));
    MN_TRY(mn_tensor_new_vector(count, &importance, error));

    const double *priorities = replay->sums + replay->options.capacity;
    double least = INFINITY;
    for (long long i = 0; i < count; i++) {
        drawn->data[i] = draw(replay, random);
        least = fmin(least, priorities[drawn->data[i]]);
    }
    for (long long i = 0; i < count; i++) {
        importance->data[i] = (float)pow(least / priorities[drawn->data[i]], replay->options.beta);
    }
    *slots = MN_TAKE(drawn);
    *weights = MN_TAKE(importance);
    return MN_OK;
}

int mn_replay_update(mn_replay *replay, const mn_indices *slots, const mn_tensor *td_errors,
                     mn_error *error) {
    if (td_errors->count != slots->count) {
        return MN_FAIL(error, MN_INVALID, "there are %lld slots but %lld TD errors", slots->count,
                       td_errors->count);
    }
    MN_TRY(mn_check_finite(td_errors, "the list of TD errors", error));
    for (long long i = 0; i < slots->count; i++) {
        if (slots->data[i] < 0 || slots->data[i] >= mn_replay_count(replay)) {
            return MN_FAIL(error, MN_INVALID, "a slot is not among the %lld that are in use",
                           mn_replay_count(replay));
        }
    }
    for (long long i = 0; i < slots->count; i++) {
        const double size = fabs((double)td_errors->data[i]) + FLT_EPSILON;
        set_priority(replay, slots->data[i], pow(size, replay->options.alpha));
    }
    return MN_OK;
}
