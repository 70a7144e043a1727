"""Options of sibling similarity and the sibling tree."""

from pathlib import Path
from typing import Annotated, Literal

from assocnet.config.common import (
    MIN_GROUP,
    AllowFewStimuli,
    BuildSeed,
    Database,
    Encoding,
    Language,
    Linkage,
    MinGroup,
    OutputFile,
    Overwrite,
    SelectionPlotOptions,
    SiblingMeasure,
    Top,
)
from assocnet.config.options import FROM_BUILD, Option, Options, as_list, split_commas
from assocnet.core.files import expand_patterns

THRESHOLDS_OPTION = Option(
    "The similarity threshold of each round of the sibling tree.",
    minimum=0,
    maximum=1,
    parse=lambda value: [float(item) for item in split_commas([*map(str, as_list(value))])],
    default_text="from the data",
    metavar="0.4,0.3,…",
)

type SubtreeRanking = Literal["persistence", "cohesion"]
type Level = Annotated[
    float | None, Option("Use the round nearest to this threshold.", default_text="the recommended one")
]


class SiblingTreeOptions(Options):
    min_count: Annotated[int | None, Option("Omit rarer words.", minimum=1, build_setting="min_count")] = FROM_BUILD
    thresholds: Annotated[tuple[float, ...] | None, THRESHOLDS_OPTION] = None
    linkage: Annotated[
        Linkage | None,
        Option("How clusters are compared. Setting it selects the published measure.", default_text="the build's"),
    ] = None
    measure: Annotated[
        SiblingMeasure | None,
        Option(
            "The similarity measure.",
            default_text="published for a word; for a tree the build's, or smoothed for a corpus",
        ),
    ] = None
    seed: BuildSeed = FROM_BUILD


class SiblingsOptions(SiblingTreeOptions):
    word: Annotated[
        str | None, Option("List this word's siblings. Without it, list the whole tree.", is_positional=True)
    ] = None
    top: Top = 20


class NetworkTreeOptions(SiblingTreeOptions):
    allow_few_stimuli: AllowFewStimuli = False


class NetworkSiblingsOptions(SiblingsOptions):
    allow_few_stimuli: AllowFewStimuli = False


class SharedContextsOptions(Options):
    word: Annotated[str, Option("The first word.", is_positional=True)]
    other: Annotated[str, Option("The second word.", is_positional=True)]
    top: Top = None


class TreeGroupsOptions(Options):
    threshold: Level = None


class SubtreesOptions(Options):
    rank: Annotated[SubtreeRanking, Option("The column that ranks the groups.")] = "persistence"
    top: Top = 20
    min_size: Annotated[int, Option("Omit groups of fewer words.", minimum=1)] = 3


class NewickOptions(Options):
    path: OutputFile
    force: Overwrite = False
    min_group: MinGroup = MIN_GROUP


class TreePlotOptions(SelectionPlotOptions):
    word: Annotated[
        str | None, Option("Draw the part around this word.", default_text="the most persistent groups")
    ] = None
    threshold: Level = None


class CorpusOptions(Options):
    files: Annotated[
        tuple[Path, ...],
        Option(
            "Text files with an utterance or a paragraph on each line.", parse=expand_patterns, command_name="corpus"
        ),
    ] = ()
    language: Language = None
    encoding: Encoding = None


class CorpusStoreOptions(SiblingTreeOptions):
    db: Database = None
    force: Annotated[bool, Option("Replace a graph of association data.")] = False
