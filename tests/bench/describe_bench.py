"""Recognising classes from descriptions, through describe, teach and predict alone, beside the ontology paper's parts.

Each set gives 40 images a class, with their names hidden. The descriptions in descriptions/ are model-written, once,
from each class's meaning and before any was scored.
"""

import csv
import io
import itertools
import json
import shutil
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from harness import ROOT, data, meniscus, print_table
from labels_bench import hide, shuffled

DESCRIPTIONS = ROOT / "tests" / "bench" / "descriptions"
PER_CLASS, UNSEEN, SAMPLED_SPLITS, ORDERS = 40, 3, 4, 3
UNEVEN = (40, 12, 4)
MARKS = (0, 1, 2, 3, 5, 10, 20, 50)

# BERT's vector for the class's name in its sentence, ResNet-50, and a bilinear map fitted by the hinge loss.
PAPER = """
local mn, json = require "meniscus", require "meniscus.host.json"
local task, ontology = json.decode(io.read("a")), mn.ontology.load(arg[2])
local pool, sentences, words = mn.pool.open(arg[1], { encoder = "resnet-50" }), {}, {}
for index, class in ipairs(task.classes) do
  words[index] = ontology:label(class)
  sentences[index] = words[index] .. ": " .. ontology:description(class)
end
local vectors = mn.encoder.text("bert"):embed(sentences, { words = words })
local features, truth = pool:features():slice(2, 1, pool:blocks()[1].width), {}
for item, name in ipairs(pool:names()) do
  truth[item] = task.truth[name]
end
truth = mn.indices(truth)
for _, unseen in ipairs(task.splits) do
  local members = truth:one_hot(#vectors):take(unseen, 2)
  local tested, taught = members:any(2):nonzero(), members:any(2):eq(0):nonzero()
  local model = mn.zsl.fit(features:take(taught), truth:take(taught), vectors, { method = "hinge", epochs = 10 })
  local predicted = model:scores(features:take(tested), vectors:take(unseen)):argmax(2)
  print(mn.zsl.accuracy(members:take(tested):argmax(2), predicted))
end
"""


def sample(name):
    by_class = defaultdict(list)
    for file in shuffled(sorted(data(name).glob("*/*")), 0):
        by_class[file.parent.name].append(file)
    return [file for _, files in sorted(by_class.items()) for file in files[:PER_CLASS]]


class Pool:
    """Some images with descriptions, which can be taught any labels afresh."""

    def __init__(self, name, about, files, scratch):
        self.folder = Path(tempfile.mkdtemp(dir=scratch)) / "images"
        self.truth = hide(files, range(len(files)), self.folder)
        self.described = self.folder.parent / "described"
        meniscus("describe", self.folder, DESCRIPTIONS / f"{name}.csv", "--about", about, "--project", self.described)

    def predict(self, labelled, *options):
        project = shutil.copytree(self.described, Path(tempfile.mkdtemp(dir=self.folder.parent)) / "project")
        if labelled:
            labels = "file,label\n" + "".join(f"{name},{self.truth[name]}\n" for name in labelled)
            meniscus("teach", self.folder, "-", "--project", project, stdin=labels)
        output = meniscus("predict", self.folder, "--project", project, *options)
        return {row["file"]: row for row in csv.DictReader(io.StringIO(output))}

    def of(self, classes, most=None):
        """The first images of some classes."""
        return [name for each in classes for name in [n for n, c in self.truth.items() if c == each][:most]]

    def accuracy(self, rows, names):
        right = defaultdict(list)
        for name in names:
            right[self.truth[name]].append(rows[name]["label"] == self.truth[name])
        return np.mean([np.mean(each) for each in right.values()])

    def unseen_accuracy(self, unseen):
        rows = self.predict(self.of(sorted(set(self.truth.values()) - set(unseen))), "--only", ",".join(unseen))
        return self.accuracy(rows, self.of(unseen))


def keep(files, sizes):
    """Cuts some classes down to the given sizes."""
    taken = Counter()
    for file in files:
        taken[file.parent.name] += 1
        if taken[file.parent.name] <= sizes.get(file.parent.name, PER_CLASS):
            yield file


def paper_accuracy(name, pool, classes, splits):
    """Nothing if a split leaves one seen class, from which no map can be learnt."""
    if len(classes) < UNSEEN + 2:
        return np.nan
    script = pool.folder.parent / "paper.lua"
    script.write_text(PAPER)
    task = {
        "classes": classes,
        "truth": {file: classes.index(label) + 1 for file, label in pool.truth.items()},
        "splits": [[classes.index(label) + 1 for label in split] for split in splits],
    }
    output = meniscus("run", script, pool.folder, DESCRIPTIONS / f"{name}.csv", stdin=json.dumps(task))
    return np.mean([float(line) for line in output.split()])


def recognise(name, files, new_pool):
    pool = new_pool(files)
    classes = sorted(set(pool.truth.values()))
    splits = list(itertools.combinations(classes, UNSEEN))
    trials = []
    for seed, unseen in enumerate(shuffled(splits, 0)[:SAMPLED_SPLITS]):
        seen = [label for label in classes if label not in unseen]
        labelled = pool.of(seen, PER_CLASS // 2)
        rows = pool.predict(labelled)
        uneven = new_pool(list(keep(files, dict(zip(shuffled(unseen, seed), UNEVEN, strict=True)))))
        of_seen = pool.accuracy(rows, set(pool.of(seen)) - set(labelled))
        trials.append([uneven.unseen_accuracy(unseen), of_seen, pool.accuracy(rows, pool.of(unseen))])
    even = np.mean([pool.unseen_accuracy(unseen) for unseen in splits])
    return [even, paper_accuracy(name, pool, classes, splits), *np.mean(trials, 0)]


def safety(_, files, new_pool):
    absent, misnamed = [], []
    classes = sorted({file.parent.name for file in files})
    for label in classes:
        others = [other for other in classes if other != label]
        pool = new_pool(list(keep(files, {label: 0})))
        absent.append(np.mean([row["label"] == label for row in pool.predict(pool.of(others, 5)).values()]))
        pool = new_pool(list(keep(files, dict.fromkeys(others, 0) | dict.fromkeys(others[:2], 1))))
        rows = pool.predict([])
        misnamed.append(1 - pool.accuracy(rows, pool.of([label])))
    return [np.mean(absent), max(absent), np.mean(misnamed)]


def curve(_, files, new_pool):
    pool = new_pool(files)
    orders = [shuffled(pool.truth, seed) for seed in range(ORDERS)]
    return [
        np.mean([pool.accuracy(pool.predict(order[:mark]), order[MARKS[-1] :]) for order in orders]) for mark in MARKS
    ]


TABLES = {
    recognise: ["Three described classes", "Ours", "The paper's parts", "Uneven", "Mixed: seen", "Mixed: unseen"],
    safety: ["Shares", "Absent class, mean", "Absent class, most", "Misnamed of a 95% class, no labels"],
    curve: ["Random labels", *MARKS],
}


def main():
    with (DESCRIPTIONS / "about.csv").open() as file:
        abouts = {row["set"]: row["about"] for row in csv.DictReader(file)}
    with tempfile.TemporaryDirectory() as scratch:
        for measure, header in TABLES.items():
            results = {
                name: measure(name, sample(name), partial(Pool, name, about, scratch=scratch))
                for name, about in abouts.items()
            }
            results["Mean"] = np.nanmean(list(results.values()), 0)
            print_table(header, [[name, *(f"{value:.3f}" for value in row)] for name, row in results.items()])
