"""The record of the respondents and answers that a result left out, and the one note that presents it."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

from assocnet.core.selection import Selection
lazy from assocnet.core.responses import Responses


class Exclusion(TypedDict):
    """An item of a result's `excluded`. A respondent counts once none of their answers remains."""

    reason: str
    respondents: int
    answers: int


def count_exclusion(responses: Responses, was_used: np.ndarray, is_used: np.ndarray, reason: str) -> Exclusion:
    """Count the respondents and answers in the mask `was_used` that are not in its subset `is_used`."""
    if np.array_equal(was_used, is_used):
        return {"reason": reason, "respondents": 0, "answers": 0}
    codes = responses.answers["respondent"].cat.codes.to_numpy()
    before, after = (np.count_nonzero(np.bincount(codes[rows & (codes >= 0)])) for rows in (was_used, is_used))
    return {"reason": reason, "respondents": int(before - after), "answers": int(was_used.sum() - is_used.sum())}


def count_unknown_members(responses: Responses, selection: Selection) -> list[Exclusion]:
    """Count those who fail none of the selection's conditions, but have no value for one of its attributes."""
    answers = responses.answers
    missing_masks = {item.attribute: answers[item.attribute].isna().to_numpy() for item in selection.conditions}
    if not any(mask.any() for mask in missing_masks.values()):
        return []
    is_candidate = np.logical_and.reduce(
        [condition.get_mask(answers) | missing_masks[condition.attribute] for condition in selection.conditions]
    )
    exclusions = []
    for attribute, is_missing in missing_masks.items():
        exclusions.append(count_exclusion(responses, is_candidate, is_candidate & ~is_missing, f"no {attribute}"))
        is_candidate &= ~is_missing
    return [exclusion for exclusion in exclusions if exclusion["answers"]]


def describe_withheld_cells(cell_count: int, min_group: int) -> str:
    """Return the sentence with which an output reports its withheld cells."""
    noun = "cell" if cell_count == 1 else "cells"
    return f"Withheld {cell_count:,} {noun} in which fewer than {min_group} people of a group answered a stimulus."


def format_size(sizes: Mapping[str, Any], unit: str = "answer") -> str:
    """Format the numbers of `respondents`, unless that is 0 or None, and of `answers`.

    >>> format_size({"respondents": 1, "answers": 1200}), format_size({"respondents": None, "answers": 1}, "text")
    ('1 person and 1,200 answers', '1 text')
    """
    answers = f"{sizes['answers']:,} {unit}{'' if sizes['answers'] == 1 else 's'}"
    if not sizes["respondents"]:
        return answers
    return f"{sizes['respondents']:,} {'person' if sizes['respondents'] == 1 else 'people'} and {answers}"


def describe_exclusions(sample: Mapping[str, Any], unit: str = "answer") -> str:
    """Return what a result used and left out, or an empty string if its `excluded` is empty.

    >>> excluded = [{"reason": "no age", "respondents": 2, "answers": 6}]
    >>> describe_exclusions({"respondents": 30, "answers": 90, "excluded": excluded})
    'Used 30 people and 90 answers. Left out 2 people and 6 answers (no age).'
    """
    if not sample["excluded"]:
        return ""
    items = "; ".join(f"{format_size(exclusion, unit)} ({exclusion['reason']})" for exclusion in sample["excluded"])
    return f"Used {format_size(sample, unit)}. Left out {items}." if sample["answers"] else f"Left out {items}."
