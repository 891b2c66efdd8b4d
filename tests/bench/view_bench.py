"""What `meniscus view --auto` is worth on the simulator's hard mode, under lighting that training never saw."""

import csv
import io
import random
import statistics
import tempfile
from pathlib import Path

from harness import meniscus, print_table
from sklearn.metrics import f1_score

TRAINING, TEST, LABELS, DRAWS = 150, 100, 50, 5
ENCODERS = ("shape", "facebook/dinov2-small")


def simulate(folder, count, seed, options):
    script = folder.with_suffix(".lua")
    script.write_text(f'require "meniscus".droplets.write("{folder}", {{ count = {count}, seed = {seed}, {options} }})')
    meniscus("run", script)
    return folder


def macro_f1(training, test, encoder, view, scratch):
    """The mean over several random draws of the labels."""
    names = sorted(str(path.relative_to(training)) for path in training.glob("*/*.png"))
    project = ("--project", tempfile.mkdtemp(dir=scratch))
    if view:
        meniscus("view", training, "--auto", *project)
    scores = []
    for draw in range(DRAWS):
        chosen = random.Random(draw).sample(names, LABELS)
        rows = "".join(f"{name},{name.split('/')[0] if name in chosen else 'no label'}\n" for name in names)
        meniscus("teach", training, "-", "--encoder", encoder, *project, stdin="file,label\n" + rows)
        answers = list(csv.DictReader(io.StringIO(meniscus("predict", training, test, *project))))
        truth = [answer["file"].split("/")[0] for answer in answers]
        scores.append(100 * f1_score(truth, [answer["label"] for answer in answers], average="macro"))
    return f"{statistics.mean(scores):.1f} ± {statistics.stdev(scores):.1f}"


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        easy = simulate(scratch / "easy", TRAINING, 1, ""), simulate(scratch / "easy-test", TEST, 2, "")
        hard = (
            simulate(scratch / "hard", TRAINING, 1, "hard = true"),
            simulate(scratch / "hard-test", TEST, 2, 'hard = true, lighting = "unseen"'),
        )
        cases = [(easy, False), (hard, False), (hard, True)]
        rows = [[encoder, *(macro_f1(*pools, encoder, view, scratch) for pools, view in cases)] for encoder in ENCODERS]
    print(f"Macro-F1 at {LABELS} random labels: mean ± standard deviation of {DRAWS} draws, on {TEST} other frames\n")
    print_table(["Encoder", "Easy mode", "Hard mode", "Hard mode, view --auto"], rows)
