"""Macro-F1 against labels, through next, teach and predict alone, beside scikit-activeml.

Names are hidden, a quarter of the images is held out, and a round has five labels. The peer gets the same splits and
DINOv2's [CLS] features, and is credited with the best of its six strategies at each budget.
"""

import csv
import json
import random
import tempfile
import warnings
from pathlib import Path

import numpy as np
from harness import LABELLED_SETS, ROOT, data, meniscus, print_table
from skactiveml import pool as peer_strategies
from skactiveml.classifier import SklearnClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

MARKS, ROUND, SPLITS, MOST_IMAGES = (10, 20, 30, 50, 70, 100), 5, 5, 1400
FEW = 4  # the first marks, at which the peer also gets three and four times the labels
PEER_MARKS = sorted({*MARKS, *(factor * mark for mark in MARKS[:FEW] for factor in (3, 4))})
# Each with its options, and whether it consults the classifier.
PEERS = {
    "RandomSampling": ({}, False),
    "UncertaintySampling": ({"method": "margin_sampling"}, True),
    "Badge": ({}, True),
    "DropQuery": ({}, True),
    "MaxHerding": ({}, False),
    "TypiClust": ({}, False),
}


def shuffled(items, seed):
    return random.Random(seed).sample(list(items), len(items))


def sample_of(folder):
    return shuffled(sorted(folder.glob("*/*")), 0)[:MOST_IMAGES]


def split(count, seed):
    return np.split(np.array(shuffled(range(count), seed)), [count * 3 // 4])


def hide(files, numbers, folder):
    """Links images into one folder under bare numbers, and returns their classes by those names."""
    folder.mkdir()
    for number in numbers:
        (folder / f"{number:05}").symlink_to(files[number].resolve())
    return {f"{number:05}": files[number].parent.name for number in numbers}


def calibration_error(confidence, right):
    """The gap between confidence and accuracy, averaged over five bins by their sizes."""
    bins = np.minimum((confidence * 5).astype(int), 4)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def our_curve(files, seed):
    """Macro-F1 and the calibration error at each mark."""
    with tempfile.TemporaryDirectory() as scratch:
        pool, held_out = Path(scratch, "pool"), Path(scratch, "held-out")
        training, test = split(len(files), seed)
        answers, truth = hide(files, training, pool), hide(files, test, held_out)
        for spent in range(ROUND, MARKS[-1] + 1, ROUND):
            asked = meniscus("next", pool, "-n", ROUND).split()
            meniscus("teach", pool, "-", stdin="file,label\n" + "".join(f"{name},{answers[name]}\n" for name in asked))
            if spent in MARKS:
                rows = list(csv.DictReader(meniscus("predict", pool, held_out).splitlines()))
                true, predicted = np.array([(truth[row["file"]], row["label"]) for row in rows]).T
                confidence = np.array([float(row["confidence"]) for row in rows])
                yield f1_score(true, predicted, average="macro"), calibration_error(confidence, true == predicted)


def peer_curve(features, classes, strategy, seed):
    training, test = split(len(classes), seed)
    options, consults = PEERS[strategy]
    chooser, known = getattr(peer_strategies, strategy)(random_state=seed, **options), np.full(len(training), np.nan)
    model = SklearnClassifier(LogisticRegression(C=100, max_iter=200), classes=np.unique(classes), random_state=seed)
    for spent in range(ROUND, PEER_MARKS[-1] + 1, ROUND):
        asked = chooser.query(features[training], known, batch_size=ROUND, **({"clf": model} if consults else {}))
        known[asked] = classes[training][asked]
        if spent in PEER_MARKS:
            yield f1_score(classes[test], model.fit(features[training], known).predict(features[test]), average="macro")


def peer_curves(name):
    """Macro-F1 by strategy and labels. It takes minutes and does not depend on our learner, so it is kept in build/bench."""
    kept = ROOT / "build" / "bench" / f"peer-labels-{name}.json"
    if not kept.exists():
        files = sample_of(data(name))
        with tempfile.TemporaryDirectory() as scratch:
            hide(files, range(len(files)), Path(scratch, "pool"))
            meniscus("embed", Path(scratch, "pool"), "--out", Path(scratch, "features.npy"))
            features = np.load(Path(scratch, "features.npy"))[:, 3 * 384 : 4 * 384]
        features -= features.mean(0)
        features /= np.linalg.norm(features, axis=1, keepdims=True)
        classes = np.unique([file.parent.name for file in files], return_inverse=True)[1]
        with warnings.catch_warnings(action="ignore"):
            curves = [[list(peer_curve(features, classes, peer, seed)) for seed in range(SPLITS)] for peer in PEERS]
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(curves))
    return np.mean(json.loads(kept.read_text()), 1)


def row(title, values):
    cells = [f"{value:.3f}" for value in values] + [""] * (len(MARKS) - len(values))
    return [title, *cells, f"{np.mean(values[:FEW]):.3f}"]


def main():
    def runs_on(folder):
        return [list(our_curve(sample_of(folder), seed)) for seed in range(SPLITS)]

    ours = np.array([runs_on(data(name)) for name in LABELLED_SETS])  # set, split, mark, measure
    with tempfile.TemporaryDirectory() as droplets:
        meniscus("run", "-", droplets, stdin="mn.droplets.write(...)")
        simulated = np.mean(runs_on(Path(droplets)), 0)
    peers = np.array([peer_curves(name) for name in LABELLED_SETS])  # set, strategy, mark

    rows = [row(name, runs.mean(0)[:, 0]) for name, runs in zip(LABELLED_SETS, ours, strict=True)]
    rows.append(row("**Meniscus, mean**", ours[..., 0].mean((0, 1))))
    for title, curve, factor in (
        ("Best peer", peers.mean(0).max(0), 1),
        ("Best peer, three times the labels", peers.mean(0).max(0), 3),
        ("Best peer, four times the labels", peers.mean(0).max(0), 4),
        ("The same, chosen in hindsight for each set", peers.max(1).mean(0), 4),
    ):
        marks = MARKS if factor == 1 else MARKS[:FEW]
        rows.append(row(title, [curve[PEER_MARKS.index(factor * mark)] for mark in marks]))
    rows.append(row("Meniscus on simulated droplets", simulated[:, 0]))
    rows.append(row("Calibration error, mean of the six", ours[..., 1].mean((0, 1))))
    print_table(["Labels", *MARKS, "Mean to 50"], rows)
    deviation = ours[..., :FEW, 0].mean((0, 2)).std(ddof=1)
    print(f"95% interval of our mean over splits: ±{2.776 * deviation / SPLITS**0.5:.3f}\n")
