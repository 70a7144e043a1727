import os

import pytest

from assocnet.studies.cloze.items import Item
from assocnet.studies.cloze.masked_model import compute_masked_margins
from tests.helpers import (
    import_or_skip,
)

MODEL_NAME = "distilbert/distilbert-base-uncased"


def test_multi_token_margins_match_reference_implementation():
    torch = import_or_skip("torch")
    transformers = import_or_skip("transformers")

    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL_NAME)
    except OSError:
        if os.environ.get("HF_HUB_OFFLINE") != "1" and os.environ.get("ASSOCNET_TESTS_STRICT"):
            raise
        pytest.skip(f"{MODEL_NAME} can't be downloaded.")
    model = transformers.AutoModelForMaskedLM.from_pretrained(MODEL_NAME)
    parts = ["She plays the ", " in a band."]

    def compute_log_probability(word):
        pieces = tokenizer.tokenize(word)
        total = 0
        for index, piece in enumerate(pieces):
            middle = pieces[:index] + ["[MASK]"] * (len(pieces) - index)
            ids = tokenizer.convert_tokens_to_ids(
                ["[CLS]", "she", "plays", "the", *middle, "in", "a", "band", ".", "[SEP]"]
            )
            total += model(torch.tensor([ids])).logits[0, 4 + index].log_softmax(-1)[tokenizer.vocab[piece]].item()
        return total

    items = [Item("spoon", word, "given", word, [parts]) for word in ("xylophone", "violin")]
    assert len(tokenizer.tokenize("xylophone")) > 1
    model.save_pretrained("model")
    tokenizer.save_pretrained("model")
    margins = compute_masked_margins("model", items)
    expected = [compute_log_probability(item.answer) - compute_log_probability("spoon") for item in items]
    assert margins == pytest.approx(expected, abs=1e-3)
    assert margins[1] > 0
