/* Tuning on a handful of labels (Li et al. 2023, section 4.1). An MLP learns from one part of them,
 * and the GCN learns to make that MLP right about the other. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "gcn/convolve.h"
#include "gcn/gcn.h"
#include "nn/adam.h"
#include "nn/mlp.h"
#include "tensor/tensor.h"

/* A split draws at most MOST_OF_A_CLASS, so that time and memory do not grow with the labels. */
enum { SPLIT_EVERY = 50, FIT_EVERY = 10, MOST_OF_A_CLASS = 10 };
static const double HELD_OUT_SHARE = 0.4;
static const float RATE = 1e-3F;

typedef struct {
    int count;
    mn_convolution **graphs;
    long long *labels;
    float *features; /* count x channels */
} part;

typedef struct {
    int drawn, held_out;  /* of this class in a split */
    int met;              /* so far, while splitting */
    int right, predicted; /* while scoring */
} class_tally;

typedef struct {
    int classes, channels;
    class_tally *tallies;
    part training, held_out;
    float *slopes; /* like the held-out features */
    mn_network *network;
    mn_adam *adam;
    mn_mlp *mlp;
    mn_pass *pass;
} tuning;

static void empty_part(part *self) {
    while (self->count > 0) {
        mn_convolution_free(self->graphs[--self->count]);
    }
}

static void clear_part(part *self) {
    empty_part(self);
    free((void *)self->graphs);
    free(self->labels);
    free(self->features);
}

static void clear_tuning(tuning *self) {
    clear_part(&self->training);
    clear_part(&self->held_out);
    free(self->tallies);
    free(self->slopes);
    mn_network_free(self->network);
    mn_adam_free(self->adam);
    mn_mlp_free(self->mlp);
    mn_pass_free(self->pass);
}

static int reserve_part(part *self, long long count, int channels, mn_error *error) {
    MN_TRY(MN_NEW(self->graphs, count, error));
    MN_TRY(MN_NEW(self->labels, count, error));
    return MN_NEW(self->features, count * channels, error);
}

static int begin(tuning *self, const mn_gcn *gcn, const mn_indices *labels, mn_error *error) {
    MN_TRY(MN_NEW_ZEROED(self->tallies, self->classes, error));
    for (long long i = 0; i < labels->count; i++) {
        class_tally *tally = &self->tallies[labels->data[i]];
        tally->drawn += tally->drawn < MOST_OF_A_CLASS;
    }
    long long drawn = 0;
    long long held_out = 0;
    int usable = 0;
    for (class_tally *tally = self->tallies; tally < self->tallies + self->classes; tally++) {
        tally->held_out = (int)lround(HELD_OUT_SHARE * tally->drawn);
        drawn += tally->drawn;
        held_out += tally->held_out;
        usable += tally->held_out > 0;
    }
    if (usable < 2) {
        return MN_FAIL(error, MN_INVALID, "tuning needs two classes with at least two labels each");
    }
    MN_TRY(reserve_part(&self->training, drawn - held_out, self->channels, error));
    MN_TRY(reserve_part(&self->held_out, held_out, self->channels, error));
    MN_TRY(MN_NEW(self->slopes, held_out * self->channels, error));
    MN_TRY(mn_network_copy(gcn->network, &self->network, error));
    return mn_adam_new(self->network, RATE, &self->adam, error);
}

static int split(tuning *self, mn_pixel_graphs graphs, const mn_indices *labels, mn_random *random,
                 mn_error *error) {
    MN_OWNED(mn_indices) order = NULL;
    MN_TRY(mn_indices_sample(random, graphs.count, graphs.count, &order, error));
    empty_part(&self->training);
    empty_part(&self->held_out);
    for (int i = 0; i < self->classes; i++) {
        self->tallies[i].met = 0;
    }
    for (long long i = 0; i < order->count; i++) {
        const long long label = labels->data[order->data[i]];
        class_tally *tally = &self->tallies[label];
        if (tally->met < tally->drawn) {
            part *into = tally->met++ < tally->held_out ? &self->held_out : &self->training;
            MN_TRY(mn_convolution_new(self->network, graphs.each[order->data[i]],
                                      &into->graphs[into->count], error));
            into->labels[into->count++] = label;
        }
    }
    return MN_OK;
}

static void embed(const tuning *self, const part *which) {
    for (long long i = 0; i < which->count; i++) {
        mn_convolution_forward(which->graphs[i], self->network,
                               which->features + i * self->channels);
    }
}

static int fit_classifier(tuning *self, mn_random *random, mn_error *error) {
    const part *training = &self->training;
    embed(self, training);
    const mn_tensor features = {training->features,
                                (long long)training->count * self->channels,
                                2,
                                {training->count, self->channels}};
    mn_mlp_options options = mn_mlp_defaults();
    options.classes = self->classes;
    mn_mlp_free(MN_TAKE(self->mlp));
    MN_TRY(mn_mlp_fit(&features, &(mn_indices){training->labels, training->count}, options, random,
                      &self->mlp, NULL, error));
    return self->pass ? MN_OK
                      : mn_pass_new(self->mlp->network, self->held_out.count, &self->pass, error);
}

static double weighted_f1_of(const tuning *self, const float *scores) {
    for (int i = 0; i < self->classes; i++) {
        self->tallies[i].right = self->tallies[i].predicted = 0;
    }
    for (int row = 0; row < self->held_out.count; row++, scores += self->classes) {
        int best = 0;
        for (int j = 1; j < self->classes; j++) {
            best = scores[j] > scores[best] ? j : best;
        }
        self->tallies[best].predicted++;
        self->tallies[best].right += best == self->held_out.labels[row];
    }
    double sum = 0;
    for (const class_tally *tally = self->tallies; tally < self->tallies + self->classes; tally++) {
        sum += tally->held_out * 2.0 * tally->right / fmax(tally->held_out + tally->predicted, 1);
    }
    return sum / self->held_out.count;
}

typedef struct {
    double weighted_f1, loss;
} score;

static score evaluate(tuning *self) {
    const part *held_out = &self->held_out;
    embed(self, held_out);
    const float *scores =
        mn_network_forward(self->mlp->network, held_out->features, held_out->count, self->pass);
    return (score){weighted_f1_of(self, scores),
                   mn_cross_entropy(scores, held_out->labels, held_out->count, self->classes,
                                    mn_pass_slopes(self->pass))};
}

static void descend(tuning *self) {
    mn_network_backward(self->mlp->network, self->pass, NULL, self->slopes);
    memset(self->adam->gradients, 0, self->network->count * sizeof(float));
    for (long long i = 0; i < self->held_out.count; i++) {
        mn_convolution_backward(self->held_out.graphs[i], self->network,
                                self->slopes + i * self->channels, self->adam->gradients);
    }
    mn_adam_step(self->adam, self->network);
}

int mn_gcn_tune(const mn_gcn *gcn, mn_pixel_graphs graphs, const mn_indices *labels,
                mn_gcn_tuning options, mn_random *random, mn_gcn **out, double *weighted_f1,
                const mn_task *task, mn_error *error) {
    MN_TRY(mn_check_labels(labels, graphs.count, &options.classes, error));
    if (options.iterations < 1) {
        return MN_FAIL(error, MN_INVALID, "cannot tune for %d iterations", options.iterations);
    }
    __attribute__((cleanup(clear_tuning)))
    tuning self = {.classes = options.classes, .channels = mn_gcn_width(gcn)};
    MN_OWNED(mn_gcn) kept = NULL;
    MN_TRY(begin(&self, gcn, labels, error));
    MN_TRY(mn_gcn_copy(gcn, &kept, error));
    score best = {-1, INFINITY};
    for (int iteration = 0; iteration < options.iterations; iteration++) {
        MN_TRY(mn_task_report(task, iteration, options.iterations, error));
        MN_TRY(iteration % SPLIT_EVERY ? MN_OK : split(&self, graphs, labels, random, error));
        MN_TRY(iteration % FIT_EVERY ? MN_OK : fit_classifier(&self, random, error));
        const score now = evaluate(&self);
        /* So few graphs often tie in F1. */
        if (now.weighted_f1 > best.weighted_f1 ||
            (now.weighted_f1 == best.weighted_f1 && now.loss < best.loss)) {
            best = now;
            memcpy(kept->network->parameters, self.network->parameters,
                   self.network->count * sizeof(float));
        }
        descend(&self);
    }
    *weighted_f1 = best.weighted_f1;
    *out = MN_TAKE(kept);
    return MN_OK;
}
