/* Reading and writing parts of tensors and of indices. */
#include <limits.h>

#include "tensor/lanes.h"

static long long from_start(long long position, long long length) {
    return position < 0 ? position + length : position;
}

static int check_positions(const mn_indices *indices, long long length, const char *noun,
                           mn_error *error) {
    for (long long i = 0; i < indices->count; i++) {
        long long position = indices->data[i];
        if (position < 0 || position >= length) {
            MN_TRY(mn_resolve(position, length, noun, &position, error));
        }
    }
    return MN_OK;
}

/* Turns the ends of a slice into its start and its count. */
static int resolve_slice(long long first, long long last, long long length, long long *start,
                         long long *count, mn_error *error) {
    *start = from_start(first, length);
    const long long end = from_start(last, length);
    if (*start < 0 || *start > length || end >= length || end < *start - 1) {
        return MN_FAIL(error, MN_INVALID, "cannot slice from %.0f to %.0f of %lld",
                       (double)first + (first >= 0), (double)last + (last >= 0), length);
    }
    *count = end - *start + 1;
    return MN_OK;
}

static void copy_run(float *to, const float *from, long long count) {
    if (count == 1) {
        *to = *from;
    } else {
        memcpy(to, from, count * sizeof *to);
    }
}

int mn_tensor_offset(const mn_tensor *tensor, const long long *positions, int count, long long *out,
                     mn_error *error) {
    if (count != tensor->rank) {
        return MN_FAIL(error, MN_INVALID,
                       "an element of %s has an index for each axis, but %d came",
                       mn_shape_of(tensor).text, count);
    }
    long long offset = 0;
    for (int axis = 0; axis < count; axis++) {
        long long position = 0;
        MN_TRY(mn_resolve(positions[axis], tensor->shape[axis], "index", &position, error));
        offset = offset * tensor->shape[axis] + position;
    }
    *out = offset;
    return MN_OK;
}

int mn_tensor_row(const mn_tensor *tensor, long long position, mn_tensor **out, mn_error *error) {
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(tensor, 0, &lanes, error));
    MN_TRY(mn_resolve(position, lanes.length, "index", &position, error));
    MN_TRY(mn_lanes_reduced(&lanes, false, out, error));
    copy_run((*out)->data, tensor->data + position * lanes.inner, lanes.inner);
    return MN_OK;
}

int mn_tensor_slice(const mn_tensor *tensor, int axis, long long first, long long last,
                    mn_tensor **out, mn_error *error) {
    mn_lanes lanes;
    long long count = 0;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    MN_TRY(resolve_slice(first, last, lanes.length, &first, &count, error));
    MN_TRY(mn_lanes_resized(&lanes, count, out, error));
    const long long run = count * lanes.inner;
    for (long long i = 0; i < lanes.outer && run > 0; i++) {
        copy_run((*out)->data + i * run, tensor->data + (i * lanes.length + first) * lanes.inner,
                 run);
    }
    return MN_OK;
}

int mn_tensor_take(const mn_tensor *tensor, const mn_indices *indices, int axis, mn_tensor **out,
                   mn_error *error) {
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    MN_TRY(check_positions(indices, lanes.length, "index", error));
    MN_TRY(mn_lanes_resized(&lanes, indices->count, out, error));
    const long long run = lanes.inner;
    const long long length = lanes.length;
    const float *from = tensor->data;
    for (float *to = (*out)->data; to < (*out)->data + (*out)->count; from += length * run) {
        for (long long i = 0; i < indices->count; i++, to += run) {
            copy_run(to, from + from_start(indices->data[i], length) * run, run);
        }
    }
    return MN_OK;
}

int mn_tensor_put(mn_tensor *tensor, const mn_indices *rows, const mn_tensor *values,
                  mn_error *error) {
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(tensor, 0, &lanes, error));
    MN_TRY(check_positions(rows, lanes.length, "index", error));

    /* The copy also makes it safe to assign a tensor to itself. */
    MN_OWNED(mn_tensor) spread = NULL;
    MN_TRY(mn_lanes_resized(&lanes, rows->count, &spread, error));
    MN_TRY(mn_tensor_assign(spread, values, error));
    for (long long i = 0; i < rows->count; i++) {
        copy_run(tensor->data + from_start(rows->data[i], lanes.length) * lanes.inner,
                 spread->data + i * lanes.inner, lanes.inner);
    }
    return MN_OK;
}

int mn_tensor_nonzero(const mn_tensor *tensor, mn_indices **out, mn_error *error) {
    const long long count = tensor->count - mn_count_between(tensor->data, tensor->count, 0, 0);
    MN_TRY(mn_indices_new(count, out, error));
    long long *positions = (*out)->data;
    /* Writing always, and moving on only sometimes, leaves no branch to mispredict. */
    for (long long i = 0, found = 0; found < count; i++) {
        positions[found] = i;
        found += tensor->data[i] != 0;
    }
    return MN_OK;
}

/* Sees the axes that the mask covers as one, and finds the rows of that view which it picks. */
static int apply_mask(const mn_tensor *tensor, const mn_tensor *mask, mn_tensor *view,
                      mn_indices **rows, mn_error *error) {
    mn_tensor leading = *tensor;
    leading.rank = (int)mn_least(mask->rank, tensor->rank);
    if (mask->rank == 0 || !mn_same_shape(&leading, mask)) {
        return MN_FAIL(error, MN_INVALID, "a mask of %s does not fit a tensor of %s",
                       mn_shape_of(mask).text, mn_shape_of(tensor).text);
    }
    MN_TRY(mn_tensor_nonzero(mask, rows, error));
    if (mn_count_between(mask->data, mask->count, 1, 1) != (*rows)->count) {
        return MN_FAIL(error, MN_INVALID, "a mask holds only 0 and 1; give positions as indices");
    }
    *view = (mn_tensor){tensor->data, tensor->count, 1, {mask->count}};
    for (int axis = mask->rank; axis < tensor->rank; axis++) {
        view->shape[view->rank++] = tensor->shape[axis];
    }
    return MN_OK;
}

int mn_tensor_take_masked(const mn_tensor *tensor, const mn_tensor *mask, mn_tensor **out,
                          mn_error *error) {
    mn_tensor view;
    MN_OWNED(mn_indices) rows = NULL;
    MN_TRY(apply_mask(tensor, mask, &view, &rows, error));
    return mn_tensor_take(&view, rows, 0, out, error);
}

int mn_tensor_put_masked(mn_tensor *tensor, const mn_tensor *mask, const mn_tensor *values,
                         mn_error *error) {
    mn_tensor view;
    MN_OWNED(mn_indices) rows = NULL;
    MN_TRY(apply_mask(tensor, mask, &view, &rows, error));
    return mn_tensor_put(&view, rows, values, error);
}

int mn_indices_range(long long first, long long last, long long step, mn_indices **out,
                     mn_error *error) {
    if (step == 0 || first < 0 || first > INT_MAX || last < -1 || last > INT_MAX) {
        return MN_FAIL(error, MN_INVALID,
                       "a range of indices runs within 1 to %d, and its step is not 0", INT_MAX);
    }
    const bool empty = step > 0 ? last < first : last > first;
    if (!empty && last < 0) {
        return MN_FAIL(error, MN_INVALID, "a range of indices cannot go below 1");
    }
    MN_TRY(mn_indices_new(empty ? 0 : (last - first) / step + 1, out, error));
    for (long long i = 0; i < (*out)->count; i++) {
        (*out)->data[i] = first + i * step;
    }
    return MN_OK;
}

int mn_indices_slice(const mn_indices *indices, long long first, long long last, mn_indices **out,
                     mn_error *error) {
    long long count = 0;
    MN_TRY(resolve_slice(first, last, indices->count, &first, &count, error));
    const mn_indices *part = &(mn_indices){indices->data + first, count};
    return mn_indices_concat(&part, 1, out, error);
}

int mn_indices_take(const mn_indices *indices, const mn_indices *positions, mn_indices **out,
                    mn_error *error) {
    MN_TRY(check_positions(positions, indices->count, "index", error));
    MN_TRY(mn_indices_new(positions->count, out, error));
    for (long long i = 0; i < positions->count; i++) {
        (*out)->data[i] = indices->data[from_start(positions->data[i], indices->count)];
    }
    return MN_OK;
}

int mn_indices_concat(const mn_indices *const *parts, long long count, mn_indices **out,
                      mn_error *error) {
    long long total = 0;
    for (long long i = 0; i < count; i++) {
        total += parts[i]->count;
    }
    MN_TRY(mn_indices_new(total, out, error));
    long long *next = (*out)->data;
    for (long long i = 0; i < count; i++) {
        next = mempcpy(next, parts[i]->data, parts[i]->count * sizeof *next);
    }
    return MN_OK;
}

int mn_indices_one_hot(const mn_indices *indices, long long classes, mn_tensor **out,
                       mn_error *error) {
    MN_OWNED(mn_tensor) matrix = NULL;
    MN_TRY(mn_tensor_full(2, (long long[]){indices->count, classes}, 0, &matrix, error));
    MN_TRY(check_positions(indices, classes, "class", error));
    for (long long i = 0; i < indices->count; i++) {
        matrix->data[i * classes + from_start(indices->data[i], classes)] = 1;
    }
    *out = MN_TAKE(matrix);
    return MN_OK;
}

int mn_indices_counts(const mn_indices *indices, long long classes, mn_tensor **out,
                      mn_error *error) {
    MN_OWNED(mn_tensor) counts = NULL;
    MN_SCOPED int *tallies = NULL; /* a float stops counting at 2^24 */
    MN_TRY(mn_tensor_new_vector(classes, &counts, error));
    MN_TRY(check_positions(indices, classes, "class", error));
    MN_TRY(MN_NEW_ZEROED(tallies, classes, error));
    for (long long i = 0; i < indices->count; i++) {
        tallies[from_start(indices->data[i], classes)]++;
    }
    for (long long i = 0; i < classes; i++) {
        counts->data[i] = (float)tallies[i];
    }
    *out = MN_TAKE(counts);
    return MN_OK;
}
