"""Zero-shot learning: the paper's 40 rounds of training beside NumPy, and tuning an ontology with wrong attributes."""

import csv
import json
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import ROOT, data, meniscus, print_table
from scipy.io import loadmat
from threadpoolctl import threadpool_limits

DESCRIPTIONS = ROOT / "tests" / "bench" / "descriptions"
ROUNDS, EPOCHS, RATE = 40, 50, 0.1

# A round swaps two rows of the class embedding, trains W afresh, and scores the unseen images.
SCRIPT = """
local mn = require "meniscus"
local set, random, total = mn.zsl.benchmark(%s), mn.random(1), 0
local training, labels = set.features:take(set.training), set.labels:take(set.training)
local tests, truth, unseen = set.features:take(set.test_unseen), set.labels:take(set.test_unseen), set.seen:eq(0):nonzero()
local swap, vectors, started = require "meniscus.ontology.operator".load("swap-rows").embedding, set.vectors, os.clock()
for _ = 1, %d do
  vectors = swap(vectors, random)
  local model = mn.zsl.fit(training, labels, vectors, { method = "hinge", epochs = %d, rate = %g, random = random })
  total = total + mn.zsl.accuracy(truth, unseen:take(model:scores(tests, vectors:take(unseen)):argmax(2)))
end
print(os.clock() - started, total)
"""


def standardise(rows, fitted_on):
    centre = fitted_on.mean(0)
    return (rows - centre) / np.sqrt(((fitted_on - centre) ** 2).sum(1).mean())


def violations(scores_of, labels, random):
    """Each step's example, true class and random violator."""
    for _ in range(EPOCHS):
        for example in random.permutation(len(labels)):
            scores, truth = scores_of(example), labels[example]
            violators = np.flatnonzero(scores > scores[truth] - 1)
            violators = violators[violators != truth]
            if len(violators):
                yield example, truth, violators[random.integers(len(violators))]


def whole_matrix(features, labels, seen, tests, unseen, random):
    weights = np.zeros((features.shape[1], seen.shape[1]), np.float32)
    for example, truth, violator in violations(lambda i: seen @ (features[i] @ weights), labels, random):
        weights[:] += np.outer(RATE * features[example], seen[truth] - seen[violator])
    return tests @ weights @ unseen.T


def dual(features, labels, seen, tests, unseen, random):
    kernel, likeness = features @ features.T, seen @ seen.T
    parts = np.zeros((len(features), len(seen)), np.float32)
    for example, truth, violator in violations(lambda i: kernel[i] @ parts @ likeness, labels, random):
        parts[example, truth] += RATE
        parts[example, violator] -= RATE
    return tests @ features.T @ parts @ (seen @ unseen.T)


def in_numpy(train, folder, rounds):
    images, splits = loadmat(folder / "res101.mat"), loadmat(folder / "att_splits.mat")
    features, labels = images["features"].T.astype(np.float32), images["labels"].ravel() - 1
    training, testing = (splits[name].ravel() - 1 for name in ("train_loc", "test_unseen_loc"))
    seen, known = np.unique(labels[training], return_inverse=True)
    unseen, truth = np.unique(labels[testing], return_inverse=True)
    vectors, random, total = splits["att"].T.astype(np.float32), np.random.default_rng(1), 0
    started = time.process_time()
    for _ in range(rounds):
        pair = random.choice(vectors.shape[1], 2, replace=False)
        vectors[:, pair] = vectors[:, pair[::-1]]
        rows, classes = standardise(features, features[training]), standardise(vectors, vectors[seen])
        scores = train(rows[training], known, classes[seen], rows[testing], classes[unseen], random)
        total += (scores.argmax(1) == truth).mean()
    return (time.process_time() - started) * ROUNDS / rounds, total / rounds


def speed():
    folder = data("diw-defects")
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch) / "rounds.lua"
        script.write_text(SCRIPT % (json.dumps(str(folder)), ROUNDS, EPOCHS, RATE))
        ours, total = map(float, meniscus("run", script, OPENBLAS_NUM_THREADS="1").split())
    with threadpool_limits(1):
        results = {
            "Meniscus": (ours, total / ROUNDS),
            "NumPy, in the dual as ours is": in_numpy(dual, folder, ROUNDS),
            "NumPy, on the whole matrix (from 4 rounds)": in_numpy(whole_matrix, folder, 4),
        }
    print_table(
        ("40 rounds of 50 epochs", "Processor seconds", "Times ours", "Mean accuracy"),
        [(name, f"{took:.3f}", f"{took / ours:.0f}", f"{accuracy:.2f}") for name, (took, accuracy) in results.items()],
    )


def tuning(name, about, scratch):
    """Each class gets two other descriptions and a colour, dealt at random, beside its own. 20 images a class."""
    random = np.random.default_rng(1)
    for folder in sorted(filter(Path.is_dir, data(name).iterdir())):
        (scratch / name / folder.name).mkdir(parents=True)
        for image in random.choice(sorted(folder.iterdir()), 20, replace=False):
            shutil.copy(image, scratch / name / folder.name)
    _, *rows = csv.reader((DESCRIPTIONS / f"{name}.csv").read_text().splitlines())
    wrong = [random.permutation([row[1] for row in rows]) for _ in range(2)]
    colours = random.choice(["red", "blue", "green", "black"], len(rows))
    with open(scratch / "wrong.csv", "w", newline="") as file:
        csv.writer(file).writerow(("class", "description", "pattern", "texture", "colour"))
        csv.writer(file).writerows([*row, *more] for row, *more in zip(rows, *wrong, colours, strict=True))
    words = ("--data", scratch / name, "--about", about, "--unseen", 3, "--replications", 40, "--json")
    result = json.loads(meniscus("ontology", "tune", scratch / "wrong.csv", *words))["operators"][0]
    gain = "{mean:+.3f} ± {margin:.3f}".format(**result["gain"])
    return name, f"{result['before']['mean']:.3f}", f"{result['after']['mean']:.3f}", gain


def main():
    speed()
    about = dict(csv.reader((DESCRIPTIONS / "about.csv").read_text().splitlines()))
    with tempfile.TemporaryDirectory() as scratch:
        rows = [tuning(name, about[name], Path(scratch)) for name in ("neu-steel", "wafer-maps", "x-sdd")]
    print_table(("Three unseen classes", "Before tuning", "After", "Gain"), rows)
