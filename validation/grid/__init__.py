"""One grid of small, uneven and real studies, through which every test, interval and stability runs.

Each other module of this package that has a list `METHODS` adds its rows.
"""

import importlib
import pkgutil
import sys

from validation.grid.runner import Method, format_summary, measure_method


def list_methods() -> list[Method]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "__main__"]
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return [method for module in modules for method in getattr(module, "METHODS", [])]


def run(pattern: str = "") -> None:
    """Print each method's worst cell, and its other cells on standard error. `pattern` is a part of a method's name."""
    print("| Method | Rate | Cells | Refused | Mean | Worst | The worst cell | Its runs |")
    for method in list_methods():
        if pattern in method.name:
            results = []
            for result in measure_method(method):
                print(f"{method.name}; {result.cell}: {result.rate:.3f} of {result.run_count}", file=sys.stderr)
                results.append(result)
            print(format_summary(method, results), flush=True)
