"""What a child process does. `interruption` is unwound by another thread, just before that thread ends the process."""

import contextvars
import importlib
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from assocnet.core.errors import AssocnetError
from assocnet.core.progress import listen_to_progress, report_stage
lazy from assocnet.analyses.repeating.plan import Plan
lazy from assocnet.analyses.repeating.runner import PUBLICATION_LOCK, Row, run_project
lazy from assocnet.graph.engines import open_store
lazy from assocnet.pipeline.project import build_project
lazy from assocnet.pipeline.stages import LABELS
lazy from assocnet.pipeline.withdrawals import WithdrawalOverrides


def build_graph(interruption: ExitStack, settings_path: Path, overrides: Collection[str]) -> None:
    """Build as `assocnet build` does. `overrides` has the names of the options that each override a guard."""
    plan = Plan(settings_path, reads_entries=False)
    withdrawal_overrides = WithdrawalOverrides(*(name in overrides for name in WithdrawalOverrides._fields))
    store = open_store(plan.address)

    def record_stage(label: str, fraction: float | None) -> None:
        if label == LABELS["publish"] and "://" not in plan.address:  # from here on, the staged data are this build's
            interruption.callback(store.delete_staged_data)
        outer_context.run(report_stage, label, fraction)

    outer_context = contextvars.copy_context()
    try:
        with listen_to_progress(record_stage):
            build_project(None, plan.project, {}, plan.address, "force" in overrides, withdrawal_overrides)
    finally:
        interruption.pop_all()


def delete_abandoned_data(address: str) -> None:
    """Delete what a killed build has staged, unless another build holds the lock. The next build would do so too."""
    with suppress(AssocnetError), open_store(address) as store, store.acquire_write_lock():
        store.delete_staged_data()


def write_outputs(interruption: ExitStack, module_names: Sequence[str], overwrite: bool) -> list[Row]:
    """Do what `assocnet run` does. Importing `module_names` registers the analyses."""
    interruption.callback(PUBLICATION_LOCK.acquire)
    for name in module_names:
        importlib.import_module(name)
    return run_project(None, None, False, False, overwrite)[0]
