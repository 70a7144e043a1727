"""Checks of the examples of word pairs and the selection of items."""

import pandas as pd
import pytest

from tests.end_to_end.manual.assertions import count_pairs
from tests.end_to_end.manual.examples import register_check
from tests.end_to_end.manual.input_files import DEMO


@register_check("experiment-items", "pairs doctor nurse")
def check_pair_features(table):
    strengths = pd.crosstab(DEMO["stimulus"], DEMO["reaction"], normalize="index")
    assert table["forward"].item() == pytest.approx(strengths.loc["doctor", "nurse"])
    assert table["overlap"].item() == pytest.approx(strengths.loc["doctor"] @ strengths.loc["nurse"])


@register_check(
    "experiment-items", "select pairs --count 12 --strength 0.15.. --range length=3..8 --lists 2 --output items.csv"
)
def check_counterbalanced_lists(table):
    first, second = (pd.read_csv(f"items_{number}.csv").set_index("target") for number in (1, 2))
    assert (first["condition"] != second["condition"]).tolist() == [True] * 12
    is_linked = table.set_index(["prime", "target"]).index.isin(count_pairs(DEMO).index)
    assert is_linked.tolist() == (table["condition"] == "related").tolist()


@register_check("experiment-items", "pairs --file items.csv --no-cosine")
def check_selected_items(table):
    assert table.groupby("condition")["steps"].min().to_dict() == {"related": 1, "unrelated": 3}


@register_check("experiment-items", "select drm doctor fish --length 5")
def check_false_memory_lists(table):
    assert table["word"].nunique() == 10
    assert table.set_index(["word", "target"]).index.isin(count_pairs(DEMO).index).all()


@register_check("experiment-items", "select mediated --count 5 --avoid items.csv")
def check_mediated_triples(table):
    assert not table.set_index(["prime", "target"]).index.isin(count_pairs(DEMO).index).any()
    assert not table[["prime", "mediator", "target"]].isin([*pd.read_csv("items.csv")["prime"]]).any(axis=None)
