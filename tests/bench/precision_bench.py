"""What the fastest precision costs in macro-F1, on the same 20 splits of the three hardest sets."""

import json
import tempfile

import numpy as np
from harness import data, meniscus, print_table

MARKS = (10, 20, 30, 50, 70, 100)


def mean_score(name, precision):
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--precision", precision, "--replications", 20, "--json", "--out", f"{scratch}/plot"]
        result = json.loads(meniscus("simulate", data(name), *options))
    return np.mean([result["curves"][0]["mean"][result["labels"].index(mark)] for mark in MARKS])


def main():
    names = ("fdm-failures", "uhcs-steel", "wafer-maps")
    scores = {precision: [mean_score(name, precision) for name in names] for precision in ("float32", "fastest")}
    rows = [[precision, *(f"{value:.3f}" for value in [*row, np.mean(row)])] for precision, row in scores.items()]
    print_table(["Macro-F1 over 10 to 100 labels", *names, "Mean"], rows)
