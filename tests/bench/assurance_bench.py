"""What a project says about itself, against the truth: when to stop, wrong labels, novelty, and rare classes."""

import json
import tempfile
from pathlib import Path

import numpy as np
from harness import LABELLED_SETS, class_folders, meniscus, print_table
from sklearn.metrics import roc_auc_score


def simulate(measure, runs, sets):
    """A negative number of runs means so many for each class."""
    return json.loads(meniscus("run", Path(__file__).with_name("assurance.lua"), measure, runs, *sets))


def stop(runs):
    labels, at_stop, later = np.array(runs).T
    return [
        f"{labels.mean():.0f}",
        f"{at_stop.mean():.3f}",
        f"{later.mean():.3f}",
        f"{np.mean(later - at_stop <= 0.03):.1f}",
    ]


def means(runs):
    return [f"{value:.2f}" for value in np.mean(runs, 0)]


def novelty(runs):
    def figures(run, where):
        new, scores = np.array(run["new"]) > 0, np.array(run[where])
        return [roc_auc_score(new, scores), np.mean(scores[new] > 1), np.mean(scores[~new] > 1)]

    return means(
        [
            [*figures(run, "absent"), *figures(run, "late")[1:], *figures(run, "unlabelled"), run["purity"]]
            for run in runs
        ]
    )


FLAGS = ["Flagged", "False alarms"]
MEASURES = {
    "stop": (10, stop, ["Labels at the stop", "Macro-F1", "With three times as many", "Share within 3 points"]),
    "review": (8, means, ["Found among 100 chosen labels", "Among 200 random ones"]),
    "novelty": (
        -1,
        novelty,
        ["Absent: AUROC", *FLAGS, "At 200 labels: flagged", "False alarms", "Unlabelled: AUROC", *FLAGS, "First group"],
    ),
    "rare": (-12, means, ["Labels until a class at 1% is met", "Random"]),
}


def report(sets, measures=MEASURES):
    for measure in measures:
        runs, summarise, header = MEASURES[measure]
        results = zip(LABELLED_SETS, simulate(measure, runs, sets), strict=True)
        print_table(["Set", *header], [[name, *summarise(result)] for name, result in results])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        report([class_folders(name, Path(scratch)) for name in LABELLED_SETS])
