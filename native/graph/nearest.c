/* Exact nearest neighbours, a block of queries at a time.
 *
 * A matrix product is the fast way to Euclidean distances, but its rounding depends on the batch.
 * So it only makes a shortlist: every point that its error bound cannot rule out. Those distances
 * are then measured directly, and ranked. */
#include <cblas.h>
#include <float.h>
#include <meniscus/graph.h>

#include "base/parallel.h"
#include "base/vectorise.h"
#include "tensor/lanes.h"
#include "tensor/ordered.h"

enum { MOST_QUERIES = 256, MOST_CELLS = 1 << 23 }; /* in a block */

typedef struct {
    const mn_tensor *queries, *points;
    bool others_only;
    bool shortlisting;
    mn_metric metric;
    const mn_tensor *columns; /* the points transposed, for Manhattan distances */
    long long block;
    mn_ranking ranking;
    float *squares;  /* each point's squared length */
    float *cells;    /* for each worker: block x points */
    uint64_t *items; /* for each worker: the ranking's room */
    mn_indices *neighbours;
    mn_tensor *distances;
} search;

static float measure(const search *self, long long query, long long point) {
    const long long width = self->points->shape[1];
    const float *a = self->queries->data + query * width;
    const float *b = self->points->data + point * width;
    if (self->others_only && query == point) {
        return INFINITY;
    }
    return sqrtf(mn_squared_distance(a, b, width));
}

MN_VECTORISED static void bound_above(float *products, const float *squares, long long count,
                                      float square, float slack) {
    for (long long j = 0; j < count; j++) {
        products[j] = (square + squares[j]) * (1 + slack) - 2 * products[j];
    }
}

/* Turns a query's products into distances on its shortlist, and infinity elsewhere. */
static void measure_shortlist(const search *self, const mn_ranking *ranking, long long query,
                              float *row) {
    const long long count = self->points->shape[0];
    const long long width = self->points->shape[1];
    const float square =
        (float)pow(mn_reduce_run(MN_NORM, self->queries->data + query * width, width), 2);
    const float slack = (float)(width + 32) * FLT_EPSILON; /* of the two squared lengths */
    bound_above(row, self->squares, count, square, slack);
    if (self->others_only) {
        row[query] = INFINITY;
    }
    long long *first = self->neighbours->data + query * ranking->k;
    mn_rank_lane(row, count, first, ranking);
    const float reach = row[first[ranking->k - 1]] + 2 * slack * square + FLT_MIN;
    for (long long j = 0; j < count; j++) {
        row[j] =
            row[j] - 2 * slack * self->squares[j] <= reach ? measure(self, query, j) : INFINITY;
    }
}

static int search_block(void *context, int worker, long long index, MN_UNUSED mn_error *error) {
    const search *self = context;
    const long long count = self->points->shape[0];
    const int width = (int)self->points->shape[1];
    const long long first = index * self->block;
    const long long rows = mn_least(self->block, self->queries->shape[0] - first);
    const float *queries = self->queries->data + first * width;
    float *cells = self->cells + worker * self->block * count;
    mn_ranking ranking = self->ranking;
    ranking.items = self->items + 2 * ranking.capacity * worker;

    if (self->shortlisting) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, (int)count, width, 1,
                    queries, width, self->points->data, width, 0, cells, (int)count);
    } else if (self->metric == MN_MANHATTAN) {
        memset(cells, 0, (size_t)(rows * count) * sizeof *cells);
        for (long long i = 0; i < rows && self->others_only; i++) {
            cells[i * count + first + i] = INFINITY;
        }
        mn_add_terms(MN_TERM_ABSOLUTE_GAP, mn_dense_matrix(queries, rows, width),
                     self->columns->data, count, cells, count);
    } else {
        for (long long i = 0; i < rows * count; i++) {
            cells[i] = measure(self, first + i / count, i % count);
        }
    }
    for (long long query = first; query < first + rows; query++) {
        float *row = cells + (query - first) * count;
        if (self->shortlisting) {
            measure_shortlist(self, &ranking, query, row);
        }
        long long *nearest = self->neighbours->data + query * ranking.k;
        mn_rank_lane(row, count, nearest, &ranking);
        for (long long j = 0; j < ranking.k; j++) {
            self->distances->data[query * ranking.k + j] = row[nearest[j]];
        }
    }
    return MN_OK;
}

static int run_search(search self, const mn_task *task, mn_error *error) {
    const long long rows = self.queries->shape[0];
    const long long count = self.points->shape[0];
    const long long width = self.points->shape[1];
    self.shortlisting = self.metric == MN_EUCLIDEAN && width > 0 && rows > 1;
    self.block = mn_least(mn_least(rows, MOST_QUERIES), MOST_CELLS / count + 1);
    const long long blocks = (rows + self.block - 1) / self.block;
    const mn_task settled = mn_task_settle(task);
    const long long workers = mn_least(blocks, settled.threads);

    MN_OWNED(mn_tensor) columns = NULL;
    MN_SCOPED float *floats = NULL;
    MN_SCOPED uint64_t *items = NULL;
    MN_TRY(MN_NEW(floats, count + workers * self.block * count, error));
    MN_TRY(MN_NEW(items, workers * 2 * self.ranking.capacity, error));
    MN_TRY(self.metric == MN_MANHATTAN ? mn_tensor_transpose(self.points, 0, 1, &columns, error)
                                       : MN_OK);
    self.columns = columns;
    self.squares = floats;
    self.cells = floats + count;
    self.items = items;
    for (long long j = 0; j < count && self.shortlisting; j++) {
        self.squares[j] =
            (float)pow(mn_reduce_run(MN_NORM, self.points->data + j * width, width), 2);
    }
    return mn_parallel(blocks, search_block, &self, &settled, error);
}

int mn_graph_nearest(const mn_tensor *queries, const mn_tensor *points, mn_nearest_options options,
                     mn_indices **neighbours, mn_tensor **distances, const mn_task *task,
                     mn_error *error) {
    search self = {.queries = queries ? queries : points,
                   .points = points,
                   .others_only = !queries,
                   .metric = options.metric};
    if (options.k < 0) {
        return MN_FAIL(error, MN_INVALID, "cannot find %d neighbours", options.k);
    }
    if ((unsigned)options.metric > MN_MANHATTAN) {
        return MN_FAIL(error, MN_INVALID, "there is no metric %d", options.metric);
    }
    MN_TRY(mn_check_rows(self.queries, points, error));
    const long long count = points->shape[0];
    const long long k = mn_least(options.k, count - (self.others_only && count > 0));
    MN_OWNED(mn_tensor) lengths = NULL;
    MN_OWNED(mn_indices) found = NULL;
    MN_TRY(mn_tensor_new_matrix(self.queries->shape[0], k, &lengths, error));
    MN_TRY(mn_indices_new(lengths->count, &found, error));
    self.ranking = mn_ranking_for(k, count, false);
    self.neighbours = found;
    self.distances = lengths;
    MN_TRY(found->count > 0 ? run_search(self, task, error) : MN_OK);
    *neighbours = MN_TAKE(found);
    *distances = MN_TAKE(lengths);
    return MN_OK;
}
