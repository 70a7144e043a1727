"""False-memory lists for given targets, or for the best ones."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated

lazy import numpy as np

from assocnet.analyses import Advice, AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.options import WORDS_OPTION, BuildSeed, MinGroup
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP, Overwrite
from assocnet.config.options import FROM_BUILD, Option
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import join_quoted
lazy from assocnet.analyses.experiments.item_findings import describe_drm_lists
lazy from assocnet.analyses.experiments.select_constraints import (
    Constraint,
    WordPool,
    apply_to_items,
    combine_constraints,
    describe_binding_constraint,
)
lazy from assocnet.analyses.experiments.select_files import write_conditions
lazy from assocnet.analyses.experiments.select_options import AvoidedWords, ItemFile, Ranges
lazy from assocnet.analytics.pairs.drm import Candidates, ListBuilder

DRM_LIST_LENGTH = 15
DRM_LIST_COUNT = 10


@register_analysis(
    "select drm",
    Task.EXPERIMENT,
    examples=[{"words": ["sleep", "chair"], "length": 12, "output": "lists.csv"}, {"top": 20}],
    advice=[Advice(62, "chooses stimuli for an experiment", lambda study: study.is_sufficient("neighbours"))],
    title="False-memory lists",
    needs=["large_norms"],
    main_options=["top", "length"],
)
def select_drm_lists(
    context: AnalysisContext,
    *words: Annotated[str | Iterable[str], WORDS_OPTION._replace(help="The targets. Without any, the best are found.")],
    top: Annotated[
        int | None,
        Option(
            "With targets, the number of words in each list. Without, the number of best targets.",
            minimum=1,
            default_text=f"{DRM_LIST_LENGTH} words, {DRM_LIST_COUNT} targets",
        ),
    ] = None,
    length: Annotated[
        int | None, Option("Number of words in each list.", minimum=1, default_text=str(DRM_LIST_LENGTH))
    ] = None,
    ranges: Ranges = (),
    avoid: AvoidedWords = (),
    seed: BuildSeed = FROM_BUILD,
    path: ItemFile = None,
    force: Overwrite = False,
    min_group: MinGroup = MIN_GROUP,
) -> Result:
    """Make false-memory lists: the stimuli that most strongly evoke each target.

    Columns
    -------
    list_number, target: The list, and the word that it evokes
    position, word: A word of the list, and its position
    backward, forward: The strength from the word to the target, and from the target
    mean_backward: The list's mean of `backward`

    Notes
    -----
    The lists are for the false-memory paradigm (Roediger & McDermott 1995). No word is in two lists, and no list has a
    target or a form of its own target.

    Raises
    ------
    If the lists can't be filled. The message names the binding constraint and the size that is possible.

    Examples
    --------
    >>> net.select_drm_lists("doctor", top=3)["position"].tolist()
    [1, 2, 3]
    """
    options = context.options
    if options.words and options.top and options.length:
        raise InputError(t"With targets, {OptionRef('top')} and {OptionRef('length')} both set the length. Give one.")
    pool = WordPool(context, options)
    is_allowed = combine_constraints(pool.constraints)
    builder = ListBuilder(pool.counts, is_allowed, pool.create_forms(), options.seed)
    length = options.length or (options.top if options.words else None) or DRM_LIST_LENGTH
    if options.words:
        targets = list(dict.fromkeys(map(context.find_word_code, options.words)))
        if avoided_words := [pool.counts.words[target] for target in targets if pool.is_avoided[target]]:
            raise InputError(t"{OptionRef('avoid')} has the target {avoided_words[0]!r}. Remove it from one of them.")
    else:
        targets = _find_best_targets(pool, builder, options.top or DRM_LIST_COUNT, length)
    candidates = builder.find_candidates(targets)
    _check_length(pool, builder, candidates, length, "top" if options.words and options.top else "length")
    table = builder.assign_lists(candidates, length)
    weakest_strengths = table.groupby("list_number")["backward"].min()
    omitted_words = [
        pool.counts.words[word]
        for target, weakest in zip(targets, weakest_strengths, strict=True)
        for word, strength in builder.list_evoking_stimuli(target)
        if strength > weakest and is_allowed[word] and word not in candidates[target]
    ]
    if omitted_words:
        context.remarks.append(
            f"Left out {join_quoted(dict.fromkeys(omitted_words), 20)} as a target or a form of one."
        )
    return DescribedResult(
        table, lambda: describe_drm_lists(table), write=partial(write_conditions, table, options.path, force)
    )


def _find_best_targets(pool: WordPool, builder: ListBuilder, count: int, length: int) -> list[int]:
    targets = builder.find_best_targets(count, length)
    if len(targets) == count:
        return targets
    in_degrees = np.bincount(pool.counts.links.indices, minlength=len(pool.counts.words))
    is_allowed = combine_constraints(pool.constraints)
    eligible_count = np.count_nonzero(is_allowed & ((pool.counts.links > 0).T @ is_allowed.astype(int) >= length))
    if eligible_count >= count:
        cause = t"The binding constraint is that no word is in two lists, or is a target or a form of one."
    elif np.count_nonzero(in_degrees >= length) >= count:
        links = np.column_stack(pool.counts.links.tocoo().coords)
        cause = describe_binding_constraint(apply_to_items(pool.constraints, links), "links")
    else:
        cause = (
            t"The binding constraint is {OptionRef('length', length)}: {eligible_count:,} words have that many stimuli."
        )
    raise InsufficientDataError(
        t"Only {len(targets):,} of {count:,} lists of {length} words were found possible. {cause} "
        t"Lower {OptionRef('top')} or {OptionRef('length')}."
    )


def _check_length(pool: WordPool, builder: ListBuilder, candidates: Candidates, length: int, option_name: str) -> None:
    """Raise InsufficientDataError unless every list can have `length` words."""
    max_length = builder.find_max_length(candidates, length)
    if max_length == length:
        return
    target = min(candidates, key=lambda target: len(candidates[target]))
    text = pool.counts.words[target]
    stimuli = np.array([word for word, _ in builder.list_evoking_stimuli(target)], int)
    if len(candidates[target]) > max_length:
        cause = t"The binding constraint is that no word is in two lists."
    elif len(stimuli) < length:
        cause = t"The binding constraint is that {len(stimuli):,} stimuli evoke {text!r}."
    else:
        constraints = apply_to_items(pool.constraints, stimuli[:, None])
        is_unrelated_form = np.isin(stimuli, list(candidates[target])) | ~combine_constraints(constraints)
        constraints.append(Constraint(t"that no word is a target or a form of one", is_unrelated_form))
        cause = describe_binding_constraint(constraints, f"stimuli of {text!r}")
    advice = t"Pass {OptionRef(option_name, max_length)}, or choose" if max_length else t"Choose"
    raise InsufficientDataError(
        t"Only {max_length:,} of {length:,} words a list are possible. {cause} {advice} other targets."
    )
