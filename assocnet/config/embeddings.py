"""Options of embeddings, imported models and their evaluation."""

from pathlib import Path
from typing import Annotated

from assocnet.config.build import ONE_ANSWER_HELP
from assocnet.config.common import (
    MIN_GROUP,
    AllowFewStimuli,
    BuildSeed,
    EmbeddingMethod,
    Language,
    MinGroup,
    OutputFile,
    Overwrite,
    Seed,
)
from assocnet.config.norms import Word
from assocnet.config.options import FROM_BUILD, Option, Options
from assocnet.core import limits
from assocnet.core.files import expand_patterns, expand_single_pattern

_METHODS_TEXT = "default, ppmi-svd, katz, or the name of an imported model"
_IMPORT_TOP_OPTION = Option("Neighbours stored for each word.", minimum=1, maximum=limits.NEIGHBOURS)

type Alone = Annotated[bool, Option("Fit a group to its own answers, without borrowing from other respondents.")]
type ReplaceModel = Annotated[bool, Option("Replace the model if it exists.")]
type AllWords = Annotated[bool, Option("Also add the file's words that the graph lacks.")]


class NeighboursOptions(Options):
    word: Word
    top: Annotated[
        int, Option("Number of neighbours.", minimum=1, maximum=limits.NEIGHBOURS, build_setting="neighbours")
    ] = FROM_BUILD
    method: Annotated[str, Option(f"The model: {_METHODS_TEXT}.", build_setting="method", metavar="NAME")] = FROM_BUILD
    by: Annotated[
        str | None, Option("List this attribute's groups side by side, and test their difference.", metavar="ATTRIBUTE")
    ] = None
    alone: Alone = False
    resamples: Annotated[
        int,
        Option(
            "Fits to halves that calibrate stability; 0 omits it.",
            minimum=0,
            maximum=limits.REFITS,
            build_setting="stability_resamples",
        ),
    ] = FROM_BUILD
    seed: BuildSeed = FROM_BUILD
    min_group: MinGroup = MIN_GROUP
    allow_few_stimuli: AllowFewStimuli = False

    permutations: Annotated[
        int, Option("Permutations for the test of the groups.", minimum=19, maximum=limits.RESAMPLES)
    ] = 999
    one_answer_each: Annotated[bool | None, Option(ONE_ANSWER_HELP, build_setting="one_answer_each")] = FROM_BUILD


class VectorsOptions(Options):
    method: Annotated[EmbeddingMethod, Option("The embedding method.", build_setting="method")] = FROM_BUILD
    alone: Alone = False
    seed: BuildSeed = FROM_BUILD
    allow_few_stimuli: AllowFewStimuli = False


class ExportVectorsOptions(VectorsOptions):
    path: OutputFile
    force: Overwrite = False
    min_group: MinGroup = MIN_GROUP


class ModelOptions(Options):
    model: Annotated[str, Option("The model's name: letters, digits, . and -.", is_positional=True)]


class ImportVectorsOptions(ModelOptions):
    path: Annotated[
        Path, Option("Vectors in word2vec or GloVe format.", parse=expand_single_pattern, command_name="vectors")
    ]
    top: Annotated[int, _IMPORT_TOP_OPTION] = 10
    all_words: AllWords = False
    force: ReplaceModel = False


class ImportTriplesOptions(ModelOptions):
    path: Annotated[
        Path, Option("Rows of word, word and similarity.", parse=expand_single_pattern, command_name="triples")
    ]
    top: Annotated[int | None, _IMPORT_TOP_OPTION._replace(default_text="all the triples")] = None
    all_words: AllWords = False
    force: ReplaceModel = False


class BenchmarkOptions(Options):
    benchmarks: Annotated[
        tuple[Path, ...], Option("Files of word pairs with human scores.", parse=expand_patterns, is_positional=True)
    ]
    scores: Annotated[
        tuple[Path, ...], Option("Score these files of word, word and similarity.", parse=expand_patterns)
    ] = ()
    vectors: Annotated[tuple[Path, ...], Option("Score these word2vec files.", parse=expand_patterns)] = ()
    resamples: Annotated[int, Option("Resamples for the intervals.", minimum=0, maximum=limits.RESAMPLES)] = 1000


class EvaluateFilesOptions(BenchmarkOptions):
    language: Language = None
    seed: Seed = 0


class EvaluateOptions(BenchmarkOptions):
    method: Annotated[
        tuple[str, ...],
        Option(
            f"Score these models: {_METHODS_TEXT}.", default_text="the build's, unless files are scored", metavar="NAME"
        ),
    ] = ()
    alone: Alone = False
    seed: BuildSeed = FROM_BUILD
    allow_few_stimuli: AllowFewStimuli = False


class PredictOptions(Options):
    by: Annotated[
        str | None, Option("Predict held-out respondents in this attribute's groups.", metavar="ATTRIBUTE")
    ] = None
    folds: Annotated[int, Option("Number of cross-validation folds for the prediction.", minimum=2)] = 10
    seed: BuildSeed = FROM_BUILD
