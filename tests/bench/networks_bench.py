"""The MLP against scikit-learn's, and the GCN's tuning against the same in PyTorch, in CPU time on one thread."""

import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import torch
from harness import meniscus, print_table
from sklearn.metrics import f1_score
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

SIZES, FITS = (8, 24, 40), 20

# Saves what the peers need, and times the tuning.
TUNE = """
local mn, json = require "meniscus", require "meniscus.host.json"
local folder = ...
local numbers, graphs, labels, chosen, classes = { front = 1, exit = 2, hybrid = 3, middle = 4 }, {}, {}, {}, {}
for index, frame in ipairs(mn.droplets.write(folder .. "/frames")) do
  graphs[index], labels[index] = mn.graph.pixels(mn.image.read(folder .. "/frames/" .. frame.file)), numbers[frame.class]
  if mn.indices(labels):counts(4)[labels[index]] <= 5 then
    chosen[#chosen + 1], classes[#classes + 1] = graphs[index], labels[index]
    graphs[index]:dense():save(("%s/edges%d.npy"):format(folder, #chosen))
    graphs[index]:features():save(("%s/nodes%d.npy"):format(folder, #chosen))
  end
end
mn.gcn.new { node_features = true }:embed(graphs):save(folder .. "/features.npy")
local seconds = {}
for index, node_features in ipairs { false, true } do
  local start = os.clock()
  mn.gcn.new { node_features = node_features }:tune(chosen, classes)
  seconds[index] = os.clock() - start
end
print(json.encode { labels = labels, classes = classes, seconds = seconds })
"""

FIT = """
local mn, json = require "meniscus", require "meniscus.host.json"
local folder, rows, fits = ..., tonumber(arg[2]), tonumber(arg[3])
local features, labels = mn.tensor.load(folder .. "/rows.npy"), mn.indices(mn.tensor.load(folder .. "/labels.npy"):totable())
local seconds, epochs, f1 = 0, 0, 0
for seed = 1, fits do
  local start = os.clock()
  local network = mn.mlp.fit(features:slice(1, 1, rows), labels:slice(1, rows), { random = mn.random(seed) })
  seconds, epochs = seconds + os.clock() - start, epochs + #network:losses()
  local predicted = network:probabilities(features:slice(1, 41)):argmax(2)
  f1 = f1 + mn.statistics.scores(labels:slice(41), predicted, 4).weighted_f1
end
print(json.encode { seconds / fits, epochs / fits, f1 / fits })
"""


def run(folder, code, *words):
    (folder / "script.lua").write_text(code)
    return json.loads(meniscus("run", folder / "script.lua", folder, *words))


def fit_with_scikit_learn(features, labels, rows):
    results = []
    for seed in range(FITS):
        start = time.process_time()
        network = MLPClassifier((128, 128), random_state=seed).fit(features[:rows], labels[:rows])
        seconds = time.process_time() - start
        f1 = f1_score(labels[40:], network.predict(features[40:]), average="weighted")
        results.append([seconds, network.n_iter_, f1])
    return np.mean(results, 0)


def compare_fits(folder, labels):
    turns = np.array([np.sum(labels[:i] == label) for i, label in enumerate(labels)])
    order = np.argsort(turns, kind="stable")  # so that the first rows have every class
    labels, embedded = labels[order], np.load(folder / "features.npy")[order]
    random = np.random.default_rng(0)
    sets = {
        "GCN features, standardised": (embedded - embedded.mean(0)) / (embedded.std(0) + 1e-6),
        "256 noisy features": random.normal(size=(5, 256))[labels] / 3 + random.normal(size=(len(labels), 256)),
    }
    np.save(folder / "labels.npy", labels)
    table = []
    for name, features in sets.items():
        np.save(folder / "rows.npy", features)
        for rows in SIZES:
            ours, theirs = run(folder, FIT, rows, FITS), fit_with_scikit_learn(np.float32(features), labels, rows)
            pairs = zip(ours, theirs, (1000, 1, 100), strict=True)
            cells = [f"{a * scale:.1f} / {b * scale:.1f}" for a, b, scale in pairs]
            table.append([name, rows, *cells, f"{theirs[0] / ours[0]:.1f}"])
    print_table(["Meniscus / scikit-learn", "Rows", "ms a fit", "Epochs", "Weighted F1, %", "Times as fast"], table)


def tune_with_pytorch(folder, classes, node_features):
    """Dense products, one graph at a time so that nothing is padded, with the first propagation done once."""
    start, graphs, labels = time.process_time(), [], torch.tensor(classes) - 1
    for index in range(1, len(classes) + 1):
        edges = torch.tensor(np.load(folder / f"edges{index}.npy"))
        edges += torch.eye(len(edges))
        adjacency = edges * torch.outer(edges.sum(1), edges.sum(1)).rsqrt()
        nodes = torch.tensor(np.load(folder / f"nodes{index}.npy")) if node_features else torch.ones(len(edges), 1)
        graphs.append((adjacency, adjacency @ nodes))
    layers = torch.nn.ModuleList([torch.nn.Linear(nodes.shape[1], 256), torch.nn.Linear(256, 256)])
    for layer in layers:
        torch.nn.init.xavier_uniform_(layer.weight)
        torch.nn.init.zeros_(layer.bias)
    adam, best = torch.optim.Adam(layers.parameters(), 1e-3), -1

    def embed(part):
        return torch.stack([layers[1](graphs[i][0] @ layers[0](graphs[i][1]).relu()).relu().sum(0) for i in part])

    for iteration in range(1000):
        if iteration % 50 == 0:
            drawn = np.array([np.random.permutation(np.flatnonzero(labels == label)) for label in range(4)])
            held_out, training = drawn[:, :2].ravel(), drawn[:, 2:].ravel()
        if iteration % 10 == 0:
            with torch.no_grad():
                mlp = MLPClassifier((128, 128)).fit(embed(training).numpy(), labels[training].numpy())
        scores = embed(held_out)
        for depth, (weights, biases) in enumerate(zip(mlp.coefs_, mlp.intercepts_, strict=True)):
            scores = (scores.relu() if depth else scores) @ torch.from_numpy(weights) + torch.from_numpy(biases)
        best = max(best, f1_score(labels[held_out], scores.argmax(1), average="weighted"))
        adam.zero_grad()
        torch.nn.functional.cross_entropy(scores, labels[held_out]).backward()
        adam.step()
    return time.process_time() - start


def main():
    warnings.filterwarnings("ignore", "Stochastic Optimizer")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder, table = Path(name), []
        ours = run(folder, TUNE)
        compare_fits(folder, np.array(ours["labels"]))
        for node_features, seconds in enumerate(ours["seconds"]):
            theirs = tune_with_pytorch(folder, ours["classes"], node_features)
            table.append(
                [("gcn", "gcn-geometry")[node_features], *(f"{x:.1f}" for x in (seconds, theirs, theirs / seconds))]
            )
        print_table(["Tuning", "Meniscus, s", "PyTorch, s", "Times as fast"], table)
