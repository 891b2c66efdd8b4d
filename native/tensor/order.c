/* Sorting and selection, on integer keys and in linear time whatever the input. */
#include "base/vectorise.h"
#include "tensor/lanes.h"

enum { SHORT = 48 }; /* up to here, counting the smaller elements beats any cleverness */

static uint64_t make_item(float value, long long position, bool descending) {
    return (uint64_t)((uint32_t)mn_order_key(value, descending) ^ 1U << 31) << 32 | position;
}

static float item_value(uint64_t item, bool descending) {
    return mn_key_value((int32_t)(item >> 32 ^ 1U << 31), descending);
}

/* No two items are equal, so each belongs after as many as are smaller. */
MN_VECTORISED static void sort_short(const uint64_t *items, uint64_t *sorted, long long count) {
    for (long long i = 0; i < count; i++) {
        long long smaller = 0;
        for (long long j = 0; j < count; j++) {
            smaller += items[j] < items[i];
        }
        sorted[smaller] = items[i];
    }
}

/* A stable radix sort by key. Returns whichever of the two arrays holds the result. */
static uint64_t *sort_items(uint64_t *items, uint64_t *spare, long long count) {
    if (count <= SHORT) {
        sort_short(items, spare, count);
        return spare;
    }
    enum { WIDE = 11 };
    const int bits = count > 4096 ? WIDE : 8;
    const unsigned mask = (1U << bits) - 1;
    for (int shift = 32; shift < 64; shift += bits) {
        int starts[1 << WIDE];
        memset(starts, 0, sizeof *starts << bits);
        for (long long i = 0; i < count; i++) {
            starts[items[i] >> shift & mask]++;
        }
        for (int digit = 0, total = 0; digit < 1 << bits; digit++) {
            total += starts[digit];
            starts[digit] = total - starts[digit];
        }
        for (long long i = 0; i < count; i++) {
            spare[starts[items[i] >> shift & mask]++] = items[i];
        }
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

mn_ranking mn_ranking_for(long long k, long long length, bool descending) {
    return (mn_ranking){k, mn_least(length, 2 * k + 12), descending, NULL};
}

/* Collects candidates. Whenever they fill the room, it keeps the best k and raises the bar. */
static const uint64_t *rank_items(const float *lane, long long length, const mn_ranking *ranking) {
    const long long capacity = ranking->capacity;
    const bool descending = ranking->descending;
    const float sign = descending ? -1 : 1;
    uint64_t *items = ranking->items;
    uint64_t *spare = items + capacity;
    long long count = 0;
    float bar = NAN;
    for (long long i = 0; i < length; i++) {
        if (sign * lane[i] >= bar) {
            continue;
        }
        if (count == capacity) {
            count = ranking->k;
            memmove(items, sort_items(items, spare, capacity), count * sizeof *items);
            bar = sign * item_value(items[count - 1], descending);
        }
        items[count++] = make_item(lane[i], i, descending);
    }
    return sort_items(items, spare, count);
}

void mn_rank_lane(const float *lane, long long length, void *results, const void *context) {
    const mn_ranking *ranking = context;
    const uint64_t *items = rank_items(lane, length, ranking);
    for (long long i = 0; i < ranking->k; i++) {
        ((long long *)results)[i] = (uint32_t)items[i];
    }
}

static void sort_lane(const float *lane, long long length, void *results, const void *context) {
    const mn_ranking *ranking = context;
    const uint64_t *items = rank_items(lane, length, ranking);
    for (long long i = 0; i < length; i++) {
        ((float *)results)[i] = item_value(items[i], ranking->descending);
    }
}

int mn_tensor_sort(const mn_tensor *tensor, int axis, bool descending, mn_tensor **out,
                   mn_error *error) {
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    mn_ranking ranking = mn_ranking_for(lanes.length, lanes.length, descending);
    MN_SCOPED uint64_t *items = NULL;
    MN_TRY(MN_NEW(items, 2 * ranking.capacity, error));
    ranking.items = items;
    return mn_lanes_map(&lanes, sort_lane, &ranking, out, error);
}

static int rank_lanes(const mn_lanes *lanes, long long k, bool descending, mn_indices **out,
                      mn_error *error) {
    mn_ranking ranking = mn_ranking_for(k, lanes->length, descending);
    MN_SCOPED uint64_t *items = NULL;
    MN_OWNED(mn_indices) order = NULL;
    MN_TRY(MN_NEW(items, 2 * ranking.capacity, error));
    MN_TRY(mn_indices_new(lanes->outer * k * lanes->inner, &order, error));
    ranking.items = items;
    MN_TRY(
        mn_lanes_each(lanes, mn_rank_lane, &ranking, order->data, k, sizeof *order->data, error));
    *out = MN_TAKE(order);
    return MN_OK;
}

int mn_tensor_argsort(const mn_tensor *tensor, int axis, bool descending, mn_indices **out,
                      mn_error *error) {
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    return rank_lanes(&lanes, lanes.length, descending, out, error);
}

int mn_tensor_top(const mn_tensor *tensor, long long k, int axis, mn_tensor **values,
                  mn_indices **indices, mn_error *error) {
    mn_lanes lanes;
    MN_OWNED(mn_tensor) best = NULL;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    if (k < 0) {
        return MN_FAIL(error, MN_INVALID, "cannot take the top %lld", k);
    }
    k = mn_least(k, lanes.length);
    MN_TRY(mn_lanes_resized(&lanes, k, &best, error));
    MN_TRY(rank_lanes(&lanes, k, true, indices, error));
    for (long long i = 0; i < best->count; i++) {
        const long long row = i / (k * lanes.inner) * lanes.length + (*indices)->data[i];
        best->data[i] = tensor->data[row * lanes.inner + i % lanes.inner];
    }
    *values = MN_TAKE(best);
    return MN_OK;
}

MN_VECTORISED static float least_above(const float *values, long long count, int32_t bar) {
    int32_t least = INT32_MAX;
    for (long long i = 0; i < count; i++) {
        const int32_t key = mn_order_key(values[i], false);
        least = key > bar && key < least ? key : least;
    }
    return mn_key_value(least, false);
}

/* The values at `rank` and after it in sorted order, for a lane without NaN. Bisecting the keys
 * takes at most 32 counting passes, which run at vector speed and need no copy. */
static void select_pair(const float *lane, long long length, long long rank, float pair[2]) {
    if (length <= SHORT) {
        uint64_t items[2 * SHORT];
        const uint64_t *sorted =
            rank_items(lane, length, &(mn_ranking){length, length, false, items});
        pair[0] = item_value(sorted[rank], false);
        pair[1] = item_value(sorted[mn_least(rank + 1, length - 1)], false);
        return;
    }
    long long low = mn_order_key(-INFINITY, false);
    long long high = mn_order_key(INFINITY, false);
    long long through_high = length;
    while (low < high) {
        const long long middle = low + (high - low) / 2;
        const long long through =
            mn_count_between(lane, length, -INFINITY, mn_key_value((int32_t)middle, false));
        if (through > rank) {
            high = middle;
            through_high = through;
        } else {
            low = middle + 1;
        }
    }
    pair[0] = mn_key_value((int32_t)high, false);
    pair[1] = through_high > rank + 1 ? pair[0] : least_above(lane, length, (int32_t)high);
}

static void quantile_lane(const float *lane, long long length, void *results, const void *context) {
    if (length == 0 || mn_count_between(lane, length, -INFINITY, INFINITY) < length) {
        *(float *)results = NAN;
        return;
    }
    double rank = 0;
    const double beyond = modf(*(const double *)context * (double)(length - 1), &rank);
    float pair[2];
    select_pair(lane, length, (long long)rank, pair);
    *(float *)results = beyond > 0 ? (float)((1 - beyond) * pair[0] + beyond * pair[1]) : pair[0];
}

int mn_tensor_quantile(const mn_tensor *tensor, double share, int axis, bool keep, mn_tensor **out,
                       mn_error *error) {
    if (!(share >= 0 && share <= 1)) {
        return MN_FAIL(error, MN_INVALID, "a quantile is from 0 to 1, not %g", share);
    }
    mn_lanes lanes;
    MN_OWNED(mn_tensor) result = NULL;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    MN_TRY(mn_lanes_reduced(&lanes, keep, &result, error));
    MN_TRY(mn_lanes_each(&lanes, quantile_lane, &share, result->data, 1, sizeof(float), error));
    *out = MN_TAKE(result);
    return MN_OK;
}
