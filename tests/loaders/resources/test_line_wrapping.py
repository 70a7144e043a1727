import textwrap

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.loaders.resources.line_wrapping import is_hard_wrapped
from tests.helpers import write_file


def simulate_paragraphs():
    rng = np.random.default_rng(0)
    words = ["the", "a", "cat", "dog", "garden", "follows", "watches", "slowly", "under", "window"]
    return [" ".join(" ".join(rng.choice(words, rng.integers(4, 20))) + "." for _ in range(8)) for _ in range(20)]


@pytest.mark.parametrize("width", [60, 72, 120])
def test_wrapped_text_has_the_siblings_of_its_paragraphs(width):
    paragraphs = simulate_paragraphs()
    wrapped = assocnet.Corpus(write_file("a.txt", "\n\n".join(textwrap.fill(text, width) for text in paragraphs)))
    plain = assocnet.Corpus(write_file("b.txt", "\n".join(paragraphs)))
    pd.testing.assert_frame_equal(wrapped.shared_contexts("cat", "dog"), plain.shared_contexts("cat", "dog"))


def test_utterances_and_paragraphs_are_not_wrapped():
    paragraphs = simulate_paragraphs()
    assert not is_hard_wrapped(paragraphs)
    assert not is_hard_wrapped(["Yes. I do", *" ".join(paragraphs).split(". ")])
    assert not is_hard_wrapped(["every line of this corpus has the same length and no punctuation at all"] * 50)
