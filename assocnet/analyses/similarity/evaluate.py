"""Evaluate models against human similarity judgements, or by predicting held-out respondents."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Context, DirectionRule, Task, register_analysis
from assocnet.analyses.options import Alone, BuildSeed, Language
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.similarity.neighbours import METHODS_TEXT
from assocnet.config.common import AllowFewStimuli, Seed
from assocnet.config.options import FROM_BUILD, Arguments, Option
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.files import Patterns, expand_patterns
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.direction import check_direction
lazy from assocnet.analyses.similarity.evaluate_findings import describe_benchmarks, describe_prediction
lazy from assocnet.analyses.similarity.models import find_method, fit_selection
lazy from assocnet.analyses.snapshot import Snapshot
lazy from assocnet.analyses.sufficiency import check_sufficiency
lazy from assocnet.analytics.evaluation.pair_scores import compute_pair_cosines, look_up_pair_scores
lazy from assocnet.analytics.evaluation.prediction import cross_validate_models
lazy from assocnet.analytics.evaluation.scoring import Benchmark, score_benchmark
lazy from assocnet.core.selection import Selection
lazy from assocnet.loaders.resources.pairs import read_pairs
lazy from assocnet.loaders.resources.word2vec import read_matching_vectors

type Scorer = Callable[[Benchmark], np.ndarray]
type ScorerFactory = Callable[[pd.Index], Scorer]  # takes the words of all benchmarks
type Benchmarks = Annotated[
    Patterns, Option("Files of word pairs with human scores.", parse=expand_patterns, is_positional=True)
]
type ScoreFiles = Annotated[Patterns, Option("Score these files of word, word and similarity.", parse=expand_patterns)]
type VectorFiles = Annotated[Patterns, Option("Score these word2vec files.", parse=expand_patterns)]
type Resamples = Annotated[int, Option("Resamples for the intervals.", minimum=0, maximum=limits.RESAMPLES)]


class Evaluation(DescribedResult):
    """The scores of models.

    Columns
    -------
    benchmark, method, metric: The benchmark or the held-out answers, the model, and the kind of score
    score: The model's score on the pairs that all the models cover
    low, high
    pairs, covered, scored: The number of the benchmark's pairs or of the held-out answers, of those that the model
        covers, and of those in `score`
    score_covered, score_all: The score on the model's own pairs, and on all pairs with 0 for the missing ones
    gain, gain_low, gain_high: The difference from the first model's score, and its 95% interval
    """


def _get_direction_rule(snapshot: Snapshot, options: Arguments) -> DirectionRule:
    names = {snapshot.normalise_name(name) for name in options.method}
    is_external = bool(names or options.scores or options.vectors) and names <= set(snapshot.imported_models)
    return "unchecked" if is_external else "required"


@register_analysis(
    "evaluate",
    Task.SIMILARITY,
    examples=[{"benchmarks": ["men.txt", "hj-test.csv"], "method": ["katz", "default"]}],
    direction=_get_direction_rule,
    title="Models against human similarity",
    needs=["neighbours"],
)
def evaluate_models(
    context: AnalysisContext,
    benchmarks: Benchmarks,
    method: Annotated[
        Iterable[str],
        Option(
            f"Score these models: {METHODS_TEXT}.",
            default_text="the build's, unless files are scored",
            metavar="NAME",
            refers_to="model",
        ),
    ] = (),
    scores: ScoreFiles = (),
    vectors: VectorFiles = (),
    alone: Alone = False,
    resamples: Resamples = 1000,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
) -> Evaluation:
    """Score models on similarity benchmarks, using the pairs that all of them cover.

    Notes
    -----
    The metrics are those of RUSSE (Panchenko et al. 2015), with bootstrap intervals.
    """
    options = context.options
    snapshot, language = context.snapshot, context.settings["language"]

    def create_model_scorer(method: str, words: pd.Index) -> Scorer:
        if method in snapshot.imported_models:
            edges = snapshot.store.read_keyed_edges("NEIGHBOUR", {"cosine": "number"}, ("Word", "Word"), [method])
            return partial(look_up_pair_scores, edges.rename_columns(["first", "second", "score"]).to_pandas())
        words = words.intersection(snapshot.words)
        vectors = fit_selection(context, method, snapshot.words.get_indexer(words), alone, seed)
        return partial(compute_pair_cosines, words, vectors)

    file_scorers = _list_file_scorers(options, language)
    names = method or (() if file_scorers else (context.settings["method"],))
    if any(find_method(context, name) not in snapshot.imported_models for name in names):
        check_sufficiency(context, "neighbours", allow_few_stimuli)
    model_scorers: dict[str, ScorerFactory] = {
        name: partial(create_model_scorer, find_method(context, name)) for name in names
    }
    return _score_benchmarks(model_scorers | file_scorers, options, language, seed)


@register_analysis(
    "evaluate",
    Task.SIMILARITY,
    source=None,
    is_selected=lambda names: ("scores" in names or "vectors" in names) and "method" not in names,
    title="Your vectors against human similarity",
    main_options=["scores", "vectors"],
)
def evaluate_files(
    context: Context,
    benchmarks: Benchmarks,
    scores: ScoreFiles = (),
    vectors: VectorFiles = (),
    language: Language = None,
    resamples: Resamples = 1000,
    seed: Seed = 0,
) -> Evaluation:
    """Score files of scored pairs, or of word2vec vectors, with no graph.

    Notes
    -----
    The metrics are those of RUSSE (Panchenko et al. 2015), with bootstrap intervals.
    """
    return _score_benchmarks(_list_file_scorers(context.options, language), context.options, language, seed)


@register_analysis(
    "evaluate",
    Task.SIMILARITY,
    examples=[{"by": "party"}],
    title="Prediction of held-out answers",
    needs=["respondents", "attributes"],
    main_options=["by"],
    initial_arguments={"by": ...},
)
def predict_respondents(
    context: AnalysisContext,
    by: Annotated[
        str | None, Option("Predict held-out respondents in this attribute's groups.", metavar="ATTRIBUTE")
    ] = None,
    folds: Annotated[int, Option("Number of cross-validation folds for the prediction.", minimum=2)] = 10,
    seed: BuildSeed = FROM_BUILD,
) -> Evaluation:
    """Score held-out respondents' answers under the pooled model, their group's, and a personalised one.

    Notes
    -----
    The folds of the cross-validation are respondents. The groups are an attribute's values, or else the one selection.

    Examples
    --------
    >>> net.predict("gender", folds=2)["method"].unique().tolist()
    ['pooled', 'slice', 'personalised']
    """
    check_direction(context.snapshot, Selection())  # the baseline is the model of all data sets
    if not by and not context.selection.is_group:
        raise InputError(
            t"Name benchmark files, or group the respondents with {OptionRef('by')} or {OptionRef('where')}."
        )
    attributes = [context.find_attribute(by)] if by else []
    responses = context.snapshot.get_responses([*context.selection.attributes, *attributes])
    group_codes = responses.answers[attributes[0]].factorize(sort=True)[0] if attributes else 0
    is_selected = context.selection.get_mask(responses.answers)
    group_codes = np.where(is_selected, group_codes, -1)
    for attribute in attributes:
        limits.check_limit(attribute, len(np.unique(group_codes[group_codes >= 0])), limits.SLICES, "groups")
        context.exclude_answers(context.get_responses(), group_codes[is_selected] < 0, f"no {attribute}")
    table = cross_validate_models(responses, group_codes, folds, seed)
    table.insert(0, "benchmark", f"held out, by {attributes[0]}" if attributes else f"held out, {context.selection}")
    return Evaluation(table, lambda: describe_prediction(table, attributes[0] if attributes else None, folds))


def _list_file_scorers(options: Arguments, language: str | None) -> dict[str, ScorerFactory]:
    def create_pair_scorer(path: Path, words: pd.Index) -> Scorer:
        return partial(look_up_pair_scores, read_pairs(path, language)[0])

    def create_vector_scorer(path: Path, words: pd.Index) -> Scorer:
        covered_words, vectors = read_matching_vectors(path, set(words), language)
        return partial(compute_pair_cosines, pd.Index(covered_words), vectors)

    factories = [(create_pair_scorer, options.scores), (create_vector_scorer, options.vectors)]
    return {str(path): partial(create_scorer, path) for create_scorer, paths in factories for path in paths}


def _score_benchmarks(
    factories: dict[str, ScorerFactory], options: Arguments, language: str | None, seed: int
) -> Evaluation:
    benchmarks = [_read_benchmark(path, language) for path in options.benchmarks]
    if not benchmarks or not factories:
        raise InputError("Give at least one benchmark, and a model or a file to score on it.")
    words = pd.concat([benchmark.pairs[end] for benchmark in benchmarks for end in ("first", "second")]).unique()
    scorers = {name: create_scorer(pd.Index(words)) for name, create_scorer in factories.items()}
    rows = []
    for benchmark in benchmarks:
        scores = {name: score_pairs(benchmark) for name, score_pairs in scorers.items()}
        rows += score_benchmark(benchmark, scores, options.resamples, seed)
    table = pd.DataFrame(rows)
    return Evaluation(table, lambda: describe_benchmarks(table))


def _read_benchmark(path: Path, language: str | None) -> Benchmark:
    pairs, header = read_pairs(path, language)
    is_russe = {"word1", "word2", "sim"} <= set(header)
    return Benchmark(path.stem, pairs.astype({"first": "str", "second": "str"}), is_russe)
