/* Making tensors, and moving their elements into other shapes. */
#include <limits.h>

#include "tensor/lanes.h"

int mn_tensor_full(int rank, const long long *shape, float value, mn_tensor **out,
                   mn_error *error) {
    MN_TRY(mn_tensor_new(rank, shape, out, error));
    float *data = (*out)->data;
    for (long long i = 0; i < (*out)->count; i++) {
        data[i] = value;
    }
    return MN_OK;
}

int mn_tensor_identity(long long size, mn_tensor **out, mn_error *error) {
    MN_TRY(mn_tensor_full(2, (long long[]){size, size}, 0, out, error));
    for (long long i = 0; i < size; i++) {
        (*out)->data[i * size + i] = 1;
    }
    return MN_OK;
}

static int progression(double first, double step, long long count, mn_tensor **out,
                       mn_error *error) {
    MN_TRY(mn_tensor_new_vector(count, out, error));
    for (int i = 0; i < (int)count; i++) {
        (*out)->data[i] = (float)(first + i * step);
    }
    return MN_OK;
}

int mn_tensor_range(double first, double last, double step, mn_tensor **out, mn_error *error) {
    /* The allowance lets steps of 0.1 reach 0.3. */
    const double steps = floor((last - first) / step + 1e-9);
    if (!isfinite(steps) || !isfinite(step) || steps >= INT_MAX) {
        return MN_FAIL(error, MN_INVALID, "cannot count from %g to %g in steps of %g", first, last,
                       step);
    }
    return progression(first, step, steps < 0 ? 0 : (long long)steps + 1, out, error);
}

int mn_tensor_linspace(double first, double last, long long count, mn_tensor **out,
                       mn_error *error) {
    MN_TRY(progression(first, count > 1 ? (last - first) / (double)(count - 1) : 0, count, out,
                       error));
    if (count > 1) {
        (*out)->data[count - 1] = (float)last;
    }
    return MN_OK;
}

int mn_tensor_reshape(const mn_tensor *tensor, int rank, const long long *shape, mn_tensor **out,
                      mn_error *error) {
    if (rank < 0 || rank > MN_TENSOR_MOST_AXES) {
        return mn_tensor_new(rank, shape, out, error);
    }
    mn_tensor form = {.rank = rank};
    int open = -1;
    double count = 1;
    for (int axis = 0; axis < rank; axis++) {
        form.shape[axis] = shape[axis];
        if (shape[axis] == -1 && open < 0) {
            open = axis;
        } else {
            count *= (double)shape[axis];
        }
    }
    if (open >= 0 && count > 0 && fmod((double)tensor->count, count) == 0) {
        form.shape[open] = (long long)((double)tensor->count / count);
    } else if (open >= 0 || count != (double)tensor->count) {
        return MN_FAIL(error, MN_INVALID, "cannot reshape %s to %s", mn_shape_of(tensor).text,
                       mn_shape_of(&form).text);
    }
    form.data = tensor->data;
    form.count = tensor->count;
    return mn_tensor_copy(&form, out, error);
}

int mn_tensor_transpose(const mn_tensor *tensor, int axis, int other_axis, mn_tensor **out,
                        mn_error *error) {
    mn_lanes one;
    mn_lanes other;
    MN_TRY(mn_lanes_of(tensor, axis, &one, error));
    MN_TRY(mn_lanes_of(tensor, other_axis, &other, error));
    if (one.axis == other.axis) {
        return mn_tensor_copy(tensor, out, error);
    }
    mn_tensor form = *tensor;
    form.shape[one.axis] = other.length;
    form.shape[other.axis] = one.length;
    MN_TRY(mn_tensor_new(form.rank, form.shape, out, error));
    if (tensor->count == 0) {
        return MN_OK;
    }
    const mn_lanes *rows = one.axis < other.axis ? &one : &other;
    const mn_lanes *columns = one.axis < other.axis ? &other : &one;
    const long long cell = columns->inner;
    const long long between = rows->inner / (columns->length * cell);
    for (long long start = 0; start < tensor->count; start += rows->length * rows->inner) {
        for (long long i = 0; i < between; i++) {
            mn_transpose_block(
                tensor->data + start + i * columns->length * cell, between * columns->length,
                (*out)->data + start + i * rows->length * cell, between * rows->length,
                rows->length, columns->length, cell * sizeof(float));
        }
    }
    return MN_OK;
}

/* The part as it is joined: when stacking, with an axis of length 1 put in. */
static mn_tensor as_joined(const mn_tensor *part, long long axis, bool stacking) {
    mn_tensor form = *part;
    if (stacking) {
        for (int i = form.rank++; i > axis; i--) {
            form.shape[i] = form.shape[i - 1];
        }
        form.shape[axis] = 1;
    }
    return form;
}

static int join(const mn_tensor *const *parts, long long count, int given_axis, bool stacking,
                mn_tensor **out, mn_error *error) {
    if (count < 1) {
        return MN_FAIL(error, MN_INVALID, "there are no tensors to join");
    }
    if (parts[0]->rank + stacking > MN_TENSOR_MOST_AXES) {
        return MN_FAIL(error, MN_INVALID, "a tensor has at most %d axes", MN_TENSOR_MOST_AXES);
    }
    long long axis = 0;
    MN_TRY(mn_resolve(given_axis, parts[0]->rank + stacking, "axis", &axis, error));
    const mn_tensor first = as_joined(parts[0], axis, stacking);
    long long length = 0;
    for (long long i = 0; i < count; i++) {
        mn_tensor part = as_joined(parts[i], axis, stacking && parts[i]->rank == parts[0]->rank);
        length += part.shape[axis];
        part.shape[axis] = first.shape[axis];
        if (parts[i]->rank != parts[0]->rank || !mn_same_shape(&part, &first)) {
            return MN_FAIL(error, MN_INVALID,
                           "cannot join along axis %lld: the first part is %s and part %lld is %s",
                           axis + 1, mn_shape_of(parts[0]).text, i + 1, mn_shape_of(parts[i]).text);
        }
    }
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(&first, (int)axis, &lanes, error));
    MN_TRY(mn_lanes_resized(&lanes, length, out, error));
    float *next = (*out)->data;
    for (long long outer = 0; outer < lanes.outer && (*out)->count > 0; outer++) {
        for (long long i = 0; i < count; i++) {
            const long long run = (stacking ? 1 : parts[i]->shape[axis]) * lanes.inner;
            next = mempcpy(next, parts[i]->data + outer * run, run * sizeof *next);
        }
    }
    return MN_OK;
}

int mn_tensor_concat(const mn_tensor *const *parts, long long count, int axis, mn_tensor **out,
                     mn_error *error) {
    return join(parts, count, axis, false, out, error);
}

int mn_tensor_stack(const mn_tensor *const *parts, long long count, int axis, mn_tensor **out,
                    mn_error *error) {
    return join(parts, count, axis, true, out, error);
}

int mn_tensor_diagonal(const mn_tensor *tensor, mn_tensor **out, mn_error *error) {
    if (tensor->rank == 1) {
        MN_TRY(mn_tensor_identity(tensor->count, out, error));
        for (long long i = 0; i < tensor->count; i++) {
            (*out)->data[i * tensor->count + i] = tensor->data[i];
        }
        return MN_OK;
    }
    if (tensor->rank != 2) {
        return MN_FAIL(error, MN_INVALID, "a diagonal needs a vector or a matrix, not %s",
                       mn_shape_of(tensor).text);
    }
    MN_TRY(mn_tensor_new_vector(mn_least(tensor->shape[0], tensor->shape[1]), out, error));
    for (long long i = 0; i < (*out)->count; i++) {
        (*out)->data[i] = tensor->data[i * tensor->shape[1] + i];
    }
    return MN_OK;
}
