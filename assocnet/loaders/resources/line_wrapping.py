"""Detect and join hard-wrapped lines, whose ends are not the ends of utterances."""

import re
from itertools import pairwise

import numpy as np

_WIDTHS = range(50, 133)  # in characters
_SAMPLE_LINE_COUNT = 2_000
_MIN_BREAK_COUNT = 10
_MIN_FULL_SHARE = 0.6
_WIDTH_TOLERANCE = 6  # characters; typesetters do not fill each line greedily
_INNER_SENTENCE_END = re.compile(r"[.!?…]\W*\s\w")


def is_hard_wrapped(lines: list[str]) -> bool:
    """Return whether most line breaks fall inside a sentence, where the next word would exceed a common width.

    Text without a sentence end inside any line is taken to have one utterance on each line.
    """
    lines = [line.rstrip() for line in lines[:_SAMPLE_LINE_COUNT]]
    breaks = [(line, next_line) for line, next_line in pairwise(lines) if line and next_line]
    if len(breaks) < _MIN_BREAK_COUNT or not any(map(_INNER_SENTENCE_END.search, lines)):
        return False
    width = int(np.quantile([len(line) for line, _ in breaks], 0.99))
    is_full = [
        len(line) + 1 + len(next_line.split()[0]) > width - _WIDTH_TOLERANCE and line[-1] not in ".!?…"
        for line, next_line in breaks
    ]
    return width in _WIDTHS and bool(np.mean(is_full) >= _MIN_FULL_SHARE)


def join_wrapped_lines(text: str) -> str:
    """Return `text` with each paragraph on one line. Blank lines separate paragraphs."""
    return "".join(f"{line} " if line.strip() else "\n" for line in text.splitlines())
