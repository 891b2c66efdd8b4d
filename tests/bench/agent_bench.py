"""The shipped agent on sets that it never saw, beside the default strategy, margin, mcral and random.

Every strategy gets the same splits and the same classifier, at five labels a round, so the intervals are paired.
mcral leaves the asking to the default strategy until each class has seven labels, so their early scores are equal.
Tennessee Eastman's rows come from one run a fault, so its held-out rows flatter every strategy alike.
"""

import csv
import json
import random
import tempfile
from pathlib import Path

import numpy as np
from harness import LABELLED_SETS, class_folders, data, meniscus, print_table
from scipy import stats

STRATEGIES = ("agent", "default", "margin", "mcral", "random")
MARKS, SPLITS, MOST_ITEMS = (10, 20, 30, 50, 70, 100), 12, 1400


def sample_of(items):
    return random.Random(0).sample(items, min(len(items), MOST_ITEMS))


def process_faults(scratch):
    """The faults as a labelled table, without the column of times."""
    with open(data("tep") / "faults.csv") as source, open(scratch / "tep.csv", "w") as table:
        header, *rows = csv.reader(source)
        csv.writer(table).writerows([["label", *header[2:]], *([row[0], *row[2:]] for row in sample_of(rows))])
    return scratch / "tep.csv"


def simulate(path, scratch):
    """Macro-F1 by strategy, split and mark."""
    options = ("--strategy", ",".join(STRATEGIES), "--replications", SPLITS, "--group", "none")
    result = json.loads(meniscus("simulate", path, *options, "--out", scratch / "plot", "--json"))
    return np.array([curve["runs"] for curve in result["curves"]])[..., [result["labels"].index(n) for n in MARKS]]


def lead(differences):
    """The mean over splits, and its 95% interval."""
    return f"{differences.mean():+.3f} ±{stats.t.ppf(0.975, SPLITS - 1) * stats.sem(differences):.3f}"


def print_tables(scores):
    def with_mean(runs):
        return [*runs.T, runs.mean(1)]

    mean = np.mean([scores[name] for name in LABELLED_SETS], 0)
    rivals = list(enumerate(STRATEGIES))[1:]
    rows = [
        [name, *(f"{at.mean():.3f}" for at in with_mean(runs))] for name, runs in zip(STRATEGIES, mean, strict=True)
    ]
    rows += [[f"agent − {name}", *map(lead, with_mean(mean[0] - mean[index]))] for index, name in rivals]
    print_table(["Mean of the six image sets", *MARKS, "Mean"], rows)
    rows = [
        [name, f"{runs[0].mean():.3f}", *(lead((runs[0] - runs[index]).mean(1)) for index, _ in rivals)]
        for name, runs in scores.items()
    ]
    print_table(["Mean over those budgets", "agent", *(f"− {name}" for _, name in rivals)], rows)


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sets = {name: class_folders(name, scratch) for name in LABELLED_SETS} | {"tep": process_faults(scratch)}
        print_tables({name: simulate(path, scratch) for name, path in sets.items()})
