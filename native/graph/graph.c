#include "graph/graph.h"

#include <limits.h>
#include <stdlib.h>

#include "base/vectorise.h"
#include "tensor/lanes.h"

int mn_graph_new(long long rows, long long columns, long long edges, mn_graph **out,
                 mn_error *error) {
    if (rows < 0 || rows > INT_MAX || columns < 0 || columns > INT_MAX || edges < 0) {
        return MN_FAIL(error, MN_INVALID, "a graph cannot have %lld edges from %lld nodes to %lld",
                       edges, rows, columns);
    }
    MN_OWNED(mn_graph) graph = NULL;
    MN_TRY(MN_NEW_ZEROED(graph, 1, error));
    graph->rows = rows;
    graph->columns = columns;
    MN_TRY(MN_NEW_ZEROED(graph->starts, rows + 1, error));
    MN_TRY(MN_NEW(graph->targets, edges, error));
    MN_TRY(MN_NEW(graph->weights, edges, error));
    *out = MN_TAKE(graph);
    return MN_OK;
}

void mn_graph_free(mn_graph *graph) {
    if (graph) {
        free(graph->starts);
        free(graph->targets);
        free(graph->weights);
        free(graph);
    }
}

int mn_graph_connect(const mn_tensor *queries, const mn_tensor *points, mn_nearest_options options,
                     mn_weighting weighting, mn_graph **out, const mn_task *task, mn_error *error) {
    if ((unsigned)weighting > MN_WEIGHT_ONE) {
        return MN_FAIL(error, MN_INVALID, "there is no weighting %d", weighting);
    }
    MN_OWNED(mn_indices) neighbours = NULL;
    MN_OWNED(mn_tensor) distances = NULL;
    MN_TRY(mn_graph_nearest(queries, points, options, &neighbours, &distances, task, error));
    MN_TRY(mn_graph_new(distances->shape[0], points->shape[0], distances->count, out, error));
    mn_graph *graph = *out;
    const long long k = distances->shape[1];
    const double dimensions = fmax(1, (double)points->shape[1]);
    double harmonic = 0;
    for (long long rank = 1; rank <= k; rank++) {
        harmonic += 1 / (double)rank;
    }
    for (long long node = 0; node <= graph->rows; node++) {
        graph->starts[node] = node * k;
    }
    for (long long edge = 0; edge < distances->count; edge++) {
        graph->targets[edge] = neighbours->data[edge];
        graph->weights[edge] =
            (float)(weighting == MN_WEIGHT_RANK   ? 1 / (harmonic * (double)(edge % k + 1))
                    : weighting == MN_WEIGHT_HEAT ? exp(-distances->data[edge] / dimensions)
                                                  : 1);
    }
    return MN_OK;
}

/* Lists every edge under both of its ends. `cursors` has room for one number a node. */
static void add_reversed(const mn_graph *graph, mn_graph *both, long long *cursors) {
    for (long long edge = 0; edge < graph->starts[graph->rows]; edge++) {
        both->starts[graph->targets[edge] + 1]++;
    }
    for (long long node = 0; node < graph->rows; node++) {
        const long long own = graph->starts[node + 1] - graph->starts[node];
        cursors[node] = both->starts[node] + own;
        both->starts[node + 1] += cursors[node];
    }
    for (long long node = 0; node < graph->rows; node++) {
        for (long long edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++) {
            const long long forward = both->starts[node] + edge - graph->starts[node];
            const long long backward = cursors[graph->targets[edge]]++;
            both->targets[forward] = graph->targets[edge];
            both->targets[backward] = node;
            both->weights[forward] = both->weights[backward] = graph->weights[edge];
        }
    }
}

/* Makes one edge of those with the same ends. `places` remembers where each target was last put. */
static void merge_repeats(mn_graph *graph, mn_symmetry symmetry, long long *places) {
    memset(places, -1, graph->rows * sizeof *places);
    long long kept = 0;
    for (long long node = 0, edge = 0; node < graph->rows; node++) {
        for (; edge < graph->starts[node + 1]; edge++) {
            const long long target = graph->targets[edge];
            const float weight = graph->weights[edge];
            if (places[target] >= graph->starts[node]) {
                float *first = &graph->weights[places[target]];
                *first = symmetry == MN_SYMMETRY_SUM ? *first + weight : fmaxf(*first, weight);
            } else {
                places[target] = kept;
                graph->targets[kept] = target;
                graph->weights[kept++] = weight;
            }
        }
        graph->starts[node + 1] = kept;
    }
}

int mn_graph_symmetrise(const mn_graph *graph, mn_symmetry symmetry, mn_graph **out,
                        mn_error *error) {
    if (graph->rows != graph->columns) {
        return MN_FAIL(error, MN_INVALID,
                       "a graph from %lld nodes to %lld others cannot be made symmetric",
                       graph->rows, graph->columns);
    }
    if ((unsigned)symmetry > MN_SYMMETRY_UNION) {
        return MN_FAIL(error, MN_INVALID, "there is no symmetry %d", symmetry);
    }
    MN_SCOPED long long *scratch = NULL;
    MN_TRY(MN_NEW(scratch, graph->rows, error));
    MN_TRY(mn_graph_new(graph->rows, graph->rows, 2 * graph->starts[graph->rows], out, error));
    add_reversed(graph, *out, scratch);
    merge_repeats(*out, symmetry, scratch);
    return MN_OK;
}

int mn_graph_neighbours(const mn_graph *graph, long long node, mn_indices **targets,
                        mn_tensor **weights, mn_error *error) {
    MN_TRY(mn_resolve(node, graph->rows, "node", &node, error));
    const long long start = graph->starts[node];
    const long long count = graph->starts[node + 1] - start;
    MN_OWNED(mn_tensor) copy = NULL;
    MN_TRY(mn_tensor_copy(&(mn_tensor){graph->weights + start, count, 1, {count}}, &copy, error));
    MN_TRY(mn_indices_slice(&(mn_indices){graph->targets + start, count}, 0, -1, targets, error));
    *weights = MN_TAKE(copy);
    return MN_OK;
}

static int reduce_edges(const mn_graph *graph, mn_reduction reduction, mn_tensor **out,
                        mn_error *error) {
    MN_TRY(mn_tensor_new_vector(graph->rows, out, error));
    for (long long node = 0; node < graph->rows; node++) {
        const long long count = graph->starts[node + 1] - graph->starts[node];
        (*out)->data[node] =
            count ? (float)mn_reduce_run(reduction, graph->weights + graph->starts[node], count)
                  : 0;
    }
    return MN_OK;
}

int mn_graph_degrees(const mn_graph *graph, mn_tensor **out, mn_error *error) {
    return reduce_edges(graph, MN_SUM, out, error);
}

int mn_graph_density(const mn_graph *graph, mn_tensor **out, mn_error *error) {
    return reduce_edges(graph, MN_MEAN, out, error);
}

int mn_graph_dense(const mn_graph *graph, mn_tensor **out, mn_error *error) {
    MN_TRY(mn_tensor_full(2, (long long[]){graph->rows, graph->columns}, 0, out, error));
    for (long long node = 0; node < graph->rows; node++) {
        for (long long edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++) {
            (*out)->data[node * graph->columns + graph->targets[edge]] += graph->weights[edge];
        }
    }
    return MN_OK;
}

MN_VECTORISED static void gather_row(const mn_graph *graph, long long node, const float *rows,
                                     long long width, float *restrict sum) {
    memset(sum, 0, width * sizeof *sum);
    for (long long edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++) {
        const float *row = rows + graph->targets[edge] * width;
        const float weight = graph->weights[edge];
        for (long long j = 0; j < width; j++) {
            sum[j] += weight * row[j];
        }
    }
}

int mn_graph_matmul(const mn_graph *graph, const mn_tensor *tensor, mn_tensor **out,
                    mn_error *error) {
    mn_lanes lanes;
    MN_TRY(mn_lanes_of(tensor, 0, &lanes, error));
    if (lanes.length != graph->columns) {
        return MN_FAIL(error, MN_INVALID, "cannot multiply a graph of %lld x %lld by %s",
                       graph->rows, graph->columns, mn_shape_of(tensor).text);
    }
    MN_TRY(mn_lanes_resized(&lanes, graph->rows, out, error));
    for (long long node = 0; node < graph->rows; node++) {
        gather_row(graph, node, tensor->data, lanes.inner, (*out)->data + node * lanes.inner);
    }
    return MN_OK;
}
