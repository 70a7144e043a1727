"""Themes from a real sentence model."""

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.loaders.resources.text_model import encode_texts
from tests.helpers import import_or_skip, skip_or_fail


def test_text_model_groups_aggregated_counts_with_their_rare_reactions():
    import_or_skip("sentence_transformers")
    model = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        vectors = encode_texts(model, ["cat", "dog"])
    except assocnet.InputError as error:
        skip_or_fail(str(error))
    assert (vectors.dtype, np.linalg.norm(vectors, axis=1)) == (np.float32, pytest.approx(1, abs=1e-5))
    groups = [
        "red blue green yellow purple pink",
        "monday tuesday friday sunday saturday",
        "violin piano guitar flute cello",
    ]
    counts = pd.DataFrame({"stimulus": "word", "reaction": " ".join(groups).split(), "count": [4, 1] * 8})
    with assocnet.build(counts, "counts.db", only="load") as network:
        table = network.find_themes(text_model=model)
        assert set(table.groupby("theme")["reaction"].agg(frozenset)) == {frozenset(text.split()) for text in groups}
        with pytest.raises(assocnet.InputError, match="can't be loaded"):
            network.find_themes(text_model="./no/such/model")
