/* Random tensors and samples. */
#include <math.h>
#include <meniscus/random.h>

#include "tensor/tensor.h"

int mn_tensor_uniform(mn_random *random, int rank, const long long *shape, mn_tensor **out,
                      mn_error *error) {
    MN_TRY(mn_tensor_new(rank, shape, out, error));
    for (long long i = 0; i < (*out)->count; i++) {
        /* Rounding a double instead could give 1. */
        (*out)->data[i] = (float)(int)(mn_random_bits(random) >> 40) * 0x1p-24F;
    }
    return MN_OK;
}

/* Marsaglia's polar method, which gets two numbers from one logarithm. */
int mn_tensor_normal(mn_random *random, int rank, const long long *shape, mn_tensor **out,
                     mn_error *error) {
    MN_TRY(mn_tensor_new(rank, shape, out, error));
    const long long count = (*out)->count;
    for (long long i = 0; i < count;) {
        const unsigned long long bits = mn_random_bits(random);
        const double x = (int)(bits >> 32) * 0x1p-31;
        const double y = (int)bits * 0x1p-31;
        const double square = x * x + y * y;
        if (square > 0 && square < 1) {
            const double scale = sqrt(-2 * log(square) / square);
            (*out)->data[i++] = (float)(x * scale);
            if (i < count) {
                (*out)->data[i++] = (float)(y * scale);
            }
        }
    }
    return MN_OK;
}

/* Draws again after a repeat, which a hash set notices. */
static int sample_few(mn_random *random, long long bound, mn_indices *sample, mn_error *error) {
    const long long slots = 2 * sample->count + 1;
    MN_SCOPED long long *seen = NULL; /* position + 1, or 0 */
    MN_TRY(MN_NEW_ZEROED(seen, slots, error));
    for (long long found = 0; found < sample->count;) {
        const long long position = mn_random_below(random, bound);
        long long slot = position % slots;
        while (seen[slot] != 0 && seen[slot] != position + 1) {
            slot = (slot + 1) % slots;
        }
        if (seen[slot] == 0) {
            seen[slot] = position + 1;
            sample->data[found++] = position;
        }
    }
    return MN_OK;
}

/* The first steps of Fisher and Yates's shuffle. */
static int sample_many(mn_random *random, long long bound, mn_indices *sample, mn_error *error) {
    MN_OWNED(mn_indices) left = NULL;
    MN_TRY(mn_indices_range(0, bound - 1, 1, &left, error));
    /* Drawing first lets the processor wait for many scattered reads at once. */
    for (long long i = 0; i < sample->count; i++) {
        sample->data[i] = i + mn_random_below(random, bound - i);
    }
    for (long long i = 0; i < sample->count; i++) {
        const long long drawn = sample->data[i];
        sample->data[i] = left->data[drawn];
        left->data[drawn] = left->data[i];
    }
    return MN_OK;
}

int mn_indices_sample(mn_random *random, long long bound, long long count, mn_indices **out,
                      mn_error *error) {
    if (count < 0 || count > bound) {
        return MN_FAIL(error, MN_INVALID, "cannot draw %lld of %lld without repeating", count,
                       bound);
    }
    MN_OWNED(mn_indices) sample = NULL;
    MN_TRY(mn_indices_new(count, &sample, error));
    MN_TRY((count < bound / 8 ? sample_few : sample_many)(random, bound, sample, error));
    *out = MN_TAKE(sample);
    return MN_OK;
}

int mn_tensor_draw(mn_random *random, const mn_tensor *weights, long long *out, mn_error *error) {
    const double total = mn_reduce_run(MN_SUM, weights->data, weights->count);
    if (!(total > 0) || isinf(total) ||
        mn_count_between(weights->data, weights->count, 0, INFINITY) < weights->count) {
        return MN_FAIL(error, MN_INVALID, "weights must be finite, not negative and not all 0");
    }
    double left = mn_random_uniform(random) * total;
    for (long long i = 0; i < weights->count && left >= 0; i++) {
        if (weights->data[i] > 0) {
            left -= weights->data[i];
            *out = i;
        }
    }
    return MN_OK;
}
