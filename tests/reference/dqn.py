"""Prints the values that tests/lua/core/replay_spec.lua and dqn_spec.lua expect, from Tianshou and PyTorch."""

import gymnasium
import numpy as np
import torch
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, PrioritizedReplayBuffer
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

INPUTS, ACTIONS, HIDDEN = 4, 3, [5, 5]
# The slots, from 1, that the spec's agent draws.
DRAWN = [[3, 1, 5, 4, 2, 2], [5, 1, 5, 2, 4, 3], [4, 3, 1, 3, 1, 4]]


def show(name, values):
    print(name, "{", ", ".join(f"{value:.6f}" for value in np.ravel(values)), "}")


def wave(count, phase):
    return np.sin(np.arange(1, count + 1) * 1.7 + phase).astype(np.float32)


def step(state, action, reward, last, next_state, next_allowed):
    return Batch(
        obs=Batch(obs=state, mask=np.ones(ACTIONS, bool)),
        obs_next=Batch(obs=next_state, mask=np.array(next_allowed, bool)),
        act=action,
        rew=reward,
        terminated=last,
        truncated=False,
        info={},
    )


def replay_weights():
    buffer = PrioritizedReplayBuffer(5, alpha=0.6, beta=0.4)
    blank = step(wave(INPUTS, 0), 0, 0, False, wave(INPUTS, 0), [1, 1, 1])
    for _ in range(4):
        buffer.add(blank)
    buffer.update_weight(np.arange(4), np.array([0.5, -3, 0.01, 1.25]))
    buffer.add(blank)
    priorities = buffer.weight[np.arange(5)]
    show("chances", priorities / priorities.sum())
    show("weights", buffer[np.arange(5)].weight)


def updates():
    net = Net(state_shape=INPUTS, action_shape=ACTIONS, hidden_sizes=HIDDEN, dueling_param=({}, {}))
    first, second, advantage, value = (part for part in net.modules() if isinstance(part, torch.nn.Linear))
    layers = [wave(5 * 5, 1).reshape(5, 5), wave(6 * 5, 2).reshape(6, 5), wave(6 * 4, 3).reshape(6, 4)]
    parts = [layers[0], layers[1], layers[2][:, :ACTIONS], layers[2][:, ACTIONS:]]
    for linear, matrix in zip([first, second, advantage, value], parts, strict=True):
        linear.weight.data, linear.bias.data = torch.tensor(matrix[:-1].T.copy()), torch.tensor(matrix[-1])

    policy = DiscreteQLearningPolicy(model=net, action_space=gymnasium.spaces.Discrete(ACTIONS))
    agent = DQN(policy=policy, optim=AdamOptimizerFactory(lr=0.1), gamma=0.9, target_update_freq=100, is_double=True)
    buffer = PrioritizedReplayBuffer(10, alpha=0.5, beta=0.5)
    masks = [[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0], [1, 1, 1]]
    for i, mask in enumerate(masks, 1):
        buffer.add(step(wave(INPUTS, i), i % ACTIONS, i / 2 - 1, i == len(masks), wave(INPUTS, i + 1), mask))

    def values():
        return net(wave(INPUTS, 9)[None])[0].detach()

    show("values", values())
    for slots in DRAWN:
        buffer.sample_indices = lambda _, slots=slots: np.array(slots) - 1
        with policy_within_training_step(policy):
            show("loss", agent.update(buffer, len(slots)).loss)
        show("values", values())


replay_weights()
updates()
