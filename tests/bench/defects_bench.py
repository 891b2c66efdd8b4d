"""Macro-F1 on real textures with faint marks drawn in, with and without the block "marks", and where the evidence peaks.

The default strategy asks for five labels a round, and a quarter of each pool is held out.
"""

import csv
import json
import tempfile
from pathlib import Path

import numpy as np
from harness import meniscus, print_table
from marks import POOLS, write_pool
from PIL import Image

BUDGETS, SPLITS, LOCATED = (10, 20, 30, 50, 100), 5, 40

LOCATE = """
local folder, files = ...
local project = mn.open(folder)
for _ = 1, 10 do
  for _, name in ipairs(project:next(5)) do
    project:teach { [name] = name:match("^[^/]+") }
  end
end
local model = project:model()
for file in files:gmatch("[^\\n]+") do
  local evidence = model:evidence(file)
  print(evidence.class, evidence.y, evidence.x)
end
"""


def curve(rows, left_out, scratch):
    """Macro-F1 at each budget, on a table of features without one block."""
    kept = [column for column, heading in enumerate(rows[0]) if not heading.startswith(f"{left_out}:")]
    with (scratch / "table.csv").open("w") as table:
        labels = ["label", *(row[0].split("/")[0] for row in rows[1:])]
        csv.writer(table).writerows([label, *(row[i] for i in kept)] for label, row in zip(labels, rows, strict=True))
    options = ("--replications", SPLITS, "--out", scratch / "plot", "--json")
    found = json.loads(meniscus("simulate", scratch / "table.csv", *options))
    return [found["curves"][0]["mean"][found["labels"].index(budget)] for budget in BUDGETS]


def located(folder, marks):
    """Of the marks that 50 labels name rightly, how many have the evidence's peak within 1/32 of the frame."""
    files = list(marks)[-LOCATED:]
    answers = meniscus("run", "-", folder, "\n".join(map(str, files)), stdin=LOCATE).splitlines()
    reach = max(Image.open(files[0]).size) / 32
    hits = [
        np.hypot(*(marks[file] - np.array(place, float)).T).min() <= reach
        for file, (named, *place) in zip(files, map(str.split, answers), strict=True)
        if named == file.parent.name
    ]
    return f"{sum(hits)} of {len(hits)}"


def main():
    table, curves = [], []
    for name, recipe in POOLS.items():
        with tempfile.TemporaryDirectory() as temporary:
            scratch = Path(temporary)
            marks = write_pool(scratch / name, *recipe)
            meniscus("embed", scratch / name, "--out", scratch / "features.csv")
            rows = list(csv.reader((scratch / "features.csv").read_text().splitlines()))
            curves.append([curve(rows, left_out, scratch) for left_out in ("marks", None)])
            table.append([name, *cells(curves[-1]), located(scratch / name, marks)])
    print_table(["Labels", *BUDGETS, "Peak on the mark"], [*table, ["**Mean**", *cells(np.mean(curves, 0)), ""]])


def cells(pair):
    return [f"{before:.2f} → {after:.2f}" for before, after in zip(*pair, strict=True)]
