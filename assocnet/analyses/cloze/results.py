"""The accuracy of people and of models in a cloze study."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, override

from assocnet.analyses import Figure, FigureStyle, Task, register_analysis, table_property
from assocnet.analyses.options import Language
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import ClozeModel, Seed
from assocnet.config.options import Option, as_list
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.files import Patterns, expand_home, expand_patterns
from assocnet.core.messages import Message, OptionRef
lazy from assocnet.analyses.cloze.context import ClozeContext, read_corpus
lazy from assocnet.analyses.cloze.results_figure import plot_cloze_accuracies
lazy from assocnet.analyses.cloze.results_findings import describe_judges, describe_pair_accuracies
lazy from assocnet.core.extras import MissingExtraError
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.studies.cloze import masked_model, models
lazy from assocnet.studies.cloze.results import read_outcomes, summarize_judges, summarize_pairs

_PAIR_ACCURACY_NOTE = "Accuracy is the mean over a pair's two words, not the share of right trials."
_ACCURACY_NOTE = (
    "Accuracy is a mean over pairs, each with its two words weighted equally, not the share of right trials."
)


def _parse_model_names(value: object) -> list[str]:
    """Expand `~` in a directory, and leave a hub name such as `owner/model` unchanged."""
    return [str(expand_home(name)) if name.startswith("~") else name for name in map(os.fspath, as_list(value))]


class ClozeResults(DescribedResult):
    """The accuracy of people and of each model. Its figure has a row for each judge.

    Columns
    -------
    judge, kind: The people or a model, and the kind of pair
    first, second: With `pairs`, the pair's words
    pairs, trials, correct: The number of pairs, of trials, and of right trials
    accuracy: The mean accuracy over pairs, each with its two words weighted equally
    low, high
    gap, gap_low, gap_high: The lead of the random control pairs, and its 95% interval
    correlation, ceiling: The correlation with people's judgements over the items, and that of a perfect model
    """

    def __init__(self, outcomes: DataFrame, seed: int, is_by_pair: bool = False) -> None:
        get_judges = functools.cache(lambda: summarize_judges(outcomes, seed))
        self._pairs = pairs = summarize_pairs(outcomes) if is_by_pair else None
        super().__init__(
            get_judges, lambda: describe_judges(get_judges()) if pairs is None else describe_pair_accuracies(pairs)
        )

    @table_property
    def table(self) -> DataFrame:
        """A row for each judge and kind of pair, or for each judge and pair."""
        return self.details() if self._pairs is None else self._pairs

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_cloze_accuracies(style, self.details())


@register_analysis(
    "cloze score",
    Task.EXPERIMENT,
    examples=[{"corpus": "dialogue.txt", "mlm": "distilbert/distilbert-base-uncased"}],
    source="cloze",
    changes_data=True,
    title="Cloze scoring by models",
)
def score_items(
    context: ClozeContext,
    corpus: Annotated[
        Patterns, Option("Texts to train on. The items' sentences are held out.", parse=expand_patterns)
    ] = (),
    model: Annotated[
        ClozeModel | Iterable[ClozeModel], Option("Models to train.", default_text="all that are installed")
    ] = (),
    mlm: Annotated[
        Iterable[str],
        Option(
            "Masked language models, from Hugging Face or from disk.",
            parse=_parse_model_names,
            metavar="NAME|DIRECTORY",
        ),
    ] = (),
    language: Language = None,
    seed: Seed = 0,
) -> ClozeResults:
    """Let models answer every item. A model whose extra is not installed is skipped, unless it is named."""
    store = context.store
    items = store.read_items()
    if not corpus and (model or not mlm):
        raise InputError(
            t"Give the {OptionRef('corpus')} to train models on, or a masked language model with {OptionRef('mlm')}."
        )
    if corpus:
        lines = models.select_training_lines(read_corpus(as_list(corpus), language), items)
        for name in as_list(model) or models.TRAINERS:
            try:
                score_word = models.TRAINERS[name](lines, seed)
            except MissingExtraError as error:
                if model:
                    raise
                context.remarks.append(Message(t"Skipped the {name} model. {error.message}"))
            else:
                store.write_margins(name, items, models.compute_margins(score_word, items, language))
    for model_name in mlm:
        store.write_margins(Path(model_name).name, items, masked_model.compute_masked_margins(model_name, items))
    context.remarks.append(_ACCURACY_NOTE)
    return ClozeResults(read_outcomes(store), seed)


@register_analysis("cloze results", Task.EXPERIMENT, source="cloze", title="Cloze results")
def summarize_results(
    context: ClozeContext,
    pairs: Annotated[bool, Option("Give a row for each pair instead of each kind of pair.")] = False,
    seed: Seed = 0,
) -> ClozeResults:
    """Give the accuracy of people and of each model, and how they agree."""
    if (outcomes := read_outcomes(context.store)).empty:
        raise InsufficientDataError("Nobody has answered these items yet. Run `cloze score` or `cloze play`.")
    context.remarks.append(_PAIR_ACCURACY_NOTE if pairs else _ACCURACY_NOTE)
    return ClozeResults(outcomes, seed, pairs)
