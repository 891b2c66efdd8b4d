"""Large pools with features cached, many labels, and what a shortlist costs in accuracy.

MENISCUS_SLOW=1 adds the pools of a million, which need 15 GB of scratch space and several minutes.
"""

import os
import shutil
import tempfile
import time
from pathlib import Path

import large_pools
import numpy as np
from harness import data, measure, median_seconds, meniscus, print_table
from skactiveml.pool import MaxHerding

LABELS, MANY_LABELS, TABLE_WIDTH = 50, 50_000, 384
SIZES = (10_000, 100_000, 1_000_000) if os.environ.get("MENISCUS_SLOW") else (10_000, 100_000)
HEADER = [
    "Seconds",
    "First `status`",
    "`next -n 10`",
    "Its CPU",
    "Its MB",
    "`teach`",
    "`status`",
    "`export`",
    "`predict`",
]


def peer_seconds(count):
    """The query alone, without starting Python or loading anything."""
    features, known = large_pools.feature_maker(TABLE_WIDTH)(np.arange(count)), np.full(count, np.nan)
    known[:LABELS] = large_pools.class_of(np.arange(LABELS))
    return median_seconds(lambda: MaxHerding().query(features, known, batch_size=10), 3)


def time_pool(title, pool, name_of, labels=LABELS):
    """Each `next` follows a new label, as it does in use. Labels go in a project of their own."""

    def run(command, *words, stdin=""):
        return measure(command, pool, *words, "--project", f"{pool}.{labels}", stdin=stdin)

    def teach(numbers):
        lines = (f"{name_of(number)},class {large_pools.class_of(number)}\n" for number in numbers)
        return run("teach", "-", stdin="file,label\n" + "".join(lines))[0]

    time.sleep(2)  # until then, new files are read by every command
    first = run("status")[0] if labels == LABELS else teach(range(labels))
    teach(range(LABELS))
    run("next")
    teaching, choosing = zip(*((teach([labels + step]), run("next", "-n", 10)) for step in range(3)), strict=True)
    wall, cpu, megabytes = np.median(choosing, axis=0)
    rest = [np.median(teaching), run("status")[0], run("export", f"{pool}.safetensors")[0], run("predict")[0]]
    return [
        title,
        *(f"{each:.2f}" for each in (first, wall, cpu)),
        f"{megabytes:.0f}",
        *(f"{each:.2f}" for each in rest),
    ]


def time_size(count, scratch):
    large_pools.fill_cache(scratch / "cache", count)
    for nested in False, True:
        folder = scratch / "images" / str(nested)
        large_pools.write_images(folder, count, nested)
        title = f"{count:,} images, {'1,000 a folder' if nested else 'in one folder'}"
        yield time_pool(title, folder, lambda number, nested=nested: large_pools.name_of(number, nested))
        if count == 100_000 and not nested:
            title = f"The same with {MANY_LABELS:,} labels (first: their import)"
            yield time_pool(title, folder, lambda number: large_pools.name_of(number, False), MANY_LABELS)
        shutil.rmtree(folder.parent)
    for extension, write in ("npy", large_pools.write_npy), ("csv", large_pools.write_csv):
        if extension == "npy" or count <= 100_000:  # a CSV is at most 1 GB
            write(scratch / f"rows.{extension}", count, TABLE_WIDTH)
            title = f"{count:,} rows of {TABLE_WIDTH}, .{extension}"
            yield time_pool(title, scratch / f"rows.{extension}", lambda number: number + 1)


def shortlist_row(scratch, splits):
    """The Tennessee Eastman faults are 7,200 rows, few enough for a round that holds them all."""
    header, *lines = (data("tep") / "faults.csv").read_text().splitlines()
    (scratch / "faults.csv").write_text("\n".join([header.replace("fault,t,", "label,index,"), *lines]))
    printed = meniscus("run", Path(__file__).with_name("shortlists.lua"), scratch / "faults.csv", 2048, splits)
    scores = np.loadtxt(printed.splitlines(), ndmin=2)
    losses = scores[:, 1:] - scores[:, :1]
    errors = losses.std(axis=0, ddof=1) / splits**0.5
    changes = (f"{mean:+.3f} ({error:.3f})" for mean, error in zip(losses.mean(axis=0), errors, strict=True))
    return [f"tep, {splits} splits", f"{scores[:, 0].mean():.3f}", *changes]


def main():
    rows = []
    for count in SIZES:
        with tempfile.TemporaryDirectory() as folder, large_pools.own_cache(folder):
            rows += time_size(count, Path(folder))
    print_table(HEADER, rows)
    print(f"MaxHerding's query on 10,000 rows of {TABLE_WIDTH} takes {peer_seconds(10_000):.2f} s.\n")
    with tempfile.TemporaryDirectory() as folder:
        row = shortlist_row(Path(folder), 20 if os.environ.get("MENISCUS_SLOW") else 4)
    print_table(["Macro-F1 (standard error)", "Whole pool", "Uniform shortlist", "Screened"], [row])
