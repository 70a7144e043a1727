"""Options of the analyses that compare groups of respondents."""

from typing import Annotated, Literal

from assocnet.config.build import ONE_ANSWER_HELP, NgramCorpora, NgramTables, Thesauri
from assocnet.config.common import MIN_GROUP, BuildSeed, GroupOptions, MinGroup, PlotOptions
from assocnet.config.options import FROM_BUILD, Option, Options, split_commas
from assocnet.config.themes import TextModel
from assocnet.core import limits

MAX_NUMERIC_GROUPS = 7  # so that waves and the points of a rating scale are groups

type NgramWeight = Literal["ln", "log2"]
type TypesPlotKind = Literal["relations", "ngrams"]


class GroupSizesOptions(Options):
    by: Annotated[str, Option("The attribute that divides the respondents into groups.", metavar="ATTRIBUTE")]


class CompareOptions(Options):
    by: Annotated[
        tuple[str, ...],
        Option("The attribute to compare by. Two are crossed.", parse=split_commas, metavar="ATTRIBUTE"),
    ]
    groups: Annotated[
        tuple[object, ...], Option("Compare only these values, or ranges such as 18..25.", metavar="A B…")
    ] = ()
    stratify: Annotated[
        tuple[str, ...],
        Option("Permute respondents only within equal values of these attributes.", metavar="ATTRIBUTE"),
    ] = ()
    permutations: Annotated[
        int | None,
        Option(
            "Number of permutations.",
            minimum=1,
            maximum=limits.RESAMPLES,
            default_text=f"{limits.DEFAULT_PERMUTATIONS}, or as many as a p-value needs",
        ),
    ] = None
    min_group: MinGroup = MIN_GROUP
    seed: BuildSeed = FROM_BUILD
    property: Annotated[
        str | None, Option("Compare this word property or rating, and not the reactions.", metavar="NAME")
    ] = None
    themes: Annotated[bool, Option("Compare the shares of themes, and not of single reactions.")] = False
    text_model: TextModel = None
    trend: Annotated[
        bool | None,
        Option(
            "Test for a trend in a numeric attribute.",
            default_text=f"if it has more than {MAX_NUMERIC_GROUPS} values that are not codes",
        ),
    ] = None
    adjust: Annotated[
        tuple[str, ...], Option("Adjust for these attributes, numeric or not.", parse=split_commas, metavar="ATTRIBUTE")
    ] = ()
    paired: Annotated[
        bool | None,
        Option(
            "Permute within each respondent, for waves and conditions.",
            default_text="if the attribute varies within most respondents by design",
        ),
    ] = None
    one_answer_each: Annotated[bool | None, Option(ONE_ANSWER_HELP, build_setting="one_answer_each")] = FROM_BUILD


class ComparisonPlotOptions(PlotOptions):
    word: Annotated[str | None, Option("Show only this stimulus.")] = None


class TypesOptions(GroupOptions):
    ngrams: NgramTables = ()
    thesaurus: Thesauri = ()
    corpus: NgramCorpora = ()
    adjust: Annotated[bool, Option("Adjust for which stimuli each group saw.")] = False
    weight: Annotated[NgramWeight, Option("The weight of an n-gram of frequency f: ln f, or log2(1 + f).")] = "ln"
    language: Annotated[
        str | None,
        Option("The language of the lemmas. If unset, the thesaurus's.", build_setting="language", metavar="CODE"),
    ] = FROM_BUILD


class TypesPlotOptions(PlotOptions):
    kind: Annotated[TypesPlotKind | None, Option("The panel to draw.", default_text="all that have data")] = None
