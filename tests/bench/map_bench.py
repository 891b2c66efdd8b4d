"""Process maps beside scikit-learn on the same folds, and their advice fed back to the simulator."""

import json
import resource
import tempfile
import time
import warnings
from pathlib import Path

import harness
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HELD_OUT = """
local settings = table.move(arg, 3, #arg, 1, {})
local map = mn.map.read(arg[1], { class = arg[2], settings = settings })
print(require "meniscus.host.json".encode {
  folds = map.ensemble.folds:totable(), labels = map.labels:totable(), held_out = map.ensemble.held_out:totable(),
})
"""

ADVICE = """
local seed, labels, right, given, asked, promised = tonumber(arg[2]), tonumber(arg[3]), 0, 0, 0, 0
mn.droplets.write(arg[1], { seed = seed })
local project, random = mn.open(arg[1], { encoder = "shape", project = arg[1] .. labels }), mn.random(seed)
for _ = 1, labels // 5 do
  for _, name in ipairs(project:next(5)) do
    project:teach { [name] = name:match("^[^/]+") }
  end
end
if labels == 0 then
  project:teach_from_folders()
end
local map = mn.map.join(project, { table = arg[1] .. "/settings.csv" })
while asked < 60 do
  local from, want = {}, random:pick(map.classes)
  for _, setting in ipairs(map.settings) do
    from[setting.name] = setting.low + random:uniform() * (setting.high - setting.low)
  end
  if mn.droplets.outcome(from) ~= want then
    local advice = map:advise(from, want, { hold = asked % 2 == 1 and { "back_pressure" } or nil })
    asked, given, promised = asked + 1, given + (advice.safe and 1 or 0), promised + (advice.probability or 0)
    right = right + (advice.safe and mn.droplets.outcome(advice.to, random) == want and 1 or 0)
  end
end
print(asked, given, right, promised)
"""


def slanted(x):
    return np.digitize(x[:, 0] + 0.7 * x[:, 1] - 1.5 * (x[:, 2] - 0.5) ** 2, [0.45, 0.7, 1.0])


def window(x):
    return ((x[:, 0] > 0.3) & (x[:, 0] < 0.8) & (x[:, 1] > 0.4)) + 2 * (x[:, 2] > 0.8)


def resonance(x):
    return np.digitize(np.sin(11 * x[:, 0] + 4 * x[:, 1]) + x[:, 2:].mean(axis=1), [0, 0.9])


def energy(x):
    return np.digitize(x[:, 0] - x[:, 1], [-0.15, 0.2])


def sphere(x):
    return np.digitize(((x - 0.4) ** 2).mean(axis=1), [0.075, 0.105])


# A rule, rows, settings, levels of a grid (0 if scattered), and the scatter in what each setting really was.
SIMULATED = (
    (energy, 30, 2, 0, 0.02),
    (slanted, 60, 3, 0, 0.02),
    (slanted, 120, 12, 0, 0.02),
    (window, 200, 5, 0, 0.01),
    (resonance, 400, 3, 0, 0.01),
    (sphere, 500, 6, 0, 0.02),
    (slanted, 1000, 3, 5, 0.08),
    (slanted, 1000, 8, 0, 0.1),
    (window, 2000, 12, 0, 0.01),
    (resonance, 3000, 5, 8, 0.01),
    (sphere, 5000, 12, 0, 0.01),
    (resonance, 100_000, 12, 0, 0.01),
)


def simulate(path, rule, rows, width, levels, scatter):
    random = np.random.default_rng(rows + width)
    x = random.integers(levels, size=(rows, width)) / (levels - 1) if levels else random.random((rows, width))
    y = rule(x + scatter * random.normal(size=x.shape))
    names = [f"s{column}" for column in range(width)]
    np.savetxt(path, np.c_[x, y], fmt="%.5g", delimiter=",", header=",".join([*names, "n"]), comments="")
    return names


def calibration_error(probabilities, labels):
    """The mean gap between confidence and accuracy, over five bins of equal size."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) + 1 == labels
    bins = np.array_split(np.argsort(confidence), 5)
    return np.mean([abs(confidence[rows].mean() - right[rows].mean()) for rows in bins])


def compare(folder, title, path, settings):
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    harness.meniscus("map", path, "--class", "n", "--settings", ",".join(settings), "--out", folder / "map")
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    ours = json.loads(harness.meniscus("run", folder / "held_out.lua", path, "n", *settings))
    labels, held_out = np.array(ours["labels"]), np.array(ours["held_out"])
    table = np.genfromtxt(path, delimiter=",", names=True)
    x = np.column_stack([table[name] for name in settings])
    epochs = min(500, 4_000_000 // len(x))
    networks = [MLPClassifier(hidden, max_iter=epochs, random_state=0) for hidden in ((100,), (64, 64))]
    peers = [make_pipeline(StandardScaler(), network) for network in networks]
    peers.append(HistGradientBoostingClassifier(random_state=0, min_samples_leaf=min(20, len(x) // 15)))
    scores = [np.mean(held_out.argmax(axis=1) + 1 == labels)]
    scores += [
        np.mean(cross_val_predict(peer, x, labels, cv=PredefinedSplit(ours["folds"])) == labels) for peer in peers
    ]
    scores.append(calibration_error(held_out, labels))
    return [title, *x.shape, *(f"{100 * score:.1f}" for score in scores), f"{wall:.1f}", f"{processor:.1f}"]


def advice_row(folder, labels):
    runs = [harness.meniscus("run", folder / "advice.lua", folder / f"drops{seed}", seed, labels) for seed in (1, 2, 3)]
    asked, given, right, promised = np.array([run.split() for run in runs], dtype=float).sum(axis=0)
    return [labels or "all", int(asked), int(given), f"{100 * right / given:.1f}", f"{100 * promised / given:.1f}"]


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "held_out.lua").write_text(HELD_OUT)
        (folder / "advice.lua").write_text(ADVICE)
        harness.print_table(
            ["Labels", "Asked", "Advised", "Right, %", "Promised, %"], [advice_row(folder, n) for n in (0, 50)]
        )
        real = harness.data("inkjet-microdrop") / "results.csv"
        rows = [compare(folder, "inkjet-microdrop", real, ["V3", "w1", "w2", "w3", "d1", "d2"])]
        for problem in SIMULATED:
            settings = simulate(folder / "table.csv", *problem)
            rows.append(compare(folder, f"simulated: {problem[0].__name__}", folder / "table.csv", settings))
        header = ["Table", "Rows", "Settings", "Meniscus", "MLP 100", "MLP 64+64", "Boosting", "Calibration error"]
        harness.print_table([*header, "Command, s", "Processor, s"], rows)
