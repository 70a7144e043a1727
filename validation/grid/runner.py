"""Measure a method's error rate in each cell, with more runs where the rate is near its limit."""

import zlib
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from validation.grid.populations import SCENARIOS
from validation.grid.studies import Cell, Studies, draw_studies, list_cells

_BATCH_PEOPLE = 25_000
_BATCH_RUNS = 500
_MIN_OUTCOMES = 30
_UNDECIDED_RANGE = (-0.5, 4)  # of an error rate less its limit, in standard errors


class Method(NamedTuple):
    """A row of the table.

    `measure` returns, for each study or each of its intervals, whether the test rejected or the interval covered the
    truth. It omits those that the product refuses. `select` says whether a cell applies to the method.
    """

    name: str
    kind: Literal["false positives", "coverage"]
    measure: Callable[[Studies], np.ndarray]
    scenarios: tuple[str, ...] = SCENARIOS
    select: Callable[[Cell], bool] = lambda _: True
    run_range: tuple[int, int] = (200, 3000)  # the runs of a cell
    limit: float | None = None  # of the error rate, by default 7% for a test and 8% for an interval

    @property
    def max_error_rate(self) -> float:
        return self.limit or (0.07 if self.kind == "false positives" else 0.08)


class CellResult(NamedTuple):
    cell: Cell
    rate: float  # NaN if over nine tenths of the studies were refused
    run_count: int


def measure_cell(method: Method, cell: Cell) -> CellResult:
    """Add batches of studies while the error rate is near its limit or just above it, up to the maximum of runs."""
    rng = np.random.default_rng(zlib.crc32(f"{method.name} {cell}".encode()))
    min_runs, max_runs = method.run_range
    batch_size = min(max(_BATCH_PEOPLE // cell.size, 1), max(max_runs // 3, min_runs), _BATCH_RUNS)
    outcomes = np.empty(0)
    run_count = 0
    while run_count < max_runs:
        outcomes = np.append(outcomes, method.measure(draw_studies(cell, batch_size, rng)))
        run_count += batch_size
        if 10 * len(outcomes) < run_count and len(outcomes) < _MIN_OUTCOMES:
            return CellResult(cell, np.nan, run_count)
        limit = method.max_error_rate
        excess = (outcomes.mean() if method.kind == "false positives" else 1 - outcomes.mean()) - limit
        standard_error = np.sqrt(limit * (1 - limit) / min(len(outcomes), run_count))
        if run_count >= min_runs and not _UNDECIDED_RANGE[0] < excess / standard_error < _UNDECIDED_RANGE[1]:
            break
    return CellResult(cell, outcomes.mean(), run_count)


def measure_method(method: Method) -> Iterator[CellResult]:
    return (measure_cell(method, cell) for cell in list_cells(method.scenarios) if method.select(cell))


def format_summary(method: Method, results: list[CellResult]) -> str:
    """Return the method's row of the table in docs/validation.md."""
    measured = [result for result in results if not np.isnan(result.rate)]
    worst = (max if method.kind == "false positives" else min)(measured, key=lambda result: result.rate)
    rates = [f"{rate:.3f}".removeprefix("0") for rate in (np.mean([result.rate for result in measured]), worst.rate)]
    cells = [method.name, method.kind, len(results), len(results) - len(measured), *rates, worst.cell, worst.run_count]
    return f"| {' | '.join(map(str, cells))} |"
