"""Items for priming experiments: related pairs with matched controls."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Task, register_analysis, table_property
from assocnet.analyses.options import BuildSeed, MinGroup
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP, Overwrite
from assocnet.config.options import FROM_BUILD, Arguments, Option, split_commas
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.experiments.item_findings import describe_priming_items
lazy from assocnet.analyses.experiments.select_constraints import (
    UNIQUE_WORDS_NOTE,
    Constraint,
    WordPool,
    apply_to_items,
    combine_constraints,
    create_count_error,
    create_link_constraints,
    describe_binding_constraint,
    is_in_range,
    list_links,
    note_unnormed_targets,
)
lazy from assocnet.analyses.experiments.select_files import write_conditions
lazy from assocnet.analyses.experiments.select_options import (
    STRENGTH_OPTION,
    AvoidedWords,
    ItemCount,
    ItemFile,
    MinPairCount,
    PrimeRanges,
    Range,
    Ranges,
    TargetRanges,
)
lazy from assocnet.analyses.experiments.vocabulary import get_role_properties
lazy from assocnet.analytics.pairs.features import get_strengths
lazy from assocnet.analytics.pairs.priming import ControlMatcher, Design, counterbalance_items, tabulate_balance
lazy from assocnet.core.tables import DataFrame


class PrimingItems(DescribedResult):
    """The trials of a priming experiment. `attrs["balance"]` has the rows of `balance`."""

    @table_property
    def balance(self) -> DataFrame:
        """A row for each matched property.

        Columns
        -------
        property: The property's name
        standardised_difference: The difference between the conditions' means, in standard deviations
        STATISTIC_CONDITION: The property's mean or standard deviation in one condition
        """
        return pd.DataFrame(self.attrs["balance"])


@register_analysis(
    "select pairs",
    Task.EXPERIMENT,
    examples=[{"count": 80, "strength": "0.2..0.6", "range": "length=3..8", "lists": 2, "output": "items.csv"}],
    title="Priming pairs with controls",
    needs=["large_norms"],
    main_options=["count", "strength"],
)
def select_priming_pairs(
    context: AnalysisContext,
    count: ItemCount = 40,
    strength: Annotated[Range, STRENGTH_OPTION._replace(help="Range of the strength of the related pairs.")] = "0.1..",
    direction: Annotated[
        Literal["any", "forward", "backward", "symmetric"],
        Option(
            "any: the prime evokes the target. forward: and never the reverse. backward: only the target evokes the "
            "prime. symmetric: both strengths are in the range."
        ),
    ] = "any",
    backward: Annotated[
        Range | None, STRENGTH_OPTION._replace(help="Range of the strength from target to prime.")
    ] = None,
    match: Annotated[
        Sequence[str],
        Option("Match control primes to related primes on these properties.", parse=split_commas, metavar="NAME,…"),
    ] = ("length", "frequency"),
    tolerance: Annotated[float, Option("Every standardised difference must be below this.", minimum=0.001)] = 0.05,
    lists: Annotated[
        int | None, Option("Split the items into this even number of counterbalanced lists.", minimum=2, maximum=100)
    ] = None,
    min_count: MinPairCount = 2,
    ranges: Ranges = (),
    prime_ranges: PrimeRanges = (),
    target_ranges: TargetRanges = (),
    avoid: AvoidedWords = (),
    seed: BuildSeed = FROM_BUILD,
    path: ItemFile = None,
    force: Overwrite = False,
    min_group: MinGroup = MIN_GROUP,
) -> PrimingItems:
    """Draw related prime-target pairs, and for each target a matched control prime.

    Columns
    -------
    list_number, item: With `lists`, the trial's list; and its item
    condition: Whether the prime is related or unrelated to the target
    prime, target: The trial's words
    forward, backward: The strength from the prime to the target, and the reverse
    prime_NAME, target_NAME: Each word's length, frequency as a reaction, or word property

    Notes
    -----
    A control prime has no link within two steps of its target. The controls are matched to the related primes until
    each standardised difference is below the tolerance. No word is used twice.

    Raises
    ------
    If the constraints can't be met. The message names the binding one and the number of possible items.

    Examples
    --------
    >>> trials = net.select_pairs(12, match="length", lists=2)
    >>> trials.groupby(["list_number", "condition"]).size().tolist()
    [6, 6, 6, 6]
    >>> pd.DataFrame(trials.attrs["balance"])["property"].tolist()
    ['length']
    """
    options = context.options
    if options.lists and options.lists % 2:
        raise InputError(t"{OptionRef('lists')} must be even, as there are two conditions, not {options.lists}.")
    pool = WordPool(context, options)
    values = _get_matched_values(pool, options)
    prime_constraints = [
        Constraint(t"that primes were stimuli", pool.counts.is_stimulus),
        *pool.create_range_constraints("prime_ranges", options.prime_ranges),
        *(
            Constraint(t"{OptionRef('match', name)}, which needs each prime's value", column.notna().to_numpy())
            for name, column in values.items()
        ),
    ]
    links = list_links(pool)
    pairs = links[:, ::-1] if options.direction == "backward" else links
    constraints = [
        *create_link_constraints(pool, options, links),
        *_create_direction_constraints(pool, options, links),
        *apply_to_items(pool.constraints, pairs),
        *apply_to_items(prime_constraints, pairs[:, :1]),
        *apply_to_items(pool.create_range_constraints("target_ranges", options.target_ranges), pairs[:, 1:]),
    ]
    controls = np.flatnonzero(combine_constraints(pool.constraints + prime_constraints))
    design = _find_design(pool, options, pairs, constraints, controls, values)
    table = _tabulate_trials(pool, design, options)
    context.remarks.append(
        "No control has a link within two steps of its target in either direction, "
        + (
            "nor a shared associate or a common cue."
            if design.is_strict
            else "but some may have a shared associate or a common cue: too few words have neither."
        )
    )
    note_unnormed_targets(context, table)
    balance = tabulate_balance(values, design)
    return PrimingItems(
        table,
        lambda: describe_priming_items(table, balance.to_dict("records"), direction == "backward"),
        attrs={"balance": balance.to_dict("records")},
        write=partial(write_conditions, table, options.path, force, bool(lists)),
    )


def _create_direction_constraints(pool: WordPool, options: Arguments, links: np.ndarray) -> list[Constraint]:
    """A reverse strength is NaN, and so fails each test, if the reaction was never a stimulus."""
    reverse = get_strengths(pool.counts, links[:, 1], links[:, 0])
    constraints = []
    if options.direction != "any":
        is_symmetric = (reverse > 0) & is_in_range(reverse, "strength", options.strength)
        mask = is_symmetric if options.direction == "symmetric" else reverse == 0
        constraints.append(Constraint(t"{OptionRef('direction', options.direction)}", mask))
    if options.backward:
        backward = get_strengths(pool.counts, *links.T) if options.direction == "backward" else reverse
        mask = is_in_range(backward, "backward", options.backward)
        constraints.append(Constraint(t"{OptionRef('backward', options.backward)}", mask))
    return constraints


def _get_matched_values(pool: WordPool, options: Arguments) -> pd.DataFrame:
    """Frequency is skewed, so its logarithm is matched too."""
    values = pool.properties[list(dict.fromkeys(map(pool.find_property, options.match)))].astype(float)
    if "frequency" in values and "log_frequency" not in values:
        values.insert(list(values).index("frequency") + 1, "log_frequency", np.log10(1 + values["frequency"]))
    return values


def _find_design(
    pool: WordPool,
    options: Arguments,
    pairs: np.ndarray,
    constraints: list[Constraint],
    controls: np.ndarray,
    values: pd.DataFrame,
) -> Design:
    """Raise InsufficientDataError, with a number of items that succeeds, unless the design meets the options."""
    pairs = pairs[combine_constraints(constraints)]
    pair_cause = t"{describe_binding_constraint(constraints, 'pairs')}{UNIQUE_WORDS_NOTE}"
    if not len(pairs):
        raise create_count_error(0, options.count, True, pair_cause)
    matcher = ControlMatcher(pool.counts, pairs, controls, values.to_numpy())
    design = matcher.find_design(options.count, options.tolerance, options.seed)
    if design.is_complete(options.count, options.tolerance):
        return design
    count = matcher.find_feasible_count(min(len(design.items), options.count - 1), options.tolerance, options.seed)
    packing = matcher.get_packing()
    if len(design.items) == options.count:
        differences = np.abs(design.differences)
        cause = (
            t"The binding constraint is {OptionRef('tolerance', options.tolerance)}: the best match has a "
            t"standardised difference of {differences.max():.3f} in {values.columns[differences.argmax()]}."
        )
    elif len(design.items) >= len(packing.indices):
        cause = pair_cause
    else:
        cause = (
            t"The binding constraint is that each target has a control of its own with no link within two steps: "
            t"{len(controls):,} stimuli can be primes, and {len(design.items):,} targets got one."
        )
    if count < len(design.items) < options.count:
        cause += t" {len(design.items):,} items could be drawn, but not matched within {OptionRef('tolerance')}."
    raise create_count_error(count, options.count, packing.is_maximum and count == len(packing.indices), cause)


def _tabulate_trials(pool: WordPool, design: Design, options: Arguments) -> pd.DataFrame:
    """Items are numbered by descending strength, so that the rotation gives each list similar strengths."""
    counts = pool.counts
    links = design.items[:, [1, 0] if options.direction == "backward" else [0, 1]]
    items = design.items[np.argsort(-get_strengths(counts, *links.T), kind="stable")]
    trials = counterbalance_items(len(items), options.lists or 2)
    if not options.lists:
        trials = trials.drop(columns="list_number").sort_values(["item", "is_related"], ascending=[True, False])
    is_related = trials.pop("is_related").to_numpy()
    primes = items[trials["item"], np.where(is_related, 0, 2)]
    targets = items[trials["item"], 1]
    return trials.reset_index(drop=True).assign(
        item=trials["item"].to_numpy() + 1,
        condition=np.where(is_related, "related", "unrelated"),
        prime=counts.words[primes],
        target=counts.words[targets],
        forward=get_strengths(counts, primes, targets),
        backward=get_strengths(counts, targets, primes),
        **get_role_properties(pool.properties, prime=primes, target=targets),
    )
