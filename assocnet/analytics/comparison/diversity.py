"""The diversity of each group's answers, at equal sample sizes."""

import numpy as np
import pandas as pd

from assocnet.analytics.numerics.rarefaction import rarefy_diversity


def compare_diversity(answers: pd.DataFrame) -> pd.DataFrame:
    """Return each stimulus and group's expected diversity in `sample` answers, the number that the smallest gave."""
    by_cell = answers.groupby(["stimulus", "group"])
    table = pd.DataFrame({"respondents": by_cell["person"].nunique(), "answers": by_cell.size()})
    table["sample"] = table.groupby("stimulus")["answers"].transform("min")
    counts = answers["reaction"].groupby(by_cell.ngroup()).value_counts(sort=False)
    cells = np.asarray(counts.index.get_level_values(0))
    expected = rarefy_diversity(cells, counts.to_numpy(), table["sample"].to_numpy())
    return table.reset_index().join(expected.rename(columns={"reactions": "distinct"}))
