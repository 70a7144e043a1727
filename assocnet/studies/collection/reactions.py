"""The normalised reactions in a collection's store, and their reliability."""

import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from assocnet.analytics.norms.reliability import ReliabilityCurves, Trials
from assocnet.config.collection import Design
from assocnet.config.reading import ReadOptions
from assocnet.config.settings_file import read_settings_file
from assocnet.core.responses import Responses
from assocnet.loaders.cleaning.missing_codes import match_usual_codes
from assocnet.loaders.cleaning.words import create_missing_answer_predicate, create_word_normaliser

_SPLIT_COUNT = 100
_CLEANING_KEYS = ("language", "look_alikes", "missing_codes", "not_answers", "real_answers", "unknown_answers")

type AnswerRow = tuple[str, str, str]  # participant, stimulus as shown, reaction as typed


def create_read_options(design: Design, settings_path: Path | None = None) -> ReadOptions:
    """Return the options for normalising reactions: the design's language, and the markers of the settings file."""
    settings = read_settings_file(settings_path) if settings_path else {}
    options = {name: settings[name] for name in _CLEANING_KEYS if name in settings}
    return ReadOptions(**{"language": design.language.partition("-")[0].lower()} | options)


def read_answer_rows(connection: sqlite3.Connection, spellings: Collection[str]) -> list[AnswerRow]:
    """Return the answers to the stimuli that were shown in one of `spellings`."""
    sql = (
        "SELECT participant, stimulus, reaction FROM trials JOIN answers USING (participant, trial) WHERE stimulus = ?"
    )
    return [row for spelling in spellings for row in connection.execute(sql, [spelling])]


def normalise_answers(rows: list[AnswerRow], spellings: Mapping[str, str], options: ReadOptions) -> pd.DataFrame:
    """Return `respondent`, `stimulus`, `raw` and `reaction`, without blanks, markers and the usual missing codes."""
    answers = pd.DataFrame(rows, columns=["respondent", "stimulus", "raw"], dtype="str")
    codes, texts = answers["raw"].factorize()
    words = pd.Index([*map(create_word_normaliser(options), texts)], dtype="str").fillna("")
    is_code = match_usual_codes(words) & ~words.isin([word.lower() for word in options.real_answers])
    is_code |= np.fromiter(map(create_missing_answer_predicate(options.missing_codes), texts), bool)
    answers = answers.assign(stimulus=answers["stimulus"].map(spellings), reaction=words[codes])
    return answers[~(is_code | (words == ""))[codes]]


def estimate_reliabilities(answers: pd.DataFrame) -> pd.DataFrame:
    """Return each stimulus's split-half `reliability`, and the `respondents` with a reaction on whom it is based."""
    if answers.empty:
        return pd.DataFrame({"respondents": [], "reliability": []})
    codes, words = pd.concat([answers["stimulus"], answers["reaction"]]).factorize()
    stimulus_codes, reaction_codes = np.split(codes, 2)
    columns = {
        "stimulus": stimulus_codes,
        "reaction": reaction_codes,
        "respondent": pd.Categorical(answers["respondent"]),
    }
    curves = ReliabilityCurves(Trials.from_responses(Responses(words, pd.DataFrame(columns))), _SPLIT_COUNT, 0)
    reliabilities = curves.predict_reliability(curves.respondents)
    return pd.DataFrame({"respondents": curves.respondents, "reliability": reliabilities}, words[curves.stimuli])
