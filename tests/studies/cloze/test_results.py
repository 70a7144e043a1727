from pathlib import Path

import pytest
from scipy import stats

import assocnet
from assocnet.studies.cloze.items import Item
from assocnet.studies.cloze.store import ClozeStore
from tests.helpers import run_cli


def create_items(first, second, kind, answers):
    return [Item(first, second, kind, answer, [[f"{index} ", ""]]) for index, answer in enumerate(answers)]


def test_results_give_the_right_trials_and_say_that_accuracy_is_a_mean_over_pairs():
    store = ClozeStore(Path("cloze.sqlite"))
    store.insert_records(items := create_items("a", "b", "given", "a" * 5 + "b" * 6))
    for item in items:
        store.record_judgement(item.id, "player", "a")
    assert assocnet.Cloze().results()[["trials", "correct", "accuracy"]].values.tolist() == [[11, 5, 0.5]]
    assert "mean over pairs" in run_cli("cloze", "results").stderr


@pytest.mark.slow
def test_each_kind_has_its_own_correlation():
    store = ClozeStore(Path("cloze.sqlite"))
    right_counts = [0, 1, 2, 3]
    margins = {"given": [1, 2, 4, 3], "random": [4, 3, 2, 1], "unplayed": [1, 2, 3, 4]}
    for kind, values in margins.items():
        store.insert_records(items := create_items("a", kind, kind, "aaaa"))
        store.write_margins("model", items, values)
        for item, right_count in zip(items, right_counts, strict=True):
            for player in range(0 if kind == "unplayed" else 3):
                store.record_judgement(item.id, str(player), item.answer if player < right_count else item.distractor)
    expected = [stats.spearmanr(margins[kind], right_counts).statistic for kind in ("given", "random")]
    correlations = assocnet.Cloze().results().query("judge == 'model'")["correlation"].tolist()
    assert correlations == pytest.approx([*expected, float("nan")], nan_ok=True)
