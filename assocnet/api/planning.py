"""The planning of a sample size without a graph."""

import logging

import pandas as pd

from assocnet.config.documentation import uses_options
from assocnet.config.reliability import ALPHA, POWER, EffectPlanOptions
from assocnet.services.result import Result, to_dataframe
lazy from assocnet.services.planning import plan_from_effect

log = logging.getLogger(__name__)


@uses_options(EffectPlanOptions)
def plan_sample_size(
    *,
    effect_size: float | None = None,
    share: float | None = None,
    difference: float | None = None,
    theme_count: int | None = None,
    power: float = POWER,
    alpha: float = ALPHA,
) -> pd.DataFrame:
    """Plan the size of two groups from the smallest effect that matters, with no pilot and no graph.

    Give `effect_size` for a property, or `share` and `difference` for a reaction or a theme.

    Returns
    -------
    pandas.DataFrame
        The `test`, the stated `effect_size` or `share` and `other_share`, and the `respondents_needed` in each group.
        A share has three rows, each for one answer a person: `compare`'s test of all `reactions`, its test of all
        `themes`, and a test of that `one share` alone.

    Raises
    ------
    InputError
        Unless exactly one effect is stated, or if `difference` takes the share outside 0 to 1.

    Examples
    --------
    >>> plan_sample_size(effect_size=0.5)["respondents_needed"].item()
    64
    """
    options = EffectPlanOptions.from_arguments(locals())
    table, note = plan_from_effect(options)
    log.warning(note)
    return to_dataframe(Result.from_options(table, options, note=note))
