"""Prints the values that mlp_spec.lua and gcn_spec.lua hold, from scikit-learn and PyTorch. Build Meniscus first."""

import json
import subprocess
from pathlib import Path

import numpy as np
import torch
from sklearn.neural_network import MLPClassifier

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "meniscus"


def waves(rows, columns, step):
    """Numbers without a pattern that the specs can make too."""
    return np.sin(step * np.arange(1, rows * columns + 1)).reshape(rows, columns)


def show(name, values):
    print(name, "=", "{", ", ".join(f"{value:.6g}" for value in np.ravel(values)), "}")


def mlp():
    """scikit-learn starts from the weights that Meniscus draws, so that the whole of the training can be compared."""
    code = """
      local mn, layers = require "meniscus", {}
      local options = { hidden = { 40, 21 }, epochs = 1, rate = 1e-30, classes = 3 }
      for index, layer in ipairs(mn.mlp.fit(mn.tensor.zeros(1, 70), { 1 }, options):layers()) do
        layers[index] = layer:totable()
      end
      print(require "meniscus.host.json".encode(layers))
    """
    printed = subprocess.run([PROGRAM, "run", "/dev/stdin"], input=code, capture_output=True, text=True, check=True)
    layers = iter(map(np.array, json.loads(printed.stdout)))

    class Started(MLPClassifier):
        def _init_coef(self, *_):
            layer = next(layers)
            return layer[:-1], layer[-1]

    rows = np.sin(waves(23, 70, 1) * 40)
    network = Started((40, 21), alpha=0.01, learning_rate_init=0.004).fit(rows[:19], np.arange(19) % 3)
    print("epochs =", network.n_iter_)
    show("losses", np.array(network.loss_curve_)[[0, 1, 9, 29, -1]])
    show("probabilities", network.predict_proba(rows[19:21]))


def gcn():
    """Every pixel of the spec's picture is a node, and the widths are counted from it by eye."""
    cells = torch.tensor([[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [1, 2], [1, 3], [4, 5]], dtype=torch.float64)
    widths = torch.tensor([2, 3, 1, 2, 2, 1, 1, 1])
    edges = torch.exp(-torch.cdist(cells, cells, p=1).sqrt())
    scales = edges.sum(1) ** -0.5
    adjacency = scales[:, None] * edges * scales
    geometry = torch.column_stack([cells / 8, widths / 2, (edges.sum(1) - 1) / 24])
    for name, inputs in ("plain", torch.ones(8, 1, dtype=torch.float64)), ("geometry", geometry):
        layers = [torch.tensor(waves(inputs.shape[1] + 1, 6, 1.7)), torch.tensor(waves(7, 6, 2.3))]
        hidden = inputs
        for layer in layers:
            hidden = torch.relu(adjacency @ hidden @ layer.requires_grad_()[:-1] + layer[-1])
        features = hidden.sum(0)
        (features @ torch.tensor(waves(1, 6, 1)[0])).backward()
        show(f"{name} features", features.detach())
        show(f"{name} first layer's gradient, summed over its rows", layers[0].grad.sum(0))


mlp()
gcn()
