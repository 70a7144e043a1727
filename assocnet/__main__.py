"""The process entry point of the command line."""

import atexit
import gc

lazy from assocnet.cli import main

# Net container allocations before the first garbage collection. It exceeds those of importing pandas and an engine.
STARTUP_GC_THRESHOLD = 500_000
GC_THRESHOLD = 20_000  # afterwards; with Python's default, a figure's artists trigger full collections


def defer_garbage_collection() -> None:
    """Skip the collections during imports and at exit, which traverse every module and free almost nothing."""
    if gc.get_threshold()[0] >= STARTUP_GC_THRESHOLD:
        return

    def lower_threshold(*_: object) -> None:
        gc.set_threshold(GC_THRESHOLD)
        gc.callbacks.remove(lower_threshold)

    gc.callbacks.append(lower_threshold)
    gc.set_threshold(STARTUP_GC_THRESHOLD)
    atexit.register(gc.freeze)


def run_command_line() -> None:
    """Run the command in `sys.argv`, and exit."""
    defer_garbage_collection()
    main(prog_name="assocnet")


if __name__ == "__main__":
    run_command_line()
