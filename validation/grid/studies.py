"""The cells of the grid, and the studies drawn for one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from validation.grid.populations import SCENARIOS, get_populations

# The people of a study, and the share of them in its smaller group.
_SIZES = [(20, 0.1), (20, 0.25), (20, 0.5), (50, 0.1), (50, 0.5), (200, 0.1), (200, 0.5), (1000, 0.1), (1000, 0.5)]


class Cell(NamedTuple):
    scenario: str
    size: int
    share: float

    @property
    def group_sizes(self) -> tuple[int, int]:
        smaller_size = round(self.size * self.share)
        return smaller_size, self.size - smaller_size

    def __str__(self) -> str:
        return "{}, {} and {} people".format(self.scenario, *self.group_sizes)


class Studies(NamedTuple):
    """Independent studies of one cell, with no difference between their groups.

    `answers` has the columns of a population, and `group`, which is 0 for the smaller one. `stimulus` numbers the
    studies, and `person` their people, so that one call of an analysis can treat them all.
    """

    cell: Cell
    run_count: int
    answers: pd.DataFrame
    populations: tuple[pd.DataFrame, pd.DataFrame]  # of each group, for the true values
    rng: np.random.Generator


def list_cells(scenarios=SCENARIOS) -> list[Cell]:
    """Return the cells. A real survey has none with more people than twice its own."""
    limits = {name: 2 * (get_populations(name)[0]["person"].iloc[-1] + 1) for name in scenarios}
    return [Cell(name, *sizes) for name in scenarios for sizes in _SIZES if sizes[0] <= limits[name]]


def draw_studies(cell: Cell, run_count: int, rng: np.random.Generator) -> Studies:
    """Draw each group's people from its population, with replacement."""
    populations = get_populations(cell.scenario)
    tables = []
    for group, (population, size) in enumerate(zip(populations, cell.group_sizes, strict=True)):
        owners = population["person"].to_numpy()
        sources = rng.integers(owners[-1] + 1, size=size * run_count)
        starts = np.searchsorted(owners, sources)
        counts = np.searchsorted(owners, sources, "right") - starts
        draws = np.repeat(np.arange(len(sources)), counts)
        rows = np.arange(len(draws)) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
        stimuli = draws // size
        persons = stimuli * cell.size + group * cell.group_sizes[0] + draws % size
        tables.append(population.iloc[rows].assign(stimulus=stimuli, person=persons, group=group))
    return Studies(cell, run_count, pd.concat(tables, ignore_index=True), populations, rng)
