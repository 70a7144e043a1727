"""The groups that each respondent would be expected in, if groups were unrelated to the answers."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from assocnet.analytics.numerics.codes import combine_codes, map_codes, sum_by_cell


class Membership(NamedTuple):
    """The answers of one block have the same expected shares of the groups."""

    blocks: np.ndarray  # each answer's block
    shares: np.ndarray  # blocks × groups

    @classmethod
    def from_strata(cls, answers: pd.DataFrame, group_count: int) -> Self:
        """A block is the answers of one stratum to one stimulus."""
        blocks = combine_codes(answers["stimulus"].to_numpy(), answers["stratum"].to_numpy())
        sizes = sum_by_cell(blocks, answers["group"].to_numpy(), group_count)
        return cls(blocks, sizes / sizes.sum(axis=1, keepdims=True))

    def compute_overlap_weights(self, groups: np.ndarray) -> np.ndarray:
        """Return a weight for each answer, under which all groups have the same mixture of blocks (Li & Li 2019)."""
        inverses = np.divide(1, self.shares, out=np.zeros_like(self.shares), where=self.shares > 0)
        is_mixed = np.count_nonzero(self.shares, axis=1) > 1
        return inverses[self.blocks, groups] * (is_mixed / inverses.sum(axis=1))[self.blocks]


def find_informative_answers(answers: pd.DataFrame) -> np.ndarray:
    """Return which answers have another group in their stimulus and stratum. Permutation affects no others."""
    blocks = combine_codes(answers["stimulus"].to_numpy(), answers["stratum"].to_numpy())
    groups = answers["group"].to_numpy()
    return np.bincount(blocks, groups != map_codes(blocks, groups)[blocks])[blocks] > 0
