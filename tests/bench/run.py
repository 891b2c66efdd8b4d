"""Runs the benchmarks that are named, or all. Each is a NAME_bench.py beside this file, with a main()."""

import importlib
import sys
from pathlib import Path

known = sorted(path.stem.removesuffix("_bench") for path in Path(__file__).parent.glob("*_bench.py"))
wanted = sys.argv[1:] or known
if unknown := set(wanted) - set(known):
    sys.exit(f"No benchmark {', '.join(sorted(unknown))}. There are: {', '.join(known)}.")
for name in wanted:
    benchmark = importlib.import_module(f"{name}_bench")
    print(f"## {benchmark.__doc__.splitlines()[0]}\n", flush=True)
    benchmark.main()
