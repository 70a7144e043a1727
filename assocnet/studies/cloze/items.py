"""Cloze items: a pair of words, and sentences in which one of them is blanked."""

import hashlib
import itertools
import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from assocnet.core.responses import BOUNDARY
from assocnet.core.text import APOSTROPHES, collapse_whitespace, normalise_text
from assocnet.loaders.resources.corpus import SENTENCE_TERMINATORS, tokenise_lines

MIN_SENTENCE_WORDS = 5
MAX_SENTENCE_WORDS = 40
_MAX_CONTROL_RANK_DISTANCE = 25  # between the frequency ranks of a word and its control
_SPELLING_SAMPLE_SIZE = 1000  # sentences
_SENTENCE_BREAK = re.compile(rf"(?<=[{SENTENCE_TERMINATORS}])\s+")


@dataclass(frozen=True)
class Item:
    """A forced choice between `first` and `second`, which are sorted so that their order does not reveal `answer`."""

    first: str
    second: str
    kind: str  # the source of the pair
    answer: str
    sentences: list[list[str]]  # each sentence is split at its blanks
    language: str = ""  # empty if unknown
    first_spelling: str = ""  # as a player sees the word, if that differs from its stored form
    second_spelling: str = ""

    def get_spelling(self, word: str) -> str:
        """Return `first` or `second` as it is displayed, such as ёлка for елка."""
        return (self.first_spelling if word == self.first else self.second_spelling) or word

    @property
    def id(self) -> str:
        """A hash of the fields that a player sees, which exclude `answer`."""
        return "i" + hashlib.sha256(json.dumps([self.first, self.second, self.sentences]).encode()).hexdigest()[:16]

    @property
    def distractor(self) -> str:
        """The word that is not the answer."""
        return self.second if self.answer == self.first else self.first


class SentenceCorpus:
    """A corpus, split into sentences at line ends and at sentence terminators."""

    def __init__(self, texts: Iterable[str], language: str | None) -> None:
        lines = (unicodedata.normalize("NFC", line) for text in texts for line in text.splitlines())
        self.language = language
        self._sentences = [
            collapse_whitespace(part) for line in lines for part in _SENTENCE_BREAK.split(line) if part.strip()
        ]
        self.words, self._token_codes, self._sentence_indices = tokenise_lines(self._sentences, language)
        self._is_word = self._token_codes != self.words.get_loc(BOUNDARY)
        self._word_counts = np.bincount(self._token_codes[self._is_word], minlength=len(self.words))

    @cached_property
    def normalised_sentences(self) -> list[str]:
        """Each sentence's words joined by spaces, without letter case or punctuation."""
        words = np.array(self.words.tolist(), object)[self._token_codes[self._is_word]].tolist()
        offsets = np.searchsorted(self._sentence_indices[self._is_word], np.arange(len(self._sentences) + 1))
        return [" ".join(words[start:end]) for start, end in itertools.pairwise(offsets.tolist())]

    def create_items(
        self,
        pair: tuple[str, str],
        kind: str,
        items_per_word: int,
        sentences_per_item: int,
        seed: int,
        spellings: Mapping[str, str] | None = None,
    ) -> list[Item]:
        """Return equally many items of equal size for both words, so that a constant choice scores 0.5.

        If the corpus has too few sentences, there are fewer items, then shorter ones, then none. A word that
        `spellings` lacks is displayed in the corpus's most frequent spelling.
        """
        first, second = sorted(pair)
        if first == second or first not in self.words or second not in self.words:
            return []
        rng = np.random.default_rng([seed, zlib.crc32(f"{first} {second}".encode())])
        sample_size = 3 * items_per_word * sentences_per_item
        sentences_by_word = {
            first: self._sample_blanked_sentences(first, second, sample_size, rng),
            second: self._sample_blanked_sentences(second, first, sample_size, rng),
        }
        available_count = min(map(len, sentences_by_word.values()))
        if not available_count:
            return []
        item_size = min(sentences_per_item, available_count)
        item_count = min(items_per_word, available_count // item_size)
        display = [
            self.language or "",
            *((spellings or {}).get(word) or self._find_spelling(word) for word in (first, second)),
        ]
        return [
            Item(first, second, kind, word, sentences[index * item_size : (index + 1) * item_size], *display)
            for index in range(item_count)
            for word, sentences in sentences_by_word.items()
        ]

    def sample_control_pair(self, pair: tuple[str, str], rng: np.random.Generator) -> tuple[str, str]:
        """Return two random words whose frequency ranks are close to those of `pair`."""
        ranking = np.argsort(-self._word_counts, kind="stable")[: np.count_nonzero(self._word_counts)]
        controls = []
        for word in pair:
            rank = np.flatnonzero(ranking == self.words.get_loc(word))[0]
            candidates = ranking[max(rank - _MAX_CONTROL_RANK_DISTANCE, 0) : rank + _MAX_CONTROL_RANK_DISTANCE + 1]
            controls.append(self.words[rng.choice(candidates)])
        return controls[0], controls[1]

    @cached_property
    def _occurrence_matrix(self) -> sparse.csr_array:
        """Words × sentences that are eligible for items. A checksum reserves half of the sentences for training."""
        first_indices: dict[str, int] = {}
        for index, text in enumerate(self.normalised_sentences):
            first_indices.setdefault(text, index)
        is_eligible = np.zeros(len(self._sentences), bool)
        for text, index in first_indices.items():
            if MIN_SENTENCE_WORDS <= text.count(" ") + 1 <= MAX_SENTENCE_WORDS and zlib.crc32(text.encode()) % 2:
                is_eligible[index] = True
        token_mask = is_eligible[self._sentence_indices]
        coordinates = (self._token_codes[token_mask], self._sentence_indices[token_mask])
        shape = (len(self.words), len(self._sentences))
        return sparse.csr_array((np.ones(token_mask.sum(), bool), coordinates), shape=shape)

    def _find_sentences(self, word: str) -> np.ndarray:
        return self._occurrence_matrix[[self.words.get_loc(word)]].indices

    def _compile_word_pattern(self, word: str) -> re.Pattern[str]:
        spelling_pattern = re.escape(word).replace("'", f"[{APOSTROPHES}]")
        if self.language == "ru":
            spelling_pattern = spelling_pattern.replace("е", "[её]")
        joiner = f"[{APOSTROPHES}-]"
        return re.compile(rf"(?<!\w)(?<!\w{joiner}){spelling_pattern}(?!{joiner}?\w)", re.IGNORECASE)

    def _find_spelling(self, word: str) -> str:
        """Return the most frequent spelling of a Russian word if it has ё, or else an empty string."""
        if self.language != "ru" or "е" not in word:
            return ""
        text = "\n".join(self._sentences[index] for index in self._find_sentences(word)[:_SPELLING_SAMPLE_SIZE])
        counts = Counter(map(normalise_text, self._compile_word_pattern(word).findall(text)))
        spelling = max(counts, key=counts.__getitem__, default=word)
        return "" if spelling == word else spelling

    def _sample_blanked_sentences(
        self, word: str, distractor: str, max_count: int, rng: np.random.Generator
    ) -> list[list[str]]:
        """Sample sentences that contain `word` but not `distractor`, and split them at `word`."""
        word_pattern = self._compile_word_pattern(word)
        candidates = np.setdiff1d(self._find_sentences(word), self._find_sentences(distractor))
        sentences = (word_pattern.split(self._sentences[index]) for index in rng.permutation(candidates)[:max_count])
        return [parts for parts in sentences if len(parts) > 1]
