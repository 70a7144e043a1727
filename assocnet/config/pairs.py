"""Options of the measures of word pairs, and of the selection of items for experiments."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from assocnet.config.common import MIN_GROUP, AllowFewStimuli, BuildSeed, MinGroup, Overwrite
from assocnet.config.options import FROM_BUILD, Option, Options, as_list, split_commas
from assocnet.core.files import expand_single_pattern

DRM_LIST_LENGTH = 15
DRM_LIST_COUNT = 10


def _format_range(value: object) -> object:
    """Convert `(0.2, None)` to `0.2..`."""
    if isinstance(value, tuple | list) and len(value) == 2:
        return "..".join("" if bound is None else str(bound) for bound in value)
    return value


def _format_named_ranges(value: object) -> object:
    """Convert `{"length": (3, 8)}` to `["length=3..8"]`."""
    return [f"{name}={_format_range(item)}" for name, item in value.items()] if isinstance(value, Mapping) else value


def _format_paths(value: object) -> list[object]:
    return [os.fspath(item) if isinstance(item, os.PathLike) else item for item in as_list(value)]


_STRENGTH_OPTION = Option("", parse=_format_range, metavar="LOW..HIGH")
_RANGES_OPTION = Option(
    "Limit every word's length, frequency as a reaction, or word property, as in length=3..8.",
    parse=_format_named_ranges,
    metavar="NAME=LOW..HIGH",
    command_name="range",
)

type Direction = Literal["any", "forward", "backward", "symmetric"]
type MinPairCount = Annotated[int, Option("Use only links that were given at least this often.", minimum=1)]


class PairFeaturesOptions(Options):
    word: Annotated[
        str | None,
        Option("The first word. In Python, also a DataFrame, a list of pairs or a path.", is_positional=True),
    ] = None
    other: Annotated[str | None, Option("The second word.", is_positional=True)] = None
    file: Annotated[
        Path | None, Option("A table with a pair in each row. Its columns are kept.", parse=expand_single_pattern)
    ] = None
    columns: Annotated[
        tuple[str, ...],
        Option(
            "The two columns of words, by name or number.", parse=split_commas, default_text="detected", metavar="A,B"
        ),
    ] = ()
    undirected: Annotated[bool, Option("Count steps along links in either direction.")] = False
    cosine: Annotated[bool, Option("Fit the embedding for the cosine, which takes most of the time.")] = True
    seed: BuildSeed = FROM_BUILD
    allow_few_stimuli: AllowFewStimuli = False


class ItemOptions(Options):
    ranges: Annotated[tuple[str, ...], _RANGES_OPTION] = ()
    avoid: Annotated[
        tuple[str, ...],
        Option(
            "Words to leave out, or a file of them, such as an earlier selection.",
            parse=_format_paths,
            metavar="A,B|FILE",
        ),
    ] = ()
    seed: BuildSeed = FROM_BUILD
    path: Annotated[
        Path | None, Option("Save the items as this CSV file of conditions.", is_output=True, command_name="output")
    ] = None
    force: Overwrite = False
    min_group: MinGroup = MIN_GROUP


class DrmOptions(ItemOptions):
    words: Annotated[tuple[str, ...], Option("The targets. Without any, the best are found.", is_positional=True)] = ()
    top: Annotated[
        int | None,
        Option(
            "With targets, the number of words in each list. Without, the number of best targets.",
            minimum=1,
            default_text=f"{DRM_LIST_LENGTH} words, {DRM_LIST_COUNT} targets",
        ),
    ] = None
    length: Annotated[
        int | None, Option("Number of words in each list.", minimum=1, default_text=str(DRM_LIST_LENGTH))
    ] = None


class PairItemOptions(ItemOptions):
    count: Annotated[int, Option("Number of items.", minimum=1)] = 40
    min_count: MinPairCount = 2
    prime_ranges: Annotated[
        tuple[str, ...], _RANGES_OPTION._replace(help="A range for primes only.", command_name="prime_range")
    ] = ()
    target_ranges: Annotated[
        tuple[str, ...], _RANGES_OPTION._replace(help="A range for targets only.", command_name="target_range")
    ] = ()


class PrimingOptions(PairItemOptions):
    strength: Annotated[str, _STRENGTH_OPTION._replace(help="Range of the strength of the related pairs.")] = "0.1.."
    direction: Annotated[
        Direction,
        Option(
            "any: the prime evokes the target. forward: and never the reverse. backward: only the target evokes the "
            "prime. symmetric: both strengths are in the range."
        ),
    ] = "any"
    backward: Annotated[str | None, _STRENGTH_OPTION._replace(help="Range of the strength from target to prime.")] = (
        None
    )
    match: Annotated[
        tuple[str, ...],
        Option("Match control primes to related primes on these properties.", parse=split_commas, metavar="NAME,…"),
    ] = ("length", "frequency")
    tolerance: Annotated[float, Option("Every standardised difference must be below this.", minimum=0.001)] = 0.05
    lists: Annotated[
        int | None, Option("Split the items into this even number of counterbalanced lists.", minimum=2, maximum=100)
    ] = None


class MediatedOptions(PairItemOptions):
    words: Annotated[
        tuple[str, ...], Option("List every triple of these primes, instead of drawing items.", is_positional=True)
    ] = ()
    strength: Annotated[str, _STRENGTH_OPTION._replace(help="Range of the strength of each of the two links.")] = (
        "0.05.."
    )
