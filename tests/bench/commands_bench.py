"""Every command as a whole process, and a typical job of every Lua module, on a small and a large input.

Images are simulated droplets under the `shape` encoder, since the embed benchmark times the networks.
MENISCUS_SLOW=1 adds the rows that take long, or need the default encoder.
"""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import large_pools
from harness import PROGRAM, measure, meniscus, print_table

FRAMES, ROWS = (20, 500), (200, 100_000)
STRATEGY = "return function(round, count) return round:best(round.uncertainty * round.density, count) end"

# In order: later rows use what earlier ones made. Each has what N counts, its values, and the command's words.
COMMANDS = [
    ("frames", FRAMES, "view frames{n} --auto --project viewed{n}"),
    ("frames", FRAMES, "cut frames{n} --out crops{n}"),
    ("frames", FRAMES, "embed frames{n} --encoder shape --out embedded{n}.csv"),
    ("frames", FRAMES, "embed frames{n} --encoder shape --out shared{n}.csv --shard 1/1 --shard-folder shards{n}"),
    ("frames", FRAMES, "merge shards{n}"),
    ("frames", FRAMES, "teach frames{n} --from-folders --encoder shape"),
    ("frames", FRAMES, "map frames{n} frames{n}/settings.csv --out map{n}"),
    ("frames", FRAMES, "simulate frames{n} --encoder shape --budget 10 --replications 4 --out curves"),
    ("frames", FRAMES, "predict frames{n} --by run"),
    ("rows", ROWS, "teach rows{n}.npy labels.csv"),
    ("rows", ROWS, "next rows{n}.npy -n 10"),
    ("rows", ROWS, "next rows{n}.npy -n 10 --strategy mine.lua"),
    ("rows", ROWS, "status rows{n}.npy"),
    ("rows", ROWS, "export rows{n}.npy model{n}.safetensors"),
    ("rows", ROWS, "predict model{n}.safetensors rows{n}.npy"),
    ("rows", ROWS, "audit rows{n}.npy -n 50"),
    ("rows", ROWS, "status rows{n}.npy --report record.html"),
    ("frames", FRAMES, "label frames{n} --no-open --port 0"),
    ("classes", (10, 1000), "describe rows200.npy classes{n}.txt --project described{n}"),
    ("classes", (10, 1000), "ontology convert classes{n}.txt classes{n}.ttl"),
    ("classes", (10, 1000), "ontology check classes{n}.ttl"),
    ("", (1,), "run mine.lua"),
    ("", (1,), "new strategy fresh"),
    ("", (1,), "check mine.lua"),
    ("", (1,), "help mn.simulate"),
    ("", (1,), "doctor"),
]
SLOW_COMMANDS = [
    ("frames", FRAMES, "tune frames{n} --encoder gcn"),
    ("", (1,), "demo --out demo"),
    ("", (1,), "study pinch-off --quick --out study"),
]


def write_inputs(scratch):
    (scratch / "mine.lua").write_text(STRATEGY)
    (scratch / "frames.lua").write_text(
        'require "meniscus".droplets.write(..., { count = tonumber((select(2, ...))) })'
    )
    (scratch / "labels.csv").write_text("".join(f"{row + 1},class {large_pools.class_of(row)}\n" for row in range(50)))
    for count in FRAMES:
        meniscus("run", scratch / "frames.lua", scratch / f"frames{count}", count)
    for count in ROWS:
        large_pools.write_npy(scratch / f"rows{count}.npy", count, 384)
    for count in 10, 1000:
        lines = (f"defect {each}\n  shape: form {each % 37}\n  size: grade {each % 41}\n" for each in range(count))
        (scratch / f"classes{count}.txt").write_text("".join(lines))
    time.sleep(2)  # until then, new files are read by every command


def seconds_of(words, scratch):
    """`label` never ends, so its time is until it prints the page's address."""
    if words[0] != "label":
        return measure(*words, folder=scratch)[0]
    start = time.perf_counter()
    with subprocess.Popen([PROGRAM, *words], cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert b"http" in server.stdout.readline()
        seconds = time.perf_counter() - start
        server.terminate()
    return seconds


def command_rows(scratch):
    for noun, sizes, command in COMMANDS + (SLOW_COMMANDS if os.environ.get("MENISCUS_SLOW") else []):
        cells = []
        for size in sizes:
            seconds = seconds_of(command.format(n=size).split(), scratch)
            cells += [f"{size:,}" if noun else "", f"{seconds:.3f}"]
        shown = re.sub(r" --(out|project|shards) \S+", "", command.format(n=""))
        yield [f"`{shown}`", f"N {noun}" if noun else "", *cells, "", ""][:6]


def module_rows(scratch):
    script = Path(__file__).with_name("modules.lua").resolve()
    for line in subprocess.check_output([PROGRAM, "run", script], cwd=scratch, text=True).splitlines():
        module, job, small, fast, large, slow = line.split("\t")
        yield [f"`mn.{module}`", job, f"{int(small):,}", f"{float(fast):.4f}", f"{int(large):,}", f"{float(slow):.3f}"]


def main():
    with tempfile.TemporaryDirectory() as folder, large_pools.own_cache(folder):
        write_inputs(Path(folder))
        rows = [*command_rows(Path(folder)), *module_rows(Path(folder))]
    print_table(["What", "Input", "Small N", "Seconds", "Large N", "Seconds"], rows)
