"""The methods of `Network` that describe word pairs and select items for experiments."""

import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.common import MIN_GROUP
from assocnet.config.documentation import uses_options
from assocnet.config.options import as_list
from assocnet.config.pairs import (
    Direction,
    DrmOptions,
    ItemOptions,
    MediatedOptions,
    PairFeaturesOptions,
    PrimingOptions,
)
from assocnet.core.files import PathLike
from assocnet.services.result import Result, to_dataframe
lazy from assocnet.output.select_files import write_conditions
lazy from assocnet.services import pairs, select_drm
lazy from assocnet.services.select_pairs import select_mediated_pairs, select_priming_pairs

type Range = str | tuple[float | None, float | None]
type Ranges = Mapping[str, Range] | Sequence[str]
type Words = PathLike | Iterable[PathLike]


class PairMethods(NetworkBase):
    @uses_options(PairFeaturesOptions)
    def get_pair_features(
        self,
        word: PathLike | pd.DataFrame | Iterable[Sequence[str]] | None = None,
        other: str | None = None,
        file: PathLike | None = None,
        columns: str | Sequence[str] = (),
        undirected: bool = False,
        cosine: bool = True,
        seed: int | None = None,
        allow_few_stimuli: bool = False,
    ) -> pd.DataFrame:
        """Measure the direct and indirect association of two words, or of each pair in a table.

        Returns
        -------
        pandas.DataFrame
            The table's own columns and rows, then `word` and `other`; the strengths `forward`, `backward`, `mediated`
            (F·F) and `overlap` (F·Fᵀ); the embedding's `cosine`; the `steps` of the shortest path from `word`;
            `shared_count` and `shared_associates`; and each word's length, frequency as a reaction and properties, as
            in `word_length`. A measure is missing if it needs the reactions to a word that was never a stimulus, or
            if the study lacks a word of the table. A name that the table already has gets the suffix `_norms`.

        Raises
        ------
        InputError
            If the study lacks one of two given words, or if a table's two columns of words can't be identified.

        Examples
        --------
        >>> net.get_pair_features([("doctor", "nurse"), ("doctor", "doctor")], cosine=False)["steps"].tolist()
        [1, 0]

        References
        ----------
        Nelson, McEvoy & Schreiber (1998). The University of South Florida word association, rhyme, and word fragment
        norms.
        """
        arguments = dict(locals())
        table: Any = None
        if isinstance(word, os.PathLike) and file is None:
            arguments |= {"word": None, "file": word}
        elif isinstance(word, Iterable) and not isinstance(word, str):
            table = word if isinstance(word, pd.DataFrame) else list(word)
            arguments["word"] = None
        service = functools.partial(pairs.get_pair_features, pairs=table)
        return self._get_table(service, PairFeaturesOptions.from_arguments(arguments))

    @uses_options(DrmOptions)
    def select_drm_lists(
        self,
        *words: str | Iterable[str],
        top: int | None = None,
        length: int | None = None,
        ranges: Ranges = (),
        avoid: Words = (),
        seed: int | None = None,
        path: PathLike | None = None,
        force: bool = False,
        min_group: int = MIN_GROUP,
    ) -> pd.DataFrame:
        """Make false-memory lists: the stimuli that most strongly evoke each target.

        No word is in two lists, and no list has a target or a form of its own target.

        Returns
        -------
        pandas.DataFrame
            `list_number`, `target`, `position` and `word`; the strength `backward` from the word to the target, and
            `forward` from the target; and the list's `mean_backward`.

        Raises
        ------
        InputError
            If the lists can't be filled. The message names the binding constraint and the size that is possible.

        Examples
        --------
        >>> net.select_drm_lists("doctor", top=3)["position"].tolist()
        [1, 2, 3]

        References
        ----------
        Roediger & McDermott (1995). Creating false memories: remembering words not presented in lists.
        """
        options = DrmOptions.from_arguments(locals() | {"words": _flatten_words(words)})
        return _save_items(run_service(self, select_drm.select_drm_lists, options), options)

    @uses_options(PrimingOptions)
    def select_pairs(
        self,
        count: int = PrimingOptions.count,
        strength: Range = PrimingOptions.strength,
        direction: Direction = PrimingOptions.direction,
        backward: Range | None = None,
        match: str | Sequence[str] = PrimingOptions.match,
        tolerance: float = PrimingOptions.tolerance,
        lists: int | None = None,
        min_count: int = PrimingOptions.min_count,
        ranges: Ranges = (),
        prime_ranges: Ranges = (),
        target_ranges: Ranges = (),
        avoid: Words = (),
        seed: int | None = None,
        path: PathLike | None = None,
        force: bool = False,
        min_group: int = MIN_GROUP,
    ) -> pd.DataFrame:
        """Draw related prime-target pairs, and for each target a matched control prime with no link within two steps.

        Returns
        -------
        pandas.DataFrame
            A row for each trial: with `lists`, its `list_number`; `item`; `condition`, which is related or unrelated;
            `prime`, `target`, `forward` and `backward`; and both words' properties, as in `prime_length`.
            `attrs["balance"]` has the rows of the balance table: each `property`, its mean and standard deviation in
            each condition, and the `standardised_difference`.

        Raises
        ------
        InputError
            If the constraints can't be met. The message names the binding one and the number of possible items.

        Examples
        --------
        >>> trials = net.select_pairs(12, match="length", lists=2)
        >>> trials.groupby(["list_number", "condition"]).size().tolist()
        [6, 6, 6, 6]
        >>> pd.DataFrame(trials.attrs["balance"])["property"].tolist()
        ['length']
        """
        options = PrimingOptions.from_arguments(locals())
        items, attrs, *_ = run_service(self, select_priming_pairs, options)
        result = Result(items.table, attrs | {"balance": items.balance.to_dict("records")})
        return _save_items(result, options, splits_lists=bool(options.lists))

    @uses_options(MediatedOptions)
    def select_mediated_pairs(
        self,
        *words: str | Iterable[str],
        count: int = MediatedOptions.count,
        strength: Range = MediatedOptions.strength,
        min_count: int = MediatedOptions.min_count,
        ranges: Ranges = (),
        prime_ranges: Ranges = (),
        target_ranges: Ranges = (),
        avoid: Words = (),
        seed: int | None = None,
        path: PathLike | None = None,
        force: bool = False,
        min_group: int = MIN_GROUP,
    ) -> pd.DataFrame:
        """Draw triples such as lion, tiger, stripes, whose ends have no direct link. No word is drawn twice.

        Returns
        -------
        pandas.DataFrame
            `item`, `prime`, `mediator` and `target`; the strengths `prime_to_mediator` and `mediator_to_target`; the
            ends' `forward` and `backward`, which are 0, or missing if the target was never a stimulus; and the ends'
            properties, as in `prime_length`. The strongest chain is first.

        Raises
        ------
        InputError
            If the constraints can't be met. The message names the binding one and the number of possible items.

        Examples
        --------
        >>> net.select_mediated_pairs(count=3)["forward"].tolist()
        [0.0, 0.0, 0.0]

        References
        ----------
        Balota & Lorch (1986). Depth of automatic spreading activation: mediated priming effects in pronunciation but
        not in lexical decision.
        """
        options = MediatedOptions.from_arguments(locals() | {"words": _flatten_words(words)})
        return _save_items(run_service(self, select_mediated_pairs, options), options)


def _flatten_words(words: Iterable[object]) -> list[object]:
    return [word for item in words for word in as_list(item)]


def _save_items(result: Result[pd.DataFrame], options: ItemOptions, splits_lists: bool = False) -> pd.DataFrame:
    if options.path:
        write_conditions(result.value, options.path, options.force, splits_lists)
    return to_dataframe(result)
