"""Items for mediated priming."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.options import WORDS_OPTION, BuildSeed, MinGroup
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP, Overwrite
from assocnet.config.options import FROM_BUILD
from assocnet.core.errors import InsufficientDataError
lazy from assocnet.analyses.experiments.item_findings import describe_mediated_items
lazy from assocnet.analyses.experiments.select_constraints import (
    UNIQUE_WORDS_NOTE,
    WordPool,
    apply_to_items,
    combine_constraints,
    create_count_error,
    create_link_constraints,
    describe_binding_constraint,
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
lazy from assocnet.analytics.pairs.mediated import draw_chains, find_unlinked_chains


@register_analysis(
    "select mediated",
    Task.EXPERIMENT,
    examples=[{"count": 30, "strength": "0.1.."}, {"words": "lion"}],
    title="Mediated priming items",
    needs=["large_norms"],
    main_options=["count"],
)
def select_mediated_pairs(
    context: AnalysisContext,
    *words: Annotated[
        str | Iterable[str], WORDS_OPTION._replace(help="List every triple of these primes, instead of drawing items.")
    ],
    count: ItemCount = 40,
    strength: Annotated[
        Range, STRENGTH_OPTION._replace(help="Range of the strength of each of the two links.")
    ] = "0.05..",
    min_count: MinPairCount = 2,
    ranges: Ranges = (),
    prime_ranges: PrimeRanges = (),
    target_ranges: TargetRanges = (),
    avoid: AvoidedWords = (),
    seed: BuildSeed = FROM_BUILD,
    path: ItemFile = None,
    force: Overwrite = False,
    min_group: MinGroup = MIN_GROUP,
) -> Result:
    """Draw triples such as lion, tiger, stripes, whose ends have no direct link.

    Columns
    -------
    item, prime, mediator, target: The triple's number, the strongest chain first, and its words
    prime_to_mediator, mediator_to_target: The strengths of its two links
    forward, backward: The strengths between its ends: 0, or missing if the target was never a stimulus
    prime_NAME, target_NAME: Each end's length, frequency as a reaction, or word property

    Notes
    -----
    The triples are for mediated priming (Balota & Lorch 1986). No word is drawn twice.

    Raises
    ------
    If the constraints can't be met. The message names the binding one and the number of possible items.

    Examples
    --------
    >>> net.select_mediated_pairs(count=3)["forward"].tolist()
    [0.0, 0.0, 0.0]
    """
    options = context.options
    pool = WordPool(context, options)
    counts = pool.counts
    links = list_links(pool)
    link_constraints = [*create_link_constraints(pool, options, links), *apply_to_items(pool.constraints, links)]
    usable_links = links[combine_constraints(link_constraints)]
    first_links = usable_links
    if options.words:
        first_links = usable_links[np.isin(usable_links[:, 0], [*map(context.find_word_code, options.words)])]
    chains = find_unlinked_chains(counts, first_links, usable_links)
    role_constraints = [
        *apply_to_items(pool.create_range_constraints("prime_ranges", options.prime_ranges), chains[:, :1]),
        *apply_to_items(pool.create_range_constraints("target_ranges", options.target_ranges), chains[:, 2:]),
    ]
    is_usable = combine_constraints(role_constraints) if role_constraints else np.ones(len(chains), bool)
    chains = _drop_repeated_stems(pool, chains[is_usable])
    products = get_strengths(counts, chains[:, 0], chains[:, 1]) * get_strengths(counts, chains[:, 1], chains[:, 2])
    indices = np.arange(len(chains))
    is_maximum = True
    if len(chains) and not options.words:
        indices, is_maximum = draw_chains(
            chains, products, counts.is_stimulus[chains[:, 2]], options.count, options.seed
        )
    if len(indices) < (1 if options.words else options.count):
        if is_usable.sum() < len(is_usable) / 2:
            cause = describe_binding_constraint(role_constraints, "triples")
        elif not counts.is_stimulus[links[:, 1]].any():
            cause = t"The binding constraint is that a mediator was a stimulus, and no reaction was."
        else:
            cause = describe_binding_constraint(link_constraints, "links")
            cause += t" They form {len(chains):,} triples whose ends have no link."
        if options.words:
            raise InsufficientDataError(t"0 triples are possible for these primes. {cause}")
        raise create_count_error(len(indices), options.count, is_maximum, t"{cause}{UNIQUE_WORDS_NOTE}")
    primes, mediators, targets = chains[indices[np.argsort(-products[indices], kind="stable")]].T
    table = pd.DataFrame(
        {
            "item": np.arange(1, len(primes) + 1),
            "prime": counts.words[primes],
            "mediator": counts.words[mediators],
            "target": counts.words[targets],
            "prime_to_mediator": get_strengths(counts, primes, mediators),
            "mediator_to_target": get_strengths(counts, mediators, targets),
            "forward": get_strengths(counts, primes, targets),
            "backward": get_strengths(counts, targets, primes),
            **get_role_properties(pool.properties, prime=primes, target=targets),
        }
    )
    note_unnormed_targets(context, table)
    return DescribedResult(
        table, lambda: describe_mediated_items(table), write=partial(write_conditions, table, options.path, force)
    )


def _drop_repeated_stems(pool: WordPool, chains: np.ndarray) -> np.ndarray:
    """Drop chains such as cats, dog, cat, in which one word is a form of another."""
    share_stem = pool.create_forms().share_stem
    texts = pool.counts.words.to_numpy(object)[chains].tolist()
    has_repeat = [share_stem(a, c) or share_stem(a, b) or share_stem(b, c) for a, b, c in texts]
    return chains[~np.array(has_repeat, bool)]
