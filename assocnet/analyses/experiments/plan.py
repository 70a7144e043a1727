"""The sample size of a planned comparison, from a stated effect."""

from collections.abc import Iterator, Sequence
from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Context, Result, Task, register_analysis
from assocnet.analyses.prose.phrases import join_clauses
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.options import Option
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import format_parameter, format_share, quote_text
lazy from assocnet.analytics.planning.power import estimate_weights, find_size_for_means, find_size_for_share
lazy from assocnet.graph.migrations import find_stored_form

POWER = 0.8
ALPHA = 0.05
THEME_COUNT = 10
_DIFFERENCE = Option("The smallest difference in a share that matters: 0.1 is ten points.", minimum=0.001, maximum=0.99)
type Power = Annotated[float, Option("The probability of detecting the difference.", minimum=0.5, maximum=0.99)]
type Alpha = Annotated[float, Option("The significance level of the planned test.", minimum=0.001, maximum=0.2)]
_VOCABULARY_SIZE = 300  # of the Zipf distribution that is assumed without norms
_SHARE_NOTE = "The sizes are for each of two groups, with one answer a person."


@register_analysis(
    "plan",
    Task.EXPERIMENT,
    examples=[{"effect_size": 0.5}, {"share": 0.2, "difference": 0.1}],
    source=None,
    title="Sample size from an effect",
    main_options=["effect_size", "power"],
    initial_arguments={"effect_size": 0.5},
)
def plan_from_effect(
    context: Context,
    *,
    effect_size: Annotated[
        float | None,
        Option(
            "The smallest difference in a property that matters, in standard deviations of the respondents' means.",
            minimum=0.01,
            maximum=10,
            metavar="D",
        ),
    ] = None,
    share: Annotated[
        float | None, Option("The share of a reaction or a theme in one group.", minimum=0, maximum=1)
    ] = None,
    difference: Annotated[float | None, _DIFFERENCE] = None,
    theme_count: Annotated[
        int | None, Option("The number of themes expected.", minimum=2, maximum=100, default_text=str(THEME_COUNT))
    ] = None,
    power: Power = POWER,
    alpha: Alpha = ALPHA,
) -> Result:
    """Plan the size of two groups from the smallest effect that matters, with no pilot and no graph.

    Columns
    -------
    test: The test of a `property`, `compare`'s test of all `reactions` or of all `themes`, or that of `one share` alone
    effect_size, share, other_share: The stated effect
    respondents_needed: The size of each group

    Notes
    -----
    The size is the smallest at which the test's approximate distribution gives the stated power.

    Raises
    ------
    Unless exactly one effect is stated, or if `difference` takes the share outside 0 to 1.

    Examples
    --------
    >>> assocnet.plan_sample_size(effect_size=0.5)["respondents_needed"].item()
    64
    """
    if effect_size and share is None and not difference and not theme_count:
        size = find_size_for_means(effect_size, power, alpha)
        table = pd.DataFrame({"test": ["property"], "effect_size": effect_size, "respondents_needed": size})
        context.remarks.append("The size is for each of two groups.")
        finding = (
            f"To detect a difference of d = {format_parameter(effect_size)} (in standard deviations) between the means "
            f"of two groups {describe_test(power, alpha)}, each group needs {size:,} respondents."
        )
        return DescribedResult(table, lambda: [finding])
    if effect_size or share is None or not difference:
        raise InputError(
            t"State one smallest effect: {OptionRef('effect_size')} alone for a property, or {OptionRef('share')} "
            t"with {OptionRef('difference')} for a reaction or a theme."
        )
    other_share = _shift_share(share, difference)
    theme_count = theme_count or THEME_COUNT
    weights_by_test = {
        "reactions": 1 / np.arange(1, _VOCABULARY_SIZE + 1),
        "themes": np.ones(theme_count - 1),
        "one share": np.ones(1),
    }
    sizes = [
        find_size_for_share(share, other_share, weights / weights.sum(), power, alpha)
        for weights in weights_by_test.values()
    ]
    table = pd.DataFrame(
        {"test": list(weights_by_test), "share": share, "other_share": other_share, "respondents_needed": sizes}
    )
    context.remarks.append(
        f"{_SHARE_NOTE} A comparison tests all reactions or all themes at once, which takes more people than a test "
        f"of one share chosen in advance. The rows assume {_VOCABULARY_SIZE} other reactions that follow Zipf's law, "
        f"or {theme_count} themes."
    )
    findings = [
        f"To detect that a reaction has {format_share(share)} of the answers in one group and "
        f"{format_share(other_share)} in another {describe_test(power, alpha)}, each group needs {sizes[0]:,} "
        "respondents if all reactions are tested at once.",
        f"Each needs {sizes[1]:,} if the share is that of one of {theme_count} themes that are tested at once, and "
        f"{sizes[2]:,} if this share alone is tested, as chosen in advance.",
    ]
    return DescribedResult(table, lambda: findings)


@register_analysis(
    "plan",
    Task.EXPERIMENT,
    examples=[{"stimulus": ["cat", "bread"], "difference": 0.1, "db": "usf.db"}],
    title="Sample size from these norms",
    main_options=["reaction"],
    initial_arguments={"difference": 0.1},
)
def plan_from_norms(
    context: AnalysisContext,
    stimulus: Annotated[
        Sequence[str],
        Option("Plan from the graph's reactions to these stimuli.", is_positional=True, refers_to="stimulus"),
    ],
    *,
    difference: Annotated[float, _DIFFERENCE],
    reaction: Annotated[
        str | None,
        Option(
            "The reaction whose share differs.", default_text="the most frequent one", metavar="WORD", refers_to="word"
        ),
    ] = None,
    power: Power = POWER,
    alpha: Alpha = ALPHA,
) -> Result:
    """Plan the size of two groups from a graph's norms for some stimuli, and a difference in a share.

    Columns
    -------
    stimulus, answers, reaction
    share, other_share: The reaction's share in the norms, and in the other group
    respondents_needed: The size of each group at which `compare` detects the difference

    Notes
    -----
    One group answers as the norms do. In the other, one reaction's share differs, and the other reactions change in
    proportion. Each person gives one answer.

    Raises
    ------
    If the norms lack the stimulus or the reaction, or if `difference` takes the share outside 0 to 1.

    Examples
    --------
    >>> 100 < net.plan_sample_size("work", difference=0.15)["respondents_needed"].item() < 1000
    True
    """
    if not stimulus:
        raise InputError(t"Give at least one word as {OptionRef('stimulus')}.")
    counts = context.get_counts()
    rows = []
    for text in stimulus:
        word = find_stored_form(text, counts.words[counts.is_stimulus], "stimulus")
        code = counts.get_word_index(word)
        row = counts.matrix[[code]]
        reactions = pd.Series(row.data, counts.words[row.indices]).sort_index()
        target = reactions.idxmax()
        if reaction is not None:
            target = find_stored_form(reaction, reactions.index, f"reaction to {word!r}")
        omitted_count = max(int(counts.denominator[code] - counts.answers[code]), 0)  # taken as singletons
        answer_count = reactions.sum() + omitted_count
        share = reactions[target] / answer_count
        other_share = _shift_share(share, difference)
        weights = estimate_weights(reactions.drop(target).to_numpy(), omitted_count)
        size = find_size_for_share(share, other_share, weights, power, alpha)
        rows.append((word, answer_count, target, share, other_share, size))
    context.remarks.append(_SHARE_NOTE)
    table = pd.DataFrame(
        rows, columns=["stimulus", "answers", "reaction", "share", "other_share", "respondents_needed"]
    )
    return DescribedResult(table, lambda: _describe_norm_plans(table, describe_test(power, alpha)))


def describe_test(power: float, alpha: float) -> str:
    """Return the phrase on a planned test.

    >>> describe_test(0.8, 0.05)
    'with 80% power at a significance level of .05'
    """
    level = format_parameter(alpha).removeprefix("0")
    return f"with {format_parameter(100 * power)}% power at a significance level of {level}"


def _describe_norm_plans(table: pd.DataFrame, test: str) -> Iterator[str]:
    sizes = join_clauses(
        f"{row.respondents_needed:,} respondents for {quote_text(row.stimulus)} (if {quote_text(row.reaction)} has "
        f"{format_share(row.share)} of the answers in one group, as in the norms, and {format_share(row.other_share)} "
        "in the other)"
        for row in table.itertuples()
    )
    yield f"To detect a difference between two groups’ reactions {test}, each group needs {sizes}."


def _shift_share(share: float, difference: float) -> float:
    """Return the second group's share. It lies towards 1/2, where the difference takes more people to detect."""
    other_share = round(share + difference if share <= 0.5 else share - difference, 12)
    if not 0 <= other_share <= 1:
        raise InputError(
            t"{OptionRef('difference')} must be at most {max(share, 1 - share):.3g} for a share of {share:.3g}, "
            t"not {difference:g}."
        )
    return other_share
