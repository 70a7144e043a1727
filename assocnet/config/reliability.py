"""Options of reliability and of sample size planning."""

from typing import Annotated

from assocnet.config.build import ONE_ANSWER_HELP
from assocnet.config.common import MIN_GROUP, BuildSeed, MinGroup
from assocnet.config.options import FROM_BUILD, Option, Options, split_commas
from assocnet.config.themes import TextModel
from assocnet.core import limits

type Power = Annotated[float, Option("The probability of detecting the difference.", minimum=0.5, maximum=0.99)]
type Alpha = Annotated[float, Option("The significance level of the planned test.", minimum=0.001, maximum=0.2)]

POWER = 0.8
ALPHA = 0.05
THEME_COUNT = 10
_DIFFERENCE = Option("The smallest difference in a share that matters: 0.1 is ten points.", minimum=0.001, maximum=0.99)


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
    power: Power = POWER
    alpha: Alpha = ALPHA
    top: Annotated[int, Option("Plan for this many stimuli, those that differ most clearly.", minimum=1)] = 10
    min_group: MinGroup = MIN_GROUP
    seed: BuildSeed = FROM_BUILD
    one_answer_each: Annotated[bool | None, Option(ONE_ANSWER_HELP, build_setting="one_answer_each")] = FROM_BUILD


class EffectPlanOptions(Options):
    effect_size: Annotated[
        float | None,
        Option(
            "The smallest difference in a property that matters, in standard deviations of the respondents' means.",
            minimum=0.01,
            maximum=10,
            metavar="D",
        ),
    ] = None
    share: Annotated[float | None, Option("The share of a reaction or a theme in one group.", minimum=0, maximum=1)] = (
        None
    )
    difference: Annotated[float | None, _DIFFERENCE] = None
    theme_count: Annotated[
        int | None, Option("The number of themes expected.", minimum=2, maximum=100, default_text=str(THEME_COUNT))
    ] = None
    power: Power = POWER
    alpha: Alpha = ALPHA


class NormsPlanOptions(Options):
    stimulus: Annotated[
        tuple[str, ...], Option("Plan from the graph's reactions to these stimuli.", is_positional=True)
    ]
    difference: Annotated[float, _DIFFERENCE]
    reaction: Annotated[
        str | None,
        Option("The reaction whose share differs.", default_text="the most frequent one", metavar="WORD"),
    ] = None
    power: Power = POWER
    alpha: Alpha = ALPHA
