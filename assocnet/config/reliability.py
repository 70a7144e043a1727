"""Options of reliability and of sample size planning."""

from typing import Annotated

from assocnet.config.common import MIN_GROUP, BuildSeed, MinGroup
from assocnet.config.options import FROM_BUILD, Option, Options, split_commas
from assocnet.config.themes import TextModel
from assocnet.core import limits


class ReliabilityOptions(Options):
    target: Annotated[
        float, Option("The reliability for which to find the sample size.", minimum=0.01, maximum=0.999, metavar="R")
    ] = 0.8
    splits: Annotated[
        int | None,
        Option(
            "Number of random splits into halves.",
            minimum=1,
            maximum=limits.RESAMPLES,
            default_text="1000, and down to 50 in a large study",
        ),
    ] = None
    seed: BuildSeed = FROM_BUILD


class SampleSizeOptions(Options):
    by: Annotated[
        tuple[str, ...],
        Option("Plan a study that compares the groups of this attribute.", parse=split_commas, metavar="ATTRIBUTE"),
    ]
    groups: Annotated[
        tuple[object, ...], Option("Plan for only these values, or ranges such as 18..25.", metavar="A B…")
    ] = ()
    property: Annotated[str | None, Option("Plan a comparison of this word property or rating.", metavar="NAME")] = None
    themes: Annotated[bool, Option("Plan a comparison of the shares of themes.")] = False
    text_model: TextModel = None
    power: Annotated[float, Option("The probability of detecting the difference.", minimum=0.5, maximum=0.99)] = 0.8
    alpha: Annotated[float, Option("The significance level of the planned test.", minimum=0.001, maximum=0.2)] = 0.05
    top: Annotated[int, Option("Plan for this many stimuli, those that differ most clearly.", minimum=1)] = 10
    min_group: MinGroup = MIN_GROUP
    seed: BuildSeed = FROM_BUILD
