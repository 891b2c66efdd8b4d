#pragma once

/* Work along one axis. A lane is the elements that differ only in that axis. */

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "tensor/tensor.h"

/* Any tensor, seen as outer x length x inner. */
typedef struct {
    const mn_tensor *tensor;
    long long axis, outer, length, inner;
} mn_lanes;

int mn_lanes_of(const mn_tensor *tensor, int axis, mn_lanes *out, mn_error *error);

/* A tensor of the same shape but for the axis, which has `length`. */
int mn_lanes_resized(const mn_lanes *lanes, long long length, mn_tensor **out, mn_error *error);

/* A tensor with one element for each lane. */
int mn_lanes_reduced(const mn_lanes *lanes, bool keep, mn_tensor **out, mn_error *error);

/* Turns one lane, made contiguous, into its contiguous results. */
typedef void mn_lane_step(const float *lane, long long length, void *results, const void *context);

/* Runs the step on each lane. Its `count` results, of `size` bytes each, take the lane's place. */
int mn_lanes_each(const mn_lanes *lanes, mn_lane_step *step, const void *context, void *results,
                  long long count, size_t size, mn_error *error);

/* The same for a step that turns each lane into as many floats. */
int mn_lanes_map(const mn_lanes *lanes, mn_lane_step *step, const void *context, mn_tensor **out,
                 mn_error *error);

/* Transposes rows x columns elements of `size` bytes. Strides are elements from row to row. */
void mn_transpose_block(const void *from, long long from_stride, void *to, long long to_stride,
                        long long rows, long long columns, size_t size);

/* An integer that orders as the float does, or in reverse, with NaN above all either way. Unlike
 * floats, these can be sorted by their digits, and their maximum vectorises. */
static inline int32_t mn_order_key(float value, bool reversed) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int32_t magnitude = bits & INT32_MAX;
    const int32_t sign = (bits >> 31) ^ -(int32_t)reversed;
    const int32_t missing = (0x7f800000 - magnitude) >> 31; /* all ones for NaN, without a branch */
    return (((magnitude ^ sign) - sign) & ~missing) | (INT32_MAX & missing);
}

static inline float mn_key_value(int32_t key, bool reversed) {
    const int32_t forward = reversed ? -key : key;
    const int32_t bits = forward < 0 ? -forward | INT32_MIN : forward;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Finds the first k elements of lanes, in sorted order. */
typedef struct {
    long long k, capacity;
    bool descending;
    uint64_t *items; /* 2 * capacity: a key in the high half, a position in the low */
} mn_ranking;

/* For lanes of k to `length` elements. The caller provides `items`. */
mn_ranking mn_ranking_for(long long k, long long length, bool descending);

/* An mn_lane_step whose context is an mn_ranking, and whose results are k long long positions. */
void mn_rank_lane(const float *lane, long long length, void *results, const void *context);
