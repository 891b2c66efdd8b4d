/* Lanes that keep their length: running sums, softmax and unit length. */
#include "base/vectorise.h"
#include "tensor/lanes.h"

static void cumsum_lane(const float *lane, long long length, void *results,
                        MN_UNUSED const void *context) {
    double total = 0;
    for (long long i = 0; i < length; i++) {
        total += lane[i];
        ((float *)results)[i] = (float)total;
    }
}

MN_VECTORISED static void rescale(const float *values, long long count, double origin,
                                  double factor, float *results) {
#pragma omp simd
    for (long long i = 0; i < count; i++) {
        results[i] = (float)((values[i] - origin) * factor);
    }
}

static void softmax_lane(const float *lane, long long length, void *results,
                         MN_UNUSED const void *context) {
    rescale(lane, length, mn_reduce_run(MN_LARGEST, lane, length), 1, results);
    mn_map_run(MN_EXP, results, results, length);
    rescale(results, length, 0, 1 / mn_reduce_run(MN_SUM, results, length), results);
}

static void normalise_lane(const float *lane, long long length, void *results,
                           MN_UNUSED const void *context) {
    const double norm = mn_reduce_run(MN_NORM, lane, length);
    rescale(lane, length, 0, norm == 0 ? 0 : 1 / norm, results);
}

static int along(const mn_tensor *tensor, int axis, mn_lane_step *step, mn_tensor **out,
                 mn_error *error) {
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    return mn_lanes_map(&lanes, step, NULL, out, error);
}

int mn_tensor_cumsum(const mn_tensor *tensor, int axis, mn_tensor **out, mn_error *error) {
    return along(tensor, axis, cumsum_lane, out, error);
}

int mn_tensor_softmax(const mn_tensor *tensor, int axis, mn_tensor **out, mn_error *error) {
    return along(tensor, axis, softmax_lane, out, error);
}

int mn_tensor_normalise(const mn_tensor *tensor, int axis, mn_tensor **out, mn_error *error) {
    return along(tensor, axis, normalise_lane, out, error);
}
