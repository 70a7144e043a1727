"""Embedding vectors and nearest neighbours of the selected respondents."""

import logging
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from assocnet.config.build import STABILITY_MARKER
from assocnet.config.common import MIN_GROUP, EmbeddingMethod
from assocnet.config.embeddings import NeighboursOptions, VectorsOptions
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError, UnknownNameError
from assocnet.core.messages import OptionRef
from assocnet.core.selection import format_value
from assocnet.graph.store import Row
from assocnet.services.context import AnalysisContext
from assocnet.services.disclosure import describe_exclusion, withhold_cells
from assocnet.services.sufficiency import check_sufficiency
lazy from assocnet.analytics.embeddings.default_model import select_core_words
lazy from assocnet.analytics.embeddings.models import fit_vectors
lazy from assocnet.analytics.embeddings.neighbours import NeighbourSearch
lazy from assocnet.analytics.embeddings.overlap import assign_labels, compare_group_lists, select_tested_answers
lazy from assocnet.analytics.embeddings.samples import MIN_RESPONDENTS, Sample
lazy from assocnet.core.responses import Responses
lazy from assocnet.services.independence import exclude_dependent_answers

log = logging.getLogger(__name__)

METHODS: tuple[str, ...] = get_args(EmbeddingMethod.__value__)
_MAX_COMPARED_GROUPS = 12
_STORED_NEIGHBOURS_CYPHER = """
    MATCH (:Word {text: $word})-[n:NEIGHBOUR]->(other:Word) WHERE n.model = $model
    RETURN other.text AS word, n.rank AS rank, n.cosine AS cosine, n.stability AS stability ORDER BY rank"""


def find_neighbours(context: AnalysisContext, options: NeighboursOptions) -> pd.DataFrame:
    """Return a word's nearest neighbours: the stored ones if the build used these options, else from a new fit."""
    snapshot = context.snapshot
    method = find_method(context, options.method)
    if method in snapshot.imported_models:
        if context.selection or options.by:
            raise InputError(f"{method} was imported, and has no groups of respondents.")
        for spelling in snapshot.iterate_spellings(options.word):
            if len(table := _read_neighbours(context, spelling, method)):
                return table.head(options.top)
        raise InputError(f"The model {method} has no neighbours for {options.word!r}.")
    check_sufficiency(context, "neighbours", options.allow_few_stimuli)
    word = snapshot.find_word(options.word)
    list_length = max(options.top, snapshot.settings["neighbours"])
    settings = {
        "method": method,
        "neighbours": list_length,
        "stability_resamples": options.resamples,
        "seed": options.seed,
    }
    matches_build = settings.items() <= snapshot.settings.items() and not options.alone
    if options.by:
        search = NeighbourSearch.from_counts(snapshot.counts, method, options.top, options.seed, word["code"])
        can_read_stored = matches_build and options.top == list_length and not context.selection
        can_read_stored &= has_calibrated_stability(context)  # one table must not mix two kinds of stability
        return _compare_groups(context, search, context.find_attribute(options.by), options, can_read_stored)
    if context.selection:
        _note_few_respondents(context, str(context.selection), context.get_responses(), word, options.alone)
    if matches_build and len(table := _read_neighbours(context, word["text"], str(context.selection))):
        return note_bootstrap_stability(context, table.head(options.top))
    search = NeighbourSearch.from_counts(snapshot.counts, method, list_length, options.seed, word["code"])
    return _compute_neighbours(context, search, _create_sample(context, options.alone), options).head(options.top)


def get_vectors(context: AnalysisContext, options: VectorsOptions) -> pd.DataFrame:
    """Return a row for each word that can be a neighbour, the most frequent reaction first."""
    check_sufficiency(context, "neighbours", options.allow_few_stimuli)
    counts = context.snapshot.counts
    codes = select_core_words(counts)
    codes = codes[np.argsort(-counts.frequency[codes], kind="stable")]
    vectors = fit_selection(context, options.method, codes, options.alone, options.seed)
    return pd.DataFrame(vectors, counts.words[codes].rename("word"))[vectors.any(axis=1)]


def fit_selection(context: AnalysisContext, method: str, word_codes: np.ndarray, alone: bool, seed: int) -> np.ndarray:
    """Return the vectors of some words in the selected respondents' model."""
    counts = _create_sample(context, alone).counts if context.selection else context.snapshot.counts
    return fit_vectors(method, counts, word_codes, seed)


def find_method(context: AnalysisContext, name: str) -> str:
    """Return the stored name of an embedding method or an imported model."""
    valid_names = [*METHODS, *context.snapshot.imported_models]
    if (method := context.snapshot.normalise_name(name)) not in valid_names:
        raise UnknownNameError("method", name, valid_names)
    return method


def note_bootstrap_stability(context: AnalysisContext, table: pd.DataFrame) -> pd.DataFrame:
    """Return `table`, and add a remark to `context` if it has a stored stability that is not calibrated."""
    if not has_calibrated_stability(context) and table.filter(like="stability").notna().any(axis=None):
        context.remarks.append(
            "An earlier version stored this stability: it is the share of bootstrap resamples that kept the neighbour, "
            "and overstates the probability that it recurs in a new study. Build again to calibrate it."
        )
    return table


def has_calibrated_stability(context: AnalysisContext) -> bool:
    """Return whether the build stored `stability` as a probability. An import keeps the build's settings."""
    return STABILITY_MARKER.items() <= context.settings.items()


def _note_few_respondents(context: AnalysisContext, model: str, responses: Responses, word: Row, alone: bool) -> None:
    """Add a remark if fewer than `MIN_GROUP` respondents in `responses`, a group's answers, answered or gave `word`."""
    has_word = responses.answers[["stimulus", "reaction"]].eq(word["code"]).any(axis=1)
    respondents = responses.answers["respondent"][has_word]
    if respondents.nunique() + respondents.isna().sum() < MIN_GROUP:
        source = "rests on them alone" if alone else "and its stability come mostly from the other respondents"
        context.remarks.append(
            f"Fewer than {MIN_GROUP} respondents of {model} answered or gave {word['text']!r}, so its list {source}."
        )


def _create_sample(context: AnalysisContext, alone: bool) -> Sample:
    snapshot, selection = context.snapshot, context.selection
    if snapshot.is_aggregated:
        return Sample(snapshot.counts)
    responses = snapshot.get_responses(selection.attributes)
    sample = Sample(responses.counts, responses, selection.get_mask(responses.answers) if selection else None, alone)
    sample.check_size(str(selection))
    return sample


def _create_group_samples(
    context: AnalysisContext, attribute: str, word_code: int, options: NeighboursOptions
) -> tuple[dict[Any, Sample], set[Any]]:
    """Return a sample for each value that has enough shown answers, and the values that have a withheld cell.

    A withheld answer counts as one of the other respondents'. A group whose cell of the word is withheld has no sample.
    """
    responses = context.snapshot.get_responses([*context.selection.attributes, attribute, "position", "list_number"])
    is_selected = context.selection.get_mask(responses.answers)
    group_codes, values = responses.answers[attribute].where(is_selected).factorize(sort=True)
    limits.check_limit(attribute, len(values), limits.SLICES, "groups")
    selected_responses = context.get_responses(attribute)
    context.exclude_answers(selected_responses, group_codes[is_selected] < 0, f"no {attribute}")
    is_withheld = withhold_cells(context, responses.answers, group_codes, attribute, options.min_group)
    is_word = responses.answers["stimulus"].to_numpy() == word_code
    is_omitted = is_withheld | np.isin(group_codes, group_codes[is_withheld & is_word])
    samples = {}
    for code, value in enumerate(values.tolist()):
        sample = Sample(responses.counts, responses, group_codes == code, options.alone)
        shown_mask = (group_codes == code) & ~is_omitted
        try:
            sample.check_size(f"{attribute}={value}")
            if shown_mask.any():
                sample = replace(sample, mask=shown_mask)
                sample.check_size(f"{attribute}={value}, without its withheld cells,")
                samples[value] = sample
        except InsufficientDataError:
            context.exclude_answers(selected_responses, group_codes[is_selected] == code, "group too small for a model")
    context.exclude_answers(selected_responses, is_omitted[is_selected], describe_exclusion(context, options.min_group))
    return samples, set(values[np.unique(group_codes[is_withheld])].tolist())


def _read_neighbours(context: AnalysisContext, word: str, model: str) -> pd.DataFrame:
    table = context.snapshot.store.query_dataframe(_STORED_NEIGHBOURS_CYPHER, {"word": word, "model": model})
    return table.astype({"stability": float})


def _compute_neighbours(
    context: AnalysisContext, search: NeighbourSearch, sample: Sample, options: NeighboursOptions
) -> pd.DataFrame:
    table = search.find_neighbours(sample, options.resamples)
    if table.empty:
        raise InsufficientDataError(
            f"{options.word!r} has no vector in this {options.method} model. ppmi-svd covers stimuli, katz the "
            "stimuli that lead to each other, and default every word that is linked to another."
        )
    return table.assign(word=context.snapshot.words[table["neighbour"]]).drop(columns="neighbour")


def _compare_groups(
    context: AnalysisContext, search: NeighbourSearch, attribute: str, options: NeighboursOptions, can_read_stored: bool
) -> pd.DataFrame:
    """Return the groups' lists side by side, with their overlap and the test of their difference."""
    stored_word = context.snapshot.find_word(options.word)
    samples, incomplete_values = _create_group_samples(context, attribute, stored_word["code"], options)
    if not 2 <= len(samples) <= _MAX_COMPARED_GROUPS:
        raise InputError(
            t"{attribute} has {len(samples):,} groups that are large enough, and 2 to {_MAX_COMPARED_GROUPS} can be "
            t"compared. Select some values of {attribute} with {OptionRef('where')}. {context.withheld_note}"
        )
    table = pd.DataFrame({"rank": np.arange(1, options.top + 1)})
    neighbour_sets = []
    for value, sample in samples.items():
        model = f"{attribute}={format_value(value)}"
        is_stored = can_read_stored and value not in incomplete_values  # a stored model has all the group's answers
        neighbours = _read_neighbours(context, stored_word["text"], model) if is_stored else pd.DataFrame()
        if neighbours.empty:
            neighbours = _compute_neighbours(context, search, sample, options)
        assert sample.responses is not None
        group_responses = sample.responses.select_rows(np.asarray(sample.mask))
        _note_few_respondents(context, model, group_responses, stored_word, options.alone)
        neighbour_sets.append(set(neighbours["word"]))
        table[model] = neighbours["word"]
        table[f"{model} stability"] = neighbours["stability"]
    groups = list(samples.values())
    tested_answers, untested_reason = _list_tested_answers(context, groups, stored_word, options)
    summary = compare_group_lists(
        search, groups, neighbour_sets, tested_answers, options.resamples, options.permutations
    )
    if np.isnan(summary["p_value"]):
        context.remarks.append(f"Not tested: {untested_reason}")
    return table.dropna(how="all", subset=table.columns[1:]).assign(**summary)


def _list_tested_answers(
    context: AnalysisContext, groups: list[Sample], word: Row, options: NeighboursOptions
) -> tuple[pd.DataFrame, str]:
    """Return the answers for the test of the groups, and the reason to give if they are too few."""
    responses = groups[0].responses
    assert responses is not None
    group_codes = assign_labels(groups)
    answers = responses.answers[["stimulus", "reaction"]].assign(person=responses.units, group=group_codes)
    answers[["list_number", "position"]] = responses.answers[["list_number", "position"]].fillna(1).astype(int)
    reason = f"fewer than two groups have {MIN_RESPONDENTS} respondents with an answer with {word['text']!r}."
    test_context = AnalysisContext(context.snapshot, context.selection)  # the lists keep the answers that it excludes
    try:
        has_ids = exclude_dependent_answers(test_context, responses, group_codes, bool(options.one_answer_each))
    except InsufficientDataError as error:
        return select_tested_answers(answers.iloc[:0], word["code"], options.seed), str(error)
    answers = answers[test_context.get_used_mask(responses) & (group_codes >= 0)]
    if not has_ids and (answers["stimulus"] == word["code"]).any():
        context.remarks.append("Without respondent ids, the test uses one answer from each person.")
    elif not has_ids:
        answers = answers.iloc[:0]
        reason = f"{word['text']!r} is no stimulus, and without respondent ids one person may have given it repeatedly."
    return select_tested_answers(answers, word["code"], options.seed), reason
