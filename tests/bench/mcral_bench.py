"""One replication of mcral-intrinsic against modAL, scikit-learn and Tianshou, in CPU time on one thread."""

import csv
import os
import tempfile
import time
import warnings
from pathlib import Path

import gymnasium
import modAL.models.learners
import numpy as np
import torch
from harness import meniscus, print_table
from modAL.models import ActiveLearner
from sklearn.metrics import f1_score, log_loss
from sklearn.neighbors import kneighbors_graph
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, PrioritizedReplayBuffer
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

OUR_REPLICATIONS, PEER_REPLICATIONS = 4, 2

# The paper's sizes: 436 images with 256 features from a GCN. They are standardised here, for both sides.
FEATURES = """
local folder = ...
local graphs, classes, numbers = {}, {}, { front = 0, exit = 1, hybrid = 2, middle = 3 }
for index, frame in ipairs(mn.droplets.write(folder)) do
  graphs[index], classes[index] = mn.graph.pixels(mn.image.read(folder .. "/" .. frame.file)), { numbers[frame.class] }
end
local features = mn.gcn.new { node_features = true }:embed(graphs)
mn.tensor.concat({ classes, (features - features:mean(1)) / features:std(1):maximum(1e-6) }, 2):save(folder .. "/set.npy")
"""


def new_agent(size):
    net = Net(state_shape=(size, 3), action_shape=size, hidden_sizes=[256] * 3, dueling_param=({}, {}))
    policy = DiscreteQLearningPolicy(model=net, action_space=gymnasium.spaces.Discrete(size))
    return DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.99, target_update_freq=10, is_double=True)


def observe(learner, features, density, labelled):
    chances = np.sort(learner.predict_proba(features), 1)
    columns = np.stack([density, chances[:, -1] - chances[:, -2], labelled], 1)
    return Batch(obs=columns.astype(np.float32), mask=labelled == 0)


def peer_replication(features, truth, random):
    def of_each_class(images, count):
        return np.concatenate([np.flatnonzero(truth[images] == label)[:count] for label in range(4)])

    order = random.permutation(len(truth))
    validation = order[of_each_class(order, 5)]
    rest = order[~np.isin(order, validation)]
    pool, test = np.split(rest, [int(0.8 * len(rest))])
    seeds = of_each_class(pool, 2)
    graph = kneighbors_graph(features[pool], 10, p=1, mode="distance")
    graph = graph.maximum(graph.T)
    graph.data = np.exp(-graph.data / features.shape[1])

    agent, buffer, paid = new_agent(len(pool)), PrioritizedReplayBuffer(500, alpha=0.5, beta=0.5), set(seeds)
    for _ in range(5):
        learner = ActiveLearner(
            MLPClassifier((128, 128)), X_training=features[pool[seeds]], y_training=truth[pool[seeds]]
        )
        labelled, density = np.isin(np.arange(len(pool)), seeds), np.asarray(graph.sum(1)).ravel() / graph.getnnz(1)
        state = observe(learner, features[pool], density, labelled)
        before = log_loss(truth[validation], learner.predict_proba(features[validation]))
        for step in range(30):
            if random.random() < 0.1:
                image = random.choice(np.flatnonzero(~labelled))
            else:
                image = int(agent.policy(Batch(obs=Batch.stack([state]), info={})).act[0])
            learner.teach(features[pool[[image]]], truth[pool[[image]]])
            labelled[image] = True
            paid.add(image)
            density[graph[image].indices] -= density[image]
            chances = learner.predict_proba(features[validation])
            after, f1 = (
                log_loss(truth[validation], chances),
                f1_score(truth[validation], chances.argmax(1), average=None),
            )
            reward = before - after + 0.5 * (f1.mean() >= 0.45 and f1.min() >= 0.2)
            next_state = observe(learner, features[pool], density, labelled)
            ending = {"terminated": step == 29, "truncated": False}
            buffer.add(Batch(obs=state, act=image, rew=reward, obs_next=next_state, info={}, **ending))
            state, before = next_state, after
            with policy_within_training_step(agent.policy):
                agent.update(buffer, 8)

    used = np.concatenate([validation, pool[list(paid)]])
    predicted = MLPClassifier((128, 128)).fit(features[used], truth[used]).predict(features[test])
    return f1_score(truth[test], predicted, average="weighted"), len(used)


def our_replications(table, out):
    start = os.times()
    words = ["--methods", "mcral-intrinsic", "--replications", OUR_REPLICATIONS, "--jobs", 1, "--out", out]
    meniscus("study", "pinch-off", "--data", table, *words, OPENBLAS_NUM_THREADS="1")
    seconds = sum(os.times()[2:4]) - sum(start[2:4])
    rows = csv.DictReader((out / "results.csv").read_text().splitlines())
    return [(float(row["weighted_f1"]), int(row["labels"])) for row in rows], seconds


def main():
    warnings.filterwarnings("ignore")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    modAL.models.learners.check_X_y = lambda *_, **__: None  # it passes an argument that scikit-learn has removed
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        meniscus("run", "-", folder, stdin=FEATURES)
        rows = np.load(folder / "set.npy")
        header = ",".join(["label", *(f"feature{column}" for column in range(1, rows.shape[1]))])
        np.savetxt(folder / "set.csv", rows, "%.9g", ",", header=header, comments="")
        ours, our_seconds = our_replications(folder / "set.csv", folder / "out")
        start, random = time.process_time(), np.random.default_rng(1)
        theirs = [peer_replication(rows[:, 1:], rows[:, 0].astype(int), random) for _ in range(PEER_REPLICATIONS)]
        sides = [("Meniscus", ours, our_seconds), ("modAL and Tianshou", theirs, time.process_time() - start)]

    table, slowest = [], sides[1][2] / len(theirs)
    for side, results, seconds in sides:
        (f1, labels), each = np.mean(results, 0), seconds / len(results)
        table.append([side, len(results), f"{f1:.2f}", f"{labels:.0f}", f"{each:.2f}", f"{slowest / each:.1f}"])
    print_table(["", "Replications", "Weighted F1", "Labels", "Seconds each", "Times as fast"], table)
