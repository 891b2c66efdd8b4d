"""Tensor operations from Lua beside NumPy, in processor time on one thread, and the memory of temporaries."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import meniscus, print_table

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
SHAPES = ((2, 5), (2500, 4000))

# Lua, NumPy, and the largest ratio allowed at ten million elements. Vectors a and b, the mask and the order have
# as many elements as the matrix m; v is as long as a row, and w has 64 such rows at most.
CASES = (
    ("a + b", "a + b", 1.5),
    ("a * 2", "a * 2", 1.5),
    ("a / b", "a / b", 1.5),
    ("b ^ 1.7", "b ** 1.7", 1.5),
    ("a % b", "a % b", 1.5),
    ("m - v", "m - v", 1.5),
    ("a:sum()", "a.sum()", 1.5),
    ("a:std()", "a.std()", 1.5),
    ("a:max()", "a.max()", 1.5),
    ("a:argmax()", "a.argmax()", 1.5),
    ("a:norm()", "np.linalg.norm(a)", 1.5),
    ("m:sum(1)", "m.sum(0)", 1.5),
    ("m:sum(2)", "m.sum(1)", 1.5),
    ("m:max(1)", "m.max(0)", 1.5),
    ("m:argmax(1)", "m.argmax(0)", 1.5),
    ("m:argmax(2)", "m.argmax(1)", 1.5),
    ("a:median()", "np.median(a)", 1.5),
    ("a:dot(b)", "a @ b", 1.5),
    ("m:matmul(v)", "m @ v", 1.5),
    ("m:matmul(w, { transpose = 'right' })", "m @ w.T", 1.5),
    ("a:exp()", "np.exp(a)", 4),
    ("b:log()", "np.log(b)", 4),
    ("a:tanh()", "np.tanh(a)", 4),
    ("a:cumsum()", "a.cumsum()", 4),
    ("a:sort()", "np.sort(a)", 4),
    ("m:sort()", "np.sort(m)", 4),
    ("a:argsort()", "a.argsort()", 4),
    ("m:top(3)", "m.argpartition(-3)", 4),
    ("m:transpose()", "m.T.copy()", 4),
    ("a[order]", "a[order]", 4),
    ("a:gt(0)", "a > 0", 4),
    ("a[mask]", "a[mask]", 4),
    ("mask:where(a, b)", "np.where(mask, a, b)", 4),
    ("random:uniform(n)", "random.random(n, np.float32)", 4),
    ("random:normal(n)", "random.standard_normal(n, np.float32)", 4),
    ("random:permutation(n)", "random.permutation(n)", 4),
    ("a:save(path)", "np.save(path, a)", 4),
    ("mn.tensor.load(path)", "np.load(path)", 4),
)

# Both print the least time a call of three batches, each long enough to include collecting the results.
LUA = """
local mn = require "meniscus"
local rows, columns, path = %d, %d, "%s"
local n, random = rows * columns, mn.random(1)
local a, b, m = random:normal(n), random:uniform(n) + 0.5, random:normal(rows, columns)
local v, w = random:normal(columns), random:normal(math.min(rows, 64), columns)
local mask, order = a:gt(0), random:permutation(n)
for _, work in ipairs { %s } do
  local best, batch = math.huge, n < 1000 and 200 or 1
  for _ = 1, 3 do
    local start, calls = os.clock(), 0
    repeat
      for _ = 1, batch do work() end
      calls = calls + batch
    until os.clock() - start > (n < 1000 and 0.01 or 0.05)
    best = math.min(best, (os.clock() - start) / calls)
  end
  print(best)
end
"""

PYTHON = """
import numpy as np
from time import process_time as clock
rows, columns, path = %d, %d, "%s"
n, random = rows * columns, np.random.default_rng(1)
normal = lambda *shape: random.standard_normal(shape, np.float32)
a, b, m = normal(n), random.random(n, np.float32) + 0.5, normal(rows, columns)
v, w = normal(columns), normal(min(rows, 64), columns)
mask, order = a > 0, random.permutation(n)
for work in [%s]:
    best, batch = np.inf, 200 if n < 1000 else 1
    for _ in range(3):
        start, calls = clock(), 0
        while clock() - start <= (0.01 if n < 1000 else 0.05):
            for _ in range(batch):
                work()
            calls += batch
        best = min(best, (clock() - start) / calls)
    print(best)
"""

TEMPORARIES = """
local t = require("meniscus").tensor.ones(250000)
for i = 1, 100000 do local _ = t + i end
print(io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+)") // 1000, os.clock())
"""


def run_lua(folder, source):
    script = folder / "script.lua"
    script.write_text(source)
    return [float(word) for word in meniscus("run", script, **ONE_THREAD).split()]


def measure(folder, shape):
    """Our seconds and NumPy's for each case."""
    setting = (*shape, folder / "a.npy")
    ours = run_lua(folder, LUA % (*setting, ", ".join(f"function() return {case[0]} end" for case in CASES)))
    source = PYTHON % (*setting, ", ".join(f"lambda: {case[1]}" for case in CASES))
    theirs = subprocess.check_output([sys.executable, "-c", source], env=os.environ | ONE_THREAD)
    return zip(ours, map(float, theirs.split()), strict=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        small, large = (measure(Path(name), shape) for shape in SHAPES)
        rows = [
            (
                f"`{case[0]}`",
                *(f"{seconds * 1e6:.2f}" for seconds in few),
                *(f"{seconds * 1e3:.1f}" for seconds in many),
                f"{many[0] / many[1]:.2f}",
                case[2],
            )
            for case, few, many in zip(CASES, small, large, strict=True)
        ]
        print_table(("Operation", "10: µs", "NumPy", "10 million: ms", "NumPy", "Ratio", "Target"), rows)
        megabytes, seconds = run_lua(Path(name), TEMPORARIES)
        print(f"100,000 temporaries of 1 MB: {megabytes:.0f} MB at most, {seconds:.1f} s\n")
