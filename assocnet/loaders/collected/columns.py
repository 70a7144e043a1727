"""The columns of a collection's table: `FIXED_COLUMNS`, each rating, `FINISHED_COLUMN`, and each question."""

import itertools
from collections.abc import Collection

from assocnet.core.errors import InputError
from assocnet.core.ratings import is_stimulus_rating
from assocnet.core.responses import DATASET
from assocnet.core.text import create_property_name
from assocnet.loaders.layouts.exported import LIST_ITEM_COLUMN
from assocnet.loaders.layouts.layout import normalise_attribute_name
from assocnet.loaders.layouts.measures import EDGE_PROPERTIES
from assocnet.loaders.layouts.vocabulary import DEMOGRAPHIC_ALIASES

TIME_COLUMNS = ["first_key_ms", "submit_ms"]
FIXED_COLUMNS = ["respondent", "trial", "stimulus", "position", "reaction", "outcome", *TIME_COLUMNS]
FINISHED_COLUMN = "finished"
WITHDRAWN = "withdrawn"  # the outcome of a row that has only the id of a participant who withdrew

_RESERVED_NAMES = {*FIXED_COLUMNS, FINISHED_COLUMN, LIST_ITEM_COLUMN, DATASET, *EDGE_PROPERTIES}
_RESERVED_NAMES |= {"asked", "accuracy", "estimator", "jaccard", "link_weight", "map_x", "map_y"}
_MAX_STEM_LENGTH = 48  # leaves room for a prefix and a number in an attribute's name


def create_column_name(name: str, used_names: Collection[str], is_rating: bool = False) -> str:
    """Return a valid property name for a question or a rating, which is `name` if possible.

    >>> [create_column_name(name, ["age", "question_age"]) for name in ("Home town?", "count", "1st", "age")]
    ['home_town', 'question_count', 'question_1st', 'question_age_2']
    """
    stem = create_property_name(name)[:_MAX_STEM_LENGTH]
    prefixed_name = f"{'rating' if is_rating else 'question'}_{stem}".rstrip("_")
    numbered_names = (f"{prefixed_name}_{number}" for number in itertools.count(2))
    return next(
        candidate
        for candidate in itertools.chain([name, stem, prefixed_name], numbered_names)
        if candidate not in used_names and _is_valid_name(candidate, is_rating)
    )


def is_reserved_name(name: str, is_rating: bool) -> bool:
    """Return whether a build would read a question or a rating of this name as something else."""
    return name in _RESERVED_NAMES or (is_rating and (name in DEMOGRAPHIC_ALIASES or is_stimulus_rating(name)))


def _is_valid_name(name: str, is_rating: bool) -> bool:
    if is_reserved_name(name, is_rating):
        return False
    try:
        return normalise_attribute_name(name) == name
    except InputError:
        return False
