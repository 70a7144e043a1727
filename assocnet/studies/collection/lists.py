"""Balanced lists of stimuli, for paper or for another survey tool."""

import logging
import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from assocnet.config.collection import Design
from assocnet.core import limits
from assocnet.core.messages import Message, OptionRef
from assocnet.loaders.layouts.exported import LIST_ITEM_COLUMN
from assocnet.loaders.layouts.vocabulary import DEMOGRAPHIC_ALIASES
from assocnet.loaders.measure_names import RATING_PATTERN

log = logging.getLogger(__name__)

_MAX_ROW_COUNT = 1_000_000  # of the table, which must fit a worksheet
_CANDIDATE_ORDER_COUNT = 6
_SECONDS_PER_ANSWER = 2  # in a timed list, which is faster than people write
_MIN_TIMED_ANSWER_COUNT = 12


def create_lists(design: Design, count: int | None, seed: int) -> list[list[str]]:
    """Return `count` lists, or by default as many as give each stimulus `design.target_count` respondents, or one."""
    stimulus_count = len(design.stimuli)
    length = min(design.stimuli_per_person, stimulus_count)
    count = count or math.ceil(stimulus_count * (design.target_count or 1) / length)
    limits.check_limit(f"A table of {count:,} lists", count * length, _MAX_ROW_COUNT, "rows")
    if (omitted_count := stimulus_count - count * length) > 0:
        full_count = OptionRef("count", math.ceil(stimulus_count / length))
        log.warning(Message(t"{omitted_count:,} stimuli are in no list. To include all, use {full_count}."))
    return [[design.stimuli[index] for index in row] for row in draw_lists(stimulus_count, length, count, seed)]


def draw_lists(stimulus_count: int, length: int, count: int, seed: int) -> list[list[int]]:
    """Return `count` lists of `length` distinct indices. A larger `count` only adds lists.

    Each list takes the least-used stimuli, so that after any number of lists their counts differ by at most one. Its
    order is an assignment to the positions that the stimuli have had least often. Of several such orders, it takes the
    one that repeats the fewest adjacent pairs.
    """
    rng = np.random.default_rng(seed)
    use_counts = np.zeros(stimulus_count, np.int64)
    position_counts = np.zeros((stimulus_count, length), np.int32)
    pair_counts: Counter[tuple[int, int]] = Counter()
    lists = []
    for _ in range(count):
        indices = np.argpartition(use_counts + rng.random(stimulus_count), length - 1)[:length]
        indices.sort()  # the order of argpartition depends on the processor
        candidates = []
        for _ in range(_CANDIDATE_ORDER_COUNT):
            costs = position_counts[indices].T.astype(float) ** 2 + rng.random((length, length)) / length
            order = indices[linear_sum_assignment(costs)[1]].tolist()
            candidates.append((sum(pair_counts[pair] for pair in pairwise(order)), order))
            if not candidates[-1][0]:
                break
        _, order = min(candidates, key=lambda candidate: candidate[0])
        use_counts[order] += 1
        position_counts[order, np.arange(length)] += 1
        pair_counts.update(pairwise(order))
        lists.append(order)
    return lists


def count_answer_lines(design: Design) -> int:
    """Return the number of lines on paper, and of answer columns, for each stimulus."""
    if not design.seconds:
        return design.answers
    return min(design.answers, max(_MIN_TIMED_ANSWER_COUNT, design.seconds // _SECONDS_PER_ANSWER))


def tabulate_lists(design: Design, lists: list[list[str]]) -> pd.DataFrame:
    """Return a row for each stimulus of each list, with empty columns in the order of the printed questionnaire."""
    numbers = [number for number, words in enumerate(lists, 1) for _ in words]
    columns: dict[str, object] = {"respondent": numbers} | {question.name: "" for question in design.question}
    columns[LIST_ITEM_COLUMN] = [number for words in lists for number in range(1, len(words) + 1)]
    columns["stimulus"] = [word for words in lists for word in words]
    for position in range(1, count_answer_lines(design) + 1):
        columns[f"response{position}"] = ""
        if design.rating:
            columns[f"response{position}_{design.rating.name}"] = ""
    return pd.DataFrame(columns)


def list_reading_options(design: Design) -> list[OptionRef]:
    """Return the options with which a build loads those columns of the table whose names it does not recognise."""
    names = [question.name for question in design.question if question.name not in DEMOGRAPHIC_ALIASES]
    options = [OptionRef("attribute", {name: name for name in names})] if names else []
    if design.rating and not RATING_PATTERN.fullmatch(name := design.rating.name):
        options.append(OptionRef("answer_measure", [f"{name}=response*_{name}"]))
    return options
