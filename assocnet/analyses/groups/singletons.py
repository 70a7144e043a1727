"""The changes to a comparison's sample where a data set consists of aggregated counts."""

import numpy as np
import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.groups.model import ComparisonSample
from assocnet.analytics.datasets.singletons import restore_singletons
from assocnet.analytics.numerics.codes import argsort_rows
from assocnet.core.errors import format_list
lazy from assocnet.core.responses import DATASET, Responses

_OMITTED_REACTION = "(omitted singleton)"


def add_omitted_singletons(
    context: AnalysisContext, sample: ComparisonSample, responses: Responses, table: pd.DataFrame, seed: int
) -> ComparisonSample:
    """Impute the answers given once that a data set omits. `table` has the outcome of each of `responses`.

    An aggregated set has no other attribute than `dataset`, so each group is one data set.
    """
    shown = sample.shown_answers
    omitted = np.zeros((len(sample.groups), len(responses.words)), np.int64)
    for group, name in enumerate(sample.groups):
        if sample.model.attributes == [DATASET] and name in responses.unlisted:
            omitted[group] = responses.unlisted[name].singletons
    if not (names := [name for name, counts in zip(sample.groups, omitted, strict=True) if counts.any()]):
        return sample
    context.remarks.append(
        f"Answers given once are omitted from {format_list(names)}, and were imputed as if the sets did not differ. A "
        "count of 1 there is not an observation."
    )
    # Answers without a theme or a value take part, because the omitted answers include such ones too.
    datasets = responses.answers[DATASET].cat.set_categories(sample.groups).cat.codes
    words = responses.answers[["stimulus", "reaction"]].assign(group=datasets, person=responses.units)
    is_shown_cell = np.zeros((len(sample.groups) + 1, len(responses.words)), bool)  # the last row is for the group -1
    is_shown_cell[shown["group"], shown["stimulus"]] = True
    is_used = responses.is_at_first_position.to_numpy(bool) & is_shown_cell[words["group"], words["stimulus"]]
    is_used &= omitted.any(axis=0)[words["stimulus"]]
    words = words[is_used]
    words = words.iloc[argsort_rows(words)]  # the draws must not depend on the engine's row order
    singletons = restore_singletons(words, omitted, len(responses.words), np.random.default_rng(seed))
    reactions = sample.reactions
    if sample.model.property or sample.model.is_of_themes:
        singletons = singletons[singletons["source"] >= 0]
        singletons = table.loc[words.index[singletons["source"]]].assign(group=singletons["group"].to_numpy())
        singletons = singletons[singletons["reaction"] >= 0].dropna()
    else:
        new_count = max(singletons["reaction"].to_numpy().max(initial=0) + 1 - len(responses.words), 0)
        reactions = responses.words.append(pd.Index([_OMITTED_REACTION] * new_count))
    singletons = singletons.reindex(columns=shown.columns, fill_value=1).assign(
        person=table["person"].max() + 1 + np.arange(len(singletons)), stratum=0
    )
    answers = pd.concat([sample.answers, singletons.astype(shown.dtypes)], ignore_index=True)
    return sample._replace(answers=answers, shown_answers=answers, reactions=reactions)
