"""The groups of respondents whose neighbours a build stores."""

import logging

import numpy as np
import pandas as pd

from assocnet.config.build import BuildSettings
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.messages import Message, OptionRef
from assocnet.core.responses import Responses
from assocnet.core.selection import Selection, find_attribute
lazy from assocnet.analytics.embeddings.samples import MIN_ANSWERS, MIN_RESPONDENTS

log = logging.getLogger(__name__)

_DEFAULT_ATTRIBUTE = "gender"


def list_slices(responses: Responses | None, settings: BuildSettings) -> list[Selection]:
    """Return a selection for each value of each attribute in `slices`, or for an item such as `age=18..25`."""
    types = responses.attribute_types if responses else {}
    if settings.slices is None:
        values = _list_default_values(responses) if responses and _DEFAULT_ATTRIBUTE in types else []
        return [Selection().add_conditions({_DEFAULT_ATTRIBUTE: value}, types, settings.language) for value in values]
    selections: list[Selection] = []
    for name, _, value in (item.partition("=") for item in settings.slices if item != "none"):
        attribute = find_attribute(name, types)
        if responses:
            values = [value] if value else sorted(responses.answers[attribute].dropna().unique().tolist())
            if len(selections) + len(values) > limits.SLICES:
                raise InputError(
                    t"{OptionRef('slices')} makes more than {limits.SLICES} groups. Name some, as in {attribute}=VALUE."
                )
            selections += [Selection().add_conditions({attribute: item}, types, settings.language) for item in values]
            if value:
                selections[-1].get_mask(responses.answers)  # raises for a value that no respondent has
    return list(dict.fromkeys(selections))


def _list_default_values(responses: Responses) -> list[object]:
    """Return the largest groups that are large enough for a model, up to `limits.SLICES`, and log the others."""
    groups = pd.Series(responses.units).groupby(responses.answers[_DEFAULT_ATTRIBUTE].array)
    sizes = groups.agg(respondents="nunique", answers="size").sort_values("respondents", ascending=False, kind="stable")
    is_large = ((sizes["respondents"] >= MIN_RESPONDENTS) & (sizes["answers"] >= MIN_ANSWERS)).to_numpy()
    is_kept = is_large & (np.cumsum(is_large) <= limits.SLICES)
    omissions = {
        f"too few for a model, which needs {MIN_RESPONDENTS} respondents and {MIN_ANSWERS} answers": sizes[~is_large],
        f"beyond the {limits.SLICES} largest": sizes[is_large & ~is_kept],
    }
    for reason, omitted in omissions.items():
        if len(omitted):
            people = f"{omitted['respondents'].sum():,} respondents, " if responses.respondent_count else ""
            log.info(
                Message(
                    t"No neighbours stored for {len(omitted):,} of {len(sizes):,} values of {_DEFAULT_ATTRIBUTE} "
                    t"({people}{omitted['answers'].sum():,} answers): {reason}. {OptionRef('recode')} merges values."
                )
            )
    return sorted(sizes.index[is_kept].tolist())
