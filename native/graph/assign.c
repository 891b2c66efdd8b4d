/* The Hungarian method, by shortest augmenting paths: O(rows^2 x columns). */
#include <math.h>

#include "base/parallel.h"
#include "graph/graph.h"
#include "tensor/tensor.h"

enum { NONE = -1 };

typedef struct {
    double price;       /* with the prices taken off, every row holds its best column */
    double distance;    /* what it loses to free this column for the new row */
    long long row;      /* its holder */
    long long previous; /* the column whose holder would move here; NONE for the new row */
    bool reached;
} column;

/* Dijkstra's search from a new row to the nearest free column. */
static long long find_free_column(const mn_tensor *gains, long long row, column *columns) {
    const long long width = gains->shape[1];
    for (long long j = 0; j < width; j++) {
        columns[j].distance = INFINITY;
        columns[j].reached = false;
    }
    long long from = NONE;
    for (double base = 0; row != NONE;) {
        long long nearest = NONE;
        for (long long j = 0; j < width; j++) {
            if (columns[j].reached) {
                continue;
            }
            const double distance = base - (gains->data[row * width + j] - columns[j].price);
            if (distance < columns[j].distance) {
                columns[j].distance = distance;
                columns[j].previous = from;
            }
            if (nearest == NONE || columns[j].distance < columns[nearest].distance) {
                nearest = j;
            }
        }
        from = nearest;
        columns[from].reached = true;
        row = columns[from].row;
        if (row != NONE) {
            base = columns[from].distance + (gains->data[row * width + from] - columns[from].price);
        }
    }
    return from;
}

int mn_graph_assign(const mn_tensor *gains, mn_indices **out, const mn_task *task,
                    mn_error *error) {
    if (gains->rank != 2 || gains->shape[0] > gains->shape[1]) {
        return MN_FAIL(error, MN_INVALID, "cannot give each row of %s a column of its own",
                       mn_shape_of(gains).text);
    }
    MN_TRY(mn_check_finite(gains, "the gains", error));
    const long long width = gains->shape[0] ? gains->shape[1] : 0;
    MN_SCOPED column *columns = NULL;
    MN_TRY(MN_NEW(columns, width, error));
    for (long long j = 0; j < width; j++) {
        columns[j] = (column){.row = NONE};
    }
    for (long long row = 0; row < gains->shape[0]; row++) {
        MN_TRY(mn_task_report(task, row, gains->shape[0], error));
        const long long end = find_free_column(gains, row, columns);
        for (long long j = 0; j < width; j++) {
            columns[j].price +=
                columns[j].reached ? columns[end].distance - columns[j].distance : 0;
        }
        for (long long j = end; j != NONE; j = columns[j].previous) {
            columns[j].row = columns[j].previous == NONE ? row : columns[columns[j].previous].row;
        }
    }
    MN_TRY(mn_indices_new(gains->shape[0], out, error));
    for (long long j = 0; j < width; j++) {
        if (columns[j].row != NONE) {
            (*out)->data[columns[j].row] = j;
        }
    }
    return MN_OK;
}
