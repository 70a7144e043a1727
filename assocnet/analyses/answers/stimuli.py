"""The number and the diversity of the answers to each stimulus."""

from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.answers.norms import check_words_occur, find_stored_words
from assocnet.analyses.options import GroupBy, MinGroup, Words
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP
from assocnet.config.options import Option, as_list
lazy from assocnet.analyses.answers.stimuli_findings import describe_stimuli, describe_stimuli_methods
lazy from assocnet.analyses.disclosure import list_shown_groups, tabulate_groups
lazy from assocnet.analyses.snapshot import Snapshot
lazy from assocnet.analytics.norms.strengths import compute_stimulus_statistics, find_common_sample_sizes


@register_analysis(
    "stimuli",
    Task.ANSWERS,
    examples=[{"words": "work", "by": "gender"}],
    title="Diversity of each stimulus",
    main_options=["by"],
)
def summarize_stimuli(
    context: AnalysisContext,
    *words: Words,
    by: GroupBy = None,
    min_group: MinGroup = MIN_GROUP,
    sample_size: Annotated[
        int | None,
        Option(
            "Number of answers at which to compute diversity. A stimulus with fewer gets no value.",
            default_text="all; between groups, the smallest group's",
            minimum=1,
        ),
    ] = None,
) -> Result:
    """Give each stimulus's set size, entropy and coverage.

    Columns
    -------
    group, stimulus
    answers: How many answers it drew, including any omitted_singletons
    reactions: How many different reactions it drew
    set_size: How many of those were given at least twice
    share_once: The share of its answers whose reaction was given only once
    entropy_bits: The Shannon entropy of its answers, in bits
    coverage: The share of its listed answers that are themselves stimuli
    omitted_singletons: How many reactions were given once and are not listed: people asked less listed answers
    sample_size: The number of answers, equal in all groups, at which reactions, set_size, share_once and entropy_bits
        are expected values
    unknown, missing: How many answers in the whole study marked the stimulus as unknown, or were missing

    Notes
    -----
    Diversity grows with the number of answers, so groups are given their expected values in samples of equal size,
    drawn without replacement. Reactions that published norms omit because they were given once count as distinct.

    Examples
    --------
    >>> net.stimuli("doctor")["set_size"].item()
    10
    """
    sample_sizes = np.full(len(context.snapshot.words), sample_size) if sample_size else None
    if by is None:
        table = compute_stimulus_statistics(context.get_counts(), sample_sizes)
        if not context.selection:
            table = _add_non_answers(context.snapshot, table)
    else:
        groups = list_shown_groups(context, by, min_group)
        common_sizes = find_common_sample_sizes([group.counts for group in groups.values()])
        sample_sizes = common_sizes if sample_sizes is None else sample_sizes
        table = tabulate_groups(
            groups, lambda group: compute_stimulus_statistics(group.counts, sample_sizes, is_normed=common_sizes > 0)
        )
        if "omitted_singletons" in table:
            table["omitted_singletons"] = table["omitted_singletons"].fillna(0).astype(np.int64)
    stored_words = find_stored_words(context, as_list(words))
    check_words_occur(context, stored_words, table, "stimulus")
    if words:
        table = table[table["stimulus"].isin(stored_words)].reset_index(drop=True)
    return DescribedResult(
        table, lambda: describe_stimuli(table, by), lambda: describe_stimuli_methods(table, by, min_group, sample_size)
    )


def _add_non_answers(snapshot: Snapshot, table: pd.DataFrame) -> pd.DataFrame:
    """Add the stored counts `unknown` and `missing` to a table of all stimuli, if the build has any."""
    stored = snapshot.store.read_nodes("Word", ["unknown_answers", "missing_answers"])
    unknown, missing = (column.fill_null(0).to_numpy()[snapshot.counts.is_stimulus] for column in stored.columns)
    return table.assign(unknown=unknown, missing=missing) if unknown.any() or missing.any() else table
