#include <math.h>
#include <meniscus/forest.h>
#include <meniscus/random.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "tensor/tensor.h"

enum { LEAF = -1, SMALLEST_SPLIT = 4, DEEPEST = 64, MOST_CLASSES = 1000, MOST_TREES = 1000 };
enum { LARGEST_SAMPLE = 100000 };

/* A split's lower child follows it. A leaf is a run of nodes, one for each class that it holds. */
typedef struct {
    int column;  /* or LEAF */
    float value; /* a split's threshold, or a class's share of its leaf */
    int link;    /* a split's upper child, or the class */
    bool last;   /* of its leaf */
} node;

struct mn_forest {
    mn_forest_options options;
    mn_tensor *gains;
    int *roots;
    node *nodes;
    long long count, capacity;
};

MN_DEFINE_OWNED(mn_forest)

typedef struct {
    mn_forest *forest;
    const mn_tensor *points;
    const long long *labels;
    mn_random *random;
    float *values;      /* one column, at a node's rows */
    int *total, *lower; /* a node's rows by class, and those of them under a threshold */
} grower;

typedef struct {
    int column;
    float threshold;
    double purity; /* the sum over both sides of (squared class counts) / rows */
} split;

/* Draws a threshold within the rows' span. A column that is constant there has a purity of 0. */
static split draw_split(const grower *self, const long long *rows, int count, int column) {
    const int classes = self->forest->options.classes;
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        const float value = self->points->data[rows[i] * self->points->shape[1] + column];
        self->values[i] = value;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    const float threshold = low + (float)mn_random_uniform(self->random) * (high - low);
    if (threshold >= high) {
        return (split){0};
    }
    memset(self->lower, 0, (size_t)classes * sizeof *self->lower);
    for (int i = 0; i < count; i++) {
        self->lower[self->labels[rows[i]]] += self->values[i] <= threshold;
    }
    double under = 0, lower_squares = 0, upper_squares = 0;
    for (int label = 0; label < classes; label++) {
        const double lower = self->lower[label], upper = self->total[label] - lower;
        under += lower;
        lower_squares += lower * lower;
        upper_squares += upper * upper;
    }
    return (split){column, threshold, lower_squares / under + upper_squares / (count - under)};
}

static int append(mn_forest *forest, node added, mn_error *error) {
    MN_TRY(MN_RESERVE(forest->nodes, forest->capacity, forest->count + 1, error));
    forest->nodes[forest->count++] = added;
    return MN_OK;
}

static int add_leaf(const grower *self, int count, mn_error *error) {
    for (int label = 0, left = count; left > 0; label++) {
        left -= self->total[label];
        if (self->total[label] > 0) {
            const float share = (float)self->total[label] / (float)count;
            MN_TRY(append(self->forest, (node){LEAF, share, label, left == 0}, error));
        }
    }
    return MN_OK;
}

/* Moves the rows under the threshold to the front, and returns how many they are. */
static int partition(const mn_tensor *points, long long *rows, int count, split at) {
    int under = 0;
    for (int i = 0; i < count; i++) {
        const long long row = rows[i];
        rows[i] = rows[under];
        rows[under] = row;
        under += points->data[row * points->shape[1] + at.column] <= at.threshold;
    }
    return under;
}

static int grow(const grower *self, long long *rows, int count, int depth, mn_error *error) {
    mn_forest *forest = self->forest;
    memset(self->total, 0, (size_t)forest->options.classes * sizeof *self->total);
    double squares = 0;
    for (int i = 0; i < count; i++) {
        squares += 2 * self->total[self->labels[rows[i]]]++ + 1;
    }
    const double purity = squares / count;
    split best = {0};
    if (purity < count && count >= SMALLEST_SPLIT && depth < DEEPEST) {
        for (int column = 0; column < self->points->shape[1]; column++) {
            const split drawn = draw_split(self, rows, count, column);
            best = drawn.purity > best.purity ? drawn : best;
        }
    }
    if (best.purity == 0) {
        return add_leaf(self, count, error);
    }

    /* One split of shuffled labels gains the node's impurity; the best of d, about 1 + log d times
     * as much. */
    const double chance = (1 - purity / count) * (1 + log((double)self->points->shape[1]));
    forest->gains->data[best.column] += (float)fmax(best.purity - purity - chance, 0);

    const long long here = forest->count;
    MN_TRY(append(forest, (node){.column = best.column, .value = best.threshold}, error));
    const int under = partition(self->points, rows, count, best);
    MN_TRY(grow(self, rows, under, depth + 1, error));
    forest->nodes[here].link = (int)forest->count;
    return grow(self, rows + under, count - under, depth + 1, error);
}

static int check_fit(const mn_tensor *points, const mn_indices *labels, mn_forest_options *options,
                     mn_error *error) {
    if (points->rank != 2 || points->count == 0) {
        return MN_FAIL(error, MN_INVALID, "a forest needs a row for each label, not %s",
                       mn_shape_of(points).text);
    }
    MN_TRY(mn_check_labels(labels, points->shape[0], &options->classes, error));
    MN_TRY(mn_check_range("classes", options->classes, 1, MOST_CLASSES, error));
    MN_TRY(mn_check_range("trees", options->trees, 1, MOST_TREES, error));
    MN_TRY(mn_check_range("sample", options->sample, 1, LARGEST_SAMPLE, error));
    return mn_check_finite(points, "the points", error);
}

int mn_forest_fit(const mn_tensor *points, const mn_indices *labels, mn_forest_options options,
                  mn_random *random, mn_forest **out, const mn_task *task, mn_error *error) {
    MN_TRY(check_fit(points, labels, &options, error));
    const int count = (int)mn_least(labels->count, options.sample);
    MN_OWNED(mn_forest) forest = NULL;
    MN_SCOPED long long *rows = NULL;
    MN_SCOPED float *values = NULL;
    MN_SCOPED int *tallies = NULL;
    MN_TRY(MN_NEW_ZEROED(forest, 1, error));
    MN_TRY(MN_NEW(forest->roots, options.trees, error));
    MN_TRY(mn_tensor_full(1, &points->shape[1], 0, &forest->gains, error));
    MN_TRY(MN_NEW(rows, count, error));
    MN_TRY(MN_NEW(values, count, error));
    MN_TRY(MN_NEW(tallies, 2LL * options.classes, error));
    forest->options = options;

    const grower self = {
        forest, points, labels->data, random, values, tallies, tallies + options.classes};
    for (int tree = 0; tree < options.trees; tree++) {
        MN_TRY(mn_task_report(task, tree, options.trees, error));
        for (int i = 0; i < count; i++) {
            rows[i] = count < labels->count ? mn_random_below(random, labels->count) : i;
        }
        forest->roots[tree] = (int)forest->count;
        MN_TRY(grow(&self, rows, count, 0, error));
    }
    *out = MN_TAKE(forest);
    return MN_OK;
}

int mn_forest_probabilities(const mn_forest *forest, const mn_tensor *points, mn_tensor **out,
                            mn_error *error) {
    const long long width = forest->gains->count, classes = forest->options.classes;
    if (points->rank != 2 || points->shape[1] != width) {
        return MN_FAIL(error, MN_INVALID, "the forest needs rows of %lld columns, not %s", width,
                       mn_shape_of(points).text);
    }
    MN_TRY(mn_tensor_full(2, (long long[]){points->shape[0], classes}, 0, out, error));
    const float weight = 1.0F / (float)forest->options.trees;
    for (int tree = 0; tree < forest->options.trees; tree++) {
        for (long long row = 0; row < points->shape[0]; row++) {
            const float *point = points->data + row * width;
            const node *at = forest->nodes + forest->roots[tree];
            while (at->column != LEAF) {
                at = point[at->column] <= at->value ? at + 1 : forest->nodes + at->link;
            }
            do {
                (*out)->data[row * classes + at->link] += weight * at->value;
            } while (!at++->last);
        }
    }
    return MN_OK;
}

int mn_forest_gains(const mn_forest *forest, mn_tensor **out, mn_error *error) {
    return mn_tensor_copy(forest->gains, out, error);
}

long long mn_forest_bytes(const mn_forest *forest) {
    return forest->capacity * (long long)sizeof *forest->nodes;
}

void mn_forest_free(mn_forest *forest) {
    if (forest) {
        mn_tensor_free(forest->gains);
        free(forest->roots);
        free(forest->nodes);
        free(forest);
    }
}
