"""The in-memory representation of a study: integer-coded answers, and a sparse matrix of their counts."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from assocnet.core.errors import UnknownNameError

ANSWER_COLUMNS = ("stimulus", "reaction", "respondent", "position", "list_number", "raw")
DATASET = "dataset"  # the attribute that names an answer's data set
UNASSIGNED_LABEL = "unassigned"  # of the reactions that have no theme
BOUNDARY = "⟨boundary⟩"  # the token that separates utterances in a corpus's bigram counts

_MAX_SINGLETON_STIMULUS_SHARE = 0.01  # norms that omit singletons may have a few by mistake
_MIN_DOUBLETON_SHARE = 0.05  # of the pairs; with fewer, the norms omit more than the singletons


@dataclass(frozen=True)
class Counts:
    """The count of each pair. The rows of `matrix` are stimuli, its columns are reactions, and both index `words`."""

    words: pd.Index
    matrix: sparse.csr_array
    asked: np.ndarray | None = None  # the number of respondents shown each word, if the input has it
    inherited_singletons: np.ndarray | None = None  # `omitted_singletons` of the counts that these are a subset of
    pooled: Counts | None = None  # the counts of the whole study, if these are a group's blended with them

    @classmethod
    def from_pairs(
        cls,
        words: pd.Index,
        stimulus: np.ndarray,
        reaction: np.ndarray,
        count: np.ndarray | None = None,
        asked: np.ndarray | None = None,
    ) -> Counts:
        """Sum `count` (default 1) over pairs of word indices, which may repeat."""
        weights = np.ones(len(stimulus), np.int64) if count is None else count
        coordinates = (stimulus.astype(np.int32), reaction.astype(np.int32))
        return cls(words, sparse.csr_array((weights, coordinates), shape=(len(words), len(words))), asked)

    @cached_property
    def answers(self) -> np.ndarray:
        """The number of answers to each word as a stimulus."""
        return self.matrix.sum(axis=1)

    @cached_property
    def frequency(self) -> np.ndarray:
        """The number of occurrences of each word as a reaction."""
        return self.matrix.sum(axis=0)

    @property
    def is_stimulus(self) -> np.ndarray:
        return self.answers > 0

    @property
    def denominator(self) -> np.ndarray:
        """The denominator of each stimulus's forward strengths."""
        return self.answers if self.asked is None else self.asked

    @cached_property
    def omitted_singletons(self) -> np.ndarray:
        """The number of reactions to each word that were given once and that the norms do not list, as in USF.

        It is `asked` minus `answers` if the norms as a whole are truncated at a count of 2, and otherwise 0: `asked`
        also exceeds `answers` where people gave no answer, and where the norms list only the strongest pairs.
        """
        if self.inherited_singletons is not None:
            return self.inherited_singletons
        if self.asked is None:
            return np.zeros(len(self.words), np.int64)
        has_singleton = (self.matrix == 1).sum(axis=1) > 0
        is_truncated = (
            has_singleton.sum() <= _MAX_SINGLETON_STIMULUS_SHARE * self.is_stimulus.sum()
            and np.count_nonzero(self.matrix.data == 2) >= _MIN_DOUBLETON_SHARE * self.matrix.nnz
        )
        is_affected = is_truncated & self.is_stimulus & ~has_singleton
        return np.where(is_affected, np.maximum(self.asked - self.answers, 0), 0).astype(np.int64)

    @cached_property
    def links(self) -> sparse.csr_array:
        """The count matrix without self-loops, which is the input of every network measure."""
        links = self.matrix - sparse.diags_array(self.matrix.diagonal(), dtype=self.matrix.dtype)
        links.eliminate_zeros()
        return links

    def select_words(self, mask: np.ndarray) -> Counts:
        """Return the counts among the words where `mask` is true."""
        matrix = self.matrix[mask][:, mask]
        if self.asked is None:
            return Counts(self.words[mask], matrix)
        return Counts(self.words[mask], matrix, self.asked[mask], self.omitted_singletons[mask])

    def drop_unused_words(self) -> Counts:
        """Return the counts without the words that occur in no pair."""
        is_used = self.answers + self.frequency > 0
        return self if is_used.all() else self.select_words(is_used)

    def get_sizes(self) -> dict[str, int]:
        """Return the numbers of answers, stimuli, used words and distinct pairs."""
        return {
            "answers": int(self.answers.sum()),
            "stimuli": int(self.is_stimulus.sum()),
            "words": int((self.answers + self.frequency > 0).sum()),
            "pairs": self.matrix.nnz,
        }

    def get_word_index(self, word: str) -> int:
        """Return the index of `word` in `words`, or raise UnknownNameError."""
        if word not in self.words:
            raise UnknownNameError("word", word, self.words)
        return int(self.words.get_loc(word))


class UnlistedAnswers(NamedTuple):
    """What an aggregated data set does not list, for each word as a stimulus."""

    answers: np.ndarray  # the people asked, less the listed answers
    singletons: np.ndarray  # `Counts.omitted_singletons`


@dataclass(frozen=True)
class Responses:
    """One row per answer.

    In `answers`, `stimulus` and `reaction` are indices into the sorted `words`. Text columns are
    categorical with sorted categories, so that no result depends on the order of the rows.
    """

    words: pd.Index
    answers: pd.DataFrame
    measures: tuple[str, ...] = ()  # the columns with a number for each answer, such as a rating; not attributes
    unlisted: dict[str, UnlistedAnswers] = field(default_factory=dict)  # for each data set that states who was asked

    @property
    def attributes(self) -> list[str]:
        return [name for name in self.answers if name not in ANSWER_COLUMNS + self.measures]

    @property
    def attribute_types(self) -> dict[str, str]:
        """The type of each attribute: `text`, `integer` or `number`."""
        type_names = {"i": "integer", "f": "number"}
        return {name: type_names.get(self.answers[name].dtype.kind, "text") for name in self.attributes}

    @property
    def respondent_count(self) -> int | None:
        """The number of respondents, or None if the data has no respondent ids."""
        return int(self.answers["respondent"].nunique()) or None

    @property
    def min_respondent_count(self) -> int:
        """A lower bound on the number of respondents. Without ids, it is the largest (stimulus, position) count."""
        anonymous = self.answers[self.answers["respondent"].isna()]
        max_anonymous_count = max(anonymous.value_counts(["stimulus", "position"]), default=0)
        return max(self.respondent_count or 0, max_anonymous_count)

    @cached_property
    def counts(self) -> Counts:
        return self.count_weighted(None)

    def count_weighted(self, weights: np.ndarray | None) -> Counts:
        """Return the pair counts with one weight per answer. None gives every answer a weight of 1."""
        rows = slice(None) if weights is None else weights > 0
        stimulus = self.answers["stimulus"].to_numpy()[rows]
        reaction = self.answers["reaction"].to_numpy()[rows]
        counts = Counts.from_pairs(self.words, stimulus, reaction, None if weights is None else weights[rows])
        for name, unlisted in self.unlisted.items():
            is_member = (self.answers[DATASET] == name).to_numpy()[rows]
            if is_member.any():
                is_answered = np.bincount(stimulus[is_member], minlength=len(self.words)) > 0
                asked = counts.denominator + unlisted.answers * is_answered
                singletons = counts.omitted_singletons + unlisted.singletons * is_answered
                counts = replace(counts, asked=asked, inherited_singletons=singletons)
        return counts

    @cached_property
    def units(self) -> np.ndarray:
        """The index of each answer's sampling unit: its respondent, or the answer itself if it has no respondent id."""
        units = self.answers["respondent"].cat.codes.to_numpy().astype(np.int64)
        anonymous_rows = np.flatnonzero(units < 0)
        if len(anonymous_rows):
            # Number these answers by content, so that the result does not depend on the row order.
            anonymous = self.answers[units < 0]
            pairs = anonymous["stimulus"].to_numpy(np.int64) * len(self.words) + anonymous["reaction"].to_numpy()
            # Unsigned, the code -1 of a missing value sorts last.
            keys = [anonymous[name].factorize(sort=True)[0].astype(np.uint32) for name in sorted(self.attributes)]
            order = np.lexsort((*keys[::-1], pairs))
            units[anonymous_rows[order]] = units.max() + 1 + np.arange(len(anonymous_rows))
        consecutive_indices = np.cumsum(np.bincount(units) > 0) - 1
        return consecutive_indices[units]

    @property
    def is_at_first_position(self) -> pd.Series:
        """Whether each answer has the lowest position. A missing position counts as 1."""
        positions = self.answers["position"].fillna(1)
        return positions == positions.min()

    def get_order(self) -> pd.DataFrame:
        """Return each answer's `list_number` and `position`, with 1 for a missing one."""
        return self.answers[["list_number", "position"]].fillna(1).astype(int)

    def select_rows(self, rows: np.ndarray) -> Responses:
        """Return the answers at `rows`, a boolean mask or row indices. `words` is unchanged."""
        return replace(self, answers=self.answers.iloc[rows].reset_index(drop=True))
