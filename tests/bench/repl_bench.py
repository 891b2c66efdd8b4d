"""The REPL's time to its prompt, in a terminal"""

import os
import pty
import statistics
import tempfile
import time

from harness import PROGRAM, print_table

REPEATS = 21


def seconds_to_prompt(home):
    start = time.perf_counter()
    child, terminal = pty.fork()
    if child == 0:
        os.execve(PROGRAM, [PROGRAM], os.environ | {"XDG_DATA_HOME": home, "TERM": "xterm", "NO_COLOR": "1"})
    output = b""
    while b"mn>" not in output:
        output += os.read(terminal, 4096)
    seconds = time.perf_counter() - start
    os.write(terminal, b"\x04")
    os.waitpid(child, 0)
    os.close(terminal)
    return seconds


def main():
    rows = []
    for entries in (0, 100_000):
        with tempfile.TemporaryDirectory() as home:
            os.mkdir(f"{home}/meniscus")
            with open(f"{home}/meniscus/history", "w") as history:
                history.writelines(f"local scores = mn.tensor.zeros({i}, 4):sum(1)\n" for i in range(entries))
            median = statistics.median(seconds_to_prompt(home) for _ in range(REPEATS))
        rows.append([f"{entries:,}", f"{median * 1000:.0f} ms", "60 ms"])
    print_table(["Entries in the history", "Median", "Target"], rows)
