"""python -m validation [NAME…]

Each module of this package that has a function `run` prints one table of docs/validation.md.
"""

import argparse
import importlib
import pkgutil

import validation

modules = {
    module.name: importlib.import_module(f"validation.{module.name}")
    for module in pkgutil.iter_modules(validation.__path__)
    if module.name != "__main__"
}
checks = {name: module.run for name, module in modules.items() if hasattr(module, "run")}
parser = argparse.ArgumentParser()
parser.add_argument("names", nargs="*", choices=checks, metavar="NAME", help=", ".join(checks))
for name in parser.parse_args().names or checks:
    print(f"## {name}")
    checks[name]()
