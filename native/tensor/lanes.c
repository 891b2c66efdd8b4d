#include "tensor/lanes.h"

int mn_lanes_of(const mn_tensor *tensor, int axis, mn_lanes *out, mn_error *error) {
    mn_lanes lanes = {.tensor = tensor, .outer = 1, .inner = 1};
    MN_TRY(mn_resolve(axis, tensor->rank, "axis", &lanes.axis, error));
    lanes.length = tensor->shape[lanes.axis];
    for (int other = 0; other < tensor->rank; other++) {
        lanes.outer *= other < lanes.axis ? tensor->shape[other] : 1;
        lanes.inner *= other > lanes.axis ? tensor->shape[other] : 1;
    }
    *out = lanes;
    return MN_OK;
}

int mn_tensor_length(const mn_tensor *tensor, int axis, long long *out, mn_error *error) {
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    *out = lanes.length;
    return MN_OK;
}

int mn_lanes_resized(const mn_lanes *lanes, long long length, mn_tensor **out, mn_error *error) {
    mn_tensor form = *lanes->tensor;
    form.shape[lanes->axis] = length;
    return mn_tensor_new(form.rank, form.shape, out, error);
}

int mn_lanes_reduced(const mn_lanes *lanes, bool keep, mn_tensor **out, mn_error *error) {
    if (keep) {
        return mn_lanes_resized(lanes, 1, out, error);
    }
    mn_tensor form = *lanes->tensor;
    for (long long axis = lanes->axis; axis + 1 < form.rank; axis++) {
        form.shape[axis] = form.shape[axis + 1];
    }
    return mn_tensor_new(form.rank - 1, form.shape, out, error);
}

int mn_lanes_each(const mn_lanes *lanes, mn_lane_step *step, const void *context, void *results,
                  long long count, size_t size, mn_error *error) {
    const long long length = lanes->length;
    const long long inner = lanes->inner;
    if (count == 0 || inner == 0) {
        return MN_OK;
    }
    if (inner == 1) {
        for (long long i = 0; i < lanes->outer; i++) {
            step(lanes->tensor->data + i * length, length, (char *)results + i * count * size,
                 context);
        }
        return MN_OK;
    }

    /* Neighbouring lanes share cache lines, so they are turned into rows a bundle at a time. */
    const long long bundle = mn_least(inner, 16);
    MN_SCOPED float *rows = NULL;
    MN_SCOPED char *found = NULL;
    MN_TRY(MN_NEW(rows, bundle * length, error));
    MN_TRY(MN_NEW(found, bundle * count * (long long)size, error));
    for (long long i = 0; i < lanes->outer; i++) {
        for (long long first = 0; first < inner; first += bundle) {
            const long long width = mn_least(bundle, inner - first);
            mn_transpose_block(lanes->tensor->data + i * length * inner + first, inner, rows,
                               length, length, width, sizeof *rows);
            for (long long j = 0; j < width; j++) {
                step(rows + j * length, length, found + j * count * size, context);
            }
            mn_transpose_block(found, count, (char *)results + (i * count * inner + first) * size,
                               inner, width, count, size);
        }
    }
    return MN_OK;
}

int mn_lanes_map(const mn_lanes *lanes, mn_lane_step *step, const void *context, mn_tensor **out,
                 mn_error *error) {
    MN_OWNED(mn_tensor) result = NULL;
    MN_TRY(mn_lanes_resized(lanes, lanes->length, &result, error));
    MN_TRY(mn_lanes_each(lanes, step, context, result->data, lanes->length, sizeof(float), error));
    *out = MN_TAKE(result);
    return MN_OK;
}

static inline void transpose_tiles(const char *from, long long from_stride, char *to,
                                   long long to_stride, long long rows, long long columns,
                                   size_t size) {
    enum { TILE = 64 };
    for (long long top = 0; top < rows; top += TILE) {
        const long long bottom = mn_least(top + TILE, rows);
        for (long long column = 0; column < columns; column++) {
            for (long long row = top; row < bottom; row++) {
                memcpy(to + (column * to_stride + row) * size,
                       from + (row * from_stride + column) * size, size);
            }
        }
    }
}

void mn_transpose_block(const void *from, long long from_stride, void *to, long long to_stride,
                        long long rows, long long columns, size_t size) {
    /* With a constant size, each copy is one instruction. */
    if (size == sizeof(float)) {
        transpose_tiles(from, from_stride, to, to_stride, rows, columns, sizeof(float));
    } else {
        transpose_tiles(from, from_stride, to, to_stride, rows, columns, size);
    }
}
