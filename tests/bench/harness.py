"""What the benchmarks share: the program, the data, timing, and the table that they print."""

import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "meniscus"
LABELLED_SETS = ("fdm-failures", "in713c-lpbf", "neu-steel", "uhcs-steel", "wafer-maps", "x-sdd")


def data(name):
    """The folder of a real data set."""
    if "MENISCUS_DATA" not in os.environ:
        sys.exit("This benchmark needs MENISCUS_DATA: see docs/benchmarks.md.")
    return Path(os.environ["MENISCUS_DATA"]) / name


def class_folders(name, scratch, most=1400):
    """Links a fixed sample of a labelled set into a folder of its own."""
    files = sorted(data(name).glob("*/*"))
    for file in random.Random(0).sample(files, len(files))[:most]:
        link = scratch / name / file.parent.name / file.name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file.resolve())
    return scratch / name


def meniscus(*words, stdin=None, **environment):
    """Runs the program and returns its output."""
    command = [PROGRAM, *map(str, words)]
    done = subprocess.run(
        command, input=stdin, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def median_seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def print_table(header, rows):
    """Prints Markdown, ready for the docs."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")
    print(flush=True)


def measure(*words, stdin="", folder=None, **environment):
    """Runs the program once, and returns its wall seconds, its CPU seconds and its peak megabytes."""
    command = ["/usr/bin/time", "-f", "%U %S %M", PROGRAM, *map(str, words)]
    streams = {"input": stdin, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, check=False, **streams)
    wall = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{words}: {done.stderr}")
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return wall, user + system, kilobytes / 1000
