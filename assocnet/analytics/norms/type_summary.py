"""Each group's share of syntagmatic and paradigmatic answers, with intervals (Vylomova et al. 2017)."""

import numpy as np
import pandas as pd

from assocnet.analytics.norms.group_means import GroupMeans
from assocnet.core.resources import RELATIONS, ResourceLookup
from assocnet.core.responses import Counts

_WEIGHTS = {"ln": lambda frequency: np.log(np.maximum(frequency, 1)), "log2": lambda frequency: np.log2(1 + frequency)}


def summarize_association_types(
    answers: pd.DataFrame, counts: Counts, lookup: ResourceLookup, weight: str, adjust: bool
) -> pd.DataFrame:
    """Return `group`, `measure`, `value`, `low` and `high`, and gender-normalised columns where those apply.

    `answers` has coded `stimulus`, `reaction`, `person` and `group`, `copies` (the answers that a row represents),
    and optionally `gender`. `lookup` is in the order of the cells of `counts`.
    """
    pairs = counts.matrix.tocoo()
    answer_pairs = pd.MultiIndex.from_frame(answers[["stimulus", "reaction"]])
    answers = answers.assign(pair=pd.MultiIndex.from_arrays(pairs.coords).get_indexer(answer_pairs))
    resource_masks = {"ngram": lookup.in_ngrams, "thesaurus": lookup.in_thesaurus}
    coverage = {name: is_covered for name, is_covered in resource_masks.items() if is_covered is not None}
    measures = _compute_pair_measures(lookup, weight)
    for name, is_covered in coverage.items():
        measures[f"{name}_answers_covered"] = is_covered[pairs.row] & is_covered[pairs.col]
    table = _estimate_group_means(answers.assign(cell=answers["group"]), measures, adjust)
    if "gender" in answers and len(gender_cells := _split_by_gender(answers)):
        normalised = _estimate_group_means(gender_cells, measures, adjust)
        table = table.join(normalised.set_axis(["normalised", "normalised_low", "normalised_high"], axis=1))
    for group, rows in answers.groupby("group"):
        word_codes = np.flatnonzero(np.bincount(rows[["stimulus", "reaction"]].to_numpy().ravel()))
        for name, is_covered in coverage.items():
            table.loc[(f"{name}_words_covered", group), "value"] = is_covered[word_codes].mean()
    table = table.reset_index().sort_values("group", kind="stable", ignore_index=True)
    return table[["group", "measure", *table.columns[2:]]]


def _compute_pair_measures(lookup: ResourceLookup, weight: str) -> dict[str, np.ndarray]:
    measures: dict[str, np.ndarray] = {}
    if lookup.frequency is not None:
        measures |= {"ngram_score": 100 * _WEIGHTS[weight](lookup.frequency), "ngram_matched": lookup.frequency > 0}
    if lookup.relations is not None:
        measures |= dict(zip(RELATIONS, lookup.relations.T, strict=True))
        measures["any_relation"] = np.asarray(lookup.relations.any(axis=1))
    return measures


def _split_by_gender(answers: pd.DataFrame) -> pd.DataFrame:
    """Keep the two most frequent genders in the groups that have both, with a `cell` for each group and gender."""
    genders = answers.drop_duplicates("person")["gender"].value_counts(sort=False).nlargest(2).index
    answers = answers[answers["gender"].isin(genders)]
    answers = answers[answers.groupby("group")["gender"].transform("nunique") == 2]
    return answers.assign(cell=answers.groupby(["group", "gender"], observed=True).ngroup())


def _estimate_group_means(answers: pd.DataFrame, measures: dict[str, np.ndarray], adjust: bool) -> pd.DataFrame:
    """Return `value`, `low` and `high`, indexed by measure and group. The cells of a group have equal weight."""
    answers = answers.assign(cell=answers["cell"].factorize(sort=True)[0])
    cells = pd.get_dummies(answers.groupby("cell")["group"].first()).T.rename_axis("group")
    means = GroupMeans(answers, cells.div(cells.sum(axis=1), axis=0).to_numpy(float), adjust)
    tables = {
        name: pd.DataFrame(
            np.transpose(means.estimate_means(values[answers["pair"]])),
            cells.index,
            ["value", "low", "high"],
        )
        for name, values in measures.items()
    }
    return pd.concat(tables, names=["measure"])
