"""The options that choose a network from lists. The parameters are `stimulus`, `estimator` and `min_count`."""

from typing import Annotated

from assocnet.config.common import DEFAULT_ESTIMATOR, DEFAULT_MIN_LIST_COUNT, Estimator
from assocnet.config.options import Option

type ListStimulus = Annotated[
    str | None,
    Option(
        "Use the network that is estimated from the lists of answers to this stimulus.",
        metavar="WORD",
        refers_to="stimulus",
    ),
]
type EstimatorChoice = Annotated[
    Estimator | None, Option("How the network is estimated from the lists.", default_text=DEFAULT_ESTIMATOR)
]
type MinListCount = Annotated[
    int | None,
    Option(
        "Omit from a network of lists the words that fewer people gave.",
        minimum=1,
        default_text=str(DEFAULT_MIN_LIST_COUNT),
    ),
]
