#include <float.h>
#include <math.h>
#include <meniscus/graph.h>
#include <meniscus/layout.h>
#include <meniscus/random.h>
#include <string.h>

#include "base/parallel.h"
#include "tensor/tensor.h"

enum { NEIGHBOURS = 15, POWER_STEPS = 12, EPOCHS = 300, REPULSIONS = 5 };

static const double START_DEVIATION = 3;
static const float LONGEST_MOVE = 4;

/* Centres an axis of the plane, makes the second orthogonal to the first, and sets its spread. */
static void standardise(mn_tensor *plane, int axis) {
    const long long count = plane->shape[0];
    float(*at)[2] = (float(*)[2])plane->data;
    double mean = 0, overlap = 0, squares = 0;
    for (long long i = 0; i < count; i++) {
        mean += at[i][axis] / (double)count;
        overlap += axis ? (double)at[i][0] * at[i][1] / (double)count : 0;
    }
    for (long long i = 0; i < count; i++) {
        at[i][axis] -= mean + overlap * at[i][0] / (START_DEVIATION * START_DEVIATION);
        squares += (double)at[i][axis] * at[i][axis];
    }
    for (long long i = 0; i < count && squares > 0; i++) {
        at[i][axis] *= START_DEVIATION / sqrt(squares / (double)count);
    }
}

/* The first two principal components, by power iteration. Starting there keeps the arrangement of
 * the clusters, which neighbours say nothing about. Centred scores spare a centred copy. */
static int start_from_components(const mn_tensor *points, mn_random *random, mn_tensor *plane,
                                 mn_error *error) {
    const long long count = points->shape[0], width = points->shape[1];
    float(*at)[2] = (float(*)[2])plane->data;
    MN_SCOPED double(*axes)[2] = NULL;
    MN_TRY(MN_NEW(axes, width, error));
    for (long long i = 0; i < plane->count; i++) {
        plane->data[i] = mn_random_normal(random);
    }
    for (int step = 0; step < POWER_STEPS; step++) {
        standardise(plane, 0);
        standardise(plane, 1);
        memset(axes, 0, (size_t)width * sizeof *axes);
        const float *origin = points->data;
        double length = DBL_MIN;
        for (long long i = 0; i < count; i++) {
            for (long long j = 0; j < width; j++) {
                const double value = (double)points->data[i * width + j] - origin[j];
                axes[j][0] += value * at[i][0];
                axes[j][1] += value * at[i][1];
                length += value * value;
            }
        }
        for (long long i = 0; i < count; i++) {
            double x = 0, y = 0;
            for (long long j = 0; j < width; j++) {
                const double value = (double)points->data[i * width + j] - origin[j];
                x += value * axes[j][0];
                y += value * axes[j][1];
            }
            at[i][0] = x / length;
            at[i][1] = y / length;
        }
    }
    standardise(plane, 0);
    standardise(plane, 1);

    /* Copies must not start at one spot, where no force has a direction. */
    for (long long i = 0; i < plane->count; i++) {
        plane->data[i] += 0.01 * mn_random_normal(random);
    }
    return MN_OK;
}

/* Turns a point's ascending distances into weights that fall from 1 and sum to log2(k + 1), so that
 * sparse and dense regions pull alike. */
static void weigh_neighbours(float *distances, int k) {
    const float nearest = distances[0];
    float low = 0, high = fmaxf(4 * (distances[k - 1] - nearest), 1e-30F), reach = high;
    for (int step = 0; step < 20; step++) {
        reach = (low + high) / 2;
        float sum = 0;
        for (int j = 0; j < k; j++) {
            sum += expf((nearest - distances[j]) / reach);
        }
        *(sum > log2f(k + 1) ? &high : &low) = reach;
    }
    for (int j = 0; j < k; j++) {
        distances[j] = expf((nearest - distances[j]) / reach);
    }
}

static float limited(float move) {
    return move > LONGEST_MOVE ? LONGEST_MOVE : move < -LONGEST_MOVE ? -LONGEST_MOVE : move;
}

/* One step on the cross-entropy of the similarity 1 / (1 + distance^2): an edge's ends attract, and
 * its start is repelled from a few points taken at random. */
static void pull_edge(mn_tensor *plane, long long from, long long to, float rate,
                      mn_random *random) {
    float *point = plane->data + 2 * from, *neighbour = plane->data + 2 * to;
    float x = point[0] - neighbour[0], y = point[1] - neighbour[1];
    const float pull = 2 * rate / (1 + x * x + y * y);
    point[0] -= pull * x;
    point[1] -= pull * y;
    neighbour[0] += pull * x;
    neighbour[1] += pull * y;
    for (int i = 0; i < REPULSIONS; i++) {
        const float *other = plane->data + 2 * mn_random_below(random, plane->shape[0]);
        x = point[0] - other[0];
        y = point[1] - other[1];
        const float push = 2 / ((0.001F + x * x + y * y) * (1 + x * x + y * y));
        point[0] += rate * limited(push * x);
        point[1] += rate * limited(push * y);
    }
}

int mn_layout_embed(const mn_tensor *points, mn_layout_options options, mn_tensor **out,
                    const mn_task *task, mn_error *error) {
    if (points->rank != 2) {
        return MN_FAIL(error, MN_INVALID, "a layout needs a row for each point: two axes, not %d",
                       points->rank);
    }
    MN_TRY(mn_check_finite(points, "the points", error));
    const long long count = points->shape[0];
    mn_random random;
    mn_random_seed(&random, options.seed, 0);
    MN_OWNED(mn_tensor) plane = NULL;
    MN_TRY(mn_tensor_new_matrix(count, 2, &plane, error));
    MN_TRY(start_from_components(points, &random, plane, error));
    if (count < 2) {
        *out = MN_TAKE(plane);
        return MN_OK;
    }

    MN_OWNED(mn_indices) neighbours = NULL;
    MN_OWNED(mn_tensor) weights = NULL;
    const mn_nearest_options search = {.k = options.neighbours ? options.neighbours : NEIGHBOURS};
    MN_TRY(mn_graph_nearest(NULL, points, search, &neighbours, &weights, task, error));
    const int k = (int)weights->shape[1];
    for (long long i = 0; i < count; i++) {
        weigh_neighbours(weights->data + i * k, k);
    }
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        MN_TRY(mn_task_report(task, epoch, EPOCHS, error));
        const float rate = 1 - (float)epoch / EPOCHS;
        for (long long edge = 0; edge < weights->count; edge++) {
            /* An edge takes its turn in a share of the epochs that equals its weight. */
            const float weight = weights->data[edge];
            if (weight > 0 && (int)((epoch + 1) * weight) > (int)(epoch * weight)) {
                pull_edge(plane, edge / k, neighbours->data[edge], rate, &random);
            }
        }
    }
    *out = MN_TAKE(plane);
    return MN_OK;
}
