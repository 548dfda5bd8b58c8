"""Runs every benchmark, or those named. Each is a module here with a `run()` that prints.

A number after a name is that benchmark's size: `python -m benchmarks replay 1000000`.
"""

import importlib
import inspect
import os
import pkgutil
import platform
import sys

import benchmarks

names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
names = [name for name in names if not name.startswith("_")]
chosen: list[tuple[str, list[int]]] = []
for word in sys.argv[1:] or names:
    if word.isdecimal() and chosen:
        chosen[-1][1].append(int(word))
    elif word in names:
        chosen.append((word, []))
    else:
        sys.exit(f"There is no benchmark {word}. Choose from {', '.join(names)}.")
print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
for name, sizes in chosen:
    run = importlib.import_module(f"benchmarks.{name}").run
    if len(sizes) > len(inspect.signature(run).parameters):
        sys.exit(f"The benchmark {name} does not take the size {sizes[-1]}.")
    print(f"\n## {name}", flush=True)
    run(*sizes)
