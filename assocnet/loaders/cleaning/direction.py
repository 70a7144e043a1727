"""Decide whether a study's pairs have a direction."""

import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.direction import is_symmetric, is_undirected
from assocnet.core.messages import OptionRef
from assocnet.core.responses import Counts
from assocnet.loaders.cleaning.words import encode_words
from assocnet.loaders.cleaning_log import CleaningLog


def resolve_direction(
    entries: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog
) -> tuple[pd.DataFrame, bool]:
    """Return the entries, and whether they are undirected. A symmetric edge list keeps each pair once.

    Call this before forms are merged into lemmas, which can make two pairs mutual.
    """
    if options.directed or entries["respondent"].notna().any() or "asked" in entries:
        return entries, options.directed is False
    vocabulary, stimuli, reactions = encode_words(entries)
    weights = entries["count"].to_numpy() if "count" in entries else None
    counts = Counts.from_pairs(vocabulary, stimuli, reactions, weights)
    if options.directed is None and not is_undirected(counts):
        return entries, False
    is_mirrored = is_symmetric(counts)
    if options.directed is None:
        evidence = "Every pair has the same count" if is_mirrored else f"None of {counts.links.nnz:,} pairs is listed"
        cleaning_log.add_note(
            t"{evidence} in both directions, so this is read as an undirected edge list, without stimuli or "
            t"strengths. If its first column holds the stimuli, pass {OptionRef('directed', True)}."
        )
    masks = {"reverse of an undirected pair": is_mirrored & (stimuli > reactions)}
    return cleaning_log.drop_entries(entries, masks), True
