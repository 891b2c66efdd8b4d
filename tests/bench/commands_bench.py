"""Whole commands with features cached, beside scikit-activeml choosing the same number of images."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import data, median_seconds, meniscus, print_table
from labels_bench import hide, sample_of
from skactiveml.pool import MaxHerding

LABELS = 50
STRATEGY = "return function(round, count) return round:best(round.uncertainty * round.density, count) end"


def peer_seconds(features):
    """The query alone, without starting Python or loading anything."""
    known = np.full(len(features), np.nan)
    known[:LABELS] = np.arange(LABELS) % 7
    return median_seconds(lambda: MaxHerding().query(features, known, batch_size=10), 3)


def time_pool(title, pool, answers, scratch, peer):
    """Each `next` follows a new label, as it does in use."""
    meniscus("next", pool)
    names = iter(answers)

    def teach(count):
        lines = (f"{name},{answers[name]}\n" for _, name in zip(range(count), names, strict=False))
        meniscus("teach", pool, "-", stdin="file,label\n" + "".join(lines))

    teach(LABELS)
    teaching, choosing = [], []
    for _ in range(11):
        teaching.append(median_seconds(lambda: teach(1), 1))
        choosing.append(median_seconds(lambda: meniscus("next", pool, "-n", 10), 1))
    seconds = [np.median(choosing), peer, np.median(teaching)]
    seconds.append(median_seconds(lambda: meniscus("predict", pool), 3))
    seconds.append(median_seconds(lambda: meniscus("export", pool, scratch / "model"), 3))
    return [title, *("not run" if value is None else f"{value:.3f}" for value in seconds)]


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        files = sample_of(data("neu-steel"))
        answers = hide(files, range(len(files)), scratch / "images")
        meniscus("embed", scratch / "images", "--out", scratch / "features.npy")
        peer = peer_seconds(np.load(scratch / "features.npy")[:, 3 * 384 : 4 * 384])
        rows = [time_pool(f"{len(files):,} images", scratch / "images", answers, scratch, peer)]
        shutil.copy(files[0], scratch / "one.jpg")
        one_image = median_seconds(
            lambda: meniscus(
                "predict", scratch / "model", scratch / "one.jpg", MENISCUS_CACHE=tempfile.mkdtemp(dir=folder)
            ),
            5,
        )

        for count in 14_000, 140_000:
            generator = np.random.default_rng(0)
            classes = generator.integers(7, size=count)
            features = (generator.normal(size=(7, 384))[classes] + 2 * generator.normal(size=(count, 384))).astype("f4")
            np.save(scratch / f"{count}.npy", features)
            answers = {row + 1: label for row, label in enumerate(classes[:100])}
            peer = peer_seconds(features) if count < 20_000 else None  # it would need an N x N matrix
            rows.append(time_pool(f"{count:,} rows of 384", scratch / f"{count}.npy", answers, scratch, peer))
        print_table(["Seconds", "`next -n 10`", "MaxHerding's query", "`teach`", "`predict`", "`export`"], rows)

        (scratch / "empty.lua").touch()
        (scratch / "mine.lua").write_text(STRATEGY)
        compare = ["simulate", data("x-sdd"), "--out", scratch / "plot", "--replications"]
        meniscus(*compare, 1, "--budget", 5)
        start = time.perf_counter()
        meniscus(*compare, 20, "--strategy", f"{scratch / 'mine.lua'},default")
        comparing = time.perf_counter() - start
        starting = median_seconds(lambda: meniscus("run", scratch / "empty.lua"), 31)
        print_table(
            ["Command", "Seconds"],
            [
                ["`run` of an empty script", f"{starting:.3f}"],
                ["`predict MODEL` on one new image, loading the encoder", f"{one_image:.3f}"],
                ["`simulate` on x-sdd: a script, `default` and `random`, 100 labels, 20 splits", f"{comparing:.2f}"],
            ],
        )
