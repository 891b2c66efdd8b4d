/* The dense layers and Adam, against plain arithmetic in doubles. */
#include <math.h>

#include "nn/adam.h"
#include "nn/mlp.h"
#include "test.h"

/* Widths that end within a panel, a band and a run. */
enum { ROWS = 19, INPUTS = 70, CLASSES = 3, WIDEST = 70, DEPTH = 3 };
static const int WIDTHS[] = {INPUTS, 37, 16, CLASSES};

typedef struct {
    mn_network *network;
    mn_pass *pass;
    mn_adam *adam;
    float inputs[ROWS * INPUTS];
    long long labels[ROWS];
} trial;

static void clear_trial(trial *self) {
    mn_network_free(self->network);
    mn_pass_free(self->pass);
    mn_adam_free(self->adam);
}
#define TRIAL __attribute__((cleanup(clear_trial))) trial

static trial new_trial(void) {
    trial self = {0};
    mn_random random;
    mn_random_seed(&random, 1, 0);
    assert_ok(mn_network_new(WIDTHS, DEPTH, &self.network, &error));
    assert_ok(mn_pass_new(self.network, ROWS, &self.pass, &error));
    assert_ok(mn_adam_new(self.network, 0.01F, &self.adam, &error));
    mn_network_randomise(self.network, MN_START_GLOROT_ALL, &random);
    for (int i = 0; i < ROWS * INPUTS; i++) { /* some inputs are dead, and so are some units */
        self.inputs[i] = i % 5 == 2 ? 0 : (float)(1 + mn_random_normal(&random) / 2);
        self.labels[i % ROWS] = i % ROWS % CLASSES;
    }
    return self;
}

static double plain_loss(const trial *self) {
    double loss = 0;
    for (int row = 0; row < ROWS; row++) {
        double values[DEPTH + 1][WIDEST] = {0};
        for (int j = 0; j < INPUTS; j++) {
            values[0][j] = self->inputs[row * INPUTS + j];
        }
        const float *parameter = self->network->parameters;
        for (int layer = 0; layer < DEPTH; layer++) {
            for (int k = 0; k <= WIDTHS[layer]; k++) {
                const double input = k == WIDTHS[layer] ? 1
                                     : layer            ? fmax(values[layer][k], 0)
                                                        : values[layer][k];
                for (int j = 0; j < WIDTHS[layer + 1]; j++) {
                    values[layer + 1][j] += input * *parameter++;
                }
            }
        }
        const double *scores = values[DEPTH];
        loss += log(exp(scores[0]) + exp(scores[1]) + exp(scores[2])) - scores[self->labels[row]];
    }
    return loss / ROWS;
}

static double difference_at(const trial *self, float *value) {
    const float middle = *value;
    const float high = *value = middle + 1e-6F;
    const double above = plain_loss(self);
    const float low = *value = middle - 1e-6F;
    const double below = plain_loss(self);
    *value = middle;
    return (above - below) / ((double)high - low);
}

static double forward(trial *self) {
    return mn_cross_entropy(mn_network_forward(self->network, self->inputs, ROWS, self->pass),
                            self->labels, ROWS, CLASSES, mn_pass_slopes(self->pass));
}

TEST(gradients_match_finite_differences) {
    TRIAL self = new_trial();
    float input_slopes[ROWS * INPUTS];
    assert_float_equal(forward(&self), plain_loss(&self), 1e-5);
    assert_true(self.pass->live[1].count < WIDTHS[1]);
    mn_network_backward(self.network, self.pass, self.adam->gradients, input_slopes);
    for (long long i = 0; i < self.network->count; i += i < 2500 ? 7 : 1) {
        assert_float_equal(self.adam->gradients[i],
                           difference_at(&self, &self.network->parameters[i]), 1e-5);
    }
    for (int i = 0; i < ROWS * INPUTS; i += 11) {
        assert_float_equal(input_slopes[i], difference_at(&self, &self.inputs[i]), 1e-6);
    }
}

TEST(descending_is_a_backward_pass_and_a_step) {
    TRIAL fused = new_trial();
    TRIAL apart = new_trial();
    fused.adam->decay = apart.adam->decay = 0.01F;
    const double before = plain_loss(&fused);
    for (int step = 0; step < 5; step++) {
        forward(&fused);
        mn_network_descend(fused.network, fused.pass, fused.adam);
        forward(&apart);
        mn_network_backward(apart.network, apart.pass, apart.adam->gradients, NULL);
        mn_adam_step(apart.adam, apart.network);
    }
    assert_true(plain_loss(&fused) < before);
    for (long long i = 0; i < fused.network->count; i++) {
        assert_float_equal(fused.network->parameters[i], apart.network->parameters[i], 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(descending_is_a_backward_pass_and_a_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
