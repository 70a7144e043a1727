"""Draw related prime-target pairs, and give each target a matched control prime that has no link with it."""

import itertools
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.spatial import distance

from assocnet.analytics.pairs.packing import find_largest_packing
from assocnet.core.responses import Counts

_MAX_DRAWS = 40
_MAX_SHORT_DRAWS = 4  # draws that yield too few items
_MAX_DRAWN_ITEMS = 2400  # over all draws; large samples vary little, and their assignments are slow
_SWAP_CANDIDATES = 60  # the nearest controls that may replace an item's control
_COST_NOISE = 1e-6  # breaks ties at random
_SEARCH_FACTOR = 0.85


class Design(NamedTuple):
    """Word indices with the columns prime, target and control.

    With `is_strict`, a control and its target also have no shared associate and no common cue.
    """

    items: np.ndarray
    is_strict: bool
    differences: np.ndarray  # the standardised difference of each matched property

    def is_complete(self, count: int, tolerance: float) -> bool:
        """Return whether there are `count` items, and every difference is below `tolerance`."""
        return len(self.items) == count and bool((np.abs(self.differences) < tolerance).all())


def compute_standardised_differences(related: np.ndarray, control: np.ndarray) -> np.ndarray:
    """Return each column's difference of means over the root mean of the two sample variances.

    Without variance, it is 0 for equal means and infinite otherwise.
    """
    differences = related.mean(axis=0) - control.mean(axis=0)
    ddof = min(1, len(related) - 1)
    deviations = np.sqrt((related.var(axis=0, ddof=ddof) + control.var(axis=0, ddof=ddof)) / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.abs(differences) < 1e-12, 0, differences / deviations)


def tabulate_balance(values: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Return each property's mean and standard deviation in both conditions, and its standardised difference."""
    table = {"property": values.columns}
    for condition, column in (("related", 0), ("unrelated", 2)):
        primes = values.iloc[design.items[:, column]]
        table |= {f"{condition}_mean": primes.mean().to_numpy(), f"{condition}_sd": primes.std().fillna(0).to_numpy()}
    return pd.DataFrame(table | {"standardised_difference": design.differences})


def counterbalance_items(item_count: int, list_count: int) -> pd.DataFrame:
    """Return the `list_number`, `item` and `is_related` of each trial, by a Latin square over an even `list_count`."""
    lists, items = np.divmod(np.arange(list_count * item_count), item_count)
    is_related = (items + lists) % list_count < list_count // 2
    return pd.DataFrame({"list_number": lists + 1, "item": items, "is_related": is_related})


class ControlMatcher:
    """`pairs` has rows of a prime and a target, `controls` the usable control primes, and `values` a row per word."""

    def __init__(self, counts: Counts, pairs: np.ndarray, controls: np.ndarray, values: np.ndarray) -> None:
        self._pairs = pairs
        self._controls = controls
        self._is_stimulus = counts.is_stimulus
        self._outgoing = counts.links
        self._incoming = counts.links.T.tocsr()
        self._undirected = self._outgoing + self._incoming
        deviations = values[np.union1d(controls, pairs[:, 0])].std(axis=0)
        self._scores = values / np.where(deviations > 0, deviations, 1)
        self._find_unlinked = cache(self._compute_unlinked)
        self.get_packing = cache(lambda: find_largest_packing(pairs))

    def find_design(self, count: int, tolerance: float, seed: int) -> Design:
        """Return the first design of `count` items within `tolerance`, or else the largest and best balanced one.

        Targets that were stimuli are tried first, as only their links are known in both directions. For each set of
        targets, strict controls are tried first.
        """
        is_normed = self._is_stimulus[self._pairs[:, 1]]
        masks = [is_normed] if is_normed.all() else [is_normed, np.ones_like(is_normed)]
        designs = []
        for is_usable, is_strict in itertools.product(masks, (True, False)):
            design = self._search_designs(count, tolerance, is_usable, is_strict, np.random.default_rng(seed))
            if design.is_complete(count, tolerance):
                return design
            designs.append(design)
        return min(designs, key=_rank_design)

    def find_feasible_count(self, max_count: int, tolerance: float, seed: int) -> int:
        """Return a number of items, up to `max_count`, for which `find_design` succeeds with `seed`, or 0."""
        count = max_count
        while count and not (design := self.find_design(count, tolerance, seed)).is_complete(count, tolerance):
            count = len(design.items) if len(design.items) < count else int(count * _SEARCH_FACTOR)
        return count

    def _search_designs(
        self, count: int, tolerance: float, is_usable: np.ndarray, is_strict: bool, rng: np.random.Generator
    ) -> Design:
        """Draw from the pairs that `is_usable` marks. Each further draw keeps the best design's well-matched pairs."""
        best = Design(np.zeros((0, 3), int), is_strict, np.zeros(0))
        for draw_number in range(1, 1 + min(_MAX_DRAWS, max(1, _MAX_DRAWN_ITEMS // count))):
            items = self._draw_items(count, is_usable, is_strict, self._drop_worst_pairs(best, rng), rng)
            design = Design(items, is_strict, np.zeros(0))
            if len(items) == count:
                design = self._match_controls(items, is_strict, tolerance, rng)
            best = min(best, design, key=_rank_design)
            if best.is_complete(count, tolerance) or (len(best.items) < count and draw_number == _MAX_SHORT_DRAWS):
                break
        return best

    def _drop_worst_pairs(self, design: Design, rng: np.random.Generator) -> np.ndarray:
        """Return the pairs without a random number of those that add most to the imbalance. Without a match, none."""
        if not len(design.differences):
            return design.items[:0, :2]
        gaps = self._scores[design.items[:, 0]] - self._scores[design.items[:, 2]]
        dropped_count = rng.integers(1, max(1, len(gaps) // 3), endpoint=True)
        return design.items[np.argsort(gaps @ gaps.sum(axis=0), kind="stable")[:-dropped_count], :2]

    def _draw_items(
        self, count: int, is_usable: np.ndarray, is_strict: bool, kept_pairs: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Add random pairs, targets that were stimuli first.

        If that gives too few items, start from the largest packing, and then from the other targets.
        """
        is_normed = self._is_stimulus[self._pairs[:, 1]]
        order = np.argsort(rng.random(len(self._pairs)) - is_normed)
        pairs = np.vstack([kept_pairs, self._pairs[order[is_usable[order]]]])
        items = self._reserve_items(pairs, count, is_strict, rng, kept_pairs)
        if len(items) == count:
            return items
        packing = rng.permutation(self.get_packing().indices)
        packing = packing[is_usable[packing]]
        packing = packing[np.argsort(is_normed[packing], kind="stable")]  # other targets use up no control
        packed_items = self._reserve_items(self._pairs[packing], count, is_strict, rng, self._pairs[packing])
        if len(packed_items) == count or is_normed[is_usable].all():
            return max(items, packed_items, key=len)
        return max(items, packed_items, self._reserve_items(pairs[::-1], count, is_strict, rng, kept_pairs), key=len)

    def _reserve_items(
        self, pairs: np.ndarray, count: int, is_strict: bool, rng: np.random.Generator, needed_words: np.ndarray
    ) -> np.ndarray:
        """Take each of `pairs` whose words are free, with a free control, if possible not in `needed_words`."""
        is_free = np.ones(len(self._is_stimulus), bool)
        priorities = rng.random(len(self._controls)) + ~np.isin(self._controls, needed_words)
        items: list[tuple[int, int, int]] = []
        for prime, target in pairs.tolist():
            if not (is_free[prime] and is_free[target]):
                continue
            is_usable = self._find_unlinked(target, is_strict) & is_free[self._controls] & (self._controls != prime)
            if is_usable.any():
                items.append((prime, target, self._controls[(priorities * is_usable).argmax()]))
                is_free[list(items[-1])] = False
            if len(items) == count or not is_free[self._controls].any():
                break
        return np.array(items, int).reshape(-1, 3)

    def _compute_unlinked(self, target: int, is_strict: bool) -> np.ndarray:
        """Return the mask of the controls that are more than two steps from `target`."""
        is_unlinked = np.ones(len(self._is_stimulus), bool)
        is_unlinked[target] = False
        for links in [self._undirected] if is_strict else [self._outgoing, self._incoming]:
            neighbours = links.indices[links.indptr[target] : links.indptr[target + 1]]
            is_unlinked[neighbours] = False
            is_unlinked[links[neighbours].indices] = False
        return is_unlinked[self._controls]

    def _match_controls(self, items: np.ndarray, is_strict: bool, tolerance: float, rng: np.random.Generator) -> Design:
        """Replace the reserved controls by the assignment with the least squared distance, then balance the means."""
        related = self._scores[items[:, 0]]
        scores = self._scores[self._controls]
        costs = _COST_NOISE * rng.random((len(items), len(scores)))
        if related.size:
            costs += distance.cdist(related, scores, "sqeuclidean")
        costs[~np.array([self._find_unlinked(target, is_strict) for target in items[:, 1].tolist()])] = np.inf
        costs[:, np.isin(self._controls, items[:, :2])] = np.inf
        columns = _reduce_imbalance(related, scores, costs, optimize.linear_sum_assignment(costs)[1], tolerance / 2)
        items = np.column_stack([items[:, :2], self._controls[columns]])
        return Design(items, is_strict, compute_standardised_differences(related, scores[columns]))


def _rank_design(design: Design) -> tuple[int, float]:
    return -len(design.items), np.abs(design.differences).max(initial=0)


def _reduce_imbalance(
    related: np.ndarray, scores: np.ndarray, costs: np.ndarray, columns: np.ndarray, goal: float
) -> np.ndarray:
    """Swap in unused near controls, by steepest descent, until each standardised difference is below `goal`."""
    candidate_count = min(_SWAP_CANDIDATES + len(related) // 4, len(scores))
    candidates = np.argpartition(costs, candidate_count - 1, axis=1)[:, :candidate_count]
    is_allowed = np.isfinite(np.take_along_axis(costs, candidates, axis=1))
    deviations = np.sqrt((related.var(axis=0) + scores[columns].var(axis=0)) / 2)
    scales = np.where(deviations > 1e-9, deviations, 1)
    for _ in range(len(related)):
        if (np.abs(compute_standardised_differences(related, scores[columns])) < goal).all():
            break
        gaps = (related - scores[columns]).sum(axis=0)
        losses = (((gaps + scores[columns, None] - scores[candidates]) / scales) ** 2).sum(axis=2)
        losses[~is_allowed | np.isin(candidates, columns)] = np.inf
        item, rank = np.unravel_index(losses.argmin(), losses.shape)
        if losses[item, rank] >= ((gaps / scales) ** 2).sum() - 1e-12:
            break
        columns[item] = candidates[item, rank]
    return columns
