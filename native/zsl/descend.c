/* SGD on the ranking losses. A step is W += rate x (a_true - a_violator)'. It changes the scores of
 * the seen classes in a way that the class vectors' dot products decide, so W is never formed. With
 * fewer examples than features, the examples' dot products stand in for them too (the dual), and
 * all scores are kept up to date, so that an example without a violator costs next to nothing. */
#include <cblas.h>
#include <meniscus/random.h>

#include "base/parallel.h"
#include "base/vectorise.h"
#include "zsl/zsl.h"

typedef struct {
    long long violator;
    float weight; /* 0 if no class violates */
} violation;

static float harmonic(long long count) {
    float sum = 0;
    for (long long i = 1; i <= count; i++) {
        sum += 1 / (float)i;
    }
    return sum;
}

static violation find_violation(mn_zsl_method method, const float *scores, long long classes,
                                long long truth, mn_random *random) {
    const float bar = scores[truth] - 1;
    long long count = 0;
    long long worst = truth == 0;
    for (long long c = 0; c < classes; c++) {
        count += c != truth && scores[c] > bar;
        worst = c != truth && scores[c] > scores[worst] ? c : worst;
    }
    if (count == 0 || method == MN_ZSL_SJE) {
        return (violation){worst, count > 0};
    }
    if (method == MN_ZSL_HINGE) {
        long long chosen = -1;
        for (long long left = mn_random_below(random, count); left >= 0;) {
            chosen++;
            left -= chosen != truth && scores[chosen] > bar;
        }
        return (violation){chosen, 1};
    }
    for (long long draw = 1; draw < classes; draw++) {
        const long long other = (truth + 1 + mn_random_below(random, classes - 1)) % classes;
        if (scores[other] > bar) {
            return (violation){other, harmonic((classes - 1) / draw)};
        }
    }
    return (violation){worst, 0};
}

/* state[c] += step (gained[c] - lost[c]) row */
MN_VECTORISED static void take_step(mn_tensor *state, const float *gained, const float *lost,
                                    float step, const float *restrict row) {
    const long long width = state->shape[1];
    for (long long c = 0; c < state->shape[0]; c++) {
        const float factor = step * (gained[c] - lost[c]);
        float *restrict line = state->data + c * width;
        for (long long j = 0; j < width; j++) {
            line[j] += factor * row[j];
        }
    }
}

int mn_zsl_descend(mn_examples examples, mn_zsl_options options, mn_random *random, mn_tensor **out,
                   const mn_task *task, mn_error *error) {
    const mn_tensor *features = examples.features;
    const long long count = features->shape[0];
    const long long classes = examples.seen->shape[0];
    const long long width = mn_least(count, features->shape[1]);
    const bool dual = width == count;

    MN_OWNED(mn_tensor) likeness = NULL; /* classes x classes */
    MN_OWNED(mn_tensor) kernel = NULL;   /* examples x examples, in the dual */
    MN_OWNED(mn_tensor) state = NULL;    /* each class's Wa, or in the dual its scores */
    MN_OWNED(mn_tensor) parts = NULL;
    MN_SCOPED float *scores = NULL;
    MN_TRY(mn_tensor_matmul(examples.seen, examples.seen, MN_TRANSPOSE_RIGHT, &likeness, error));
    MN_TRY(dual ? mn_tensor_matmul(features, features, MN_TRANSPOSE_RIGHT, &kernel, error) : MN_OK);
    MN_TRY(mn_tensor_full(2, (long long[]){classes, width}, 0, &state, error));
    MN_TRY(mn_tensor_full(2, (long long[]){count, classes}, 0, &parts, error));
    MN_TRY(MN_NEW_ZEROED(scores, classes, error));

    for (int epoch = 0; epoch < options.epochs; epoch++) {
        MN_OWNED(mn_indices) order = NULL;
        MN_TRY(mn_task_report(task, epoch, options.epochs, error));
        MN_TRY(mn_indices_sample(random, count, count, &order, error));
        for (long long turn = 0; turn < count; turn++) {
            const long long i = order->data[turn];
            const long long truth = examples.labels->data[i];
            const float *row = (dual ? kernel : features)->data + i * width;
            for (long long c = 0; c < classes; c++) {
                const float *line = state->data + c * width;
                scores[c] = dual ? line[i] : cblas_sdot((int)width, line, 1, row, 1);
            }
            const violation found = find_violation(options.method, scores, classes, truth, random);
            if (found.weight > 0) {
                const float step = options.rate * found.weight;
                parts->data[i * classes + truth] += step;
                parts->data[i * classes + found.violator] -= step;
                take_step(state, likeness->data + truth * classes,
                          likeness->data + found.violator * classes, step, row);
            }
        }
    }
    *out = MN_TAKE(parts);
    return MN_OK;
}
