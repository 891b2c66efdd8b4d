"""How often an audit's 95% intervals hold the truth, and how wide they are.

A classifier learns from up to 150 labels, and the images of the groups that it never saw stand for the process. Each
trial makes a day of images from that process, as whole groups drawn with replacement, and audits it. The truth is the
process's own figure. "99%" corrects the model's answers group by group until it is that accurate, so the mistakes
that are left still gather in groups. "rare" is the recall of the process's smallest class.
"""

import json
import random
import tempfile
from pathlib import Path

from harness import LABELLED_SETS, ROOT, data, meniscus, print_table

TRIALS, MOST_IMAGES = 300, 1400


def link_sample(source, folder):
    images = sorted(source.glob("*/*"))
    for image in random.Random(0).sample(images, len(images))[:MOST_IMAGES]:
        link = folder / image.relative_to(source)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(image.resolve())


def cells(case):
    shares = (case[measure] for measure in ("accuracy", "recall", "rare", "precision"))
    return [f"{100 * share['covered']:.1f} / {100 * share['width']:.0f}" for share in shares]


def main():
    groups = {"in713c-lpbf": "image_{micrograph}_", "uhcs-steel": data("uhcs-samples.csv")}
    rows = []
    for name in LABELLED_SETS:
        with tempfile.TemporaryDirectory() as folder:
            link_sample(data(name), Path(folder))
            script = ROOT / "tests" / "bench" / "audit_cases.lua"
            cases = json.loads(meniscus("run", script, folder, groups.get(name, "none"), TRIALS))
        for case in cases:
            rows.append([name, f"{100 * case['truth']:.1f}", case.get("groups", "none"), case["count"], *cells(case)])
    print("Each cell is coverage / mean width, in points.\n")
    print_table(["set", "true accuracy", "groups a day", "n", "accuracy", "recall", "rare", "precision"], rows)
