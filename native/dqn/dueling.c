#include "dqn/dueling.h"

#include "tensor/tensor.h"

static int actions_of(const mn_network *network) {
    return network->layers[network->depth - 1].outputs - 1;
}

const float *mn_dueling_forward(const mn_network *network, const float *states, int rows,
                                mn_pass *pass) {
    const int count = actions_of(network);
    float *outputs = mn_network_forward(network, states, rows, pass);
    for (long long row = 0; row < rows; row++) {
        float *values = outputs + row * (count + 1);
        const float shift = values[count] - (float)mn_reduce_run(MN_MEAN, values, count);
        for (int action = 0; action < count; action++) {
            values[action] += shift;
        }
    }
    return outputs;
}

void mn_dueling_descend(mn_network *network, mn_pass *pass, const long long *actions,
                        const float *slopes, mn_adam *adam) {
    const int count = actions_of(network);
    for (long long row = 0; row < pass->rows; row++) {
        float *at_outputs = mn_pass_slopes(pass) + row * (count + 1);
        const float through_mean = -slopes[row] / (float)count;
        for (int action = 0; action < count; action++) {
            at_outputs[action] = through_mean;
        }
        at_outputs[actions[row]] += slopes[row];
        at_outputs[count] = slopes[row];
    }
    mn_network_descend(network, pass, adam);
}
