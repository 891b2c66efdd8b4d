#pragma once

/* The Q-function of Wang et al. 2016: Q = V + A - mean(A). The network's last layer has an output
 * for each action's advantage A, then one for the state's value V. The agent knows no more about
 * its network than these two functions. */

#include "nn/adam.h"

/* Returns the Q-values of the first state. Those of each next one are `actions + 1` further on. */
const float *mn_dueling_forward(const mn_network *network, const float *states, int rows,
                                mn_pass *pass);

/* One step down a loss that has slope `slopes[row]` at each row's Q-value for `actions[row]`. */
void mn_dueling_descend(mn_network *network, mn_pass *pass, const long long *actions,
                        const float *slopes, mn_adam *adam);
