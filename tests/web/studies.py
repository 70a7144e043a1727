"""A simulated study with the text and the structure that pages have got wrong."""

import pandas as pd

from assocnet.simulated import simulate

SCRIPT_TAG = "<script>alert('x')</script>"
FORMULA = '=1+1 "a/b?c#d&e'
LONG_ANSWER = "превысокомногорассмотрительствующий" * 3
COINS = [f"coin{index}" for index in range(60)]


def simulate_special_text_study():
    """The `COINS` form one sibling group. `vet` evokes `врач`, and nothing evokes `vet`."""
    answers = simulate(300).replace(
        {"water": SCRIPT_TAG, "doctor": "врач", "nurse": FORMULA, "music": "мёд", "female": "<b>ж</b>"}
    )
    people = answers.drop_duplicates("respondent").head(30).drop(columns=["stimulus", "reaction"])
    pairs = [(coin, ["gold"] * 20 + ["silver"] * 10) for coin in COINS] + [("vet", ["врач"] * 25 + [LONG_ANSWER] * 5)]
    added = [people.assign(stimulus=stimulus, reaction=reactions) for stimulus, reactions in pairs]
    return pd.concat([answers, *added], ignore_index=True)
